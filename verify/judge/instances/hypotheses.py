"""The hypotheses at given sizes: one for each index that matters, and what each of them determines.

An equation with a bare symbol or term on one side defines it, and such an inequality bounds it. The rest
are left to `solving`. A recurrence is imposed over the indices that the claim reads, and from 0 unless a
hypothesis gives a first term.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product

import sympy as sp
from flint import acb, fmpq

from derivata.derivations.domain import Domain
from derivata.verify.judge.enclose import Undefined, Unsupported
from derivata.verify.judge.enclose.values import midpoint
from derivata.verify.judge.instances.instance import HORIZON, Instance, Rule
from derivata.verify.judge.instances.interpreter import SIGNS, Scope, Slot, sizes
from derivata.verify.judge.instances.numbers import ONE, Dual, Number, Quantity, as_ball, sign
from derivata.verify.judge.trees import dimensions, names, one_at_a_time, parts, shape
from derivata.verify.judge.work import spend
from derivata.verify.language import operators as op
from derivata.verify.language.sorts import parameters

_REACH = 3  # How far outside the indices that are read the index of a hypothesis may lie.
_MOST_CASES = 3000
_COUNTED = (sp.Sum, sp.Product, op.IndexedMax, op.IndexedMin, op.Tabulated)


@dataclass(frozen=True)
class Case:
    """A hypothesis, at particular values of its indices."""

    condition: sp.Basic
    indices: tuple[tuple[sp.Symbol, int], ...]
    reads: frozenset[Slot]

    def scope(self, instance: Instance) -> Scope:
        return _at(instance.scope, self.indices)


def _at(scope: Scope, indices: tuple[tuple[sp.Symbol, int], ...]) -> Scope:
    return scope.binding({(index, ()): fmpq(value) for index, value in indices}) if indices else scope


def _in_order(slots: frozenset[Slot] | set[Slot]) -> list[Slot]:
    return sorted(slots, key=lambda slot: (slot[0].name, slot[1]))


class Plan:
    """How to satisfy the hypotheses at the sizes of an instance, of which nothing else is read."""

    def __init__(self, sized: Instance) -> None:
        self._problem, self._sized = sized.problem, sized
        self.rules: dict[Slot, Rule] = {}
        self.defining: dict[Case, Slot] = {}
        self._needs: dict[Slot, set[Slot]] = {}
        self._bounds: dict[Slot, list[tuple[Case, int]]] = {}
        self.cases = self.cases_of(self._problem.hypotheses)
        for case in self.cases:
            if isinstance(case.condition, sp.Eq):
                self._define(case)
        for case in self.cases:
            if isinstance(case.condition, sp.Rel) and not isinstance(case.condition, sp.Eq | sp.Ne):
                self._bound(case)
        self.equations = [c for c in self.cases if isinstance(c.condition, sp.Eq) and c not in self.defining]
        self.not_linear: set[tuple] = set()  # What `solving` has learnt.

    def sources(self, slots: frozenset[Slot]) -> list[Slot]:
        """The freely chosen values on which these depend."""
        defined = set(self.defining.values())
        return _in_order({slot for slot in self._closure(slots) if slot not in defined})

    def _closure(self, slots: frozenset[Slot] | set[Slot]) -> set[Slot]:
        found, pending = set(slots), list(slots)
        while pending:
            fresh = self._needs.get(pending.pop(), set()) - found
            found |= fresh
            pending += fresh
        spend(len(found))
        return found

    def cases_of(self, hypotheses: list[sp.Basic]) -> list[Case]:
        scope, statement = self._sized.scope, self._problem.statement
        plain = [h for h in hypotheses if not isinstance(h, op.ForAll)]
        cases = [Case(h, (), frozenset(self._reads(h, scope))) for h in plain]
        general = [h for h in hypotheses if isinstance(h, op.ForAll)]
        if not general:
            return cases
        given = [k for case in cases for _, indices in case.reads for k in indices]
        read = [
            k for side in (statement.left, statement.right) for _, ks in self._reads(side, scope) for k in ks
        ]
        low, high = min(given + read, default=1), max(given + read, default=1)
        # A condition on x[n] may give a last term, but it does not say that the sequence starts there.
        starts = any(isinstance(x, sp.Indexed) and not all(map(names, x.args[1:])) for x in parts(*plain))
        low, high = low if starts else min(low, 0), high if given else high + 1
        if self._problem.has_tails:
            if any(map(_depends_on_index, general)):
                raise Unsupported("a hypothesis on infinitely many terms varies with the index")
            high = HORIZON
        entries = [part for part in parts(*general) if isinstance(part, op.Entry)]
        longest = max(
            (max(sizes(scope, *dimensions(entry.args[0], statement))) for entry in entries), default=0
        )
        span = range(min(low, 1) - _REACH, max(high, longest) + _REACH + 1)
        found = [case for hypothesis in general for case in self._each_index(hypothesis, span)]

        def indices(case: Case) -> list[int]:
            return [k for _, ks in case.reads for k in ks]

        # A sequence that is given in terms of others may need theirs from further out.
        explicit = [c for c in found if (head := self._head(c)) and all(low <= k <= high for k in head[1])]
        beyond = [k for case in explicit for k in indices(case)]
        low, high = min(low, *beyond, low), max(high, *beyond, high)
        return cases + [case for case in found if all(low <= k <= high for k in indices(case))]

    def _head(self, case: Case) -> Slot | None:
        """The term that stands alone on the left, if its sequence occurs nowhere else."""
        left = case.condition.args[0] if isinstance(case.condition, sp.Rel) else None
        if not self._problem.is_sequence(left):
            return None
        name, indices = slot = _at(self._sized.scope, case.indices).slot(left)
        return slot if all(other != name or at == indices for other, at in case.reads) else None

    def _each_index(self, hypothesis: op.ForAll, span: range) -> Iterator[Case]:
        letters, condition = hypothesis.args
        if len(span) ** len(letters) > _MOST_CASES:
            raise Unsupported("a hypothesis has too many cases")
        for values in product(span, repeat=len(letters)):
            indices = tuple(zip(letters, values, strict=True))
            try:
                reads = frozenset(self._reads(condition, _at(self._sized.scope, indices), set(letters)))
            except Undefined:
                continue  # An entry is out of range, or the index divides by zero.
            yield Case(condition, indices, reads)

    def _reads(self, expr: sp.Basic, scope: Scope, bound: set[sp.Symbol] | None = None) -> Iterator[Slot]:
        problem, bound = self._problem, bound or set()
        spend(4)
        if names(expr) <= bound.union(problem.integers):
            if bound and isinstance(expr, sp.Expr) and not expr.is_Atom:
                scope.value(expr)
            return
        if expr.is_Symbol:
            if expr in problem.sorts or (expr in problem.domains and expr not in problem.kept):
                yield expr, ()
                yield from (
                    (x, ())
                    for x in parameters(problem.sorts.get(expr, Domain()))
                    if x not in problem.integers
                )
        elif isinstance(expr, sp.Indexed):
            if problem.is_sequence(expr):
                name, indices = scope.slot(expr)
                near = problem.has_tails and len(indices) == 1
                yield name, (max(-HORIZON, min(HORIZON, indices[0])),) if near else indices
        elif isinstance(expr, _COUNTED):
            body, (index, *ends) = one_at_a_time(expr)
            far = 3 * HORIZON
            low, high = (int(sp.sign(end)) * far if end.is_infinite else scope.integer(end) for end in ends)
            for k in range(low, high + 1) if low <= high else range(high + 1, low):
                yield from self._reads(body, scope.where(index, fmpq(k)), bound | {index})
        else:
            if isinstance(expr, op.Entry) and names(sp.Tuple(*expr.args[1:])) <= bound.union(
                problem.integers
            ):
                limits = sizes(scope, *dimensions(expr.args[0], problem.statement))
                if not all(1 <= scope.integer(k) <= n for k, n in zip(expr.args[1:], limits, strict=True)):
                    raise Undefined("an index is out of range")
            for part in expr.args:
                yield from self._reads(part, scope, bound)

    def _bare_sides(self, case: Case) -> Iterator[tuple[Slot, int]]:
        """The slots that stand alone on a side and on which the other does not depend, the latest first."""
        scope, found = _at(self._sized.scope, case.indices), []
        letters = {index for index, _ in case.indices}
        for place, side in enumerate(case.condition.args):
            if side.is_Symbol or self._problem.is_sequence(side):
                slot, other = scope.slot(side), case.condition.args[1 - place]
                needs = set(self._reads(other, scope, letters))
                alike = (shape(side, self._problem.statement) is None) == (
                    shape(other, self._problem.statement) is None
                )
                if slot in case.reads and alike and slot not in self._closure(needs):
                    found.append((slot, place))
        yield from sorted(found, key=lambda pair: pair[0][1], reverse=True)

    def _define(self, case: Case) -> None:
        for slot, place in self._bare_sides(case):
            if slot not in self.rules and not getattr(self._problem.sort_of(slot[0]), "structure", None):
                self.rules[slot] = partial(_defined, case, 1 - place)
                self.defining[case], self._needs[slot] = slot, set(case.reads - {slot})
                return

    def _bound(self, case: Case) -> None:
        for slot, place in self._bare_sides(case):
            sort = self._problem.sort_of(slot[0])
            if (slot in self._bounds or slot not in self.rules) and getattr(sort, "kind", "") == "real":
                self._bounds.setdefault(slot, []).append((case, place))
                self._needs.setdefault(slot, set()).update(case.reads - {slot})
                self.rules[slot] = partial(_clipped, self._bounds[slot])
                return


def _depends_on_index(hypothesis: op.ForAll) -> bool:
    def outside_terms(expr: sp.Basic) -> bool:
        return not isinstance(expr, sp.Indexed) and (
            expr in hypothesis.args[0] or any(map(outside_terms, expr.args))
        )

    return outside_terms(hypothesis.args[1])


def _defined(case: Case, place: int, instance: Instance, drawn: Callable[[], Quantity]) -> Quantity:
    return case.scope(instance).value(case.condition.args[place])


def _clipped(bounds: list[tuple[Case, int]], instance: Instance, drawn: Callable[[], Number]) -> Number:
    """The value as drawn, or else on the bound that it passes; just inside, if it cannot lie on it."""
    value = drawn()
    for case, place in bounds:
        bound, relation = _defined(case, 1 - place, instance, drawn), case.condition.rel_op
        if Dual in (type(value), type(bound)):
            continue  # An equation is being solved. The bounds are checked afterwards.
        way = SIGNS[relation][0] + SIGNS[relation][-1]
        way = (1 if way > 0 else -1) * (-1 if place else 1)
        if type(bound) is fmpq and relation in ("<=", ">="):
            value = bound if way * (value - bound) < 0 else value
        elif way * sign(value - bound) <= 0:
            near = bound if type(bound) is fmpq else _short(as_ball(bound))
            value = near + way * (abs(near) or ONE) / 8 / (1 + abs(value - near).floor())
    return value


def _short(ball: acb) -> fmpq:
    if not ball.is_finite():
        raise Unsupported("a bound is not known well enough")
    centre = midpoint(ball.real)
    unit = fmpq(2) ** (int(centre.p).bit_length() - int(centre.q).bit_length() - 10)
    return (centre / unit).floor() * unit
