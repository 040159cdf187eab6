"""How often 95% intervals hold the true Q-values, over many logs of Gymnasium's environments.

This measures accuracy and not speed, so `make bench` skips it: run `python -m benchmarks.coverage`.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import gymnasium
import numpy as np

from derivata.numerics import ConvergenceError, Posterior, PriorWarning, sample_q, solve_correlated
from derivata.numerics.evidence.dmfp.beyond.gymnasium_logs import Log, agent_log, even_log, true_q
from derivata.numerics.validation import Floats

# The name in Gymnasium, the discount, and the number of logs of each kind.
ENVIRONMENTS = (
    ("FrozenLake8x8", 0.95, 30),
    ("FrozenLake8x8", 0.99, 30),
    ("CliffWalking", 0.95, 30),
    ("Taxi", 0.95, 15),
)
MDPS, STEPS, TOL = 199, 20_000, 1e-4  # A 200th draw would lie between the 5th and 195th 95% of the time.


def _sampled(posterior: Posterior, truth: Floats, generator: np.random.Generator) -> list[float]:
    """The share of visited pairs that are covered, the median width, and whether the prior was named."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", PriorWarning)
        low, high = np.sort(sample_q(posterior, MDPS, generator, TOL, 1), axis=0)[[4, -5]]
    seen = posterior.visits > 0
    return [
        ((low - TOL <= truth) & (truth <= high + TOL))[seen].mean(),
        np.median((high - low)[seen]),
        bool(caught),
    ]


def _closure(posterior: Posterior, truth: Floats) -> float:
    """A log on which the closure gives no answer counts as missing every pair."""
    with suppress(ConvergenceError):
        found = solve_correlated(posterior, audit_samples=0, warn=False)
        return float((np.abs(found.mean - truth) <= 1.96 * np.sqrt(found.var))[posterior.visits > 0].mean())
    return 0.0


def table() -> Iterator[str]:
    """Markdown rows. Each percentage is a mean over logs, with its standard error."""
    yield "| environment | discount | log | covered | width | warned | closure | seen only | width |"
    yield "|---" * 9 + "|"
    for name, discount, logs in ENVIRONMENTS:
        environment = gymnasium.make(max(key for key in gymnasium.registry if key.startswith(f"{name}-v")))
        truth, generator = true_q(environment, discount), np.random.default_rng(0)
        kinds: dict[str, Callable[[], Log]] = {
            **{f"{n:,} visits": partial(even_log, environment, n, generator) for n in (10, 100, 1000)},
            "agent": partial(agent_log, environment, truth.argmax(axis=1), STEPS, generator),
        }
        for kind, make_log in kinds.items():
            found = []
            # Without chance in the environment, every log of so many visits is the same.
            for _ in range(logs if kind == "agent" or name == "FrozenLake8x8" else 1):
                form = partial(Posterior.from_transitions, *make_log(), len(truth), truth.shape[1], discount)
                flat, seen = form(), form(support="seen")
                found.append(
                    [
                        *_sampled(flat, truth, generator),
                        _closure(flat, truth),
                        *_sampled(seen, truth, generator),
                    ]
                )
            mean, error = np.mean(found, axis=0), np.std(found, axis=0) / max(len(found) - 1, 1) ** 0.5
            share = [
                f"{100 * m:.0f}" + f" ± {100 * e:.1f}" * (len(found) > 1)
                for m, e in zip(mean, error, strict=True)
            ]
            cells = share[0], f"{mean[1]:.2g}", f"{100 * mean[2]:.0f}", share[3], share[4], f"{mean[5]:.2g}"
            yield f"| {name} | {discount} | {kind} | {' | '.join(cells)} |"


if __name__ == "__main__":
    for line in table():
        print(line, flush=True)
