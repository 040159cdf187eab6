"""The judge's entry point."""

from collections.abc import Iterator

from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.statement import Statement


def hear(statement: Statement, context: Context) -> Iterator[Evidence]:
    """Gather evidence on a statement by every method that applies."""
    yield Evidence("symbolic", "inconclusive", "no method applies")
