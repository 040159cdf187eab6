"""Join the rows of a display into chains of relations, and take out the layout."""

from collections.abc import Iterator
from dataclasses import replace

from derivata.verify.language.tree import ReadingError
from derivata.verify.reading.latex.items import Item, Items, split

_LAYOUT = ("align", "wide", "row")
_OPERATORS = ("+", "-", r"\cdot", "*", "/")


def chains(items: Items) -> list[Items]:
    """A row continues the chain above it, unless it has a left side of its own."""
    found: list[list[Item]] = []
    if len(whole := trimmed(items)) == 1 and whole[0].kind == "group":
        items = whole[0].parts[0]
    for row in split(items, lambda item: item.kind == "row")[0]:
        content = trimmed(row)
        if not content:
            continue
        if found and _continues(found[-1], row, content):
            if found[-1][-1].text == content[0].text and found[-1][-1].kind == "sign":
                raise ReadingError("ambiguous: a sign is repeated across the line break", content[0].at)
            repeated = found[-1][-1].text == content[0].text and content[0].text in ("==", r"\cdot")
            found[-1] += content[repeated:]
        else:
            found.append(content)
    return [tuple(without_layout(chain)) for chain in found]


def trimmed(items: Items) -> list[Item]:
    """Without layout at either end, or the punctuation of the sentence around it."""
    kept = list(items)
    while kept and (_is_layout(kept[-1]) or kept[-1].is_a(".", ",", ";")):
        kept.pop()
    while kept and _is_layout(kept[0]) and not _is_prescript(kept, 0):
        kept.pop(0)
    return kept


def without_layout(items: Items, strict: bool = True) -> Iterator[Item]:
    """Layout may stand beside an operator. Between two operands it could as well part them as join them."""
    before, gap = None, None
    for place, item in enumerate(items):
        if _is_layout(item) and not _is_prescript(items, place):
            gap = gap if item.kind == "group" else item
            continue
        if (
            strict
            and gap
            and before
            and not _is_infix(before)
            and not _is_infix(item)
            and not _is_d(items, place)
        ):
            cause = "a wide gap parts two things here; conditions go under symbols, and remarks under note"
            raise ReadingError(cause, gap.at)
        if item.kind != "environment":
            item = replace(item, parts=tuple([tuple(without_layout(part, strict)) for part in item.parts]))
        before, gap = item, None
        yield item


def _is_layout(item: Item) -> bool:
    return item.kind in _LAYOUT or (item.kind == "group" and not item.parts[0])


def _is_prescript(items: Items, place: int) -> bool:
    """Whether this is the empty group of {}_2F_1 or of v^*{}^2."""
    kinds = [item.kind for item in items[place : place + 2]]
    return kinds == ["group", "subscript"] or (kinds == ["group", "superscript"] and place > 0)


def _is_d(items: Items, place: int) -> bool:
    """Whether this is the d of a differential, which a wide gap often comes before."""
    first = (
        items[place].parts[0][0] if items[place].kind == "group" and items[place].parts[0] else items[place]
    )
    return first.text == "d" and any(item.is_a(r"\int") for item in items[:place])


def _is_infix(item: Item) -> bool:
    return item.kind == "relation" or item.is_a(*_OPERATORS, ",", r"\land", r"\lor", r"\implies", r"\iff")


def _continues(above: Items, row: Items, content: Items) -> bool:
    first = content[0]
    if _is_infix(above[-1]) or (_is_infix(first) and first.kind != "sign"):
        return True
    relation = next((place for place, item in enumerate(row) if item.kind == "relation"), None)
    if first.kind != "sign":
        if relation is None:
            raise ReadingError("this row needs a relation, or an operator to join it to the last", first.at)
        return False
    if relation is None or all(item.kind != "relation" for item in above):
        return True
    if row[relation - 1].kind == "align":
        return False
    raise ReadingError("ambiguous: this row could continue the last or begin a new equation", first.at)
