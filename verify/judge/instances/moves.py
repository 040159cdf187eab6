"""Changes to one value of an instance: random steps to climb with, and simplifications to shrink with."""

import random
from collections.abc import Iterator
from typing import Any

import numpy as np
import sympy as sp
from flint import fmpq

from derivata.derivations.domain import Domain
from derivata.verify.judge.instances import linear_algebra as la
from derivata.verify.judge.instances.instance import Choice, Instance
from derivata.verify.judge.instances.interpreter import Slot
from derivata.verify.judge.instances.matrices import STYLES, Sampler, small_values
from derivata.verify.judge.instances.membership import belongs, directions, is_hermitian
from derivata.verify.judge.instances.numbers import (
    ONE,
    ZERO,
    Gaussian,
    each_entry,
    entries,
    gaussian,
    is_exact,
)
from derivata.verify.judge.trees import entry_domain

_PLAIN = [ZERO, ONE, -ONE, fmpq(2), fmpq(1, 2)]
_OTHER_DRAWS = 12


def free_slots(instance: Instance) -> list[Slot]:
    problem = instance.problem
    return [
        (name, indices)
        for name, indices in instance.choice.values
        if name not in problem.integers and not (indices and name in problem.functions)
    ]


def _with(instance: Instance, slot: Slot, value: Any) -> Choice:
    """What was added to a function for the hypotheses' sake is dropped, to be solved for afresh."""
    choice = instance.choice.changed({slot: value})
    for name, indices in instance.choice.values:
        if indices and name in instance.problem.functions:
            del choice.values[name, indices]
    return choice


def neighbour(instance: Instance, generator: random.Random, scale: int) -> Choice | None:
    """A random change, of relative size about 2**-scale or else a jump."""
    slots = free_slots(instance)
    if not slots:
        return None
    slot, kind = generator.choice(slots), generator.random()
    sampler = Sampler(generator, generator.choice(("small", "generic", "wild")))
    if slot[0] in instance.problem.functions or kind < 0.08:
        return _with(instance, slot, instance.draw(slot, sampler, generator.choice(["", *STYLES])))
    sort, value = instance.problem.sort_of(slot[0]), instance.known.get(slot, instance.drawn(slot))
    if not all(map(is_exact, entries(value))):
        return None
    step = fmpq(generator.choice((-3, -2, -1, 1, 2, 3)), 2 ** (scale + 1))
    if kind < 0.16:
        # Inequalities are often tight where two things are alike.
        alike = [
            instance.drawn(other) for other in slots if np.shape(instance.drawn(other)) == np.shape(value)
        ]
        other = generator.choice(alike)
        value = value if isinstance(other, tuple) else (value + other * 3) / 4
    elif kind < 0.36:
        value = value * generator.choice((1 + step, 1 + step, fmpq(1, 4), fmpq(4), -ONE))
    elif changes := list(directions(sort, value)):
        change = generator.choice(changes)
        moved = [size for size, unit in zip(entries(value), entries(change), strict=True) if unit != 0]
        sizes = [_magnitude(generator.choice(moved)), max(map(_magnitude, entries(value)))]
        value = value + change * (step * (generator.choice(sizes) or ONE))
    else:
        value = la.product(value, sampler.reflection(entry_domain(sort), value.shape[1]))
    return _with(instance, slot, value) if belongs(value, sort) else None


def _magnitude(number: Any) -> fmpq:
    """A power of two near the size of a number, so that steps keep the numbers short."""
    size = abs(number.real) + abs(number.imag) if type(number) is Gaussian else abs(number)
    return fmpq(2) ** (int(size.p).bit_length() - int(size.q).bit_length()) if size else ZERO


def length(value: Any) -> int:
    """How long a value is to write."""
    if isinstance(value, tuple):
        return sum(1 for formula in value for _ in sp.preorder_traversal(formula))
    parts = [part for x in entries(value) for part in ((x.real, x.imag) if type(x) is Gaussian else (x,))]
    return sum(
        abs(int(x.p)).bit_length() + 2 * (int(x.q) - 1).bit_length() + (x < 0) if type(x) is fmpq else 100
        for x in parts
    )


def _rounded(number: Any, denominator: int) -> Any:
    if type(number) is Gaussian:
        return gaussian(_rounded(number.real, denominator), _rounded(number.imag, denominator))
    return fmpq((number * denominator + fmpq(1, 2)).floor(), denominator) if type(number) is fmpq else number


def simplifications(instance: Instance, slot: Slot, generator: random.Random) -> Iterator[Choice]:
    """Choices with a shorter value in one slot, the shortest first."""
    value, sampler = instance.drawn(slot), Sampler(generator, "small")
    if slot[0] in instance.problem.functions:
        found = list(dict.fromkeys(instance.draw(slot, sampler) for _ in range(_OTHER_DRAWS)))
    else:
        sort = instance.problem.sort_of(slot[0])
        found = [each_entry(lambda x, k=k: _rounded(x, k), value) for k in (1, 2, 4, 10, 100, 1000, 10**5)]  # type: ignore[misc]
        if isinstance(sort, Domain):
            found += small_values(sort)
        else:
            found += [*_entry_changes(value, is_hermitian(sort)), la.filled(*value.shape)]
            found += [la.identity(len(value))] * (len(value) == value.shape[1])
            found += [instance.draw(slot, sampler) for _ in range(_OTHER_DRAWS if sort.structure else 2)]
        found = [each for each in found if length(each) < length(value) and belongs(each, sort)]
    for each in sorted(found, key=length):
        if length(each) < length(value):
            yield _with(instance, slot, each)


def _entry_changes(matrix: np.ndarray, mirrored: bool) -> Iterator[np.ndarray]:
    for place in np.ndindex(matrix.shape) if matrix.size <= 25 else ():
        for number in dict.fromkeys([*_PLAIN, _rounded(matrix[place], 1), _rounded(matrix[place], 10)]):
            if length(number) < length(matrix[place]):
                other = matrix.copy()
                other[place] = number
                if mirrored:
                    other[place[::-1]] = number
                yield other
