"""Sampling and solving MDPs, beside NumPy's Dirichlet sampler and QuantEcon's DiscreteDP."""

import pickle
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
from quantecon.markov import DiscreteDP
from scipy import sparse

from benchmarks.harness import BASELINE, Entrant, Row, race, speedup
from derivata.numerics.evidence.dmfp.beyond.learning import posterior_after, random_environment
from derivata.numerics.posterior.ensemble import sample_mdp, sample_q
from derivata.numerics.posterior.mdp import SparseMDP
from derivata.numerics.posterior.model import Posterior

ACTIONS, DISCOUNT, TOL = 20, 0.9, 1e-8
METHODS = ("pi", "mpi")  # Policy iteration, plain and modified.
# For another checkout's Python: read a posterior, and then sample it once for each further line.
_SAMPLE_ON_REQUEST = """
import pickle, sys
from derivata import numerics
constructor, arguments, samples, tol = pickle.load(sys.stdin.buffer)
make = getattr(numerics.Posterior, constructor) if constructor else numerics.Posterior
posterior = make(*arguments)
for _ in sys.stdin.buffer:
    print(numerics.sample_q(posterior, samples, tol=tol, threads=1).mean(), flush=True)
"""


def peer_solve(problem: DiscreteDP, method: str, k: int = 20) -> np.ndarray:
    """Q within TOL: QuantEcon's V is within epsilon / 2, and one more backup gives Q."""
    values = problem.solve(method, epsilon=2 * TOL / DISCOUNT, k=k).v
    return problem.R + DISCOUNT * (problem.Q @ values)


def peer_sample_and_solve(posterior: Posterior, samples: int, method: str) -> None:
    """Draw dense rows with NumPy and solve each MDP with QuantEcon."""
    generator, alpha = np.random.default_rng(0), posterior.alpha
    for _ in range(samples):
        if posterior.concentration is None:  # `dirichlet` takes one alpha, and a loop over rows is slower.
            transitions = generator.standard_gamma(alpha)
            transitions /= transitions.sum(axis=2, keepdims=True)
        else:
            transitions = generator.dirichlet(alpha[0, 0], alpha.shape[:2])
        rewards = generator.normal(posterior.reward_mean, np.sqrt(posterior.reward_var))
        peer_solve(DiscreteDP(rewards, transitions, DISCOUNT), method)


@contextmanager
def baseline_sampler(python: str, posterior: Posterior, samples: int) -> Iterator[Entrant]:
    """`sample_q` in another checkout, whose process stays so that the two sides can take turns."""
    if posterior.concentration is None:
        recipe: tuple[object, ...] = (
            "",
            (posterior.alpha, posterior.reward_mean, posterior.reward_var, DISCOUNT),
        )
    else:
        recipe = "symmetric", (posterior.states, ACTIONS, DISCOUNT)
    expected = sample_q(posterior, samples, warn=False).mean(axis=(1, 2))
    command = [python, "-P", "-c", _SAMPLE_ON_REQUEST]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        requests, answers = process.stdin, process.stdout
        assert requests is not None
        assert answers is not None
        pickle.dump((*recipe, samples, TOL), requests)

        def run() -> None:
            requests.write(b"\n")
            requests.flush()
            if abs(float(answers.readline()) - expected.mean()) > 6 * expected.std() * (2 / samples) ** 0.5:
                raise RuntimeError("the baseline samples another law")

        yield Entrant("baseline", run, samples)


def sample_and_solve(
    states: int, visits: int, samples: int, peer_samples: int, target: float
) -> Iterator[Row]:
    """Time for one MDP, drawn and solved, after so many visits to each pair."""
    if visits:
        posterior = posterior_after(random_environment(states, ACTIONS), visits, DISCOUNT)
    else:
        posterior = Posterior.symmetric(states, ACTIONS, DISCOUNT)
    ours = Entrant("derivata", partial(sample_q, posterior, samples, tol=TOL, threads=1, warn=False), samples)
    timings = race(
        ours,
        *(
            Entrant(
                f"NumPy + QuantEcon {method}",
                partial(peer_sample_and_solve, posterior, peer_samples, method),
                peer_samples,
            )
            for method in METHODS
        ),
    )
    data = f", {visits} visits to each pair" if visits else ""
    work = f"sample and solve, N = {states}{data}"
    yield speedup(work, *timings, at_least=target)
    if BASELINE:
        with baseline_sampler(BASELINE, posterior, samples) as baseline:
            yield speedup(work, *race(ours, baseline, wall=True), at_least=1.4)


def solve_alone(states: int, target: float) -> Iterator[Row]:
    """Time to solve one sparse MDP, without and then with the building of each side's problem."""
    transitions, rewards = sample_mdp(Posterior.symmetric(states, ACTIONS, DISCOUNT))
    pairs = np.divmod(np.arange(rewards.size), ACTIONS)
    build_ours = partial(SparseMDP, transitions, rewards, DISCOUNT)
    build_peer = partial(DiscreteDP, rewards.ravel(), sparse.csr_matrix(transitions), DISCOUNT, *pairs)
    ours, peer = build_ours(), build_peer()
    peers = {
        k: Entrant(f"QuantEcon mpi (k = {k})", partial(peer_solve, peer, "mpi", k)) for k in (5, 10, 20, 40)
    }
    # The peer's variants race apart, since each would leave their matrix in the cache for the next.
    _, k = min((timing.seconds, k) for timing, k in zip(race(*peers.values()), peers, strict=True))
    timings = race(Entrant("derivata", partial(ours.solve, TOL)), peers[k], rounds=31)
    np.testing.assert_allclose(ours.solve(TOL).ravel(), peer_solve(peer, "mpi"), rtol=0, atol=2 * TOL)
    yield speedup(f"solve alone, N = {states:,}", *timings, at_least=target)

    timings = race(
        Entrant("derivata", lambda: build_ours().solve(TOL)),
        Entrant(peers[k].name, lambda: peer_solve(build_peer(), "mpi", k)),
    )
    yield speedup(f"build and solve, N = {states:,}", *timings)


def rows() -> Iterator[Row]:
    """All on one thread."""
    yield from sample_and_solve(50, 0, samples=2000, peer_samples=50, target=30)
    yield from sample_and_solve(500, 0, samples=200, peer_samples=2, target=300)
    yield from sample_and_solve(500, 10, samples=100, peer_samples=2, target=100)
    yield from solve_alone(5000, target=2)
