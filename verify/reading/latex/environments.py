"""Cases, and matrices that are written out."""

import re

from derivata.verify.language.tree import Node, ReadingError, call, operation
from derivata.verify.reading.latex import rows
from derivata.verify.reading.latex.cursor import Cursor
from derivata.verify.reading.latex.delimiters import MATRICES, environment_name
from derivata.verify.reading.latex.items import Item, parse_items, split


def read_environment(cursor: Cursor, item: Item) -> Node:
    return _matrix(cursor, item) if environment_name(item.text) in MATRICES else _cases(cursor, item)


def _matrix(cursor: Cursor, item: Item) -> Node:
    name = environment_name(item.text)
    items = item.parts[0][name == "array" :]  # An array opens with the alignment of its columns.
    table = []
    for row in filter(rows.trimmed, split(items, lambda each: each.kind == "row")[0]):
        cells = [rows.trimmed(run) for run in split(row, lambda each: each.kind == "align")[0]]
        entries = [cursor.over(tuple(rows.without_layout(cell)), row[0].at).whole() for cell in cells]
        table.append(operation("tuple", *entries))
    if not table:
        raise ReadingError("this matrix is empty", item.at)
    matrix = call("Matrix", operation("tuple", *table), at=item.at)
    return call("det", matrix, at=item.at) if name == "vmatrix" else matrix


def _cases(cursor: Cursor, item: Item) -> Node:
    pieces = []
    for row in filter(rows.trimmed, split(item.parts[0], lambda each: each.kind == "row")[0]):
        columns = [rows.trimmed(run) for run in split(row, lambda each: each.kind == "align")[0]]
        if len(columns) != 2:
            raise ReadingError("each row of cases is a value, & and a condition", row[0].at)
        value, test = columns
        if len(test) == 1 and test[0].kind == "word" and "$" in test[0].text:
            test = _spoken(cursor, test[0])
        words = test[0].text.rstrip(".,") if test and test[0].kind == "word" else ""
        if words in ("otherwise", "else") and len(test) == 1:
            condition = Node("constant", "True", at=test[0].at)
        else:
            test = rows.trimmed(test[words in ("if", "for", "when") :])
            condition = cursor.over(tuple(rows.without_layout(test)), row[-1].end).condition()
            if condition.kind != "chain" and not condition.is_call("And", "Or"):
                raise ReadingError("expected a relation, such as x > 0", row[-1].at)
        piece = cursor.over(tuple(rows.without_layout(value)), row[0].at).whole()
        pieces.append(operation("tuple", piece, condition))
    return call("Piecewise", *pieces, at=item.at)


def _spoken(cursor: Cursor, word: Item) -> list[Item]:
    """The condition in a text such as "if $x > 0$"."""
    found = re.fullmatch(
        r"(.*?\{\s*(?:if|for|when)?\s*\$)([^$]+)\$[.,\s]*\}", cursor.text[word.at : word.end]
    )
    return list(parse_items(" " * (word.at + len(found[1])) + found[2])) if found else [word]
