"""The variance and covariance of Q-values at finite N, from the fluctuation that all states share."""

import warnings
from dataclasses import dataclass
from functools import lru_cache

from derivata.numerics.errors import ConvergenceError, MeanFieldWarning
from derivata.numerics.meanfield.fixed_point import MAX_ACTIONS
from derivata.numerics.meanfield.linear_response import influence_moments
from derivata.numerics.meanfield.rare_states import respond
from derivata.numerics.validation import check_count, check_discount, check_positive

_LINEAR_FROM = 10_000  # States past which the response to an ordinary one is taken to be linear.


@dataclass(frozen=True)
class FiniteSize:
    """A Q-value's variance at finite N, term by term."""

    limit: float  # The variance at infinite N.
    first_order: float  # The 1/N term of the covariance.
    saturation: float  # The change in that term when the response to one state is not linearised.
    shared_loops: float  # What self-loops add to the covariance.
    own_loops: float  # What they add to the variance besides.

    @property
    def covariance(self) -> float:
        return self.first_order + self.saturation + self.shared_loops

    @property
    def variance(self) -> float:
        return self.limit + self.own_loops + self.covariance


def finite_size_variance(states: int, actions: int, discount: float, concentration: float = 1.0) -> float:
    """The whole variance of one Q-value across MDPs, for alpha = concentration / states and N(0, 1) rewards.

    It is the variance of `limit_law` plus `finite_size_covariance`, with a small term for self-loops.
    No constant is fitted. Outside the range where its accuracy is known, a `MeanFieldWarning` says so.
    """
    return _within_range(states, actions, discount, concentration).variance


def finite_size_covariance(states: int, actions: int, discount: float, concentration: float = 1.0) -> float:
    """Cov(Q, Q') = (b^2 Var g / (1 - b)^2 + 2 b Cov(X, g) / (1 - b)) / N + the effect of rare states.

    Q and Q' belong to different states, b is the discount, and g is the influence of one state's value on
    the mean of all (see `linear_response`). The arguments are those of `finite_size_variance`.
    """
    return _within_range(states, actions, discount, concentration).covariance


def finite_size_terms(states: int, actions: int, discount: float, concentration: float = 1.0) -> FiniteSize:
    """The terms that `finite_size_variance` and `finite_size_covariance` add up. It gives no warning."""
    return _terms(
        check_count("states", states),
        check_count("actions", actions, 1, MAX_ACTIONS),
        check_discount(discount),
        check_positive("concentration", concentration),
    )


def _within_range(states: int, actions: int, discount: float, concentration: float) -> FiniteSize:
    terms = finite_size_terms(states, actions, discount, concentration)
    if states < 50 or round(states * (1 - discount) ** 2, 9) < 0.5 or concentration < 0.5:
        message = (
            "the finite-size theory needs states >= 50, states * (1 - discount)^2 >= 0.5 and "
            "concentration >= 0.5; use q_moments here"
        )
        warnings.warn(message, MeanFieldWarning, stacklevel=3)
    return terms


@lru_cache(maxsize=256)
def _terms(states: int, actions: int, discount: float, concentration: float) -> FiniteSize:
    limit, influence_var, cross = influence_moments(actions, discount, concentration)
    gain = discount / (1 - discount)
    linear = gain**2 * influence_var / states
    response = respond(states, actions, discount, concentration, _LINEAR_FROM)
    saturation = response.ordinary - linear if states <= _LINEAR_FROM else 0.0
    if response.loops < -0.1 * linear - 1e-6:  # Loops cannot remove much variance.
        raise ConvergenceError("the effect of self-loops could not be resolved; use q_moments")
    return FiniteSize(limit, linear + 2 * gain * cross / states, saturation, response.loops, response.own)
