"""Infima, suprema and the points at which they are attained.

A bound on the body is a claim for every point of the interval, and so is "c is a minimiser". Where the
critical points have closed forms, the one that is proved to be extreme replaces the operator. What is left
is searched numerically, which gives an estimate; a proved bound then certifies a refutation.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import sympy as sp

from derivata.derivations.domain import REAL, interval
from derivata.verify.judge.context import Context
from derivata.verify.judge.enclose import Enclosure
from derivata.verify.judge.enclose.values import midpoint
from derivata.verify.judge.evidence import Evidence, Grade, Witness
from derivata.verify.judge.forms.optimum import Optimum
from derivata.verify.judge.forms.real_domain import conditions_to_be_real
from derivata.verify.judge.forms.reduction import (
    Findings,
    all_of,
    asking,
    holds,
    proves,
    retold,
    unclear,
    unused_symbol,
    verdict_of,
)
from derivata.verify.judge.protocol import Judge
from derivata.verify.judge.prove.rebuilding import rebuild
from derivata.verify.judge.search.sides import side_at
from derivata.verify.judge.search.survey import is_tame
from derivata.verify.judge.substitution import replaced
from derivata.verify.judge.trees import is_structured, parts
from derivata.verify.judge.verdict import decide
from derivata.verify.judge.work import SECOND, guarded
from derivata.verify.language.operators import ArgMax, ArgMin, Extremum, Minimum
from derivata.verify.language.statement import Statement

_MIRRORED = {"==": "==", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_MOST_CANDIDATES = 6


@dataclass(frozen=True)
class _Problem:
    """One extremum of a statement, with a variable that the statement does not otherwise use."""

    statement: Statement
    extremum: Extremum
    context: Context
    judge: Judge

    @property
    def sign(self) -> str:
        """How the body compares with its extreme value."""
        return ">=" if isinstance(self.extremum, Minimum | ArgMin) else "<="

    @property
    def is_point(self) -> bool:
        return isinstance(self.extremum, ArgMin | ArgMax)

    @property
    def variable(self) -> sp.Symbol:
        statement, x = self.statement, self.extremum.args[1][0]
        free = sp.Tuple(statement.left, statement.right, *statement.hypotheses).free_symbols
        in_law = any(each.has(x) for law in statement.random.values() for each in law.parameters)
        return unused_symbol(x.name, statement) if x in free or in_law or x in statement.sorts else x

    def at(self, point: sp.Expr) -> sp.Expr:
        body, (x, _, high) = self.extremum.args
        if point.is_infinite:
            return sp.Basic.__new__(sp.Limit, body, x, point, sp.Symbol("-" if point == high else "+"))
        return sp.Subs(body, x, point) if body.has(sp.Derivative) else replaced(body, {x: point})

    def bound(self, value: sp.Expr) -> Statement:
        """The claim that the body nowhere passes a value."""
        body, (x, low, high) = self.extremum.args
        variable = self.variable
        is_plain = all(end.is_Rational or end.is_infinite for end in (low, high)) and low < high
        domain = (
            interval(low, high, "(["[bool(low.is_Rational)] + ")]"[bool(high.is_Rational)])
            if is_plain
            else REAL
        )
        found = asking(self.statement, replaced(body, {x: variable}), self.sign, value)
        within = [] if is_plain else [sp.Le(*pair, evaluate=False) for pair in self.ordered(variable)]
        return replace(
            found, domains={**found.domains, variable: domain}, hypotheses=(*found.hypotheses, *within)
        )

    def judge_bound(self, value: sp.Expr, context: Context) -> Findings:
        """The evidence on `bound`. A point at which the body is not real does not count against it."""
        bound = self.bound(value)
        found = list(self.judge(bound, context))
        if verdict_of(found) == "refuted" and (real := conditions_to_be_real(bound.left, self.variable)):
            found = list(self.judge(replace(bound, hypotheses=(*bound.hypotheses, *real)), context))
        witness = decide(found).witness
        if witness and not is_structured(bound) and not bound.random and _is_complex(bound.left, witness):
            return unclear(f"the body of an extremum is not real everywhere, as {witness}")
        return found

    def ordered(self, point: sp.Expr) -> list[tuple[sp.Expr, sp.Expr]]:
        """The pairs that must be in order for a point to lie in the interval."""
        _, low, high = self.extremum.args[1]
        pairs = [(low, point), (point, high)]
        return [(a, b) for a, b in pairs if a != b and a is not -sp.oo and b is not sp.oo]

    def membership(self, point: sp.Expr) -> list[Statement]:
        pairs = self.ordered(point) if point.is_finite is not False else []
        checks = [asking(self.statement, a, "<=", b) for a, b in pairs]
        is_real = point.is_infinite or checks
        return checks if is_real else [asking(self.statement, sp.im(point, evaluate=False), "==", sp.S.Zero)]

    def proves(self, *statements: Statement) -> bool:
        return all(proves(each, self.context, self.judge) for each in statements)

    def candidates(self) -> list[sp.Expr]:
        """Where the extreme value may be. SymPy only proposes them: each is checked apart."""
        body, (x, low, high) = self.extremum.args
        found = guarded(SECOND, _critical_points, body, x, self.statement) or []
        ends = [end for end in (low, high) if not (self.is_point and end.is_infinite)]
        return [*found[:_MOST_CANDIDATES], *ends]


def judge_extrema(statement: Statement, context: Context, judge: Judge) -> Findings:
    found = [part for part in parts(statement.left, statement.right) if isinstance(part, Extremum)]
    if not found:
        return []
    if isinstance(statement.right, Extremum) and not isinstance(statement.left, Extremum):
        mirrored = asking(statement, statement.right, _MIRRORED[statement.relation], statement.left)
        return [_mirrored(item) for item in judge_extrema(mirrored, context, judge)]
    problem = _Problem(statement, found[0], context, judge)
    is_alone = problem.extremum == statement.left and not statement.right.is_infinite
    if is_alone and (evidence := _directly(problem)):
        return evidence
    if is_structured(statement) or statement.random:
        return []  # Their instances come back here.
    declared = set(statement.domains)
    closed = [
        each for each in reversed(found) if each.free_symbols <= declared and not _is_bound(each, statement)
    ]
    evidence = _in_closed_form(replace(problem, extremum=closed[0])) if closed else []
    return evidence if evidence and verdict_of(evidence) != "undecided" else _numerically(problem, found)


def _is_complex(body: sp.Expr, witness: Witness) -> bool:
    value = side_at(body, getattr(witness, "values", {}), 80)
    return isinstance(value, Enclosure) and not value.ball.imag.contains(0)


def _mirrored(item: Evidence) -> Evidence:
    if item.witness is None:
        return item
    return retold([item], diagnosis=item.witness.diagnosis, left=item.witness.right, right=item.witness.left)[
        0
    ]


def _is_bound(extremum: Extremum, statement: Statement) -> bool:
    """Whether an operator around it binds one of its symbols, which then ranges over something else."""
    around = [
        part for part in parts(statement.left, statement.right) if part != extremum and part.has(extremum)
    ]
    bound = {x for part in around for x in getattr(part, "bound_symbols", ())}
    return bool(bound & extremum.free_symbols) or any(isinstance(part, sp.Limit) for part in around)


def _directly(problem: _Problem) -> Findings:
    """The left side is the extremum. No evidence, if bounds on its body do not settle the claim."""
    statement = problem.statement
    relation, claimed = statement.relation, statement.right
    x = problem.extremum.args[1][0]
    word = "smaller" if problem.sign == ">=" else "larger"
    if problem.is_point and relation == "==":
        return list(all_of(_is_extreme_point(problem, word)))
    if problem.is_point or relation[0] not in ("=", problem.sign[0]):
        return []
    bound = problem.judge_bound(claimed, problem.context)
    diagnosis = f"the left value is that at this {x}, so the extremum is at least as far out"
    if relation == problem.sign or verdict_of(bound) == "refuted":
        return retold(bound, f"for every {x} of the interval, ", diagnosis)
    if relation == "==" and holds(bound):
        for point in problem.candidates():
            attained = asking(statement, problem.at(point), "==", claimed)
            if problem.proves(attained, *problem.membership(point)):
                return retold(bound, f"the value is reached at {x} = {point}, and none is {word}: ")
    return []


def _is_extreme_point(problem: _Problem, word: str) -> Iterator[tuple[str, Findings]]:
    point, context = problem.statement.right, problem.context.share(3)
    for place, inside in enumerate(problem.membership(point)):
        found = list(problem.judge(inside, context))
        if verdict_of(found) != "proved":
            yield f"end {place + 1}", retold(found, diagnosis="the point lies outside the interval")
    found = problem.judge_bound(problem.at(point), context)
    diagnosis = f"these are the values at this point and at the claimed one, and the first is {word}"
    yield "", retold(found, f"no value is {word} than that at the claimed point: ", diagnosis)


def _critical_points(body: sp.Expr, x: sp.Symbol, statement: Statement) -> list[sp.Expr]:
    informed = {y: sp.Dummy(y.name, **domain.assumptions()) for y, domain in statement.domains.items()}
    informed[x] = sp.Dummy(x.name, real=True)
    function, back = rebuild(body, informed), {dummy: y for y, dummy in informed.items()}
    equations = [function.diff(informed[x]), *[kink.args[0] for kink in function.atoms(sp.Abs)]]
    smooth = [each for each in equations if not each.has(sp.sign, sp.Heaviside, sp.Piecewise)]
    return [root.xreplace(back) for each in smooth for root in sp.solve(each, informed[x])]


def _in_closed_form(problem: _Problem) -> Findings:
    statement, x = problem.statement, problem.extremum.args[1][0]
    extreme = (
        point
        for point in problem.candidates()
        if point.is_finite is not False
        and problem.proves(*problem.membership(point), problem.bound(problem.at(point)))
    )
    point = next(extreme, None)
    if point is None:
        return []
    value = {problem.extremum: point if problem.is_point else problem.at(point)}
    left, right = (replaced(side, value) for side in (statement.left, statement.right))
    found = list(problem.judge(asking(statement, left, statement.relation, right), problem.context))
    if problem.is_point and verdict_of(found) == "refuted":
        bound, elsewhere = problem.bound(problem.at(point)), sp.Ne(problem.variable, point, evaluate=False)
        if not problem.proves(asking(bound, bound.left, problem.sign[0], bound.right, elsewhere)):
            return unclear(f"it fails if the extreme point is {point}, but there may be others")
    return retold(found, f"with the extremum proved to be at {x} = {point}, ")


def _numerically(problem: _Problem, extrema: list[Extremum]) -> Findings:
    statement = problem.statement
    left, right = statement.left, statement.right
    while extrema:
        searched = {each: Optimum.of(each) for each in extrema}
        left, right = replaced(left, searched), replaced(right, searched)
        extrema = [part for part in parts(left, right) if isinstance(part, Extremum)]
    numeric = asking(statement, left, statement.relation, right)
    found = list(problem.judge(numeric, replace(problem.context, profile="quick", strict=False)))
    if verdict_of(found) != "refuted":
        return retold([item for item in found if not item.proof], "with the extremum found by a search, ")
    point = dict(getattr(decide(found).witness, "values", {}))
    is_alone = problem.extremum == statement.left and not problem.is_point
    grade: Grade = "certified" if is_alone and _is_separated(problem, numeric, point) else "estimated"
    if grade == "estimated" and not is_tame(point):
        return unclear("a search for the extremum disagrees, but only at a point too extreme to trust it")
    return [replace(item, grade=grade) for item in found if item.outcome == "disagrees"]


def _is_separated(problem: _Problem, numeric: Statement, point: dict[sp.Symbol, sp.Expr]) -> bool:
    """Whether, at the witness, some number is proved to lie between the body and the right side."""
    values = [side_at(side, point, 80) for side in (numeric.left, numeric.right)]
    balls = [each.ball for each in values if isinstance(each, Enclosure) and each.ball.is_finite()]
    if len(balls) < 2 or (balls[0].real > balls[1].real) != (problem.sign == ">="):
        return False
    middle = midpoint((balls[0].real + balls[1].real) / 2)
    between = sp.Rational(int(middle.p), int(middle.q))
    extremum, claimed = (replaced(side, point) for side in (problem.extremum, problem.statement.right))
    fixed = replace(problem, statement=Statement(extremum, "==", claimed), extremum=extremum)
    return problem.proves(fixed.bound(between), Statement(between, problem.sign[0], claimed))  # type: ignore[arg-type]
