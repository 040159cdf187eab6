"""Statements about expectations, variances, covariances and probabilities."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import sympy as sp
from flint import acb, ctx

from derivata.numerics.laws.sampling import BLOCK
from derivata.verify.judge.asymptotics.comparison import Comparison, Hear, compare, labels, point_of
from derivata.verify.judge.asymptotics.parameters import Point, sample_points
from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence, Method
from derivata.verify.judge.probability.exact import Exact, exact_values, missing_moment, positive_everywhere
from derivata.verify.judge.probability.model import OutOfReach, positive_parameters
from derivata.verify.judge.probability.numeric import (
    CHUNKS,
    Integrand,
    by_quadrature,
    by_simulation,
    substituted,
    value_of,
)
from derivata.verify.judge.probability.problem import Problem
from derivata.verify.judge.timer import TimeLimit
from derivata.verify.judge.verdict import decide
from derivata.verify.language.statement import Cov, Statement, Var

_SIMULATED_POINTS = 3
# A margin is over 4.1 standard errors at levels up to 1e-4, so this error is caught 99 times in 100.
_DETECTABLE_MARGINS = 1.6


@dataclass(frozen=True)
class _Reading:
    """The operators' values at one point, and what they make of the claim."""

    point: Point
    values: dict[sp.Expr, acb]
    comparison: Comparison


def hear_random(statement: Statement, context: Context, hear: Hear) -> Iterator[Evidence]:
    """Exact values where the laws give them, with quadrature and simulation as independent evidence."""
    try:
        problem = Problem.of(statement)
        _require_laws(problem, context, hear)
    except OutOfReach as reason:
        yield Evidence("symbolic", "inconclusive", str(reason))
        return
    statement = problem.statement
    parameters = [each for source in problem.sources for each in source.parameters]
    points = sample_points([statement.left, statement.right, *parameters], statement.domains)
    if not problem.operators:
        yield from hear(replace(statement, random={}), context)
        return
    exact = exact_values(problem, points, context, hear)
    if not problem.is_pointwise:
        yield from _unchecked(exact, context, hear)
        return
    if absent := missing_moment(problem, points):
        yield absent
        return

    certain = exact is not None and exact.exists
    integrated, obstacle = _readings(problem, points, by_quadrature, certain, context.seconds / 15)
    quadrature = _weigh("precision", integrated, obstacle, statement, "quadrature with two rules")
    argument = _argue(problem, exact, integrated, context, hear)
    refuted = any(each.outcome == "disagrees" for each in argument)
    if refuted and quadrature.outcome != "inconclusive":
        yield from (*argument, quadrature)
        return

    chosen = [each.point for each in integrated if each.comparison.result == "fails"][:1] or points
    most = 1 if quadrature.outcome == "agrees" else _SIMULATED_POINTS
    chosen = chosen[: context.size(most, most, 2 * _SIMULATED_POINTS)]
    means = sum({Var: 2, Cov: 3}.get(type(each), 1) for each in problem.operators)
    blocks = context.size(1, 10, 200)
    simulate = partial(by_simulation, context=context.share(len(chosen) * means), blocks=blocks)
    simulated, obstacle = _readings(problem, chosen, simulate, certain, context.seconds / 15)
    simulation = _weigh("monte-carlo", simulated, obstacle, statement, f"{CHUNKS * blocks * BLOCK:,} samples")
    if simulation.witness is not None:
        simulation = replace(simulation, witness=replace(simulation.witness, level=context.level))
    if simulation.strength:
        extra = {"samples": CHUNKS * blocks * BLOCK, "level": context.level}
        simulation = replace(simulation, strength=simulation.strength | extra)

    if _conflict(simulated, integrated, exact):
        yield Evidence("monte-carlo", "failed", "methods disagree: simulation contradicts the computed value")
        return
    if "agrees" not in (quadrature.outcome, simulation.outcome):
        argument = [each for each in argument if not each.proof]  # Nothing independent bears it out.
    yield from (*argument, quadrature, simulation)


def _require_laws(problem: Problem, context: Context, hear: Hear) -> None:
    domains = problem.statement.domains
    for name, law in problem.statement.random.items():
        for each in positive_parameters(law):
            if positive_everywhere(each, domains, context, hear) not in ("proved", "supported"):
                where = " on the whole domain" if each.free_symbols else ""
                raise OutOfReach(f"the law of {name} is not valid: {law.name} needs {each} > 0{where}")
    for each in problem.conditions:
        if positive_everywhere(each, domains, context, hear) != "proved":
            raise OutOfReach(f"an inner moment exists only if {each} > 0")


def _readings(
    problem: Problem, points: Sequence[Point], mean: Callable[[Integrand], acb], exists: bool, cpu: float
) -> tuple[list[_Reading], str]:
    """Readings until the claim fails or the time is up, and what kept any point from being read."""

    def guarded(integrand: Integrand) -> acb:
        if not exists and integrand.moments <= 1:
            raise OutOfReach("the expectation may not exist")
        return mean(integrand)

    readings: list[_Reading] = []
    obstacle, budget = "", TimeLimit(cpu, 3 * cpu)
    for point in points:
        if (readings or obstacle) and budget.remaining() <= 0:
            break
        sources = [source.at(point) for source in problem.sources]
        try:
            with ctx.workprec(256):
                values = {op: value_of(substituted(op, point), sources, guarded) for op in problem.operators}
        except OutOfReach as reason:
            if not obstacle or "exist" in str(reason):
                obstacle = str(reason) + "".join(
                    f" at {name} = {value}" for name, value in labels(point).items()
                )
            continue
        readings.append(_Reading(point, values, compare(problem.statement, point, values)))
        if readings[-1].comparison.result == "fails":
            break
    return readings, obstacle


def _weigh(
    method: Method, readings: Sequence[_Reading], obstacle: str, statement: Statement, how: str
) -> Evidence:
    if readings and (last := readings[-1]).comparison.result == "fails":
        strength = {"points": len(readings), "detectable_error": _DETECTABLE_MARGINS * last.comparison.error}
        return Evidence(method, "disagrees", how, False, last.comparison.witness(last.point), strength)
    if "exist" in obstacle:
        return Evidence(method, "failed", obstacle)
    results = [each.comparison for each in readings if each.comparison.result != "undefined"]
    if not results or any(each.result == "unknown" for each in results):
        return Evidence(method, "inconclusive", obstacle or f"{how}: the sides could not be compared")
    if "=" not in statement.relation and any(each.result == "close" for each in results):
        return Evidence(method, "inconclusive", f"{how}: the sides are too close to tell apart")
    detectable = _DETECTABLE_MARGINS * max(each.error for each in results)
    where = f" at each of {len(results)} points" if len(results) > 1 else ""
    detail = f"{how}{where} would catch an error of {detectable:.2g}"
    return Evidence(
        method, "agrees", detail, strength={"points": len(results), "detectable_error": detectable}
    )


def _argue(
    problem: Problem, exact: Exact | None, integrated: Sequence[_Reading], context: Context, hear: Hear
) -> list[Evidence]:
    """The evidence on the statement with its operators replaced by their exact values."""
    if exact is None:
        return [Evidence("symbolic", "inconclusive", "no exact form was found")]
    if not all(exact.matches(each.point, each.values) for each in integrated[:3]):
        return [Evidence("symbolic", "failed", "methods disagree: quadrature contradicts the exact value")]
    share = context.seconds / (6 if integrated and exact.has_integrals else 3)
    found = list(hear(exact.statement, replace(context, seconds=share)))
    verdict, witness = decide(found).verdict, decide(found).witness
    if witness and exact.has_integrals and (point := point_of(witness, exact.statement)):
        # The witness may be an extreme point, far from those at which the integral has been checked.
        there = _readings(problem, [point], by_quadrature, exact.exists, context.seconds / 15)[0]
        if not all(exact.matches(each.point, each.values) for each in there):
            return [Evidence("symbolic", "inconclusive", "the exact form could not be evaluated everywhere")]
    if verdict == "undecided" or (verdict != "refuted" and not exact.exists):
        return [
            Evidence("symbolic", "inconclusive", f"the exact form was not settled: {decide(found).reason}")
        ]
    found = [
        each for each in found if each.outcome in ("agrees", "disagrees") and (exact.proved or not each.proof)
    ]
    return [replace(each, detail=f"from the laws' exact moments: {each.detail}") for each in found]


def _conflict(simulated: Sequence[_Reading], integrated: Sequence[_Reading], exact: Exact | None) -> bool:
    for reading in simulated:
        others = [each.values for each in integrated if each.point == reading.point]
        if any(not value.overlaps(other[op]) for other in others for op, value in reading.values.items()):
            return True
        if not others and exact is not None and not exact.matches(reading.point, reading.values):
            return True
    return False


def _unchecked(exact: Exact | None, context: Context, hear: Hear) -> Iterator[Evidence]:
    """Under a limit or an integral there is no one value to simulate, and the exact form cannot prove."""
    if exact is None or not exact.exists:
        yield Evidence("symbolic", "inconclusive", "no exact form was found")
        return
    yield from (
        each
        for each in hear(exact.statement, replace(context, seconds=context.seconds / 2))
        if not each.proof
    )
