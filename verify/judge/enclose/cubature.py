"""Multiple integrals to a few digits."""

import sympy as sp

from derivata.verify.judge.enclose.curve import Bound
from derivata.verify.judge.enclose.evaluator import Evaluator
from derivata.verify.judge.enclose.values import Scope, Unsupported


def cubature(expr: sp.Integral, scope: Scope, evaluator: Evaluator) -> Bound:
    raise Unsupported("no bound on this multiple integral is known")
