"""How the transition term sum(P V) responds to the size of the Dirichlet weights (Sections 7 and B.2)."""

import sympy as sp

from derivata.derivations.dmfp import dirichlet, propagation
from derivata.derivations.dmfp.dirichlet import alpha_0, alpha_i
from derivata.derivations.dmfp.propagation import M_1, M_2, W_1, W_2
from derivata.derivations.dmfp.symbols import N, alpha
from derivata.derivations.domain import NONNEGATIVE, POSITIVE, REAL, integers, interval
from derivata.derivations.formula import Formula, Step

D_0, D_1, D_2 = sp.symbols("D_0 D_1 D_2")

_share = propagation.BACKUP_VARIANCE.subs(propagation.v, 1)

VARIANCE_SHARE = Formula(
    r"\frac{\operatorname{Var}[\sum_i P_i V_i]}{\operatorname{Var}[V]}",
    _share,
    {N: integers(1), alpha: POSITIVE},
    (
        Step("Put equal weights, and independent values of one law, into the corrected 4.2.", _share),
        Step(
            r"With $c = N\alpha$ held fixed as N grows, the share that survives is",
            propagation.BACKUP_VARIANCE_LIMIT.subs(propagation.v, 1),
        ),
    ),
)

_root = sp.Dummy(positive=True)
SHARE_AT_ROOT_SCALING = Formula(
    VARIANCE_SHARE.name,
    sp.cancel(_share.subs({N: _root**2, alpha: 1 / _root})).subs(_root, sp.sqrt(N)),
    {N: integers(1)},
    (
        Step("The share never rises with the weight, since its derivative is", sp.factor(_share.diff(alpha))),
        Step(r"So the worst case is $\alpha = 1/\sqrt{N}$, where it is", _share.subs(alpha, 1 / sp.sqrt(N))),
    ),
)


def share_from_squares() -> sp.Expr:
    """E[sum(P^2)], since independent centred values leave only the diagonal of the square."""
    return N * dirichlet.ratio_of_constants((alpha_i, 2)).subs({alpha_i: alpha, alpha_0: N * alpha})


_known_values = sp.ImmutableMatrix([M_1, propagation.KEPT_TERM.subs({W_1: 0, W_2: 0})])
_total = 1 + D_0 / N
_perturbed = _known_values.xreplace(
    {alpha_0: _total, M_1: (M_1 + D_1 / N) / _total, M_2: (M_2 + D_2 / N) / _total}
)

PERTURBATION = Formula(
    r"\begin{pmatrix} \Delta\text{mean} \\ \Delta\text{variance} \end{pmatrix}",
    _perturbed - _known_values.subs(alpha_0, 1),
    {N: integers(1), M_1: REAL, M_2: NONNEGATIVE, D_0: interval(-1, sp.oo), D_1: REAL, D_2: REAL},
    (
        Step(
            "Take known values, and weights that differ from 1/N by terms of second order. Only these enter:",
            r"\alpha_i = \frac{1}{N} + \frac{d_i}{N^2}, \quad M_k = \frac{1}{N} \sum_i V_i^k,"
            r" \quad D_k = \frac{1}{N} \sum_i d_i V_i^k",
        ),
        Step("Unperturbed, the transition term has the mean and variance", _known_values.subs(alpha_0, 1)),
        Step(
            "The perturbation changes the total weight and the two weighted averages of the values.",
            r"\alpha_0 = 1 + D_0/N, \quad M_k \to (M_k + D_k/N)/\alpha_0",
        ),
    ),
)


def perturbation_from_mean_square() -> sp.ImmutableMatrix:
    """The same changes from raw moments, which take the weighted sums of the values unnormalised."""

    def moments(total: sp.Expr, first: sp.Expr, second: sp.Expr) -> sp.ImmutableMatrix:
        mean_square = (first**2 + second) / (total * (total + 1))
        return sp.ImmutableMatrix([first / total, mean_square - (first / total) ** 2])

    return moments(1 + D_0 / N, M_1 + D_1 / N, M_2 + D_2 / N) - moments(sp.S.One, M_1, M_2)
