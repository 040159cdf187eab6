"""Prose in which `$...$` marks mathematics, and how it is shown as plain text."""

import re
from functools import cache
from typing import Any

INLINE_MATH = re.compile(r"\$([^$]+)\$")
_BOXED = re.compile(r"\\boxed\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}")  # With two levels of braces inside.


def math_as_text(latex: str) -> str:
    """LaTeX mathematics as a line of Unicode."""
    # Brackets keep the extent of a script, which braces would lose.
    latex = re.sub(r"\\[td]frac", r"\\frac", latex)
    latex = _BOXED.sub(r"{⟦\1⟧}", latex).replace("''", "'{}'")  # Two primes are no closing quote.
    latex = re.sub(r"(\\[a-zA-Z]+) (?=[-+=] )", r"\1{} ", latex)  # A command would swallow the space.
    latex = re.sub(r"([\^_])\{([^{}]{2,})\}", r"\1(\2)", latex)
    return " ".join(_converter().latex_to_text(latex).split())


def prose_as_text(prose: str) -> str:
    """The project's own prose, in which `$...$` marks mathematics."""
    return INLINE_MATH.sub(lambda match: math_as_text(match[1]), prose)


def lone_formula(prose: str) -> str:
    """The LaTeX of prose that is one formula and nothing else; otherwise nothing."""
    found = INLINE_MATH.fullmatch(prose)
    return found[1] if found else ""


def _fraction(node: Any, l2tobj: Any) -> str:
    halves = [l2tobj.nodelist_to_text([half]).strip() for half in node.nodeargd.argnlist]
    return "/".join(half if half.isalnum() else f"({half})" for half in halves)


@cache
def _converter() -> Any:
    # Slow to import, and a user's claims need none of it.
    from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

    macros = get_default_latex_context_db()
    macros.add_context_category("fractions", [MacroTextSpec("frac", _fraction)], prepend=True)
    return LatexNodes2Text(macros)
