"""Read the arguments of `check`, whether SymPy expressions or text, as one claim."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import sympy as sp
from sympy.core.function import UndefinedFunction
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanAtom

from derivata.derivations.domain import Domain, integers
from derivata.verify.errors import InputError
from derivata.verify.language.binding import index_names
from derivata.verify.language.names import quoted
from derivata.verify.language.tree import Node, ReadingError, chain, too_deep
from derivata.verify.reading import claims, plain
from derivata.verify.reading.claims import Reading
from derivata.verify.reading.from_sympy import Converter, domain_of, name_of
from derivata.verify.reading.setting import Setting, Written, named, read_declared_domain, read_symbols
from derivata.verify.results import Shown

_KEYS = (str, sp.Symbol, sp.IndexedBase, sp.MatrixSymbol, UndefinedFunction)
_SIZES = integers(1)
_COLLAPSED = (
    "the claim is already {value}: Python's == compares how expressions are built, and SymPy's Eq, < and > "
    "decide what they can at once. Pass the sides apart, as check(left, right) or check(left, '<', right)"
)
_RELATIONS = (
    {"=": "=="} | {sign: sign for sign in ("==", "!=", "<", "<=", ">", ">=", "~")} | {"<<": "⪯", ">>": "⪰"}
)


def read_arguments(
    parts: Sequence[Any],
    latex: str | None,
    symbols: Mapping[Any, str | Domain],
    random: Mapping[Any, str],
    limit: str | None,
    define: Any = (),
    assume: Any = (),
) -> Reading:
    if len(parts) == 1 and isinstance(parts[0], list | tuple):
        parts = parts[0]
    if bool(parts) == (latex is not None):
        raise InputError("give either a relation, the sides of one, or latex=")
    if len(parts) == 1 and isinstance(parts[0], bool | BooleanAtom):
        raise InputError(_COLLAPSED.format(value=parts[0]))
    converter = Converter()
    with _without_excerpt():
        trees = [part if isinstance(part, str) else converter.tree(part) for part in parts]
        setting = _setting(converter, symbols, random, limit, define, assume)
        if latex is not None:
            return claims.read_latex(latex, setting)
        if len(parts) > 1:
            return claims.link([_entries(trees, setting)], setting)
        if isinstance(trees[0], str):
            return claims.read_plain(trees[0], setting)
        if not isinstance(parts[0], Relational | sp.Implies | sp.Equivalent):
            raise InputError("one expression claims nothing; pass a relation, or both sides")
        return claims.read_tree(trees[0], setting)


def read_formula(formula: Any, symbols: Mapping[Any, str | Domain]) -> Reading:
    """A formula on its own, as the claim that it equals the mean of a simulator."""
    reading = read_arguments([formula, formula], None, symbols, {}, None)
    side = reading.sides[0].shown
    shown = Shown(f"the simulator's mean == {side.text}", rf"\text{{the simulator's mean}} = {side.latex}")
    return replace(reading, shown=(shown,))


@contextmanager
def _without_excerpt() -> Iterator[None]:
    """An expression has no text to point into."""
    try:
        yield
    except ReadingError as error:
        raise InputError(error.cause) from None
    except RecursionError:
        raise InputError(too_deep(0).cause) from None


def _setting(
    converter: Converter,
    symbols: Mapping[Any, str | Domain],
    random: Mapping[Any, str],
    limit: str | None,
    define: Any,
    assume: Any,
) -> Setting:
    for key, domain in symbols.items():
        if not isinstance(key, _KEYS) or not isinstance(domain, str | Domain):
            raise InputError(
                f'symbols maps symbols or names to domains such as "[0, 1]"; see {quoted(str(key))}'
            )
    for key, law in random.items():
        if not isinstance(key, _KEYS) or not isinstance(law, str):
            raise InputError(f'random maps names to laws such as "Normal(0, 1)"; see {quoted(str(key))}')
    in_claim = set(converter.names)
    definitions, hypotheses = _written(define, "define", converter), _written(assume, "assume", converter)
    indices = {name for each in hypotheses if isinstance(each, Node) for name in index_names(each)}
    # A SymPy symbol may have a name that could not be typed in a formula.
    names = set(converter.names.values())
    own = {key: converter.names.get(key) or name_of(key) for key in symbols}
    own = {key: name for key, name in own.items() if name in names or not isinstance(key, str)}
    domains = read_symbols({key: domain for key, domain in symbols.items() if key not in own})
    domains |= {name: read_declared_domain(name, symbols[key]) for key, name in own.items()}
    laws = {name_of(key): law for key, law in random.items()}
    drawn = {name for name, _ in named(laws, "random")}
    for symbol, name in converter.names.items():
        declared = domains.get(name)
        is_every_index = name in indices and symbol not in in_claim | converter.sizes
        if name in drawn or not isinstance(declared, Domain | None) or (is_every_index and declared is None):
            continue
        if found := domain_of(symbol, declared or (_SIZES if symbol in converter.sizes else None)):
            domains[name] = found
    implied = {name: sort for name, sort in converter.sorts.items() if name not in drawn}
    setting = Setting.read(implied | domains, laws, limit, definitions, hypotheses, None, claims.parse_entry)
    setting.limit = setting.limit or converter.limit
    return setting


def _written(entries: Any, key: str, converter: Converter) -> list[Written]:
    """Definitions or hypotheses: one or several, each as text or from SymPy."""
    if isinstance(entries, Mapping) and key == "define":
        pairs = entries.items()
        trees = [
            [plain.parse(x) if isinstance(x, str) else converter.tree(x) for x in pair] for pair in pairs
        ]
        return [chain(pair, ["=="], 0) for pair in trees]
    entries = entries if isinstance(entries, list | tuple) else [] if entries is None else [entries]
    for entry in entries:
        if isinstance(entry, bool):
            raise InputError(
                f"an entry of {key} is already {entry}; write an equation as sympy.Eq, or as text"
            )
    return [entry if isinstance(entry, str) else converter.tree(entry) for entry in entries]


def _entries(parts: Sequence[Node | str], setting: Setting) -> list[claims.Entry]:
    """Sides are equal unless a relation, as a string, stands between them."""
    entries: list[claims.Entry] = []
    pending = None
    for place, part in enumerate(parts, start=1):
        if isinstance(part, str) and part.strip() in _RELATIONS:
            if pending or not entries or place == len(parts):
                raise InputError(f"the relation {part} must stand between two sides")
            pending = _RELATIONS[part.strip()]
            continue
        if isinstance(part, str):
            relation, side = claims.read_step(part, place, setting)
        else:
            relation, side = "==", claims.read_side(part, setting)
        entries.append((pending or relation, side))
        pending = None
    return entries
