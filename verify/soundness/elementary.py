"""Theorems about numbers: identities, inequalities, claims under hypotheses, and the other forms."""

from derivata.verify.soundness.cases import Theorem, over, theorem
from derivata.verify.soundness.parts import Parts

_X, _XY, _N = {"x": "real"}, {"x, y": "real"}, {"n": "integer [0, oo)"}


def identities(parts: Parts) -> list[Theorem]:
    a, b, k, u, v, p, q, tiny = parts.a, parts.b, parts.k, parts.u, parts.v, parts.p, parts.q, parts.tiny
    nearly_positive = over(x=f"(-{tiny}, oo)")
    return [
        theorem(f"({u} + {v})**3 == {u}**3 + {v}**3 + 3*{u}*{v}*({u} + {v})", _XY),
        theorem(f"sin({u} + {v}) == sin({u})*cos({v}) + cos({u})*sin({v})", _XY),
        theorem(f"cosh({u})**2 - sinh({u})**2 == 1", {"x": "(-3, 3)"}),
        theorem(f"log({p}*{q}**{a}) == log({p}) + {a}*log({q})", _XY),
        theorem(f"1/{p} - 1/({p} + {q}) == {q}/({p}*({p} + {q}))", _XY),
        theorem(f"Max({u}, {v}) == ({u} + {v} + Abs({u} - {v}))/2", _XY),
        theorem(f"sqrt({a}*x**2) == sqrt({a})*x", {"x": "[0, oo)"}, nearly_positive),
        theorem(f"(x**2)**({k} + 1/2) == x**{2 * k + 1}", {"x": "positive"}, nearly_positive),
        theorem(f"asin(sin({a}*x)) == {a}*x", {"x": f"[0, pi/(2*{a})]"}, over(x=f"[0, pi/(2*{a}) + {tiny}]")),
        theorem(f"atan({a}*x) + atan(1/({a}*x)) == pi/2", {"x": "positive"}, nearly_positive),
        theorem(
            f"atan(x) + atan({a}) == atan((x + {a})/(1 - {a}*x))",
            {"x": f"(-oo, 1/{a})"},
            over(x=f"(-oo, 1/{a} + {tiny})"),
        ),
        theorem(f"log(exp(I*x/{a})) == I*x/{a}", {"x": f"(0, pi*{a}]"}, over(x=f"(0, pi*{a} + {tiny}]")),
        theorem(
            f"exp(log(z + {a})) == z + {a}", {"z": "complex"}, f"log(exp(z/{parts.big})) == z/{parts.big}"
        ),
        theorem(f"gamma(x + {k}) == RisingFactorial(x, {k})*gamma(x)", {"x": "positive"}),
        theorem(f"digamma({a}*x + 1) == digamma({a}*x) + 1/({a}*x)", {"x": "positive"}),
        theorem(f"erf({u}) + erfc({u}) == 1", _X),
        theorem(
            f"floor(x + {k}) == floor(x) + {k}",
            _X,
            f"floor(x + {tiny}) == floor(x)",
            "ceiling(x) == floor(x) + 1",
        ),
        theorem(f"binomial(n + 1, {k}) == binomial(n, {k}) + binomial(n, {k - 1})", _N),
        theorem(f"cos({k}*pi*n) == (-1)**({k}*n)", _N, over(n="[0, oo)")),
        theorem(f"({a}*x)**{b}*y**{b} == ({a}*x*y)**{b}", {"x, y": "positive"}),
    ]


def inequalities(parts: Parts) -> list[Theorem]:
    a, b, k, u, v, p, q, tiny = parts.a, parts.b, parts.k, parts.u, parts.v, parts.p, parts.q, parts.tiny
    return [
        theorem(f"2*{u}*{v} <= {u}**2 + {v}**2", _XY),
        theorem(f"2*{a}*x*y <= {a}**2*x**2 + y**2", _XY, f"(2 + {tiny})*{a}*x*y <= {a}**2*x**2 + y**2"),
        theorem(f"(x**2 - {a})**2 + {tiny} > 0", _X, f"(x**2 - {a})**2 > 0", f"(x**2 - {a})**2 >= {tiny}**2"),
        theorem(f"Abs({u} + {v}) <= Abs({u}) + Abs({v})", _XY),
        theorem(f"sqrt({p}*{q}) <= ({p} + {q})/2", _XY),
        theorem(
            f"exp({a}*x) >= 1 + {a}*x", _X, f"exp({a}*x) >= 1 + ({a} + {tiny})*x", f"exp({a}*x) > 1 + {a}*x"
        ),
        theorem(f"log({p}) <= {p} - 1", _X),
        theorem(f"log(1 + {a}*x) >= {a}*x - ({a}*x)**2/2", {"x": "[0, oo)"}, over(x=f"(-{tiny}, oo)")),
        theorem(f"sin({a}*x) <= {a}*x", {"x": "[0, oo)"}, over(x=f"[-{tiny}, oo)")),
        theorem(f"cos({a}*x) >= 1 - ({a}*x)**2/2", _X, f"cos({a}*x) >= 1 - ({a}*x)**2/(2 + {tiny})"),
        theorem("(1 + x)**n >= 1 + n*x", {"x": "[-1, oo)", "n": f"integer [{k}, oo)"}, over(x="real")),
        theorem(f"x**{k + 1} <= x**{k}", {"x": "[0, 1]"}, over(x=f"[0, 1 + {tiny}]")),
        theorem(f"log(x) <= {k}*x**(1/{k})", {"x": "positive"}, f"log(x) <= {k * 5} + x/10**40 - 1"),
        theorem(f"x + {a}**2/x >= 2*{a}", {"x": "positive"}, f"x + {a}**2/x >= 2*{a} + {tiny}"),
        theorem(
            f"{a}*sin(x) + {b}*cos(x) <= sqrt({a}**2 + {b}**2)",
            _X,
            f"{a}*sin(x) + {b}*cos(x) <= sqrt({a}**2 + {b}**2) - {tiny}",
        ),
        theorem(f"2**n >= n + 1 - {tiny}", _N, "2**n >= n**2"),
        theorem(f"tanh({p}) < 1 + {tiny}", _X),
    ]


def hypotheses(parts: Parts) -> list[Theorem]:
    a, b, k, u, tiny = parts.a, parts.b, parts.k, parts.u, parts.tiny
    positive = {"x, y": "positive"}
    return [
        theorem(
            f"x*y <= {a}**2/4", _XY, f"x*y < {a}**2/4", f"x*y <= {a}**2/4 - {tiny}", assume=(f"x + y == {a}",)
        ),
        theorem(
            f"x + y <= sqrt(2*{a})", _XY, f"x + y <= sqrt(2*{a}) - {tiny}", assume=(f"x**2 + y**2 == {a}",)
        ),
        theorem(f"x**{k} < y**{k}", positive, {"assume": ("x <= y",)}, assume=("x < y",)),
        theorem(f"{a}/y < {a}/x", positive, {"symbols": {"x, y": f"(-{tiny}, oo)"}}, assume=("x < y",)),
        theorem(
            "x == y", positive, {"symbols": {"x, y": f"(-{tiny}, oo)"}}, assume=(f"{a}*x**2 == {a}*y**2",)
        ),
        theorem(
            f"y == {b}",
            _XY,
            {"assume": (f"(x - {a})*(y - {b}) == 0",)},
            assume=(f"(x - {a})*(y - {b}) == 0", f"Ne(x, {a})"),
        ),
        theorem(f"Abs(x**2 - y**2) <= {tiny}*(Abs(x) + Abs(y))", _XY, assume=(f"Abs(x - y) <= {tiny}",)),
        theorem(f"y**2 + 2*y*{u} + {u}**2 == {b}**2", _XY, assume=(f"y + {u} == {b}",)),
        theorem(
            "sqrt(z**2) == z",
            {"z": "complex"},
            {"assume": ("re(z) >= 0",)},
            {"assume": (f"re(z) > -{tiny}",)},
            assume=("re(z) > 0",),
        ),
        theorem("log(x) + log(y) == log(s)", positive, assume=(f"x*y == {a}",), define=(f"s = {a}",)),
        theorem(f"f(x + 1) - f(x) == {a}*(2*x + 1)", _X, define=(f"f(t) = {a}*t**2 + {b}",)),
    ]


def forms(parts: Parts) -> list[Theorem]:
    a, b, k, p, tiny = parts.a, parts.b, parts.k, parts.p, parts.tiny
    positive, ends = {"x": "positive"}, "(x, -oo, oo)"
    return [
        theorem(f"x**2 + {tiny} != 0", _X, f"x**2 - {a} != 0", {"symbols": {"x": "complex"}}),
        theorem(f"exp(x) != x + 1 - {tiny}", _X, f"exp(x) != x + 1 + {tiny}"),
        theorem(
            f"Implies(x > {a}, x**2 > {a}**2)",
            _X,
            f"Implies(x >= {a}, x**2 > {a}**2)",
            f"Implies(x**2 > {parts.big}**2, x > {a})",
        ),
        theorem(f"Equivalent(Eq(x**2, {a}), Eq(x, sqrt({a})))", positive, over(x="real")),
        theorem(
            f"Equivalent(Abs(x - {a}) < {b}, And({a} - {b} < x, x < {a} + {b}))",
            _X,
            f"Equivalent(Abs(x - {a}) <= {b}, And({a} - {b} < x, x < {a} + {b}))",
        ),
        theorem(f"Integral(x**{k}*log(x), x) == x**{k + 1}*(log(x)/{k + 1} - 1/{k + 1}**2) + {a}", positive),
        theorem(
            f"Integral(Abs(x - {a}), x) == (x - {a})**2/2", {"x": f"({a}, oo)"}, over(x=f"({a} - {tiny}, oo)")
        ),
        theorem(
            f"Proportional(exp(-(x - y)**2/{a}), exp((2*x*y - x**2)/{a}), x)",
            _XY,
            f"Proportional(exp(-(x - y)**2/{a}), exp((2*x*y - x**2)/({a} + {tiny})), x)",
        ),
        theorem(
            f"SameUpToConstant(log({a}*{p}), log({p}) + y, x)",
            _XY,
            f"SameUpToConstant(log({a}*{p}), log({p}) + {tiny}*x*y, x)",
        ),
        theorem(
            f"sqrt(x**2 + {a}*x) ~ x",
            positive,
            f"sqrt((1 + {tiny})*x**2 + {a}*x) ~ x",
            f"exp(x + {tiny}) ~ exp(x)",
            limit="x -> oo",
        ),
        theorem(f"Approx(sqrt({k**2} + 1/10**6), {k}.000)", {}, f"Approx(sqrt({k**2} + 1/10), {k}.000)"),
        theorem(f"Minimum({a}*x**2 - 2*y*x, {ends}) == -y**2/{a}", {"y": "real"}),
        theorem(f"ArgMin((x - y)**2, (x, 0, {a})) == y", {"y": f"[0, {a}]"}, over(y=f"[0, {a} + {tiny}]")),
        theorem(
            f"Maximum(x*({a} - x), (x, 0, y)) == {a}**2/4",
            {"y": f"[{a}/2, oo)"},
            over(y=f"[{a}/2 - {tiny}, oo)"),
        ),
    ]
