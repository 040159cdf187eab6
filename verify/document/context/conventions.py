"""Learn from each section, and from those just before it, how the author uses letters."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from derivata.verify.document.context.outline import Outline
from derivata.verify.document.context.prose import named_shapes, spoken_kinds
from derivata.verify.document.context.readings import Readings
from derivata.verify.document.notation.shapes import known_shape, shape_of
from derivata.verify.document.notation.splitting import Chain
from derivata.verify.document.notation.terms import is_atom, name_of, stem_of
from derivata.verify.document.notation.usage import Usage
from derivata.verify.language.tree import Node, ReadingError
from derivata.verify.reading.latex.shapes import COLUMN, MATRIX, NUMBER

_REMEMBERED_DISPLAYS = 40  # Earlier sections count until they hold this many.
_SPACE = re.compile(
    r"\s*\{?\\math(?:bb|bf)\s*\{?(?P<field>[RCNZS])\}?\}?(?:_\S+?)?(?:\^(?P<size>.+))?\s*", re.DOTALL
)
_SYMMETRIC = re.compile(r"symmetric|covariance|definite\b|Hessian|precision matri", re.IGNORECASE)
_QUANTUM = re.compile(r"\\hbar|\bcommutat|\b(anti-?)?commute|\bPauli|\b[Qq]uantum")
_SPIN = re.compile(r"(?<![A-Za-z\\])([LSJ])_\{?([xyz])\b|\\(sigma)_\{?([xyz])\b")
_GRAM_MATRIX = re.compile(r"\b([A-Z])\}*(?:'|\^\{?\\prime\}?)\s*(?:\{?\\\w+\s*\{)?\1\b")


def usages(outline: Outline, chains: Sequence[Sequence[Chain]], readings: Readings) -> list[Usage]:
    """One for each section. `chains` has those of each entry."""
    transposes = any(_GRAM_MATRIX.search(entry.formula.text) for entry in outline.entries)
    own = [Usage(primes_transpose=transposes) for _ in outline.sections]
    unknown = Usage(differentiates=True, primes_transpose=transposes)

    def first_reading(text: str) -> Node | None:
        """A side as it reads before anything is known of its letters."""
        found = readings.read(text, unknown, expands_dots=False)
        return None if isinstance(found, ReadingError) else found.tree

    displays = [0] * len(own)
    first_sides: dict[int, list[Node]] = {}
    for number, (entry, found) in enumerate(zip(outline.entries, chains, strict=True)):
        displays[entry.section] += entry.formula.display is not None
        first_sides[number] = _learn(own[entry.section], found, first_reading)
    formulas: list[dict[int, str]] = [{} for _ in own]
    for number, entry in enumerate(outline.entries):
        formulas[entry.section][number] = entry.formula.text
    for usage, prose, texts in zip(own, outline.sections, formulas, strict=True):
        usage.quantum = bool(_QUANTUM.search(" ".join([prose, *texts.values()])))
        if usage.quantum:
            usage.shapes |= dict.fromkeys(_operators(" ".join(texts.values())), MATRIX)
        usage.symmetric = bool(_SYMMETRIC.search(prose))
        usage.kinds = spoken_kinds(prose, texts)
        for number, shape in named_shapes(prose, operators=usage.quantum):
            for atom in filter(is_atom, first_sides.get(number, ())):
                if known_shape(atom, usage.shapes) is None:
                    usage.shapes[atom.value] = shape
                if shape == MATRIX == known_shape(atom, usage.shapes):
                    usage.matrices.add(atom.value)
    return [_with_earlier(own[: place + 1], displays[: place + 1]) for place in range(len(own))]


def _operators(text: str) -> set[str]:
    """In quantum mechanics, letters with a hat or a dagger and the components of a spin do not commute."""
    names = {
        f"{letter}_hat" for letter in re.findall(r"\\(?:wide)?hat\s*\{?\s*([A-Za-z])(?![A-Za-z]*\{)", text)
    }
    names |= set(re.findall(r"(?<![A-Za-z])(?<!hat )(?<!hat\{)([A-Za-z])\^\{?\\dagger", text))
    names |= {"_".join(filter(None, parts)) for parts in _SPIN.findall(text)}
    return names | {f"{name}/1/" for name in names}


def _learn(usage: Usage, chains: Sequence[Chain], read: Callable[[str], Node | None]) -> list[Node]:
    """Learn from one formula, and give the first side of each of its chains."""
    firsts: list[Node] = []
    for chain in chains:
        trees = [read(side.text) for side in chain.sides]
        for tree in filter(None, trees):
            usage.learn(tree)
        firsts += filter(None, trees[:1])
        if chain.signs and trees[0] and _is_next_iterate(trees[0]):
            usage.iterated.add(name_of(trees[0].args[0]))
        for place, sign in enumerate(chain.signs):
            left, right = trees[place : place + 2]
            if sign.meaning == "∈" and (space := _SPACE.fullmatch(chain.sides[place + 1].text)):
                size = space["size"] or ""
                shape = (
                    MATRIX
                    if r"\times" in size or space["field"] == "S"
                    else COLUMN
                    if size.strip("{}+")
                    else NUMBER
                )
                usage.shapes |= {atom.value: shape for atom in firsts if is_atom(atom)}
                usage.matrices |= {atom.value for atom in firsts if is_atom(atom) and shape == MATRIX}
            elif (
                left and right and is_atom(left) and right.is_call("Matrix") and sign.meaning in ("==", ":=")
            ):
                usage.shapes.setdefault(left.value, shape_of(right, {}))
    return firsts


def _is_next_iterate(side: Node) -> bool:
    if side.kind != "pow" or not is_atom(side.args[0]) or side.args[1].kind != "add":
        return False
    counter, *rest = side.args[1].args
    return counter.kind == "symbol" and [each.integer() for each in rest] == [1]


def _with_earlier(own: Sequence[Usage], displays: Sequence[int]) -> Usage:
    merged, count = replace(own[-1]), 0
    for usage, size in zip(own[-2::-1], displays[-2::-1], strict=True):
        if count >= _REMEMBERED_DISPLAYS:
            break
        count += size or 1
        merged.functions = merged.functions | usage.functions
        merged.index_letters = merged.index_letters | usage.index_letters
        merged.marked = merged.marked | usage.marked
        merged.iterated = merged.iterated | usage.iterated
        merged.symmetric |= usage.symmetric
        merged.shapes = usage.shapes | merged.shapes
    return merged


def restricted(usage: Usage, text: str) -> Usage:
    """What bears on the letters of some LaTeX, so that a change elsewhere leaves it as it was."""
    letters = {word.lstrip("\\") for word in re.findall(r"\\[A-Za-z]+|\w", text)} | set(
        re.findall(r"[^\W_]+", text)
    )
    letters |= {word.removeprefix("var") for word in letters}

    def occurs(name: str) -> bool:
        letter = stem_of(name.partition("/")[0]).partition("_")[0]
        return letter in letters or not letter.isascii() or not text.isascii()

    return replace(
        usage,
        functions=set(filter(occurs, usage.functions)),
        index_letters=set(filter(occurs, usage.index_letters)),
        matrices={name for name in usage.matrices if occurs(name) and usage.shapes.get(name) == MATRIX},
        marked=set(filter(occurs, usage.marked)),
        iterated=set(filter(occurs, usage.iterated)),
        shapes={name: shape for name, shape in usage.shapes.items() if occurs(name) or "I" in letters},
    )
