"""Index notation: a tree about matrices as one about their entries, with products written as sums."""

from dataclasses import replace

import sympy as sp

from derivata.derivations.domain import integers
from derivata.verify.judge.algebra.building import times
from derivata.verify.judge.algebra.goal import Goal
from derivata.verify.judge.trees import make, shape, substitute, with_arguments
from derivata.verify.judge.work import spend
from derivata.verify.language import operators as op

_ONE = sp.S.One


def _summed(kind: type, size: sp.Expr, body: sp.Expr, index: sp.Symbol) -> sp.Expr:
    return substitute(body, {index: _ONE}) if size == 1 else make(kind, body, sp.Tuple(index, 1, size))


def _index() -> sp.Symbol:
    return sp.Dummy("i", integer=True)


def entry_of(tree: sp.Expr, i: sp.Expr, j: sp.Expr, goal: Goal) -> sp.Expr:
    """For indices that are in range. A number is its own entry."""
    spend(40)
    size, args = shape(tree, goal), tree.args
    if size is None:
        return in_entries(tree, goal)
    match tree:
        case sp.Add() | sp.Mul() | sp.conjugate() | sp.re() | sp.im():
            return with_arguments(tree, [entry_of(part, i, j, goal) for part in args])
        case sp.Sum() | sp.Integral():
            return with_arguments(tree, [entry_of(args[0], i, j, goal), *args[1:]])
        case op.Hadamard():
            return times(*(entry_of(part, i, j, goal) for part in args))
        case op.Transpose():
            return entry_of(args[0], j, i, goal)
        case op.MatrixProduct() if len(args) > 1:
            k, rest = _index(), args[1] if len(args) == 2 else op.MatrixProduct(*args[1:])
            body = times(entry_of(args[0], i, k, goal), entry_of(rest, k, j, goal))
            return _summed(sp.Sum, (shape(args[0], goal) or (_ONE, _ONE))[1], body, k)
        case op.MatrixProduct():
            return entry_of(args[0], i, j, goal)
        case op.MatrixPower() if args[1].is_Integer and 1 <= args[1] <= 4:
            return entry_of(op.MatrixProduct(*[args[0]] * int(args[1])), i, j, goal)
        case op.Identity():
            return make(sp.KroneckerDelta, i, j)
        case op.Zeros() | op.Ones():
            return sp.S(int(isinstance(tree, op.Ones)))
        case op.DiagonalMatrix():
            return times(make(sp.KroneckerDelta, i, j), entry_of(args[0], i, _ONE, goal))
        case op.DiagonalOf():
            return entry_of(args[0], i, i, goal)
        case op.Tabulated():
            return in_entries(substitute(args[0], {args[1][0]: i, args[2][0]: j}), goal)
    return op.Entry(tree, i, j)


def in_entries(tree: sp.Basic, goal: Goal) -> sp.Basic:
    """A scalar tree, or a condition on scalars, with its traces and norms as sums."""
    args = tree.args
    if not args or isinstance(tree, sp.Indexed) or (isinstance(tree, sp.Expr) and shape(tree, goal)):
        return tree
    if isinstance(tree, op.Entry):
        return entry_of(args[0], args[1], args[2], goal)
    i, j = _index(), _index()
    if isinstance(tree, op.Trace):
        return _summed(sp.Sum, (shape(args[0], goal) or (_ONE,))[0], entry_of(args[0], i, i, goal), i)
    if isinstance(tree, op.Norm) and (size := shape(args[0], goal)):
        modulus, order = make(sp.Abs, entry_of(args[0], i, j, goal)), args[1]
        if order is sp.oo:
            return _summed(op.IndexedMax, size[0], _summed(op.IndexedMax, size[1], modulus, j), i)
        total = _summed(sp.Sum, size[0], _summed(sp.Sum, size[1], make(sp.Pow, modulus, order), j), i)
        return make(sp.Pow, total, 1 / order)
    return with_arguments(tree, [in_entries(part, goal) for part in args])


def goal_in_entries(goal: Goal) -> Goal:
    """A relation between matrices becomes one between their entries at any indices in range."""
    size = shape(goal.left, goal) or shape(goal.right, goal) or (_ONE, _ONE)
    indices = [
        _ONE if count == 1 else sp.Dummy(name, integer=True, positive=True)
        for name, count in zip("ij", size, strict=True)
    ]
    free = {index: count for index, count in zip(indices, size, strict=True) if index != 1}
    left, right = (entry_of(side, indices[0], indices[1], goal) for side in (goal.left, goal.right))
    hypotheses = [each for hypothesis in goal.hypotheses for each in _hypothesis(hypothesis, goal)]
    hypotheses += [make(sp.Le, index, count) for index, count in free.items()]
    domains = {**goal.domains, **dict.fromkeys(free, integers(1))}
    given = (*goal.given, *(in_entries(tree, goal) for tree in (goal.left, goal.right) if not free))
    return replace(goal, left=left, right=right, hypotheses=tuple(hypotheses), domains=domains, given=given)


def _hypothesis(condition: sp.Basic, goal: Goal) -> list[sp.Basic]:
    size = isinstance(condition, sp.Rel) and (shape(condition.lhs, goal) or shape(condition.rhs, goal))
    if not size:
        return [in_entries(condition, goal)]
    if isinstance(condition, sp.Ne):
        return []
    indices = [_ONE if count == 1 else _index() for count in size]
    entries = with_arguments(
        condition, [entry_of(side, indices[0], indices[1], goal) for side in condition.args]
    )
    return [op.ForAll(sp.Tuple(*(index for index in indices if index != 1)), entries)]
