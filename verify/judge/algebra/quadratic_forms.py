"""Bounds on extreme eigenvalues, the Loewner order among them, as statements about every vector."""

from dataclasses import replace

import sympy as sp

from derivata.verify.judge.algebra.building import difference, times
from derivata.verify.judge.algebra.goal import Goal
from derivata.verify.judge.algebra.reduction import holds
from derivata.verify.judge.trees import dimensions, make, shape
from derivata.verify.language import operators as op


def by_quadratic_forms(goal: Goal) -> bool:
    """So too an equation between matrices with sums in it, which between two vectors come apart."""
    size = shape(goal.left, goal)
    if goal.is_complex:
        return False
    if size and goal.relation == "==" and sp.Tuple(goal.left, goal.right).has(sp.Sum, sp.Integral):
        goal, u = goal.fresh_vector(size[0], "u")
        goal, v = goal.fresh_vector(size[1], "v")
        outer = [[op.Transpose(u)] * (size[0] != 1), [v] * (size[1] != 1)]
        gap = op.Trace(op.MatrixProduct(*outer[0], difference(goal.left, goal.right), *outer[1]))
        return holds(replace(goal, left=gap, right=sp.S.Zero))
    if goal.relation == "==":
        return False
    lesser, greater = (goal.left, goal.right) if goal.relation[0] == "<" else (goal.right, goal.left)
    extreme = greater if isinstance(greater, op.SmallestEigenvalue) else lesser
    if not (extreme is greater or isinstance(lesser, op.LargestEigenvalue)):
        return False
    goal, u = goal.fresh_vector(dimensions(extreme.args[0], goal)[0])
    length = op.Trace(op.MatrixProduct(op.Transpose(u), u))
    form = op.Trace(op.MatrixProduct(op.Transpose(u), extreme.args[0], u))
    left, right = (form if side is extreme else times(side, length) for side in (goal.left, goal.right))
    return holds(
        replace(goal, left=left, right=right, hypotheses=(*goal.hypotheses, make(sp.Eq, length, sp.S.One)))
    )
