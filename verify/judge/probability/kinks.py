"""Where a function of random variables jumps, bends or peaks, so that integrals can be split there."""

from itertools import combinations

import sympy as sp

from derivata.verify.judge.probability.model import OutOfReach, Source

_STEPPED = (sp.floor, sp.ceiling, sp.frac, sp.Mod, sp.atan2)
_MOST_BREAKS = 14


def switches(expr: sp.Expr) -> set[sp.Expr]:
    """The expressions at whose zeros `expr` changes from one smooth formula to another."""
    if expr.has(*_STEPPED):
        raise OutOfReach("the integrand has steps that are not located")
    found = {each.lhs - each.rhs for each in expr.atoms(sp.core.relational.Relational)}
    found |= {each.args[0] for each in expr.atoms(sp.Abs, sp.sign, sp.Heaviside)}
    found |= {a - b for each in expr.atoms(sp.Max, sp.Min) for a, b in combinations(each.args, 2)}
    return {branch for switch in found for branch in _branches(switch)}


def roots(switch: sp.Expr, x: sp.Symbol) -> list[sp.Expr]:
    """A list that holds every real zero in x of a smooth switch, perhaps with others."""
    found = []
    for factor in sp.Mul.make_args(sp.factor_terms(sp.together(switch))):
        base = factor.base if factor.is_Pow else factor
        if base.has(x) and not isinstance(base, sp.exp):
            found += _solutions(base, sp.S.Zero, x)
    return found


def breaks(expr: sp.Expr, sources: list[Source]) -> list[list[sp.Expr]]:
    """For each variable, the places at which to split its integral, in terms of the variables before it.

    The inner integral is rough where its breaks meet each other or the ends of the support, and so
    those meetings are handed outward as switches.
    """
    needed = switches(expr)
    # Splitting at these too puts nodes on narrow peaks and at integrable poles.
    helpful = {each.base for each in expr.atoms(sp.Pow)} | {each.args[0] for each in expr.atoms(sp.Function)}
    helpful = {each for each in helpful if isinstance(each, sp.Expr) and each.is_polynomial()}
    found: list[list[sp.Expr]] = []
    for source in reversed(sources):
        (x,) = source.symbols
        places = {root for switch in needed if switch.has(x) for root in roots(switch, x)}
        ends = {end for end in source.support() if end.is_finite}
        needed = {switch for switch in needed if not switch.has(x)}
        meetings = {a - b for a, b in combinations(sorted(places | ends, key=sp.default_sort_key), 2)}
        radicands = {each.base for place in places for each in place.atoms(sp.Pow) if not each.exp.is_Integer}
        logarithms = {each.args[0] for place in places for each in place.atoms(sp.log)}
        needed |= meetings | radicands | logarithms
        places |= {_centre(each, x) for each in helpful if each.has(x) and sp.degree(each, x) <= 2}
        helpful = {each for each in helpful if not each.has(x)}
        if source.law == "Beta" and min(source.parameters) < 1:
            places.add(sp.S.Half)  # Small shapes make the quantile function nearly a step.
        own = [place for place in places - ends if place.free_symbols or place.is_real is not False]
        if len(own) > _MOST_BREAKS:
            raise OutOfReach("the integrand has too many kinks")
        found.insert(0, sorted(own, key=sp.default_sort_key))
    return found


def _centre(polynomial: sp.Expr, x: sp.Symbol) -> sp.Expr:
    """The mean of the roots."""
    lead, second, *others = sp.Poly(polynomial, x).all_coeffs()
    return -second / (lead * (len(others) + 1))


def _branches(expr: sp.Expr) -> set[sp.Expr]:
    """The smooth formulas that an expression takes."""
    for node in sp.preorder_traversal(expr):
        if isinstance(node, sp.Max | sp.Min):
            options = list(node.args)
        elif isinstance(node, sp.Abs):
            options = [node.args[0], -node.args[0]]
        elif isinstance(node, sp.Piecewise):
            options = [pair.expr for pair in node.args]
        elif isinstance(node, sp.sign | sp.Heaviside):
            options = [sp.S.One, sp.S.NegativeOne if isinstance(node, sp.sign) else sp.S.Zero]
        else:
            continue
        return {branch for option in options for branch in _branches(expr.xreplace({node: option}))}
    return {expr}


def _solutions(f: sp.Expr, target: sp.Expr, x: sp.Symbol) -> list[sp.Expr]:
    """Solve f = target by undoing operations one at a time; unlike `solve`, this loses no root."""
    shift, f = f.as_independent(x, as_Add=True)
    factor, f = f.as_independent(x, as_Add=False)
    target = (target - shift) / factor
    if f == x:
        return [target]
    if isinstance(f, sp.exp | sp.log):
        return _solutions(f.args[0], f.inverse()(target), x)
    if f.is_Pow and not f.base.has(x):
        return _solutions(f.exp, sp.log(target) / sp.log(f.base), x)
    if f.is_Pow and not f.exp.has(x):
        signs = (1, -1) if f.exp.is_integer else (1,)
        size = sp.Abs(target) if f.exp.is_odd else target
        return [root for sign in signs for root in _solutions(f.base, sign * size ** (1 / f.exp), x)]
    polynomial = sp.numer(sp.together(f - target)).as_poly(x)
    if polynomial is not None and polynomial.degree() == 1:
        return [-polynomial.nth(0) / polynomial.nth(1)]
    if polynomial is not None and polynomial.degree() == 2:
        a, b, c = polynomial.all_coeffs()
        return [(-b + sign * sp.sqrt(b**2 - 4 * a * c)) / (2 * a) for sign in (1, -1)]
    if polynomial is not None and (polynomial.domain.is_QQ or polynomial.domain.is_ZZ):
        return polynomial.real_roots()
    raise OutOfReach("the integrand's kinks cannot be located")
