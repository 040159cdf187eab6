"""A statement's random variables, and its operators as expectations of plain expressions."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import sympy as sp

from derivata.numerics.laws import distributions
from derivata.numerics.laws.program import OPERATIONS, Program
from derivata.verify.language.statement import Cov, Expectation, Law, Probability, Var

OPERATORS = (Expectation, Probability, Var, Cov)


class OutOfReach(Exception):
    """A method cannot be applied. The message says why, as the reason of a verdict."""


@dataclass(frozen=True)
class Source:
    """One independent source of chance: a scalar variable, or the components of a Dirichlet vector."""

    symbols: tuple[sp.Symbol, ...]
    law: str
    parameters: tuple[sp.Expr, ...]

    @classmethod
    def of(cls, name: str, law: Law) -> "Source":
        if law.name == "Dirichlet":
            components = (sp.Dummy(f"{name}[{i}]", positive=True) for i in range(len(law.parameters)))
            return cls(tuple(components), law.name, law.parameters)
        if law.name == "Exponential":
            return cls((sp.Dummy(name, positive=True),), "Gamma", (sp.S.One, 1 / law.parameters[0]))
        positive = law.name in ("Beta", "Gamma") or (
            law.name == "Uniform" and law.parameters[0].is_nonnegative
        )
        symbol = sp.Dummy(name, positive=True) if positive else sp.Dummy(name, real=True)
        return cls((symbol,), law.name, law.parameters)

    def at(self, point: Mapping[sp.Symbol, sp.Expr]) -> "Source":
        return Source(self.symbols, self.law, tuple(each.xreplace(point) for each in self.parameters))

    def in_floats(self) -> distributions.Law:
        return self.law, tuple(map(_float, self.parameters))

    def support(self) -> tuple[sp.Expr, sp.Expr]:
        ends = {"Uniform": self.parameters, "Beta": (sp.S.Zero, sp.S.One), "Gamma": (sp.S.Zero, sp.oo)}
        low, high = ends.get(self.law, (-sp.oo, sp.oo))
        return low, high


def without_probability(operator: sp.Expr) -> sp.Expr:
    """P(A) = E(1 if A, else 0). Any other operator is returned as it is."""
    if isinstance(operator, Probability):
        return Expectation(sp.Piecewise((1, operator.args[0]), (0, True)))
    return operator


def positive_parameters(law: Law) -> tuple[sp.Expr, ...]:
    """What must be positive for a law to exist."""
    if law.name == "Uniform":
        return (law.parameters[1] - law.parameters[0],)
    return law.parameters[1:] if law.name in ("Normal", "Gumbel") else law.parameters


def sources_of(expr: sp.Basic, sources: list[Source]) -> list[Source]:
    """The sources that an expression uses, with a Dirichlet's unused components merged into one."""
    used, free = [], expr.free_symbols
    for source in sources:
        if source.law != "Dirichlet" or not free & set(source.symbols):
            used += [source] if free & set(source.symbols) else []
            continue
        weights = dict(zip(source.symbols, source.parameters, strict=True))
        kept = {symbol: weight for symbol, weight in weights.items() if symbol in free}
        if unused := [symbol for symbol in weights if symbol not in free]:
            kept[unused[0]] = sp.Add(*(weights[symbol] for symbol in unused))
        used.append(Source(tuple(kept), "Dirichlet", tuple(kept.values())))
    return used


def symbols_of(sources: list[Source]) -> list[sp.Symbol]:
    return [symbol for source in sources for symbol in source.symbols]


def in_scalars(expr: sp.Expr, sources: list[Source]) -> tuple[sp.Expr, list[Source]]:
    """The same random quantity over scalar laws, with each Dirichlet broken like a stick into Betas."""
    scalars = []
    for source in sources_of(expr, sources):
        if source.law != "Dirichlet":
            scalars.append(source)
            continue
        rest, pieces = sp.S.One, {}
        for i, symbol in enumerate(source.symbols[:-1]):
            scalars.append(
                Source((symbol,), "Beta", (source.parameters[i], sp.Add(*source.parameters[i + 1 :])))
            )
            pieces[symbol], rest = rest * symbol, rest * (1 - symbol)
        expr = expr.xreplace({**pieces, source.symbols[-1]: rest})
    return expr, sources_of(expr, scalars)


def as_program(expr: sp.Basic, symbols: list[sp.Symbol]) -> Program:
    """An expression in `symbols` alone, in the form that the samplers run."""
    if expr in (sp.true, sp.false):
        return float(bool(expr))
    if expr in symbols:
        return "variable", symbols.index(expr)
    if expr.is_number:
        return _float(expr)
    if isinstance(expr, sp.ITE):
        return as_program(expr.to_nnf(), symbols)
    name = type(expr).__name__
    if name not in OPERATIONS:
        raise OutOfReach(f"{name} of a random variable cannot be simulated")
    arguments = [part for pair in expr.args for part in pair.args] if name == "Piecewise" else expr.args
    return name, *(as_program(argument, symbols) for argument in arguments)


def _float(number: sp.Expr) -> float:
    value = number.evalf(20)
    if not (value.is_Number and (value == 0 or np.finfo(float).tiny < abs(float(value)) < np.inf)):
        raise OutOfReach(f"the constant {value.evalf(6)} is not a real number within the range of floats")
    return float(value)
