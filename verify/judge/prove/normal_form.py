"""A test for zero that uses only exact algebra.

The expression becomes a quotient of polynomials in generators: symbols, exponentials, radicals, a root
of unity, and any other function call taken whole. Its numerator is reduced by the relations that define the
radicals and the root of unity. A power or a logarithm is split only over factors whose sign is known on
the domain. So True means zero wherever the expression is defined, and False means nothing.
"""

import math
from collections.abc import Callable, Hashable
from functools import cache, reduce

import sympy as sp
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpz_poly

from derivata.verify.judge.prove.rebuilding import factored
from derivata.verify.judge.prove.spans import Box, known_sign

Quotient = tuple[fmpq_mpoly, fmpq_mpoly]
Recipe = Callable[[], Quotient]  # Run once all the generators are known.

_MOST_WORK = 4_000_000  # Term products in one multiplication, which cannot be interrupted.
_HIGHEST_POWER = 2000
_HALF_TURN = "exp(i pi)"

_BY_EXPONENTIALS = (sp.sin, sp.cos, sp.tan, sp.cot, sp.sec, sp.csc)
_HYPERBOLIC = (sp.sinh, sp.cosh, sp.tanh, sp.coth, sp.sech, sp.csch)


def is_zero(expr: sp.Expr, box: Box) -> bool:
    """Whether the expression reduces to 0, for symbols that range over the box or, if not in it, anywhere."""
    if expr == 0 or expr.has(sp.nan, sp.zoo):
        return expr == 0
    field = _Field(box)
    return field.vanishes(field.recipe(expr))


class _Field:
    def __init__(self, box: Box) -> None:
        self._box = box
        self._roots: dict[Hashable, int] = {}  # Each generator is this root of the quantity that names it.
        self._radicands: dict[Hashable, Recipe] = {}
        self._recipes: dict[sp.Expr, Recipe] = {}

    def vanishes(self, recipe: Recipe) -> bool:
        self._ring = fmpq_mpoly_ctx.get(("g", max(len(self._roots), 1)), "lex")
        self._one = self._ring.constant(1)
        self._generators = dict(zip(self._roots, self._ring.gens(), strict=False))
        top, bottom = recipe()
        return self._reduced(top).is_zero() and not self._reduced(bottom).is_zero()

    def _reduced(self, polynomial: fmpq_mpoly) -> fmpq_mpoly:
        """Outer radicals go first, since their radicands hold inner ones."""
        for key, radicand in reversed(self._radicands.items()):
            place, root = list(self._roots).index(key), self._roots[key]
            if polynomial.is_zero() or polynomial.degrees()[place] < root:
                continue
            layers: dict[int, dict] = {}
            for powers, coefficient in polynomial.terms():
                whole, rest = divmod(int(powers[place]), root)
                layers.setdefault(whole, {})[(*powers[:place], rest, *powers[place + 1 :])] = coefficient
            top, bottom = radicand()
            polynomial = sum(
                _product(
                    self._ring.from_dict(terms),
                    _product(_raised(top, whole), _raised(bottom, max(layers) - whole)),
                )
                for whole, terms in layers.items()
            )
        if _HALF_TURN in self._roots:
            cyclotomic = fmpz_poly.cyclotomic(2 * self._roots[_HALF_TURN]).coeffs()
            polynomial %= sum(c * self._generators[_HALF_TURN] ** k for k, c in enumerate(cyclotomic))
        return polynomial

    def recipe(self, expr: sp.Expr) -> Recipe:
        if expr not in self._recipes:
            self._recipes[expr] = cache(self._translate(expr))
        return self._recipes[expr]

    def _translate(self, expr: sp.Expr) -> Recipe:
        if expr.is_Rational:
            return lambda: (self._one * fmpq(expr.p, expr.q), self._one)
        if expr.is_infinite:
            raise ArithmeticError("an infinity has no normal form")
        if expr is sp.I:
            return self._generator(_HALF_TURN, sp.S.Half)
        if expr.is_Add or expr.is_Mul:
            return _combined(_sum if expr.is_Add else _times, [self.recipe(part) for part in expr.args])
        if expr is sp.E or isinstance(expr, sp.exp):
            return self._exponential(expr.as_base_exp()[1])
        if expr.is_Pow:
            return self._power(*expr.args)
        if isinstance(expr, _BY_EXPONENTIALS + _HYPERBOLIC):
            return self._trigonometric(expr)
        if isinstance(expr, sp.log):
            known, rest = self._split(expr.args[0])
            logarithms = [count * (1 if base is sp.E else sp.log(base)) for base, count in known]
            if known != [(expr.args[0], 1)] and known:
                return self.recipe(sp.Add(*logarithms, sp.log(rest)))
        if isinstance(expr, sp.Abs) and (way := known_sign(expr.args[0], self._box)):
            return self.recipe(way * expr.args[0])
        if expr is sp.GoldenRatio:
            return self.recipe((1 + sp.sqrt(5)) / 2)
        if isinstance(expr, sp.erfc):
            return self.recipe(1 - sp.erf(expr.args[0]))
        if isinstance(expr, sp.Function) and all(isinstance(part, sp.Expr) for part in expr.args):
            expr = expr.func(*map(_canonical, expr.args), evaluate=False)
        return self._generator(expr, sp.S.One)

    def _generator(self, key: Hashable, power: sp.Rational) -> Recipe:
        self._roots[key] = math.lcm(self._roots.get(key, 1), power.q)
        if self._roots[key] > _HIGHEST_POWER:
            raise ArithmeticError("a root is of too high an order")
        return lambda: _integer_power((self._generators[key], self._one), int(power * self._roots[key]))

    def _trigonometric(self, expr: sp.Expr) -> Recipe:
        unit = sp.I if isinstance(expr, _BY_EXPONENTIALS) else sp.S.One
        up, down = (sp.exp(way * unit * expr.args[0], evaluate=False) for way in (1, -1))
        odd = sp.Mul(
            sp.Add(up, sp.Mul(-1, down, evaluate=False), evaluate=False), 1 / (2 * unit), evaluate=False
        )
        even = sp.Mul(sp.Add(up, down, evaluate=False), sp.S.Half, evaluate=False)
        powers = {
            "sin": (1, 0),
            "cos": (0, 1),
            "tan": (1, -1),
            "cot": (-1, 1),
            "sec": (0, -1),
            "csc": (-1, 0),
        }
        pairs = zip((odd, even), powers[type(expr).__name__[:3]], strict=True)
        return _combined(_times, [self._power(base, sp.Integer(count)) for base, count in pairs])

    def _exponential(self, exponent: sp.Expr) -> Recipe:
        factors = []
        for term in sp.Add.make_args(sp.expand(exponent, power_base=False, log=False)):
            count, rest = term.as_coeff_Mul(rational=True)
            logarithm = next((part for part in sp.Mul.make_args(rest) if isinstance(part, sp.log)), None)
            if rest == sp.I * sp.pi and 12 % count.q == 0:
                factors.append(self.recipe(sp.cos(count * sp.pi) + sp.I * sp.sin(count * sp.pi)))
            elif logarithm is not None:
                factors.append(self._power(logarithm.args[0], term / logarithm))
            else:
                factors.append(self._generator(_HALF_TURN if rest == sp.I * sp.pi else ("exp", rest), count))
        return _combined(_times, factors)

    def _power(self, base: sp.Expr, exponent: sp.Expr) -> Recipe:
        if exponent.is_Integer:
            inner = self.recipe(base)
            return lambda: _integer_power(inner(), int(exponent))
        known, rest = self._split(base)
        parts = [(factor, count * exponent) for factor, count in known] + [(rest, exponent)] * (rest != 1)
        return _combined(_times, [self.recipe(sp.S.One), *(self._plain_power(*part) for part in parts)])

    def _plain_power(self, base: sp.Expr, exponent: sp.Expr) -> Recipe:
        if base is sp.E or base == -1:
            return self._exponential(exponent if base is sp.E else sp.I * sp.pi * exponent)
        factors = []
        for term in sp.Add.make_args(sp.expand(exponent, power_base=False, log=False)):
            count, rest = term.as_coeff_Mul(rational=True)
            if rest != 1:
                factors.append(self._generator(("power", base, rest), count))
            elif count.is_Integer:
                factors.append(self._power(base, count))
            elif base.is_Symbol or base is sp.pi:
                factors.append(self._generator(base, count))
            else:
                self._radicands.setdefault(("root", base), self.recipe(base))
                factors.append(self._generator(("root", base), count))
        return _combined(_times, factors)

    def _split(self, expr: sp.Expr) -> tuple[list[tuple[sp.Expr, sp.Expr]], sp.Expr]:
        """Pairs (b, k) with b >= 0 and k real on the box, and a rest, such that expr = rest * prod(b**k)."""
        known, rest = [], sp.S.One
        for factor in sp.Mul.make_args(factored(expr) if expr.has(sp.Add) else expr):
            base, count = factor.as_base_exp()
            way = known_sign(base, self._box)
            if factor.is_Rational and factor and max(abs(factor.p), factor.q) < 10**18:
                known += [
                    (sp.Integer(prime), sp.Integer(k)) for prime, k in sp.factorrat(abs(factor)).items()
                ]
                rest *= sp.sign(factor)
            elif (way > 0 and count.is_extended_real) or (way and count.is_Integer):
                known.append((way * base, count))
                rest *= way**count if way < 0 else 1
            else:
                rest *= factor
        return known, rest


def _canonical(argument: sp.Expr) -> sp.Expr:
    return sp.cancel(argument) if argument.has(sp.Add) and argument.is_rational_function() else argument


def _combined(operation: Callable[[Quotient, Quotient], Quotient], recipes: list[Recipe]) -> Recipe:
    return lambda: reduce(operation, (recipe() for recipe in recipes))


def _product(one: fmpq_mpoly, other: fmpq_mpoly) -> fmpq_mpoly:
    if len(one) * len(other) > _MOST_WORK:
        raise ArithmeticError("the polynomials are too large")
    return one * other


def _raised(base: fmpq_mpoly, count: int) -> fmpq_mpoly:
    if count > _HIGHEST_POWER:
        raise ArithmeticError("a power is too high")
    return (
        base**count if count < 2 else _product(_raised(_product(base, base), count // 2), base ** (count % 2))
    )


def _integer_power(base: Quotient, count: int) -> Quotient:
    top, bottom = base if count >= 0 else base[::-1]
    return _raised(top, abs(count)), _raised(bottom, abs(count))


def _sum(one: Quotient, other: Quotient) -> Quotient:
    common = one[1].gcd(other[1])
    first, second = one[1] / common, other[1] / common
    return _product(one[0], second) + _product(other[0], first), _product(first, other[1])


def _times(one: Quotient, other: Quotient) -> Quotient:
    return _product(one[0], other[0]), _product(one[1], other[1])
