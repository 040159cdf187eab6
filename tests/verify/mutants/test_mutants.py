"""A sample of `make mutants`, and proof that it would notice a weak check."""

import random

import pytest
import sympy as sp

from derivata.derivations.domain import REAL
from derivata.derivations.formula import Formula
from derivata.verify.checks import Exact
from derivata.verify.claim import Claim
from derivata.verify.judge.context import Context
from derivata.verify.mutants.hunt import fate
from derivata.verify.mutants.mutate import NUDGE, Mutant, mutants
from derivata.verify.papers.catalog import all_claims

x = sp.Symbol("x")
HOLDING = [claim for claim in all_claims() if claim.formula and not claim.erratum]


def test_signs_exponents_and_coefficients_change():
    changed = {mutant.expr for mutant in mutants(3 * x**2 + 1)}
    assert {-3 * x**2 + 1, 3 * x**3 + 1, 3 * NUDGE * x**2 + 1, 3 * x**2 + NUDGE} <= changed


def test_a_weak_check_lets_a_mutant_survive():
    at_one_only = Exact("a square", lambda x: x * x, [{"x": 1}])
    claim = Claim("weak", "", "dmfp", (), "printed", (at_one_only,), Formula("y", x**2, {x: REAL}))
    changes = [x**3, -(x**2), (x + 1) ** 2 - 2 * x - 1]
    assert [fate(claim, Mutant("", expr), Context()) for expr in changes] == [
        "survived",
        "refuted",
        "equivalent",
    ]


@pytest.mark.parametrize("claim", random.Random(0).sample(HOLDING, 24), ids=lambda claim: claim.id)
def test_a_sample_of_mutants_is_refuted(claim):
    population = mutants(claim.formula.expr)
    for mutant in random.Random(claim.id).sample(population, min(3, len(population))):
        assert fate(claim, mutant, Context(seconds=60)) != "survived", mutant.change
