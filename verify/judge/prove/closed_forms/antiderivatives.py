"""Guess antiderivatives. Whoever uses one checks its derivative and its continuity."""

import math
from collections.abc import Iterator
from contextlib import suppress

import sympy as sp
from sympy.integrals.manualintegrate import manualintegrate

from derivata.verify.judge.prove.closed_forms.fractions import Pole, partial_fractions
from derivata.verify.judge.prove.closed_forms.hypergeometric_terms import similar_parts
from derivata.verify.judge.prove.closed_forms.products import Product, binomial, monomial, read_product
from derivata.verify.judge.prove.closed_forms.series import in_exponentials
from derivata.verify.judge.prove.regions.region import Region
from derivata.verify.judge.prove.terms.calls import (
    HALF,
    ZERO,
    F,
    OutOfScope,
    Term,
    calls,
    depends,
    head,
    ordered_symbols,
    power,
    replaced,
    split_by,
    sqrt,
)
from derivata.verify.judge.prove.terms.conditions import Zero
from derivata.verify.judge.prove.terms.derivatives import derivative
from derivata.verify.judge.prove.terms.rational import (
    cancelled,
    coefficients,
    is_rational_in,
    linear,
    summands,
)
from derivata.verify.judge.prove.terms.translation import expression_of, term_of
from derivata.verify.judge.work import SECOND, guarded

_PRIMITIVES = {
    "sinc": F.Si,
    "tanh": lambda u: F.log(F.cosh(u)),
    "erf": lambda u: u * F.erf(u) + F.exp(-(u**2)) / sqrt(sp.pi),
    "erfc": lambda u: u * F.erfc(u) - F.exp(-(u**2)) / sqrt(sp.pi),
}
_BY_PARTS = ("log", "atan", "asin", "acos", "atanh", "asinh")


class Antiderivatives:
    def __init__(self, x: sp.Symbol, at: Region, inside: Region) -> None:
        """`at` is the region of the parameters, and `inside` has the range of x too."""
        self._x, self._at, self._inside = x, at, inside

    def by_rules(self, term: Term, depth: int = 2) -> Term:
        x = self._x
        constant, term = split_by(term, x)
        if is_rational_in(term, x):
            whole, poles = partial_fractions(term, x, self._at)
            powers = (c * x ** (j + 1) / (j + 1) for j, c in enumerate(whole))
            return constant * sp.Add(*powers, *map(self._of_pole, poles))
        if len(parts := similar_parts(term, x)) > 1:
            with suppress(OutOfScope):
                return constant * sp.Add(*(self.by_rules(part, depth) for part in parts))
        with suppress(OutOfScope):
            products = (read_product(part, x, self._at) for part in summands(in_exponentials(term, x)))
            return constant * sp.Add(*(each.constant * self._of_product(each) for each in products))
        if head(term) in _PRIMITIVES and (line := linear(term.args[0], x)):
            return constant * _PRIMITIVES[head(term)](term.args[0]) / line[0]
        if head(term) == "power" and term.args[1] in (HALF, -HALF):
            found = coefficients(term.args[0], F.sin(x)) or ()
            if len(found) == 3 and found[:2] == (1, 0) and not depends(found[2], x):
                return constant * (F.incomplete_e if term.args[1] > 0 else F.elliptic_f)(x, -found[2])
        for guess in self._by_change(term, depth) if depth else ():
            return constant * guess
        raise OutOfScope("no antiderivative is known")

    def by_sympy(self, term: Term) -> Term:
        names = {
            symbol: sp.Symbol(symbol.name, real=True, positive=self._inside.positive(symbol) or None)
            for symbol in ordered_symbols(term)
        }

        def guess() -> sp.Expr:
            found = manualintegrate(expression_of(term).xreplace(names), names[self._x])
            return found.replace(lambda part: isinstance(part, sp.Piecewise), lambda part: part.args[0].expr)

        found = guarded(SECOND // 4, guess)
        if found is None:
            raise OutOfScope("no antiderivative is known")
        return term_of(found, {new: old for old, new in names.items()})

    def _of_pole(self, pole: Pole) -> Term:
        gap = self._x - pole.root
        if pole.order > 1:
            return pole.weight * gap ** (1 - pole.order) / (1 - pole.order)
        height = self._at.parts(pole.root)[1]
        if height != 0 and self._at.nonzero(height):  # A multiple that keeps to the right half plane.
            return pole.weight * F.log(sp.I * gap / height)
        return pole.weight * F.log(-gap if self._inside.positive(-gap) else gap)

    def _is_zero(self, term: Term) -> bool:
        return cancelled(term) == 0 or bool(self._at.decide(Zero(cancelled(term))))

    def _of_product(self, product: Product) -> Term:
        x, n, exponent = self._x, product.degree, product.exponent
        if (
            len(product.others) == 1
            and exponent == 0
            and not product.logs
            and (special := self._dilogarithm(product)) is not None
        ):
            return special
        if len(product.others) == 1 and exponent == 0 and not product.logs and n.is_Integer and n >= 0:
            ((base, count),) = product.others.items()
            if (line := linear(base, x)) is None:
                raise OutOfScope("a base is not linear")
            a, b = line
            weights = (math.comb(int(n), j) * (-b) ** (n - j) / a ** (n + 1) for j in range(n + 1))
            return sp.Add(*(c * self._of_power(base, count + j, 0) for j, c in enumerate(weights)))
        if product.others or (product.logs and exponent != 0):
            raise OutOfScope("a product is not known")
        if exponent == 0:
            return self._of_power(x, n, product.logs)
        polynomial = coefficients(exponent, x)
        if polynomial and len(polynomial) <= 3 and n.is_Integer and n >= 0:
            return self._of_exponential(int(n), exponent, *polynomial[1:])
        if (found := monomial(-exponent, x, self._at)) is None:
            raise OutOfScope("an exponent is not known")
        a, c = found
        return -F.uppergamma((n + 1) / c, -exponent) * power(a, -(n + 1) / c) / c

    def _dilogarithm(self, product: Product) -> Term | None:
        ((base, count),) = product.others.items()
        if (
            head(base) == "atan"
            and (count, product.degree) == (1, -1)
            and (found := monomial(base.args[0], self._x, self._at))
        ):
            return sp.Add(*(way * F.polylog(2, way * sp.I * base.args[0]) for way in (1, -1))) / (
                2 * sp.I * found[1]
            )
        parts = (
            binomial(base.args[0], self._x, self._at)
            if head(base) == "log" and (count, product.degree) == (1, -1)
            else None
        )
        return -F.polylog(2, 1 - base.args[0]) / parts[2] if parts and parts[0] == 1 else None

    def _of_power(self, u: Term, count: Term, logs: int) -> Term:
        if self._is_zero(count + 1):
            return F.log(u) ** (logs + 1) / (logs + 1)
        lower = logs * self._of_power(u, count, logs - 1) if logs else ZERO
        return (power(u, count + 1) * F.log(u) ** logs - lower) / (count + 1)

    def _of_exponential(self, n: int, exponent: Term, b: Term, a: Term = ZERO) -> Term:
        """Of x**n * exp(a x**2 + b x)."""
        x = self._x
        if n < 0:
            return ZERO
        if a == 0:
            if self._is_zero(b):
                return x ** (n + 1) / (n + 1)
            return (x**n * F.exp(exponent) - n * self._of_exponential(n - 1, exponent, b)) / b
        if n == 0:
            root = sqrt(-a)
            return sqrt(sp.pi) * F.exp(-(b**2) / (4 * a)) * F.erf(root * (x + b / (2 * a))) / (2 * root)
        before = b * self._of_exponential(n - 1, exponent, b, a) + (n - 1) * self._of_exponential(
            n - 2, exponent, b, a
        )
        return (x ** (n - 1) * F.exp(exponent) - before) / (2 * a)

    def _by_change(self, term: Term, depth: int) -> Iterator[Term]:
        """By parts, and by the substitution of an inner term."""
        x = self._x
        inner = [call for call in calls(term) if depends(call, x)]
        for call in (call for call in inner if head(call) in _BY_PARTS):
            if coefficients(weight := cancelled(term / call), x):
                with suppress(OutOfScope):
                    outer = self.by_rules(weight)
                    yield outer * call - self.by_rules(outer * derivative(call, x), depth - 1)
        u, line = self._inside.with_variable("real")
        for part in dict.fromkeys([*(call.args[0] for call in inner), *inner]):
            with suppress(OutOfScope):
                if part != x and depends(part, x) and derivative(part, x) != 0:
                    changed = cancelled(replaced(term / derivative(part, x), {part: u}))
                    if not depends(changed, x):
                        yield replaced(
                            Antiderivatives(u, self._at, line).by_rules(changed, depth - 1), {u: part}
                        )
