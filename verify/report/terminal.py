"""Results in the terminal: styled on a screen, plain when piped. `papers_terminal` has the papers' own."""

import sys
from collections.abc import Iterator, Sequence

from rich.console import Console, RenderableType
from rich.table import Column, Table
from rich.text import Text

from derivata.verify.report.streams import printable, say
from derivata.verify.report.summary import GRADES, step_verdict, tally
from derivata.verify.results import ClaimResult, Results

_COLOURS = {"proved": "green", "supported": "cyan", "refuted": "red", "undecided": "yellow"}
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
        rows.append((Text(printable(claim.id)), styled_verdict(claim), reading))
    if results.title:
        show(Text(printable(results.title) + "\n", style="bold"))
    print_table(("claim", "verdict", "as read, and why"), rows)
    show(f"\n{tally(results.claims)}")


def _remarks(claim: ClaimResult) -> Iterator[str]:
    if claim.decision.grade:
        yield GRADES[claim.decision.grade]
    for repair in claim.repairs:
        yield f"repair: {repair.statement}  ({repair.change}; {repair.verdict})"
    yield from (f"warning: {warning}" for warning in claim.warnings)
    if claim.note.strip():
        yield f"note: {claim.note.strip()}"


def styled_verdict(claim: ClaimResult) -> Text:
    """The verdict in its colour, and whether it was expected."""
    text = Text(step_verdict(claim), style=_COLOURS[claim.decision.verdict])
    if claim.expected == "refuted":
        text.append(", as expected" if claim.as_expected else ", but expected refuted", style="default")
    elif claim.paper and not claim.as_expected:
        text.append(", unexpectedly", style="default")
    return text


def print_table(headings: Sequence[str], rows: Sequence[Sequence[Text]], ids: bool = False) -> None:
    """Verdicts stay on one line, and so do the claims' ids if `ids` is set."""
    whole = {"verdict", "claim"} if ids else {"verdict"}
    columns = [Column(heading, overflow="fold", no_wrap=heading in whole) for heading in headings]
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    show(table)
