"""The closure that keeps covariances. `derivations.dmfp.beyond.correlated` derives it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg, special

from derivata.numerics.errors import ConvergenceError, DivergenceError
from derivata.numerics.meanfield.covariances import (
    average_to_own_state,
    independent_variances,
    keep_closest_apart,
    mixed_rows,
    next_state_covariances,
    spread_over_actions,
)
from derivata.numerics.meanfield.recursion import Recursion, widest_span
from derivata.numerics.meanfield.skewed_maximum import MOST_SKEW, skewed_maxima
from derivata.numerics.posterior.model import Posterior
from derivata.numerics.validation import Floats

_ROUNDING = 1e-13  # Relative, in one backup.
_TINY = 1e-100  # In place of a divisor of 0, whose dividend is 0 too.
_WARM_STEPS = 10
_WORST_CHANGE = 5  # Times the tolerance on the average change. A few loops converge later than the rest.
_PLAIN_STEPS = 25  # After these, steps are halved, since the iterates may be going round in a cycle.
_ADVICE = "sample the Q-values with q_moments"


class JointLaw(NamedTuple):
    """Of each state's Q-values."""

    mean: Floats
    blocks: Floats  # Covariances, (N, A, A).
    noise: Floats  # The variance that a pair's own reward and row add.

    @property
    def var(self) -> Floats:
        return np.maximum(np.einsum("saa->sa", self.blocks), 0)


class Linearised(NamedTuple):
    """Each state's value as its mean, plus a response to the next states' values, plus its own noise."""

    mean: Floats
    chances: Floats  # That each action is best.
    slopes: Floats  # Of each chance, in its own Q-value.
    noise: Floats  # Its variance, and
    third: Floats  # its third cumulant.


class Closure:
    """The steps of the closure, over the states of a posterior's tables, with rewards in units of `unit`."""

    def __init__(self, posterior: Posterior, policy: ArrayLike | None) -> None:
        self._independent = Recursion(posterior, "exact", policy, merge=False)
        tables, self.discount, self.policy = posterior.tables, posterior.discount, self._independent.policy
        self.rows, self.available = self._independent.transitions, tables.available
        self.unit = tables.reward_size
        mean, var = tables.reward_mean / self.unit, (np.sqrt(tables.reward_var) / self.unit) ** 2
        self.rewards = JointLaw(mean, var[:, :, None] * np.eye(var.shape[1]), var)
        third_over_var = (
            0 if tables.beta is None else 2 * (1 - 2 * tables.reward_mean) / (tables.beta.sum(axis=0) + 2)
        )
        self.reward_third = third_over_var * var / self.unit

    def start(self) -> tuple[Floats, JointLaw]:
        """Values and their backup after some steps that ignore correlations, which cost far less."""
        recursion = self._independent
        mean, var = recursion.nothing()
        for _ in range(_WARM_STEPS):
            values = recursion.values((mean, var), rough=True)
            mean, var = recursion.backup(values)
        var = (np.sqrt(var) / self.unit) ** 2
        return values[0] / self.unit, JointLaw(mean / self.unit, var[:, :, None] * np.eye(var.shape[1]), var)

    def _tilts(self, weights: Floats, values: Floats) -> Floats:
        """sum_a weights[s, a] C_a v, where C is the covariance of a row, as a matrix (N, N)."""
        rows, centred = self.rows, values - values.mean()
        weights = weights / (rows.total + 1)
        return mixed_rows(rows, weights) * centred - mixed_rows(rows, weights * rows.average(centred))

    def visits(self, values: Floats, at: Linearised) -> Floats:
        """G = (I - discount P)^-1, where P is the mean of the row that each state chooses.

        A row is chosen when it happens to lead to good states, which tilts it towards them.
        """
        system = mixed_rows(self.rows, at.chances) + self._tilts(self.discount * at.slopes, values)
        system *= -self.discount
        system[np.diag_indices(len(values))] += 1
        factors, pivots, _ = linalg.lapack.dgetrf(system.T, overwrite_a=True)
        inverse, singular = linalg.lapack.dgetri(factors, pivots, lwork=64 * len(values), overwrite_lu=True)
        return np.full(system.shape, np.nan) if singular else np.asarray(inverse.T)

    def q_law(self, values: Floats, at: Linearised, visits: Floats, factors: Floats) -> JointLaw:
        """From the values' means, and their covariance `factors` times its transpose."""
        rows, discount, level = self.rows, self.discount, values.mean()
        centred, covariance = values - level, factors @ factors.T
        blocks, future = next_state_covariances(rows, covariance), rows.average(centred)
        spread = rows.average(centred**2 + covariance.diagonal()) - future**2 - np.einsum("saa->sa", blocks)
        noise = self.rewards.noise + discount**2 * np.maximum(spread, 0) / (rows.total + 1)

        returns = average_to_own_state(rows, visits)
        feedback = (average_to_own_state(rows, visits, centred) - returns * future) / (rows.total + 1)
        mean = self.rewards.mean + discount * (level + future + discount * at.chances * feedback)
        cross_terms = (discount * returns)[:, :, None] * (at.chances * noise)[:, None, :]
        blocks *= discount**2
        blocks += cross_terms
        blocks += cross_terms.transpose(0, 2, 1)
        np.einsum("saa->sa", blocks)[...] += noise
        return JointLaw(mean, blocks, noise)

    def scale_variance(self, values: Floats, at: Linearised, factors: Floats, q: JointLaw) -> Floats:
        """The relative variance of the size of each state's noise, which follows the next states' values."""
        size = (at.chances * q.noise).sum(axis=1) + _TINY
        change = self._tilts(self.discount**2 * at.chances / size[:, None], values) @ factors
        return np.minimum(np.einsum("st,st->s", change, change), 1)

    def linearise(self, q: JointLaw, third: Floats, weights: Floats, scale_variance: Floats) -> Linearised:
        """`third` is the third cumulant of each pair's noise, and `weights` are rough chances of being best.

        The gaps between a state's Q-values rise and fall with one scale, which does not change their order.
        It is divided out before the maximum is taken.
        """
        if (shares := self.policy) is not None:
            mean, noise, cubes = (
                (shares**k * x).sum(axis=1) for k, x in enumerate((q.mean, q.noise, third), 1)
            )
            return Linearised(mean, shares, np.zeros(shares.shape), noise, cubes)
        mean, gain = np.where(self.available, q.mean, -np.inf), 1 + scale_variance
        scaled = (q.mean - mean.max(axis=1, keepdims=True)) * np.sqrt(scale_variance)[:, None]
        var = np.maximum(independent_variances(q.blocks, scaled, weights, self.available), 0.01 * q.noise)
        third = third * (np.minimum(var / (q.noise + _TINY), 1) / gain[:, None]) ** 1.5
        best = skewed_maxima(mean, var / gain[:, None], third)
        noise = np.maximum(gain * best.var + (best.chances**2 * (q.noise - var)).sum(axis=1), 0)
        return Linearised(best.mean, best.chances, best.slopes, noise, gain**1.5 * best.third)

    def chances_of_best(
        self, q: JointLaw, values: Floats, at: Linearised, visits: Floats, factors: Floats
    ) -> Floats:
        """That each action has its state's greatest Q-value.

        Returns to the state put its maximum inside each Q-value, which is then far from normal. The value of
        taking one action at every return is free of that, and is greatest for the same action.
        """
        rows, discount = self.rows, self.discount
        gaps, blocks, noise = q.mean - values[:, None], q.blocks, q.noise
        third = self.reward_third + self.row_third(values, at)
        if self.policy is None:
            covariance = factors @ factors.T
            returns = np.clip(average_to_own_state(rows, visits) / visits.diagonal()[:, None], 0, 1)
            shared = average_to_own_state(rows, covariance) - returns * covariance.diagonal()[:, None] / 2
            through_state, gain = returns[:, :, None] * shared[:, None, :], 1 / (1 - discount * returns)
            blocks = (
                next_state_covariances(rows, covariance) - through_state - through_state.transpose(0, 2, 1)
            )
            blocks *= discount**2
            np.einsum("saa->sa", blocks)[...] += q.noise
            blocks *= gain[:, :, None] * gain[:, None, :]
            gaps, noise, third = gain * gaps, gain**2 * noise, gain**3 * third
        var = independent_variances(blocks, np.zeros(gaps.shape), at.chances, self.available)
        var = keep_closest_apart(var, blocks, self.available)
        third *= np.minimum(var / (noise + _TINY), 1) ** 1.5
        var += (_ROUNDING / (1 - discount) ** 2) ** 2  # Values within rounding of each other are tied.
        return skewed_maxima(np.where(self.available, gaps, -np.inf), var, third).chances

    def row_third(self, values: Floats, at: Linearised) -> Floats:
        """The third cumulant that each pair's own row adds."""
        rows, centred = self.rows, values - values.mean()
        future, squares = rows.average(centred), rows.average(centred**2)
        cubes = rows.average(centred**3 + at.third) - rows.squared_average(at.third)
        cubes -= future * (3 * squares - 2 * future**2)
        return 2 * self.discount**3 * cubes / (rows.total + 1) / (rows.total + 2)

    def second_order_factors(self, at: Linearised, visits: Floats) -> Floats:
        """Factors of the values' covariance, with the response to the square of each state's noise.

        A value is convex in another state's noise, since choices turn towards that state when it is good.
        """
        rows, discount = self.rows, self.discount
        sd, slopes = np.sqrt(at.noise), np.maximum(at.slopes, 0)
        skew = np.clip(at.third / (sd**3 + _TINY), -MOST_SKEW, MOST_SKEW)
        shares = slopes / (slopes.sum(axis=1, keepdims=True) + _TINY)
        spread, above, below = spread_over_actions(rows, shares, at.chances, discount * visits)
        second_derivative = slopes.sum(axis=1, keepdims=True) / np.maximum(
            2 - 2 * (shares**2).sum(axis=1, keepdims=True), 1
        )
        # Far out, a maximum is linear again, with the slope of the action that leads most to the noise, or
        # least if it is negative. The size of noise that counts is sqrt(E n^4 / E n^2), on its skewed side.
        upward, size = special.expit(2 * skew), np.sqrt(at.noise * (3 + 1.5 * skew**2))
        far_slope, curvature = upward * above + (1 - upward) * below, second_derivative * spread
        curvature *= far_slope / (np.sqrt(far_slope**2 + (curvature * size) ** 2) + _TINY)
        weights = discount**2 / 2 * slopes / (rows.total + 1)
        curvature = visits @ (curvature + mixed_rows(rows, weights) - mixed_rows(rows, weights, squared=True))
        # A noise's square is its regression on the noise and a rest, whose size is as for a gamma variable.
        regression, rest = skew * at.noise, np.sqrt(2 + skew**2 / 2) * at.noise
        return np.hstack([visits * sd + curvature * regression, curvature * rest])


def solve_closure(closure: Closure, tol: float, limit: int) -> tuple[JointLaw, Floats, int]:
    """The law of Q, the chances of being best, and the number of iterations.

    The first order is iterated, with Newton steps on the mean. It leaves out the skewness of the rows, which
    without their kurtosis would overstate each maximum. The second order then corrects the covariances once.
    """
    (values, q), discount = closure.start(), closure.discount
    span, scale = widest_span(closure.rewards.mean, closure.rewards.noise, discount), np.zeros(len(values))
    at = closure.linearise(q, closure.reward_third, np.ones(q.mean.shape), scale)
    for iteration in range(1, limit + 1):
        visits = closure.visits(values, at)
        values = values + visits @ (at.mean - values) * (1 if iteration <= _PLAIN_STEPS else 0.5)
        factors = visits * np.sqrt(at.noise)
        if not np.ptp(values) + np.abs(factors).max() <= 100 * span + 1:
            raise DivergenceError(f"the correlated mean field diverges, past any value of an MDP; {_ADVICE}")
        last, q = q, closure.q_law(values, at, visits, factors)
        sd, scale = np.sqrt(q.var), closure.scale_variance(values, at, factors, q)
        change = np.maximum(np.abs(q.mean - last.mean), np.abs(sd - np.sqrt(last.var)))
        change /= tol * sd + _ROUNDING / (1 - discount) * np.abs(q.mean).max() + _TINY
        if iteration > 1 and change.max() <= _WORST_CHANGE and change.sum() <= np.count_nonzero(sd) + 1:
            chances = closure.chances_of_best(q, values, at, visits, factors)
            at = closure.linearise(q, closure.reward_third + closure.row_third(values, at), at.chances, scale)
            visits = closure.visits(values, at)
            final = closure.q_law(values, at, visits, closure.second_order_factors(at, visits))
            if not np.isfinite(final.blocks.sum() + chances.sum()):
                break
            return final._replace(mean=q.mean), chances, iteration
        before, at = at, closure.linearise(q, closure.reward_third, at.chances, scale)
        if iteration > _PLAIN_STEPS:
            at = Linearised(at.mean, *((old + new) / 2 for old, new in zip(before[1:], at[1:], strict=True)))
    raise ConvergenceError(f"the correlated mean field did not settle in {limit:,} iterations; {_ADVICE}")
