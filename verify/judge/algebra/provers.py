"""The provers for statements that are not about numbers alone, in the order in which they are tried.

Each takes a goal without derivatives, and says whether it has shown it. To add one, add a line.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import get_args

from derivata.verify.judge.algebra.blocks import by_blocks
from derivata.verify.judge.algebra.components import goal_in_entries
from derivata.verify.judge.algebra.differentials import Calculus
from derivata.verify.judge.algebra.fundamental_theorem import by_fundamental_theorem
from derivata.verify.judge.algebra.goal import Goal, goal_of
from derivata.verify.judge.algebra.induction import by_induction
from derivata.verify.judge.algebra.instantiation import narrowed
from derivata.verify.judge.algebra.quadratic_forms import by_quadratic_forms
from derivata.verify.judge.algebra.reduction import holds
from derivata.verify.judge.algebra.scalars import Stuck
from derivata.verify.judge.algebra.termwise import by_terms
from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.work import SECOND, Budget
from derivata.verify.language.statement import Relation, Statement

PROVERS: dict[str, Callable[[Goal], bool]] = {
    "by normal forms and the defining inequalities": holds,
    "block by block": by_blocks,
    "by quadratic forms": by_quadratic_forms,
    "by the fundamental theorem of calculus": by_fundamental_theorem,
    "by induction": by_induction,
    "term by term": by_terms,
}


def _goals(statement: Statement) -> Iterator[tuple[str, Goal]]:
    """As it is written, and then in index notation."""
    goal = narrowed(goal_of(statement))
    written = None
    with suppress(Stuck):
        written = Calculus(goal).cleared_goal()
    if written is not None:
        yield "", written
    try:
        entries = goal_in_entries(Calculus(goal, by_entries=True).cleared_goal())
    except Stuck:
        return
    if written is None or (entries.left, entries.right) != (written.left, written.right):
        yield ", entry by entry", entries


def prove_in_general(statement: Statement, context: Context) -> Evidence | None:
    """A proof that the relation holds wherever the hypotheses do and both sides have values, or None."""
    if statement.random or statement.limit or statement.relation not in get_args(Relation):
        return None
    effort = context.size(1.5, 2.5, 20) * SECOND
    with Budget(effort):
        for notation, goal in _goals(statement):
            for method, prover in PROVERS.items():
                with Budget(effort * 0.6):
                    try:
                        if prover(goal):
                            return Evidence(
                                "symbolic", "agrees", f"it holds in general, {method}{notation}", proof=True
                            )
                    except Stuck:
                        continue
    return None
