"""True claims about functions that head the other way on every rung of the ladders."""

import pytest

from derivata.verify.judge.context import Context
from derivata.verify.judge.hearing import hear
from derivata.verify.judge.verdict import decide
from derivata.verify.reading.claims import read_statements


def verdict(text, limit=None, **symbols):
    (statement,) = read_statements(text, symbols, limit=limit)
    return decide(list(hear(statement, Context("quick", seconds=600)))).verdict


@pytest.mark.parametrize(
    "text",
    [
        "Limit(tanh(log(log(x)) - 2000), x, oo) == 1",
        "Limit(log(log(x))**100/log(x)**0.01, x, oo) == 0",
        "Limit(exp(100*x**0.9999 - x), x, oo) == 0",
        "Limit((10/log(log(n)))**n, n, oo) == 0",
        "Limit((1 - 1/log(n)**50)**(n**0.01), n, oo) == 0",
        "Limit(Min(log(log(x)), 1000), x, oo) == 1000",
        "Limit(besselj(0, x)*sqrt(x)/log(x)**0.04, x, oo) == 0",
        "Limit(Sum(log(k)**20/k, (k, 1, n))/n, n, oo) == 0",
        "Limit(Sum(atan(1/k), (k, 1, n))**20/n, n, oo) == 0",
        "Limit(Product(20/log(k), (k, 2, n)), n, oo) == 0",
    ],
)
def test_a_limit_that_turns_late_is_not_refuted(text):
    assert verdict(text) != "refuted"


@pytest.mark.parametrize(
    "text",
    [
        "exp(log(n)/log(log(n))) == O(n**0.001)",
        "Sum(exp(-k**0.1), (k, 1, n)) == O(log(n))",
        "Product(1 + 1/k**1.04, (k, 1, n)) == O(1)",
    ],
)
def test_an_order_that_sets_in_late_is_not_refuted(text):
    assert verdict(text, "n -> oo", n="integer [1, oo)") != "refuted"


def test_a_turn_on_the_last_rungs_is_no_oscillation():
    assert verdict("Limit(factorial(n)/n**(95*n/97), n, oo) == oo") in ("proved", "supported")


@pytest.mark.parametrize(
    "text",
    [
        "Limit(Sum(sin(k/n)/n, (k, 1, n)), n, oo) == 1/2",
        "Limit(besselj(0, x)*sqrt(x), x, oo) == 0",
        "Limit(Sum(atan(1/k), (k, 1, n))/log(n), n, oo) == 0",
    ],
)
def test_a_settled_trend_refutes_without_sympy(text):
    assert verdict(text) == "refuted"
