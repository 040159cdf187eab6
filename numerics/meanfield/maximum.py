"""Mean and variance of the maximum of independent Gaussians that need not be identical."""

import math
from typing import Literal

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import ArrayLike
from scipy import special

from derivata.numerics.compiled import kernel
from derivata.numerics.validation import Floats, check_array, check_count

Method = Literal["exact", "poisson", "gumbel"]

MAX_COPIES = 10**6  # Past this, the tails that are dropped begin to add up.

_REACH = 8.0  # Standard deviations past which one Gaussian's tail, 6e-16, is dropped.
_PANEL = 16  # Nodes.
_NODES, _WEIGHTS = special.roots_sh_legendre(_PANEL)

# The 64th root of 1 - Phi is so flat that a polynomial gives the tail itself to 13 digits. Unlike erfc,
# a polynomial and six squarings run in vector registers.
_TAIL_ROOT = chebyshev.cheb2poly(
    chebyshev.chebinterpolate(lambda u: np.exp(special.log_ndtr(-_REACH * (u + 1) / 2) / 64), 23)
)[::-1].copy()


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

    A `rough` quadrature trades digits for speed, for the early steps of an iteration.
    """
    best = mean.max(axis=1)
    lag, sd = np.ascontiguousarray(mean - best[:, None]), np.ascontiguousarray(np.sqrt(var))
    moments = np.empty((2, len(mean)))
    if method == "gumbel":
        _gumbel_rows(lag, sd, float(copies), moments)
    else:
        _integrate_rows(lag, sd, float(copies), method == "poisson", rough, moments)
    return best + moments[0], moments[1]


@kernel(fastmath={"contract", "nnan", "nsz"})
def _upper_tails(scores: Floats, count: int) -> None:
    """Replace each of the first `count` scores z by 1 - Phi(z)."""
    for i in range(count):
        z = scores[i]
        u = min(abs(z), _REACH) * (2.0 / _REACH) - 1.0
        square, odd, even = u * u, 0.0, 0.0
        for power in range(0, _TAIL_ROOT.size, 2):  # Two chains, so that neither waits for the other.
            odd = odd * square + _TAIL_ROOT[power]
            even = even * square + _TAIL_ROOT[power + 1]
        tail = odd * u + even
        for _ in range(6):
            tail *= tail
        scores[i] = tail if z > 0.0 else 1.0 - tail


@kernel(fastmath={"contract", "nnan", "nsz"})
def _integrate_rows(
    lag: Floats, sd: Floats, copies: float, poisson: bool, rough: bool, moments: Floats
) -> None:
    """Integrate P(M > x) and x P(M > x) downwards, panel by panel, until the law is used up.

    No panel is wider than a few standard deviations of any Gaussian that changes within it, so the
    scales may differ by any factor and a constant falls on a panel's edge. Overwrites `sd`.
    """
    actions = lag.shape[1]
    count = actions * copies
    reach, span, spent = (5.5, 10.0, 1e-7) if rough else (_REACH, 5.0, 1e-14)
    width = span / math.sqrt(1.0 + math.log(count))  # The maximum of many is narrower than each.
    stray = math.exp(-count)
    multiply = not poisson and copies == 1.0  # Otherwise `work` is the logarithm of P(M <= x).
    x, work, tails = np.empty(_PANEL), np.empty(_PANEL), np.empty(_PANEL * actions)
    for row in range(lag.shape[0]):
        top, floor = -np.inf, np.inf if poisson else -np.inf
        for a in range(actions):
            if sd[row, a] < 1e-14 * -lag[row, a]:  # Too narrow for a step to move x.
                sd[row, a] = 0.0
            top = max(top, lag[row, a] + reach * sd[row, a])
            bottom = lag[row, a] - reach * sd[row, a]
            floor = min(floor, bottom) if poisson else max(floor, bottom)
        first = second = 0.0
        while top > floor:
            low = floor
            for a in range(actions):
                if lag[row, a] - reach * sd[row, a] < top:
                    low = max(low, min(top - width * sd[row, a], lag[row, a] + reach * sd[row, a]))
            for k in range(_PANEL):
                x[k] = low + (top - low) * _NODES[k]
                work[k] = 1.0 if multiply else 0.0
            filled = 0
            for a in range(actions):
                if lag[row, a] + reach * sd[row, a] > low:
                    # Only the Poisson law has panels below a constant, whose score there is -infinity.
                    centre, inverse = lag[row, a], 1.0 / max(sd[row, a], 1e-300)
                    for k in range(_PANEL):
                        tails[np.uint64(filled + k)] = (x[k] - centre) * inverse
                    filled += _PANEL
            _upper_tails(tails, filled)
            for start in range(0, filled, _PANEL):
                if multiply:
                    for k in range(_PANEL):
                        work[k] *= 1.0 - tails[np.uint64(start + k)]
                else:
                    for k in range(_PANEL):
                        work[k] += copies * (-tails[start + k] if poisson else math.log1p(-tails[start + k]))
            for k in range(_PANEL):
                above = 1.0 - work[k] if multiply else -math.expm1(work[k])
                if poisson:
                    above /= 1.0 - stray
                first += (top - low) * _WEIGHTS[k] * above
                second += (top - low) * _WEIGHTS[k] * above * x[k]
            top = low
            if work[0] < (spent if multiply else -36.0):
                break
        moments[0, row] = top + first
        moments[1, row] = max(2.0 * (second - top * first) - first * first, 0.0)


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
