"""Sampled MDPs whose sticks end early, for estimates of moments.

`sample_q` bounds the error of every sample, which is of first order in the cut. A moment needs less. What
is left of a stick joins its last piece, whose state is drawn like any other, so a row keeps its mean, and
its sum of squares gains about cut^2 ln(1 / cut), here a part in 1e5. Against the same MDPs left whole, the
mean of a Q-value moves by less than 1e-4 of its standard deviation, and its variance by less than 1e-4.
"""

import numpy as np
from numpy.typing import ArrayLike

from derivata.numerics.posterior.batches import Ensemble
from derivata.numerics.posterior.model import Posterior
from derivata.numerics.validation import Floats

RELATIVE_CUT = 2.0**-10  # Of the shortest stick's mean length.


def truncated(
    posterior: Posterior,
    seed: int,
    tol: float,
    horizon: int | None = None,
    policy: ArrayLike | None = None,
    every_iterate: bool = False,
) -> Ensemble:
    """The MDPs of this seed, cut short and then solved to within `tol`. The prior must be spread evenly."""
    tables = posterior.tables
    lengths = tables.states * tables.floor / tables.total
    cut = RELATIVE_CUT * float(lengths.min(where=lengths > 0, initial=1))
    return Ensemble(posterior, seed, tol, horizon, policy, every_iterate, cut)


def solved(
    posterior: Posterior,
    mdps: int,
    seed: int,
    tol: float,
    horizon: int | None = None,
    policy: ArrayLike | None = None,
) -> Floats:
    """As `sample_q`."""
    return truncated(posterior, seed, tol, horizon, policy).solve(np.arange(mdps))[:, 0]


def iterated(posterior: Posterior, mdps: int, horizon: int, seed: int, tol: float) -> Floats:
    """As `sample_iterates`."""
    return truncated(posterior, seed, tol, horizon, every_iterate=True).solve(np.arange(mdps))
