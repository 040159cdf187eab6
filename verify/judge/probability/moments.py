"""The means of an unspecified law, as symbols: one for each kernel that linearity and independence leave."""

from collections.abc import Iterable, Sequence

import sympy as sp

from derivata.derivations.domain import NONNEGATIVE, POSITIVE, REAL
from derivata.verify.judge.probability.model import Model, OutOfReach, Variable
from derivata.verify.judge.probability.terms import Term, collected, times, total


class Given(sp.Function):
    """`(number, y, ...)`: the mean of a numbered kernel given some variables, which is a function of them."""

    is_real = True


class Moments:
    """Means are equal as symbols only if they are equal for every law."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.symbols: dict[sp.Expr, sp.Symbol] = {}
        self._conditioned: list[sp.Expr] = []

    def mean(self, term: Term, variables: Sequence[Variable], given: Iterable[sp.Symbol] = ()) -> Term:
        """The mean over unspecified variables, but for the given ones."""
        symbols = [symbol for variable in variables for symbol in variable.symbols]
        own = tuple(sign for sign in term.guards if sign.expr.has(*symbols))
        parts = []
        for kernel, coefficient in collected(total([Term(own, term.value)]), symbols, self.model).items():
            for factor in self._independent(kernel):
                coefficient *= self._of(factor, frozenset(given) & self._partners(factor), symbols)
            parts.append(coefficient)
        return Term(tuple(sign for sign in term.guards if sign not in own), sp.Add(*parts))

    def known(self, kernel: sp.Expr) -> sp.Expr | None:
        """The mean of a kernel, if it needs no new symbol."""
        found = [self.symbols.get(self._canonical(factor)) for factor in self._independent(kernel)]
        return None if None in found else sp.Mul(*found)

    def _partners(self, expr: sp.Expr) -> set[sp.Symbol]:
        variables = self.model.variables
        return {each for symbol in expr.free_symbols & variables.keys() for each in variables[symbol].symbols}

    def _independent(self, kernel: sp.Expr) -> list[sp.Expr]:
        groups: list[sp.Expr] = []
        for factor in sp.Mul.make_args(kernel) if kernel != 1 else ():
            parts = [factor]
            if isinstance(factor, sp.exp):
                parts = [sp.exp(part) for part in sp.Add.make_args(factor.exp)]
            for part in parts:
                tied = [group for group in groups if self._partners(group) & self._partners(part)]
                groups = [group for group in groups if group not in tied] + [times(part, sp.Mul(*tied))]
        return groups

    def _of(self, kernel: sp.Expr, given: frozenset[sp.Symbol], symbols: list[sp.Symbol]) -> sp.Expr:
        outside = kernel.xreplace(dict.fromkeys(symbols, sp.Symbol("#s")))
        if self.model.is_random(outside) or not self.model.varying.isdisjoint(kernel.free_symbols):
            raise OutOfReach("a mean under an unspecified law varies in a way that is not known")
        if given:
            return self._given(self._towered(kernel, given), given)
        kernel = self._canonical(kernel)
        if kernel not in self.symbols:
            domain = POSITIVE if kernel.is_positive else NONNEGATIVE if kernel.is_nonnegative else REAL
            self.symbols[kernel] = self.model.fresh("moment", domain)
        return self.symbols[kernel]

    def _canonical(self, kernel: sp.Expr) -> sp.Expr:
        """Copies of one variable have the same moments."""
        variables = self.model.behind(kernel)
        if len(variables) == 1 and (original := variables[0].original):
            kernel = kernel.xreplace(dict(zip(variables[0].symbols, original.symbols, strict=True)))
        return self._towered(kernel, frozenset())

    def _split(self, kernel: sp.Expr, given: frozenset[sp.Symbol]) -> tuple[sp.Expr, sp.Expr]:
        """The factors that the given variables determine, and the others."""
        return kernel.as_independent(*(self._partners(kernel) - given), as_Add=False)

    def _given(self, kernel: sp.Expr, given: frozenset[sp.Symbol]) -> sp.Expr:
        if self._partners(kernel) <= given:
            return kernel
        known, rest = self._split(kernel, given)
        if rest == 1:
            return known
        if rest not in self._conditioned:
            self._conditioned.append(rest)
        return known * Given(self._conditioned.index(rest), *sorted(given, key=str))

    def _towered(self, kernel: sp.Expr, given: frozenset[sp.Symbol]) -> sp.Expr:
        """A kernel with the same mean given these variables, in one form: E(g(Y) E(k | Y)) = E(g(Y) k)."""
        inner = {frozenset(each.args[1:]) for each in kernel.atoms(Given)}
        for finer in sorted(
            (each for each in inner if each >= given), key=lambda s: (-len(s), sorted(map(str, s)))
        ):
            kernel = self._given(kernel, finer)
            found = [each for each in kernel.atoms(Given) if frozenset(each.args[1:]) == finer]
            if len(found) == 1 and not (rest := kernel / found[0]).has(found[0]):
                kernel = times(rest, self._conditioned[int(found[0].args[0])])
        return kernel
