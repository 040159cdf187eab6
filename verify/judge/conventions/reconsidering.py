"""A refutation stands only if it does not rest on a convention that the author may not share."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import sympy as sp
from sympy.functions.elementary.piecewise import ExprCondPair

from derivata.verify.judge.conventions.bound_variables import doubt_about_refutation
from derivata.verify.judge.conventions.derivatives import (
    along,
    integrates_a_jump,
    through,
    varies_a_complex_matrix,
    wirtinger,
)
from derivata.verify.judge.conventions.hypotheses import at_every_argument, at_every_index, for_every_value
from derivata.verify.judge.conventions.ranges import emptied, may_reverse
from derivata.verify.judge.evidence import Witness
from derivata.verify.judge.forms.reduction import Findings, holds, retold, unclear, verdict_of
from derivata.verify.judge.prove.rebuilding import informed
from derivata.verify.judge.trees import (
    conjuncts,
    free_names,
    make,
    names,
    parts,
    with_arguments,
)
from derivata.verify.judge.verdict import decide
from derivata.verify.judge.work import SECOND, guarded
from derivata.verify.language.special_functions import SPECIAL_CLASSES
from derivata.verify.language.statement import Probability, Statement


def reconsidered(statement: Statement, found: Findings, judge: Callable[[Statement], Findings]) -> Findings:
    """The evidence under another convention, if `found` refutes the statement and that does not."""
    decision = decide(found)
    if not holds(found) and (general := for_every_value(statement)) and holds(evidence := judge(general)):
        return retold(evidence, "reading the hypothesis on a function as holding for every argument, ")
    if decision.verdict != "refuted" or decision.witness is None:
        return found
    if "undefined" in (decision.witness.left, decision.witness.right) and (given := _conditions(statement)):
        return _given_possible_events(statement, given, judge)
    if integrates_a_jump(statement):
        return unclear(f"if the derivative of a jump is no delta function, it fails {decision.witness}")
    if doubt := doubt_about_refutation(statement):
        return unclear(f"{doubt}, it fails {decision.witness}")
    if varies_a_complex_matrix(statement):
        return unclear(
            f"complex gradients have several conventions; by real parts it fails {decision.witness}"
        )
    for words, other in _other_readings(statement, decision.witness):
        if (other.left, other.right) != (statement.left, statement.right):
            evidence = judge(other)
            if verdict_of(evidence) != "refuted":
                return retold(evidence, f"reading {words}, ")
    for index, other, is_plain in at_every_index(statement):
        if verdict_of(evidence := judge(other)) != "refuted":
            if is_plain:
                return retold(evidence, f"reading the hypotheses in {index} as holding for every {index}, ")
            return unclear(
                f"if the hypotheses in {index} hold at one {index} only, it fails {decision.witness}; "
                "for every index, use an undeclared letter"
            )
    if (wider := at_every_argument(statement)) and verdict_of(judge(wider)) != "refuted":
        return unclear(f"if the hypotheses on a function hold at one point only, it fails {decision.witness}")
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
    if guarded(SECOND // 4, lambda: any(may_reverse(x, known) for x in (statement.left, statement.right))):
        yield "a sum or a product with reversed limits as empty", changed(emptied)
    if "undefined" in (witness.left, witness.right):
        yield "0*log(0) as 0", changed(_with_zero_entropy)
    yield "Carlson's RC on its cut as the limit from above", changed(_with_continued_rc)
    if any(domain.kind == "complex" for domain in statement.domains.values()):
        yield "a complex derivative as Wirtinger's", changed(partial(wirtinger, statement=statement))
    equations = [x for x in conjuncts(statement.hypotheses) if isinstance(x, sp.Eq)]
    equations = [x for x in equations if names(x) <= statement.domains.keys()]
    for equation in equations:
        yield "a derivative along the equation that is assumed", changed(partial(along, equation=equation))
    if len(equations) > 1:
        yield (
            "a derivative along the equations that are assumed",
            changed(partial(through, equations=equations)),
        )


def _with_continued_rc(expr: sp.Basic) -> sp.Basic:
    """RF(x, y, y) is RC(x, y) but at a negative y, where it is not the principal value."""
    if not expr.has(SPECIAL_CLASSES["elliprc"]):
        return expr
    args = [_with_continued_rc(part) for part in expr.args]
    if isinstance(expr, SPECIAL_CLASSES["elliprc"]):
        return make(SPECIAL_CLASSES["elliprf"], *args, args[1])
    return with_arguments(expr, args)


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
