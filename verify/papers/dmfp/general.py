"""A check for a result that holds at every size, and whose formula the report shows at one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import sympy as sp

from derivata.derivations.formula import Formula
from derivata.verify.checks import Equals
from derivata.verify.judge.context import Context
from derivata.verify.judge.dispatch import judge
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.instances.symbolic import written_out
from derivata.verify.reading.claims import read_statements


@dataclass(frozen=True)
class InGeneral:
    """Judge `derived == claimed`, in the notation of claims files, and the formula as a case of `derived`.

    `case` gives each symbol's value there. The formula may show only the first entries of a vector.
    """

    derived: str
    claimed: str
    symbols: Mapping[str, str]
    case: Mapping[str, sp.Basic | int]
    define: Sequence[str] = field(default_factory=tuple)

    def __call__(self, formula: Formula, context: Context) -> Iterator[Evidence]:
        (statement,) = read_statements(f"{self.derived} == {self.claimed}", self.symbols, define=self.define)
        values = {sp.Symbol(name): sp.S(value) for name, value in self.case.items()}
        shown = len(formula.expr) if isinstance(formula.expr, sp.MatrixBase) else 1
        yield from Equals(lambda: written_out(statement, statement.left, values)[:shown])(formula, context)
        for evidence in judge(statement, context):
            yield replace(evidence, part="at every size")
