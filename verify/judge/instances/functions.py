"""Concrete functions that certainly belong to a class, and that reach its extremes.

A function is a sum of ridges w*g(a.x + d), for profiles g whose values, slopes and curvatures have known
bounds. The signs of the weights give monotonicity and convexity, and one scale meets the constants.
"""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

import sympy as sp

from derivata.derivations.domain import POSITIVE, REAL, Domain
from derivata.verify.judge.enclose import Unsupported
from derivata.verify.judge.instances.matrices import Spread
from derivata.verify.judge.work import spend
from derivata.verify.language.sorts import FunctionSort, MatrixSort

Range: TypeAlias = tuple[Fraction | float, Fraction | float]
Variable: TypeAlias = tuple[sp.Symbol, Domain]

_U, _INF, _HALF = sp.Dummy("u"), math.inf, Fraction(1, 2)
_ANY, _UP, _DOWN, _UNIT, _BOTH = (-_INF, _INF), (0, _INF), (-_INF, 0), (0, 1), (-1, 1)
_TRIES = 60
_HIGHEST_DEGREE = 6  # Of the powers that a hypothesis may add to a function of one variable.


@dataclass(frozen=True)
class Profile:
    """A function of one variable, with bounds on it and on its first two derivatives."""

    formula: sp.Expr
    value: Range
    slope: Range
    curvature: Range


def _bend(u: sp.Expr) -> sp.Expr:
    """Its curvature rises from 0 to 1. Sharpened, it joins a line to a parabola."""
    return (u**2 + u * sp.sqrt(u**2 + 1) + sp.asinh(u)) / 4


@lru_cache
def _profiles() -> tuple[list[Profile], list[Profile], list[Profile]]:
    """Entire functions; others that are smooth on the real line; and those of a positive variable."""
    u = _U
    entire = [
        Profile(u, _ANY, (1, 1), (0, 0)),
        Profile(u**2, _UP, _ANY, (2, 2)),
        Profile(u**2, _UP, _ANY, (2, 2)),
        Profile(u**3, _ANY, _UP, _ANY),
        Profile(u**4, _UP, _ANY, _UP),
        Profile(sp.exp(u), _UP, _UP, _UP),
        Profile(sp.sin(u), _BOTH, _BOTH, _BOTH),
        Profile(sp.cos(u), _BOTH, _BOTH, _BOTH),
    ]
    smooth = [
        Profile(sp.sqrt(u**2 + 1), _UP, _BOTH, _UNIT),
        Profile(sp.log(1 + sp.exp(u)), _UP, _UNIT, (0, Fraction(1, 4))),
        Profile(sp.atan(u), (-2, 2), _UNIT, (Fraction(-2, 3), Fraction(2, 3))),
        Profile(u + sp.sin(u), _ANY, (0, 2), _BOTH),
        Profile(u**2 - 2 * sp.cos(u), (-2, _INF), _ANY, (0, 4)),
        Profile(_bend(u), _ANY, _UP, _UNIT),
        # Nearly Huber's function, which is the worst case of gradient descent.
        Profile((_bend(32 * u + 32) - _bend(32 * u - 32)) / 1024 - u, _ANY, _BOTH, _UNIT),
        # The curvature jumps from -1 to 1.
        Profile(_bend(16 * u) / 128 - u**2 / 2, _ANY, _ANY, _BOTH),
    ]
    positive = [
        Profile(u, _UP, (1, 1), (0, 0)),
        Profile(u**2, _UP, _UP, (2, 2)),
        Profile(u**3, _UP, _UP, _UP),
        Profile(sp.sqrt(u), _UP, _UP, _DOWN),
        Profile(sp.log(u), _ANY, _UP, _DOWN),
        Profile(1 / u, _UP, _DOWN, _UP),
        Profile(u * sp.log(u), (-1, _INF), _ANY, _UP),
        Profile(sp.exp(-u), _UNIT, (-1, 0), _UNIT),
        Profile(u / (1 + u), _UNIT, _UNIT, (-2, 0)),
    ]
    return entire, smooth, positive


@dataclass(frozen=True)
class _Piece:
    formula: sp.Expr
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


class _Builder:
    def __init__(self, variables: Sequence[Variable], generator: random.Random, spread: Spread) -> None:
        self.variables, self.generator, self.spread = variables, generator, spread

    def _factor(self) -> Fraction:
        sizes = {"small": (1,), "generic": (1, 2, _HALF, Fraction(3, 2)), "wild": (1, 4, 32, Fraction(1, 8))}
        return Fraction(self.generator.choice(sizes[self.spread])) * self.generator.choice((1, -1))

    def ridge(self, place: int | None = None) -> _Piece:
        """Along one variable, or along a random direction."""
        generator, count = self.generator, len(self.variables)
        entire, smooth, positive = _profiles()
        along = generator.randrange(count) if place is None else place
        x, domain = self.variables[along]
        direction = [Fraction(k == along) for k in range(count)]
        if domain.low.is_Rational and generator.random() < 0.5:
            profile, argument = generator.choice(positive), x - domain.low + int(not domain.low_open)
        else:
            is_complex = any(domain.kind == "complex" for _, domain in self.variables)
            profile = generator.choice(entire if is_complex or generator.random() < 0.4 else entire + smooth)
            if place is None and generator.random() < 0.6:
                direction = [each or Fraction(generator.choice((0, 1, 1, -1, 2))) for each in direction]
            factor = self._factor()
            direction = [each * factor for each in direction]
            shift = generator.choice((0, 1, -1, 2)) if self.spread != "small" else 0
            argument = sp.Add(
                shift, *(sp.S(a) * x for a, (x, _) in zip(direction, self.variables, strict=True))
            )
        weight, length = self._factor(), sum(each**2 for each in direction)
        low, high = _scaled(profile.curvature, weight * length)
        return _Piece(
            sp.S(weight) * profile.formula.xreplace({_U: argument}),
            _scaled(profile.value, weight)[0],
            [_scaled(profile.slope, weight * each) for each in direction],
            max(map(abs, profile.slope)) ** 2 * weight**2 * length,
            (min(low, 0), max(high, 0)),
        )

    def whole(self) -> _Piece:
        """A function of all the variables alike."""
        xs = [x for x, _ in self.variables]
        square = sp.Add(*(x**2 for x in xs))
        formula, least, slope, steepest, top = self.generator.choice(
            [
                (square, 0, _ANY, _INF, 2),
                (square, 0, _ANY, _INF, 2),
                (sp.sqrt(square + 1), 0, _BOTH, 1, 1),
                (sp.log(sp.Add(*map(sp.exp, xs))), -_INF, _UNIT, 1, _HALF),
            ]
        )
        weight = self._factor()
        gradient = [_scaled(slope, weight)] * len(xs)
        least = least if weight > 0 else -_INF
        return _Piece(
            sp.S(weight) * formula, least, gradient, steepest * weight**2, _scaled((0, top), weight)
        )

    def piece(self, sort: FunctionSort, place: int | None) -> _Piece | None:
        for _ in range(_TRIES):
            spend(250)
            real = all(domain.kind != "complex" for _, domain in self.variables)
            alike = place is None and real and len(self.variables) > 1 and self.generator.random() < 0.25
            if _fits(piece := self.whole() if alike else self.ridge(place), sort):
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
    values = sort.values.entries if isinstance(sort.values, MatrixSort) else sort.values
    if values.kind == "complex":
        real = FunctionSort(sort.arguments)
        return sum(draw_formula(real, variables, generator, spread, decaying) * unit for unit in (1, sp.I))
    if values not in (REAL, POSITIVE) or getattr(sort.values, "structure", None):
        raise Unsupported("no family of functions has such values")
    xs = [x for x, _ in variables]
    if decaying and _is_free(FunctionSort(**vars(sort) | {"properties": sort.properties - {"positive"}})):
        factor = (
            1 + generator.choice(xs) ** 2
            if sort.properties
            else generator.choice([1, *xs]) + (spread != "small")
        )
        return factor * sp.exp(-sp.Add(*(generator.choice((1, 2)) * x**2 for x in xs)))
    builder = _Builder(variables, generator, spread)
    separable = 1 < len(xs) <= 6 and generator.random() < 0.3
    count = (
        1
        if spread == "small" or (not _is_free(sort) and generator.random() < 0.5)
        else generator.randint(2, 3)
    )
    places = list(range(len(xs))) if separable else [None] * count
    pieces = [piece for place in places if (piece := builder.piece(sort, place))]
    formula = sp.Add(*(piece.formula for piece in pieces))
    if _is_free(sort) and len(xs) > 1 and generator.random() < 0.6:
        formula += generator.choice(xs) * generator.choice(xs) ** generator.randint(1, 2)
    if "positive" in _properties(sort):
        formula -= sp.S(min(sum(piece.least for piece in pieces), 0))
    formula *= _scale(sort, pieces, separable) * (
        1 if spread == "small" else generator.choice((1, 1, 1, sp.S.Half))
    )
    if "positive" in _properties(sort):
        formula += generator.choice((1, sp.Rational(1, 10 if spread == "small" else 1000)))
    if sort.strongly_convex is not None:
        rising = all(domain.low >= 0 for _, domain in variables)
        if sort.lipschitz is not None or sort.properties & {
            "concave",
            "decreasing",
            "" if rising else "increasing",
        }:
            raise Unsupported("no family of functions is known in so narrow a class")
        formula += sort.strongly_convex * sp.Add(*(x**2 for x in xs)) / 2
    return formula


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
    return sp.Min(*limits, evaluate=False) if len(limits) > 1 else limits[0] if limits else sp.S.One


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
