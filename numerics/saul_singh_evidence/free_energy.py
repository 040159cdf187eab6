"""The partition function (33) of any rewards, summed exactly over all policies in O(N^3)."""

import numpy as np
from scipy import special

from derivata.numerics.compiled import kernel

MOST_STATES = 1000  # The probabilities below are at least 2^-N, which must not underflow.


def free_energy(rewards: np.ndarray, gamma: float, alpha: float) -> float:
    """ln(sum over policies of exp(N alpha v)) / N, for alpha >= 0.

    Among policies that mine k states the weight is a product over mined states. So their total is a
    normaliser times the probability that independent actions with those odds mine exactly k.
    """
    states, ranked = len(rewards), np.sort(rewards)[::-1]
    if states > MOST_STATES:
        raise ValueError(f"rewards must have at most {MOST_STATES} entries, not {states}")
    totals = [0.0]
    for mined in range(1, states + 1):
        phi, threshold = alpha / (1 - gamma + gamma * mined / states), ranked[mined - 1]
        log_odds = phi * (ranked - threshold)
        normaliser = np.logaddexp(0, log_odds).sum() + mined * phi * threshold
        totals.append(normaliser + np.log(_chance_of_exactly(mined, special.expit(log_odds))))
    return float(special.logsumexp(totals) / states)


@kernel
def _chance_of_exactly(count: int, chances: np.ndarray) -> float:
    law, following = np.zeros(count + 2), np.zeros(count + 2)  # Entry j + 1 is the chance of j so far.
    law[1] = 1.0
    for seen, chance in enumerate(chances):
        fewest = max(count - (len(chances) - 1 - seen), 0)  # With fewer, `count` is out of reach.
        for j in range(fewest + 1, min(seen + 1, count) + 2):
            following[j] = law[j] * (1 - chance) + law[j - 1] * chance
        law, following = following, law
    return law[count + 1]
