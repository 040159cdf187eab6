"""Checks on a reduction that do not rest on it: that its laws and means exist, and its closed forms."""

from dataclasses import replace

import sympy as sp

from derivata.verify.judge.probability.integration import Integration
from derivata.verify.judge.probability.model import Sign
from derivata.verify.judge.probability.reduction import Reduction
from derivata.verify.judge.probability.terms import Term, total
from derivata.verify.judge.search.points import Point, describe
from derivata.verify.judge.search.screening import compare_at, feasible_points, screen
from derivata.verify.judge.work import SECOND, guarded
from derivata.verify.language.statement import Statement

_CHECKED_MEANS = 2
_CHECKED_POINTS = 6


def _parameters(reduction: Reduction, *trees: sp.Basic) -> Statement:
    """A statement that says nothing, over the model's symbols in some trees."""
    model = reduction.model
    symbols = sp.Tuple(*trees, *model.hypotheses).free_symbols
    domains = {symbol: domain for symbol, domain in model.domains.items() if symbol in symbols}
    return Statement(sp.S.Zero, "==", sp.S.Zero, domains, hypotheses=tuple(model.hypotheses))


def invalid_law(reduction: Reduction) -> str:
    """Why a law does not exist on the whole domain, if that is found to be so."""
    for name, law, condition in reduction.requirements:
        if condition is sp.false:
            return f"the law of {name} is not valid: a parameter of {law.name} is out of its range"
        if not isinstance(condition, sp.Rel) or not condition.free_symbols <= reduction.model.domains.keys():
            continue
        sign = Sign.of(condition)
        statement = replace(_parameters(reduction, condition), left=sign.expr, relation=sign.relation)
        if screen(statement, points=40).failure:
            needed = str(reduction.plain(condition))
            where = " on the whole domain" if condition.free_symbols else ""
            return f"the law of {name} is not valid: {law.name} needs {_unnumbered(needed)}{where}"
    return ""


def _unnumbered(text: str) -> str:
    first, *rest = text.split("#")
    return first + "".join(part.lstrip("0123456789") for part in rest)


def missing_mean(reduction: Reduction) -> str:
    """Where a mean that was not shown to exist everywhere is not known to exist even at one point."""
    if not reduction.means.doubtful:
        return ""
    # The rules on tails need NumPy, which most claims never load.
    from derivata.verify.judge.probability.tails import finite_moments

    for expr, variables in reduction.means.doubtful:
        own = {symbol for each in variables for symbol in each.symbols}
        trees = [each for variable in variables for each in variable.law.parameters]
        space = _parameters(reduction, *(sp.Tuple(expr, *trees).free_symbols - own))
        for point in feasible_points(space, _CHECKED_POINTS):
            laws = (
                replace(each.law, parameters=tuple(p.xreplace(point) for p in each.law.parameters))
                for each in variables
            )
            there = [replace(each, law=law) for each, law in zip(variables, laws, strict=True)]
            if (guarded(SECOND // 4, finite_moments, expr.xreplace(point), there) or 0) <= 1:
                return f"the expectation may not exist{_place(point)}"
    return ""


def misjudged_mean(reduction: Reduction) -> str:
    """Where a closed form contradicts a certified sum or integral against the density."""
    plain = Integration(reduction.model, reduction.moments, tables=False)
    for (expr, variables), value in reduction.means.tabulated[-_CHECKED_MEANS:]:
        space = _parameters(
            reduction,
            value,
            expr.xreplace({variables[0].symbol: sp.Symbol("#s")}),
            *variables[0].law.parameters,
        )
        if not reduction.model.random.isdisjoint(space.domains) or not reduction.model.varying.isdisjoint(
            space.domains
        ):
            continue
        defined = guarded(SECOND // 4, plain.mean, Term((), expr), variables)
        if defined is None or defined.closed:
            continue
        for point in feasible_points(space, 1):
            found = compare_at(replace(space, left=total(defined.terms), right=value), point, SECOND // 20)
            if found.status == "fails" and found.rigorous:
                return f"methods disagree: a closed form contradicts the law's density{_place(point)}"
    return ""


def _place(point: Point) -> str:
    place = ", ".join(f"{name} = {value}" for name, value in describe(point).items())
    return f" at {_unnumbered(place)}" if place else ""
