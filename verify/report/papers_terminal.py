"""The papers' claims in the terminal: `verify`, `list` and `show`."""

import sys
from collections.abc import Sequence

from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from derivata.verify.claim import Claim, Erratum
from derivata.verify.report.reviews import reviews
from derivata.verify.report.streams import say
from derivata.verify.report.summary import GRADES, SEVERITIES, findings, place, tally
from derivata.verify.report.terminal import console, print_table, show, styled_verdict
from derivata.verify.report.text import lone_formula, prose_as_text
from derivata.verify.report.witnesses import witness_in_full
from derivata.verify.results import ClaimResult, Coverage, Results

_ROOMY = 120  # Columns of a screen that has room for a whole table.
_FEW_ROWS = 20  # That leave room on a screen for the summary.


def print_paper_results(results: Results) -> None:
    """A row for each claim, and the tally. A screen gets the errata, and the rows only if they are few."""
    on_screen = sys.stdout.isatty()
    if not on_screen or len(results.claims) <= _FEW_ROWS:
        _print_rows(results.claims)
        say()
    if on_screen:
        _print_errata(results.claims)
    for claim in results.claims:
        if not claim.as_expected:
            show(f"{claim.id}: {claim.decision.verdict}; {prose_as_text(claim.decision.reason)}\n")
    show(tally(results.claims))


def print_listing(claims: Sequence[Claim]) -> None:
    """The claims, without running them."""
    rows = [
        (Text(claim.id), Text(place(claim)), Text(claim.form), Text(prose_as_text(claim.title)))
        for claim in claims
    ]
    print_table(("claim", "where", "form", "title"), rows, ids=console().width >= _ROOMY)


def print_equation(row: Coverage) -> None:
    """What an equation is, and which claims bear on it."""
    relation = "checked by" if row.status == "checked" else f"{row.status}, used by"
    users = ", ".join(row.claims) or "no claim"
    show(f"{row.paper}:{row.equation}  {prose_as_text(row.summary)} ({relation} {users})\n")


def print_claim(claim: ClaimResult, source: str) -> None:
    """Everything about one of the papers' claims."""
    show(Text.assemble((claim.id, "bold"), "  ", styled_verdict(claim)))
    erratum, witness = claim.erratum, claim.decision.witness
    sections = {
        "Claim": [claim.title],
        "Source": [", ".join(filter(None, [source, place(claim), claim.form]))],
        "Statement": [claim.prose, *(line.text for line in claim.statement)],
        "Domain": [", ".join(entry.text for entry in claim.domain)],
        "Steps": [f"{n}. {why}\n   {result.text}" for n, (why, result) in enumerate(claim.steps, start=1)],
        "Evidence": [f"{heading}: {detail}" for heading, detail in findings(claim)],
        "Witness": [witness_in_full(witness)] if witness else [],
        "Grade": [GRADES[claim.decision.grade]] if claim.decision.grade else [],
        **(_erratum(erratum, claim.counterexample) if erratum else {}),
        "Reaches": [", ".join(claim.reaches)],
        "Note": [claim.note],
    }
    for heading, lines in sections.items():
        if body := "\n".join(prose_as_text(line) for line in lines if line):
            show(Text(f"  {heading}", style="bold"))
            show(Padding.indent(Text(body), 4))
    say()


def _print_rows(claims: Sequence[ClaimResult]) -> None:
    rows = [
        (Text(claim.id), Text(place(claim)), styled_verdict(claim), Text(_methods(claim))) for claim in claims
    ]
    columns = 4 if console().width >= _ROOMY else 3
    print_table(
        ("claim", "where", "verdict", "evidence")[:columns], [row[:columns] for row in rows], ids=True
    )


def _print_errata(claims: Sequence[ClaimResult]) -> None:
    faulted = [review for review in reviews(claims) if review.errors]
    for review in faulted:
        show(Text.assemble((review.source.authors, "bold"), f": {review.count}"))
        table = Table(Column(no_wrap=True), Column(overflow="fold"), box=None, show_header=False)
        for error in review.errors:
            title = prose_as_text(error.erratum.title or error.claim.title)
            changes = " (changes a result)" * (error.erratum.severity == "result")
            table.add_row(Text(place(error.claim)), Text.assemble(title, (changes, "red")))
        show(table)
        say()
    if faulted:
        show(f"`derivata show {faulted[0].errors[0].claim.id}` explains the first.\n")


def _erratum(erratum: Erratum, counterexample: str) -> dict[str, list[str]]:
    in_symbols = lone_formula(erratum.printed)
    return {
        "Erratum": [erratum.title, erratum.background, erratum.text],
        "Printed" if in_symbols else "Claimed": [erratum.printed],
        "Should read" if in_symbols else "Holds instead": [erratum.should_read],
        "Counterexample": [counterexample],
        "What it changes": [erratum.changes, f"Class: {SEVERITIES[erratum.severity].lower()}."],
        "Same error as": [erratum.follows],
        "Corrected by": [erratum.corrected_by],
    }


def _methods(claim: ClaimResult) -> str:
    """The methods on which the verdict rests."""
    wanted = "disagrees" if claim.decision.verdict == "refuted" else "agrees"
    return ", ".join(dict.fromkeys(item.method for item in claim.evidence if item.outcome == wanted))
