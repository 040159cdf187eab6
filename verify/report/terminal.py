"""Results in the terminal: styled on a screen, plain when piped."""

import sys
from collections.abc import Iterator, Sequence

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from derivata.verify.claim import Claim, Erratum
from derivata.verify.report.streams import printable, say
from derivata.verify.report.summary import GRADES, SEVERITIES, findings, place, step_verdict, tally
from derivata.verify.report.text import lone_formula, prose_as_text
from derivata.verify.report.witnesses import witness_in_full
from derivata.verify.results import ClaimResult, Coverage, Results

_COLOURS = {"proved": "green", "supported": "cyan", "refuted": "red", "undecided": "yellow"}
_ROOMY = 120  # Columns of a screen that has room for a whole table.
_FEW_ROWS = 20
_PIPED_WIDTH = 100_000  # Lines stay whole for grep.


def console() -> Console:
    """The standard output, on which nothing is read as markup."""
    width = None if sys.stdout.isatty() else _PIPED_WIDTH
    return Console(width=width, markup=False, highlight=False, emoji=False)


def show(*renderables: RenderableType) -> None:
    """Print on the standard output, with no spaces at the ends of lines."""
    out = console()
    with out.capture() as capture:
        out.print(*renderables)
    say("\n".join(line.rstrip() for line in capture.get().splitlines()))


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


def print_user_results(results: Results) -> None:
    """For each claim its verdict, the formula as it was read, and the reason."""
    rows = []
    for claim in results.claims:
        chain = len(claim.statement) > 1
        lines = [f"{n}. " * chain + line.text for n, line in enumerate(claim.statement, start=1)]
        if claim.domain:
            lines.append("for " + ", ".join(entry.text for entry in claim.domain))
        reading = Text(printable("\n".join(lines)) + "\n")
        reason = printable(claim.decision.reason)
        reading.append(reason, style="dim" if claim.decision.verdict in ("proved", "supported") else "bold")
        reading.append("".join(f"\n{printable(line)}" for line in _remarks(claim)))
        rows.append((Text(printable(claim.id)), _verdict(claim), reading))
    if results.title:
        show(Text(printable(results.title) + "\n", style="bold"))
    _print_table(("claim", "verdict", "as read, and why"), rows)
    show(f"\n{tally(results.claims)}")


def print_listing(claims: Sequence[Claim]) -> None:
    """The claims, without running them."""
    rows = [
        (Text(claim.id), Text(place(claim)), Text(claim.form), Text(prose_as_text(claim.title)))
        for claim in claims
    ]
    _print_table(("claim", "where", "form", "title"), rows, ids=console().width >= _ROOMY)


def print_equation(row: Coverage) -> None:
    """What an equation is, and which claims bear on it."""
    relation = "checked by" if row.status == "checked" else f"{row.status}, used by"
    users = ", ".join(row.claims) or "no claim"
    show(f"{row.paper}:{row.equation}  {prose_as_text(row.summary)} ({relation} {users})\n")


def print_claim(claim: ClaimResult, source: str) -> None:
    """Everything about one of the papers' claims."""
    show(Text.assemble((claim.id, "bold"), "  ", _verdict(claim)))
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
    rows = [(Text(claim.id), Text(place(claim)), _verdict(claim), Text(_methods(claim))) for claim in claims]
    columns = 4 if console().width >= _ROOMY else 3
    _print_table(
        ("claim", "where", "verdict", "evidence")[:columns], [row[:columns] for row in rows], ids=True
    )


def _print_errata(claims: Sequence[ClaimResult]) -> None:
    from derivata.verify.report.reviews import reviews  # A user's run needs nothing of the papers.

    faulted = [review for review in reviews(claims) if review.errors]
    for review in faulted:
        show(Text.assemble((review.source.authors, "bold"), f": {review.count}"))
        table = Table(Column(no_wrap=True), Column(overflow="fold"), box=None, show_header=False)
        for error in review.errors:
            colour = _COLOURS["refuted"] if error.erratum.severity == "result" else "default"
            title = prose_as_text(error.erratum.title or error.claim.title)
            changes = " (changes a result)" * (error.erratum.severity == "result")
            table.add_row(Text(place(error.claim), style=colour), Text.assemble(title, (changes, colour)))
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


def _remarks(claim: ClaimResult) -> Iterator[str]:
    if claim.decision.grade:
        yield GRADES[claim.decision.grade]
    for repair in claim.repairs:
        yield f"repair: {repair.statement}  ({repair.change}; {repair.verdict})"
    yield from (f"warning: {warning}" for warning in claim.warnings)
    if claim.note.strip():
        yield f"note: {claim.note.strip()}"


def _verdict(claim: ClaimResult) -> Text:
    text = Text(step_verdict(claim), style=_COLOURS[claim.decision.verdict])
    if claim.expected == "refuted":
        text.append(", as expected" if claim.as_expected else ", but expected refuted", style="default")
    elif claim.paper and not claim.as_expected:
        text.append(", unexpectedly", style="default")
    return text


def _methods(claim: ClaimResult) -> str:
    """The methods on which the verdict rests."""
    wanted = "disagrees" if claim.decision.verdict == "refuted" else "agrees"
    return ", ".join(dict.fromkeys(item.method for item in claim.evidence if item.outcome == wanted))


def _print_table(headings: Sequence[str], rows: Sequence[Sequence[Text]], ids: bool = False) -> None:
    """Verdicts stay on one line, and so do the claims' ids if `ids` is set."""
    whole = {"verdict", "claim"} if ids else {"verdict"}
    columns = [Column(heading, overflow="fold", no_wrap=heading in whole) for heading in headings]
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    show(table)
