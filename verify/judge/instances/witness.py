"""An instance as text that can be pasted into a claims file."""

from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
import sympy as sp
from flint import acb
from sympy.printing.str import StrPrinter

from derivata.verify.judge.enclose import show
from derivata.verify.judge.evidence import Witness
from derivata.verify.judge.instances.instance import HORIZON, Instance
from derivata.verify.judge.instances.interpreter import Slot, sizes
from derivata.verify.judge.instances.numbers import each_entry, entries, is_exact, to_sympy
from derivata.verify.judge.prove.rebuilding import rebuild
from derivata.verify.language.sorts import value_shape

_MOST_LISTED = 12


class _Printer(StrPrinter):
    def _print_Dummy(self, symbol: sp.Dummy) -> str:
        return str(symbol.name)


def _text(value: Any) -> str:
    if isinstance(value, np.ndarray):
        if value.size > _MOST_LISTED and len(texts := set(map(_text, value.flat))) == 1:
            return f"({texts.pop()})*ones{value.shape}"
        rows = ", ".join(f"[{', '.join(map(_text, row))}]" for row in value)
        return f"Matrix([{rows}])"
    if isinstance(value, acb):
        return show(value)
    return str(_Printer().doprint(value if isinstance(value, sp.Basic) else to_sympy(value)))


def _label(slot: Slot) -> str:
    name, indices = slot
    return f"{name}[{', '.join(map(str, indices))}]" if indices else str(name)


def _point(texts: dict[Slot, str]) -> dict[str, str]:
    """A long run of equal terms is shown as one."""
    point = {}
    for (name, count), group in groupby(texts, key=lambda slot: (slot[0], len(slot[1]))):
        slots = list(group)
        indices = [slot[1][0] for slot in slots] if count == 1 else []
        is_run = len(indices) > _MOST_LISTED and indices[-1] - indices[0] + 1 == len(indices)
        if is_run and len({texts[slot] for slot in slots}) == 1:
            point[f"{name}[i] for {indices[0]} <= i <= {indices[-1]}"] = texts[slots[0]]
        else:
            point |= {_label(slot): texts[slot] for slot in slots}
    return point


def _function(instance: Instance, name: sp.Symbol) -> tuple[str, str]:
    problem = instance.problem
    sort = problem.functions[name]
    constants = {x: to_sympy(instance.read((x, ()))) for x in problem.constants}
    formulas = [rebuild(formula, constants) for formula in instance.drawn((name, ()))]
    for (other, place), multiple in instance.choice.values.items():
        if other == name and place:
            formulas[place[0]] += to_sympy(multiple) * instance.free_terms(name)[place[1]]
    size = value_shape(sort)
    value = np.array(formulas, object).reshape(sizes(instance.scope, *size)) if size else formulas[0]
    return f"{name}({', '.join(map(instance.letter, range(len(sort.arguments))))})", _text(value)


def described(instance: Instance, witness: Witness) -> Witness:
    """The witness of a scalar statement, with the instance that led to it."""
    problem = instance.problem
    for name in problem.integers:
        instance.read((name, ()))
    functions = dict(_function(instance, name) for name in problem.functions)
    slots = [
        (name, indices)
        for name, indices in instance.known
        if name not in problem.kept.union(problem.random, problem.functions)
        and not (problem.has_tails and len(indices) == 1 and abs(indices[0]) > HORIZON)
    ]
    # Terms that the hypotheses determine past those that matter are left out.
    needed = Instance(problem, instance.choice, instance.rules)
    needed.scope.value(problem.statement.left), needed.scope.value(problem.statement.right)
    slots = [slot for slot in slots if not slot[1] or slot in needed.known or slot in instance.choice.values]
    if sum(slot in instance.rules for slot in slots) > _MOST_LISTED:  # A long recurrence gives them all.
        derived = [slot for slot in slots if slot[1] and slot not in instance.choice.values]
        middle = set(sorted(derived, key=lambda slot: slot[1])[3:-3])
        slots = [slot for slot in slots if slot not in middle]
    slots.sort(key=lambda slot: (slot[0] not in problem.integers, slot[0].name, slot[1]))
    point = _point({slot: _text(instance.known[slot]) for slot in slots})
    for name in dict.fromkeys(name for name, indices in slots if problem.has_tails and len(indices) == 1):
        ratio = instance.ratio(name)
        for way in (1, -1):
            if (name, (way * HORIZON,)) in instance.known:
                power = f"{'-' * (way < 0)}i - {HORIZON}"
                last = f"{name}[{way * HORIZON}]" + (f"*({ratio})**({power})" if ratio != 1 else "")
                point[f"{name}[i] for i {'>' if way > 0 else '<'} {way * HORIZON}"] = last if ratio else "0"
    values = {
        sp.IndexedBase(name.name)[indices] if indices else name: _exact(instance.known[name, indices])
        for name, indices in slots
        if not any(isinstance(entry, acb) for entry in entries(instance.known[name, indices]))  # No pickle.
    }
    return replace(witness, point=point | functions | witness.point, values=values | _values(witness))


def _values(witness: Witness) -> dict[Any, Any]:
    return dict(vars(witness)["values"])


def _exact(value: Any) -> sp.Basic:
    found = each_entry(to_sympy, value)
    return sp.ImmutableMatrix(found.tolist()) if isinstance(found, np.ndarray) else found


def with_entry(witness: Witness, left: Any, right: Any, place: tuple[int, ...]) -> Witness:
    """Small exact matrices are shown whole. The entry that fails is named in any case."""
    if not place or left.size == 1:
        return witness
    entry = f"[{place[0] + 1}]" if left.shape[1] == 1 else f"[{place[0] + 1}, {place[1] + 1}]"
    note = f"these are the entries {entry}"
    if left.size <= 9 and all(map(is_exact, entries(left) + entries(right))):
        witness = replace(witness, left=_text(left), right=_text(right), values=_values(witness))
        note = f"it fails in the entry {entry}"
    return replace(
        witness, diagnosis="; ".join(filter(None, (note, witness.diagnosis))), values=_values(witness)
    )
