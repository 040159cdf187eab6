"""Monte Carlo means of programs, and an estimate of what plain sampling never sees."""

from collections.abc import Sequence

import numpy as np

from derivata.numerics.laws.distributions import Law, draw, quantile
from derivata.numerics.laws.program import Program, run

BLOCK = 2**14  # Draws at a time, few enough to stay in the processor's cache.
_TAIL_DRAWS = 2**13
_TAIL_DEPTH = 12.0  # The mean of -log(tail probability) among the draws that are pushed outward.


def program_means(
    seed: int, laws: tuple[Law, ...], program: Program, centre: float, blocks: int
) -> np.ndarray:
    """The means of d, d^2 and |d|^3 for d = f - centre, then the largest |d|."""
    rng = np.random.default_rng(seed)
    sums, largest = np.zeros(3), 0.0
    with np.errstate(all="ignore"):
        for _ in range(blocks):
            deviation = run(program, draw(rng, laws, BLOCK)) - centre
            size, square = np.abs(deviation), deviation * deviation
            sums += deviation.mean(), square.mean(), (square * size).mean()
            largest = max(largest, size.max())
    return np.append(sums / blocks, largest)


def unseen_mass(seed: int, laws: Sequence[Law], program: Program, centre: float, largest: float) -> float:
    """E[|d|; |d| > largest] for d = f - centre, by importance sampling deep in the tails.

    With `largest` the greatest |d| of a simulation, this is the part of the mean that it missed.
    """
    rng = np.random.default_rng(seed)
    pushed = min(0.5, 2 / len(laws))
    variables: list[np.ndarray] = []
    weight = np.ones(_TAIL_DRAWS)
    with np.errstate(all="ignore"):
        for law in laws:
            depth = rng.exponential(np.where(rng.random(_TAIL_DRAWS) < pushed, _TAIL_DEPTH, 1.0))
            weight /= 1 - pushed + pushed * np.exp(depth - depth / _TAIL_DEPTH) / _TAIL_DEPTH
            mass, upper = np.exp(-depth) / 2, rng.random(_TAIL_DRAWS) < 0.5
            variables.append(quantile(law, variables, mass, upper))
        size = np.abs(run(program, variables) - centre)
    return float(np.mean(weight * np.where(np.isfinite(size) & (size > largest), size, 0)))
