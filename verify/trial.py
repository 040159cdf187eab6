"""Run one claim's checks."""

from collections.abc import Iterator

import sympy as sp

from derivata.derivations.formula import Formula
from derivata.verify.checks import Holds, Simulation
from derivata.verify.claim import Check, Claim
from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence, Method
from derivata.verify.judge.verdict import without_estimates

_NO_FORMULA = Formula("", sp.nan)
_METHODS: dict[type, Method] = {Holds: "symbolic", Simulation: "monte-carlo"}


def gather(claim: Claim, context: Context) -> Iterator[Evidence]:
    """All the evidence on a claim. The checks get its formula and nothing else of it."""
    for check in claim.checks:
        found = run_check(check, claim.formula or _NO_FORMULA, context.share(len(claim.checks)))
        yield from map(without_estimates, found) if context.strict else found


def run_check(check: Check, formula: Formula, context: Context) -> Iterator[Evidence]:
    """A check's evidence, ending with a failure if it raises."""
    try:
        yield from check(formula, context)
    except Exception as error:
        reason = f"a check raised {type(error).__name__}: {error}"
        yield Evidence(
            _METHODS.get(type(check), "precision"), "failed", reason, part=getattr(check, "part", "")
        )
