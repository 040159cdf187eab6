"""The law of the mean of a Dirichlet process, from the law of its base."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import fft, signal, special, stats

from derivata.numerics.validation import Floats

_BLOCK = 16  # Frequencies transformed together.
_NEARLY_GAUSSIAN = 256.0  # Past this concentration the inversion needs too many frequencies.
_FAR = 1e-6  # A tail this thin is still well above the inversion's rounding error.


def tail_sums(masses: Floats) -> Floats:
    """The mass in each cell and above it, summed from the top so that a thin tail keeps its digits."""
    return np.cumsum(masses[::-1])[::-1]


def mean_cumulants(points: Floats, masses: Floats, concentration: float) -> tuple[float, float, float]:
    """The second, third and fourth cumulants of the process's mean M, for a base V on `points`.

    They come from the Markov-Krein identity, E (1 - t M)^-c = exp(-c E log(1 - t V)), in powers of t.
    """
    centred = points - masses @ points
    second, third, fourth = (float(masses @ centred**power) for power in (2, 3, 4))
    c = concentration
    variance = second / (c + 1)
    fourth_moment = (6 * fourth + 3 * c * second**2) / (c + 1) / (c + 2) / (c + 3)
    return variance, 2 * third / (c + 1) / (c + 2), fourth_moment - 3 * variance**2


def stick_rule(concentration: float) -> tuple[Floats, Floats]:
    """Nodes and weights for averages over B ~ Beta(1, c), the size of an atom that is picked by size."""
    quantiles, chances = special.roots_sh_legendre(48)
    return -np.expm1(np.log(quantiles) / concentration), chances


class DirichletMean:
    """Maps a histogram of the base V, on `cells` equal cells, to one of the process's mean M.

    M <= x exactly when a gamma process integrates V - x to something negative, so by Fourier inversion

        P(M <= x) = 1/2 + (1/pi) int_0^oo Im exp(-c E log(1 + i t (V - x))) dt / t.

    The expectation is a convolution in x. The trapezoid rule in log t converges exponentially, and
    beyond both ends of the range the integrand is a power of t, whose sum is a geometric series.
    """

    def __init__(self, cells: int, concentration: float) -> None:
        self._cells, self._concentration = cells, concentration
        self._length = fft.next_fast_len(2 * cells)
        self._kernels: dict[int, NDArray[np.complex128]] = {}
        c = min(concentration, _NEARLY_GAUSSIAN)
        self._step = 1 / (3 + 0.8 * math.sqrt(c))
        # The geometric series misses a term of order t^-(1 + c) at the last frequency.
        first, last = math.log(3e-5 / (cells * (1 + c))), math.log(1e10) / (1 + min(c, 1.5))
        self._frequencies = np.exp(np.arange(first, last, self._step))
        self._weights = np.full(self._frequencies.size, self._step / math.pi)
        self._weights[0] /= -math.expm1(-self._step)
        self._weights[-1] /= -math.expm1(-concentration * self._step)

    def __call__(self, masses: Floats) -> Floats:
        cdf = self._inverted(masses) if self._concentration <= _NEARLY_GAUSSIAN else self._matched(masses)
        return np.diff(cdf, prepend=0, append=1)

    def with_far_tail(self, masses: Floats) -> Floats:
        """The same histogram, its upper tail accurate in relative terms however thin. Needs c <= 1.

        With S the tail of V, Cifarelli and Regazzini's formula has no terms that cancel:

            P(M > x) = (1/pi) int_x^oo (t - x)^(c-1) sin(pi c S(t)) exp(-c E log |t - V|) dt.

        It is integrated only to second order in the spacing, so the inversion keeps the bulk.
        """
        cells, c = self._cells, self._concentration
        lags = np.arange(-cells, cells + 1.0)
        mean_log = np.diff(special.xlogy(lags, np.abs(lags)) - lags)
        potential = signal.fftconvolve(mean_log, masses, "valid")[1:-1]
        integrand = np.sin(np.pi * c * tail_sums(masses)[1:]) * np.exp(-c * potential) / np.pi
        # The integral of (t - x)^(c-1) against each hat function.
        ramp = np.maximum(np.arange(-1.0, cells), 0)
        bend = ramp * np.expm1(c * np.log(np.maximum(ramp, 1)))
        weights = (np.diff(bend, 2) + np.diff(ramp, 2)) / (c * (c + 1))
        tail = np.convolve(integrand[::-1], weights)[: cells - 1][::-1]
        tail += tail**2 / (tail**2 + _FAR**2) * (1 - self._inverted(masses) - tail)
        return -np.diff(tail, prepend=1, append=0)

    def _inverted(self, masses: Floats) -> Floats:
        transform = fft.fft(masses, self._length)
        cdf = np.full(self._cells - 1, 0.5)
        for start in range(0, self._frequencies.size, _BLOCK):
            exponent = fft.ifft(self._kernel(start) * transform)[:, self._cells : 2 * self._cells - 1]
            size = np.exp(exponent.real)
            cdf += self._weights[start : start + _BLOCK] @ (size * np.sin(exponent.imag))
            if size[-1].max() < 1e-14:
                break
        return cdf

    def _kernel(self, start: int) -> NDArray[np.complex128]:
        """Transforms of -c log(1 + i t w), averaged over each cell, for one block of frequencies t."""
        if start not in self._kernels:
            t = self._frequencies[start : start + _BLOCK, None]
            w = np.arange(self._cells, -self._cells, -1.0)
            log_size, angle = np.log1p((t * w) ** 2) / 2, np.arctan(t * w)
            integral = w * (log_size - 1) + angle / t + 1j * (w * angle - log_size / t)
            self._kernels[start] = fft.fft(self._concentration * np.diff(integral), self._length)
        return self._kernels[start]

    def _matched(self, masses: Floats) -> Floats:
        """The shifted gamma law with M's first three cumulants; the fourth is of order 1/c^3."""
        centres = np.arange(0.5, self._cells, dtype=np.float64)
        variance, third, _ = mean_cumulants(centres, masses, self._concentration)
        sd = math.sqrt(max(variance, 1e-12))  # A millionth of a cell is as good as a point.
        return stats.pearson3.cdf(np.arange(1, self._cells), third / sd**3, masses @ centres, sd)
