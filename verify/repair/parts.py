"""Changes to one part of a relation: the single edits as people would write them, and a few more."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations

from derivata.verify.language.sorts import MatrixSort
from derivata.verify.language.tree import Node, ReadingError, call, number, operation
from derivata.verify.language.vocabulary import AVERAGES
from derivata.verify.reading.setting import Setting
from derivata.verify.repair.drafts import Draft, Variant
from derivata.verify.repair.edits import Edit, Kind, edits, node_at
from derivata.verify.repair.places import Path

COSTLY = ("Integral", "Sum", "Product", "Limit", "Minimum", "Maximum", "ArgMin", "ArgMax", *AVERAGES)
_SYMBOLIC = ("a missing factor", "a missing divisor")
_WEAKENS = 4  # The cost of changing the order of a remainder, which hides a slip in the terms before it.


@dataclass(frozen=True)
class Parts:
    """Each method changes one side, 0 or 1. `names` are the symbols that may be put in."""

    draft: Draft
    setting: Setting
    names: Sequence[str]

    def edited(self, side: int, *kinds: Kind) -> Iterator[Variant]:
        """Those within an integral, a sum or a mean come last, since each costs a new evaluation.

        Among the others, a number is likelier to be missing than a symbol.
        """
        tree = self.draft.tree
        extra = [Node("name", name) for name in self.names]
        own = [each for each in edits(tree, extra, kinds) if each.path[:1] == (side,)]
        written = {node.value for node in tree.walk()}
        for edit in sorted(own, key=lambda each: (is_costly(tree, each.path), each.change in _SYMBOLIC)):
            around = [node_at(tree, edit.path[:k]) for k in range(1, len(edit.path) + 1)]
            doubt = _WEAKENS * any(node.is_call("O", "o") for node in around)
            doubt += 2 * any(node.is_call(*AVERAGES, "Std") for node in around[:-1])
            doubt += 2 * (edit.kind == "symbol" and edit.new.value not in written)
            for variant in self._tidied(edit):
                yield replace(variant, cost=variant.cost + doubt)

    def _tidied(self, edit: Edit) -> Iterator[Variant]:
        draft, old, new = self.draft, edit.old, edit.new
        parent = node_at(draft.tree, edit.path[:-1])
        if old.integer() == 1 and new.kind == "mul":
            yield draft.replacing(edit.path, new.args[0])
        elif edit.change == "a missing inverse" and old.kind == "div":
            yield draft.replacing(edit.path, operation("div", *old.args[::-1]))
        elif edit.change == "a missing inverse" and not draft.is_latex and self._is_matrix(old):
            yield replace(draft.replacing(edit.path, call("inv", old, at=0), edit.change), cost=2)
        elif edit.change == "a missing transpose" and old.kind in ("add", "mul", "pow"):
            with suppress(ReadingError):
                yield draft.replacing(edit.path, self._transposed(old), edit.change)
            yield draft.variant(edit, doubt=2)
        elif (
            new.integer() == 1
            and parent.kind in ("pow", "mul", "div")
            and edit.path[-1] + (parent.kind == "mul")
        ):
            return  # Another edit leaves it out altogether.
        elif new.integer() == 0 and parent.kind in ("add", "neg"):
            return  # Likewise.
        elif edit.change.endswith(("one higher", "one lower")) or (
            edit.change == "a missing square" and (old.kind in ("name", "symbol") or old.is_call("norm"))
        ):
            yield replace(draft.variant(edit), cost=1)
        elif old.kind != "number" or new.kind != "pow":
            near = (old.kind, parent.kind, node_at(draft.tree, edit.path[:-2]).kind)
            is_clumsy = ("div" in near) if new.kind == "div" else old.kind == "div"
            yield draft.variant(edit, doubt=int(is_clumsy and new.kind in ("div", "pow")))

    def _is_matrix(self, node: Node) -> bool:
        return node.kind in ("name", "symbol") and isinstance(self.setting.sorts.get(node.value), MatrixSort)

    def rescaled(self, side: int) -> Iterator[Variant]:
        """A whole term halved or doubled, which is how the constant of a bound most often slips."""
        for edit in edits(self.draft.tree, (), ["factor"]):
            around = [node_at(self.draft.tree, edit.path[:k]) for k in range(1, len(edit.path))]
            is_whole = edit.path[:1] == (side,) and all(node.kind in ("add", "neg") for node in around)
            if is_whole and edit.change.endswith(" of 2"):
                yield from (replace(each, cost=1) for each in self._tidied(edit))

    def with_matrices(self, side: int) -> Iterator[Variant]:
        """A product with one more matrix, which need not come first."""
        matrices = [node for name in self.names if self._is_matrix(node := Node("name", name))]
        for path, node in _parts(self.draft.tree.args[side], (side,)):
            for place in range(len(node.args), 0, -1) if node.kind == "mul" and node.end else ():
                for factor in matrices:
                    new = operation("mul", *node.args[:place], factor, *node.args[place:])
                    yield self.draft.replacing(path, new, f"a missing factor of {self.draft.shown(factor)}")

    def exchanged(self, side: int) -> Iterator[Variant]:
        """Two names of one product exchanged, as in y*x.T for x*y.T, or its ends, as in A*S*A.T."""
        for path, node in _parts(self.draft.tree.args[side], (side,)):
            own = [x for x in node.walk() if self._is_matrix(x)] if node.kind == "mul" and node.end else []
            for one, other in combinations(dict.fromkeys(own), 2):
                yield replace(self.draft.replacing(path, _exchanged(node, one, other)), cost=1)
            if len(own) > 2 and len(node.args) > 2:
                turned = operation("mul", node.args[-1], *node.args[1:-1], node.args[0])
                yield replace(self.draft.replacing(path, turned, "the order of two factors"), cost=1)

    def raised(self, side: int) -> Iterator[Variant]:
        """A factor to the power of an integer symbol, as in det(c*A) == c**n*det(A)."""
        domains = self.setting.domains
        counts = [
            Node("name", name) for name in self.names if name in domains and domains[name].kind == "integer"
        ]
        for path, node in _parts(self.draft.tree.args[side], (side,)):
            for place, factor in enumerate(node.args if node.kind in ("mul", "div") else ()):
                for count in counts if factor.kind != "pow" and factor.integer() != 1 else ():
                    yield self.draft.replacing((*path, place), operation("pow", factor, count))

    def miscounted(self, side: int) -> Iterator[Variant]:
        """A count that divides, one lower or one higher, as in the variance of a sample."""
        for path, node in _parts(self.draft.tree.args[side], (side,)):
            count = node.args[1] if node.kind == "div" else node
            domain = self.setting.domains.get(count.value) if count is not node and not count.args else None
            for step in (
                (operation("neg", number(1)), number(1)) if domain and domain.kind == "integer" else ()
            ):
                yield self.draft.replacing((*path, 1), operation("add", count, step))

    def _transposed(self, node: Node) -> Node:
        """With the transpose carried down to the names."""
        if node.is_call("eye", "diag") or not self.setting.shape(node):
            return node
        if node.is_call("transpose"):
            return node.args[0]
        if node.kind not in ("add", "neg", "mul", "div", "pow"):
            return call("transpose", node, at=0)
        if node.kind == "mul" and node.args[0].kind == "neg":
            first, *rest = self._transposed(operation("mul", node.args[0].args[0], *node.args[1:])).args
            return operation("mul", operation("neg", first), *rest)
        parts = list(map(self._transposed, node.args))
        if node.kind == "mul":
            numbers = [arg for arg in node.args if not self.setting.shape(arg)]
            parts = numbers + [part for part in reversed(parts) if part not in numbers]
        return Node(node.kind, "", tuple(parts))

    def symmetrised(self, side: int) -> Iterator[Variant]:
        """A + A.T for 2*A, as in the gradient of a quadratic form."""
        for path, node in _parts(self.draft.tree.args[side], (side,)):
            factors = node.args[1:] if node.kind == "mul" and node.args[0].integer() == 2 else ()
            for place, factor in enumerate(factors):
                if not factor.args and factor.value in self.setting.sorts:
                    both = operation("add", factor, call("transpose", factor, at=0))
                    new = operation("mul", *factors[:place], both, *factors[place + 1 :])
                    yield self.draft.replacing(path, new)

    def without_factors(self, side: int) -> Iterator[Variant]:
        for path, node in _parts(self.draft.tree.args[side], (side,)):
            for place, factor in enumerate(node.args if node.kind in ("mul", "div") else ()):
                if node.kind == "mul" or place:
                    rest = operation("mul", *node.args[:place], *node.args[place + 1 :])
                    noun = "factor" if node.kind == "mul" else "divisor"
                    change = f"a {noun} too many, {self.draft.shown(factor)}"
                    yield replace(self.draft.replacing(path, rest, change), change=change, cost=1)

    def without_terms(self, side: int) -> Iterator[Variant]:
        for path, node in _parts(self.draft.tree.args[side], (side,)):
            for place, term in enumerate(node.args if node.kind == "add" and node.end else ()):
                if not term.is_call("O", "o"):
                    rest = operation("add", *node.args[:place], *node.args[place + 1 :])
                    change = f"a term too many, {self.draft.shown(term)}"
                    yield replace(self.draft.replacing(path, rest, change), change=change, cost=2)

    def reflected(self, side: int) -> Iterator[Variant]:
        """A distance taken from the other end, as b - t is for t - a."""
        for path, node in _parts(self.draft.tree.args[side], (side,)):
            if node.kind == "add" and len(node.args) == 2 and node.args[1].kind == "neg" and node.size == 4:
                first, second = node.args[0], node.args[1].args[0]
                for name in (Node("name", x) for x in self.names if x not in (first.value, second.value)):
                    for one, other in ((name, first), (second, name)):
                        new = operation("add", one, operation("neg", other))
                        yield replace(self.draft.replacing(path, new), cost=2)


def _parts(node: Node, path: Path) -> Iterator[tuple[Path, Node]]:
    yield path, node
    for place, arg in enumerate(node.args):
        yield from _parts(arg, (*path, place))


def _exchanged(node: Node, one: Node, other: Node) -> Node:
    if node in (one, other):
        return other if node == one else one
    return Node(node.kind, node.value, tuple(_exchanged(arg, one, other) for arg in node.args), node.at)


def is_costly(tree: Node, path: Path) -> bool:
    return bool(path) and (tree.is_call(*COSTLY) or is_costly(tree.args[path[0]], path[1:]))
