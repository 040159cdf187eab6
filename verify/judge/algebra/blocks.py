"""Matrices of blocks, multiplied block by block. Determinants and inverses go by Schur complements."""

from dataclasses import replace
from functools import reduce
from typing import TypeAlias

import sympy as sp

from derivata.verify.judge.algebra.building import difference, minus, plus, times
from derivata.verify.judge.algebra.components import goal_in_entries
from derivata.verify.judge.algebra.goal import Goal
from derivata.verify.judge.algebra.matrix_rules import InverseIfAny
from derivata.verify.judge.algebra.reduction import holds
from derivata.verify.judge.algebra.scalars import Stuck
from derivata.verify.judge.trees import flat_factors, make, shape, with_arguments
from derivata.verify.language import operators as op

Grid: TypeAlias = list[list[sp.Expr]]


def by_blocks(goal: Goal) -> bool:
    if not sp.Tuple(goal.left, goal.right).has(op.Blocks):
        return False
    for last_first in (False, True):
        blocks = _Blocks(goal, last_first)
        gaps = blocks.grid(difference(goal.left, goal.right))
        each = (replace(goal, left=gap, right=sp.S.Zero) for row in gaps for gap in row)
        if all(holds(block) or holds(goal_in_entries(block)) for block in each):
            return True
    return False


class _Blocks:
    """Complements are of the first diagonal block, or of the last."""

    def __init__(self, goal: Goal, last_first: bool) -> None:
        self._goal, self._last_first = goal, last_first

    def _sizes(self, grid: Grid) -> tuple[list[sp.Expr], list[sp.Expr]]:
        def size(block: sp.Expr, axis: int) -> sp.Expr:
            return sp.expand((shape(block, self._goal) or (1, 1))[axis])

        return [size(row[0], 0) for row in grid], [size(block, 1) for block in grid[0]]

    def grid(self, tree: sp.Basic) -> Grid:
        args = tree.args
        if not tree.has(op.Blocks):
            return [[tree]]
        if isinstance(tree, op.Blocks):
            return [[self._whole(block) for block in row] for row in args]
        grids = [self.grid(part) for part in args]
        split = [grid for grid in grids if len(grid) * len(grid[0]) > 1]
        if not split:
            return [[with_arguments(tree, [grid[0][0] for grid in grids])]]
        first = split[0]
        match tree:
            case op.Transpose():
                return [[op.Transpose(block) for block in column] for column in zip(*first, strict=True)]
            case sp.Mul():
                numbers = [grid[0][0] for grid in grids if grid is not first]
                return [[times(*numbers, block) for block in row] for row in first]
            case sp.Add():
                alike = [self._like(grid, first) for grid in grids]
                return [
                    [plus(*blocks) for blocks in zip(*rows, strict=True)] for rows in zip(*alike, strict=True)
                ]
            case op.MatrixProduct():
                return reduce(self._product, grids)
            case op.MatrixPower() if args[1].is_Integer and 0 < args[1] <= 4:
                return reduce(self._product, [first] * int(args[1]))
            case op.Norm() if args[1] == 2:
                squares = [make(sp.Pow, op.Norm(block, 2), sp.S(2)) for row in first for block in row]
                return [[make(sp.Pow, plus(*squares), sp.S.Half)]]
        rows, columns = self._sizes(first)
        if rows == columns and isinstance(tree, op.Trace):
            return [[plus(*(op.Trace(row[k]) for k, row in enumerate(first)))]]
        if rows == columns and len(rows) == 2 and isinstance(tree, op.Determinant | op.Inverse):
            return self._by_complement(first, isinstance(tree, op.Inverse))
        raise Stuck(f"{type(tree).__name__} has no rule for blocks")

    def _whole(self, tree: sp.Basic) -> sp.Expr:
        grid = self.grid(tree)
        if len(grid) * len(grid[0]) > 1:
            raise Stuck("blocks are nested")
        return grid[0][0]

    def _like(self, grid: Grid, model: Grid) -> Grid:
        """Cut as the model is. Only a multiple of the identity can be cut anywhere."""
        rows, columns = self._sizes(model)
        if self._sizes(grid) == (rows, columns):
            return grid
        *numbers, last = sorted(flat_factors(grid[0][0]), key=lambda x: isinstance(x, op.Identity | op.Zeros))
        if len(grid) * len(grid[0]) > 1 or not (
            isinstance(last, op.Zeros) or (isinstance(last, op.Identity) and rows == columns)
        ):
            raise Stuck("blocks are cut differently")
        return [
            [
                times(*numbers, op.Identity(m))
                if i == j and isinstance(last, op.Identity)
                else op.Zeros(m, n)
                for j, n in enumerate(columns)
            ]
            for i, m in enumerate(rows)
        ]

    def _product(self, one: Grid, other: Grid) -> Grid:
        if self._sizes(one)[1] != self._sizes(other)[0]:
            raise Stuck("blocks are cut differently")
        columns = list(zip(*other, strict=True))
        return [[plus(*map(op.MatrixProduct, row, column)) for column in columns] for row in one]

    def _by_complement(self, grid: Grid, inverting: bool) -> Grid:
        way = -1 if self._last_first else 1
        (a, b), (c, d) = (row[::way] for row in grid[::way])
        if not inverting and any(block == 0 or isinstance(block, op.Zeros) for block in (b, c)):
            return [[times(op.Determinant(a), op.Determinant(d))]]
        pivot, product = InverseIfAny(a), op.MatrixProduct
        complement = difference(d, product(c, pivot, b))
        if not inverting:
            return [[times(op.Determinant(a), op.Determinant(complement))]]
        # The whole is invertible, so the complement is if the pivot is.
        rest = op.Inverse(complement)
        found = [
            [plus(pivot, product(pivot, b, rest, c, pivot)), minus(product(pivot, b, rest))],
            [minus(product(rest, c, pivot)), rest],
        ]
        return [row[::way] for row in found[::way]]
