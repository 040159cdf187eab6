"""Read a sort: a vector, a matrix, a sequence or a function."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import cast

import sympy as sp

from derivata.derivations.domain import REAL, Domain
from derivata.verify.language.names import quoted, suggestion
from derivata.verify.language.sorts import (
    PROPERTIES,
    STRUCTURES,
    FunctionSort,
    MatrixSort,
    Property,
    SequenceSort,
    Sort,
    Structure,
)
from derivata.verify.language.tree import Node, ReadingError
from derivata.verify.reading import plain
from derivata.verify.reading.declarations import read_domain

_NOUN = re.compile(r"\b(vector|matrix|simplex|sequence|function)\b", re.IGNORECASE)
_STRUCTURE = re.compile(
    r"\b(positive[ _-]+(?:semi-?)?definite|symmetric|hermitian|orthogonal|unitary|diagonal|stochastic)\b",
    re.IGNORECASE,
)
_WORD = re.compile(r"[\s,]*(strongly[ -]convex|\w+)\s*")
_BOUNDS = ("lipschitz", "smooth", "strongly_convex")


def is_sort(text: str) -> bool:
    return bool(_NOUN.search(text))


@dataclass(frozen=True)
class SortReader:
    """Each part is read with spaces in place of the rest, so that offsets stay those of the whole."""

    size: Callable[[Node], sp.Expr]
    constant: Callable[[Node], sp.Expr]

    def read(self, text: str) -> Domain | Sort:
        noun = _NOUN.search(text)
        if noun is None:
            return read_domain(text)
        before, after = text[: noun.start()], _from(text, noun.end())
        if noun[1].lower() == "sequence":
            return self._sequence(before, after)
        items, rest = _arguments(after, noun[1])
        if noun[1].lower() == "function":
            return self._function(before, items, rest)
        if rest.strip():
            raise ReadingError(
                f"unexpected {quoted(rest.strip())}; it belongs before {noun[1]}", _start(rest)
            )
        return self._matrix(noun[1].lower(), before, items)

    def _value(self, text: str) -> Domain | MatrixSort:
        if not isinstance(sort := self.read(text), Domain | MatrixSort):
            raise ReadingError("expected a domain, a vector or a matrix", _start(text))
        return sort

    def _sequence(self, before: str, after: str) -> SequenceSort:
        if before.strip() and after.strip():
            raise ReadingError('the domain of the terms comes last, as in "sequence (0, 1)"', 0)
        text = after if after.strip() else before
        if is_sort(text) and isinstance(inner := self.read(text), SequenceSort):
            return replace(inner, indices=inner.indices + 1)
        return SequenceSort(self._value(text) if text.strip() else REAL)

    def _matrix(self, noun: str, before: str, items: list[str]) -> MatrixSort:
        if len(items) != 1 + (noun == "matrix"):
            form = "matrix(m, n)" if noun == "matrix" else f"{noun}(n)"
            raise ReadingError(f"this sort is written {form}", len(before))
        rows, columns = [self.size(plain.parse(item)) for item in items] + [sp.S.One] * (noun != "matrix")
        words = [
            re.sub("[ _-]+", " ", word.lower().replace("semi-", "semi"))
            for word in _STRUCTURE.findall(before)
        ]
        rest = _STRUCTURE.sub(lambda word: " " * len(word[0]), before)
        rest = "complex" if "unitary" in words or "hermitian" in words else rest
        try:
            entries = read_domain(rest) if rest.strip() else REAL
        except ReadingError as error:
            hint = suggestion(rest.strip(), STRUCTURES) or f"; a matrix may be {', '.join(STRUCTURES[:-1])}"
            cause = f"unknown kind of {noun} {quoted(rest.strip())}{hint}"
            raise ReadingError(
                cause if error.cause.startswith("unknown") else error.cause, _start(rest)
            ) from None
        structure = {"orthogonal" if word == "unitary" else word for word in words}
        if (square := sorted(structure - {"stochastic"})) and rows != columns:
            raise ReadingError(f"a {square[0]} matrix is square, not {rows} by {columns}", len(before))
        if noun == "simplex" and (structure or entries != REAL):
            raise ReadingError("a simplex is written simplex(n), with nothing before it", 0)
        structure |= {"simplex"} if noun == "simplex" else set()
        return MatrixSort(rows, columns, entries, cast(frozenset[Structure], frozenset(structure)))

    def _function(self, before: str, items: list[str], rest: str) -> FunctionSort:
        properties, bounds = set(), {}
        while word := _WORD.match(before):
            name, before = re.sub("[ -]", "_", word[1].lower()), _from(before, word.end())
            if name in _BOUNDS:
                (constant, *others), before = _arguments(before, name)
                if others:
                    raise ReadingError(f"{name} takes one constant", _start(others[0]))
                bounds[name] = self.constant(plain.parse(constant))
            elif name in PROPERTIES:
                properties.add(cast(Property, name))
            else:
                known = [*PROPERTIES, *_BOUNDS]
                hint = suggestion(name, known) or f"; a function may be {', '.join(known)}"
                raise ReadingError(f"unknown kind of function {quoted(word[1])}{hint}", word.start(1))
        arrow = re.match(r"\s*(->|→)", rest)
        for extra in (before, "" if arrow else rest):
            if extra.strip():
                raise ReadingError(f"unexpected {quoted(extra.strip())}", _start(extra))
        values = self._value(_from(rest, arrow.end())) if arrow else REAL
        if values != REAL and (properties or bounds or not isinstance(values, MatrixSort)):
            cause = (
                "a function has real values or, if nothing stands before it, those of a vector or a matrix"
            )
            raise ReadingError(cause, _start(rest))
        arguments = tuple(map(self._value, items))
        if {"increasing", "decreasing"} & properties and any(isinstance(x, MatrixSort) for x in arguments):
            raise ReadingError("only a function of numbers is increasing or decreasing", 0)
        return FunctionSort(arguments, frozenset(properties), values=values, **bounds)


def _from(text: str, start: int) -> str:
    return " " * start + text[start:]


def _start(text: str) -> int:
    return len(text) - len(text.lstrip())


def _arguments(text: str, name: str) -> tuple[list[str], str]:
    """The items of the brackets that a text opens with, and what follows them. [0, 1) is one item."""
    items, depth, start = [], 0, _start(text) + 1
    for place, sign in enumerate(text if text.lstrip().startswith("(") else ""):
        depth += (sign in "([") - (sign in ")]")
        if (sign == "," and depth == 1) or (sign in ")]" and depth == 0):
            items.append(_from(text[:place], start))
            start = place + 1
            if not items[-1].strip():
                break
            if depth == 0:
                return items, _from(text, start)
    example = {"matrix": "m, n", "function": "real", "vector": "n", "simplex": "n"}.get(name.lower(), "L")
    raise ReadingError(f"expected brackets, as in {name}({example})", _start(text))
