"""Symbolic proofs of identities."""

import sympy as sp

from derivata.verify.judge.evaluate.landmarks import minus
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.proofs.rebuilding import informed, rebuild
from derivata.verify.judge.statement import Statement
from derivata.verify.judge.timer import attempt


def prove_by_algebra(statement: Statement, seconds: float) -> Evidence | None:
    def vanishes() -> bool:
        gap = rebuild(minus(statement.left, statement.right), informed(statement.domains))
        return gap == 0 or sp.expand(sp.numer(sp.together(gap))) == 0

    if attempt(seconds, vanishes):
        return Evidence("symbolic", "agrees", "the difference of the sides reduces to 0", proof=True)
    return None


def prove_by_sympy(statement: Statement, seconds: float) -> Evidence | None:
    def vanishes() -> bool:
        return (
            sp.simplify(rebuild(minus(statement.left, statement.right), informed(statement.domains)).doit())
            == 0
        )

    if attempt(seconds, vanishes):
        return Evidence("symbolic", "agrees", "SymPy simplifies the difference of the sides to 0", proof=True)
    return None
