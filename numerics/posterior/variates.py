"""Arrays of normal and gamma variates, made in lanes."""

import math

import numpy as np

from derivata.numerics.compiled import kernel
from derivata.numerics.lane_math import exp2, log2, magnitude, polynomial, random_words, smaller, units
from derivata.numerics.lanes import WIDTH, count_from, count_true, load_some, square_root, store_some, where
from derivata.numerics.streams import GOLDEN, Stream, bits, gamma
from derivata.numerics.validation import Floats
from derivata.numerics.workers import Flag

_BLOCK = 2048  # Variates made at a time, which stay in the cache between passes.
# Taylor series in the square of the angle, whose first omitted terms are below 1e-19 up to a right angle.
_COSINE, _SINE = (tuple((-1) ** k / math.factorial(2 * k + odd) for k in range(12)) for odd in (0, 1))


@kernel(_nrt=False)
def draw_normals(stream: Stream, out: Floats) -> None:
    """Standard normal variates by Box and Muller's method, from an angle in one half plane and a sign."""
    key = bits(stream)
    for at in range(0, len(out), 2 * WIDTH):
        radial = random_words(key + count_from(at) * GOLDEN)
        angular = random_words(key + count_from(at + WIDTH) * GOLDEN)
        radius = square_root(-2 * math.log(2) * log2(units(radial)))
        radius = where((angular & np.uint64(1)) == 0, radius, 0.0 - radius)
        angle = math.pi * (units(angular) - 0.5)
        store_some(out, at, radius * polynomial(_COSINE, angle * angle))
        store_some(out, at + WIDTH, radius * angle * polynomial(_SINE, angle * angle))


@kernel(_nrt=False)
def draw_gammas(stream: Stream, shapes: Floats, out: Floats, stop: Flag) -> None:
    """Gamma variates by Marsaglia and Tsang's method, with the first try made in lanes. Shape 0 gives 0."""
    for first in range(0, len(shapes), _BLOCK):
        if stop[0]:
            return
        wanted, drawn, key = shapes[first : first + _BLOCK], out[first : first + _BLOCK], bits(stream)
        draw_normals(stream, drawn)
        for at in range(0, len(wanted), WIDTH):
            shape, counter = load_some(wanted, at), key + count_from(at) * GOLDEN
            centre = where(shape < 1.0, shape + 1.0, shape) - 1.0 / 3.0
            t = load_some(drawn, at) / square_root(9.0 * centre)
            uniform = units(random_words(counter))
            # The logarithm of the chance to accept is 3 centre times log(1 + t) less its first three terms.
            # That remainder exceeds -t^4 / (4 min(1, 1 + t)), and log u < u - 1, which settles most draws.
            accepted = (1.0 - uniform) * smaller(1.0 + t, 1.0) > 0.75 * centre * (t * t) * (t * t)
            if count_true(accepted) < WIDTH:
                remainder = where(
                    magnitude(t) < 1e-3,
                    (t * t) * (t * t) * (t * (0.2 + t * (t * (1 / 7) - 1 / 6)) - 0.25),
                    math.log(2) * log2(1.0 + t) - t * (1.0 + t * (t * (1 / 3) - 0.5)),
                )
                accepted = (t > -1.0) & (math.log(2) * log2(uniform) < 3.0 * centre * remainder)
            value = centre * (1.0 + t) * (1.0 + t) * (1.0 + t)
            if count_true((shape < 1.0) & (shape > 0.0)):  # G(a) = G(a + 1) U^(1/a) in law.
                value *= where(shape < 1.0, exp2(log2(units(random_words(0 - counter))) / shape), 1.0)
            store_some(drawn, at, where(shape > 0.0, where(accepted, value, -1.0), 0.0))
        for i in range(len(wanted)):
            if drawn[i] < 0.0:
                drawn[i] = gamma(stream, wanted[i])
