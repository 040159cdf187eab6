"""Judge a relation between numbers."""

from collections.abc import Iterator

import sympy as sp

from derivata.verify.judge.asymptotics.limit import hear_limit
from derivata.verify.judge.asymptotics.order import hear_order
from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.protocol import Judge
from derivata.verify.judge.relation import hear_relation
from derivata.verify.language.statement import BigO, Statement


def judge_scalar(statement: Statement, context: Context, judge: Judge) -> Iterator[Evidence]:
    sides = sp.Tuple(statement.left, statement.right)
    if sides.has(BigO):
        yield from hear_order(statement, context, judge)
    elif sides.has(sp.Limit):
        yield from hear_limit(statement, context, judge)
    else:
        yield from hear_relation(statement, context)
