"""Means over a sequence of independent copies, under sums and products of any length.

The mean of a product is the sum, over the partitions of its factors, of products of joint cumulants.
A cumulant vanishes unless all its factors are of one copy, so each block sets its indices equal.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import factorial, prod
from typing import NamedTuple

import sympy as sp
from sympy.utilities.iterables import multiset_partitions

from derivata.verify.judge.probability.integration import Partial
from derivata.verify.judge.probability.kernels import series
from derivata.verify.judge.probability.model import Guards, Model, OutOfReach, Sign, Variable
from derivata.verify.judge.probability.sample_statistics import through_statistics
from derivata.verify.judge.probability.terms import Term, collected, total
from derivata.verify.language.operators import IndexedMax, IndexedMin

Range = tuple[sp.Symbol, sp.Expr, sp.Expr]
_MOST_FACTORS = 6
_ONE = sp.S.One


class _Monomial(NamedTuple):
    """The sum over `ranges`, outermost first, of a coefficient times functions of one term each."""

    coefficient: sp.Expr
    ranges: tuple[Range, ...] = ()
    factors: tuple[tuple[sp.Expr, sp.Expr], ...] = ()  # An index, and a function of the typical term.
    over: tuple[tuple[Range, sp.Expr], ...] = ()  # Products of such functions over a range.


@dataclass
class Sequences:
    """`mean` removes the variables that it is given. What the means need is added to `found`."""

    model: Model
    mean: Callable[[sp.Expr, Sequence[Variable]], Partial]
    found: Partial
    _means: dict[sp.Expr, sp.Expr] = field(default_factory=dict)  # Of functions of the typical term.

    def removed(self, expr: sp.Expr, conditional: bool) -> sp.Expr:
        """An expression with the same mean and no sequence."""
        for typical in reversed(dict.fromkeys(each for each, _ in self.model.sequences.values())):
            self._typical, self._means, self._outer = typical, {}, set(self.model.varying)
            self._symbols = {
                base: typical.symbols[place]
                for base, (each, place) in self.model.sequences.items()
                if each == typical
            }
            if not expr.has(*self._symbols):
                continue
            if any(each.original == typical for each in self.model.variables.values()) and self._meets_copies(
                expr, conditional
            ):
                raise OutOfReach("single terms of a sequence are mixed with sums of any length")
            try:
                expr = sp.Add(*(part for each in self._monomials(expr) for part in self._mean(each)))
            except OutOfReach:
                expr = through_statistics(expr, typical, self._symbols, self.model, self._moment_over)
        return expr

    def _moment_over(self, expr: sp.Expr, variable: Variable) -> sp.Expr:
        mean = self.mean(expr, [variable])
        self.found += Partial([], [replace(need, sharp=False) for need in mean.needs], mean.closed)
        if any(self.model.varying & need.condition.free_symbols - self._outer for need in mean.needs):
            raise OutOfReach("whether the mean exists depends on the term")
        return total(mean.terms)

    def _meets_copies(self, expr: sp.Expr, conditional: bool) -> bool:
        return conditional or any(each.original == self._typical for each in self.model.behind(expr))

    def _of_term(self, expr: sp.Expr, index: sp.Expr) -> sp.Expr | None:
        """An expression in the terms of one index, as a function of the typical term."""
        found = expr.xreplace({base[index]: symbol for base, symbol in self._symbols.items()})
        return None if found.has(*self._symbols) else found

    def _monomials(self, expr: sp.Expr) -> list[_Monomial]:
        if not expr.has(*self._symbols):
            return [_Monomial(expr)]
        indices = {each.indices[0] for each in expr.atoms(sp.Indexed) if each.base in self._symbols}
        if len(indices) == 1 and not expr.has(sp.Sum, sp.Product, IndexedMax, IndexedMin):
            (index,) = indices
            return [_Monomial(_ONE, factors=((index, self._of_term(expr, index)),))]
        if expr.is_Add:
            return [each for part in expr.args for each in self._monomials(part)]
        if expr.is_Mul:
            return self._multiplied(expr.args)
        if isinstance(expr, sp.Sum | sp.Product):
            span, body = self._renamed(expr)
            if isinstance(expr, sp.Sum):
                terms = self._monomials(body)
                if span[2] is not sp.oo or all(self._decays(each, span) for each in terms):
                    return [each._replace(ranges=(span, *each.ranges)) for each in terms]
            elif span[2] is not sp.oo and (function := self._of_term(body, span[0])) is not None:
                return [_Monomial(_ONE, over=((span, function),))]
        if isinstance(expr, sp.Pow | sp.exp):
            base, power = expr.as_base_exp()
            if isinstance(base, sp.Product) and power.is_Integer:
                return self._monomials(sp.Product(base.function**power, *base.limits))
            if power.is_Integer and 1 < power <= _MOST_FACTORS:
                return self._multiplied([base] * int(power))
            if not base.has(*self._symbols) and (factors := self._exponentiated(base, power)) != [expr]:
                return self._multiplied(factors)
        raise OutOfReach("the mean over a sequence of any length has no exact form")

    def _exponentiated(self, base: sp.Expr, power: sp.Expr) -> list[sp.Expr]:
        factors = []
        for term in sp.Add.make_args(sp.expand_mul(power, deep=False)):
            scale, core = term.as_independent(*self._symbols, as_Add=False)
            is_sum = isinstance(core, sp.Sum)
            factors.append(
                sp.Product(base ** (scale * core.function), *core.limits) if is_sum else base**term
            )
        return factors

    def _renamed(self, operator: sp.Expr) -> tuple[Range, sp.Expr]:
        *inner, (old, low, high) = operator.limits
        if low is -sp.oo or (high is not sp.oo and not self.model.shows(Sign(high - low + 1, ">="))):
            raise OutOfReach("a sum over a sequence has no first term, or may run backwards")
        new = self.model.ranging(old.name, low, high, integer=True, closed=True)
        self.model.varying.add(new)
        body = operator.func(operator.function, *inner) if inner else operator.function
        return (new, low, high), body.xreplace({old: new})

    def _decays(self, monomial: _Monomial, span: Range) -> bool:
        """Whether the terms of a series fall geometrically, so that it may be averaged term by term."""
        size = sp.Mul(monomial.coefficient, *(function for _, function in monomial.factors))
        kernels = collected(size, span[:1], self.model)
        plain = not (monomial.ranges or monomial.over)
        return plain and all(self._series(kernel, span) is not None for kernel in kernels)

    def _series(self, kernel: sp.Expr, span: Range) -> sp.Expr | None:
        """The sum of k^j z^k over a range, where one formula is shown to give it."""
        for form in series(kernel, *span, self.model) or ():
            if all(map(self.model.shows, (*form.guards, *map(Sign, form.needs)))):
                return form.value
        return None

    def _multiplied(self, factors: Sequence[sp.Expr]) -> list[_Monomial]:
        found = [_Monomial(_ONE)]
        for factor in factors:
            found = [
                _Monomial(
                    a.coefficient * b.coefficient, a.ranges + b.ranges, a.factors + b.factors, a.over + b.over
                )
                for b in self._monomials(factor)
                for a in found
            ]
        return found

    def _moment(self, function: sp.Expr) -> sp.Expr:
        if function not in self._means:
            self._means[function] = self._moment_over(function, self._typical)
        return self._means[function]

    def _mean(self, monomial: _Monomial) -> Iterator[sp.Expr]:
        coefficient, ranges, factors, over = monomial
        self._outer = self.model.varying - {span[0] for span in (*ranges, *(span for span, _ in over))}
        if over:
            (index, low, high), _ = over[0]
            if factors or any(span[1:] != (low, high) for span, _ in over):
                raise OutOfReach("a product over a sequence is mixed with other terms")
            mean = self._moment(sp.Mul(*(function.xreplace({span[0]: index}) for span, function in over)))
            product = sp.Product(mean, (index, low, high)) if mean.has(index) else mean ** (high - low + 1)
            yield self._summed(Term((), coefficient * product), ranges)
            return
        by_index: dict[sp.Expr, sp.Expr] = {}
        for index, function in factors:
            by_index[index] = by_index.get(index, _ONE) * function
        if len(by_index) > _MOST_FACTORS:
            raise OutOfReach("a product has too many terms of a sequence")
        for blocks in multiset_partitions(list(by_index)) if by_index else [[]]:
            value = coefficient * sp.Mul(*(self._cumulant([by_index[i] for i in block]) for block in blocks))
            if value != 0:
                yield self._tied(value, ranges, blocks)

    def _cumulant(self, functions: list[sp.Expr]) -> sp.Expr:
        parts = []
        for blocks in multiset_partitions(len(functions)):
            means = (self._moment(prod(functions[i] for i in block)) for block in blocks)
            parts.append((-1) ** (len(blocks) - 1) * factorial(len(blocks) - 1) * sp.Mul(*means))
        return sp.factor_terms(sp.expand_mul(sp.Add(*parts)))

    def _tied(self, value: sp.Expr, ranges: tuple[Range, ...], blocks: list[list[sp.Expr]]) -> sp.Expr:
        """The sum over the ranges, where the indices of each block are equal."""
        gaps = [index - block[0] for block in blocks for index in block[1:]]
        signs: list[Sign] = []
        while gaps:
            gap = sp.expand(gaps.pop())
            span = next((each for each in reversed(ranges) if gap.has(each[0])), None)
            if (
                span is None
                or gap.coeff(span[0]) not in (1, -1)
                or (rest := gap - gap.coeff(span[0]) * span[0]).has(span[0])
            ):
                signs.append(Sign(gap, "=="))
                continue
            index, low, high = span
            tie = {index: -rest * gap.coeff(index)}
            signs = [
                sign.replaced(tie)
                for sign in (*signs, Sign(index - low, ">="), Sign(high - index, ">="))
                if not sign.expr.has(sp.oo)
            ]
            ranges = tuple((i, a.xreplace(tie), b.xreplace(tie)) for i, a, b in ranges if i != index)
            value, gaps = value.xreplace(tie), [each.xreplace(tie) for each in gaps]
        known: Guards = tuple(
            Sign(gap, ">=") for i, low, high in ranges for gap in (i - low, high - i) if not gap.has(sp.oo)
        )
        guards = self.model.restricted(known, signs)
        return sp.S.Zero if guards is None else self._summed(Term(guards[len(known) :], value), ranges)

    def _summed(self, term: Term, ranges: tuple[Range, ...]) -> sp.Expr:
        value = total([term])
        for index, low, high in reversed(ranges):
            parts = []
            for kernel, coefficient in collected(value, [index], self.model).items():
                closed = self._series(kernel, (index, low, high))
                parts.append(coefficient * (sp.Sum(kernel, (index, low, high)) if closed is None else closed))
            value = sp.Add(*parts)
        return value
