"""Domains, laws and limits."""

import pytest
import sympy as sp

from derivata.derivations.domain import COMPLEX, POSITIVE, integers, interval
from derivata.verify.errors import InputError
from derivata.verify.reading.claims import read_statements
from derivata.verify.reading.setting import read_symbols


@pytest.mark.parametrize(
    ("text", "domain"),
    [
        (" Complex ", COMPLEX),
        ("positive", POSITIVE),
        ("(0, inf]", POSITIVE),
        ("positive integer", integers(1)),
        ("integer (0, oo)", integers(1)),
        ("integer (-pi, 2.5]", integers(-3, 2)),
        ("integers [0,10^30)", integers(0, 10**30 - 1)),
        ("[−1/E, π/2)", interval(-1 / sp.E, sp.pi / 2, "[)")),
        ("real (1e-300, sqrt(2)]", interval(sp.Rational(1, 10**300), sp.sqrt(2), "(]")),
        ("(1, 1 + 1e-500)", interval(1, 1 + sp.Rational(1, 10**500))),
        ("[2, 2]", interval(2, 2, "[]")),
    ],
)
def test_domains(text, domain):
    assert read_symbols({"x": text}) == {"x": domain}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(1, 0)", "empty"),
        ("[1, 1)", "empty"),
        ("[oo, oo]", "empty"),
        ("(log(4), 2*log(2))", "empty"),
        ("integer (0, 1)", "holds no integer"),
        ("rael", "did you mean real"),
        ("x > 0", "a domain is real"),
        ("complex (0, 1)", "a domain is real"),
        ("(0, y)", "ends of a domain are constants"),
        ("(0, 0,5)", "two ends"),
        ("(0, 1", "ends with"),
        ("(0, sqrt(-1))", "not a real number"),
        ("(0, 1/0)", "no value"),
        ("(0, 9**9**9**9)", "beyond the limit"),
        ("(0, 1e999999999)", "beyond the limit"),
        ("(0, exp(exp(exp(9))))", "beyond the limit"),
        ("(0, exp(1e300*log(1 + 1e-300)))", "beyond the limit"),
        ("(0, factorial(10**10))", "elementary functions only"),
    ],
)
def test_bad_domains(text, cause):
    with pytest.raises(InputError, match=f"the domain of x: .*{cause}"):
        read_symbols({"x": text})


@pytest.mark.parametrize(
    ("law", "cause"),
    [
        ("normal(0, 1)", "did you mean Normal"),
        ("Zipf(1)", "the laws are"),
        ("Normal(0)", r"written Normal\(mean, sd\)"),
        ("Normal(0, -1)", "sd must be positive"),
        ("Uniform(1, 1)", "less than high"),
        ("Dirichlet(1, 0)", "a2 must be positive"),
        ("Normal(m, 1)", "undeclared symbol m"),
        ("Normal(Y, [1, 2])", "one value"),
    ],
)
def test_bad_laws(law, cause):
    with pytest.raises(InputError, match=f"the law of X: .*{cause}"):
        read_statements("E(X) == 0", random={"X": law, "Y": "Exponential(1)"})


@pytest.mark.parametrize(
    ("text", "limit", "cause"),
    [
        ("x = O(x)", "x to 0", "written like"),
        ("x = O(x)", "y -> 0", "undeclared symbol y"),
        ("x = O(x)", "x -> oo", "cannot approach"),
        ("x = O(x)", "x -> 0-", "cannot approach"),
        ("sin(x)/x = 1", "x -> 0", "use Limit"),
    ],
)
def test_bad_limits(text, limit, cause):
    with pytest.raises(InputError, match=cause):
        read_statements(text, {"x": "(0, 1)"}, limit=limit)


@pytest.mark.parametrize("symbols", [{"v*": "real"}, {"γ": "real", "gamma": "real"}])
def test_bad_names(symbols):
    with pytest.raises(InputError, match=r"not a name|declared twice"):
        read_symbols(symbols)
