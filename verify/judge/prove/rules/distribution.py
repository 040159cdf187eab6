"""Functions with a multiplication formula, which writes f(m x) in f(x), f(x + 1/m), ..., f(x + 1 - 1/m)."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import sympy as sp

from derivata.verify.judge.prove.regions.facts import Facts
from derivata.verify.judge.prove.rules.tables import Changes
from derivata.verify.judge.prove.terms.calls import ONE, F, Term, calls, function
from derivata.verify.judge.prove.terms.rational import cancelled, looks_negative

_LARGEST_DENOMINATOR = 60
_LARGEST_MULTIPLE = 12


@dataclass(frozen=True)
class Distribution:
    """A joint rule that brings the last arguments of a function's calls to one slope, or to a few rationals.

    `multiplication(at, *others, x, m)` is (c, r) with f(m x) = c * sum(f(x + j/m)) + r, and
    `reflection(at, *others, x)` is (c, r) with f(x) = c * f(1 - x) + r. If `logarithmic`, f is the logarithm
    of the function, on any branch.
    """

    name: str
    multiplication: Callable[..., tuple[Term, Term] | None]
    reflection: Callable[..., tuple[Term, Term] | None]
    logarithmic: bool = False

    def __call__(self, term: Term, at: Facts) -> Changes:
        groups: dict[tuple, list[tuple[sp.Rational, Term]]] = {}
        for call in calls(term, self.name):
            slope, direction = call.args[-1].as_coeff_Add()[1].as_content_primitive()
            if looks_negative(direction):
                slope, direction = -slope, cancelled(-direction)
            groups.setdefault((call.args[:-1], direction if slope else 0), []).append((slope, call))
        changes: Changes = {}
        for (others, direction), group in groups.items():
            if direction == 0:
                changes |= self._at_rationals(at, others, [call.args[-1] for _, call in group])
            else:
                changes |= self._to_one_slope(at, group)
        return {old: new for old, new in changes.items() if old != new}

    def _joined(self, pairs: list[tuple[Term, Term]], rest: Term) -> Term:
        if self.logarithmic:
            return sp.Mul(*(x**c if c.is_Integer else F.power(x, c) for c, x in pairs), F.exp(rest))
        return sp.Add(*(c * x for c, x in pairs), rest)

    def _to_one_slope(self, at: Facts, group: list[tuple[sp.Rational, Term]]) -> Changes:
        slopes, changes = [slope for slope, _ in group], {}
        unit = sp.Rational(math.gcd(*(each.p for each in slopes)), math.lcm(*(each.q for each in slopes)))
        for slope, call in group:
            *others, x = call.args
            m = int(abs(slope) / unit)
            if min(slopes) < 0 < max(slopes):
                if slope < 0 and (found := self.reflection(at, *others, x)):
                    changes[call] = self._joined([(found[0], call.func(*others, 1 - x))], found[1])
            elif 1 < m <= _LARGEST_MULTIPLE and (found := self.multiplication(at, *others, x / m, m)):
                changes[call] = self._joined(
                    [(found[0], call.func(*others, (x + j) / m)) for j in range(m)], found[1]
                )
        return changes

    def _at_rationals(self, at: Facts, others: tuple[Term, ...], points: list[Term]) -> Changes:
        """Eliminate from the relations between the values at k / n, keeping the smallest denominators."""
        points = [x for x in points if 0 < x <= 1]
        n = math.lcm(*(x.q for x in points))
        if not 1 < n <= _LARGEST_DENOMINATOR:
            return {}
        grid = sorted((sp.Rational(k, n) for k in range(1, n + 1)), key=lambda x: (-x.q, -x.p))
        value = {x: function(self.name)(*others, x) for x in grid}
        solved: dict[Term, tuple[dict[Term, Term], Term]] = {}
        for row, rest in self._relations(at, others, grid):
            for x, (other_row, other_rest) in solved.items():
                row, rest = _less(row, rest, row.get(x, 0), other_row, other_rest)
            pivot = next((x for x in grid if row.get(x, 0) != 0), None)
            if pivot is not None and row[pivot].is_Rational:
                row, rest = _less({}, 0, -1 / row[pivot], row, rest)
                solved = {x: _less(*pair, pair[0].get(pivot, 0), row, rest) for x, pair in solved.items()}
                solved[pivot] = (row, rest)
        return {
            value[x]: self._joined([(-c, value[y]) for y, c in solved[x][0].items() if y != x], solved[x][1])
            for x in points
            if x in solved
        }

    def _relations(
        self, at: Facts, others: tuple, grid: list[Term]
    ) -> Iterator[tuple[dict[Term, Term], Term]]:
        """Each is (row, r) with sum(row[x] * f(x)) = r."""
        for x in grid:
            if x <= ONE / 2 and (found := self.reflection(at, *others, x)):
                yield _less({x: ONE}, found[1], found[0], {1 - x: ONE}, 0)
        for m in sp.primefactors(len(grid)):
            for x in (x for x in grid if x <= ONE / m):
                if found := self.multiplication(at, *others, x, m):
                    row = {x + sp.Rational(j, m): ONE for j in range(m)}
                    yield _less(row, -found[1] / found[0], 1 / found[0], {m * x: ONE}, 0)


def _less(row: dict, rest: Term, count: Term, other: dict, other_rest: Term) -> tuple[dict[Term, Term], Term]:
    """One relation less a multiple of another."""
    if count == 0:
        return row, rest
    entries = {x: cancelled(row.get(x, 0) - count * other.get(x, 0)) for x in {**row, **other}}
    return {x: c for x, c in entries.items() if c != 0}, rest - count * other_rest
