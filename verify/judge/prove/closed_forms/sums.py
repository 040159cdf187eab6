"""Sums and products with limits that are numbers, symbols or infinite."""

from contextlib import suppress

import sympy as sp

from derivata.verify.judge.prove.closed_forms.fractions import note_denominators, require_defined
from derivata.verify.judge.prove.closed_forms.hypergeometric_terms import HypergeometricTerm, similar_parts
from derivata.verify.judge.prove.closed_forms.series import (
    forms_of,
    hypergeometric_sum,
    infinite_product,
    series,
)
from derivata.verify.judge.prove.closed_forms.telescoping import telescoper
from derivata.verify.judge.prove.regions.region import Region
from derivata.verify.judge.prove.regions.traits import is_defined
from derivata.verify.judge.prove.rules.rewriting import simplified, vanishes
from derivata.verify.judge.prove.terms.calls import (
    ONE,
    F,
    OutOfScope,
    Term,
    body_at,
    depends,
    head,
    power,
    replaced,
    split_by,
)
from derivata.verify.judge.prove.terms.conditions import Nonnegative
from derivata.verify.judge.prove.terms.rational import cancelled, factored, linear

_MOST_TERMS = 200


def written_out(binder: Term) -> Term | None:
    """A sum or product of a fixed, small number of terms."""
    low, high = binder.args[2:]
    if low.is_infinite or high.is_infinite or not (count := cancelled(high - low + 1)).is_Integer:
        return None
    if not 0 <= count <= _MOST_TERMS:
        return None
    return (sp.Add if head(binder) == "Sum" else sp.Mul)(*(body_at(binder, low + j) for j in range(count)))


def from_zero(binder: Term, at: Region) -> tuple[Term, sp.Symbol, Region]:
    """The body with an index that starts at 0, that index, and the region in which it takes its range."""
    low, high = binder.args[2:]
    k, line = at.with_variable("integer")
    bounds = [k] if high.is_infinite else [k, high - low - k]
    return body_at(binder, low + k), k, line.assuming(*map(Nonnegative, bounds))


def closed_sum(binder: Term, at: Region) -> Term:
    """Of a sum or a product."""
    low, high = binder.args[2:]
    if low is -sp.oo and high is not -sp.oo:
        index, turned = binder.args[1], body_at(binder, -binder.args[1])
        back = closed_sum(binder.func(turned, index, 1 if high is sp.oo else -high, sp.oo), at)
        if high is not sp.oo:
            return back
        forth = closed_sum(binder.func(*binder.args[:2], 0, sp.oo), at)
        return back + forth if head(binder) == "Sum" else back * forth
    if not at.integer(low) or not (high is sp.oo or at.integer(high)):
        raise OutOfScope("a limit is no integer")
    if (found := written_out(binder)) is not None:
        return found
    body, k, inside = from_zero(binder, at)
    if high is sp.oo:
        return (
            series(body, k, at, inside)
            if head(binder) == "Sum"
            else infinite_product(simplified(body, inside), k, at)
        )
    last = cancelled(high - low)
    if head(binder) == "Sum" and not depends(body, k):
        return body * (last + 1)
    if not at.decide(Nonnegative(last + 1)):
        raise OutOfScope("the limits may be reversed")
    if (found := _by_multiplication(head(binder), body, k, last + 1, at, inside)) is not None:
        return found
    if head(binder) == "Product":
        if depends(body, k):
            raise OutOfScope("the product is not known")
        return power(require_defined(body, at), last + 1)
    for form in forms_of(body, k, inside):
        with suppress(OutOfScope):
            return sp.Add(*(_of_part(part, k, last, at, inside) for part in similar_parts(form, k)))
    raise OutOfScope("the sum is not known")


def _by_multiplication(
    operator: str, body: Term, k: sp.Symbol, m: Term, at: Region, inside: Region
) -> Term | None:
    """The multiplication formulas, over the m points x + k / m."""
    weight, call = split_by(simplified(body, inside), k)
    line = (
        linear(call.args[-1], k)
        if head(call) and not any(depends(arg, k) for arg in call.args[:-1])
        else None
    )
    if line is None or not at.positive(m) or cancelled(line[0] * m) != 1:
        return None
    x, s, whole = line[1], call.args[0], call.func(*call.args[:-1], m * line[1])
    if head(call) == "bernoulli" and operator == "Sum" and at.natural(s):
        return weight * power(m, 1 - s) * whole
    formulas = {
        ("Sum", "zeta"): weight * power(m, s) * whole,
        ("Sum", "digamma"): weight * m * (whole - F.log(m)),
        ("Product", "gamma"): power(weight, m)
        * power(2 * sp.pi, (m - 1) / 2)
        * power(m, (1 - 2 * m * x) / 2)
        * whole,
    }
    return formulas.get((operator, head(call))) if at.regular(m * x) else None


def _of_part(part: Term, k: sp.Symbol, last: Term, at: Region, inside: Region) -> Term:
    with suppress(OutOfScope):
        if at.nonnegative(last):
            term = HypergeometricTerm(k, at).include(part)
            term.cancel_pairs()
            return hypergeometric_sum(term, at, last)
    found = telescoper(HypergeometricTerm(k, None).include(part).ratio(), [ONE], k)
    if found is None:
        raise OutOfScope("the sum does not telescope")
    primitive = factored(found[1] / found[0][0] * part)
    step = replaced(primitive, {k: k + 1}) - primitive
    if not is_defined(F.List(part, primitive, replaced(primitive, {k: k + 1})), inside):
        note_denominators(primitive, at)
        raise OutOfScope("a term may have no value")
    if not vanishes(step - part, inside):
        raise OutOfScope("a certificate fails")
    return require_defined(replaced(primitive, {k: last + 1}) - replaced(primitive, {k: 0}), at)
