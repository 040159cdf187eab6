"""Checking from Python and pytest."""

import numpy as np
import pytest
import sympy as sp

from derivata.verify.errors import InputError
from derivata.verify.user.api import Simulator, check, check_mean
from derivata.verify.user.arguments import read_arguments
from derivata.verify.user.testing import assert_holds, assert_refuted

x = sp.Symbol("x", real=True)
s = sp.Symbol("s", positive=True)
n = sp.Symbol("n", integer=True, positive=True)
z = sp.Symbol("z")


def shown(*parts, symbols=None):
    reading = read_arguments(parts, None, symbols or {}, {}, None)
    return [each.text for each in (*reading.shown, *reading.domain)]


def test_every_way_of_giving_a_claim():
    assert (
        shown(sp.Eq(sp.sin(x), x)) == shown(sp.sin(x), x) == shown("sin(x)", x) == ["sin(x) == x", "x real"]
    )
    assert shown([s / 2, "<", 0.1 * s, 3]) == ["s/2 < 0.1*s", "0.1*s == 3", "s in (0, oo)"]
    assert shown(z > n, symbols={z: "[0, 1]"}) == ["z > n", "z in [0, 1]", "n in integer [1, oo)"]
    assert shown(sp.sin(s), s + sp.O(s**3)) == ["sin(s) == s + O(s**3)", "s in (0, oo)", "s -> 0+"]
    assert shown(sp.Integral(z**-2, (z, 1, sp.oo)), 1) == ["Integral(1/z**2, (z, 1, oo)) == 1"]
    assert shown(s, 1, symbols={"s": "[1, 2]"}) == ["s == 1", "s in [1, 2]"]


@pytest.mark.parametrize(
    ("parts", "symbols", "cause"),
    [
        ([x + 1 == x], {}, "already False"),
        ([sp.Eq(x, x)], {}, "already True"),
        ([x + 1], {}, "claims nothing"),
        ([], {}, "give either"),
        ([z, 1], {}, "undeclared symbol z"),
        ([s, 1], {s: "real"}, "assumed positive, which its domain real"),
        ([sp.Symbol("k", even=True), 1], {}, "assumed even"),
        ([x, sp.Symbol("x")], {}, "both named"),
        ([x, "<"], {}, "between two sides"),
        ([x, 1], {x: (0, 1)}, "symbols maps"),
    ],
)
def test_bad_arguments(parts, symbols, cause):
    with pytest.raises(InputError, match=cause):
        check(*parts, symbols=symbols)


def test_a_refuted_chain_gives_its_step_and_a_true_witness():
    result = check((x + 1) ** 2, x**2 + 2 * x + 1, x**2 + 1)
    assert (bool(result), result.verdict, result.failed_step) == (False, "refuted", 2)
    assert sp.Rational(result.witness.point["x"]) != 0
    assert repr(result).startswith("refuted at step 2\n")
    with pytest.raises(InputError, match="only a formula that holds"):
        result.function()


def test_names_stay_text():
    odd = sp.Symbol(r"<b>\input{a}$", real=True)
    result = check(odd, 2 * odd)
    assert "<b>" not in result._repr_html_()
    assert r"\input" not in result.reading.shown[0].latex + result.reading.domain[0].latex


def test_a_formula_that_holds_is_exported_with_its_domain():
    result = check("Sum(lambda^k, (k, 0, 1)) = (1 - λ^2)/(1 - λ)", symbols={"lambda": "(0, 1)"})
    total = result.function()
    np.testing.assert_allclose(total(lambda_=[0.5, 0.75]), [1.5, 1.75], rtol=1e-15)
    with pytest.raises(ValueError, match="lambda"):
        total(2.0)
    with pytest.raises(InputError, match="not a closed form"):
        result.function(side=0)


def test_a_bound_is_not_exported():
    with pytest.raises(InputError, match="only an identity"):
        check("1 < 2").function()


def largest(rng, size, n):
    return rng.random((size, n)).max(axis=1)


def test_a_simulator_supports_its_mean_and_refutes_another():
    simulator = Simulator(largest, at=[{n: 2}, {"n": 5}], samples=100_000)
    assert check_mean(n / (n + 1), simulator).verdict == "supported"
    assert check_mean(n / (n + sp.Rational(11, 10)), simulator).witness.level is not None


def test_a_simulator_adds_to_the_judges_evidence():
    result = check(1 - 1 / (n + 1), n / (n + 1), simulator=largest)
    assert result
    assert (result.evidence[-1].method, result.evidence[-1].outcome) == ("monte-carlo", "agrees")
    assert not check(1 - n / (n + 1), 1 / (n + 1), simulator=largest)


@pytest.mark.parametrize(
    ("draw", "reason"),
    [
        (lambda rng, size: rng.random(size) < 1e-9, "too few draws"),
        (lambda rng, size: rng.random(), "finite real draws"),
        (lambda rng, size: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_simulator_that_cannot_tell_refutes_nothing(draw, reason):
    result = check_mean("1e-9", draw)
    assert result.verdict == "undecided"
    assert reason in result.reason


def test_a_point_outside_the_domain_is_refused():
    with pytest.raises(InputError, match="n = 0 is outside"):
        check_mean(n, Simulator(largest, at=[{n: 0}]))


def test_the_assertions():
    refuted = assert_refuted(sp.Abs(x), x)
    with pytest.raises(AssertionError) as caught:
        assert_holds(refuted)
    assert str(refuted.witness) in str(caught.value)
    with pytest.raises(AssertionError, match="expected a refutation"):
        assert_refuted(assert_holds(latex=r"\frac12 + \frac13 = \frac56"))


def test_matrices_sequences_and_functions_from_sympy():
    size, i = sp.symbols("size i", integer=True)
    A, B = sp.MatrixSymbol("A", size, size), sp.MatrixSymbol("B", size, size)
    terms, f = sp.IndexedBase("terms"), sp.Function("f")
    u = sp.Symbol("u", real=True)
    assert check(sp.Trace(A * B), sp.Trace(B * A))
    assert check(sp.Trace(A), sp.Sum(A[i, i], (i, 0, size - 1)))
    assert check(sp.Trace(A.I), ">", 0, symbols={A: "positive definite matrix(size, size)"})
    assert check(sp.Derivative(f(u) ** 2, u), 2 * f(u) * f(u).diff(u))
    assert check(A * B - B * A, sp.ZeroMatrix(size, size)).grade == "certified"
    doubling = sp.Eq(terms[i + 1], 2 * terms[i])
    assert check(terms[size], 2**size * terms[0], assume=doubling, symbols={size: "integer [0, oo)"})


def test_definitions_and_hypotheses():
    u, v = sp.symbols("u v", positive=True)
    assert check(sp.log(u), "<", sp.log(v), assume=[u < v])
    assert check("h(u) == 2*u**2", define={"h(w)": "w*(u + w)"}, symbols={"u": "real"})
    with pytest.raises(ValueError, match="no hypotheses"):
        check(u + v, sp.S.One, assume="u + v == 1").function()
    with pytest.raises(ValueError, match="already False"):
        check(u, v, assume=[u == v])


def test_repairs_are_sought_on_demand():
    result = check("(u + 1)^2 = u^2 + u + 1", symbols={"u": "real"})
    assert (result.grade, result.repairs[0].statement) == ("certified", "(u + 1)^2 = u^2 + 2*u + 1")
    assert check("u = u", symbols={"u": "real"}).repairs == ()
