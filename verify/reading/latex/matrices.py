"""The notation of vectors and matrices: transposes, norms, inner products and the identity."""

from derivata.verify.language.sorts import MatrixSort
from derivata.verify.language.tree import Node, call, number, operation
from derivata.verify.reading.latex.cursor import Cursor
from derivata.verify.reading.latex.functions import read_list
from derivata.verify.reading.latex.items import Item, Items, split
from derivata.verify.reading.latex.shapes import COLUMN, MATRIX, NUMBER

_NORMS = {"F": Node("string", "fro"), "op": number(2)}


def transposed(cursor: Cursor, base: Node, script: Items) -> Node | None:
    """The base under a superscript such as T, -T or a dagger. None if the superscript is a power."""
    while len(script) == 1 and script[0].kind == "group":
        script = script[0].parts[0]
    if not script or len(script) > 1 + script[0].is_a("-"):
        return None
    mark = script[-1]
    if mark.is_a(r"\top") or (mark.kind == "word" and mark.text == "T"):
        name = "transpose"
    elif mark.is_a(r"\dagger", "*", "'") or mark.text in ("T", "H"):
        if cursor.shape(base) == NUMBER:
            return None
        name = "transpose" if mark.text in "T'" else "adjoint"
    else:
        return None
    node = call(name, base, at=mark.at)
    node = operation("pow", node, operation("neg", number(1))) if len(script) > 1 else node
    # T is also a horizon, and H too. A vector has no powers, and a matrix is no exponent.
    is_number = mark.kind == "letter" and mark.text in cursor.scope
    if is_number and cursor.shape(Node("symbol", mark.text)) == NUMBER and cursor.shape(base) == MATRIX:
        power = operation("pow", base, cursor.over(script, mark.at).whole())
        return call("Either", node, power, at=mark.at) if name == "transpose" else None
    return node


def dotted(cursor: Cursor, factors: list[Node], sign: Item) -> list[Node]:
    """The factors of a term with the one after a dot, which between two vectors is their inner product.

    A cross between them is their cross product.
    """
    last, following = factors[-1], cursor.signed()
    if cursor.text.startswith((r"\times", "×"), sign.at) and cursor.shape(following) == COLUMN:
        if last.is_call("dot") and not last.end:  # A triple product with no brackets.
            return [
                *factors[:-1],
                last.with_args(last.args[0], call("cross", last.args[1], following, at=sign.at)),
            ]
        if cursor.shape(last) == COLUMN:
            return [*factors[:-1], call("cross", last, following, at=sign.at)]
    if sign.text == r"\cdot" and cursor.shape(factors[-1]) == COLUMN == cursor.shape(following):
        return [*factors[:-1], call("dot", factors[-1], following, at=sign.at)]
    return [*factors, following]


def read_special(cursor: Cursor) -> Node | None:
    """The identity, a zero, a vector of ones or an extreme eigenvalue, if one comes next."""
    head, script = cursor.peek(), cursor.peek(1)
    label = "".join(item.text for item in script.parts[0]).lstrip("\\") if script.kind == "subscript" else ""
    if head.text == "lambda" and label in ("min", "max") and cursor.peek(2).kind == "bracket":
        if f"lambda_{label}" in cursor.scope:
            return None
        cursor.place += 3
        return call(f"lambda_{label}", cursor.read(cursor.peek(-1)), at=head.at)
    if (head.text, label, cursor.peek(2).kind) == (
        "sigma",
        "max",
        "bracket",
    ) and "sigma_max" not in cursor.scope:
        cursor.place += 3
        return call("norm", cursor.read(cursor.peek(-1)), number(2), at=head.at)
    marked = head.font in ("mathbf", "mathbb") or (head.kind == "accent" and head.text == r"\vec")
    text = "".join(item.text for item in head.parts[0]) if head.kind == "accent" else head.text
    if marked and text == "0":
        cursor.place += 1 + bool(label)
        return number(0, head.at)
    if marked and text == "1" and label:
        cursor.place += 2
        return call("ones", cursor.read(script), number(1), at=head.at)
    if marked and text == "1" and any(isinstance(sort, MatrixSort) for sort in cursor.scope.sorts.values()):
        return call("ones", at=cursor.advance().at)
    if text == "I" and head.kind in ("letter", "word") and cursor.is_identity():
        cursor.advance()
        return call("eye", *[cursor.read(cursor.advance())] if label else [], at=head.at)
    return None


def read_bracketed(cursor: Cursor, bracket: Item) -> Node | None:
    """A norm, a determinant in bars or an inner product. The cursor stands after the bracket."""
    items = bracket.parts[0]
    if bracket.text == r"\langle" and len(split(items, lambda item: item.is_a(","))[0]) == 2:
        pair = read_list(cursor, items, bracket.at)
        is_complex = any(_is_complex(cursor, node) for each in pair for node in each.walk())
        return call("inner" if is_complex else "dot", *pair, at=bracket.at)
    if bracket.text == "|" and len(items) == 1 and items[0].kind == "bracket" and items[0].text == "|":
        return _norm(cursor, cursor.read(items[0]), bracket.at)
    if bracket.text == "‖":
        return _norm(cursor, cursor.read(bracket), bracket.at)
    if bracket.text == "|":
        inside = cursor.read(bracket)
        name = {NUMBER: "Abs", MATRIX: "det"}.get(cursor.shape(inside), "norm")
        return call(name, inside, at=bracket.at)
    return None


def _is_complex(cursor: Cursor, node: Node) -> bool:
    sort = cursor.scope.sorts.get(node.value) or cursor.domains.get(node.value)
    sort = getattr(sort, "terms", sort)
    return node == Node("constant", "I") or getattr(getattr(sort, "entries", sort), "kind", "") == "complex"


def _norm(cursor: Cursor, inside: Node, at: int) -> Node:
    if [cursor.peek().kind, cursor.peek(1).kind] == ["superscript", "subscript"]:
        items, place = cursor.items, cursor.place
        cursor.items = (*items[:place], items[place + 1], items[place], *items[place + 2 :])
    if cursor.peek().kind != "subscript":
        return call("norm", inside, at=at)
    script = cursor.advance()
    order = _NORMS.get("".join(item.text for item in script.parts[0])) or cursor.read(script)
    if order.kind != "string" and order.value in cursor.scope and cursor.shape(order) == MATRIX:
        return call("sqrt", call("dot", inside, operation("mul", order, inside), at=at), at=at)
    return call("norm", inside, order, at=at)
