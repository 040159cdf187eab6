"""The shape and the expression of each operation on matrices. Shapes that do not fit are named."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import sympy as sp

from derivata.verify.language import operators as op
from derivata.verify.language.sorts import Shape
from derivata.verify.language.vocabulary import LOEWNER
from derivata.verify.reading.build import inert
from derivata.verify.reading.sizes import described_shape

ONE = sp.S.One
UNSIZED = sp.Symbol("?")  # The size of eye() until a neighbour gives it one.
UNKNOWN_SIZE = "the size of this identity matrix or vector of ones is unknown; write eye(n) or ones(n, 1)"


class Misfit(Exception):
    """Why an operation cannot take operands of these shapes."""


class Shaped(NamedTuple):
    expr: sp.Expr
    shape: Shape = None

    @property
    def size(self) -> tuple[sp.Expr, sp.Expr]:
        """Rows and columns, with a number as 1 by 1."""
        return self.shape or (ONE, ONE)

    @property
    def is_unsized(self) -> bool:
        return UNSIZED in self.size

    def __str__(self) -> str:
        if self.is_unsized:
            return "a vector" if 1 in self.size else "an identity matrix"
        return described_shape(self.shape)


def matrix(expr: sp.Expr, rows: sp.Expr, columns: sp.Expr) -> Shaped:
    """A matrix, or the number that a 1 by 1 matrix is."""
    return Shaped(op.Trace(expr)) if rows == columns == 1 else Shaped(expr, (rows, columns))


def alike(parts: Sequence[Shaped], verb: str) -> list[Shaped]:
    """Operands of one shape, among which 0 stands for a matrix of zeros."""
    first = next((part for part in parts if part.shape), parts[0])
    found = [Shaped(op.Zeros(*first.size), first.shape) if first.shape and is_zero(x) else x for x in parts]
    for part in found:
        if part.shape != first.shape:
            rows, columns = first.size
            hint = f"; the identity matrix is eye({rows})" if not part.shape and rows == columns else ""
            one, other = (first, part) if found.index(first) < found.index(part) else (part, first)
            raise Misfit(f"cannot {verb} {one} and {other}{hint}")
    return found


def is_zero(part: Shaped) -> bool:
    return part.expr is sp.S.Zero


def compared(left: Shaped, sign: str, right: Shaped) -> tuple[Shaped, str, Shaped]:
    """The relation with sides of one shape, and the Loewner order as a bound on an eigenvalue."""
    shaped = left if left.shape else right
    if shaped.is_unsized:
        raise Misfit(UNKNOWN_SIZE)
    if sign in ("<", "<=", ">", ">=") and shaped.shape:
        if shaped.shape[0] == shaped.shape[1]:
            cause = "for the Loewner order write A >> B or A << B, and for entries A[i, j]"
            raise Misfit(f"ambiguous: {sign} between square matrices; {cause}")
        left, right = (_spread(side, shaped.shape) for side in (left, right))
    left, right = alike([left, right], "compare")
    if sign == "~" and shaped.shape:
        raise Misfit(f"~ compares numbers, not {shaped}")
    if sign not in LOEWNER:
        return left, sign, right
    if not shaped.shape:
        raise Misfit("the Loewner order compares matrices; for numbers write <= or >=")
    if shaped.shape[0] != shaped.shape[1]:
        return left, LOEWNER[sign], right
    larger, smaller = (left, right) if LOEWNER[sign][0] == ">" else (right, left)
    gap = inert(sp.Add, larger.expr, inert(sp.Mul, sp.S.NegativeOne, smaller.expr))
    gap = larger.expr if isinstance(smaller.expr, op.Zeros) else gap
    return Shaped(op.SmallestEigenvalue(gap)), LOEWNER[sign].replace("<", ">"), Shaped(sp.S.Zero)


def _spread(bound: Shaped, shape: tuple[sp.Expr, sp.Expr]) -> Shaped:
    return (
        bound if bound.shape or is_zero(bound) else Shaped(inert(sp.Mul, bound.expr, op.Ones(*shape)), shape)
    )


def product(factors: Sequence[Shaped]) -> Shaped:
    """Matrices are multiplied from the left. A run that comes to 1 by 1 is a number, as in A*x.T*y."""
    numbers, runs = [], list[list[Shaped]]()
    for factor in factors:
        if not factor.shape:
            numbers.append(factor.expr)
            continue
        if runs and runs[-1][-1].size[1] == factor.shape[0]:
            runs[-1].append(factor)
        else:
            runs.append([factor])
        if runs[-1][0].size[0] == factor.shape[1] == 1:
            numbers.append(_run(runs.pop()).expr)
    if len(runs) > 1:
        raise Misfit(f"cannot multiply {_run(runs[0])} by {runs[1][0]}")
    rest = _run(runs[0]) if runs else Shaped(numbers.pop())
    return Shaped(inert(sp.Mul, *numbers, rest.expr), rest.shape) if numbers else rest


def _run(factors: list[Shaped]) -> Shaped:
    if len(factors) == 1:
        return factors[0]
    return matrix(op.MatrixProduct(*[each.expr for each in factors]), factors[0].size[0], factors[-1].size[1])


def power(base: Shaped, exponent: Shaped) -> Shaped:
    if exponent.shape:
        raise Misfit(f"an exponent is a number, not {exponent}")
    if base.size[0] != base.size[1]:
        raise Misfit(f"{base} has no powers; for a squared length write norm(x)**2")
    return Shaped(
        op.Inverse(base.expr) if exponent.expr == -1 else op.MatrixPower(base.expr, exponent.expr), base.shape
    )


def transpose(x: Shaped) -> Shaped:
    return Shaped(op.Transpose(x.expr), x.shape[::-1]) if x.shape else x


def _square(
    name: str, operator: type[op.Operator], of_number: Callable[[sp.Expr], sp.Expr] = lambda x: x
) -> Callable[[Shaped], Shaped]:
    def rule(x: Shaped) -> Shaped:
        if not x.shape:
            return Shaped(of_number(x.expr))
        if x.shape[0] != x.shape[1]:
            raise Misfit(f"{name} takes a square matrix, not {x}")
        return Shaped(operator(x.expr), x.shape if issubclass(operator, op.MatrixValued) else None)

    return rule


def as_matrix(x: Shaped) -> sp.Expr:
    return x.expr if x.shape else op.Blocks(sp.Tuple(x.expr))


def _column(x: Shaped, name: str) -> Shaped:
    if 1 not in x.size:
        raise Misfit(f"{name} takes vectors, not {x}")
    return x if x.size[1] == 1 else transpose(x)


def _dot(x: Shaped, y: Shaped) -> Shaped:
    """Of matrices, the sum of the products of their entries."""
    x, y = alike(
        [_column(each, "dot") if 1 in each.size else each for each in (x, y)], "take the dot product of"
    )
    found = product([transpose(x), y])
    return Shaped(op.Trace(found.expr)) if found.shape else found


def _kron(a: Shaped, b: Shaped) -> Shaped:
    if not (a.shape and b.shape):
        return product([a, b])
    rows, columns = (sp.expand(one * other) for one, other in zip(a.shape, b.shape, strict=True))
    return Shaped(op.Kronecker(a.expr, b.expr), (rows, columns))


def _hadamard(a: Shaped, b: Shaped) -> Shaped:
    a, b = alike([a, b], "multiply, entry by entry,")
    return Shaped(op.Hadamard(a.expr, b.expr), a.shape) if a.shape else product([a, b])


def _diag(*parts: Shaped) -> Shaped:
    x = parts[0]
    if len(parts) > 1:
        places = range(len(parts))
        return blocks(
            [[parts[row] if row == column else Shaped(sp.S.Zero) for column in places] for row in places]
        )
    if not x.shape:
        return x
    if x.shape[0] == x.shape[1]:
        return Shaped(op.DiagonalOf(x.expr), (x.shape[0], ONE))
    x = _column(x, "diag")
    return Shaped(op.DiagonalMatrix(x.expr), (x.size[0], x.size[0]))


def block_sizes(rows: Sequence[Sequence[Shaped]]) -> tuple[list[sp.Expr], list[sp.Expr]]:
    """The height of each row of blocks and the width of each column, which zeros and eye() take on."""
    if len(lengths := {len(row) for row in rows}) > 1:
        raise Misfit(f"the rows of this matrix have {' and '.join(map(str, sorted(lengths)))} entries")

    def common(line: Sequence[Shaped], axis: int) -> sp.Expr | None:
        sized = [each for each in line if not is_zero(each) and not each.is_unsized]
        for each in sized:
            if each.size[axis] != sized[0].size[axis]:
                raise Misfit(f"{sized[0]} and {each} cannot share a {('row', 'column')[axis]} of blocks")
        return sized[0].size[axis] if sized else None

    heights = [common(row, 0) for row in rows]
    widths = [common(column, 1) for column in zip(*rows, strict=True)]
    for i, row in enumerate(rows):
        for j, block in enumerate(row):
            if block.is_unsized or (i == j and is_zero(block)):
                heights[i], widths[j] = heights[i] or widths[j], widths[j] or heights[i]
    return [size or ONE for size in heights], [size or ONE for size in widths]


def blocks(rows: Sequence[Sequence[Shaped]]) -> Shaped:
    heights, widths = block_sizes(rows)
    if len(heights) == len(widths) == 1:
        return rows[0][0]
    filled = [
        [
            op.Zeros(height, width) if is_zero(block) and (height, width) != (1, 1) else block.expr
            for block, width in zip(row, widths, strict=True)
        ]
        for row, height in zip(rows, heights, strict=True)
    ]
    return Shaped(op.Blocks(*[inert(sp.Tuple, *row) for row in filled]), (sp.Add(*heights), sp.Add(*widths)))


def norm(x: Shaped, order: sp.Expr) -> Shaped:
    """`order` is a number, or the symbol fro."""
    is_frobenius = order == sp.Symbol("fro")
    if order is -sp.oo or (order.is_Rational and order < 1):
        raise Misfit("the order of a norm is 1 or more")
    if not x.shape:
        return Shaped(inert(sp.Abs, x.expr))
    if is_frobenius or 1 in x.shape:
        return Shaped(op.Norm(x.expr, 2 if is_frobenius else order))
    if order not in (1, 2, sp.oo):
        raise Misfit("the norm of a matrix is norm(A, p) with p = 1, 2, oo or 'fro'")
    return Shaped(op.OperatorNorm(x.expr, order))


RULES: dict[str, Callable[..., Shaped]] = {
    "transpose": transpose,
    "adjoint": lambda x: transpose(Shaped(inert(sp.conjugate, x.expr), x.shape)),
    "inv": _square("inv", op.Inverse, lambda x: inert(sp.Pow, x, sp.S.NegativeOne)),
    "expm": _square("expm", op.MatrixExp, lambda x: inert(sp.exp, x)),
    "det": _square("det", op.Determinant),
    "trace": _square("trace", op.Trace),
    "lambda_min": _square("lambda_min", op.SmallestEigenvalue),
    "lambda_max": _square("lambda_max", op.LargestEigenvalue),
    "rank": lambda x: Shaped(op.Rank(as_matrix(x))),
    "dot": _dot,
    "outer": lambda x, y: product([_column(x, "outer"), transpose(_column(y, "outer"))]),
    "kron": _kron,
    "hadamard_product": _hadamard,
    "diag": _diag,
}
