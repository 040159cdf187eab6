"""The names that a claim declares, and the reading of one formula under them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import sympy as sp

from derivata.derivations.domain import Domain
from derivata.verify.language.binding import free_names, free_nodes
from derivata.verify.language.sorts import Shape, Sort
from derivata.verify.language.tree import Node, ReadingError
from derivata.verify.language.vocabulary import AVERAGES
from derivata.verify.reading import resolve
from derivata.verify.reading.declarations import small_constant
from derivata.verify.reading.definitions import Expansion
from derivata.verify.reading.laws import DeclaredLaw
from derivata.verify.reading.scope import Definition, Notes, Scope
from derivata.verify.reading.shapes import Shaper
from derivata.verify.reading.sides import HELD_FIXED, Side


@dataclass
class Names:
    """What each declared or defined name stands for. `sorts` has random vectors and sequences too."""

    domains: Mapping[str, Domain]
    laws: dict[str, DeclaredLaw] = field(default_factory=dict)
    limit: tuple[str, Node, str] | None = None
    sorts: dict[str, Sort] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)

    def scope(self, notes: Notes | None = None, bound: frozenset[str] = frozenset()) -> Scope:
        symbols = frozenset((*self.domains, *self.sorts, *self.definitions)).difference(self.laws)
        sizes = {name: law.components for name, law in self.laws.items()}
        limit = (Node("symbol", self.limit[0]), self.limit[1]) if self.limit else None
        integers = frozenset(name for name, domain in self.domains.items() if domain.kind == "integer")
        scope = Scope(symbols, sizes, limit, bound, self.sorts, self.definitions)
        return replace(scope, notes=notes or Notes(), integers=integers)

    def shaper(self, notes: Notes | None = None) -> Shaper:
        return Shaper(self.scope(notes), self.domains)

    def side(
        self,
        tree: Node,
        is_condition: bool = False,
        unusual: frozenset[str] = frozenset(),
        bound: frozenset[str] = frozenset(),
    ) -> Side:
        """Read a tree. `unusual` picks among its readings, and names in `bound` are numbers."""
        scope = self.scope(Notes(unusual), bound)
        resolved = (resolve.condition if is_condition else resolve.value)(tree, scope)
        expansion = Expansion(scope, HELD_FIXED in unusual)
        expanded = expansion.of(resolved) if self.definitions or self.sorts else resolved
        expr, shape = Shaper(scope, self.domains).shaped(expanded)
        calls = [node for node in expanded.walk() if node.kind == "call"]
        used = free_names(expanded)
        if used.isdisjoint(self.laws) and any(node.value in AVERAGES for node in calls):
            used.update(self.laws)  # The average of a constant is still a matter of chance.
        limits = {node.args[1].value for node in calls if node.value == "Limit"}
        return Side(
            tree,
            resolved,
            expanded,
            expr,
            shape,
            used=frozenset(used),
            defined=frozenset(expansion.bodies),
            approached=frozenset(limits.intersection(self.domains)),
            rebound=frozenset(expansion.rebound),
            order_term=next((node for node in calls if node.value in ("O", "o")), None),
            random=self._random_parts(expanded, calls),
            notes=scope.notes,
        )

    def shape(self, tree: Node) -> Shape:
        """The rows and columns of a tree, resolved or not, or None for a number."""
        return self.side(tree).shape

    def size(self, tree: Node) -> sp.Expr:
        return self.shaper().size(self.side(tree).expanded)

    def number(self, tree: Node) -> sp.Expr:
        """The expression of a number, evaluated if it is a small constant."""
        side = self.side(tree)
        if side.shape:
            raise ReadingError("expected a number, not a vector or a matrix", tree.at)
        constant = small_constant(side.expanded)
        return side.expr if constant is None else constant

    def _random_parts(self, tree: Node, calls: list[Node]) -> tuple[Node, ...]:
        for node in calls if self.laws else ():
            for given in _given(node):
                if not any(self._unaveraged(given)):
                    raise ReadingError(f"{node.value} is given an event or a random variable here", given.at)
        return tuple(self._unaveraged(tree)) if self.laws else ()

    def _unaveraged(self, tree: Node) -> Iterator[Node]:
        for node in free_nodes(tree, AVERAGES):
            if _given(node) if node.kind == "call" else node.value in self.laws:
                yield node


def _given(node: Node) -> tuple[Node, ...]:
    """The random variables that an average is conditional on."""
    return node.args[1 + (node.value == "Cov") :] if node.value in AVERAGES else ()
