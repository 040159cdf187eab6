"""Hand SymPy an expression whose symbols know just what their domains say."""

from collections.abc import Mapping

import sympy as sp

from derivata.derivations.domain import Domain, Domains

_HIGHEST_DEGREE = 500


def informed(domains: Domains) -> dict[sp.Symbol, sp.Symbol]:
    """For each symbol, one of the same name with its domain's assumptions and no others."""
    return {symbol: _informed(symbol, domain) for symbol, domain in domains.items()}


def _informed(symbol: sp.Symbol, domain: Domain) -> sp.Symbol:
    return (sp.Dummy if symbol.is_Dummy else sp.Symbol)(symbol.name, **domain.assumptions())


def rebuild(expr: sp.Basic, values: Mapping[sp.Symbol, sp.Expr]) -> sp.Basic:
    """The expression with SymPy's automatic evaluation applied throughout and its free symbols replaced.

    That evaluation is valid for every value that the symbols' assumptions allow, but it cancels x/x and 0*x,
    so the result may have a value where the expression has none.
    """
    if expr in values:
        return values[expr]
    if expr.is_Float:
        return sp.Rational(expr)
    if not expr.args:
        return expr
    if isinstance(expr, sp.Integral | sp.Sum | sp.Product):
        return _rebuild_bound(expr, values)
    if isinstance(expr, sp.Derivative | sp.Subs):
        renamed = {old: new for old, new in values.items() if new.is_Symbol}
        fixed = {old: new for old, new in values.items() if not new.is_Symbol}
        return _carried_out(expr, [rebuild(part, renamed) for part in expr.args]).subs(
            fixed, simultaneous=True
        )
    return expr.func(*(rebuild(part, values) for part in expr.args))


def _carried_out(operator: sp.Expr, args: list[sp.Basic]) -> sp.Expr:
    """Not by `doit`, which would evaluate the sums and integrals inside, for generic parameters only."""
    body = args[0]
    if isinstance(operator, sp.Subs):
        return body.subs(dict(zip(args[1], args[2], strict=True)), simultaneous=True)
    # SymPy differentiates under any sum or integral, which needs uniform convergence if it is infinite.
    ends = [
        end
        for part in body.atoms(sp.Sum, sp.Product, sp.Integral)
        for _, *span in part.limits
        for end in span
    ]
    return sp.Derivative(*args, evaluate=not any(end.is_infinite for end in ends))


def _rebuild_bound(expr: sp.Expr, values: Mapping[sp.Symbol, sp.Expr]) -> sp.Expr:
    """A bound variable gets a fresh symbol, since the old one may assume what its range does not give."""
    values, limits = dict(values), []
    for variable, *ends in reversed(expr.limits):
        ends = [rebuild(end, values) for end in ends]
        if not ends:
            limits.append((values.get(variable, variable),))
            continue
        facts = (
            {"real": all(end.is_extended_real for end in ends)}
            if isinstance(expr, sp.Integral)
            else {"integer": True}
        )
        facts["nonnegative"] = all(end.is_extended_nonnegative for end in ends)
        depth = sum(value.is_Symbol and value.name.startswith("bound ") for value in values.values())
        values[variable] = sp.Symbol(
            f"bound {depth}", **{fact: True for fact, holds in facts.items() if holds}
        )
        limits.append((values[variable], *ends))
    return expr.func(rebuild(expr.function, values), *reversed(limits))


def is_modest(expr: sp.Expr) -> bool:
    """Whether its degree as a polynomial is low. SymPy factors through FLINT, which cannot be interrupted."""
    exponents = [part.exp for part in expr.atoms(sp.Pow, sp.exp) if not part.base.is_Rational]
    return all(
        abs(term.as_coeff_Mul(rational=True)[0].p) <= _HIGHEST_DEGREE
        for exponent in exponents
        for term in sp.Add.make_args(exponent)
    )
