"""What a logistic threshold adds to a sharp one, by quadrature at mpmath's precision."""

from collections.abc import Callable
from functools import lru_cache

import mpmath as mp


def smoothing_excess(density: Callable[[mp.mpf], mp.mpf], phi: mp.mpf, reach: mp.mpf = mp.inf) -> mp.mpf:
    """The integral of density(x) x (logistic(phi x) - step(x)) over |x| < reach."""

    def both_signs(y: mp.mpf) -> mp.mpf:
        # Above the threshold the logistic falls short of the step by as much as it exceeds it below.
        x, gap = y / phi, 1 / (1 + mp.exp(y))
        return density(x) * y * -gap + density(-x) * -y * gap

    end = min(phi * reach, 4 * mp.mp.dps + 40)  # Beyond it exp(-y) beats the powers of y that occur.
    return mp.quad(both_signs, [0, *(y for y in (8, 32) if y < end), end]) / phi**2


def gaussian_excess(threshold: float, phi: float) -> mp.mpf:
    """The same for standard normal rewards."""
    return _gaussian_excess(threshold, phi, mp.mp.prec)


@lru_cache(maxsize=32)
def _gaussian_excess(threshold: float, phi: float, precision: int) -> mp.mpf:
    return smoothing_excess(lambda x: mp.exp(-((threshold + x) ** 2) / 2), mp.mpf(phi)) / mp.sqrt(2 * mp.pi)


def gaussian_derivative(order: int, x: float) -> mp.mpf:
    """A derivative of the standard normal density, by Hermite's polynomials."""
    return (-1 / mp.sqrt(2)) ** order * mp.hermite(order, x / mp.sqrt(2)) * mp.npdf(x)
