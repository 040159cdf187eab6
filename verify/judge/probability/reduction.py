"""Replace E, P, Var and Cov in a statement by their values, and leave the rest as it was written."""

from collections.abc import Callable
from dataclasses import replace

import sympy as sp

from derivata.verify.judge.probability.existence import where_it_exists
from derivata.verify.judge.probability.means import Means
from derivata.verify.judge.probability.model import Model, OutOfReach
from derivata.verify.judge.probability.moments import Moments
from derivata.verify.judge.probability.placeholders import NoMean, UnknownMean
from derivata.verify.judge.probability.translation import INDEXED, JOINS, OPERATORS, Names, Translation
from derivata.verify.judge.trees import with_arguments
from derivata.verify.language import operators as op
from derivata.verify.language.statement import (
    Statement,
)


class Reduction(Translation):
    """`statement` has no random variables. For unspecified laws it has symbols for their moments."""

    def __init__(self, source: Statement, means: Callable[[Model, Moments], Means] = Means) -> None:
        super().__init__(source, means)
        self.conditional = False  # Some mean is not shown to exist throughout the domain.
        trees = (source.left, source.right, *source.hypotheses)
        left, right, *hypotheses = (self._outer(each, self.names, True) for each in trees)
        domains = {**source.domains, **{x: self.model.domains[x] for x in self.moments.symbols.values()}}
        drawn = {key.name for key in source.random}
        sorts = {name: sort for name, sort in source.sorts.items() if name.name not in drawn}
        reduced = replace(source, left=left, right=right, hypotheses=tuple(hypotheses))
        self.statement = replace(reduced, domains=domains, sorts=sorts, random={})

    def _outer(self, expr: sp.Basic, names: Names, linear: bool) -> sp.Basic:
        """`linear` says that only sums and products stand between the expression and its side."""
        if type(expr) in OPERATORS:
            return self.plain(self._value(expr, names, linear))
        if not expr.has(*OPERATORS):
            if loose := [key for key in self.source.random if expr.has(key)]:
                raise OutOfReach(f"the random variable {loose[0]} stands outside E, Var, Cov and P")
            return expr
        if isinstance(expr, INDEXED) and (terms := self._written_out(expr, names)):
            join = JOINS[type(expr)](*sp.symbols("a b"))
            return with_arguments(join, (self._outer(term, names, linear and join.is_Add) for term in terms))
        for old, new in self._bound(expr, names):
            names = {**names, old: new}
            self._plain[new] = old
        linear &= expr.is_Add or expr.is_Mul
        found = with_arguments(expr, (self._outer(part, names, linear) for part in expr.args))
        if isinstance(found, op.ForAll) and not found.args[1].has(*found.args[0]):
            return found.args[1]
        return found

    def _value(self, operator: sp.Expr, names: Names, linear: bool) -> sp.Expr:
        """An outermost operator, with its divergence wherever a mean does not exist."""
        value = self.informed(operator, names)
        if self.means.tables and _jumps(value, self.model.varying):
            self._needs, self.means.tables = [], False
            value, self.means.tables = self.informed(operator, names), True
        if self.model.is_random(value):
            raise OutOfReach("a conditional mean is random, and stands outside E, Var, Cov and P")
        source, needs, self._needs = self.source, self._needs, []
        # A divergence of unknown sign contradicts only a claim that the mean is some finite number.
        finite = (
            linear
            and source.relation == "=="
            and not any(_is_infinite(side) for side in (source.left, source.right))
        )
        for own, sign in reversed(needs):
            value = where_it_exists(
                value, own, sign * sp.oo if sign else NoMean() if finite else UnknownMean()
            )
            self.conditional = True
        return value


def _jumps(value: sp.Expr, varying: set[sp.Symbol]) -> bool:
    """Whether a closed form has a special value at single points of a variable that is not held still."""
    tests = value.atoms(sp.Eq, sp.Ne)
    return any(not x.is_integer for test in tests for x in test.free_symbols & varying)


def _is_infinite(side: sp.Basic) -> bool:
    """Whether infinity may be a value of a side, and not only an end of a range."""
    return (
        side in (sp.oo, -sp.oo)
        or side.has(sp.Limit)
        or any(map(_is_infinite, side.args if side.is_Add or side.is_Mul else ()))
    )
