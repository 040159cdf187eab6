"""Multiple sums and integrals whose operand is a sum of products, with one variable to each factor."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from math import prod

import sympy as sp

from derivata.verify.judge.enclose.symbols import symbols_of

Axis = tuple[type, sp.Tuple]  # sp.Integral or sp.Sum, with its variable and limits.
Factors = tuple[sp.Expr, ...]

_MOST_TERMS = 200


def bare(kind: type, *args: sp.Basic) -> sp.Expr:
    """A node with exactly these arguments. SymPy's constructors would evaluate or merge them."""
    made = sp.Expr.__new__(kind, *args)
    if kind is not sp.Derivative:
        made.is_commutative = True
    return made


def product_of(factors: Sequence[sp.Expr]) -> sp.Expr:
    return bare(sp.Mul, *factors) if len(factors) > 1 else factors[0] if factors else sp.S.One


def factors_of(expr: sp.Expr) -> list[sp.Expr]:
    """The factors, with exponentials of sums and whole powers of products taken apart."""
    if expr.is_Mul:
        return [factor for part in expr.args for factor in factors_of(part)]
    if expr.is_Pow and expr.exp.is_Integer and len(parts := factors_of(expr.base)) > 1:
        return [bare(sp.Pow, part, expr.exp) for part in parts]
    if isinstance(expr, sp.exp) or (expr.is_Pow and expr.base is sp.E):
        return [sp.exp(term, evaluate=False) for term in _terms_of(expr.args[-1])]
    return [expr]


def _terms_of(expr: sp.Expr) -> list[sp.Expr]:
    if expr.is_Add and len(symbols_of(expr)) > 1:
        return [term for part in expr.args for term in _terms_of(part)]
    if expr.is_Mul:
        choices = [_terms_of(part) for part in expr.args]
        if sum(len(terms) > 1 for terms in choices) == 1:
            return [product_of(factors) for factors in product(*choices)]
    return [expr]


@lru_cache(maxsize=2000)
def unnested(
    expr: sp.Expr, kinds: tuple[type, ...] = (sp.Integral, sp.Sum)
) -> tuple[tuple[Axis, ...], Factors]:
    """The axes from the outside in, and the factors of the innermost operand."""
    axes = [(type(expr), limit) for limit in reversed(expr.args[1:])]
    factors = factors_of(expr.args[0])
    bound = {limit[0] for _, limit in axes}
    inner = [part for part in factors if type(part) in kinds and symbols_of(part) & bound]
    if len(inner) == 1:
        more, operand = unnested(inner[0], kinds)
        factors.remove(inner[0])
        taken = bound.union(*(symbols_of(part) for part in [*factors, *(limit for _, limit in axes)]))
        if not any(limit[0] in taken for _, limit in more):
            return (*axes, *more), (*factors, *operand)
        factors.append(inner[0])
    return tuple(axes), tuple(factors)


@lru_cache(maxsize=2000)
def separated(expr: sp.Expr) -> sp.Expr | None:
    """The same in single sums and integrals. If all of those converge, it equals the multiple one."""
    axes, factors = unnested(expr)
    variables = {limit[0] for _, limit in axes}
    if not len(variables) == len(axes) > 1 or any(len(limit) != 3 for _, limit in axes):
        return None
    if any(symbols_of(end) & variables for _, limit in axes for end in limit[1:]):
        return None
    if all(kind is sp.Sum and not limit.has(sp.oo, -sp.oo) for kind, limit in axes):
        return None
    terms = _multiplied_out(product_of(factors), variables)
    if terms is None:
        return None
    products = []
    for term in terms:
        singles = [
            bare(kind, product_of([f for f in term if limit[0] in symbols_of(f)]), limit)
            for kind, limit in axes
        ]
        products.append(product_of([*(f for f in term if not symbols_of(f) & variables), *singles]))
    return bare(sp.Add, *products) if len(products) > 1 else products[0]


def _multiplied_out(expr: sp.Expr, variables: set[sp.Symbol]) -> list[Factors] | None:
    if len(symbols_of(expr) & variables) <= 1:
        return [(expr,)]
    parts = list(expr.args) if expr.is_Add else factors_of(expr)
    if expr.is_Pow and expr.exp.is_Integer and 0 < expr.exp <= 6 and len(parts) == 1:
        parts = [expr.base] * int(expr.exp)
    elif len(parts) == 1:
        return None
    choices = []
    for part in parts:
        if (terms := _multiplied_out(part, variables)) is None:
            return None
        choices.append(terms)
    if (sum if expr.is_Add else prod)(map(len, choices)) > _MOST_TERMS:
        return None
    if expr.is_Add:
        return [term for terms in choices for term in terms]
    return [sum(chosen, ()) for chosen in product(*choices)]
