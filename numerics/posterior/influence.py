"""Notice when the prior, and not the data, drives the Q-values."""

import math
import warnings

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from derivata.numerics.errors import PriorWarning
from derivata.numerics.posterior import bellman
from derivata.numerics.posterior.model import Posterior, policy_table
from derivata.numerics.posterior.refinement import solve_quickly
from derivata.numerics.posterior.rows import as_rows
from derivata.numerics.validation import Floats

_MOST_PATHS = 0.5  # That may rest on the prior.
_LARGEST_SHIFT = 0.1  # Of a typical Q-value, where it also exceeds the error bar.
_ACCURACY = 1e-3


def warn_if_prior_drives(
    posterior: Posterior, mean: Floats, var: Floats, policy: ArrayLike | None, horizon: int | None
) -> None:
    """Warn the caller's caller, about Q-values with these moments, each (N, A)."""
    if posterior.experience is not None and horizon != 0:
        shares = bellman.OPTIMAL if policy is None else policy_table(posterior, policy).ravel()
        reason = _reason(posterior, mean, var, shares, horizon)
        if reason:
            message = f"the prior, not the data, drives these Q-values: {reason}"
            warnings.warn(message, PriorWarning, stacklevel=3)


def _reason(posterior: Posterior, mean: Floats, var: Floats, policy: Floats, horizon: int | None) -> str:
    tables, experience = posterior.tables, posterior.experience
    assert experience is not None
    visits = tables.counts.sum(axis=1).reshape(tables.floor.shape)
    seen = visits > 0
    if not seen.any():
        return "" if tables.terminal.all() else "no step has been seen"
    # The MDP of the data alone, in which a pair that was never tried stays where it is.
    unseen = np.flatnonzero(~seen)
    loops = sparse.csr_array((np.ones(len(unseen)), (unseen, unseen // seen.shape[1])), tables.counts.shape)
    moves = sparse.csr_array(
        sparse.diags_array(1 / np.where(seen, visits, 1).ravel()) @ tables.counts + loops
    )
    mean, var = tables.widen(mean), tables.widen(var)

    likely = (
        np.arange(seen.shape[1]) == np.nanargmax(np.where(tables.terminal[:, None], 0, mean), axis=1)[:, None]
    )
    shares = policy if len(policy) else likely.ravel().astype(np.float64)
    discount = min(posterior.discount, 1 - 1 / (horizon or math.inf))
    from_prior = np.where(tables.terminal[:, None], 0, 1 - visits / tables.total)
    paths = float(np.median(_chance_of_prior_step(moves, from_prior, shares, discount)[seen]))
    if paths > _MOST_PATHS:
        never = int((~tables.terminal & ~seen.any(axis=1) & (tables.counts.sum(axis=0) > 0)).sum())
        hint = f" {never} states were entered but never left: if they end episodes, pass terminal=." * bool(
            never
        )
        return (
            f"from a typical visited pair, {paths:.0%} of the paths take a step that comes from the prior."
            f"{hint} Gather more data, lower concentration=, or give the possible moves as support=."
        )

    known = tables.reward_var == 0
    rewards = np.where(known, tables.reward_mean, tables.widen(experience.mean_rewards)) * seen
    if not rewards.any() and not known[seen].all():
        return "every reward seen is 0, so the data give no scale"
    if horizon is not None:
        return ""
    if not len(policy):
        rewards[~seen & seen.any(axis=1)[:, None]] = -np.inf
    tol = _ACCURACY * (np.abs(rewards[seen]).mean() or 1.0)
    alone, error = solve_quickly(as_rows(moves), 0.0, rewards, discount, policy, tol, np.zeros(1, np.bool_))
    shift, size = mean[seen] - alone[seen], math.sqrt(np.mean(alone[seen] ** 2))
    allowed = np.maximum(np.sqrt(var[seen]), _LARGEST_SHIFT * size) + error
    if np.mean(np.abs(shift) > allowed) > 0.5:
        return (
            f"they typically lie {np.median(shift):+.3g} from those of the data alone, of size {size:.3g}. "
            "Check that the reward prior and noise_var suit the rewards, or gather more data."
        )
    return ""


def _chance_of_prior_step(moves: sparse.csr_array, chance: Floats, policy: Floats, discount: float) -> Floats:
    """That a path from each pair, which goes on with probability `discount`, takes a step from the prior.

    This is the Q-value of an MDP that pays `chance` and, with that chance, ends in an added state.
    """
    states, actions = chance.shape
    ending = np.append(chance, np.ones(actions))[:, None]
    going_on = sparse.diags_array(1 - chance.ravel()) @ moves
    going_on.resize((len(ending), states))
    rows = as_rows(sparse.hstack([going_on, sparse.csr_array(ending)], format="csr"))
    pay, shares = np.vstack([chance, np.zeros(actions)]), np.append(policy, np.full(actions, 1 / actions))
    return solve_quickly(rows, 0.0, pay, discount, shares, _ACCURACY, np.zeros(1, np.bool_))[0][:-1]
