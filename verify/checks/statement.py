"""Checks that hand a statement to the judge."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import sympy as sp

from derivata.derivations.domain import Domains
from derivata.derivations.formula import Formula
from derivata.verify.checks.points import entries
from derivata.verify.judge.context import Context
from derivata.verify.judge.dispatch import judge
from derivata.verify.judge.evidence import Evidence
from derivata.verify.language.statement import Statement
from derivata.verify.reading.claims import read_statements


@dataclass(frozen=True)
class Holds:
    """Hand the judge what `statement` builds from the formula's expression: one statement, or one an entry.

    Give a `part` to each check of a claim that says several things; it holds only if all do. An
    expression set against itself proves nothing, so the step that is claimed must be left to the judge.
    """

    statement: Callable[[sp.Expr], Statement | Sequence[Statement]]
    part: str = ""
    given: Formula | None = None

    def statements(self, formula: Formula) -> list[Statement]:
        formula = self.given or formula
        return [
            each if each.domains is not _FORMULAS_OWN else replace(each, domains=formula.domains)
            for each in entries(self.statement(formula.expr))
        ]

    def __call__(self, formula: Formula, context: Context) -> Iterator[Evidence]:
        statements = self.statements(formula)
        if is_empty(statements):
            yield Evidence("symbolic", "inconclusive", "both sides are one expression", part=self.part)
            return
        for number, statement in enumerate(statements, start=1):
            # The first entry keeps the check's own part, where the claim's other checks report.
            part = self.part if number == 1 else f"{self.part} entry {number}".strip()
            for evidence in _judged(statement, context):
                yield replace(evidence, part=part)


def is_empty(statements: Sequence[Statement]) -> bool:
    """Whether they only compare expressions with themselves."""
    return all(each.relation == "==" and each.left == each.right for each in statements)


def Equals(derive: Callable[[], sp.Expr], part: str = "", domains: Domains | None = None) -> Holds:
    """The formula equals what `derive` reaches from earlier results, entry by entry, over its domain.

    Where symbols constrain each other, a wrong form takes narrower `domains` that keep them consistent, so
    that its witness is real.
    """

    def statements(expr: sp.Expr) -> list[Statement]:
        pairs = zip(entries(derive()), entries(expr), strict=True)
        return [Statement(derived, "==", claimed, domains or _FORMULAS_OWN) for derived, claimed in pairs]

    return Holds(statements, part)


def Stated(
    text: str,
    symbols: Mapping[str, str],
    part: str = "",
    *,
    random: Mapping[str, str] | None = None,
    define: Sequence[str] = (),
    assume: Sequence[str] = (),
    limit: str | None = None,
) -> Holds:
    """A statement in the notation of claims files, where `{0}`, `{1}`, ... are the formula's entries."""

    def statements(expr: sp.Expr) -> Sequence[Statement]:
        written = text.format(*(f"({entry})" for entry in entries(expr)))
        return read_statements(written, symbols, random, limit, define, assume)

    return Holds(statements, part)


_FORMULAS_OWN: Domains = {}
_verdicts: dict[tuple[str, str, int, bool], list[Evidence]] = {}


def _judged(statement: Statement, context: Context) -> list[Evidence]:
    """What claims share is judged once. A test by sampling is not kept, since each has its own level."""
    key = (repr(statement), context.profile, context.seed, context.strict)
    if key in _verdicts:
        return _verdicts[key]
    found = list(judge(statement, context))
    if not any(item.method == "monte-carlo" or item.outcome == "failed" for item in found):
        _verdicts[key] = found
    return found
