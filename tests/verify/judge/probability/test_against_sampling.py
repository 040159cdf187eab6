"""Reductions of random integrands with kinks and events, against plain sampling by SciPy."""

from random import Random

import numpy as np
import pytest
import sympy as sp
from scipy import stats

from derivata.verify.judge.evaluation import evaluate
from derivata.verify.judge.probability.reduction import Reduction
from derivata.verify.reading.claims import read_statements

DRAWS = 200_000
LAWS = {
    "Normal(1/2, 2)": stats.norm(0.5, 2),
    "Normal(0, 1)": stats.norm(),
    "Uniform(-1, 2)": stats.uniform(-1, 3),
    "Exponential(2)": stats.expon(scale=0.5),
    "Gamma(2, 1)": stats.gamma(2),
    "Beta(2, 3)": stats.beta(2, 3),
    "Laplace(0, 1)": stats.laplace(),
    "Poisson(3/2)": stats.poisson(1.5),
    "Geometric(1/2)": stats.geom(0.5),
    "DiscreteUniform(-7, 8)": stats.randint(-7, 9),
    "Bernoulli(1/4)": stats.bernoulli(0.25),
}
FORMS = [
    "X",
    "X - t",
    "X + Y",
    "X - t*Y",
    "X**2 - t*X",
    "X*Y",
    "Abs(X) - Y",
    "X**2 + Y**2 - 3",
    "exp(X/8) - t",
]
FORMS += ["Max(X, t)", "Min(X, Y)", "(X - t)*(Y - 1)", "X**3"]
INTEGRANDS = [
    "Abs({0})",
    "Max({0}, 0)",
    "Piecewise((1, {0} >= t), (0, True))",
    "Piecewise(({1}, {0} < 1), (t, True))",
]
INTEGRANDS += ["Piecewise((1, Or({0} > 1, {1} <= t)), (0, True))", "sign({0})*Y"]


def case(seed):
    rng = Random(seed)
    integrand = rng.choice(INTEGRANDS).format(*rng.sample(FORMS, 2))
    return integrand, rng.choices(list(LAWS), k=2), rng.choice((-1, 0, 1, 2, sp.S.Half))


def discrepancy(seed):
    """In standard errors."""
    integrand, laws, t = case(seed)
    (statement,) = read_statements(f"E({integrand}) == 0", {"t": "real"}, dict(zip("XY", laws, strict=True)))
    exact = float(evaluate(Reduction(statement).statement.left, {sp.Symbol("t"): sp.S(t)}, 40).ball.real)
    rng = np.random.default_rng(seed)
    function = sp.lambdify(sp.symbols("X Y t"), sp.sympify(integrand))
    values = function(*(LAWS[law].rvs(DRAWS, random_state=rng).astype(float) for law in laws), float(t))
    # An event that was never drawn may still have a chance of a few in DRAWS.
    return abs(np.mean(values) - exact) / (np.std(values) / np.sqrt(DRAWS) + 3 / DRAWS)


@pytest.mark.parametrize("seed", range(12))
def test_the_reduction_agrees_with_sampling(seed):
    assert discrepancy(seed) < 5, case(seed)
