"""Concrete functions that certainly belong to a class, and that reach its extremes.

A function is a sum of ridges w*g(a.x + d), for profiles g whose values, slopes and curvatures have known
bounds. The signs of the weights give monotonicity and convexity, and one scale meets the constants.
"""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, TypeAlias

import sympy as sp

from derivata.derivations.domain import POSITIVE, REAL, Domain
from derivata.verify.judge.enclose import Unsupported
from derivata.verify.judge.instances.matrices import Spread
from derivata.verify.judge.instances.profiles import VARIABLE, Range, profiles
from derivata.verify.judge.trees import make, substitute
from derivata.verify.judge.work import spend
from derivata.verify.language.sorts import FunctionSort, MatrixSort

Variable: TypeAlias = tuple[sp.Symbol, Domain]

_INF, _HALF = math.inf, Fraction(1, 2)
_FACTORS = {"small": (1,), "generic": (1, 2, _HALF, Fraction(3, 2)), "wild": (1, 4, 32, Fraction(1, 8))}
_TRIES = 60
_HIGHEST_DEGREE = 6  # Of the powers that a hypothesis may add to a function of one variable.


@dataclass(frozen=True)
class _Piece:
    formula: Callable[[], sp.Expr]  # Most pieces are rejected, so it is built only when asked for.
    least: Fraction | float  # A lower bound on its values.
    gradient: list[Range]  # Of each partial derivative.
    steepest: Fraction | float  # An upper bound on the squared length of the gradient.
    curvature: Range  # Of the Hessian's eigenvalues.


def _scaled(bounds: Range, factor: Fraction) -> Range:
    low, high = sorted(end * factor if factor else Fraction(0) for end in bounds)
    return low, high


def _root_above(square: Fraction | float) -> Fraction:
    ratio = Fraction(square)
    top = ratio.numerator * ratio.denominator * 10**4
    return Fraction(math.isqrt(top - 1) + 1 if top else 0, ratio.denominator * 100)


def _combination(*terms: tuple[Fraction | int | sp.Expr, sp.Expr]) -> sp.Expr:
    """A sum of multiples, left unevaluated, since SymPy's arithmetic would cost more than the search."""
    found = [
        x if factor == 1 else sp.S(factor) if x is sp.S.One else make(sp.Mul, sp.S(factor), x)
        for factor, x in terms
        if factor != 0
    ]
    return make(sp.Add, *found) if len(found) > 1 else found[0] if found else sp.S.Zero


def _square(xs: Sequence[sp.Symbol]) -> sp.Expr:
    return _combination(*((1, make(sp.Pow, x, sp.S(2))) for x in xs))


class _Builder:
    def __init__(self, variables: Sequence[Variable], generator: random.Random, spread: Spread) -> None:
        self.variables, self.generator, self.spread = variables, generator, spread
        self._xs = [x for x, _ in variables]
        self._is_complex = any(domain.kind == "complex" for _, domain in variables)

    def _factor(self) -> Fraction:
        return Fraction(self.generator.choice(_FACTORS[self.spread]) * self.generator.choice((1, -1)))

    def ridge(self, place: int | None = None) -> _Piece:
        """Along one variable, or along a random direction."""
        generator, count = self.generator, len(self.variables)
        entire, smooth, positive = profiles()
        along = generator.randrange(count) if place is None else place
        domain, direction = self.variables[along][1], [Fraction(k == along) for k in range(count)]
        if domain.low.is_Rational and generator.random() < 0.5:
            profile, shift = generator.choice(positive), int(not domain.low_open) - domain.low
        else:
            profile = generator.choice(
                entire if self._is_complex or generator.random() < 0.4 else entire + smooth
            )
            if place is None and generator.random() < 0.6:
                direction = [each or Fraction(generator.choice((0, 1, 1, -1, 2))) for each in direction]
            factor = self._factor()
            direction = [each * factor for each in direction]
            shift = generator.choice((0, 1, -1, 2)) if self.spread != "small" else 0
        weight, length = self._factor(), sum(each**2 for each in direction)
        low, high = _scaled(profile.curvature, weight * length)

        def formula() -> sp.Expr:
            argument = _combination(*zip(direction, self._xs, strict=True), (shift, sp.S.One))
            return _combination((weight, substitute(profile.formula, {VARIABLE: argument})))

        return _Piece(
            formula,
            _scaled(profile.value, weight)[0],
            [_scaled(profile.slope, weight * each) for each in direction],
            max(-profile.slope[0], profile.slope[1]) ** 2 * weight**2 * length,
            (min(low, 0), max(high, 0)),
        )

    def whole(self) -> _Piece:
        """The squared norm, a smoothed norm or a smoothed maximum."""
        square, weight = _square(self._xs), self._factor()
        exponentials = _combination(*((1, make(sp.exp, x)) for x in self._xs))
        options: list[tuple[Any, ...]] = [
            *[(square, 0, (-_INF, _INF), _INF, 2)] * 2,
            (make(sp.Pow, make(sp.Add, square, sp.S.One), sp.S.Half), 0, (-1, 1), 1, 1),
            (make(sp.log, exponentials), -_INF, (0, 1), 1, _HALF),
        ]
        formula, least, slope, steepest, top = self.generator.choice(options)
        return _Piece(
            lambda: _combination((weight, formula)),
            least if weight > 0 else -_INF,
            [_scaled(slope, weight)] * len(self._xs),
            steepest * weight**2,
            _scaled((0, top), weight),
        )

    def piece(self, sort: FunctionSort, place: int | None) -> _Piece | None:
        several = place is None and not self._is_complex and len(self._xs) > 1
        for _ in range(_TRIES):
            spend(80 + 30 * len(self._xs))
            piece = self.whole() if several and self.generator.random() < 0.25 else self.ridge(place)
            if _fits(piece, sort):
                return piece
        return None


def _fits(piece: _Piece, sort: FunctionSort) -> bool:
    low, high = piece.curvature
    tests = {
        "positive": piece.least > -_INF,
        "increasing": all(slope >= 0 for slope, _ in piece.gradient),
        "decreasing": all(slope <= 0 for _, slope in piece.gradient),
        "convex": low >= 0,
        "concave": high <= 0,
    }
    return (
        all(tests[name] for name in _properties(sort))
        and (sort.strongly_convex is None or low >= 0)
        and (sort.smooth is None or max(-low, high) < _INF)
        and (sort.lipschitz is None or piece.steepest < _INF)
    )


def _properties(sort: FunctionSort) -> frozenset[str]:
    return sort.properties | ({"positive"} if sort.values == POSITIVE else set())


def _is_free(sort: FunctionSort) -> bool:
    return not _properties(sort) and (sort.lipschitz, sort.smooth, sort.strongly_convex) == (None,) * 3


def draw_formula(
    sort: FunctionSort,
    variables: Sequence[Variable],
    generator: random.Random,
    spread: Spread,
    decaying: bool,
) -> sp.Expr:
    """A member of the class if its constants meet `requirements`, or one entry of a matrix of values."""
    spend(300)
    values = sort.values.entries if isinstance(sort.values, MatrixSort) else sort.values
    if values.kind == "complex":
        parts = [
            draw_formula(FunctionSort(sort.arguments), variables, generator, spread, decaying)
            for _ in range(2)
        ]
        return _combination(*zip((1, sp.I), parts, strict=True))
    if values not in (REAL, POSITIVE) or getattr(sort.values, "structure", None):
        raise Unsupported("no family of functions has such values")
    xs, is_positive = [x for x, _ in variables], "positive" in _properties(sort)
    if decaying and _is_free(replace(sort, properties=sort.properties - {"positive"}, values=REAL)):
        factor = (
            1 + generator.choice(xs) ** 2
            if is_positive
            else generator.choice([1, *xs]) + int(spread != "small")
        )
        return factor * sp.exp(-sp.Add(*(generator.choice((1, 2)) * x**2 for x in xs)))
    builder = _Builder(variables, generator, spread)
    separable = 1 < len(xs) <= 6 and generator.random() < 0.3
    is_single = spread == "small" or (not _is_free(sort) and generator.random() < 0.5)
    places = list(range(len(xs))) if separable else [None] * (1 if is_single else generator.randint(2, 3))
    pieces = [piece for place in places if (piece := builder.piece(sort, place))]
    terms: list[tuple[Any, sp.Expr]] = [(1, piece.formula()) for piece in pieces]
    if _is_free(sort) and len(xs) > 1 and generator.random() < 0.6:
        terms.append((1, make(sp.Mul, *generator.choices(xs, k=generator.randint(2, 3)))))
    if is_positive:
        terms.append((-min(sum(piece.least for piece in pieces), 0), sp.S.One))
    share = 1 if spread == "small" else generator.choice((1, 1, 1, _HALF))
    whole = [(share, _combination((_scale(sort, pieces, separable), _combination(*terms))))]
    if is_positive:
        whole.append((generator.choice((1, Fraction(1, 10 if spread == "small" else 1000))), sp.S.One))
    if sort.strongly_convex is not None:
        # The square is increasing only where no variable is negative.
        barred = {"concave", "decreasing"} | {"increasing" for _, domain in variables if domain.low < 0}
        if sort.lipschitz is not None or sort.properties & barred:
            raise Unsupported("no family of functions is known in so narrow a class")
        whole.append((sort.strongly_convex / 2, _square(xs)))
    return _combination(*whole)


def _scale(sort: FunctionSort, pieces: list[_Piece], separable: bool) -> sp.Expr:
    """The largest multiple of the pieces' sum that the constants of the class allow."""
    limits = []
    if sort.smooth is not None and pieces:
        join = max if separable else sum
        bend = max(
            join(-piece.curvature[0] for piece in pieces), join(piece.curvature[1] for piece in pieces)
        )
        limits += [(sort.smooth - (sort.strongly_convex or 0)) / sp.S(bend)] if bend else []
    if sort.lipschitz is not None and pieces:
        squares = [piece.steepest for piece in pieces]
        slope = _root_above(sum(squares)) if separable else sum(map(_root_above, squares))
        limits.append(sort.lipschitz / sp.S(slope))
    return make(sp.Min, *limits) if len(limits) > 1 else limits[0] if limits else sp.S.One


def requirements(sort: FunctionSort) -> list[sp.Basic]:
    """What the constants must satisfy for the class to have the members that are drawn."""
    constants = [each for each in (sort.lipschitz, sort.smooth, sort.strongly_convex) if each is not None]
    pairs = [(sp.S.Zero, each) for each in constants]
    if sort.smooth is not None and sort.strongly_convex is not None:
        pairs.append((sort.strongly_convex, sort.smooth))
    return [sp.Le(*pair, evaluate=False) for pair in pairs]


def free_terms(sort: FunctionSort, variables: Sequence[Variable], decaying: bool) -> list[sp.Expr]:
    """Terms of which any multiple may be added to a member of the class, to satisfy a hypothesis."""
    xs, properties = [x for x, _ in variables], _properties(sort)
    if "positive" in properties:
        return []
    if properties & {"increasing", "decreasing"} or sort.lipschitz is not None:
        return [sp.S.One]
    terms = [sp.S.One, *xs]
    if _is_free(sort):
        terms += [x * y for place, x in enumerate(xs) for y in xs[place:]]
        terms += [xs[0] ** degree for degree in range(3, _HIGHEST_DEGREE + 1)] if len(xs) == 1 else []
    return (
        [term * sp.exp(-sp.Add(*(x**2 for x in xs))) for term in terms]
        if decaying and _is_free(sort)
        else terms
    )
