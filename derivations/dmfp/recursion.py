"""The closed recursion for a Q-value's mean and variance (4.3, 4.4), its fixed point and its stability."""

from functools import cache

import sympy as sp

from derivata.derivations.dmfp import gumbel, propagation
from derivata.derivations.dmfp.gumbel import ACTIONS, a, b, in_actions
from derivata.derivations.dmfp.propagation import c, m, v
from derivata.derivations.dmfp.symbols import DISCOUNT, A, beta, mu_rho, nu_rho
from derivata.derivations.domain import NONNEGATIVE, POSITIVE, REAL
from derivata.derivations.formula import Formula, Step

mu, nu = sp.symbols("mu nu")

_PARAMETERS = {beta: DISCOUNT, A: ACTIONS, mu_rho: REAL, nu_rho: NONNEGATIVE}
_STATE = sp.ImmutableMatrix([mu, nu])

_value_mean = mu + sp.sqrt(nu) * gumbel.MEAN
_value_variance = nu * gumbel.VARIANCE
_next_mean = mu_rho + beta * propagation.BACKUP_MEAN.subs(m, _value_mean)
_next_variance_at_c = nu_rho + beta**2 * propagation.BACKUP_VARIANCE_LIMIT.subs(v, _value_variance)

# The two maps in terms of a and b: as derived, and as transcribed from 4.3 and 4.4.
_step = sp.ImmutableMatrix([_next_mean, _next_variance_at_c.subs(c, 1)])
_step_printed = sp.ImmutableMatrix(
    [
        mu_rho + beta * (mu + sp.sqrt(nu) * (b + a * sp.EulerGamma)),
        nu_rho + beta**2 * sp.pi**2 / 12 * nu * a,
    ]
)

_MEAN_STEPS = (
    Step(
        "A state's value is the largest of A normals. Give it the Gumbel law, which has the mean",
        sp.Eq(m, _value_mean, evaluate=False),
    ),
    Step("The transition probabilities sum to one, so 4.1 becomes", _next_mean),
)
_VARIANCE_STEPS = (
    Step("Under the Gumbel law a state's value has the variance", sp.Eq(v, _value_variance, evaluate=False)),
    Step(
        "Averaging N independent values with symmetric Dirichlet weights (A.2) leaves the variance",
        propagation.BACKUP_VARIANCE,
    ),
    Step(r"Let N grow with $c = N\alpha$ fixed, discount, and add the reward.", _next_variance_at_c),
    Step("The paper takes c = 1, which turns the 6 into 12.", _step[1]),
)

STEP = Formula(
    r"\begin{pmatrix} \mu^{n+1} \\ \nu^{n+1} \end{pmatrix}",
    in_actions(_step),
    {mu: REAL, nu: NONNEGATIVE, **_PARAMETERS},
    _MEAN_STEPS + _VARIANCE_STEPS,
)
STEP_PRINTED = Formula(STEP.name, in_actions(_step_printed), STEP.domains)


def _fixed_point(step: sp.ImmutableMatrix) -> sp.ImmutableMatrix:
    """Each component is affine in its own variable, and the variance does not depend on the mean."""
    variance = step[1].subs(nu, 0) / (1 - step[1].diff(nu))
    mean = step[0].subs(mu, 0) / (1 - step[0].diff(mu))
    return sp.ImmutableMatrix([mean.subs(nu, variance), variance])


_fixed = _fixed_point(_step)
FIXED_POINT = Formula(
    r"\begin{pmatrix} \mu^* \\ \nu^* \end{pmatrix}",
    in_actions(_fixed),
    _PARAMETERS,
    (
        Step("The variance's recursion is affine and free of the mean, so it is solved first.", _fixed[1]),
        Step("At that variance the mean's recursion is affine too.", _fixed[0]),
    ),
)
FIXED_POINT_PRINTED = Formula(FIXED_POINT.name, in_actions(_fixed_point(_step_printed)), _PARAMETERS)

JACOBIAN_IN_CONSTANTS = _step.jacobian(_STATE)
JACOBIAN = Formula(
    "J",
    in_actions(JACOBIAN_IN_CONSTANTS),
    {nu: POSITIVE, beta: DISCOUNT, A: ACTIONS},
    (
        Step(
            "Differentiate the next mean and variance with respect to the present ones.",
            JACOBIAN_IN_CONSTANTS,
        ),
    ),
)
JACOBIAN_PRINTED = Formula(JACOBIAN.name, in_actions(_step_printed.jacobian(_STATE)), JACOBIAN.domains)

_MEAN_DOMAINS = {symbol: domain for symbol, domain in STEP.domains.items() if symbol != nu_rho}
_VARIANCE_DOMAINS = {symbol: STEP.domains[symbol] for symbol in (nu, beta, A, nu_rho)}
MEAN_STEP_PRINTED = Formula(r"\mu^{n+1}", STEP_PRINTED.expr[0], _MEAN_DOMAINS, _MEAN_STEPS)
VARIANCE_STEP_PRINTED = Formula(
    r"\nu^{n+1}",
    STEP_PRINTED.expr[1],
    _VARIANCE_DOMAINS,
    (Step("In terms of the Gumbel scale, the paper has", _step_printed[1]),),
)


@cache
def step_from_general_update() -> sp.ImmutableMatrix:
    """The step by another road: 4.1 and the update's mean square at infinite N, with Euler's integral."""
    mean, variance = gumbel.moments_from_gamma()
    value = mu + sp.sqrt(nu) * mean
    sums = {
        propagation.alpha_0: 1,
        propagation.M_1: value,
        propagation.M_2: value**2,
        propagation.W_1: nu * variance,
        propagation.W_2: 0,
    }
    moments = [propagation.NEXT_MEAN.expr, propagation.variance_from_mean_square()]
    return in_actions(sp.ImmutableMatrix([sp.expand(moment.subs(sums)) for moment in moments]))
