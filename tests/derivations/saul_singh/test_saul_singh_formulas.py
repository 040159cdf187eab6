from itertools import product

import mpmath as mp
import pytest
import sympy as sp

from derivata.derivations.saul_singh.equations import EQUATIONS
from derivata.derivations.saul_singh.optimum import OPTIMAL_RETURN, OPTIMAL_RETURN_PRINTED
from derivata.derivations.saul_singh.shells import TYPICAL_RETURN, TYPICAL_RETURN_PRINTED
from derivata.derivations.saul_singh.sommerfeld import SOMMERFELD_COEFFICIENT, k
from derivata.derivations.saul_singh.symbols import f, gamma, mu_star, phi


def test_the_equations_are_in_order_and_form_a_graph_without_cycles():
    assert [each.label for each in EQUATIONS] == [str(n) for n in range(1, 49)]
    settled = set()
    while fresh := {each.label for each in EQUATIONS if settled.issuperset(each.uses)} - settled:
        settled |= fresh
    assert len(settled) == 48


@pytest.mark.parametrize("formula", [OPTIMAL_RETURN, OPTIMAL_RETURN_PRINTED])
def test_optimal_return(formula):
    assert formula.expr.subs(gamma, sp.Rational(3, 4)) == sp.Rational(4, 9)
    known = sp.Rational("0.667907373407248820740349325489")
    assert abs(formula.expr.subs(gamma, sp.Rational(19, 20)) - known).evalf(5) < 1e-29


@pytest.mark.parametrize("formula", [TYPICAL_RETURN, TYPICAL_RETURN_PRINTED])
@pytest.mark.parametrize(
    ("radius", "known"),
    [
        ("0.05", "0.52971752686410712501"),
        ("0.25", "0.19950210098289020608"),
        ("0.75", "-0.11051456283229357568"),
    ],
)
def test_typical_return(formula, radius, known):
    value = formula.expr.subs({f: sp.Rational(radius), gamma: sp.Rational(19, 20)})
    assert abs(value - sp.Rational(known)).evalf(5) < 1e-19


@pytest.mark.parametrize("formula", [OPTIMAL_RETURN, TYPICAL_RETURN])
def test_exported_forms_keep_their_digits_in_doubles(formula):
    rough, fine = (sp.lambdify((f, gamma), formula.expr, module) for module in ("math", "mpmath"))
    for point in product((0.0, 1e-20, 1e-7, 0.5 - 1e-12, 1.0), (0.0, 1e-20, 1e-8, 0.5, 1 - 1e-12)):
        with mp.workdps(50):
            assert abs(rough(*point) / fine(*map(mp.mpf, point)) - 1) < 1e-14


def test_the_first_sommerfeld_coefficients():
    found = [SOMMERFELD_COEFFICIENT.expr.subs({k: order, phi: 1}) for order in range(3)]
    assert found == [-(sp.pi**2) / 6, -7 * sp.pi**4 / 120, -31 * sp.pi**6 / 3024]


def test_starred_symbols_print_as_in_the_paper():
    assert (str(mu_star), sp.latex(mu_star)) == ("mu_star", r"\mu^{*}")
