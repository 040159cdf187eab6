"""Read the arguments of `check`, whether SymPy expressions or text, as one claim."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import sympy as sp
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanAtom

from derivata.derivations.domain import Domain
from derivata.verify.errors import InputError
from derivata.verify.language.names import quoted
from derivata.verify.language.tree import Node, ReadingError, too_deep
from derivata.verify.reading import claims
from derivata.verify.reading.claims import Reading
from derivata.verify.reading.from_sympy import Converter, domain_of, name_of
from derivata.verify.reading.setting import Setting, read_declared_domain, read_symbols
from derivata.verify.results import Shown

_COLLAPSED = (
    "the claim is already {value}: Python's == compares how expressions are built, and SymPy's Eq, < and > "
    "decide what they can at once. Pass the sides apart, as check(left, right) or check(left, '<', right)"
)
_RELATIONS = {"=": "=="} | {sign: sign for sign in ("==", "<", "<=", ">", ">=")}


def read_arguments(
    parts: Sequence[Any],
    latex: str | None,
    symbols: Mapping[Any, str | Domain],
    random: Mapping[Any, str],
    limit: str | None,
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
        setting = _setting(converter, symbols, random, limit)
        if latex is not None:
            return claims.read_latex(latex, setting)
        if len(parts) > 1:
            return claims.link([_entries(trees, setting)], setting)
        if isinstance(trees[0], str):
            return claims.read_plain(trees[0], setting)
        if not isinstance(parts[0], Relational):
            raise InputError("one expression claims nothing; pass a relation, or both sides")
        return claims.link([claims.read_relation(trees[0], setting)], setting)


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
    converter: Converter, symbols: Mapping[Any, str | Domain], random: Mapping[Any, str], limit: str | None
) -> Setting:
    for key, domain in symbols.items():
        if not isinstance(key, str | sp.Symbol) or not isinstance(domain, str | Domain):
            raise InputError(
                f'symbols maps symbols or names to domains such as "[0, 1]"; see {quoted(str(key))}'
            )
    for key, law in random.items():
        if not isinstance(key, str | sp.Symbol | sp.IndexedBase) or not isinstance(law, str):
            raise InputError(f'random maps names to laws such as "Normal(0, 1)"; see {quoted(str(key))}')
    # A SymPy symbol may have a name that could not be typed in a formula.
    names = set(converter.names.values())
    own = {key: converter.names.get(key) or name_of(key) for key in symbols}
    own = {key: name for key, name in own.items() if name in names or isinstance(key, sp.Symbol)}
    domains = read_symbols({key: domain for key, domain in symbols.items() if key not in own})
    domains |= {name: read_declared_domain(name, symbols[key]) for key, name in own.items()}
    laws = {name_of(key): law for key, law in random.items()}
    for symbol, name in converter.names.items():
        if name not in laws and (found := domain_of(symbol, domains.get(name))):
            domains[name] = found
    setting = Setting.read(domains, laws, limit)
    setting.limit = setting.limit or converter.limit
    return setting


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
