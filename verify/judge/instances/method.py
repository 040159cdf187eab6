"""The entry to this package. The rest is imported only for a statement that needs it, as it loads NumPy."""

from collections.abc import Iterator
from dataclasses import dataclass

from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.protocol import Judge
from derivata.verify.judge.trees import is_structured
from derivata.verify.judge.work import SECOND
from derivata.verify.language.statement import Statement


@dataclass(frozen=True)
class Screening:
    """What a few instances show."""

    fails: bool
    held: int


def judge_instances(statement: Statement, context: Context, judge: Judge) -> Iterator[Evidence]:
    """Judge a statement about matrices, sequences or functions."""
    if is_structured(statement):
        from derivata.verify.judge.instances.judging import evidence_on

        yield from evidence_on(statement, context, judge)


def screen_instances(statement: Statement, units: float = SECOND // 10, seed: int = 0) -> Screening:
    """Try small instances, without provers or shrinking, until one fails or `units` are spent.

    A statement with limits or random variables is not tried: none fails and none holds.
    """
    from derivata.verify.judge.instances.judging import glance_at

    return Screening(*glance_at(statement, units, seed))
