"""Formal derivatives of terms.

The result is the derivative wherever each function that the variable passes through is smooth. It is so
along a branch cut too, since every formula takes the same side of the cut as its function does.
"""

from collections.abc import Callable

import sympy as sp

from derivata.verify.judge.prove.terms.calls import (
    HALF,
    ONE,
    ZERO,
    F,
    OutOfScope,
    Term,
    body_at,
    depends,
    head,
    power,
    quotient,
    sqrt,
)
from derivata.verify.judge.prove.terms.conditions import Zero
from derivata.verify.judge.prove.terms.rational import cancelled, whole_gap
from derivata.verify.judge.work import remembered, spend

PI = sp.pi


def _delta(angle: Term, m: Term) -> Term:
    return sqrt(1 - m * F.sin(angle) ** 2)


def _unless_constant(degree: Term, slope: Term) -> Term:
    return F.If(Zero(degree), 0, slope)


# In the last argument, but for those in `_IN_OTHERS`.
_IN_LAST: dict[str, Callable[..., Term]] = {
    "exp": F.exp,
    "log": lambda z: quotient(ONE, z),
    "sin": F.cos,
    "cos": lambda z: -F.sin(z),
    "sinh": F.cosh,
    "cosh": F.sinh,
    "tanh": lambda z: 1 / F.cosh(z) ** 2,
    "sinc": lambda z: quotient(F.cos(z) - F.sinc(z), z),
    "asin": lambda z: power(1 - z**2, -HALF),
    "acos": lambda z: -power(1 - z**2, -HALF),
    "atan": lambda z: quotient(ONE, 1 + z**2),
    "acot": lambda z: quotient(-ONE, 1 + z**2),
    "asinh": lambda z: power(1 + z**2, -HALF),
    "acosh": lambda z: power(z - 1, -HALF) * power(z + 1, -HALF),
    "atanh": lambda z: quotient(ONE, 1 - z**2),
    "acoth": lambda z: quotient(ONE, 1 - z**2),
    "power": lambda b, e: power(b, e) * F.log(b),
    "atan2": lambda y, x: quotient(-y, x**2 + y**2),
    "erf": lambda z: 2 * F.exp(-(z**2)) / sqrt(PI),
    "erfc": lambda z: -2 * F.exp(-(z**2)) / sqrt(PI),
    "erfi": lambda z: 2 * F.exp(z**2) / sqrt(PI),
    "erfinv": lambda z: sqrt(PI) * F.exp(F.erfinv(z) ** 2) / 2,
    "erfcinv": lambda z: -sqrt(PI) * F.exp(F.erfcinv(z) ** 2) / 2,
    "fresnels": lambda z: F.sin(PI * z**2 / 2),
    "fresnelc": lambda z: F.cos(PI * z**2 / 2),
    "Ei": lambda z: quotient(F.exp(z), z),
    "li": lambda z: 1 / F.log(z),
    "Si": lambda z: quotient(F.sin(z), z),
    "Ci": lambda z: quotient(F.cos(z), z),
    "Shi": lambda z: quotient(F.sinh(z), z),
    "Chi": lambda z: quotient(F.cosh(z), z),
    "expint": lambda n, z: -F.expint(n - 1, z),
    "uppergamma": lambda s, z: -power(z, s - 1) * F.exp(-z),
    "lowergamma": lambda s, z: power(z, s - 1) * F.exp(-z),
    "betainc": lambda a, b, low, z: power(z, a - 1) * power(1 - z, b - 1),
    "gamma": lambda z: F.gamma(z) * F.digamma(z),
    "rgamma": lambda z: -F.rgamma(z) * F.digamma(z),
    "loggamma": F.digamma,
    "digamma": lambda z: F.zeta(2, z),
    "polygamma": lambda m, z: F.polygamma(m + 1, z),
    "beta": lambda a, b: F.beta(a, b) * (F.digamma(b) - F.digamma(a + b)),
    "zeta": lambda s, a: F.If(Zero(s), -1, -s * F.zeta(s + 1, a)),
    "bernoulli": lambda n, x: _unless_constant(n, n * F.bernoulli(n - 1, x)),
    "polylog": lambda s, z: quotient(F.polylog(s - 1, z), z),
    "besselj": lambda n, z: (F.besselj(n - 1, z) - F.besselj(n + 1, z)) / 2,
    "bessely": lambda n, z: (F.bessely(n - 1, z) - F.bessely(n + 1, z)) / 2,
    "besseli": lambda n, z: (F.besseli(n - 1, z) + F.besseli(n + 1, z)) / 2,
    "besselk": lambda n, z: -(F.besselk(n - 1, z) + F.besselk(n + 1, z)) / 2,
    "regularised_0f1": lambda b, z: F.regularised_0f1(b + 1, z),
    "airyai": F.airyaiprime,
    "airybi": F.airybiprime,
    "airyaiprime": lambda z: z * F.airyai(z),
    "airybiprime": lambda z: z * F.airybi(z),
    "elliptic_k": lambda m: quotient(F.elliptic_e(m) - (1 - m) * F.elliptic_k(m), 2 * m * (1 - m)),
    "elliptic_e": lambda m: quotient(F.elliptic_e(m) - F.elliptic_k(m), 2 * m),
    "incomplete_e": lambda z, m: quotient(F.incomplete_e(z, m) - F.elliptic_f(z, m), 2 * m),
    "chebyshevt": lambda n, x: n * F.chebyshevu(n - 1, x),
    "chebyshevu": lambda n, x: quotient((n + 1) * F.chebyshevt(n + 1, x) - x * F.chebyshevu(n, x), x**2 - 1),
    "legendre": lambda n, x: quotient(n * (x * F.legendre(n, x) - F.legendre(n - 1, x)), x**2 - 1),
    "hermite": lambda n, x: _unless_constant(n, 2 * n * F.hermite(n - 1, x)),
    "assoc_laguerre": lambda n, a, x: _unless_constant(n, -F.assoc_laguerre(n - 1, a + 1, x)),
    "gegenbauer": lambda n, a, x: _unless_constant(n, 2 * a * F.gegenbauer(n - 1, a + 1, x)),
    "jacobi": lambda n, a, b, x: _unless_constant(n, (n + a + b + 1) * F.jacobi(n - 1, a + 1, b + 1, x) / 2),
    # Of real arguments, and away from their kinks and jumps.
    "Abs": F.sign,
    "sign": lambda x: ZERO,
    "Max": lambda a, b: (1 + F.sign(b - a)) / 2,
}
_IN_OTHERS: dict[tuple[str, int], Callable[..., Term]] = {
    ("power", 0): lambda b, e: e * power(b, e - 1),
    ("atan2", 0): lambda y, x: quotient(x, x**2 + y**2),
    ("Max", 0): lambda a, b: (1 + F.sign(a - b)) / 2,
    ("LambertW", 0): lambda z, k: F.exp(-F.LambertW(z, k)) / (1 + F.LambertW(z, k)),
    ("beta", 0): lambda a, b: F.beta(a, b) * (F.digamma(a) - F.digamma(a + b)),
    ("elliptic_f", 0): lambda z, m: 1 / _delta(z, m),
    ("incomplete_e", 0): _delta,
    ("incomplete_pi", 1): lambda n, z, m: quotient(1 / _delta(z, m), 1 - n * F.sin(z) ** 2),
}


@remembered
def derivative(term: Term, x: sp.Symbol) -> Term:
    if not depends(term, x):
        return ZERO
    if term == x:
        return ONE
    spend(150 * len(term.args))
    args, name = term.args, head(term)
    if term.is_Add:
        return sp.Add(*[derivative(part, x) for part in args])
    if term.is_Mul:
        varying = [place for place, part in enumerate(args) if depends(part, x)]
        return sp.Add(*[sp.Mul(*args[:i], derivative(args[i], x), *args[i + 1 :]) for i in varying])
    if term.is_Pow:
        return term.exp * term.base ** (term.exp - 1) * derivative(term.base, x)
    if name == "log" and head(args[0]) == "Abs":
        return derivative(F.log(*args[0].args), x)
    if name in _WHOLE:
        return _WHOLE[name](term, x)
    varying = [place for place, part in enumerate(args) if depends(part, x)]
    return sp.Add(*[_partial(name, place, args) * derivative(args[place], x) for place in varying])


def _partial(name: str, place: int, args: tuple[Term, ...]) -> Term:
    formula = _IN_LAST.get(name) if place == len(args) - 1 else _IN_OTHERS.get((name, place))
    if formula is None:
        raise OutOfScope(f"the derivative of {name} is not known")
    return formula(*args)


def _constant(x: sp.Symbol, *terms: Term) -> None:
    if any(depends(term, x) for term in terms):
        raise OutOfScope("a parameter varies")


def _of_branches(term: Term, x: sp.Symbol) -> Term:
    test, first, second = term.args
    return F.If(test, derivative(first, x), derivative(second, x))


def _of_sum(term: Term, x: sp.Symbol) -> Term:
    body, index, low, high = term.args
    _constant(x, low, high)
    if low.is_infinite or high.is_infinite:
        raise OutOfScope("a series is not differentiated term by term")
    return F.Sum(derivative(body, x), index, low, high)


def _of_integral(term: Term, x: sp.Symbol) -> Term:
    """Leibniz's rule. The caller shows that the integrand is smooth on the whole range."""
    body, variable, low, high = term.args
    ends = [
        way * body_at(term, end) * derivative(end, x)
        for way, end in ((1, high), (-1, low))
        if depends(end, x)
    ]
    return sp.Add(*ends, F.Integral(derivative(body, x), variable, low, high) if depends(body, x) else ZERO)


def _of_derivative(term: Term, x: sp.Symbol) -> Term:
    body, variable, point, order = term.args
    _constant(x, body, order)
    return F.Derivative(body, variable, point, order + 1) * derivative(point, x)


def _of_hypergeometric(term: Term, x: sp.Symbol) -> Term:
    upper, lower, z = term.args
    _constant(x, upper, lower)
    if any(a == 0 for a in upper.args):
        return ZERO
    for a, b in ((a, b) for a in upper.args for b in lower.args if whole_gap(b, a) == 1 and z != 0):
        # Such a function is an incomplete integral of the one without that pair of parameters.
        rest = (F.List(*_without(group.args, each)) for group, each in ((upper, a), (lower, b)))
        return a * (F.hyper(*rest, z) - term) * cancelled(quotient(derivative(z, x), z))
    slope = quotient(sp.Mul(*upper.args), sp.Mul(*lower.args)) * derivative(z, x)
    return slope * F.hyper(*(F.List(*(each + 1 for each in group.args)) for group in (upper, lower)), z)


def _without(terms: tuple[Term, ...], one: Term) -> tuple[Term, ...]:
    return terms[: terms.index(one)] + terms[terms.index(one) + 1 :]


def _of_appell(term: Term, x: sp.Symbol) -> Term:
    """Euler's integral makes F1(a; b, b'; a + 1; u, v) an incomplete integral, if u / v is constant."""
    a, first, second, c, u, v = term.args
    _constant(x, a, first, second, c, cancelled(quotient(u, v)))
    if whole_gap(c, a) != 1:
        raise OutOfScope("the derivative of this Appell function is not known")
    return (
        a * (power(1 - u, -first) * power(1 - v, -second) - term) * cancelled(quotient(derivative(u, x), u))
    )


_WHOLE: dict[str, Callable[[Term, sp.Symbol], Term]] = {
    "If": _of_branches,
    "Sum": _of_sum,
    "Integral": _of_integral,
    "Derivative": _of_derivative,
    "hyper": _of_hypergeometric,
    "appellf1": _of_appell,
}
