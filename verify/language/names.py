"""One spelling for each name, however it was typed, and the nearest names to a misspelt one."""

import difflib
import keyword
import re
import unicodedata
from collections.abc import Iterable

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi "
    "chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_FROM_UNICODE = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK_NAMES.split(), strict=True))
_FROM_UNICODE |= {"ħ": "hbar", "lamda": "lambda", "Lamda": "Lambda"}

VARIANTS = {f"var{name}": name for name in ("epsilon", "theta", "phi", "rho", "sigma", "kappa", "pi")}
# Letters that LaTeX writes as a command of the same name.
LETTER_COMMANDS = frozenset({*_GREEK_NAMES.split(), *VARIANTS, "ell", "hbar"})
ACCENTS = ("hat", "bar", "tilde", "dot", "ddot", "vec", "check")

_ESCAPES = {sign: "\\" + sign for sign in "#$%&_{}"}
_ESCAPES |= {"\\": r"{\textbackslash}", "^": r"{\textasciicircum}", "~": r"{\textasciitilde}"}
_ESCAPES |= {"<": r"{\textless}", ">": r"{\textgreater}", "|": r"{\textbar}", '"': "''"}

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
NAME = rf"[^\W\d{SUPERSCRIPTS}¼-¾⅐-⅞](?:[^\W{SUPERSCRIPTS}ⁿ¼-¾⅐-⅞]|[\u0300-\u036f])*"


def canonical(name: str) -> str:
    """The name with Greek letters spelt out, subscript digits after an underscore and accents composed."""
    name = re.sub(r"(?<![_₀-₉])(?=[₀-₉])", "_", name).replace("ℓ", "ell")
    parts = re.split(r"(_|[0-9]+)", unicodedata.normalize("NFKC", name))
    return "".join(_FROM_UNICODE.get(part, part) for part in parts)


def name_latex(name: str) -> str:
    """A name as LaTeX mathematics. Whatever it holds, none of it becomes a command of the user's choice."""
    base, *marks = name.split("_")
    if not base or "" in marks:
        return _word(name)
    text, above = _word(base), ""
    below: list[str] = []
    for mark in marks:
        if mark in ACCENTS and not below:
            text = rf"\{mark}{{{text}}}"
        elif mark in ("star", "prime"):
            above += "*" if mark == "star" else r"\prime"
        else:
            below.append(_word(mark))
    return text + (f"_{{{','.join(below)}}}" if below else "") + (f"^{{{above}}}" if above else "")


def _word(word: str) -> str:
    if word in LETTER_COMMANDS:
        return "\\" + word
    if re.fullmatch("[A-Za-z]|[0-9]+", word):
        return word
    if re.fullmatch("[A-Za-z0-9]+", word):
        return rf"\mathit{{{word}}}"
    escaped = "".join(_ESCAPES.get(letter, letter) if letter.isprintable() else "?" for letter in word)
    return rf"\text{{{escaped}}}"


def suggestion(word: str, known: Iterable[str]) -> str:
    """The tail of a message that offers the nearest known word, or nothing if none is near."""
    by_case = {name.lower(): name for name in sorted(known) if name != word}
    near = difflib.get_close_matches(word.lower()[:60], by_case, n=1, cutoff=0.6)
    return f"; did you mean {by_case[near[0]]}?" if near else ""


def quoted(text: str) -> str:
    """A user's text, fit for a message of one line."""
    short = text if len(text) <= 60 else text[:57] + "..."
    return "'" + "".join(c if c.isprintable() else ascii(c)[1:-1] for c in short) + "'"


def described(character: str) -> str:
    """A character with its Unicode name, since it may be invisible or look like another."""
    if character.isascii() and character.isprintable():
        return quoted(character)
    return f"{quoted(character)} ({unicodedata.name(character, 'a control character').lower()})"


def parameter_name(name: str) -> str:
    """A symbol's name as a Python parameter, so lambda is lambda_."""
    word = re.sub(r"\W+", "_", name).strip("_") if not name.isidentifier() else name
    return word + "_" * keyword.iskeyword(word) if word.isidentifier() else f"_{word}"
