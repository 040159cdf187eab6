"""Monte Carlo, for a mean that has no form that can be evaluated. Its intervals go through the evaluator."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count

import numpy as np
import sympy as sp

from derivata.numerics.laws import distributions
from derivata.numerics.laws.program import OPERATIONS, Program, run
from derivata.numerics.laws.sampling import BLOCK, program_means, unseen_mass
from derivata.verify.judge.context import Context
from derivata.verify.judge.enclose import NoValue
from derivata.verify.judge.evaluation import evaluate
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.probability.changes import standardised
from derivata.verify.judge.probability.integration import Partial
from derivata.verify.judge.probability.means import Integrand, Means
from derivata.verify.judge.probability.model import OutOfReach
from derivata.verify.judge.probability.placeholders import ConfidenceInterval
from derivata.verify.judge.probability.reduction import Reduction
from derivata.verify.judge.probability.tails import finite_moments
from derivata.verify.judge.probability.terms import Term
from derivata.verify.judge.probability.translation import OPERATORS
from derivata.verify.judge.search.points import Point, describe
from derivata.verify.judge.search.screening import compare_at, feasible_points
from derivata.verify.judge.statistics import Estimate, student_quantile
from derivata.verify.judge.substitution import replaced
from derivata.verify.judge.work import SECOND, guarded
from derivata.verify.language.statement import Statement

CHUNKS = 64
_PILOT_DRAWS = 4096
_AUDITED_DRAWS = 24
_MOST_SKEW = 0.03  # The Berry-Esseen ratio E|d|^3 / (sd^3 sqrt(n)); for an event, about 1,100 occurrences.
# A margin is over 4.1 standard errors at levels up to 1e-4, so this error is caught 99 times in 100.
_DETECTABLE_MARGINS = 1.6


@dataclass
class _Simulated(Means):
    """Simulates each mean that has no closed form. The k-th gets 1/(k(k + 1)) of the false-alarm level."""

    context: Context = field(default_factory=Context)
    numbers: Iterator[int] = field(default_factory=lambda: count(1))

    def of(self, expr: sp.Expr, given: Sequence[sp.Expr] = ()) -> Partial:
        self.doubtful.clear()
        exact = guarded(SECOND // 2, super().of, expr, given)
        if exact is not None and exact.closed and not self.doubtful:
            return exact
        if given or expr.has(*self.model.sequences):
            raise OutOfReach("a conditional mean cannot be simulated")
        k = next(self.numbers)
        integrand = standardised(expr, self.model.behind(expr), self.model)
        centre, radius = confidence_interval(integrand, self.context.share(k * (k + 1)))
        return Partial([Term((), ConfidenceInterval(sp.Rational(centre), sp.Rational(radius)))])


def by_simulation(statement: Statement, context: Context) -> Evidence:
    """Test the claim at a few points, with a false alarm at most as likely as `context.level`."""
    if any(each.has(*OPERATORS) for each in statement.hypotheses):
        raise OutOfReach("a hypothesis on a mean cannot be simulated")
    numbers, errors = count(1), []
    samples = CHUNKS * _blocks(context) * BLOCK
    for point in feasible_points(statement, context.size(3, 3, 6), context.seed):
        reduction = Reduction(
            _at_point(statement, point), partial(_Simulated, context=context, numbers=numbers)
        )
        found = compare_at(reduction.statement, {})
        if found.gap is None or not found.gap.is_finite():
            raise OutOfReach(found.note or "the sides could not be compared")
        errors.append(_DETECTABLE_MARGINS * float(found.gap.rad()))
        strength = {
            "points": len(errors),
            "samples": samples,
            "level": context.level,
            "detectable_error": max(errors),
        }
        if found.status == "fails" and not _is_simulated(reduction.statement):
            witness = replace(found.witness(), point=describe(point), values=point)
            return Evidence(
                "precision", "disagrees", "from exact moments", witness=witness, grade=found.grade
            )
        if found.status == "fails":
            witness = replace(found.witness(), point=describe(point), level=context.level, values=point)
            return Evidence(
                "monte-carlo", "disagrees", f"{samples:,} samples", witness=witness, strength=strength
            )
        if found.gap.contains(0) and "=" not in statement.relation:
            raise OutOfReach(f"{samples:,} samples cannot tell the sides apart")
    if not errors:
        raise OutOfReach("no point was found that satisfies the hypotheses")
    where = f" at each of {len(errors)} points" if errors[1:] else ""
    if not _is_simulated(reduction.statement):
        return Evidence(
            "precision", "agrees", f"from exact moments, it holds{where}", strength={"points": len(errors)}
        )
    detail = f"{samples:,} samples{where} would catch an error of {max(errors):.2g}"
    return Evidence("monte-carlo", "agrees", detail, strength=strength)


def _is_simulated(statement: Statement) -> bool:
    return bool(sp.Tuple(statement.left, statement.right).has(ConfidenceInterval))


def _at_point(statement: Statement, point: Point) -> Statement:
    """The statement with numbers for its symbols."""
    if sp.Tuple(statement.left, statement.right).has(sp.Limit, sp.Derivative, sp.Subs) or statement.limit:
        raise OutOfReach("a mean under a limit or a derivative has no exact form")
    bound = {
        x
        for each in sp.Tuple(statement.left, statement.right).atoms(sp.Sum, sp.Integral, sp.Product)
        for x in each.variables
    }
    if bound & point.keys():
        raise OutOfReach("a mean under a sum or an integral has no exact form")
    random = {
        key: replace(law, parameters=tuple(replaced(each, point) for each in law.parameters))
        for key, law in statement.random.items()
    }
    return Statement(
        replaced(statement.left, point), statement.relation, replaced(statement.right, point), random=random
    )


def _blocks(context: Context) -> int:
    return context.size(1, 10, 200)


def confidence_interval(integrand: Integrand, context: Context) -> tuple[float, float]:
    """A centre and a radius that miss the mean with probability `context.level`."""
    expr, variables = integrand[0], integrand[1][::-1]
    symbols = [each.symbol for each in variables]
    if any(each.kind not in ("continuous", "integer") for each in variables):
        raise OutOfReach("this law cannot be simulated")
    program = as_program(expr, symbols)
    laws = tuple(
        (each.law.name, tuple(as_program(p, symbols) for p in each.law.parameters)) for each in variables
    )
    if finite_moments(expr, variables) <= 3:
        raise OutOfReach("the tails may be too heavy for Monte Carlo error bars")
    draws = distributions.draw(np.random.default_rng(0), laws, _PILOT_DRAWS)
    values = run(program, draws)
    if not np.isfinite(values).all():
        raise OutOfReach("some draws overflow, underflow or are not real")
    centre, bias = float(values.mean()), _rounding(expr, symbols, draws, values)
    blocks = _blocks(context)
    rows = context.simulate(program_means, CHUNKS, laws=laws, program=program, centre=centre, blocks=blocks)
    if not np.isfinite(rows).all():
        raise OutOfReach("some draws overflow, underflow or are not real")
    samples = CHUNKS * blocks * BLOCK
    shift, square, cube = rows[:, :3].mean(axis=0)
    variance = square - shift**2
    if not 0 < cube <= _MOST_SKEW * np.sqrt(samples) * max(variance, 0) ** 1.5:
        raise OutOfReach("the mean rests on too few of the draws for Monte Carlo error bars")
    estimate = Estimate.from_chunks(rows[:, 0], samples)
    # Skewness moves the quantiles of Student's statistic by this first term of their Edgeworth series.
    quantile = student_quantile(estimate.freedom, context.level / 2)
    bias += estimate.error * cube / variance**1.5 * (2 * quantile**2 + 1) / (6 * np.sqrt(samples))
    missed = unseen_mass(context.seed, laws, program, centre, rows[:, 3].max())
    if not missed <= estimate.error:
        raise OutOfReach("events too rare to be drawn carry a part of the mean")
    return centre + estimate.value, estimate.margin(context.level) + bias + 3 * missed


def _rounding(expr: sp.Expr, symbols: list[sp.Symbol], draws: list[np.ndarray], values: np.ndarray) -> float:
    """How far floating point may shift the mean.

    Real draws are moved by about their own rounding error, those that underflowed to a far smaller
    number, and evaluated again in floats and, for a few, in balls.
    """
    rng = np.random.default_rng(1)
    moved = [
        x
        if symbol.is_integer
        else np.where(x == 0, 1e-300 * rng.random(len(x)), x * (1 - 4e-16 * rng.integers(1, 4, len(x))))
        for symbol, x in zip(symbols, draws, strict=True)
    ]
    shift = float(np.mean(np.abs(run(as_program(expr, symbols), moved) - values)))
    for i in range(_AUDITED_DRAWS):
        point = {symbol: sp.Rational(x[i]) for symbol, x in zip(symbols, draws, strict=True)}
        try:
            shift += float(abs(evaluate(expr, point, 512).ball - float(values[i])).mid()) / _AUDITED_DRAWS
        except NoValue:
            shift = np.nan
    if not shift <= 1e-6 * np.mean(np.abs(values)):
        raise OutOfReach("floating point cannot resolve this quantity")
    return 10 * shift


def as_program(expr: sp.Basic, symbols: list[sp.Symbol]) -> Program:
    """An expression in `symbols` alone, in the form that the samplers run."""
    if expr in (sp.true, sp.false):
        return float(bool(expr))
    if expr in symbols:
        return "variable", symbols.index(expr)
    if expr.is_number:
        value = expr.evalf(20)
        if not (value.is_Number and (value == 0 or np.finfo(float).tiny < abs(float(value)) < np.inf)):
            raise OutOfReach(f"the constant {value.evalf(6)} is not a real number within the range of floats")
        return float(value)
    if isinstance(expr, sp.ITE):
        return as_program(expr.to_nnf(), symbols)
    name = type(expr).__name__
    if name not in OPERATIONS:
        raise OutOfReach(f"the mean has no exact form, and {name} cannot be simulated")
    arguments = [part for pair in expr.args for part in pair.args] if name == "Piecewise" else expr.args
    return name, *(as_program(argument, symbols) for argument in arguments)
