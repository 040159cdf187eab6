"""How many moments a function of independent scalar variables is certain to have.

No sample can show that a moment exists: 1/X has no mean for X ~ Normal(10, 1), yet its sample means
settle. These rules read the answer off the expression, and err only by promising too little.
"""

from collections.abc import Callable, Sequence
from itertools import combinations
from math import inf, pi, prod

import numpy as np
import sympy as sp

from derivata.verify.judge.probability.model import Variable

Span = tuple[float, float]

_BOUNDED: dict[type, Span] = {
    **dict.fromkeys((sp.sin, sp.cos, sp.sinc, sp.tanh, sp.erf, sp.sign), (-1.0, 1.0)),
    **dict.fromkeys((sp.Heaviside, sp.frac, sp.sech), (0.0, 1.0)),
    **dict.fromkeys((sp.asin, sp.acos, sp.atan, sp.atan2), (-pi, pi)),
    sp.erfc: (0.0, 2.0),
    sp.cosh: (1.0, inf),
}
_INCREASING: dict[type, Callable[[float], float]] = {
    sp.exp: np.exp,
    sp.log: lambda x: np.log(max(x, 0.0)),
    sp.floor: np.floor,
    sp.ceiling: np.ceil,
}


def finite_moments(expr: sp.Expr, variables: Sequence[Variable]) -> float:
    """A number p such that E|expr|^q is finite for every q < p, for standard variables at one point."""
    try:
        with np.errstate(all="ignore"):
            return _Tails(variables).power(expr)
    except (TypeError, ValueError, ZeroDivisionError):  # A complex constant, or a parameter that is random.
        return 0.0


class _Tails:
    """Each of `power`, `inverse` and `exponential` bounds from below the q for which a mean is finite."""

    def __init__(self, variables: Sequence[Variable]) -> None:
        self.variables = {symbol: variable for variable in variables for symbol in variable.symbols}

    def _parameters(self, x: sp.Symbol) -> list[float]:
        return list(map(float, self.variables[x].law.parameters))

    def power(self, f: sp.Expr) -> float:
        """E|f|^q."""
        if self._bounded(f):
            return inf
        if f.is_Symbol:
            last = self._parameters(f)[-1]
            return last if self.variables[f].law.name in ("StudentT", "Pareto") else inf
        if isinstance(f, sp.Piecewise):
            return min(self.power(pair.expr) for pair in f.args)
        if isinstance(f, sp.Add | sp.Max | sp.Min | sp.Abs | sp.floor | sp.ceiling | sp.asinh | sp.Mod):
            return min(map(self.power, f.args))
        if f.is_Mul:
            forms = (f.args, *self._without_shares(f), *_without_removable_poles(f))
            return max(self._product(self.power, each) for each in forms)
        if isinstance(f, sp.exp):
            return self.exponential(f.exp)
        if isinstance(f, sp.sinh | sp.cosh):
            return min(self.exponential(f.args[0]), self.exponential(-f.args[0]))
        if f.is_Pow and f.exp.is_number:
            return (self.power if f.exp > 0 else self.inverse)(f.base) / abs(float(f.exp))
        if f.is_Pow:
            return self.exponential(f.exp * sp.log(f.base))
        if isinstance(f, sp.log):
            return inf if self.power(f.args[0]) and self.inverse(f.args[0]) else 0.0
        return 0.0

    def inverse(self, f: sp.Expr) -> float:
        """E|f|^-q."""
        low, high = self.span(f)
        if low > 0 or high < 0:
            return inf
        if f.is_Mul:
            return self._product(self.inverse, f.args)
        if isinstance(f, sp.exp) or f.is_Pow:
            return self.power(f.base**-f.exp)
        if isinstance(f, sp.Abs | sp.Min):
            return min(map(self.inverse, f.args))
        if isinstance(f, sp.log):
            return self.inverse(f.args[0] - 1) if low < 0 < high else min(1.0, self.inverse(f.args[0] - 1))
        if isinstance(f, sp.Add | sp.Max) and all(self.span(each)[0] >= 0 for each in f.args):
            orders = [self.inverse(each) for each in f.args]
            return sum(orders) if _independent(f.args) else max(orders)
        linear = (x for x in f.free_symbols if f.is_polynomial(x) and f.diff(x).is_number)
        return max((self._near_root(f, x) for x in linear), default=0.0)

    def exponential(self, f: sp.Expr) -> float:
        """E exp(q f)."""
        if self.span(f)[1] < inf:
            return inf
        factor, core = f.as_independent(*f.free_symbols, as_Add=False)
        scale = abs(float(factor))
        sign = 1 if factor > 0 else -1
        if len(f.free_symbols) == 1 and f.is_polynomial():
            return self._polynomial_exponential(f.as_poly(*f.free_symbols))
        if core.is_Add:
            return self._product(self.exponential, [factor * term for term in core.args])
        if isinstance(core, sp.Max | sp.Min):
            pick = min if isinstance(core, sp.Max) == (sign > 0) else max
            return pick(self.exponential(factor * each) for each in core.args)
        if isinstance(core, sp.Abs):
            return min(self.exponential(factor * core.args[0]), self.exponential(-factor * core.args[0]))
        if isinstance(core, sp.log):
            return (self.power if sign > 0 else self.inverse)(core.args[0]) / scale
        if core.is_Pow and core.exp.is_number and 0 < core.exp < 1:
            return inf if self.exponential(core.base) else 0.0
        if core.is_Mul:
            wild = [each for each in core.args if not self._bounded(each)]
            if len(wild) == 1:
                bound = max(map(abs, self.span(core / wild[0])))
                return min(self.exponential(wild[0]), self.exponential(-wild[0])) / (scale * bound)
            if len(wild) == len(core.args) == 2:  # 2|ab| <= a^2 + b^2
                return self.exponential(wild[0] ** 2 + wild[1] ** 2) * 2 / scale
        return 0.0

    def span(self, f: sp.Expr) -> Span:
        """An interval that holds every value."""
        if f.is_number:
            return float(f), float(f)
        if f.is_Symbol:
            low, high = self.variables[f].support
            return float(low), float(high)
        if type(f) in _BOUNDED:
            return _BOUNDED[type(f)]
        parts = [self.span(each.expr if isinstance(f, sp.Piecewise) else each) for each in f.args]
        lows, highs = zip(*parts, strict=True)
        if isinstance(f, sp.Piecewise):
            return min(lows), max(highs)
        if isinstance(f, sp.Add | sp.Max | sp.Min):
            join = {sp.Add: sum, sp.Max: max, sp.Min: min}[type(f)]
            return join(lows), join(highs)  # type: ignore[operator]
        if type(f) in _INCREASING:
            return _INCREASING[type(f)](lows[0]), _INCREASING[type(f)](highs[0])
        if f.is_Mul:
            result = (1.0, 1.0)
            for part in parts:
                corners = [prod((a, b)) if a and b else 0.0 for a in result for b in part]
                result = min(corners), max(corners)
            return result
        sizes = np.array([max(lows[0], -highs[0], 0.0) + 0.0, max(-lows[0], highs[0])])
        if isinstance(f, sp.Abs):
            return sizes[0], sizes[1]
        if f.is_Pow and (lows[0] >= 0 or f.exp.is_even):
            ends = np.power.outer(np.abs(sizes), parts[1])
            return ends.min(), ends.max()
        if f.is_Pow and f.exp.is_odd and (f.exp > 0 or highs[0] < 0):
            ends = np.power(parts[0], lows[1])
            return ends.min(), ends.max()
        return -inf, inf

    def _bounded(self, f: sp.Expr) -> bool:
        return bool(np.isfinite(self.span(f)).all())

    def _product(self, order: Callable[[sp.Expr], float], factors: Sequence[sp.Expr]) -> float:
        """The weakest factor decides if they are independent; otherwise Hölder's inequality does."""
        orders = np.array([order(factor) for factor in factors])
        heavy = [factor for factor, own in zip(factors, orders, strict=True) if own < inf]
        return float(orders.min(initial=inf) if _independent(heavy) else 1 / np.sum(1 / orders))

    def _without_shares(self, f: sp.Mul) -> list[list[sp.Expr]]:
        """The factors left when a/(a + b), which lies in [0, 1] for a, b >= 0, is taken out."""
        found = []
        for base, exponent in (factor.as_base_exp() for factor in f.args):
            if base.is_Add and exponent.is_negative and all(self.span(term)[0] >= 0 for term in base.args):
                found += [sp.Mul.make_args(f / base**exponent * term**exponent) for term in base.args]
        return found

    def _near_root(self, f: sp.Expr, x: sp.Symbol) -> float:
        """The order of the zero of f, which is linear in x, as the law of x weighs it."""
        variable, parameters = self.variables[x], self._parameters(x)
        if variable.kind != "continuous":
            return 0.0
        shapes = parameters if variable.law.name in ("Beta", "Gamma") else [1.0, 1.0]
        for end, shape in zip(variable.support, shapes, strict=True):
            if end.is_finite and f.xreplace({x: end}) == 0:
                return shape
        return min(1.0, *shapes)

    def _polynomial_exponential(self, f: sp.Poly) -> float:
        variable, lead, degree = self.variables[f.gen], float(f.LC()), f.degree()
        name, first = variable.law.name, self._parameters(f.gen)[0]
        if (lead < 0 and (degree % 2 == 0 or variable.support[0].is_finite)) or variable.support[1].is_finite:
            return inf
        if degree == 2 and name == "Normal":
            return 1 / (2 * lead)
        rates = {"Normal": inf, "Poisson": inf, "Gamma": 1.0, "Laplace": 1.0}
        rate = -np.log1p(-first) if name == "Geometric" else rates.get(name, 0.0)
        return rate / abs(lead) if degree == 1 else 0.0


def _without_removable_poles(f: sp.Mul) -> list[Sequence[sp.Expr]]:
    """The factors of g in g(x)/x^k, if g is smooth and vanishes to order k at 0: then |f| <= C (1 + |g|)."""
    (x, *others), smooth = f.free_symbols, (sp.exp, sp.log, sp.sin, sp.cos, sp.sinh, sp.cosh, sp.tanh, sp.erf)
    k = -f.as_powers_dict().get(x, sp.S.Zero)
    if others or k not in range(1, 5) or not all(isinstance(each, smooth) for each in f.atoms(sp.Function)):
        return []
    *lower, last = ((f * x**k).diff(x, order).xreplace({x: sp.S.Zero}) for order in range(k + 1))
    return [sp.Mul.make_args(f * x**k)] if last.is_finite and all(each == 0 for each in lower) else []


def _independent(parts: Sequence[sp.Expr]) -> bool:
    return not any(one.free_symbols & other.free_symbols for one, other in combinations(parts, 2))
