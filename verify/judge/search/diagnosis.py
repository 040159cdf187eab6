"""Make a refutation easy to read: move it to a simple point, and say how the two sides differ."""

from dataclasses import replace

import sympy as sp
from flint import acb, ctx

from derivata.verify.judge.enclose import Enclosure, show
from derivata.verify.judge.enclose.values import log2
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.implicit_root import Root
from derivata.verify.judge.search.comparison import Finding
from derivata.verify.judge.search.partial_truth import part_of_domain
from derivata.verify.judge.search.points import Point, contains, sample_points
from derivata.verify.judge.search.points.axis import rounded, simple_values
from derivata.verify.judge.search.points.recognition import recognise
from derivata.verify.judge.search.survey import Survey, is_tame
from derivata.verify.judge.work import Budget

_POINTS = 12


def refutation(survey: Survey, found: Finding, units: float) -> Evidence:
    """The evidence of a failure. Polishing it may take three times `units`."""
    with Budget(units):
        for symbol in found.point:
            for value in _simpler(survey, found.point, symbol):
                other = survey.look(found.point | {symbol: value})
                if other.status == "fails" and other.rigorous >= found.rigorous:
                    found = other
                    break
    witness = found.witness()
    if survey.statement.relation == "==" and found.gap is not None:
        others = [found]
        with Budget(units):
            for point in sample_points(survey.statement.domains, _POINTS):
                near = survey.region.points_near(point)[:1]
                others += [survey.look(each) for each in near if each != found.point]
        hint = _diagnose(others)
        if not hint and found.point and not survey.region.has_equations:
            with Budget(units):
                hint = part_of_domain(survey, others + survey.held)
        hints = [witness.diagnosis, hint]
        witness = replace(witness, diagnosis="; ".join(hint for hint in hints if hint))
    if found.rigorous:
        detail = "rigorous enclosures of the two sides contradict the claim"
        return Evidence("ball", "disagrees", detail, witness=witness)
    detail = "the two sides contradict the claim by far more than their estimated errors, at two precisions"
    return Evidence("precision", "disagrees", detail, witness=witness)


def _simpler(survey: Survey, point: Point, symbol: sp.Symbol) -> list[sp.Expr]:
    value, domain = point[symbol], survey.statement.domains[symbol]
    if is_tame({symbol: value}) and not value.has(Root):
        return []
    options = list(simple_values(domain)[:6])
    if value.is_Rational:
        options += [near for digits in range(1, 30) if (near := rounded(value, digits)) != value]
    return [option for option in dict.fromkeys(options) if contains(domain, option)]


def _diagnose(findings: list[Finding]) -> str:
    pairs = [
        (found.left.ball, found.right.ball)
        for found in findings
        if isinstance(found.left, Enclosure)
        and isinstance(found.right, Enclosure)
        and found.status != "unknown"
    ]
    has_symbols = bool(findings[0].point)
    if has_symbols and len(pairs) < 3:
        return ""
    with ctx.workprec(findings[0].bits):
        ratios = [right / left for left, right in pairs if not (left.contains(0) and right.contains(0))]
        ratio = _common(ratios) if len(ratios) > 2 * has_symbols else None
        if ratio is not None and ratio.overlaps(acb(-1)):
            return "the sides differ by a sign"
        if ratio is not None and not ratio.contains(0) and (name := _name(ratio, has_symbols, 1)):
            return f"the right side is {name} times the left"
        offset = _common([right - left for left, right in pairs])
        if (
            offset is not None
            and not any(side.is_zero() for side in pairs[0])
            and (name := _name(offset, has_symbols, 0))
        ):
            return f"the right side is the left plus the constant {name}"
    return ""


def _common(values: list[acb]) -> acb | None:
    """The value that all share, to six digits at least."""
    first = values[0]
    sharp = first.is_finite() and first.rel_accuracy_bits() > 20
    return first if sharp and all(value.is_finite() and value.overlaps(first) for value in values) else None


def _name(value: acb, always: bool, neutral: int) -> str:
    """Any two constants have a ratio and a difference, so for those only a short closed form is news."""
    known = recognise(value, min(value.rel_accuracy_bits() - 4, 120))
    if known is not None and known != neutral and len(str(known)) <= (24 if always else 12):
        return str(known)
    if not always or value.overlaps(acb(neutral)):
        return ""
    return f"1 + ({show(value - 1, 6)})" if neutral and log2(value - 1) < -20 else show(value, 10)
