"""The order of searching and proving, and what each may cost."""

from collections.abc import Iterator

from derivata.verify.judge.algebra.provers import prove_in_general
from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.instances.delegation import delegate
from derivata.verify.judge.instances.problem import Problem
from derivata.verify.judge.instances.recurrences import with_recurrences_solved
from derivata.verify.judge.instances.search import Search
from derivata.verify.judge.instances.symbolic import prove_by_entries
from derivata.verify.judge.protocol import Judge
from derivata.verify.judge.work import SECOND
from derivata.verify.language.statement import Statement


def evidence_on(statement: Statement, context: Context, judge: Judge) -> Iterator[Evidence]:
    """Search small instances, try for a proof, and search widely if there is none."""
    statement = with_recurrences_solved(statement)
    problem = Problem(statement)
    if problem.needs_judge:
        yield (found := delegate(statement, context, judge))
        if found.outcome == "agrees" and (proof := prove_in_general(statement, context)):
            yield proof
        return
    effort = context.size(0.4, 0.8, 8) * SECOND * (2 if problem.is_symbolic else 1)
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


def glance_at(statement: Statement, units: float, seed: int) -> tuple[bool, int]:
    """Whether a small instance fails, and how many hold."""
    problem = Problem(statement)
    if problem.needs_judge:
        return False, 0
    search = Search(problem, seed)
    search.glance(units)
    return search.failure is not None, len(search.held)
