"""The inequalities that define norms, inner products, definiteness and extreme eigenvalues.

Each function gives expressions that are not negative. All the matrices are real.
"""

from collections.abc import Iterator
from itertools import combinations, permutations

import sympy as sp

from derivata.verify.judge.algebra.invariants import determinant, norm, squared_norm
from derivata.verify.judge.algebra.ring import Ring
from derivata.verify.judge.algebra.scalars import tidy
from derivata.verify.judge.algebra.words import Polynomial, Word
from derivata.verify.language import operators as op

_MOST_VECTORS = 8


def inner(ring: Ring, one: Polynomial, other: Polynomial, *metric: Polynomial) -> sp.Expr:
    return tidy(ring.trace(ring.product(ring.transposed(one), *metric, other)))


def _of_kind(ring: Ring, atoms: list[sp.Symbol], *kinds: type) -> list[sp.Symbol]:
    return [atom for atom in atoms if isinstance(ring.sources[atom], kinds) and ring.details[atom]]


def _words(ring: Ring, atoms: list[sp.Symbol]) -> list[Word]:
    words = [ring.details[atom] for atom in _of_kind(ring, atoms, op.Trace)]
    return words + [each for word in words for each in ring.mirrored(word)]


def _distinct(ring: Ring, matrices: list[Polynomial]) -> list[Polynomial]:
    return list(
        {ring.source(matrix): matrix for matrix in matrices if matrix.terms and matrix.is_real}.values()
    )


def vectors(ring: Ring, atoms: list[sp.Symbol]) -> list[Polynomial]:
    """The ends of the words under traces: the things of which those are inner products."""
    words = _words(ring, atoms)
    ends = [
        Polynomial.word(*word[-length:])
        for length in (1, 2, 3)
        for word in words
        if len(word) >= length and word[-length].rows != 1
    ]
    units = [Polynomial.identity(word[0].rows) for word in words if len(word) == 1]
    return _distinct(ring, ends + units)[: 2 * _MOST_VECTORS]


def squares(ring: Ring, atoms: list[sp.Symbol], written: list[Polynomial]) -> Iterator[sp.Expr]:
    """Of the vectors that a goal writes: squares, and the Cauchy-Schwarz inequality between their norms."""
    written = _distinct(ring, written)[:_MOST_VECTORS]
    yield from (squared_norm(ring, vector) for vector in written)
    for one, other in combinations(written, 2):
        if (one.rows, one.columns) == (other.rows, other.columns):
            product = inner(ring, one, other)
            lengths = norm(ring, one, op.Norm, sp.S(2)) * norm(ring, other, op.Norm, sp.S(2))
            if lengths.free_symbols & set(ring.sources) <= set(atoms):
                yield from (lengths - product, lengths + product)
            elif product.free_symbols & set(ring.sources) <= set(atoms):
                yield squared_norm(ring, one) * squared_norm(ring, other) - product**2


def minors(ring: Ring, atoms: list[sp.Symbol], size: int, spare: int = 0) -> Iterator[sp.Expr]:
    """Gram determinants, under the identity and under each semidefinite middle of a word.

    The inner products that the atoms hold must link the vectors, but for `spare` links.
    """
    words, candidates = _words(ring, atoms), vectors(ring, atoms)
    middles = [word[k:-k] for word in words for k in (1, 2) if word[k:-k]] + [
        (x,) for word in words for x in word
    ]
    metrics = _distinct(
        ring, [Polynomial.word(*word) for word in dict.fromkeys(middles) if ring.word_definiteness(word)]
    )
    for metric in [[], *([each] for each in metrics)]:

        def is_known(one: Polynomial, other: Polynomial) -> bool:
            return inner(ring, one, other, *metric).free_symbols & set(ring.sources) <= set(atoms)  # noqa: B023

        basis = [x for x in candidates if all(m.rows == x.rows for m in metric) and is_known(x, x)]
        for group in combinations(basis[:_MOST_VECTORS], size):
            alike = len({(x.rows, x.columns) for x in group}) == 1
            if alike and sum(is_known(*pair) for pair in combinations(group, 2)) >= size - 1 - spare:
                yield sp.Matrix([[inner(ring, x, y, *metric) for x in group] for y in group]).det("laplace")


def definite_forms(ring: Ring, atoms: list[sp.Symbol]) -> Iterator[sp.Expr]:
    """A definite form is at least a positive multiple of the squared norm."""
    for word in _words(ring, atoms):
        half = len(word) // 2
        if word[0].rows == 1 and len(word) % 2 and word[half].definite == 2 and ring.word_definiteness(word):
            least = ring.scalar(op.SmallestEigenvalue(word[half].source))
            yield ring.trace_of(word) - least * squared_norm(ring, Polynomial.word(*word[half + 1 :]))


def spectra(ring: Ring, atoms: list[sp.Symbol], written: list[Polynomial]) -> Iterator[sp.Expr]:
    """Rayleigh quotients, and what operator norms bound."""
    columns = [x for x in _distinct(ring, [*vectors(ring, atoms), *written]) if x.columns == 1][
        :_MOST_VECTORS
    ]
    for atom in _of_kind(ring, atoms, op.SmallestEigenvalue, op.LargestEigenvalue):
        matrix, way = ring.details[atom], 1 if isinstance(ring.sources[atom], op.LargestEigenvalue) else -1
        yield way * (matrix.rows * atom - ring.trace(matrix))
        if way > 0 and ring.definiteness(matrix):
            yield ring.trace(matrix) - atom
        for x in (x for x in columns if x.rows == matrix.rows):
            yield way * (atom * squared_norm(ring, x) - inner(ring, x, x, matrix))
    for atom in _of_kind(ring, atoms, op.OperatorNorm):
        if ring.sources[atom].args[1] == 2:
            for matrix in (ring.details[atom], ring.transposed(ring.details[atom])):
                yield squared_norm(ring, matrix) - atom**2
                for x in (x for x in columns if x.rows == matrix.columns):
                    yield atom**2 * squared_norm(ring, x) - squared_norm(ring, ring.product(matrix, x))
                    if matrix.rows == matrix.columns:
                        yield from (
                            atom * squared_norm(ring, x) + way * inner(ring, x, x, matrix) for way in (1, -1)
                        )


def norms(ring: Ring, atoms: list[sp.Symbol]) -> Iterator[sp.Expr]:
    """The triangle inequality, products, Hoelder's inequality, and comparisons between norms."""
    found = [
        (x, type(ring.sources[x]), ring.sources[x].args[1], ring.details[x])
        for x in _of_kind(ring, atoms, op.Norm, op.OperatorNorm)
    ]
    for atom, kind, power, matrix in found:
        if len(matrix.terms) > 1:
            yield (
                sp.Add(*(norm(ring, matrix.with_terms([term]), kind, power) for term in matrix.terms.items()))
                - atom
            )
        for word in matrix.terms:
            yield from _products(ring, word, kind, power)
        if kind is op.Norm:
            size = matrix.rows * matrix.columns
            one, two, top = (norm(ring, matrix, kind, each) for each in (sp.S.One, sp.S(2), sp.oo))
            if power != 2 and (power == 1 or power is sp.oo):
                yield from (
                    one - two,
                    two - top,
                    size * two**2 - one**2,
                    size * top**2 - two**2,
                    size * top - one,
                    one * top - two**2,
                )
    for (whole, *norm_type, p), (one, *first, q), (other, *second, r) in permutations(found[:6], 3):
        if norm_type == first == second and one.name < other.name and (shares := _combination(p, q, r)):
            yield sp.Abs(shares[0]) * one + sp.Abs(shares[1]) * other - whole
    for (one, kind, p, x), (other, other_kind, q, y) in permutations(found, 2):
        if (
            kind is other_kind is op.Norm
            and (x.rows, x.columns) == (y.rows, y.columns)
            and tidy(1 / p + 1 / q) == 1
        ):
            yield from (one * other + way * inner(ring, x, y) for way in (1, -1))
        if (
            kind is op.OperatorNorm
            and p == q
            and x.columns == y.rows
            and (other_kind is kind or y.columns == 1 or p == 2)
        ):
            yield one * other - norm(ring, ring.product(x, y), other_kind, p)


def _products(ring: Ring, word: Word, kind: type, power: sp.Expr) -> Iterator[sp.Expr]:
    induced = power in (1, 2, sp.oo) and (
        kind is op.OperatorNorm or power == 2 or (word and word[-1].columns == 1)
    )
    for letter in word:
        if "stochastic" in letter.structure and power is sp.oo:
            yield 1 - norm(ring, Polynomial.word(letter), op.OperatorNorm, power)
    if len(word) > 1 and induced:
        first, rest = Polynomial.word(word[0]), Polynomial.word(*word[1:])
        bound = norm(ring, first, op.OperatorNorm, power)
        yield bound * norm(ring, rest, kind, power) - norm(ring, Polynomial.word(*word), kind, power)
        if power == 2:
            yield norm(ring, first, op.Norm, power) - bound
        yield from _products(ring, word[1:], kind, power)


def _combination(whole: Polynomial, one: Polynomial, other: Polynomial) -> tuple[sp.Expr, sp.Expr] | None:
    """a and b, free of denominators, such that whole = a*one + b*other."""
    if len({(x.rows, x.columns) for x in (whole, one, other)}) > 1:
        return None
    rows = [
        [x.terms.get(word, sp.S.Zero) for x in (one, other, whole)] for word in {**one.terms, **other.terms}
    ]
    for (a, b, c), (d, e, f) in combinations(rows, 2):
        if (scale := tidy(a * e - b * d)) != 0:
            shares = tidy((c * e - b * f) / scale), tidy((a * f - c * d) / scale)
            exact = not (whole - one.times(shares[0]) - other.times(shares[1])).terms
            return shares if exact and all(sp.denom(share).is_Number for share in shares) else None
    return None


def determinants_and_ranks(ring: Ring, atoms: list[sp.Symbol], has_logarithms: bool) -> Iterator[sp.Expr]:
    for word in _words(ring, atoms) if has_logarithms else ():
        # The eigenvalues of a product of two definite matrices are positive, and log(t) <= t - 1.
        if word[0].rows != 1 and len(word) <= 2 and all(letter.definite == 2 for letter in word):
            matrix = Polynomial.word(*word)
            yield ring.trace(matrix) - matrix.rows - sp.expand_log(sp.log(determinant(ring, matrix)))
    for atom in _of_kind(ring, atoms, op.Rank):
        matrix = ring.details[atom]
        yield from (matrix.rows - atom, matrix.columns - atom)
        if len(matrix.terms) > 1:
            yield sp.Add(*(_rank(ring, matrix.monomial(word)) for word in matrix.terms)) - atom
        for word in matrix.terms:
            for cut in range(1, len(word)):
                pieces = [_rank(ring, Polynomial.word(*part)) for part in (word[:cut], word[cut:], word)]
                yield from (pieces[0] - pieces[2], pieces[1] - pieces[2], word[cut].rows - pieces[2])
                yield pieces[2] + word[cut].rows - pieces[0] - pieces[1]


def _rank(ring: Ring, matrix: Polynomial) -> sp.Expr:
    return ring.scalar(op.Rank(ring.source(matrix)))


def identities(ring: Ring, atoms: list[sp.Symbol]) -> Iterator[sp.Expr]:
    """Unlike the other functions here, it gives expressions that are zero."""
    for atom in _of_kind(ring, atoms, op.Norm):
        if ring.sources[atom].args[1] == 2:
            yield atom**2 - squared_norm(ring, ring.details[atom])
    for atom in _of_kind(ring, atoms, op.Determinant):
        matrix = ring.details[atom]
        if matrix.single and matrix.is_real and all("orthogonal" in x.structure for x in matrix.leading):
            yield atom**2 - 1
