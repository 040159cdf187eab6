"""A letter of a paper with its font, accents, scripts and arguments."""

import re
from dataclasses import dataclass, field, replace

from derivata.verify.document.notation.cursor import PaperCursor
from derivata.verify.document.notation.shapes import known_shape
from derivata.verify.document.notation.terms import OPAQUE, symbol, term
from derivata.verify.document.notation.usage import Usage
from derivata.verify.language.names import LETTER_COMMANDS, VARIANTS, canonical
from derivata.verify.language.tree import Node, ReadingError, call, number, operation
from derivata.verify.reading.latex.cursor import free_names
from derivata.verify.reading.latex.functions import argument_bracket
from derivata.verify.reading.latex.items import Item, Items, split
from derivata.verify.reading.latex.letters import is_name
from derivata.verify.reading.latex.shapes import COLUMN

_FONTS = {"mathbf": "bold", "mathcal": "cal", "mathscr": "cal", "mathfrak": "cal", "mathbb": "bb"}
_ACCENTS = {"overline": "bar", "widehat": "hat", "widetilde": "tilde"}
_MARKS = {"*": "star", "+": "plus", "-": "minus", r"\circ": "circ", r"\perp": "perp", r"\pm": "pm"}
_SEPARATORS = {",": ",", ";": ",", r"\mid": "|", ":": ":"}
_USUAL_FUNCTIONS = re.compile(r"(f|g|h|F|G|phi|varphi|psi|ell|sigma|Phi)(_|$)|._cal")
_SOLUTIONS = ("y", "f", "g", "h", "u", "v")  # A prime on one of these is taken for a derivative.
POINT = symbol("point_")  # Bound wherever a function is differentiated by its argument.


@dataclass
class _Spelling:
    """A name and its indices, as they are put together."""

    parts: list[str]
    indices: list[Node] = field(default_factory=list)
    primes: int = 0
    dots: int = 0

    @property
    def name(self) -> str:
        return "_".join(self.parts)


def read_atom(cursor: PaperCursor, applicable: bool = True) -> Node:
    """A symbol or a term, perhaps differentiated. A power after it is left in place."""
    first, at, spelling = cursor.place, cursor.peek().at, _letter(cursor)
    power = _scripts(cursor, spelling)
    if spelling.primes and (spelling.name in cursor.usage.marked or not applicable):
        spelling.parts += ["prime"] * spelling.primes
        spelling.primes = 0
    bracket = argument_bracket(cursor.peek()) if applicable else None
    if bracket and _is_applied(cursor, spelling, bracket, power):
        cursor.advance()
        node = _applied(cursor, spelling, bracket, at)
    else:
        node = _unapplied(cursor, spelling, at)
    if power:
        last = cursor.peek(-1)
        if last.at == power.at and last.end == power.end and cursor.place - first > 1:
            node = replace(node, start=at, end=cursor.peek(-2).end)
        cursor.items = (
            *cursor.items[: cursor.place],
            replace(power, end=last.end),
            *cursor.items[cursor.place :],
        )
    return node


def _letter(cursor: PaperCursor) -> _Spelling:
    item, accents = cursor.advance(), []
    while item.kind in ("accent", "group"):
        accents += [_ACCENTS.get(item.text[1:], item.text[1:])] * (item.kind == "accent")
        item, *below = item.parts[0]
        cursor.items = (*cursor.items[: cursor.place], *below, *cursor.items[cursor.place :])
    letter = canonical(re.sub(r"\W+", "", item.text))
    if not letter or letter[0].isdigit():
        raise ReadingError("expected a name", item.at)
    font = "vec" if "vec" in accents else _FONTS.get(item.font, "")
    dots = accents.count("dot") + 2 * accents.count("ddot")
    marks = [accent for accent in reversed(accents) if accent not in ("vec", "dot", "ddot")]
    letter = VARIANTS[letter] if letter == "varepsilon" else letter
    return _Spelling([letter, *[font] * bool(font), *marks], dots=dots)


def _scripts(cursor: PaperCursor, spelling: _Spelling) -> Item | None:
    """Take the scripts that belong to the name, and return a superscript that is a power."""
    while cursor.take("'"):
        spelling.primes += 1
    below, above = cursor.scripts()
    while cursor.take("'"):
        spelling.primes += 1
    if below:
        _label(cursor, spelling, below)
    items = list(above.parts[0]) if above else []
    while items and (items[0].is_a("'", "*") or (len(items) == 1 and items[0].is_a(*_MARKS))):
        mark = items.pop(0).text
        spelling.primes += mark == "'"
        spelling.parts += [_MARKS[mark]] if mark != "'" else []
    if not above or not items:
        return None
    above = Item("superscript", "^", above.at, above.end, (tuple(items),))
    if len(items) == 1 and items[0].kind == "bracket" and items[0].text in "([":
        above = Item("superscript", "^", above.at, above.end, items[0].parts)
        spelling.parts += ["square"] * (items[0].text == "[")
    elif not _is_label(cursor, spelling, items):
        return above
    spelling.parts.append("up")
    _label(cursor, spelling, above)
    return None


def _is_label(cursor: PaperCursor, spelling: _Spelling, script: Items) -> bool:
    """Whether a superscript such as that of v^\\pi or x^{k+1} names the symbol, and does not raise it."""
    last = script[-1].parts[0][-1] if script[-1].kind == "group" and script[-1].parts[0] else script[-1]
    if last.is_a(r"\top", r"\dagger") or (last.text in ("T", "H") and len(script) <= 2):
        return False
    if spelling.parts == ["e"] or all(
        item.kind in ("digit", "sign", "fraction") or item.is_a("/", ".") for item in script
    ):
        vector = known_shape(symbol(spelling.name), cursor.usage.shapes) == COLUMN
        return vector and len(script) == 1 and script[0].text in "01"
    if (len(script) == 1 and script[0].kind == "word") or any(
        item.kind == "relation" or item.is_a(",") for item in script
    ):
        return True
    following = argument_bracket(cursor.peek())
    applied = following is not None and (
        spelling.name in cursor.usage.functions or _is_plain_list(following.parts[0])
    )
    if known_shape(symbol(spelling.name), cursor.usage.shapes) == COLUMN or (applied and len(script) == 1):
        return True
    counts = [item.kind for item in script] in (["letter"], ["letter", "sign", "digit"])
    if counts and spelling.name in cursor.usage.iterated:
        return not cursor.choices.is_unusual("superscripts are powers")
    return (counts or len(script) == 1) and cursor.choices.is_unusual("superscripts are labels")


def _label(cursor: PaperCursor, spelling: _Spelling, script: Item) -> None:
    """Each part of a script is a label, unless it is a number, an index letter or arithmetic."""
    runs, separators = split(_opened(script.parts[0]), lambda item: item.is_a(*_SEPARATORS))
    spelling.parts += ["to" for separator in separators if not separator.is_a(",")]
    for run in filter(None, runs):
        letters = all(item.kind in ("letter", "digit") for item in run)
        if letters and len(run) > 1 and run[0].kind == "letter" and _are_indices(run, cursor.usage):
            spelling.indices += [
                cursor.over([item], item.at).whole() if item.kind == "digit" else _index(cursor, item)
                for item in run
            ]
        elif len(run) == 1 and letters and run[0].kind == "letter" and _are_indices(run, cursor.usage):
            spelling.indices.append(_index(cursor, run[0]))
        elif not (letters and run[0].kind == "letter") and (index := _computed(cursor, run)):
            spelling.indices.append(index)
        else:
            spelling.parts.append("".join(_words(run)) or "mark")
            spelling.indices += [
                symbol(word) for word in _words(run) if len(run) > 1 and not letters and word in "ijkt"
            ]


def _index(cursor: PaperCursor, item: Item) -> Node:
    return Node("symbol", item.text, at=item.at, start=item.at, end=item.end)


def _opened(items: Items) -> Items:
    return _opened(items[0].parts[0]) if len(items) == 1 and items[0].kind == "group" else items


def _are_indices(run: Items, usage: Usage) -> bool:
    return len(run) < 4 and all(item.kind == "digit" or item.text in usage.index_letters for item in run)


def _computed(cursor: PaperCursor, run: Items) -> Node | None:
    if run[0].kind in ("word", "accent", "command") or run[-1].kind == "sign":
        return None
    try:
        index = cursor.over(run, run[0].at).whole()
    except ReadingError:
        return None
    names = {name.removesuffix("_prime") for name in free_names(index)}
    return index if index.kind == "add" or names <= cursor.usage.index_letters else None


def _words(items: Items) -> list[str]:
    """The letters, digits and commands of a label, in order."""
    found = []
    for item in items:
        if item.kind in ("letter", "digit", "word", "command", "accent", "sign", "star"):
            found += [re.sub(r"\W|_", "", _MARKS.get(item.text, item.text))] * (
                item.kind != "accent" or item.text != r"\vec"
            )
        found += [word for part in item.parts for word in _words(part)]
    return [word for word in found if word]


def _is_plain_list(items: Items) -> bool:
    """Whether brackets hold what nobody would multiply by: several things, or one symbol alone."""
    if any(item.is_a(*_SEPARATORS) or item.kind == "relation" for item in items):
        return True
    rest = [item for item in items if item.kind not in ("subscript", "superscript") and not item.is_a("'")]
    powered = any(
        item.kind == "superscript" and item.parts[0] and item.parts[0][-1].kind == "digit" for item in items
    )
    return (
        not powered
        and len(rest) == 1
        and (rest[0].kind in ("letter", "word", "accent", "group") or rest[0].text == "0")
    )


def _is_applied(cursor: PaperCursor, spelling: _Spelling, bracket: Item, power: Item | None) -> bool:
    items, name = bracket.parts[0], spelling.name
    if not items or any(item.kind == "environment" for item in items):
        return False
    if any(item.is_a(*_SEPARATORS) or item.kind == "relation" for item in items):
        return not (cursor.usage.quantum and bracket.text == "[")
    if name == "e" and power:
        return False
    if (
        len(spelling.parts[0]) > 1
        and spelling.parts[0] not in LETTER_COMMANDS
        and spelling.parts[0][:5] != "Delta"
    ):
        return True
    plain = _is_plain_list(items)
    if (
        spelling.parts[0] in _words(items)
        and len(spelling.parts) == 1
        and not plain
        and name not in cursor.usage.functions
    ):
        return False
    usual = plain or (
        name in cursor.usage.functions and bracket.text == "(" and not cursor.is_spaced() and not power
    )
    usual = usual or (
        bool(_USUAL_FUNCTIONS.match(name)) and len(items) <= 3 and name != "sigma" and not power
    )
    return usual != cursor.choices.is_unusual(("applied", name, plain))


def read_arguments(cursor: PaperCursor, items: Items, near: int) -> tuple[list[Node], str]:
    """What a term depends on, and its form: the separators, with whatever else the brackets say."""
    items = [each for item in items for each in (item.parts[0] if item.kind == "group" else [item])]
    runs, separators = split(items, lambda item: item.is_a(*_SEPARATORS, r"\sim") or item.kind == "relation")
    arguments, form = [], ""
    for run, separator in zip(runs, [*separators, None], strict=True):
        if run and all(
            item.is_a(r"\dots", r"\cdot") or (item.kind == "word" and " " in item.text) for item in run
        ):
            form += "".join(_words(run))
        elif run:
            try:
                arguments.append(cursor.over(run, near).whole())
            except ReadingError:
                form += OPAQUE + _abstracted(cursor.over(run, near), arguments)
        form += _SEPARATORS.get(separator.text, separator.text) if separator else ","
    return arguments, form.replace("/", "")


def _abstracted(cursor: PaperCursor, names: list[Node]) -> str:
    """An event or a set, such as A \\cap B, as a pattern. The letters that fill it are added to `names`."""
    pattern = ""
    while (item := cursor.peek()).kind != "end":
        if is_name(item):
            names.append(read_atom(cursor, applicable=False))
            pattern += "#"
        else:
            parts = cursor.advance().parts
            pattern += item.text + "".join(
                f"({_abstracted(cursor.over(each, item.at), names)})" for each in parts
            )
    return pattern.replace("/", ":")


def _applied(cursor: PaperCursor, spelling: _Spelling, bracket: Item, at: int) -> Node:
    arguments, form = read_arguments(cursor, bracket.parts[0], bracket.at)
    order = spelling.primes + spelling.dots
    if order and len(arguments) == 1:
        function = term(spelling.name, spelling.indices, [POINT], form, at)
        slope = call("Derivative", function, operation("tuple", POINT, number(order)), at=at)
        return call("Subs", slope, POINT, arguments[0], at=at)
    return term("_".join([spelling.name, *["prime"] * order]), spelling.indices, arguments, form, at)


def _unapplied(cursor: PaperCursor, spelling: _Spelling, at: int) -> Node:
    node = term(spelling.name, spelling.indices, at=at)
    if spelling.primes == 1 and cursor.usage.primes_transpose:
        return call("transpose", node, at=at)
    if spelling.primes == 1 and not cursor.usage.differentiates and spelling.name not in _SOLUTIONS:
        node, spelling.primes = term(spelling.name + "_prime", spelling.indices, at=at), 0
    for mark in ["prime"] * spelling.primes + ["dotted"] * spelling.dots:
        node = call(mark, node, at=at)
    return node
