"""Put mutants before the checks of the claim that they came from."""

import random
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import sympy as sp

from derivata.derivations.domain import Domain
from derivata.derivations.formula import Formula
from derivata.verify.checks import Simulation
from derivata.verify.claim import Claim
from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.verdict import decide
from derivata.verify.mutants.mutate import Mutant
from derivata.verify.trial import run_check

Fate = Literal["refuted", "equivalent", "survived"]

_POINTS = 40
_DIGITS = 40


def fate(claim: Claim, mutant: Mutant, context: Context) -> Fate:
    """Whether the claim's checks refute the mutant, and if not, whether it differs in value at all."""
    assert claim.formula is not None
    changed = replace(claim.formula, expr=mutant.expr)
    evidence: list[Evidence] = []
    # A simulation cannot see one part in a million, so none is spent on it.
    for check in (each for each in claim.checks if not isinstance(each, Simulation)):
        for item in run_check(check, changed, context):
            evidence.append(item)
            if decide(evidence).verdict == "refuted":
                return "refuted"
    return "equivalent" if _same_values(claim.formula, mutant.expr) else "survived"


def _same_values(formula: Formula, other: sp.Expr) -> bool:
    """Decided by SymPy's own evaluation, so that a blind spot of the judge cannot excuse a survivor."""
    for point in _points(formula):
        ours, theirs = (sp.Matrix([expr.subs(point).doit()]).evalf(_DIGITS) for expr in (formula.expr, other))
        for one, another in zip(ours, theirs, strict=True):
            gap = abs(one - another) - abs(one) * sp.Float(10) ** (10 - _DIGITS)
            if one != another and not gap.is_nonpositive:
                return False
    return True


def _points(formula: Formula) -> Iterator[dict[sp.Symbol, sp.Rational]]:
    generator = random.Random(0)
    for _ in range(_POINTS):
        yield {symbol: _value(domain, generator) for symbol, domain in formula.domains.items()}


def _value(domain: Domain, generator: random.Random) -> sp.Rational:
    low = domain.low if domain.low.is_finite else min(domain.high, 0) - 5
    high = domain.high if domain.high.is_finite else max(low, 0) + 5
    value = low + (high - low) * sp.Rational(generator.randint(1, 996), 997)
    return round(value) if domain.kind == "integer" else value
