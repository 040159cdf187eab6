import pytest
import sympy as sp
from flint import acb, arb, ctx, fmpq

from derivata.verify.judge.enclose.block_sums import block_sum
from derivata.verify.judge.enclose.curve import Curve
from derivata.verify.judge.enclose.tree import CERTIFIED
from derivata.verify.judge.evaluation import enclose

k = sp.Symbol("k")


@pytest.mark.parametrize(
    "term",
    [
        1 / (k + 5000),
        sp.sin(k / 700),
        sp.exp(sp.I * k / 900) / sp.sqrt(k),
        sp.Abs(k - 1234),
        sp.floor(k / 2500),
        sp.KroneckerDelta(k, 1234) + 1,
        sp.Piecewise((k, sp.Eq(k, 2000)), (1, True)),
    ],
    ids=str,
)
def test_blocks_enclose_the_sum_of_the_terms(term):
    with ctx.workprec(80):
        curve = Curve.of(term, k, {}, CERTIFIED)
        found = block_sum(curve, 1, 4000)
        assert found.overlaps(sum((curve(fmpq(n)) for n in range(1, 4001)), acb(0)))
    assert found.rel_accuracy_bits() > 40


def test_millions_of_terms_that_never_settle():
    found = enclose(sp.Sum(1 / (k + 10**7), (k, 1, 10**7)), {}, 80).ball
    with ctx.workprec(80):
        assert found.overlaps(acb(arb(2 * 10**7 + 1).digamma() - arb(10**7 + 1).digamma()))
    assert found.rel_accuracy_bits() > 40
