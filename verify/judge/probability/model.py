"""The symbols and random variables of one statement, and what can be shown about them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import sympy as sp

from derivata.derivations.domain import REAL, Domain
from derivata.verify.judge.prove.provers import holds
from derivata.verify.judge.work import SECOND, Budget
from derivata.verify.language.laws import FAMILIES, UNSPECIFIED, Law, within
from derivata.verify.language.operators import Operator

_RELATIONS = {">": sp.Gt, ">=": sp.Ge, "==": sp.Eq, "!=": sp.Ne}
_EVIDENT = {">": "is_positive", ">=": "is_nonnegative", "==": "is_zero", "!=": "is_nonzero"}
_SIDE_CONDITION_WORK = SECOND // 5


class OutOfReach(Exception):
    """A method cannot be applied. The message says why, as the reason of a verdict."""


class Sign(NamedTuple):
    """The condition `expr relation 0`."""

    expr: sp.Expr
    relation: Literal[">", ">=", "==", "!="] = ">"

    @classmethod
    def of(cls, condition: sp.Rel) -> "Sign":
        if condition.rel_op[0] == "<":
            condition = condition.reversed
        return cls(condition.lhs - condition.rhs, condition.rel_op)

    def negated(self) -> "Sign":
        if self.relation in ("==", "!="):
            return Sign(self.expr, "!=" if self.relation == "==" else "==")
        return Sign(-self.expr, ">" if self.relation == ">=" else ">=")

    def replaced(self, parts: dict[sp.Basic, sp.Expr]) -> "Sign":
        return Sign(self.expr.xreplace(parts), self.relation)

    def condition(self) -> sp.Rel:
        return sp.Basic.__new__(_RELATIONS[self.relation], self.expr, sp.S.Zero)


Guards = tuple[Sign, ...]  # All of these. Each has a truth value wherever those before it hold.


@dataclass(frozen=True)
class Variable:
    """One draw: a number, or several that are drawn together. A `Discrete` value is then a tuple."""

    symbols: tuple[sp.Symbol, ...]
    law: Law
    original: "Variable | None" = None  # What it is an independent copy of.

    @property
    def symbol(self) -> sp.Symbol:
        return self.symbols[0]

    @property
    def kind(self) -> str:
        return "unspecified" if self.law.name in UNSPECIFIED else FAMILIES[self.law.name].kind

    @property
    def support(self) -> tuple[sp.Expr, sp.Expr]:
        low, high = FAMILIES[self.law.name].support(*self.law.parameters)
        return sp.S(low), sp.S(high)

    def density(self, x: sp.Expr) -> sp.Expr:
        density = FAMILIES[self.law.name].density
        if density is None:
            raise OutOfReach(f"the law {self.law.name} has no density to condition on")
        return density(x, *self.law.parameters)

    def depends_on(self, other: "Variable") -> bool:
        return any(parameter.has(*other.symbols) for parameter in self.law.parameters)


class Model:
    """Every symbol here carries its domain's assumptions, so that SymPy's own rules respect them."""

    def __init__(self) -> None:
        self.domains: dict[sp.Symbol, Domain] = {}
        self.hypotheses: list[sp.Basic] = []
        self.variables: dict[sp.Symbol, Variable] = {}  # Parents come before their children.
        self.sequences: dict[sp.IndexedBase, tuple[Variable, int]] = {}  # A typical term, and a place in it.
        self.random: set[sp.Basic] = set()
        self.varying: set[sp.Symbol] = set()  # Variables of sums, integrals, limits and derivatives.
        self._ranges: dict[sp.Symbol, list[sp.Basic]] = {}
        self._shown: dict[tuple[Sign, Guards], bool] = {}

    def declare(self, name: str, domain: Domain) -> sp.Symbol:
        symbol = sp.Symbol(name, **domain.assumptions())
        self.domains[symbol] = domain
        return symbol

    def fresh(self, name: str, domain: Domain = REAL) -> sp.Symbol:
        """A name that no reader accepts. Unlike a `Dummy` it hashes alike in every run."""
        return self.declare(f"{name.partition('#')[0]}#{len(self.domains)}", domain)

    def ranging(self, name: str, low: sp.Expr, high: sp.Expr, integer: bool, closed: bool) -> sp.Symbol:
        """A fresh symbol between two ends, which may be expressions."""
        lowest = low if low.is_number else sp.S.Zero if self.shows(Sign(low, ">=")) else -sp.oo
        highest = high if high.is_number else sp.oo
        ends = [not closed or not end.is_finite for end in (lowest, highest)]
        symbol = self.fresh(name, Domain("integer" if integer else "real", lowest, highest, *ends))
        gaps = [gap for gap, end in ((symbol - low, low), (high - symbol, high)) if not end.is_number]
        self._ranges[symbol] = [Sign(gap, ">=" if closed else ">").condition() for gap in gaps]
        return symbol

    def draw(self, names: Sequence[str], law: Law, original: Variable | None = None) -> Variable:
        """A new variable, independent of all others given its parameters."""
        variable = Variable((), law)
        if variable.kind in ("continuous", "integer"):
            whole = variable.kind == "integer"
            symbols = [self.ranging(names[0], *variable.support, integer=whole, closed=whole)]
        else:
            symbols = [self.fresh(name, self._domain(law, place)) for place, name in enumerate(names)]
        variable = Variable(tuple(symbols), law, original)
        self.variables |= dict.fromkeys(symbols, variable)
        self.random |= set(symbols)
        return variable

    def _domain(self, law: Law, place: int) -> Domain:
        if law.name == "Dirichlet":
            return Domain("real", sp.S.Zero, sp.S.One)
        if law.name != "Discrete":
            return law.domain
        values = [value[place] for value, _ in law.parameters]
        kind: Literal["integer", "real"] = "integer" if all(each.is_integer for each in values) else "real"
        if all(each.is_Rational for each in values):
            return Domain(kind, min(values), max(values), False, False)
        if all(each.is_nonnegative for each in values):
            return Domain(kind, sp.S.Zero, low_open=all(each.is_positive for each in values))
        return Domain(kind)

    def is_random(self, expr: sp.Basic) -> bool:
        return not self.random.isdisjoint(expr.free_symbols) or expr.has(*self.sequences)

    def behind(self, expr: sp.Basic, fixed: Iterable[sp.Symbol] = ()) -> list[Variable]:
        """The variables of an expression and their ancestors, children first, stopping at `fixed` ones."""
        wanted, found, skipped = set(expr.free_symbols), [], set(fixed)
        for variable in reversed(dict.fromkeys(self.variables.values())):
            if not (wanted - skipped).isdisjoint(variable.symbols):
                found.append(variable)
                wanted |= sp.Tuple(*variable.law.parameters).free_symbols
        return found

    def shows(self, sign: Sign, given: Guards = ()) -> bool:
        """Whether a condition is shown to hold wherever the guards do. False means only "not shown"."""
        evident = getattr(sign.expr, _EVIDENT[sign.relation])
        if evident or sign in given or (sign.expr is sp.oo and sign.relation != "=="):
            return True
        if sign.expr.is_number or (evident is False and not given):
            return False
        if (sign, given) not in self._shown:
            self._shown[sign, given] = self.proves(sign.condition(), [each.condition() for each in given])
        return self._shown[sign, given]

    def proves(self, condition: sp.Basic, given: Sequence[sp.Basic] = ()) -> bool:
        facts = [*given, *self.hypotheses]
        # A range is a fact only about its own symbol: it may be empty, and then says nothing of its ends.
        for symbol in reversed(self._ranges):
            if symbol in sp.Tuple(condition, *facts).free_symbols:
                facts += self._ranges[symbol]
        whole = sp.Tuple(condition, *facts)
        if condition.has(sp.Indexed, Operator, sp.Integral, sp.Sum) or not whole.free_symbols:
            return False
        facts = [fact for fact in facts if not fact.has(sp.Indexed, Operator, sp.Integral, sp.Sum)]
        domains = {symbol: domain for symbol, domain in self.domains.items() if symbol in whole.free_symbols}
        with Budget(_SIDE_CONDITION_WORK):
            return holds(condition, domains, facts)
        return False

    def restricted(self, guards: Guards, more: Iterable[Sign]) -> Guards | None:
        """The guards with more, less those that add nothing; None if they are shown never to hold."""
        for sign in more:
            if self.shows(sign, guards):
                continue
            if self.shows(sign.negated(), guards):
                return None
            guards = (*guards, sign)
        return guards

    def bounds(self, symbol: sp.Symbol) -> list[Sign]:
        return [Sign.of(each) for each in within(symbol, self.domains[symbol])]
