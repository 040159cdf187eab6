"""Proofs of inequalities: by counting roots, by the signs of factors, and by subdivision."""

from collections.abc import Iterable
from fractions import Fraction

import sympy as sp
from flint import fmpq, fmpq_poly

from derivata.verify.judge.enclose.landmarks import as_fraction, minus
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.prove.rebuilding import factored, informed, rebuild
from derivata.verify.judge.prove.spans import Box, Span, Unsure, span, span_of
from derivata.verify.judge.prove.subdivision import cover
from derivata.verify.judge.search.points import Point
from derivata.verify.language.statement import Statement


def slack_of(statement: Statement) -> sp.Expr:
    """What an inequality says is positive, unevaluated."""
    sides = (statement.left, statement.right)
    return minus(*(sides if statement.relation[0] == ">" else sides[::-1]))


class Inequality:
    """slack > 0 or slack >= 0 on a box, in symbols that know their domains."""

    def __init__(self, statement: Statement) -> None:
        self._symbols = informed(statement.domains)
        self._strict = statement.relation in ("<", ">")
        self._slack = rebuild(slack_of(statement), self._symbols)
        self._box: Box = {
            self._symbols[symbol]: span_of(domain)
            for symbol, domain in statement.domains.items()
            if domain.kind != "complex" and self._slack.has(self._symbols[symbol])
        }
        self.suspect: Point | None = None

    def by_algebra(self) -> Evidence | None:
        if self._slack.is_Rational and (self._slack > 0 or (self._slack == 0 and not self._strict)):
            detail = (
                f"the slack reduces to {self._slack}" if abs(self._slack.p) < 10**9 > self._slack.q else ""
            )
        elif self._by_roots():
            detail = "an exact count of its roots shows that the slack, a rational function, keeps its sign"
        elif self._slack.free_symbols and self._by_factors():
            detail = "each factor of the slack has a known sign on the whole domain"
        else:
            return None
        return Evidence("symbolic", "agrees", detail or "the slack is a positive rational", proof=True)

    def _by_roots(self) -> bool:
        if len(self._box) != 1 or self._slack.free_symbols != self._box.keys():
            return False
        ((symbol, side),) = self._box.items()
        fraction = as_fraction(self._slack, symbol, {})
        if fraction is None or not all(type(part) is fmpq_poly for part in fraction):
            return False
        top, bottom = fraction
        if top == 0:
            return not self._strict
        # Strictness rules out every zero; otherwise only those at which the sign changes matter.
        for factor, count in (top * bottom).factor()[1]:
            if (self._strict or count % 2) and _has_root(factor, side, self._strict and top % factor == 0):
                return False
        inside = (x for x in _interior_points(side) if (top * bottom)(x) != 0)
        return bool((top * bottom)(next(inside)) > 0)

    def _by_factors(self) -> bool:
        for form in (lambda slack: slack, factored):
            try:
                if span(form(self._slack), self._box).is_positive(self._strict):
                    return True
            except Unsure:
                pass
        return False

    def by_subdivision(self, touching: Iterable[Point], most: int) -> Evidence | None:
        """`touching` are points where the sides are equal. If there is no proof, `suspect` may be set."""
        if self._slack.free_symbols != self._box.keys():
            return None
        cuts: dict[sp.Symbol, list[Fraction]] = {}
        for point in touching:
            for symbol, value in point.items():
                if value.is_Rational:
                    cuts.setdefault(self._symbols[symbol], []).append(Fraction(value.p, value.q))
        result = cover(self._slack, self._box, self._strict, cuts, most)
        if result.suspect is not None:
            self.suspect = {
                old: sp.Rational(result.suspect[new])
                for old, new in self._symbols.items()
                if new in result.suspect
            }
        if not result.proved:
            return None
        boxes = f"{result.boxes} box{'es' * (result.boxes > 1)}"
        where = f" over the whole domain, with {boxes}" if self._box else ""
        detail = f"rigorous enclosures give the sign of the slack{where}"
        return Evidence("ball", "agrees", detail, proof=True, strength={"boxes": result.boxes})


def _has_root(factor: fmpq_poly, side: Span, count_ends: bool) -> bool:
    """Whether an irreducible polynomial has a root inside the span, by Sturm's theorem."""
    polynomial = sp.Poly([sp.Rational(int(c.p), int(c.q)) for c in reversed(factor.coeffs())], sp.Dummy())
    ends = [None if isinstance(end, float) else sp.Rational(end) for end, _ in side.ends()]
    left_out = sum(
        end is not None and (is_open or not count_ends) and polynomial.eval(end) == 0
        for end, (_, is_open) in zip(ends, side.ends(), strict=True)
    )
    return polynomial.count_roots(*ends) > left_out


def _interior_points(side: Span) -> Iterable[fmpq]:
    low = side.low if not isinstance(side.low, float) else Fraction(min(side.high, 0) - 1)
    high = side.high if not isinstance(side.high, float) else low + 1
    return (fmpq(*(low + (high - low) / parts).as_integer_ratio()) for parts in range(2, 200))
