"""Domains and limits, as they are declared beside a formula."""

import re
from functools import lru_cache

import sympy as sp

from derivata.derivations.domain import COMPLEX, REAL, Domain, integers
from derivata.verify.language.names import quoted, suggestion
from derivata.verify.language.tree import Node, ReadingError
from derivata.verify.reading import plain
from derivata.verify.reading.constants import compare, real_constant
from derivata.verify.reading.resolve import Scope, value

_FIELDS = {"real": REAL, "complex": COMPLEX, "integer": integers()}
_FIELDS |= {"reals": REAL, "integers": integers(), "ℝ": REAL, "ℂ": COMPLEX, "ℤ": integers()}
_SIGNS = {"positive": "(0, oo)", "nonnegative": "[0, oo)", "negative": "(-oo, 0)", "nonpositive": "(-oo, 0]"}
_DOMAIN_FORMS = "a domain is real, complex, integer, an interval such as (0, 1], or integer [1, oo)"


@lru_cache(maxsize=1024)
def read_domain(text: str) -> Domain:
    """A domain such as `real`, `(0, pi/2]`, `integer [1, oo)` or `positive integer`."""
    start = len(re.split(r"[(\[]", text)[0])
    words, span = text[:start].lower().replace("non-", "non").split(), text[start:].rstrip()
    words = [word if word in _SIGNS or word in _FIELDS else word.upper() for word in words]
    for word in words:
        if word not in _SIGNS and word not in _FIELDS:
            hint = suggestion(word, [*_SIGNS, "real", "complex", "integer"]) or f"; {_DOMAIN_FORMS}"
            raise ReadingError(f"unknown domain {quoted(text.strip())}{hint}", 0)
    fields = [_FIELDS[word] for word in words if word in _FIELDS]
    spans = [_SIGNS[word] for word in words if word in _SIGNS] + ([" " * start + span] if span else [])
    if len(fields) > 1 or len(spans) > 1 or not (fields or spans) or (spans and fields == [COMPLEX]):
        raise ReadingError(_DOMAIN_FORMS, 0)
    if not spans:
        return fields[0]
    reals = _interval(spans[0], start if span else 0)
    return _whole_numbers(reals, start) if fields == [integers()] else reals


def _interval(text: str, start: int) -> Domain:
    if text[-1] not in ")]":
        raise ReadingError("an interval ends with ')' or ']'", len(text) - 1)
    ends = plain.parse(f"{text[:start]}({text[start + 1 : -1]})")
    if ends.kind != "tuple" or len(ends.args) != 2:
        raise ReadingError("an interval has two ends, with one comma between them", start)
    low, high = [_end(end) for end in ends.args]
    low_open, high_open = text[start] == "(" or low == -sp.oo, text[-1] == ")" or high == sp.oo
    order = compare(low, high)
    if order > 0 or (order == 0 and (low_open or high_open)):
        raise ReadingError(f"the domain {text.strip()} is empty", start)
    return Domain("real", low, high, low_open, high_open)


def _end(node: Node) -> sp.Expr:
    try:
        resolved = value(node, Scope(symbols=frozenset()))
    except ReadingError as error:
        if not error.cause.startswith("undeclared"):
            raise
        cause = "the ends of a domain are constants, such as 0, pi/2, E or oo; y > x goes under assume"
        raise ReadingError(cause, error.at) from None
    return real_constant(resolved)


def _whole_numbers(span: Domain, at: int) -> Domain:
    low = -_last_integer(-span.low, span.low_open)
    high = _last_integer(span.high, span.high_open)
    if low > high:
        raise ReadingError(f"the domain is empty: {span} holds no integer", at)
    return integers(low, high)


def _last_integer(end: sp.Expr, is_open: bool) -> sp.Expr:
    if end == sp.oo:
        return end
    nearest = sp.Integer(end if end.is_Rational else end.evalf(1_100)) + 1
    while compare(nearest, end) >= (0 if is_open else 1):
        nearest -= 1
    return nearest


def small_constant(node: Node) -> sp.Expr | None:
    """The value of a resolved tree, if it is a real constant that is cheap to find."""
    try:
        return real_constant(node)
    except ReadingError:
        return None


def read_limit(text: str, scope: Scope) -> tuple[str, Node, str]:
    """The symbol, the point and the side of a limit such as `x -> oo` or `x -> 0+`."""
    arrow = re.search("[-−–]+>|→|⟶", text)
    if arrow is None:
        raise ReadingError('a limit is written like "x -> oo" or "x -> 0+"', 0)
    variable = plain.parse(text[: arrow.start()])
    if variable.kind != "name" or value(variable, scope).kind != "symbol":
        raise ReadingError("expected a declared symbol before the arrow", variable.at)
    rest = text[arrow.end() :].rstrip().translate(str.maketrans("⁺⁻−", "+--"))
    side = rest[-1] if rest.endswith(("+", "-")) else "+-"
    if side != "+-":
        rest = rest[:-1].rstrip().removesuffix("^")
    point = value(plain.parse(" " * arrow.end() + rest), scope)
    if Node("symbol", variable.value) in point.walk():
        raise ReadingError(f"the point that {variable.value} approaches cannot hold it", point.at)
    return variable.value, point, side


def sides_within(domain: Domain, point: sp.Expr) -> str:
    """From which sides a point can be approached within a domain: "+-", "+", "-" or none."""
    if domain.kind == "complex":
        return "+-"
    if domain.kind == "integer" and point.is_finite:
        return ""
    low, high = compare(domain.low, point), compare(point, domain.high)
    return "+" * (low <= 0 and high < 0) + "-" * (low < 0 and high <= 0)
