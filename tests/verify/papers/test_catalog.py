"""The papers' claims as a whole: their verdicts, their coverage and their errata."""

import json
import pkgutil
import re
from collections import Counter
from importlib import import_module
from pathlib import Path

import pytest

from derivata.verify import papers
from derivata.verify.papers.catalog import all_claims, topics
from derivata.verify.papers.coverage import coverage, reach
from derivata.verify.papers.sources import SOURCES

CLAIMS = {claim.id: claim for claim in all_claims()}
ERRATA = [claim for claim in CLAIMS.values() if claim.erratum]


def test_every_claim_ends_as_expected_in_the_quick_profile(derivata, tmp_path):
    run = derivata("verify", "--profile", "quick", "--json", tmp_path / "results.json")
    assert run.returncode == 0, run.stdout[-3000:] + run.stderr
    results = json.loads((tmp_path / "results.json").read_text())
    assert [claim["id"] for claim in results["claims"]] == list(CLAIMS)
    assert all(bool(claim["witness"]) == (claim["verdict"] == "refuted") for claim in results["claims"])
    assert len(results["coverage"]) == 110


def test_every_module_of_claims_is_in_the_catalog_and_ids_are_distinct():
    names = [info.name for info in pkgutil.walk_packages(papers.__path__, f"{papers.__name__}.")]
    written = [claim.id for name in names for claim in getattr(import_module(name), "CLAIMS", ())]
    assert sorted(written) == sorted(CLAIMS)


def test_every_released_id_still_resolves():
    released = (Path(__file__).parents[2] / "released" / "claim.ids").read_text().split()
    assert len(released) == 168
    assert set(released) <= set(CLAIMS)


def test_every_equation_is_covered():
    rows = coverage(all_claims())
    assert Counter(row.paper for row in rows) == {"dmfp": 62, "saul-singh": 48}
    assert sum(row.status == "checked" for row in rows) >= 65
    for row in rows:
        is_used = any(row.equation in equation.uses for equation in SOURCES[row.paper].equations)
        assert row.claims or not is_used, row


def test_labels_and_ids_name_things_that_exist():
    for paper, source in SOURCES.items():
        named = {label for equation in source.equations for label in equation.uses}
        named |= {label for claim in CLAIMS.values() if claim.paper == paper for label in claim.equations}
        named |= {label for claim in ERRATA if claim.paper == paper for label in claim.erratum.stops_at}
        assert named <= {equation.label for equation in source.equations}
    assert {plot.claim for topic in topics() for plot in topic.plots} <= set(CLAIMS)


@pytest.mark.parametrize("claim", ERRATA, ids=lambda claim: claim.id)
def test_an_erratum_has_its_correction_and_a_fair_class(claim):
    assert claim.form == "printed"
    assert not CLAIMS[claim.erratum.corrected_by].erratum
    results = {equation.label for equation in SOURCES[claim.paper].equations if equation.is_result}
    assert claim.erratum.severity == "result" or not results.intersection(reach(claim))


@pytest.mark.parametrize(
    "claim",
    [each for each in ERRATA if each.equations and not each.erratum.follows],
    ids=lambda each: each.id,
)
def test_a_wrong_equation_changes_a_result_exactly_if_it_is_one_or_reaches_one(claim):
    results = {equation.label for equation in SOURCES[claim.paper].equations if equation.is_result}
    assert (claim.erratum.severity == "result") == bool(results & {*claim.equations, *reach(claim)})


def test_sections_are_written_alike():
    number = r"[A-C\d](\.\d)*"
    for claim in CLAIMS.values():
        assert re.fullmatch(rf"|{number}(, {number})*|footnote \d|appendix", claim.section), claim.id


def test_an_error_reaches_what_follows_until_the_paper_mends_it():
    assert reach(CLAIMS["dmfp.varied-action.printed"]) == ("B.20", "B.21")
