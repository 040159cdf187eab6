"""Convergence and divergence that set in only beyond the places at which terms are computed."""

import pytest
import sympy as sp

from derivata.verify.judge.enclose import Divergent, Unsupported, enclose


def value(text):
    return enclose(sp.sympify(text), {}, 80).ball


@pytest.mark.parametrize(
    "text",
    [
        "Integral(exp(-log(x)**(1/1000))/x, (x, 1, oo))",
        "Sum((-1)**n*log(n)/n**(1/1000), (n, 1, oo))",
        "Sum((-1)**n/log(n)**(1/1000), (n, 2, oo))",
    ],
)
def test_terms_that_fall_late_are_no_divergence(text):
    with pytest.raises(Unsupported, match="too far out"):
        value(text)


@pytest.mark.parametrize(
    "text",
    [
        "Sum(1/log(n)**100, (n, 3, oo))",
        "Sum(factorial(n)**(1/1000)/2**n, (n, 0, oo))",
        "Product(1 + 1/log(n)**100, (n, 3, oo))",
        "Integral(exp(x*log(x)/100 - x), (x, 1, oo))",
        "Integral(exp(-x) + exp(-(log(x) - 60)**2), (x, 1, oo))",
        "Integral(1 + exp(-(log(x) + 10**6)**2)/x, (x, 0, 1))",
        "Integral(1/((1 - x)**2*log(1/(1 - x))**100), (x, 2/3, 1))",
    ],
)
def test_terms_that_come_back_give_no_value(text):
    with pytest.raises(Unsupported, match="too far out"):
        value(text)


@pytest.mark.parametrize(
    "text",
    [
        "Sum(1 + 1/log(n), (n, 2, oo))",
        "Integral(1/(x*log(x)), (x, 2, oo))",
        "Integral(exp(2*x**2 - x), (x, 0, oo))",
    ],
)
def test_plain_divergence_is_still_found(text):
    with pytest.raises(Divergent):
        value(text)
