"""Any checked expression as a NumPy function."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import sympy as sp

from derivata.derivations.domain import Domain, Domains
from derivata.verify.export.runtime import checked


def bounds(domain: Domain) -> tuple[float, float, bool, bool, bool]:
    """A real or integer domain as the arguments of `runtime.checked`."""
    return float(domain.low), float(domain.high), domain.low_open, domain.high_open, domain.kind == "integer"


def numpy_function(expr: sp.Expr, arguments: Mapping[str, sp.Symbol], domains: Domains) -> Callable[..., Any]:
    """`expr` as a function that broadcasts, and that refuses arguments outside their domains.

    It computes in double precision, and in real numbers unless the expression or a domain is complex.
    """
    if expr.has(sp.Integral, sp.Sum, sp.Product, sp.Limit):
        raise ValueError(f"only a closed form can be exported, and {expr} is not one")
    from scipy import special  # Slow to import, and most results are never exported.

    expr = expr.doit()
    is_complex = expr.has(sp.I) or any(domains[symbol].kind == "complex" for symbol in arguments.values())
    replacements = {"lambertw": special.lambertw if is_complex else partial(_where_real, special.lambertw)}
    compiled = sp.lambdify(list(arguments.values()), expr, [replacements, "scipy", "numpy"], cse=True)
    signature = inspect.Signature(
        [inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in arguments]
    )

    def function(*positional: Any, **named: Any) -> Any:
        values = []
        for name, value in signature.bind(*positional, **named).arguments.items():
            domain = domains[arguments[name]]
            if domain.kind != "complex":
                value = checked(name, value, *bounds(domain))
            values.append(np.asarray(value, dtype=complex if is_complex else float))
        shape = np.broadcast_shapes(*(value.shape for value in values))
        return (compiled(*values) + np.zeros(shape))[()]

    function.__signature__ = signature  # type: ignore[attr-defined]
    function.__doc__ = str(expr)
    return function


def _where_real(lambert_w: Callable[..., Any], x: Any, branch: int = 0) -> Any:
    w = lambert_w(x, branch, tol=1e-15)
    return np.where(w.imag == 0, w.real, np.nan)
