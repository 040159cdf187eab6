"""The fluctuation that all the states of one MDP share, and the states that loop."""

import sympy as sp

from derivata.derivations.dmfp.symbols import DISCOUNT, N, beta
from derivata.derivations.domain import NONNEGATIVE, REAL, integers, interval
from derivata.derivations.formula import Formula, Step

# S = Var g(V) and C = Cov(X, g(V)), where g is the influence of one state's value.
S, C = sp.symbols("S C")
X, X_other, G, m = sp.symbols("X X' G m")

_average = G + beta * m
_level = _average.subs(m, 0) / (1 - _average.diff(m))
_q = X + beta * _level
_COVARIANCES = {G**2: S / N, G * X: C / N, G * X_other: C / N, X * X_other: sp.S.Zero}
_terms = sp.Poly(_q * _q.subs(X, X_other), X, X_other, G).as_dict()
_covariance = sp.Add(
    *(sp.factor(factor) * _COVARIANCES[X**i * X_other**j * G**k] for (i, j, k), factor in _terms.items())
)

COVARIANCE = Formula(
    r"\operatorname{Cov}[Q, Q'] + o(1/N)",
    _covariance,
    {beta: DISCOUNT, N: integers(1), S: NONNEGATIVE, C: REAL},
    (
        Step(
            "Let m be the mean of V over the states of one MDP, and split off from each Q-value the part "
            "X that a constant added to V leaves alone.",
            r"Q = X + \beta m, \quad X = \rho + \beta \sum_s \left(P_s - \tfrac{1}{N}\right) V_s",
        ),
        Step(
            "Maximise, and average over states. If G is the average of max X, then exactly", sp.Eq(m, _level)
        ),
        Step(
            "So one random number enters every Q-value, magnified by the horizon.", sp.Eq(sp.Symbol("Q"), _q)
        ),
        Step(
            "To first order G is an average of N independent terms g(V), each state's own value together "
            "with its effect on all that can reach it. Hence",
            r"\operatorname{Var} G = \frac{S}{N}, \quad \operatorname{Cov}[X, G] = \frac{C}{N}, \quad"
            r" S = \operatorname{Var} g(V), \quad C = \operatorname{Cov}[X, g(V)]",
        ),
    ),
)

INFLUENCE = (
    Step(
        "A successor picked by weight has the weight B, which is Beta(1, c). If its value is v, it gives "
        "its predecessor the Q-value",
        r"Y = \rho - \mu_\rho + \beta \left(B v + (1 - B) M - \mathbb{E} V\right)",
    ),
    Step(
        "That reaches the predecessor's value only if Y beats the other A - 1 actions. So the slope of g "
        "solves a linear equation in the limit law, with nothing to fit.",
        r"g'(v) = 1 - \beta + \beta\, \mathbb{E}\left[g'(Y)\, A F_X(Y)^{A-1}\right]",
    ),
)


def covariance_from_depths() -> sp.Expr:
    """The same covariance by another road: a state met at depth k from Q and l from Q' counts beta^(k + l).

    At depth 0 it is the Q-value's own state, which contributes X in place of g(V).
    """
    depth, ratio = sp.Dummy(integer=True), sp.Dummy()
    series = sp.piecewise_fold(sp.summation(ratio**depth, (depth, 1, sp.oo)))
    deeper = series.args[0].expr.subs(ratio, beta)  # The branch on which the series converges.
    return (deeper * deeper * S + deeper * C + C * deeper) / N


rho, B, M, u = sp.symbols("rho B M u")
_looping = rho + beta * (B * u + (1 - B) * M - G)

LOOP_VALUE = Formula(
    "u",
    _looping.subs(u, 0) / (1 - _looping.diff(u)),
    {rho: REAL, M: REAL, G: REAL, B: interval(0, 1, "[]"), beta: DISCOUNT},
    (
        Step(
            "Let a state's best action return to it with probability B, and reach values of mean M "
            "otherwise. "
            r"Measured from $\beta m$, its value u satisfies",
            sp.Eq(u, _looping),
        ),
        Step(
            "Each of N A rows has this density of B, so an MDP has a number of such loops that does not "
            "grow with N.",
            r"\frac{c\, (1 - B)^{c - 1}}{N B} + O\left(N^{-2}\right)",
        ),
    ),
)

RARE_STATES = (
    Step(
        "Hold one state in N at the value u, and solve the limit law's equation for the rest. Every Q-value "
        "moves by D(u), which is g(u) times a constant only while the state's influence is small.",
        r"D(u) = \frac{\beta}{1 - \beta} \left(G_u - G\right)",
    ),
    Step(
        "Loops lift a Poisson number of states past u. With $X_B$ for a Q-value that gives u the weight B, "
        "the mean number is",
        r"L(u) = A F_X(u)^{A-1} \int_0^1 \left(\mathbb{P}[X_B > u] - \mathbb{P}[X > u]\right)"
        r" \frac{c (1 - B)^{c-1}}{B}\, dB",
    ),
    Step(
        "Ordinary states and loops add their variances.",
        r"\operatorname{Cov}[Q, Q'] \approx N \operatorname{Var} D(V) + \frac{2 \beta C}{N (1 - \beta)}"
        r" - \int D(u)^2\, dL(u)",
    ),
    Step(
        r"The variance adds that of the limit law, $\nu$, which each loop raises to $\nu_u$.",
        r"\operatorname{Var} Q \approx \nu + \operatorname{Cov}[Q, Q'] - \int (\nu_u - \nu)\, dL(u)",
    ),
)


def loop_value_from_chain() -> sp.Expr:
    """The same value from a chain of two states, the second absorbing with the value M."""
    chain = sp.Matrix([[B, 1 - B], [0, 1]])
    return (sp.eye(2) - beta * chain).LUsolve(sp.Matrix([rho - beta * G, (1 - beta) * M]))[0]
