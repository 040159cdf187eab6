"""The statement with exact values in place of its operators, and whether those values exist."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import sympy as sp
from flint import acb

from derivata.derivations.domain import Domains
from derivata.verify.judge.asymptotics.comparison import Hear, compare, labels
from derivata.verify.judge.asymptotics.parameters import Point
from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence, Witness
from derivata.verify.judge.probability.model import OutOfReach, without_probability
from derivata.verify.judge.probability.moments import Reduction
from derivata.verify.judge.probability.numeric import Integrand, by_quadrature
from derivata.verify.judge.probability.problem import Problem, reduced
from derivata.verify.judge.timer import attempt
from derivata.verify.judge.verdict import Verdict, decide
from derivata.verify.language.statement import Expectation, Statement, Var


@dataclass(frozen=True)
class Exact:
    """`exists` says that every moment is finite at the points tried, and `proved` that it is everywhere."""

    statement: Statement
    values: Mapping[sp.Expr, sp.Expr]
    exists: bool
    proved: bool

    @property
    def has_integrals(self) -> bool:
        return any(value.has(sp.Integral) for value in self.values.values())

    def matches(self, point: Point, estimates: Mapping[sp.Expr, acb]) -> bool:
        """Whether no independent estimate of an operator excludes its exact value."""
        for operator, value in self.values.items():
            name = sp.Dummy()
            found = attempt(1, compare, Statement(name, "==", value), point, {name: estimates[operator]})
            if found is not None and found.result == "fails":
                return False
        return True


def exact_values(problem: Problem, points: Sequence[Point], context: Context, hear: Hear) -> Exact | None:
    statement, reduction = problem.statement, Reduction(problem.sources)
    values = attempt(
        min(2, context.seconds / 8), lambda: {op: reduced(op, reduction) for op in problem.operators}
    )
    if values is None:
        return None
    verdicts = {positive_everywhere(each, statement.domains, context, hear) for each in reduction.conditions}
    if not verdicts <= {"proved", "supported"}:
        return None
    exists = True
    if any(value.has(sp.Integral) for value in values.values()):
        # An integral may converge only conditionally, where the expectation does not exist.
        exists = bool(attempt(2, _integrable, problem, points))
        if not exists and len(problem.sources) > 1:
            return None  # The terms were integrated apart, and their divergences may cancel.
    left, right = statement.left.xreplace(values), statement.right.xreplace(values)
    rest = Statement(left, statement.relation, right, statement.domains, limit=statement.limit)
    return Exact(rest, values, exists, "supported" not in verdicts)


def positive_everywhere(expr: sp.Expr, domains: Domains, context: Context, hear: Hear) -> Verdict:
    if expr.is_positive is not None:
        return "proved" if expr.is_positive else "refuted"
    own = {symbol: domain for symbol, domain in domains.items() if expr.has(symbol)}
    brief = replace(context, seconds=context.seconds / 10)
    return decide(list(hear(Statement(expr, ">", sp.S.Zero, own), brief))).verdict


def missing_moment(problem: Problem, points: Sequence[Point]) -> Evidence | None:
    """Refute `E(f) == a number` at a point where the transform of f has left its region of convergence."""
    statement = problem.statement
    if statement.relation != "==" or len(problem.operators) != 1:
        return None
    (operator,), sides = problem.operators, (statement.left, statement.right)
    if (
        operator not in sides
        or not isinstance(operator, Expectation | Var)
        or sp.Tuple(*sides).has(sp.oo, -sp.oo)
    ):
        return None
    integrand = operator.args[0] ** (2 if isinstance(operator, Var) else 1)
    reduction = Reduction(problem.sources)
    if attempt(1, reduction.mean, integrand) is None or reduction.terms != 1:
        return None
    for point in points:
        broken = [each for each in reduction.conditions if each.xreplace(point).is_nonpositive]
        other = sides[1 - sides.index(operator)].xreplace(point)
        if not broken or not other.is_finite:
            continue
        sources = [source.at(point) for source in problem.sources]
        try:
            by_quadrature(Integrand.of(sp.Abs(integrand.xreplace(point)), sources))
        except OutOfReach:
            left, right = ("no finite value" if side == operator else str(other) for side in sides)
            witness = Witness(labels(point), left, right, diagnosis="the moment does not exist")
            detail = "the moment's integral diverges, and quadrature finds no value for it"
            return Evidence("symbolic", "disagrees", detail, witness=witness)
    return None


def _integrable(problem: Problem, points: Sequence[Point]) -> bool:
    for operator in map(without_probability, problem.operators):
        needed = 1 if isinstance(operator, Expectation) else 2
        for point in points:
            sources = [source.at(point) for source in problem.sources]
            if any(Integrand.of(each.xreplace(point), sources).moments <= needed for each in operator.args):
                return False
    return True
