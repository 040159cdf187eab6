"""A row of a table is a statement, then its hypotheses and definitions, with | between them."""

import pytest

from derivata.verify.judge.context import Context
from derivata.verify.judge.dispatch import judge
from derivata.verify.judge.verdict import decide
from derivata.verify.reading.claims import read_statements

SYMBOLS = {
    "n, m, k, i": "integer [1, oo)",
    "a, b, t": "real",
    "s, L, mu": "positive",
    "g": "[0, 1)",
    "A, B": "matrix(n, n)",
    "X": "matrix(m, n)",
    "Y": "matrix(n, m)",
    "S": "symmetric matrix(n, n)",
    "P, R": "positive definite matrix(n, n)",
    "W": "positive definite matrix(m, m)",
    "Q": "orthogonal matrix(n, n)",
    "M": "stochastic matrix(n, n)",
    "J": "matrix(2, 2)",
    "K": "matrix(3, 3)",
    "U": "complex orthogonal matrix(n, n)",
    "z": "complex vector(n)",
    "x, y, u, v": "vector(n)",
    "p, q": "simplex(n)",
    "c, d": "sequence real",
    "w": "sequence positive",
    "e": "sequence vector(n)",
    "f, h": "function(real)",
    "V": "function(vector(n))",
    "convex": "convex function(real)",
    "smooth": "smooth(L) function(vector(n))",
    "both": "convex smooth(L) function(vector(n))",
    "strong": "strongly_convex(mu) smooth(L) function(vector(n))",
    "steep": "lipschitz(L) function(vector(n))",
    "rising": "positive increasing concave function(positive)",
}


@pytest.fixture
def read():
    def statement_of(row):
        text, *rest = row.split(" | ")
        define = [each for each in rest if " = " in each]
        assume = [each for each in rest if " = " not in each]
        (statement,) = read_statements(text, SYMBOLS, define=define, assume=assume)
        return statement

    return statement_of


@pytest.fixture
def decision(read):
    return lambda row: decide(list(judge(read(row), Context("quick", seconds=600))))
