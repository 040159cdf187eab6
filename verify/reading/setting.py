"""The declarations under which a claim is read: symbols, random variables, definitions and hypotheses."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

import sympy as sp

from derivata.derivations.domain import Domain
from derivata.verify.errors import InputError
from derivata.verify.language.laws import Law, within
from derivata.verify.language.names import NAME, canonical, quoted
from derivata.verify.language.operators import Zeros
from derivata.verify.language.sorts import MatrixSort, SequenceSort, Sort, parameters
from derivata.verify.language.statement import Approach, Statement
from derivata.verify.language.tree import Node, ReadingError
from derivata.verify.reading import plain
from derivata.verify.reading.declarations import read_domain, read_limit, sides_within, small_constant
from derivata.verify.reading.definitions import Expansion, head_of, read_definition
from derivata.verify.reading.formulas import Names
from derivata.verify.reading.from_sympy import Converter
from derivata.verify.reading.hypotheses import Hypothesis, read_hypothesis
from derivata.verify.reading.laws import DeclaredLaw, in_order, read_law
from derivata.verify.reading.sizes import described_shape
from derivata.verify.reading.sorts import SortReader, is_sort
from derivata.verify.reading.sources import reading, reading_tree

MAX_ENTRIES = 1_000  # Of define, and of assume.
_CHECKED_AT_ONCE = 500  # Parts of a definition. The shapes of a longer one are checked where it is used.

Declared = Domain | Sort | str  # A sort stays text until the symbols of its sizes are known.
Written = str | Node  # A definition or a hypothesis: text, or an unresolved tree.
Parse = Callable[[str, "Setting", bool], Node]  # Reads such a text, told whether it is a definition.


@dataclass(frozen=True)
class Shared:
    """What a file or a document declares for all its claims. A claim's own declarations come first.

    Its definitions are read only where they are used, and its hypotheses bind only the claims that
    share a name with them.
    """

    symbols: Mapping[str, Declared] = field(default_factory=dict)
    define: Sequence[Written] = ()
    assume: Sequence[Written] = ()


def read_symbols(declared: Mapping[str, Declared]) -> dict[str, Declared]:
    """Domains and sorts by name. One key may name several symbols, as in "x, y"."""
    return {name: read_declared_domain(name, domain) for name, domain in named(declared, "symbols")}


def read_declared_domain(name: str, domain: Declared) -> Declared:
    if not isinstance(domain, str) or is_sort(domain):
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
class Setting(Names):
    """Declarations that have been read."""

    hypotheses: list[Hypothesis] = field(default_factory=list)
    built_laws: dict[str, Law] = field(default_factory=dict)
    needs: dict[str, set[str]] = field(default_factory=dict)  # The names in each sort and law.

    @classmethod
    def declare(
        cls,
        symbols: Mapping[str, Declared],
        random: Mapping[str, str] | None = None,
        limit: str | None = None,
        define: Sequence[Written] = (),
        assume: Sequence[Written] = (),
        shared: Shared | None = None,
    ) -> "Setting":
        """The setting of the keys of a claim, as they are written."""
        return cls.read(read_symbols(symbols), random or {}, limit, define, assume, shared)

    @classmethod
    def read(
        cls,
        domains: Mapping[str, Declared],
        random: Mapping[str, str],
        limit: str | None = None,
        define: Sequence[Written] = (),
        assume: Sequence[Written] = (),
        shared: Shared | None = None,
        parse: Parse = lambda text, *_: plain.parse(text),
    ) -> "Setting":
        """Likewise, from what `read_symbols` gives."""
        shared, laws = shared or Shared(), dict(named(random, "random"))
        if both := [name for name in laws if name in domains]:
            raise InputError(f"{both[0]} is declared both as a symbol and as a random variable")
        declared = {name: each for name, each in shared.symbols.items() if name not in laws} | dict(domains)
        setting = cls({name: each for name, each in declared.items() if isinstance(each, Domain)})
        setting.laws = dict.fromkeys(laws, DeclaredLaw("any"))
        setting._read_sorts({name: each for name, each in declared.items() if not isinstance(each, Domain)})
        setting._define(shared.define, parse, unless={*domains, *laws})
        own = setting._define(define, parse)
        setting._read_laws(random)
        for name, label, text in own:
            with reading_tree(label, text):
                setting._check_definition(name)
        if limit is not None:
            setting._read_limit(limit)
        ranges = [each for name, _, _ in own for each in setting._range_of(name, domains.get(name))]
        for entries, required in ((shared.assume, False), (assume, True), (ranges, False)):
            for label, text, entry in _labelled(entries, "assume"):
                with reading_tree(label, text):
                    tree = entry if isinstance(entry, Node) else parse(entry, setting, False)
                    setting.hypotheses.append(read_hypothesis(tree, setting, required))
        return setting

    def _read_sorts(self, declared: Mapping[str, Sort | str]) -> None:
        for name, sort in declared.items():
            if isinstance(sort, str):
                with reading(f"the sort of {name}", sort):
                    sort = cast(Sort, SortReader(self.size, self.number).read(sort))
            self.sorts[name], self.needs[name] = sort, {symbol.name for symbol in parameters(sort)}

    def _define(
        self,
        entries: Sequence[Written],
        parse: Parse,
        unless: Collection[str] = (),
    ) -> list[tuple[str, str, str]]:
        """Each name that the entries define, with the label and the text of its entry."""
        found: dict[str, tuple[str, str, str]] = {}
        for label, text, entry in _labelled(entries, "define"):
            with reading_tree(label, text):
                tree = entry if isinstance(entry, Node) else parse(entry, self, True)
                name, definition = read_definition(tree, text)
                if name in found or (name in self.laws and name not in unless):
                    raise ReadingError(f"{name} is already {'defined' if name in found else 'random'}", 0)
                if name not in unless and any(name in needs for needs in self.needs.values()):
                    raise ReadingError(f"a sort holds {name}, so state this under assume", 0)
            found[name] = name, label, text
            if name not in unless:
                self.definitions[name] = definition
                self.domains = {key: domain for key, domain in self.domains.items() if key != name}
                self.sorts.pop(name, None)
        return list(found.values())

    def _check_definition(self, name: str) -> None:
        """Parameters have no shapes until it is used, so only its names can be checked if it has any."""
        definition = self.definitions[name]
        head = replace(head_of(name, definition), at=definition.body.at)
        written_out = Expansion(self.scope()).of(head)
        if not definition.parameters and written_out.size <= _CHECKED_AT_ONCE:
            self.side(head)

    def _range_of(self, name: str, domain: Declared | None) -> list[Node]:
        """A name that is declared as well as defined is assumed to lie between the ends of its domain."""
        if not isinstance(domain, Domain) or self.definitions[name].parameters:
            return []
        return [Converter().tree(each) for each in within(sp.Symbol(name), domain)]

    def _read_laws(self, random: Mapping[str, str]) -> None:
        for names, text in in_order(random):
            with reading(f"the law of {names[0]}", text):
                for name, law in read_law(text, names, lambda tree: self.side(tree).resolved).items():
                    self.laws[name], self.built_laws[name] = law, self._built_law(name, law)
                    trees = [
                        part for tree in law.trees for part in (tree.args if tree.kind == "tuple" else [tree])
                    ]
                    self.needs[name] = {each for tree in trees for each in self.side(tree).used}
                    if name in self.needs[name]:
                        raise ReadingError(f"the law of {name} depends on itself", 0)

    def _built_law(self, name: str, law: DeclaredLaw) -> Law:
        shape = self.shape(law.rows_of) if law.rows_of else None
        rows = self.size(law.size) if law.size else shape[0] if shape else None
        if rows is not None or law.iid:
            terms = law.domain if rows is None else MatrixSort(rows, entries=law.domain)
            self.sorts[name] = SequenceSort(terms) if law.iid else cast(MatrixSort, terms)

        def built(tree: Node) -> sp.Expr:
            if tree.kind == "tuple":
                return sp.Tuple(built(tree.args[0]), self.number(tree.args[1]))
            if not shape:
                return self.number(tree)
            is_covariance = law.name == "MultivariateNormal" and tree is law.parameters[1]
            side, wanted = self.side(tree), (shape[0], shape[0] if is_covariance else sp.S.One)
            if side.shape != wanted and side.expr != 0:
                raise ReadingError(
                    f"expected {described_shape(wanted)}, not {described_shape(side.shape)}", tree.at
                )
            return side.expr if side.shape else Zeros(*wanted)

        return law.law(built)

    def _read_limit(self, limit: str) -> None:
        with reading("limit", limit):
            self.limit = name, point, side = read_limit(limit, self.scope())
            if name not in self.domains:
                raise ReadingError(f"{name} is not declared as a number, so it has no limit", 0)
            place = small_constant(point)
            if place is not None and not set(side) & set(sides_within(self.domains[name], place)):
                cause = f"{name} cannot approach this from within its domain, {self.domains[name]}"
                raise ReadingError(cause, point.at)

    @property
    def warnings(self) -> list[str]:
        notes = [each.side.notes for each in self.hypotheses]
        readings = [
            f"a hypothesis is read with {usual}" for each in notes for usual in each.ambiguities.values()
        ]
        return [*[text for each in notes for text in each.warnings], *readings]

    def needed(self, used: Iterable[str], limited: bool) -> list[str]:
        """The declared names that a formula depends on, through sorts, laws, hypotheses and the limit too."""
        names = set(used)
        if self.limit and limited:
            names |= {self.limit[0], *self.side(self.limit[1]).used}
        while True:
            more = [self.needs.get(name, ()) for name in names] + [each.names for each in self.binding(names)]
            if (wider := names.union(*more)) == names:
                return [name for name in {**self.domains, **self.sorts, **self.laws} if name in names]
            names = wider

    def binding(self, names: Collection[str]) -> list[Hypothesis]:
        return [
            each for each in self.hypotheses if each.required or not each.names or each.names & set(names)
        ]

    def statement(
        self, left: sp.Expr, relation: str, right: sp.Expr, used: Iterable[str], limited: bool
    ) -> Statement:
        """What the judge is asked. `limited` says whether it rests on the limit."""
        names = self.needed(used, limited)
        domains = {sp.Symbol(name): self.domains[name] for name in names if name in self.domains}
        random = {}
        for name in names:
            if law := self.laws.get(name):
                random[(sp.IndexedBase if law.iid or law.components else sp.Symbol)(name)] = self.built_laws[
                    name
                ]
        approach = None
        if self.limit and limited:
            name, point, side = self.limit
            approach = Approach(sp.Symbol(name), self.number(point), cast(Any, side))
        hypotheses = tuple(condition for each in self.binding(names) for condition in each.conditions)
        sorts = {sp.Symbol(name): self.sorts[name] for name in names if name in self.sorts}
        sorts = _with_indices(sorts, (left, right, *hypotheses))
        return Statement(left, cast(Any, relation), right, domains, random, approach, hypotheses, sorts)


def _labelled(entries: Sequence[Written], key: str) -> Iterator[tuple[str, str, Written]]:
    """Each entry, after the words that name it in a message and its text, if it has one."""
    if len(entries) > MAX_ENTRIES:
        raise InputError(f"{key} is longer than the limit of {MAX_ENTRIES:,} entries")
    for place, entry in enumerate(entries, start=1):
        if isinstance(entry, str) and not entry.strip():
            raise InputError(f"entry {place} of {key} is empty")
        yield f"entry {place} of {key}", entry if isinstance(entry, str) else "", entry


def _with_indices(sorts: dict[sp.Symbol, Sort], exprs: Sequence[sp.Basic]) -> dict[sp.Symbol, Sort]:
    """A sequence has as many indices as it is used with."""
    counts: dict[sp.Symbol, int] = {}
    for term in (term for expr in exprs for term in expr.atoms(sp.Indexed)) if sorts else ():
        symbol, count = sp.Symbol(term.base.name), len(term.indices)
        if isinstance(sort := sorts.get(symbol), SequenceSort):
            if counts.setdefault(symbol, count) != count or 1 < sort.indices != count:
                raise InputError(f"the sequence {symbol} is used with different numbers of indices")
            sorts[symbol] = replace(sort, indices=count)
    return sorts
