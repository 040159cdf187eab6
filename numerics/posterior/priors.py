"""Priors on transitions and on mean rewards, and what experience makes of them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from derivata.numerics.posterior.arguments import (
    Booleans,
    Transitions,
    check_concentration,
    check_per_pair,
    check_transitions,
)
from derivata.numerics.posterior.experience import Experience
from derivata.numerics.validation import Floats

_NORMAL = ("prior_mean", "prior_var", "noise_var")


class Alphas(NamedTuple):
    """alpha[s, a, t] = floor[s, a] + excess[s A + a, t], so a flat prior needs no entries."""

    floor: Floats  # Shape (N, A), or one number.
    excess: sparse.csr_array | None = None

    @classmethod
    def of_dense(cls, alpha: Floats) -> "Alphas":
        """Split an array (N, A, N)."""
        floor = alpha.min(axis=2)
        return cls(floor, sparse.csr_array((alpha - floor[:, :, None]).reshape(floor.size, -1)))


@dataclass(frozen=True)
class TransitionPrior:
    """With `seen_only`, a visited pair moves its floor to the next states that it has reached."""

    alphas: Alphas
    seen_only: bool = False

    def given(self, experience: Experience | None, terminal: Booleans) -> Alphas:
        """The prior's own alphas. Refuses experience of a move that they rule out."""
        if experience is None:
            return self.alphas
        floor, excess = self.alphas
        endings = experience.endings
        if self.seen_only:  # To have ended in a live state is not to have gone on from it.
            endings = endings @ sparse.diags_array(terminal.astype(np.float64))
        steps = sparse.csr_array(experience.moves + endings).astype(bool).astype(np.float64)
        if self.seen_only:
            flat = np.where(experience.visits > 0, 0, floor)
            return Alphas(flat, _with_totals(steps, float(floor) * steps.shape[1]))
        if excess is not None:
            pairs, after = (steps - steps * excess.astype(bool)).nonzero()
            floors = np.broadcast_to(floor, experience.visits.shape).ravel()
            for entry in np.flatnonzero(floors[pairs] == 0)[:1]:
                state, action = divmod(pairs[entry], experience.visits.shape[1])
                raise ValueError(
                    f"support of the prior rules out a move that was seen: from state {state} "
                    f"under action {action} to next_state {after[entry]}"
                )
        return self.alphas


def transition_prior(
    concentration: float, support: Transitions | str | None, shape: tuple[int, int]
) -> TransitionPrior:
    """Each row's weight is `concentration`, spread in proportion to `support`."""
    concentration = check_concentration(concentration, shape[0])
    if isinstance(support, str) and support != "seen":
        raise ValueError(f"support must be an array or 'seen', not {support!r}")
    if support is None or isinstance(support, str):
        return TransitionPrior(Alphas(np.array(concentration / shape[0])), support is not None)
    weights = check_transitions("support", support, shape)
    return TransitionPrior(Alphas(np.array(0.0), _with_totals(weights, concentration)))


def _with_totals(weights: sparse.csr_array, total: float) -> sparse.csr_array:
    sums = np.repeat(weights.sum(axis=1), np.diff(weights.indptr))
    return sparse.csr_array((weights.data / sums * total, weights.indices, weights.indptr), weights.shape)


class Rewards(NamedTuple):
    """The law of each pair's mean reward: Beta if `beta` holds the parameters, (2, N, A), or else normal."""

    mean: Floats
    var: Floats
    beta: Floats | None = None


@dataclass(frozen=True)
class NormalPrior:
    """What is None comes from the data: see `Posterior.from_transitions`."""

    mean: Floats | None
    var: Floats | None
    noise_var: Floats | None

    def given(self, experience: Experience | None, counted: Booleans) -> Rewards:
        """The posterior. The scale of the data is that of the `counted` pairs."""
        if experience is None:
            assert self.mean is not None
            assert self.var is not None
            return Rewards(self.mean, self.var)
        visits, sums = experience.visits, experience.reward_sums
        mean, var = self._filled(experience, counted & (visits > 0))
        if self.noise_var is None:
            surprise = visits / (visits + 1) * (experience.mean_rewards - mean) ** 2
            spread = (var + experience.reward_scatter + surprise) / (visits + 1) ** 2
            return Rewards(
                np.where(var > 0, (mean + sums) / (visits + 1), mean), np.where(var > 0, spread, 0)
            )
        informed = visits * var > 0
        gain = np.divide(var, self.noise_var + visits * var, out=np.zeros(visits.shape), where=informed)
        return Rewards(mean + gain * (sums - visits * mean), np.where(informed, gain * self.noise_var, var))

    def _filled(self, experience: Experience, seen: Booleans) -> tuple[Floats, Floats]:
        means = experience.mean_rewards
        mean = np.array(np.median(means[seen]) if seen.any() else 0.0) if self.mean is None else self.mean
        if self.var is not None:
            return mean, self.var
        squares = experience.reward_scatter[seen] / experience.visits[seen] + ((means - mean) ** 2)[seen]
        square, size = (float(np.mean(each)) if seen.any() else 0.0 for each in (squares, means[seen] ** 2))
        # Rewards that are all alike, but for rounding in their sums, do not show that others must be.
        var = square if square > 1e-20 * size else size or 1.0
        return mean, np.maximum(var, 0.0 if self.noise_var is None else self.noise_var)


@dataclass(frozen=True)
class BetaPrior:
    """On the chance of a reward of 1, where rewards are 0 or 1."""

    ones: Floats
    zeros: Floats

    def given(self, experience: Experience | None, counted: Booleans) -> Rewards:
        """The conjugate update."""
        assert experience is not None
        sums, visits = experience.reward_sums, experience.visits
        if ((sums < 0) | (sums > visits)).any():
            raise ValueError("reward_sums must lie between 0 and the number of visits under beta_prior")
        ones, zeros = self.ones + sums, self.zeros + (visits - sums)
        total = ones + zeros
        return Rewards(ones / total, ones / total * (zeros / total) / (total + 1), np.array([ones, zeros]))


def reward_prior(
    shape: tuple[int, int],
    normal: tuple[ArrayLike | None, ...],
    beta: tuple[ArrayLike, ArrayLike] | None,
    defaults: tuple[float | None, ...] = (None, None, None),
) -> NormalPrior | BetaPrior:
    """`normal` holds the mean, the variance and the noise. What has no default comes from the data."""
    if beta is None:
        given = (default if value is None else value for value, default in zip(normal, defaults, strict=True))
        checked = [
            None if value is None else check_per_pair(name, value, shape, at_least=least)
            for name, value, least in zip(_NORMAL, given, (None, 0, 0), strict=True)
        ]
        return NormalPrior(*checked)
    if clashing := [name for name, value in zip(_NORMAL, normal, strict=True) if value is not None]:
        raise ValueError(f"beta_prior takes the place of {clashing[0]}, so pass only one of them")
    if not isinstance(beta, tuple | list | np.ndarray) or len(beta) != 2:
        raise ValueError(
            "beta_prior must be a pair (a, b) of positive numbers, or of arrays (states, actions)"
        )
    return BetaPrior(*(check_per_pair("beta_prior", each, shape, above=0) for each in beta))
