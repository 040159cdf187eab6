"""Chunks of simulations on finite MDPs with the named laws. None uses the infinite limit."""

from functools import lru_cache

import numpy as np

from derivata.numerics.evidence.saul_singh.beyond.examples import named_law, stratified_rewards
from derivata.numerics.evidence.saul_singh.proposal import Proposal, proposal
from derivata.numerics.landscape import Landscape, metropolis, sample_shell
from derivata.numerics.landscape.chains import LANES

EVENLY_SPACED = "evenly spaced"
_TIE = 1e-9  # With discrete rewards some policies return exactly v, and they count.


def finite_landscape(law: str, states: int, gamma: float) -> Landscape:
    if law == EVENLY_SPACED:
        return Landscape.evenly_spaced(states, gamma)
    return Landscape(stratified_rewards(law, states), gamma)


def optimal_returns(seed: int, law: str, states: int, gamma: float, count: int) -> np.ndarray:
    """The mean optimal return of `count` MDPs whose rewards are drawn independently from the law."""
    rewards = named_law(law).rvs((count, states), random_state=np.random.default_rng(seed))
    totals = np.sort(rewards)[:, ::-1].cumsum(axis=1)  # Of the policies that mine k states, these are best.
    returns = totals / (states * (1 - gamma) + gamma * np.arange(1, states + 1))
    return np.array(returns.max(axis=1, initial=0).mean())


def shell_mean(seed: int, law: str, states: int, gamma: float, distance: int, count: int) -> np.ndarray:
    """The mean return of random policies at one distance from the best."""
    return np.array(sample_shell(finite_landscape(law, states, gamma), distance, count, seed, 1).mean())


def chain_means(
    seed: int, law: str, states: int, gamma: float, alpha: float, sweeps: int, burn_in: int
) -> np.ndarray:
    """The mean return along each of a group of independent Metropolis chains."""
    landscape = finite_landscape(law, states, gamma)
    return metropolis(landscape, alpha, sweeps, LANES, burn_in=burn_in, seed=seed, threads=1).chain_means


def tail_count(
    seed: int, law: str, states: int, gamma: float, v: float, distance: int | None, sweeps: int
) -> np.ndarray:
    """A weight w and a scale c: w exp(c) is an unbiased count of the policies that return at least v.

    Actions are independent, with odds that make such policies common, and are redrawn one at a time.
    Each hit counts as the inverse of its probability. Given a `distance`, only that shell counts.
    """
    odds = _proposal(law, states, gamma, v, distance)
    weight = np.exp(-odds.phi * odds.gaps(seed, sweeps, -_TIE, np.inf)).sum()
    return np.array([weight / (sweeps * states), odds.scale])


@lru_cache(maxsize=64)
def _proposal(law: str, states: int, gamma: float, v: float, distance: int | None) -> Proposal:
    return proposal(finite_landscape(law, states, gamma), v, distance)
