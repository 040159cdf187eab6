"""Exact values of the small constants that bound a domain, at a cost that is bounded in advance."""

import sympy as sp

from derivata.verify.language.tree import Node, ReadingError
from derivata.verify.reading.build import build

MAX_OPERATIONS = 60
_MAX_BITS = 5_000
_LARGEST = sp.Float("1e1000")
_FUNCTIONS = {"sqrt", "cbrt", "exp", "log", "Abs"}
_FUNCTIONS |= {arc + name + h for arc in ("", "a") for name in ("sin", "cos", "tan") for h in ("", "h")}


def real_constant(node: Node) -> sp.Expr:
    """The value of a resolved tree of numbers and elementary functions: a real number or an infinity."""
    if len(node.walk()) > MAX_OPERATIONS:
        raise ReadingError(f"this constant has more than the limit of {MAX_OPERATIONS} parts", node.at)
    found = _evaluate(node)
    if not (found in (sp.oo, -sp.oo) or found.evalf(30).is_Float or found == 0):
        raise ReadingError("this constant is not a real number", node.at)
    return found


def compare(one: sp.Expr, other: sp.Expr) -> int:
    """The sign of `one - other`, for values from `real_constant`. Zero if no digits tell them apart."""
    if one == other:
        return 0
    try:
        gap = (one - other).evalf(15, maxn=2_000, strict=True)
    except sp.PrecisionExhausted:
        return 0
    return int(sp.sign(sp.re(gap)))


def _evaluate(node: Node) -> sp.Expr:
    too_large = ReadingError("this constant is beyond the limit of about 1,000 digits", node.at)
    if node.kind == "symbol":
        raise ReadingError(f"expected a constant, not the symbol {node.value}", node.at)
    if node.kind == "call" and node.value not in _FUNCTIONS:
        raise ReadingError(f"a constant here takes elementary functions only, not {node.value}", node.at)
    args = [_evaluate(arg) for arg in node.args]
    # Exact powers cost the exponent times the digits of the base; SymPy turns exp(n*log(a)) into one.
    if node.kind == "pow" or node.is_call("exp", "sinh", "cosh", "tanh"):
        exponent = max((abs(each) for each in args[-1].atoms(sp.Rational)), default=1)
        bases = [*args[:-1], *args[-1].atoms(sp.log)]
        if exponent * max(1, sum(map(_bits, bases))) > _MAX_BITS:
            raise too_large
    found = _apply(node, args)
    if node.kind == "number" and not found.is_Rational:
        raise too_large
    if found.has(sp.nan, sp.zoo, sp.AccumBounds):
        raise ReadingError("this constant has no value", node.at)
    if found not in (sp.oo, -sp.oo) and (_bits(found) > _MAX_BITS or _is_extreme(found)):
        raise too_large
    return found


def _apply(node: Node, args: list[sp.Expr]) -> sp.Expr:
    match node.kind:
        case "add":
            return sp.Add(*args)
        case "mul":
            return sp.Mul(*args)
        case "neg":
            return -args[0]
        case "div":
            return args[0] / args[1]
        case "pow":
            return args[0] ** args[1]
        case "call":
            return getattr(sp, node.value)(*args)
    return build(node)


def _bits(constant: sp.Expr) -> int:
    return sum(max(abs(each.p), each.q).bit_length() for each in constant.atoms(sp.Rational))


def _is_extreme(constant: sp.Expr) -> bool:
    size = abs(constant.evalf(15))
    return bool(size.is_Number and size != 0 and not 1 / _LARGEST / 2 < size < 2 * _LARGEST)
