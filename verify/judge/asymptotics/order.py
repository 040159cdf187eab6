"""Statements with a remainder O(h): the ratio of the true remainder to h must stay bounded."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import sympy as sp
from flint import acb

from derivata.derivations.domain import REAL
from derivata.verify.judge.asymptotics.comparison import Hear, compare, labels
from derivata.verify.judge.asymptotics.ladder import Path, Rung
from derivata.verify.judge.asymptotics.parameters import Case, Point, cases, sample_points
from derivata.verify.judge.asymptotics.symbolic import limit_at_infinity, outward, paths_to
from derivata.verify.judge.asymptotics.transient import may_pass
from derivata.verify.judge.asymptotics.trend import DIGITS_TO_SUPPORT, Trend, follow
from derivata.verify.judge.context import Context
from derivata.verify.judge.enclose import show
from derivata.verify.judge.evidence import Evidence, Witness
from derivata.verify.judge.prove.rebuilding import rebuild
from derivata.verify.judge.timer import TimeLimit, attempt
from derivata.verify.language.statement import BigO, Statement


@dataclass(frozen=True)
class _Finding:
    point: Point
    path: Path
    trend: Trend


def hear_order(statement: Statement, context: Context, hear: Hear) -> Iterator[Evidence]:
    """Follow the ratio numerically at sample parameters, then seek its limit symbolically.

    The constant that O hides may depend on the parameters.
    """
    approach, ratio = statement.limit, _ratio(statement)
    if approach is None or ratio is None:
        cause = "needs a limit" if approach is None else "must be a term, times a factor or in an exponent"
        yield Evidence("symbolic", "inconclusive", f"O(...) {cause}")
        return
    target = rebuild(approach.point, {})
    paths = paths_to(approach.symbol, target, approach.side, statement.domains.get(approach.symbol, REAL))
    if not paths:
        yield Evidence(
            "symbolic", "inconclusive", f"{approach.symbol} cannot approach {target} in its domain"
        )
        return
    free = (ratio.free_symbols | target.free_symbols) - {approach.symbol}
    domains = {symbol: domain for symbol, domain in statement.domains.items() if symbol in free}
    cpu = min(context.seconds / 5, 6.0)
    budget = TimeLimit(cpu, context.seconds / 3)
    share = cpu / len(paths) / (2 if domains else 1)
    findings: list[_Finding] = []
    for point in sample_points([ratio], domains):
        if findings and budget.remaining() <= 0:
            break
        for path in paths:
            findings.append(_Finding(point, path, follow(ratio, path, point, share)))
            if findings[-1].trend.bounded is False:
                yield _refutation(ratio, findings[-1], cpu / 2)
                return
    argument = _argue(ratio, paths, list(cases([ratio], domains)), findings, context)
    yield argument
    yield _agreement([each for each in findings if each.trend.rungs], argument.proof)


def _ratio(statement: Statement) -> sp.Expr | None:
    """The remainder over the bound claimed for it. With O on both sides, the left one is remainder."""
    first, second = _split(statement.left), _split(statement.right)
    if second is None and statement.relation == "==" and not statement.left.has(BigO):
        return _logarithmic_ratio(statement.left, statement.right)
    if first is None or second is None:
        return None
    (left, own), (right, bounds) = first, second
    if not bounds:
        own, bounds = [], own
    gap = sp.Add(left, sp.Mul(-1, right, evaluate=False), evaluate=False)
    if statement.relation != "==":
        gap = (sp.Abs(gap) + (gap if "<" in statement.relation else -gap)) / 2
    if own:
        gap = sp.Add(*map(sp.Abs, (gap, *own)))
    bound = bounds[0] if len(bounds) == 1 else sp.Add(*map(sp.Abs, bounds))
    return sp.Mul(gap, sp.Pow(bound, -1, evaluate=False), evaluate=False)


def _logarithmic_ratio(left: sp.Expr, right: sp.Expr) -> sp.Expr | None:
    """f = a b^(g + O(h)) says that log(f/(a b^g)) = O(h log b)."""
    powers = [each for each in right.atoms(sp.exp, sp.Pow) if each.exp.has(BigO)]
    if len(powers) != 1 or not _is_factor(powers[0], right):
        return None
    base, parts = powers[0].base, _split(powers[0].exp)
    if parts is None or (main := right.xreplace({powers[0]: base ** parts[0]})).has(BigO):
        return None
    return sp.log(left / main, evaluate=False) / (sp.Add(*map(sp.Abs, parts[1])) * sp.log(base))


def _is_factor(part: sp.Expr, whole: sp.Expr) -> bool:
    holders = [each for each in whole.args if each.has(BigO)]
    return part == whole or (whole.is_Mul and len(holders) == 1 and _is_factor(part, holders[0]))


def _split(expr: sp.Expr) -> tuple[sp.Expr, list[sp.Expr]] | None:
    """`expr` as g + O(h1) + O(h2) + ..., if it is linear in its O terms."""
    if not expr.has(BigO):
        return expr, []
    if isinstance(expr, BigO):
        return None if expr.args[0].has(BigO) else (sp.S.Zero, [expr.args[0]])
    parts = [part for part in map(_split, expr.args) if part is not None]
    if len(parts) < len(expr.args) or not (expr.is_Add or expr.is_Mul):
        return None
    rest = expr.func(*(value for value, _ in parts), evaluate=False)
    if expr.is_Add:
        return rest, [bound for _, bounds in parts for bound in bounds]
    ordered = [bounds for _, bounds in parts if bounds]
    factors = [value for value, bounds in parts if not bounds]
    return (
        (rest, [sp.Mul(*factors, bound, evaluate=False) for bound in ordered[0]])
        if len(ordered) == 1
        else None
    )


def _refutation(ratio: sp.Expr, finding: _Finding, cpu: float) -> Evidence:
    path, (*_, before, _, last) = finding.path, finding.trend.rungs
    growth = f"it was {_largest(before)} at {path.symbol} = {path.place(before.exponent)} and keeps growing"
    point = labels(finding.point) | {path.symbol.name: path.place(last.exponent)}
    witness = Witness(point, f"|remainder|/|O term| = {_largest(last)}", "bounded", diagnosis=growth)
    passing = may_pass(ratio, path, finding.point, finding.trend)
    if passing or not finding.trend.firm:
        value = attempt(cpu, _limit, ratio, path, Case(finding.point, {}), cpu)
        if value is not None and _is_bounded(value):
            return Evidence(
                "precision", "failed", f"methods disagree: SymPy's ratio is {value}, yet {witness}"
            )
        if passing and value is None:
            reason = f"the ratio may change its trend beyond the last scale; {witness}"
            return Evidence("precision", "inconclusive", reason)
    detail = f"the remainder outgrows its bound over {len(finding.trend.rungs)} scales, in ball arithmetic"
    return Evidence("precision", "disagrees", detail, witness=witness)


def _largest(rung: Rung) -> str:
    return show(acb(max(abs(value).mid() for value in rung.values)), 6)


def _agreement(findings: Sequence[_Finding], proved: bool) -> Evidence:
    good = [each for each in findings if each.trend.bounded]
    if not good or (len(good) < len(findings) and not proved):
        reason = "the ratio of the remainder to its bound neither settled nor clearly grew"
        return Evidence(
            "precision", "inconclusive", reason if findings else "the remainder could not be evaluated"
        )
    nearest = min(good, key=lambda each: each.trend.rungs[-1].exponent)
    place = nearest.path.place(nearest.trend.rungs[-1].exponent)
    points = len({tuple(each.point.items()) for each in good})
    detail = (
        f"the ratio of the remainder to its bound stays bounded as far as {nearest.path.symbol} = {place}"
    )
    detail += f", at {points} values of the parameters" if points > 1 else ""
    return Evidence("precision", "agrees", detail, strength={"points": points})


def _argue(
    ratio: sp.Expr,
    paths: Sequence[Path],
    parts: Sequence[Case],
    findings: Sequence[_Finding],
    context: Context,
) -> Evidence:
    cpu = min(context.seconds / 5, context.size(1.5, 2.5, 6.0))
    budget = TimeLimit(cpu, context.seconds / 3)
    unproved = Evidence("symbolic", "inconclusive", "SymPy did not bound the ratio on the whole domain")
    for case in parts:
        for path in paths:
            value = attempt(budget.remaining(), _limit, ratio, path, case, cpu)
            if value is None:
                return unproved
            seen = [each for each in findings if each.path == path and each.point in case]
            if not _is_bounded(value):
                infinite = value.has(sp.oo, -sp.oo) and not isinstance(value, sp.AccumBounds)
                settled = (
                    each.trend.digits >= DIGITS_TO_SUPPORT
                    and not may_pass(ratio, path, each.point, each.trend)
                    for each in seen
                )
                if infinite and not (seen and all(settled)):
                    return Evidence(
                        "symbolic", "failed", "SymPy finds the ratio unbounded, but that is unconfirmed"
                    )
                return unproved
            if not all(_matches(value, each) for each in seen):
                return Evidence("symbolic", "inconclusive", "SymPy's limit contradicts the numerical one")
    detail = "SymPy finds a finite limit, or finite bounds, for the ratio of the remainder to its bound"
    return Evidence("symbolic", "agrees", detail, proof=True) if parts else unproved


def _limit(ratio: sp.Expr, path: Path, case: Case, cpu: float) -> sp.Expr | None:
    """The ratio's limit, unless it might be infinite for some parameters of the case."""
    along, u = outward(rebuild(ratio, {}), path)

    def definite(expr: sp.Expr) -> sp.Expr | None:
        value = limit_at_infinity(expr, u, cpu)
        if value is None or value.has(sp.oo, -sp.oo, sp.AccumBounds):
            return value
        poles = (each.base for each in value.atoms(sp.Pow) if not each.exp.is_nonnegative)
        if any(sp.factor(base).is_zero is not False for base in poles):
            return None
        return value if all(each.is_finite or each.is_number for each in value.atoms(sp.Function)) else None

    return case.solve(definite, along)


def _is_bounded(value: sp.Expr) -> bool:
    return not value.has(sp.oo, -sp.oo)


def _matches(value: sp.Expr, finding: _Finding) -> bool:
    if finding.trend.value is None or isinstance(value, sp.AccumBounds):
        return True
    name = sp.Dummy()
    return compare(Statement(name, "==", value), finding.point, {name: finding.trend.value}).result != "fails"
