"""The case of each number, and how the judge fares on it."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

import sympy as sp

from derivata.verify.errors import InputError
from derivata.verify.judge.context import Context
from derivata.verify.judge.dispatch import judge
from derivata.verify.judge.prove.provers import prove
from derivata.verify.judge.verdict import Decision, decide
from derivata.verify.judge.work import Budget, remaining
from derivata.verify.language.operators import Operator
from derivata.verify.language.statement import Statement
from derivata.verify.reading.claims import read_statements
from derivata.verify.soundness import calculus, elementary, probability, structures
from derivata.verify.soundness.cases import Case, Theorem
from derivata.verify.soundness.defects import with_defect
from derivata.verify.soundness.parts import Parts

KINDS: dict[str, Callable[[Parts], list[Theorem]]] = {
    kind.__name__: kind
    for kind in (
        *(elementary.identities, elementary.inequalities, elementary.hypotheses, elementary.forms),
        *(calculus.derivatives, calculus.integrals, calculus.series, calculus.limits, calculus.orders),
        *(structures.matrices, structures.sequences, structures.functions),
        *(probability.expectations, probability.laws),
    )
}
# The kinds take turns, and those that cost a fraction of the others take four turns to their one.
_CHEAP = ("identities", "inequalities", "forms", "derivatives", "limits", "orders")
_TURNS = (*KINDS, *_CHEAP * 3)


def kind_of(number: int) -> str:
    return _TURNS[number % len(_TURNS)]


def generate(seed: int, number: int) -> Case:
    """About half of the cases are false, by a slip or by a defect."""
    rng = Random(f"{seed} {number}")
    kind = kind_of(number)
    chosen = rng.choice(KINDS[kind](Parts(rng)))
    case = chosen.case
    if rng.random() < 0.5:
        defective = with_defect(case, rng)
        case = rng.choice([*chosen.slips, *chosen.slips, *filter(None, [defective])] or [case])
    return replace(case, kind=kind)


@dataclass(frozen=True)
class Outcome:
    """`verdict` may also be "unread"."""

    verdict: str
    grade: str | None
    reason: str
    seconds: float = 0.0  # Of CPU time.

    def is_unsound(self, case: Case) -> bool:
        return (
            self.verdict == "refuted" and self.grade == "certified"
            if case.truth
            else self.verdict == "proved"
        )

    def is_right(self, case: Case) -> bool:
        return self.verdict in (("proved", "supported") if case.truth else ("refuted",))


def outcome(case: Case, context: Context, units: float = math.inf) -> Outcome:
    """The verdict, unless it takes more than `units` of work."""
    started = time.process_time()
    try:
        statements = read_statements(
            case.statement, case.symbols, case.random, case.limit, case.define, case.assume
        )
    except InputError as error:
        return Outcome("unread", None, str(error))
    decision = Decision("undecided", "the work allowed ran out")
    with Budget(units):
        decision = _proved_unseen(case, statements[0], context) or decide(
            [replace(each, part=str(n)) for n, part in enumerate(statements) for each in judge(part, context)]
        )
    return Outcome(decision.verdict, decision.grade, decision.reason, time.process_time() - started)


def _proved_unseen(case: Case, statement: Statement, context: Context) -> Decision | None:
    """The search finds most defects before any prover is asked, so the provers are also asked directly."""
    if not case.has_defect or sp.Tuple(statement.left, statement.right).has(sp.Limit, Operator):
        return None
    proof = None
    with Budget(remaining() / 5):  # Failing to prove is dear, and must leave the judge its share.
        proof = prove(statement, context)
    return None if proof is None else Decision("proved", f"by the provers alone: {proof.detail}")
