"""Each standard integral against the evaluator's own value of the function."""

import pytest
import sympy as sp

from derivata.verify.judge.evaluation import evaluate
from derivata.verify.judge.prove.preparation import Setting
from derivata.verify.judge.prove.representations import REPRESENTATIONS
from derivata.verify.judge.prove.terms.translation import expression_of, term_of
from derivata.verify.reading.claims import read_statements

CALLS = """\
    elliptic_k(1/3 + I); elliptic_e(-2); elliptic_pi(1/3, 1/2); elliptic_f(-1, 1/2); elliptic_e(1, I)
    elliptic_pi(-1, 1, 1/3); besselj(2, -3); besselj(1/3, 2 + I); besseli(3, -1); besseli(1/3, 2 - I)
    besselk(1/3, 2 + I); digamma(2 + I); loggamma(2 - I); hyperu(2, 1/3, 1 + I); elliprf(0, 1 + I, 2)
    elliprd(1, 2, 3); elliprj(1, 2, 3, 4)"""


@pytest.mark.parametrize("text", CALLS.replace("\n", ";").split(";"))
def test_the_integral_has_the_value_of_the_function(text):
    (statement,) = read_statements(f"{text} == 0", {})
    call, region, x = term_of(statement.left, {}), Setting({}, ()).region, sp.Symbol("x")
    expected = complex(evaluate(statement.left, {}, 64).ball)
    forms = list(REPRESENTATIONS[call.head](region, x, *call.args))
    assert forms
    for form in forms:
        parts = [
            sp.Integral(expression_of(f), (x, 0, expression_of(end))) for end, f in form.integrands.items()
        ]
        found = evaluate(sp.Add(expression_of(form.rest), *parts, evaluate=False), {}, 64).ball
        assert complex(found) == pytest.approx(expected, rel=1e-8)
