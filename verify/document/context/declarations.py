"""What an author has declared in `% derivata:` comments."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import sympy as sp

from derivata.derivations.domain import Domain
from derivata.verify.document.notation.terms import arguments_of, indices_of, name_of
from derivata.verify.language.sorts import FunctionSort, MatrixSort, SequenceSort, Sort, parameters
from derivata.verify.language.tree import Node
from derivata.verify.reading.setting import Setting
from derivata.verify.reading.sizes import polynomial_tree

_SIZES = re.compile(r"(?:vector|matrix|simplex)\(([^()]*)\)")
_CONSTANTS = re.compile(r"(?:lipschitz|smooth|strongly_convex)\(([^()]*)\)")


@dataclass(frozen=True)
class Declarations:
    """`texts` has each name's sort as in a claims file; `conditions` are the assumed inequalities."""

    texts: Mapping[str, str] = field(default_factory=dict)
    conditions: tuple[Node, ...] = ()

    def with_sort(self, name: str, text: str) -> "Declarations":
        """The sizes and constants of a sort need no declaration of their own. Raises InputError."""
        implied = {
            word: domain
            for pattern, domain in ((_SIZES, "integer [1, oo)"), (_CONSTANTS, "positive"))
            for word in re.findall(r"[^\W\d]\w*", " ".join(pattern.findall(text)))
        }
        declared = replace(self, texts={**implied, **self.texts, name: text})
        declared.sorts  # noqa: B018  Reading them is the check.
        return declared

    @cached_property
    def sorts(self) -> Mapping[str, Domain | Sort]:
        setting = Setting.declare(self.texts)
        return {**setting.domains, **setting.sorts}

    def __getstate__(self) -> dict[str, object]:
        return {"texts": self.texts, "conditions": self.conditions}

    def restricted(self, names: frozenset[str]) -> "Declarations":
        """Those that bear on some names."""
        conditions = tuple(
            each for each in self.conditions if any(name_of(node) in names for node in each.walk())
        )
        kept = set(names) | {name_of(node) for each in conditions for node in each.walk()}
        kept |= {each.name for name in kept & self.texts.keys() for each in parameters(self.sorts[name])}
        return Declarations({name: text for name, text in self.texts.items() if name in kept}, conditions)

    def sort_of(self, atom: Node) -> Domain | Sort | None:
        """The declared sort, if the atom is used as one of that sort is."""
        sort = self.sorts.get(name_of(atom)) if self.texts else None
        if isinstance(sort, FunctionSort):
            return sort if len(sort.arguments) == len(arguments_of(atom)) and not indices_of(atom) else None
        if isinstance(sort, SequenceSort):
            return sort if indices_of(atom) and not arguments_of(atom) else None
        return sort if atom.kind == "symbol" else None

    def values_of(self, atom: Node) -> Domain | MatrixSort | None:
        sort = self.sort_of(atom)
        return (
            sort.values
            if isinstance(sort, FunctionSort)
            else sort.terms
            if isinstance(sort, SequenceSort)
            else sort
        )

    def is_entry(self, atom: Node) -> bool:
        return bool(indices_of(atom)) and isinstance(self.sorts.get(name_of(atom)), MatrixSort)

    def is_integer(self, atom: Node) -> bool:
        values = self.values_of(atom)
        return isinstance(values, Domain) and values.kind == "integer"

    def interval(self, atom: Node, low: float, high: float) -> tuple[float, float]:
        """The given interval if the declared domain holds it, or else a part of that domain."""
        domain = self.values_of(atom)
        if not isinstance(domain, Domain) or (domain.low <= low and high <= domain.high):
            return low, high
        start = float(domain.low if domain.low != -sp.oo else domain.high - 3)
        width = float(domain.high - start if domain.high != sp.oo else 3)
        return start + width / 10, start + width * 9 / 10

    def sizes(self, atom: Node) -> list[Node | None]:
        values = self.values_of(atom)
        return (
            [*map(polynomial_tree, (values.rows, values.columns))] if isinstance(values, MatrixSort) else []
        )

    def structure(self, atom: Node) -> str:
        values = self.values_of(atom)
        return min(values.structure, default="general") if isinstance(values, MatrixSort) else ""
