"""What sums and integrals share: linearity, and names for their variables that depend on nesting alone."""

from collections.abc import Iterator
from functools import reduce
from operator import add

import sympy as sp

from derivata.verify.judge.algebra.ring import Form, Ring
from derivata.verify.judge.algebra.scalars import Stuck, terms
from derivata.verify.judge.algebra.words import Polynomial
from derivata.verify.judge.trees import make, names, substitute

_TALLEST = 8
_NAMES = {
    (height, whole): sp.Dummy(f"h{height}", **{"integer" if whole else "real": True})
    for height in range(_TALLEST)
    for whole in (True, False)
}
HEIGHTS = {name: height for (height, _), name in _NAMES.items()}


def closed(kind: type, body: sp.Expr, *spans: tuple[sp.Symbol, sp.Expr, sp.Expr]) -> sp.Expr:
    """A binder whose variables are named by how many are bound inside it."""
    inner = max((HEIGHTS[x] + 1 for x in names(body) if x in HEIGHTS), default=0)
    if inner + len(spans) > _TALLEST:
        raise Stuck("sums are nested too deeply")
    new = {x: _NAMES[inner + k, kind is not sp.Integral] for k, (x, _, _) in enumerate(spans)}
    return make(kind, substitute(body, new), *(sp.Tuple(new[x], low, high) for x, low, high in spans))


def pieces_of(ring: Ring, form: Form, k: sp.Symbol) -> Iterator[tuple[Form, Form, Form]]:
    """Triples (left, varying, right) whose products add up to the form. Only the middle varies with k."""
    for word, coefficient in form.terms.items() if isinstance(form, Polynomial) else [((), form)]:
        grouped: dict[sp.Expr, sp.Expr] = {}
        for term in terms(coefficient):
            steady, varying = term.as_independent(k, *ring.depends(term, k), as_Add=False)
            grouped[varying] = grouped.get(varying, sp.S.Zero) + steady
        moving = [place for place, letter in enumerate(word) if k in names(letter.source)]
        for varying, steady in grouped.items():
            if not isinstance(form, Polynomial):
                yield steady, varying, None
            elif not moving:
                yield form.monomial(word).times(steady), varying, None
            else:
                before, middle, after = (
                    word[: moving[0]],
                    word[moving[0] : moving[-1] + 1],
                    word[moving[-1] + 1 :],
                )
                left = Polynomial({before: steady}, form.rows, middle[0].rows)
                right = Polynomial({after: sp.S.One}, middle[-1].columns, form.columns)
                yield left, Polynomial.word(*middle).times(varying), right


def assembled(ring: Ring, form: Form, triples: list[tuple[Form, Form, Form]]) -> Form:
    if not isinstance(form, Polynomial):
        return sp.Add(*(left * middle for left, middle, _ in triples))
    products = [
        left.times(x) if right is None else ring.product(left, x, right) for left, x, right in triples
    ]
    return reduce(add, products, form.with_terms([]))


def source_of_piece(ring: Ring, piece: Form) -> sp.Expr:
    return ring.source(piece) if isinstance(piece, Polynomial) else ring.product_source(piece)


def limits_of(ring: Ring, ends: list[sp.Expr]) -> list[sp.Expr]:
    if len(ends) != 2:
        raise Stuck("an integral has no limits")
    return [end if end.is_infinite else ring.size(end) for end in ends]
