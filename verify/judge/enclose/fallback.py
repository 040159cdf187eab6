"""Functions that Arb lacks, where SymPy has an exact value for them at rational arguments."""

from collections.abc import Callable, Sequence

import sympy as sp

from derivata.verify.judge.enclose.evaluator import Evaluator
from derivata.verify.judge.enclose.values import (
    Undefined,
    Unsupported,
    Value,
    integer,
    log2,
    rational,
    to_sympy,
)
from derivata.verify.judge.work import SECOND, guarded

_BY_FACTORING = {"primenu", "primeomega", "reduced_totient", "udivisor_sigma", "divisor_sigma", "gcd", "lcm"}
_BY_FACTORING |= {"jacobi_symbol", "legendre_symbol", "kronecker_symbol"}
_ELEMENTARY = (sp.exp, sp.log, sp.sin, sp.cos, sp.gamma)


def require_modest(name: str, values: Sequence[Value]) -> None:
    """SymPy loops up to a whole argument without a call, and such a loop is neither counted nor stopped."""
    for value in values:
        n = integer(value)
        if log2(value) > 200 or (n is not None and abs(n) > (2**62 if name in _BY_FACTORING else 1000)):
            raise Unsupported(f"an argument of {name} is too large")


def _is_elementary(expr: sp.Expr) -> bool:
    calls = expr.atoms(sp.Function)
    return not expr.has(sp.nan, sp.Float, sp.CRootOf) and all(isinstance(call, _ELEMENTARY) for call in calls)


def exactly(evaluator: Evaluator, name: str, build: Callable[..., sp.Expr], values: Sequence[Value]) -> Value:
    require_modest(name, values)
    if all(rational(value) is not None for value in values):
        found = guarded(SECOND // 2, build, *map(to_sympy, values))
        if found in (sp.zoo, sp.oo, -sp.oo):
            raise Undefined(f"{name} is taken at a singularity")
        if found is not None and _is_elementary(found):
            return evaluator.compile(found)({})
    raise Unsupported(f"no bound on {name} is known here")
