"""How far the Gumbel law, and the penultimate Weibull law, are from the maximum of normals.

Both errors are expanded in e = 1/b^2, which is about 1/(2 log A).
"""

import sympy as sp

from derivata.derivations.dmfp.gumbel import SCALE_AT_LOCATION, SCALE_SLOPE, a, b, t, x
from derivata.derivations.formula import Formula, Step

G, e, xi = sp.symbols("G epsilon xi")

_cumulants = [sp.loggamma(1 - t).diff(t, order).subs(t, 0) for order in (1, 2, 3)]
_cumulants[2] = sp.expand_func(_cumulants[2])
_POWERS = {
    1: _cumulants[0],
    2: _cumulants[1] + _cumulants[0] ** 2,
    3: _cumulants[2] + 3 * _cumulants[1] * _cumulants[0] + _cumulants[0] ** 3,
}


def _expectation(polynomial: sp.Expr) -> sp.Expr:
    """The mean of a polynomial in a standard Gumbel variable G."""
    return sp.expand(sp.expand(polynomial).xreplace({G**k: moment for k, moment in _POWERS.items()}))


def _moment_shifts(shift: sp.Expr) -> sp.ImmutableMatrix:
    """The first-order changes in the mean and variance when e * shift is added to G."""
    return sp.ImmutableMatrix([_expectation(shift), 2 * _expectation((G - _POWERS[1]) * shift)])


# With u = b + a x: u/b, then log(A (1 - Phi(u))) from A.13 and the first two terms of Mills' ratio.
_level = 1 + x * sp.cancel(SCALE_AT_LOCATION / b).subs(b**2, 1 / e).cancel()
_log_exceedances = sp.cancel((1 - _level**2) / (2 * e)) - sp.log(_level) + sp.log(1 - e / _level**2)
_first_order = sp.expand(_log_exceedances.diff(e).subs(e, 0))
_overshoot = -_first_order.subs(x, G)

GUMBEL_ERROR = Formula(
    r"\lim_{A \to \infty} \begin{pmatrix} b^3 \, \Delta\text{mean} \\ b^4 \, \Delta\text{variance} "
    r"\end{pmatrix}",
    _moment_shifts(_overshoot),
    steps=(
        Step(
            r"Put $\epsilon = 1/b^2$. By Mills' ratio and A.13, the logarithm of the expected number of "
            "draws above b + a x is, to first order,",
            _log_exceedances.subs(e, 0) + e * _first_order,
        ),
        Step(
            "At the maximum that number is a unit exponential, up to O(1/A), so its logarithm is -G for a "
            "standard Gumbel G. The approximation b + a G then exceeds the maximum by",
            a * e * _overshoot,
        ),
        Step(
            "Average over G, with a close to 1/b, for the approximation's excess in mean and variance.",
            sp.ImmutableMatrix(sp.diag(b**-3, b**-4) * _moment_shifts(_overshoot)),
        ),
    ),
)


def error_from_quantile() -> sp.ImmutableMatrix:
    """The same limits by another road: solve for the maximum in powers of 1/b, and use Euler's integral."""
    first, third = sp.symbols("d_1 d_3")
    ratio = 1 + first * e + third * e**2  # The maximum over b.
    balance = sp.cancel((ratio**2 - 1) / (2 * e)) + sp.log(ratio) + e / ratio**2 - G
    (solved,) = sp.solve([balance.subs(e, 0), balance.diff(e).subs(e, 0)], [first, third], dict=True)
    gumbel, exact = G / (1 + e), (first + third * e).subs(solved)  # Both less b, and times b.

    def raw_moment(variable: sp.Expr, order: int) -> sp.Expr:
        terms = sp.Poly(variable**order, G).terms()
        return sum(factor * sp.gamma(1 - t).diff(t, power).subs(t, 0) for (power,), factor in terms)

    def moments(variable: sp.Expr) -> sp.Matrix:
        return sp.Matrix([raw_moment(variable, 1), raw_moment(variable, 2) - raw_moment(variable, 1) ** 2])

    return sp.ImmutableMatrix((moments(gumbel) - moments(exact)).diff(e).subs(e, 0).applyfunc(sp.expand_func))


_shape_slope = sp.cancel(sp.cancel(SCALE_SLOPE).subs(b**2, 1 / e) / e).subs(e, 0)
_bend = -_shape_slope * sp.exp(xi * G).diff(xi, 2).subs(xi, 0) / 2
_removed = _moment_shifts(_bend)

WEIBULL_GAIN = Formula(
    r"\lim_{A \to \infty} \left(1 - \frac{\text{Weibull's error}}{\text{Gumbel's error}}\right)",
    sp.ImmutableMatrix([part / whole for part, whole in zip(_removed, GUMBEL_ERROR.expr, strict=True)]),
    steps=(
        Step(
            "The penultimate law keeps b and a, and bends the Gumbel variable G by a shape parameter.",
            b + a * (sp.exp(xi * G) - 1) / xi,
        ),
        Step(
            "The shape is the slope of the scale A.14. It is negative for b > 1, which makes the law a "
            "Weibull.",
            sp.Eq(xi, SCALE_SLOPE, evaluate=False),
        ),
        Step("To first order the bend takes this much off the approximation:", a * e * _bend),
        Step(
            "What remains is a constant shift, which leaves the variance alone but not the mean.",
            a * e * (_overshoot - _bend),
        ),
    ),
)
