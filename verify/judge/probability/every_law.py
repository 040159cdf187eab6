"""Proofs for every law: of the claim as a relation among moments, under what all moments satisfy."""

from collections.abc import Iterator
from dataclasses import replace

import sympy as sp

from derivata.derivations.domain import REAL
from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.probability.moment_bounds import constraints, pointwise
from derivata.verify.judge.probability.reduction import Reduction
from derivata.verify.judge.protocol import Judge
from derivata.verify.judge.prove.provers import prove
from derivata.verify.judge.substitution import replaced
from derivata.verify.judge.verdict import decide
from derivata.verify.judge.work import SECOND, guarded
from derivata.verify.language.operators import Apply, ForAll, Operator
from derivata.verify.language.sorts import FunctionSort
from derivata.verify.language.statement import Statement


def proof_for_every_law(reduction: Reduction, context: Context, judge: Judge) -> Evidence | None:
    if reduction.conditional or reduction.means.doubtful:
        return None
    for statement, how in _sufficient(reduction):
        trees = sp.Tuple(statement.left, statement.right, *statement.hypotheses)
        if (
            statement.limit
            or trees.has(sp.Limit, sp.Indexed, Operator, ForAll)
            or trees.free_symbols & statement.sorts.keys()
        ):
            found = list(judge(statement, replace(context, profile="quick")))
            proof = next(each for each in found if each.proof) if decide(found).verdict == "proved" else None
        else:
            proof = prove(replace(statement, sorts={}), context)
        if proof is not None and proof.proof:
            return Evidence("symbolic", "agrees", f"for every law, {how}: {proof.detail}", proof=True)
    return None


def _sufficient(reduction: Reduction) -> Iterator[tuple[Statement, str]]:
    """Statements without random variables, each of which implies the claim."""
    written = reduction.statement
    by_rules = "by the rules of expectation"
    if written.limit or sp.Tuple(written.left, written.right).has(sp.Limit, sp.Derivative, sp.Subs):
        yield written, by_rules
        return
    trees = sp.Tuple(written.left, written.right, *written.hypotheses)
    if trees.has(ForAll) or not all(
        isinstance(sort, FunctionSort) for name, sort in written.sorts.items() if name in trees.free_symbols
    ):
        yield written, by_rules
        return
    informed = guarded(SECOND, lambda: [reduction.informed(each, reduction.names) for each in trees])
    if informed is None:
        return
    statement = replace(written, left=informed[0], right=informed[1], hypotheses=tuple(informed[2:]))
    yield _over_numbers(statement, reduction), by_rules
    if (
        statement.relation == "=="
        and not statement.hypotheses
        and not any(kernel.has(sp.Piecewise, sp.Abs, sp.Max, sp.Min) for kernel in reduction.moments.symbols)
    ):
        return
    if (at_each_value := guarded(SECOND, pointwise, statement, reduction.moments)) is not None:
        yield _over_numbers(at_each_value, reduction), "since it holds at each value of the variables"
    if facts := guarded(3 * SECOND, constraints, reduction.moments, written.sorts):
        bounded = replace(statement, hypotheses=(*statement.hypotheses, *facts))
        yield _over_numbers(bounded, reduction), "from the constraints on its moments"


def _over_numbers(statement: Statement, reduction: Reduction) -> Statement:
    """With a domain for each symbol, and a real symbol for each value of an unspecified function."""
    trees = sp.Tuple(statement.left, statement.right, *statement.hypotheses)
    values = sorted(trees.atoms(Apply), key=sp.default_sort_key)
    if not trees.has(sp.Sum, sp.Integral, sp.Product):
        trees = replaced(trees, {each: reduction.model.fresh("value", REAL) for each in values})
    domains = {
        symbol: domain for symbol, domain in reduction.model.domains.items() if symbol in trees.free_symbols
    }
    return replace(statement, left=trees[0], right=trees[1], hypotheses=tuple(trees[2:]), domains=domains)
