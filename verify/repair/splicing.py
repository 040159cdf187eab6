"""Write an edit into the text that the user typed, leaving the rest of it as it was."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from derivata.verify.language.show_latex import show_latex
from derivata.verify.language.show_text import show_text
from derivata.verify.language.tree import Node


@dataclass(frozen=True)
class Splice:
    """Put a template in place of a node's text. #0, #1 and so on are the texts of `parts`.

    A template that opens with a sign takes the place of a + before the node.
    """

    node: Node
    plain: str
    latex: str
    parts: Sequence[Node] = ()

    def texts(self, text: str, is_latex: bool) -> Iterator[str]:
        """The mended text with no brackets added, and then with more. Reading it back tells which."""
        node = self.node
        if not node.end:
            return
        template = self.latex if is_latex else self.plain
        before, after = text[: node.start], text[node.end :]
        pieces = [self._text(part, text, is_latex) for part in self.parts]
        if is_latex and template.startswith("#0^") and re.match(r"\\[dt]?frac", pieces[0]):
            pieces[0] = rf"\left({pieces[0]}\right)"
        if template == "- #0" and pieces[0].startswith("-"):
            yield before + pieces[0][1:].lstrip() + after  # Two signs cancel.
        if template[0] in "+-" and (
            sign := re.search(r"\+\s*((?:(?:\\left|\\[bB]igg?l?)?[(\[]\s*)*)$", before)
        ):
            yield before[: sign.start()] + "-" + before[sign.start() + 1 :] + pieces[0] + after
        if not is_latex and template.startswith("#0**") and before.endswith("(") and after.startswith(")"):
            # The part stands in brackets already, so the power goes outside them.
            yield before + pieces[0] + ")" + template[2:] + after[1:]
        for wraps in sorted(product((False, True), repeat=len(pieces) + 1), key=sum):
            parts = [f"({piece})" if wrap else piece for piece, wrap in zip(pieces, wraps, strict=False)]
            new = re.sub(r"#(\d)", lambda found, parts=parts: parts[int(found[1])], template)  # type: ignore[misc]
            if not re.search(r"[\w)\]}!'|]\s*$", before) or before.rstrip().endswith("{"):
                new = new.removeprefix("+ ").replace("- ", "-", new.startswith("- "))
            new = f"({new})" if wraps[-1] else new
            yield _joined(before, new, after) if is_latex else before + new + after

    def _text(self, part: Node, text: str, is_latex: bool) -> str:
        if part.end:
            return text[part.start : part.end]
        return part.value if part.kind == "string" else show_latex(part) if is_latex else show_text(part)


def _joined(before: str, new: str, after: str) -> str:
    """A script or an argument that had no braces gets them, and a command does not run into a letter."""
    if len(new) > 1 and re.search(r"([_^]|\\[dt]?frac\s*(\w|\{[^{}]*\})?|\\sqrt)\s*$", before):
        new = f"{{{new}}}"
    return before + " " * _runs_on(before, new) + new + " " * _runs_on(new, after) + after


def _runs_on(first: str, second: str) -> bool:
    return bool(re.search(r"\\[A-Za-z]+$", first) and second[:1].isalpha())
