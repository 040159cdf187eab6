"""A displayed formula, kept within the page."""

import re
from collections.abc import Iterator
from dataclasses import replace

from derivata.verify.report import escape
from derivata.verify.results import Shown

_LONG_PIECE = 1200  # Longer LaTeX could overflow TeX's widest box.
_TOKEN = re.compile(r"\\(?:left|right)(?![a-zA-Z])|\\[a-zA-Z]+|\\.|.", re.DOTALL)


def display(shown: Shown) -> str:
    """The formula in three forms from which the template's macros pick the first that fits."""
    shown = replace(shown, latex=escape.math(shown.latex))
    pieces = list(_pieces(shown.latex))
    verbal = rf"\verbal{{{escape.text(shown.text)}}}"
    if max(map(len, pieces)) > _LONG_PIECE:
        return verbal
    broken = "\n".join(rf"\piece{{{piece}}}" for piece in pieces)
    if len(shown.latex) > _LONG_PIECE:
        return rf"\legible{{{broken}}}{{{verbal}}}"
    return rf"\fitted{{{shown.latex}}}{{\legible{{{broken}}}{{{verbal}}}}}"


def _pieces(latex: str) -> Iterator[str]:
    """Cut before each sign or relation outside braces and environments, with brackets of fixed size."""
    depth, piece = 0, ""
    for token in _TOKEN.findall(latex.replace(r"\middle", r"\Big")):
        depth += (token in ("{", r"\begin")) - (token in ("}", r"\end"))
        cuts = token in ("+", "-", "=", r"\approx", r"\implies", r"\qquad", r"\quad")
        if depth == 0 and cuts and piece.endswith(" "):
            yield piece
            piece = "{}"
        piece += {r"\left": r"\Bigl", r"\right": r"\Bigr"}.get(token, token) if depth == 0 else token
    yield piece
