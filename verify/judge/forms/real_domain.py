"""Where a formula in a real variable is real: off the branch cuts of its functions."""

import sympy as sp

from derivata.verify.judge.trees import make, parts

# The least and greatest argument at which each is real, or has a pole.
_REAL_BETWEEN: dict[type, tuple[sp.Expr, sp.Expr]] = {
    **dict.fromkeys((sp.log, sp.loggamma, sp.li, sp.Ci, sp.Chi), (sp.S.Zero, sp.oo)),
    **dict.fromkeys((sp.asin, sp.acos, sp.atanh, sp.erfinv), (-sp.S.One, sp.S.One)),
    sp.acosh: (sp.S.One, sp.oo),
    sp.LambertW: (-1 / sp.E, sp.oo),
}


def conditions_to_be_real(expr: sp.Expr, variable: sp.Symbol) -> list[sp.Basic]:
    """Bounds on the arguments that hold the variable. Those in a case or under an operator are left out."""
    cases = {x for part in parts(expr) if isinstance(part, sp.Piecewise) for x in parts(part)}
    found = []
    for part in parts(expr):
        is_root = isinstance(part, sp.Pow) and not part.exp.is_integer
        low, high = (sp.S.Zero, sp.oo) if is_root else _REAL_BETWEEN.get(type(part), (-sp.oo, sp.oo))
        if low is -sp.oo or part in cases or not part.free_symbols <= expr.free_symbols:
            continue
        if variable in (argument := part.args[0]).free_symbols:
            found += [make(sp.Ge, argument, low), *[make(sp.Le, argument, high)] * (high is not sp.oo)]
    return list(dict.fromkeys(found))
