"""The words and signs of the plain notation."""

import re
from typing import NamedTuple

from derivata.verify.language.names import NAME, SUPERSCRIPTS, described
from derivata.verify.language.tree import ReadingError

_TOKEN = re.compile(
    rf"""(?P<space>[\s\u200b\u2060\ufeff]+)
    |(?P<dots>\.\.\.|[…⋯])
    |(?P<number>(?:[0-9]+(?:_[0-9]+)*(?:\.(?![A-Za-z]{{2}})[0-9]*)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)
    |(?P<raised>[⁺⁻]?[{SUPERSCRIPTS}]+|ⁿ)
    |(?P<name>{NAME})
    |(?P<primes>['′’]+(?=\())
    |(?P<string>['"‘“](?:fro|[-+−0-9./e ]*)['"’”])
    |(?P<sign>\*\*|//|<=>|==>|=>|==|<=|>=|<<|>>|:=|!=(?!=)|!!
        |[-+*/^%<>=!&|~@()\[\],.−–×·⋅∗÷≤≥⩽⩾≠∞√∼⪯⪰≺≻≼≽⇒⟹⇔⟺])""",
    re.VERBOSE,
)
_SPELLINGS = {"^": "**", "−": "-", "–": "-", "÷": "/", "≠": "!=", "=": "=="}
_SPELLINGS |= dict.fromkeys("×·⋅∗@", "*") | dict.fromkeys("≤⩽", "<=") | dict.fromkeys("≥⩾", ">=")
_SPELLINGS |= {":=": "==", "∼": "~", "<<": "⪯", ">>": "⪰", "≼": "⪯", "≽": "⪰"}
_SPELLINGS |= dict.fromkeys(("==>", "⇒", "⟹"), "=>") | dict.fromkeys("⇔⟺", "<=>")
_WORDS = {"and": "&", "or": "|", "not": "~"}
_HINTS = {
    "\\": "; LaTeX goes under the key latex",
    "{": "; group with round brackets, or put LaTeX under the key latex",
    "≈": "; state an approximation as Approx(a, 3.14), or as a bound such as Abs(a - b) < 1e-3",
    "∝": "; write Proportional(a, b, x), with the variable last",
    "±": "; state each sign as a claim of its own",
    "'": "; write a derivative as f'(x), or as Derivative(f, x)",
}


class Token(NamedTuple):
    kind: str  # number, raised, name, primes, string, dots, end, or the sign itself.
    text: str
    at: int


def tokenize(text: str) -> list[Token]:
    tokens, at = [], 0
    while at < len(text):
        match = _TOKEN.match(text, at)
        if match is None:
            raise ReadingError(f"unexpected character {described(text[at])}{_HINTS.get(text[at], '')}", at)
        kind, word = str(match.lastgroup), match.group()
        if kind == "sign":
            kind = _SPELLINGS.get(word, word)
        if kind != "space":
            tokens.append(Token(_WORDS.get(word, kind), word.replace("−", "-"), at))
        at = match.end()
    return [*tokens, Token("end", "", len(text.rstrip()))]
