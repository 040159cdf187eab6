"""Normal forms of sums, products and maxima: linearity, shifts of the index, and exchange.

A finite sum becomes F(high) - F(low - 1), where F sums one product from 1, plus the terms that make the
ends alike. That holds for reversed limits too. Where a summand has no value the atoms may give it any.
"""

from functools import reduce
from itertools import permutations
from operator import add, mul

import sympy as sp

from derivata.derivations.domain import COMPLEX, REAL, Domain
from derivata.verify.judge.algebra.binders import (
    HEIGHTS,
    assembled,
    closed,
    limits_of,
    pieces_of,
    source_of_piece,
)
from derivata.verify.judge.algebra.matrix_rules import raised
from derivata.verify.judge.algebra.ring import Form, Ring, Rule
from derivata.verify.judge.algebra.scalars import Stuck, ask, domain_of, finite, is_real, key, tidy
from derivata.verify.judge.algebra.smoothness import is_met, requirement
from derivata.verify.judge.algebra.words import Polynomial
from derivata.verify.judge.trees import make, names, one_at_a_time, parts, substitute
from derivata.verify.language import operators as op

_MOST_PEELED, _MOST_NESTED = 24, 4


def _sum(ring: Ring, expr: sp.Sum) -> Form:
    body, (index, *ends) = one_at_a_time(expr)
    low, high = limits_of(ring, ends)
    if not (low.is_integer and (high.is_integer or high is sp.oo)):
        raise Stuck("the limits of a sum are not known to be integers")
    with ring.binding(low, high) as k:
        form = ring.form(substitute(body, {index: k}))
        pieces = list(pieces_of(ring, form, k))
    # Parts of a convergent series may diverge. They can be named, but only a whole series can be shifted.
    movable = high is not sp.oo or len(pieces) == 1
    return assembled(
        ring, form, [(a, _sum_of(ring, piece, k, low, high, movable), b) for a, piece, b in pieces]
    )


def _sum_of(ring: Ring, piece: Form, k: sp.Symbol, low: sp.Expr, high: sp.Expr, movable: bool) -> Form:
    source = source_of_piece(ring, piece)
    if not isinstance(piece, Polynomial) and high is not sp.oo:
        if piece.free_symbols <= {k} and piece.is_polynomial(k):
            return ask(sp.summation, piece, (k, low, high))
        for delta in sp.Mul.make_args(piece):
            if isinstance(delta, sp.KroneckerDelta) and k in delta.args:
                other = delta.args[1] if delta.args[0] == k else delta.args[0]
                if (
                    not other.has(k)
                    and ring.least(other - low).is_nonnegative
                    and ring.least(high - other).is_nonnegative
                ):
                    return ring.scalar(substitute(source, {k: other}))
    if not movable:
        return _atom(ring, sp.Sum, piece, source, k, low, high)
    if (moved := _shifted(sp.Sum, source, k, low, high)) is not None:
        return ring.form(moved)
    return _between(ring, sp.Sum, piece, source, k, low, high)


def _shifted(kind: type, source: sp.Expr, k: sp.Symbol, low: sp.Expr, high: sp.Expr) -> sp.Expr | None:
    """The same sum, so indexed that some sequence has the bare index. None if one has, or none can."""
    indices = [
        (key(part.args[0]), sp.expand(_evaluated(index)))
        for part in parts(source)
        if isinstance(part, sp.Indexed | op.Entry)
        for index in part.args[1:]
        if k in names(index) and names(index).isdisjoint(HEIGHTS)
    ]
    if not indices:
        powers = [part for part in parts(source) if isinstance(part, sp.Pow | op.MatrixPower)]
        exponents = [
            part.args[1] for part in powers if k in names(part.args[1]) and k not in names(part.args[0])
        ]
        indices = [("", sp.expand(_evaluated(x))) for x in exponents if names(x).isdisjoint(HEIGHTS)]
    simple = [
        (name, index)
        for name, index in indices
        if index.diff(k) == 1 or (index.diff(k) == -1 and high.is_finite)
    ]
    if not simple:
        return None
    _, index = min(
        simple, key=lambda pair: (pair[0], pair[1].diff(k) != 1, pair[1].as_coeff_Add()[0], key(pair[1]))
    )
    slope, offset = index.diff(k), index.xreplace({k: 0})
    if index == k or not offset.is_integer:
        return None
    j = sp.Dummy("j", integer=True)
    ends = [slope * end + offset for end in (low, high)][:: int(slope)]
    return make(kind, substitute(source, {k: slope * (j - offset)}), sp.Tuple(j, *ends))


def _evaluated(index: sp.Expr) -> sp.Expr:
    return index.func(*map(_evaluated, index.args)) if index.is_Add or index.is_Mul else index


def _term_at(ring: Ring, source: sp.Expr, k: sp.Symbol, place: sp.Expr, divisor: bool) -> Form | None:
    """A term, if it surely has a value there."""
    for part in parts(source):
        if k in names(part) and (need := requirement(part)):
            try:
                if not is_met(ring, substitute(need, {k: place})):
                    return None
            except Stuck:
                return None
    found = ring.form(substitute(source, {k: place}))
    return None if divisor and found.is_zero is not False else found


def _between(
    ring: Ring, kind: type, piece: Form, source: sp.Expr, k: sp.Symbol, low: sp.Expr, high: sp.Expr
) -> Form:
    is_sum = kind is sp.Sum

    def undone(form: Form) -> Form:
        return form.times(sp.S.NegativeOne) if isinstance(form, Polynomial) else -form if is_sum else 1 / form

    def rounded(end: sp.Expr, removed: bool) -> tuple[sp.Expr, list[Form]]:
        """An end without its constant, and the terms that make up for that."""
        extra, base = (0, end) if end is sp.oo else end.as_coeff_Add()
        steps = range(1, int(extra) + 1) if extra > 0 else range(int(extra) + 1, 1)
        if len(steps) > _MOST_PEELED:
            return end, []
        removed = removed != (extra < 0)
        found = [_term_at(ring, source, k, base + step, removed and not is_sum) for step in steps]
        if any(each is None for each in found):
            return end, []
        return base, [undone(each) if removed else each for each in found]

    (start, early), (end, late) = rounded(low - 1, True), rounded(high, False)
    if start == end:
        whole = []
    elif start.free_symbols and is_sum and _term_at(ring, source, k, sp.S.One, False) is not None:
        whole = [_atom(ring, kind, piece, source, k, sp.S.One, end)] if end != 0 else []
        whole.append(undone(_atom(ring, kind, piece, source, k, sp.S.One, start)))
    else:
        whole = [_atom(ring, kind, piece, source, k, start + 1, end)]
    nothing = piece.with_terms([]) if isinstance(piece, Polynomial) else sp.S(int(not is_sum))
    return reduce(add if is_sum else mul, whole + early + late, nothing)


def _atom(
    ring: Ring, kind: type, piece: Form, source: sp.Expr, k: sp.Symbol, low: sp.Expr, high: sp.Expr
) -> Form:
    ordered = (
        high is not sp.oo and (high - low + 1).is_nonnegative and (low.is_positive or not k.is_nonnegative)
    )
    if isinstance(piece, Polynomial):
        definite = min(ring.definiteness(piece), 1) if ordered else 0
        whole = closed(kind, source, (k, low, high))
        return ring.letter(whole, piece.rows, piece.columns, is_real=piece.is_real, definite=definite)
    if kind is sp.Sum and _sums_to_one(ring, piece, k, low, high):
        return sp.S.One
    domain: Domain = REAL if is_real(piece) else COMPLEX
    if ordered and piece.is_nonnegative:
        strict = piece.is_positive and (kind is sp.Product or (high - low).is_nonnegative)
        domain = domain_of(sp.Dummy(**{"positive" if strict else "nonnegative": True}))
    whole = _exchanged(ring, piece, k, low, high) if kind is sp.Sum and high is not sp.oo else None
    return ring.atom(whole or closed(kind, source, (k, low, high)), domain)


def _sums_to_one(ring: Ring, piece: sp.Expr, k: sp.Symbol, low: sp.Expr, high: sp.Expr) -> bool:
    entry, letter = ring.sources.get(piece), ring.details.get(piece)
    if not isinstance(entry, op.Entry) or letter is None or low != 1:
        return False
    matrix, i, j = entry.args
    if k in names(matrix):
        return False
    if "simplex" in letter.structure:
        return i == k and high == letter.rows
    # Rows that are out of range are taken to be distributions too.
    return "stochastic" in letter.structure and j == k and not i.has(k) and high == letter.columns


def _exchanged(ring: Ring, piece: sp.Expr, k: sp.Symbol, low: sp.Expr, high: sp.Expr) -> sp.Expr | None:
    """One multiple sum for all orders of summing, if the piece holds sums whose limits are free of k."""
    spans, factors = [(k, low, high)], []
    for factor in sp.Mul.make_args(piece):
        base, count = factor.as_base_exp()
        inner = ring.sources.get(base, base)
        flat = isinstance(inner, sp.Sum) and count.is_Integer and count > 0
        if flat and not any(k in names(span) or span.has(sp.oo) for span in inner.args[1:]):
            for _ in range(min(int(count), _MOST_NESTED)):
                fresh = {span[0]: sp.Dummy("i", integer=True) for span in inner.args[1:]}
                factors.append(substitute(inner.args[0], fresh))
                spans += [(fresh[x], first, last) for x, first, last in inner.args[1:]]
        else:
            factors.append(ring.product_source(factor))
    if not 1 < len(spans) <= _MOST_NESTED:
        return None
    levels = [sp.Dummy(f"k{ring.depth + place}", integer=True) for place in range(len(spans))]
    found = []
    ring.depth += len(spans)
    try:
        for each in permutations(spans):
            body = ring.scalar(
                substitute(
                    make(sp.Mul, *factors), {x: new for (x, _, _), new in zip(each, levels, strict=True)}
                )
            )
            renamed = [(new, first, last) for (_, first, last), new in zip(each, levels, strict=True)]
            found.append(closed(sp.Sum, ring.product_source(body), *renamed))
    finally:
        ring.depth -= len(spans)
    return min(found, key=key)


def _product(ring: Ring, expr: sp.Product) -> sp.Expr:
    body, (index, *ends) = one_at_a_time(expr)
    low, high = limits_of(ring, ends)
    if not (low.is_integer and high.is_integer and (high - low + 1).is_nonnegative):
        raise Stuck("a product is not known to be finite and in order")
    with ring.binding(low, high) as k:
        factors = sp.Mul.make_args(ask(sp.factor_terms, ring.scalar(substitute(body, {index: k}))))
    total, span = sp.S.One, sp.Tuple(k, low, high)
    for factor in factors:
        base, count = factor.as_base_exp()
        if not ring.depends(factor, k):
            total *= raised(ring, factor, high - low + 1)
        elif not ring.depends(base, k) and base.is_positive:
            total *= base ** ring.scalar(make(sp.Sum, ring.source(count), span))
        else:
            steady = not ring.depends(count, k) and (count.is_Integer or (base.is_positive and count.is_real))
            piece, power = (base, count) if steady else (factor, sp.S.One)
            source = ring.source(piece)
            moved = _shifted(sp.Product, source, k, low, high)
            whole = (
                _between(ring, sp.Product, piece, source, k, low, high)
                if moved is None
                else ring.scalar(moved)
            )
            total *= whole**power
    return finite(total)


def _extreme(ring: Ring, expr: sp.Expr) -> sp.Expr:
    body, (index, *ends) = one_at_a_time(expr)
    low, high = limits_of(ring, ends)
    with ring.binding(low, high) as k:
        form = ring.scalar(substitute(body, {index: k}))
    if not ring.depends(form, k):
        return form
    steady, varying = tidy(form).as_independent(k, *ring.depends(form, k), as_Add=True)
    factor, varying = ask(sp.factor_terms, varying).as_independent(k, *ring.depends(form, k), as_Add=False)
    kind = type(expr)
    if factor.is_nonpositive:
        kind = op.IndexedMin if kind is op.IndexedMax else op.IndexedMax
    elif not factor.is_nonnegative:
        factor, varying = sp.S.One, factor * varying
    if not (is_real(steady) and is_real(varying)):
        raise Stuck("the terms of a maximum are not known to be real")
    return steady + factor * ring.atom(closed(kind, ring.source(varying), (k, low, high)), domain_of(varying))


SUM_RULES: dict[type, Rule] = {
    sp.Sum: _sum,
    sp.Product: _product,
    op.IndexedMax: _extreme,
    op.IndexedMin: _extreme,
}
