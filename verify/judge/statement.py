"""The released place of the statement types, which are defined in `derivata.verify.language`."""

from derivata.verify.language.laws import Law
from derivata.verify.language.statement import (
    Approach,
    BigO,
    Cov,
    Expectation,
    Probability,
    Statement,
    Var,
)

__all__ = ["Approach", "BigO", "Cov", "Expectation", "Law", "Probability", "Statement", "Var"]
