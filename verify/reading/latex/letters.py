"""Letters with their accents, subscripts, stars and primes: the names of symbols and constants."""

import re
from collections.abc import Iterator
from dataclasses import replace

from derivata.verify.language.names import VARIANTS, canonical
from derivata.verify.language.tree import Node, ReadingError, call
from derivata.verify.language.vocabulary import CONSTANTS, function_named
from derivata.verify.reading.latex.cursor import Cursor, free_names
from derivata.verify.reading.latex.items import Item, Items, split
from derivata.verify.reading.latex.shapes import NUMBER

_CONSTANTS = {"e": "E", "i": "I", "pi": "pi", "gamma_E": "EulerGamma", "gamma_EM": "EulerGamma"}
_CONSTANTS |= {name: name for name in CONSTANTS if len(name) > 2}
_MARKS = {"*": "star", "'": "prime"}
_FONTS = ("mathbb", "mathbf", "textbf", "mathcal", "cal", "boldsymbol", "bm", "pmb", "mathscr")
_SEQUENCES = {"H": "harmonic", "F": "fibonacci", "B": "bernoulli"}


def is_name(item: Item) -> bool:
    """Whether an item is a letter or a word, perhaps accented or in braces."""
    if item.kind in ("accent", "group"):
        inside = item.parts[0]
        labelled = [each.kind for each in inside] in (["letter", "subscript"], ["word", "subscript"])
        return labelled or (len(inside) == 1 and is_name(inside[0]))
    return item.kind in ("letter", "word")


def read_word(cursor: Cursor) -> None:
    """Join letters that touch into one word, where they spell a function or a declared name.

    So sin(x) and rate are read as meant, unless every letter is a symbol and they could be a product.
    """
    count = 0
    while cursor.peek(count).kind == "letter" and cursor.peek(count).at == cursor.peek().at + count:
        if len(cursor.peek(count).text) > 1:
            break
        count += 1
    word = "".join(cursor.peek(ahead).text for ahead in range(count))
    following = cursor.peek(count + (cursor.peek(count).kind in ("superscript", "subscript")))
    applied = following.kind == "bracket" and len(word) > 1 and function_named(word)
    undeclared = any(letter not in cursor.scope and letter not in _CONSTANTS for letter in word)
    if applied and count > 2:  # Nobody multiplies s, i and n just before a bracket.
        if all(letter in cursor.scope for letter in word):
            raise ReadingError(
                rf"ambiguous: write \operatorname{{{word}}}, or a product with \cdot", cursor.peek().at
            )
        undeclared = True
    if count > 1 and undeclared and (applied or word in cursor.scope):
        joined = Item("word", word, cursor.peek().at, cursor.peek(count - 1).end, font="mathit")
        cursor.items = (*cursor.items[: cursor.place], joined, *cursor.items[cursor.place + count :])


def read_variable(cursor: Cursor) -> str:
    """The name that an operator binds or differentiates by. A power after it is left in place."""
    if not is_name(cursor.peek()):
        raise ReadingError("expected a variable", cursor.peek().at)
    base, accents = _base(cursor)
    below, marks = _decorations(cursor)
    names = _spellings(cursor, base, accents, below, marks)
    if not names:
        raise ReadingError("expected a variable", base.at)
    return next((name for name in names if name in cursor.scope), names[0])


def declared_names(cursor: Cursor) -> Iterator[str]:
    """The declared names that the next letter may begin, longest first. The cursor stands after each."""
    base, accents = _base(cursor)
    place, items = cursor.place, cursor.items
    below, marks = _decorations(cursor)
    if below is None or not _indices(below.parts[0], cursor):
        yield from (name for name in _spellings(cursor, base, accents, below, marks) if name in cursor.scope)
    if below or marks:
        cursor.place, cursor.items = place, items
        names = _spellings(cursor, base, accents, None, [])
        yield from (name for name in names if name in cursor.scope)


def read_name(cursor: Cursor) -> Node:
    """A symbol, a constant, an entry of a vector or a term of a well-known sequence."""
    start = cursor.peek().at
    base, accents = _base(cursor)
    below, marks = _decorations(cursor)
    if base.font in ("mathrm", "rm") and base.text in ("e", "i") and not (accents or below or marks):
        return Node("constant", _CONSTANTS[base.text], at=start)
    names = _spellings(cursor, base, accents, below, marks)
    declared = next((name for name in names if name in cursor.scope), None)
    if below and (indices := _indices(below.parts[0], cursor)) and declared not in cursor.scope.bound:
        if declared is None and (term := _sequence_term(cursor, base, below)) and not (accents or marks):
            return term
        cause = f"the subscript varies with {indices[0]}, but a symbol is one number; declare a sequence"
        raise ReadingError(cause, below.at)
    if declared:
        if (base.font == "mathbf" or "vec" in accents) and cursor.shape(Node("symbol", declared)) == NUMBER:
            warning = (
                f"{declared} is printed as a vector, but is read as the number that it is declared to be"
            )
            cursor.scope.notes.warnings.append(warning)
        return Node("symbol", declared, at=start)
    label = _label(cursor.peek().parts[0]) if cursor.peek().kind == "superscript" else None
    if label and not label[0].isdigit() and names and names[0] not in _CONSTANTS:
        # With v undeclared and v_pi declared, v^\pi cannot be a power.
        raised = _spellings(cursor, base, accents, below, [*marks, "".join(label)])
        if found := next((name for name in raised if name in cursor.scope), None):
            cursor.advance()
            return Node("symbol", found, at=start)
    if names and names[0] in _CONSTANTS:
        return Node("constant", _CONSTANTS[names[0]], at=start)
    if (accents, marks) in ((["bar"], []), ([], ["star"])):
        for name in _spellings(cursor, base, [], below, []):
            if name in cursor.domains and cursor.domains[name].kind == "complex":
                return call("conjugate", Node("symbol", name, at=start), at=start)
    if below and not (accents or marks) and (term := _sequence_term(cursor, base, below)):
        return term
    if not names:
        raise ReadingError("a subscript of a symbol is a label of letters and digits", (below or base).at)
    return Node("symbol", names[0], at=start)


def _base(cursor: Cursor) -> tuple[Item, list[str]]:
    """The letter and its accents. A subscript under an accent is put back after it."""
    item = cursor.advance()
    accents: list[str] = []
    while item.kind in ("accent", "group"):
        if item.kind == "accent":
            accents.insert(0, item.text[1:].removeprefix("wide").replace("overline", "bar"))
        item, *below = item.parts[0]
        cursor.items = (*cursor.items[: cursor.place], *below, *cursor.items[cursor.place :])
    ambiguous = _is_also_plain(item.text, cursor.text) and not cursor.scope.takes_index(item.text)
    if item.font in _FONTS and (item.font == "mathbb" or ambiguous):
        raise ReadingError(f"a font such as \\{item.font} does not make another symbol; rename it", item.at)
    if item.kind == "word" and not re.fullmatch(r"\w+", item.text):
        raise ReadingError("words are not read; conditions go under symbols, and remarks under note", item.at)
    return item, accents


def _is_also_plain(letter: str, text: str) -> bool:
    """Whether a letter that is set in one of the special fonts also occurs in another way."""
    uses = re.findall(rf"\\({'|'.join(_FONTS)})[\s{{]*\\?{re.escape(letter)}", text)
    names = re.findall(r"\\[A-Za-z]+|[A-Za-z]", text)
    return len(set(uses)) > 1 or sum(name.lstrip("\\") == letter for name in names) > len(uses)


def _decorations(cursor: Cursor) -> tuple[Item | None, list[str]]:
    """The subscript, and the stars and primes. What else a superscript holds stays, as a power."""
    marks = []
    while cursor.take("'"):
        marks.append("prime")
    below, above = cursor.scripts()
    while not above and cursor.take("'"):
        marks.append("prime")
    if above:
        power = list(above.parts[0])
        while power and power[0].is_a(*_MARKS):
            marks.append(_MARKS[power.pop(0).text])
        if power or not above.parts[0]:
            cursor.place -= 1
            rest = replace(above, parts=(tuple(power),), end=cursor.peek().end)
            cursor.items = (*cursor.items[: cursor.place], rest, *cursor.items[cursor.place + 1 :])
    return below, marks


def _label(items: Items) -> list[str] | None:
    """The pieces of a subscript that only labels, or None if it computes."""
    if len(items) == 1 and items[0].kind == "sign":
        return ["plus" if items[0].text == "+" else "minus"]
    pieces = []
    for item in items:
        if (item.kind == "group" or (item.kind, item.text) == ("bracket", "|")) and (
            inner := _label(item.parts[0])
        ):
            pieces += inner
        elif item.kind in ("letter", "digit") or (item.kind == "word" and item.text.isalnum()):
            pieces.append(item.text)
        elif item.is_a(r"\max", r"\min", r"\infty", ",", "*"):
            pieces.append({",": "_", "*": "star"}.get(item.text, item.text[1:]))
        else:
            return None
    return pieces or None


def _spellings(
    cursor: Cursor, base: Item, accents: list[str], below: Item | None, marks: list[str]
) -> list[str]:
    """The names under which a decorated letter may have been declared, the usual one first."""
    pieces = _label(below.parts[0]) if below else []
    if pieces is None:
        return []
    label = "".join(pieces)
    letters = [canonical(base.text)]
    # \varepsilon stands for a declared epsilon, unless the formula has both.
    if base.text in VARIANTS and "\\" + VARIANTS[base.text] not in cursor.text:
        letters.append(VARIANTS[base.text])
    if (variant := "var" + base.text) in VARIANTS and "\\" + variant not in cursor.text and base.text != "pi":
        letters.append(variant)
    names = []
    for letter in letters:
        for parts in ([*accents, label, *marks], [*accents, *marks, label], [label, *accents, *marks]):
            names.append("_".join(filter(None, [letter, *parts])))
        if label.isdigit() and not (accents or marks):
            names.append(letter + label)
        for short in dict.fromkeys([label, label.replace("_", "")]):
            for stem in (
                "_".join([letter, *accents]),
                "".join([letter, *accents]),
                "_".join([*accents, letter]),
            ):
                names.append("_".join(filter(None, [stem, short, *marks])))
                names.append("_".join(filter(None, [stem + "".join(marks), short])))
    if "vec" in accents:  # An arrow, like a bold font, need not be part of the declared name.
        names += _spellings(cursor, base, [accent for accent in accents if accent != "vec"], below, marks)
    return names


def _indices(items: Items, cursor: Cursor) -> list[str]:
    return [item.text for item in items if item.kind == "letter" and item.text in cursor.scope.bound]


def _sequence_term(cursor: Cursor, base: Item, below: Item) -> Node | None:
    """Kronecker's delta, or H_n, F_n and B_{2n}. B_n could be a Bell number, and B_1 has two signs."""
    if base.text == "delta" and base.text not in cursor.scope:
        items = below.parts[0]
        runs = split(items, lambda item: item.is_a(","))[0]
        runs = [[item] for item in items] if len(runs) == 1 else runs
        pair = [cursor.over(run, below.at).whole() for run in runs] if len(runs) == 2 else []
        return call("KroneckerDelta", *pair, at=base.at) if pair else None
    if base.text not in _SEQUENCES or base.text in cursor.scope:
        return None
    index = cursor.read(below)
    names = free_names(index)
    whole = {name for name, domain in cursor.domains.items() if domain.kind == "integer"} | cursor.scope.bound
    even = index.kind == "mul" and index.args[0].integer() == 2
    if not names or not names <= whole or (base.text == "B" and not even):
        return None
    following = cursor.peek()
    if following.kind == "superscript" and following.parts[0]:
        following = following.parts[0][0]
    if base.text != "F" and following.kind == "bracket" and not cursor.is_spaced():
        cause = r"ambiguous: a product or another function; name it, as in \operatorname{hermite}(n, x)"
        raise ReadingError(cause, base.at)
    return call(_SEQUENCES[base.text], index, at=base.at)
