"""Normal forms of determinants, norms, ranks and extreme eigenvalues."""

import sympy as sp

from derivata.derivations.domain import NONNEGATIVE, integers
from derivata.verify.judge.algebra.matrix_rules import inverse, raised, square_pieces
from derivata.verify.judge.algebra.ring import Ring, Rule, sign_domain
from derivata.verify.judge.algebra.scalars import Stuck, is_real, key, tidy
from derivata.verify.judge.algebra.words import Letter, Polynomial, Word, order, source_of_word
from derivata.verify.judge.trees import make
from derivata.verify.language import operators as op

_MOST_ROTATIONS = 12


def determinant(ring: Ring, matrix: Polynomial) -> sp.Expr:
    if matrix.rows == 1 or not matrix.terms:
        return matrix.number
    if single := matrix.single:
        word, factor = single
        pieces = (_of_piece(ring, piece) for piece in square_pieces(word))
        return raised(ring, factor, matrix.rows) * sp.Mul(*pieces)
    definite = ring.definiteness(matrix)
    # det(M + R) = det(M) det(I + inv(M) R), for the first term M that is invertible.
    for word in sorted(matrix.terms, key=order):
        term = matrix.monomial(word).times(matrix.terms[word])
        if ring.is_invertible(term):
            rest = ring.product(inverse(ring, term), matrix - term)
            signed = definite if ring.definiteness(term) == 2 else 0
            return determinant(ring, term) * _identity_plus(ring, rest, signed)
    for end, others in ((0, slice(1, None)), (-1, slice(-1))):
        ends = {word[end] if word else None for word in matrix.terms}
        if len(ends) == 1 and (letter := ends.pop()) and letter.rows == letter.columns:
            inner = matrix.with_terms((word[others], c) for word, c in matrix.terms.items())
            return _of_piece(ring, (letter,)) * determinant(ring, inner)
    return _atom(ring, [matrix, ring.transposed(matrix)], definite)


def _identity_plus(ring: Ring, rest: Polynomial, definite: int) -> sp.Expr:
    """det(I + UV) = det(I + VU), so a factor that begins every term may move to the end."""
    found = {ring.source(rest): rest}
    pending = [rest]
    while pending and len(found) < _MOST_ROTATIONS:
        current = pending.pop()
        if current.rows == 1:
            return 1 + current.number
        others = [ring.transposed(current)]
        firsts = {word[:1] for word in current.terms}
        if len(firsts) == 1 and (first := firsts.pop()):
            tail = Polynomial(
                {word[1:]: c for word, c in current.terms.items()}, first[0].columns, current.columns
            )
            others.append(ring.product(tail, Polynomial.word(*first)))
        for other in others:
            if found.setdefault(ring.source(other), other) is other:
                pending.append(other)
    return _atom(ring, [each + Polynomial.identity(each.rows) for each in found.values()], definite)


def _atom(ring: Ring, equals: list[Polynomial], definite: int) -> sp.Expr:
    """For matrices that all have one determinant."""
    best = min(equals, key=lambda each: (max(map(len, each.terms), default=0), key(ring.source(each))))
    if best.rows == 1 or (best.single and not best.single[0]) or not best.terms:
        return raised(ring, best.number, best.rows)
    definite = max(definite, *map(ring.definiteness, equals))
    found = ring.atom(op.Determinant(ring.source(best)), sign_domain(definite, best.is_real), best)
    if any(map(ring.is_invertible, equals)):
        ring.nonzero.add(found)
    return found


def _of_piece(ring: Ring, word: Word) -> sp.Expr:
    source, matrix = source_of_word(word), Polynomial.word(*word)
    operands = word[0].operands
    if isinstance(source, op.Inverse):
        return 1 / determinant(ring, operands[0])
    if isinstance(source, op.MatrixExp):
        return sp.exp(ring.trace(operands[0]))
    if isinstance(source, op.MatrixPower):
        return raised(ring, determinant(ring, operands[0]), ring.scalar(source.args[1]))
    if isinstance(source, op.Kronecker) and all(each.rows == each.columns for each in operands):
        one, other = operands
        return raised(ring, determinant(ring, one), other.rows) * raised(
            ring, determinant(ring, other), one.rows
        )
    if len(word) == 1 and "diagonal" in word[0].structure:
        i = sp.Dummy("i", integer=True)
        entry = (
            op.Entry(source.args[0], i, 1)
            if isinstance(source, op.DiagonalMatrix)
            else op.Entry(source, i, i)
        )
        return ring.scalar(make(sp.Product, entry, sp.Tuple(i, 1, matrix.rows)))
    if any(letter.columns == 1 for letter in word) and (matrix.rows - 1).is_positive:
        return sp.S.Zero
    return _atom(ring, [matrix, ring.transposed(matrix)], 0)


def squared_norm(ring: Ring, matrix: Polynomial) -> sp.Expr:
    return tidy(ring.trace(ring.product(ring.adjoint(matrix), matrix)))


def is_unitary(letter: Letter) -> bool:
    return "orthogonal" in letter.structure and letter.rows == letter.columns


def _unit(matrix: Polynomial) -> tuple[sp.Expr, Polynomial]:
    """A factor, and the rest: the same for all multiples of a word, or rational multiples of a sum."""
    lead = matrix.terms[matrix.leading]
    factor = (
        lead if matrix.single else lead.as_content_primitive()[0] * (-1) ** lead.could_extract_minus_sign()
    )
    return factor, matrix.monomial(matrix.leading) if matrix.single else matrix.times(1 / factor)


def norm(ring: Ring, matrix: Polynomial, kind: type, power: sp.Expr) -> sp.Expr:
    if not matrix.terms or (matrix.rows, matrix.columns) == (1, 1):
        return sp.Abs(matrix.number)
    if not (power is sp.oo or (power - 1).is_nonnegative):
        raise Stuck("the order of a norm is not known to be at least 1")
    if kind is op.OperatorNorm and matrix.columns == 1:
        kind = op.Norm
    factor, unit = _unit(matrix)
    if power == 2 and unit.single:
        word = unit.leading
        while word and is_unitary(word[0]):
            word = word[1:]
        while word and is_unitary(word[-1]):
            word = word[:-1]
        unit = unit.monomial(word)
    if kind is op.OperatorNorm and unit.terms == {(): 1}:
        return sp.Abs(factor)
    if power == 2 and unit.single:
        unit = min(unit, ring.transposed(unit), key=lambda each: (each.rows == 1, key(ring.source(each))))
    return sp.Abs(factor) * ring.atom(kind(ring.source(unit), power), NONNEGATIVE, unit)


def _eigenvalue(ring: Ring, expr: sp.Expr) -> sp.Expr:
    matrix = ring.matrix(expr.args[0])
    rest, kind = matrix - matrix.monomial(()).times(matrix.number), type(expr)
    if not rest.terms:
        return matrix.number
    if not is_real(matrix.number):
        raise Stuck("a shift is not known to be real")
    factor, unit = _unit(rest)
    if factor.is_negative:
        kind = op.LargestEigenvalue if kind is op.SmallestEigenvalue else op.SmallestEigenvalue
    elif not factor.is_positive:
        factor, unit = sp.S.One, rest
    atom = ring.atom(kind(ring.source(unit)), sign_domain(ring.definiteness(unit), True), unit)
    return matrix.number + factor * atom


def _rank(ring: Ring, matrix: Polynomial) -> sp.Expr:
    if not matrix.terms or (matrix.rows == matrix.columns and ring.is_invertible(matrix)):
        return matrix.rows if matrix.terms else sp.S.Zero
    if (single := matrix.single) and single[0] and ring.is_nonzero(single[1]):
        word = single[0]
        while len(word) > 1 and (ring.is_invertible_word(word[:1]) or ring.is_invertible_word(word[-1:])):
            word = word[1:] if ring.is_invertible_word(word[:1]) else word[:-1]
        half = len(word) // 2
        if len(word) == 2 * half and ring.adjoint(Polynomial.word(*word[half:])).terms == {word[:half]: 1}:
            return _rank(ring, Polynomial.word(*word[half:]))
        matrix = Polynomial.word(*word)
    best = min(matrix, ring.transposed(matrix), key=lambda each: key(ring.source(each)))
    return ring.atom(op.Rank(ring.source(best)), integers(0), best)


def _norm(ring: Ring, expr: sp.Expr) -> sp.Expr:
    power = expr.args[1] if expr.args[1] is sp.oo else ring.scalar(expr.args[1])
    return norm(ring, ring.matrix(expr.args[0]), type(expr), power)


INVARIANT_RULES: dict[type, Rule] = {
    op.Determinant: lambda ring, expr: determinant(ring, ring.matrix(expr.args[0])),
    op.Norm: _norm,
    op.OperatorNorm: _norm,
    op.SmallestEigenvalue: _eigenvalue,
    op.LargestEigenvalue: _eigenvalue,
    op.Rank: lambda ring, expr: _rank(ring, ring.matrix(expr.args[0])),
}
