"""The parameters of a multivariate normal law: whether they are valid, and their entries."""

from dataclasses import replace

import sympy as sp

from derivata.verify.judge.probability.model import Sign
from derivata.verify.judge.prove.rebuilding import informed, rebuild
from derivata.verify.judge.substitution import replaced
from derivata.verify.judge.trees import shape
from derivata.verify.language import operators as op
from derivata.verify.language.laws import components
from derivata.verify.language.sorts import MatrixSort
from derivata.verify.language.statement import Statement


def is_covariance(matrix: sp.Expr, statement: Statement) -> bool:
    """Whether its form makes a matrix positive semidefinite."""
    if isinstance(matrix, sp.Add | op.Inverse):
        return all(is_covariance(part, statement) for part in matrix.args)
    if matrix.is_Mul:
        numbers = [part for part in matrix.args if not shape(part, statement)]
        scale = rebuild(sp.Mul(*numbers), informed(statement.domains))
        return bool(scale.is_nonnegative) and all(
            is_covariance(part, statement) for part in matrix.args if part not in numbers
        )
    sort = statement.sorts.get(matrix)
    definite = isinstance(sort, MatrixSort) and any(each.startswith("positive") for each in sort.structure)
    return definite or isinstance(matrix, op.Identity)


def with_written_entries(statement: Statement) -> Statement:
    """Scalar variables for each normal vector that is written out and is used only entry by entry."""
    for key, law in list(statement.random.items()):
        if law.name != "MultivariateNormal" or law.iid:
            continue
        mean, covariance = (_written_out(each, statement) for each in law.parameters)
        if mean is None or covariance is None:
            continue
        entries, laws = components(key, law, mean.rows, [mean, covariance])
        parts = {op.Entry(key, row, 1): entry for row, entry in enumerate(entries, start=1)}
        left, right, *hypotheses = (
            replaced(each, parts) for each in (statement.left, statement.right, *statement.hypotheses)
        )
        others = {name: each for name, each in statement.random.items() if name != key}
        rest = sp.Tuple(
            left, right, *hypotheses, *(part for each in others.values() for part in each.parameters)
        )
        if rest.has(key) or sp.Tuple(*entries).has(sp.nan):
            continue
        minors = (covariance[:size, :size].det() for size in range(1, mean.rows + 1))
        hypotheses += [Sign(minor, ">=").condition() for minor in minors if minor.free_symbols]
        sorts = {name: sort for name, sort in statement.sorts.items() if name != key}
        statement = replace(
            statement, left=left, right=right, hypotheses=tuple(hypotheses), random=others | laws, sorts=sorts
        )
    return statement


def _written_out(matrix: sp.Expr, statement: Statement) -> sp.Matrix | None:
    if isinstance(matrix, op.Zeros | op.Identity) and matrix.args[0].is_Integer:
        return (sp.zeros if isinstance(matrix, op.Zeros) else sp.eye)(*matrix.args)
    if not isinstance(matrix, op.Blocks) or matrix.has(*statement.random, *statement.sorts):
        return None
    if any(shape(entry, statement) for row in matrix.args for entry in row):
        return None
    return sp.Matrix([[rebuild(entry, {}) for entry in row] for row in matrix.args])
