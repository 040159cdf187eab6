"""Rewrite dots as a sum, a product or a maximum over an index, where the pattern is plain.

A pattern is guessed from the terms next to the dots, and must then reproduce the others that are written.
It works on unresolved trees, so it serves both notations.
"""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import sympy as sp

from derivata.verify.language.binding import fresh_name, names_in, replaced
from derivata.verify.language.tree import Node, ReadingError, call, number, operation
from derivata.verify.language.vocabulary import function_named
from derivata.verify.reading.sizes import polynomial, polynomial_tree

_STEPS = (1, -1, 2, -2, 3, -3, 4, -4)
_FIRST_INDICES = range(-1, 7)
_MOST_PLACES = 5  # At which the last term holds the letter that varies.
_MOST_PARTS = 60  # Of a term.
_LARGEST_POWER = 64
_TERMS_OF_A_SERIES = 3  # That must be written to show a pattern with no last term.
_UNCLEAR = "the pattern of these dots is not plain; write its general term, as in Sum(x[i], (i, 1, n))"


@dataclass(frozen=True)
class _Pattern:
    """`term` at `index` = `low` is the one before the dots, and at `high`, if any, the one after them."""

    term: Node
    index: Node
    low: sp.Expr
    high: sp.Expr | None
    is_written: bool = False  # The author wrote the general term, as the last.
    is_doubtful: bool = False

    def at(self, place: sp.Expr) -> sp.Expr | None:
        return _normal(replaced(self.term, self.index, polynomial_tree(place)))

    def reach(self, terms: Sequence[Node], start: sp.Expr | None, step: int) -> int:
        """How many of `terms` continue it in one direction."""
        count = 0
        while start is not None and count < len(terms):
            found = self.at(start + step * (count + 1))
            if found is None or found != _normal(terms[count]):
                break
            count += 1
        return count


def has_dots(node: Node) -> bool:
    """Whether dots stand among the terms, factors or arguments at the root of a tree."""
    lists = node.kind in ("add", "mul") or (
        node.kind == "call" and function_named(node.value) in ("Max", "Min")
    )
    return lists and any(map(_is_dots, node.args))


def without_dots(node: Node, taken: Container[str]) -> Node:
    """The tree with the first dots at its root rewritten. Their index is a name that is not `taken`."""
    items = node.args
    place = next(place for place, item in enumerate(items) if _is_dots(item))
    at, before, after = items[place].at, items[:place][::-1], items[place + 1 :]
    if not before or max(item.size for item in (before[0], *after[:1])) > _MOST_PARTS:
        raise ReadingError(_UNCLEAR, at)
    index = Node("symbol", fresh_name("k", taken, names_in(node)), at=at)
    patterns = [*_general(before[0], after[0], index), *_stepped(before[0], after[0], index)] if after else []
    if not after and len(before) >= _TERMS_OF_A_SERIES:
        patterns = list(_endless(before[1], before[0], index))
    pattern = _plainest(patterns, before, after, at)
    back, on = pattern.reach(before[1:], pattern.low, -1), pattern.reach(after[1:], pattern.high, 1)
    rest = after[on + 1 :]
    is_endless = pattern.high is None or (len(rest) == 1 and _is_dots(rest[0]))
    high = Node("constant", "oo") if is_endless else polynomial_tree(sp.Add(pattern.high, on))
    span = operation("tuple", index, polynomial_tree(pattern.low - back), high)
    name = {"add": "Sum", "mul": "Product"}.get(node.kind, node.value)
    parts = [*items[: place - 1 - back], call(name, pattern.term, span, at=at), *(() if is_endless else rest)]
    return parts[0] if len(parts) == 1 else node.with_args(*parts)


def _is_dots(node: Node) -> bool:
    return (node.args[0] if node.kind == "neg" else node).kind == "dots"


def _plainest(patterns: list[_Pattern], before: Sequence[Node], after: Sequence[Node], at: int) -> _Pattern:
    """The one pattern that accounts for most terms, and leaves out none that look like its own."""

    def merit(each: _Pattern) -> tuple[int, bool, bool]:
        count = each.reach(before[1:], each.low, -1) + each.reach(after[1:], each.high, 1)
        return count, bool(count) and each.is_written, not each.is_doubtful

    merits = list(map(merit, patterns))
    best = [each for each, own in zip(patterns, merits, strict=True) if own == max(merits)]
    if len({each.at(each.low + 1) for each in best}) != 1:
        raise ReadingError(_UNCLEAR, at)
    count = 1 + best[0].reach(before[1:], best[0].low, -1)
    if not after and count < _TERMS_OF_A_SERIES:
        raise ReadingError(_UNCLEAR, at)
    if count == 1 and len(before) > 1 and _outline(before[0]) == _outline(before[1]):
        raise ReadingError(_UNCLEAR, at)
    if count < len(before) and _outline(before[count]) == _outline(before[0]) and not names_in(before[0]):
        raise ReadingError(_UNCLEAR, at)
    same = [each for each, own in zip(patterns, merits, strict=True) if own[0] == max(merits)[0]]
    same = [each for each in same if each.at(each.low + 1) == best[0].at(best[0].low + 1)]
    return min(same, key=lambda each: (_offsets(each.term), not each.is_written))


def _offsets(term: Node) -> int:
    """Of two spellings of one general term, that with fewer sums is the one to show: x[k], not x[k - 1]."""
    return sum(node.kind == "add" for node in term.walk())


def _outline(node: Node) -> Node:
    """A term without its sign and its numbers."""
    if node.kind == "neg":
        return _outline(node.args[0])
    return number(0) if node.kind == "number" else node.with_args(*map(_outline, node.args))


def _general(first: Node, last: Node, index: Node) -> list[_Pattern]:
    """The last term is the general one, with the index at some of the places where it holds a letter."""
    if (wanted := _normal(first)) is None:
        return []
    found: list[_Pattern] = []
    for name in sorted(names_in(last)):
        paths = list(_paths(last, name))
        for count in range(len(paths) if len(paths) <= _MOST_PLACES else 0, 0, -1):
            for chosen in combinations(paths, count):
                term = _put(last, dict.fromkeys(chosen, index))
                patterns = [_Pattern(term, index, sp.S(low), sp.Symbol(name), True) for low in _FIRST_INDICES]
                found += [each for each in patterns if each.at(each.low) == wanted]
    return [each for each in found if replaced(each.term, index, polynomial_tree(each.low)) == first] or found


def _stepped(first: Node, last: Node, index: Node) -> Iterator[_Pattern]:
    """The two terms differ in places that all move by whole steps, as in x[1]*y[n] and x[n]*y[1]."""
    if not (differences := _differences(first, last)):
        return
    gap = next(end - start for start, end in differences.values())
    for step in _STEPS:
        length = sp.expand(gap / step)
        coefficients = length.as_coefficients_dict()
        leading = [size for part, size in coefficients.items() if part != 1] or [length]
        if all(size.is_Integer for size in coefficients.values()) and max(leading) > 0:
            # From m to n, either may be the larger: unless more terms say otherwise, they count up by ones.
            is_doubtful = abs(step) > 1 or (step < 0 and min(leading) < 0)
            if pattern := _moving(last, differences, length, index):
                yield replace(pattern, is_doubtful=is_doubtful)


def _endless(previous: Node, last: Node, index: Node) -> Iterator[_Pattern]:
    """The last two terms show the step, and whether signs alternate."""
    signs = [each.kind == "neg" for each in (previous, last)]
    previous, last = (each.args[0] if each.kind == "neg" else each for each in (previous, last))
    differences = _differences(previous, last)
    if not differences or not (pattern := _moving(last, differences, sp.S.One, index)):
        return
    term, low = pattern.term, pattern.low + 1
    if signs[0] != signs[1]:
        shift = low + signs[1]
        exponent = polynomial_tree(sp.Symbol(index.value) - (shift % 2 if shift.is_Integer else shift))
        term = operation("mul", operation("pow", operation("neg", number(1)), exponent), term)
    elif signs[1]:
        term = operation("neg", term)
    yield _Pattern(term, index, low, None)


Path = tuple[int, ...]
Differences = dict[Path, tuple[sp.Expr, sp.Expr]]


def _moving(term: Node, differences: Differences, length: sp.Expr, index: Node) -> _Pattern | None:
    """The pattern in which each place goes from its first value to its second in `length` equal steps."""
    steps = {path: sp.cancel((end - start) / length) for path, (start, end) in differences.items()}
    if not all(step.is_Integer for step in steps.values()):
        return None
    low = next((differences[path][0] for path, step in steps.items() if step == 1), sp.S.Zero)
    moved = sp.Symbol(index.value) - low
    places = {
        path: polynomial_tree(sp.expand(differences[path][0] + step * moved)) for path, step in steps.items()
    }
    return _Pattern(_put(term, places), index, low, low + length)


def _differences(first: Node, last: Node, path: Path = ()) -> Differences | None:
    """The places at which two terms differ, if they hold polynomials there."""
    if first == last:
        return {}
    if last.kind == "pow" and first == last.args[0]:
        first = operation("pow", first, number(1))
    if first.args and (first.kind, first.value, len(first.args)) == (last.kind, last.value, len(last.args)):
        pairs = enumerate(zip(first.args, last.args, strict=True))
        below = [_differences(one, other, (*path, place)) for place, (one, other) in pairs]
        if None not in below:
            return {place: pair for each in below for place, pair in (each or {}).items()}
    start, end = polynomial(first), polynomial(last)
    if start is None or end is None:
        return None
    return {} if start == end else {path: (start, end)}


def _paths(node: Node, name: str, path: Path = ()) -> Iterator[Path]:
    if node.kind in ("name", "symbol") and node.value == name:
        yield path
    for place, arg in enumerate(node.args):
        yield from _paths(arg, name, (*path, place))


def _put(node: Node, parts: dict[Path, Node], path: Path = ()) -> Node:
    if path in parts:
        return parts[path]
    return node.with_args(*[_put(arg, parts, (*path, place)) for place, arg in enumerate(node.args)])


def _normal(node: Node) -> sp.Expr | None:
    """A term with its small arithmetic done, so that x**1/1! is x. None if it is too costly, or undefined."""
    if (found := polynomial(node)) is not None:
        return found
    if node.size > 2 * _MOST_PARTS or None in (args := [_normal(arg) for arg in node.args]):
        return None
    is_small = all(abs(each.p) <= _LARGEST_POWER for arg in args if arg for each in arg.atoms(sp.Rational))
    match node.kind:
        case "add":
            return sp.Add(*args)
        case "mul" | "neg":
            return sp.Mul(-1 if node.kind == "neg" else 1, *args)
        case "div":
            return None if args[1] == 0 else args[0] * sp.Pow(args[1], -1)
        case "pow":
            return sp.Pow(*args) if is_small else None
    if is_small and (
        (node.is_call("factorial") and len(args) == 1) or (node.is_call("binomial") and len(args) == 2)
    ):
        return getattr(sp, node.value)(*args)
    return sp.Function(f"{node.kind} {node.value}")(*args)
