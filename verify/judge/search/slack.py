"""Hunt for a failure of an inequality by making its slack as small as it will go."""

import math
from collections.abc import Iterator
from contextlib import suppress

import sympy as sp
from flint import acb, arb, ctx, fmpq

from derivata.derivations.domain import Domain
from derivata.verify.judge.enclose import NoValue, compile_tree
from derivata.verify.judge.enclose.conditions import compile_test
from derivata.verify.judge.enclose.enclosure import scope_of
from derivata.verify.judge.enclose.values import Scope, ball, log2, midpoint
from derivata.verify.judge.search.comparison import Finding
from derivata.verify.judge.search.points import Point, contains, height
from derivata.verify.judge.search.points.axis import rational_ends, rounded
from derivata.verify.judge.search.points.recognition import recognise
from derivata.verify.judge.search.sides import price
from derivata.verify.judge.search.simplex import minimise
from derivata.verify.judge.search.survey import Survey
from derivata.verify.judge.work import SECOND, guarded, spend

_GOLDEN = (3 - math.sqrt(5)) / 2
_VALLEYS = 10


class _Crossed(Exception):
    """The slack is negative at the scope in `args`."""


class SlackSearch:
    """Offers the survey the lowest points that it finds. Only the survey can call one a failure."""

    def __init__(self, survey: Survey, effort: int) -> None:
        """`effort` is the number of points in a scan along one symbol."""
        statement = survey.statement
        self._survey, self._effort, self._domains = survey, effort, statement.domains
        sides = [compile_tree(side) for side in (statement.left, statement.right)]
        self._small, self._large = sides if statement.relation[0] == "<" else sides[::-1]
        formulas = survey.region.formulas
        self._dependent = {symbol: compile_tree(formula) for symbol, formula in formulas or ()}
        free = [symbol for symbol, domain in self._domains.items() if domain.kind != "integer"]
        self._free = [] if formulas is None else [x for x in free if x not in self._dependent]
        ranges = [
            sp.Le(*pair, evaluate=False) for x in self._dependent for pair in _ends(x, self._domains[x])
        ]
        self._tests = [compile_test(each, compile_tree) for each in (*ranges, *statement.hypotheses)]
        self._price = price(sp.Tuple(statement.left, statement.right, *statement.hypotheses), survey.bits)

    def run(self) -> None:
        with ctx.workprec(self._survey.bits):
            starts = sorted(filter(_is_usable, self._survey.held), key=_relative_slack)
            single = len(self._free) == 1 and self._domains[self._free[0]].kind == "real"
            count = (1 if len(self._domains) == 1 else 4) if single else 6 * bool(self._free)
            # Half of the starts are the tightest points so far; the others are spread over the rest.
            chosen = starts[: (count + 1) // 2] + starts[count :: max(1, len(starts) // 3)][: count // 2]
            for number, start in enumerate(chosen):
                try:
                    self._scan(start.point) if single else self._descend(
                        start.point, relative=number % 2 == 0
                    )
                except _Crossed as crossed:
                    self._offer(start.point, crossed.args[0])
                if self._survey.failure:
                    return

    def _slack(self, scope: Scope, relative: bool = False) -> arb:
        """The slack's centre; infinite where there is none."""
        spend(self._price)
        try:
            for symbol, formula in self._dependent.items():
                scope[symbol] = formula(scope)
            if any(test(scope) is False for test in self._tests):
                return arb.pos_inf()
            small, large = ball(self._small(scope)), ball(self._large(scope))
        except NoValue:
            return arb.pos_inf()
        slack = (large - small).real
        if slack < 0:
            raise _Crossed(dict(scope))
        if not slack.is_finite():
            return arb.pos_inf()
        if not slack > 0:
            return arb(0)
        return (slack / (abs(small) + abs(large)) if relative else slack).mid()

    def _scan(self, start: Point) -> None:
        """Along one symbol: a grid, and a golden-section search in each of its deepest valleys."""
        symbol, scope = self._free[0], scope_of(start)
        grid = sorted(set(_grid(self._domains[symbol], self._effort)))
        heights = [self._slack(scope | {symbol: x}) for x in grid]
        valleys = [
            (log2(heights[k]) - log2(heights[k - 1] + heights[k + 1]), k)
            for k in range(1, len(grid) - 1)
            if heights[k] <= heights[k - 1] and heights[k] < heights[k + 1] and heights[k - 1] > 0
        ]
        lowest = sorted(valleys, key=lambda valley: heights[valley[1]])[:_VALLEYS]
        for _, k in dict.fromkeys(lowest + sorted(valleys)[:_VALLEYS]):
            self._deepen(start, [(arb(grid[j]).mid(), heights[j]) for j in (k - 1, k, k + 1)])
            if self._survey.failure:
                return

    def _deepen(self, start: Point, bracket: list[tuple[arb, arb]]) -> None:
        """Narrow a bracket until its floor is flat. One that never is has a zero, or all but."""
        symbol, scope = self._free[0], scope_of(start)
        low, best, high = bracket
        for _ in range(ctx.prec * 3 // 4):
            if low[1].max(high[1]) < best[1] * 1.01:
                return
            rightwards = high[0] - best[0] > best[0] - low[0]
            x = (best[0] + _GOLDEN * ((high if rightwards else low)[0] - best[0])).mid()
            new = (x, self._slack(scope | {symbol: acb(x)}))
            if new[1] < best[1]:
                low, best, high = (best, new, high) if rightwards else (low, new, best)
            else:
                low, high = (low, new) if rightwards else (new, high)
            if best[1].is_zero():
                break
        self._offer(start, scope | {symbol: acb(best[0])})
        # At a jump one side stays high, and at a removable singularity the zero is never attained.
        closes = best[1].is_zero() or low[1].max(high[1]) < 1e-12 * bracket[0][1].max(bracket[2][1])
        undefined = any(
            found.point[symbol].is_Rational and abs(found.point[symbol] - _decimal(best[0], 15)) < 1e-12
            for found in self._survey.excused
        )
        if closes and not undefined and low[1].max(high[1]).is_finite():
            self._survey.graze(start | {symbol: _decimal(best[0], 15)})

    def _descend(self, start: Point, relative: bool) -> None:
        """In several dimensions: Nelder and Mead's simplex, on the logarithm of the slack."""
        base = scope_of(start)
        origin = []
        for symbol in self._free:
            z, domain = complex(ball(base[symbol])), self._domains[symbol]
            origin += (
                [math.asinh(z.real), math.asinh(z.imag)]
                if domain.kind == "complex"
                else [_unfold(domain, z.real)]
            )

        def place(coordinates: Iterator[float]) -> Scope:
            return base | {symbol: _fold(self._domains[symbol], coordinates) for symbol in self._free}

        def objective(coordinates: list[float]) -> float:
            slack = self._slack(place(iter(coordinates)), relative)
            return (
                1e300 if not slack.is_finite() else max(float(slack.log()), -1e300) if slack > 0 else -1e300
            )

        lowest = minimise(objective, origin, 0.6, self._effort * (1 + len(origin)) // 2)
        self._offer(start, place(iter(lowest)))

    def _offer(self, start: Point, scope: Scope) -> None:
        """The place itself, after closed forms and short decimals close to it, where a tie may be exact."""
        values = {symbol: ball(scope[symbol]) for symbol in self._free}
        guesses = [{symbol: recognise(z, bits) for symbol, z in values.items()} for bits in (60, 20)]
        for digits in (2, 5, 17, 60):
            guesses.append(
                {
                    symbol: _decimal(z.real, digits) + sp.I * _decimal(z.imag, digits)
                    for symbol, z in values.items()
                }
            )
        for guess in guesses:
            inside = all(
                value is not None and contains(self._domains[symbol], value)
                for symbol, value in guess.items()
            )
            if inside and not self._survey.failure:
                self._survey.visit(self._completed(start | guess))

    def _completed(self, point: Point) -> Point:
        for symbol, formula in self._survey.region.formulas or ():
            value = guarded(SECOND // 50, formula.xreplace, point) if height(point) < 10**20 else None
            if value is not None and contains(self._domains[symbol], value):
                point = point | {symbol: value}
        return point


def _ends(symbol: sp.Symbol, domain: Domain) -> list[tuple[sp.Expr, sp.Expr]]:
    pairs = [(domain.low, symbol), (symbol, domain.high)]
    return [pair for pair in pairs if not any(end.is_infinite for end in pair)]


def _is_usable(found: Finding) -> bool:
    sizes = [abs(complex(value)) for value in found.point.values()]
    return (
        found.gap is not None
        and not found.gap.contains(0)
        and all(size == 0 or 1e-4 < size < 1e4 for size in sizes)
    )


def _relative_slack(found: Finding) -> tuple[float, float]:
    size = log2(found.gap)
    return size - max(log2(found.left.ball), log2(found.right.ball)), size  # type: ignore[union-attr]


def _decimal(x: arb, digits: int) -> sp.Rational:
    centre = midpoint(x)
    return rounded(sp.Rational(int(centre.p), int(centre.q)), digits)


def _grid(domain: Domain, count: int) -> Iterator[fmpq]:
    """Even steps over the part of moderate size, and geometric ones towards each end and zero."""
    low, high = (None if end is None else fmpq(end.p, end.q) for end in rational_ends(domain))
    start = low if low is not None else fmpq(-20) if high is None else high - 40
    end = high if high is not None else start + 40
    values = [start + (end - start) * fmpq(2 * step + 1, 2 * count + 1) for step in range(count)]
    reaches = [fmpq(*(10 ** (12 * step / count - 6)).as_integer_ratio()) for step in range(0, count, 2)]
    for anchor in {fmpq(0), *(end for end in (low, high) if end is not None)}:
        values += [anchor + way * reach for reach in reaches for way in (1, -1)]
    if low is None or high is None:
        values += [
            (start if high is None else end) + way * fmpq(137 * step, 100)
            for step in range(count)
            for way in (1, -1)
        ]
    return (x for x in values if (low is None or x > low) and (high is None or x < high))


def _fold(domain: Domain, coordinates: Iterator[float]) -> acb:
    """Map the whole real line onto the domain."""
    t = min(max(float(next(coordinates)), -40.0), 40.0)
    if domain.kind == "complex":
        return acb(math.sinh(t), math.sinh(min(max(float(next(coordinates)), -40.0), 40.0)))
    low, high = (None if end is None else fmpq(end.p, end.q) for end in rational_ends(domain))
    if low is None and high is None:
        return acb(math.sinh(t))
    if low is None or high is None:
        return (low + acb(math.exp(t)) if high is None else high - acb(math.exp(t))).mid()
    return (low + (high - low) / (1 + acb(math.exp(-t)))).mid()


def _unfold(domain: Domain, x: float) -> float:
    low, high = (None if end is None else float(end) for end in rational_ends(domain))
    if low is None and high is None:
        return math.asinh(x)
    with suppress(ValueError, ZeroDivisionError):
        if low is not None and high is not None:
            return math.log((x - low) / (high - x))
        return math.log(abs(x - (low if high is None else high)))  # type: ignore[operator]
    return 3.0 if x == high and low is not None else -3.0
