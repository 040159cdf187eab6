"""Laws on a few points in place of unspecified ones. Their points and weights are symbols to search."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import sympy as sp

from derivata.derivations.domain import interval
from derivata.verify.judge.evidence import Witness
from derivata.verify.judge.probability.model import Sign
from derivata.verify.judge.probability.translation import OPERATORS
from derivata.verify.judge.trees import names, parts
from derivata.verify.language.laws import UNSPECIFIED, Law
from derivata.verify.language.statement import (
    ConditionalCov,
    ConditionalExpectation,
    ConditionalVar,
    Statement,
)

_CONDITIONAL = (ConditionalExpectation, ConditionalVar, ConditionalCov)
_PLAINEST = ((0, 1), (-1, 1), (1, 2))


@dataclass(frozen=True)
class FiniteInstance:
    """A statement whose unspecified laws, listed by their `groups` of variables, are `Discrete`."""

    statement: Statement
    groups: list[list[sp.Basic]]
    atoms: int
    symbols: frozenset[sp.Symbol]

    def witness(self, found: Witness) -> Witness:
        """The witness with each law as it would be declared."""
        own = {symbol.name for symbol in self.symbols}
        point = {name: text for name, text in found.point.items() if name not in own}
        exact = found.values  # type: ignore[attr-defined]
        values = {symbol: exact.get(symbol, _simple(self.statement, symbol)) for symbol in self.symbols}
        point |= dict(self._declared(group, values) for group in self.groups)
        hints = [hint for hint in found.diagnosis.split("; ") if "#" not in hint]
        kept = {symbol: value for symbol, value in exact.items() if symbol not in self.symbols}
        return replace(found, point=point, diagnosis="; ".join(hints), values=kept)

    def at_the_ends(self) -> "FiniteInstance | None":
        """The same laws on the ends of their intervals, which are extremal for every convex function."""
        domains = {x: self.statement.domains[x] for x in self.symbols if "#x" in x.name}
        if any(domain.low_open or domain.high_open for domain in domains.values()):
            return None
        return self._with({x: each.high if x.name.endswith("2") else each.low for x, each in domains.items()})

    def simplest(self) -> Iterator["FiniteInstance"]:
        """The same laws on two equally likely small integers, which make the plainest witness."""
        for pair in _PLAINEST if self.atoms == 2 else ():
            values = {
                x: sp.Integer(pair[x.name.endswith("2")]) if "#x" in x.name else sp.S.Half
                for x in self.symbols
            }
            if all(value in self.statement.domains[x] for x, value in values.items()):
                yield self._with(values)
            if not any("#x" in x.name for x in values):
                return

    def _with(self, values: Mapping[sp.Symbol, sp.Expr]) -> "FiniteInstance":
        random = {
            key: replace(law, parameters=tuple(each.xreplace(values) for each in law.parameters))
            for key, law in self.statement.random.items()
        }
        domains = {x: domain for x, domain in self.statement.domains.items() if x not in values}
        statement = replace(self.statement, domains=domains, random=random)
        return replace(self, statement=statement, symbols=self.symbols - values.keys())

    def _declared(self, group: list[sp.Basic], values: Mapping[sp.Symbol, sp.Expr]) -> tuple[str, str]:
        laws = [self.statement.random[key] for key in group]
        labels = [str(key).partition("[") for key in group]  # The entries of a vector are named x[1], x[2].
        variables = list(dict.fromkeys(name for name, _, _ in labels))
        weights: dict[str, sp.Expr] = {}
        for pairs in zip(*(law.parameters for law in laws), strict=True):
            entries = [str(value.xreplace(values)) for value, _ in pairs]
            shown = []
            for variable in variables:
                own = [
                    (entry, bracket)
                    for entry, (name, bracket, _) in zip(entries, labels, strict=True)
                    if name == variable
                ]
                shown.append(f"Matrix([{', '.join(entry for entry, _ in own)}])" if own[0][1] else own[0][0])
            value = f"({', '.join(shown)})" if shown[1:] else shown[0]
            weights[value] = weights.get(value, sp.S.Zero) + pairs[0][1].xreplace(values)
        listed = ", ".join(f"({value}, {weight})" for value, weight in weights.items())
        return ", ".join(variables), f"{'iid ' * laws[0].iid}Discrete({listed})"


def _simple(statement: Statement, symbol: sp.Symbol) -> sp.Expr:
    """A value for a symbol on which the failure does not depend."""
    domain = statement.domains[symbol]
    options = (sp.S.Zero, sp.S.One, domain.low + 1, domain.high - 1, (domain.low + domain.high) / 2)
    return next((each for each in options if each.is_finite and each in domain), domain.low)


def is_unspecified(statement: Statement) -> bool:
    return any(law.name in UNSPECIFIED for law in statement.random.values())


def finite_instances(statement: Statement) -> Iterator[FiniteInstance]:
    """On the ends of an interval, on two points, on three, and on four.

    Where a mean is given some variables, points share the values of those.
    A claim about k means that fails for some law fails for one on k + 1 points, and most fail on two.
    """
    groups: dict[object, list[sp.Basic]] = {}
    for key, law in statement.random.items():
        if law.name in UNSPECIFIED:
            groups.setdefault(law.group or key, []).append(key)
    operators = sp.Tuple(statement.left, statement.right, *statement.hypotheses).atoms(*OPERATORS)
    given = sp.Tuple(*(part for each in operators for part in each.args[OPERATORS[type(each)] :]))
    joint = [key for group in groups.values() if group[1:] for key in group]
    shared = [key for key in joint if given.has(key)]
    # Given a variable with two values, every conditional mean is linear in it, so it also takes three.
    sizes = [(2, []), *[(3, shared)] * bool(shared), (3, []), *[(4, shared)] * bool(joint)]
    if ends := _instance(statement, list(groups.values()), 2, []).at_the_ends():
        yield ends
    for atoms, tied in sizes:
        yield _instance(statement, list(groups.values()), atoms, tied)


def _instance(
    statement: Statement, groups: list[list[sp.Basic]], atoms: int, tied: list[sp.Basic]
) -> FiniteInstance:
    domains, random = {}, dict(statement.random)
    for group in groups:
        weights: list[sp.Expr] = []
        left = sp.S.One
        for atom in range(1, atoms):
            share = sp.Symbol(f"{group[0]}#p{atom}")
            domains[share] = interval(0, 1)
            weights, left = [*weights, left * share], left * (1 - share)
        for key in group:
            law = random[key]
            places = range(atoms)
            if key in tied:
                places = [(atom >> (1 - tied.index(key) % 2)) % 2 for atom in places]  # type: ignore[assignment]
            values = [sp.Symbol(f"{key}#x{place + 1}") for place in places]
            domains |= dict.fromkeys(values, law.domain)
            random[key] = Law(
                "Discrete", tuple(map(sp.Tuple, values, [*weights, left])), law.iid, group=law.group
            )
    hypotheses = (*statement.hypotheses, *_divisors_differ_from_zero(statement))
    instance = replace(
        statement, domains={**statement.domains, **domains}, random=random, hypotheses=hypotheses
    )
    return FiniteInstance(instance, groups, atoms, frozenset(domains))


def _divisors_differ_from_zero(statement: Statement) -> Iterator[sp.Basic]:
    """A claim that is conditional on an event says nothing of the laws under which the event cannot occur."""
    declared = {*statement.domains, *(sp.Symbol(key.name) for key in statement.random)}
    for part in parts(statement.left, statement.right):
        is_divisor = part.is_Pow and part.exp.is_Integer and part.exp < 0 and part.base.has(*OPERATORS)
        if is_divisor and names(part) <= declared and not part.has(*_CONDITIONAL):
            yield Sign(part.base, "!=").condition()
