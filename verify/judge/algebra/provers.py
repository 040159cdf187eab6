"""The provers for statements that are not about numbers alone, in the order in which they are tried."""

from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence
from derivata.verify.language.statement import Statement

PROVERS = ()


def prove_in_general(statement: Statement, context: Context) -> Evidence | None:
    """A proof that the relation holds wherever the hypotheses do and both sides have values, or None."""
    return next(filter(None, (prover(statement, context) for prover in PROVERS)), None)
