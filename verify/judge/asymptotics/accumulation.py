"""Sums, products and integrals whose ends move, by summing or integrating the expansion of their body."""

from dataclasses import dataclass, replace

import sympy as sp

from derivata.verify.judge.asymptotics.arguments import Argument, Expanding
from derivata.verify.judge.asymptotics.monomials import ONE, Generator, Monomial, logarithm
from derivata.verify.judge.asymptotics.series import Series, Term
from derivata.verify.judge.asymptotics.signs import Unknown, symbolic
from derivata.verify.judge.enclose import Unsupported
from derivata.verify.language.statement import BigO

_UNROLLED = 40
_HEAD = 16  # Terms before which an iterated logarithm of the index may have no real value.
_DEEPEST_LOGARITHM = 5


@dataclass(frozen=True)
class _End:
    """What one end adds: `change`, and a constant. `lasting` is the part of it that does not tend to zero."""

    place: sp.Expr
    side: int = 0
    change: sp.Expr = sp.S.Zero
    lasting: sp.Lambda | None = None
    vague: bool = False  # The error is larger than any constant.


def accumulated(expander: Expanding, operator: sp.Expr) -> sp.Expr:
    """A formula for the operator, with O terms."""
    *inner, (index, *ends) = operator.limits
    body = operator.func(operator.function, *inner) if inner else operator.function
    if len(ends) != 2:
        raise Unsupported("an integral without limits has no expansion")
    low, high = ends
    discrete = not isinstance(operator, sp.Integral)
    if discrete and (high - low).is_Integer and -1 <= high - low < _UNROLLED:
        terms = symbolic(lambda: [body.subs(index, low + k) for k in range(high - low + 1)])
        return (sp.Add if isinstance(operator, sp.Sum) else sp.Mul)(*terms)
    if discrete and not all(end.is_integer or end.is_infinite for end in ends):
        raise Unsupported("the ends of a sum may not be integers")
    if isinstance(operator, sp.Product):
        return _product(expander, body, index, low, high)
    parts = [(sp.S.One, body)]
    if expander.moves(body):
        parts = [
            term.as_independent(index, as_Add=False) for term in sp.Add.make_args(symbolic(sp.expand, body))
        ]
    if any(expander.moves(own) for _, own in parts):
        raise Unsupported("no expansion is known of a sum or an integral whose body moves")
    return sp.Add(*(factor * _total(expander, operator.func, own, index, low, high) for factor, own in parts))


def _total(
    expander: Expanding, kind: type, body: sp.Expr, index: sp.Symbol, low: sp.Expr, high: sp.Expr
) -> sp.Expr:
    base, exponent = body.as_base_exp()
    if kind is sp.Sum and low == 1 and base == index and not exponent.has(index) and high.is_finite:
        return (
            sp.harmonic(high, -exponent, evaluate=False)
            if expander.moves(high)
            else kind(body, (index, 1, high))
        )
    first, last = (_end(expander, kind, body, index, end, way) for end, way in ((low, -1), (high, 1)))
    change = first.change + last.change
    if first.side and (first.place, first.side) == (last.place, last.side):
        return change
    if not any(end.lasting or end.vague for end in (first, last)):
        return change + (0 if first.place == last.place else kind(body, (index, first.place, last.place)))
    if first.place == last.place or any(end.place.is_infinite and not end.side for end in (first, last)):
        raise Unsupported("a sum or an integral may diverge")
    if first.side or last.place is not sp.oo or last.vague or not (low + _HEAD - 4).is_positive:
        return change + expander.named(Series((), (ONE,), real=bool(body.is_real)))
    return change + symbolic(_regularised, kind, body, index, low, last.lasting)


def _regularised(kind: type, body: sp.Expr, index: sp.Symbol, low: sp.Expr, lasting: sp.Lambda) -> sp.Expr:
    """The limit of what is left once the growing part is taken off, as a convergent sum or integral."""
    start = low + _HEAD
    if kind is sp.Integral:
        head, rest = kind(body, (index, low, start)) - lasting(start), body - lasting(index).diff(index)
    else:
        head = sp.Add(*(body.subs(index, low + k) for k in range(_HEAD))) - lasting(start - 1)
        rest = body - lasting(index) + lasting(index - 1)
    return (
        head
        if sp.expand(rest.rewrite(sp.sin, sp.cos, sp.exp).as_numer_denom()[0]) == 0
        else head + kind(rest, (index, start, sp.oo))
    )


def _product(expander: Expanding, body: sp.Expr, index: sp.Symbol, low: sp.Expr, high: sp.Expr) -> sp.Expr:
    if expander.moves(body) or expander.moves(low):
        raise Unsupported("no expansion is known of a product whose factors move")
    last = _end(expander, sp.Sum, sp.log(body), index, high, 1)
    if not (last.lasting or last.vague):
        return sp.Product(body, (index, low, last.place)) * sp.exp(last.change, evaluate=False)
    if not symbolic(body.subs, index, low + sp.Dummy(integer=True, nonnegative=True)).is_positive:
        raise Unsupported("a factor of a product may be zero")
    total = expander.expand(_total(expander, sp.Sum, sp.log(body), index, low, high))
    return sp.exp(expander.named(replace(total, real=True)))


def _end(expander: Expanding, kind: type, body: sp.Expr, index: sp.Symbol, end: sp.Expr, way: int) -> _End:
    """`way` is 1 for the upper end and -1 for the lower."""
    if not expander.moves(end):
        return _End(end)
    heading, v = Argument(expander, end), sp.Dummy("v", positive=True, integer=kind is sp.Sum or None)
    if heading.real and (side := heading.infinity):
        place, path = side * sp.oo, side * v
        far = side * end - int(kind is sp.Sum and side != way)
    elif (
        kind is sp.Integral
        and (place := heading.centre) is not None
        and (side := expander.ring.sign(heading.small))
    ):
        path, far = place + side / v, side / (end - place)
    else:
        raise Unsupported("the end of a sum or an integral has no limit")
    along = expander.along(v)
    series = along.expand(symbolic(body.subs, index, path) * path.diff(v))
    terms, errors = _antiderivative(along, series)
    name = expander.named(expander.expand(far), integer=kind is sp.Sum)
    known = expander.expand(
        sp.Add(*(term.at(name) for term in terms), *(BigO(size.at(name)) for size in errors))
    )
    change = way * expander.named(replace(known, real=series.real))
    lasting = [term.at(v) for term in terms if along.ring.order.compare(term.size) >= 0]
    vague = any(along.ring.order.compare(size) >= 0 for size in errors)
    return _End(place, side, change, sp.Lambda(v, sp.Add(*lasting)) if lasting else None, vague)


def _antiderivative(along: Expanding, series: Series) -> tuple[list[Term], list[Monomial]]:
    """Terms whose step or slope is the series, and the orders of what the rest of the series adds up to."""
    ring, found = along.ring, []
    if any(term.at(along.variable).has(Unknown) for term in series.terms):
        raise Unsupported("the body of a sum or an integral is known only up to a bounded factor")
    for _ in range(2 * ring.length):
        try:
            top, rest = ring.leading(series)
            matches = [_match(along, term) for term in top]
        except Unsupported:
            break
        if not top:
            series = rest
            break
        found += [term for term, _ in matches]
        series = ring.add(rest, *(ring.scale(excess, -1) for _, excess in matches))
    return found, [_shape(along, size) for size in ring.largest(series.sizes)]


def _match(along: Expanding, term: Term) -> tuple[Term, Series]:
    """A term whose step or slope begins with this one, and what else it holds."""
    ring = along.ring
    shapes = [_shape(along, term.size)]
    if turning := ring.order.dominant(term.phase):
        shapes.insert(0, term.size / _rate(along, turning[0]))
    for shape in shapes:
        lead, rest = ring.lead(_slope(along, Term(sp.S.One, shape, term.phase).at(along.variable)))
        if lead and not ring.order.compare(lead.size, term.size) and ring.is_still(lead.phase / term.phase):
            factor = term.coefficient / lead.coefficient
            return Term(factor, shape, term.phase), ring.scale(rest, factor)
    raise Unsupported("a term has no sum of its own shape")


def _slope(along: Expanding, expr: sp.Expr) -> Series:
    v = along.variable
    return along.expand(symbolic(lambda: expr - expr.subs(v, v - 1) if v.is_integer else expr.diff(v)))


def _rate(along: Expanding, generator: Generator) -> Monomial:
    """The order of a generator's logarithmic slope. A sum sees no rate faster than one term at a time."""
    lead, _ = along.ring.lead(_slope(along, logarithm(generator).at(along.variable)))
    assert lead is not None
    return ONE if along.variable.is_integer and along.ring.order.compare(lead.size) > 0 else lead.size


def _shape(along: Expanding, size: Monomial) -> Monomial:
    """The order of the sum or integral of a monomial: of its head if that diverges, and else of its tail."""
    shape = size
    for depth in range(_DEEPEST_LOGARITHM):
        shape = shape * Monomial([(depth, sp.S.One)])
        top = along.ring.order.dominant(shape)
        if top and isinstance(top[0], Monomial):
            return size / _rate(along, top[0])
        if top and top[0] <= depth:  # type: ignore[operator]
            return shape
    raise Unsupported("a sum or an integral is too close to the edge of convergence")
