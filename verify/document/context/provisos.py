"""Find the conditions that a paper states in its formulas and its words, and which of them bear on a step."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import sympy as sp

from derivata.derivations.domain import NONNEGATIVE, POSITIVE, Domain, integers
from derivata.verify.document.context import prose
from derivata.verify.document.context.conditions import BINARY, NEGATIVE, SIGNS, Condition, Values, is_generic
from derivata.verify.document.context.outline import Entry, Outline
from derivata.verify.document.context.readings import Readings
from derivata.verify.document.notation.shapes import known_shape
from derivata.verify.document.notation.splitting import Chain, chains
from derivata.verify.document.notation.terms import families, free_atoms, is_atom, is_zero
from derivata.verify.document.notation.usage import Usage
from derivata.verify.errors import InputError
from derivata.verify.language.show_text import show_text
from derivata.verify.language.tree import Node, ReadingError, chain
from derivata.verify.reading.declarations import read_domain
from derivata.verify.reading.latex.shapes import MATRIX

_REACH = 200  # Formulas back, within one topic.
_ORDERS = ("<", "<=", ">", ">=", "!=")
_LIMITING = re.compile(r"\\(ll|gg|approx|simeq|to|rightarrow)\b|≈")
_SIZING = re.compile(r"\\(left|right|[bB]igg?[lr]?|[,;! ])(?![A-Za-z]{2})|\\(?=[{}])|\s")
_FINITE = re.compile(r"\{(?P<members>.*?)\}(\^.+)?")
_INTERVAL = re.compile(r"([\[(\]])([^,]+),([^,]+)([\])\[])")
_NUMBERS = re.compile(r"\{?\\math(?:bb|bf)\{?(?P<field>[RZN])\}?\}?(?:[_^]\{?(?P<sign>[-+<>]|\\[lg]e)[^^]*)?")
_BOTH_SIGNS = re.compile(r"\\pm\s*(.+)")
_WORDED = {"negative": NEGATIVE, "binary": BINARY, "signs": SIGNS}
# These words are said of much else than matrices, so they withhold a slip only next to it.
_COMMON_CLASSES = ("projection", "orthogonal", "diagonal", "stochastic")
_STATED_CLASSES = ("skew-symmetric", "involution", *_COMMON_CLASSES)

Read = Callable[[str], Node | None]


class Provisos:
    """The conditions of each formula of a document."""

    def __init__(
        self, outline: Outline, found: Sequence[Sequence[Chain]], usages: Sequence[Usage], readings: Readings
    ) -> None:
        self._entries, self._chains, self._usages, self._readings = outline.entries, found, usages, readings
        self._named: dict[int, list[str]] = {}
        for text in outline.sections:
            for number, kind in prose.named_kinds(text):
                self._named.setdefault(number, []).append(kind)
        self._own = [
            [list(_conditions(each, order, self._reader(number))) for order in range(len(each))]
            for number, each in enumerate(found)
        ]
        self._all = [
            [*[one for each in own for one in each], *self._remarked(number), *self._worded(number)]
            for number, own in enumerate(self._own)
        ]

    def _reader(self, number: int) -> Read:
        def read(text: str) -> Node | None:
            side = self._readings.read(text, self._usages[number])
            return None if isinstance(side, ReadingError) else side.tree

        return read

    def _remarked(self, number: int) -> Iterator[Condition]:
        """Those within words, as in \\text{if $x < 0$}."""
        for text in re.findall(r"\$([^$]+)\$", self._entries[number].formula.text):
            found = chains(text)
            for order in range(len(found)):
                yield from _conditions(found, order, self._reader(number))

    def _worded(self, number: int) -> Iterator[Condition]:
        for kind in self._named.get(number, ()):
            for each in self._chains[number]:
                if (atom := self._reader(number)(each.sides[0].text)) and is_atom(atom):
                    yield Condition(atom, _WORDED.get(kind), kind * (kind not in _WORDED))

    def is_side_condition(self, number: int, order: int) -> bool:
        """Whether a chain only says for which values the one before it holds, as in `..., \\quad x < 0`."""
        found, own = self._chains[number], self._own[number][order]
        if not (order and own) or prose.has_content(found[order].link):
            return False
        if any(sign.meaning not in (*_ORDERS, "∈") for sign in found[order].signs):
            return False
        ends_row = all(
            not each.signs or self._own[number][later]
            for later, each in enumerate(found)
            if later > order and each.row == found[order].row
        )
        is_derived = bool(found[order].link) and prose.stance_of(found[order].link) == "derived"
        bounds = all(
            not each.is_relation or any(is_atom(_inside(side)) for side in each.subject.args) for each in own
        )
        follows = any(sign.meaning == "==" for each in found[:order] for sign in each.signs)
        return ends_row and bounds and follows and not is_derived

    def of(self, number: int, order: int, own: Sequence[Node], others: Sequence[Node]) -> list[Condition]:
        """Those on the atoms of a step, and on the `others` of its premises. The nearest is first."""
        atoms = list({atom.value: atom for atom in (*others, *own)}.values())
        names = {atom.value for atom in atoms}
        kept: list[Condition] = []
        for each, is_near in self._candidates(number, order):
            if each.is_relation:
                bears = is_near and not names.isdisjoint(families(each.subject))
            else:
                bears = any(map(each.covers, atoms))
            is_overruled = bears and any(_contradict(each, nearer) for nearer in kept)
            if bears and (each.firm or not is_overruled):
                is_clear = not is_overruled and _is_stated(each, atoms, self._usages[number])
                found = _for_terms(each, own) if is_clear else Condition(each.subject)
                is_idle = found.is_opaque and not is_near and each.structure in _COMMON_CLASSES
                if not is_idle and all(replace(found, firm=one.firm) != one for one in kept):
                    kept.append(found)
        return kept

    def _candidates(self, number: int, order: int) -> Iterator[tuple[Condition, bool]]:
        """Each with whether it stands in the formula itself, or in the words next to it."""
        entry, found = self._entries[number], self._chains[number]
        beside = order + 1
        while beside < len(found) and (not found[beside].signs or self.is_side_condition(number, beside)):
            firm = self.is_side_condition(number, beside)
            yield from ((replace(each, firm=firm), True) for each in self._own[number][beside])
            beside += 1
        if sum(bool(each.signs) for each in found) == 1 and not prose.has_content(
            prose.within(entry.formula.text)
        ):
            yield from ((replace(each, firm=True), True) for each in self._remarked(number))
        for other in [*prose.hypotheses(entry.paragraph), *self._trailing(number)]:
            yield from ((replace(each, firm=True), True) for each in self._all[other])
        ours = self._own[number][order]
        in_row = [place for place, each in enumerate(found) if each.row == found[order].row]
        nearby = [each for place in in_row for each in self._own[number][place]] + self._all[number]
        yield from ((each, True) for each in nearby if each not in ours)
        after = prose.formulas(entry.after) if prose.goes_on(entry.after) else []
        sentence = after + prose.formulas(entry.before)
        for other in [*after, *prose.formulas(entry.paragraph)[::-1]]:
            yield from ((each, True) for each in self._all[other] if other in sentence or not each.is_opaque)
        for other in [*_earlier(self._entries, number), *prose.formulas(entry.after)]:
            yield from ((each, False) for each in self._all[other] if not each.is_opaque)

    def _trailing(self, number: int) -> list[int]:
        """The formulas of "for all x < 0" after a display, unless those words may open the next."""
        entry = self._entries[number]
        found = prose.trailing_hypotheses(entry.after) if entry.formula.display else []
        following = self._entries[found[-1] + 1 : found[-1] + 2] if found else []
        return [] if any(each.ends(entry.after) for each in following) else found


def _earlier(entries: Sequence[Entry], number: int) -> Iterator[int]:
    reached = range(number - 1, max(number - _REACH, 0) - 1, -1)
    return (other for other in reached if entries[other].topic == entries[number].topic)


def _for_terms(condition: Condition, atoms: Sequence[Node]) -> Condition:
    """x_i < 0 may or may not be meant of x_j as well."""
    values = condition.values
    if (
        not values
        or values.members
        or all(each == condition.subject for each in filter(condition.covers, atoms))
    ):
        return condition
    return Condition(condition.subject, None if condition.is_special else values)


def _is_stated(condition: Condition, atoms: Sequence[Node], usage: Usage) -> bool:
    """Whether a claim can hold a witness to it. A class can be said only of a whole matrix."""
    if not condition.structure:
        return True
    covered = filter(condition.covers, atoms)
    return condition.structure in _STATED_CLASSES and all(
        known_shape(atom, usage.shapes) == MATRIX for atom in covered
    )


def _contradict(one: Condition, other: Condition) -> bool:
    if not (one.covers(other.subject) or other.covers(one.subject)):
        return False
    if one.values and other.values:
        return one.values.meet(other.values) is None
    return bool(one.structure and other.structure and one.structure != other.structure)


def _inside(side: Node) -> Node:
    return side.args[0] if side.is_call("Abs", "norm") else side


def _conditions(found: Sequence[Chain], order: int, read: Read) -> Iterator[Condition]:
    """Those of one chain. Names just before it share its first relation, as in x, y < 0."""
    own = found[order]
    if not own.signs:
        text = own.sides[0].text
        inner = chains(text[1:-1]) if order and text.startswith("(") and text.endswith(")") else []
        yield from (each for at in range(len(inner)) for each in _conditions(inner, at, read))
        return
    listed = [own.sides[0].text]
    for each in reversed(found[:order]):
        if each.signs or each.row != own.row:
            break
        listed.append(each.sides[0].text)
    for place, sign in enumerate(own.signs):
        right = own.sides[place + 1].text
        for left in filter(None, map(read, [own.sides[place].text] if place else listed)):
            if sign.meaning in _ORDERS:
                yield from _compared(left, sign.meaning, read(right))
            elif sign.meaning == "∈" and is_atom(left):
                yield from _contained(left, _SIZING.sub(lambda space: " " * space[0].isspace(), right), read)
            elif sign.meaning == "==" and len(own.signs) == 1:
                yield from _equated(left, right, read)
            elif sign.meaning in ("?", "≈") and _is_limit(own, place, read):
                yield from (Condition(atom) for atom in free_atoms(left))


def _is_limit(own: Chain, place: int, read: Read) -> bool:
    """Whether it is such as x \\ll 1 or n \\to \\infty, after which an equation may hold only nearly."""
    spelling, right = own.signs[place].spelling, read(own.sides[place + 1].text)
    return spelling in (r"\ll", r"\gg") or bool(
        _LIMITING.fullmatch(spelling) and right and not families(right)
    )


def _compared(left: Node, sign: str, right: Node | None) -> Iterator[Condition]:
    if right is None:
        yield from [Condition(left)] * is_atom(left)
        return
    if sign[0] == ">":
        left, sign, right = right, sign.replace(">", "<"), left
    low, high = _constant(left), _constant(right)
    if sign != "!=" and low is not None and low < sp.oo and is_atom(right) and is_generic(right):
        yield Condition(right, Values(Domain(low=low, low_open=sign == "<" or not low.is_finite)))
    elif sign != "!=" and high is not None and high > -sp.oo and is_atom(left) and is_generic(left):
        yield Condition(left, Values(Domain(high=high, high_open=sign == "<" or not high.is_finite)))
    elif all(end is None or end.is_finite for end in (low, high)):
        yield Condition(chain([left, right], [sign], 0))


def _contained(atom: Node, text: str, read: Read) -> Iterator[Condition]:
    """`text` is a set, with plain braces and brackets."""
    text = text.strip()
    if numbers := _NUMBERS.fullmatch(text.replace(" ", "")):
        whole = {"R": Domain(), "Z": integers(), "N": integers(0)}[numbers["field"]]
        signed = {"+": NONNEGATIVE, ">": POSITIVE, r"\ge": NONNEGATIVE, None: Domain()}
        values = Values(whole).meet(Values(signed.get(numbers["sign"], NEGATIVE.domain)))
        yield from [Condition(atom, values)] * (values != Values(Domain()))
    elif interval := _INTERVAL.fullmatch(text):
        opening, low, high, closing = interval.groups()
        for end, sign in ((low, ">" + "=" * (opening == "[")), (high, "<" + "=" * (closing == "]"))):
            yield from _compared(atom, sign, read(end))
    elif finite := _FINITE.fullmatch(text):
        first, *rest = finite["members"].split(",")
        if any("dots" in each or "..." in each for each in rest):
            yield Condition(atom, Values(integers()))
            yield from _compared(atom, ">=", read(first))
            yield from _compared(atom, "<=", read(rest[-1])) if read(rest[-1]) else ()
        elif values := _listed([first, *rest], read):
            yield Condition(atom, values)


def _listed(texts: Sequence[str], read: Read) -> Values | None:
    members = []
    for text in texts:
        both = _BOTH_SIGNS.fullmatch(text.strip())
        tree = read((both[1] if both else text).strip().removeprefix("+"))
        if tree is None or (value := _constant(tree)) is None:
            return None
        members += [value, -value] if both else [value]
    return Values.among(members)


def _equated(left: Node, text: str, read: Read) -> Iterator[Condition]:
    """The equations that say what kind of thing a letter is: y = \\pm 1, A^2 = I, A^T = -A."""
    if is_atom(left) and _BOTH_SIGNS.fullmatch(text) and (values := _listed([text], read)):
        yield Condition(left, values)
    if not (left.args and is_atom(atom := left.args[0]) and (right := read(text))):
        return
    is_capital = atom.value[0].isupper()
    if left.is_call("transpose") and right.kind == "neg" and right.args[0] == atom:
        yield Condition(atom, structure="skew-symmetric")
    elif left.kind == "pow" and left.args[1].integer() == 2:
        if right == atom:
            yield Condition(atom, structure="projection") if is_capital else Condition(atom, BINARY)
        elif right.integer() == 1 or right.is_call("eye") or right.value == "I":
            yield Condition(atom, structure="involution") if is_capital else Condition(atom, SIGNS)
        elif is_zero(right):
            yield Condition(atom, structure="nilpotent")


def _constant(tree: Node) -> sp.Expr | None:
    if families(tree):
        return None
    is_negated = tree.kind == "neg"
    if (tree.args[0] if is_negated else tree) == Node("constant", "oo"):
        return -sp.oo if is_negated else sp.oo
    return _end(show_text(tree))


@lru_cache(maxsize=1000)
def _end(text: str) -> sp.Expr | None:
    """A number, if the claim language takes it for the end of an interval."""
    with suppress(InputError, ReadingError):
        return read_domain(f"({text}, oo)").low
    return None
