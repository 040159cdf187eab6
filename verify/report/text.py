"""Plain text for the terminal."""

import re
import unicodedata
from typing import Any

from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

INLINE_MATH = re.compile(r"\$([^$]+)\$")


def math_as_text(latex: str) -> str:
    """LaTeX mathematics as a line of Unicode."""
    # Brackets keep the extent of a script, which braces would lose.
    latex = re.sub(r"\\[td]frac", r"\\frac", latex)
    latex = re.sub(r"([\^_])\{([^{}]{2,})\}", r"\1(\2)", latex)
    return " ".join(_CONVERTER.latex_to_text(latex).split())


def prose_as_text(prose: str) -> str:
    """The project's own prose, in which `$...$` marks mathematics."""
    return INLINE_MATH.sub(lambda match: math_as_text(match[1]), prose)


def printable(text: str) -> str:
    """A user's text with control characters spelt out, so that it cannot steer the terminal."""
    return "".join(
        repr(character)[1:-1] if unicodedata.category(character) == "Cc" and character != "\n" else character
        for character in text
    )


def _fraction(node: Any, l2tobj: LatexNodes2Text) -> str:
    halves = [l2tobj.nodelist_to_text([half]).strip() for half in node.nodeargd.argnlist]
    return "/".join(half if half.isalnum() else f"({half})" for half in halves)


def _converter() -> LatexNodes2Text:
    macros = get_default_latex_context_db()
    macros.add_context_category("fractions", [MacroTextSpec("frac", _fraction)], prepend=True)
    return LatexNodes2Text(macros)


_CONVERTER = _converter()
