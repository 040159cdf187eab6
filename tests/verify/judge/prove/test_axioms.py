"""What z3 is told of each function is true, at zero, at the ends of domains and between."""

import itertools

import pytest
import sympy as sp
from flint import fmpq

from derivata.verify.judge.prove.regions.axioms import axioms_of, joint_axioms
from derivata.verify.judge.prove.regions.region import Region
from derivata.verify.judge.prove.terms.calls import F, function, power
from derivata.verify.judge.prove.terms.numbers import Sample

x, y, n = sp.symbols("x y n")
REGION = Region({x: "real", y: "real", n: "integer"}, {})
REALS = [fmpq(k, 8) for k in (-40, -25, -8, -3, 0, 1, 8, 13, 25, 26, 90)]
UNARY = (
    "Abs sign floor exp log sin cos sinc sinh cosh tanh atan asinh asin acos erf erfc gamma rgamma digamma"
)

GROUPS = [
    *([function(name)(x), function(name)(y)] for name in UNARY.split()),
    [power(x, y), power(x, y + 1), power(x, 2 * y), power(x + 1, y), power(x, sp.Rational(-2, 3))],
    [F.exp(x), F.exp(y), F.exp(x + y), F.exp(-2 * x), F.log(y)],
    [F.log(x), F.log(y), F.log(x * y), F.sin(x), F.cos(x), F.sinh(y), F.cosh(y)],
    [F.Max(x, y), F.zeta(x, y), F.zeta(x, 1), F.binomial(x, y), F.besselj(x, y), F.Abs(x + sp.I * y)],
    [F.polylog(x, y), F.polylog(2, y)],
    [F.legendre(n, x), F.fibonacci(n), F.fibonacci(n + 1), F.gcd(n, 6), F.lcm(n, n + 2), F.totient(n)],
]


@pytest.mark.parametrize("atoms", GROUPS, ids=str)
def test_no_axiom_fails_where_its_calls_are_real(atoms):
    axioms = [*(axiom for atom in atoms for axiom in axioms_of(atom, REGION)), *joint_axioms(atoms, REGION)]
    found = set()
    for place, (one, other) in enumerate(itertools.product(REALS, REALS)):
        sample = Sample({x: one, y: other, n: fmpq(place % 9 - 3)})
        found |= {sample.truth(axiom) for axiom in axioms}
    assert found - {None} == {True}
