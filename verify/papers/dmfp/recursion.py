"""Claims on the closed recursion (4.3, 4.4), its fixed point and its stability."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import mpmath as mp
import numpy as np
import sympy as sp

from derivata.derivations.dmfp import recursion, stability
from derivata.derivations.dmfp.gumbel import b, in_location
from derivata.derivations.dmfp.recursion import mu, nu
from derivata.derivations.dmfp.symbols import DISCOUNT, beta, mu_rho, nu_rho
from derivata.derivations.domain import POSITIVE, REAL, interval
from derivata.numerics.evidence.dmfp import ensembles
from derivata.numerics.evidence.dmfp import recursion as evidence
from derivata.numerics.evidence.dmfp.recursion import Map
from derivata.verify.checks import Equals, Holds, Point, Reference, Simulation
from derivata.verify.claim import Claim
from derivata.verify.judge.context import Context
from derivata.verify.judge.statistics import Estimate
from derivata.verify.language.statement import Statement
from derivata.verify.papers.common.sampling import Sample, sample_scalars
from derivata.verify.papers.dmfp.ensembles import sample_mdps

TITLE = "The closed recursion and its stability"

_POINTS = (
    {"mu": "3/2", "nu": "2", "beta": "0.9", "A": 20, "mu_rho": "1/4", "nu_rho": "3/2"},
    {"mu": "-7", "nu": "1/9", "beta": "0.5", "A": 2, "mu_rho": "-3", "nu_rho": "1/100"},
    {"mu": "0", "nu": "1", "beta": "0.999999", "A": 10**12, "mu_rho": "0", "nu_rho": "1"},
    {"mu": "5", "nu": "40", "beta": "1e-20", "A": 1, "mu_rho": "2", "nu_rho": "7"},
)
_PARAMETERS = ("beta", "A", "mu_rho", "nu_rho")

# What a claim computes from the map, given the point's other coordinates.
Quantity = Callable[..., Sequence[Any]]


def _points(*names: str) -> list[Point]:
    return [{name: point[name] for name in names} for point in _POINTS]


def _flat_prior_limit(context: Context, actions: int) -> Sample:
    """Moments of sampled updates at infinite N. They are affine in 1/N, so two sizes give them exactly."""
    two, four = (sample_scalars(context, evidence.backup_moments, states=n, actions=actions) for n in (2, 4))
    return Sample(2 * four.rows - two.rows, two.size + four.size)


def _numerical_checks(how: str, quantity: Quantity, *names: str) -> tuple[Reference, Simulation]:
    """Compute one quantity from the map twice: from its quadrature, and from its simulation."""

    def split(point: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        state = {name: value for name, value in point.items() if name not in _PARAMETERS}
        return {name: value for name, value in point.items() if name in _PARAMETERS}, state

    def compute(**point: Any) -> Sequence[Any]:
        parameters, state = split(point)
        return quantity(evidence.exact_map(**parameters), **state)

    def estimate(context: Context, **point: Any) -> list[Estimate]:
        parameters, state = split(point)
        sample = _flat_prior_limit(context, parameters.pop("A"))

        @cache
        def entries(moments: tuple[float, ...]) -> Sequence[Any]:
            return quantity(evidence.sampled_map(np.array(moments), **parameters), **state)

        def entry(index: int) -> Estimate:
            return sample.estimate(lambda moments: entries(tuple(moments))[index])

        return [entry(index) for index in range(len(entries(tuple(sample.rows[0]))))]

    points = _points(*names)
    return (
        Reference(f"{how}, with the map built by root finding and quadrature", compute, points),
        Simulation(
            f"{how}, with the map sampled from Bellman updates of Gumbel values", estimate, points[:1]
        ),
    )


def _next_moments(step: Map, mu: mp.mpf, nu: mp.mpf) -> Sequence[mp.mpf]:
    return step(mu, nu)


def _next_mean(step: Map, mu: mp.mpf, nu: mp.mpf) -> Sequence[mp.mpf]:
    return step(mu, nu)[:1]


def _next_variance(step: Map, nu: mp.mpf) -> Sequence[mp.mpf]:
    return step(0, nu)[1:]


def _derivatives(step: Map, nu: mp.mpf) -> Sequence[mp.mpf]:
    return list(evidence.jacobian(step, nu))


def _stays_fixed(index: int) -> Callable[[sp.Expr], Statement]:
    def statement(point: sp.Expr) -> Statement:
        stepped = recursion.STEP.expr[index].xreplace({mu: point[0], nu: point[1]})
        return Statement(stepped, "==", point[index], recursion.FIXED_POINT.domains)

    return statement


_STATES = {mu: REAL, nu: POSITIVE, beta: interval(0, 1), b: POSITIVE, mu_rho: REAL, nu_rho: POSITIVE}


def _slope(row: int, by: sp.Symbol) -> sp.Expr:
    """An entry of the Jacobian, which the judge works out."""
    return sp.Derivative(in_location(recursion.STEP.expr[row]), by)


def _are_characteristic_roots(roots: sp.Expr) -> Statement:
    z, (first, second) = sp.Symbol("z"), in_location(roots)
    polynomial = (z - _slope(0, mu)) * (z - _slope(1, nu)) - _slope(0, nu) * _slope(1, mu)
    return Statement(polynomial, "==", (z - first) * (z - second), {**_STATES, beta: DISCOUNT, z: REAL})


def _is_log_of_slope(exponent: sp.Expr) -> Statement:
    return Statement(sp.log(_slope(0, mu)), "==", exponent, _STATES)


def _discount_dominates(jacobian: sp.Expr) -> Callable[[sp.Expr], Statement]:
    """The second eigenvalue is the smaller at any positive location, so for any number of actions."""
    ratio = in_location(jacobian[1, 1] / jacobian[0, 0])
    return lambda _: Statement(ratio, "<", sp.S.One, {beta: DISCOUNT, b: POSITIVE})


def _orbit_exponent(beta: mp.mpf, A: int) -> mp.mpf:
    return evidence.lyapunov_exponent(evidence.exact_map(beta, A))


def _value_iteration_exponent(context: Context, beta: float, A: int) -> Estimate:
    mdps = context.size(1, 3, 100)
    sample = sample_mdps(
        context, ensembles.settling_rate, mdps, states=50, actions=A, discount=beta, horizon=80
    )
    return sample.estimate(lambda row: row[0], bias=sample.rows[:, 1].mean())


CLAIMS = (
    Claim(
        "dmfp.mean-recursion.printed",
        "Closed recursion for the mean, given Gumbel values",
        "dmfp",
        ("4.3", "A.11"),
        "printed",
        (
            Equals(lambda: recursion.step_from_general_update()[0]),
            *_numerical_checks("one step", _next_mean, "mu", "nu", "beta", "A", "mu_rho"),
        ),
        recursion.MEAN_STEP_PRINTED,
        note="This section grants the paper's approximation that a state's value is Gumbel, and asks what "
        "follows. Its simulations use 2 and 4 states, whose moments extrapolate exactly to infinite N.",
    ),
    Claim(
        "dmfp.variance-recursion.printed",
        "Closed recursion for the variance",
        "dmfp",
        ("4.4", "A.12"),
        "printed",
        (
            Equals(lambda: recursion.STEP.expr[1]),
            *_numerical_checks("one step", _next_variance, "nu", "beta", "A", "nu_rho"),
        ),
        recursion.VARIANCE_STEP_PRINTED,
    ),
    Claim(
        "dmfp.variance-recursion.corrected",
        "Closed recursion for the mean and variance, given Gumbel values",
        "dmfp",
        ("4.4", "A.12"),
        "corrected",
        (
            Equals(recursion.step_from_general_update),
            *_numerical_checks("one step", _next_moments, "mu", "nu", *_PARAMETERS),
        ),
        recursion.STEP,
        note=r"The 12 is $6(1 + N\alpha)$. It needs weights of exactly 1/N, as Section 4.2 assumes, and not "
        "merely of that order, as Appendix A.1 says.",
    ),
    Claim(
        "dmfp.fixed-point.corrected",
        "The recursion's fixed point in closed form",
        "dmfp",
        ("4.3", "4.4"),
        "corrected",
        (
            Holds(_stays_fixed(0)),
            Holds(_stays_fixed(1), "variance"),
            *_numerical_checks("the secant method", evidence.fixed_point, *_PARAMETERS),
        ),
        recursion.FIXED_POINT,
        section="4.2",
        note="Each equation is affine with a slope below 1, so the fixed point is unique.",
    ),
    Claim(
        "dmfp.jacobian.corrected",
        "The recursion's Jacobian",
        "dmfp",
        (),
        "corrected",
        (
            Equals(lambda: recursion.step_from_general_update().jacobian([mu, nu])),
            *_numerical_checks("finite differences", _derivatives, "nu", "beta", "A"),
        ),
        recursion.JACOBIAN,
        section="4.3",
        note="It needs a positive variance. If the rewards are known, the fixed point has none, and the map "
        "is not differentiable there.",
    ),
    Claim(
        "dmfp.eigenvalues.corrected",
        "The Jacobian's eigenvalues",
        "dmfp",
        (),
        "corrected",
        (
            Holds(_are_characteristic_roots),
            *_numerical_checks("eigenvalues of finite differences", evidence.eigenvalues, "beta", "A"),
        ),
        stability.EIGENVALUES,
        section="4.3",
    ),
    Claim(
        "dmfp.lyapunov-exponent.printed",
        "The largest Lyapunov exponent is the logarithm of the discount",
        "dmfp",
        (),
        "printed",
        (
            Holds(_is_log_of_slope),
            Reference("the gap between two orbits of the map", _orbit_exponent, _points("beta", "A")),
            Simulation(
                "the rate at which value iteration settles in sampled MDPs",
                _value_iteration_exponent,
                _points("beta", "A")[:1],
            ),
            Holds(_discount_dominates(recursion.JACOBIAN.expr), "the discount is the larger eigenvalue"),
            Holds(_discount_dominates(recursion.JACOBIAN_PRINTED.expr), "it is so for the printed 4.4 too"),
        ),
        stability.LYAPUNOV_EXPONENT,
        section="4.3",
    ),
)
