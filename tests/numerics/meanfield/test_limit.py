import numpy as np
import pytest
from scipy import stats

from derivata.numerics.errors import ConvergenceError
from derivata.numerics.evidence.dmfp.beyond.population import named_rewards, population
from derivata.numerics.meanfield.limit import limit_law


@pytest.mark.parametrize(
    ("actions", "discount", "concentration", "rewards"),
    [(20, 0.9, 1.0, "normal"), (4, 0.7, 0.3, "exponential"), (3, 0.8, 1.0, "Bernoulli")],
)
def test_it_agrees_with_population_dynamics(actions, discount, concentration, rewards):
    rows = np.array(
        [population(s, 5000, 12, 6, actions, discount, concentration, rewards) for s in range(12)]
    )
    law = limit_law(actions, discount, concentration, named_rewards(rewards))
    error = [law.mean, law.var, law.skew * law.var**1.5] - rows.mean(axis=0)[:3]
    assert (abs(error) < 5 * stats.sem(rows[:, :3])).all()


@pytest.mark.parametrize("concentration", [0.01, 1, 30, 1e9])
def test_one_action_has_a_closed_form(concentration):
    law = limit_law(1, 0.8, concentration, stats.norm(3, 2))
    assert (law.mean, law.var) == pytest.approx((15, 4 / (1 - 0.64 / (concentration + 1))), rel=2e-4)


def test_a_huge_concentration_leaves_only_the_reward():
    law = limit_law(5, 0.9, 1e12, stats.expon())
    assert law.mean == pytest.approx(1 + 9 * sum(1 / k for k in range(1, 6)), rel=2e-4)
    assert (law.var, law.skew, law.excess_kurtosis) == pytest.approx((1, 2, 6))


def test_the_two_methods_for_the_dirichlet_mean_meet():
    assert limit_law(20, 0.9, 256).mean == pytest.approx(limit_law(20, 0.9, 256 + 1e-9).mean, rel=1e-7)


def test_the_distribution_function_has_the_stated_moments():
    law, x = limit_law(20, 0.9), np.linspace(8, 30, 20_001)
    masses, scores = np.diff(law.cdf(x)), ((x[1:] + x[:-1]) / 2 - law.mean) / law.var**0.5
    moments = [masses @ scores**order for order in range(5)]
    assert moments == pytest.approx([1, 0, 1, law.skew, 3 + law.excess_kurtosis], abs=1e-3)
    assert (masses >= 0).all()
    assert law.cdf([-np.inf, np.inf]).tolist() == [0, 1]


def test_an_array_is_the_law_of_its_entries():
    one, other = limit_law(3, 0.8, rewards=[0, 0, 1, 0, 0]), limit_law(3, 0.8, rewards=stats.bernoulli(0.2))
    assert (one.mean, one.var, one.skew) == pytest.approx((other.mean, other.var, other.skew))


def test_heavy_tails_keep_the_moments_that_they_have():
    law = limit_law(1, 0.5, rewards=stats.t(6), tol=1e-3)
    assert law.var == pytest.approx(1.5 / (1 - 0.125), rel=1e-3)


def test_a_tail_that_each_step_amplifies_has_no_limit():
    with pytest.raises(ValueError, match=r"rewards has a tail like x\^-8"):
        limit_law(30, 0.95, rewards=stats.t(8))
    assert limit_law(3, 0.8, rewards=stats.t(8)).var > 4 / 3


def test_the_edge_of_existence_is_where_a_step_keeps_the_tail():
    # At c = 1 a row's weights have E sum w^p = 1 / p, so the factor is A 0.9^8 / 8.
    with pytest.raises(ValueError, match="rewards has a tail"):
        limit_law(19, 0.9, rewards=stats.t(8))
    assert limit_law(16, 0.9, rewards=stats.t(8)).var > 4 / 3


def test_certain_rows_give_the_best_path_through_a_tree():
    # As c -> 0, Q = r + b max Q. Quadrature of positive terms keeps the far tail that this depends on.
    actions, discount, level, step = 30, 0.99, 2.55, 0.1
    x = np.arange(-10, 30, step)
    reward = x[:, None] - discount * (x - level)
    to_density, to_tail = stats.norm.pdf(reward), stats.norm.sf(reward)
    masses = stats.norm.pdf(x, level)
    for _ in range(2500):
        masses /= masses.sum()
        density = to_density @ masses
        masses = density * (1 - to_tail @ masses) ** (actions - 1)
    centre = step * density @ x
    law = limit_law(actions, discount, 1e-9)
    expected = centre + discount * level / (1 - discount), step * density @ (x - centre) ** 2
    assert (law.mean, law.var) == pytest.approx(expected, rel=2e-4)


@pytest.mark.parametrize("setting", [(20, 0.9, 1), (20, 0.99, 1), (100, 0.9, 1), (20, 0.9, 0.1)])
def test_a_best_reward_that_is_nearly_always_on_offer(setting):
    discount = setting[1]  # All but 2^-20 of the states have an action that pays 1.
    law = limit_law(*setting, rewards=[-1, 1])
    assert (law.mean, law.var) == pytest.approx((discount / (1 - discount), 1), rel=2e-4)


def test_no_discount_and_constant_rewards_are_exact():
    assert limit_law(4, 0, rewards=[1, 3]).cdf([0.9, 1, 3]).tolist() == [0, 0.5, 1]
    constant = limit_law(4, 0.5, rewards=[0.1] * 3)
    assert (constant.mean, constant.var) == (0.2, 0)


def test_an_unreachable_tolerance_raises(monkeypatch):
    monkeypatch.setattr("derivata.numerics.meanfield.fixed_point._MAX_CELLS", 1000)
    with pytest.raises(ConvergenceError, match="tol"):
        limit_law(20, 0.9, tol=1e-8)


@pytest.mark.parametrize(
    "argument",
    [
        {"actions": 0},
        {"actions": 2.5},
        {"discount": 1},
        {"concentration": 0},
        {"tol": -1},
        {"rewards": []},
        {"rewards": [1, np.nan]},
        {"rewards": "normal"},
        {"rewards": stats.cauchy()},
        {"rewards": stats.t(2.1)},
        {"rewards": stats.gamma},
        {"rewards": stats.norm([0, 1])},
    ],
)
def test_bad_arguments_are_named(argument):
    with pytest.raises(ValueError, match=next(iter(argument))):
        limit_law(**{"actions": 3, "discount": 0.5, **argument})
