"""Normal forms of integrals."""

import sympy as sp

from derivata.derivations.domain import COMPLEX, REAL
from derivata.verify.judge.algebra.binders import assembled, closed, limits_of, pieces_of, source_of_piece
from derivata.verify.judge.algebra.ring import Form, Ring
from derivata.verify.judge.algebra.scalars import Stuck, ask, is_real
from derivata.verify.judge.algebra.smoothness import is_smooth
from derivata.verify.judge.algebra.words import Polynomial
from derivata.verify.judge.trees import one_at_a_time, substitute


def integral(ring: Ring, expr: sp.Integral) -> Form:
    """An integrand that is smooth on the whole line is split, and each part integrated from 0."""
    body, (variable, *ends) = one_at_a_time(expr)
    low, high = limits_of(ring, ends)
    if not all(end.is_infinite or is_real(end) for end in (low, high)):
        raise Stuck("the path of an integral is not known to be real")
    with ring.binding(low, high, whole=False) as x:
        form = ring.form(substitute(body, {variable: x}))
        pieces = list(pieces_of(ring, form, x))
    proper = (
        low.is_finite is not False and high.is_finite is not False and is_smooth(body, variable, ring.goal)
    )

    def named(piece: Form, first: sp.Expr, last: sp.Expr) -> Form:
        source = closed(sp.Integral, source_of_piece(ring, piece), (x, ring.source(first), ring.source(last)))
        if isinstance(piece, Polynomial):
            return ring.letter(source, piece.rows, piece.columns, is_real=piece.is_real).times(
                sp.S(int(first != last))
            )
        if proper and piece.free_symbols <= {x} and piece.is_polynomial(x):
            return ask(sp.integrate, piece, (x, first, last))
        return ring.atom(source, REAL if is_real(piece) else COMPLEX) if first != last else sp.S.Zero

    if not proper and len(pieces) > 1:
        return named(form, low, high)
    zero = sp.S.Zero
    values = [
        named(p, zero, high) - named(p, zero, low) if proper else named(p, low, high) for _, p, _ in pieces
    ]
    return assembled(ring, form, [(a, value, b) for (a, _, b), value in zip(pieces, values, strict=True)])
