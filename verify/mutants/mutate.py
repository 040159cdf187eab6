"""Small changes to a formula."""

from collections.abc import Iterator
from dataclasses import dataclass

import sympy as sp

NUDGE = 1 + sp.Rational(1, 10**6)


@dataclass(frozen=True)
class Mutant:
    """A changed expression, and what was changed."""

    change: str
    expr: sp.Expr


def mutants(expr: sp.Expr) -> list[Mutant]:
    """Each term with its sign flipped and with its coefficient nudged, and each exponent raised by one.

    The terms are the whole formula, a matrix's entries, the terms of every sum and the arguments of exp, log
    and Lambert W. A part that occurs several times changes everywhere at once, as in a derivation.
    """
    changes: dict[sp.Basic, str] = {}
    for part, changed, change in _changes(expr):
        changes.setdefault(expr.xreplace({part: changed}), change)
    for index, entry in enumerate(expr if isinstance(expr, sp.MatrixBase) else [expr]):
        for changed, change in _scalings(entry):
            changes.setdefault(_with_entry(expr, index, changed), change)
    return [Mutant(change, mutated) for mutated, change in changes.items() if mutated != expr]


def _changes(expr: sp.Basic) -> Iterator[tuple[sp.Basic, sp.Basic, str]]:
    for part in dict.fromkeys(sp.preorder_traversal(expr)):
        if isinstance(part, sp.Pow):
            yield part, part.base ** (part.exp + 1), f"exponent of {part}"
        elif isinstance(part, sp.Add | sp.exp | sp.log | sp.LambertW):
            # Other functions' arguments may be orders or indices, which a nudge makes meaningless.
            for index, term in enumerate(part.args if part.is_Add else part.args[:1]):
                for changed, change in _scalings(term):
                    arguments = (*part.args[:index], changed, *part.args[index + 1 :])
                    yield part, part.func(*arguments), f"{change} in {part}"


def _scalings(term: sp.Expr) -> Iterator[tuple[sp.Expr, str]]:
    yield -term, f"sign of {term}"
    yield NUDGE * term, f"coefficient of {term}"


def _with_entry(expr: sp.Expr, index: int, entry: sp.Expr) -> sp.Expr:
    if not isinstance(expr, sp.MatrixBase):
        return entry
    return sp.ImmutableMatrix(*expr.shape, [entry if i == index else old for i, old in enumerate(expr)])
