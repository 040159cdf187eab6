"""What the text of a paper, and not a comment, says of the values of its letters."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import sympy as sp

from derivata.derivations.domain import Domain, integers
from derivata.verify.document.notation.terms import arguments_of, indices_of, is_bold, name_of
from derivata.verify.language.tree import Node, call, chain, number, operation
from derivata.verify.reading.plain import parse


@dataclass(frozen=True)
class Values:
    """An interval, or a few of its members."""

    domain: Domain
    members: tuple[sp.Expr, ...] = ()

    @staticmethod
    def among(members: Iterable[sp.Expr | int]) -> "Values":
        ordered = tuple(sorted({sp.S(each) for each in members}))
        whole = all(each.is_Integer for each in ordered)
        return Values(Domain("integer" if whole else "real", ordered[0], ordered[-1], False, False), ordered)

    @lru_cache(maxsize=1000)  # noqa: B019  SymPy compares slowly, and a paper has few distinct ranges.
    def meet(self, other: "Values") -> "Values | None":
        """What both allow. Intervals that only touch, as those of two cases do, have nothing in common."""
        if self.members or other.members:
            kept = [each for each in self.members or other.members if each in self and each in other]
            return Values.among(kept) if kept else None
        both = (self.domain, other.domain)
        low, low_open = max((each.low, each.low_open) for each in both)
        high, high_closed = min((each.high, not each.high_open) for each in both)
        if any(each.kind == "integer" for each in both):
            low = sp.floor(low) + 1 if low_open else sp.ceiling(low)
            high = sp.floor(high) if high_closed else sp.ceiling(high) - 1
            return Values(integers(low, high)) if low <= high else None
        return Values(Domain("real", low, high, low_open, not high_closed)) if low < high else None

    def __contains__(self, value: sp.Expr) -> bool:
        domain = self.domain
        if self.members:
            return value in self.members
        above = value > domain.low if domain.low_open else value >= domain.low
        below = value < domain.high if domain.high_open else value <= domain.high
        return bool(above and below and (value.is_integer or domain.kind != "integer"))

    @property
    def has_gaps(self) -> bool:
        """Whether the domain alone allows too much, as it does for -1 and 1."""
        domain = self.domain
        return bool(self.members) and (domain.kind == "real" or domain.high - domain.low >= len(self.members))

    def relations(self, subject: Node) -> list[Node]:
        """That a term has one of these values, but for its being whole."""
        if self.members:
            cases = [chain([subject, _tree(each)], ["=="], 0) for each in self.members]
            return [call("Or", *cases, at=0)] if len(cases) > 1 else cases
        domain = self.domain
        ends = ((domain.low, ">", domain.low_open), (domain.high, "<", domain.high_open))
        return [
            chain([subject, _tree(end)], [sign + "=" * (not is_open)], 0)
            for end, sign, is_open in ends
            if end.is_finite
        ]


def _tree(value: sp.Expr) -> Node:
    """A number as a tree that both the screen and the judge evaluate."""

    def resolved(node: Node) -> Node:
        if node.kind == "name":
            return Node("constant", node.value)
        return node.with_args(*map(resolved, node.args)) if node.args else node

    return resolved(parse(str(value)))


NEGATIVE = Values(Domain(high=sp.S.Zero))
BINARY, SIGNS = Values.among((0, 1)), Values.among((-1, 1))


@dataclass(frozen=True)
class Condition:
    """The values of a term, or the class of a matrix, or else any inequality.

    With none of these, the text restricts the term in a way that no witness can be held to.
    """

    subject: Node
    values: Values | None = None
    structure: str = ""
    firm: bool = False  # It is plainly meant for this very step, and not only said nearby.

    @property
    def is_relation(self) -> bool:
        return self.subject.kind == "chain"

    @property
    def is_opaque(self) -> bool:
        return not (self.is_relation or self.values or self.structure)

    @property
    def is_special(self) -> bool:
        """Whether it leaves none of the values that a letter is usually given."""
        values = self.values
        return bool(values.members or values.domain.high <= 0) if values else bool(self.structure)

    def covers(self, atom: Node) -> bool:
        """What is said of x_i is said of x_j. A finite set or a class covers a whole and its entries."""
        subject = self.subject
        if self.is_relation:
            return False
        if self.values and not self.values.members:
            return atom.value == subject.value
        if indices_of(subject) and not (indices_of(atom) or is_bold(atom)):
            return False
        return _letter(atom) == _letter(subject) and len(arguments_of(atom)) == len(arguments_of(subject))

    def relations(self) -> list[Node]:
        if self.values:
            return self.values.relations(self.subject)
        return [self.subject] if self.is_relation else laws(self.structure, self.subject)


def _letter(atom: Node) -> str:
    return name_of(atom).replace("_bold", "").replace("_vec", "")


def is_generic(atom: Node) -> bool:
    """Whether it is x, x_i or f(x), which stand for their whole family as x_1 does not."""
    return all(each.kind == "symbol" for each in (*indices_of(atom), *arguments_of(atom)))


def values_of(atom: Node, conditions: Iterable[Condition]) -> Values | None:
    """What all the conditions on a term allow. One that contradicts an earlier one is left out."""
    found = None
    for each in conditions:
        if each.values and each.covers(atom):
            found = found.meet(each.values) or found if found else each.values
    return found


def structure_of(atom: Node, conditions: Iterable[Condition]) -> str:
    return next((each.structure for each in conditions if each.structure and each.covers(atom)), "")


def laws(structure: str, matrix: Node) -> list[Node]:
    """The equations of a class for which the claim language has no sort."""
    square, transpose = operation("pow", matrix, number(2)), call("transpose", matrix, at=0)
    pairs = {
        "skew-symmetric": [(transpose, operation("neg", matrix))],
        "involution": [(square, call("eye", at=0))],
        "projection": [(square, matrix), (transpose, matrix)],
    }
    return [chain(list(pair), ["=="], 0) for pair in pairs.get(structure, ())]
