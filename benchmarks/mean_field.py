"""The mean-field solvers beside 1,000 MDPs sampled and solved by this project's own sampler.

Run as `python -m benchmarks.mean_field`, it prints their accuracy as data accumulates.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.harness import Entrant, Row, race, speedup
from derivata.numerics.evidence.dmfp.beyond.learning import (
    LAKE,
    SETTINGS,
    posterior_after,
    random_environment,
    setting_posterior,
)
from derivata.numerics.meanfield.correlated import solve_correlated
from derivata.numerics.meanfield.dmfp import solve_dmfp
from derivata.numerics.posterior.ensemble import q_moments
from derivata.numerics.posterior.model import Posterior

STATES, ACTIONS, DISCOUNT = 500, 20, 0.9
MDPS = 1000
CALLS = 10  # Of `solve_dmfp` in a round, since one is too short to time steadily.


def against_sampling(name: str, posterior: Posterior) -> Iterator[Row]:
    """Each gives every Q-value's mean and variance, on one thread, at its default tolerance."""
    independent = partial(solve_dmfp, posterior, warn=False)
    correlated = partial(solve_correlated, posterior, threads=1, warn=False)
    sample = partial(q_moments, posterior, MDPS, threads=1, warn=False)
    independent_timing, correlated_timing, peer = race(
        Entrant("solve_dmfp", lambda: [independent() for _ in range(CALLS)], CALLS),
        Entrant("solve_correlated", correlated),
        Entrant(f"{MDPS:,} MDPs", sample),
        rounds=3,
    )
    solution = correlated()
    if not (solution.reliable and np.isclose(independent().mean.mean(), solution.mean.mean(), rtol=0.1)):
        raise RuntimeError(f"the mean fields and sampling disagree on the posterior: {name}")
    yield speedup(f"mean field, N = {STATES}, {name}", independent_timing, peer, at_least=100)
    yield speedup(f"correlated mean field, N = {STATES}, {name}", correlated_timing, peer, at_least=5)


def rows() -> Iterator[Row]:
    """The prior, where all pairs are alike, and two posteriors in which no two are."""
    yield from against_sampling("symmetric prior", Posterior.symmetric(STATES, ACTIONS, DISCOUNT))
    environment = random_environment(STATES, ACTIONS)
    for visits in (1, 10):
        yield from against_sampling(
            f"visits to each pair: {visits}", posterior_after(environment, visits, DISCOUNT)
        )


def accuracy_table(samples: int = 10_000) -> Iterator[str]:
    """Markdown rows: each solver's errors over all live pairs, and the diagnostic of `solve_dmfp`."""
    yield "| MDP | visits | independent: mean | sd | range | diagnostic | correlated: mean | sd | range |"
    yield "|---" * 9 + "|"
    settings = [(name, visits) for name in SETTINGS for visits in (0, 1, 10, 100, 1000)]
    for name, visits in [*settings, (LAKE, 30), (LAKE, 300)]:
        posterior = setting_posterior(name, visits)
        truth, live = q_moments(posterior, samples, tol=1e-5, threads=1, warn=False), ~posterior.terminal
        independent = solve_dmfp(posterior, warn=False)
        cells = []
        for theory in (independent, solve_correlated(posterior, audit_samples=0, warn=False)):
            error = np.median(np.abs(theory.mean - truth.mean)[live] / np.sqrt(truth.var[live]))
            ratio = np.sqrt(theory.var[live] / truth.var[live])
            cells.append(f"{error:.2f} | {np.median(ratio):.2f} | {ratio.min():.2f} to {ratio.max():.2f}")
        verdict = f"{independent.missing_variance:.0%}" + ("" if independent.independent else ", warns")
        yield f"| {name} | {visits} | {cells[0]} | {verdict} | {cells[1]} |"


if __name__ == "__main__":
    for line in accuracy_table():
        print(line, flush=True)
