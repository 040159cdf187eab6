"""Pair a formula's delimiters before it is parsed, since a grammar cannot tell which way a bar faces."""

import re
from collections.abc import Iterator
from itertools import islice

from lark import Token
from lark.lark import PostLex

from derivata.verify.language.names import LETTER_COMMANDS, quoted
from derivata.verify.language.tree import MAX_DEPTH, ReadingError, too_deep

_SPELLINGS = {r"\lbrace": r"\{", r"\rbrace": r"\}", r"\lbrack": "[", r"\rbrack": "]"}
_SPELLINGS |= dict.fromkeys((r"\lvert", r"\rvert", r"\vert"), "|")
_SPELLINGS |= dict.fromkeys((r"\lVert", r"\rVert", r"\Vert", r"\|"), "‖")
_PARTNERS = {"(": ")", "[": "]", "{": "}", r"\{": r"\}", "|": "|", "‖": "‖", ".": "|"}
_PARTNERS |= {r"\lfloor": r"\rfloor", r"\lceil": r"\rceil", r"\langle": r"\rangle"}
_DISPLAYS = (
    "equation",
    "displaymath",
    "align",
    "aligned",
    "eqnarray",
    "split",
    "gather",
    "gathered",
    "multline",
)
MATRICES = ("matrix", "pmatrix", "bmatrix", "vmatrix", "smallmatrix", "psmallmatrix", "bsmallmatrix", "array")
_OPERAND_COMMANDS = {"\\" + name for name in (*LETTER_COMMANDS, "infty", "prime", "top", "dots", "ldots")}


class Delimiters(PostLex):
    """Gives the parser matched OPEN and CLOSE tokens, without sizes or the markup around a display."""

    always_accept = ("BAR", "SIZE", "SHIFT")

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        return _paired(_unsized(_unwrapped(list(stream))))


def _error(cause: str, token: Token) -> ReadingError:
    return ReadingError(cause, token.start_pos or 0)


def _unwrapped(tokens: list[Token]) -> list[Token]:
    if len(tokens) > 1 and tokens[0].type == "SHIFT":
        end = next((place for place, token in enumerate(tokens) if place and token.type == "SHIFT"), 0)
        if end and all(token in (".", ",", ";") for token in tokens[end + 1 :]):
            tokens = tokens[1:end]
    for token in tokens:
        if token.type == "SHIFT":
            raise _error(f"{quoted(token)} may only enclose the whole formula", token)
    return tokens


def _unsized(tokens: list[Token]) -> list[Token]:
    """Drop sizes, keeping what they say of a bar. An invisible delimiter matters only before |_{x=a}."""
    found: list[Token] = []
    lefts: list[int] = []
    stream = iter(enumerate(tokens))
    for _, size in stream:
        if size.type != "SIZE":
            found.append(size)
            continue
        place, token = next(stream, (0, size))
        if token.type not in ("OPEN", "CLOSE", "BAR") and token not in (".", "/"):
            raise _error(f"{size} must be followed by a bracket, a brace or a bar", size)
        if size.endswith("left"):
            lefts.append(len(found))
        opener = lefts.pop() if size.endswith("right") and lefts else None
        if token == ".":
            token = token.update("INVISIBLE")
        elif token.type == "BAR":
            following = tokens[place + 1 : place + 2]
            if opener is not None and found[opener] == "." and following in (["_"], ["^"]):
                found[opener] = found[opener].update("OPEN")
            if size.endswith(("left", "l", "right", "r")):
                token = token.update("OPEN" if size.endswith(("left", "l")) else "CLOSE")
            elif size == r"\middle":
                token = token.update("COMMAND", r"\mid")
        found.append(token)
    return _with_cases(found)


def _with_cases(tokens: list[Token]) -> list[Token]:
    """Without invisible delimiters, and with an array after a lone brace as the cases that it prints."""
    found: list[Token] = []
    start, place = None, 0
    while place < len(tokens):
        token, place = tokens[place], place + 1
        if token.type == "BEGIN" and environment_name(token) == "array" and found[-1:] == [r"\{"]:
            start = len(found) - 1
            found.append(token)
        elif start is not None and token.type == "END" and environment_name(token) == "array":
            if [each.type for each in tokens[place : place + 1]] == ["INVISIBLE"] and "}" in found[start:]:
                columns = [each.value for each in found].index("}", start)
                found[start : columns + 1] = [found[start + 1].update(value=r"\begin{cases}")]
                token = token.update(value=r"\end{cases}")
            found.append(token)
            start = None
        elif token.type != "INVISIBLE":
            found.append(token)
    return found


def _paired(tokens: list[Token]) -> Iterator[Token]:
    tokens = [token.update(value=_SPELLINGS.get(token, token.value)) for token in tokens]
    opened: list[Token] = []
    before = None
    for place, token in enumerate(tokens):
        if token.type == "BAR":
            token = _faced(tokens, place, before, closes=bool(opened) and opened[-1] == token.value)
        if token.type in ("OPEN", "LBRACE", "BEGIN"):
            opened.append(token)
            if len(opened) > MAX_DEPTH:
                raise too_deep(token.start_pos or 0)
        elif token.type in ("CLOSE", "RBRACE", "END"):
            _check_closes(token, opened.pop() if opened else None)
        if token.type not in ("BEGIN", "END") or _is_content(token):
            yield token
        before = token
    if opened:
        raise _error(f"this {quoted(opened[-1])} is never closed", opened[-1])


def _faced(tokens: list[Token], place: int, before: Token | None, closes: bool) -> Token:
    bar, following = tokens[place], tokens[place + 1 : place + 2]
    if before is not None and before.type == "COMMAND" and before == r"\mid" and _is_alone(tokens, place):
        return bar.update("COMMAND", r"\mid")
    if before is None or not _ends_operand(before):
        return bar.update("OPEN")
    if closes:
        return bar.update("CLOSE")
    if following in (["_"], ["^"]):
        return bar.update("MARK")
    if _is_alone(tokens, place) or (following == ["|"] and _is_alone(tokens, place + 1)):
        return bar.update("COMMAND", r"\mid")
    if following and following[0].type == "SIGN" and bar == "|" and "|" in tokens[:place]:
        raise _error(r"ambiguous: these bars pair in two ways; use \left| and \right|", bar)
    return bar.update("OPEN")


def _is_alone(tokens: list[Token], place: int) -> bool:
    """Whether no other bar follows within the brackets around this one, as in P(A | B)."""
    depth = 0
    for token in islice(tokens, place + 1, None):
        depth += (token.type in ("OPEN", "LBRACE")) - (token.type in ("CLOSE", "RBRACE"))
        if depth < 0 or (not depth and token == tokens[place].value and token.type == "BAR"):
            return depth < 0
    return False


def _ends_operand(token: Token) -> bool:
    kinds = ("DIGIT", "LETTER", "WORD", "CLOSE", "RBRACE", "STAR", "END")
    return token.type in kinds or token in ("!", "'") or token in _OPERAND_COMMANDS


def environment_name(command: str) -> str:
    return re.split("[{}]", command)[1].rstrip("*")


def _is_content(token: Token) -> bool:
    """Whether an environment is part of the mathematics, and not only of its layout."""
    name = environment_name(token)
    if name not in (*_DISPLAYS, *MATRICES, "cases", "dcases"):
        raise _error(f"the environment {name} is not read; align, equation, cases and matrices are", token)
    return name not in _DISPLAYS


def _check_closes(closer: Token, opener: Token | None) -> None:
    if opener is None:
        raise _error(f"{quoted(closer)} closes no bracket", closer)
    if opener.type == "BEGIN":
        matches = closer.type == "END" and environment_name(opener) == environment_name(closer)
    else:
        matches = _PARTNERS[opener] == closer
    if not matches:
        hint = r"; a condition follows \mid" if opener == "|" else ""
        raise _error(f"{quoted(closer)} does not close the {quoted(opener)} before it{hint}", closer)
