"""The judge's entry point."""

from collections.abc import Iterator

import sympy as sp

from derivata.verify.judge.asymptotics.limit import hear_limit
from derivata.verify.judge.asymptotics.order import hear_order
from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.probability.hearing import hear_random
from derivata.verify.judge.relation import hear_relation
from derivata.verify.language.statement import BigO, Statement


def hear(statement: Statement, context: Context) -> Iterator[Evidence]:
    """Gather evidence on a statement by every method that applies, within `context.seconds`."""
    sides = sp.Tuple(statement.left, statement.right)
    if statement.random:
        yield from hear_random(statement, context, hear)
    elif sides.has(BigO):
        yield from hear_order(statement, context, hear)
    elif sides.has(sp.Limit):
        yield from hear_limit(statement, context, hear)
    else:
        yield from hear_relation(statement, context)
