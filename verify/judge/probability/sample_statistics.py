"""Where a sample of any length enters only through its sums or its extreme, the laws of those."""

from collections.abc import Callable, Mapping

import sympy as sp

from derivata.verify.judge.probability.integration import atoms_of
from derivata.verify.judge.probability.model import Model, OutOfReach, Sign, Variable
from derivata.verify.judge.probability.terms import collected, indicator
from derivata.verify.language.laws import Law
from derivata.verify.language.operators import IndexedMax, IndexedMin

_ONE = sp.S.One
_NO_FORM = "the mean over a sequence of any length has no exact form"

# The family and the parameters of the sum of n copies.
_SUMS: dict[str, Callable[..., tuple[str, tuple[sp.Expr, ...]]]] = {
    "Normal": lambda n, m, s: ("Normal", (n * m, s * sp.sqrt(n))),
    "Gamma": lambda n, shape, scale: ("Gamma", (n * shape, scale)),
    "Exponential": lambda n, rate: ("Gamma", (n, 1 / rate)),
    "ChiSquared": lambda n, df: ("ChiSquared", (n * df,)),
    "Cauchy": lambda n, a, b: ("Cauchy", (n * a, n * b)),
    "Binomial": lambda n, m, p: ("Binomial", (n * m, p)),
    "Poisson": lambda n, rate: ("Poisson", (n * rate,)),
}


def through_statistics(
    expr: sp.Expr,
    typical: Variable,
    symbols: Mapping[sp.IndexedBase, sp.Symbol],
    model: Model,
    mean: Callable[[sp.Expr, Variable], sp.Expr],
) -> sp.Expr:
    """An expression with the same mean, in a few scalar variables in place of the sequence."""

    def is_statistic(part: sp.Basic) -> bool:
        return isinstance(part, sp.Sum | IndexedMax | IndexedMin) and part.has(*symbols)

    def body_of(part: sp.Expr) -> sp.Expr:
        index = part.args[1][0]
        body = part.args[0].xreplace({base[index]: symbol for base, symbol in symbols.items()})
        if len(part.args) > 2 or body.has(index, *symbols):
            raise OutOfReach(_NO_FORM)
        return body

    found = [part for part in sp.preorder_traversal(expr) if is_statistic(part)]
    forms = {(type(part), *part.args[-1][1:]) for part in found}
    if len(forms) != 1:
        raise OutOfReach(_NO_FORM)
    ((kind, low, high),) = forms
    if high is sp.oo or not model.shows(Sign(count := high - low + 1)):
        raise OutOfReach(_NO_FORM)
    if kind is sp.Sum:
        # Inner sums come first, and are constants to the outer ones.
        is_linear = all(
            sp.diff(part.function, term, 2) == 0 for part in found for term in part.atoms(sp.Indexed)
        )
        summed = _summation(typical, count, is_linear, model)
        expr = expr.replace(is_statistic, lambda part: summed(body_of(part)))
    elif typical.kind == "continuous" and all(body_of(part) == typical.symbol for part in found):
        # Each of the copies is as likely to be the extreme, which takes all the others to lie on one side.
        extreme = model.draw([typical.symbol.name], typical.law).symbol
        beaten = typical.symbol < extreme if kind is IndexedMax else typical.symbol > extreme
        weight = count * mean(indicator(beaten), typical) ** (count - 1)
        expr = weight * expr.xreplace(dict.fromkeys(found, extreme))
    if expr.has(*symbols):
        raise OutOfReach(_NO_FORM)
    return expr


def _summation(typical: Variable, n: sp.Expr, is_linear: bool, model: Model) -> Callable[[sp.Expr], sp.Expr]:
    """The sum over n copies of a function of the typical one."""

    def drawn(name: str, parameters: tuple[sp.Expr, ...]) -> sp.Symbol:
        return model.draw([typical.symbol.name], Law(name, parameters)).symbol

    law, x = typical.law, typical.symbol
    if len(atoms := atoms_of(typical) or []) == 2:
        first, second = (dict(zip(typical.symbols, values, strict=True)) for values, _ in atoms)
        k = drawn("Binomial", (n, atoms[1][1]))
        return lambda body: (n - k) * body.xreplace(first) + k * body.xreplace(second)
    sums = {_ONE: n}
    if law.name == "Normal" and not is_linear and model.shows(Sign(n - 1)):
        # By Cochran's theorem the squares about the sample mean are independent of it.
        m, s = law.parameters
        sums[x] = n * m + s * sp.sqrt(n) * drawn("Normal", (sp.S.Zero, _ONE))
        sums[x**2] = sums[x] ** 2 / n + s**2 * drawn("ChiSquared", (n - 1,))
    elif law.name in _SUMS:
        sums[x] = drawn(*_SUMS[law.name](n, *law.parameters))

    def summed(body: sp.Expr) -> sp.Expr:
        parts = collected(body, typical.symbols, model)
        if not parts.keys() <= sums.keys():
            raise OutOfReach(_NO_FORM)
        return sp.expand(sp.Add(*(coefficient * sums[kernel] for kernel, coefficient in parts.items())))

    return summed
