"""Theorems about matrices, sequences and functions. Many slips hold at the smallest sizes."""

from derivata.verify.soundness.cases import Theorem, over, theorem
from derivata.verify.soundness.parts import Parts

_SIZE = {"n": "integer [1, oo)"}
_SQUARE = "matrix(n, n)"


def _word(parts: Parts) -> str:
    """A random square matrix in A and B."""
    return parts.rng.choice(["A", "A.T", "(A*B)", f"(A + {parts.a}*B)", f"(A - {parts.b}*eye(n))", "(B.T*A)"])


def matrices(parts: Parts) -> list[Theorem]:
    a, k, tiny, m, w = parts.a, parts.k, parts.tiny, _word(parts), _word(parts)
    both = _SIZE | {"A": _SQUARE, "B": _SQUARE}
    vectors = _SIZE | {"x, y": "vector(n)"}
    symmetric = _SIZE | {"A": f"symmetric {_SQUARE}", "x": "vector(n)"}
    return [
        theorem(f"({m}*{w}).T == {w}.T*{m}.T", both, f"({a}*A*B).T == {a}*A.T*B.T"),
        theorem(f"trace({m}*{w}) == trace({w}*{m})", both, "trace(A*A*B*B) == trace(A*B*A*B)"),
        theorem(f"det({m}*{w}) == det({m})*det({w})", both),
        theorem(f"det({a}*A) == {a}**n*det(A)", both, f"det(-A)*{a} == -{a}*det(A)"),
        theorem(f"inv({a}*A*B) == inv(B)*inv(A)/{a}", both, f"inv({a}*A*B) == inv(A)*inv(B)/{a}"),
        theorem(
            f"(A + {a}*B)**2 == A**2 + {a}*(A*B + B*A) + {a}**2*B**2",
            both,
            f"(A + {a}*B)**2 == A**2 + 2*{a}*A*B + {a}**2*B**2",
        ),
        theorem(
            "2*det(A) == trace(A)**2 - trace(A**2)",
            {"n": "integer [2, 2]", "A": _SQUARE},
            over(n="integer [2, oo)"),
        ),
        theorem(f"Derivative({a}*x.T*A*x, x) == 2*{a}*A*x", symmetric, over(A=_SQUARE)),
        theorem(
            f"x.T*A*x + {a}*x.T*x >= 0",
            symmetric | {"A": f"positive semidefinite {_SQUARE}"},
            over(A=f"symmetric {_SQUARE}"),
            "x.T*A*x > 0",
        ),
        theorem(
            f"norm({a}*A*x) == {a}*norm(x)",
            symmetric | {"A": f"orthogonal {_SQUARE}"},
            f"det(A) + {a} == 1 + {a}",
        ),
        theorem(
            "dot(x, y)**2 <= dot(x, x)*dot(y, y)",
            vectors,
            f"(1 + {tiny})*dot(x, y)**2 <= dot(x, x)*dot(y, y)",
        ),
        theorem(f"norm(x + {a}*y) <= norm(x) + {a}*norm(y)", vectors, f"norm(x, 1) <= {k}*norm(x, oo)"),
    ]


def sequences(parts: Parts) -> list[Theorem]:
    a, b, k, tiny = parts.a, parts.b, parts.k, parts.tiny
    real = _SIZE | {"x": "sequence real", "y": "sequence real"}
    positive = _SIZE | {"x": "sequence positive"}
    term = parts.real("x[i]")
    step = (f"x[t+1] == {a}*x[t]",)
    return [
        theorem(
            f"Sum({a}*{term} + y[i], (i, 1, n)) == {a}*Sum({term}, (i, 1, n)) + Sum(y[i], (i, 1, n))", real
        ),
        theorem(
            f"Sum(x[i + {k}] - x[i + {k - 1}], (i, 1, n)) == x[n + {k}] - x[{k}]",
            real,
            f"Sum(x[i + {k}] - x[i + {k - 1}], (i, 1, n)) == x[{k + 1}] - x[{k}]",
        ),
        theorem(
            "Sum(x[i], (i, 1, n)) == Sum(x[n + 1 - i], (i, 1, n))",
            real,
            f"Sum(x[i], (i, 1, n)) == Sum(x[i], (i, 1, Min(n, {k * 4})))",
        ),
        theorem(
            "Sum(Sum(x[i]*y[j], (j, 1, i)), (i, 1, n)) == Sum(Sum(x[i]*y[j], (i, j, n)), (j, 1, n))",
            real,
            "Sum(Sum(x[i]*y[j], (j, 1, i)), (i, 1, n)) == Sum(Sum(x[i]*y[j], (i, 1, j)), (j, 1, n))",
        ),
        theorem(
            "Sum(x[i], (i, 1, n))**2 <= n*Sum(x[i]**2, (i, 1, n))",
            real,
            f"Sum(x[i], (i, 1, n))**2 <= {k * 3}*Sum(x[i]**2, (i, 1, n))",
        ),
        theorem(
            "Sum(x[i]**2, (i, 1, n)) <= Sum(x[i], (i, 1, n))**2", positive, over(x=f"sequence (-{tiny}, oo)")
        ),
        theorem(
            "Product(sqrt(x[i]), (i, 1, n)) == sqrt(Product(x[i], (i, 1, n)))",
            positive,
            over(x=f"sequence (-{tiny}, oo)"),
        ),
        theorem(f"log(Product({b}*x[i], (i, 1, n))) == n*log({b}) + Sum(log(x[i]), (i, 1, n))", positive),
        theorem(f"x[n] == {a}**n*x[0]", real, f"x[n] == {a}**n*Abs(x[0])", assume=step),
        theorem(
            "Sum(p[i]**2, (i, 1, n)) >= 1/n", _SIZE | {"p": "simplex(n)"}, "Sum(p[i]**2, (i, 1, n)) > 1/n"
        ),
    ]


def functions(parts: Parts) -> list[Theorem]:
    a, b, u, tiny = parts.a, parts.b, parts.u, parts.tiny
    two = {"f, g": "function(real)", "x": "real"}
    points = {"x, y": "real"}
    tangent = "f(x) + Derivative(f(x), x)*(y - x)"
    return [
        theorem(
            f"Derivative(f(x)*g({u}), x) == Derivative(f(x), x)*g({u}) + f(x)*Derivative(g({u}), x)", two
        ),
        theorem(
            f"Derivative(f({a}*x + {b}), x) == {a}*Subs(Derivative(f(t), t), t, {a}*x + {b})",
            two,
            f"f(g(x)) + {a} == g(f(x)) + {a}",
        ),
        theorem(
            f"Integral(Derivative(f(t), t), (t, {a}, x)) == f(x) - f({a})",
            two,
            "Integral(f(t), (t, 0, 2*x)) == x*(f(0) + 4*f(x) + f(2*x))/3",
        ),
        theorem(
            f"f(y) >= {tangent}",
            {"f": "convex function(real)"} | points,
            over(f="increasing function(real)"),
            f"f(y) >= {tangent} + {tiny}*(y - x)**2",
        ),
        theorem(
            f"f((x + {a}*y)/(1 + {a})) <= (f(x) + {a}*f(y))/(1 + {a})",
            {"f": "convex function(real)"} | points,
            "f((x + y)/2) < (f(x) + f(y))/2",
        ),
        theorem(
            f"f(y) <= {tangent} + {a}*(y - x)**2/2",
            {"f": f"smooth({a}) function(real)"} | points,
            over(f=f"smooth({a} + {tiny}) function(real)"),
        ),
        theorem(
            f"Abs(f(x) - f(y)) <= {a}*Abs(x - y)",
            {"f": f"lipschitz({a}) function(real)"} | points,
            over(f=f"lipschitz({a} + {tiny}) function(real)"),
        ),
        theorem(
            f"f(x) <= f(x + {a})",
            {"f": "increasing function(real)"} | points,
            over(f="positive function(real)"),
            f"f(x) + {tiny} <= f(x + {a})",
        ),
    ]
