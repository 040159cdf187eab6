"""Monte Carlo estimates for the paper's claims, with finite sizes extrapolated away."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import special

from derivata.numerics.evidence.saul_singh import simulations
from derivata.numerics.evidence.saul_singh.census import census
from derivata.numerics.evidence.saul_singh.small_mdps import Chain
from derivata.verify.judge.context import Context
from derivata.verify.judge.statistics import Estimate, extrapolate
from derivata.verify.papers.common.sampling import mean

CHUNKS = 80
Statistic = Callable[[np.ndarray], float]


def _per_chunk(context: Context) -> int:
    """A chunk's share of the samples of one simulation, which are over 1e7 in the standard profile."""
    return context.size(2**13, 160_000, 2_000_000)


def _second(row: np.ndarray) -> float:
    return row[1]


def trials(context: Context, chain: Chain, scale: float = 1, statistic: Statistic = mean) -> Estimate:
    """`scale` times a statistic of the discounted reward of trials, cut where a double cannot tell."""
    gamma, count = float(chain.discount), _per_chunk(context)
    rewards = tuple(map(float, chain.rewards))
    steps = int(np.log(1e-9) / np.log(gamma)) + 1
    transitions = tuple(map(float, chain.transitions.flat))
    rows = context.simulate(
        simulations.trials,
        CHUNKS,
        transitions=transitions,
        rewards=rewards,
        gamma=gamma,
        steps=steps,
        count=count,
    )
    # The cut moves a trial by at most gamma**steps of its bound, and a variance by 4 bounds times that.
    bound = max(map(abs, rewards)) / (1 - gamma)
    bias = scale * gamma**steps * bound * max(1, 4 * bound)
    return Estimate.from_chunks(rows, CHUNKS * count, lambda row: scale * statistic(row), bias)


def _solved(statistic: Statistic, context: Context, gamma: float) -> Estimate:
    sizes, estimates = (256, 1024), []
    for states in sizes:
        count = -(-_per_chunk(context) // 640)
        rows = context.simulate(simulations.solved_mdps, CHUNKS, states=states, gamma=gamma, count=count)
        estimates.append(Estimate.from_chunks(rows, CHUNKS * count * states, statistic))
    return extrapolate(sizes, estimates)


optimal_return = partial(_solved, mean)
optimal_fraction = partial(_solved, _second)


def soft_threshold(context: Context, rho: float, phi: float, k: int = 0, effort: float = 1) -> Estimate:
    """The Sommerfeld term of order k, for rewards uniform at density rho and centred on the threshold."""
    reach, count, power = 1 / (2 * rho), int(effort * _per_chunk(context)), 2 * k + 1
    rows = context.simulate(
        simulations.soft_threshold, CHUNKS, reach=reach, phi=phi, power=power, count=count
    )
    # The logistic tail is below exp(-phi x), whose moment past each end is an incomplete gamma function.
    beyond_the_ends = 2 * rho * power * special.gammaincc(power + 1, phi * reach) / phi ** (power + 1)
    return Estimate.from_chunks(rows / math.factorial(2 * k), CHUNKS * count, bias=beyond_the_ends)


def on_shells(context: Context, f: float, gamma: float, statistic: Statistic) -> dict[int, Estimate]:
    """A statistic of the return on a shell, by size. The sizes must make whole numbers of f N and mu* N."""
    count, estimates = _per_chunk(context) // 5, {}
    for states in (24, 48, 96, 192):
        shell = {"states": states, "gamma": gamma, "distance": round(f * states)}
        rows = context.simulate(simulations.shell_returns, CHUNKS, count=count, **shell)
        estimates[states] = Estimate.from_chunks(rows, CHUNKS * count, statistic)
    return estimates


def on_shell(context: Context, f: float, gamma: float, statistic: Statistic = mean, **_: float) -> Estimate:
    """That statistic at infinite N."""
    estimates = on_shells(context, f, gamma, statistic)
    return extrapolate(list(estimates), list(estimates.values()))


def entropy(
    context: Context, v: float, gamma: float, f: float | None = None, states: int = 0, effort: float = 1
) -> Estimate:
    """The entropy, from counts at N, 2 N and 4 N states.

    A count's logarithm is N s + a ln N + b + O(1 / N). Its second difference over the three sizes
    cancels a and b, whatever they are, and leaves N s with a relative error of O(1 / N^2).
    """
    # The sizes grow with the samples, which keeps that error well below the standard error.
    states, logarithms = states or context.size(192, 384, 768), []
    for size in (states, 2 * states, 4 * states):
        sweeps = int(effort * max(_per_chunk(context), 50_000)) // size
        distance = None if f is None else round(f * size)
        rows = context.simulate(
            census, CHUNKS, states=size, gamma=gamma, v=v, distance=distance, sweeps=sweeps
        )
        logarithms.append(
            Estimate.from_chunks(rows, CHUNKS * sweeps * size, lambda row: np.log(row[0]) + row[1])
        )
    weights = np.array([1, -2, 1]) / states
    return Estimate(
        float(weights @ [each.value for each in logarithms]),
        float(np.linalg.norm(weights * [each.error for each in logarithms])),
        sum(each.samples for each in logarithms),
        CHUNKS - 1,
    )


def gibbs(
    context: Context,
    states: int,
    gamma: float,
    alphatilde: float,
    statistic: Statistic = mean,
    with_ends: bool = False,
    effort: float = 1,
) -> Estimate:
    """A statistic of the mean return and the mean loss of Metropolis chains on one finite MDP."""
    groups = math.ceil(4 * effort)
    sweeps = max(_per_chunk(context) // (2 * states), context.size(250, 1000, 10_000))
    setting = {"states": states, "gamma": gamma, "alpha": alphatilde, "with_ends": with_ends}
    chains = np.concatenate(context.simulate(simulations.gibbs_return, groups, sweeps=sweeps, **setting))
    return Estimate.from_chunks(chains, len(chains) * sweeps * states, statistic)


def learned_return(context: Context, alphatilde: float, gamma: float) -> Estimate:
    sizes = context.size((32, 64, 128), (32, 64, 128), (64, 128, 256))
    return extrapolate(sizes, [gibbs(context, states, gamma, alphatilde) for states in sizes])


def learning_prefactor(context: Context, gamma: float) -> Estimate:
    """alpha**2 times the loss, extrapolated in alpha / N and then in 1 / alpha**2. Needs whole mu* N."""

    def at(alpha: int) -> Estimate:
        sizes = [ratio * alpha for ratio in context.size((12, 24), (12, 24), (6, 12, 24))]
        losses = [gibbs(context, states, gamma, alpha, lambda row: alpha**2 * row[1]) for states in sizes]
        return extrapolate(sizes, losses)

    alphas = (8, 16)
    return extrapolate([alpha**2 for alpha in alphas], [at(alpha) for alpha in alphas])
