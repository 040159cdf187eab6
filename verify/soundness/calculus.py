"""Theorems of calculus. Their slips are those of an answer that holds only for generic parameters."""

import sympy as sp

from derivata.verify.soundness.cases import Theorem, over, theorem
from derivata.verify.soundness.parts import Parts

_X, _POSITIVE, _N = {"x": "real"}, {"x": "positive"}, {"n": "integer [1, oo)"}


def _derivative(text: str, x: str) -> str:
    """Of a formula that `Parts` wrote, so no text of a user's is evaluated."""
    return f"({sp.sympify(text).diff(sp.Symbol(x))})"


def derivatives(parts: Parts) -> list[Theorem]:
    a, k, u, p, tiny = parts.a, parts.k, parts.u, parts.p, parts.tiny
    du, dp = _derivative(u, "x"), _derivative(p, "x")
    return [
        theorem(f"Derivative({u}*{p}, x) == {du}*{p} + {u}*{dp}", _X),
        theorem(f"Derivative({u}/{p}, x) == ({du}*{p} - {u}*{dp})/{p}**2", _X),
        theorem(f"Derivative({p}**{a}, x) == {a}*{p}**({a} - 1)*{dp}", _X),
        theorem(f"Derivative(erf({u}), x) == 2*exp(-{u}**2)*{du}/sqrt(pi)", {"x": "(-2, 2)"}),
        theorem(f"Derivative(Abs(x - {a}), x) == 1", {"x": f"({a}, oo)"}, over(x=f"({a} - {tiny}, oo)")),
        theorem(
            f"Derivative(acos(cos(x/{a})), x) == 1/{a}",
            {"x": f"(0, pi*{a})"},
            over(x=f"(0, pi*{a} + {tiny})"),
        ),
        theorem(f"Derivative(Max(x, {a})**2, x) == 2*x", {"x": f"({a}, oo)"}, over(x=f"({a} - {tiny}, oo)")),
        theorem(f"Derivative(exp({a}*x), (x, {k})) == {a}**{k}*exp({a}*x)", _X),
        theorem(f"Derivative(sin(x*y)*{p}, x, y) == Derivative(x*cos(x*y)*{p}, x)", {"x, y": "real"}),
    ]


def integrals(parts: Parts) -> list[Theorem]:
    a, b, k, m, tiny = parts.a, parts.b, parts.k, parts.m, parts.tiny
    f = parts.real("t")
    return [
        theorem(
            f"Integral({_derivative(f, 't')}, (t, 0, x)) == Subs({f}, t, x) - Subs({f}, t, 0)",
            {"x": "(-5, 5)"},
        ),
        theorem(
            f"Integral(t**{k}*exp(-x*t), (t, 0, oo)) == factorial({k})/x**{k + 1}",
            _POSITIVE,
            over(x=f"(-{tiny}, oo)"),
        ),
        theorem(
            f"Integral(t**(x - {a}), (t, 0, 1)) == 1/(x - {a} + 1)",
            {"x": f"({a} - 1, oo)"},
            over(x=f"({a} - 1 - {tiny}, oo)"),
        ),
        theorem(
            f"Integral({a}/t**x, (t, 1, oo)) == {a}/(x - 1)", {"x": "(1, oo)"}, over(x=f"(1 - {tiny}, oo)")
        ),
        theorem(f"Integral(exp(-{a}*(t - x)**2), (t, -oo, oo)) == sqrt(pi/{a})", _X),
        theorem(
            f"Integral({a}/(x**2 + t**2), (t, 0, oo)) == pi*{a}/(2*x)", _POSITIVE, over(x=f"(-{tiny}, oo)")
        ),
        theorem(
            f"Integral(Abs(t - x), (t, 0, {a})) == (x**2 + ({a} - x)**2)/2",
            {"x": f"[0, {a}]"},
            over(x=f"[0, {a} + {tiny}]"),
        ),
        theorem(
            f"Integral(cos(n*t)*cos({k}*t), (t, 0, pi)) == 0",
            {"n": f"integer [{k + 1}, oo)"},
            over(n="integer [1, oo)"),
        ),
        theorem(f"Integral(1/t**2, (t, x, {a})) == 1/x - 1/{a}", _POSITIVE, over(x=f"(-{tiny}, oo)")),
        theorem(f"Integral(t**{m}*s, (t, 0, s), (s, 0, x)) == x**{m + 3}/{(m + 1) * (m + 3)}", _X),
        theorem(f"Integral(exp(-{a}*t)*sin({b}*t), (t, 0, oo)) == {b}/({a}**2 + {b}**2)"),
    ]


def series(parts: Parts) -> list[Theorem]:
    a, k, m, tiny = parts.a, parts.k, parts.m, parts.tiny
    f = parts.real("j")
    return [
        theorem(
            f"Sum(Subs({f}, j, i + 1) - Subs({f}, j, i), (i, 1, n)) == Subs({f}, j, n + 1) - Subs({f}, j, 1)",
            _N,
        ),
        theorem(f"Sum({a}*i + {k}, (i, 1, n)) == {a}*n*(n + 1)/2 + {k}*n", _N),
        theorem(f"Sum(1/((i + {a})*(i + {a} + 1)), (i, 0, n - 1)) == 1/{a} - 1/(n + {a})", _N),
        theorem(f"Sum(binomial(n, i)*{a}**i, (i, 0, n)) == (1 + {a})**n", _N),
        theorem(
            f"Sum((-1)**i*binomial(n, i)*i**{m}, (i, 0, n)) == 0",
            {"n": f"integer [{m + 1}, oo)"},
            over(n=f"integer [{m}, oo)"),
        ),
        theorem(
            f"Sum((x/{a})**i, (i, 0, oo)) == {a}/({a} - x)",
            {"x": f"(-{a}, {a})"},
            over(x=f"[-{a}, {a})"),
            over(x=f"(-{a}, {a} + {tiny})"),
        ),
        theorem(f"Sum(({a}*x)**i/factorial(i), (i, 0, oo)) == exp({a}*x)", _X),
        theorem(f"Sum({a}/i**x, (i, 1, oo)) == {a}*zeta(x)", {"x": "(1, oo)"}, over(x=f"(1 - {tiny}, oo)")),
        theorem(
            f"Sum(Abs(i - {k * 9}), (i, 1, n)) == n*({k * 18} - n - 1)/2",
            {"n": f"integer [1, {k * 9}]"},
            over(n="integer [1, oo)"),
        ),
        theorem(f"Product(1 + 1/(i + {a}), (i, 0, n - 1)) == (n + {a})/{a}", _N),
        theorem(
            "Product(sqrt(x - i), (i, 1, 2)) == sqrt((x - 1)*(x - 2))",
            {"x": "[1, oo)"},
            over(x=f"[1 - {tiny}, oo)"),
        ),
        theorem(f"Sum(1/i**{k}, (i, 1, n)) <= 2 - 1/n", _N, f"Sum(1/i, (i, 1, n)) <= {k * 5}"),
    ]


def limits(parts: Parts) -> list[Theorem]:
    a, b, k, tiny = parts.a, parts.b, parts.k, parts.tiny
    return [
        theorem(f"Limit((1 + x/t)**({a}*t), t, oo) == exp({a}*x)", _X),
        theorem(f"Limit(sin({a}*t*x)/t, t, 0) == {a}*x", _X),
        theorem(
            f"Limit((x/{a})**t, t, oo) == 0",
            {"x": f"(0, {a})"},
            over(x=f"(0, {a}]"),
            over(x=f"(0, {a} + {tiny})"),
        ),
        theorem(
            f"Limit((x**t + {a}**t)**(1/t), t, oo) == x", {"x": f"[{a}, oo)"}, over(x=f"({a} - {tiny}, oo)")
        ),
        theorem(
            f"Limit(((x - {a})*t + {b})/((x - {a})*t + 2*{b}), t, oo) == 1",
            {"x": f"({a}, oo)"},
            over(x="real"),
        ),
        theorem(f"Limit(t**x*log(t)**{k}, t, 0) == 0", _POSITIVE, over(x="[0, oo)")),
        theorem(f"Limit(atan((x - {a})*t), t, oo) == pi/2", {"x": f"({a}, oo)"}, over(x=f"[{a}, oo)")),
        theorem(f"Limit(sqrt(t**2 + x*t) - t + {b}, t, oo) == x/2 + {b}", _X),
        theorem(f"Limit(sin(t)/t**{a}, t, oo) == 0", {}, f"Limit({tiny}*sin(t) + 1/t, t, oo) == 0"),
        theorem(f"Limit(t**{k}*exp(-{tiny}*t), t, oo) == 0", {}, f"Limit(t**{tiny}/log(t)**{k}, t, oo) == 0"),
        theorem(
            f"Limit(Abs(t)/t + {a}, t, 0, '+') == 1 + {a}",
            {},
            f"Limit(Abs(t)/t + {a}, t, 0, '+-') == 1 + {a}",
        ),
    ]


def orders(parts: Parts) -> list[Theorem]:
    a, k, tiny = parts.a, parts.k, parts.tiny
    near, far = "x -> 0", "x -> oo"
    return [
        theorem(
            f"exp({a}*x) == 1 + {a}*x + O(x**2)",
            _X,
            f"exp({a}*x) == 1 + ({a} + {tiny})*x + O(x**2)",
            f"exp({a}*x) == 1 + {a}*x + o(x**2)",
            limit=near,
        ),
        theorem(
            f"sin({a}*x) == {a}*x + O(x**3)",
            _POSITIVE,
            f"sin({a}*x) == {a}*x + O(x**(3 + {tiny}))",
            limit=near,
        ),
        theorem(
            "(1 + x)**s == 1 + s*x + o(x)",
            {"x": "(-1, 1)", "s": "real"},
            "(1 + x)**s == 1 + Abs(s)*x + o(x)",
            limit=near,
        ),
        theorem(
            f"x**s == O(x**{a})", {"x": "positive", "s": f"(0, {a}]"}, over(s=f"(0, {a} + {tiny}]"), limit=far
        ),
        theorem(f"log(x)**{k} == o(x**{tiny})", _POSITIVE, f"x*log(x)**{tiny} == O(x)", limit=far),
        theorem(
            f"log(x + {a}) == log(x) + {a}/x + O(1/x**2)",
            _POSITIVE,
            f"log(x + {a}) == log(x) + {a}/x + O(1/x**3)",
            limit=far,
        ),
        theorem(f"x*sin({a}*x) == O(x)", _POSITIVE, f"x*sin({a}*x) == o(x)", limit=far),
        theorem(
            "loggamma(x) == (x - 1/2)*log(x) - x + log(2*pi)/2 + O(1/x)",
            _POSITIVE,
            f"loggamma(x) == (x - 1/2)*log(x) - x + log(2*pi + {tiny})/2 + O(1/x)",
            limit=far,
        ),
    ]
