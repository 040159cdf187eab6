"""The free symbols of an expression. SymPy rebuilds a sum or an integral each time that it is asked."""

from functools import lru_cache

import sympy as sp


@lru_cache(maxsize=20_000)
def symbols_of(expr: sp.Basic) -> frozenset[sp.Basic]:
    if isinstance(expr, sp.Integral | sp.Sum | sp.Product):
        found = symbols_of(expr.args[0])
        for variable, *ends in expr.args[1:]:
            found = (found - {variable} if ends else found | {variable}).union(*map(symbols_of, ends))
        return found
    if isinstance(expr, sp.Add | sp.Mul | sp.Pow | sp.Function | sp.Max | sp.Min | sp.Rel | sp.Tuple):
        return frozenset().union(*map(symbols_of, expr.args))
    return frozenset(expr.free_symbols)
