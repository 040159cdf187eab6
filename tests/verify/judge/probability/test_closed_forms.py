"""The tables against SciPy's distributions, which share nothing with them."""

import pytest
import sympy as sp
from scipy import stats

from derivata.verify.judge.context import Context
from derivata.verify.judge.dispatch import judge
from derivata.verify.judge.evaluation import evaluate
from derivata.verify.judge.probability import kernels
from derivata.verify.judge.probability.reduction import Reduction
from derivata.verify.judge.verdict import decide
from derivata.verify.language.laws import FAMILIES
from derivata.verify.reading.claims import read_statements

PEERS = {
    "Normal(1, 2)": stats.norm(1, 2),
    "Uniform(-1, 4)": stats.uniform(-1, 5),
    "Beta(3/2, 5/2)": stats.beta(1.5, 2.5),
    "Gamma(5/2, 3)": stats.gamma(2.5, scale=3),
    "Exponential(3)": stats.expon(scale=1 / 3),
    "Gumbel(1, 2)": stats.gumbel_r(1, 2),
    "LogNormal(1, 1/2)": stats.lognorm(0.5, scale=float(sp.E)),
    "Laplace(1, 2)": stats.laplace(1, 2),
    "StudentT(5)": stats.t(5),
    "ChiSquared(3)": stats.chi2(3),
    "Cauchy(1, 2)": stats.cauchy(1, 2),
    "Pareto(2, 5)": stats.pareto(5, scale=2),
    "InverseGamma(5, 2)": stats.invgamma(5, scale=2),
    "Bernoulli(1/4)": stats.bernoulli(0.25),
    "Binomial(20, 1/4)": stats.binom(20, 0.25),
    "Poisson(3)": stats.poisson(3),
    "Geometric(1/4)": stats.geom(0.25),
    "DiscreteUniform(-3, 20)": stats.randint(-3, 21),
}


def value(text, law):
    (statement,) = read_statements(f"{text} == 0", random={"X": law})
    return float(evaluate(Reduction(statement).statement.left, {}, 64).ball.real)


def test_every_scalar_family_has_a_peer():
    scalar = {name for name, family in FAMILIES.items() if family.density}
    assert {law.partition("(")[0] for law in PEERS} == scalar


@pytest.mark.parametrize(("law", "peer"), PEERS.items())
def test_densities_moments_and_tails_are_scipy_s(law, peer):
    (statement,) = read_statements("E(X) == 0", random={"X": law})
    (declared,) = statement.random.values()
    family, x = FAMILIES[declared.name], sp.Rational(peer.ppf(0.7)).limit_denominator(10)
    density = peer.pmf if family.kind == "integer" else peer.pdf
    assert float(family.density(x, *declared.parameters)) == pytest.approx(density(float(x)))
    assert value(f"P(X > {x})", law) == pytest.approx(peer.sf(float(x)))
    assert value(f"P(X <= {x})", law) == pytest.approx(peer.cdf(float(x)))
    if declared.name != "Cauchy":
        assert value("Var(X)", law) == pytest.approx(peer.var())
        assert value("E(X**3)", law) == pytest.approx(peer.moment(3))


@pytest.mark.parametrize("claim", ["E(X**2) == 2", "E(X**2) == 4"])
def test_a_wrong_closed_form_is_caught_by_the_density(monkeypatch, claim):
    monkeypatch.setattr(kernels, "shifted_gammas", lambda value: 2 * value)
    (statement,) = read_statements(claim, random={"X": "Exponential(1)"})
    found = decide(list(judge(statement, Context("quick", seconds=600))))
    assert found.verdict == "undecided"
    assert "methods disagree" in found.reason
