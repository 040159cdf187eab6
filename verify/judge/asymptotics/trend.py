"""What a function does near a point, as far as numerical evaluation can tell."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Literal

import sympy as sp
from flint import acb, arb, ctx

from derivata.verify.judge.asymptotics.extrapolate import extrapolate, hull, widen
from derivata.verify.judge.asymptotics.ladder import OPERATORS, Depth, Path, Rung, climb, in_tails
from derivata.verify.judge.enclose import NoValue, enclose, show
from derivata.verify.judge.enclose.values import log2
from derivata.verify.judge.timer import TimeLimit, attempt

Kind = Literal["finite", "+oo", "-oo", "no limit", "unknown"]
Point = Mapping[sp.Symbol, sp.Expr]

DIGITS_TO_SUPPORT = 7
_FEWEST_RUNGS = 6
_FIRM_DIGITS = 25
_MOST_DIGITS = 60
_FAR_EXPONENT = 2048
_LONGEST_SUM_EXPONENT = 13
_FARTHEST_HORIZON = 4096
_SATURATING = (sp.exp, sp.erf, sp.erfc, sp.tanh, sp.coth, sp.zeta, sp.lowergamma, sp.uppergamma)


@dataclass(frozen=True)
class Trend:
    """A limit's kind and value, whether the function stays bounded, and the rungs that show it.

    A `firm` trend is too plain to be a transient, so it stands even against a symbolic result.
    """

    kind: Kind = "unknown"
    value: acb | None = None
    bounded: bool | None = None
    firm: bool = False
    rungs: tuple[Rung, ...] = ()

    @property
    def digits(self) -> int:
        """How far the value is pinned down: against itself, or if it may be zero, against the first rung."""
        if self.value is None:
            return 0
        scale = _size(self.rungs[:1]) if self.value.contains(0) else self.value.abs_upper()
        if self.value.is_exact():
            return _MOST_DIGITS
        return int(max(0, min(_MOST_DIGITS, 0.301 * log2(scale / self.value.rad()))))

    def __str__(self) -> str:
        return self.kind.removeprefix("+") if self.value is None else show(self.value)


def follow(expr: sp.Expr, path: Path, point: Point, cpu: float) -> Trend:
    """The trend of `expr` along a path, with its other symbols at `point`, in about `cpu` CPU-seconds."""
    expr = in_tails(_without_operators(expr, path, point), path, point)
    horizon = _horizon(expr, point)
    if point and horizon > _FARTHEST_HORIZON:
        return Trend()  # These parameters put the asymptotic range out of reach; others will serve.
    if expr.has(*OPERATORS):
        return _climbed(expr, path, point, "shallow", cpu, horizon)
    middle = _climbed(expr, path, point, "middle", cpu / 2, horizon)
    if len(middle.rungs) < _FEWEST_RUNGS:
        return _climbed(expr, path, point, "shallow", cpu / 2, horizon)
    deep = _climbed(expr, path, point, "deep", cpu / 4, horizon)
    if middle.value is not None and deep.value is not None and middle.value.overlaps(deep.value):
        return middle if middle.value.rad() <= deep.value.rad() else deep
    if deep.kind != "unknown":
        return replace(deep, firm=deep.firm or (deep.bounded is False and middle.bounded is False))
    farther = deep.rungs and deep.rungs[-1].exponent > 2 * middle.rungs[-1].exponent
    if middle.kind == "no limit" and farther and _width(deep.rungs[-1:]) < _width(middle.rungs[-2:]) / 4:
        return Trend(bounded=middle.bounded or None, rungs=middle.rungs)  # It may die away after all.
    return middle


def _climbed(expr: sp.Expr, path: Path, point: Point, depth: Depth, cpu: float, horizon: float) -> Trend:
    rungs: list[Rung] = []
    # Each rung of a sum with a growing number of terms costs as much as all before it.
    lengthens = any(sp.Tuple(*each.limits).has(path.symbol) for each in expr.atoms(sp.Sum, sp.Product))
    last = max(_LONGEST_SUM_EXPONENT, horizon + 7) if lengthens else math.inf
    with TimeLimit(cpu):
        for rung in climb(expr, path, point, depth):
            if rungs and not rung.sharp and not _blur(rung) < _blur(rungs[-1]) + _size(rungs[-1:]) / 2:
                break  # Cancellation has outrun the precision.
            rungs.append(rung)
            if _far_enough(rungs, depth, horizon, last):
                break
    # Nothing is asymptotic until the argument dwarfs the constants around it.
    if len(rungs) < _FEWEST_RUNGS or rungs[-3].exponent < horizon + 3:
        return Trend(rungs=tuple(rungs))
    return _read(rungs)


def _far_enough(rungs: Sequence[Rung], depth: Depth, horizon: float, last: float) -> bool:
    exponent = rungs[-1].exponent
    if depth == "middle":
        return exponent >= max(_FAR_EXPONENT, 4 * horizon) and _read(rungs).firm
    if depth == "deep" or exponent < max(10, horizon + 7):
        return False
    return exponent >= last or _read(rungs).digits >= 14


def _read(rungs: Sequence[Rung]) -> Trend:
    with ctx.workprec(512):
        trend = _classify(rungs) if len(rungs) >= _FEWEST_RUNGS else Trend()
        trend = replace(trend, rungs=tuple(rungs))
        explodes = trend.bounded is False and _size(rungs[-2:]) > 2**100 * _size(rungs[-4:-2])
        return replace(trend, firm=explodes or trend.digits >= _FIRM_DIGITS)


def _classify(rungs: Sequence[Rung]) -> Trend:
    last = hull([value for rung in rungs[-2:] for value in rung.values])
    columns = list(zip(*(rung.values for rung in rungs), strict=True))
    steps = [[b - a for a, b in pairwise(column)] for column in columns]
    # The probes of an oscillation can fall close together on one rung by chance, but hardly on three.
    smooth = all(_width([rungs[-k]]) < min(abs(each[-k]).lower() for each in steps) for k in (1, 2, 3))
    runaway = [_runs_away(each[-3 if smooth else -6 :]) for each in steps]
    shallow = rungs[-1].exponent == rungs[-2].exponent + 1
    paces = [_pace(each, rungs[-1].exponent) for each in steps] if shallow else []
    if paces and any(runaway):
        runaway = [away and pace > 0.998 for away, pace in zip(runaway, paces, strict=True)]
        if not any(runaway):
            return Trend()
    if any(runaway):
        signs = {_sign(each[-1]) if away else 0 for each, away in zip(steps, runaway, strict=True)}
        return Trend("+oo" if signs == {1} else "-oo" if signs == {-1} else "no limit", bounded=False)
    if last.rel_accuracy_bits() >= 100 or _width(rungs[-2:]) <= _width(rungs[-4:-2]) / 10**6:
        return Trend("finite", widen(last, 4), bounded=True)
    if all(_dies_away(each[-4:]) for each in steps):
        limits = [extrapolate([column]) for column in columns]
        if all(limit.overlaps(limits[0]) for limit in limits):
            return Trend("finite", extrapolate(columns), bounded=True)
    sizes = [_size(rungs[start:end]) for start, end in ((-6, -4), (-4, -2), (-2, None))]
    widths = [_width(rungs[start:end]) for start, end in ((-6, -4), (-4, -2), (-2, None))]
    if all(b < 0.7 * a for a, b in pairwise(widths)):
        return Trend("finite", widen(last, 8), bounded=True)
    if smooth or not all(_blur(rung) < widths[-1] / 100 for rung in rungs[-6:]):
        slowing = smooth and paces and all(0.5 < pace < 0.97 for pace in paces)
        return Trend(bounded=True if slowing or sizes[2] <= sizes[1] <= sizes[0] else None)
    if all(_runs_away(each[-3:]) for each in steps):
        return Trend()  # It may have just turned, and further rungs will tell.
    growing = all(b > 1.9 * a for a, b in pairwise(sizes)) and sizes[2] > 3 * _size(rungs[:-4])
    bounded = False if growing else True if _size(rungs[-3:]) < 1.5 * _size(rungs[-9:-3]) else None
    persists = _width(rungs[-3:]) > 0.7 * _width(rungs[-6:-3])
    return Trend("no limit" if persists else "unknown", bounded=bounded)


def _runs_away(steps: Sequence[acb]) -> bool:
    """Steps that keep their direction and do not shrink add up to infinity."""
    return all(b.rel_accuracy_bits() > 8 and (b / a).real > 0.995 for a, b in pairwise(steps))


def _pace(steps: Sequence[acb], k: int) -> arb:
    """The ratio of successive steps at rung k of the shallow ladder, rid of its term in 1/k.

    That term makes the steps of log(u)/u^0.1 grow and those of sqrt(log u) shrink, for a while.
    """
    earlier, later = ((b / a).real for a, b in pairwise(steps[-3:]))
    return later if later > 1.5 else k * later - (k - 1) * earlier


def _dies_away(steps: Sequence[acb]) -> bool:
    return all(abs(b) < 0.9 * abs(a) or b.contains(0) for a, b in pairwise(steps))


def _sign(value: acb) -> int:
    return 0 if not value.imag.contains(0) else 1 if value.real > 0 else -1


def _size(rungs: Sequence[Rung]) -> arb:
    return max(value.abs_upper() for rung in rungs for value in rung.values)


def _width(rungs: Sequence[Rung]) -> arb:
    return hull([value for rung in rungs for value in rung.values]).rad()


def _blur(rung: Rung) -> arb:
    return max(value.rad() for value in rung.values)


def _horizon(expr: sp.Expr, point: Point) -> float:
    """The largest |log2| of a constant in the expression, counting the rate log|b| of a power b^u."""
    growing = [each.base for each in expr.atoms(sp.Pow) if each.exp.free_symbols - point.keys()]
    rates = [sp.log(sp.Abs(base, evaluate=False), evaluate=False) for base in growing]
    sizes, nodes = [0.0], sp.preorder_traversal(sp.Tuple(expr, *rates))
    for node in nodes:
        if isinstance(node, sp.Expr) and node.free_symbols <= point.keys() and not node.has(*OPERATORS):
            nodes.skip()
            sizes.append(_magnitude(node, point))
    return max(sizes)


def _magnitude(constant: sp.Expr, point: Point) -> float:
    """|log2| of a constant. One such as log(erf(100)) is not zero, though a modest precision cannot tell."""
    for bits in (128, 2048, 2 * _FARTHEST_HORIZON):
        value = attempt(1, enclose, constant, point, bits)
        if value is None or not value.ball.is_finite() or value.ball.is_zero():
            return 0.0 if bits == 128 or value is not None else math.inf
        if not value.ball.contains(0):
            return abs(log2(value.ball))
    return math.inf if constant.has(*_SATURATING) and not constant.has(sp.I) else 0.0


def _without_operators(expr: sp.Expr, path: Path, point: Point) -> sp.Expr:
    """Put SymPy's closed form for each sum or integral, where direct evaluation bears it out."""
    for operator in sorted(expr.atoms(*OPERATORS), key=sp.count_ops, reverse=True):
        closed = _closed_form(operator, path.symbol, path.integer, tuple(point.items()))
        if closed is not None and attempt(2, _same_near, operator, closed, path, point):
            expr = expr.xreplace({operator: closed})
    return expr


@lru_cache(maxsize=256)
def _closed_form(
    operator: sp.Expr, symbol: sp.Symbol, integer: bool, point: tuple[tuple[sp.Symbol, sp.Expr], ...]
) -> sp.Expr | None:
    stand_in = sp.Dummy(positive=True, integer=True) if integer else sp.Dummy(real=True, nonzero=True)
    closed = attempt(1, lambda: operator.subs({**dict(point), symbol: stand_in}).doit())
    if closed is None or closed.has(*OPERATORS):
        return None
    # SymPy writes the tail of a zeta series as a Lerch function, which is far slower to evaluate.
    hurwitz = {each: sp.zeta(*each.args[1:]) for each in closed.atoms(sp.lerchphi) if each.args[0] == 1}
    return closed.xreplace(hurwitz).xreplace({stand_in: symbol})


def _same_near(operator: sp.Expr, closed: sp.Expr, path: Path, point: Point) -> bool:
    for size in map(sp.Integer, (6, 17, 51)):
        place = sp.sign(path.point) * size if path.point.is_infinite else path.point + path.direction / size
        there = {**point, path.symbol: place.xreplace(point)}
        try:
            direct, claimed = (enclose(each, there, 128).ball for each in (operator, closed))
        except NoValue:
            return False
        if not (direct.rel_accuracy_bits() > 40 and claimed.is_finite() and direct.overlaps(claimed)):
            return False
    return True
