"""Linear relations between hypergeometric functions whose parameters differ by integers.

Take the series with the least upper parameters and the greatest lower ones. Each of the others is a
polynomial in theta = z d/dz applied to it, since (a + k) / a raises a and (b - 1 + k) / (b - 1) lowers b.
Its differential equation reduces high powers of theta, and linear algebra does the rest.
"""

from collections.abc import Sequence
from itertools import permutations

import sympy as sp

from derivata.verify.judge.prove.regions.facts import Facts
from derivata.verify.judge.prove.terms.calls import ONE, ZERO, Term
from derivata.verify.judge.prove.terms.rational import Ring, coefficients, factors, null_vectors, whole_gap

_FURTHEST = 8
_THETA = sp.Symbol("theta of a series")


def shifts(call: Term, other: Term) -> tuple[list[int], list[int]] | None:
    """The integers to add to each upper and lower parameter of the other call to get this one."""
    found = []
    for own, others in zip(call.args[:2], other.args[:2], strict=True):
        if len(own.args) != len(others.args) or len(own.args) > 4 or call.args[2] != other.args[2]:
            return None
        options = (
            [whole_gap(x, y) for x, y in zip(order, others.args, strict=True)]
            for order in permutations(own.args)
        )
        whole = [[gap for gap in gaps if gap is not None] for gaps in options if None not in gaps]
        if not whole:
            return None
        found.append(min(whole, key=lambda gaps: sum(map(abs, gaps))))
    return (found[0], found[1]) if sum(map(abs, found[0] + found[1])) <= _FURTHEST else None


def in_terms_of(call: Term, known: Sequence[Term], at: Facts) -> Term | None:
    """The call as a combination of 1 and known calls that are contiguous to it, if it is one."""
    z = call.args[2]
    moves = [shifts(each, call) or ([], []) for each in (*known, call)]
    upper = [a + min(move[0][i] for move in moves) for i, a in enumerate(call.args[0].args)]
    lower = [b + max(move[1][i] for move in moves) for i, b in enumerate(call.args[1].args)]
    operators, divisors = [], []
    for ups, downs in moves:
        steps = [
            a + j
            for a, x, up in zip(upper, call.args[0].args, ups, strict=True)
            for j in range(whole_gap(x + up, a) or 0)
        ]
        steps += [
            b - 1 - j
            for b, x, down in zip(lower, call.args[1].args, downs, strict=True)
            for j in range(whole_gap(b, x + down) or 0)
        ]
        operators.append(sp.Mul(*(_THETA + step for step in steps)))
        divisors.append(sp.Mul(*steps))
    if any(each == 0 for each in divisors):
        return None
    columns = [*_equations(upper, lower, z, operators), (ZERO, ONE), *((each, ZERO) for each in operators)]
    ring = Ring([_THETA, *(part for column in columns for part in column)])
    scale = ring.one
    for part in (part for column in columns for part in column):
        scale *= ring.fraction(part)[1] / scale.gcd(ring.fraction(part)[1])
    cleared = [
        [ring.fraction(part)[0] * (scale / ring.fraction(part)[1]) for part in column] for column in columns
    ]
    layers = [ring.layers(operator, _THETA) for operator, _ in cleared]
    rows = [
        [each[k] if k < len(each) else 0 * scale for each in layers] for k in range(max(map(len, layers)))
    ]
    for vector in null_vectors([*rows, [constant for _, constant in cleared]]):
        if not vector[-1].is_zero():
            constant, *weights, last = (ring.term(entry) for entry in vector[-len(known) - 2 :])
            if all(at.may_divide(base) for base, _ in factors(last * divisors[-1])[1]):
                total = constant + sp.Add(
                    *(w * d * each for w, d, each in zip(weights, divisors, known, strict=False))
                )
                return -total / (last * divisors[-1])
    return None


def _equations(
    upper: list[Term], lower: list[Term], z: Term, operators: list[Term]
) -> list[tuple[Term, Term]]:
    """Pairs (operator, constant) for which operator(series) + constant = 0."""
    order = max(len(upper), len(lower) + 1)
    highest = max(len(coefficients(each, _THETA) or ()) for each in operators) - 1

    def equation(tops: list[Term], bottoms: list[Term], k: int) -> Term:
        below, above = sp.Mul(*(_THETA + b - 1 for b in bottoms)), sp.Mul(*(_THETA + a for a in tops))
        return _THETA**k * below - z * (_THETA + 1) ** k * above

    found = [(equation(upper, [ONE, *lower], k), ZERO) for k in range(highest - order + 2)]
    if ONE in upper:  # Then the equation has a first integral, of lower order.
        others = list(upper)
        others.remove(ONE)
        found.append((equation(others, lower, 0), -sp.Mul(*(b - 1 for b in lower))))
    return found
