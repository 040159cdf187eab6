"""Put closed forms in the place of the sums, products and integrals of a term."""

from contextlib import suppress

from derivata.verify.judge.prove.closed_forms.integrals import closed_integral
from derivata.verify.judge.prove.closed_forms.sums import closed_sum, from_zero, written_out
from derivata.verify.judge.prove.regions.region import Region
from derivata.verify.judge.prove.rules.rewriting import simplified
from derivata.verify.judge.prove.terms.calls import OutOfScope, Term, bound, calls, head, heads, replaced

OPERATORS = ("Sum", "Product", "Integral")


def with_closed_forms(term: Term, at: Region) -> Term:
    """The same value. An operator with no known closed form stays."""
    if heads(term).isdisjoint(OPERATORS):
        return term
    term = simplified(term, at)
    changes = {}
    for binder in calls(term, *OPERATORS):
        with suppress(OutOfScope):
            changes[binder] = _closed(binder, at)
    return replaced(term, changes)


def _closed(binder: Term, at: Region) -> Term:
    if head(binder) == "Integral":
        return closed_integral(binder, at, with_closed_forms)
    low, high = binder.args[2:]
    if at.integer(low) and (terms := written_out(binder)) is not None:
        return with_closed_forms(terms, at)
    ordered = not low.is_infinite and (high.is_infinite or at.nonnegative(high - low + 1))
    if ordered and not heads(binder.args[0]).isdisjoint(OPERATORS):
        body, k, inside = from_zero(binder, at)
        binder = bound(head(binder), replaced(with_closed_forms(body, inside), {k: k - low}), k, low, high)
    return closed_sum(binder, at)
