"""The LaTeX report on claims."""

import os
from itertools import groupby
from pathlib import Path

from derivata.verify.report import pdflatex
from derivata.verify.results import Results

_UNDATED = {"SOURCE_DATE_EPOCH": "0", "FORCE_SOURCE_DATE": "1"}  # Equal runs give equal files.


def report_source(results: Results) -> str:
    """The text of report.tex."""
    from derivata.verify.report.templating import render  # Slow to import, and most runs write no report.

    numbers = {claim.id: number for number, claim in enumerate(results.claims, start=1)}
    if not any(claim.paper for claim in results.claims):
        return render("user", results=results, numbers=numbers)
    from derivata.verify.papers import sources  # A user's report needs nothing of the papers.
    from derivata.verify.report.reviews import reviews

    topics = [(key, list(group)) for key, group in groupby(results.claims, lambda c: (c.paper, c.topic))]
    return render(
        "papers",
        results=results,
        numbers=numbers,
        sources=sources,
        topics=topics,
        reviews=reviews(results.claims),
    )


def write_report(results: Results, folder: Path) -> bool:
    """Write report.tex in `folder`, beside its figures. True if there is a pdflatex to make report.pdf."""
    return compile_report(report_source(results), folder)


def compile_report(source: str, folder: Path) -> bool:
    """As `write_report`, from the text of report.tex."""
    (folder / "report.tex").write_text(source, encoding="utf-8")
    if not pdflatex.is_installed():
        return False
    for draft in (True, True, False):  # The contents move the pages that the references then point to.
        pdflatex.run_pass(folder / "report.tex", _UNDATED | dict(os.environ), draft)
    return True
