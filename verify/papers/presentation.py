"""Turn a paper's claim and its evidence into a result that can be shown."""

from collections.abc import Sequence

import sympy as sp

from derivata.derivations.formula import Formula
from derivata.derivations.notation import latex
from derivata.verify.claim import Claim
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.verdict import decide
from derivata.verify.papers.catalog import topics
from derivata.verify.papers.coverage import reach
from derivata.verify.report.repeated_parts import name_repeated_parts
from derivata.verify.report.text import math_as_text
from derivata.verify.report.witnesses import counterexample
from derivata.verify.results import ClaimResult, Shown


def present(claim: Claim, evidence: Sequence[Evidence]) -> ClaimResult:
    """The claim as the terminal, the JSON file and the report show it."""
    formula = claim.formula
    steps = (formula.steps if formula else ()) + claim.steps
    domains = formula.domains if formula else {}
    decision = decide(evidence)
    return ClaimResult(
        id=claim.id,
        decision=decision,
        expected=claim.expected,
        evidence=tuple(evidence),
        statement=_statement(formula) if formula else (),
        domain=tuple(Shown(f"{x} in {d}", rf"{latex(x)} \in {d.latex()}") for x, d in domains.items()),
        note=claim.note,
        title=claim.title,
        topic=next(topic.title for topic in topics() if any(claim.id == own.id for own in topic.claims)),
        prose=claim.prose,
        paper=claim.paper,
        equations=claim.equations,
        section=claim.section,
        form=claim.form,
        steps=tuple((step.reason, _shown(step.result)) for step in steps),
        erratum=claim.erratum,
        reaches=reach(claim),
        counterexample=counterexample(claim.erratum, decision) if claim.erratum else "",
    )


def _statement(formula: Formula) -> tuple[Shown, ...]:
    """The formula; if it is wide, with its large repeated parts named and defined below it."""
    expr, definitions = name_repeated_parts(formula.expr)
    head = Shown(f"{math_as_text(formula.name)} = {_text(expr)}", f"{formula.name} = {_latex(expr)}")
    return (head, *map(_shown, definitions))


def _shown(result: sp.Basic | str) -> Shown:
    if isinstance(result, str):
        return Shown(math_as_text(result), result)
    return Shown(_text(result), _latex(result))


def _latex(expr: sp.Basic) -> str:
    """A row gets commas, or its entries would read as a product."""
    if isinstance(expr, sp.MatrixBase) and expr.rows == 1:
        return latex(sp.Tuple(*expr))
    return latex(expr)


def _text(expr: sp.Basic) -> str:
    if isinstance(expr, sp.Eq):
        return f"{_text(expr.lhs)} = {_text(expr.rhs)}"
    return str(expr.tolist() if isinstance(expr, sp.MatrixBase) else expr)
