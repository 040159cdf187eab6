"""Theorems about random variables, of named laws and of every law."""

from derivata.verify.soundness.cases import Theorem, over, theorem
from derivata.verify.soundness.parts import Parts

_REAL, _POSITIVE, _SIZE = {"t": "real"}, {"t": "positive"}, {"n": "integer [1, oo)"}


def _with_moments(parts: Parts) -> tuple[str, str, str]:
    """A law, its mean and its variance."""
    a, b, k, p = parts.a, parts.b, parts.k, f"({parts.a}/({parts.a} + {parts.b}))"
    return parts.rng.choice(
        [
            (f"Normal({a}, {b})", a, f"{b}**2"),
            (f"Uniform(-{a}, {b})", f"({b} - {a})/2", f"({a} + {b})**2/12"),
            (f"Beta({a}, {b})", p, f"{p}*(1 - {p})/({a} + {b} + 1)"),
            (f"Gamma({a}, {b})", f"{a}*{b}", f"{a}*{b}**2"),
            (f"Gumbel({a}, {b})", f"{a} + {b}*EulerGamma", f"(pi*{b})**2/6"),
            (f"Laplace({a}, {b})", a, f"2*{b}**2"),
            (f"LogNormal({a}, 1)", f"exp({a} + 1/2)", f"(E - 1)*exp(2*{a} + 1)"),
            (f"StudentT({a} + 2)", "0", f"({a} + 2)/{a}"),
            (f"ChiSquared({a})", a, f"2*{a}"),
            (f"Pareto({b}, {a} + 2)", f"{b}*({a} + 2)/({a} + 1)", f"{b}**2*({a} + 2)/({a}*({a} + 1)**2)"),
            (f"InverseGamma({a} + 2, {b})", f"{b}/({a} + 1)", f"{b}**2/({a}*({a} + 1)**2)"),
            (f"Binomial({k * 5}, {p})", f"{k * 5}*{p}", f"{k * 5}*{p}*(1 - {p})"),
            (f"Poisson({a})", a, a),
            (f"Geometric({p})", f"1/{p}", f"(1 - {p})/{p}**2"),
        ]
    )


def expectations(parts: Parts) -> list[Theorem]:
    a, b, k, tiny = parts.a, parts.b, parts.k, parts.tiny
    law, mean, variance = _with_moments(parts)
    normal, uniform = {"X, Y": "Normal(0, 1)"}, {"X, Y": "Uniform(0, 1)"}
    return [
        theorem(f"E((X - t)**2) == {variance} + ({mean} - t)**2", _REAL, random={"X": law}),
        theorem(f"Var(t*X - Y) == (t**2 + 1)*{variance}", _REAL, random={"X, Y": law}),
        theorem(
            f"Var(Sum(X[i], (i, 1, n))) == n*{variance}",
            _SIZE,
            f"Var(Sum(X[i], (i, 1, n))) == n**2*{variance}",
            random={"X": f"iid {law}"},
        ),
        theorem(
            f"E(exp(t*X)) == (1 - {b}*t)**(-{k})",
            {"t": f"(-oo, 1/{b})"},
            over(t=f"(-oo, 1/{b} + {tiny})"),
            random={"X": f"Gamma({k}, {b})"},
        ),
        theorem(
            "E(X) == t/(t - 1)", {"t": "(1, oo)"}, over(t=f"(1 - {tiny}, oo)"), random={"X": "Pareto(1, t)"}
        ),
        theorem("E(X) == 0", {"t": "(1, oo)"}, over(t="[1, oo)"), random={"X": "StudentT(t)"}),
        theorem(
            "E(X*sqrt(V)) == 0",
            {"t": "(1/2, oo)"},
            over(t="[1/2, oo)"),
            random={"X": "Normal(0, 1)", "V": f"InverseGamma(t, {a})"},
        ),
        theorem(
            f"P(X > t) == exp(-{a}*t)", _POSITIVE, over(t=f"(-{tiny}, oo)"), random={"X": f"Exponential({a})"}
        ),
        theorem("P(X + Y < t) == t**2/2", {"t": "[0, 1]"}, over(t=f"[0, 1 + {tiny}]"), random=uniform),
        theorem(f"P({a}*X + {b}*Y > t) == erfc(t/sqrt(2*({a}**2 + {b}**2)))/2", _REAL, random=normal),
        theorem(f"E(Max(X, Y) + {a}) == 1/sqrt(pi) + {a}", random=normal),
        theorem(
            "P(X > t) <= exp(-t**2/2)",
            _POSITIVE,
            f"P(X > t) <= {parts.big}*exp(-t**2*(1/2 + 1/100))",
            random=normal,
        ),
        theorem(
            f"P(X >= t) == (1/(1 + {a}))**(t - 1)",
            {"t": "integer [1, oo)"},
            over(t="integer [0, oo)"),
            over(t="[1, oo)"),
            random={"X": f"Geometric({a}/(1 + {a}))"},
        ),
        theorem(f"Var(X) == t*{b} + t*{b}**2", _POSITIVE, random={"L": f"Gamma(t, {b})", "X": "Poisson(L)"}),
        theorem(
            f"Var(E(M, X)) == t**4/(t**2 + {a}**2)",
            _POSITIVE,
            random={"M": "Normal(0, t)", "X": f"Normal(M, {a})"},
        ),
        theorem(
            "E(x.T*A*x) == trace(A*S) + m.T*A*m",
            _SIZE | {"A": "matrix(n, n)", "S": "positive definite matrix(n, n)", "m": "vector(n)"},
            "Var(x.T*A*x) == 2*trace(A*S*A*S) + 4*m.T*A*S*A*m",
            random={"x": "MultivariateNormal(m, S)"},
        ),
    ]


def laws(parts: Parts) -> list[Theorem]:
    a, b, tiny = parts.a, parts.b, parts.tiny
    one, apart, joint = {"X": "any"}, {"X, Y": "any"}, {"X, Y": "joint"}
    dependent = {"random": joint}
    return [
        theorem(f"Var({a}*X + t) == {a}**2*Var(X)", _REAL, random=one),
        theorem(f"Var(X + {a}*Y) == Var(X) + {a}**2*Var(Y)", {}, dependent, random=apart),
        theorem(f"E(X**{parts.m}*Y) == E(X**{parts.m})*E(Y)", {}, dependent, random=apart),
        theorem(
            "Cov(X, Y)**2 <= Var(X)*Var(Y)", {}, f"(1 + {tiny})*Cov(X, Y)**2 <= Var(X)*Var(Y)", random=joint
        ),
        theorem(
            "Var(X) == E(Var(X, Y)) + Var(E(X, Y))",
            {},
            "Var(X) == Var(E(X, Y))",
            "E(X*E(X, Y)) == E(X**2)",
            random=joint,
        ),
        theorem(
            "P(X >= t) <= E(X)/t",
            _POSITIVE,
            "P(X >= t) < E(X)/t",
            {"random": {"X": f"any [-{tiny}, oo)"}},
            random={"X": "any [0, oo)"},
        ),
        theorem(
            "P(Abs(X - E(X)) >= t) <= Var(X)/t**2",
            _POSITIVE,
            f"P(Abs(X - E(X)) >= t) <= Var(X)/((1 + {tiny})*t**2)",
            random=one,
        ),
        theorem(
            f"Var(X) <= ({a} + {b})**2/4",
            {},
            f"Var(X) <= ({a} + {b})**2/4 - {tiny}",
            random={"X": f"any [-{a}, {b}]"},
        ),
        theorem(
            "E(X**3) >= E(X)**3", {}, {"random": {"X": f"any (-{tiny}, oo)"}}, random={"X": "any positive"}
        ),
        theorem(
            f"E((X + t)**2) == {a} + t**2",
            _REAL,
            f"E(X**3) + {a} == {a}",
            random=one,
            assume=("E(X) == 0", f"Var(X) == {a}"),
        ),
        theorem(
            "E(Sum(X[i], (i, 1, n))**2) == n*Var(X[1]) + n**2*E(X[1])**2",
            _SIZE,
            "E(Sum(X[i], (i, 1, n))**2) == n*E(X[1]**2)",
            random={"X": "iid any"},
        ),
    ]
