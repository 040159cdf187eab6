"""Mean and variance of the maximum of independent Gaussians that need not be identical."""

import math
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from derivata.numerics.compiled import kernel
from derivata.numerics.meanfield.quadrature import integrate_rows, linearise_rows
from derivata.numerics.validation import Floats, check_array, check_count

Method = Literal["exact", "poisson", "gumbel"]

MAX_COPIES = 10**6  # Past this, the tails that are dropped begin to add up.


def maximum_moments(
    mean: ArrayLike, var: ArrayLike, method: Method = "exact", copies: int = 1
) -> tuple[Floats, Floats]:
    """E M and Var M for M = max_a X_a along the last axis, with independent X_a ~ N(mean_a, var_a).

    With z_a = (x - mean_a) / sd_a, `method` chooses the law of M:

    - "exact": P(M <= x) = prod_a Phi(z_a).
    - "poisson": exp(-sum_a (1 - Phi(z_a))), Stamatescu's (A.15) and (A.16). That law leaves a mass
      exp(-A) at minus infinity, so the moments are those of the rest.
    - "gumbel": the tangent to log sum_a phi(z_a) / z_a where the sum is 1 gives a location and a scale.
      For identical Gaussians they are (A.13) and (A.14).

    A variance may be zero. Each X_a stands for `copies` independent variables with its law.
    """
    means = check_array("mean", mean)
    if means.ndim == 0 or means.shape[-1] == 0:
        raise ValueError(f"mean must have a last axis with at least one entry, not shape {means.shape}")
    variances = check_array("var", var, means.shape, at_least=0)
    shape = (-1, means.shape[-1])
    copies = check_count("copies", copies, 1, MAX_COPIES)
    moments = row_maxima(means.reshape(shape), variances.reshape(shape), check_method(method), copies)
    return moments[0].reshape(means.shape[:-1])[()], moments[1].reshape(means.shape[:-1])[()]


def check_method(method: Method, name: str = "method") -> Method:
    """One of the three laws of the maximum."""
    if not isinstance(method, str) or method not in ("exact", "poisson", "gumbel"):
        raise ValueError(f"{name} must be 'exact', 'poisson' or 'gumbel', not {method!r}")
    return method


def row_maxima(
    mean: Floats, var: Floats, method: Method, copies: int, rough: bool = False
) -> tuple[Floats, Floats]:
    """`maximum_moments` of each row of two matrices, for solvers that have checked their arguments.

    A mean of -inf is left out. A `rough` quadrature trades digits for speed, for the early steps of an
    iteration.
    """
    best = mean.max(axis=1)
    lag, sd = np.ascontiguousarray(mean - best[:, None]), np.ascontiguousarray(np.sqrt(var))
    moments = np.empty((2, len(mean)))
    if method == "gumbel":
        _gumbel_rows(lag, sd, float(copies), moments)
    else:
        integrate_rows(lag, sd, float(copies), method == "poisson", rough, moments)
    return best + moments[0], moments[1]


def linearised_maxima(mean: Floats, var: Floats) -> tuple[tuple[Floats, Floats], Floats]:
    """The rough `row_maxima` by the exact law, with the slopes of `linearise_rows`."""
    best = mean.max(axis=1)
    moments, slopes = np.empty((2, len(mean))), np.zeros((*mean.shape, 4))
    linearise_rows(mean - best[:, None], np.sqrt(var), moments, slopes)
    return (best + moments[0], moments[1]), slopes


@kernel
def _mills_sum(x: float, lag: Floats, sd: Floats) -> tuple[float, float]:
    """sum_a phi(z_a) / z_a at a point above every mean, and minus its slope."""
    total = slope = 0.0
    for a in range(lag.size):
        if x - lag[a] < 38.0 * sd[a]:  # Further out the density underflows.
            z = (x - lag[a]) / sd[a]
            term = math.exp(-0.5 * z * z) / (z * math.sqrt(2.0 * math.pi))
            total += term
            slope += term * (z + 1.0 / z) / sd[a]
    return total, slope


@kernel
def _gumbel_rows(lag: Floats, sd: Floats, copies: float, moments: Floats) -> None:
    for row in range(lag.shape[0]):
        low, high = 0.0, max((lag[row] + 12.0 * sd[row]).max(), 0.0)
        for _ in range(60):
            middle = (low + high) / 2
            if copies * _mills_sum(middle, lag[row], sd[row])[0] > 1.0:
                low = middle
            else:
                high = middle
        scale = 0.0
        if low > 0.0:  # Otherwise a constant leads, and the others do not reach it.
            total, slope = _mills_sum(low, lag[row], sd[row])
            scale = total / slope
        moments[0, row] = low + np.euler_gamma * scale
        moments[1, row] = (math.pi * scale) ** 2 / 6.0
