"""The return of a policy: equations 1 to 14, and the footnote on truncated trials."""

import sympy as sp

from derivata.derivations.domain import NONNEGATIVE, REAL, integers
from derivata.derivations.formula import Formula, Step
from derivata.derivations.saul_singh.symbols import (
    ACTION,
    DENOMINATOR,
    DISCOUNT,
    FRACTION,
    N,
    a,
    gamma,
    mu,
    r,
    w,
)

t, K, R, W, delta, rbar, p, pbar = sp.symbols("t K R W delta rbar p pbar")

GENERAL_REWARD = rbar * (1 - a) + r * a  # (1)
GENERAL_TRANSITION = pbar * (1 - a) + p * a  # (2)
EXAMPLE = {rbar: 0, pbar: 1 / N, p: delta}

HORIZON_SERIES = sp.Sum(gamma**t, (t, 0, sp.oo))
HORIZON = Formula(
    r"\tau",
    1 / (1 - gamma),
    {gamma: DISCOUNT},
    (Step("Add up the weights that (3) gives to the rewards.", HORIZON_SERIES),),
)

TAIL_SERIES = sp.Sum(R * gamma ** (K + t), (t, 0, sp.oo))
TRUNCATION_BOUND = Formula(
    r"\max |\text{error}|",
    gamma**K * R / (1 - gamma),
    {gamma: DISCOUNT, K: integers(1), R: NONNEGATIVE},
    (Step("No reward after the first K steps exceeds R in size.", TAIL_SERIES),),
)

BACKUP = Formula(
    "V_i",
    R + gamma * W,
    {R: REAL, W: REAL, gamma: DISCOUNT},
    (
        Step(
            "Split the first reward off (3). By the Markov property the rest is the next state's value.",
            r"V_i = R_i + \gamma W_i, \qquad W_i = \sum_j P_{ij} V_j",
        ),
    ),
)

DYNAMICS = Formula(
    r"(P_{ij}, \, R_i)",
    sp.ImmutableMatrix([[(1 - a) / N + delta * a, r * a]]),
    {a: ACTION, delta: ACTION, N: integers(1), r: REAL},
    (
        Step(
            r"Start from (2) and (1), with $a = a_i$ and $r = r_i$.",
            sp.ImmutableMatrix([[GENERAL_TRANSITION, GENERAL_REWARD]]),
        ),
        Step(
            "A jump lands anywhere and pays nothing; mining stays in place.",
            r"\bar p = 1/N, \qquad p = \delta = \delta_{ij}, \qquad \bar r = 0",
        ),
    ),
)

VISIT_COEFFICIENT = Formula(
    "M_{jk}",
    delta * (1 - gamma * a) - gamma * (1 - a) / N,
    {a: ACTION, delta: ACTION, N: integers(1), gamma: DISCOUNT},
    (
        Step(
            "By (12) the visits are column sums of an inverse.",
            r"\sum_j \Lambda_j M_{jk} = 1, \qquad M = I - \gamma P",
        ),
        Step(r"Insert (8), with $a = a_j$ and $\delta = \delta_{jk}$.", delta - gamma * DYNAMICS.expr[0]),
    ),
)

_jumped, _mined = sp.symbols("Lambda_0 Lambda_1")


def _visit_equation(action: int) -> sp.Expr:
    """The left side of (13) at a state that takes `action`, for visits that depend on the action alone."""
    coefficient = VISIT_COEFFICIENT.expr
    diagonal = sp.diff(coefficient, delta).subs(a, action) * (_jumped, _mined)[action]
    elsewhere = coefficient.subs(delta, 0)
    return diagonal + N * (1 - mu) * elsewhere.subs(a, 0) * _jumped + N * mu * elsewhere.subs(a, 1) * _mined


VISITS = Formula(
    r"\Lambda_j",
    (a / (1 - gamma) + 1 - a) / DENOMINATOR,
    {a: ACTION, mu: FRACTION, gamma: DISCOUNT},
    (
        Step(
            "States that take the same action are interchangeable, so (13) is two equations for any N. "
            "At a state that jumps:",
            sp.Eq(_visit_equation(0), 1),
        ),
        Step(
            "At a state that mines. The solution is the only one, since the matrix is diagonally dominant.",
            sp.Eq(_visit_equation(1), 1),
        ),
    ),
)


RETURN = Formula(
    r"v^\pi",
    w / DENOMINATOR,
    {w: REAL, mu: FRACTION, gamma: DISCOUNT},
    (
        Step("Put (6) into (7) and use (12).", r"v^\pi = \frac{1 - \gamma}{N} \sum_j \Lambda_j R_j"),
        Step(
            "By (9) only mined states pay, and by (14) they are all visited alike.",
            r"v^\pi = (1 - \gamma) \Lambda_1 w, \qquad w = \frac{1}{N} \sum_i r_i a_i",
        ),
    ),
)


def example_dynamics() -> sp.Expr:
    return sp.ImmutableMatrix([[GENERAL_TRANSITION, GENERAL_REWARD]]).subs(EXAMPLE)


def solved_visits() -> sp.Expr:
    """The solution of (13), for every number of states."""
    solution = sp.solve([_visit_equation(action) - 1 for action in (0, 1)], [_jumped, _mined], simplify=False)
    return (1 - a) * solution[_jumped] + a * solution[_mined]
