"""Read one claim, in any of its three forms, into the statements that the judge is asked."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import pairwise
from types import ModuleType
from typing import cast

import sympy as sp

from derivata.derivations.domain import Domain
from derivata.verify.errors import InputError
from derivata.verify.language.names import NAME
from derivata.verify.language.operators import Antiderivative
from derivata.verify.language.show_latex import RELATION_LATEX, show_latex
from derivata.verify.language.show_text import show_text
from derivata.verify.language.sorts import SequenceSort
from derivata.verify.language.statement import Statement
from derivata.verify.language.tree import Node, ReadingError, call, chain
from derivata.verify.language.vocabulary import FORMS, RELATIONS
from derivata.verify.reading import plain, resolve
from derivata.verify.reading.links import Link, form_link, relation_link, statement_of
from derivata.verify.reading.setting import Setting
from derivata.verify.reading.shown import shown_setting
from derivata.verify.reading.sides import Side as Side
from derivata.verify.reading.sources import reading, reading_tree
from derivata.verify.results import Shown

MAX_STEPS = 1_000


Entry = tuple[str, Side]  # A side, after the relation that leads to it.


@dataclass(frozen=True)
class Source:
    """Where a link was written: the relation between `tree.args[place]` and the next, or a whole form."""

    tree: Node  # Unresolved.
    place: int = 0
    text: str = ""  # What the tree's offsets point into, if anything.
    is_latex: bool = False


@dataclass(frozen=True)
class Reading:
    """A claim as it was read: one statement for each link of its chain."""

    statements: tuple[Statement, ...]
    shown: tuple[Shown, ...]
    domain: tuple[Shown, ...]
    sides: tuple[Side, ...]
    domains: Mapping[str, Domain]  # Of the free symbols.
    is_chain: bool
    warnings: tuple[str, ...] = ()
    sources: tuple[Source, ...] = ()  # One for each statement.
    setting: Setting | None = None

    @property
    def is_identity(self) -> bool:
        """Whether all its sides are claimed to be exactly equal."""
        exact = all(each.relation == "==" and each.limit is None for each in self.statements)
        exact = exact and not any(side.expr.has(Antiderivative) for side in self.sides)
        return exact and len(self.sides) == len(self.statements) + 1


def read_statements(
    text: str,
    symbols: Mapping[str, str] | None = None,
    random: Mapping[str, str] | None = None,
    limit: str | None = None,
    define: Sequence[str] = (),
    assume: Sequence[str] = (),
) -> tuple[Statement, ...]:
    """The statements of a relation in the plain notation, or of each link of a chain of relations."""
    return read_plain(text, Setting.declare(symbols or {}, random, limit, define, assume)).statements


def read_plain(text: str, setting: Setting) -> Reading:
    with reading("statement", text):
        return _with_text(read_tree(plain.parse(text), setting), text, is_latex=False)


def read_latex(text: str, setting: Setting) -> Reading:
    with reading("latex", text):
        scope = setting.scope()
        trees = _latex().parse(text, scope, setting.domains)
        if len(trees) == 1:
            read = read_tree(trees[0], setting)
        else:
            read = link([read_relation(tree, setting) for tree in trees], setting)
        warnings = tuple(dict.fromkeys([*scope.notes.warnings, *read.warnings]))
        return _with_text(replace(read, warnings=warnings), text, is_latex=True)


def latex_trees(text: str, setting: Setting) -> list[Node]:
    return list(_latex().parse(text, setting.scope(), setting.domains))


def parse_entry(text: str, setting: Setting, is_definition: bool) -> Node:
    """A definition or a hypothesis in either notation."""
    scope = setting.scope()
    # Without a command or a brace, LaTeX shows only in a term of a sequence, such as x_0.
    names = [
        name for name in re.findall(NAME, text) if name not in scope and "[" not in text and "*" not in text
    ]
    terms = [
        name for name in names if name[-2:-1] == "_" and isinstance(scope.sorts.get(name[:-2]), SequenceSort)
    ]
    if not ("\\" in text or "{" in text or terms):
        return plain.parse(text)
    if not is_definition:
        with suppress(ReadingError):  # A relation reads as a claim does; conditions joined by words do not.
            if len(trees := latex_trees(text, setting)) == 1:
                return trees[0]
    return cast(Node, _latex().parse_entry(text, scope, setting.domains))


def _latex() -> ModuleType:
    """The reader of LaTeX, which a claim in the plain notation does not wait for."""
    return import_module("derivata.verify.reading.latex.statements")


def _with_text(read: Reading, text: str, is_latex: bool) -> Reading:
    return replace(read, sources=tuple(replace(each, text=text, is_latex=is_latex) for each in read.sources))


def read_steps(steps: Sequence[str], setting: Setting) -> Reading:
    if not 2 <= len(steps) <= MAX_STEPS:
        raise InputError(f"steps needs from 2 to {MAX_STEPS:,} expressions, not {len(steps):,}")
    entries = [read_step(text, place, setting) for place, text in enumerate(steps, start=1)]
    with reading_tree("steps", ""):
        return replace(link([entries], setting), is_chain=True)


def read_step(text: str, place: int, setting: Setting) -> Entry:
    """An entry of a chain, counted from 1, and the relation that leads to it."""
    with reading(f"entry {place} of steps", text):
        relation, tree = plain.parse_step(text)
        if tree.kind == "chain":
            raise ReadingError("each entry is an expression, which the next one equals", tree.at)
        if place == 1 and relation != "==":
            raise ReadingError(f"this entry cannot open with {relation}", 0)
        return relation, read_side(tree, setting)


def read_tree(tree: Node, setting: Setting) -> Reading:
    """The claim of an unresolved tree: a relation, a chain or any other form. It raises a ReadingError."""
    if tree.is_call("Implies", "Equivalent", *FORMS):
        joined, tree_read = form_link(tree, setting)
        shown = Shown(show_text(tree_read), show_latex(tree_read))
        return _reading([joined], [shown], [joined.left, joined.right], [Source(tree)], setting)
    return link([read_relation(tree, setting)], setting)


def statement_of_tree(tree: Node, setting: Setting) -> Statement:
    """The statement of one relation or form, without the cost of showing it."""
    if tree.is_call("Implies", "Equivalent", *FORMS):
        return statement_of(form_link(tree, setting)[0], setting)
    (_, left), (sign, right), *_ = read_relation(tree, setting)
    return statement_of(relation_link(left, sign, right, setting), setting)


def link(chains: Sequence[Sequence[Entry]], setting: Setting) -> Reading:
    """Join each side of a chain to the next. Sides that do not fit raise a ReadingError."""
    if sum(len(entries) - 1 for entries in chains) > MAX_STEPS:
        raise InputError(f"the chain is longer than the limit of {MAX_STEPS:,} steps")
    links, shown, sources = [], [], []
    for entries in chains:
        tree = chain([side.written for _, side in entries], [sign for sign, _ in entries[1:]], 0)
        for place, ((_, left), (sign, right)) in enumerate(pairwise(entries)):
            links.append(relation_link(left, sign, right, setting))
            latex = f"{left.shown.latex} {RELATION_LATEX[sign]} {right.shown.latex}"
            shown.append(Shown(f"{left.shown.text} {sign} {right.shown.text}", latex))
            sources.append(Source(tree, place))
    return _reading(links, shown, [side for entries in chains for _, side in entries], sources, setting)


def _reading(
    links: list[Link], shown: list[Shown], sides: list[Side], sources: list[Source], setting: Setting
) -> Reading:
    limits = [each.limited for each in links] + [side.expr.has(sp.Limit) for side in sides]
    if setting.limit and not any(limits):
        cause = (
            "limit only gives meaning to ~ or a term O(...) or o(...); to claim a limit, use Limit(f, x, a)"
        )
        raise InputError(cause)
    used = {name for side in sides for name in side.used} | {
        name for each in links for name in each.variables
    }
    free = setting.needed(used, limited=True)
    domains = {name: setting.domains[name] for name in free if name in setting.domains}
    approached = [name for side in sides for name in side.approached]
    domain = shown_setting(setting, [*used, *approached], {name for side in sides for name in side.defined})
    warnings = [*[text for side in sides for text in side.notes.warnings], *setting.warnings]
    return Reading(
        tuple(statement_of(each, setting) for each in links),
        tuple(shown),
        domain,
        tuple(sides),
        domains,
        is_chain=len(links) > 1,
        warnings=tuple(dict.fromkeys(warnings)),
        sources=tuple(sources),
        setting=setting,
    )


def read_relation(tree: Node, setting: Setting) -> list[Entry]:
    if tree.is_call("Either"):
        tree = _side_by_side(tree)
    if tree.is_call(*RELATIONS) and len(tree.args) == 2:
        tree = chain(list(tree.args), [RELATIONS[tree.value]], tree.at)
    if tree.kind != "chain":
        resolve.condition(tree, setting.scope())
        raise ReadingError("a claim is one relation or one chain; give each part a claim of its own", tree.at)
    sides = [read_side(side, setting, may_be_random=True) for side in tree.args]
    if not any(side.is_conditional for side in sides):
        for side in sides:
            side.check_averaged()
    return list(zip(["==", *tree.value.split()], sides, strict=True))


def _side_by_side(readings: Node) -> Node:
    """The readings of a whole chain, as one chain of the readings of each side."""
    usual = readings.args[0]
    alike = [each.args for each in readings.args if (each.kind, each.value) == (usual.kind, usual.value)]
    sides = [tuple(dict.fromkeys(each)) for each in zip(*alike, strict=True)]
    return usual.with_args(*[call("Either", *each, at=each[0].at) if each[1:] else each[0] for each in sides])


def read_side(tree: Node, setting: Setting, may_be_random: bool = False) -> Side:
    side = setting.side(tree)
    if not (may_be_random or side.is_conditional):
        side.check_averaged()
    if side.order_term and setting.limit is None:
        cause = f'{side.order_term.value}(...) needs a limit, such as limit = "x -> 0"'
        raise ReadingError(cause, side.order_term.at)
    return side
