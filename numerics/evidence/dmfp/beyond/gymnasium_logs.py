"""Logs and true Q-values of Gymnasium's tabular environments, which are passed in and not imported."""

from typing import Any

import numpy as np

from derivata.numerics.posterior.mdp import SparseMDP
from derivata.numerics.validation import Floats

Log = tuple[Floats, Floats, Floats, Floats, Floats]  # The first arguments of `Posterior.from_transitions`.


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
    return _columns(np.concatenate(steps))


def agent_log(environment: Any, policy: np.ndarray, steps: int, generator: np.random.Generator) -> Log:
    """Episodes of an agent that takes a random action half the time, and otherwise follows `policy`.

    Steps are drawn from the environment's table, which is many times as fast as calling it.
    """
    inner, limit = environment.unwrapped, environment.spec.max_episode_steps or steps
    first = inner.initial_state_distrib
    starts = iter(generator.choice(len(first), steps + 1, p=first).tolist())
    state, age, log, usual, actions = next(starts), 0, [], policy.tolist(), len(inner.P[0])
    for whim, luck in generator.random((steps, 2)).tolist():
        action = int(2 * whim * actions) if whim < 0.5 else usual[state]
        for chance, *outcome in inner.P[state][action]:  # noqa: B007
            if (luck := luck - chance) < 0:
                break
        after, reward, terminated = outcome
        log.append((state, action, reward, after, terminated))
        state, age = (next(starts), 0) if terminated or age + 1 == limit else (int(after), age + 1)
    return _columns(np.array(log, float))


def _columns(steps: Floats) -> Log:
    return steps[:, 0], steps[:, 1], steps[:, 2], steps[:, 3], steps[:, 4]
