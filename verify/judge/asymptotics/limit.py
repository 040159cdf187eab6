"""Statements that hold limits."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import sympy as sp
from flint import acb

from derivata.derivations.domain import REAL, integers
from derivata.verify.judge.asymptotics.comparison import Hear, compare, labels, point_of
from derivata.verify.judge.asymptotics.ladder import OPERATORS, Path
from derivata.verify.judge.asymptotics.parameters import Case, Point, cases, sample_points
from derivata.verify.judge.asymptotics.symbolic import limit_at_infinity, outward, paths_to
from derivata.verify.judge.asymptotics.transient import may_pass
from derivata.verify.judge.asymptotics.trend import DIGITS_TO_SUPPORT, Trend, follow
from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence, Outcome, Witness
from derivata.verify.judge.prove.rebuilding import rebuild
from derivata.verify.judge.timer import TimeLimit, attempt
from derivata.verify.judge.verdict import decide
from derivata.verify.language.statement import Statement

_DIGITS_TO_CONFIRM = 2  # Enough beside a symbolic result, which is rarely wrong by a little.
_INFINITIES = {"+oo": sp.oo, "-oo": -sp.oo}
_INDEX_NAMES = frozenset("ijkmnKMN")


@dataclass(frozen=True)
class _Finding:
    """The limits at one point of the parameters, and what they make of the claim."""

    point: Point
    trends: dict[sp.Limit, Trend]
    result: str
    witness: Witness | None = None

    @property
    def digits(self) -> int:
        return min((each.digits for each in self.trends.values() if each.kind == "finite"), default=60)

    @property
    def firm(self) -> bool:
        return all(each.firm for each in self.trends.values())


def hear_limit(statement: Statement, context: Context, hear: Hear) -> Iterator[Evidence]:
    """Follow each limit numerically at sample parameters, then seek a symbolic result that agrees."""
    sides = (statement.left, statement.right)
    limits = sorted({each for side in sides for each in side.atoms(sp.Limit)}, key=str)
    series = {each: _series(each) for each in limits}
    if None not in series.values():
        whole = replace(statement, left=sides[0].xreplace(series), right=sides[1].xreplace(series))
        found = list(hear(whole, replace(context, seconds=context.seconds / 3)))
        if decide(found).verdict != "undecided":
            yield from found
            return
    paths = {each: _paths(each, statement) for each in limits}
    if reason := _obstacle(statement, paths):
        yield Evidence("precision", "inconclusive", reason)
        return
    free = statement.left.free_symbols | statement.right.free_symbols
    statement = replace(statement, domains={s: own for s, own in statement.domains.items() if s in free})
    cpu = min(context.seconds / 6, 4.0)
    budget = TimeLimit(cpu, context.seconds / 3)
    findings: list[_Finding] = []
    for point in sample_points(sides, statement.domains):
        if findings and budget.remaining() <= 0:
            break
        findings.append(_find(statement, paths, point, cpu / 3 if point else cpu))
        if findings[-1].result == "fails":
            yield _refutation(statement, paths, findings[-1], cpu)
            return
    findings = [each for each in findings if each.result != "undefined"]
    argument = _argue(statement, paths, findings, context, hear)
    yield argument
    if argument.outcome != "disagrees":
        yield _agreement(statement, findings, argument.proof)


def _series(limit: sp.Limit) -> sp.Sum | None:
    """A limit of partial sums is the infinite series, for which there are better methods."""
    body, symbol, point, _ = limit.args
    if point is not sp.oo or not isinstance(body, sp.Sum) or len(body.limits) != 1:
        return None
    index, low, high = body.limits[0]
    if high != symbol or sp.Tuple(body.function, low).has(symbol):
        return None
    return sp.Sum(body.function, (index, low, sp.oo))


def _paths(limit: sp.Limit, statement: Statement) -> list[Path]:
    body, symbol, point, side = limit.args
    counts = any(
        symbol in bounds.free_symbols for each in body.atoms(sp.Sum, sp.Product) for bounds in each.limits
    )
    alternates = any(each.base.is_negative and each.exp.has(symbol) for each in body.atoms(sp.Pow))
    discrete = symbol.is_integer or counts or alternates or body.has(sp.fibonacci, sp.lucas)
    domain = statement.domains.get(symbol, integers() if discrete and point.is_infinite else REAL)
    # The variable is bound, so a declaration says what kind it is, and narrows the sides only if it can.
    whole = integers() if domain.kind == "integer" and point.is_infinite else REAL
    point = rebuild(point, {})
    return paths_to(symbol, point, str(side), domain) or paths_to(symbol, point, str(side), whole)


def _obstacle(statement: Statement, paths: dict[sp.Limit, list[Path]]) -> str:
    for limit, own in paths.items():
        if not own:
            return f"a limit at {limit.args[2]} cannot be followed"
        if limit.args[0].has(sp.Limit):
            return "a limit inside a limit cannot be followed"
        if limit.free_symbols - statement.domains.keys():
            return "a limit inside a sum or an integral cannot be followed"
    return ""


def _find(statement: Statement, paths: dict[sp.Limit, list[Path]], point: Point, cpu: float) -> _Finding:
    trends, known = {}, {}
    for limit, own in paths.items():
        found = [follow(limit.args[0], path, point, cpu / len(own)) for path in own]
        trend = trends[limit] = _joined(found)
        if trend.kind == "no limit":
            cause = "the one-sided limits differ: " + " and ".join(map(str, found))
            if any(each.kind == "no limit" for each in found):
                cause = "the function " + (
                    "keeps oscillating" if trend.bounded else "has no limit, finite or infinite"
                )
            left, right = ("no limit" if s.has(limit) else str(s) for s in (statement.left, statement.right))
            absent = Witness(labels(point), left, right, diagnosis=cause)
            return _Finding(point, {limit: trend}, "fails", absent)
        known[limit] = _known(trend)
    if any(value is None for value in known.values()):
        undefined = any(not trend.rungs for trend in trends.values())
        return _Finding(point, trends, "undefined" if undefined else "unknown")
    comparison = compare(statement, point, known)
    witness = comparison.witness(point) if comparison.result == "fails" else None
    return _Finding(point, trends, comparison.result, witness)


def _known(trend: Trend) -> acb | sp.Expr | None:
    return _INFINITIES.get(trend.kind, trend.value)


def _joined(trends: Sequence[Trend]) -> Trend:
    """The limit along several paths at once."""
    for kind in ("no limit", "unknown"):
        if found := [trend for trend in trends if trend.kind == kind]:
            return found[0]
    weakest = min(trends, key=lambda trend: (trend.firm, trend.digits))
    for trend in trends:
        if trend.kind != weakest.kind or (
            trend.value is not None and not trend.value.overlaps(weakest.value)
        ):
            return replace(weakest, kind="no limit", value=None)
    return weakest


def _refutation(
    statement: Statement, paths: dict[sp.Limit, list[Path]], finding: _Finding, cpu: float
) -> Evidence:
    """A numerical failure stands unless it may be a transient and there is a reason to think it one."""
    point = finding.point
    passing = _may_pass(paths, finding)
    if passing or not finding.firm:
        forms = attempt(cpu, _closed_forms, paths, Case(point, {}), cpu)
        if forms and not _matches(forms, finding):
            reason = (
                f"methods disagree: SymPy finds {', '.join(map(str, forms.values()))}, yet {finding.witness}"
            )
            return Evidence("precision", "failed", reason)
        if passing and not forms:
            reason = f"the function may change its trend beyond the last scale; {finding.witness}"
            return Evidence("precision", "inconclusive", reason)
    indices = {
        limit: [replace(path, integer=True) for path in own]
        for limit, own in paths.items()
        if own[0].symbol.name in _INDEX_NAMES and own[0].point.is_infinite and not own[0].integer
    }
    oscillates = any(trend.kind == "no limit" for trend in finding.trends.values())
    if indices and oscillates and _find(statement, paths | indices, point, cpu).result != "fails":
        reason = "the limit fails along the reals but not along the integers, and either may be meant"
        return Evidence("precision", "inconclusive", reason)
    return Evidence("precision", "disagrees", _how(finding.trends.values()), witness=finding.witness)


def _may_pass(paths: dict[sp.Limit, list[Path]], finding: _Finding) -> bool:
    trends = finding.trends.items()
    return any(
        may_pass(each.args[0], path, finding.point, own) for each, own in trends for path in paths[each]
    )


def _how(trends: Iterable[Trend]) -> str:
    rungs = min(len(trend.rungs) for trend in trends)
    return f"followed in ball arithmetic over {rungs} or more scales"


def _agreement(statement: Statement, findings: Sequence[_Finding], proved: bool) -> Evidence:
    needed = _DIGITS_TO_CONFIRM if proved else DIGITS_TO_SUPPORT
    accepted = ("holds", "close") if proved or "=" in statement.relation else ("holds",)
    good = [f for f in findings if f.result in accepted and (f.digits >= needed or f.result == "holds")]
    if not good or (len(good) < len(findings) and not proved):
        doubtful = next((each for each in findings if each not in good), None)
        if doubtful is None:
            return Evidence("precision", "inconclusive", "the function could not be evaluated near the limit")
        place = "".join(f" at {name} = {value}" for name, value in labels(doubtful.point).items())
        return Evidence("precision", "inconclusive", f"the numerical limit did not settle the claim{place}")
    trends = [trend for each in good for trend in each.trends.values()]
    strength: dict[str, float] = {"points": len(good)}
    detail = f"the limit, {_how(trends)}, agrees"
    if any(trend.kind == "finite" for trend in trends):
        strength["digits"] = min(each.digits for each in good)
        detail += f" to {strength['digits']} digits"
    if statement.domains:
        detail += f" at {len(good)} point{'s' * (len(good) > 1)}"
    return Evidence("precision", "agrees", detail, strength=strength)


def _argue(
    statement: Statement,
    paths: dict[sp.Limit, list[Path]],
    findings: Sequence[_Finding],
    context: Context,
    hear: Hear,
) -> Evidence:
    """Put SymPy's limits into the statement, case by case, and have what is left judged."""
    cpu = min(context.seconds / 5, 3.0)
    budget = TimeLimit(cpu, context.seconds / 3)
    parts = list(cases((statement.left, statement.right), statement.domains))
    proved = bool(parts)
    for case in parts:
        forms = attempt(budget.remaining(), _closed_forms, paths, case, cpu)
        if forms is None or any(form.has(sp.AccumBounds) for form in forms.values()):
            return Evidence("symbolic", "inconclusive", "SymPy did not find the limit on the whole domain")
        if against := [each for each in findings if each.point in case and not _matches(forms, each)]:
            outcome: Outcome = "failed" if _may_pass(paths, against[0]) else "inconclusive"
            return Evidence("symbolic", outcome, "SymPy's limit contradicts the numerical one")
        left, right = (rebuild(side, {**forms, **case.fixed}) for side in (statement.left, statement.right))
        if left == right and "=" in statement.relation and not left.has(sp.nan, sp.zoo, *OPERATORS):
            continue
        rest = Statement(left, statement.relation, right, case.domains)
        decision = decide(list(hear(rest, replace(context, seconds=max(budget.remaining(), 1.0)))))
        if decision.witness is not None:
            return _confirmed(
                statement, paths, forms, case, decision.witness, point_of(decision.witness, rest)
            )
        proved &= decision.verdict == "proved"
    if not proved:
        return Evidence("symbolic", "inconclusive", "the limit was not shown to equal the claim everywhere")
    detail = "SymPy finds the limit" + (f" in each of {len(parts)} cases" if len(parts) > 1 else "")
    return Evidence("symbolic", "agrees", f"{detail}, and the claim follows from it", proof=True)


def _confirmed(
    statement: Statement,
    paths: dict[sp.Limit, list[Path]],
    forms: dict[sp.Limit, sp.Expr],
    case: Case,
    witness: Witness,
    point: Point | None,
) -> Evidence:
    """SymPy's limit refutes the claim only at a point where the numerical limit converges to it."""
    witness = replace(witness, point=labels(case.fixed) | witness.point)
    if point is not None:
        finding = _find(statement, paths, case.fixed | point, 2.0)
        converged = all(_known(trend) is not None for trend in finding.trends.values())
        if converged and finding.digits >= DIGITS_TO_SUPPORT and _matches(forms, finding):
            detail = f"SymPy's limit, which evaluation confirms to {finding.digits} digits"
            return Evidence("precision", "disagrees", detail, witness=witness)
    return Evidence("symbolic", "failed", f"SymPy's limit is against the claim ({witness}), but unconfirmed")


def _closed_forms(
    paths: dict[sp.Limit, list[Path]], case: Case, cpu: float
) -> dict[sp.Limit, sp.Expr] | None:
    forms = {}
    for limit, own in paths.items():
        values: set[sp.Expr] = set()
        for path in own:
            along, u = outward(rebuild(limit.args[0], {}), path)
            values.add(case.solve(partial(limit_at_infinity, u=u, cpu=cpu), along))
        if None in values:
            return None
        first = values.pop()
        same = all(sp.simplify(first - other) == 0 for other in values)
        forms[limit] = first if same else sp.AccumBounds(-sp.oo, sp.oo)
    return forms


def _matches(forms: dict[sp.Limit, sp.Expr], finding: _Finding) -> bool:
    """Whether the symbolic limits are consistent with the numerical ones."""
    for limit, trend in finding.trends.items():
        form = forms[limit]
        if trend.kind == "no limit" or form.has(sp.AccumBounds):
            if trend.kind != "unknown" and (trend.kind == "no limit") != form.has(sp.AccumBounds):
                return False
        elif (value := _known(trend)) is not None:
            comparison = compare(Statement(limit, "==", form), finding.point, {limit: value})
            if comparison.result == "fails":
                return False
    return True
