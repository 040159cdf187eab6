"""An instance: a value for every size, number, matrix, term and function that a statement reads."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp
from flint import fmpq

from derivata.derivations.domain import Domain
from derivata.verify.judge.enclose import Undefined, Unsupported
from derivata.verify.judge.instances.arithmetic import HALF, Arithmetic, shortened
from derivata.verify.judge.instances.calculus import RULES
from derivata.verify.judge.instances.functions import Variable, draw_formula, free_terms
from derivata.verify.judge.instances.interpreter import Scope, Slot, sizes
from derivata.verify.judge.instances.matrices import Sampler
from derivata.verify.judge.instances.membership import belongs
from derivata.verify.judge.instances.numbers import (
    ONE,
    ZERO,
    Quantity,
    Term,
    array,
    each_entry,
    entries,
    from_sympy,
    is_open,
    is_zero,
    to_sympy,
)
from derivata.verify.judge.instances.problem import Problem
from derivata.verify.judge.trees import shape
from derivata.verify.language.laws import Law, components, shape_of
from derivata.verify.language.sorts import MatrixSort, value_shape

HORIZON = 3  # Under an infinite sum, the terms past this index are geometric.
_LETTERS = "uvwpqrs"
_DEEPEST = 16

# How a value follows from the hypotheses. It is given the instance, and a way to get the value as drawn.
Rule = Callable[["Instance", Callable[[], Quantity]], Quantity]


@dataclass(frozen=True)
class Choice:
    """What is chosen freely. Values are drawn as they are first read, and then stay.

    A function's slot holds its formulas, one for each entry of its values. Its slot with the indices
    (entry, k) holds the multiple of its kth free term, which is 0 unless a hypothesis needs it.
    """

    values: dict[Slot, Any]
    sampler: Sampler
    styles: Mapping[sp.Symbol, str] = field(default_factory=dict)
    ratio: fmpq = ZERO  # Of the far terms of sequences.

    def changed(self, values: Mapping[Slot, Any]) -> "Choice":
        return replace(self, values=self.values | dict(values))


@lru_cache(maxsize=1000)
def _parameter(name: str) -> sp.Symbol:
    return sp.Dummy(name)


class _NeededFirst(Exception):
    def __init__(self, slot: Slot) -> None:
        self.slot = slot


class Instance:
    """The values of a `Choice`, and of what the `rules` derive from it."""

    def __init__(
        self, problem: Problem, choice: Choice, rules: Mapping[Slot, Rule], symbolic: bool = False
    ) -> None:
        self.problem, self.choice, self.rules = problem, choice, rules
        self.scope = Scope(self, Arithmetic(symbolic or problem.is_symbolic), RULES)
        self.known: dict[Slot, Quantity] = {}
        self.laws: dict[sp.Basic, Law] = {}  # Of the scalar random variables that have been read.
        self._depth = 0  # Of the reads that wait for one another.

    def read(self, slot: Slot) -> Quantity:
        """A long recurrence is unrolled in stretches, earliest first, to keep within Python's stack."""
        if slot in self.known:
            return self.known[slot]
        if self._depth > _DEEPEST:
            raise _NeededFirst(slot)
        pending = [slot]
        while pending:
            self._depth += 1
            try:
                self.known[pending[-1]] = self._find(pending[-1])
                pending.pop()
            except _NeededFirst as needed:
                if self._depth > 1:
                    raise
                if needed.slot in pending:
                    raise Unsupported("the hypotheses define a term by itself") from None
                pending.append(needed.slot)
            finally:
                self._depth -= 1
        return self.known[slot]

    def _find(self, slot: Slot) -> Quantity:
        name, indices = slot
        problem = self.problem
        if name in problem.random:
            return self._random(name, indices)
        if name in problem.kept:
            return Term(name)
        if name not in problem.domains and name not in problem.sorts:
            raise Unsupported(f"{name} has no domain")
        if problem.has_tails and len(indices) == 1 and abs(indices[0]) > HORIZON:
            last = self.read((name, (HORIZON if indices[0] > 0 else -HORIZON,)))
            return last * self.ratio(name) ** (abs(indices[0]) - HORIZON)
        if slot not in self.rules:
            return self.drawn(slot)
        value = each_entry(shortened, self.rules[slot](self, lambda: self.drawn(slot)))
        if not belongs(value, problem.sort_of(name)):
            raise Undefined(f"the hypotheses put {name} outside its domain")
        return value

    def drawn(self, slot: Slot) -> Any:
        values, (name, indices) = self.choice.values, slot
        if slot not in values:
            style = self.choice.styles.get(name, "")
            is_constant = indices and style == "constant" and name not in self.problem.functions
            earlier = (value for (other, _), value in values.items() if other == name)
            same = next(earlier, None) if is_constant else None
            values[slot] = self.draw(slot, self.choice.sampler, style) if same is None else same
        return values[slot]

    def draw(self, slot: Slot, sampler: Sampler, style: str = "") -> Any:
        name, indices = slot
        sort = self.problem.sort_of(name)
        size = None if isinstance(sort, Domain) else sizes(self.scope, sort.rows, sort.columns)
        if name in self.problem.functions:
            if indices:
                return ZERO
            family = (self.problem.functions[name], self.variables(name), sampler.generator, sampler.spread)
            count = size[0] * size[1] if size else 1
            return tuple(draw_formula(*family, self.problem.needs_decay) for _ in range(count))
        if isinstance(sort, Domain):
            sparse = style == "one entry" and sampler.generator.random() < 0.7 and belongs(ZERO, sort)
            return ZERO if sparse else sampler.number(sort)
        assert size is not None
        return sampler.matrix(sort, size[0], size[1], style)

    def ratio(self, name: sp.Symbol) -> fmpq:
        """Of the far terms of a sequence: the one that was chosen, unless they would leave their domain."""
        sort = self.problem.sort_of(name)
        domain = sort.entries if isinstance(sort, MatrixSort) else sort
        if getattr(sort, "structure", None) or domain.low > 0 or domain.high < 0 or domain.kind == "integer":
            return (
                self.choice.ratio
                if not self.choice.ratio and isinstance(sort, Domain) and belongs(ZERO, sort)
                else ONE
            )
        return self.choice.ratio or (ZERO if belongs(ZERO, domain) else HALF)

    def read_far(self, name: sp.Symbol, index: sp.Expr, starts: Mapping[sp.Symbol, sp.Expr]) -> Quantity:
        """A term whose index holds the variables of infinite sums."""
        if name in self.problem.random and shape_of(self._law(name), self._shape) is None:
            self.laws[self.problem.random[name]] = self._expanded(self._law(name))
            return Term(sp.IndexedBase(name.name)[index])
        symbols = index.free_symbols
        if self.problem.has_tails and symbols <= set(starts):
            first = index.xreplace(starts)
            way = sp.sign(first) if first.is_Integer and abs(first) >= HORIZON else 0
            if way and all((way * index.diff(k) * sp.sign(starts[k])).is_positive for k in symbols):
                last, ratio = self.read((name, (int(way) * HORIZON,))), self.ratio(name)
                factor = Term(to_sympy(ratio) ** (way * index - HORIZON)) if ratio == HALF else ratio
                if ratio or abs(first) > HORIZON:
                    return each_entry(lambda entry: entry * factor, last)
        raise Unsupported(f"the index of {name} is not a plain number")

    def variables(self, name: sp.Symbol) -> list[Variable]:
        """The entries of a function's arguments, in order."""
        found = []
        for place, sort in enumerate(self.problem.functions[name].arguments):
            letter = self.letter(place)
            if isinstance(sort, Domain):
                found.append((_parameter(letter), sort))
                continue
            rows, columns = sizes(self.scope, sort.rows, sort.columns)
            for i, j in np.ndindex(rows, columns):
                entry = f"{i + 1}" if sort.columns == 1 else f"{i + 1}, {j + 1}"
                found.append((_parameter(f"{letter}[{entry}]"), sort.entries))
        return found

    def letter(self, place: int) -> str:
        """A name for a function's argument that no function, sequence or constant of a class has."""
        taken = self.problem.constants.union(self.problem.sorts)
        unused = [letter for letter in _LETTERS if sp.Symbol(letter) not in taken]
        return unused[place] if place < len(unused) else f"u{place}"

    def free_terms(self, name: sp.Symbol) -> list[sp.Expr]:
        return _free_terms(
            self.problem.functions[name], tuple(self.variables(name)), self.problem.needs_decay
        )

    def apply(self, name: sp.Symbol, arguments: list[Quantity]) -> Quantity:
        sort = self.problem.functions[name]
        for argument, domain in zip(arguments, sort.arguments, strict=True):
            if not any(map(is_open, entries(argument))) and not belongs(argument, domain):
                raise Undefined(f"an argument of {name} is outside its domain")
        formulas = self.known[name, ()] = self.drawn((name, ()))
        numbers = [number for argument in arguments for number in entries(argument)]
        pairs = zip(self.variables(name), numbers, strict=True)
        scope = self.scope.binding({(x, ()): number for (x, _), number in pairs})
        found = [scope.value(formula) for formula in formulas]
        for (other, indices), multiple in self.choice.values.items():
            if other == name and indices and not is_zero(multiple):
                found[indices[0]] += multiple * scope.value(self.free_terms(name)[indices[1]])
        size = value_shape(sort)
        return array(found).reshape(sizes(self.scope, *size)) if size else found[0]

    def is_complex(self, name: sp.Symbol) -> bool:
        declared = self.problem.statement.domains.get(name) or (
            name in self.problem.sorts and self.problem.sort_of(name)
        )
        return getattr(getattr(declared, "entries", declared), "kind", "") == "complex"

    def shape(self, expr: sp.Expr, scope: Scope) -> list[int] | None:
        found = self._shape(expr)
        return found and sizes(scope, *found)

    def _shape(self, expr: sp.Expr) -> Any:
        return shape(expr, self.problem.statement)

    def _law(self, name: sp.Symbol) -> Law:
        return self.problem.statement.random[self.problem.random[name]]

    def _expanded(self, law: Law) -> Law:
        return replace(law, parameters=tuple(map(self.expand, law.parameters)))

    def expand(self, tree: sp.Basic) -> sp.Basic:
        """A tree in scalars: an expression, or a matrix of them."""
        if isinstance(tree, sp.Tuple):
            return sp.Tuple(*map(self.expand, tree))
        value = each_entry(to_sympy, self.scope.value(tree))
        return sp.ImmutableMatrix(value.tolist()) if isinstance(value, np.ndarray) else value

    def _random(self, name: sp.Symbol, indices: tuple[int, ...]) -> Quantity:
        key, law = self.problem.random[name], self._law(name)
        size, law = shape_of(law, self._shape), self._expanded(law)
        if size is None:
            self.laws[key] = law
            return Term(sp.IndexedBase(name.name)[indices] if indices else name)
        column, laws = components(key, law, sizes(self.scope, *size)[0], law.parameters)
        if any(entry.has(sp.nan) for entry in column):
            raise Undefined(f"the covariance of {name} is not semidefinite")
        self.laws |= laws
        terms = {sp.Symbol(base.name): base[indices] for base in laws} if indices else {}
        return array([[from_sympy(entry.xreplace(terms))] for entry in column])


_free_terms = lru_cache(maxsize=200)(free_terms)
