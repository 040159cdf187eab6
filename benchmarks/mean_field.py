"""The mean-field solver beside 1,000 MDPs sampled and solved by this project's own sampler.

Run as `python -m benchmarks.mean_field`, it prints the solver's accuracy as data accumulates.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.harness import Entrant, Row, race, speedup
from derivata.numerics.meanfield.dmfp import solve_dmfp
from derivata.numerics.meanfield_evidence.learning import (
    SETTINGS,
    posterior_after,
    random_environment,
    setting_posterior,
)
from derivata.numerics.posterior.ensemble import q_moments
from derivata.numerics.posterior.model import Posterior

STATES, ACTIONS, DISCOUNT = 500, 20, 0.9
MDPS = 1000


def against_sampling(name: str, posterior: Posterior) -> Row:
    """Both sides give every Q-value's mean and variance, on one thread, at their default tolerance."""
    solve = partial(solve_dmfp, posterior, warn=False)
    sample = partial(q_moments, posterior, MDPS, threads=1)
    timings = race(Entrant("solve_dmfp", solve), Entrant(f"{MDPS:,} MDPs", sample), rounds=3)
    if not np.isclose(solve().mean.mean(), q_moments(posterior, 50).mean.mean(), rtol=0.1):
        raise RuntimeError(f"the mean field and sampling disagree on the posterior: {name}")
    return speedup(f"mean field, N = {STATES}, {name}", *timings, at_least=100)


def rows() -> Iterator[Row]:
    """The prior, where all pairs are alike, and two posteriors in which no two are."""
    yield against_sampling("symmetric prior", Posterior.symmetric(STATES, ACTIONS, DISCOUNT))
    environment = random_environment(STATES, ACTIONS)
    for visits in (1, 10):
        yield against_sampling(
            f"visits to each pair: {visits}", posterior_after(environment, visits, DISCOUNT)
        )


def accuracy_table(samples: int = 10_000) -> Iterator[str]:
    """Markdown rows: the mean field's error over all pairs, and what its diagnostic says."""
    yield "| MDP | visits | mean error / sd | sd ratio, median | least | variance missing | diagnostic |"
    yield "|---" * 7 + "|"
    for name in SETTINGS:
        for visits in (0, 1, 10, 100, 1000):
            posterior = setting_posterior(name, visits)
            theory, truth = (
                solve_dmfp(posterior, warn=False),
                q_moments(posterior, samples, tol=1e-5, threads=1),
            )
            error = np.median((theory.mean - truth.mean) / np.sqrt(truth.var))
            ratio = np.sqrt(theory.var / truth.var)
            verdict = f"{theory.missing_variance:.0%}" + ("" if theory.independent else ", warns")
            cells = f"{error:+.2f} | {np.median(ratio):.2f} | {ratio.min():.2f} | {1 - ratio.min() ** 2:.0%}"
            yield f"| {name} | {visits} | {cells} | {verdict} |"


if __name__ == "__main__":
    for line in accuracy_table():
        print(line, flush=True)
