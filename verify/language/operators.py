"""The operators on matrices, sequences and functions, as the judge gets them. None of them evaluates.

The reader has expanded every definition and checked every shape, so the judge meets these trees only:

- A matrix or vector is a plain `Symbol`, which `Statement.sorts` describes.
- A term of a sequence is `Indexed(IndexedBase(name), i, ...)`; its sort is under `Symbol(name)`.
- The value of an unspecified function is `Apply(Symbol(name), x, ...)`.
- Matrices of one shape are added by `Add`. A `Mul` has at most one factor that is a matrix, and the
  base and exponent of a `Pow` are numbers, so SymPy has nothing to commute.
- A matrix may be the body of `Sum`, `Integral`, `Limit`, `Subs`, `Derivative` by a number, `Expectation`,
  a piece of `Piecewise`, or the argument of `conjugate`, `re` or `im`. All these act entry by entry.
  `Var` and `Cov` of columns are covariance matrices. Every other function of SymPy's gets numbers.
- Whatever is 1 by 1 at every size is wrapped in `Trace`, and is a number from there on. So both `x.T*y`
  and `dot(x, y)` are `Trace(MatrixProduct(Transpose(x), y))`.
- The variable of a `Derivative` is a number: a `Symbol`, an `Indexed` term or an `Entry` of a variable.
  A derivative by a vector or a matrix is a `Gradient`. `Subs` may bind a matrix, of its point's shape.
- Both sides of a relation have one shape. `==` and the orders hold entry by entry, and `Ne` in some
  entry. The Loewner order has become a bound on `SmallestEigenvalue`.
"""

import sympy as sp
from sympy.logic.boolalg import Boolean
from sympy.printing.printer import Printer


class Operator(sp.Expr):
    """An expression that keeps the arguments it is given, in their order."""

    is_commutative = True
    is_number = False

    def __new__(cls, *args: sp.Basic | int) -> "Operator":
        return sp.Expr.__new__(cls, *[sp.Integer(arg) if isinstance(arg, int) else arg for arg in args])

    # SymPy's printers go by the name of a class, and would take Transpose or Trace for their own.
    def _sympystr(self, printer: Printer) -> str:
        return f"{type(self).__name__}({', '.join(map(printer._print, self.args))})"

    def _latex(self, printer: Printer) -> str:
        return (
            rf"\operatorname{{{type(self).__name__}}}\left({', '.join(map(printer._print, self.args))}\right)"
        )

    def _eval_derivative(self, variable: sp.Symbol) -> sp.Expr | None:
        return None if self.has(variable) else sp.S.Zero


class MatrixValued(Operator):
    """An operator whose value is a matrix."""


class Binder(Operator):
    """`(body, (variable, low, high), ...)`, which binds each variable in the body alone."""

    @property
    def bound_symbols(self) -> list[sp.Symbol]:
        return [span[0] for span in self.args[1:]]

    @property
    def free_symbols(self) -> set[sp.Basic]:
        ends = [end.free_symbols for span in self.args[1:] for end in span[1:]]
        return (self.args[0].free_symbols - set(self.bound_symbols)).union(*ends)


class Apply(Operator):
    """`(f, x, ...)`: an unspecified function at a point."""


class MatrixProduct(MatrixValued):
    """`(A, B, ...)`: two or more matrices, multiplied in this order."""


class MatrixPower(MatrixValued):
    """`(A, k)`. It is undefined unless k is an integer, or A is positive semidefinite."""


class Inverse(MatrixValued):
    """`(A,)`."""


class Transpose(MatrixValued):
    """`(A,)`. The conjugate transpose is `Transpose(conjugate(A))`."""


class MatrixExp(MatrixValued):
    """`(A,)`."""


class Identity(MatrixValued):
    """`(n,)`."""


class Zeros(MatrixValued):
    """`(rows, columns)`."""


class Ones(MatrixValued):
    """`(rows, columns)`."""


class DiagonalMatrix(MatrixValued):
    """`(x,)`: the square matrix with the column x on its diagonal."""


class DiagonalOf(MatrixValued):
    """`(A,)`: the diagonal of a square matrix, as a column."""


class Kronecker(MatrixValued):
    """`(A, B)`."""


class Hadamard(MatrixValued):
    """`(A, B)`: the product entry by entry."""


class Blocks(MatrixValued):
    """`(Tuple(a, b, ...), Tuple(c, d, ...), ...)`: rows of blocks that fit. A number is a 1 by 1 block."""


class Tabulated(Binder, MatrixValued):
    """`(body, (i, 1, rows), (j, 1, columns))`: the matrix whose entry in row i and column j is the body."""


class Gradient(MatrixValued):
    """`(body, variable, point)`: the derivative of the body by a vector or a matrix, at the point.

    The variable is bound in the body. It has the shape of the point, and its entries vary independently
    whatever structure the point has. `Derivative(f, X)` is `Gradient(f, X, X)`. If the body is a number,
    the result has the shape of the point. If both are columns it is the Jacobian, with a row for each
    entry of the body. A Hessian is a `Gradient` of a `Gradient`.
    """

    @property
    def bound_symbols(self) -> list[sp.Symbol]:
        return [self.args[1]]

    @property
    def free_symbols(self) -> set[sp.Basic]:
        body, variable, point = self.args
        return (body.free_symbols - {variable}) | point.free_symbols


class Entry(Operator):
    """`(A, i, j)`, counted from 1, and undefined out of range. Of a vector, `x[i]` is `Entry(x, i, 1)`."""


class Trace(Operator):
    """`(A,)`."""


class Determinant(Operator):
    """`(A,)`."""


class Rank(Operator):
    """`(A,)`."""


class Norm(Operator):
    """`(A, p)`: the p-norm of all the entries, for p from 1 to `oo`. The Frobenius norm has p = 2."""


class OperatorNorm(Operator):
    """`(A, p)`: the norm that the p-norm of vectors induces, for p = 1, 2 or `oo`."""


class SmallestEigenvalue(Operator):
    """`(A,)`. It is undefined unless A is symmetric, or Hermitian."""


class LargestEigenvalue(Operator):
    """`(A,)`. Likewise."""


class IndexedMax(Binder):
    """`(body, (i, low, high))`: the largest of finitely many numbers. Undefined if there are none."""


class IndexedMin(Binder):
    """`(body, (i, low, high))`. Likewise."""


class Extremum(Binder):
    """`(body, (x, low, high))`, over the points of a real interval at which the body has a value."""


class Minimum(Extremum):
    """The infimum."""


class Maximum(Extremum):
    """The supremum."""


class ArgMin(Extremum):
    """A point at which the infimum is attained."""


class ArgMax(Extremum):
    """A point at which the supremum is attained."""


class Antiderivative(Operator):
    """`(body, x)`: an indefinite integral. x stays free."""


class ForAll(Boolean):
    """`(Tuple(i, ...), condition)`: a hypothesis for all integers at which its entries are in range."""

    def __new__(cls, indices: sp.Tuple, condition: sp.Basic) -> "ForAll":
        return sp.Basic.__new__(cls, indices, condition)

    @property
    def bound_symbols(self) -> list[sp.Symbol]:
        return list(self.args[0])

    @property
    def free_symbols(self) -> set[sp.Basic]:
        return self.args[1].free_symbols - set(self.args[0])
