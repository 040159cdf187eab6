"""Functions that Arb lacks, where SymPy has an exact value for them at rational arguments."""

from collections.abc import Callable, Sequence

import sympy as sp

from derivata.verify.judge.enclose.evaluator import Evaluator
from derivata.verify.judge.enclose.values import Undefined, Unsupported, Value, log2, rational, to_sympy
from derivata.verify.judge.work import SECOND, guarded

_ELEMENTARY = (sp.exp, sp.log, sp.sin, sp.cos, sp.gamma)


def exactly(evaluator: Evaluator, name: str, build: Callable[..., sp.Expr], values: Sequence[Value]) -> Value:
    if any(log2(value) > 200 for value in values):
        raise Unsupported(f"an argument of {name} is too large")
    if all(rational(value) is not None for value in values):
        found = guarded(SECOND // 2, build, *map(to_sympy, values))
        if found in (sp.zoo, sp.oo, -sp.oo):
            raise Undefined(f"{name} is taken at a singularity")
        is_exact = found is not None and not found.has(sp.nan, sp.Float, sp.CRootOf)
        if is_exact and all(isinstance(call, _ELEMENTARY) for call in found.atoms(sp.Function)):
            return evaluator.compile(found)({})
    raise Unsupported(f"no bound on {name} is known here")
