"""The declarations under which a claim is read: its symbols, its random variables and its limit."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, cast

import sympy as sp

from derivata.derivations.domain import Domain
from derivata.verify.errors import InputError
from derivata.verify.language.names import NAME, canonical, name_latex, quoted
from derivata.verify.language.show_latex import show_latex
from derivata.verify.language.show_text import show_text
from derivata.verify.language.statement import Approach, Law, LawName, Relation, Statement
from derivata.verify.language.tree import Node, ReadingError
from derivata.verify.reading.build import build
from derivata.verify.reading.declarations import (
    read_domain,
    read_law,
    read_limit,
    sides_within,
    small_constant,
)
from derivata.verify.reading.resolve import Scope
from derivata.verify.reading.sources import reading
from derivata.verify.results import Shown


def read_symbols(declared: Mapping[str, str | Domain]) -> dict[str, Domain]:
    """Domains by name. One key may name several symbols, as in "x, y"."""
    return {name: read_declared_domain(name, domain) for name, domain in named(declared, "symbols")}


def read_declared_domain(name: str, domain: str | Domain) -> Domain:
    if isinstance(domain, Domain):
        return domain
    with reading(f"the domain of {name}", domain):
        return read_domain(domain)


def named(declared: Mapping[str, Any], table: str) -> Iterator[tuple[str, Any]]:
    """The entries of a table, under the names that formulas use."""
    seen = set()
    for key, entry in declared.items():
        for word in key.split(","):
            if not re.fullmatch(NAME, word.strip()):
                cause = "use letters, digits and underscores, as in gamma, g_k or v_star"
                raise InputError(f"{table}: {quoted(key)} is not a name; {cause}")
            if (name := canonical(word.strip())) in seen:
                raise InputError(f"{table}: {name} is declared twice")
            seen.add(name)
            yield name, entry


@dataclass
class Setting:
    """Declarations that have been read."""

    domains: Mapping[str, Domain]
    laws: dict[str, Node] = field(default_factory=dict)
    limit: tuple[str, Node, str] | None = None

    @classmethod
    def read(
        cls, domains: Mapping[str, Domain], random: Mapping[str, str], limit: str | None = None
    ) -> "Setting":
        setting = cls(domains)
        laws = dict(named(random, "random"))
        for name, text in laws.items():
            if name in domains:
                raise InputError(f"{name} is declared both as a symbol and as a random variable")
            with reading(f"the law of {name}", text):
                setting.laws[name] = read_law(text, Scope(frozenset(domains), dict.fromkeys(laws)))
        if limit is not None:
            with reading("limit", limit):
                setting.limit = name, point, side = read_limit(limit, setting.scope())
                place = small_constant(point)
                if place is not None and not set(side) & set(sides_within(domains[name], place)):
                    cause = f"{name} cannot approach this from within its domain, {domains[name]}"
                    raise ReadingError(cause, point.at)
        return setting

    def scope(self) -> Scope:
        sizes = {name: len(law.args) if law.value == "Dirichlet" else None for name, law in self.laws.items()}
        limit = (Node("symbol", self.limit[0]), self.limit[1]) if self.limit else None
        return Scope(frozenset(self.domains), sizes, limit)

    def needed(self, used: Iterable[str], limited: bool) -> list[str]:
        """The declared names that a formula depends on, through laws and the limit too, as declared."""
        names = set(used)
        trees = [law for name, law in self.laws.items() if name in names]
        if self.limit and limited:
            names.add(self.limit[0])
            trees.append(self.limit[1])
        names |= {node.value for tree in trees for node in tree.walk() if node.kind == "symbol"}
        return [name for name in (*self.domains, *self.laws) if name in names]

    def statement(
        self, left: sp.Expr, relation: str, right: sp.Expr, used: Iterable[str], limited: bool
    ) -> Statement:
        """What the judge is asked. `limited` says whether a side has an O term."""
        names = self.needed(used, limited)
        domains = {sp.Symbol(name): self.domains[name] for name in names if name in self.domains}
        random = {}
        for name in names:
            if law := self.laws.get(name):
                key = sp.IndexedBase(name) if law.value == "Dirichlet" else sp.Symbol(name)
                random[key] = Law(cast(LawName, law.value), tuple(map(self._value, law.args)))
        approach = None
        if self.limit and limited:
            name, point, side = self.limit
            approach = Approach(sp.Symbol(name), self._value(point), cast(Any, side))
        return Statement(left, cast(Relation, relation), right, domains, random, approach)

    def shown(self, used: Iterable[str]) -> tuple[Shown, ...]:
        """One entry for each symbol and random variable in use, and for the limit."""
        entries = []
        for name in self.needed(used, limited=True):
            if law := self.laws.get(name):
                parameters = ", ".join(map(show_latex, law.args))
                latex = rf"{name_latex(name)} \sim \operatorname{{{law.value}}}\left({parameters}\right)"
                entries.append(Shown(f"{name} ~ {show_text(law)}", latex))
            else:
                domain = self.domains[name]
                text = f"{name} in {domain}" if str(domain)[-1] in ")]" else f"{name} {domain}"
                entries.append(Shown(text, rf"{name_latex(name)} \in {domain.latex()}"))
        if self.limit:
            name, point, side = self.limit
            mark = "" if side == "+-" else side
            latex = rf"{name_latex(name)} \to {show_latex(point)}" + (f"{{}}^{{{mark}}}" if mark else "")
            entries.append(Shown(f"{name} -> {show_text(point)}{mark}", latex))
        return tuple(entries)

    def _value(self, node: Node) -> sp.Expr:
        constant = small_constant(node)
        return build(node) if constant is None else constant
