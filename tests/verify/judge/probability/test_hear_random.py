import pytest
import sympy as sp

from derivata.verify.judge.context import Context
from derivata.verify.judge.hearing import hear
from derivata.verify.judge.probability import moments
from derivata.verify.judge.probability.model import OutOfReach, Source
from derivata.verify.judge.probability.numeric import Integrand, by_simulation
from derivata.verify.judge.verdict import decide
from derivata.verify.language.statement import Law, Statement
from derivata.verify.reading.claims import read_statements

SYMBOLS = {"a, b": "(0, oo)", "m": "real", "t": "(0, 2)"}
RANDOM = {
    "X, Y": "Normal(0, 1)",
    "S": "Normal(m, a)",
    "T": "Normal(10, 1)",
    "U, V, W, Z": "Uniform(0, 1)",
    "A": "Exponential(a)",
    "B": "Exponential(b)",
    "C": "Exponential(1)",
    "G": "Gamma(a, b)",
    "H": "Gumbel(m, b)",
    "J": "Gamma(0.0001, 1)",
    "L": "Gamma(0.0002, 1)",
    "K": "Normal(0, m)",
    "p": "Dirichlet(1, 2, 3)",
    "q": "Dirichlet(1e-8, 1e-8)",
}


def evidence(text, profile="quick"):
    (statement,) = read_statements(text, SYMBOLS, RANDOM)
    return list(hear(statement, Context(profile, level=1e-6, seconds=600)))


@pytest.mark.parametrize(
    "text",
    [
        "E(Max(X, Y)) == 1/sqrt(pi)",
        "Cov(p[0], p[1]) == -1/126",
        "E(q[0]) == 1/2",
        "E(exp(10*X)) == exp(50)",
        "E(X*sin(X)) == exp(-1/2)",
        "E(log(G)) == digamma(a) + log(b)",
        "E(H) == m + b*EulerGamma",
        "E((C - E(C))**3) == 2",
        "P(1 < C < 2) == exp(-1) - exp(-2)",
    ],
)
def test_exact_moments_are_proved(text):
    assert decide(evidence(text)).verdict == "proved"


@pytest.mark.parametrize(
    "text",
    [
        "P(A < B) == a/(a + b)",
        "P(U**2 + V**2 < 1) == pi/4",
        "P(V**2 > 4*U*W) == 5/36 + log(2)/6",
        "P(X + Y > 14) == erfc(7)/2",
        "P(U + V + W + Z < 2) == 1/2",
        "E(J**0.0001) == gamma(0.0002)/gamma(0.0001)",
        "E(p[0]/(p[0] + p[1])) == 1/3",
        "E((1 - exp(-C))/C) == log(2)",
        "E(1/(1 + exp(m - S))) == 1/2",
        "E(J/(J + L)) == 1/3",
        "P(p[0] > p[1]) == 1/4",
        "P(J > L) == betainc_regularized(0.0001, 0.0002, 1/2, 1)",
    ],
)
def test_true_claims_hold(text):
    assert decide(evidence(text)).verdict in ("proved", "supported")


@pytest.mark.parametrize(
    "text",
    [
        "E(X**2) == 1 + 1e-30",
        "Var(q[0]) == 1/4",
        "P(X > 10) == 0",
        "P(U**2 + V**2 < 1) == 0.7853982",
        "P(U + V + W + Z < 2) == 0.51",
        "E(Abs(S)) == Abs(m)",
        "E(U**2) <= E(U)**2",
        "E(X/Y) == 0",
        "E(exp(t*C)) == 1/(1 - t)",
    ],
)
def test_false_claims_are_refuted(text):
    assert decide(evidence(text)).verdict == "refuted"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("E(1/T) > 1/10", "may not exist"),
        ("E(exp(X**2*Y**2/1000)) < 2", "may not exist"),
        ("E(K) == 0", "law of K is not valid"),
    ],
)
def test_senseless_claims_are_undecided(text, reason):
    decision = decide(evidence(text))
    assert decision.verdict == "undecided"
    assert reason in decision.reason


def test_a_bare_random_variable_is_named():
    x = sp.Symbol("X")
    statement = Statement(x, "==", sp.S.Zero, random={x: Law("Normal", (sp.S.Zero, sp.S.One))})
    assert "X stands outside" in decide(list(hear(statement, Context()))).reason


def test_the_standard_profile_draws_ten_million_samples_and_states_its_power():
    (simulation,) = (each for each in evidence("E(U) == 1/2", "standard") if each.method == "monte-carlo")
    assert simulation.strength["samples"] >= 1e7
    assert 1e-4 < simulation.strength["detectable_error"] < 2e-3


def test_a_wrong_moment_formula_is_caught(monkeypatch):
    monkeypatch.setattr(moments, "_rising", lambda a, k: a**k)
    assert decide(evidence("E(C**2) == 1")).verdict in ("refuted", "undecided")
    assert decide(evidence("E(C**2) == 2")).verdict != "refuted"


@pytest.mark.parametrize(
    ("law", "function", "reason"),
    [
        (("Normal", 0, 1), lambda x: sp.exp(5 * x), "too few"),
        (("Normal", 0, 1), lambda x: sp.Piecewise((1, x > 5), (0, True)), "too few"),
        (("Normal", 0, 1), lambda x: x + sp.Piecewise((10**12, x > 7), (0, True)), "too rare"),
        (("Normal", 0, 1), lambda x: sp.exp(1000 * x), "overflow"),
        (("Gamma", "1.5", 1), lambda x: 1 / x, "heavy"),
        (("Gamma", "1e-4", 1), lambda x: x ** sp.Rational(1, 10**4), "floating point"),
        (("Uniform", 0, 1), lambda x: sp.log(1 + x / 10**20), "floating point"),
    ],
)
def test_simulation_declines_where_its_error_bars_would_lie(law, function, reason):
    source = Source.of("x", Law(law[0], tuple(map(sp.Rational, law[1:]))))
    with pytest.raises(OutOfReach, match=reason):
        by_simulation(Integrand.of(function(*source.symbols), [source]), Context(), blocks=1)


def test_simulated_intervals_miss_at_their_stated_rate():
    source = Source.of("x", Law("Exponential", (sp.S.One,)))
    integrand = Integrand.of(source.symbols[0] ** 2, [source])
    balls = [by_simulation(integrand, Context(seed=seed, level=0.3), blocks=1) for seed in range(60)]
    assert 6 <= sum(not ball.contains(2) for ball in balls) <= 30  # Binomial(60, 0.3), within 3.4 deviations.
