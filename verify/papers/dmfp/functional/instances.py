"""The simulations and the small flat-prior instances that the generating functional's claims share."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
import sympy as sp

from derivata.numerics.evidence.dmfp.functional.references import urn_moments
from derivata.numerics.evidence.dmfp.functional.simulation import coupling_terms
from derivata.verify.checks import Exact, Point, Reference, Simulation
from derivata.verify.judge.context import Context
from derivata.verify.judge.statistics import Estimate
from derivata.verify.papers.common.sampling import sample_scalars, scaled

# For each number of states, two vectors of values, as at two iterations.
_VALUES = {3: ((1, -2, 4), (2, -1, 3)), 2: ((1, 3), (-1, 2)), 5: ((0, 1, 1, 5, -3), (2, 0, 1, 4, -1))}


def simulated(
    context: Context, chunk: Callable[..., Any], statistic: Callable[[Any], float] = float, **parameters: Any
) -> Estimate:
    """A statistic of the means that a chunk function returns."""
    return sample_scalars(context, chunk, **parameters).estimate(statistic)


def covariance(row: np.ndarray) -> float:
    return row[2] - row[0] * row[1]


def flat_prior_checks(
    statistic: Callable[[np.ndarray], float], crossed: bool, plus: sp.Expr = sp.S.Zero
) -> tuple[Reference, Simulation]:
    """Checks of the `mean` or `covariance` of Dirichlet averages of values, at weights 1/N.

    If `crossed`, the covariance is between the two vectors of values; if not, it is the first one's variance.
    The formula is set against that moment `plus` a known term.
    """

    def vectors(states: int) -> tuple[Sequence[int], Sequence[int]]:
        return _VALUES[states][0], _VALUES[states][crossed]

    def added(**point: Any) -> sp.Expr:
        return plus.subs({symbol: point[symbol.name] for symbol in plus.free_symbols})

    def enumerated(N: int, **sums: Any) -> sp.Expr:
        moment = urn_moments([Fraction(1, N)] * N, *vectors(N))[statistic is covariance]
        return moment + added(N=N, **sums)

    def sampled(context: Context, N: int, **sums: Any) -> Estimate:
        one, other = vectors(N)
        moment = simulated(context, coupling_terms, statistic, weights=(1 / N,) * N, one=one, other=other)
        return scaled(moment, 1, float(added(N=N, **sums)))

    points = [_sums(states, crossed) for states in _VALUES]
    return (
        Exact("all pairs of draws from a Polya urn", enumerated, points),
        Simulation("Dirichlet averages of the values", sampled, points[:1]),
    )


def _sums(states: int, crossed: bool) -> Point:
    one, other = (np.array(values) for values in _VALUES[states])
    if not crossed:
        return {"N": states, "U_1": int(one.sum()), "U_2": int(one @ one)}
    totals = {"phi_n": one.sum(), "phi_m": other.sum(), "phi_nm": one @ other}
    return {"N": states} | {name: Fraction(int(total), states) for name, total in totals.items()}
