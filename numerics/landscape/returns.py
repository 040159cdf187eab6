"""Best, worst and typical returns as N -> infinity, for any law of rewards."""

from numpy.typing import ArrayLike

from derivata.numerics.landscape.extremes import optimum, shell_optimum, typical
from derivata.numerics.landscape.grids import Values, tabulate
from derivata.numerics.landscape.laws import Rewards, read_law


def best_return(discount: ArrayLike, rewards: Rewards = None) -> Values:
    """v*, the root of (1 - gamma) v = E max(r - gamma v, 0).

    `rewards` is None for the box on [-1, 1], a frozen scipy.stats law with a finite mean, or an array.
    For an array, v* is also the best return of the finite MDP with those rewards.
    """
    law = read_law(rewards)
    return tabulate(lambda discount: optimum(law, discount).value, discount=discount)


def worst_return(discount: ArrayLike, rewards: Rewards = None) -> Values:
    """The root of (1 - gamma) v = E min(r - gamma v, 0)."""
    return 0.0 - best_return(discount, read_law(rewards).mirrored)


def mined_fraction(discount: ArrayLike, rewards: Rewards = None) -> Values:
    """mu* = P(r > gamma v*), the fraction of states that the optimal policy mines (equation 47)."""
    law = read_law(rewards)
    return tabulate(lambda discount: optimum(law, discount).mined[0].mass, discount=discount)


def typical_return(radius: ArrayLike, discount: ArrayLike, rewards: Rewards = None) -> Values:
    """v_f = E[r p] / (1 - gamma + gamma E[p]), where p is 1 - f for r > gamma v* and f elsewhere.

    Almost every policy at Hamming radius f returns v_f, and almost every policy at all returns v_(1/2).
    """
    law = read_law(rewards)
    return tabulate(lambda discount, radius: typical(law, discount, radius), discount=discount, radius=radius)


def shell_best_return(radius: ArrayLike, discount: ArrayLike, rewards: Rewards = None) -> Values:
    """The greatest return at Hamming radius f from the optimal policy: the right end of s_f(v)."""
    return _shell_end(radius, discount, rewards, 1)


def shell_worst_return(radius: ArrayLike, discount: ArrayLike, rewards: Rewards = None) -> Values:
    """The least return at Hamming radius f from the optimal policy: the left end of s_f(v)."""
    return _shell_end(radius, discount, rewards, -1)


def undiscounted_best_return(rewards: Rewards = None) -> float:
    """The limit of v* as gamma -> 1: the top of the rewards' support, or 0 if that is negative."""
    return max(float(read_law(rewards).high), 0.0)


def _shell_end(radius: ArrayLike, discount: ArrayLike, rewards: Rewards, side: int) -> Values:
    law = read_law(rewards)
    return tabulate(
        lambda discount, radius: 0.0 + side * shell_optimum(law, discount, radius, side).value,
        discount=discount,
        radius=radius,
    )
