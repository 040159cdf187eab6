"""Ask z3 whether conditions on real terms contradict each other. Its work is counted, not timed."""

import re
from collections.abc import Sequence

from flint import fmpq, fmpq_mpoly

from derivata.verify.judge.prove.regions.axioms import axioms_of, joint_axioms
from derivata.verify.judge.prove.regions.facts import Facts
from derivata.verify.judge.prove.terms.calls import Term, head
from derivata.verify.judge.prove.terms.conditions import RELATIONS, Condition, relations
from derivata.verify.judge.prove.terms.rational import Ring, atoms, factorised
from derivata.verify.judge.work import remaining, spend

_MOST_ATOMS = 16
_HIGHEST_DEGREE = 40
_STEPS_PER_UNIT = 1.5
_BACKSTOP_MILLISECONDS = 20_000  # For the few steps of z3 that its resource limit does not count.
_SIGNS = {"Positive": ">", "Nonnegative": ">=", "Zero": "=", "Nonzero": "distinct"}


def contradictory(
    conditions: Sequence[Condition], given: Sequence[Condition], at: Facts, units: float
) -> bool:
    """Whether no point satisfies the conditions and those of `given` that bear on them.

    Every atom of every condition is real. A relation is false where its term has no value.
    """
    conditions, pending = list(conditions), list(given)
    axioms: list[Condition] = []
    found: dict[Term, None] = {}
    while new := [atom for atom in _atoms([*conditions, *axioms]) if atom not in found]:
        found |= dict.fromkeys(new)
        if len(found) > _MOST_ATOMS:
            return False
        axioms += [axiom for atom in new for axiom in axioms_of(atom, at)]
        conditions += [each for each in pending if _bears(each, found)]
        pending = [each for each in pending if each not in conditions]
    axioms += joint_axioms(list(found), at)
    script = _Script([*conditions, *axioms], at)
    if script.degree > _HIGHEST_DEGREE:
        return False
    text = script.text(conditions, axioms)
    units = min(units, remaining())
    plans = (
        [("smt", 1.0)] if script.is_discrete or script.degree < 2 else [("smt", 0.25), ("qfnra-nlsat", 0.75)]
    )
    for tactic, share in plans:
        if (answer := _run(text, tactic, share * units)) != "unknown":
            return answer == "unsat"
    return False


def _atoms(conditions: Sequence[Condition]) -> dict[Term, None]:
    terms = (relation.args[0] for condition in conditions for relation in relations(condition))
    return dict.fromkeys(atom for term in terms for atom in atoms(term))


def _bears(condition: Condition, found: dict[Term, None]) -> bool:
    known = set().union(*(atom.free_symbols for atom in found))
    return not known.isdisjoint(condition.free_symbols)


def _run(text: str, tactic: str, units: float) -> str:
    import z3  # It is slow to load, and most claims never need it.

    limit = max(int(units * _STEPS_PER_UNIT), 1)
    options = f"(set-option :rlimit {limit})(set-option :timeout {_BACKSTOP_MILLISECONDS})"
    context = z3.Context()  # A new one, since the order of the search depends on what a context has seen.
    try:
        reply = z3.Z3_eval_smtlib2_string(
            context.ref(), f"{text}{options}(check-sat-using (then simplify {tactic}))(get-info :rlimit)"
        )
    except z3.Z3Exception:  # Some tactics report an exhausted limit as an error.
        reply = f"unknown (:rlimit {limit})"
    spend(5000 + int(re.findall(r":rlimit (\d+)", reply)[0]) / _STEPS_PER_UNIT)
    return reply.split()[0]


class _Script:
    """A problem in the SMT-LIB language."""

    def __init__(self, conditions: Sequence[Condition], at: Facts) -> None:
        terms = [relation.args[0] for condition in conditions for relation in relations(condition)]
        self._ring, self._at = Ring(terms), at
        self.degree = max(
            (part.total_degree() for each in terms for part in self._ring.fraction(each)), default=0
        )
        self._whole = [at.integer(atom) for atom in self._ring.atoms]
        self.is_discrete = any(head(atom) == "floor" for atom in self._ring.atoms)

    def text(self, conditions: Sequence[Condition], axioms: Sequence[Condition]) -> str:
        lines = [f"(declare-const x{place} Real)" for place in range(len(self._whole))]
        if self.is_discrete or self.degree < 2:
            lines += [f"(assert (is_int x{place}))" for place, whole in enumerate(self._whole) if whole]
        lines += [f"(assert {self._condition(each, False)})" for each in conditions]
        lines += [f"(assert {self._condition(each, True)})" for each in axioms]
        spend(sum(map(len, lines)) * 3)
        return "".join(lines)

    def _condition(self, condition: Condition, undefined: bool) -> str:
        """`undefined` is what a relation counts as where its denominator is zero."""
        name = head(condition)
        if name not in RELATIONS:
            parts = " ".join(self._condition(part, undefined) for part in condition.args)
            return f"(and true {parts})" if name == "All" else f"(or false {parts})"
        top, bottom = self._ring.fraction(condition.args[0])
        if bottom.is_constant():
            if name == "Positive" and self._is_whole(top):
                return f"(>= {self._polynomial(top)} 1.0)"
            return f"({_SIGNS[name]} {self._factored(top)} 0.0)"
        below = self._factored(bottom)
        signed = self._factored(top) if name in ("Zero", "Nonzero") else f"(* {self._factored(top)} {below})"
        relation = f"({_SIGNS[name]} {signed} 0.0)"
        return f"(or (= {below} 0.0) {relation})" if undefined else f"(and (distinct {below} 0.0) {relation})"

    def _is_whole(self, polynomial: fmpq_mpoly) -> bool:
        used = (whole for whole, k in zip(self._whole, polynomial.degrees(), strict=False) if k > 0)
        return all(used) and all(count.q == 1 for count in polynomial.coeffs())

    def _factored(self, polynomial: fmpq_mpoly) -> str:
        if polynomial.total_degree() < 2:
            return self._polynomial(polynomial)
        count, parts = factorised(polynomial)
        factors = [self._polynomial(part) for part, k in parts for _ in range(2 - k % 2)]
        return f"(* {_number(count / abs(count))} {' '.join(factors)})"

    def _polynomial(self, polynomial: fmpq_mpoly) -> str:
        terms = [
            f"(* 1.0 {_number(count)}{''.join(f' x{place}' * int(k) for place, k in enumerate(powers))})"
            for powers, count in polynomial.terms()
        ]
        return f"(+ 0.0 0.0 {' '.join(terms)})"


def _number(value: fmpq) -> str:
    size = f"(/ {abs(value.p)}.0 {value.q}.0)"
    return size if value >= 0 else f"(- {size})"
