"""What `check` returns."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any

import sympy as sp

from derivata.verify.errors import InputError
from derivata.verify.export.function import numpy_function
from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence, Grade, Witness
from derivata.verify.judge.verdict import Verdict, decide
from derivata.verify.language.names import parameter_name
from derivata.verify.language.operators import Operator
from derivata.verify.language.statement import Cov, Expectation, Probability, Var
from derivata.verify.reading.claims import Reading
from derivata.verify.reading.from_sympy import name_of
from derivata.verify.results import Repair
from derivata.verify.user.judging import repair_all

_COLOURS = {"proved": "#1a7f37", "supported": "#0969da", "refuted": "#cf222e", "undecided": "#9a6700"}


@dataclass(frozen=True, repr=False, eq=False)
class Checked:
    """A claim as it was read, with the evidence on it. It is true if the claim is proved or supported."""

    reading: Reading
    evidence: tuple[Evidence, ...]
    failed_step: int | None = None  # The first link of a chain that is refuted, counted from 1.
    context: Context | None = None  # That of the judging, under which repairs are sought.

    @property
    def verdict(self) -> Verdict:
        """How it ended: proved, supported, refuted or undecided."""
        return decide(self.evidence).verdict

    @property
    def reason(self) -> str:
        """One sentence on why."""
        return decide(self.evidence).reason

    @property
    def witness(self) -> Witness | None:
        """Where a refuted claim fails, with both sides' values there."""
        return decide(self.evidence).witness

    @property
    def grade(self) -> Grade | None:
        """What a refutation rests on: certified, statistical or estimated."""
        return decide(self.evidence).grade

    @property
    def warnings(self) -> tuple[str, ...]:
        """Notation that may have been read otherwise than it was meant."""
        return self.reading.warnings

    @cached_property
    def repairs(self) -> tuple[Repair, ...]:
        """Up to three small changes under which a refuted claim holds. They are sought on first use."""
        if self.verdict != "refuted" or self.context is None:
            return ()
        return repair_all([self.reading], [self.evidence], self.context)[0]

    def __bool__(self) -> bool:
        return self.verdict in ("proved", "supported")

    def function(self, *arguments: str | sp.Symbol, side: int = -1) -> Callable[..., Any]:
        """One side of an identity that holds, by default the last, as a NumPy function.

        It takes `arguments`, or else the side's symbols in alphabetical order, and refuses values outside
        the domains on which the claim was checked.
        """
        if not self:
            raise InputError(
                f"only a formula that holds is exported, and this is {self.verdict}: {self.reason}"
            )
        if not self.reading.is_identity:
            raise InputError("only an identity is exported, not a bound or an expansion with O(...)")
        if any(each.hypotheses or each.sorts for each in self.reading.statements):
            raise InputError(
                "only a claim about numbers, with no hypotheses beyond their domains, is exported"
            )
        if not -len(self.reading.sides) <= side < len(self.reading.sides):
            raise InputError(f"side must pick one of the claim's {len(self.reading.sides)} sides, not {side}")
        chosen, domains = self.reading.sides[side], self.reading.domains
        if chosen.expr.has(
            Expectation, Probability, Var, Cov, sp.Integral, sp.Sum, sp.Product, sp.Limit, Operator
        ):
            raise InputError(f"{chosen.shown.text} is not a closed form; choose another with side=")
        names = [name_of(each) for each in arguments] or sorted(chosen.used)
        if len(set(names)) < len(names) or not chosen.used <= set(names) <= set(domains):
            raise InputError(f"the arguments must name each of {', '.join(sorted(chosen.used))} once")
        symbols = {name: sp.Symbol(parameter_name(name), **domains[name].assumptions()) for name in names}
        return numpy_function(
            chosen.expr.xreplace({sp.Symbol(name): symbol for name, symbol in symbols.items()}),
            {symbol.name: symbol for symbol in symbols.values()},
            {symbol: domains[name] for name, symbol in symbols.items()},
        )

    @property
    def _headline(self) -> str:
        return self.verdict + (f" at step {self.failed_step}" if self.failed_step else "")

    def __repr__(self) -> str:
        reading = self.reading
        if reading.is_chain:
            lines = [
                self._headline,
                *[f"  {step}. {link.text}" for step, link in enumerate(reading.shown, 1)],
            ]
        else:
            lines = [f"{self._headline}: {reading.shown[0].text}"]
        if reading.domain:
            lines.append("  for " + ", ".join(entry.text for entry in reading.domain))
        return "\n".join([*lines, f"  {self.reason}", *[f"  warning: {each}" for each in self.warnings]])

    def _repr_html_(self) -> str:
        tag = "ol" if self.reading.is_chain else "ul"
        links = "".join(
            f"<li>{_math(link.latex)}{' &#10007;' if step == self.failed_step else ''}</li>"
            for step, link in enumerate(self.reading.shown, start=1)
        )
        domain = ", ".join(_math(entry.latex) for entry in self.reading.domain)
        rows = "".join(_row(item.part, item.method, item.outcome, item.detail) for item in self.evidence)
        return (
            f'<div><strong style="color: {_COLOURS[self.verdict]}">{self._headline}</strong>'
            f"<{tag}>{links}</{tag}>{f'<p>for {domain}</p>' if domain else ''}<p>{_text(self.reason)}</p>"
            f"{''.join(f'<p>warning: {_text(each)}</p>' for each in self.warnings)}"
            f"<details><summary>Evidence</summary><table>{rows}</table></details></div>"
        )


def _row(*cells: str) -> str:
    return "<tr>" + "".join(f"<td>{_text(cell)}</td>" for cell in cells) + "</tr>"


def _math(latex: str) -> str:
    return rf"\(\displaystyle {escape(latex)}\)"


def _text(text: str) -> str:
    """MathJax leaves code elements alone, so a dollar sign in a name stays one."""
    return f"<code>{escape(text)}</code>" if text else ""
