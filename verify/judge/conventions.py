"""A refutation stands only if it does not rest on a convention that the author may not share."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial

import sympy as sp
from sympy.functions.elementary.piecewise import ExprCondPair

from derivata.verify.judge.evidence import Witness
from derivata.verify.judge.forms.reduction import Findings, difference, quotient, retold, unclear, verdict_of
from derivata.verify.judge.prove.rebuilding import informed, rebuild
from derivata.verify.judge.substitution import replaced
from derivata.verify.judge.trees import (
    conjuncts,
    free_names,
    make,
    names,
    one_at_a_time,
    parts,
    with_arguments,
)
from derivata.verify.judge.verdict import decide
from derivata.verify.judge.work import SECOND, guarded
from derivata.verify.language.statement import Probability, Statement

Values = Mapping[sp.Symbol, sp.Expr]

_JUMPS = (sp.Heaviside, sp.sign, sp.floor, sp.ceiling, sp.frac, sp.Piecewise)
_KINKS = (sp.Abs, sp.Max, sp.Min)
_HIGHEST_ORDER = 3


def reconsidered(statement: Statement, found: Findings, judge: Callable[[Statement], Findings]) -> Findings:
    """The evidence under another convention, if `found` refutes the statement and that does not."""
    decision = decide(found)
    if decision.verdict != "refuted" or decision.witness is None:
        return found
    if "undefined" in (decision.witness.left, decision.witness.right) and (given := _conditions(statement)):
        return _given_possible_events(statement, given, judge)
    if _integrates_a_jump(statement):
        return unclear(f"if the derivative of a jump is no delta function, it fails {decision.witness}")
    for words, other in _other_readings(statement, decision.witness):
        if (other.left, other.right) != (statement.left, statement.right):
            evidence = judge(other)
            if verdict_of(evidence) != "refuted":
                return retold(evidence, f"reading {words}, ")
    return found


def _conditions(statement: Statement) -> list[sp.Expr]:
    """The probabilities by which it divides, as a mean that is given an event does."""
    powers = [x for x in parts(statement.left, statement.right) if isinstance(x, sp.Pow)]
    return [x.base for x in powers if isinstance(x.base, Probability) and x.exp == -1]


def _given_possible_events(
    statement: Statement, probabilities: list[sp.Expr], judge: Callable[[Statement], Findings]
) -> Findings:
    """To condition on an event is to assume that it can happen."""
    free = free_names(sp.Tuple(statement.left, statement.right))
    if all(names(each) <= free for each in probabilities):
        possible = [make(sp.Gt, each, sp.S.Zero) for each in probabilities]
        found = judge(replace(statement, hypotheses=(*statement.hypotheses, *possible)))
        if verdict_of(found) != "undecided":
            return retold(found, "where the events that are given have a positive probability, ")
    return unclear(
        "an event that is given has probability 0; for a density, give the variable, as in E(X, Y)"
    )


def _other_readings(statement: Statement, witness: Witness) -> Iterator[tuple[str, Statement]]:
    def changed(change: Callable[[sp.Basic], sp.Basic]) -> Statement:
        return replace(statement, left=change(statement.left), right=change(statement.right))

    known = informed(statement.domains)
    point = getattr(witness, "values", {})
    known |= {x: value for x, value in point.items() if x in known and getattr(value, "is_Rational", False)}
    if guarded(SECOND // 4, lambda: any(_may_reverse(x, known) for x in (statement.left, statement.right))):
        yield "a sum or a product with reversed limits as empty", changed(_emptied)
    if "undefined" in (witness.left, witness.right):
        yield "0*log(0) as 0", changed(_with_zero_entropy)
    equations = [x for x in conjuncts(statement.hypotheses) if isinstance(x, sp.Eq)]
    equations = [x for x in equations if names(x) <= statement.domains.keys()]
    for equation in equations:
        yield "a derivative along the equation that is assumed", changed(partial(_along, equation=equation))
    if len(equations) > 1:
        yield (
            "a derivative along the equations that are assumed",
            changed(partial(_through, equations=equations)),
        )


def _may_reverse(expr: sp.Basic, values: Values) -> bool:
    """An index that sets the limits of an inner sum is tried at both of its ends."""
    if not expr.has(sp.Sum, sp.Product):
        return False
    if not isinstance(expr, sp.Sum | sp.Product):
        return any(_may_reverse(part, values) for part in expr.args)
    body, (index, *limits) = one_at_a_time(expr)
    low, high = (rebuild(end, values) for end in limits)
    if high is not sp.oo and low is not -sp.oo:
        count = sp.expand(high - low + 1)
        if count == 0 or not count.is_nonnegative:
            return count != 0
    far = sp.Dummy(integer=True, positive=True)
    ends = [sp.sign(end) * far if end.is_infinite else end for end in (low, high)]
    return any(_may_reverse(body, {**values, index: end}) for end in ends)


def _emptied(expr: sp.Basic) -> sp.Basic:
    if not expr.has(sp.Sum, sp.Product):
        return expr
    if not isinstance(expr, sp.Sum | sp.Product):
        return with_arguments(expr, map(_emptied, expr.args))
    body, (index, low, high) = one_at_a_time(expr)
    if not (low.is_infinite or high.is_infinite):
        high = make(sp.Max, high, make(sp.Add, low, sp.S.NegativeOne))
    return with_arguments(expr, [_emptied(body), sp.Tuple(index, low, high)])


def _with_zero_entropy(expr: sp.Basic) -> sp.Basic:
    """With u*log(u), and u*log(u/v), taken as 0 where u is."""
    if not expr.has(sp.log):
        return expr
    factors = expr.args if expr.is_Mul else ()
    expr = with_arguments(expr, map(_with_zero_entropy, expr.args))
    inside = {u for x in factors if isinstance(x, sp.log) for u in sp.Mul.make_args(x.args[0])}
    for u in factors:
        if u in inside and names(u):
            cases = ((sp.S.Zero, make(sp.Eq, u, sp.S.Zero)), (expr, sp.true))
            return make(sp.Piecewise, *(make(ExprCondPair, *case) for case in cases))
    return expr


def _through(expr: sp.Basic, equations: list[sp.Eq]) -> sp.Basic:
    """With each equation that gives a symbol written out under the derivatives, as a definition is."""
    if not expr.has(sp.Derivative):
        return expr
    if not isinstance(expr, sp.Derivative):
        return with_arguments(expr, [_through(part, equations) for part in expr.args])
    body, varied = expr.args[0], {step[0] for step in expr.args[1:]}
    values = {x.lhs: x.rhs for x in equations if x.lhs.is_Symbol and x.lhs not in varied | names(x.rhs)}
    if any(isinstance(part, sp.Derivative | sp.Integral | sp.Sum | sp.Subs) for part in parts(body)):
        return expr
    for _ in values:
        body = replaced(body, values)
    return with_arguments(expr, [body, *expr.args[1:]])


def _along(expr: sp.Basic, equation: sp.Eq) -> sp.Basic:
    """With total derivatives, in which the equation makes one other symbol a function of the variable."""
    if not expr.has(sp.Derivative):
        return expr
    if not isinstance(expr, sp.Derivative):
        return with_arguments(expr, [_along(part, equation) for part in expr.args])
    body, (x, order) = one_at_a_time(expr)
    tied = (names(body) & names(equation)) - {x}
    tied = tied & {equation.lhs} or tied
    if x not in names(equation) or len(tied) != 1 or order not in range(1, _HIGHEST_ORDER + 1):
        return expr

    def by(function: sp.Expr, variable: sp.Symbol) -> sp.Expr:
        return make(sp.Derivative, function, sp.Tuple(variable, 1))

    (y,), gap, body = tied, difference(*equation.args), _along(body, equation)
    for _ in range(order):
        body = difference(by(body, x), make(sp.Mul, by(body, y), quotient(by(gap, x), by(gap, y))))
    return body


def _integrates_a_jump(statement: Statement) -> bool:
    """Whether an integrand holds the derivative of a jump, or the second derivative of a kink."""
    for integral in (x for x in parts(statement.left, statement.right) if isinstance(x, sp.Integral)):
        variables = {span[0] for span in integral.args[1:]}
        for derivative in (x for x in parts(integral.args[0]) if isinstance(x, sp.Derivative)):
            body, *steps = derivative.args
            orders = [order for x, order in steps if x in variables]
            rough = _JUMPS if orders == [1] else _JUMPS + _KINKS
            if orders and any(isinstance(x, rough) and names(x) & variables for x in parts(body)):
                return True
    return False
