"""Deterministic checks for what is not one closed form: terms of a sum, minima, bounds and limits."""

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

import mpmath as mp
import sympy as sp

from derivata.derivations.domain import REAL
from derivata.derivations.formula import Formula
from derivata.verify.checks import Reference, Simulation
from derivata.verify.claim import Check
from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence, Method, Witness
from derivata.verify.judge.statistics import Estimate, extrapolate
from derivata.verify.language.statement import Relation

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
# The orders in these papers are multiples of 1/2, so an observed order must round to the claimed one.
_ORDER_SLACK = 0.25


@lru_cache(maxsize=128)
def evaluator(expr: sp.Expr, module: str = "mpmath") -> Callable[..., Any]:
    """`expr` as a function of keyword arguments, of which it takes those that it needs.

    With the module "math", a rational function with integer coefficients is exact on Fractions.
    """
    symbols = sorted(expr.free_symbols, key=str)
    function = sp.lambdify(symbols, expr, module, docstring_limit=0)
    return lambda **values: function(*(values[symbol.name] for symbol in symbols))


@dataclass(frozen=True)
class Case:
    """One comparison. Sides are equal if they differ by at most `error`, a bound on the method's."""

    point: Mapping[str, object]
    left: Any
    relation: Relation
    right: Any
    error: float = 0

    def holds(self) -> bool:
        if self.relation == "==":
            return bool(abs(self.left - self.right) <= self.error)
        return bool(_ORDERINGS[self.relation](self.left, self.right))


@dataclass(frozen=True)
class Cases:
    """Every comparison that `cases(expr)` makes from the formula's expression must hold."""

    what: str
    cases: Callable[[sp.Expr], Iterable[Case]]
    method: Method = "exhaustive"
    part: str = ""

    def __call__(self, formula: Formula, context: Context) -> Iterator[Evidence]:
        with mp.workdps(30):
            cases = list(self.cases(formula.expr))
            broken = next((case for case in cases if not case.holds()), None)
        error = float(max(case.error for case in cases))
        detail = f"{self.what}: {len(cases):,} comparison{'s' * (len(cases) > 1)}"
        detail += f" to within {error:.0e}" if error else ""
        strength: dict[str, float] = {"points": len(cases)}
        if broken is None:
            yield Evidence(self.method, "agrees", detail, strength=strength, part=self.part)
        elif not (mp.isfinite(float(broken.left)) and mp.isfinite(float(broken.right))):
            yield Evidence(self.method, "failed", f"{self.what}: a value is not finite", part=self.part)
        else:
            point = {name: str(value) for name, value in broken.point.items()}
            witness = Witness(point, f"{float(broken.left):.15g}", f"{float(broken.right):.15g}")
            yield Evidence(self.method, "disagrees", detail, False, witness, strength, self.part)


def within(
    point: Mapping[str, object], value: float, low: float | None = None, high: float | None = None
) -> Iterator[Case]:
    """Comparisons that hold if `value` lies in a closed interval."""
    if low is not None:
        yield Case(point, value, ">=", low)
    if high is not None:
        yield Case(point, value, "<=", high)


def tends_to(
    point: Mapping[str, object], limit: float, sizes: Sequence[float], values: Sequence[float]
) -> Case:
    """Exact values, extrapolated in 1 / size, must reach `limit` to within the last order's contribution."""
    exact = [Estimate(value, 0, 1, 1) for value in values]
    full, shorter = extrapolate(sizes, exact).value, extrapolate(sizes[1:], exact[1:]).value
    return Case(point, full, "==", limit, abs(full - shorter))


def one_peak(point: Mapping[str, object], name: str, places: Sequence, values: Sequence) -> Iterator[Case]:
    """Comparisons that hold if `values` rise strictly to an inner maximum and then fall strictly."""
    top = min(max(max(range(len(values)), key=values.__getitem__), 1), len(values) - 2)
    for index, (before, after) in enumerate(pairwise(values)):
        yield Case({**point, name: f"{places[index]:.4g}"}, before, "<" if index < top else ">", after)


@dataclass(frozen=True)
class Rate:
    """`error(expr, x)` must shrink along `ladder`, and end up falling like x**order."""

    what: str
    error: Callable[[sp.Expr, Any], Any]
    variable: str
    ladder: Sequence[Any]
    order: float
    method: Method = "precision"
    part: str = ""
    or_faster: bool = False  # The order is only a bound.

    def __call__(self, formula: Formula, context: Context) -> Iterator[Evidence]:
        with mp.workdps(30):
            errors = [abs(float(self.error(formula.expr, x))) for x in self.ladder]
        if not all(0 < error < math.inf for error in errors):
            yield Evidence(self.method, "failed", f"{self.what}: no order can be read", part=self.part)
            return
        observed = math.log(errors[-1] / errors[-2]) / math.log(self.ladder[-1] / self.ladder[-2])
        last = f"{float(self.ladder[-1]):g}"
        detail = (
            f"{self.what}: {errors[-1]:.2g} at {self.variable} = {last}, "
            f"of order {observed:.2f} in {self.variable} "
            f"where {self.order:g}{' or faster' * self.or_faster} is claimed"
        )
        strength = {"points": len(errors), "order": observed}
        shortfall = (self.order - observed) * math.copysign(1, self.order)
        in_order = shortfall < _ORDER_SLACK and (self.or_faster or -shortfall < _ORDER_SLACK)
        if in_order and all(a > b for a, b in pairwise(errors)):
            yield Evidence(self.method, "agrees", detail, strength=strength, part=self.part)
        else:
            witness = Witness({self.variable: last}, f"order {observed:.2f}", f"order {self.order:g}")
            yield Evidence(self.method, "disagrees", detail, False, witness, strength, self.part)


@dataclass(frozen=True)
class Implied:
    """Run `check` on what the formula implies, `solve(expr, **point)`, such as its average or minimum."""

    solve: Callable[..., Any]
    check: Reference | Simulation

    @property
    def part(self) -> str:
        return self.check.part

    def __call__(self, formula: Formula, context: Context) -> Iterable[Evidence]:
        names, solve = list(self.check.points[0]), self.solve

        class Value(sp.Function):
            def _eval_evalf(self, prec: int) -> sp.Float:
                with mp.workprec(prec):
                    point = {name: mp.mpf(x.p) / x.q for name, x in zip(names, self.args, strict=True)}
                    return sp.Float(mp.mpf(solve(formula.expr, **point)), precision=prec)

        symbols = sp.symbols(names)
        return self.check(Formula(formula.name, Value(*symbols), dict.fromkeys(symbols, REAL)), context)


@dataclass(frozen=True)
class Given:
    """Run `check` on a formula that a claim in prose rests on."""

    formula: Formula
    check: Check

    @property
    def part(self) -> str:
        return getattr(self.check, "part", "")

    def __call__(self, _: Formula, context: Context) -> Iterable[Evidence]:
        return self.check(self.formula, context)
