"""The optimal return and the power laws beside it, for any law of rewards."""

import sympy as sp

from derivata.derivations.domain import POSITIVE, interval
from derivata.derivations.formula import Formula, Step
from derivata.derivations.saul_singh.entropy import BRACKET
from derivata.derivations.saul_singh.shells import PEAK_LOCATION, SHELL_BRACKET
from derivata.derivations.saul_singh.sommerfeld import SOMMERFELD_CORRECTION, rho
from derivata.derivations.saul_singh.symbols import gamma, phi, r, v

D, d = sp.symbols("D d")

OPTIMUM_STEPS = (
    Step(
        "By (11), a policy returns more than v exactly when this holds:",
        r"\frac{1}{N} \sum_i (r_i - \gamma v) \, a_i > (1 - \gamma) v",
    ),
    Step(
        r"The left side is greatest if just the states with $r_i > \gamma v$ are mined. The optimum is where "
        "even that policy breaks even.",
        r"(1 - \gamma) v^* = \mathbb{E} (r - \gamma v^*)^+ = \int_{\gamma v^*}^\infty \mathbb{P}(r > x) \, "
        "dx",
    ),
)

ENTROPY_STEPS = (
    Step(
        "Nothing in the road to (17) uses the box. Each state adds this term, whose average is finite "
        "whenever the rewards have a mean.",
        BRACKET.expr,
    ),
    Step(
        r"At $\phi = 0$ the average is $\ln 2$, and its slope vanishes at the peak of the entropy.",
        r"v_{1/2} = \frac{\mathbb{E} r}{2 - \gamma}",
    ),
)

SHELL_STEPS = (
    Step(
        r"On a shell each state adds this term, with $\sigma$ the sign of $r - \gamma v^*$. A state that "
        "lies on the threshold counts as not mined.",
        SHELL_BRACKET.expr,
    ),
)

TYPICAL_STEPS = (
    *PEAK_LOCATION.steps,
    Step("The law enters through three numbers alone.", PEAK_LOCATION.expr),
)

LEARNING_STEPS = (
    Step(
        "Laplace's method on (33) picks the greatest value of the exponent.",
        r"v(\tilde\alpha) = \operatorname{argmax}_v \, [s(v) + \tilde\alpha v]",
    ),
    Step(
        "By (45), every stationary point solves:",
        r"\tilde\alpha = \phi \, (1 - \gamma + \gamma \mu)",
    ),
)

JUMP_STEPS = (
    Step(
        r"As $v$ rises $\phi$ grows, but fewer states are mined. Where the second effect wins, the right "
        "side falls and the entropy is convex.",
        r"-s'(v) = \phi \, (1 - \gamma + \gamma \mu)",
    ),
    Step(
        "Equation (34) then has three roots. The greater maximum changes sides at the common tangent.",
        r"-s'(v_1) = -s'(v_2) = \frac{s(v_1) - s(v_2)}{v_2 - v_1} = \tilde\alpha_c",
    ),
)

_EXPONENTIAL_TAIL, _PARETO_TAIL = sp.exp(-r), r**-2


def _balance(tail: sp.Expr) -> sp.Basic:
    return sp.Eq((1 - gamma) * v, sp.Integral(tail, (r, gamma * v, sp.oo)), evaluate=False)


def _optimum(tail: sp.Expr) -> sp.Expr:
    """The positive root of the balance, for rewards with P(reward > r) = tail above the threshold."""
    primitive = sp.integrate(tail, r)  # For both tails it vanishes at infinity.
    roots = sp.solve((1 - gamma) * v + primitive.subs(r, gamma * v), v, simplify=False, check=False)
    return max(roots, key=lambda root: root.subs(gamma, sp.S.Half))


def exponential_optimum() -> sp.Expr:
    return _optimum(_EXPONENTIAL_TAIL)


def pareto_optimum() -> sp.Expr:
    return _optimum(_PARETO_TAIL)


EXPONENTIAL_OPTIMUM = Formula(
    "v^*",
    sp.LambertW(gamma / (1 - gamma), evaluate=False) / gamma,
    {gamma: interval(0, 1)},
    (
        Step("For exponential rewards of mean 1 the balance is:", _balance(_EXPONENTIAL_TAIL)),
        Step(
            "This is the equation of Lambert's function.", r"\gamma v \, e^{\gamma v} = \gamma / (1 - \gamma)"
        ),
    ),
)

PARETO_OPTIMUM = Formula(
    "v^*",
    1 / sp.sqrt(gamma * (1 - gamma)),
    {gamma: interval(sp.S.Half, 1, "[)")},
    (
        Step(
            "For Pareto rewards of index 2, with the threshold above the least reward 1:",
            _balance(_PARETO_TAIL),
        ),
        Step(r"The root has $\gamma v \ge 1$ from discount 1/2 on.", r"\gamma (1 - \gamma) v^2 = 1"),
    ),
)

_multiplier = sp.sqrt(-SOMMERFELD_CORRECTION.expr.subs(phi, 1) / D)
_entropy = 2 * D * _multiplier

PREFACTORS = Formula(
    r"\left( \lim \frac{s}{\sqrt{d}}, \ \lim \tilde\alpha^2 d \right)",
    sp.ImmutableMatrix([[_entropy, (_entropy / 2) ** 2]]),
    {rho: POSITIVE, D: interval(0, 1, "(]")},
    (
        Step(
            r"Put $v = v^* - d$ in the corrected (44). Here $\rho$ is the density at $\gamma v^*$, and the "
            r"surplus grows at the rate $D = 1 - \gamma + \gamma\mu^*$.",
            sp.Eq(D * d, -SOMMERFELD_CORRECTION.expr),
        ),
        Step(
            r"By (45) the entropy rises with $d$ at the rate $\phi D$. Integrate.",
            sp.Eq(sp.Symbol("s"), _entropy * sp.sqrt(d)),
        ),
        Step(
            "Set that rate equal to the inverse temperature, as in (34).",
            r"d = (s / \sqrt{d})^2 / (4 \tilde\alpha^2)",
        ),
    ),
)


def prefactors_from_bracket() -> sp.Expr:
    """Both limits without (45): minimise the bracket of (17), then maximise s + alpha v."""
    density, rate, loss, multiplier, alpha = sp.symbols("rho D d phi alpha", positive=True)
    correction = SOMMERFELD_CORRECTION.expr.subs({rho: density, phi: multiplier})
    bracket = sp.integrate(rate * loss + correction, multiplier)
    (best,) = sp.solve(bracket.diff(multiplier), multiplier, simplify=False)
    entropy = bracket.subs(multiplier, best)
    learned = sp.expand(
        loss * entropy.diff(loss) ** 2 / alpha**2
    )  # Where the slope is alpha, this is the loss.
    limits = sp.ImmutableMatrix([[sp.expand(entropy / sp.sqrt(loss)), alpha**2 * learned]])
    return limits.subs({density: rho, rate: D})
