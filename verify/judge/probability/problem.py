"""A statement about chance, checked for sense and put in the form that the methods take."""

from dataclasses import dataclass, replace

import sympy as sp

from derivata.verify.judge.probability.model import (
    OPERATORS,
    OutOfReach,
    Source,
    symbols_of,
    without_probability,
)
from derivata.verify.judge.probability.moments import Reduction
from derivata.verify.judge.prove.rebuilding import informed, rebuild
from derivata.verify.language.statement import BigO, Expectation, Statement, Var

_UNROLLED = (sp.Sum, sp.Product, sp.Derivative)


@dataclass(frozen=True)
class Problem:
    """`statement` has symbols that carry their signs, and only outermost operators."""

    statement: Statement
    sources: list[Source]
    conditions: set[sp.Expr]  # What must be positive for the inner operators, now in closed form, to exist.

    @classmethod
    def of(cls, statement: Statement) -> "Problem":
        signed = informed(statement.domains)
        laws, sources, names = {}, [], dict(signed)
        for limit in sp.Tuple(statement.left, statement.right).atoms(sp.Limit):
            if limit.args[2] is sp.oo:
                names.setdefault(limit.args[1], sp.Symbol(limit.args[1].name, positive=True))
        for key, law in statement.random.items():
            if any(sp.S(each).has(*statement.random) for each in law.parameters):
                raise OutOfReach(f"the law of {key} depends on a random variable, but all are independent")
            laws[key] = replace(law, parameters=tuple(rebuild(sp.S(each), signed) for each in law.parameters))
            sources.append(Source.of(str(key), laws[key]))
            if law.name != "Dirichlet":
                names[key] = sources[-1].symbols[0]
        components = {
            key[i]: symbol
            for key, source in zip(laws, sources, strict=True)
            if source.law == "Dirichlet"
            for i, symbol in enumerate(source.symbols)
        }
        inner, sides = Reduction(sources), []
        for side in (statement.left, statement.right):
            side = rebuild(side, names)
            side = side.replace(
                lambda f: isinstance(f, _UNROLLED) and f.has(*laws, *symbols_of(sources)), _unroll
            )
            side = side.xreplace(components)
            if side.has(sp.Indexed):
                raise OutOfReach(
                    f"{min(side.atoms(sp.Indexed), key=str)} is no fixed component of a Dirichlet"
                )
            sides.append(side.xreplace({each: _flattened(each, inner) for each in _outermost(side)}))
        bare = sp.Tuple(*sides).xreplace({each: sp.Dummy() for side in sides for each in _outermost(side)})
        if loose := [symbol.name for symbol in symbols_of(sources) if bare.has(symbol)]:
            raise OutOfReach(f"the random variable {loose[0]} stands outside E, Var, Cov and P")
        domains = {signed[symbol]: domain for symbol, domain in statement.domains.items()}
        limit = statement.limit
        if limit is not None:
            limit = replace(
                limit, symbol=signed.get(limit.symbol, limit.symbol), point=rebuild(limit.point, signed)
            )
        return cls(
            Statement(sides[0], statement.relation, sides[1], domains, laws, limit), sources, inner.conditions
        )

    @property
    def is_pointwise(self) -> bool:
        """Whether every operator is one number at each point, as against part of a limit or an integral."""
        known = {*self.statement.domains, *symbols_of(self.sources)}
        limited = sp.Tuple(self.statement.left, self.statement.right).has(sp.Limit, BigO)
        return not limited and all(each.free_symbols <= known for each in self.operators)

    @property
    def operators(self) -> list[sp.Expr]:
        found = _outermost(sp.Tuple(self.statement.left, self.statement.right))
        return sorted(found, key=sp.default_sort_key)


def reduced(operator: sp.Expr, reduction: Reduction) -> sp.Expr:
    """An operator's exact value."""
    operator = without_probability(operator)
    if isinstance(operator, Expectation):
        return reduction.mean(operator.args[0])
    a, b = operator.args[0], operator.args[-1]
    first = reduction.mean(a)
    return reduction.mean(a * b) - first * (first if isinstance(operator, Var) else reduction.mean(b))


def _unroll(node: sp.Expr) -> sp.Expr:
    return node.doit(deep=False)


def _outermost(expr: sp.Basic) -> set[sp.Expr]:
    if isinstance(expr, OPERATORS):
        return {expr}
    return {each for part in expr.args for each in _outermost(part)}


def _flattened(operator: sp.Expr, reduction: Reduction) -> sp.Expr:
    """The operator with those inside it, which are constants, in closed form."""
    try:
        inner = {
            each: reduced(_flattened(each, reduction), reduction)
            for each in _outermost(sp.Tuple(*operator.args))
        }
    except OutOfReach:
        raise OutOfReach("an operator inside another has no closed form") from None
    return operator.xreplace(inner)
