"""The law of one Q-value when there are infinitely many states."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from derivata.numerics.meanfield.dirichlet_mean import mean_cumulants
from derivata.numerics.meanfield.fixed_point import MAX_ACTIONS, TOLERANCE, solve_fixed_point
from derivata.numerics.meanfield.rewards import reward_law
from derivata.numerics.validation import Floats, check_array, check_count, check_discount, check_positive


@dataclass(frozen=True)
class LimitLaw:
    """The law of a Q-value at infinite N. A moment that the rewards lack is not finite here either."""

    mean: float
    var: float
    skew: float
    excess_kurtosis: float
    _cdf: Callable[[Floats], Floats] = field(repr=False, compare=False)

    def cdf(self, x: ArrayLike) -> Floats:
        """P(Q <= x), element by element."""
        return self._cdf(check_array("x", x, infinite=True))


def limit_law(
    actions: int, discount: float, concentration: float = 1.0, rewards: Any = None, *, tol: float = TOLERANCE
) -> LimitLaw:
    """The law that solves Q = r + discount * M, where M is the mean of a Dirichlet process.

    The process has the given concentration, and its base is the law of the maximum of `actions`
    independent copies of Q. This is a Q-value under alpha = concentration / N as N grows.

    `rewards` is a frozen scipy.stats law or an array of equally likely values; None is N(0, 1).
    Nothing is sampled: a grid is halved until the mean and the variance are settled to `tol`,
    relatively, and `ConvergenceError` is raised if they never do.
    """
    actions, discount = check_count("actions", actions, 1, MAX_ACTIONS), check_discount(discount)
    concentration, tol = check_positive("concentration", concentration), check_positive("tol", tol)
    law = reward_law(rewards)
    mean = law.mean / (1 - discount)
    if discount == 0 or law.sd == 0:
        gain = mean - law.mean
        return LimitLaw(mean, law.sd**2, law.skew, law.excess_kurtosis, lambda x: law.cdf(x - gain))

    if (power := law.tail_power()) is not None:
        # Each step back multiplies the tail by A b^p E sum w^p, where w are a row's weights. Past 1, the
        # best path finds ever larger rewards, and a grid would return only an effect of where it ends.
        growth = actions * discount**power * concentration * special.beta(power, concentration)
        if growth >= 1:
            raise ValueError(
                f"rewards has a tail like x^-{power:.2g}, so heavy that Q grows without bound with the "
                "number of states at these actions, discount and concentration; truncate the law"
            )
    fixed = solve_fixed_point(actions, discount, concentration, law, tol)
    mean += law.sd * discount * fixed.value_mean / (1 - discount)
    _, third, fourth = mean_cumulants(fixed.points, fixed.value_masses, concentration)
    edges = mean + law.sd * (fixed.points + (fixed.points[1] - fixed.points[0]) / 2)
    below = np.maximum.accumulate(np.clip(np.cumsum(fixed.q_masses), 0, 1))
    return LimitLaw(
        mean,
        law.sd**2 * fixed.var,
        (law.skew + discount**3 * third) / fixed.var**1.5,
        (law.excess_kurtosis + discount**4 * fourth) / fixed.var**2,
        lambda x: np.interp(x, edges, below, left=0, right=1),
    )
