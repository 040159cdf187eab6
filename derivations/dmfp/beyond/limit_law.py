"""The transition term at infinite N: the mean M of a Dirichlet process of concentration c and base V."""

import sympy as sp

from derivata.derivations.dmfp import dirichlet
from derivata.derivations.dmfp.propagation import c
from derivata.derivations.domain import NONNEGATIVE, POSITIVE, REAL
from derivata.derivations.formula import Formula, Step

v_2, v_3, v_4, t = sp.symbols("v_2 v_3 v_4 t")
_BASE = (sp.S.One, sp.S.Zero, v_2, v_3, v_4)  # Central moments of V.
_ORDERS = (2, 3, 4)

_exponent = c * sp.Add(*(_BASE[order] * t**order / order for order in _ORDERS))
_moments = sp.ImmutableMatrix(
    [sp.factor(sp.exp(_exponent).diff(t, order).subs(t, 0) / sp.rf(c, order)) for order in _ORDERS]
)

MOMENTS = Formula(
    r"\begin{pmatrix} \mathbb{E} M^2 \\ \mathbb{E} M^3 \\ \mathbb{E} M^4 \end{pmatrix}",
    _moments,
    {c: POSITIVE, v_2: NONNEGATIVE, v_3: REAL, v_4: NONNEGATIVE},
    (
        Step(
            "A Dirichlet process is a gamma process divided by its total, which is independent of it. "
            "Comparing Laplace transforms gives the Markov-Krein identity.",
            r"\mathbb{E}(1 - tM)^{-c} = \exp\left(-c\, \mathbb{E} \log(1 - tV)\right)",
        ),
        Step("Centre V, and call its moments $v_k$. To fourth order the exponent is", _exponent),
        Step(
            "Match powers of t. The third moment is not zero, so no central limit theorem holds at fixed c.",
            r"\mathbb{E} M^k = \frac{1}{c (c + 1) \cdots (c + k - 1)}"
            r" \left. \frac{d^k}{dt^k} \mathbb{E}(1 - tM)^{-c} \right|_{t = 0}",
        ),
    ),
)

FIXED_POINT = (
    Step(
        r"With $\alpha = c/N$, a row is a Dirichlet process on the states. As N grows, the values that it "
        "averages become independent draws of V, so the law of Q solves",
        r"Q \overset{d}{=} \rho + \beta M, \quad F_V = F_Q^A",
    ),
    Step(
        "M is at most x exactly when the gamma process integrates V - x to something negative. "
        "Fourier inversion of the Markov-Krein identity then gives",
        r"F_M(x) = \frac{1}{2} + \frac{1}{\pi} \int_0^\infty \operatorname{Im}"
        r" \exp\left(-c\, \mathbb{E} \log(1 + it(V - x))\right) \frac{dt}{t}",
    ),
    Step(
        "A constant added to V passes through to Q. So the centred law of X = Q - E Q is iterated alone, "
        "and the mean follows from it.",
        r"\mathbb{E} Q = \frac{\mu_\rho + \beta\, \mathbb{E} \max_a X_a}{1 - \beta}",
    ),
)


def moments_from_sticks() -> sp.ImmutableMatrix:
    """The same moments by another road: M = B V + (1 - B) M in law, where B is Beta(1, c)."""

    def stick(taken: int, left: int) -> sp.Expr:
        return dirichlet.product_moment((sp.S.One, taken), (c, left)).subs(dirichlet.alpha_0, c + 1)

    moments = [sp.S.One, sp.S.Zero]
    for order in _ORDERS:
        terms = (
            sp.binomial(order, k) * stick(k, order - k) * _BASE[k] * moments[order - k]
            for k in range(1, order + 1)
        )
        moments.append(sp.Add(*terms) / (1 - stick(0, order)))
    return sp.ImmutableMatrix(moments[2:])
