"""Logs and true Q-values of Gymnasium's tabular environments, which are passed in and not imported."""

from typing import Any

import numpy as np

from derivata.numerics.posterior.mdp import SparseMDP
from derivata.numerics.validation import Floats

Log = tuple[np.ndarray, ...]  # The first five arguments of `Posterior.from_transitions`.


def true_q(environment: Any, discount: float) -> Floats:
    """From the environment's own table `P`, with one more state in which episodes end."""
    table = environment.unwrapped.P
    states, actions = len(table), len(table[0])
    transitions, rewards = np.zeros((states + 1, actions, states + 1)), np.zeros((states + 1, actions))
    transitions[states, :, states] = 1
    for state, action in np.ndindex(states, actions):
        for chance, after, reward, terminated in table[state][action]:
            transitions[state, action, states if terminated else after] += chance
            rewards[state, action] += chance * reward
    return SparseMDP(transitions.reshape(-1, states + 1), rewards, discount).solve()[:states]


def even_log(environment: Any, visits: int, generator: np.random.Generator) -> Log:
    """`visits` steps from every pair whose state does not end an episode."""
    table = environment.unwrapped.P
    final = {after for row in table.values() for each in row.values() for _, after, _, end in each if end}
    steps = []
    for state in sorted(set(table) - final):
        for action, outcomes in table[state].items():
            counts = generator.multinomial(visits, [outcome[0] for outcome in outcomes])
            rows = [(state, action, reward, after, end) for _, after, reward, end in outcomes]
            steps.append(np.repeat(np.array(rows, float), counts, axis=0))
    return tuple(np.concatenate(steps).T)


def agent_log(environment: Any, policy: np.ndarray, steps: int, generator: np.random.Generator) -> Log:
    """Episodes of an agent that takes a random action half the time, and otherwise follows `policy`."""
    state, _ = environment.reset(seed=int(generator.integers(2**31)))
    explore, random = (
        generator.random(steps) < 0.5,
        generator.integers(environment.action_space.n, size=steps),
    )
    log = []
    for step in range(steps):
        action = int(random[step] if explore[step] else policy[state])
        after, reward, terminated, truncated, _ = environment.step(action)
        log.append((state, action, reward, after, terminated))
        state = environment.reset()[0] if terminated or truncated else after
    return tuple(np.array(log, float).T)
