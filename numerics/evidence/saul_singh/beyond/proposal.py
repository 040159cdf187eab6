"""Odds of mining under which policies with a given return are typical, for counting them by sampling."""

import numpy as np
from scipy import optimize, special

from derivata.numerics.landscape import Landscape


def proposal(landscape: Landscape, v: float, distance: int | None) -> tuple[np.ndarray, ...]:
    """Sums over the mined states, their values at a wanted policy, and the tilt that centres them there.

    The first sum fixes the return and the second, given a `distance`, the shell. A state's log odds are
    tilt @ features. A count is unbiased whatever the odds; they only set its variance.
    """
    gamma = landscape.discount
    rows, goals = [landscape.rewards - gamma * v], [len(landscape.rewards) * (1 - gamma) * v]
    if distance is not None:
        rows.append(np.where(landscape.optimal_policy, -1.0, 1.0))
        goals.append(distance - landscape.optimal_policy.sum())
    features, targets = np.array(rows), np.array(goals)

    def spread(tilt: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = tilt @ features
        value = np.logaddexp(0, log_odds).sum() - tilt @ targets
        return value, features @ special.expit(log_odds) - targets

    return features, targets, optimize.minimize(spread, 0 * targets, jac=True).x
