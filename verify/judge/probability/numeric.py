"""An operator's value at one point of the parameters, as a ball, by quadrature or by simulation."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import sympy as sp
from flint import acb, arb
from scipy import special

from derivata.numerics.laws.distributions import draw
from derivata.numerics.laws.program import run
from derivata.numerics.laws.quadrature import MOST_VARIABLES, expectation
from derivata.numerics.laws.sampling import BLOCK, program_means, unseen_mass
from derivata.verify.judge.context import Context
from derivata.verify.judge.enclose import NoValue, enclose
from derivata.verify.judge.probability.kinks import breaks
from derivata.verify.judge.probability.model import (
    OutOfReach,
    Source,
    as_program,
    in_scalars,
    sources_of,
    symbols_of,
    without_probability,
)
from derivata.verify.judge.probability.tails import finite_moments
from derivata.verify.judge.statistics import Estimate
from derivata.verify.language.statement import Expectation

CHUNKS = 64
_PILOT_DRAWS = 4096
_AUDITED_DRAWS = 24
_MOST_SKEW = 0.03  # The Berry-Esseen ratio E|d|^3 / (sd^3 sqrt(n)); for an event, about 1,100 occurrences.


@dataclass(frozen=True)
class Integrand:
    """A function of random variables whose laws have numbers for parameters."""

    expr: sp.Expr
    sources: tuple[Source, ...]

    @classmethod
    def of(cls, expr: sp.Expr, sources: Sequence[Source]) -> "Integrand":
        return cls(expr, tuple(sources_of(expr, list(sources))))

    @cached_property
    def scalars(self) -> tuple[sp.Expr, list[Source]]:
        return in_scalars(self.expr, list(self.sources))

    @cached_property
    def moments(self) -> float:
        """The moments below this order exist."""
        try:
            return finite_moments(*self.scalars)
        except (TypeError, ValueError, ZeroDivisionError):  # A complex constant, or a function unknown to it.
            return 0.0

    @cached_property
    def _pilot(self) -> tuple[list[np.ndarray], np.ndarray]:
        variables = draw(np.random.default_rng(0), [each.in_floats() for each in self.sources], _PILOT_DRAWS)
        values = run(as_program(self.expr, symbols_of(list(self.sources))), variables)
        if not np.isfinite(values).all():
            raise OutOfReach("some draws overflow, underflow or are not real")
        return variables, values

    @property
    def centre(self) -> float:
        """A number near the mean, subtracted so that sums of squares do not cancel."""
        return float(np.mean(self._pilot[1])) if self.sources else float(self.expr)

    @cached_property
    def rounding(self) -> float:
        """How far floating point may shift the mean.

        Draws are moved by about their own rounding error, those that underflowed to a far smaller
        number, and evaluated again in floats and, for a few, in balls.
        """
        variables, values = self._pilot
        symbols, rng = symbols_of(list(self.sources)), np.random.default_rng(1)
        moved = [
            np.where(x == 0, 1e-300 * rng.random(len(x)), x * (1 - 4e-16 * rng.integers(1, 4, len(x))))
            for x in variables
        ]
        shift = float(np.mean(np.abs(run(as_program(self.expr, symbols), moved) - values)))
        for i in range(_AUDITED_DRAWS):
            point = {symbol: sp.Rational(x[i]) for symbol, x in zip(symbols, variables, strict=True)}
            try:
                shift += (
                    float(abs(enclose(self.expr, point, 512).ball - float(values[i])).mid()) / _AUDITED_DRAWS
                )
            except NoValue:
                shift = np.nan
        if not shift <= 1e-6 * np.mean(np.abs(values)):
            raise OutOfReach("floating point cannot resolve this quantity")
        return 10 * shift


def value_of(operator: sp.Expr, sources: Sequence[Source], mean: Callable[[Integrand], acb]) -> acb:
    """An expectation, or a covariance as E(ab) - E(a)E(b) with a and b nearly centred."""
    if isinstance(operator, Expectation):
        return _mean(operator.args[0], sources, mean)
    a, b = (f - sp.Rational(Integrand.of(f, sources).centre) for f in (operator.args[0], operator.args[-1]))
    first = _mean(a, sources, mean)
    return _mean(a * b, sources, mean) - first * (first if a == b else _mean(b, sources, mean))


def _mean(expr: sp.Expr, sources: Sequence[Source], mean: Callable[[Integrand], acb]) -> acb:
    integrand = Integrand.of(expr, sources)
    return mean(integrand) if integrand.sources else enclose(expr, {}).ball


def by_quadrature(integrand: Integrand) -> acb:
    expr, sources = integrand.scalars
    if not 0 < len(sources) <= MOST_VARIABLES:
        raise OutOfReach(f"quadrature takes at most {MOST_VARIABLES} variables")
    symbols = symbols_of(sources)
    places = [[as_program(place, symbols) for place in own] for own in breaks(expr, sources)]
    found = expectation([each.in_floats() for each in sources], as_program(expr, symbols), places)
    if found is None:
        raise OutOfReach("quadrature did not converge")
    return acb(arb(found[0], found[1] + integrand.rounding))


def by_simulation(integrand: Integrand, context: Context, blocks: int) -> acb:
    """A ball that misses the mean with probability `context.level`."""
    if integrand.moments <= 3:
        raise OutOfReach("the tails may be too heavy for Monte Carlo error bars")
    laws = tuple(each.in_floats() for each in integrand.sources)
    program, centre = as_program(integrand.expr, symbols_of(list(integrand.sources))), integrand.centre
    bias = integrand.rounding
    rows = context.simulate(program_means, CHUNKS, laws=laws, program=program, centre=centre, blocks=blocks)
    if not np.isfinite(rows).all():
        raise OutOfReach("some draws overflow, underflow or are not real")
    samples = CHUNKS * blocks * BLOCK
    shift, square, cube = rows[:, :3].mean(axis=0)
    variance = square - shift**2
    if not 0 < cube <= _MOST_SKEW * np.sqrt(samples) * max(variance, 0) ** 1.5:
        raise OutOfReach("the mean rests on too few of the draws for Monte Carlo error bars")
    estimate = Estimate.from_chunks(rows[:, 0], samples)
    # Skewness moves the quantiles of Student's statistic by this first term of their Edgeworth series.
    quantile = special.stdtrit(estimate.freedom, context.level / 2)
    bias += estimate.error * cube / variance**1.5 * (2 * quantile**2 + 1) / (6 * np.sqrt(samples))
    expr, scalars = integrand.scalars
    outward = as_program(expr, symbols_of(scalars))
    missed = unseen_mass(
        context.seed, [each.in_floats() for each in scalars], outward, centre, rows[:, 3].max()
    )
    if not missed <= estimate.error:
        raise OutOfReach("events too rare to be drawn carry a part of the mean")
    return acb(centre) + acb(arb(estimate.value, estimate.margin(context.level) + bias + 3 * missed))


def substituted(operator: sp.Expr, point: Mapping[sp.Symbol, sp.Expr]) -> sp.Expr:
    return without_probability(operator).xreplace(point)
