"""The rule from evidence to verdict."""

import pytest

from derivata.verify.judge.evidence import Evidence, Witness
from derivata.verify.judge.verdict import decide

PROOF = Evidence("symbolic", "agrees", "an argument", proof=True)
DIGITS = Evidence("precision", "agrees", "digits")
AGAINST = Evidence("ball", "disagrees", "a ball", witness=Witness({"x": "1"}, "1", "2"))
SILENT = Evidence("symbolic", "inconclusive", "no simplification")
FAILED = Evidence("monte-carlo", "failed", "it hung")
OTHER_PART = Evidence("precision", "agrees", "digits", part="other")


@pytest.mark.parametrize(
    ("evidence", "verdict"),
    [
        ([PROOF, DIGITS], "proved"),
        ([PROOF], "undecided"),
        ([DIGITS, DIGITS], "supported"),
        ([SILENT, DIGITS], "supported"),
        ([SILENT], "undecided"),
        ([], "undecided"),
        ([DIGITS, AGAINST], "refuted"),
        ([PROOF, DIGITS, AGAINST], "undecided"),
        ([PROOF, DIGITS, FAILED], "undecided"),
        ([PROOF, DIGITS, OTHER_PART], "supported"),
    ],
)
def test_verdict(evidence, verdict):
    assert decide(evidence).verdict == verdict


def test_nothing_disagrees_without_a_witness():
    with pytest.raises(ValueError, match="witness"):
        Evidence("precision", "disagrees", "no witness")
