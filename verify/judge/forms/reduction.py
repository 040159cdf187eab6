"""What every reduction needs: new statements, and their evidence retold as evidence on the old one."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import sympy as sp

from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.protocol import Judge
from derivata.verify.judge.trees import names
from derivata.verify.judge.verdict import Verdict, decide
from derivata.verify.language.binding import fresh_name
from derivata.verify.language.statement import Statement

Findings = list[Evidence]


def asking(statement: Statement, left: sp.Expr, relation: Any, right: sp.Expr, *given: sp.Basic) -> Statement:
    """Another relation over the same symbols, with further hypotheses."""
    hypotheses = (*statement.hypotheses, *given)
    return replace(statement, left=left, relation=relation, right=right, hypotheses=hypotheses, variables=())


def verdict_of(evidence: Findings) -> Verdict:
    return decide(evidence).verdict


def holds(evidence: Findings) -> bool:
    return verdict_of(evidence) in ("proved", "supported")


def unclear(reason: str) -> Findings:
    return [Evidence("symbolic", "inconclusive", reason)]


def retold(evidence: Iterable[Evidence], preface: str = "", diagnosis: str = "", **sides: str) -> Findings:
    """With `preface` before each detail. `diagnosis` and `sides` replace those of a witness."""
    found = []
    for item in evidence:
        witness = item.witness
        if witness and (diagnosis or sides):
            witness = replace(witness, diagnosis=diagnosis, values=witness.values, **sides)  # type: ignore[arg-type, attr-defined]
        found.append(replace(item, detail=preface + item.detail, witness=witness))
    return found


def all_of(parts: Iterable[tuple[str, Findings]]) -> Iterator[Evidence]:
    """The evidence on each named part of a conjunction, up to the first that is refuted."""
    for name, evidence in parts:
        evidence = evidence or unclear("no method applies")
        yield from (replace(item, part=", ".join(filter(None, (name, item.part)))) for item in evidence)
        if verdict_of(evidence) == "refuted":
            return


def proves(statement: Statement, context: Context, judge: Judge) -> bool:
    return verdict_of(list(judge(statement, replace(context, profile="quick")))) == "proved"


def unused_symbol(stem: str, statement: Statement) -> sp.Symbol:
    trees = (statement.left, statement.right, *statement.hypotheses, *statement.domains, *statement.sorts)
    return sp.Symbol(fresh_name(stem, {x.name for tree in (*trees, *statement.random) for x in names(tree)}))


def quotient(top: sp.Expr, bottom: sp.Expr) -> sp.Expr:
    return sp.Mul(top, sp.Pow(bottom, -1, evaluate=False), evaluate=False)


def difference(one: sp.Expr, other: sp.Expr) -> sp.Expr:
    return one if other is sp.S.Zero else sp.Add(one, sp.Mul(-1, other, evaluate=False), evaluate=False)
