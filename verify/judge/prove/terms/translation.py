"""From SymPy expressions to terms and back, with the conventions of the evaluator."""

from collections.abc import Callable, Mapping
from functools import reduce

import sympy as sp

from derivata.verify.judge.prove.terms.calls import (
    HALF,
    ONE,
    ZERO,
    Call,
    F,
    OutOfScope,
    Term,
    bound,
    function,
    head,
    power,
    quotient,
    sqrt,
)
from derivata.verify.judge.prove.terms.conditions import (
    FALSE,
    TRUE,
    Condition,
    Positive,
    Zero,
    compared,
    every,
    negation,
    some,
)
from derivata.verify.judge.work import spend

Names = Mapping[sp.Basic, Term]

_CONSTANTS: dict[sp.Basic, Term] = {each: each for each in (sp.pi, sp.I, sp.EulerGamma, sp.Catalan)}
_CONSTANTS |= {sp.E: F.exp(1), sp.GoldenRatio: (1 + sqrt(5)) / 2}


def _modulo(value: Term, modulus: Term) -> Term:
    return value - modulus * F.floor(quotient(value, modulus))


# Definitions in other functions that have values at exactly the same points.
_DEFINITIONS: dict[str, Callable[..., Term]] = {
    "tan": lambda z: F.sin(z) / F.cos(z),
    "cot": lambda z: F.cos(z) / F.sin(z),
    "sec": lambda z: 1 / F.cos(z),
    "csc": lambda z: 1 / F.sin(z),
    "coth": lambda z: F.cosh(z) / F.sinh(z),
    "sech": lambda z: 1 / F.cosh(z),
    "csch": lambda z: 1 / F.sinh(z),
    "asec": lambda z: F.acos(power(z, -1)),
    "acsc": lambda z: F.asin(power(z, -1)),
    "asech": lambda z: F.acosh(power(z, -1)),
    "acsch": lambda z: F.asinh(power(z, -1)),
    "log": lambda z, base=None: F.log(z) if base is None else F.log(z) / F.log(base),
    "ceiling": lambda x: -F.floor(-x),
    "frac": lambda x: x - F.floor(x),
    "Mod": _modulo,
    "Max": lambda *values: reduce(F.Max, values),
    "Min": lambda *values: -reduce(F.Max, [-value for value in values]),
    "Heaviside": lambda x, middle=HALF: F.If(Positive(x), 1, F.If(Zero(x), middle, 0)),
    "KroneckerDelta": lambda one, other, *ends: F.If(Zero(one - other), 1, 0),
    "factorial": lambda n: F.gamma(n + 1),
    "FallingFactorial": lambda x, k: F.RisingFactorial(x - k + 1, k),
    "beta": lambda a, b=None: F.beta(a, a if b is None else b),
    "trigamma": lambda z: F.polygamma(1, z),
    "zeta": lambda s, a=ONE: F.zeta(s, a),
    "harmonic": lambda n, order=ONE: F.harmonic(n, order),
    "bernoulli": lambda n, x=ONE: F.bernoulli(n, x),
    "stieltjes": lambda n, a=ONE: F.stieltjes(n, a),
    "LambertW": lambda z, branch=ZERO: F.LambertW(z, branch),
    "laguerre": lambda n, x: F.assoc_laguerre(n, 0, x),
    "erf2": lambda x, y: F.erf(y) - F.erf(x),
    "Li": lambda z: F.li(z) - F.li(2),
    "hankel1": lambda n, z: F.besselj(n, z) + sp.I * F.bessely(n, z),
    "hankel2": lambda n, z: F.besselj(n, z) - sp.I * F.bessely(n, z),
    "elliptic_e": lambda *args: F.elliptic_e(*args) if len(args) == 1 else F.incomplete_e(*args),
    "elliptic_pi": lambda *args: F.elliptic_pi(*args) if len(args) == 2 else F.incomplete_pi(*args),
    "fibonacci": lambda *args: F.fibonacci(*args) if len(args) == 1 else F.fibonacci_polynomial(*args),
    "dirichlet_eta": lambda *args: F.dirichlet_eta(*args) if len(args) == 1 else F.shifted_eta(*args),
    "gcd": lambda *values: reduce(F.gcd, values) if len(values) > 1 else F.Abs(*values),
    "lcm": lambda *values: reduce(F.lcm, values) if len(values) > 1 else F.Abs(*values),
}
_SYMPY_NAMES = {"incomplete_e": "elliptic_e", "incomplete_pi": "elliptic_pi"}
_originals: dict[str, type] = {}  # The classes of functions that SymPy itself lacks.


def term_of(expr: sp.Basic, names: Names) -> Term:
    """The expression as a term, which has a value wherever the expression has, and the same one."""
    spend(40)
    if expr in names:
        return names[expr]
    if expr.is_Rational or expr.is_Float:
        return sp.Rational(expr)
    if expr in _CONSTANTS:
        return _CONSTANTS[expr]
    if expr.is_Add or expr.is_Mul:
        return (sp.Add if expr.is_Add else sp.Mul)(*[term_of(part, names) for part in expr.args])
    if expr.is_Pow:
        return _power(expr.base, term_of(expr.exp, names), names)
    if isinstance(expr, sp.Integral | sp.Sum | sp.Product):
        return _binder(type(expr).__name__, expr.args[0], list(expr.args[1:]), names)
    if isinstance(expr, sp.Derivative):
        return _derivative(expr, names)
    if isinstance(expr, sp.Subs):
        points = [term_of(point, names) for point in expr.args[2]]
        return term_of(expr.args[0], {**names, **dict(zip(expr.args[1], points, strict=True))})
    if isinstance(expr, sp.UnevaluatedExpr):
        return term_of(expr.args[0], names)
    if isinstance(expr, sp.Piecewise):
        return _piecewise(expr, names)
    if isinstance(expr, sp.hyper):
        upper, lower = (F.List(*[term_of(part, names) for part in group]) for group in expr.args[:2])
        return F.hyper(upper, lower, term_of(expr.args[2], names))
    if not isinstance(expr, sp.Function | sp.Max | sp.Min):
        raise OutOfScope(f"no prover knows {type(expr).__name__}")
    name, args = type(expr).__name__, [term_of(part, names) for part in expr.args]
    if isinstance(expr, sp.core.function.AppliedUndef):
        return function(f"unknown {name}")(*args)
    _originals.setdefault(name, type(expr))
    return _DEFINITIONS.get(name, function(name))(*args)


def _power(base: sp.Basic, exponent: Term, names: Names) -> Term:
    if base is sp.E:
        return F.exp(exponent)
    # A gamma function that is written in a denominator makes the quotient zero at its poles.
    if exponent.is_Integer and exponent < 0:
        if base.is_Mul:
            return sp.Mul(*[_power(factor, exponent, names) for factor in base.args])
        if base.is_Pow and base.exp.is_Integer and base.exp > 0:
            return _power(base.base, base.exp * exponent, names)
        if isinstance(base, sp.gamma | sp.factorial):
            return F.rgamma(*term_of(base, names).args) ** -exponent
    return power(term_of(base, names), exponent)


def _fresh(names: Names) -> sp.Symbol:
    return sp.Symbol(f"open {len(names)}")


def _binder(name: str, body: sp.Basic, limits: list[sp.Tuple], names: Names) -> Term:
    if not limits:
        return term_of(body, names)
    variable, *ends = limits[-1]
    if len(ends) != 2:
        raise OutOfScope("an integral has no limits")
    index = _fresh(names)
    inner = _binder(name, body, limits[:-1], {**names, index: index, variable: index})
    return bound(
        name, inner, index, *(end if end in (sp.oo, -sp.oo) else term_of(end, names) for end in ends)
    )


def _derivative(expr: sp.Derivative, names: Names) -> Term:
    """Derivative(body, variable, point, order), one variable at a time."""
    steps: list[list[sp.Basic]] = []
    for part in expr.args[1:]:
        if part.is_Integer and steps:
            steps[-1][1] = part
        else:
            steps.append(list(part) if isinstance(part, sp.Tuple) else [part, ONE])

    def nested(count: int, scope: Names) -> Term:
        if not count:
            return term_of(expr.args[0], scope)
        (variable, order), index = steps[count - 1], _fresh(scope)
        body = nested(count - 1, {**scope, index: index, variable: index})
        return bound("Derivative", body, index, term_of(variable, scope), term_of(order, scope))

    if not steps:
        raise OutOfScope("a derivative names no variable")
    return nested(len(steps), names)


def _piecewise(expr: sp.Piecewise, names: Names) -> Term:
    result = F.undefined()
    for value, test in reversed([pair.args for pair in expr.args]):
        condition = condition_of(test, names)
        branch = F.undefined() if value in (sp.nan, sp.zoo, sp.oo, -sp.oo) else term_of(value, names)
        result = branch if condition == TRUE else F.If(condition, branch, result)
    return result


def condition_of(expr: sp.Basic | bool, names: Names) -> Condition:
    if expr in (sp.true, sp.false):
        return TRUE if expr == sp.true else FALSE
    if isinstance(expr, sp.And | sp.Or):
        parts = sorted((condition_of(part, names) for part in expr.args), key=sp.default_sort_key)
        return (every if isinstance(expr, sp.And) else some)(*parts)
    if isinstance(expr, sp.Not):
        return negation(condition_of(expr.args[0], names))
    if not isinstance(expr, sp.Rel):
        raise OutOfScope("a condition is no relation")
    left, right = (term_of(side, names) for side in expr.args)
    return compared(left, expr.rel_op, right)


def original(name: str) -> type:
    """The SymPy class of a call's function."""
    found = _originals.get(name) or getattr(sp, _SYMPY_NAMES.get(name, name), None)
    if not isinstance(found, type) or not issubclass(found, sp.Function | sp.Max):
        raise OutOfScope(f"{name} is no function of SymPy's")
    return found


def expression_of(term: Term) -> sp.Expr:
    """The term in SymPy's own functions. It is for showing a term and for guessing, never for proving."""
    args = [expression_of(arg) for arg in term.args]
    match head(term):
        case "power":
            return sp.Pow(*args)
        case "rgamma":
            return 1 / sp.gamma(*args)
    return original(term.head)(*args) if isinstance(term, Call) else term.func(*args) if args else term
