"""Estimate an extremum over an interval: scan a grid of many scales, and refine its best few points."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

from flint import acb, arb, ctx, fmpq

from derivata.verify.judge.enclose.landmarks import minus
from derivata.verify.judge.enclose.values import (
    Divergent,
    Node,
    NoValue,
    Scope,
    Unsupported,
    Value,
    ball,
    is_real,
    raising,
    widened,
)
from derivata.verify.judge.forms.real_domain import conditions_to_be_real
from derivata.verify.judge.trees import parts
from derivata.verify.judge.work import spend
from derivata.verify.language.operators import ArgMax, ArgMin, Binder, Extremum, Maximum

_FAR = (24, 32, 48, 64, 96, 128, 192, 256)  # Powers of two, at which the body nears its limit at an end.
_SCALES = sorted(
    {fmpq(2) ** power * step for power in range(-12, 13) for step in (1, fmpq(3, 2))}
    | {fmpq(2) ** (sign * power) for power in (16, 20, *_FAR) for sign in (1, -1)}
    | {fmpq(k, 4) for k in range(1, 33)}
)
_SMALL = [scale for scale in _SCALES if scale < fmpq(1, 64)]
_FRACTIONS = sorted({*_SMALL, *[1 - scale for scale in _SMALL], *[fmpq(k, 64) for k in range(65)]})
_REFINED = 3
_MOST_HALVINGS = 120


class Optimum(Binder):
    """An extremum that is left to the search."""

    is_largest = is_point = False

    @staticmethod
    def of(extremum: Extremum) -> "Optimum":
        kinds = {Maximum: _Largest, ArgMin: _LeastPoint, ArgMax: _LargestPoint}
        return kinds.get(type(extremum), Optimum)(*extremum.args)


class _Largest(Optimum):
    is_largest = True


class _LeastPoint(Optimum):
    is_point = True


class _LargestPoint(Optimum):
    is_largest = is_point = True


def compile_optimum(expr: Optimum, evaluator: Any) -> Node:
    if evaluator.certified:
        return raising(Unsupported, "an extremum is only estimated")
    x, *span = expr.args[1]
    body, sign = evaluator.compile(expr.args[0]), -1 if expr.is_largest else 1
    slacks = [evaluator.compile(minus(each.gts, each.lts)) for each in conditions_to_be_real(expr.args[0], x)]
    ends = [None if end.is_infinite else evaluator.compile(end) for end in span]
    price = 10 + 4 * len(list(parts(expr.args[0])))

    def node(scope: Scope) -> Value:
        if not all(type(value) in (fmpq, acb) for value in scope.values()):
            raise Unsupported("an extremum is not differentiated or expanded")
        place, grid = _parametrised(*[end and end(scope) for end in ends])
        complex_at: set[fmpq] = set()

        def height(t: fmpq) -> arb | None:
            spend(price)
            try:
                point = {**scope, x: place(t)}
                if any(ball(slack(point)).real < 0 for slack in slacks):
                    complex_at.add(t)
                    return None
                value = body(point)
            except Divergent as error:
                if error.sign == -sign:
                    raise
                return None
            except NoValue:
                return None
            if not ball(value).imag.contains(0):
                complex_at.add(t)
            return sign * ball(value).real if is_real(value) and ball(value).is_finite() else None

        least, (low, high) = _least(height, grid, complex_at, sign, expr.is_point)
        if not expr.is_point:
            return acb(sign * least)
        return ball(place(low)).union(ball(place(high)))

    return node


def _parametrised(low: Value | None, high: Value | None) -> tuple[Callable[[fmpq], Value], list[fmpq]]:
    """The interval as the image of a grid of rationals."""
    if low is not None and high is not None:
        if not (is_real(low) and is_real(high)) or ball(low).real > ball(high).real:
            raise Unsupported("the interval of an extremum is empty")
        return lambda t: low + (high - low) * t, _FRACTIONS
    if low is None and high is None:
        return lambda t: t, [*[-scale for scale in reversed(_SCALES)], fmpq(0), *_SCALES]
    return (lambda t: high - t) if low is None else (lambda t: low + t), [fmpq(0), *_SCALES]


def _least(
    height: Callable[[fmpq], arb | None],
    grid: list[fmpq],
    complex_at: set[fmpq],
    sign: int,
    needs_point: bool,
) -> tuple[arb, tuple[fmpq, fmpq]]:
    """The least height with its estimated error, and a bracket of the place that has it."""
    seen = [(t, y) for t in grid if (y := height(t)) is not None]
    if len(seen) < len(grid) // 4:
        raise Unsupported("the body of an extremum has no real value on most of its interval")
    tops = [y.upper() for _, y in seen]  # A value that is lost in rounding never wins.
    dips = [k for k in range(len(seen)) if tops[k] <= min(tops[max(k - 1, 0) : k + 2])]
    edges = {t for pair in pairwise(grid) if not complex_at.isdisjoint(pair) for t in pair}
    if any(seen[k][0] in edges for k in dips):
        raise Unsupported("an extremum may lie where its body stops being real; end the interval there")
    found: list[tuple[arb, tuple[fmpq, fmpq] | None]] = []
    for k in sorted(dips, key=tops.__getitem__)[:_REFINED]:
        is_attained = seen[k][0] in (0, 1) or 0 < k < len(seen) - 1
        if is_attained:
            found.append(_refined(height, seen[max(k - 1, 0)], seen[k], seen[min(k + 1, len(seen) - 1)]))
        else:
            found.append((_towards_end([y for _, y in (seen[:3] if k == 0 else seen[:-4:-1])], sign), None))
    least, bracket = min(found, key=lambda each: each[0].upper())
    rivals = [each for each in found if each[0].overlaps(least) and each[1] != bracket]
    if needs_point and (bracket is None or rivals):
        raise Unsupported("no single point was found at which the extremum is attained")
    return least, bracket or (grid[0], grid[0])


def _towards_end(last: list[arb], sign: int) -> arb:
    """The limit of the heights at an end that is left out, from the last three, the outermost first."""
    near, before = (abs(one - other) for one, other in pairwise(last))
    if 2 * near > before:
        raise Divergent("the body of an extremum seems to have no bound", -sign)
    return widened(acb(last[0]), near).real


def _refined(
    height: Callable[[fmpq], arb | None], *bracket: tuple[fmpq, arb]
) -> tuple[arb, tuple[fmpq, fmpq]]:
    left, best, right = bracket
    for _ in range(min(ctx.prec * 2 // 5, _MOST_HALVINGS)):
        middles = [(t, height(t)) for t in (_middle(left[0], best[0]), _middle(best[0], right[0]))]
        before, after = ((t, y) if y is not None else best for t, y in middles)
        if before[1] < best[1] and not after[1] < before[1]:
            best, right = before, best
        elif after[1] < best[1]:
            left, best = best, after
        elif (before[1] > best[1] or before[0] == best[0]) and (after[1] > best[1] or after[0] == best[0]):
            left, right = before, after
        else:
            break
    error = abs(left[1] - best[1]).max(abs(right[1] - best[1]))
    return widened(acb(best[1]), error).real, (left[0], right[0])


def _middle(one: fmpq, other: fmpq) -> fmpq:
    """Halfway, in orders of magnitude if those are far apart."""
    small, large = sorted((one, other), key=abs)
    if small * large <= 0 or large / small < 16:
        return (one + other) / 2
    return small * 2 ** (int((large / small).floor()).bit_length() // 2)
