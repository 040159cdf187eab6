"""The case of each number, and how the judge fares on it."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

from derivata.verify.errors import InputError
from derivata.verify.judge.context import Context
from derivata.verify.judge.dispatch import judge
from derivata.verify.judge.verdict import decide
from derivata.verify.reading.claims import read_statements
from derivata.verify.soundness import calculus, elementary, probability, structures
from derivata.verify.soundness.cases import Case, Parts, Theorem, with_defect

KINDS: dict[str, Callable[[Parts], list[Theorem]]] = {
    kind.__name__: kind
    for kind in (
        *(elementary.identities, elementary.inequalities, elementary.hypotheses, elementary.forms),
        *(calculus.derivatives, calculus.integrals, calculus.series, calculus.limits, calculus.orders),
        *(structures.matrices, structures.sequences, structures.functions),
        *(probability.expectations, probability.laws),
    )
}


def generate(seed: int, number: int) -> Case:
    """The kinds take turns. About half of the cases are false, by a slip or by a defect."""
    rng = Random(f"{seed} {number}")
    kind = list(KINDS)[number % len(KINDS)]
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


def outcome(case: Case, context: Context) -> Outcome:
    started = time.process_time()
    try:
        statements = read_statements(
            case.statement, case.symbols, case.random, case.limit, case.define, case.assume
        )
    except InputError as error:
        return Outcome("unread", None, str(error))
    parts = [
        replace(each, part=str(place))
        for place, part in enumerate(statements)
        for each in judge(part, context)
    ]
    decision = decide(parts)
    return Outcome(decision.verdict, decision.grade, decision.reason, time.process_time() - started)
