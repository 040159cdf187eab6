import pytest
import sympy as sp

from derivata.verify.judge.context import Context
from derivata.verify.judge.dispatch import judge
from derivata.verify.judge.probability.model import Model, OutOfReach
from derivata.verify.judge.probability.simulation import confidence_interval
from derivata.verify.judge.verdict import decide
from derivata.verify.language.laws import Law
from derivata.verify.reading.claims import read_statements

# No change of variable separates these four, and by symmetry the mean is 1/4.
SHARE = "E(exp(U)/(exp(U) + exp(V) + exp(W) + exp(Z)))"


def evidence(text, profile="quick"):
    (statement,) = read_statements(text, random={"U, V, W, Z": "Uniform(0, 1)"})
    return list(judge(statement, Context(profile, seconds=600)))


def integrand(law, function):
    variable = Model().draw(["x"], Law(law[0], tuple(map(sp.Rational, law[1:]))))
    return function(variable.symbol), [variable]


def test_a_refutation_by_sampling_is_graded_statistical():
    found = decide(evidence(f"{SHARE} == 0.251"))
    assert (found.verdict, found.grade) == ("refuted", "statistical")
    assert found.witness.level == Context().level


def test_the_standard_profile_draws_ten_million_samples_and_states_its_power():
    (simulation,) = evidence(f"{SHARE} == 1/4", "standard")
    assert simulation.outcome == "agrees"
    assert simulation.strength["samples"] >= 1e7
    assert 1e-5 < simulation.strength["detectable_error"] < 1e-3


@pytest.mark.parametrize(
    ("law", "function", "reason"),
    [
        (("Normal", 0, 1), lambda x: sp.exp(5 * x), "too few"),
        (("Normal", 0, 1), lambda x: sp.Piecewise((1, x > 5), (0, True)), "too few"),
        (("Normal", 0, 1), lambda x: x + sp.Piecewise((10**12, x > 7), (0, True)), "too rare"),
        (("Normal", 0, 1), lambda x: sp.exp(1000 * x), "overflow"),
        (("Gamma", "1.5", 1), lambda x: 1 / x, "heavy"),
        (("StudentT", 3), lambda x: x, "heavy"),
        (("Gamma", "1e-4", 1), lambda x: x ** sp.Rational(1, 10**4), "floating point"),
        (("Uniform", 0, 1), lambda x: sp.log(1 + x / 10**20), "floating point"),
    ],
)
def test_simulation_declines_where_its_error_bars_would_lie(law, function, reason):
    with pytest.raises(OutOfReach, match=reason):
        confidence_interval(integrand(law, function), Context("quick"))


def test_simulated_intervals_miss_at_their_stated_rate():
    square = integrand(("Gamma", 1, 1), lambda x: x**2)
    intervals = [confidence_interval(square, Context("quick", seed=seed, level=0.3)) for seed in range(60)]
    misses = sum(abs(centre - 2) > radius for centre, radius in intervals)
    assert 6 <= misses <= 30  # Binomial(60, 0.3), within 3.4 deviations.
