import pytest

from derivata.verify.judge.context import Context
from derivata.verify.judge.dispatch import judge
from derivata.verify.judge.verdict import decide
from derivata.verify.reading.claims import read_statements

SYMBOLS = {
    "a, b": "(0, oo)",
    "m, s": "real",
    "t": "(0, 2)",
    "r": "(0, 1)",
    "nu": "(2, oo)",
    "n": "integer [1, oo)",
    "k": "integer [0, oo)",
    "w": "sequence real",
}
RANDOM = {
    "X, Y": "Normal(0, 1)",
    "S": "Normal(m, a)",
    "T": "Normal(10, 1)",
    "U, V, W, Z": "Uniform(0, 1)",
    "A": "Exponential(a)",
    "B": "Exponential(b)",
    "C, D": "Exponential(1)",
    "G": "Gamma(a, b)",
    "H": "Gumbel(m, b)",
    "J": "Gamma(0.0001, 1)",
    "L": "Gamma(0.0002, 1)",
    "K": "Normal(0, m)",
    "p": "Dirichlet(1, 2, 3)",
    "q": "Dirichlet(1e-8, 1e-8)",
    "Coin": "Bernoulli(r)",
    "Heads": "Binomial(n, r)",
    "Calls": "Poisson(a)",
    "More": "Poisson(b)",
    "Wait": "Geometric(r)",
    "Die, Other": "DiscreteUniform(1, 6)",
    "Spin": "Discrete((-1, 1/2), (1, 1/2))",
    "Price": "LogNormal(m, a)",
    "Noise": "Laplace(m, b)",
    "Tail": "StudentT(nu)",
    "Chi": "ChiSquared(n)",
    "Wild": "Cauchy(m, b)",
    "Wealth": "Pareto(b, nu)",
    "Spread": "InverseGamma(nu, b)",
    "Bias": "Beta(a, b)",
    "Wins": "Binomial(n, Bias)",
    "Count": "Poisson(G)",
    "Kept": "Binomial(Calls, r)",
    "Seen": "Normal(S, b)",
    "Mixed": "Normal(0, sqrt(Spread))",
    "Below": "Uniform(0, U)",
    "pair": "MultivariateNormal(0, Matrix([[1, r], [r, 1]]))",
    "x": "iid Normal(m, a)",
    "u": "iid Uniform(0, b)",
    "e": "iid Exponential(a)",
    "c": "iid Bernoulli(r)",
}

PROVED = [
    "E(Max(X, Y)) == 1/sqrt(pi)",
    "Var(Max(X, Y)) == 1 - 1/pi",
    "Cov(p[0], p[1]) == -1/126",
    "E(q[0]) == 1/2",
    "P(X**2 + Y**2 > a) == exp(-a/2)",
    "E(sqrt(X**2 + Y**2)) == sqrt(pi/2)",
    "P(And(X > 0, X + Y > 0)) == 3/8",
    "Var(Sum(r**i*x[i], (i, 0, oo))) == a**2/(1 - r**2)",
    "Sum(Cov(p[0], p[i]), (i, 0, 2)) == 0",
    "E(pair[1]**2*pair[2]**2) == 1 + 2*r**2",
    "E(Var(pair[1], pair[2])) == 1 - r**2",
    "E(exp(10*X)) == exp(50)",
    "E(X*sin(X)) == exp(-1/2)",
    "E(log(G)) == digamma(a) + log(b)",
    "E(H) == m + b*EulerGamma",
    "E((C - E(C))**3) == 2",
    "P(1 < C < 2) == exp(-1) - exp(-2)",
    "P(A < B) == a/(a + b)",
    "P(V**2 > 4*U*W) == 5/36 + log(2)/6",
    "P(X + Y > 14) == erfc(7)/2",
    "P(U + V + W + Z < 2) == 1/2",
    "E(p[0]/(p[0] + p[1])) == 1/3",
    "E(J/(J + L)) == 1/3",
    "P(p[0] > p[1]) == 1/4",
    "E(Min(A, B)) == 1/(a + b)",
    "P(C + D > a) == (1 + a)*exp(-a)",
    "E(A, A > b) == b + 1/a",
    "E(Abs(U - V)) == 1/3",
    "E(Abs(S - m)) == a*sqrt(2/pi)",
    "E(exp(I*s*S)) == exp(I*s*m - a**2*s**2/2)",
    "Subs(Derivative(E(exp(s*S)), s, 2), s, 0) == m**2 + a**2",
    "Var(2*Coin - 1) == 4*r*(1 - r)",
    "Var(Heads) == n*r*(1 - r)",
    "E(t**Heads) == (1 - r + r*t)**n",
    "E(Calls*(Calls - 1)*(Calls - 2)) == a**3",
    "P(Calls == k) == exp(-a)*a**k/factorial(k)",
    "P(Wait > k) == (1 - r)**k",
    "Var(Wait) == (1 - r)/r**2",
    "P(Die + Other == 7) == 1/6",
    "E(exp(s*Spin)) == cosh(s)",
    "Var(Price) == (exp(a**2) - 1)*exp(2*m + a**2)",
    "Var(Noise) == 2*b**2",
    "Var(Tail) == nu/(nu - 2)",
    "Var(Chi) == 2*n",
    "P(Wild < s) == 1/2 + atan((s - m)/b)/pi",
    "E(Wealth) == nu*b/(nu - 1)",
    "Var(Spread) == b**2/((nu - 1)**2*(nu - 2))",
    "Var(Count) == a*b*(1 + b)",
    "Var(Kept) == a*r",
    "Var(Mixed) == b/(nu - 1)",
    "E(Below) == 1/4",
    "E(Var(Seen, S)) == b**2",
    "E((E(Bias, Wins) - (a + Wins)/(a + b + n))**2) == 0",
    "E(Var(S, Seen)) == a**2*b**2/(a**2 + b**2)",
    "E((E(X, X + Y) - (X + Y)/2)**2) == 0",
    "Var(Sum(x[i], (i, 1, n))/n) == a**2/n",
    "Var(Sum(w[i]*x[i], (i, 1, n))) == a**2*Sum(w[i]**2, (i, 1, n))",
    "E(exp(s*Sum(c[i], (i, 1, n)))) == (1 - r + r*exp(s))**n",
    "Var(Sum(e[i], (i, 1, Calls))) == 2/a",
    "E(Max(u[i], (i, 1, n))) == n*b/(n + 1)",
]
HELD = [
    "P(X/Y < s) == 1/2 + atan(s)/pi",
    "P(U**2 + V**2 < 1) == pi/4",
    "E(J**0.0001) == gamma(0.0002)/gamma(0.0001)",
    "E((1 - exp(-C))/C) == log(2)",
    "E(1/(1 + exp(m - S))) == 1/2",
    "P(J > L) == betainc_regularized(0.0001, 0.0002, 1/2, 1)",
    "E(Max(Price - b, 0)) == exp(m + a**2/2)*(1 + erf((m + a**2 - log(b))/(a*sqrt(2))))/2"
    " - b*(1 + erf((m - log(b))/(a*sqrt(2))))/2",
    "E(1/(1 + Calls)) == (1 - exp(-a))/a",
    "P(Calls + More == k) == exp(-a - b)*(a + b)**k/factorial(k)",
    "Integral(P(A > s), (s, 0, oo)) == E(A)",
    "Subs(Derivative(E(exp(s*U)), s), s, 0) == 1/2",
    "P(X > a) <= exp(-a**2/2)/2",
    "E(exp(t*C)) >= 1",
    "E(Max(e[i], (i, 1, n))) == harmonic(n)/a",
    "E(Sum(x[i] - m, (i, 1, n + 1))**2/Sum((x[i] - m)**2, (i, 1, n + 1))) == 1",
    "P(Sum(c[i], (i, 1, n)) >= 1) == 1 - (1 - r)**n",
]
REFUTED = [
    "E(Max(x[i], (i, 1, n))) <= m + 2*a",
    "E(X**2) == 1 + 1e-30",
    "Var(q[0]) == 1/4",
    "P(X > 10) == 0",
    "P(U**2 + V**2 < 1) == 0.7853982",
    "P(U + V + W + Z < 2) == 0.51",
    "E(Abs(S)) == Abs(m)",
    "E(U**2) <= E(U)**2",
    "E(X/Y) == 0",
    "E(exp(t*C)) == 1/(1 - t)",
    "E(exp(A/2)) == a/(a - 1/2)",
    "P(Abs(X*Y) > a) <= 2*exp(-a**2/2)",
    "P(C + D > a) <= 20*exp(-a)",
    "P(U + V < t) == t**2/2",
    "E(Wild) == m",
    "Var(Wild) <= 100*b",
    "E(Tail**3) == 0",
    "E(t**Wait) == r*t/(1 - (1 - r)*t)",
    "P(Wait > a) == (1 - r)**a",
    "E(Heads**2) == n*r*(1 - r) + n*r**2",
    "Cov(Seen, S) == a",
    "E((E(Bias, Wins) - Wins/n)**2) == 0",
    "E(Sum((x[i] - Sum(x[j], (j, 1, n))/n)**2, (i, 1, n))) == n*a**2",
]


def decision(text):
    (statement,) = read_statements(text, SYMBOLS, RANDOM)
    return decide(list(judge(statement, Context("quick", level=1e-6, seconds=600))))


OUTCOMES = dict.fromkeys(PROVED, ("proved",)) | dict.fromkeys(HELD, ("proved", "supported"))
OUTCOMES |= dict.fromkeys(REFUTED, ("certified",))


@pytest.mark.parametrize("text", OUTCOMES)
def test_true_claims_hold_and_false_ones_are_refuted_with_a_certificate(text):
    found = decision(text)
    assert (found.grade or found.verdict) in OUTCOMES[text]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("E(1/T) > 1/10", "may not exist"),
        ("E(Wild*sin(Wild)) <= 100*b + Abs(m)", "may not exist"),
        ("E(exp(X**2*Y**2/1000)) < 2", "may not exist"),
        ("E(K) == 0", "law of K is not valid"),
    ],
)
def test_senseless_claims_are_undecided(text, reason):
    found = decision(text)
    assert found.verdict == "undecided"
    assert reason in found.reason
