"""The errata as a Markdown page: `make errata`."""

import sys
from pathlib import Path

from derivata.verify.claim import Claim
from derivata.verify.papers.catalog import all_claims
from derivata.verify.papers.coverage import reach
from derivata.verify.papers.sources import EXTRACTION_CAVEAT, SOURCES
from derivata.verify.report.summary import SEVERITIES, place, spans

_INTRODUCTION = f"""\
# Errata

<!-- Generated from the claims by `make errata`. -->

`make verify` refutes each printed form below, and `derivata show ID` gives the witness. An error reaches the
equations that the paper gets from it, up to where the paper takes up the right form again.
{EXTRACTION_CAVEAT}
"""


def errata_page() -> str:
    """The text of docs/errata.md."""
    blocks = [_INTRODUCTION]
    for paper, source in SOURCES.items():
        blocks.append(f"## {source.authors}\n\n*{source.title}*. {source.edition}\n")
        for severity, heading in SEVERITIES.items():
            entries = [
                _entry(claim)
                for claim in all_claims()
                if claim.paper == paper and claim.erratum and claim.erratum.severity == severity
            ]
            if entries:
                blocks.append(f"### {heading}\n\n" + "".join(entries))
    return "\n".join(blocks)


def _entry(claim: Claim) -> str:
    assert claim.erratum is not None
    later = spans(reach(claim))
    facts = [f"Reaches {later}." * bool(later), f"Refuted: `{claim.id}`."]
    if claim.erratum.corrected_by:
        facts.append(f"Corrected: `{claim.erratum.corrected_by}`.")
    where = place(claim)
    return f"- **{where[:1].upper()}{where[1:]}.** {claim.erratum.text}\n  {' '.join(facts).strip()}\n"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(errata_page(), encoding="utf-8")
