"""The last resort for a limit: follow the function and extrapolate. The result is an estimate."""

from functools import partial, reduce
from itertools import pairwise

import sympy as sp
from flint import acb, arb, ctx

from derivata.verify.judge.asymptotics.question import Path, Question
from derivata.verify.judge.enclose import NoValue, Unsupported
from derivata.verify.judge.enclose.values import is_real, log2
from derivata.verify.judge.evaluation import evaluate
from derivata.verify.judge.search.points import Point
from derivata.verify.judge.work import spend

# Samples say nothing of the values of these between them.
_IRREGULAR = {"floor", "ceiling", "frac", "Mod", "Rem", "gcd", "lcm", "prime", "primepi", "mobius", "totient"}
_IRREGULAR |= {
    "divisor_sigma",
    "udivisor_sigma",
    "reduced_totient",
    "primenu",
    "primeomega",
    "KroneckerDelta",
}
_IRREGULAR |= {"legendre_symbol", "jacobi_symbol", "kronecker_symbol"}
_GOOD_BITS = 45
_AMPLIFICATION = 100  # Of the values' own errors, by Richardson's method in half powers.
_FEWEST_VALUES, _MOST_VALUES = 7, 12


def extrapolated(question: Question, path: Path, point: Point) -> acb | sp.Expr:
    """A ball whose radius is an estimate, an infinity, or 0 for a ball around it and for a bounded ratio.

    The function is followed at powers of 2, or near them off the integers, and checked at an odd place.
    """
    if any(type(call).__name__ in _IRREGULAR for call in question.body.atoms(sp.Function)):
        raise Unsupported("the limit of an irregular function is not estimated")
    reach = 11 if question.body.has(sp.Sum, sp.Product) else 14 if question.is_costly else 24
    unit = sp.S.One if question.integer else sp.Rational(101, 97)
    values = _values(question, path, point, [unit * 2**k for k in range(1, reach + 1)])
    odd = _values(question, path, point, [unit * (3 * 2 ** max(len(values) - 2, 1) + 1)])
    if len(values) < _FEWEST_VALUES or not odd:
        raise Unsupported("the function cannot be evaluated close to the limit")
    values = values[-_MOST_VALUES:]
    with ctx.workprec(200):
        # A formula that shows no change yet, as tanh(100)**u does not, has not begun its trend.
        if not question.is_costly and abs(values[-1] - values[0]) < abs(values[0]) / 2**_GOOD_BITS:
            raise Unsupported("the function does not change as far as it is followed")
        if question.kind == "bounded" and _has_stopped_growing([*values[:-1], *odd, values[-1]]):
            return sp.S.Zero
        found = _trend(values)
        if not isinstance(found, acb):
            fits = abs(odd[0]) > abs(values[-3])
        else:
            fits = abs(odd[0] - found.mid()) < abs(values[-3] - found.mid()) + 100 * (
                found.rad() + odd[0].rad()
            )
        if not fits and not odd[0].overlaps(values[-1]):
            raise Unsupported("the function follows no one trend")
        if isinstance(found, acb) and found.contains(0) and found.rad() < _largest(values) / 10**8:
            return sp.S.Zero
        return found


def _largest(values: list[acb]) -> arb:
    return reduce(arb.max, (abs(value).upper() for value in values))


def _has_stopped_growing(values: list[acb]) -> bool:
    """Whether the last values stay under the earlier ones, or their steps shrink like a power."""
    steps = [abs(after - before) for before, after in pairwise([*values[:-2], values[-1]])][-4:]
    shrinking = all(after < 0.75 * before for before, after in pairwise(steps))
    return shrinking or bool(_largest(values[-4:]) <= _largest(values[-8:-4]))


def _values(question: Question, path: Path, point: Point, places: list[sp.Expr]) -> list[acb]:
    found: list[acb] = []
    for u in places:
        place = point | {question.variable: path.at(u).xreplace(point)}
        for bits in (80, 160) if question.is_costly else (160, 1000, 8000):
            spend(bits)
            try:
                value = evaluate(question.body, place, bits).ball
            except NoValue as error:
                if found and isinstance(error, Unsupported):
                    return found
                raise Unsupported(f"the function cannot be followed: {error}") from None
            if value.is_finite() and (value.is_zero() or value.rel_accuracy_bits() > _GOOD_BITS):
                found.append(value)
                break
        else:
            break
    return found


def _trend(values: list[acb]) -> acb | sp.Expr:
    steps = [after - before for before, after in pairwise(values)][-4:]
    if steps[-1].contains(0) and steps[-2].contains(0):
        return values[-1].union(values[-2])
    ratios = [after / before for before, after in pairwise(steps)]
    if all(abs(ratio) < 0.9 for ratio in ratios):
        methods = (_epsilon, partial(_richardson, ratio=arb(2)), partial(_richardson, ratio=arb(2).sqrt()))
        pairs = [(method(values), method(values[:-1])) for method in methods]
        last, earlier = min(pairs, key=lambda pair: log2(pair[0] - pair[1]))
        spread = arb(0, (abs(last - earlier) + _AMPLIFICATION * values[-1].rad()).upper())
        # Steps that shrink like a power of a logarithm pass the test above, but do not extrapolate.
        if not abs(last - earlier) < _largest(values) / 10**6:
            raise Unsupported("the function settles too slowly")
        return last + (acb(spread) if is_real(values[-1]) else acb(spread, spread))
    # Steps that keep their size, or grow at a rate that does not slacken, add up to infinity.
    steady = all(is_real(ratio) and ratio.real > 0.99 for ratio in ratios)
    grown = abs(values[-1] - values[0]) > abs(values[0]) / 2
    if steady and grown and is_real(steps[-1]) and ratios[-1].real > 0.998 * ratios[-2].real.max(1):
        return sp.oo if steps[-1].real > 0 else -sp.oo
    raise Unsupported("the function follows no clear trend")


def _richardson(values: list[acb], ratio: arb) -> acb:
    """Removes errors that shrink by `ratio`, by its square and so on, from one value to the next."""
    column = [value.mid() for value in values]
    for order in range(1, len(values)):
        column = [after + (after - before) / (ratio**order - 1) for before, after in pairwise(column)]
    return column[0].mid()


def _epsilon(values: list[acb]) -> acb:
    """Wynn's epsilon algorithm, which removes powers of u from values at a geometric sequence of places."""
    before, column, best = [acb(0)] * (len(values) + 1), [value.mid() for value in values], values[-1].mid()
    for order in range(1, len(values)):
        steps = [after - here for here, after in pairwise(column)]
        if any(step.contains(0) for step in steps[-1:]):
            break
        before, column = column, [(before[k + 1] + 1 / step).mid() for k, step in enumerate(steps)]
        best = column[-1] if order % 2 == 0 and column[-1].is_finite() else best
    return best
