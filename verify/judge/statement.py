"""The released place of the statement types, which are defined in `derivata.verify.language.statement`."""

from derivata.verify.language.statement import (
    Approach,
    BigO,
    Cov,
    Expectation,
    Law,
    Probability,
    Statement,
    Var,
)

__all__ = ["Approach", "BigO", "Cov", "Expectation", "Law", "Probability", "Statement", "Var"]
