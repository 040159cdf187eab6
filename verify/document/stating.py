"""Write a step that has survived the screen as a claim, with a declaration for each of its names."""

from dataclasses import dataclass
from functools import cached_property

from derivata.verify.document.context.conditions import NEGATIVE, Values, laws
from derivata.verify.document.notation.shapes import shape_of
from derivata.verify.document.notation.terms import (
    BINDERS,
    arguments_of,
    families,
    free_atoms,
    indices_of,
    is_atom,
    name_of,
    rebuilt,
    symbol,
    variable_of,
)
from derivata.verify.document.screen.attempts import Attempt, Sides
from derivata.verify.document.screen.interpretation import SHORT, SIZE
from derivata.verify.language.binding import fresh_name
from derivata.verify.language.show_text import show_text
from derivata.verify.language.tree import Node, call, chain
from derivata.verify.reading.latex.shapes import COLUMN, MATRIX, NUMBER
from derivata.verify.reading.setting import Setting
from derivata.verify.reading.sizes import polynomial


@dataclass(frozen=True)
class Kinds:
    """What is taken of the numbers and of the square matrices that are not declared, indices aside."""

    numbers: str = "real"
    matrices: str = "matrix"


@dataclass(frozen=True)
class Stated:
    """A claim in the trees and sorts of the claim language."""

    left: Node
    right: Node
    symbols: dict[str, str]
    assume: tuple[Node, ...]

    @property
    def assumes(self) -> tuple[str, ...]:
        """What was taken, in the form of the comments that would say so."""
        by_sort: dict[str, list[str]] = {}
        for name, sort in self.symbols.items():
            by_sort.setdefault(sort, []).append(name)
        return (
            *[f"{', '.join(names)}: {sort}" for sort, names in by_sort.items()],
            *map(show_text, self.assume),
        )


def state(attempt: Attempt, kinds: Kinds, written: Sides | None = None) -> Stated:
    meaning = attempt.meaning
    sides = meaning.relation(*(attempt.rewritten(written) if written else attempt.sides))
    conditions = [meaning.lower(each) for each in attempt.conditions]
    naming = _Naming(attempt, (*sides, *conditions), kinds)
    left, right, *assume = [naming.translated(tree) for tree in (*sides, *conditions)]
    return Stated(left, right, naming.symbols, (*assume, *naming.laws, *naming.ranges()))


class _Naming:
    """Each family of terms becomes a sequence or a function, or where that says no more, plain symbols."""

    def __init__(self, attempt: Attempt, trees: tuple[Node, ...], kinds: Kinds) -> None:
        self._meaning, self._declared, self._kinds = attempt.meaning, attempt.task.declared, kinds
        self._nodes = [node for tree in trees for node in tree.walk()]
        self._free = families(*trees)
        self._bound = {variable_of(node).value for node in self._nodes if _is_binder(node)}
        self._names: dict[object, str] = {}
        self._taken = {
            node.value for node in self._nodes if node.kind == "symbol"
        } | self._declared.texts.keys()
        self.symbols: dict[str, str] = {}
        self.laws: list[Node] = []  # What the sorts cannot say of the imposed conditions.

    def translated(self, node: Node, bound: frozenset[str] = frozenset()) -> Node:
        if node.kind == "symbol":
            return self._symbol(node) if node.value not in bound else node
        if node.kind == "index":
            return self._term(node, bound)
        if _is_binder(node):
            inner, span = bound | {variable_of(node).value}, node.args[1]
            if span.kind == "tuple":
                span = span.with_args(span.args[0], *[self.translated(end, bound) for end in span.args[1:]])
            rest = [self.translated(arg, bound) for arg in node.args[2:]]
            return node.with_args(self.translated(node.args[0], inner), span, *rest)
        return rebuilt(node, lambda arg: self.translated(arg, bound))

    def ranges(self) -> list[Node]:
        """A free index lies within the sums and vectors around it."""
        meaning = self._meaning
        ends = [name for name in sorted({*meaning.lengths, SIZE.value}) if name in self._free]
        ends += [meaning.size.value] * any(node.is_call("Entry") for node in self._nodes)
        free = sorted((meaning.indices & self._free) - set(ends))
        return [
            chain(
                [
                    self._symbol(symbol(index)),
                    self.translated(symbol(end)) if not end.isdigit() else meaning.size,
                ],
                ["<="],
                0,
            )
            for index in free
            for end in dict.fromkeys(ends)
            if index in self.symbols
        ] + [
            chain([self._symbol(SHORT), self._symbol(SIZE)], ["<="], 0) for key in self._names if key == SHORT
        ]

    def _named(self, key: object, stem: str) -> str:
        if key not in self._names:
            self._names[key] = fresh_name(stem, self._taken)
            self._taken.add(self._names[key])
        return self._names[key]

    def _symbol(self, atom: Node) -> Node:
        name = self._named(atom, atom.value[0]) if atom in (SIZE, SHORT) else atom.value
        if name not in self.symbols and not self._is_declared(atom):
            is_whole = atom.value in self._meaning.integers
            self.symbols[name] = self._domain(atom, "integer [1, oo)") if is_whole else self._values(atom)
        return self._bound_by_laws(atom, symbol(name))

    def _bound_by_laws(self, atom: Node, named: Node) -> Node:
        """An index that is not declared stands for every index."""
        values, is_matrix = self._meaning.values(atom), shape_of(atom, self._meaning.shapes) == MATRIX
        found = laws(self._meaning.structure(atom), named) if is_matrix else []
        if values and values.has_gaps:
            count = sum(shape_of(atom, self._meaning.shapes))
            entry = call("Entry", named, *self._every(count, len(named.args)), at=0) if count else named
            found += values.relations(entry)
        self.laws += [each for each in found if each not in self.laws]
        return named

    def _every(self, count: int, first: int = 0) -> list[Node]:
        return [Node("name", self._named(("every", place), "j")) for place in range(first, first + count)]

    def _domain(self, atom: Node, usual: str) -> str:
        """The part of the usual domain that the imposed conditions allow, or else what they allow."""
        values = self._meaning.values(atom)
        if values is None or values.members:
            return str(values.domain) if values else usual
        wider = "integer" if usual.startswith("integer") else "positive"
        domains = Setting.declare({"usual": usual, "wider": wider}).domains
        parts = (values.meet(Values(domains[each])) for each in ("usual", "wider"))
        part = next(filter(None, parts), values).domain
        return usual if part == domains["usual"] else "negative" if part == NEGATIVE.domain else str(part)

    def _is_declared(self, atom: Node) -> bool:
        if self._declared.sort_of(atom) is None:
            return False
        self.symbols |= self._declared.restricted(frozenset([name_of(atom)])).texts
        return True

    def _sort(self, node: Node, domain: str) -> str:
        shape = shape_of(node, self._meaning.shapes)
        if shape == NUMBER:
            return domain
        rows, columns = (
            show_text(self.translated(size)) if several else "1"
            for size, several in zip(self._meaning.sizes(node), shape, strict=True)
        )
        values, structure = self._meaning.values(node), self._meaning.structure(node)
        entries = f"{values.domain} " if values else ""
        if shape == COLUMN:
            return f"{entries}vector({rows})"
        if structure and not laws(structure, node):
            return f"{structure} matrix({rows}, {columns})"
        is_usual = rows == columns and not (values or structure)
        return f"{self._kinds.matrices if is_usual else entries + 'matrix'}({rows}, {columns})"

    def _values(self, atom: Node) -> str:
        domain = "positive" if atom.value in self._meaning.weights else self._kinds.numbers
        shape = shape_of(atom, self._meaning.shapes)
        if atom.value in self._meaning.complex and shape != MATRIX:
            return "complex " * (shape != NUMBER) + self._sort(atom, "complex")
        return self._sort(atom, self._domain(atom, domain))

    def _term(self, atom: Node, bound: frozenset[str]) -> Node:
        is_declared = self._is_declared(atom)
        if not is_declared and atom.value in self._flat:
            label = "_".join(filter(str.isalnum, "".join(map(_spelt, atom.args)).split()))
            name = self._named((atom.value, *map(polynomial, atom.args)), f"{name_of(atom)}_{label}")
            self.symbols.setdefault(name, self._values(atom))
            return self._bound_by_laws(atom, symbol(name))
        args = tuple([self.translated(arg, bound) for arg in atom.args])
        counted = self._meaning.integers | self._summed
        is_sequence = not arguments_of(atom) and atom.value not in self._of_reals(counted)
        name = name_of(atom) if is_declared else self._named(atom.value, name_of(atom))
        if name not in self.symbols:
            self.symbols[name] = f"sequence {self._values(atom)}" if is_sequence else self._function(atom)
        if is_sequence:
            self._bound_by_laws(atom, Node("index", name, tuple(self._every(len(args)))))
        return Node("index" if is_sequence else "call", name, args)

    def _function(self, atom: Node) -> str:
        shapes, values = self._meaning.shapes, self._values(atom)
        arguments = ", ".join(self._sort(arg, "real") for arg in atom.args)
        if shape_of(atom, shapes) != NUMBER:
            return f"function({arguments}) -> {values}"
        if self._meaning.values(atom) and values not in ("real", "positive"):
            return f"{values} function({arguments})"  # The language refuses it, so that nothing is decided.
        return f"{'positive ' * (values != 'real')}function({arguments})"

    @cached_property
    def _summed(self) -> frozenset[str]:
        sums = [
            node for node in self._nodes if _is_binder(node) and not node.is_call("Integral", "Limit", "Subs")
        ]
        return frozenset(variable_of(node).value for node in sums)

    def _of_reals(self, counted: frozenset[str]) -> set[str]:
        """Families with an index that is no integer."""
        terms = [node for node in self._nodes if node.kind == "index"]
        return {each.value for each in terms for index in indices_of(each) if not _is_whole(index, counted)}

    @cached_property
    def _flat(self) -> frozenset[str]:
        """Families that are only taken at fixed places, which may as well be distinct."""
        varied = {
            pair.args[0].value for node in self._nodes if node.is_call("Derivative") for pair in node.args[1:]
        }
        outside = {
            arg.value for node in self._nodes if node.kind != "index" for arg in node.args if is_atom(arg)
        }
        found: dict[str, list[Node]] = {}
        for node in self._nodes:
            if node.kind == "index":
                found.setdefault(node.value, []).append(node)

        def is_flat(terms: list[Node]) -> bool:
            places = {tuple(map(polynomial, each.args)) for each in terms}
            if any(None in place for place in places) or families(
                *[arg for each in terms for arg in each.args]
            ) & (self._bound | varied):
                return False
            first = next(iter(places))
            moving = {
                each.name
                for place in places
                for a, b in zip(first, place, strict=True)
                if a is not None and b is not None
                for each in (a - b).free_symbols
            }
            return not moving & outside

        return frozenset(family for family, terms in found.items() if is_flat(terms))


def _is_binder(node: Node) -> bool:
    return node.is_call(*BINDERS) or (node.is_call("Max", "Min") and node.args[-1].kind == "tuple")


def _is_whole(index: Node, counted: frozenset[str]) -> bool:
    return polynomial(index) is not None and all(atom.value in counted for atom in free_atoms(index))


def _spelt(argument: Node) -> str:
    return (
        show_text(argument)
        .replace(" + ", "plus")
        .replace(" - ", "minus")
        .replace("_", "")
        .replace("*", "")
        .replace("-", "minus")
        + " "
    )
