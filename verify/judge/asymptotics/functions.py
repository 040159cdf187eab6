"""What a function looks like where its arguments are heading, as a formula in simpler functions.

To add one, write it in others in `_IDENTITIES`, or give it a rule in `special.RULES` for its singular
points and an entry in `_REGULAR` for the rest, where its Taylor series is used.
"""

from collections.abc import Callable

import sympy as sp
from sympy import I, S, atan, cos, cosh, exp, floor, gamma, log, pi, sin, sinh, sqrt

from derivata.verify.judge.asymptotics.arguments import Argument
from derivata.verify.judge.asymptotics.signs import symbolic
from derivata.verify.judge.asymptotics.special import RULES, Formula
from derivata.verify.judge.enclose import Unsupported
from derivata.verify.language.statement import BigO

_GOLDEN = S.GoldenRatio
_IDENTITIES: dict[str, Callable[..., sp.Expr]] = {
    "tan": lambda x: sin(x) / cos(x),
    "cot": lambda x: cos(x) / sin(x),
    "sec": lambda x: 1 / cos(x),
    "csc": lambda x: 1 / sin(x),
    "sinc": lambda x: sin(x) / x,
    "coth": lambda x: 1 / sp.tanh(x),
    "sech": lambda x: 1 / cosh(x),
    "csch": lambda x: 1 / sinh(x),
    "acos": lambda x: pi / 2 - sp.asin(x),
    "acot": lambda x: atan(1 / x),
    "asec": lambda x: sp.acos(1 / x),
    "acsc": lambda x: sp.asin(1 / x),
    "acosh": lambda x: log(x + sqrt(x + 1) * sqrt(x - 1)),
    "atanh": lambda x: (log(1 + x) - log(1 - x)) / 2,
    "acoth": lambda x: sp.atanh(1 / x),
    "ceiling": lambda x: -floor(-x, evaluate=False),
    "frac": lambda x: x - floor(x),
    "Mod": lambda x, y: x - y * floor(x / y),
    "factorial": lambda x: gamma(x + 1),
    "catalan": lambda n: gamma(2 * n + 1) / (gamma(n + 1) * gamma(n + 2)),
    "digamma": lambda x: sp.polygamma(0, x),
    "trigamma": lambda x: sp.polygamma(1, x),
    "li": lambda x: sp.Ei(log(x)),
    "Li": lambda x: sp.li(x) - sp.li(2),
    "jn": lambda n, x: sqrt(pi / 2) / sqrt(x) * sp.besselj(n + S.Half, x),
    "yn": lambda n, x: sqrt(pi / 2) / sqrt(x) * sp.bessely(n + S.Half, x),
}

# Where a function is analytic in its last argument: everywhere, or at real points where these are positive.
_ENTIRE = {"sin", "cos", "sinh", "cosh", "erf", "erfc", "erfi", "airyai", "airybi", "fresnels", "fresnelc"}
_REGULAR: dict[str, Callable[[sp.Expr], list[sp.Expr]]] = {
    **dict.fromkeys(("atan", "asinh", "tanh"), lambda c: []),
    **dict.fromkeys(("gamma", "loggamma", "polygamma", "Ci", "expint", "uppergamma"), lambda c: [c]),
    **dict.fromkeys(("besselj", "bessely", "besseli", "besselk"), lambda c: [c]),
    **dict.fromkeys(("Si", "Ei"), lambda c: [c**2]),
    **dict.fromkeys(("asin", "erfinv"), lambda c: [1 - c, 1 + c]),
    **dict.fromkeys(("elliptic_k", "polylog"), lambda c: [1 - c, c**2]),
}


def _wave(
    function: Callable[[sp.Expr], sp.Expr], formula: Callable[[sp.Expr], sp.Expr]
) -> Callable[..., Formula]:
    def rule(x: Argument) -> Formula:
        if x.real and function in (sin, cos) and x.is_blurred:
            return BigO(S.One)
        return formula(x.expr) if x.centre is None else None

    return rule


def _atan(x: Argument) -> Formula:
    if x.real and x.is_bounded and x.centre is None:
        return BigO(S.One)
    if x.centre in (I, -I):
        return I * (log(1 - I * x.expr) - log(1 + I * x.expr)) / 2
    return x.infinity * pi / 2 - atan(1 / x.expr) if x.infinity else None


def _atan2(y: Argument, x: Argument) -> Formula:
    if way := y.sign():
        return way * pi / 2 - atan(x.expr / y.expr)
    return {1: S.Zero, -1: pi}.get(x.sign())


def _asin(x: Argument) -> Formula:
    way = 1 if x.tends_to(1) else -1 if x.tends_to(-1) else 0
    return way * (pi / 2 - 2 * sp.asin(sqrt((1 - way * x.expr) / 2))) if way else None


def _asinh(x: Argument) -> Formula:
    return x.infinity * log(x.infinity * x.expr + sqrt(x.expr**2 + 1)) if x.infinity else None


def _tanh(x: Argument) -> Formula:
    fading = exp(-2 * x.infinity * x.expr)
    return x.infinity * (1 - fading) / (1 + fading) if x.infinity else None


def _binet(weights: tuple[sp.Expr, sp.Expr]) -> Callable[..., Formula]:
    def rule(n: Argument, *polynomial: Argument) -> Formula:
        if polynomial or not n.expr.is_integer:
            return None
        return weights[0] * _GOLDEN**n.expr + weights[1] * (-1) ** n.expr * _GOLDEN**-n.expr

    return rule


def _binomial(n: Argument, k: Argument) -> Formula:
    return gamma(n.positive(1)) / (gamma(k.positive(1)) * gamma(n.expr - k.expr + 1))


_RULES: dict[str, Callable[..., Formula]] = RULES | {
    "sin": _wave(sin, lambda x: (exp(I * x) - exp(-I * x)) / (2 * I)),
    "cos": _wave(cos, lambda x: (exp(I * x) + exp(-I * x)) / 2),
    "sinh": _wave(sinh, lambda x: (exp(x) - exp(-x)) / 2),
    "cosh": _wave(cosh, lambda x: (exp(x) + exp(-x)) / 2),
    "tanh": _tanh,
    "atan": _atan,
    "atan2": _atan2,
    "asin": _asin,
    "asinh": _asinh,
    "fibonacci": _binet((1 / sqrt(5), -1 / sqrt(5))),
    "lucas": _binet((S.One, S.One)),
    "binomial": _binomial,
    "beta": lambda a, b: gamma(a.positive()) * gamma(b.positive()) / gamma(a.expr + b.expr),
    "RisingFactorial": lambda x, k: gamma(x.expr + k.expr) / gamma(x.positive()),
    "FallingFactorial": lambda x, k: gamma(x.positive(1)) / gamma(x.expr - k.expr + 1),
    "lowergamma": lambda s, x: gamma(s.positive()) - sp.uppergamma(s.constant(), x.expr),
}


def formula_for(function: type, args: list[Argument]) -> tuple[sp.Expr, bool]:
    """The formula, and whether the function is real although the formula may not show it."""
    name = function.__name__
    if name in _IDENTITIES:
        return symbolic(_IDENTITIES[name], *(each.expr for each in args)), False
    formula = _RULES[name](*args) if name in _RULES else None
    if formula is None:
        formula = _taylor(function, args)
    return formula, name in _ENTIRE and args[0].real


def _taylor(function: type, args: list[Argument]) -> sp.Expr:
    name, x, others = function.__name__, args[-1], [each.constant() for each in args[:-1]]
    centre, signs = x.centre, x.signs
    if centre is None:
        raise x.failure(f"{name} has no expansion where its argument is heading")
    if name not in _ENTIRE:
        margins = _margins(name, others, centre)
        if margins is None or not signs.is_real(centre) or any(signs.sign(each) <= 0 for each in margins):
            raise Unsupported(f"{name} has no expansion at {centre}")
    if name == "Ei" and not x.real and signs.sign(centre) < 0:
        raise Unsupported("the argument of Ei approaches its cut")

    def coefficients() -> list[sp.Expr]:
        t = sp.Dummy("t")
        found, derivative = [], function(*others, t)
        for k in range(x.length + 1):
            derivative = derivative.diff(t) if k else derivative
            found.append(derivative.subs(t, centre) / sp.factorial(k))
        return found

    terms = symbolic(coefficients)
    if any(term.has(sp.nan, sp.zoo, sp.oo, -sp.oo) for term in terms):
        raise Unsupported(f"the derivatives of {name} at {centre} are not known")
    return x.expander.named(x.expander.ring.compose(terms, x.small))


def _margins(name: str, others: list[sp.Expr], centre: sp.Expr) -> list[sp.Expr] | None:
    if name in _REGULAR:
        return _REGULAR[name](centre)
    alone = {
        "zeta": [(centre - 1) ** 2],
        "LambertW": [centre + exp(-1), centre**2],
        "elliptic_e": [1 - centre**2],
    }
    return None if others else alone.get(name)
