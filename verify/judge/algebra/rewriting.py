"""Equations between matrices as rules that rewrite words, completed for a bounded number of steps.

Every rule follows from the equations, so a polynomial that reduces to zero is zero. The converse may fail.
"""

from collections.abc import Iterable, Iterator
from itertools import combinations

import sympy as sp

from derivata.verify.judge.algebra.geometric import geometric_sums
from derivata.verify.judge.algebra.matrix_rules import inverse
from derivata.verify.judge.algebra.ring import Ring
from derivata.verify.judge.algebra.words import Letter, Polynomial, Word, order
from derivata.verify.judge.trees import names
from derivata.verify.judge.work import spend
from derivata.verify.language import operators as op

_MOST_STEPS, _LONGEST = 60, 8


class Rewriting:
    def __init__(self, ring: Ring, equations: Iterable[Polynomial]) -> None:
        """`equations` are polynomials that are zero. Those that the letters satisfy by nature are added."""
        self.ring = ring
        self.rules: dict[Word, Polynomial] = {}
        self.numbers: list[sp.Expr] = []  # Scalars that are zero.
        given = [each for zero in equations for each in (zero, ring.transposed(zero), ring.adjoint(zero))]
        self._products = [
            word for atom, word in ring.details.items() if isinstance(word, tuple) and word[0].rows == 1
        ]
        self._pending, self._steps = given, 0
        self.complete(steps=_MOST_STEPS // 4)
        self._pending += _natural(self)

    def complete(self, target: Polynomial | None = None, steps: int = _MOST_STEPS) -> None:
        """Stop early once the target reduces to zero."""
        while self._pending and self._steps < steps:
            self._pending.sort(
                key=lambda zero: order(zero.leading) if zero.terms else (0, 0, []), reverse=True
            )
            if self._add(self.reduced(self._pending.pop())):
                self._steps += 1
                if target is not None and not self.reduced(target).terms:
                    return

    def _add(self, zero: Polynomial) -> bool:
        if not zero.terms:
            return False
        lead = zero.leading
        if not lead:
            self.numbers.append(zero.number)
        if not lead or len(lead) > _LONGEST or not self.ring.is_nonzero(zero.terms[lead]):
            return False
        zero = zero.times(1 / zero.terms[lead])
        for word in [word for word in self.rules if _find(lead, word) is not None]:
            self._pending.append(self._equation(word))
            del self.rules[word]
        self.rules[lead] = zero.monomial(lead) - zero
        self._pending += self._consequences(lead, zero)
        return True

    def _equation(self, word: Word) -> Polynomial:
        return self.rules[word].monomial(word) - self.rules[word]

    def _consequences(self, lead: Word, zero: Polynomial) -> Iterator[Polynomial]:
        """Multiples of the equation whose leading words run into a rule, an inverse or a number."""
        ring, word = self.ring, Polynomial.word
        mirrored = [image for each in self._products for image in ring.mirrored(each)]
        for other in (*self.rules, *self._products, *mirrored):
            spend(10)
            for shared in range(1, min(len(lead), len(other))):
                if len(lead) + len(other) - shared <= _LONGEST:
                    if lead[-shared:] == other[:shared]:
                        yield from self._overlap(
                            zero, other, word(*other[shared:]), word(*lead[:-shared]), True
                        )
                    if other[-shared:] == lead[:shared]:
                        yield from self._overlap(
                            zero, other, word(*other[:-shared]), word(*lead[shared:]), False
                        )
        if ring.is_invertible_word(lead[-1:]) and len(lead) > 1:
            yield ring.product(zero, inverse(ring, word(lead[-1])))
        if ring.is_invertible_word(lead[:1]) and len(lead) > 1:
            yield ring.product(inverse(ring, word(lead[0])), zero)

    def _overlap(
        self, zero: Polynomial, other: Word, theirs: Polynomial, ours: Polynomial, after: bool
    ) -> Iterator[Polynomial]:
        product = self.ring.product
        found = product(zero, theirs) if after else product(theirs, zero)
        if other in self.rules:
            found -= product(ours, self._equation(other)) if after else product(self._equation(other), ours)
        yield found

    def steps_from(self, word: Word) -> Iterator[Polynomial]:
        """What the word becomes by each rule that applies to it."""
        for lead, replacement in self.rules.items():
            spend(3)
            if (start := _find(lead, word)) is not None:
                before, after = word[:start], word[start + len(lead) :]
                outer = [[Polynomial.word(*part)] if part else [] for part in (before, after)]
                yield self.ring.product(*outer[0], replacement, *outer[1])

    def reduced(self, matrix: Polynomial) -> Polynomial:
        while True:
            steps = {word: step for word in matrix.terms if (step := next(self.steps_from(word), None))}
            if not steps:
                return matrix
            matrix = matrix.with_terms(
                (new, c * factor)
                for word, c in matrix.terms.items()
                for new, factor in (steps[word].terms.items() if word in steps else [(word, sp.S.One)])
            )

    def cleared(self, matrix: Polynomial, depth: int = 2) -> Iterator[Polynomial]:
        """The matrix and its multiples by what it inverts, all reduced. Each is zero just if it is."""
        yield (matrix := self.reduced(matrix))
        for end in (0, -1) if depth else ():
            for letter in dict.fromkeys(word[end] for word in matrix.terms if word):
                if isinstance(letter.source, op.Inverse) and len(letter.operands[0].terms) > 1:
                    factors = (letter.operands[0], matrix)[:: 1 if end == 0 else -1]
                    yield from self.cleared(self.ring.product(*factors), depth - 1)


def _find(part: Word, word: Word) -> int | None:
    return next((k for k in range(len(word) - len(part) + 1) if word[k : k + len(part)] == part), None)


def _natural(rewriting: Rewriting) -> Iterator[Polynomial]:
    ring = rewriting.ring
    yield from list(geometric_sums(ring))
    letters = [letter for letter in ring.letters.values() if names(letter.source).isdisjoint(ring.bound)]
    word = Polynomial.word
    for letter in letters:
        matrix, unit = word(letter), Polynomial.identity(letter.columns)
        if isinstance(letter.source, op.Inverse):
            yield ring.product(matrix, letter.operands[0]) - unit
            yield ring.product(letter.operands[0], matrix) - unit
        if "stochastic" in letter.structure:
            ones = [ring.matrix(op.Ones(size, 1)) for size in (letter.columns, letter.rows)]
            yield (zero := ring.product(matrix, ones[0]) - ones[1])
            yield ring.transposed(zero)
        if isinstance(letter.source, op.MatrixPower):
            yield from _powers(ring, letter, letter)
    for one, other in combinations(letters, 2):
        if one.rows == one.columns == other.rows == other.columns and _commute(rewriting, one, other):
            yield ring.product(word(one), word(other)) - ring.product(word(other), word(one))
            yield from _powers(ring, one, other)
            if all(isinstance(each.source, op.MatrixExp) for each in (one, other)):
                total = op.MatrixExp(ring.source(one.operands[0] + other.operands[0]))
                yield ring.product(word(one), word(other)) - ring.matrix(total)
    for letter in letters:
        if isinstance(letter.source, op.MatrixExp):
            yield ring.product(word(letter), word(letter)) - ring.matrix(
                op.MatrixExp(ring.source(letter.operands[0].times(sp.S(2))))
            )


def _is_function(letter: Letter) -> bool:
    return isinstance(letter.source, op.MatrixExp | op.MatrixPower)


def _commute(rewriting: Rewriting, one: Letter, other: Letter) -> bool:
    ring = rewriting.ring
    if "diagonal" in one.structure & other.structure:
        return True
    if not (_is_function(one) or _is_function(other)):
        return False
    a, b = (
        x.operands[0] if _is_function(x) or isinstance(x.source, op.Inverse) else Polynomial.word(x)
        for x in (one, other)
    )
    return not rewriting.reduced(ring.product(a, b) - ring.product(b, a)).terms


def _powers(ring: Ring, one: Letter, other: Letter) -> Iterator[Polynomial]:
    """A**j * A**k = A**(j + k), wherever both factors have values."""
    if isinstance(one.source, op.MatrixPower) and isinstance(other.source, op.MatrixPower):
        base = one.source.args[0]
        if base == other.source.args[0]:
            exponent = ring.source(ring.scalar(one.source.args[1]) + ring.scalar(other.source.args[1]))
            yield ring.product(Polynomial.word(one), Polynomial.word(other)) - ring.matrix(
                op.MatrixPower(base, exponent)
            )
