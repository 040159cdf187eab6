"""Text and mathematics made safe for pdflatex with the base fonts."""

import re
import unicodedata
from functools import cache

from pylatexenc.latexencode import unicode_to_latex

from derivata.verify.report.text import INLINE_MATH

_LONG_WORD = 20  # A longer word may break anywhere.


# The base text font lacks these or gives them another meaning; the typewriter font has them all.
_SPELLINGS = {character: rf"\ascii{{{ord(character)}}}" for character in '\\{}$^_~"`'} | {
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


def _spaced(piece: str) -> str:
    return " " * piece[:1].isspace() + text(piece) + " " * (piece[-1:].isspace() and not piece.isspace())


@cache
def _character(character: str) -> str:
    if character in _SPELLINGS:
        return _SPELLINGS[character]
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
