"""A claim's grade, repairs, warnings and note reach every output."""

import json

from derivata.verify.judge.evidence import Evidence, Witness
from derivata.verify.judge.verdict import decide
from derivata.verify.report.json_file import results_json
from derivata.verify.report.latex import report_source
from derivata.verify.report.terminal import print_user_results
from derivata.verify.results import ClaimResult, Repair, Results, Shown

EVIDENCE = (Evidence("precision", "disagrees", "quadrature", witness=Witness({}, "1", "2")),)
RESULTS = Results(
    "Notes",
    (
        ClaimResult(
            "a",
            decide(EVIDENCE),
            "holds",
            EVIDENCE,
            (Shown("1 == 2", "1 = 2"),),
            note="Textbook",
            repairs=(Repair("1=1", "Decrement", "proved"),),
            warnings=("Ambiguous",),
        ),
    ),
)


def test_the_terminal_and_the_report(capsys):
    print_user_results(RESULTS)
    for output in capsys.readouterr().out, report_source(RESULTS):
        for words in "stimated: an error", "1=1", "Decrement", "Ambiguous", "Textbook":
            assert words in output


def test_the_json():
    (claim,) = json.loads(results_json(RESULTS))["claims"]
    assert (claim["grade"], claim["warnings"], claim["note"]) == ("estimated", ["Ambiguous"], "Textbook")
    assert claim["repairs"] == [{"statement": "1=1", "change": "Decrement", "verdict": "proved"}]
