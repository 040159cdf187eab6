"""Hear an identity or an inequality: look hard for a counterexample, and only then for a proof."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

import sympy as sp

from derivata.verify.judge.context import Context
from derivata.verify.judge.enclose import NoValue
from derivata.verify.judge.enclose.landmarks import minus
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.prove.identity import Identity
from derivata.verify.judge.prove.inequality import Inequality
from derivata.verify.judge.search.diagnosis import refutation
from derivata.verify.judge.search.points import Point, contains, lattice_points, sample_points, special_points
from derivata.verify.judge.search.points.alignment import aligned_points
from derivata.verify.judge.search.points.sampling import in_turn, lattice_size, remote_points
from derivata.verify.judge.search.second_opinion import second_opinion
from derivata.verify.judge.search.slack import SlackSearch
from derivata.verify.judge.search.survey import Survey
from derivata.verify.judge.search.windows import window_points
from derivata.verify.judge.timer import TimeLimit, attempt
from derivata.verify.language.statement import Statement

_WALL_SHARE = 0.8  # Of the time allowed; the rest is a margin for a call that cannot be interrupted.
_MOST_INTEGERS = 6000
_MEROMORPHIC = (sp.exp, sp.sin, sp.cos, sp.tan, sp.sinh, sp.cosh, sp.tanh)
_LONGEST_SUM = 300  # The largest sampled value of a symbol that sets how many terms a sum has.


@dataclass(frozen=True)
class _Effort:
    """How hard to work in the standard profile. Times are CPU-seconds, and bound what counts do not."""

    bits: int
    digits: int
    point_seconds: float
    first_points: int
    more_points: int
    sweep_seconds: float
    deep_seconds: float
    sympy_seconds: float


# By how deeply integrals and infinite series are nested.
_EFFORTS = (
    _Effort(256, 50, 3.0, 30, 240, 0.8, 0.3, 0.4),
    _Effort(80, 12, 6.0, 8, 60, 1.2, 1.2, 1.0),
    _Effort(50, 8, 12.0, 4, 16, 3.0, 2.5, 1.5),
)


def hear_relation(statement: Statement, context: Context) -> Iterator[Evidence]:
    """The evidence on a statement with no random variables, limits or orders in it."""
    trial = _Trial(statement, context)
    with TimeLimit(math.inf, _WALL_SHARE * context.seconds):
        trial.run()
    yield from trial.evidence()


def _nesting(expr: sp.Basic) -> int:
    own = 0
    if isinstance(expr, sp.Integral | sp.Sum | sp.Product):
        own = sum(isinstance(expr, sp.Integral) or limit.has(sp.oo, -sp.oo) for limit in expr.limits)
    return own + max(map(_nesting, expr.args), default=0)


def _is_plain(expr: sp.Basic) -> bool:
    """Whether there is no cut, jump or series, on which SymPy's automatic rewriting could slip."""
    whole_power = expr.is_Pow and (expr.exp.is_Integer or not expr.free_symbols)
    allowed = not expr.args or whole_power or isinstance(expr, (sp.Tuple, sp.Add, sp.Mul, *_MEROMORPHIC))
    return allowed and all(map(_is_plain, expr.args))


def _differentiated(statement: Statement) -> tuple[Statement, str]:
    """An integral without limits is known up to a constant, so its identity is one between derivatives."""
    integrals = sp.Tuple(statement.left, statement.right).atoms(sp.Integral)
    variables = {limit[0] for integral in integrals for limit in integral.limits if len(limit) == 1}
    if len(variables) != 1 or statement.relation != "==":
        return statement, ""
    (x,) = variables
    left, right = (
        side.diff(x) if side.has(sp.Integral) else sp.Derivative(side, x)
        for side in (statement.left, statement.right)
    )
    return replace(statement, left=left, right=right), f"after both sides are differentiated in {x}, "


class _Trial:
    """One statement's way through the methods. Whatever has been found stands if the time runs out."""

    def __init__(self, statement: Statement, context: Context) -> None:
        statement, self._preface = _differentiated(statement)
        self._sides = sp.Tuple(statement.left, statement.right)
        free = self._sides.free_symbols
        self._domains = {symbol: domain for symbol, domain in statement.domains.items() if symbol in free}
        self._statement = replace(statement, domains=self._domains)
        self._seed, self._scale = context.seed, context.size(0.4, 1.0, 5.0)
        self._depth = _nesting(self._sides)
        self._effort = effort = _EFFORTS[min(self._depth, len(_EFFORTS) - 1)]
        self._survey = Survey(
            self._statement, effort.bits, effort.digits, effort.point_seconds * max(self._scale, 1)
        )
        bounds = [
            end
            for call in self._sides.atoms(sp.Sum, sp.Product)
            for limit in call.limits
            for end in limit[1:]
        ]
        self._counters = sp.Tuple(*bounds).free_symbols & free
        self._searched = False
        self._refutation: Evidence | None = None
        self._proof: Evidence | None = None
        self._opinion: Evidence | None = None

    def run(self) -> None:
        survey, effort = self._survey, self._effort
        survey.sweep(self._samples(4), 2 * survey.seconds)
        survey.sweep(self._samples(effort.first_points), effort.sweep_seconds * self._scale)
        if not survey.failure:
            self._hear_identity() if self._statement.relation == "==" else self._hear_inequality()
        if survey.failure:
            self._refutation = refutation(survey, survey.failure, (0.5 if self._depth else 0.1) * self._scale)
        elif self._proof and self._proof.method != "symbolic":
            self._opinion = attempt(1.0, second_opinion, self._statement, survey.held[:2])

    def _hear_identity(self) -> None:
        survey, seconds = self._survey, self._effort.sympy_seconds * self._scale
        identity = attempt(2 * seconds, Identity, self._statement) if survey.held else None
        self._proof = attempt(2 * seconds, identity.by_algebra) if identity else None
        if self._proof and _is_plain(self._sides):
            self._searched = True
            return
        self._search_widely()
        self._searched = True
        self._deepen()
        if identity and not (survey.failure or self._proof or survey.obstacle()):
            self._proof = attempt(seconds, identity.by_sympy)
        self._count_further()

    def _hear_inequality(self) -> None:
        survey, seconds = self._survey, self._effort.sympy_seconds * self._scale
        inequality = attempt(seconds, Inequality, self._statement) if survey.held else None
        self._proof = attempt(seconds, inequality.by_algebra) if inequality else None
        if self._proof and _is_plain(self._sides):
            self._searched = True
            return
        self._search_widely()
        with TimeLimit(self._effort.sweep_seconds * max(self._scale, 1) * 2), suppress(NoValue):
            if not survey.failure:
                SlackSearch(survey, int((12 if self._depth else 160) * max(self._scale, 0.6))).run()
        self._searched = True
        if inequality and not (survey.failure or self._proof):
            touching = [
                found.point for found in survey.held if found.gap is not None and found.gap.contains(0)
            ]
            self._proof = attempt(seconds, inequality.by_subdivision, touching[:8], int(600 * self._scale))
            if inequality.suspect and all(
                contains(self._domains[x], value) for x, value in inequality.suspect.items()
            ):
                survey.visit(survey.held[0].point | inequality.suspect)
        if not self._proof:
            self._deepen()
        self._count_further()

    def _samples(self, count: int) -> Iterator[Point]:
        return self._affordable(sample_points(self._domains, count, self._seed))

    def _affordable(self, points: Iterable[Point]) -> Iterator[Point]:
        """Past the first few, points that would make a sum very long are passed over."""
        for number, point in enumerate(points):
            if number < 4 or all(abs(point[symbol]) <= _LONGEST_SUM for symbol in self._counters):
                yield point

    def _search_widely(self) -> None:
        survey, effort = self._survey, self._effort
        count, seconds = int(effort.more_points * self._scale), effort.sweep_seconds * self._scale
        marked = [*self._sides]
        if self._statement.relation != "==":
            marked.append(sp.Abs(minus(*self._sides), evaluate=False))
        special = self._affordable(islice(special_points(marked, self._domains, self._seed), 2 * count))
        survey.sweep(in_turn(special, self._samples(count)), seconds)
        if self._statement.relation != "==" and not self._depth and not self._counters:
            survey.sweep(remote_points(self._domains), seconds / 4)
            survey.sweep(aligned_points(self._sides, self._domains), seconds / 2)
        survey.sweep(islice(lattice_points(self._domains), int(count / 2)), seconds / 3)
        if not (self._proof or self._depth or survey.failure):
            survey.sweep(self._affordable(window_points(survey)), seconds)
        if self._statement.relation != "==":
            survey.glance(self._long_sums(), seconds)

    def _long_sums(self) -> Iterator[Point]:
        """A bound on the partial sums of a slow series may fail only after very many terms."""
        summands = sp.Tuple(*(call.function for call in self._sides.atoms(sp.Sum, sp.Product)))
        for base in self._samples(1):
            for symbol in sorted(self._counters - summands.free_symbols, key=str):
                lengths = (sp.Integer(10**power) for power in (17, 9, 6, 3, 4))
                yield from (base | {symbol: n} for n in lengths if contains(self._domains[symbol], n))

    def _count_further(self) -> None:
        """Without a proof, go on through the integers; to reach the end of a finite domain is one."""
        survey, size = self._survey, lattice_size(self._domains)
        if (
            survey.failure
            or self._proof
            or any(domain.kind != "integer" for domain in self._domains.values())
        ):
            return
        most = int(self._scale * _MOST_INTEGERS)
        whole = survey.sweep(
            islice(lattice_points(self._domains), most), self._effort.sweep_seconds * self._scale
        )
        certain = all(found.digits == math.inf and found.rigorous for found in survey.held)
        if whole and size <= most and len(survey.held) == size and certain:
            detail = (
                f"all {size:.0f} points of the domain are settled exactly"
                if self._domains
                else "rigorous enclosures settle it exactly"
            )
            self._proof = Evidence("exhaustive" if self._domains else "ball", "agrees", detail, proof=True)

    def _deepen(self) -> None:
        """A few points go to a thousand digits, or as far as the time allows."""
        inexact = [found for found in self._survey.held if found.digits < math.inf]
        chosen = inexact[:1] if self._depth else inexact[:2] + inexact[6:7]
        # A claim without symbols has no other points to pay for. A nested quadrature gains little from time.
        spare = 2 if self._depth == 1 else 5 if self._depth == 2 and self._sides.has(sp.Product) else 1
        digits, share = (1000, 1) if self._domains else (20_000, spare)
        seconds = share * self._effort.deep_seconds * self._scale
        for found in chosen:
            self._survey.deepen(found, digits, seconds / len(chosen))

    def evidence(self) -> Iterator[Evidence]:
        survey = self._survey
        if survey.failure:
            found = self._refutation or refutation(survey, survey.failure, 0.0)
            yield replace(found, detail=self._preface + found.detail)
            return
        if self._proof and survey.is_whole():
            survey.grazes.clear()
        summary = survey.summary()
        if summary.outcome == "agrees" and not self._searched and self._domains:
            summary = Evidence(
                "precision", "inconclusive", "the time ran out before the search for a counterexample ended"
            )
        if self._proof and summary.outcome == "agrees" and survey.is_whole():
            confirmed = self._proof.method == "symbolic" or self._opinion is not None
            yield replace(self._proof, proof=confirmed)
        elif summary.outcome == "agrees":
            yield Evidence("symbolic", "inconclusive", "no proof was found")
        yield replace(summary, detail=self._preface + summary.detail)
        if self._opinion:
            yield self._opinion
