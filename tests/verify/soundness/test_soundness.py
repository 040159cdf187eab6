import pytest

from derivata.verify.judge.context import Context
from derivata.verify.judge.work import SECOND
from derivata.verify.soundness import fuzzing
from derivata.verify.soundness.cases import Case
from derivata.verify.soundness.generation import KINDS, Outcome, generate, outcome


@pytest.mark.parametrize("number", range(64))
def test_no_falsehood_is_proved_and_no_truth_certified_false(number):
    case = generate(0, number)
    found = outcome(case, Context("quick", seconds=600), SECOND)
    assert found.verdict != "unread", found.reason
    assert not found.is_unsound(case), f"{case}: {found.reason}"


def test_damaged_texts_are_read_or_refused():
    assert not any(fuzzing.reader_fault(0, number) for number in range(200))


def test_cases_follow_from_their_seed_and_are_true_and_false_in_every_kind():
    cases = [generate(1, number) for number in range(400)]
    assert cases[:20] == [generate(1, number) for number in range(20)]
    assert {(case.kind, case.truth) for case in cases} == {
        (kind, truth) for kind in KINDS for truth in (True, False)
    }


@pytest.mark.parametrize(
    ("truth", "verdict", "grade", "unsound"),
    [
        (False, "proved", None, True),
        (True, "refuted", "certified", True),
        (True, "refuted", "estimated", False),
        (False, "supported", None, False),
    ],
)
def test_what_counts_as_unsound(truth, verdict, grade, unsound):
    assert Outcome(verdict, grade, "").is_unsound(Case("", truth=truth)) == unsound


def test_a_traceback_in_a_reader_is_reported(monkeypatch):
    monkeypatch.setattr(fuzzing, "_read", lambda *_: {}["missing"])
    assert "KeyError" in fuzzing.reader_fault(0, 0)
