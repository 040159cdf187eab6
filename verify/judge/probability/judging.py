"""Judge a statement about random variables by reducing it to statements without them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count, takewhile

import sympy as sp

from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence, Witness
from derivata.verify.judge.instances.method import judge_instances
from derivata.verify.judge.probability.audit import invalid_law, misjudged_mean, missing_mean
from derivata.verify.judge.probability.every_law import proof_for_every_law
from derivata.verify.judge.probability.finite import finite_instances, is_unspecified
from derivata.verify.judge.probability.model import OutOfReach
from derivata.verify.judge.probability.reduction import Reduction
from derivata.verify.judge.probability.vectors import without_vectors
from derivata.verify.judge.protocol import Judge
from derivata.verify.judge.search.diagnosis import refutation
from derivata.verify.judge.search.screening import screen
from derivata.verify.judge.trees import is_structured
from derivata.verify.judge.verdict import decide
from derivata.verify.judge.work import SECOND, guarded
from derivata.verify.language.statement import Statement

_DEEPEST_INTEGRAL = 2  # Past this, sampling resolves more than quadrature can in the time.
_SEARCHED_INSTANCES = (0, 2)  # These get the whole search, and the others a few points.


def judge_random(statement: Statement, context: Context, judge: Judge) -> Iterable[Evidence]:
    return _Judging(context, judge).evidence(statement) if statement.random else ()


@dataclass(frozen=True)
class _Judging:
    context: Context
    judge: Judge
    brief: bool = False  # Only a few points are tried, and nothing is proved.

    def evidence(self, statement: Statement) -> list[Evidence]:
        try:
            return self._unspecified(statement) if is_unspecified(statement) else self._specified(statement)
        except OutOfReach as reason:
            return [Evidence("symbolic", "inconclusive", str(reason))]

    def _reduced(self, statement: Statement) -> Reduction | str:
        """The reduction, or why there is none."""

        def attempt() -> Reduction | str:
            try:
                return Reduction(without_vectors(statement))
            except OutOfReach as reason:
                return str(reason)

        return guarded(self.context.size(3, 6, 20) * SECOND, attempt) or "no exact form was found"

    def _scalar(self, statement: Statement) -> list[Evidence]:
        sides = sp.Tuple(statement.left, statement.right)
        if not self.brief or statement.sorts or statement.limit or sides.has(sp.Limit):
            context = replace(self.context, profile="quick") if self.brief else self.context
            return list(self.judge(statement, context))
        survey = screen(statement, seed=self.context.seed)
        return [refutation(survey, survey.failure, SECOND // 20) if survey.failure else survey.summary()]

    def _specified(self, statement: Statement) -> list[Evidence]:
        reduction, found = self._reduced(statement), []
        if isinstance(reduction, Reduction):
            if reason := invalid_law(reduction):
                raise OutOfReach(reason)
            if reduction.closed or (
                _depth(reduction.statement) <= _DEEPEST_INTEGRAL and not reduction.statement.sorts
            ):
                found = self._by_reduction(reduction)
                if decide(found).verdict != "undecided" or reduction.closed:
                    return found
        if is_structured(statement):
            return self._by_instances(statement)
        # SciPy takes longer to import than most claims take to judge.
        from derivata.verify.judge.probability.simulation import by_simulation

        try:
            return [by_simulation(statement, self.context)]
        except OutOfReach as reason:
            reasons = [reduction] if isinstance(reduction, str) else []
            return [
                *found,
                Evidence("monte-carlo", "inconclusive", "; ".join(dict.fromkeys([*reasons, str(reason)]))),
            ]

    def _by_reduction(self, reduction: Reduction) -> list[Evidence]:
        found = self._scalar(reduction.statement)
        verdict = decide(found).verdict
        if verdict in ("proved", "refuted") and not self.brief and (reason := misjudged_mean(reduction)):
            return [Evidence("symbolic", "failed", reason)]
        if verdict != "refuted" and (reason := missing_mean(reduction)):
            return [Evidence("symbolic", "failed", reason)]
        if reduction.conditional or (reduction.means.doubtful and reduction.statement.domains):
            found = [each for each in found if not each.proof]
        how = "from the exact moments" if reduction.closed else "as sums or integrals against the laws"
        first = next((each for each in found if each.proof), found[-1])
        return [replace(each, detail=f"{how}, {each.detail}") if each is first else each for each in found]

    def _unspecified(self, statement: Statement) -> list[Evidence]:
        reduction = None if self.brief else self._reduced(statement)
        if isinstance(reduction, Reduction) and (reason := invalid_law(reduction)):
            raise OutOfReach(reason)
        # A claim that fails on two points at a glance is not worth the provers' time.
        glance = replace(self, brief=True)._by_finite_laws(statement, 2)
        if self.brief or decide(glance).verdict == "refuted":
            return glance
        proof = (
            proof_for_every_law(reduction, self.context, self.judge)
            if isinstance(reduction, Reduction)
            else None
        )
        if proof and decide(glance).verdict == "supported":
            return [proof, *glance]
        return [*filter(None, [proof]), *self._by_finite_laws(statement, 4)]

    def _by_finite_laws(self, statement: Statement, most: int) -> list[Evidence]:
        """On laws of up to `most` points."""
        if _has_vectors(statement):
            return self._by_instances(statement)
        found: list[Evidence] = []
        for instance in takewhile(lambda each: each.atoms <= most, finite_instances(statement)):
            laws = f"laws on {instance.atoms} points"
            # Each term of a sequence multiplies the cases, so its wider laws get a few points only.
            is_long = any(law.iid for law in statement.random.values())
            brief = self.brief or instance.atoms > (2 if is_long else 3)
            own = _Judging(self.context.share(8), self.judge, brief).evidence(instance.statement)
            if (against := _against(own, instance.witness)) is not None:
                glance = _Judging(self.context.share(16), self.judge, brief=True)
                plainer = (
                    _against(glance.evidence(each.statement), each.witness) for each in instance.simplest()
                )
                against = next((each for each in plainer if each and each.grade == "certified"), against)
                return [replace(against, detail=f"for {laws}, {against.detail}")]
            found += [replace(each, detail=f"for {laws}, {each.detail}") for each in own if not each.proof]
        agreeing = [each for each in found if each.outcome == "agrees"]
        return [each for each in found if each.outcome == "failed"] + agreeing[::-1] or found

    def _by_instances(self, statement: Statement) -> list[Evidence]:
        """At fixed sizes, with the entries of matrices and the functions chosen."""

        numbers = count()

        def briefly(scalar: Statement, context: Context) -> Iterator[Evidence]:
            brief = self.brief or next(numbers) not in _SEARCHED_INSTANCES
            return iter(_Judging(context, self.judge, brief).evidence(scalar))

        context = replace(self.context, profile="quick") if self.brief else self.context
        return list(judge_instances(statement, context, briefly))


def _has_vectors(statement: Statement) -> bool:
    return any(law.size is not None for law in statement.random.values())


def _against(found: list[Evidence], witness: Callable[[Witness], Witness]) -> Evidence | None:
    against = next((each for each in found if each.witness is not None and each.outcome == "disagrees"), None)
    return replace(against, witness=witness(against.witness)) if against and against.witness else None


def _depth(statement: Statement) -> int:
    def depth(expr: sp.Basic) -> int:
        return isinstance(expr, sp.Integral) + max(map(depth, expr.args), default=0)

    return max(depth(statement.left), depth(statement.right))
