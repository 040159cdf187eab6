"""Conditions on terms. They are calls too, so that substitution treats them like any other term.

`Positive` and `Nonnegative` say that their term is real as well.
"""

from typing import TypeAlias

import sympy as sp

from derivata.verify.judge.prove.terms.calls import F, Term, head

Condition: TypeAlias = Term

Positive, Nonnegative, Zero, Nonzero = F.Positive, F.Nonnegative, F.Zero, F.Nonzero
TRUE, FALSE = F.All(), F.Any()
ORDERS = ("Positive", "Nonnegative")
RELATIONS = (*ORDERS, "Zero", "Nonzero")


def every(*parts: Condition) -> Condition:
    return _joined("All", parts, FALSE)


def some(*parts: Condition) -> Condition:
    return _joined("Any", parts, TRUE)


def _joined(name: str, parts: tuple[Condition, ...], absorbing: Condition) -> Condition:
    flat = dict.fromkeys(each for part in parts for each in (part.args if head(part) == name else [part]))
    if absorbing in flat:
        return absorbing
    return next(iter(flat)) if len(flat) == 1 else getattr(F, name)(*flat)


def negation(condition: Condition) -> Condition:
    """The opposite, at points where the terms have values and those that are ordered are real."""
    match head(condition):
        case "All":
            return some(*map(negation, condition.args))
        case "Any":
            return every(*map(negation, condition.args))
        case "Positive":
            return Nonnegative(-condition.args[0])
        case "Nonnegative":
            return Positive(-condition.args[0])
        case "Zero":
            return Nonzero(*condition.args)
    return Zero(*condition.args)


def implies(premise: Condition, conclusion: Condition) -> Condition:
    return some(negation(premise), conclusion)


def relations(condition: Condition) -> list[Condition]:
    if head(condition) in RELATIONS:
        return [condition]
    return [each for part in condition.args for each in relations(part)]


def compared(left: Term, relation: str, right: Term) -> Condition:
    kind = {"==": Zero, "!=": Nonzero, "<": Positive, ">": Positive}.get(relation, Nonnegative)
    return kind(right - left if relation[0] == "<" else left - right)


def of_number(name: str, number: sp.Rational) -> bool:
    """Whether the relation of that name holds of a rational number."""
    p = number.p
    return {"Positive": p > 0, "Nonnegative": p >= 0, "Zero": p == 0, "Nonzero": p != 0}[name]
