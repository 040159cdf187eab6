"""Turn a statement into a goal: translate it, carry out its derivatives, and name the points left out."""

import math
from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction

import sympy as sp

from derivata.derivations.domain import Domain, Domains
from derivata.verify.judge.prove.closed_forms.operators import OPERATORS, with_closed_forms
from derivata.verify.judge.prove.regions.region import Region
from derivata.verify.judge.prove.regions.spans import LINE, Span, span
from derivata.verify.judge.prove.regions.traits import KINKS, STEPS, is_defined, is_holomorphic, is_smooth
from derivata.verify.judge.prove.terms.calls import (
    BINDERS,
    F,
    OutOfScope,
    Term,
    body_at,
    calls,
    depends,
    head,
    heads,
    rebuilt,
    replaced,
    size,
    subterms,
    symbols_of,
)
from derivata.verify.judge.prove.terms.conditions import (
    Condition,
    Nonnegative,
    Nonzero,
    Positive,
    Zero,
    relations,
)
from derivata.verify.judge.prove.terms.derivatives import derivative
from derivata.verify.judge.prove.terms.rational import factors
from derivata.verify.judge.prove.terms.translation import condition_of, expression_of, term_of

_HIGHEST_ORDER = 12
_NOT_DIFFERENTIABLE = {"re", "im", "conjugate", "arg", "floor"}
# The formula for the derivative of one of these has no value at a few points where the derivative has one.
_REMOVABLE = {
    "polylog",
    "legendre",
    "chebyshevu",
    "elliptic_k",
    "elliptic_e",
    "incomplete_e",
    "rgamma",
    "appellf1",
    "hyper",
    "sinc",
    "Si",
    "Shi",
}


class Setting:
    """The symbols and the region of a statement."""

    def __init__(self, domains: Domains, hypotheses: Iterable[sp.Basic]) -> None:
        self.names: dict[sp.Basic, Term] = {}
        for place, key in enumerate(domains):
            plain = (
                type(key) is sp.Symbol
                and " " not in key.name
                and sp.Symbol(key.name) not in self.names.values()
            )
            self.names[key] = sp.Symbol(key.name if plain else f"{key} ({place})")
        box, conditions = {}, []
        for key, domain in domains.items():
            if domain.kind != "complex":
                box[self.names[key]], bounds = _interval(self.names[key], domain)
                conditions += bounds
        for hypothesis in hypotheses:
            with suppress(OutOfScope):  # To ignore a hypothesis only makes the goal stronger.
                conditions.append(condition_of(hypothesis, self.names))
        kinds = {self.names[key]: domain.kind for key, domain in domains.items()}
        self.region = Region(kinds, box, [each for each in conditions if "Derivative" not in heads(each)])
        self.left_out: list[str] = []

    def sides(self, left: sp.Expr, right: sp.Expr) -> tuple[Term, Term]:
        """The sides as terms. The region loses the points at which either has no value."""
        sides = [term_of(side, self.names) for side in (left, right)]
        self._exclude_poles(*sides)
        outside = {name for side in sides for part in subterms(side, ["Derivative"]) if (name := head(part))}
        self._jumps_outside = not outside.isdisjoint(STEPS)
        return self._differentiated(sides[0]), self._differentiated(sides[1])

    def _exclude_poles(self, left: Term, right: Term) -> None:
        """A pole at an integer or on a region refutes a claim, unless the other side has it too."""
        quick = Region(self.region.kinds, self.region.box, self.region.hypotheses, effort=0)
        divisors = [_divisors(side) for side in (left, right)]
        excluded = []
        for base in {**divisors[0], **divisors[1]}:
            discrete = all(quick.kinds[x] == "integer" for x in symbols_of(base))
            thick = not heads(base).isdisjoint(STEPS | KINKS) and head(base) != "Abs"
            if not symbols_of(base) or (heads(base) and not (discrete or thick)) or quick.nonzero(base):
                continue
            one_sided = base not in divisors[0] or base not in divisors[1]
            if (thick or (discrete and not heads(base))) and one_sided and not self.region.nonzero(base):
                raise OutOfScope("one side may have a pole that the other lacks")
            excluded.append(Nonzero(base))
        self.region = self.region.assuming(*excluded) if excluded else self.region

    def _differentiated(self, term: Term) -> Term:
        if "Derivative" not in heads(term):
            return term
        term = rebuilt(term, [self._differentiated(arg) for arg in term.args])
        if head(term) != "Derivative" or not term.args[3].is_Integer:
            return term
        if not 0 <= term.args[3] <= _HIGHEST_ORDER:
            raise OutOfScope("a derivative is of too high an order")
        point, region = term.args[2], self.region
        direct = region.kinds.get(point) in ("real", "complex") and not depends(term.args[0], point)
        x, region = (
            (point, region) if direct else region.with_variable("real" if region.real(point) else "complex")
        )
        body = body_at(term, x)
        if region.is_open_in(x) and symbols_of(body) <= region.kinds.keys():
            body = self._without_operators(body, x, region)
        for order in range(term.args[3]):
            self._examine(body, x, region, may_exclude=direct and order == 0 == term.args[3] - 1)
            body = derivative(body, x)
        return replaced(body, {x: point})

    def _without_operators(self, body: Term, x: sp.Symbol, region: Region) -> Term:
        binders = [
            each
            for each in calls(body, *OPERATORS)
            if depends(each, x) and not _has_derivative(each, x, region)
        ]
        return replaced(body, {each: with_closed_forms(each, region) for each in binders})

    def _examine(self, body: Term, x: sp.Symbol, region: Region, may_exclude: bool) -> None:
        quick = Region(region.kinds, region.box, region.hypotheses, effort=0)
        # The logarithm of |u| has no value at its kinks, and for real u the derivative of log(u).
        sizes = [each for each in calls(body, "log") if head(each.args[0]) == "Abs" and depends(each, x)]
        if not all(region.kinds[x] == "real" and region.real(*each.args[0].args) for each in sizes):
            raise OutOfScope("a derivative may not exist")
        body = replaced(body, {each: F.exp(*each.args[0].args) for each in sizes})
        for call in (part for part in subterms(body) if head(part) and depends(part, x)):
            name = head(call)
            if name in _NOT_DIFFERENTIABLE or (name in BINDERS and not _has_derivative(call, x, region)):
                raise OutOfScope("a derivative may not exist")
            if name in ("Abs", "Max", "sign") or (name == "If" and depends(call.args[0], x)):
                self._kink(call, body, x, region, may_exclude)
            elif name.islower() and (name in _REMOVABLE or not is_holomorphic(call, quick)):
                self._leave_out(call, "is singular or meets a branch cut")

    def _kink(self, call: Term, body: Term, x: sp.Symbol, region: Region, may_exclude: bool) -> None:
        tests = (
            relations(call.args[0])
            if head(call) == "If"
            else [Positive(call.args[0] - sp.Add(*call.args[1:]))]
        )
        for test in tests:
            (switch,) = test.args
            nested = not heads(switch).isdisjoint(STEPS | KINKS)
            if (
                region.kinds[x] != "real"
                or not region.real(switch)
                or head(test) in ("Zero", "Nonzero")
                or nested
            ):
                raise OutOfScope("a derivative may not exist")
            if region.nonzero(switch):
                continue
            self._leave_out(switch, "is 0")
            thin = x in self.region.kinds and region.for_identity(x).varies(switch)
            if thin and (not self._jumps_outside or (may_exclude and _is_corner(body, x, switch, region))):
                self.region = self.region.assuming(Nonzero(switch))
            elif not may_exclude:
                raise OutOfScope("a derivative may not exist")

    def _leave_out(self, term: Term, words: str) -> None:
        try:
            shown = (
                str(expression_of(term))
                if size(term) < 16 and symbols_of(term) <= self.region.kinds.keys()
                else ""
            )
        except (OutOfScope, TypeError, ValueError):
            shown = ""
        vague = (
            f"the {_NOUNS.get(head(term), head(term))} under the derivative"
            if words != "is 0"
            else "a switch"
        )
        if (note := f"{shown or vague} {words}") not in self.left_out:
            self.left_out.append(note)


_NOUNS = {"incomplete_e": "elliptic_e", "incomplete_pi": "elliptic_pi"}


def _has_derivative(binder: Term, x: sp.Symbol, region: Region) -> bool:
    """Whether a sum or integral may be differentiated as it stands."""
    if head(binder) == "Sum":
        return not any(end.is_infinite for end in binder.args[2:]) and heads(binder).isdisjoint(STEPS | KINKS)
    if head(binder) != "Integral":
        return head(binder) == "Derivative"
    return is_smooth(binder, {x}, region) if depends(binder.args[0], x) else is_defined(binder, region)


def _is_corner(body: Term, x: sp.Symbol, switch: Term, region: Region) -> bool:
    """Whether the one-sided derivatives differ where the switch is zero."""
    slope = derivative(body, x)
    jump = sp.Add(*(way * replaced(slope, {F.sign(switch): way, F.sign(-switch): -way}) for way in (1, -1)))
    return "If" not in heads(jump) and region.assuming(Zero(switch)).nonzero(jump)


def _divisors(term: Term) -> dict[Term, None]:
    found = (part.base for part in subterms(term, (*BINDERS, "If")) if part.is_Pow and part.exp < 0)
    return dict.fromkeys(
        base for each in found for base, k in (factors(each)[1] if each.is_Add else [(each, 1)]) if k > 0
    )


def _interval(x: sp.Symbol, domain: Domain) -> tuple[Span, list[Condition]]:
    """A span that holds the domain, and its irrational ends as conditions."""
    side, conditions = LINE, []
    for way, end, is_open in ((1, domain.low, domain.low_open), (-1, domain.high, domain.high_open)):
        if end.is_infinite:
            continue
        value = term_of(end, {})
        if (around := span(way * value, {})) is not None:
            bound = Span(Fraction(around.low), math.inf, is_open, True)
            side = side.meet(bound if way > 0 else bound.negated())
        if not value.is_Rational:
            conditions.append((Positive if is_open else Nonnegative)(way * (x - value)))
    return side.whole() if domain.kind == "integer" else side, conditions
