"""Normal forms of transposes, inverses, powers, exponentials, traces and entries."""

from collections.abc import Callable
from functools import reduce
from itertools import pairwise
from operator import add

import sympy as sp

from derivata.derivations.domain import COMPLEX, NONNEGATIVE, POSITIVE, REAL
from derivata.verify.judge.algebra.ring import Form, OfLetter, Ring, Rule, sign_domain
from derivata.verify.judge.algebra.scalars import Stuck, ask, finite, is_real, key, tidy
from derivata.verify.judge.algebra.words import Letter, Polynomial, Word, order, source_of_word
from derivata.verify.judge.trees import make, substitute, with_arguments
from derivata.verify.language import operators as op
from derivata.verify.language.sorts import MatrixSort

_HIGHEST_POWER = 12
_SYMMETRIC, _HERMITIAN = (
    {"symmetric", "diagonal"},
    {"hermitian", "positive definite", "positive semidefinite"},
)
_LINEAR = (sp.Sum, sp.Integral)


class InverseIfAny(op.MatrixValued):
    """An inverse that a rule has brought in. It has a normal form only if it is known to exist."""


def declared(ring: Ring, source: sp.Expr, sort: MatrixSort) -> Polynomial:
    """A matrix of which only its sort is known."""
    structure, is_real = set(sort.structure), sort.entries.kind != "complex"
    definite = 2 if "positive definite" in structure else int("positive semidefinite" in structure)
    if structure & _HERMITIAN or (is_real and structure & _SYMMETRIC):
        structure |= {"hermitian", "symmetric"} if is_real else {"hermitian"}
    if "diagonal" in structure and is_real and sort.entries.low >= 0:
        definite = max(definite, 2 if sort.entries.assumptions().get("positive") else 1)
    size = ring.size(sort.rows), ring.size(sort.columns)
    return ring.letter(source, *size, is_real=is_real, structure=frozenset(structure), definite=definite)


def _of_letter(ring: Ring, expr: OfLetter) -> Form:
    kind, source = type(expr.args[0]), expr.args[0].args[0]
    if kind is op.Trace:
        return _trace_of_word(ring, ring.word_of(source))
    letter, turning = ring.letters[source], kind is op.Transpose
    if (letter.structure & _SYMMETRIC) if turning else letter.is_real:
        return Polynomial.word(letter)
    if isinstance(source, kind):
        return ring.matrix(source.args[0])
    if not turning and "hermitian" in letter.structure:
        return ring.transposed(Polynomial.word(letter))
    if isinstance(source, op.Transpose):
        return ring.transposed(ring.conjugated(ring.matrix(source.args[0])))
    if isinstance(source, op.Ones):
        return ring.matrix(op.Ones(*source.args[::-1]))
    if isinstance(source, op.Inverse | op.MatrixExp | op.MatrixPower | op.Kronecker | sp.Sum):
        count = 2 if isinstance(source, op.Kronecker) else 1
        inner = [make(kind, part) for part in source.args[:count]]
        return ring.matrix(with_arguments(source, [*inner, *source.args[count:]]))
    size = (letter.columns, letter.rows) if turning else (letter.rows, letter.columns)
    structure = letter.structure - {"stochastic", "simplex"}
    found = ring.letter(
        expr.args[0], *size, is_real=letter.is_real, structure=structure, definite=letter.definite
    )
    if source in ring.invertible:
        ring.invertible.add(expr.args[0])
    return found


def _inside(operator: sp.Expr, around: Callable[[sp.Expr], sp.Expr]) -> sp.Expr:
    """A linear map of a sum, as the sum of the map of its terms."""
    fresh = {span[0]: sp.Dummy("i", **span[0].assumptions0) for span in operator.args[1:]}
    body, *spans = substitute(operator, fresh).args
    return with_arguments(operator, [around(body), *spans])


def _trace_of_word(ring: Ring, word: Word) -> sp.Expr:
    for place, letter in enumerate(word):
        if isinstance(letter.source, _LINEAR):
            rest = [each.source for each in word[place + 1 :] + word[:place]]
            return ring.scalar(_inside(letter.source, lambda body: op.Trace(op.MatrixProduct(body, *rest))))  # noqa: B023
    if len(word) == 1 and isinstance(word[0].source, op.Kronecker):
        one, other = word[0].operands
        if one.rows == one.columns and other.rows == other.columns:
            return ring.trace(one) * ring.trace(other)
    narrow = [place for place, letter in enumerate(word) if letter.rows == 1]
    if narrow and narrow[0]:
        turned = word[narrow[0] :] + word[: narrow[0]]
        return ring.product(*(Polynomial.word(letter) for letter in turned)).number
    if not narrow and len(word) > 1:
        closed = ring.product(Polynomial.word(*word[1:]), Polynomial.word(word[0]))
        if closed.terms != {word[1:] + word[:1]: 1}:
            return ring.trace(closed)
    if [type(letter.source) for letter in word] == [op.Ones, op.Ones] and narrow:
        return word[0].columns
    variants = [turned for each in (word, *ring.mirrored(word)) for turned in _rotations(each)]
    best = min(variants, key=order)
    is_real = any(image in variants for image in ring.mirrored(word, sp.conjugate))
    definite = max(map(ring.word_definiteness, variants))
    # The trace of a product of two semidefinite matrices is not negative.
    splits = ((each[:cut], each[cut:]) for each in variants for cut in range(1, len(word)) if not narrow)
    grades = (
        min(map(ring.word_definiteness, pair)) for pair in splits if pair[0][0].rows == pair[0][-1].columns
    )
    definite = max(definite, *grades, 0)
    if narrow and len(word) == 2 and {"simplex"} <= word[1].structure and isinstance(word[0].source, op.Ones):
        return sp.S.One
    return ring.atom(op.Trace(source_of_word(best)), sign_domain(definite, is_real), best)


def _rotations(word: Word) -> list[Word]:
    return [word] if word[0].rows == 1 else [word[k:] + word[:k] for k in range(len(word))]


def inverse(ring: Ring, matrix: Polynomial) -> Polynomial:
    """It is taken to exist."""
    if not matrix.terms:
        raise Stuck("the inverse of zero")
    if single := matrix.single:
        word, factor = single
        pieces = [_inverse_of_piece(ring, piece) for piece in reversed(square_pieces(word))]
        return ring.product(Polynomial.identity(matrix.rows), *pieces).times(1 / factor)
    # Multiples of one matrix share a letter.
    lowest = matrix.terms[min(matrix.terms, key=order)]
    scale = (
        lowest
        if lowest.is_zero is False
        else sp.S.NegativeOne
        if lowest.could_extract_minus_sign()
        else sp.S.One
    )
    return _function_of(ring, op.Inverse, matrix.times(1 / scale)).times(1 / scale)


def square_pieces(word: Word) -> list[Word]:
    """A square word, cut wherever both parts are square."""
    cuts = [0, *(k + 1 for k, letter in enumerate(word) if letter.columns == word[0].rows)]
    return [word[start:end] for start, end in pairwise(cuts)]


def _inverse_of_piece(ring: Ring, word: Word) -> Polynomial:
    source, matrix = word[0].source, Polynomial.word(*word)
    if len(word) == 1:
        if isinstance(source, op.Inverse):
            return word[0].operands[0]
        if isinstance(source, op.MatrixExp):
            return _exponential(ring, word[0].operands[0].times(sp.S.NegativeOne))
        if isinstance(source, op.Kronecker) and all(each.rows == each.columns for each in word[0].operands):
            return ring.matrix(op.Kronecker(*map(op.Inverse, source.args)))
        if "orthogonal" in word[0].structure:
            return ring.adjoint(matrix)
    return _function_of(ring, op.Inverse, matrix)


def _function_of(ring: Ring, kind: type, matrix: Polynomial, *exponent: sp.Expr) -> Polynomial:
    source = kind(ring.source(matrix), *map(ring.source, exponent))
    if source in ring.letters:
        return Polynomial.word(ring.letters[source])
    diagonal = all("diagonal" in letter.structure for word in matrix.terms for letter in word)
    definite = ring.definiteness(matrix)
    if kind is op.MatrixExp:
        definite = 2 * (not (matrix - ring.adjoint(matrix)).terms)
    facts = {"is_real": matrix.is_real, "definite": 2 if definite and kind is op.Inverse else definite}
    structure = frozenset({"diagonal"} if diagonal else ())
    return ring.letter(source, matrix.rows, matrix.rows, structure=structure, operands=(matrix,), **facts)


def _inverse_if_any(ring: Ring, expr: InverseIfAny) -> Polynomial:
    if not ring.is_invertible(matrix := ring.matrix(expr.args[0])):
        raise Stuck("a matrix is not known to be invertible")
    return inverse(ring, matrix)


def _exponential(ring: Ring, matrix: Polynomial) -> Polynomial:
    rest = matrix - matrix.monomial(()).times(matrix.number)
    found = _function_of(ring, op.MatrixExp, rest) if rest.terms else Polynomial.identity(matrix.rows)
    return found.times(sp.exp(matrix.number))


def spare_factors(ring: Ring, exponent: sp.Expr) -> int:
    """How many factors can be taken out of a power, so that x**(n + 1) and x*x**n have one form."""
    least = ring.least(exponent)
    return next((k for k in range(_HIGHEST_POWER, 0, -1) if (least - k).is_nonnegative), 0)


def raised(ring: Ring, number: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    """A power of a number. If that may be zero, only factors that are surely there are taken out."""
    if exponent.is_Number or number.is_zero is False:
        return finite(ask(sp.Pow, number, exponent))
    exponent = tidy(exponent)
    is_count = exponent.is_integer and ring.least(exponent).is_nonnegative
    if is_count and number.is_Mul:
        return sp.Mul(*(raised(ring, factor, exponent) for factor in number.args))
    spare = spare_factors(ring, exponent) if is_count else 0
    source = make(sp.Pow, ring.source(number), ring.source(exponent - spare))
    domain = REAL if is_real(number**exponent) else COMPLEX
    return number**spare * ring.atom(
        source, NONNEGATIVE if domain == REAL and number.is_nonnegative else domain
    )


def _power(ring: Ring, expr: op.MatrixPower) -> Polynomial:
    base, exponent = ring.matrix(expr.args[0]), tidy(ring.scalar(expr.args[1]))
    one = Polynomial.identity(base.rows)
    if exponent.is_Integer and abs(exponent) <= _HIGHEST_POWER:
        return ring.product(one, *[base if exponent > 0 else inverse(ring, base)] * abs(int(exponent)))
    if not exponent.is_integer:
        if not is_real(exponent) or ring.definiteness(base) < (1 if exponent.is_positive else 2):
            raise Stuck("a power is not known to have a value")
        return _function_of(ring, op.MatrixPower, base, exponent)
    if not ring.least(exponent).is_nonnegative:
        return _function_of(ring, op.MatrixPower, base, exponent)
    if (single := base.single) and (single[1] != 1 or not single[0]):
        scale = raised(ring, single[1], exponent)
        rest = op.MatrixPower(ring.source(base.monomial(single[0])), expr.args[1])
        return (ring.matrix(rest) if single[0] else one).times(scale)
    spare = spare_factors(ring, exponent)
    return ring.product(*[base] * spare, _function_of(ring, op.MatrixPower, base, exponent - spare))


def _kronecker(ring: Ring, expr: op.Kronecker) -> Polynomial:
    one, other = map(ring.matrix, expr.args)
    size = tidy(one.rows * other.rows), tidy(one.columns * other.columns)
    found = [Polynomial({}, *size)]
    for left, a in one.terms.items():
        for right, b in other.terms.items():
            pair = one.monomial(left), other.monomial(right)
            if not (left or right):
                letter = Polynomial.identity(size[0])
            elif 1 in (tidy(one.rows * one.columns), tidy(other.rows * other.columns)):
                letter = pair[0] if left else pair[1]
            else:
                source, is_real = op.Kronecker(*map(ring.source, pair)), all(each.is_real for each in pair)
                letter = ring.letter(source, *size, is_real=is_real, operands=pair)
            found.append(letter.times(a * b))
    return reduce(add, found)


def _opaque(ring: Ring, expr: sp.Expr) -> Polynomial:
    """An operator that only the rules for entries take apart."""
    operands = [ring.matrix(part) for part in expr.args]
    sources = [ring.source(operand) for operand in operands]
    source = with_arguments(expr, sorted(sources, key=key) if isinstance(expr, op.Hadamard) else sources)
    structure = frozenset({"diagonal"} if isinstance(expr, op.DiagonalMatrix) else ())
    return ring.letter(
        source, *ring.dimensions(expr), is_real=all(x.is_real for x in operands), structure=structure
    )


def _ones(ring: Ring, expr: op.Ones) -> Polynomial:
    rows, columns = map(ring.size, expr.args)
    column, row = (
        ring.letter(op.Ones(*size), *size) if size != (1, 1) else Polynomial.identity(sp.S.One)
        for size in ((rows, sp.S.One), (sp.S.One, columns))
    )
    return ring.product(column, row)


def _entry(ring: Ring, expr: op.Entry) -> sp.Expr:
    matrix, (i, j) = ring.matrix(expr.args[0]), map(ring.size, expr.args[1:])
    return sp.Add(*(c * _entry_of_word(ring, word, i, j) for word, c in matrix.terms.items()))


def _entry_of_word(ring: Ring, word: Word, i: sp.Expr, j: sp.Expr) -> sp.Expr:
    if not word:
        return sp.KroneckerDelta(i, j)
    source = source_of_word(word)
    if len(word) > 1:
        return ring.atom(op.Entry(source, i, j), REAL if Polynomial.word(*word).is_real else COMPLEX)
    letter: Letter = word[0]
    if isinstance(source, op.Ones):
        return sp.S.One
    if isinstance(source, op.Transpose):
        return ring.scalar(op.Entry(source.args[0], j, i))
    if isinstance(source, op.Inverse) and isinstance(source.args[0], op.Transpose):
        return ring.scalar(op.Entry(op.Inverse(source.args[0].args[0]), j, i))
    if isinstance(source, _LINEAR):
        return ring.scalar(_inside(source, lambda body: op.Entry(body, i, j)))
    if "diagonal" in letter.structure and i != j:
        return sp.KroneckerDelta(i, j) * _entry_of_word(ring, word, *[min(i, j, key=key)] * 2)
    if "symmetric" in letter.structure:
        i, j = sorted((i, j), key=key)
    sort = ring.goal.sorts.get(sp.Symbol(source.base.name) if isinstance(source, sp.Indexed) else source)
    domain = getattr(getattr(sort, "terms", sort), "entries", REAL if letter.is_real else COMPLEX)
    if "simplex" in letter.structure or (i == j and letter.definite == 2):
        domain = POSITIVE
    elif "stochastic" in letter.structure or (i == j and letter.definite):
        domain = NONNEGATIVE
    return ring.atom(op.Entry(source, i, j), domain, letter)


MATRIX_RULES: dict[type, Rule] = {
    OfLetter: _of_letter,
    op.MatrixProduct: lambda ring, expr: ring.product(*map(ring.matrix, expr.args)),
    op.Transpose: lambda ring, expr: ring.transposed(ring.matrix(expr.args[0])),
    op.Inverse: lambda ring, expr: inverse(ring, ring.matrix(expr.args[0])),
    InverseIfAny: _inverse_if_any,
    op.MatrixPower: _power,
    op.MatrixExp: lambda ring, expr: _exponential(ring, ring.matrix(expr.args[0])),
    op.Identity: lambda ring, expr: Polynomial.identity(ring.size(expr.args[0])),
    op.Zeros: lambda ring, expr: Polynomial({}, *map(ring.size, expr.args)),
    op.Ones: _ones,
    op.Kronecker: _kronecker,
    op.Hadamard: _opaque,
    op.DiagonalMatrix: _opaque,
    op.DiagonalOf: _opaque,
    op.Trace: lambda ring, expr: ring.trace(ring.matrix(expr.args[0])),
    op.Entry: _entry,
}
