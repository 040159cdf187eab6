"""The errata as a Markdown page: `make errata`."""

import sys
from collections.abc import Sequence
from pathlib import Path

from derivata.verify.claim import Claim
from derivata.verify.judge.context import Context
from derivata.verify.papers import sources
from derivata.verify.papers.catalog import all_claims
from derivata.verify.papers.errata.remarks import REMARKS
from derivata.verify.report.reviews import reviews
from derivata.verify.report.summary import tally
from derivata.verify.report.templating import render
from derivata.verify.results import ClaimResult
from derivata.verify.run.papers import verify_claims


def errata_page(claims: Sequence[ClaimResult]) -> str:
    """The text of docs/errata.md, with the witnesses that `claims` hold."""
    return render("errata", "md", reviews=reviews(claims), sources=sources)


def cited_claims() -> list[Claim]:
    """Those that the errata refute, those that correct them, and those behind the remarks."""
    ids = {claim_id for remark in REMARKS for claim_id in remark.claims}
    ids |= {claim.erratum.corrected_by for claim in all_claims() if claim.erratum}
    return [claim for claim in all_claims() if claim.erratum or claim.id in ids]


def _main(page: Path) -> None:
    results = verify_claims(cited_claims(), Context())
    if results.exit_status:
        sys.exit(f"{tally(results.claims)} {page} is left as it was.")
    page.write_text(errata_page(results.claims), encoding="utf-8")


if __name__ == "__main__":
    _main(Path(sys.argv[1]))
