"""Integrals and sums of kernels in closed form, each with the conditions under which it converges."""

from collections.abc import Callable
from typing import NamedTuple

import sympy as sp
from sympy.functions.combinatorial.numbers import stirling

from derivata.verify.judge.probability.model import Guards, Model, Sign
from derivata.verify.judge.probability.terms import coefficients, is_real, powers_of

_ZERO, _ONE = sp.S.Zero, sp.S.One
_S = sp.Symbol("#s")  # A parameter to differentiate by.
_LONGEST_RECURRENCE = 100


class Closed(NamedTuple):
    """A value where the guards hold. It converges absolutely if every one of `needs` is positive."""

    value: sp.Expr
    needs: tuple[sp.Expr, ...] = ()
    guards: Guards = ()
    sharp: bool = True  # It diverges otherwise.


def integral(
    kernel: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr, model: Model, guards: Guards
) -> list[Closed] | None:
    """The integral of a product of powers, logarithms and an exponential, if it is one of the table's."""
    powers, exponent = {}, _ZERO
    for base, power in powers_of(kernel).items():
        if not power.has(x):
            powers[base] = power
        elif base.has(x):
            return None
        else:
            exponent += power * sp.log(base)
    if (quadratic := coefficients(exponent, x, model, 2)) is None or quadratic[0] != 0:
        return None
    _, t, q = quadratic
    k, logs = powers.pop(x, _ZERO), powers.pop(sp.log(x), _ZERO)
    m, other_logs = powers.pop(1 - x, _ZERO), powers.pop(sp.log(1 - x), _ZERO)
    if not (_is_count(logs) and _is_count(other_logs) and (x.is_positive or (_is_count(k) and not logs))):
        return None
    table = _Table(low, high, model, guards)
    if powers:
        base, power = powers.popitem()
        if powers or t or logs or m or other_logs:
            return None
        return table.wedge(k, q, base**power, x) if q else table.student(k, base, power, x)
    if m or other_logs:
        return None if exponent else table.beta(k + 1, m + 1, logs, other_logs)
    if q:
        return None if logs else table.gaussian(k, t, q)
    return table.exponential(k, logs, t) if t else table.power(k, logs)


class _Table:
    """Integrals from `low` to `high`. Unless the power k is a count, `low` is not negative."""

    def __init__(self, low: sp.Expr, high: sp.Expr, model: Model, guards: Guards) -> None:
        self.low, self.high, self.model, self.guards = low, high, model, guards
        self.is_half_line = (low, high) == (0, sp.oo)
        self.is_line = (low, high) == (-sp.oo, sp.oo)

    def real(self, expr: sp.Expr) -> sp.Expr:
        return expr if is_real(expr, self.model) else sp.re(expr)

    def across(self, antiderivative: Callable[[sp.Expr], sp.Expr]) -> sp.Expr:
        """The difference between the ends, for an antiderivative that vanishes at infinity."""
        low, high = (_ZERO if end.is_infinite else antiderivative(end) for end in (self.low, self.high))
        return high - low

    def power(self, k: sp.Expr, logs: sp.Expr) -> list[Closed] | None:
        """x^k log(x)^logs."""
        if self.low is -sp.oo:
            return None
        needs = (self.real(k) + 1,) * (self.low == 0) + (-self.real(k) - 1,) * (self.high is sp.oo)
        if k == -1:
            value = sp.nan if needs else self.across(lambda x: sp.log(x) ** (logs + 1) / (logs + 1))
            return [Closed(value, needs)]
        value = self.across(lambda x: (x**_S / _S).diff(_S, logs).xreplace({_S: k + 1}) if x != 0 else _ZERO)
        if needs:
            return [Closed(value, needs)]
        return _unless_zero(k + 1, value, self.power(-_ONE, logs) if k.free_symbols else [])

    def exponential(self, k: sp.Expr, logs: sp.Expr, t: sp.Expr) -> list[Closed] | None:
        """x^k log(x)^logs exp(t x)."""
        rate = self.real(t)
        if _is_count(k) and not logs:
            terms = [(-1) ** j * sp.ff(k, j) / t ** (j + 1) for j in range(k + 1)]
            value = self.across(
                lambda x: sp.exp(t * x) * sp.Add(*(c * x ** (k - j) for j, c in enumerate(terms)))
            )
            needs = (-rate,) * (self.high is sp.oo) + (rate,) * (self.low is -sp.oo)
            return [Closed(value, needs)] if needs else _unless_zero(t, value, self.power(k, logs))
        shape = self.real(k) + 1
        if self.is_half_line:
            value = (sp.gamma(_S) * (-t) ** -_S).diff(_S, logs).xreplace({_S: k + 1})
            return [Closed(value, (shape, -rate))]
        if logs or not self.model.shows(Sign(-t), self.guards):
            return None
        scale = (-t) ** (-k - 1)
        if self.low == 0:
            return [Closed(scale * sp.lowergamma(k + 1, -t * self.high), (shape,))]
        return [Closed(self.across(lambda x: -scale * sp.uppergamma(k + 1, -t * x)))]

    def gaussian(self, k: sp.Expr, t: sp.Expr, q: sp.Expr) -> list[Closed] | None:
        """x^k exp(t x + q x^2)."""
        needs = (-self.real(q),)
        if not (self.low.is_infinite or self.high.is_infinite or self.model.shows(Sign(-q), self.guards)):
            return None
        if self.is_half_line and t == 0:
            return [Closed(sp.gamma((k + 1) / 2) / (2 * (-q) ** ((k + 1) / 2)), (*needs, self.real(k) + 1))]
        if self.low == 0 and k.is_Integer and k < 0:
            return [Closed(sp.nan, (k + 1,))]
        if not _is_count(k) or not (self.is_line or is_real(t + q, self.model)):
            return None
        centre, width = -t / (2 * q), sp.sqrt(-q)
        low, high = (x if x.is_infinite else width * (x - centre) for x in (self.low, self.high))
        # A tail is not written as a difference from 1, which would cancel far out.
        mass = (
            sp.erfc(low) if high is sp.oo else sp.erfc(-high) if low is -sp.oo else sp.erf(high) - sp.erf(low)
        )
        moments = [_ZERO, sp.sqrt(sp.pi) / (2 * width) * sp.exp(-(t**2) / (4 * q)) * mass]
        for j in range(k):  # By parts: the derivative of x^j exp(...) is (j/x + t + 2 q x) times it.
            edge = self.across(lambda x, j=j: x**j * sp.exp(t * x + q * x**2))  # type: ignore[misc]
            moments.append((edge - j * moments[-2] - t * moments[-1]) / (2 * q))
        return [Closed(moments[-1], needs, sharp=self.is_line and is_real(q, self.model))]

    def wedge(self, k: sp.Expr, q: sp.Expr, factor: sp.Expr, x: sp.Symbol) -> list[Closed] | None:
        """x^k exp(q x^2) erf(c x), or erfc, as two normals give between two lines through their mean."""
        if not (
            isinstance(factor, sp.erf | sp.erfc) and self.is_half_line and _is_count(k) and q.is_negative
        ):
            return None
        c = sp.expand(factor.args[0] / x)
        if c.has(x) or not is_real(c, self.model):
            return None
        lowest = (
            sp.atan(c / sp.sqrt(_S)) / sp.sqrt(sp.pi * _S) if k.is_even else c / (2 * _S * sp.sqrt(_S + c**2))
        )
        value = ((-1) ** (k // 2) * lowest.diff(_S, k // 2)).xreplace({_S: -q})
        whole = sp.gamma((k + 1) / 2) / (2 * (-q) ** ((k + 1) / 2))
        return [Closed(value if isinstance(factor, sp.erf) else whole - value)]

    def beta(self, a: sp.Expr, b: sp.Expr, logs: sp.Expr, other_logs: sp.Expr) -> list[Closed] | None:
        """x^(a - 1) (1 - x)^(b - 1) log(x)^logs log(1 - x)^other_logs."""
        if (self.low, self.high) == (0, 1):
            r = sp.Symbol("#r")
            value = (sp.gamma(_S) * sp.gamma(r) / sp.gamma(_S + r)).diff(_S, logs).diff(r, other_logs)
            return [Closed(value.xreplace({_S: a, r: b}), (self.real(a), self.real(b)))]
        inside = (Sign(self.low, ">="), Sign(1 - self.high, ">="))
        if logs or not all(self.model.shows(sign, self.guards) for sign in inside):
            return None
        if a == 1:
            return _Table(1 - self.high, 1 - self.low, self.model, self.guards).power(b - 1, other_logs)
        if other_logs or not all(self.model.shows(Sign(each), self.guards) for each in (a, b)):
            return None
        return [Closed(sp.betainc(a, b, self.low, self.high))]

    def student(self, k: sp.Expr, base: sp.Expr, power: sp.Expr, x: sp.Symbol) -> list[Closed] | None:
        """x^k (a + c x^2)^power."""
        a, linear, c = coefficients(base, x, self.model, 2) or (_ZERO, _ONE, _ZERO)
        if linear != 0 or not all(self.model.shows(Sign(each), self.guards) for each in (a, c)):
            return None
        if self.is_line or self.is_half_line:
            h = (k + 1) / 2
            half = a**power * (a / c) ** h * sp.gamma(h) * sp.gamma(-power - h) / (2 * sp.gamma(-power))
            value = half if self.is_half_line else 2 * half if k.is_even else _ZERO
            return [Closed(value, (self.real(h), self.real(-power - h)))]
        if (k, power) == (0, -1):
            low, high = (
                sp.atan(sp.sqrt(c / a) * x) if x.is_finite is not False else sp.atan(x)
                for x in (self.low, self.high)
            )
            return [Closed((high - low) / sp.sqrt(a * c))]
        return None


def _unless_zero(divisor: sp.Expr, value: sp.Expr, otherwise: list[Closed] | None) -> list[Closed] | None:
    if otherwise is None:
        return None
    special = [each._replace(guards=(Sign(divisor, "=="), *each.guards)) for each in otherwise]
    return [Closed(value, guards=(Sign(divisor, "!="),)), *special]


def _geometric(kernel: sp.Expr, k: sp.Symbol, model: Model) -> tuple[int, sp.Expr] | None:
    """The j and z of k^j z^k."""
    powers, z = powers_of(kernel), _ONE
    j = powers.pop(k, _ZERO)
    for base, power in powers.items():
        linear = coefficients(power, k, model, 1)
        if base.has(k) or linear is None or linear[0] != 0:
            return None
        z *= base ** linear[1]
    return (int(j), z) if _is_count(j) else None


def _with_powers(generating: sp.Expr, j: int, z: sp.Expr) -> sp.Expr:
    """(z d/dz)^j of a function of `_S`, by falling factorials."""
    terms = (stirling(j, i) * _S**i * generating.diff(_S, i) for i in range(j + 1))
    return sp.Add(*terms).xreplace({_S: z})


def generated(
    kernel: sp.Expr, k: sp.Symbol, generating: Callable[[sp.Expr], sp.Expr], model: Model
) -> list[Closed] | None:
    """E k^j z^k, from a generating function that is entire."""
    found = _geometric(kernel, k, model)
    return None if found is None else [Closed(_with_powers(generating(_S), *found))]


def series(kernel: sp.Expr, k: sp.Symbol, low: sp.Expr, high: sp.Expr, model: Model) -> list[Closed] | None:
    """The sum of k^j z^k over a range that is not empty."""
    if (found := _geometric(kernel, k, model)) is None:
        return None
    j, z = found
    if high is sp.oo:
        return [Closed(_with_powers(_S**low / (1 - _S), j, z), (1 - sp.Abs(z),))]
    plain = Closed(sp.expand(sp.bernoulli(j + 1, high + 1) - sp.bernoulli(j + 1, low)) / (j + 1))
    if z == 1:
        return [plain]
    return _unless_zero(z - 1, _with_powers((_S**low - _S ** (high + 1)) / (1 - _S), j, z), [plain])


def shifted_gammas(expr: sp.Expr) -> sp.Expr:
    """Take whole numbers out of the arguments of gamma, so that quotients cancel."""

    def shifted(argument: sp.Expr) -> sp.Expr:
        argument = sp.expand(argument)
        steps = sp.floor(argument.as_coeff_Add()[0])
        rest = argument - steps
        if rest == 0 or abs(steps) > _LONGEST_RECURRENCE or not (rest.is_positive or rest.is_noninteger):
            return sp.gamma(argument)
        return sp.rf(rest, steps) * sp.gamma(rest)

    return expr.replace(sp.gamma, shifted)


def _is_count(k: sp.Expr) -> bool:
    return bool(k.is_Integer and 0 <= k <= _LONGEST_RECURRENCE)
