"""Solve for the factor or the term that a part of an identity lacks, and give it a short formula."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, combinations_with_replacement

import numpy as np
import sympy as sp

from derivata.verify.judge.substitution import replaced
from derivata.verify.judge.work import spend
from derivata.verify.language.statement import Statement
from derivata.verify.language.tree import Node, call, number, operation
from derivata.verify.reading.sizes import polynomial_tree
from derivata.verify.repair.probes import Probe, gaps, is_negligible

UNKNOWN = sp.Symbol("fitted constant")  # No formula can hold this name.

_TOLERANCE = 1e-8
_ITERATIONS = 6
_MOST_SYMBOLS = 6
_MOST_TERMS = 3
_PI = Node("name", "pi")
_ROOT_TWO, _ROOT_PI = (call("sqrt", each, at=0) for each in (number(2), _PI))
_UNITS = {
    np.pi: _PI,
    2**0.5: _ROOT_TWO,
    np.pi**0.5: _ROOT_PI,
    np.pi**2: operation("pow", _PI, number(2)),
    (2 * np.pi) ** 0.5: call("sqrt", operation("mul", number(2), _PI), at=0),
    3**0.5: call("sqrt", number(3), at=0),
    np.log(2): call("log", number(2), at=0),
    np.e: call("exp", number(1), at=0),
    np.euler_gamma: Node("name", "EulerGamma"),
}


def solved(relation: Statement, probe: Probe, start: float) -> float | None:
    """The real value of `UNKNOWN`, which is `start` in the claim as written, at which the sides agree.

    Each step is exact where the gap is a ratio of linear functions of it, as it mostly is.
    """

    def residuals(value: float) -> list[complex] | None:
        spend(200)
        sides = [replaced(side, {UNKNOWN: sp.Rational(value)}) for side in (relation.left, relation.right)]
        found = gaps(probe, *sides)
        return [0j if is_negligible(*x) else complex(x[0].mid()) for x in found] if found else None

    tried = {value: residuals(value) for value in (start, start + 1, start + 0.5)}
    if None in tried.values():
        return None
    table = np.array(list(tried.values()))
    entry = int(np.argmax(abs(table[1] - table[0])))
    points = list(zip(tried, table[:, entry], strict=True))
    for _ in range(_ITERATIONS):
        guess = _zero(points[-3:])
        if guess is None or (found := residuals(guess)) is None:
            return None
        if not found[entry]:
            return None if any(found) else guess
        points.append((guess, found[entry]))
    return None


def _zero(points: Sequence[tuple[float, complex]]) -> float | None:
    """The zero of (x - a)/(b*x + c) through three points."""
    (x0, y0), (x1, y1), (x2, y2) = points
    weights = (y1 * y2 * (x1 - x2), y2 * y0 * (x2 - x0), y0 * y1 * (x0 - x1))
    with np.errstate(all="ignore"):
        zero = np.dot(weights, (x0, x1, x2)) / np.sum(weights)
    return float(zero.real) if np.isfinite(zero) and abs(zero.imag) < _TOLERANCE and abs(zero) < 1e9 else None


def fraction(value: float, largest: int = 1_000) -> Fraction | None:
    near = Fraction(value).limit_denominator(largest)
    return (
        near if abs(near - value) <= _TOLERANCE * abs(value) and abs(near.numerator) <= 10 * largest else None
    )


Ratio = tuple[list[Node], list[Node], bool]  # Factors above and below the line, and whether it is negative.


def constant(value: float) -> Ratio | None:
    """A fraction, perhaps times or over a well-known number."""
    if (plain := fraction(value)) is not None:
        return _ratio(plain, [], [])
    for size, unit in _UNITS.items():
        for scaled, above, below in ((value / size, [unit], []), (value * size, [], [unit])):
            if (plain := fraction(scaled, 32)) is not None:
                return _ratio(plain, above, below)
    return None


def _ratio(size: Fraction, above: list[Node], below: list[Node]) -> Ratio:
    top, bottom = ([number(each)] * (each != 1) for each in (abs(size.numerator), size.denominator))
    return top + above, bottom + below, size < 0


class Formulas:
    """Recognises a quantity from its values at the probes: a monomial, or a short sum or its reciprocal."""

    def __init__(self, symbols: Sequence[sp.Symbol], probes: Sequence[Probe]) -> None:
        self._symbols, columns = [], []
        for symbol in symbols[:_MOST_SYMBOLS]:
            values = [probe.value(symbol) for probe in probes]
            if all(each is not None and each.imag.is_zero() and not each.is_zero() for each in values):
                self._symbols.append(symbol)
                columns.append([float(each.real.mid()) for each in values if each is not None])
        self._values = np.array(columns).reshape(len(columns), len(probes)).T
        places = range(len(columns))
        self._monomials = [
            each for degree in range(3) for each in combinations_with_replacement(places, degree)
        ]
        table = np.array([self._values[:, list(each)].prod(axis=1) for each in self._monomials])
        self._sums = []
        for count in range(2, len(probes) - 1):
            choices = len(table) if count <= _MOST_TERMS else len(columns) + 1  # Longer sums are linear.
            if count > choices:
                break
            chosen = np.array(list(combinations(range(choices), count)))
            designs = table[chosen].transpose(0, 2, 1)
            self._sums.append((chosen, designs, np.linalg.pinv(designs)))
            spend(10 * len(chosen))

    def matching(self, values: Sequence[float]) -> Iterator[Ratio]:
        target = np.array(values)
        if not target.all():
            return
        spend(500)
        yield from self._monomial(target)
        for wanted, is_above in ((target, True), (1 / target, False)):
            for tree in self._sum(wanted):
                yield ([tree], [], False) if is_above else ([], [tree], False)

    def _monomial(self, target: np.ndarray) -> Iterator[Ratio]:
        design = np.column_stack([np.log(abs(self._values)), np.ones(len(target))])
        halves = np.round(2 * np.linalg.lstsq(design, np.log(abs(target)), rcond=None)[0][:-1])
        with np.errstate(all="ignore"):
            rest = target / (self._values ** (halves / 2)).prod(axis=1)
        if (
            abs(halves).sum() <= 8
            and np.allclose(rest, rest[0], _TOLERANCE, 0)
            and (found := constant(rest[0]))
        ):
            for symbol, count in zip(self._symbols, halves.astype(int), strict=True):
                found[0 if count > 0 else 1].extend(_powers(symbol, abs(count)))  # type: ignore[union-attr]
            yield found

    def _sum(self, target: np.ndarray) -> Iterator[Node]:
        for chosen, designs, inverses in self._sums:
            weights = np.round(inverses @ target)
            misses = abs(np.einsum("kpt,kt->kp", designs, weights) / target - 1).max(axis=1)
            for row in np.flatnonzero((misses < _TOLERANCE) & weights.all(axis=1))[:1]:
                monomials = [
                    sp.Mul(*[self._symbols[k] for k in self._monomials[each]]) for each in chosen[row]
                ]
                yield polynomial_tree(
                    sp.Add(*[int(w) * m for w, m in zip(weights[row], monomials, strict=True)])
                )
                return


def _powers(symbol: sp.Symbol, halves: int) -> list[Node]:
    name, whole = Node("name", symbol.name), halves // 2
    power = [operation("pow", name, number(whole)) if whole > 1 else name] * bool(whole)
    return power + [call("sqrt", name, at=0)] * (halves % 2)
