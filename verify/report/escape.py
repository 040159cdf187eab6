"""Text and mathematics made safe for pdflatex with the base fonts, and kept within the page."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from pylatexenc.latexencode import unicode_to_latex

from derivata.verify.report.text import INLINE_MATH
from derivata.verify.results import Shown

_LONG_WORD = 20  # A longer word may break anywhere.
_LONG_PIECE = 1200  # Longer LaTeX could overflow TeX's widest box.

# The base text font lacks these or gives them another meaning; the typewriter font has them all.
_ASCII = {character: rf"\ascii{{{ord(character)}}}" for character in '\\{}$^_~"`'} | {
    **{character: rf"\{character}" for character in "#%&"},
    **{character: f"${character}$" for character in "<>|"},
    **{character: f"{{{character}}}" for character in "[]*"},  # Not arguments of a preceding \\.
    "-": "-{}",
    "'": "'{}",
    "\u2013": "--",
    "\u2014": "---",
    "\u2018": "`{}",
    "\u2019": "'{}",
    "\u201c": "``",
    "\u201d": "''",
    "\u2026": r"\dots{}",
    "\u2212": "$-$",
    "\xb1": r"$\pm$",
    "\xd7": r"$\times$",
    "\xb7": r"$\cdot$",
    "\xb0": r"$^\circ$",
    "\xb2": "$^2$",
    "\xb3": "$^3$",
}
# The AMS Cyrillic font comes with every TeX. These are its letters, by their codes.
_CYRILLIC = {
    letter: first + place
    for first, letters in {
        0: "ЊЉЏЭІЄЂЋњљџэієђћЮЖЙЁѴѲЅЯюжйёѵѳѕя",
        65: "АБЦДЕФГХИЈКЛМНОПЧРСТУВЩШЫЗ",
        94: "ЬЪ",
        97: "абцдефгхијклмнопчрстувщшыз",
        126: "ьъ",
    }.items()
    for place, letter in enumerate(letters)
}
_LETTER = re.compile(r"""\\(["'`^~=.]|[cvuHrd](?=\{))(\w|\{\w\}|\{?\\[ij]\}?)|\\(ss|ae|AE|oe|OE|o|O|l|L|i)""")
_SYMBOL = re.compile(r"\\ensuremath\{\\([A-Za-z]+)\}")
_TOKEN = re.compile(r"\\(?:left|right)(?![a-zA-Z])|\\[a-zA-Z]+|\\.|.", re.DOTALL)


def text(words: str) -> str:
    """Anyone's text, typeset as it stands. A character that the fonts lack appears as its code point."""
    return "\n".join(
        ("\\brk\n" if len(word) > _LONG_WORD else "").join(map(_character, word))
        for word in unicodedata.normalize("NFC", words).split()
    )


def prose(words: str) -> str:
    """The project's own text, in which `$...$` marks mathematics."""
    pieces = INLINE_MATH.split(words)
    return "".join(f"${piece}$" if index % 2 else _spaced(piece) for index, piece in enumerate(pieces))


def math(latex: str) -> str:
    """The project's own LaTeX, in which a user's name may hold any letter."""
    return re.sub(r"[^\x00-\x7f]", lambda found: rf"\text{{{_character(found[0])}}}", latex)


def display(shown: Shown) -> str:
    """A displayed formula, in three forms from which the template's macros pick the first that fits."""
    shown = replace(shown, latex=math(shown.latex))
    pieces = list(_pieces(shown.latex))
    verbal = rf"\verbal{{{text(shown.text)}}}"
    if max(map(len, pieces)) > _LONG_PIECE:
        return verbal
    broken = "\n".join(rf"\piece{{{piece}}}" for piece in pieces)
    if len(shown.latex) > _LONG_PIECE:
        return rf"\legible{{{broken}}}{{{verbal}}}"
    return rf"\fitted{{{shown.latex}}}{{\legible{{{broken}}}{{{verbal}}}}}"


def _spaced(piece: str) -> str:
    return " " * piece[:1].isspace() + text(piece) + " " * (piece[-1:].isspace() and not piece.isspace())


@cache
def _character(character: str) -> str:
    if character in _ASCII:
        return _ASCII[character]
    if character.isascii() and character.isprintable():
        return character
    if character in _CYRILLIC:
        return rf"\cyrillicletter{{{_CYRILLIC[character]}}}"
    latex = unicode_to_latex(character, unknown_char_policy="ignore", unknown_char_warning=False)
    code = rf"{{[}}U+{ord(character):04X}{{]}}\brk{{}}"
    if _LETTER.fullmatch(latex) or _LETTER.fullmatch(latex[1:-1]):
        return f"{{{latex}}}"
    if symbol := _SYMBOL.fullmatch(latex):
        return rf"\symbolor{{{symbol[1]}}}{{{code}}}"
    return code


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
