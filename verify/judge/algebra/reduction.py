"""Reduce a goal to its normal form under its hypotheses, and what is left to the scalar provers."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import sympy as sp

from derivata.verify.judge.algebra import function_facts, norm_facts, sum_facts
from derivata.verify.judge.algebra.goal import Goal
from derivata.verify.judge.algebra.instantiation import cases, definitions, explicit
from derivata.verify.judge.algebra.invariants import squared_norm
from derivata.verify.judge.algebra.normal_form import ring_of
from derivata.verify.judge.algebra.rewriting import Rewriting
from derivata.verify.judge.algebra.ring import Form, Ring
from derivata.verify.judge.algebra.scalars import Stuck, finite, key, tidy
from derivata.verify.judge.algebra.words import Polynomial
from derivata.verify.judge.context import Context
from derivata.verify.judge.prove.provers import prove
from derivata.verify.judge.trees import make, names, parts
from derivata.verify.judge.work import SECOND, Budget
from derivata.verify.language import operators as op
from derivata.verify.language.laws import within
from derivata.verify.language.statement import Relation, Statement

_QUICK = Context("quick")


def _gap(ring: Ring, left: sp.Basic, right: sp.Basic) -> Form:
    """left - right, as a number unless it is a matrix of more than one entry."""
    one, other = ring.form(left), ring.form(right)
    large = [x for x in (one, other) if isinstance(x, Polynomial) and (x.rows, x.columns) != (1, 1)]
    if not large:
        return ring.scalar(left) - ring.scalar(right)
    if len(large) == 2:
        return one - other
    if 0 not in (one, other):
        raise Stuck("a matrix is compared with a number")
    return one if other == 0 else other.times(sp.S.NegativeOne)


class Reduction:
    """`gap` is the greater side less the other, in the normal form of `ring`."""

    def __init__(self, goal: Goal) -> None:
        self.goal, self.is_identity = goal, goal.relation == "=="
        sides = (goal.right, goal.left) if goal.relation[0] == "<" else (goal.left, goal.right)
        self.relation: Relation = "==" if self.is_identity else ">=" if "=" in goal.relation else ">"
        general = explicit(goal)
        self.ring = ring = ring_of(goal, general)
        self.gap = _gap(ring, *sides)
        self.equations: list[Polynomial] = []
        self.conditions: list[sp.Basic] = []
        if self.is_trivial():
            return
        conditions = [each for each in goal.hypotheses if not isinstance(each, op.ForAll)]
        for term in parts(*conditions):
            if isinstance(term, sp.Indexed | op.Entry) and names(term) <= {*goal.domains, *goal.sorts}:
                ring.form(term)
        conditions += cases(ring)
        defined = definitions(ring, [each for each in conditions if isinstance(each, sp.Eq)])
        for name, value in defined.values():
            # A defined term must still lie in its domain.
            atom = ring.form(name)
            domain = ring.domains.get(atom) if isinstance(atom, sp.Symbol) else None
            conditions += within(value, domain) if domain and domain.kind != "complex" else []
        if defined:
            self.ring = ring_of(goal, general | dict(defined.values()))
            self.gap = _gap(self.ring, *sides)
        for condition in conditions:
            try:
                self._assume(condition) if condition not in defined else None
            except Stuck:
                continue

    def is_trivial(self) -> bool:
        return self.relation != ">" and (
            not self.gap.terms if isinstance(self.gap, Polynomial) else tidy(self.gap) == 0
        )

    def _assume(self, condition: sp.Basic) -> None:
        if not isinstance(condition, sp.Rel):
            self.conditions.append(self.ring.scalar(condition))
        elif not isinstance(gap := _gap(self.ring, *condition.args), Polynomial):
            self.conditions.append(make(type(condition), finite(gap), sp.S.Zero))
        elif isinstance(condition, sp.Eq):
            self.equations.append(gap)
        elif isinstance(condition, sp.Ne):
            self.ring.nonzero.add(size := squared_norm(self.ring, gap))
            self.conditions.append(make(sp.Gt, size, sp.S.Zero))

    @cached_property
    def rewriting(self) -> Rewriting:
        return Rewriting(self.ring, self.equations)

    def holds(self) -> bool:
        """Whether the goal is shown to hold."""
        if self.is_trivial():
            return True
        if not isinstance(self.gap, Polynomial):
            self.rewriting.complete()
            return self._closes(self.gap)
        if not self.is_identity:
            return False
        self.rewriting.complete(self.gap)
        residues = []
        for residue in self.rewriting.cleared(self.gap):
            if not residue.terms:
                return True
            residues.append(residue)
        return all(map(self._closes, min(residues, key=lambda each: len(each.terms)).terms.values()))

    def atoms(self, *exprs: sp.Basic) -> list[sp.Symbol]:
        symbols = frozenset().union(*(expr.free_symbols for expr in exprs))
        return [atom for atom in self.ring.sources if atom in symbols]

    def _rewritten(self, exprs: list[sp.Basic]) -> tuple[dict[sp.Symbol, sp.Expr], list[sp.Expr]]:
        """What the rules make of the traces in these, and the differences where they make several things."""
        ring, rewriting = self.ring, self.rewriting
        values: dict[sp.Symbol, sp.Expr] = {}
        zeros: list[sp.Expr] = []
        pending = self.atoms(*exprs) if rewriting.rules else []
        for atom in pending:
            word = ring.details[atom]
            if not (isinstance(ring.sources[atom], op.Trace) and word):
                continue
            words = [word, *ring.mirrored(word)]
            turns = [w[k:] + w[:k] for w in words if w for k in range(1 if w[0].rows == 1 else len(w))]
            images = [ring.trace(rewriting.reduced(step)) for w in turns for step in rewriting.steps_from(w)]
            for image in dict.fromkeys(images):
                image = image.xreplace(values)
                if atom in values or image.has(atom):
                    zeros.append(atom - image)
                else:
                    values = {x: each.xreplace({atom: image}) for x, each in values.items()} | {atom: image}
                pending += [x for x in self.atoms(image) if x not in pending]
        return values, zeros

    def _closes(self, gap: sp.Expr) -> bool:
        """Whether a scalar is zero, or positive as the relation asks, by more and more facts."""
        facts = [*self.conditions, *(make(sp.Eq, zero, sp.S.Zero) for zero in self.rewriting.numbers)]
        for more in self._facts(gap):
            facts += more
            if (statement := self._statement(gap, facts)) is None:
                return True
            with Budget(SECOND):
                if prove(statement, _QUICK):
                    return True
        return False

    def _statement(self, gap: sp.Expr, facts: list[sp.Basic]) -> Statement | None:
        """None if nothing is left to prove."""
        ring = self.ring
        exact = list(norm_facts.identities(ring, self.atoms(gap, *facts)))
        values, zeros = self._rewritten([gap, *facts, *exact])
        facts = [*facts, *(make(sp.Eq, zero, sp.S.Zero) for zero in (*exact, *zeros))]
        pending = list(values.items())
        while pending or (pending := self._eliminations(facts)):
            atom, value = pending.pop()
            if ring.domains[atom].kind == "real":
                facts += within(atom, ring.domains[atom])
            gap, facts = finite(gap.xreplace({atom: value})), [_replaced(fact, atom, value) for fact in facts]
        if self.relation != ">" and tidy(gap) == 0:
            return None
        facts = [fact for fact in dict.fromkeys(facts) if fact.free_symbols and not _is_plain(fact)]
        symbols = sorted(sp.Tuple(gap, *facts).free_symbols, key=key)
        return Statement(
            gap, self.relation, sp.S.Zero, {x: ring.domain(x) for x in symbols}, hypotheses=tuple(facts)
        )

    def _eliminations(self, facts: list[sp.Basic]) -> list[tuple[sp.Symbol, sp.Expr]]:
        """An atom that an equation gives outright, if there is one."""
        for fact in facts:
            if isinstance(fact, sp.Eq) and (zero := tidy(fact.lhs - fact.rhs)) != 0:
                for atom in reversed(self.atoms(zero)):
                    slope = zero.diff(atom)
                    if slope.is_Rational and slope != 0 and not (rest := tidy(atom - zero / slope)).has(atom):
                        return [(atom, rest)]
        return []

    def _facts(self, gap: sp.Expr) -> Iterator[list[sp.Basic]]:
        """First none, then batches of inequalities that hold for the atoms."""
        ring, atoms = self.ring, self.atoms(gap, *self.conditions)
        if self.is_identity or self.goal.is_complex:
            yield []
            return
        operands = [x for part in parts(self.goal.left, self.goal.right) for x in _operands(part)]
        written = [ring.matrix(x) for x in operands if names(x) <= {*self.goal.domains, *self.goal.sorts}]
        first = [*function_facts.tangents(ring, atoms), *sum_facts.bounds_on_terms(ring, atoms)]
        for family in sum_facts.families(ring, atoms):
            first += [*sum_facts.cauchy_schwarz(family), *sum_facts.jensen(family, gap, atoms)]
        first += norm_facts.determinants_and_ranks(ring, atoms, gap.has(sp.log))
        first += norm_facts.norms(ring, atoms)
        if self.relation == ">":
            first += norm_facts.definite_forms(
                ring, [*atoms, *self.atoms(*self._rewritten([gap])[0].values())]
            )
        first += norm_facts.spectra(ring, self.atoms(gap, *self.conditions, *first), written)
        yield _not_negative(first)
        second = list(function_facts.interpolation(ring, atoms))
        atoms = self.atoms(gap, *self.conditions, *first, *second)
        for batch in (
            lambda: [*second, *norm_facts.squares(ring, atoms, written)],
            lambda: norm_facts.minors(ring, atoms, 2, spare=bool(self.equations)),
            lambda: norm_facts.minors(ring, atoms, 3),
        ):
            if more := _not_negative(list(batch())):
                yield more


def _not_negative(exprs: list[sp.Expr]) -> list[sp.Basic]:
    return [make(sp.Ge, expr, sp.S.Zero) for expr in dict.fromkeys(exprs) if not expr.is_nonnegative]


def _replaced(fact: sp.Basic, atom: sp.Symbol, value: sp.Expr) -> sp.Basic:
    if isinstance(fact, sp.Rel):
        return make(type(fact), *(side.xreplace({atom: value}) for side in fact.args))
    return fact.xreplace({atom: value})


def _is_plain(fact: sp.Basic) -> bool:
    """Whether it adds nothing, or has lost its value."""
    return fact.has(sp.nan, sp.zoo) or (isinstance(fact, sp.Eq) and tidy(fact.lhs - fact.rhs) == 0)


def _operands(part: sp.Basic) -> list[sp.Basic]:
    """The vectors whose norm or inner product this is."""
    if isinstance(part, op.Norm):
        return [part.args[0]]
    if isinstance(part, op.Trace) and isinstance(product := part.args[0], op.MatrixProduct):
        first = product.args[0]
        if len(product.args) == 2 and isinstance(first, op.Transpose):
            return [first.args[0], product.args[1]]
    return []


def holds(goal: Goal) -> bool:
    """By reduction. Where a rule needs a symbol to be nonzero, zero is made a case apart."""
    try:
        reduction = Reduction(goal)
        if reduction.holds():
            return True
    except Stuck:
        return False
    for x in dict.fromkeys(reduction.ring.wanted):
        if x in goal.domains and x not in goal.split and len(goal.split) < 2:
            other = replace(
                goal, hypotheses=(*goal.hypotheses, make(sp.Ne, x, sp.S.Zero)), split=(*goal.split, x)
            )
            return holds(other) and holds(replace(goal, split=other.split).where({x: sp.S.Zero}))
    return False
