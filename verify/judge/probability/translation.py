"""Put a statement's trees in the symbols of a model, and take the means that they hold."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import sympy as sp

from derivata.derivations.domain import POSITIVE, REAL, integers
from derivata.verify.judge.probability.existence import Need
from derivata.verify.judge.probability.means import Means, sign_of
from derivata.verify.judge.probability.model import Model, OutOfReach, Sign, Variable
from derivata.verify.judge.probability.moments import Moments
from derivata.verify.judge.probability.terms import BINDERS, indicator, piecewise, total
from derivata.verify.judge.substitution import replaced
from derivata.verify.judge.trees import one_at_a_time, shape, with_arguments
from derivata.verify.language import operators as op
from derivata.verify.language.laws import Law, requirements
from derivata.verify.language.statement import (
    ConditionalCov,
    ConditionalExpectation,
    ConditionalVar,
    Cov,
    Expectation,
    Probability,
    Statement,
    Var,
)

# How many arguments of each are averaged; any others are given.
OPERATORS = {Expectation: 1, Probability: 1, Var: 1, Cov: 2}
OPERATORS |= {ConditionalExpectation: 1, ConditionalVar: 1, ConditionalCov: 2}
INDEXED = (sp.Sum, sp.Product, op.IndexedMax, op.IndexedMin)
JOINS = {sp.Sum: sp.Add, sp.Product: sp.Mul, op.IndexedMax: sp.Max, op.IndexedMin: sp.Min}
_LONGEST_UNROLLED = 64

Names = Mapping[sp.Basic, sp.Expr]  # The model's symbol for each of the statement's.


class Translation:
    """The model of a statement's laws and hypotheses. `informed` translates any tree of the statement."""

    def __init__(self, source: Statement, means: Callable[[Model, Moments], Means] = Means) -> None:
        self.source, self.model = source, Model()
        self.moments = Moments(self.model)
        self.means = means(self.model, self.moments)
        self.closed = True  # No sum or integral was left in place of a mean.
        self._needs: list[tuple[list[Need], int]] = []  # Of each mean taken lately, with its sign.
        self._copies: dict[tuple[Variable, sp.Expr], Variable] = {}
        self._in_laws = sp.Tuple(*(each for law in source.random.values() for each in law.parameters))
        self.names: dict[sp.Basic, sp.Expr] = {
            x: self.model.declare(x.name, domain) for x, domain in source.domains.items()
        }
        self._plain = {new: old for old, new in self.names.items()}
        limits = sp.Tuple(source.left, source.right).atoms(sp.Limit)
        self._approaching = {each.args[1] for each in limits} | (
            {source.limit.symbol} if source.limit else set()
        )
        self.model.varying |= {self.names[x] for x in self._approaching if x in self.names}
        plain = [
            each for each in source.hypotheses if not each.has(*OPERATORS, op.Operator, op.ForAll, sp.Indexed)
        ]
        if sp.Tuple(source.left, source.right).has(sp.Derivative):  # It looks past the points of an equation.
            plain = [each for each in plain if not each.has(sp.Eq)]
        self.model.hypotheses = [
            self.informed(each, self.names) for each in plain if each.free_symbols <= source.domains.keys()
        ]
        # Of the laws, those that are not shown to hold: a name, its law, and the condition.
        self.requirements = list(self._draw())

    def plain(self, expr: sp.Basic) -> sp.Basic:
        """In the statement's own symbols."""
        return replaced(expr, self._plain)

    def _draw(self) -> Iterator[tuple[sp.Basic, Law, sp.Basic]]:
        waiting = dict(self.source.random)
        while waiting:
            ready = [key for key, law in waiting.items() if not sp.Tuple(*law.parameters).has(*waiting)]
            if not ready:
                raise OutOfReach("the laws depend on each other in a circle")
            first = waiting[ready[0]]
            keys = [
                key
                for key, law in waiting.items()
                if key == ready[0] or (first.group and law.group == first.group)
            ]
            laws = [waiting.pop(key) for key in keys]
            if any(
                shape(key[1] if first.iid else key, self.source) for key in keys if first.name != "Dirichlet"
            ):
                raise OutOfReach("a random vector has no fixed length")
            laws = [
                replace(
                    law, parameters=tuple(self.informed(sp.S(each), self.names) for each in law.parameters)
                )
                for law in laws
            ]
            law = replace(laws[0], iid=False, group=())
            if self._needs:
                raise OutOfReach("a mean among the parameters of a law may not exist")
            for condition in (self.informed(each, {}) for each in requirements(law)):
                if condition is sp.true or self.plain(condition).has(*self._approaching):
                    continue
                if condition is sp.false or not self.model.shows(Sign.of(condition)):
                    yield keys[0], first, condition
            self._add(keys, laws, law)

    def _add(self, keys: list[sp.Basic], laws: list[Law], law: Law) -> None:
        if law.name == "Discrete":
            values = zip(*([value for value, _ in each.parameters] for each in laws), strict=True)
            pairs = (
                sp.Tuple(sp.Tuple(*value), pair[1])
                for value, pair in zip(values, law.parameters, strict=True)
            )
            law = replace(law, parameters=tuple(pairs))
        if law.name == "Dirichlet":
            keys = [keys[0][place] for place in range(len(law.parameters))]
        variable = self.model.draw(list(map(str, keys)), law)
        if laws[0].iid:
            self.model.sequences |= {key: (variable, place) for place, key in enumerate(keys)}
        else:
            self.names |= dict(zip(keys, variable.symbols, strict=True))

    def _written_out(self, expr: sp.Expr, names: Names) -> list[sp.Expr]:
        """The terms of a short sum, product or extremum over random variables. Any other has none."""
        body, (index, *ends) = one_at_a_time(expr)
        low, high = (self.informed(end, names, True) for end in ends)
        count = high - low + 1
        if not (count.is_Integer and 0 < count <= _LONGEST_UNROLLED and expr.has(*self.source.random)):
            return []
        if any(
            isinstance(each, (*BINDERS, op.Binder)) and index in each.bound_symbols
            for each in sp.preorder_traversal(body)
        ):
            return []
        return [replaced(body, {index: self.plain(low + step)}) for step in range(count)]

    def _bound(self, expr: sp.Basic, names: Names) -> Iterator[tuple[sp.Symbol, sp.Symbol]]:
        """The variables that an operator binds, each with a symbol that knows its range."""
        spans: list[tuple[sp.Basic, ...]] = []
        if isinstance(expr, (*BINDERS, op.Binder)):
            spans = [tuple(span) for span in reversed(expr.args[1:])]
        elif isinstance(expr, sp.Subs | op.ForAll):
            spans = [(x,) for x in expr.args[isinstance(expr, sp.Subs)]]
        elif isinstance(expr, sp.Limit) and expr.args[1] not in names:
            spans = [(expr.args[1],)]
        elif isinstance(expr, sp.Derivative | op.Gradient | op.Antiderivative):
            self.model.varying |= {names.get(x, x) for part in expr.args[1:] for x in part.free_symbols}
        whole = isinstance(expr, (*INDEXED, op.ForAll))
        for old, *ends in spans:
            if self._in_laws.has(old):
                raise OutOfReach(f"{old} is a parameter of a law, and is also bound in the statement")
            low, high = [self.informed(end, names) for end in ends] if len(ends) == 2 else (-sp.oo, sp.oo)
            if isinstance(expr, sp.Limit) and expr.args[2] is sp.oo:
                new = self.model.fresh(old.name, integers(1) if _counts(old, expr) else POSITIVE)
            elif len(ends) == 2 and self.model.shows(Sign(high - low + int(whole), ">=")):
                new = self.model.ranging(
                    old.name, low, high, integer=whole, closed=not isinstance(expr, sp.Integral)
                )
            else:
                new = self.model.fresh(old.name, integers() if whole else REAL)
            self.model.varying.add(new)
            names = {**names, old: new}
            yield old, new

    def informed(self, expr: sp.Basic, names: Names, inner: bool = False) -> sp.Basic:
        """The expression in the model's symbols, evaluated by SymPy, with its operators taken."""
        if expr in names or not expr.args:
            return names.get(expr, sp.Rational(expr) if expr.is_Float else expr)
        if type(expr) in OPERATORS:
            return self._operator(expr, names, inner)
        if isinstance(expr, sp.Indexed):
            return self._entry(expr.base[tuple(self.informed(each, names, True) for each in expr.indices)])
        if isinstance(expr, sp.IndexedBase):
            return expr
        if isinstance(expr, (*BINDERS, op.Binder)):
            return self._ranged(expr, names)
        if isinstance(expr, sp.Subs):
            point = [self.informed(each, names, True) for each in expr.args[2]]
            local = dict(self._bound(expr, names))
            body = self.informed(expr.args[0], {**names, **local}, True)
            return body.subs(dict(zip(local.values(), point, strict=True)))
        args = [self.informed(part, names, True) for part in expr.args]
        if isinstance(expr, sp.Piecewise):
            return piecewise(*(tuple(pair) for pair in args))
        if (
            isinstance(expr, op.Operator | sp.Limit)
            and not isinstance(expr, op.Apply)
            and self.model.is_random(sp.Tuple(*args))
        ):
            raise OutOfReach(f"a random variable stands inside {type(expr).__name__}")
        if not isinstance(expr, sp.Derivative):
            return expr.func(*args)
        slope = sp.diff(*args)
        if any(map(self.model.is_random, slope.atoms(sp.Derivative))):
            raise OutOfReach("a derivative that holds a random variable cannot be taken")
        return slope

    def _entry(self, entry: sp.Indexed) -> sp.Expr:
        if (
            entry.base in self.source.random
            and entry.base not in self.model.sequences
            and entry not in self.names
        ):
            raise OutOfReach(f"{self.plain(entry)} is no fixed component of a Dirichlet")
        return self.names.get(entry, entry)

    def _ranged(self, expr: sp.Expr, names: Names) -> sp.Expr:
        """A sum, a product, an integral or an extremum. A short one over random terms is written out."""
        if isinstance(expr, INDEXED) and (terms := self._written_out(expr, names)):
            return JOINS[type(expr)](*(self.informed(term, names, True) for term in terms))
        body, (old, *ends) = one_at_a_time(expr)
        ends = [self.informed(end, names, True) for end in ends]
        outermost = with_arguments(expr, (body, expr.args[-1]))
        ((_, new),) = self._bound(outermost, names)
        before = len(self._needs)
        body = self.informed(body, {**names, old: new}, True)
        if any(need.condition.has(new) for needs, _ in self._needs[before:] for need in needs):
            raise OutOfReach("whether a mean exists depends on the variable of a sum or an integral")
        return expr.func(body, sp.Tuple(new, *ends))

    def _operator(self, operator: sp.Expr, names: Names, inner: bool) -> sp.Expr:
        if any(shape(part, self.source) for part in operator.args if isinstance(part, sp.Expr)):
            raise OutOfReach("the mean of a matrix needs its size")
        args = [self.informed(part, names, True) for part in operator.args]
        args = self._with_copies(args)
        count = OPERATORS[type(operator)]
        averaged, given = args[:count], args[count:]

        def mean(expr: sp.Expr, sign: int) -> sp.Expr:
            found = self.means.of(expr, given)
            self.closed &= found.closed
            if not found.needs:
                return total(found.terms)
            self._needs.append((found.needs, 0 if inner else sign))
            return sp.S.Zero if any(need.always_fails for need in found.needs) else total(found.terms)

        if isinstance(operator, Probability):
            return mean(indicator(averaged[0]), 1)
        if isinstance(operator, Expectation | ConditionalExpectation):
            return mean(averaged[0], sign_of(averaged[0]))
        a, b = averaged[0], averaged[-1]
        second, first = mean(a * b, int(a == b)), mean(a, 0)
        return second - first * (first if a == b else mean(b, 0))

    def _with_copies(self, args: list[sp.Basic]) -> list[sp.Basic]:
        """Where all the indices of a sequence are numbers, each of its terms is a variable of its own."""
        entries = sorted(
            (each for each in sp.Tuple(*args).atoms(sp.Indexed) if each.base in self.model.sequences), key=str
        )
        general = {self.model.sequences[each.base][0] for each in entries if not each.indices[0].is_Integer}
        copies = {}
        for entry in entries:
            typical, place = self.model.sequences[entry.base]
            if typical not in general:
                key = typical, entry.indices[0]
                if key not in self._copies:
                    self._copies[key] = self.model.draw(
                        [x.name for x in typical.symbols], typical.law, typical
                    )
                copies[entry] = self._copies[key].symbols[place]
        return [each.xreplace(copies) for each in args]


def _counts(symbol: sp.Symbol, expr: sp.Basic) -> bool:
    return any(span.has(symbol) for each in expr.atoms(*INDEXED) for span in each.args[1:])
