"""Definite integrals, by an antiderivative that is checked or by reduction to a standard integral."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import sympy as sp

from derivata.verify.judge.prove.closed_forms import standard_integrals as standard
from derivata.verify.judge.prove.closed_forms.antiderivatives import Antiderivatives
from derivata.verify.judge.prove.closed_forms.fractions import note_denominators
from derivata.verify.judge.prove.closed_forms.limits import value_at_end
from derivata.verify.judge.prove.closed_forms.series import in_exponentials
from derivata.verify.judge.prove.regions.region import Region
from derivata.verify.judge.prove.regions.traits import is_continuous, is_smooth
from derivata.verify.judge.prove.rules.rewriting import simplified, vanishes
from derivata.verify.judge.prove.terms.calls import (
    ONE,
    ZERO,
    F,
    OutOfScope,
    Term,
    body_at,
    calls,
    head,
    heads,
    replaced,
    whole_powers,
)
from derivata.verify.judge.prove.terms.conditions import Positive, relations
from derivata.verify.judge.prove.terms.derivatives import derivative
from derivata.verify.judge.prove.terms.rational import cancelled, linear, summands

OO, PI = sp.oo, sp.pi
_FOR_SYMPY = {"power", "exp", "log", "sin", "cos", "sinh", "cosh", "tanh", "atan", "asin"}
Standard = Callable[[Term, sp.Symbol, Region], Term]
Inner = Callable[[Term, Region], Term]  # Puts closed forms for the sums and integrals in an integrand.


def closed_integral(binder: Term, at: Region, inner: Inner) -> Term:
    x, _ = at.with_variable("real")
    low, high = binder.args[2:]
    return _Integral(x, at, inner).over(body_at(binder, x), low, high, depth=2)


class _Integral:
    def __init__(self, x: sp.Symbol, at: Region, inner: Inner) -> None:
        self._x, self._at, self._inner = x, at, inner

    def _between(self, low: Term, high: Term) -> Region:
        gaps = [self._x - low] * (not low.is_infinite) + [high - self._x] * (not high.is_infinite)
        return self._at.with_variable("real")[1].assuming(*map(Positive, gaps))

    def over(self, body: Term, low: Term, high: Term, depth: int) -> Term:
        at = self._at
        if low == high:
            return ZERO
        if low is OO or high is -OO:
            return -self.over(body, high, low, depth)
        finite = [end for end in (low, high) if not end.is_infinite]
        if not all(map(at.real, finite)) or (len(finite) == 2 and not at.positive(high - low)):
            with suppress(OutOfScope):
                return self._on_any_path(body, low, high)
            is_real = len(finite) == 2 and all(map(at.real, finite))
            if is_real and at.decide(Positive(high - low)) is False and at.decide(Positive(low - high)):
                return -self.over(body, high, low, depth)
            raise OutOfScope("the limits are not ordered")
        inside = self._between(low, high)
        body = simplified(self._inner(body, inside), inside)
        for attempt in self._attempts(body, low, high, inside, depth):
            with suppress(OutOfScope):
                return attempt()
        raise OutOfScope("the integral is not known")

    def _attempts(
        self, body: Term, low: Term, high: Term, inside: Region, depth: int
    ) -> Iterator[Callable[[], Term]]:
        x, guesses = self._x, Antiderivatives(self._x, self._at, inside)
        for kink in self._kinks(inside):
            yield partial(self._total, [(body, low, kink), (body, kink, high)], depth)
            return
        plain = replaced(
            body,
            {
                call: F.sin(*call.args) / call.args[0]
                for call in calls(body, "sinc")
                if inside.nonzero(*call.args)
            },
        )
        for rule in _STANDARD.get((low, high), ()):
            yield partial(rule, plain, x, self._at)
            yield partial(self._by_summands, rule, plain)
        yield lambda: self._by_antiderivative(body, guesses.by_rules(body), low, high, inside)
        if (low, high) == (0, 1):
            yield lambda: standard.euler_hypergeometric(plain, x, self._at)
        if any(head(each) == "Zero" for each in self._at.undecided):
            return  # Telling those cases apart is likelier to help, and each would pay for the rest again.
        for change in self._changes(plain, low, high) if depth else ():
            yield partial(self._total, change, depth - 1)
        if depth == 2 and heads(body) <= _FOR_SYMPY:
            yield lambda: self._by_antiderivative(body, guesses.by_sympy(body), low, high, inside)

    def _total(self, pieces: list[tuple[Term, Term, Term]], depth: int) -> Term:
        return sp.Add(*(self.over(body, low, high, depth) for body, low, high in pieces))

    def _by_summands(self, rule: Standard, body: Term) -> Term:
        return sp.Add(*(rule(part, self._x, self._at) for part in summands(in_exponentials(body, self._x))))

    def _kinks(self, inside: Region) -> Iterator[Term]:
        """Points strictly inside the range at which a test that the rules met changes."""
        lows, highs = inside.limits(self._x)
        tests = [
            each
            for condition in inside.undecided
            if head(condition) != "residues"
            for each in relations(condition)
        ]
        for test in tests:
            if (line := linear(test.args[0], self._x)) and line[0] != 0 and self._at.nonzero(line[0]):
                point = cancelled(-line[1] / line[0])
                gaps = [point - low for low, _ in lows] + [high - point for high, _ in highs]
                if self._at.real(point) and all(self._at.decide(Positive(gap)) for gap in gaps):
                    yield point

    def _changes(self, body: Term, low: Term, high: Term) -> Iterator[list[tuple[Term, Term, Term]]]:
        """Sums of other integrals that have the same value, if they converge."""
        x = self._x

        def at_(position: Term) -> Term:
            return replaced(body, {x: position})

        if (low, high) == (-OO, OO):
            body = replaced(body, {call: in_exponentials(call, x) for call in calls(body, "sinh", "cosh")})
            if any(call.args[0].has(F.exp) for call in calls(body, "exp")) or any(
                not base.is_Symbol and k < 0 and base.has(F.exp) for base, k in whole_powers(body)
            ):
                yield [(at_(F.log(x)) / x, ZERO, OO)]
            yield [(body, ZERO, OO), (at_(-x), ZERO, OO)]
        elif (low, high) == (0, OO):
            if any(call.has(F.log(x)) for call in calls(body, "exp")):
                yield [(at_(F.exp(x)) * F.exp(x), -OO, OO)]
            if self._is_even(body):
                yield [(body / 2, -OO, OO)]
        elif (low, high) in ((0, 1), (1, OO)) and "log" in heads(body):
            position = F.exp(-x if low == 0 else x)
            yield [(at_(position) * position, ZERO, OO)]
            yield [(at_(1 - x if low == 0 else 1 + x), ZERO, high)]
        elif low.is_infinite or high.is_infinite:
            yield [(at_(high - x if low.is_infinite else low + x), ZERO, OO)]
            if high is OO and self._at.positive(low):
                yield [(at_(low / x) * low / x**2, ZERO, ONE)]
        elif (low, high) == (0, PI):
            yield [(body, ZERO, PI / 2), (at_(PI - x), ZERO, PI / 2)]
            if self._is_even(body):
                yield [(body / 2, -PI, PI)]
        elif cancelled(high - low) == 2 * PI and low != 0:
            yield [(at_(low + x), ZERO, 2 * PI)]
        elif cancelled(high + low) == 0:
            yield [(body, ZERO, high), (at_(-x), ZERO, high)]
        elif (low, high) != (0, 1):
            yield [(at_(low + (high - low) * x) * (high - low), ZERO, ONE)]

    def _is_even(self, body: Term) -> bool:
        line = self._between(-OO, OO)
        return vanishes(body - replaced(body, {self._x: -self._x}), line)

    def _checked(self, body: Term, primitive: Term, inside: Region) -> Term:
        x = self._x
        if not (is_continuous(body, {x}, inside) and is_smooth(primitive, {x}, inside)):
            note_denominators(primitive, self._at)
            raise OutOfScope("an antiderivative may not be continuous")
        gap = derivative(primitive, x) - body
        if not vanishes(gap, inside.for_identity(gap)):
            raise OutOfScope("an antiderivative fails")
        return primitive

    def _by_antiderivative(self, body: Term, guess: Term, low: Term, high: Term, inside: Region) -> Term:
        primitive = self._checked(body, simplified(guess, inside), inside)
        top, bottom = (
            value_at_end(primitive, self._x, end, way, inside, self._at)
            for end, way in ((high, -1), (low, 1))
        )
        if top.is_infinite or bottom.is_infinite:
            raise OutOfScope("the integral diverges")
        return top - bottom

    def _on_any_path(self, body: Term, low: Term, high: Term) -> Term:
        """The limits need not be ordered if the integrand is smooth on the line, or real if it is entire."""
        at, x = self._at, self._x
        finite = [end for end in (low, high) if not end.is_infinite]
        everywhere = at.with_variable("real" if all(map(at.real, finite)) else "complex")[1]
        if len(finite) == 1:  # Along a horizontal ray.
            start, stop = (end if end.is_infinite else ZERO for end in (low, high))
            return self.over(replaced(body, {x: finite[0] + x}), start, stop, 1)
        primitive = self._checked(body, Antiderivatives(x, at, everywhere).by_rules(body), everywhere)
        return replaced(primitive, {x: high}) - replaced(primitive, {x: low})


_STANDARD: dict[tuple[Term, Term], tuple[Standard, ...]] = {
    (ZERO, OO): (standard.mellin, standard.bose_fermi, standard.frullani),
    (ZERO, ONE): (standard.euler_beta, standard.gauss_digamma),
    (ZERO, PI / 2): (standard.wallis,),
    (ZERO, 2 * PI): (standard.periodic,),
    (-OO, OO): (standard.gaussian, standard.fourier),
}
