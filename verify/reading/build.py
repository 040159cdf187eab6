"""Turn a resolved tree into a SymPy expression without evaluating any of it.

Even with `evaluate=False`, SymPy's constructors sort, compare and query their arguments, which can mean
computing 9**9**9**9. So nodes are allocated directly, with the arguments that the constructors would store.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import pairwise

import sympy as sp
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.functions.special.hyper import TupleArg

from derivata.verify.language import operators
from derivata.verify.language.statement import ConditionalCov, ConditionalExpectation, ConditionalVar
from derivata.verify.language.tree import MAX_DIGITS, Node
from derivata.verify.language.vocabulary import CLASSES, CONSTANTS, EXTREMA, TRUTHS

_RELATIONS = {"==": sp.Eq, "!=": sp.Ne, "<": sp.Lt, "<=": sp.Le, ">": sp.Gt, ">=": sp.Ge}
_CONDITIONAL = {"E": ConditionalExpectation, "Var": ConditionalVar, "Cov": ConditionalCov}
_ONE, _MINUS_ONE = sp.S.One, sp.S.NegativeOne


def build(node: Node) -> sp.Basic:
    """The expression, in symbols without assumptions."""
    return assemble(node, [build(arg) for arg in node.args])


def assemble(node: Node, args: Sequence[sp.Basic]) -> sp.Basic:
    """The operation at the root of a tree, on arguments that are already built."""
    match node.kind:
        case "number":
            return _number(node.value)
        case "constant":
            return (CONSTANTS | TRUTHS)[node.value]
        case "symbol" | "string":
            return sp.Symbol(node.value)
        case "tuple":
            return inert(sp.Tuple, *args)
        case "index":
            return inert(sp.Indexed, sp.IndexedBase(node.value), *args)
        case "apply":
            return operators.Apply(sp.Symbol(node.value), *args)
        case "add" | "mul":
            return inert(sp.Add if node.kind == "add" else sp.Mul, *args)
        case "neg":
            return _negative(*args)
        case "div":
            return _quotient(*args)
        case "pow":
            return inert(sp.Pow, *args)
        case "chain":
            pairs = zip(node.value.split(), pairwise(args), strict=True)
            return inert(sp.And, *[relation(sign, *sides) for sign, sides in pairs])
    if node.value in _CONDITIONAL and len(args) > 1 + (node.value == "Cov"):
        return inert(_CONDITIONAL[node.value], *args)
    if node.value in _REWRITTEN:
        return _REWRITTEN[node.value](*args)
    return inert(CLASSES[node.value], *args)


def relation(sign: str, left: sp.Expr, right: sp.Expr) -> sp.Basic:
    return inert(_RELATIONS[sign], left, right)


def inert(cls: type, *args: sp.Basic) -> sp.Basic:
    """An instance of a SymPy class with exactly these arguments."""
    if cls in (sp.And, sp.Or, sp.Max, sp.Min) and len(args) == 1:
        return args[0]
    if issubclass(cls, sp.Function) and cls is not sp.Piecewise:
        return sp.Function.__new__(cls, *args, evaluate=False)
    made = sp.Basic.__new__(cls, *args)
    if cls in (sp.Add, sp.Mul, sp.Pow, sp.Integral, sp.Sum, sp.Product):
        made.is_commutative = True
    if cls in (sp.And, sp.Or, sp.Max, sp.Min):
        made._argset = frozenset(args)
    return made


def _number(literal: str) -> sp.Expr:
    digits, _, exponent = literal.partition("e")
    if exponent and abs(int(exponent)) > MAX_DIGITS:
        return inert(sp.Mul, _number(digits), inert(sp.Pow, sp.Integer(10), sp.Integer(exponent)))
    return sp.Rational(*Fraction(literal).as_integer_ratio())


def _negative(x: sp.Expr) -> sp.Expr:
    return -x if x.is_Number else inert(sp.Mul, _MINUS_ONE, x)


def _quotient(top: sp.Expr, bottom: sp.Expr) -> sp.Expr:
    if top.is_Integer and bottom.is_Integer and bottom != 0:
        return sp.Rational(top, bottom)
    inverse = inert(sp.Pow, bottom, _MINUS_ONE)
    return inverse if top is _ONE else inert(sp.Mul, top, inverse)


def _root(x: sp.Expr, n: sp.Expr, branch: sp.Expr = sp.S.Zero) -> sp.Expr:
    principal = inert(sp.Pow, x, _quotient(_ONE, n))
    if branch is sp.S.Zero:
        return principal
    turn = _quotient(inert(sp.Mul, sp.Integer(2), branch), n)
    return inert(sp.Mul, principal, inert(sp.Pow, _MINUS_ONE, turn))


def _real_root(x: sp.Expr, n: sp.Expr) -> sp.Expr:
    """The real root of a real number for odd n, and otherwise the principal root."""
    if (n.is_Integer and n.p % 2 == 0) or (x.is_Rational and x.p >= 0):
        return _root(x, n)
    real = inert(sp.Mul, inert(sp.sign, x), _root(inert(sp.Abs, x), n))
    if n.is_Integer:
        return real
    odd = inert(sp.Eq, inert(sp.Mod, n, sp.Integer(2)), _ONE)
    return inert(sp.Piecewise, inert(ExprCondPair, real, odd), inert(ExprCondPair, _root(x, n), sp.true))


def root_of_complex(x: sp.Expr, n: sp.Expr) -> sp.Expr:
    """`real_root` of what need not be real: off the real axis it is the principal root."""
    if n.is_Integer and n.p % 2 == 0:
        return _root(x, n)
    real = inert(ExprCondPair, _real_root(x, n), inert(sp.Eq, inert(sp.im, x), sp.S.Zero))
    return inert(sp.Piecewise, real, inert(ExprCondPair, _root(x, n), sp.true))


def _implies(premise: sp.Basic, conclusion: sp.Basic) -> sp.Basic:
    return inert(sp.Or, inert(sp.Not, premise), conclusion)


def _log(x: sp.Expr, base: sp.Expr | None = None) -> sp.Expr:
    return inert(sp.log, x) if base is None else _quotient(inert(sp.log, x), inert(sp.log, base))


def _limit(body: sp.Expr, variable: sp.Symbol, point: sp.Expr, side: sp.Symbol) -> sp.Expr:
    if point is sp.oo or point is -sp.oo:
        side = sp.Symbol("-" if point is sp.oo else "+")
    return inert(sp.Limit, body, variable, point, side)


class Evaluated(sp.Subs):
    """An expression at a point. Subs itself rebuilds its expression to be hashed, which evaluates it."""

    def _hashable_content(self) -> tuple[sp.Basic, ...]:
        return self.args


def _subs(body: sp.Expr, variable: sp.Symbol, point: sp.Expr) -> sp.Expr:
    return inert(Evaluated, body, inert(sp.Tuple, variable), inert(sp.Tuple, point))


def _meijerg(*args: sp.Basic) -> sp.Expr:
    lists = [inert(TupleArg, *each.args) for each in args[:4]]
    return inert(sp.meijerg, inert(TupleArg, *lists[:2]), inert(TupleArg, *lists[2:]), args[4])


_REWRITTEN: dict[str, Callable[..., sp.Expr]] = {
    "sqrt": lambda x: _root(x, sp.Integer(2)),
    "cbrt": lambda x: _root(x, sp.Integer(3)),
    "root": _root,
    "real_root": _real_root,
    "log": _log,
    "log2": lambda x: _log(x, sp.Integer(2)),
    "log10": lambda x: _log(x, sp.Integer(10)),
    "log1p": lambda x: _log(inert(sp.Add, _ONE, x)),
    "expm1": lambda x: inert(sp.Add, inert(sp.exp, x), _MINUS_ONE),
    "beta": lambda a, b=None: inert(sp.beta, a, a if b is None else b),
    "divisor_count": lambda n: inert(sp.divisor_sigma, n, sp.S.Zero),
    "Heaviside": lambda x, middle=sp.S.Half: inert(sp.Heaviside, x, middle),
    "Piecewise": lambda *pieces: inert(sp.Piecewise, *[inert(ExprCondPair, *each.args) for each in pieces]),
    "hyper": lambda a, b, z: inert(sp.hyper, inert(TupleArg, *a.args), inert(TupleArg, *b.args), z),
    "meijerg": _meijerg,
    "Limit": _limit,
    "Derivative": lambda *args: inert(sp.Derivative, *args),
    "Subs": _subs,
    "Implies": _implies,
    "Equivalent": lambda a, b: inert(sp.And, _implies(a, b), _implies(b, a)),
    **{name: getattr(operators, name) for name in (*EXTREMA, "IndexedMax", "IndexedMin", "Antiderivative")},
}
