"""The eigenvalues and the Lyapunov exponent of the closed recursion (Section 4.3)."""

import sympy as sp

from derivata.derivations.dmfp.gumbel import ACTIONS, a, in_actions
from derivata.derivations.dmfp.recursion import JACOBIAN_IN_CONSTANTS
from derivata.derivations.dmfp.symbols import DISCOUNT, A, beta
from derivata.derivations.domain import interval
from derivata.derivations.formula import Formula, Step

_diagonal = sp.ImmutableMatrix(JACOBIAN_IN_CONSTANTS.diagonal().T)

EIGENVALUES = Formula(
    r"\begin{pmatrix} \lambda_1 \\ \lambda_2 \end{pmatrix}",
    in_actions(_diagonal),
    {beta: DISCOUNT, A: ACTIONS},
    (Step("The Jacobian is triangular, so its eigenvalues are on its diagonal, at every state.", _diagonal),),
)

LYAPUNOV_EXPONENT = Formula(
    r"\Lambda",
    sp.log(beta),
    {beta: interval(0, 1), A: ACTIONS},
    (
        Step("The second eigenvalue over the first is", _diagonal[1] / _diagonal[0]),
        Step(
            "By A.14 the scale is at most 1/2 for any number of actions, so that ratio is below",
            (_diagonal[1] / _diagonal[0]).subs({a: sp.S.Half, beta: 1}),
        ),
        Step("So the first eigenvalue sets the rate at which nearby orbits meet.", sp.log(_diagonal[0])),
    ),
)
