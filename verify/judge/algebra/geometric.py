"""The equation of a geometric sum, of numbers or of matrices: (1 - ratio)*sum telescopes."""

from collections.abc import Iterator

import sympy as sp

from derivata.verify.judge.algebra.ring import Ring
from derivata.verify.judge.algebra.scalars import tidy
from derivata.verify.judge.algebra.words import Polynomial
from derivata.verify.judge.prove.provers import holds
from derivata.verify.judge.trees import make, names, substitute
from derivata.verify.language import operators as op


def geometric_sums(ring: Ring) -> Iterator[Polynomial]:
    """Polynomials that are zero."""
    sums = {source: Polynomial.word(letter) for source, letter in ring.letters.items()}
    sums |= {source: Polynomial({(): atom}, sp.S.One, sp.S.One) for atom, source in ring.sources.items()}
    for source, whole in sums.items():
        if not isinstance(source, sp.Sum) or len(source.args) != 2 or names(source) & ring.bound:
            continue
        body, (index, low, high) = source.args
        if body.has(sp.Indexed, op.Entry, op.Apply, sp.Sum) or not low.is_nonnegative:
            continue
        k = sp.Dummy("k", integer=True, nonnegative=True)
        ring.bound.add(k)
        term, following = (ring.matrix(substitute(body, {index: each})) for each in (k, k + 1))
        ratio = _ratio(ring, term, following, k)
        if ratio is None or (high is sp.oo and not _contracts(ring, ratio)):
            continue
        if high is sp.oo or (high + 1).is_nonnegative:
            zero = whole - ring.product(ratio, whole) - ring.matrix(substitute(body, {index: low}))
            yield zero if high is sp.oo else zero + ring.matrix(substitute(body, {index: high + 1}))


def _ratio(ring: Ring, term: Polynomial, following: Polynomial, k: sp.Symbol) -> Polynomial | None:
    """What each term is multiplied by, on the left, to give the next."""
    if not (term.single and following.single):
        return None
    (word, factor), (longer, other) = term.single, following.single
    step, scale = longer[: len(longer) - len(word)], tidy(other / factor)
    if longer[len(step) :] != word or ring.depends(scale, k) or any(k in names(x.source) for x in step):
        return None
    return Polynomial({step: scale}, term.rows, term.rows) if ring.is_nonzero(sp.denom(scale)) else None


def _contracts(ring: Ring, ratio: Polynomial) -> bool:
    """Whether its powers tend to zero."""
    word, scale = next(iter(ratio.terms.items()))
    bounded = all("stochastic" in x.structure for x in word) or all("orthogonal" in x.structure for x in word)
    domains = {x: ring.domain(x) for x in scale.free_symbols}
    known = [x for x in ring.goal.hypotheses if isinstance(x, sp.Rel) and names(x) <= set(domains)]
    return bounded and holds(make(sp.Lt, sp.Abs(scale), sp.S.One), domains, known)
