"""Products of matrices and noise vectors, and what is left of one when its noise is paired off."""

from collections.abc import Iterator
from typing import NamedTuple

import sympy as sp

from derivata.verify.language import operators as op


class Factor(NamedTuple):
    matrix: sp.Expr
    transposed: bool = False
    noise: bool = False


Word = tuple[Factor, ...]


class Monomial(NamedTuple):
    """A number times the traces of some words, times one more word if it is a matrix."""

    coefficient: sp.Expr
    traces: tuple[Word, ...] = ()
    word: Word = ()


Place = tuple[int, int]  # Of a factor: its word, and its position there.


def pairings(places: list[Place]) -> Iterator[list[tuple[Place, Place]]]:
    if not places:
        yield []
    for partner in places[1:]:
        for rest in pairings([each for each in places[1:] if each != partner]):
            yield [(places[0], partner), *rest]


def contracted(words: list[Word], pairs: dict[tuple[Place, Place], Factor]) -> sp.Expr:
    """Follow the products around: into a noise vector and, through the covariance, out of its partner."""
    partners = {a: (b, link) for (a, b), link in pairs.items()}
    partners |= {b: (a, link._replace(transposed=not link.transposed)) for (a, b), link in pairs.items()}
    # A gap (w, i) lies before factor i of word w. The last word is open; the others close on themselves.
    unvisited = [(w, i) for w, word in enumerate(words) for i in range(len(word) + (w == len(words) - 1))]

    def follow(w: int, gap: int) -> Word:
        found: list[Factor] = []
        forward = True
        while True:
            gap = gap if w == len(words) - 1 else gap % len(words[w])
            if (w, gap) not in unvisited:
                return tuple(found)
            unvisited.remove((w, gap))
            if w == len(words) - 1 and gap == len(words[w]) and forward:
                return tuple(found)
            i = gap if forward else (gap - 1) % len(words[w])
            factor = words[w][i]
            if not factor.noise:
                found.append(factor._replace(transposed=factor.transposed == forward))
                gap += 1 if forward else -1
                continue
            (w, i), link = partners[w, i]
            by_index = factor.transposed != forward  # A column has its index on the left.
            found += [link] if by_index else []
            forward = words[w][i].transposed == by_index
            gap = i + forward

    word = follow(len(words) - 1, 0)
    traces = []
    while unvisited:
        traces.append(follow(*unvisited[0]))
    return sp.Mul(*(op.Trace(_matrix(each)) for each in traces if each), _matrix(word) if word else sp.S.One)


def _matrix(word: Word) -> sp.Expr:
    factors = [op.Transpose(each.matrix) if each.transposed else each.matrix for each in word]
    return op.MatrixProduct(*factors) if factors[1:] else factors[0]


def times(a: Monomial, b: Monomial) -> Monomial:
    return Monomial(a.coefficient * b.coefficient, a.traces + b.traces, a.word + b.word)


def transposed(word: Word) -> Word:
    return tuple(factor._replace(transposed=not factor.transposed) for factor in reversed(word))


def noise_in(monomial: Monomial) -> list[Factor]:
    return [factor for word in (*monomial.traces, monomial.word) for factor in word if factor.noise]
