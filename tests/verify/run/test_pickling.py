"""An expression reaches a worker exactly as it was written."""

import pickle
from functools import partial

import pytest
import sympy as sp

from derivata.verify.reading.claims import read_statements
from derivata.verify.run.pickling import Deferred, dumps
from derivata.verify.run.pool import run_jobs

WRITTEN = [
    "x/x + 0*x + (1 + 1)",
    "9^9^9^9",
    "sqrt(x^2) + log(exp(x)) + Abs(-1) + sin(0)",
    "Max(x, x, 1, 2) + Min(3, 4)",
    "Piecewise((1, And(x < 1, 1 < 2)), (1, Or(x > 2, x > 2)), (3, True))",
    "Integral(1, (t, 0, x)) + Sum(k, (k, 1, 3)) + Product(1, (k, 1, 2))",
    "Derivative(x*x, x) + Limit(sin(t)/t, t, 0) + Subs(t + t, t, 2)",
    "hyper((1, 1), (1,), x)",
]
x = sp.Symbol("x", positive=True)
A = sp.MatrixSymbol("A", 2, 2)
BUILT = [
    x + sp.Dummy("k", integer=True) + sp.Float("0.1", 40) + sp.pi + sp.Rational(2, 3) + sp.oo * x,
    sp.Function("f", real=True)(x).diff(x),
    sp.IndexedBase("a", positive=True)[x],
    sp.IndexedBase("b"),
    sp.ImmutableMatrix([[x, 1], [0, sp.S.Half]]),
    sp.Trace(A.T * A.I),
    sp.Lambda(x, x**2),
    sp.Interval.open(0, 1) | sp.FiniteSet(2),
    sp.Poly(x**2 + 1),
    sp.CRootOf(x**5 + x + 3, 0),
]


def outline(expr):
    facts = expr.assumptions0 if expr.is_symbol else None
    return type(expr).__name__, [outline(arg) for arg in expr.args] or str(expr), facts


def test_expressions_go_to_a_worker_and_back_unchanged():
    sent = [read_statements(f"{text} = 0", {"x": "real"})[0].left for text in WRITTEN] + BUILT
    jobs = [partial(lambda expr: (expr, outline(expr)), expr) for expr in sent]
    for expr, (returned, seen) in zip(sent, run_jobs(jobs, workers=1, seconds=60), strict=True):
        assert outline(expr) == seen == outline(returned)
        assert (returned, hash(returned)) == (expr, hash(expr))


@pytest.mark.parametrize("base", [sp.Expr, sp.Symbol])
def test_a_new_class_of_node_keeps_its_attributes(base):
    class Tagged(base):
        pass

    node = Tagged("u")
    node.shape = (2, x)
    assert pickle.loads(dumps(node)).shape == (2, x)


def test_assumptions_still_answer():
    assert pickle.loads(dumps(x + sp.IndexedBase("a", positive=True)[1])).is_positive


def test_a_deferred_function_arrives_as_itself():
    assert Deferred("sympy:sqrt")(4) == 2
    assert pickle.loads(dumps(Deferred("sympy:sqrt"))) is sp.sqrt
