import pytest

from derivata.verify.judge.context import Context
from derivata.verify.judge.dispatch import judge
from derivata.verify.judge.search.screening import screen
from derivata.verify.judge.verdict import decide
from derivata.verify.reading.claims import read_statements

SYMBOLS = {"x": "(0, oo)", "y": "real", "n": "integer [1, oo)", "a": "(0, oo)", "b": "[0, oo)"}


def verdict(text, limit):
    (statement,) = read_statements(text, SYMBOLS, limit=limit)
    return decide(list(judge(statement, Context("quick", seconds=600)))).verdict


@pytest.mark.parametrize(
    ("text", "limit", "holds", "fails"),
    [
        ("sin(y) == y - y**3/6 + O({})", "y -> 0", "y**5", "y**6"),
        ("loggamma(x) == x*log(x) - x + O({})", "x -> oo", "log(x)", "1"),
        ("x*log(log(x)) == O({})", "x -> oo", "x*log(x)", "x"),
        ("LambertW(x) == log(x) - log(log(x)) + O({})", "x -> oo", "log(log(x))/log(x)", "1/log(x)"),
        ("harmonic(n) == log(n) + EulerGamma + O({})", "n -> oo", "1/n", "1/n**2"),
        ("Si(x) == pi/2 + O({})", "x -> oo", "1/x", "1/(x*log(x))"),
        ("sin(x) + 1e-9*log(x) == O({})", "x -> oo", "log(x)", "1"),
        ("cosh(x) == exp(x)/2 + O({})", "x -> oo", "exp(-x)", "exp(-2*x)"),
        ("log(x) == O({})", "x -> oo", "x**a", "x**b"),
        ("gamma(x + 1) == exp(x*log(x) - x + O({}))", "x -> oo", "log(x)", "1"),
        ("airyai(-x) == sin(2*x**1.5/3 + pi/4)/(sqrt(pi)*x**0.25) + O({})", "x -> oo", "x**-1.75", "x**-2"),
        ("Sum(1/k**2, (k, n, oo)) == 1/n + O({})", "n -> oo", "1/n**2", "1/n**3"),
        ("exp(x + 1/x) == exp(x)*(1 + O({}))", "x -> oo", "1/x", "1/x**2"),
    ],
)
def test_the_right_order_holds_and_a_smaller_one_is_refuted(text, limit, holds, fails):
    assert verdict(text.format(holds), limit) in ("proved", "supported")
    assert verdict(text.format(fails), limit) == "refuted"


def test_the_approach_stays_within_the_domain():
    assert verdict("exp(-1/x) == O(x**20)", "x -> 0") == "proved"
    assert verdict("exp(-1/y) == O(y**20)", "y -> 0") == "refuted"
    assert verdict("sin(pi*n) == O(1/n)", "n -> oo") == "proved"
    assert verdict("sin(pi*x) == O(1/x)", "x -> oo") == "refuted"


def test_an_inequality_bounds_the_remainder_on_one_side():
    assert verdict("log(x) <= x + O(1)", "x -> oo") in ("proved", "supported")
    assert verdict("log(x) >= x + O(1)", "x -> oo") == "refuted"


def test_growth_that_ends_beyond_the_last_scale_is_not_a_refutation():
    assert verdict("(log(x + 1) - log(x))*x*log(x)**3 == O(x**0.00001)", "x -> oo") != "refuted"


@pytest.mark.parametrize(
    "text",
    [
        "exp(log(n)/log(log(n))) == O(n**0.001)",
        "Sum(exp(-k**0.1), (k, 1, n)) == O(log(n))",
        "Product(1 + 1/k**1.04, (k, 1, n)) == O(1)",
    ],
)
def test_an_order_that_sets_in_late_holds(text):
    assert verdict(text, "n -> oo") in ("proved", "supported")


@pytest.mark.parametrize(
    ("text", "symbols", "expected"),
    [
        ("exp(a*x) + exp(b*x) == O(exp(a*x))", {"a": "(3, 10)", "b": "(0, 3]"}, "proved"),
        ("exp(a*x) + exp(b*x) == O(exp(a*x))", {"a": "(3, 10)", "b": "(0, 3.0001)"}, "refuted"),
        ("x**a*log(x) == O(x**731)", {"a": "(0, 731)"}, "proved"),
        ("x**a*log(x) == O(x**731)", {"a": "(0, 731]"}, "refuted"),
        ("x**a == O(x**(b**2))", {"a": "(0, 2)", "b": "(1.414, 10)"}, "refuted"),
        ("(x + a)**b == x**b + a*b*x**(b - 1) + O(x**(b - 2))", {"a": "real", "b": "real"}, "proved"),
    ],
)
def test_an_order_is_judged_for_every_parameter(text, symbols, expected):
    (statement,) = read_statements(text, symbols | {"x": "positive"}, limit="x -> oo")
    assert decide(list(judge(statement, Context("quick", seconds=600)))).verdict == expected


@pytest.mark.parametrize(
    ("text", "fails", "holds"),
    [("log(x) == o(x)", False, True), ("x == o(x)", True, False), ("x == 1/(1 + O(x))", False, False)],
)
def test_the_small_search_takes_orders_too(text, fails, holds):
    (statement,) = read_statements(text, SYMBOLS, limit="x -> oo")
    survey = screen(statement)
    assert (survey.failure is not None, bool(survey.held)) == (fails, holds)
