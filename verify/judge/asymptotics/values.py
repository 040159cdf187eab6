"""The value of a limit at a point of its parameters: from an expansion if possible, and else an estimate."""

from contextlib import suppress
from dataclasses import dataclass, replace

import sympy as sp
from flint import acb, ctx

from derivata.verify.judge.asymptotics.answers import Answer, expanded_answer
from derivata.verify.judge.asymptotics.extrapolation import extrapolated
from derivata.verify.judge.asymptotics.question import Path, Question, Tends, limits_in
from derivata.verify.judge.asymptotics.signs import Signs
from derivata.verify.judge.ball_constant import BallConstant
from derivata.verify.judge.enclose import Divergent, Undefined, Unsupported, compile_tree
from derivata.verify.judge.enclose.enclosure import scope_of
from derivata.verify.judge.enclose.limits import limit_of
from derivata.verify.judge.enclose.values import ball, rational
from derivata.verify.judge.prove.rebuilding import informed
from derivata.verify.judge.search.points import Point, height
from derivata.verify.judge.substitution import replaced
from derivata.verify.judge.work import SECOND, Budget, remaining, remembered

_EXPANSION_UNITS = 3 * SECOND
_TALLEST_PINNED = 1000  # A longer parameter may hold off the true trend past the places that are followed.
_MOST_FAILURES = 3
_BITS = 200


class NoLimit(Undefined):
    """The function has values, but they approach nothing."""

    def __init__(self, reason: str, certified: bool) -> None:
        super().__init__(reason)
        self.certified = certified


@dataclass(frozen=True)
class Resolved:
    """An expression with its limits written out."""

    expr: sp.Expr
    certain: bool
    note: str


class _Answers:
    """The answers to one question so far. Each serves every point that meets its conditions."""

    def __init__(self, question: Question) -> None:
        self._question = question
        self.symbols = informed(dict(question.domains))
        self._found: list[Answer] = []
        self._failures = 0

    def at(self, point: Point) -> Answer:
        own = {new: point[old] for old, new in self.symbols.items()}
        for answer in self._found:
            if Signs(own).agrees(answer.conditions):
                return answer
        failure = Unsupported("the expansion of the function needs too much work")
        general = self._failures < _MOST_FAILURES
        for pinned in [False] * general + [True] * (bool(own) and height(own) <= _TALLEST_PINNED):
            with Budget(min(_EXPANSION_UNITS, remaining() / 2)):
                try:
                    answer = expanded_answer(self._question, own, pinned)
                    self._found += [answer] * (answer.certain or not own)
                    return answer
                except Unsupported as error:
                    failure = error
            self._failures += 0 if pinned else 1 if own else _MOST_FAILURES
        raise failure


@remembered
def _answers(limit: Tends) -> _Answers:
    return _Answers(limit.question)


def answer_at(limit: Tends, point: Point) -> Answer:
    """What expansions say, in the statement's own symbols."""
    answers = _answers(limit)
    answer, back = answers.at(point), {new: old for old, new in answers.symbols.items()}
    conditions = {replaced(each, back): relation for each, relation in answer.conditions.items()}
    return replace(
        answer, value=None if answer.value is None else replaced(answer.value, back), conditions=conditions
    )


def resolved(expr: sp.Expr, point: Point) -> Resolved:
    values, certain, notes = {}, True, []
    for limit in limits_in(expr):
        answer = _value(limit, frozenset((x, point[x]) for x in limit.free_symbols))
        if answer.value is None:
            raise Undefined(answer.note) if answer.undefined else NoLimit(answer.note, answer.certain)
        values[limit] = answer.value
        certain &= answer.certain
        notes += [answer.note] * bool(answer.note)
    return Resolved(replaced(expr, values), certain, "; ".join(notes))


@remembered
def _value(limit: Tends, coordinates: frozenset) -> Answer:
    point, question = dict(coordinates), limit.question
    try:
        return answer_at(limit, point)
    except Unsupported as error:
        if question.kind == "value":
            raise
        reason = str(error)
    with suppress(Unsupported):
        return _along_all(question, [_enclosed(question, path, point) for path in question.paths], True)
    if height(point) > _TALLEST_PINNED:
        raise Unsupported(reason)
    try:
        return _along_all(question, [extrapolated(question, path, point) for path in question.paths], False)
    except Unsupported as error:
        raise Unsupported(f"{reason}, and {error}") from None


def _enclosed(question: Question, path: Path, point: Point) -> acb | sp.Expr:
    """From the evaluator's expansions in balls, which know more functions but cannot show a cancellation."""
    if not path.direction.is_real or question.may_be_integer:
        raise Unsupported("the path is not a plain one")
    with Budget(SECOND), ctx.workprec(_BITS):
        scope = scope_of(point)
        try:
            target = None if path.target.is_infinite else compile_tree(path.target)(scope)
            node = compile_tree(question.body)
            found = limit_of(node, scope, question.variable, target, int(path.direction), question.integer)
        except Undefined as error:
            if isinstance(error, Divergent) and error.sign and not question.is_costly:
                return error.sign * sp.oo
            raise Unsupported(str(error)) from None
        exact = rational(found)
        if exact is not None:
            return sp.Rational(int(exact.p), int(exact.q))
        if ball(found).rel_accuracy_bits() > _BITS // 4:
            return ball(found)
    raise Unsupported("no bound on the limit is sharp")


def _along_all(question: Question, limits: list[acb | sp.Expr], certain: bool) -> Answer:
    if question.kind == "bounded":
        grows = any(each is sp.oo or each is -sp.oo for each in limits)
        return Answer(sp.oo if grows else sp.S.Zero, "the ratio keeps growing" * grows, certain)
    first, *others = limits
    for other in others:
        balls = isinstance(first, acb) and isinstance(other, acb)
        if not (first.overlaps(other) if balls else type(first) is type(other) and first == other):
            raise Unsupported("the one-sided limits seem to differ")
    return Answer(BallConstant(first) if isinstance(first, acb) else first, certain=certain)
