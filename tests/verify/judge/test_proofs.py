"""The provers on their own, with no search to catch their mistakes."""

import pytest

from derivata.verify.judge.prove.identity import Identity
from derivata.verify.judge.prove.inequality import Inequality
from derivata.verify.reading.claims import read_statements


def read(text, domain):
    return read_statements(text, dict.fromkeys("xy", domain))[0]


@pytest.mark.parametrize(
    ("text", "true_on", "false_on"),
    [
        ("sqrt(x*y) == sqrt(x)*sqrt(y)", "(0, oo)", "real"),
        ("log(x**2) == 2*log(x)", "(0, oo)", "(-oo, 0)"),
        ("sqrt(x**2 - 2*x + 1) == 1 - x", "(0, 1)", "(0, 2)"),
        ("sqrt(exp(x)) == exp(x/2)", "real", "complex"),
        ("sqrt(x**2 - 1) == sqrt(x - 1)*sqrt(x + 1)", "(1, oo)", "(-oo, -1)"),
    ],
)
def test_algebra_splits_only_what_the_domain_allows(text, true_on, false_on):
    assert Identity(read(text, true_on)).by_algebra().proof
    assert Identity(read(text, false_on)).by_algebra() is None


@pytest.mark.parametrize(
    ("text", "true_on", "false_on"),
    [
        ("x**2 > 0", "(0, 1)", "[0, 1)"),
        ("x**3 - 2*x >= 0", "[1.415, oo)", "[1.414, oo)"),
        ("1/x > 0", "(0, oo)", "real"),
        ("log(x) < x - 1", "(1, oo)", "[1, oo)"),
        ("exp(x) > 1 + x", "(0, oo)", "real"),
        ("sin(x) >= 0", "[0, 3.14]", "[0, 3.15]"),
        ("tan(x) >= x", "[0, 1.5]", "[0, 2]"),
        ("x*y < 1", "(0, 1)", "(0, 1]"),
    ],
)
def test_an_inequality_is_proved_only_where_it_holds(text, true_on, false_on):
    def is_proved(domain):
        inequality = Inequality(read(text, domain))
        return bool(inequality.by_algebra() or inequality.by_subdivision([], 300))

    assert is_proved(true_on)
    assert not is_proved(false_on)
