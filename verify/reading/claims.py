"""Read one claim, in any of its three forms, into the statements that the judge is asked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import sympy as sp

from derivata.derivations.domain import Domain
from derivata.verify.errors import InputError
from derivata.verify.language.show_latex import RELATION_LATEX, show_latex
from derivata.verify.language.show_text import show_text
from derivata.verify.language.statement import Statement
from derivata.verify.language.tree import Node, ReadingError, chain
from derivata.verify.language.vocabulary import RELATIONS
from derivata.verify.reading import plain, resolve
from derivata.verify.reading.build import build
from derivata.verify.reading.latex import expressions
from derivata.verify.reading.setting import Setting, read_symbols
from derivata.verify.reading.sources import reading
from derivata.verify.results import Shown

MAX_STEPS = 1_000


@dataclass(frozen=True)
class Side:
    """One expression of a chain, with the declared names in it and whether it has an O term."""

    expr: sp.Expr
    shown: Shown
    used: frozenset[str]
    limited: bool
    approached: frozenset[str]  # Declared variables of limits, whose domains say how they approach.


Entry = tuple[str, Side]  # A side, after the relation that leads to it.


@dataclass(frozen=True)
class Reading:
    """A claim as it was read: one statement for each link of its chain."""

    statements: tuple[Statement, ...]
    shown: tuple[Shown, ...]
    domain: tuple[Shown, ...]
    sides: tuple[Side, ...]
    domains: Mapping[str, Domain]  # Of the free symbols.
    is_chain: bool

    @property
    def is_identity(self) -> bool:
        """Whether all its sides are claimed to be exactly equal."""
        exact = all(each.relation == "==" and each.limit is None for each in self.statements)
        return exact and len(self.sides) == len(self.statements) + 1


def read_statements(
    text: str,
    symbols: Mapping[str, str] | None = None,
    random: Mapping[str, str] | None = None,
    limit: str | None = None,
) -> tuple[Statement, ...]:
    """The statements of a relation in the plain notation, or of each link of a chain of relations."""
    return read_plain(text, Setting.read(read_symbols(symbols or {}), random or {}, limit)).statements


def read_plain(text: str, setting: Setting) -> Reading:
    with reading("statement", text):
        return link([read_relation(plain.parse(text), setting)], setting)


def read_latex(text: str, setting: Setting) -> Reading:
    with reading("latex", text):
        return link([read_relation(tree, setting) for tree in expressions.parse(text, setting)], setting)


def read_steps(steps: Sequence[str], setting: Setting) -> Reading:
    if not 2 <= len(steps) <= MAX_STEPS:
        raise InputError(f"steps needs from 2 to {MAX_STEPS:,} expressions, not {len(steps):,}")
    entries = [read_step(text, place, setting) for place, text in enumerate(steps, start=1)]
    return replace(link([entries], setting), is_chain=True)


def read_step(text: str, place: int, setting: Setting) -> Entry:
    """An entry of a chain, counted from 1, and the relation that leads to it."""
    with reading(f"entry {place} of steps", text):
        relation, tree = plain.parse_step(text)
        if tree.kind == "chain":
            raise ReadingError("each entry is an expression, which the next one equals", tree.at)
        if relation == "!=" or (place == 1 and relation != "=="):
            raise ReadingError(f"this entry cannot open with {relation}", 0)
        return relation, read_side(tree, setting)


def link(chains: Sequence[Sequence[Entry]], setting: Setting) -> Reading:
    """Join each side of a chain to the next."""
    sides = [side for entries in chains for _, side in entries]
    links = [pair for entries in chains for pair in pairwise(entries)]
    if len(links) > MAX_STEPS:
        raise InputError(f"the chain is longer than the limit of {MAX_STEPS:,} steps")
    if setting.limit and not any(side.limited or side.expr.has(sp.Limit) for side in sides):
        raise InputError("limit only gives meaning to a term O(...); to claim a limit, use Limit(f, x, a)")
    statements, shown = [], []
    for (_, left), (sign, right) in links:
        used = left.used | right.used | left.approached | right.approached
        limited = left.limited or right.limited
        statements.append(setting.statement(left.expr, sign, right.expr, used, limited))
        latex = f"{left.shown.latex} {RELATION_LATEX[sign]} {right.shown.latex}"
        shown.append(Shown(f"{left.shown.text} {sign} {right.shown.text}", latex))
    free = setting.needed({name for side in sides for name in side.used}, limited=True)
    domains = {name: setting.domains[name] for name in free if name in setting.domains}
    domain = setting.shown([*free, *[name for side in sides for name in side.approached]])
    return Reading(
        tuple(statements), tuple(shown), domain, tuple(sides), domains, is_chain=len(statements) > 1
    )


def read_relation(tree: Node, setting: Setting) -> list[Entry]:
    if tree.is_call(*RELATIONS) and len(tree.args) == 2:
        tree = chain(list(tree.args), [RELATIONS[tree.value]], tree.at)
    if tree.kind != "chain":
        resolve.condition(tree, setting.scope())
        raise ReadingError("a claim is one relation or one chain; give each part a claim of its own", tree.at)
    if "!=" in tree.value:
        cause = "a claim cannot say != (not equal); claim Abs(a - b) > 0, or for a factorial write n! = ..."
        raise ReadingError(cause, tree.at)
    return list(
        zip(["==", *tree.value.split()], [read_side(side, setting) for side in tree.args], strict=True)
    )


def read_side(tree: Node, setting: Setting) -> Side:
    scope = setting.scope()
    tree = resolve.value(tree, scope)
    orders = [node for node in tree.walk() if node.is_call("O")]
    if orders and setting.limit is None:
        raise ReadingError('O(...) needs a limit, such as limit = "x -> 0"', orders[0].at)
    shown = Shown(show_text(tree), show_latex(tree))
    return Side(build(tree), shown, frozenset(scope.used), bool(orders), frozenset(scope.approached))
