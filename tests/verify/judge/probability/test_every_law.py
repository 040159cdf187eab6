import pytest

from derivata.verify.judge.context import Context
from derivata.verify.judge.dispatch import judge
from derivata.verify.judge.verdict import decide
from derivata.verify.reading.claims import read_statements

SYMBOLS = {
    "a, b": "positive",
    "t": "real",
    "n": "integer [2, oo)",
    "d": "integer [1, oo)",
    "f": "convex function(real)",
    "A": "matrix(d, d)",
    "S": "positive definite matrix(d, d)",
    "m": "vector(d)",
}
RANDOM = {
    "X, Y": "joint",
    "V, W": "any",
    "R": "any positive",
    "U": "any [0, 1]",
    "Z": "iid any",
    "K": "Poisson(R)",
    "g": "MultivariateNormal(m, S)",
    "y": "MultivariateNormal(A*g, eye(d))",
    "v": "any vector(d)",
    "h": "iid any vector(d)",
    "B": "iid any [0, 1]",
}

# A statement, and after "if" its hypotheses.
PROVED = [
    "Var(X - Y) == Var(X) + Var(Y) - 2*Cov(X, Y)",
    "Var(V*W) == Var(V)*Var(W) + Var(V)*E(W)**2 + Var(W)*E(V)**2",
    "E((V + W)**2) == E(V**2) + a if E(W) == 0; Var(W) == a",
    "Var(X) == E(Var(X, Y)) + Var(E(X, Y))",
    "E((X - E(X, Y))*Y**3) == 0",
    "Var(K) == E(R) + Var(R)",
    "Var(V) >= 0",
    "Cov(X, Y)**2 <= Var(X)*Var(Y)",
    "Var(E(X, Y)) <= Var(X)",
    "Var(U) <= 1/4",
    "E(R)*E(1/R) >= 1",
    "E(Abs(X + Y)) <= E(Abs(X)) + E(Abs(Y))",
    "P(R >= a) <= E(R)/a",
    "P(Abs(V - E(V)) >= a) <= Var(V)/a**2",
    "P(V - E(V) >= a) <= Var(V)/(Var(V) + a**2)",
    "P(Or(X > a, Y > b)) == P(X > a) + P(Y > b) - P(And(X > a, Y > b))",
    "E(log(R)) <= log(E(R))",
    "E(f(V)) >= f(E(V))",
    "E(Sum((Z[i] - Sum(Z[j], (j, 1, n))/n)**2, (i, 1, n))) == (n - 1)*Var(Z[1])",
    "E(Sum(Z[i], (i, 1, n))**4) == n*E(Z[1]**4) + 3*n*(n - 1)*E(Z[1]**2)**2 if E(Z[1]) == 0",
    "E(g.T*A*g) == trace(A*S) + m.T*A*m",
    "Var(y) == A*S*A.T + eye(d)",
    "E(norm(Sum(h[i], (i, 1, n))/n - E(h[1]))**2) == trace(Var(h[1]))/n",
    "Var(A*v + m) == A*Var(v)*A.T",
    "E(norm(v)**2) == trace(Var(v)) + norm(E(v))**2",
]
HELD = [
    "E(V, V + W > 0) >= E(V)",
    "E(exp(t*(U - E(U)))) <= exp(t**2/8)",
    "P(V >= t) <= exp(-a*t)*E(exp(a*V))",
    "P(Sum(Z[i], (i, 1, n))/n - E(Z[1]) >= a) <= Var(Z[1])/(n*a**2)",
    "E(g[1]*g[1]) == S[1, 1] + m[1]**2",
]
REFUTED = [
    "Var(X - Y) == Var(X) + Var(Y) + 2*Cov(X, Y)",
    "E(X*Y) == E(X)*E(Y)",
    "E(X**2*Y**2) == E(X**2)*E(Y**2) if Cov(X, Y) == 0",
    "E(X, Y) == E(X) + Cov(X, Y)*(Y - E(Y))/Var(Y)",
    "E(W**3) == 0 if E(W) == 0",
    "Var(X) == Var(E(X, Y))",
    "P(V >= a) <= E(V)/a",
    "P(R >= a) <= 0.9*E(R)/a",
    "P(Abs(V - E(V)) >= a) <= Var(V)/(Var(V) + a**2)",
    "P(V - E(V) >= a) <= Var(V)/(2*a**2)",
    "P(Abs(V - E(V)) >= a) < Var(V)/a**2 if Var(V) > 0",
    "E(exp(t*(U - E(U)))) <= exp(t**2/9)",
    "Var(U) <= 0.24",
    "P(Sum(B[i], (i, 1, n))/n - E(B[1]) >= a) <= exp(-3*n*a**2)",
    "E(f(V)) <= f(E(V))",
    "E(Sum((Z[i] - Sum(Z[j], (j, 1, n))/n)**2, (i, 1, n))) == n*Var(Z[1])",
    "Var(A*g) == A.T*S*A",
    "E(v*v.T) == Var(v)",
]


def decision(text, symbols=SYMBOLS, random=RANDOM):
    claim, _, hypotheses = text.partition(" if ")
    assume = hypotheses.split("; ") if hypotheses else []
    (statement,) = read_statements(claim, symbols, random, assume=assume)
    return decide(list(judge(statement, Context("quick", seconds=600))))


@pytest.mark.parametrize("text", PROVED)
def test_the_rules_of_expectation_prove(text):
    assert decision(text).verdict == "proved"


@pytest.mark.parametrize("text", HELD)
def test_true_claims_hold(text):
    assert decision(text).verdict in ("proved", "supported")


@pytest.mark.parametrize("text", REFUTED)
def test_false_claims_are_refuted_with_a_certificate(text):
    found = decision(text)
    assert (found.verdict, found.grade) == ("refuted", "certified")


@pytest.mark.parametrize(
    ("text", "random"),
    [
        ("E(X**2) == E(X)**2", {"X": "any (0, 1)"}),
        ("E(X*Y) == E(X)*E(Y)", {"X, Y": "joint"}),
        ("Var(X[1] + X[2]) == 4*Var(X[1])", {"X": "iid any"}),
        ("E(X*X.T) == E(X)*E(X).T", {"X": "any vector(2)"}),
    ],
)
def test_a_witness_is_a_law_on_two_points_that_can_be_pasted_back(text, random):
    (name,) = random
    law = decision(text, {}, random).witness.point[name]
    assert law.count("), (") == 1
    assert decision(text, {}, {name: law}).verdict == "refuted"


def test_hypotheses_that_no_law_satisfies_prove_nothing():
    assert decision("E(V) == 1 if Var(V) < 0").verdict == "undecided"
