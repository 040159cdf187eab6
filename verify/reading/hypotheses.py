"""Read the hypotheses of a claim."""

from collections import Counter
from dataclasses import dataclass

import sympy as sp

from derivata.verify.language.binding import free_names, free_nodes, index_names
from derivata.verify.language.names import name_latex
from derivata.verify.language.operators import Antiderivative, ForAll
from derivata.verify.language.sorts import SequenceSort
from derivata.verify.language.statement import Probability
from derivata.verify.language.tree import Node, ReadingError
from derivata.verify.language.vocabulary import CONSTANT_ALIASES, CONSTANTS
from derivata.verify.reading.build import inert
from derivata.verify.reading.formulas import Names
from derivata.verify.reading.sides import Side
from derivata.verify.results import Shown


@dataclass(frozen=True)
class Hypothesis:
    """One entry of `assume`. Unless it is `required`, it binds only claims that share a name with it."""

    side: Side
    indices: tuple[str, ...]  # The undeclared letters, for every value of which it holds.
    required: bool = True

    @property
    def names(self) -> frozenset[str]:
        return self.side.used.difference(self.indices) | self.side.approached

    @property
    def conditions(self) -> list[sp.Basic]:
        """What the judge gets. A condition on random variables holds almost surely."""
        whole = self.side.expr
        parts = list(whole.args) if isinstance(whole, sp.And) else [whole]
        if self.side.random:
            parts = [inert(sp.Eq, inert(Probability, whole), sp.S.One)]
        found = []
        for part in parts:
            indices = [symbol for symbol in map(sp.Symbol, self.indices) if part.has(symbol)]
            found.append(ForAll(sp.Tuple(*indices), part) if indices else part)
        return found

    @property
    def shown(self) -> Shown:
        if not self.indices:
            return self.side.shown
        latex = rf"{self.side.shown.latex} \ \forall {', '.join(map(name_latex, self.indices))}"
        return Shown(f"{self.side.shown.text} for every {', '.join(self.indices)}", latex)


def _stepped_index(tree: Node, names: Names) -> str | None:
    """A declared symbol that is the index of two terms of one sequence, as in a recurrence."""
    terms = {node for node in free_nodes(tree) if node.kind == "index"}
    uses = Counter((node.value, index) for node in terms for index in index_names(node))
    sequences = {name for name, sort in names.sorts.items() if isinstance(sort, SequenceSort)}
    found = [index for (name, index), count in uses.items() if count > 1 and name in sequences]
    return min(set(found) & free_names(tree), default=None)


def read_hypothesis(tree: Node, names: Names, required: bool = True) -> Hypothesis:
    """An unresolved condition, in which an undeclared letter that is used as an index means every index."""
    scope = names.scope()
    letters = {name for name in index_names(tree) if name not in scope}
    letters -= {*CONSTANTS, *CONSTANT_ALIASES}
    side = names.side(tree, is_condition=True, bound=frozenset(letters))
    if side.limited or side.expr.has(Antiderivative):
        raise ReadingError("a hypothesis holds no order term and no indefinite integral", tree.at)
    if not letters & side.used and (index := _stepped_index(side.resolved, names)):
        cause = f"since {index} is declared; for a recurrence, use an undeclared letter as the index"
        side.notes.warnings.append(f"{side.shown.text} is assumed at the one value of {index} only, {cause}")
    return Hypothesis(side, tuple(sorted(letters & side.used)), required)
