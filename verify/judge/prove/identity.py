"""Symbolic proofs of identities: first by exact algebra, and failing that by SymPy's heuristics."""

import sympy as sp

from derivata.verify.judge.enclose.landmarks import minus
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.prove.normal_form import is_zero
from derivata.verify.judge.prove.rebuilding import informed, is_modest, rebuild
from derivata.verify.judge.prove.spans import Box, known_sign, span_of
from derivata.verify.language.statement import Statement

_OPERATORS = (sp.Integral, sp.Sum, sp.Product)


class Identity:
    """left - right, in symbols that know their domains. SymPy may take any time over it, or raise."""

    def __init__(self, statement: Statement) -> None:
        symbols = informed(statement.domains)
        self._gap = rebuild(minus(statement.left, statement.right), symbols)
        self._box: Box = {
            symbols[symbol]: span_of(domain)
            for symbol, domain in statement.domains.items()
            if domain.kind != "complex"
        }

    def by_algebra(self) -> Evidence | None:
        if not is_zero(self._gap, self._box):
            return None
        return Evidence(
            "symbolic", "agrees", "exact algebra reduces the difference of the sides to 0", proof=True
        )

    def by_sympy(self) -> Evidence | None:
        gap = self._decided(self._gap.doit())
        # What `simplify` makes of a sum or an integral that it cannot do is too often wrong.
        if gap.has(*_OPERATORS, sp.nan, sp.zoo):
            return None
        if not (
            is_zero(gap, self._box)
            or is_zero(sp.expand_func(gap.rewrite(sp.factorial, sp.gamma)), self._box)
            or (is_modest(gap) and sp.simplify(gap) == 0)
        ):
            return None
        done = "finds closed forms and " * self._gap.has(*_OPERATORS)
        return Evidence(
            "symbolic", "agrees", f"SymPy {done}reduces the difference of the sides to 0", proof=True
        )

    def _decided(self, expr: sp.Expr) -> sp.Expr:
        """Settle the conditions that the domain decides, such as g < 1 in a geometric series."""
        verdicts = {}
        for relation in expr.atoms(sp.Lt, sp.Le, sp.Gt, sp.Ge, sp.Eq, sp.Ne):
            gap = relation.lhs - relation.rhs
            if (way := known_sign(gap, self._box)) and known_sign(1 / gap, self._box):
                verdicts[relation] = relation.func(way, 0)
        return expr.xreplace(verdicts)
