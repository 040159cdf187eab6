import sympy as sp
from flint import fmpq, fmpq_poly

from derivata.verify.judge.enclose.landmarks import as_fraction


def test_nested_powers_of_a_base_that_loses_its_variable_are_not_multiplied_out():
    a, n = sp.symbols("a n")
    tower, scope = (a * n + 2) ** 40 + 1, {a: fmpq(0)}
    assert as_fraction(tower, n, scope) == (fmpq_poly([2**40 + 1]), fmpq_poly([1]))
    for _ in range(3):
        tower = tower**40 + 1
    assert as_fraction(tower, n, scope) is None
