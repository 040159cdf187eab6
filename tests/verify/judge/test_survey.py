import pytest
import sympy as sp

from derivata.verify.judge.search.comparison import Finding
from derivata.verify.judge.search.survey import Survey
from derivata.verify.judge.work import SECOND
from derivata.verify.reading.claims import read_statements


@pytest.mark.parametrize(("place", "outcome"), [(2, "failed"), (3 * 10**8, "agrees")])
def test_a_proof_outweighs_an_unconfirmed_gap_only_at_an_extreme_point(place, outcome):
    (statement,) = read_statements("x + x == 2*x", {"x": "real"})
    (x,), survey = statement.domains, Survey(statement, 64, 10, SECOND)
    survey.visit({x: sp.S.One})
    survey.doubts.append(Finding({x: sp.Integer(place)}, "disputed", None, None, note="a gap"))
    assert survey.summary().outcome == "failed"
    survey.forget_slight_doubts()
    assert survey.summary().outcome == outcome
