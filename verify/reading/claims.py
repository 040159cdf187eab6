"""Read one claim, in any of its three forms, into the statements that the judge is asked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import sympy as sp

from derivata.verify.errors import InputError
from derivata.verify.judge.statement import Statement
from derivata.verify.reading import plain, resolve
from derivata.verify.reading.build import build
from derivata.verify.reading.setting import Setting, read_symbols
from derivata.verify.reading.show_latex import RELATION_LATEX, show_latex
from derivata.verify.reading.show_text import show_text
from derivata.verify.reading.sources import reading
from derivata.verify.reading.tree import Node, ReadingError, chain
from derivata.verify.reading.vocabulary import RELATIONS
from derivata.verify.results import Shown

MAX_STEPS = 1_000


@dataclass(frozen=True)
class Side:
    """One expression of a chain, with the declared names in it and whether it has an O term."""

    expr: sp.Expr
    shown: Shown
    used: frozenset[str]
    limited: bool


@dataclass(frozen=True)
class Reading:
    """A claim as it was read: one statement for each link of its chain."""

    statements: tuple[Statement, ...]
    shown: tuple[Shown, ...]
    domain: tuple[Shown, ...]
    is_chain: bool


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
        return _read_relation(plain.parse(text), setting)


def read_steps(steps: Sequence[str], setting: Setting) -> Reading:
    if not 2 <= len(steps) <= MAX_STEPS:
        raise InputError(f"steps needs from 2 to {MAX_STEPS:,} expressions, not {len(steps):,}")
    read = [read_step(text, place, setting) for place, text in enumerate(steps, start=1)]
    return replace(link([side for _, side in read], [sign for sign, _ in read[1:]], setting), is_chain=True)


def read_step(text: str, place: int, setting: Setting) -> tuple[str, Side]:
    """An entry of a chain, counted from 1, and the relation that leads to it."""
    with reading(f"entry {place} of steps", text):
        relation, tree = plain.parse_step(text)
        if tree.kind == "chain":
            raise ReadingError("each entry is an expression, which the next one equals", tree.at)
        if relation == "!=" or (place == 1 and relation != "=="):
            raise ReadingError(f"this entry cannot open with {relation}", 0)
        return relation, _side(tree, setting)


def link(sides: Sequence[Side], relations: Sequence[str], setting: Setting) -> Reading:
    """Join each side to the next."""
    if len(relations) > MAX_STEPS:
        raise InputError(f"the chain is longer than the limit of {MAX_STEPS:,} steps")
    if setting.limit and not any(side.limited for side in sides):
        raise InputError("limit only gives meaning to a term O(...); to claim a limit, use Limit(f, x, a)")
    statements, shown = [], []
    for sign, (left, right) in zip(relations, pairwise(sides), strict=True):
        used, limited = left.used | right.used, left.limited or right.limited
        statements.append(setting.statement(left.expr, sign, right.expr, used, limited))
        latex = f"{left.shown.latex} {RELATION_LATEX[sign]} {right.shown.latex}"
        shown.append(Shown(f"{left.shown.text} {sign} {right.shown.text}", latex))
    domain = setting.shown({name for side in sides for name in side.used})
    return Reading(tuple(statements), tuple(shown), domain, is_chain=len(statements) > 1)


def _read_relation(tree: Node, setting: Setting) -> Reading:
    if tree.is_call(*RELATIONS) and len(tree.args) == 2:
        tree = chain(list(tree.args), [RELATIONS[tree.value]], tree.at)
    if tree.kind != "chain":
        resolve.condition(tree, setting.scope())
        raise ReadingError("a claim is one relation or one chain; give each part a claim of its own", tree.at)
    if "!=" in tree.value:
        cause = 'a claim cannot say "not equal"; claim Abs(a - b) > 0, or a == b with expect = "refuted"'
        raise ReadingError(cause, tree.at)
    return link([_side(side, setting) for side in tree.args], tree.value.split(), setting)


def _side(tree: Node, setting: Setting) -> Side:
    scope = setting.scope()
    tree = resolve.value(tree, scope)
    orders = [node for node in tree.walk() if node.is_call("O")]
    if orders and setting.limit is None:
        raise ReadingError('O(...) needs a limit, such as limit = "x -> 0"', orders[0].at)
    shown = Shown(show_text(tree), show_latex(tree))
    return Side(build(tree, setting.symbols), shown, frozenset(scope.used), bool(orders))
