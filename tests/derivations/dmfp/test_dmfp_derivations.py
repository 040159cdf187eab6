"""The first paper's derivations, against values computed apart from this project."""

import pytest
import sympy as sp

from derivata.derivations.dmfp import dirichlet, gumbel, propagation, recursion, stability
from derivata.derivations.dmfp.equations import EQUATIONS
from derivata.verify.checks import formula_at

FIGURE_SETTING = {"beta": "0.9", "A": 20, "mu_rho": 0, "nu_rho": 1}


def test_the_equations_are_the_papers_in_its_order():
    counts = {"2": 1, "3": 2, "4": 4, "5": 11, "A": 16, "B": 28}
    labels = [f"{section}.{number + 1}" for section, count in counts.items() for number in range(count)]
    assert [equation.label for equation in EQUATIONS] == labels
    assert {used for equation in EQUATIONS for used in equation.uses} <= set(labels)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [(gumbel.LOCATION, "1.7439328613878434819"), (gumbel.SCALE, "0.43152749705241128635")],
)
def test_gumbel_constants_at_twenty_actions(formula, expected):
    assert abs(formula_at(formula, {"A": 20}).evalf(30) - sp.Rational(expected)) < 1e-19


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (recursion.FIXED_POINT_PRINTED, [21.249852778324205, 1.4034750563750449]),
        (recursion.FIXED_POINT, [19.165298860041418, 1.1416264945966477]),
    ],
)
def test_fixed_points_at_the_setting_of_figure_6_1(formula, expected):
    assert [float(entry) for entry in formula_at(formula, FIGURE_SETTING)] == pytest.approx(
        expected, rel=1e-14
    )


def test_the_second_eigenvalue_is_greatest_between_four_and_five_actions():
    second = [formula_at(stability.EIGENVALUES, {"beta": "0.9", "A": n})[1].evalf() for n in range(1, 9)]
    assert second.index(max(second)) + 1 == 4
    assert 4 < gumbel.TURNING_POINT.expr < 5


def test_rows_of_the_corrected_covariance_matrix_sum_to_zero():
    def row_sum(formula):
        entries = ({"alpha_i": 1, "alpha_j": j, "alpha_0": 6, "delta": int(j == 1)} for j in (1, 2, 3))
        return sum(formula_at(formula, entry) for entry in entries)

    assert row_sum(dirichlet.COVARIANCE_MATRIX) == 0
    assert sp.Rational(5, 252) == formula_at(dirichlet.VARIANCE, {"alpha_i": 1, "alpha_r": 5})


def test_known_transitions_leave_only_the_dropped_term():
    def at_certainty(formula):
        return sp.limit(formula.expr - propagation.nu_rho, dirichlet.alpha_0, sp.oo)

    assert at_certainty(propagation.NEXT_VARIANCE_PRINTED) == 0
    assert at_certainty(propagation.NEXT_VARIANCE) == propagation.beta**2 * propagation.W_2
