"""A random quantity as a sum of terms: smooth on a region each, and multiplied out in some variables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import sympy as sp
from sympy.functions.elementary.piecewise import ExprCondPair

from derivata.verify.judge.probability.model import Guards, Model, OutOfReach, Sign
from derivata.verify.judge.prove.rebuilding import is_modest

KINKS = (sp.Abs, sp.sign, sp.Heaviside, sp.Max, sp.Min, sp.Piecewise, sp.KroneckerDelta)
BINDERS = (sp.Integral, sp.Sum, sp.Product)
_HIGHEST_EXPANDED_POWER = 32

Symbols = Sequence[sp.Symbol]
Collected = dict[sp.Expr, sp.Expr]  # The coefficient of each kernel, a product that holds the variables.


class Term(NamedTuple):
    """`value` where the guards hold, and 0 elsewhere."""

    guards: Guards
    value: sp.Expr

    def has(self, *symbols: sp.Symbol) -> bool:
        return self.value.has(*symbols) or any(sign.expr.has(*symbols) for sign in self.guards)

    def replaced(self, parts: dict[sp.Basic, sp.Expr], model: Model) -> list["Term"]:
        guards = model.restricted((), (sign.replaced(parts) for sign in self.guards))
        return [] if guards is None else [Term(guards, self.value.xreplace(parts))]


def piecewise(*pieces: tuple[sp.Expr, sp.Basic]) -> sp.Expr:
    """A `Piecewise` with its conditions as they are given; SymPy's constructor would reorder them."""
    return sp.Basic.__new__(sp.Piecewise, *(sp.Basic.__new__(ExprCondPair, *piece) for piece in pieces))


def indicator(condition: sp.Basic) -> sp.Expr:
    if condition in (sp.true, sp.false):
        return sp.Integer(bool(condition))
    return piecewise((sp.S.One, condition), (sp.S.Zero, sp.true))


def merged(terms: Iterable[Term]) -> list[Term]:
    """One term for each region."""
    regions: dict[frozenset[Sign], Term] = {}
    for guards, value in terms:
        known = regions.get(frozenset(guards), Term(guards, sp.S.Zero))
        regions[frozenset(guards)] = Term(known.guards, known.value + value)
    return [term for term in regions.values() if term.value != 0]


def total(terms: Iterable[Term]) -> sp.Expr:
    """The sum as one expression, in which a value is computed only where its guards hold."""
    terms = merged(terms)
    parts = [term.value for term in terms if not term.guards]
    terms = [term for term in terms if term.guards]
    while terms:
        first = terms[0].guards[0]
        branches = [
            total(Term(guards[1:], value) for guards, value in terms if guards[0] == sign)
            for sign in (first, first.negated())
        ]
        parts.append(piecewise((branches[0], first.condition()), (branches[1], sp.true)))
        terms = [term for term in terms if term.guards[0] not in (first, first.negated())]
    return sp.Add(*parts)


def kinks_in(expr: sp.Basic, symbols: Symbols) -> Iterator[sp.Expr]:
    """The outermost parts at which an expression changes formula as the symbols vary."""
    if isinstance(expr, KINKS) and expr.has(*symbols) and not (isinstance(expr, sp.Abs) and expr.has(sp.I)):
        yield expr
    elif not isinstance(expr, BINDERS):
        for part in expr.args:
            yield from kinks_in(part, symbols)


def split(term: Term, symbols: Symbols, model: Model) -> list[Term]:
    """Terms on disjoint regions, whose guards and values are smooth in the symbols."""
    for place, part in enumerate([*(sign.expr for sign in term.guards), term.value]):
        if (kink := next(kinks_in(part, symbols), None)) is None:
            continue
        found = []
        for signs, branch in _branches(kink):
            later = (sign.replaced({kink: branch}) for sign in term.guards[place:])
            if (guards := model.restricted(term.guards[:place], [*signs, *later])) is None:
                continue
            if branch is sp.nan:
                raise OutOfReach("a Piecewise of a random variable may have no piece that applies")
            if (value := term.value.xreplace({kink: branch})) != 0:
                found += split(Term(guards, value), symbols, model)
        return found
    return [term]


def _branches(kink: sp.Expr) -> Iterator[tuple[list[Sign], sp.Expr]]:
    if isinstance(kink, sp.Piecewise):
        reached: list[list[Sign]] = [[]]
        for value, condition in kink.args:
            yield from ((before + signs, value) for before in reached for signs in cases(condition))
            reached = [before + signs for before in reached for signs in cases(condition, False)]
        yield from ((before, sp.nan) for before in reached)
    elif isinstance(kink, sp.Max | sp.Min):
        for place, best in enumerate(kink.args):
            yield beating(place, kink.args, 1 if isinstance(kink, sp.Max) else -1), best
    elif isinstance(kink, sp.Abs):
        yield from (([Sign(kink.args[0], ">=")], kink.args[0]), ([Sign(-kink.args[0])], -kink.args[0]))
    elif isinstance(kink, sp.KroneckerDelta):
        equal = Sign(kink.args[0] - kink.args[1], "==")
        yield from (([equal], sp.S.One), ([equal.negated()], sp.S.Zero))
    else:
        u, *rest = kink.args
        for sign, typical in ((Sign(u), 1), (Sign(-u), -1), (Sign(u, "=="), 0)):
            yield [sign], kink.func(typical, *rest)


def beating(place: int, rivals: Sequence[sp.Expr], direction: int) -> list[Sign]:
    """When one of several is the largest, or with a direction of -1 the least. The first wins a tie."""
    return [
        Sign(direction * (rivals[place] - rival), ">" if other < place else ">=")
        for other, rival in enumerate(rivals)
        if other != place
    ]


def cases(condition: sp.Basic, truth: bool = True) -> list[list[Sign]]:
    """The disjoint ways in which a condition has the given truth value."""
    if condition in (sp.true, sp.false):
        return [[]] if bool(condition) == truth else []
    if isinstance(condition, sp.Rel):
        return [[Sign.of(condition) if truth else Sign.of(condition).negated()]]
    if isinstance(condition, sp.Not):
        return cases(condition.args[0], not truth)
    if not isinstance(condition, sp.And | sp.Or):
        return cases(condition.to_nnf(), truth)
    usual = isinstance(condition, sp.And)
    throughout: list[list[Sign]] = [[]]
    stopped = []
    for part in condition.args:
        stopped += [before + signs for before in throughout for signs in cases(part, not usual)]
        throughout = [before + signs for before in throughout for signs in cases(part, usual)]
    return throughout if truth == usual else stopped


def collected(expr: sp.Expr, symbols: Symbols, model: Model) -> Collected:
    """Multiply out in the symbols alone, and collect like kernels."""
    if not expr.has(*symbols):
        return {sp.S.One: expr}
    if expr.is_Add:
        return _sum(item for part in expr.args for item in collected(part, symbols, model).items())
    if expr.is_Mul:
        return _product(collected(part, symbols, model) for part in expr.args)
    if isinstance(expr, sp.Pow | sp.exp):
        base, exponent = expr.as_base_exp()
        return _power(base, exponent, symbols, model)
    if isinstance(expr, sp.log):
        rest, powers = _positive_factors(expr.args[0], symbols, model)
        parts = [({sp.log(rest): sp.S.One} if rest.has(*symbols) else {sp.S.One: sp.log(rest)})]
        for base, power in powers:
            logarithm = {sp.S.One: sp.S.One} if base is sp.E else {sp.log(base): sp.S.One}
            parts.append(_product([logarithm, collected(power, symbols, model)]))
        return _sum(item for part in parts for item in part.items())
    return {expr: sp.S.One}


def _power(base: sp.Expr, exponent: sp.Expr, symbols: Symbols, model: Model) -> Collected:
    if exponent.is_Integer and 0 < exponent <= _HIGHEST_EXPANDED_POWER:
        return _product([collected(base, symbols, model)] * int(exponent))
    if not base.has(*symbols):
        parts = []
        for kernel, factor in collected(exponent, symbols, model).items():
            if base is sp.E and isinstance(kernel, sp.log):
                parts.append(collected(kernel.args[0] ** factor, symbols, model))
            else:
                parts.append(_single(base ** (factor * kernel), symbols))
        return _product(parts)
    rest, powers = _positive_factors(base, symbols, model)
    parts = [_single(rest**exponent, symbols)]
    for factor, power in powers:
        if factor is sp.E:
            parts.append(_power(factor, power * exponent, symbols, model))
        else:
            parts.append({factor ** (power * exponent): sp.S.One})
    return _product(parts)


def _positive_factors(
    base: sp.Expr, symbols: Symbols, model: Model
) -> tuple[sp.Expr, list[tuple[sp.Expr, sp.Expr]]]:
    """A base as a rest times real powers of positive factors, over which powers and logarithms split."""
    if base.is_rational_function(*symbols) and is_modest(base) and base.has(sp.Add):
        base = sp.factor(base)
    rest, powers = sp.S.One, []
    for factor in sp.Mul.make_args(base):
        core, power = factor.as_base_exp()
        if not (factor.has(*symbols) and is_real(power, model)):
            rest *= factor
        elif model.shows(Sign(core)):
            powers.append((core, power))
        elif power.is_integer and model.shows(Sign(-core)):
            rest *= (-1) ** power
            powers.append((-core, power))
        else:
            rest *= factor
    return rest, powers


def is_real(expr: sp.Expr, model: Model) -> bool:
    """Whether it holds neither I nor a complex symbol."""
    kinds = (model.domains[symbol].kind for symbol in expr.free_symbols if symbol in model.domains)
    return not expr.has(sp.I) and "complex" not in kinds


def _single(product: sp.Expr, symbols: Symbols) -> Collected:
    coefficient, kernel = product.as_independent(*symbols, as_Add=False)
    return {kernel: coefficient}


def _sum(items: Iterable[tuple[sp.Expr, sp.Expr]]) -> Collected:
    parts = defaultdict(list)
    for kernel, coefficient in items:
        parts[kernel].append(coefficient)
    sums = {kernel: sp.Add(*coefficients) for kernel, coefficients in parts.items()}
    return {kernel: coefficient for kernel, coefficient in sums.items() if coefficient != 0}


def _product(factors: Iterable[Collected]) -> Collected:
    found: Collected = {sp.S.One: sp.S.One}
    for factor in factors:
        found = _sum((times(a, b), p * q) for a, p in found.items() for b, q in factor.items())
    return found


def times(one: sp.Expr, other: sp.Expr) -> sp.Expr:
    """The product of two kernels, with one power of each base."""
    powers = powers_of(one, other)
    return sp.Mul(*(base ** (power if power.is_Atom else sp.expand(power)) for base, power in powers.items()))


def powers_of(*products: sp.Expr) -> dict[sp.Expr, sp.Expr]:
    powers: dict[sp.Expr, sp.Expr] = {}
    for factor in (factor for product in products for factor in sp.Mul.make_args(product) if factor != 1):
        base, power = factor.as_base_exp()
        powers[base] = powers.get(base, sp.S.Zero) + power
    return powers


def coefficients(expr: sp.Expr, x: sp.Symbol, model: Model, degree: int) -> list[sp.Expr] | None:
    """Those of 1, x, ..., x^degree, if the expression is such a polynomial."""
    parts = collected(expr, [x], model)
    found = [parts.pop(x**power, sp.S.Zero) for power in range(degree + 1)]
    return None if parts else found
