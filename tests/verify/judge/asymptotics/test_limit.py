import pytest
import sympy as sp

from derivata.verify.judge.asymptotics import limit
from derivata.verify.judge.context import Context
from derivata.verify.judge.hearing import hear
from derivata.verify.judge.verdict import decide
from derivata.verify.reading.claims import read_statements


def judged(text, **symbols):
    (statement,) = read_statements(text, symbols)
    return decide(list(hear(statement, Context("quick", seconds=600))))


@pytest.mark.parametrize(
    ("text", "symbols"),
    [
        ("Limit((1 + x/n)**n, n, oo) == exp(x)", {"x": "real"}),
        ("Limit(x**n, n, oo) == 0", {"x": "(0, 1)"}),
        ("Limit(x*sin(1/x), x, 0, '+-') == 0", {}),
        ("Limit(1/x**2, x, 0, '+-') == oo", {}),
        ("Limit(harmonic(n) - log(n), n, oo) == EulerGamma", {}),
        ("Limit(log(log(log(x))), x, oo) == oo", {}),
        ("Limit(log(x)/x**0.000001, x, oo) == 0", {}),
        ("Limit(x/(x + 10**900), x, oo) == 1", {}),
        ("Limit(exp(x)*(exp(1/x - exp(-x)) - exp(1/x)), x, oo) == -1", {}),
        ("Limit(sin(pi*n), n, oo) == 0", {"n": "integer"}),
        ("Limit((-1)**n/n, n, oo) == 0", {}),
        ("Limit(sqrt(2*pi)*x*exp(x**2/2)*(1 - (1 + erf(x/sqrt(2)))/2), x, oo) == 1", {}),
    ],
)
def test_true_limits_are_proved(text, symbols):
    assert judged(text, **symbols).verdict == "proved"


def test_a_base_within_rounding_of_one_is_not_one():
    assert judged("Limit(((1 + erf(x))/2)**n, n, oo) == 0", x="real").verdict in ("supported", "proved")
    assert judged("Limit(tanh(10000)**n, n, oo) == 0").verdict != "refuted"


@pytest.mark.parametrize(
    "text",
    [
        "Limit(Sum(sin(k/n)/n, (k, 1, n)), n, oo) == 1 - cos(1)",
        "Limit(LambertW(x)/log(x), x, oo) == 1",
        "Limit(sin(sqrt(x + 1)) - sin(sqrt(x)), x, oo) == 0",
    ],
)
def test_limits_beyond_sympy_are_supported(text):
    assert judged(text).verdict in ("supported", "proved")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Limit(Abs(x)/x, x, 0, '+-') == 1", "one-sided limits differ"),
        ("Limit(sin(1/x), x, 0) == 0", "oscillating"),
        ("Limit((-1)**n, n, oo) == 1", "oscillating"),
        ("Limit(x*sin(x)**2, x, oo) == oo", "no limit"),
        ("Limit(log(log(x))/log(x) + 1e-40, x, oo) == 0", "left = 1e-40"),
        ("Limit(harmonic(n), n, oo) < 1000", "left = oo"),
        ("Limit(1/x, x, oo) > 0", "left = 0"),
    ],
)
def test_false_limits_are_refuted_with_their_cause(text, cause):
    decision = judged(text)
    assert decision.verdict == "refuted"
    assert cause in decision.reason


@pytest.mark.parametrize(
    ("text", "domain", "place"),
    [
        ("Limit(a**n, n, oo) == 0", "[0, 1]", "1"),
        ("Limit((a*n - 7*n)/(a*n - 7*n + 1), n, oo) == 1", "(0, oo)", "7"),
        ("Limit(n*sin(a)/(n*sin(a) + 1), n, oo) == 1", "(1, 4)", "pi"),
    ],
)
def test_the_one_exceptional_parameter_is_found(text, domain, place):
    assert judged(text, a=domain).witness.point == {"a": place}


@pytest.mark.parametrize(
    "text", ["Limit(tan(x)/x, x, oo) == 0", "Limit(1 + Sum(log(k)/k**1.1, (k, 1, n)), n, oo) < 200"]
)
def test_what_sampled_scales_cannot_show_is_left_undecided(text):
    assert judged(text).verdict == "undecided"


def test_a_wrong_symbolic_limit_neither_proves_nor_refutes(monkeypatch):
    monkeypatch.setattr(limit, "limit_at_infinity", lambda *_, **__: sp.Integer(2))
    assert judged("Limit(sin(x)/x, x, 0) == 2").verdict == "refuted"
    assert judged("Limit(sin(x)/x, x, 0) == 1").verdict == "supported"


def test_a_sum_that_settles_late_is_not_refuted():
    (statement,) = read_statements("Limit(Sum(k/(1 + 1.0000001**k), (k, 1, n))/n, n, oo) == 0")
    assert decide(list(hear(statement, Context("quick", seconds=6)))).verdict != "refuted"
