"""The three kinds of check from which the papers' claims are built.

`Holds` hands a statement to the judge, and is the only kind that can prove. `Reference` compares with values
that are computed another way, and `Simulation` with the thing itself, sampled. `Equals`, `Stated` and `Exact`
are shorthands that build them.

A check is about its claim's formula. Where the claim is in prose, `given` names the formula that it rests on.
"""

from derivata.verify.checks.points import Point, evaluator, formula_at
from derivata.verify.checks.reference import DIGITS, Case, Exact, Reference
from derivata.verify.checks.simulation import Between, Simulation
from derivata.verify.checks.statement import Equals, Holds, Stated

__all__ = [
    "DIGITS",
    "Between",
    "Case",
    "Equals",
    "Exact",
    "Holds",
    "Point",
    "Reference",
    "Simulation",
    "Stated",
    "evaluator",
    "formula_at",
]
