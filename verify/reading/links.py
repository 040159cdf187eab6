"""Join two sides into the statement that the judge is asked, in each of its readings."""

from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import chain, combinations, islice
from typing import Any, cast

import sympy as sp

from derivata.verify.errors import InputError
from derivata.verify.language import operators as op
from derivata.verify.language.binding import free_nodes
from derivata.verify.language.statement import Expectation, Statement
from derivata.verify.language.tree import MAX_DIGITS, Node, ReadingError
from derivata.verify.language.vocabulary import FORMS
from derivata.verify.reading.build import inert
from derivata.verify.reading.matrices import Shaped
from derivata.verify.reading.setting import Setting
from derivata.verify.reading.sides import HELD_FIXED, SEEN_THROUGH, Side

MAX_READINGS = 8
_LOGICAL = {"Implies": "implies", "Equivalent": "iff"}


@dataclass(frozen=True)
class Link:
    left: Side
    sign: str
    right: Side
    variables: tuple[str, ...] = ()
    unit: sp.Rational | None = None

    @property
    def limited(self) -> bool:
        return self.left.limited or self.right.limited or self.sign == "~"

    @property
    def is_logical(self) -> bool:
        return self.sign in _LOGICAL.values()


def relation_link(left: Side, sign: str, right: Side, setting: Setting) -> Link:
    if sign == "~" and setting.limit is None:
        raise ReadingError('a ~ b needs a limit, such as limit = "x -> oo"', right.written.at)
    for side in (left, right):
        for node in free_nodes(side.expanded, ("Antiderivative",)):
            if node.kind == "call" and sign != "==":
                raise ReadingError(
                    "an indefinite integral stands only in an equation; give its range", node.at
                )
    return Link(left, sign, right)


def form_link(tree: Node, setting: Setting) -> tuple[Link, Node]:
    """The link of Implies, Equivalent, Proportional, SameUpToConstant or Approx, and its resolved tree."""
    name = tree.value
    takes_variables = name in ("Proportional", "SameUpToConstant")
    if len(tree.args) < 2 + takes_variables or (len(tree.args) > 2 and not takes_variables):
        cause = f"needs its variable, as in {name}(a, b, x)" if takes_variables else "takes 2 arguments"
        raise ReadingError(f"{name} {cause}", tree.at)
    written, names = tree.args[:2], [each for arg in tree.args[2:] for each in (arg.args or (arg,))]
    if name == "Approx" and _last_digit(written[1]) is None:
        written = written[::-1]
    left, right = [setting.side(each, is_condition=name in _LOGICAL) for each in written]
    for side in (left, right):
        side.check_averaged()
        if side.shape or side.limited:
            raise ReadingError(f"{name} takes numbers, with no matrix and no order term", side.written.at)
    for variable in names:
        is_declared = variable.value in setting.domains or variable.value in setting.sorts
        if variable.kind not in ("name", "symbol") or not is_declared:
            raise ReadingError(f"{name} takes declared symbols after its two sides", variable.at)
    unit = _last_digit(written[1]) if name == "Approx" else None
    if name == "Approx" and unit is None:
        raise ReadingError("Approx compares with a decimal number, as in Approx(pi, 3.14)", tree.args[1].at)
    link = Link(left, (FORMS | _LOGICAL)[name], right, tuple(each.value for each in names), unit)
    return link, tree.with_args(
        left.resolved, right.resolved, *[Node("symbol", each) for each in link.variables]
    )


def _last_digit(node: Node, counts_zeros: bool = True) -> sp.Rational | None:
    """What the last digit of a decimal such as -3.14, 6.0e23 or 1.6*10**-19 is worth.

    The zeros that end a whole number, such as 22000, may only fill its places.
    """
    if node.kind == "neg":
        return _last_digit(node.args[0], counts_zeros)
    if node.kind == "number":
        _, _, exponent = node.value.partition("e")
        if abs(int(exponent or 0)) > MAX_DIGITS:
            return None
        is_filled = not counts_zeros and node.value.isdigit() and node.value.strip("0")
        zeros = len(node.value) - len(node.value.rstrip("0")) if is_filled else 0
        return sp.Integer(10) ** (int(Decimal(node.value).as_tuple().exponent) + zeros)
    if node.kind == "mul" and len(node.args) == 2 and node.args[1].kind == "pow":
        (base, power), unit = [each.integer() for each in node.args[1].args], _last_digit(node.args[0])
        if unit is not None and base == 10 and power is not None and abs(power) <= MAX_DIGITS:
            return unit * sp.Integer(10) ** power
    return None


def statement_of(link: Link, setting: Setting) -> Statement:
    """The usual reading, with the others as its alternatives."""
    usual = _statement(link, setting)
    if link.unit and (coarse := _last_digit(link.right.written, counts_zeros=False)) != link.unit:
        other = replace(usual, unit=coarse, read_as="the trailing zeros as not significant")
        return replace(usual, alternatives=(other,), read_as="every digit as significant")
    sides = (link.left, link.right)
    ambiguities = link.left.notes.ambiguities | link.right.notes.ambiguities
    if (link.left.rebound | link.right.rebound) & (link.left.used | link.right.used):
        ambiguities[HELD_FIXED] = SEEN_THROUGH
    if not ambiguities:
        return usual
    found = {(usual.left, usual.right): usual}
    subsets = chain.from_iterable(combinations(ambiguities, count + 1) for count in range(len(ambiguities)))
    for unusual in islice(subsets, MAX_READINGS - 1):
        try:
            left, right = [setting.side(side.written, link.is_logical, frozenset(unusual)) for side in sides]
            other = _statement(replace(link, left=left, right=right), setting)
        except (ReadingError, InputError):
            continue  # That reading makes no sense here.
        found.setdefault((other.left, other.right), replace(other, read_as=" and ".join(unusual)))
    read_as = " and ".join(dict.fromkeys(ambiguities.values()))
    return (
        replace(usual, alternatives=tuple(found.values())[1:], read_as=read_as) if len(found) > 1 else usual
    )


def _statement(link: Link, setting: Setting) -> Statement:
    left, sign, right = Shaped(link.left.expr), link.sign, Shaped(link.right.expr)
    if link.left.shape or link.right.shape or not sign.isascii():
        shaper = setting.shaper(link.left.notes)
        left, sign, right = shaper.relation(link.left.expanded, sign, link.right.expanded)
    if link.left.random or link.right.random:
        left, sign, right = _almost_surely(left, sign, right, link.right.written.at)
    used = link.left.used | link.right.used | link.left.approached | link.right.approached
    statement = setting.statement(left.expr, sign, right.expr, used | set(link.variables), link.limited)
    if link.left.random or link.right.random:
        return replace(statement, read_as="the relation as almost sure, so that its mean violation is 0")
    if link.variables or link.unit:
        return replace(statement, variables=tuple(map(sp.Symbol, link.variables)), unit=cast(Any, link.unit))
    return statement


def _almost_surely(left: Shaped, sign: str, right: Shaped, at: int) -> tuple[Shaped, str, Shaped]:
    """A relation between random variables holds if the mean of its violation is 0."""
    if sign not in ("==", "<=", ">=") or (left.shape and sign != "=="):
        raise ReadingError(
            "conditional averages are compared by ==, or, if they are numbers, by <= or >=", at
        )
    larger, smaller = (right, left) if sign == ">=" else (left, right)
    excess = inert(sp.Add, larger.expr, inert(sp.Mul, sp.S.NegativeOne, smaller.expr))
    if sign != "==":
        violation = inert(sp.Max, excess, sp.S.Zero)
    elif left.shape:
        violation = op.Trace(op.MatrixProduct(op.Transpose(excess), excess))
    else:
        violation = inert(sp.Pow, excess, sp.Integer(2))
    return Shaped(inert(Expectation, violation)), "==", Shaped(sp.S.Zero)
