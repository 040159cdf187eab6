"""Split a statement with limits into cases, in each of which every limit has one formula."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

import sympy as sp

from derivata.verify.judge.asymptotics.answers import Answer
from derivata.verify.judge.asymptotics.confirmation import confirms
from derivata.verify.judge.asymptotics.question import Tends, limits_in
from derivata.verify.judge.asymptotics.signs import Relation
from derivata.verify.judge.asymptotics.values import answer_at
from derivata.verify.judge.context import Context
from derivata.verify.judge.enclose import Unsupported
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.prove.provers import holds, prove
from derivata.verify.judge.prove.rebuilding import informed, rebuild
from derivata.verify.judge.search.hypotheses import satisfies
from derivata.verify.judge.search.points import Point
from derivata.verify.judge.search.screening import feasible_points
from derivata.verify.judge.substitution import replaced
from derivata.verify.judge.work import SECOND, guarded
from derivata.verify.language.statement import Statement

Conditions = dict[sp.Expr, Relation]

_MOST_CASES = 14
_ALTERNATIVES: dict[Relation, tuple[Relation, ...]] = {"<": ("==", ">"), ">": ("==", "<"), "!=": ("==",)}
_ALTERNATIVES["=="] = ("!=",)
_NEGATIONS = {"<": ">=", ">": "<=", "==": "!=", "!=": "=="}
_INFINITIES = (sp.oo, -sp.oo)


@dataclass(frozen=True)
class Case:
    """A point, and the statement without limits that is claimed wherever the same signs hold."""

    point: Point
    statement: Statement | None  # None if a limit has no formula here.
    answers: dict[Tends, Answer]
    is_left_out: bool = False  # The function is undefined, at isolated values of a parameter.


class Cases:
    """Starts from one point, and crosses each condition that its expansions relied on."""

    def __init__(self, statement: Statement, seed: int) -> None:
        self._statement, self._seed = statement, seed
        self._limits = limits_in(sp.Tuple(statement.left, statement.right))
        self._found: list[Case] = []
        self._covered = False

    def explore(self, known: list[Point]) -> Iterator[Case]:
        """`known` points satisfy the hypotheses, and save constructing others."""
        pending: deque[Conditions] = deque([{}])
        covered = True
        while pending and len(self._found) < _MOST_CASES:
            conditions = pending.popleft()
            if (point := self._point(conditions, known)) is None:
                covered = False
                continue
            try:
                answers = {limit: answer_at(limit, point) for limit in self._limits}
            except Unsupported:
                answers = {}
            for answer in answers.values():
                for expr, relation in answer.conditions.items():
                    pending += self._others(conditions, expr, relation, known)
                    if conditions.get(expr, "!=") == "!=":
                        conditions = conditions | {expr: relation}
            self._found.append(self._case(point, conditions, answers))
            yield self._found[-1]
        self._covered = covered and not pending

    def _assuming(self, conditions: Conditions) -> tuple[sp.Basic, ...]:
        own = (sp.Rel(expr, 0, relation, evaluate=False) for expr, relation in conditions.items())
        return (*self._statement.hypotheses, *own)

    def _point(self, conditions: Conditions, known: list[Point]) -> Point | None:
        hypotheses = self._assuming(conditions)
        for point in known:
            if satisfies(hypotheses, point):
                return point
        return next(
            feasible_points(replace(self._statement, hypotheses=hypotheses), 1, self._seed, SECOND // 2), None
        )

    def _others(
        self, given: Conditions, expr: sp.Expr, relation: Relation, known: list[Point]
    ) -> list[Conditions]:
        """The other signs that an expression can have, as far as that is not disproved."""
        if given.get(expr, "!=") != "!=":
            return []
        others = [
            given | {expr: other}
            for other in _ALTERNATIVES[relation]
            if not (expr in given and other == "==")
        ]
        met = [each for each in others if any(satisfies(self._assuming(each), point) for point in known)]

        def shown(claimed: str) -> bool:
            plain = [each for each in self._assuming(given) if not each.has(Tends)]
            return holds(sp.Rel(expr, 0, claimed, evaluate=False), self._statement.domains, plain)

        if not others or (not met and shown(relation)):
            return []
        return [
            each for each in others if each in met or len(others) == 1 or not shown(_NEGATIONS[each[expr]])
        ]

    def _case(self, point: Point, conditions: Conditions, answers: dict[Tends, Answer]) -> Case:
        if not answers or any(answer.value is None or not answer.certain for answer in answers.values()):
            isolated = "==" in conditions.values() and any(each.undefined for each in answers.values())
            return Case(point, None, answers, isolated and all(each.certain for each in answers.values()))
        values = {limit: answer.value for limit, answer in answers.items()}
        left, right = (replaced(side, values) for side in (self._statement.left, self._statement.right))
        hypotheses = tuple(each for each in self._assuming(conditions) if not each.has(Tends))
        return Case(point, replace(self._statement, left=left, right=right, hypotheses=hypotheses), answers)

    def proof(self, context: Context) -> Evidence | None:
        """Once they are explored: a proof of every case, if they cover the domain."""
        cases = [case for case in self._found if not case.is_left_out]
        if not (self._covered and cases and all(limit.question.exhaustive for limit in self._limits)):
            return None
        if not all(case.statement and _is_proved(case.statement, context) for case in cases):
            return None
        if not any(map(_is_confirmed, cases)):
            return None
        count = f" in each of {len(cases)} cases of the parameters" * (len(cases) > 1)
        detail = f"an expansion with a bounded remainder, matched by far values, settles it{count}"
        return Evidence("symbolic", "agrees", detail, proof=True)


def _is_confirmed(case: Case) -> bool:
    def point_for(limit: Tends) -> Point:
        return {new: case.point[old] for old, new in informed(dict(limit.question.domains)).items()}

    return all(
        confirms(trace, point_for(limit)) for limit, own in case.answers.items() for trace in own.traces
    )


def _is_proved(statement: Statement, context: Context) -> bool:
    statement = _without_equations(statement)
    symbols = informed(statement.domains)
    sides = guarded(
        SECOND // 2, lambda: [rebuild(side, symbols) for side in (statement.left, statement.right)]
    )
    if sides is None or any(side.has(sp.nan, sp.zoo) for side in sides):
        return False
    if sides[0] == sides[1] and (sides[0] in _INFINITIES or not sides[0].has(*_INFINITIES)):
        return statement.relation == "==" or (
            statement.relation in ("<=", ">=") and bool(sides[0].is_extended_real)
        )
    if any(side in _INFINITIES for side in sides):
        return (
            all(side.is_real or side in _INFINITIES for side in sides)
            and sp.Rel(*sides, statement.relation) is sp.true
        )
    return prove(statement, context) is not None


def _without_equations(statement: Statement) -> Statement:
    """Substitute each hypothesis that gives a symbol's value. The statement that is left implies this one."""
    for equation in (each for each in statement.hypotheses if isinstance(each, sp.Eq) and each.rhs == 0):
        for x in sorted(equation.free_symbols, key=str):
            rest, term = equation.lhs.as_independent(x, as_Add=True)
            slope, unknown = term.as_coeff_Mul()
            if unknown == x:
                value = {x: -rest / slope}
                others = tuple(replaced(each, value) for each in statement.hypotheses if each is not equation)
                left, right = (replaced(side, value) for side in (statement.left, statement.right))
                return _without_equations(replace(statement, left=left, right=right, hypotheses=others))
    return statement
