"""The mean of a random quantity, plain or conditional, with what it takes to exist."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import prod

import sympy as sp

from derivata.derivations.domain import POSITIVE, REAL, integers
from derivata.verify.judge.probability.changes import standardised
from derivata.verify.judge.probability.existence import has_all_moments
from derivata.verify.judge.probability.integration import Integration, Partial
from derivata.verify.judge.probability.model import Model, OutOfReach, Sign, Variable
from derivata.verify.judge.probability.moments import Moments
from derivata.verify.judge.probability.sequences import Sequences
from derivata.verify.judge.probability.terms import (
    BINDERS,
    Term,
    coefficients,
    collected,
    indicator,
    times,
    total,
)

Integrand = tuple[sp.Expr, list[Variable]]  # In standard variables, children first.


@dataclass
class Means:
    """Takes means exactly. `tables=False` leaves them as sums and integrals."""

    model: Model
    moments: Moments
    tables: bool = True
    doubtful: list[Integrand] = field(default_factory=list)  # Those whose means were not shown to exist.
    tabulated: list[tuple[Integrand, sp.Expr]] = field(default_factory=list)  # Closed forms in one variable.

    def of(self, expr: sp.Expr, given: Sequence[sp.Expr] = ()) -> Partial:
        found = Partial()
        if expr.has(*self.model.sequences):
            if given and sp.Tuple(*given).has(*self.model.sequences):
                raise OutOfReach("a mean is given terms of a sequence whose length is not fixed")
            self._require_mean_of_a_term(expr, found)
            expr = Sequences(self.model, self._over, found).removed(expr, bool(given))
        fixed = [each for each in given if each in self.model.variables]
        variables = self.model.behind(expr, fixed)
        above = self.model.behind(sp.Tuple(*given))
        informative = [each for each in above if each in variables and each.kind != "unspecified"]
        parents = sp.Tuple(*(part for each in above for part in each.law.parameters))
        if len(fixed) < len(given) or informative or any(parents.has(*each.symbols) for each in variables):
            found += self._posterior(expr, given)
        else:
            found += self._over(expr, variables, fixed)
        return found

    def _over(self, expr: sp.Expr, variables: Sequence[Variable], given: Sequence[sp.Symbol] = ()) -> Partial:
        expr, variables = standardised(expr, variables, self.model)
        found = Integration(self.model, self.moments, self.tables, given).mean(Term((), expr), variables)
        if (
            found.closed
            and not found.needs
            and [each.kind for each in variables] in (["continuous"], ["integer"])
        ):
            self.tabulated.append(((expr, variables), total(found.terms)))
        # By Tonelli's theorem the order of integration is free for one sign; otherwise |expr| needs a mean.
        spread = [
            each
            for each in variables
            if each.kind == "continuous" or (each.kind == "integer" and each.support[1] is sp.oo)
        ]
        if not spread or (found.closed and len(variables) == 1) or has_all_moments(expr, self.model):
            return found
        if not sign_of(expr):
            self._require_absolute_mean(expr, variables, found)
        elif any(
            each.function.has(sp.Integral) for term in found.terms for each in term.value.atoms(sp.Integral)
        ):
            self.doubtful.append((expr, variables))  # Quadrature may miss that a double integral diverges.
        return found

    def _require_mean_of_a_term(self, expr: sp.Expr, found: Partial) -> None:
        """Removing a sequence first may leave 0 where another variable has too heavy a tail."""
        sequences = self.model.sequences
        typical = {each: sequences[each.base] for each in expr.atoms(sp.Indexed) if each.base in sequences}
        term = expr.replace(
            lambda f: isinstance(f, sp.Sum), lambda f: f.function * (1 if f.has(sp.oo) else f.limits[-1][2])
        )
        term = term.xreplace({each: variable.symbols[place] for each, (variable, place) in typical.items()})
        variables = self.model.behind(term)
        if len(variables) > 1 and any(each.kind in ("continuous", "integer") for each in variables):
            term, variables = standardised(term, variables, self.model)
            if not (sign_of(term) or has_all_moments(term, self.model)):
                self._require_absolute_mean(term, variables, found)
                found.needs = [replace(need, sharp=False) for need in found.needs]

    def _require_absolute_mean(self, expr: sp.Expr, variables: list[Variable], found: Partial) -> None:
        symbols = [symbol for each in variables for symbol in each.symbols]
        kernels = collected(expr, symbols, self.model)
        sizes = [sp.Mul(*map(sp.Abs, sp.Mul.make_args(kernel))) for kernel in kernels]
        bounds = [
            size.replace(lambda f: isinstance(f, sp.sin | sp.cos), lambda f: sp.S.One) for size in sizes
        ]
        bound = Integration(self.model, self.moments).mean(Term((), sp.Add(*bounds)), variables)
        sharp = bounds == sizes and len(sizes) == 1 and bool(next(iter(kernels.values())).is_nonzero)
        failing = any(need.condition.is_nonpositive for need in bound.needs)
        if not bound.closed or (failing and not sharp):
            self.doubtful.append((expr, variables))
        else:
            found.needs = [replace(need, sharp=need.sharp and sharp) for need in bound.needs] + found.needs

    def _posterior(self, expr: sp.Expr, given: Sequence[sp.Expr]) -> Partial:
        """By Bayes's rule: E(f | Y = y) = E(f w)/E(w), where w is the likelihood of y."""
        model, weight = self.model, sp.S.One
        observed: dict[sp.Basic, sp.Expr] = {}
        solved: dict[sp.Basic, sp.Expr] = {}
        for quantity in given:
            own = [
                model.variables[x] for x in sorted(quantity.free_symbols & model.variables.keys(), key=str)
            ]
            domain = POSITIVE if quantity.is_positive else REAL
            if quantity.is_integer:
                domain = integers(0) if quantity.is_nonnegative else integers()
            y = model.fresh("observed", model.domains.get(quantity, domain))
            model.random.add(y)
            observed[y] = quantity
            if all(each.kind in ("finite", "integer") for each in own):
                weight *= indicator(sp.Eq(quantity, y))
            else:
                weight *= self._likelihood(quantity.xreplace(solved), y, own, solved)
        weight, expr = weight.xreplace(solved), expr.xreplace(solved)
        top, bottom = (self._over(each, self._remaining(each, solved)) for each in (expr * weight, weight))
        found = Partial(
            [],
            [replace(need, sharp=False) for need in top.needs + bottom.needs],
            top.closed and bottom.closed,
        )
        above, below = (
            [each for term in part.terms for each in term.replaced(observed, model)] for part in (top, bottom)
        )
        found.terms = [Term((), _quotient(total(above), total(below), model))]
        return found

    def _likelihood(
        self, quantity: sp.Expr, y: sp.Symbol, own: list[Variable], solved: dict[sp.Basic, sp.Expr]
    ) -> sp.Expr:
        """Solve quantity = y for one variable, and give the density of that."""
        for variable in (each for each in own if each.kind == "continuous" and each.symbol not in solved):
            linear = coefficients(quantity, variable.symbol, self.model, 1)
            if (
                linear is None
                or self.model.is_random(linear[1])
                or not self.model.shows(Sign(linear[1], "!="))
            ):
                continue
            if self.model.is_random(linear[0]) and any(
                each.depends_on(variable) for each in self.model.variables.values()
            ):
                continue
            x, (low, high) = (y - linear[0]) / linear[1], variable.support
            solved |= {key: value.xreplace({variable.symbol: x}) for key, value in solved.items()}
            solved[variable.symbol] = x
            inside = sp.And(*(gap > 0 for gap in (x - low, high - x) if not gap.has(sp.oo, -sp.oo)))
            return variable.density(x) * indicator(inside)
        raise OutOfReach("the conditional law cannot be found")

    def _remaining(self, expr: sp.Expr, solved: Mapping[sp.Basic, sp.Expr]) -> list[Variable]:
        variables = self.model.behind(sp.Tuple(expr, *solved.values()), solved)
        laws = (
            replace(each.law, parameters=tuple(p.xreplace(solved) for p in each.law.parameters))
            for each in variables
        )
        return [replace(each, law=law) for each, law in zip(variables, laws, strict=True)]


def _quotient(top: sp.Expr, bottom: sp.Expr, model: Model) -> sp.Expr:
    """With the normalising constant cancelled, where the law is conjugate."""
    if bottom.has(sp.Piecewise, *BINDERS) or top.has(sp.Piecewise, *BINDERS):
        return top / bottom
    return sp.factor_terms(times(sp.factor(top), 1 / sp.factor(bottom)))


def sign_of(expr: sp.Expr) -> int:
    """1 or -1 for a quantity that evidently never takes the other sign, and otherwise 0."""
    if expr.is_Mul:
        return prod(map(sign_of, expr.args))
    if expr.is_Pow and expr.exp.is_real and sign_of(expr.base) == 1:
        return 1
    return 1 if expr.is_nonnegative else -1 if expr.is_nonpositive else 0
