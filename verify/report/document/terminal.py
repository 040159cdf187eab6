"""A document's slips in the terminal, in the form that editors and terminals turn into links."""

from collections.abc import Sequence

from rich.text import Text

from derivata.verify.document.results import CheckedDocument, Place, Step
from derivata.verify.report.document.wording import details, one_line, path_of, tally
from derivata.verify.report.streams import printable
from derivata.verify.report.terminal import show

_COLOURS = {"holds": "green", "slip": "bold red", "given": "cyan", "unchecked": "yellow"}
_REACH = 50  # Characters of a long source line that are shown on each side of the relation.
_NOTICES = 10  # Shown for each document, unless everything is asked for.


def print_documents(documents: Sequence[CheckedDocument], everything: bool = False) -> None:
    """What could not be read, each slip or else each step, and then the counts."""
    blocks = []
    for document in documents:
        blocks += _notices(document, everything)
        blocks += [_step(document, step) for step in (document.steps if everything else document.slips)]
    ending = Text(tally(documents), style="bold")
    if not everything and any(document.counts["unchecked"] for document in documents):
        ending.append(" --all lists every step, with what an unchecked one needs.", style="not bold dim")
    show(Text("\n\n").join([*blocks, ending]))


def _notices(document: CheckedDocument, everything: bool) -> list[Text]:
    shown = document.notices if everything else document.notices[:_NOTICES]
    lines = [
        Text.assemble(_place(document, notice.place), ("warning", "yellow"), printable(f": {notice.message}"))
        for notice in shown
    ]
    if rest := len(document.notices) - len(shown):
        lines.append(Text(f"and {rest} more, which --all lists"))
    return [Text("\n").join(lines)] if lines else []


def _step(document: CheckedDocument, step: Step) -> Text:
    label = f" in {step.label}" if step.label else ""
    text = Text.assemble(_place(document, step.place), (step.status, _COLOURS[step.status]))
    text.append(printable(f"{label}: {one_line(step.latex)}"))
    if step.status == "slip" and step.source_line.strip():
        text.append(_excerpt(step, pointed=not step.place.file.lower().endswith(".ipynb")), style="dim")
    for line in details(step):
        text.append(f"\n  {printable(line)}", style="green" if line.startswith("repair") else "")
    return text


def _place(document: CheckedDocument, place: Place) -> tuple[str, str]:
    return printable(f"{path_of(document, place)}:{place.line}:{place.column}: "), "bold"


def _excerpt(step: Step, pointed: bool) -> str:
    """The source line, over a caret. A notebook's columns count its JSON, so its lines get none."""
    line = "".join(character if character.isprintable() else " " for character in step.source_line)
    if not pointed:
        return f"\n    {line.strip()}"
    at = step.place.column - 1
    indent = min(at, len(line) - len(line.lstrip()))
    start, end = max(indent, at - _REACH), at + 2 * _REACH
    before = "..." * (start > indent) + line[start:at]
    return f"\n    {before}{line[at:end]}{'...' * (end < len(line))}\n    {' ' * Text(before).cell_len}^"
