"""Judge a statement about matrices, sequences or functions."""

from collections.abc import Iterator
from dataclasses import dataclass

from derivata.verify.judge.algebra.provers import prove_in_general
from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.instances.delegation import delegate
from derivata.verify.judge.instances.problem import Problem, is_structured
from derivata.verify.judge.instances.search import Search
from derivata.verify.judge.instances.symbolic import prove_by_entries
from derivata.verify.judge.protocol import Judge
from derivata.verify.judge.work import SECOND
from derivata.verify.language.statement import Statement


def judge_instances(statement: Statement, context: Context, judge: Judge) -> Iterator[Evidence]:
    """Search small instances, try for a proof, and search widely if there is none."""
    if not is_structured(statement):
        return
    problem = Problem(statement)
    if problem.needs_judge:
        yield (found := delegate(statement, context, judge))
        if found.outcome == "agrees" and (proof := prove_in_general(statement, context)):
            yield proof
        return
    effort = context.size(0.5, 1, 8) * SECOND * (3 if problem.is_symbolic else 1)
    search = Search(problem, context.seed)
    search.glance(effort / 2)
    proof = None
    if not (search.failure or search.obstacle()):
        proof = prove_by_entries(problem, context) or prove_in_general(statement, context)
    search.widen(*((12, effort / 16) if proof else (context.size(60, 160, 1500), effort)))
    if search.failure:
        search.shrink(effort / 3)
    yield search.refutation() if search.failure else search.summary()
    if proof:
        yield proof


@dataclass(frozen=True)
class Screening:
    """What a few instances show."""

    fails: bool
    held: int


def screen_instances(statement: Statement, units: float = SECOND // 10, seed: int = 0) -> Screening:
    """Try small instances, without provers or shrinking, until one fails or `units` are spent.

    A statement with limits or random variables is not tried: none fails and none holds.
    """
    problem = Problem(statement)
    if problem.needs_judge:
        return Screening(False, 0)
    search = Search(problem, seed)
    search.glance(units)
    return Screening(search.failure is not None, len(search.held))
