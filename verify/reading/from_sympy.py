"""Turn a caller's SymPy expressions into trees, so that they are checked and shown as text is."""

import math
import re
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from numbers import Integral, Real

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational
from sympy.matrices.expressions.matexpr import MatrixElement
from sympy.tensor.array.array_derivatives import ArrayDerivative

from derivata.derivations.domain import COMPLEX, REAL, Domain, integers, interval
from derivata.verify.errors import InputError
from derivata.verify.language.names import NAME, canonical, quoted
from derivata.verify.language.sorts import MAX_SIZE, FunctionSort, MatrixSort, SequenceSort, Sort
from derivata.verify.language.tree import MAX_DIGITS, Node, call, chain, number, operation
from derivata.verify.language.vocabulary import AVERAGES, CLASSES, CONSTANTS, TRUTHS

_CONSTANT_NAMES = {constant: name for name, constant in (CONSTANTS | TRUTHS).items()}
_FUNCTION_NAMES = {cls: name for name, cls in CLASSES.items()} | {sp.Derivative: "Derivative"}
_FUNCTION_NAMES |= {ArrayDerivative: "Derivative", sp.Implies: "Implies", sp.Equivalent: "Equivalent"}
_FUNCTION_NAMES |= {
    sp.Transpose: "transpose",
    sp.Adjoint: "adjoint",
    sp.Trace: "trace",
    sp.Determinant: "det",
    sp.Identity: "eye",
    sp.ZeroMatrix: "zeros",
    sp.OneMatrix: "ones",
    sp.DiagMatrix: "diag",
    sp.DotProduct: "dot",
}
_BINARY = {sp.HadamardProduct: "hadamard_product", sp.KroneckerProduct: "kron"}


def name_of(symbol: sp.Basic | str) -> str:
    name = symbol if isinstance(symbol, str) else symbol.name
    return canonical(name) if re.fullmatch(NAME, name) else name


class Converter:
    """Converts the expressions of one claim, and remembers their symbols, sorts and any Order's limit."""

    def __init__(self) -> None:
        self.names: dict[sp.Symbol, str] = {}
        self.sorts: dict[str, Sort] = {}
        self.sizes: set[sp.Symbol] = set()
        self.limit: tuple[str, Node, str] | None = None

    def tree(self, expr: object) -> Node:
        if isinstance(expr, bool):
            raise InputError("a side is True or False, where an expression belongs")
        if isinstance(expr, sp.MatrixBase):
            return self._matrix(expr)
        if isinstance(expr, sp.Basic):
            return self._sympy(expr)
        if isinstance(expr, Integral | Fraction):
            return _rational(int(expr.numerator), int(expr.denominator))
        if isinstance(expr, Real | Decimal) and not math.isnan(expr):
            return self._sympy(sp.S(float(expr))) if math.isinf(expr) else _decimal(str(expr))
        raise InputError(f"expected a SymPy expression, a number or a string, not {type(expr).__name__}")

    def _sympy(self, expr: sp.Basic) -> Node:
        if expr.is_Rational:
            return _rational(expr.p, expr.q)
        if expr.is_Float:
            # The shortest decimal that gives this float, which is the one its author typed.
            return _decimal(
                repr(float(expr)) if expr._prec == 53 and 1e-300 < abs(expr) < 1e300 else str(expr)
            )
        if expr is -sp.oo:
            return operation("neg", Node("constant", "oo"))
        if expr in _CONSTANT_NAMES:
            return Node("constant", _CONSTANT_NAMES[expr])
        if isinstance(expr, sp.Symbol):
            return Node("symbol", self._name(expr))
        if isinstance(expr, sp.Idx):
            return self._sympy(expr.label)
        if isinstance(expr, sp.Indexed):
            domain = domain_of(sp.Symbol(expr.base.name, **expr.base.assumptions0), None) or REAL
            name = self._sorted(expr.base, SequenceSort(domain))
            return Node("index", name, tuple(map(self._sympy, expr.indices)))
        if isinstance(expr, AppliedUndef) and expr.name not in AVERAGES:
            properties = frozenset(["positive"] * bool(expr.func.is_positive))
            name = self._sorted(expr.func, FunctionSort((REAL,) * len(expr.args), properties))  # type: ignore[arg-type]
            return Node("call", name, tuple(map(self._sympy, expr.args)))
        if (
            isinstance(expr, sp.MatrixExpr | sp.MatrixBase | MatrixElement)
            and type(expr) not in _FUNCTION_NAMES
        ):
            return self._matrix(expr)
        if isinstance(expr, sp.Limit):
            return call("Limit", *map(self._sympy, expr.args[:3]), Node("string", str(expr.args[3])), at=0)
        if isinstance(expr, sp.Subs):
            node = self._sympy(expr.expr)
            for variable, point in zip(expr.variables, expr.point, strict=True):
                node = call("Subs", node, self._sympy(variable), self._sympy(point), at=0)
            if len(expr.variables) == 1 or not sp.Tuple(*expr.point).has(*expr.variables):
                return node
        if isinstance(expr, sp.Order) and len(expr.variables) == 1:
            side = "+" if expr.point[0].is_finite else "+-"  # SymPy expands from the right.
            self.limit = self._name(expr.variables[0]), self._sympy(expr.point[0]), side
            return call("O", self._sympy(expr.expr), at=0)
        if expr.is_commutative is False and isinstance(expr, sp.Mul):
            return operation("mul", *map(self._sympy, expr.args))
        if isinstance(expr, sp.Mul | sp.Pow):
            return self._product(sp.Mul.make_args(expr))
        if isinstance(expr, sp.Add):
            terms = sorted(expr.args, key=lambda term: (term.is_Order, term.is_Number))
            return operation("add", *map(self._sympy, terms))
        if isinstance(expr, Relational):
            return chain([self._sympy(side) for side in expr.args], [expr.rel_op], 0)
        if isinstance(expr, sp.Tuple):
            return Node("tuple", "", tuple(map(self._sympy, expr.args)))
        return call(_function_name(expr), *map(self._sympy, expr.args), at=0)

    def _name(self, symbol: sp.Symbol) -> str:
        if symbol not in self.names:
            name = name_of(symbol) + (f"_{len(self.names)}" if symbol.is_Dummy else "")
            if name in self.names.values():
                raise InputError(f"two symbols with different assumptions are both named {quoted(name)}")
            self.names[symbol] = name
        return self.names[symbol]

    def _sorted(self, owner: sp.Basic, sort: Sort) -> str:
        name = name_of(owner)
        if self.sorts.setdefault(name, sort) != sort:
            raise InputError(f"two different objects are both named {quoted(name)}")
        return name

    def _matrix(self, expr: sp.Basic) -> Node:
        if isinstance(expr, sp.MatrixSymbol):
            symbols = sp.Tuple(*expr.shape).free_symbols
            self.sizes |= symbols
            plain = {symbol: sp.Symbol(self._name(symbol)) for symbol in sorted(symbols, key=str)}
            rows, columns = (sp.expand(size.xreplace(plain)) for size in expr.shape)
            if any(size.is_Integer and not 0 < size <= MAX_SIZE for size in (rows, columns)):
                raise InputError(
                    f"the sizes of {quoted(expr.name)} must be from 1 to the limit of {MAX_SIZE}"
                )
            return Node("symbol", self._sorted(expr, MatrixSort(rows, columns)))
        if isinstance(expr, sp.MatrixBase | sp.BlockMatrix):
            table = expr.blocks if isinstance(expr, sp.BlockMatrix) else expr
            rows = [Node("tuple", "", tuple(map(self._sympy, row))) for row in table.tolist()]
            return call("Matrix", Node("tuple", "", tuple(rows)), at=0)
        if isinstance(expr, MatrixElement):  # SymPy counts from 0.
            whole, indices = (
                self._sympy(expr.parent),
                tuple(self._sympy(index + 1) for index in expr.args[1:]),
            )
            return (
                Node("index", whole.value, indices)
                if whole.kind == "symbol"
                else call("Entry", whole, *indices, at=0)
            )
        if isinstance(expr, sp.Inverse):
            return call("inv", self._sympy(expr.arg), at=0)
        args = list(map(self._sympy, expr.args))
        if type(expr) in _BINARY:
            return reduce(lambda one, other: call(_BINARY[type(expr)], one, other, at=0), args)
        if isinstance(expr, sp.MatMul) and expr.args[0] == -1:
            return operation("neg", operation("mul", *args[1:]))
        if isinstance(expr, sp.MatAdd | sp.MatMul | sp.MatPow):
            return operation("add" if expr.is_MatAdd else "mul" if expr.is_MatMul else "pow", *args)
        raise InputError(f"an expression holds {quoted(type(expr).__name__)}, which is not a known operation")

    def _product(self, factors: tuple[sp.Expr, ...]) -> Node:
        """Written as a signed fraction, as SymPy prints it."""
        top, bottom, negative = [], [], False
        for factor in factors:
            if factor.is_Rational:
                negative ^= factor.p < 0
                top += [_rational(abs(factor.p), 1)] * (abs(factor.p) != 1)
                bottom += [_rational(factor.q, 1)] * (factor.q != 1)
            elif not isinstance(factor, sp.Pow):
                top.append(self._sympy(factor))
            elif factor.exp.is_Rational and factor.exp.p < 0:
                bottom.append(self._power(factor.base, -factor.exp))
            else:
                top.append(self._power(factor.base, factor.exp))
        node = operation("mul", *top or [number(1)])
        node = operation("div", node, operation("mul", *bottom)) if bottom else node
        return operation("neg", node) if negative else node

    def _power(self, base: sp.Expr, exponent: sp.Expr) -> Node:
        if exponent is sp.S.Half:
            return call("sqrt", self._sympy(base), at=0)
        return (
            self._sympy(base)
            if exponent is sp.S.One
            else operation("pow", *map(self._sympy, (base, exponent)))
        )


def _function_name(expr: sp.Basic) -> str:
    name = type(expr).__name__
    if type(expr) in _FUNCTION_NAMES:
        return _FUNCTION_NAMES[type(expr)]
    if isinstance(expr, AppliedUndef):
        return name
    if type(expr).__module__.startswith("sympy.stats"):
        raise InputError('sympy.stats is not read; write check("E(X**2) == 1", random={"X": "Normal(0, 1)"})')
    raise InputError(f"an expression holds {quoted(name)}, which is not a number or a known function")


def _rational(top: int, bottom: int) -> Node:
    if max(abs(top), bottom) >= 10**MAX_DIGITS:
        raise InputError(f"a number is longer than the limit of {MAX_DIGITS:,} digits")
    node = number(abs(top)) if bottom == 1 else operation("div", number(abs(top)), number(bottom))
    return operation("neg", node) if top < 0 else node


def _decimal(literal: str) -> Node:
    node = number(literal.lower().removeprefix("-"))
    return operation("neg", node) if literal.startswith("-") else node


def domain_of(symbol: sp.Symbol, declared: Domain | None) -> Domain | None:
    """A symbol's domain: the declared one, or else what its assumptions say, if they say anything.

    SymPy has already simplified by the assumptions, so they must hold all over the domain.
    """
    facts = symbol.assumptions0
    domain = declared or _assumed(facts)
    implied = sp.Symbol("x", **(domain.assumptions() if domain else {})).assumptions0
    unmet = sorted(fact for fact in facts if facts[fact] != implied.get(fact))
    if unmet:
        fact = min(unmet, key=lambda each: (not facts[each], each == "nonzero", len(each)))
        assumed = f"{quoted(symbol.name)} is assumed {'' if facts[fact] else 'not '}{fact}"
        cause = f"which its domain {declared} does not ensure" if declared else "which no domain expresses"
        raise InputError(f"{assumed}, {cause}; drop the assumption, or give a domain within it")
    return domain


def _assumed(facts: dict[str, bool]) -> Domain | None:
    if not facts.get("real"):
        return COMPLEX if facts.get("complex") else None
    low = 0 if facts.get("nonnegative") else -sp.oo
    high = 0 if facts.get("nonpositive") else sp.oo
    strict = 1 if facts.get("nonzero") else 0
    if facts.get("integer"):
        return integers(low + strict, high - strict)
    if low == high == 0 or not strict:
        return interval(low, high, ("[" if low == 0 else "(") + ("]" if high == 0 else ")"))
    return interval(low, high) if 0 in (low, high) else REAL
