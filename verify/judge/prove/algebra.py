"""Provers of identities by rewriting and exact algebra, and by closed forms."""

import math

from flint import fmpq_mpoly, fmpz_mpoly, fmpz_mpoly_ctx, fmpz_mpoly_vec

from derivata.verify.judge.prove.closed_forms.operators import OPERATORS, with_closed_forms
from derivata.verify.judge.prove.goal import Goal, Prove
from derivata.verify.judge.prove.rules.rewriting import expanded, simplified, vanishes
from derivata.verify.judge.prove.terms.calls import calls, head, heads
from derivata.verify.judge.prove.terms.rational import Ring
from derivata.verify.judge.work import spend

_ELEMENTARY = {"power", "exp", "log", "sin", "cos", "sinh", "cosh", "tanh"}
_BASIS_LIMITS = (24, 200, 512)  # Polynomials, terms in each, and bits in a coefficient.


def by_algebra(goal: Goal, prove: Prove) -> str | None:
    if not goal.is_identity or not vanishes(goal.term, goal.region.for_identity(goal.term)):
        return None
    if heads(goal.term) <= _ELEMENTARY:
        return "exact algebra reduces the difference of the sides to 0"
    return "the functions' own identities and exact algebra reduce the difference of the sides to 0"


def by_equality(goal: Goal, prove: Prove) -> str | None:
    """A weak inequality whose slack looks like zero."""
    values = (
        [sample.value(goal.term) for sample in goal.region.samples()[:2]]
        if goal.relation == "Nonnegative"
        else []
    )
    looks_zero = values and all(value is not None and value.contains(0) for value in values)
    return prove(goal.about(goal.term, "Zero")) if looks_zero else None


def by_expansion(goal: Goal, prove: Prove) -> str | None:
    """An inequality may be plain once its functions are written in basic ones."""
    if goal.is_identity or not set(goal.steps) <= {"cases", "closed forms"}:
        return None
    term = expanded(goal.term, goal.region)
    changed = term != simplified(goal.term, goal.region) and "erfc" not in heads(goal.term)
    return prove(goal.about(term)) if changed else None


def by_closed_forms(goal: Goal, prove: Prove) -> str | None:
    before = calls(goal.term, *OPERATORS)
    if not before or goal.steps[-1:] == ("closed forms",):
        return None
    term = with_closed_forms(goal.term, goal.region)
    if calls(term, *OPERATORS) == before or not (reason := prove(goal.about(term))):
        return None
    kinds = " and ".join(sorted({f"{head(each).lower()}s" for each in before}))
    return f"its {kinds} have closed forms whose conditions hold, and then {reason}"


def by_ideal(goal: Goal, prove: Prove) -> str | None:
    """The numerator is a combination of the polynomials that the hypotheses say are zero."""
    equations = [each.args[0] for each in goal.region.hypotheses if head(each) == "Zero"]
    if not goal.is_identity or not equations:
        return None
    terms = [simplified(each, goal.region) for each in (goal.term, *equations)]
    ring = Ring(terms)
    whole = fmpz_mpoly_ctx.get(("g", max(len(ring.atoms), 1)), "degrevlex")
    target, *given = (_integral(ring.fraction(term)[0], whole) for term in terms)
    if max(each.total_degree() for each in (target, *given)) > 12:
        return None
    spend(20_000)
    basis = fmpz_mpoly_vec([each for each in given if not each.is_zero()], whole).buchberger_naive(
        _BASIS_LIMITS
    )[0]
    reduced = target.reduction_primitive_part(basis).is_zero()
    return "the difference of the sides lies in the ideal of the hypotheses" if reduced else None


def _integral(polynomial: fmpq_mpoly, ring: fmpz_mpoly_ctx) -> fmpz_mpoly:
    scale = math.lcm(*(int(count.q) for count in polynomial.coeffs()))
    return ring.from_dict({powers: (count * scale).p for powers, count in polynomial.terms()})
