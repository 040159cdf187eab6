import pytest

from derivata.verify.judge.evidence import Evidence, Witness
from derivata.verify.papers.catalog import all_claims
from derivata.verify.papers.coverage import coverage
from derivata.verify.papers.presentation import present
from derivata.verify.results import Results


@pytest.fixture(scope="session")
def papers_results():
    """Every claim of the papers, with evidence that fits what it expects."""
    witnessed = Evidence("ball", "disagrees", "a ball", witness=Witness({"x": "1"}, "1", "2"))
    agreeing = Evidence("precision", "agrees", "digits")
    claims = tuple(present(claim, [witnessed if claim.erratum else agreeing]) for claim in all_claims())
    return Results("Papers", claims, coverage=coverage(all_claims()))
