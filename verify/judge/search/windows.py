"""Find the narrow windows in which a part of a statement changes its sign or comes alive."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import sympy as sp

from derivata.verify.judge.enclose import NoValue
from derivata.verify.judge.enclose.landmarks import switches
from derivata.verify.judge.search.points import Point
from derivata.verify.judge.search.slack import SlackSearch
from derivata.verify.judge.search.survey import Survey
from derivata.verify.judge.work import SECOND
from derivata.verify.language.statement import Relation, Statement

_MOST_WATCHED = 6
_EFFORT = 120


def window_points(survey: Survey) -> Iterator[Point]:
    """Counterexamples to what the survey may have taken for granted about the statement's parts."""
    points = [found.point for found in survey.held[:40]]
    for assumption in islice(_assumptions(survey.statement), 2 * _MOST_WATCHED):
        watch = Survey(assumption, 128, 20, SECOND // 5)
        if not watch.sweep(points, SECOND // 5):
            continue  # The survey has already been on the other side.
        with suppress(NoValue):
            SlackSearch(watch, _EFFORT).run()
        if watch.failure:
            yield watch.failure.point


def _assumptions(statement: Statement) -> Iterator[Statement]:
    """That the switch of a kink keeps its sign, and that an exponential stays negligible."""
    whole, domains = sp.Tuple(statement.left, statement.right), statement.domains
    real = {symbol for symbol, domain in domains.items() if domain.kind != "complex"}
    kinks = [switch for x in domains for switch, breaks in switches(whole, x).items() if breaks]
    # Under a root, the base of a square is a kink too.
    kinks += [power.base for kink in kinks for power in sp.Mul.make_args(kink) if power.is_Pow]
    exponents = sorted((call.args[0] for call in whole.atoms(sp.exp)), key=sp.default_sort_key)
    bounds: list[tuple[sp.Expr, Relation, sp.Expr]] = [
        (exponent, "<=", sp.Rational(-1, 100)) for exponent in exponents
    ]
    for switch in dict.fromkeys(kinks):
        bounds += [(switch, ">=", sp.S.Zero), (switch, "<=", sp.S.Zero)]
    for part, relation, bound in bounds:
        symbols = part.free_symbols
        # The zeros and turning points of a rational function of one symbol have been visited already.
        solved = len(symbols) <= 1 and part.is_rational_function(*symbols)
        if symbols and symbols <= real and not solved and part.has(sp.Add):
            yield Statement(part, relation, bound, domains, hypotheses=statement.hypotheses)
