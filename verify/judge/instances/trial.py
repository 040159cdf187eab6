"""How a statement fares at one instance. Only the scalar comparison may say that it fails."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import sympy as sp
from flint import acb, fmpq

from derivata.verify.judge.enclose import NoValue, Undefined
from derivata.verify.judge.instances.instance import Instance
from derivata.verify.judge.instances.interpreter import SIGNS
from derivata.verify.judge.instances.numbers import (
    BITS,
    Number,
    Quantity,
    Term,
    as_ball,
    entries,
    is_exact,
    is_open,
    is_zero,
    to_sympy,
)
from derivata.verify.judge.search.comparison import Finding
from derivata.verify.judge.search.screening import compare_at
from derivata.verify.judge.work import SECOND, spend
from derivata.verify.language.statement import Statement

# `tied`: the sides of a strict inequality cannot be told apart. `disputed`: a failure was not confirmed.
Status = Literal["holds", "fails", "tied", "disputed", "undefined", "unknown"]

_AGREEMENT_BITS = BITS // 3
_WORST_FIRST = ("undefined", "fails", "disputed", "tied", "unknown", "holds")


@dataclass(frozen=True)
class Trial:
    """Of a relation between matrices, the status is that of the worst entry, which is at `place`."""

    instance: Instance
    status: Status
    slack: float = math.inf  # Of an inequality, relative to the size of its terms.
    place: tuple[int, ...] = ()
    finding: Finding | None = None
    note: str = ""
    is_exact: bool = False
    is_bounded: bool = True


def sides(instance: Instance) -> tuple[Quantity, Quantity]:
    """Both have one shape, even where a matrix is compared with a number."""
    statement = instance.problem.statement
    left, right = instance.scope.value(statement.left), instance.scope.value(statement.right)
    size = next((side.shape for side in (left, right) if isinstance(side, np.ndarray)), None)
    if size is None:
        return left, right
    left, right = (x if isinstance(x, np.ndarray) else np.full(size, x, object) for x in (left, right))
    return left, right


def try_instance(instance: Instance, units: float = SECOND // 2) -> Trial:
    """`units` is what the comparison of one entry may cost."""
    try:
        left, right = sides(instance)
    except NoValue as error:
        return Trial(instance, "undefined" if isinstance(error, Undefined) else "unknown", note=str(error))
    places = list(np.ndindex(left.shape)) if isinstance(left, np.ndarray) else [()]
    found = []
    for place, one, other in zip(places, entries(left), entries(right), strict=True):
        spend(10)
        found.append(trial := _entry(instance, one, other, place, units))
        if trial.status in ("fails", "undefined"):
            break
    worst = min(found, key=lambda trial: (_WORST_FIRST.index(trial.status), trial.slack))
    exact, bounded = all(trial.is_exact for trial in found), all(trial.is_bounded for trial in found)
    return replace(worst, is_exact=exact, is_bounded=bounded)


def _entry(instance: Instance, left: Number, right: Number, place: tuple[int, ...], units: float) -> Trial:
    relation = instance.problem.statement.relation
    if Term not in (type(left), type(right)):
        gap = left - right
        exact = is_exact(gap)
        ball = as_ball(gap)
        if not ball.is_finite():
            return Trial(instance, "unknown", note="the enclosures stay too wide")
        if is_zero(gap) or (not exact and ball.contains(0)):
            size = max(as_ball(left).abs_upper(), as_ball(right).abs_upper(), acb(1).abs_upper())
            if not ball.abs_upper() * 2**_AGREEMENT_BITS < size:
                return Trial(instance, "unknown", note="the enclosures stay too wide")
            if 0 in SIGNS[relation]:
                return Trial(instance, "holds", 0.0, place, is_exact=exact)
            if not exact:
                return Trial(instance, "tied", 0.0, place)
        elif ball.imag.is_zero() and (1 if ball.real > 0 else -1) in SIGNS[relation]:
            return Trial(instance, "holds", _slack(instance, ball, place), place, is_exact=exact)
    finding = compare_at(Statement(to_sympy(left), relation, to_sympy(right)), {}, units)
    status = finding.status
    if status == "tied" and 0 in SIGNS[relation]:
        status = "holds"
    elif status == "unknown" and Term not in (type(left), type(right)):
        status = "disputed"
    gap = finding.gap
    slack = (
        _slack(instance, gap, place) if gap is not None and gap.is_finite() and not gap.contains(0) else 0.0
    )
    return Trial(instance, status, slack, place, finding, finding.note, is_bounded=finding.rigorous)


def _slack(instance: Instance, gap: acb, place: tuple[int, ...]) -> float:
    """The gap over the sum of the sizes of the terms, which the scale of an instance does not change."""
    statement = instance.problem.statement
    terms = [
        term for side in (statement.left, statement.right) for term in sp.Add.make_args(side) if term != 0
    ]
    values = [instance.scope.value(term) for term in terms]
    numbers = [value[place] if isinstance(value, np.ndarray) else value for value in values]
    size = gap.abs_upper()
    if len(terms) > 1 and not any(map(is_open, numbers)):
        return float(size / sum((as_ball(number).abs_upper() for number in numbers), fmpq(0)))
    return float(size / (1 + size))
