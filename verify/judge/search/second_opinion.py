"""mpmath's view of a few points, since a proof in Arb's balls must not be confirmed by Arb alone."""

from collections.abc import Sequence

import sympy as sp
from flint import acb, ctx

from derivata.verify.judge.enclose import Enclosure
from derivata.verify.judge.enclose.values import to_sympy
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.prove.rebuilding import rebuild
from derivata.verify.judge.search.comparison import Finding
from derivata.verify.language.statement import Statement

_DIGITS = 30


def second_opinion(statement: Statement, findings: Sequence[Finding]) -> Evidence | None:
    """Evidence that SymPy's `evalf` reproduces both sides at every one of these points, or None."""
    for found in findings:
        for expr, side in ((statement.left, found.left), (statement.right, found.right)):
            if not isinstance(side, Enclosure):
                return None
            with ctx.workprec(found.bits):
                ours, radius = to_sympy(side.value), to_sympy(acb(side.ball.rad()))
            theirs = rebuild(expr, found.point).evalf(_DIGITS + 10)
            if not sp.N(abs(theirs - ours)) <= sp.N(abs(ours)) / 10**_DIGITS + 2 * radius:
                return None
    places = f" at {len(findings)} points" * (len(findings) > 1)
    detail = f"mpmath reproduces both sides to {_DIGITS} digits{places}"
    return Evidence("precision", "agrees", detail, strength={"points": len(findings), "digits": _DIGITS})
