"""Provers that read a goal as one in the arithmetic of real numbers."""

from derivata.verify.judge.prove.goal import Goal, Prove
from derivata.verify.judge.prove.rules.rewriting import simplified
from derivata.verify.judge.prove.terms.calls import heads, symbols_of
from derivata.verify.judge.work import remaining

_ALGEBRAIC = {"power", "Abs", "Max", "sign", "floor", "re", "im"}


def by_signs(goal: Goal, prove: Prove) -> str | None:
    if goal.is_identity:
        return None
    for form in (lambda: goal.term, lambda: simplified(goal.term, goal.region)):
        if goal.region.shows(goal.about(term := form()).condition, 0):
            if term.is_Rational:
                return (
                    f"the slack reduces to {term}"
                    if abs(term.p) < 10**9 > term.q
                    else "the slack is rational"
                )
            return (
                "each factor of the slack has a known sign"
                if symbols_of(term)
                else "enclosures give the slack's sign"
            )
    return None


def by_solver(goal: Goal, prove: Prove) -> str | None:
    term = simplified(goal.term, goal.region)
    if goal.is_identity and not (heads(term) <= _ALGEBRAIC and (heads(term) or goal.region.hypotheses)):
        return None
    if not goal.region.shows(goal.about(term).condition, remaining() * 0.8):
        return None
    bounds = "" if heads(term) <= _ALGEBRAIC else ", given standard bounds on the functions"
    return f"z3 shows that no real point violates it{bounds}"
