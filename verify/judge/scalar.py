"""Judge a relation between numbers: look for a counterexample and for a proof, the cheapest steps first."""

from collections.abc import Iterator
from dataclasses import replace

import sympy as sp

from derivata.verify.judge.asymptotics.cases import Cases
from derivata.verify.judge.asymptotics.orders import ORDERS, as_order
from derivata.verify.judge.asymptotics.question import Tends
from derivata.verify.judge.asymptotics.statements import with_operators
from derivata.verify.judge.context import Context
from derivata.verify.judge.enclose import Unsupported
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.protocol import Judge
from derivata.verify.judge.prove.provers import Hints, prove
from derivata.verify.judge.search.diagnosis import refutation
from derivata.verify.judge.search.plan import Search
from derivata.verify.judge.search.second_opinion import second_opinion
from derivata.verify.judge.work import SECOND, Budget, Deadline, guarded
from derivata.verify.language.statement import Statement

_CLOCK_SHARE = 0.8
_MOST_CASES_SEARCHED = 3
_MEROMORPHIC = (sp.exp, sp.sin, sp.cos, sp.tan, sp.sinh, sp.cosh, sp.tanh)


def judge_scalar(statement: Statement, context: Context, judge: Judge) -> Iterator[Evidence]:
    try:
        searched = with_operators(statement)
    except Unsupported as error:
        yield Evidence("symbolic", "inconclusive", str(error))
        return
    inquiry = _Inquiry(searched, context)
    with Deadline(_CLOCK_SHARE * context.seconds) as deadline:
        inquiry.run()
    is_order = sp.Tuple(statement.left, statement.right).has(*ORDERS)
    for item in inquiry.evidence(stopped=deadline.exhausted):
        yield as_order(item, statement) if is_order else item


def _is_plain(expr: sp.Basic) -> bool:
    """Whether there is no cut, jump or series, so that a value is missing only at isolated poles."""
    whole_power = expr.is_Pow and (expr.exp.is_Integer or not expr.free_symbols)
    allowed = not expr.args or whole_power or isinstance(expr, (sp.Tuple, sp.Add, sp.Mul, *_MEROMORPHIC))
    return allowed and all(map(_is_plain, expr.args))


class _Inquiry:
    """What is known of one statement. It stands if the clock stops `run`."""

    def __init__(self, statement: Statement, context: Context) -> None:
        self._statement, self._context = statement, context
        self._search = Search(statement, context)
        self._survey = self._search.survey
        self._searched = False
        self._proof: Evidence | None = None
        self._opinion: Evidence | None = None
        self._refutation: Evidence | None = None

    def run(self) -> None:
        self._search.begin()
        has_limits = sp.Tuple(self._statement.left, self._statement.right).has(Tends)
        if not self._survey.failure:
            self._seek_by_cases() if has_limits else self._seek()
            self._survey.revisit(self._survey.units)
        if self._survey.failure:
            self._refutation = self._search.refutation()
            if self._refutation.grade == "estimated" and not (self._proof or has_limits):
                self._proof = prove(self._statement, self._context)
        elif self._proof and self._proof.method != "symbolic":
            self._opinion = guarded(2 * SECOND, second_opinion, self._statement, self._survey.held[:2])

    def _seek(self) -> None:
        search, survey, statement = self._search, self._survey, self._statement
        if survey.held:
            self._proof = prove(statement, self._context, "cheap")
        if self._proof and _is_plain(sp.Tuple(statement.left, statement.right)):
            self._searched = True
            return
        search.widen()  # After a proof too, which says nothing of points where a side has no value.
        if not self._proof:
            search.hunt()
        self._searched = True
        if not (self._proof and search.depth):
            search.deepen()
        if survey.held and not (survey.failure or self._proof):
            ties = [found.point for found in survey.held if found.gap is not None and found.gap.contains(0)]
            hints = Hints(touching=ties[:8])
            self._proof = prove(statement, self._context, "costly", hints)
            search.inspect(hints.suspects)
        self._proof = self._proof or search.exhaust()

    def _seek_by_cases(self) -> None:
        """Limits take turns to dominate as the parameters change, and each case gets a search of its own."""
        search, survey, context = self._search, self._survey, self._context
        cases, closed = Cases(self._statement, context.seed), []
        with Budget(context.size(4, 6, 30) * SECOND):
            for case in cases.explore([found.point for found in survey.held]):
                survey.visit(case.point)
                closed += [case] * (case.statement is not None)
                if survey.failure:
                    return
        with Budget(context.size(4, 6, 30) * SECOND):
            self._proof = cases.proof(context)
        search.widen()
        for case in closed[:_MOST_CASES_SEARCHED] if self._statement.domains and not self._proof else ():
            if case.statement is not None and not survey.failure and not search.depth:
                inner = Search(case.statement, replace(context, profile="quick"))
                inner.begin()
                inner.widen()
                inner.hunt()
                if inner.survey.failure:
                    survey.sweep([{**case.point, **inner.survey.failure.point}], survey.units)
        self._searched = True
        if not (self._proof or search.depth):
            search.deepen()

    def evidence(self, stopped: bool) -> Iterator[Evidence]:
        survey = self._survey
        if survey.failure:
            found = self._refutation or refutation(survey, survey.failure, 0)
            yield found
            # A bound overrules an argument, and an estimate only casts doubt on one.
            if self._proof and found.grade == "estimated" and survey.failure.gap is not None:
                yield self._proof
            return
        if self._proof and survey.is_whole():
            survey.forget_slight_doubts()
        summary = survey.summary()
        if stopped and not (self._searched or (summary.outcome == "agrees" and not self._statement.domains)):
            reason = "the time ran out before the search for a counterexample ended"
            summary = Evidence("precision", "inconclusive", reason)
        elif stopped:
            summary = replace(summary, detail=f"{summary.detail}; the time ran out before all methods ended")
        if self._proof and summary.outcome == "agrees" and survey.is_whole():
            yield replace(self._proof, proof=self._proof.method == "symbolic" or self._opinion is not None)
        elif summary.outcome == "agrees":
            yield Evidence("symbolic", "inconclusive", "no proof was found")
        yield summary
        if self._opinion:
            yield self._opinion
