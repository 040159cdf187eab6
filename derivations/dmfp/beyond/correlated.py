"""The mean field with its correlations kept: the linear response of values to each row's own noise."""

import sympy as sp

from derivata.derivations.dmfp import dirichlet
from derivata.derivations.dmfp.dirichlet import alpha_0, alpha_i, alpha_j, delta
from derivata.derivations.dmfp.symbols import beta, nu_rho
from derivata.derivations.domain import NONNEGATIVE, POSITIVE, REAL, interval
from derivata.derivations.formula import Formula, Step

# In two states, the mean chances of moving to the first, and the mean rewards.
p, q, r_1, r_2 = sp.symbols("p q r_1 r_2")
u, theta = sp.symbols("u theta")

_OPEN = interval(0, 1)


def _row_covariance(chance: sp.Expr) -> sp.Matrix:
    alphas = (alpha_0 * chance, alpha_0 * (1 - chance))

    def entry(i: int, j: int) -> sp.Expr:
        point = {alpha_i: alphas[i], alpha_j: alphas[j], delta: sp.Integer(i == j)}
        return sp.factor(dirichlet.COVARIANCE_MATRIX.expr.xreplace(point))

    return sp.Matrix(2, 2, entry)


_system = sp.eye(2) - beta * sp.Matrix([[p, 1 - p], [q, 1 - q]])
_visits = (_system.adjugate() / sp.factor(_system.det())).applyfunc(sp.factor)
_values = _visits * sp.Matrix([r_1, r_2])
_tilts = [(_row_covariance(chance) * _values).applyfunc(sp.factor) for chance in (p, q)]
_noise = [nu_rho + beta**2 * sp.factor(_values.dot(tilt)) for tilt in _tilts]
_feedback = [beta**2 * sp.factor(_visits[:, s].dot(tilt)) for s, tilt in enumerate(_tilts)]

LINEAR_RESPONSE = Formula(
    r"\begin{pmatrix} \mathbb{E}\,\delta V_1 \\ \operatorname{Var} V_1 \end{pmatrix}",
    sp.ImmutableMatrix(
        [
            sum(_visits[0, s] * _feedback[s] for s in (0, 1)),
            sum(_visits[0, s] ** 2 * _noise[s] for s in (0, 1)),
        ]
    ),
    {beta: _OPEN, p: _OPEN, q: _OPEN, r_1: REAL, r_2: REAL, alpha_0: POSITIVE, nu_rho: NONNEGATIVE},
    (
        Step(
            "Under a fixed policy with mean rows P and values v, each state's reward and row add a noise "
            "that is independent of the others'. With C the covariance of the row (A.1), its variance is",
            r"\xi_s = \nu_\rho + \beta^2\, v^\top C_s\, v",
        ),
        Step(
            "A noise reaches a value once for each discounted visit, so to first order in the variances",
            r"\operatorname{Cov} V = G \operatorname{diag}(\xi)\, G^\top, \quad G = (I - \beta P)^{-1}",
        ),
        Step(
            "A row is correlated with the values that it feeds, which adds to the mean of its update",
            r"\beta\, \mathbb{E}[\delta P_s \cdot \delta V] = \beta^2\, G_{\cdot s}^\top C_s\, v",
        ),
        Step(
            "For two states that move to the first with mean chances p and q, G is",
            sp.ImmutableMatrix(_visits),
        ),
    ),
)


def response_by_taylor_series() -> sp.ImmutableMatrix:
    """Solve the two Bellman equations exactly, and expand the solution in the four random numbers."""
    first, second = sp.symbols("V_1 V_2")
    equations = [
        reward + beta * (chance * first + (1 - chance) * second) - value
        for reward, chance, value in ((r_1, p, first), (r_2, q, second))
    ]
    value = sp.solve(equations, [first, second])[first]
    variances = {x: x * (1 - x) / (alpha_0 + 1) for x in (p, q)} | dict.fromkeys((r_1, r_2), nu_rho)
    return sp.ImmutableMatrix(
        [
            sum(sp.factor(value.diff(x, 2)) * variance / 2 for x, variance in variances.items()),
            sum(sp.factor(value.diff(x)) ** 2 * variance for x, variance in variances.items()),
        ]
    )


def _normal_cdf(z: sp.Expr) -> sp.Expr:
    return (1 + sp.erf(z / sp.sqrt(2))) / 2


def _normal_density(z: sp.Expr) -> sp.Expr:
    return sp.exp(-(z**2) / 2) / sp.sqrt(2 * sp.pi)


# An action reaches a state of value u with mean chance p, and otherwise one of value 0. Its rival pays r_2.
_tilt = sp.factor((_row_covariance(p) * sp.Matrix([u, 0]))[0])
_gap, _spread = r_1 + beta * p * u - r_2, sp.sqrt(nu_rho + beta**2 * u * _tilt)

CHOSEN_ROW = Formula(
    r"\mathbb{E}[P \mathbf{1}_{\text{chosen}}]",
    p * _normal_cdf(_gap / _spread) + beta * _tilt * _normal_density(_gap / _spread) / _spread,
    {beta: _OPEN, p: _OPEN, u: REAL, r_1: REAL, r_2: REAL, alpha_0: POSITIVE, nu_rho: POSITIVE},
    (
        Step(
            "A state's value responds to the next values through the row that it chooses. For normal noise, "
            r"Stein's lemma gives that row's mean from each action's chance $\pi_a$ to be best:",
            r"\sum_a \left(\pi_a\, p_a + \beta\, \frac{\partial \pi_a}{\partial \mu_a}\, C_a v\right)",
        ),
        Step(
            "Let one action reach a state of value u with mean chance p, and otherwise one of value 0, and "
            "let its rival be certain. The first entry of Cv is",
            _tilt,
        ),
        Step("The action leads its rival by", _gap),
        Step("with the standard deviation", _spread),
    ),
)


def chosen_row_by_differentiation() -> sp.Expr:
    """The slope in u of the mean of the maximum, which is beta times the chosen row's entry."""
    sd = sp.sqrt(nu_rho + beta**2 * sp.factor(u**2 * p * (1 - p) / (alpha_0 + 1)))
    gap = sp.Dummy()
    mean = gap * _normal_cdf(gap / theta) + theta * _normal_density(gap / theta)
    slope = sp.simplify(mean.diff(gap)) * _gap.diff(u) + sp.simplify(mean.diff(theta)) * sd.diff(u)
    return slope.subs({gap: _gap, theta: sd}) / beta


CLOSURE = (
    Step(
        "Write each value as its mean, its response through the chosen row, and a noise of its own. That "
        "noise holds the pairs' own, and the part e of the maximum that is not linear in the Q-values.",
        r"w_s = \sum_a \pi_a^2\, \xi_a + \operatorname{Var} e_s, \quad S = G \operatorname{diag}(w)\, G^\top",
    ),
    Step(
        "Now that the values vary too, a pair's own noise has the variance",
        r"\xi_a = \nu_{\rho} + \beta^2 \operatorname{tr}\left(C_a (v v^\top + S)\right)",
    ),
    Step(
        r"With $h_a = p_a^\top G_{\cdot s}$ for the returns to the state itself, its Q-values have "
        "covariances",
        r"\Sigma_{ab} = \delta_{ab}\, \xi_a + \beta^2 p_a^\top S\, p_b + \beta (h_a \pi_b \xi_b + h_b \pi_a "
        r"\xi_a)",
    ),
    Step(
        "But for a common shift, a maximum depends only on differences. It is taken over independent "
        "variables whose variances d fit those of the differences, less the part due to a common scale, of "
        "relative variance c, that multiplies all the gaps.",
        r"(1 + c)(d_a + d_b) \approx \Sigma_{aa} + \Sigma_{bb} - 2 \Sigma_{ab} - c\, (\mu_a - \mu_b)^2",
    ),
    Step(
        r"Iterate to a fixed point. Then add the response to each noise's square, where $K_{st}$ is half the "
        "curvature of the mean of state s's maximum in the noise n of state t, and n has its skewness.",
        r"\delta V = G n + G K (n^2 - w)",
    ),
)
