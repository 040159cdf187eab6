"""The few things that these provers ask of SymPy about scalar expressions, each with its work counted."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import sympy as sp

from derivata.derivations.domain import COMPLEX, NONNEGATIVE, POSITIVE, REAL, Domain, integers, interval
from derivata.verify.judge.prove.rebuilding import is_modest
from derivata.verify.judge.work import SECOND, guarded, remembered

_REAL_FUNCTIONS = (sp.exp, sp.sin, sp.cos, sp.tan, sp.sinh, sp.cosh, sp.tanh, sp.atan, sp.erf, sp.sign)
_NO_VALUE = (sp.nan, sp.zoo, sp.oo, -sp.oo)


class Stuck(Exception):
    """No rule applies, or a rule's condition cannot be shown. It says nothing of the statement."""


def ask(function: Callable[..., Any], *args: Any, **options: Any) -> Any:
    if (found := guarded(SECOND // 2, function, *args, **options)) is None:
        raise Stuck(f"SymPy gave no answer in {function.__name__}")
    return found


def finite(expr: sp.Expr) -> sp.Expr:
    if expr.has(*_NO_VALUE):
        raise Stuck("a part has no finite value")
    return expr


@remembered
def tidy(expr: sp.Expr) -> sp.Expr:
    """One form for equal rational functions."""
    if expr.is_Atom or not expr.has(sp.Add):
        return expr
    if not is_modest(expr):
        raise Stuck("a degree is too high")
    divides = any(part.exp.is_negative and not part.base.is_Number for part in expr.atoms(sp.Pow))
    return finite(ask(sp.cancel, expr) if divides else ask(sp.expand, expr, power_exp=False, log=False))


@remembered
def terms(expr: sp.Expr) -> tuple[sp.Expr, ...]:
    """Products that add up to the expression. A logarithm is split only over positive factors."""
    if not is_modest(expr):
        raise Stuck("a degree is too high")
    found = sp.Add.make_args(ask(sp.expand, expr))
    # Expanding multiplies denominators out, which hides their factors.
    return tuple(
        sp.Mul(
            *(ask(sp.factor, f) if f.is_Pow and f.base.is_Add and f.exp.is_Integer else f for f in factors)
        )
        for factors in map(sp.Mul.make_args, found)
        if factors != (0,)
    )


def is_real(expr: sp.Expr) -> bool:
    """Whether it is real wherever it has a value."""
    if expr.is_Add or expr.is_Mul or isinstance(expr, _REAL_FUNCTIONS):
        return all(map(is_real, expr.args))
    if expr.is_Pow or isinstance(expr, sp.log):
        whole = expr.is_Pow and expr.exp.is_integer
        return all(map(is_real, expr.args)) and bool(whole or expr.args[0].is_nonnegative)
    return bool(expr.is_extended_real)


def domain_of(expr: sp.Expr) -> Domain:
    """What SymPy's assumptions say of its values."""
    if expr.is_integer:
        return integers(1 if expr.is_positive else 0 if expr.is_nonnegative else -sp.oo)
    if expr.is_nonnegative:
        return POSITIVE if expr.is_positive else NONNEGATIVE
    if expr.is_nonpositive:
        return interval(-sp.oo, 0, "()" if expr.is_negative else "(]")
    return REAL if is_real(expr) else COMPLEX


@lru_cache(maxsize=50_000)
def key(expr: sp.Basic) -> str:
    """Orders trees by their form alone, so that the order survives a change of bound variables."""
    if not expr.args:
        return str(getattr(expr, "name", expr))
    return f"{type(expr).__name__}({','.join(map(key, expr.args))})"


def factors(expr: sp.Expr) -> list[sp.Expr]:
    """Expressions that are all nonzero just if it is."""
    numerator = ask(sp.factor, sp.numer(ask(sp.together, expr)))
    bases = [factor.base if factor.is_Pow else factor for factor in sp.Mul.make_args(numerator)]
    return [base.args[0] if isinstance(base, sp.Abs) else base for base in bases]
