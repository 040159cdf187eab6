"""Hear an identity or an inequality: look hard for a counterexample, and only then for a proof."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import sympy as sp

from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.points import lattice_points, sample_points, special_points
from derivata.verify.judge.points.sampling import in_turn
from derivata.verify.judge.proofs.identity import prove_by_algebra, prove_by_sympy
from derivata.verify.judge.search.diagnosis import refutation
from derivata.verify.judge.search.survey import Survey
from derivata.verify.judge.statement import Statement
from derivata.verify.judge.timer import TimeLimit


def hear_relation(statement: Statement, context: Context) -> Iterator[Evidence]:
    sides = (statement.left, statement.right)
    free = statement.left.free_symbols | statement.right.free_symbols
    domains = {symbol: domain for symbol, domain in statement.domains.items() if symbol in free}
    statement = replace(statement, domains=domains)
    survey = Survey(statement, 256, 50, 1.0)
    proof = None
    with TimeLimit(context.seconds, 0.8 * context.seconds):
        survey.sweep(sample_points(domains, 40, context.seed), 2)
        if not survey.failure and statement.relation == "==":
            proof = prove_by_algebra(statement, 0.3)
        if not proof:
            lattice = islice(lattice_points(domains), 500)
            survey.sweep(
                in_turn(special_points(sides, domains), sample_points(domains, 200, context.seed), lattice), 1
            )
            if not survey.failure and statement.relation == "==":
                proof = prove_by_sympy(statement, 0.5)
    if survey.failure:
        yield refutation(survey, survey.failure, 0.1)
        return
    yield survey.summary()
    if proof and not survey.gaps:
        yield proof
