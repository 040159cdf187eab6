"""Numbers as they are printed: with thousands parted, and with recurring decimals."""

import re

from derivata.verify.language.tree import Node, ReadingError, number, operation
from derivata.verify.reading.latex.cursor import Cursor
from derivata.verify.reading.latex.items import Item


def read_numeral(cursor: Cursor) -> Node:
    first, before = cursor.peek(), cursor.peek(-1)
    base = before.kind == "subscript" and cursor.peek(-2).is_a(r"\log")
    if cursor.is_touching() and cursor.text[first.at - 1].isdigit() and not (base and first.text != "0"):
        cursor.doubt("ambiguous: x^23 prints as x squared, times 3; add braces", first.at)
    if before.kind == "letter" and cursor.is_touching() and cursor.peek(1).kind != "superscript":
        cursor.doubt(r"ambiguous: write x_2, x^2 or x \cdot 2", first.at)
    literal = cursor.advance().text
    while cursor.peek().kind == "digit" or (cursor.peek().is_a(".") and cursor.peek(1).kind == "digit"):
        comma = cursor.text[cursor.peek(-1).end : cursor.peek().at] in ("{,}", r",\!")
        if comma and (literal[0] == "0" or "." in literal):
            raise ReadingError("decimals take a point, not a comma", cursor.peek(-1).end)
        thousands = (comma or cursor.is_spaced()) and re.match(
            "[0-9]{3}(?![0-9])", cursor.text[cursor.peek().at : cursor.peek().at + 4]
        )
        if not (cursor.is_touching() or thousands) or (cursor.peek().text == "." and "." in literal):
            raise ReadingError(r"two numbers stand side by side; join them with \cdot", cursor.peek().at)
        literal += cursor.advance().text
    if cursor.peek().is_a(".") and cursor.peek(1).text == r"\overline" and "." not in literal:
        literal += cursor.advance().text
    if "." in literal and cursor.peek().text == r"\overline" and (period := _digits(cursor.peek())):
        cursor.advance()
        nines = "9" * len(period) + "0" * len(literal.partition(".")[2])
        tail = operation("div", number(period, first.at), number(nines, first.at))
        return operation("add", number(literal.rstrip("."), first.at), tail)
    if (literal == "1" or "." in literal) and re.match(
        "[eE][-+]?[0-9]", cursor.text[cursor.peek(-1).end :][:3]
    ):
        raise ReadingError(r"in LaTeX, write a power of ten as 1 \cdot 10^{-3}", first.at)
    return number(literal, first.at)


def _digits(item: Item) -> str:
    """What an accent covers, if that is only digits."""
    return "".join(each.text for each in item.parts[0]) * all(each.kind == "digit" for each in item.parts[0])
