"""The last resort for a limit: follow the function and extrapolate. The result is an estimate."""

from itertools import pairwise

import sympy as sp
from flint import acb, arb, ctx

from derivata.verify.judge.asymptotics.question import Path, Question
from derivata.verify.judge.enclose import NoValue, Unsupported
from derivata.verify.judge.enclose.values import is_real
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
_FEWEST_VALUES = 6


def extrapolated(question: Question, path: Path, point: Point) -> acb | sp.Expr:
    """A ball whose radius is an estimate, an infinity, or 0 for a ball around it.

    Two geometric sequences must agree. One is even and one is odd, and off the integers neither is whole.
    """
    if any(type(call).__name__ in _IRREGULAR for call in question.body.atoms(sp.Function)):
        raise Unsupported("the limit of an irregular function is not estimated")
    reach = 11 if question.is_costly else 20
    offset = 1 if question.integer else sp.Rational(101, 97)
    even = _values(question, path, point, [offset * 2**k for k in range(reach - 9, reach + 1)])
    odd = _values(
        question, path, point, [offset * 3**k for k in range(reach * 2 // 3 - 6, reach * 2 // 3 + 1)]
    )
    with ctx.workprec(200):
        # A formula that shows no change yet, as tanh(100)**u does not, has not begun its trend.
        if not question.is_costly and abs(even[-1] - even[0]) < abs(even[0]) / 2**_GOOD_BITS:
            raise Unsupported("the function does not change as far as it is followed")
        first, second = _trend(even), _trend(odd)
        if not (isinstance(first, acb) and isinstance(second, acb)):
            agree = first is second
        else:
            agree = (first + acb(arb(0, 100 * first.rad() + 100 * second.rad()))).real.overlaps(second.real)
        if not agree:
            raise Unsupported("the function follows no one trend")
        if (
            isinstance(first, acb)
            and first.contains(0)
            and first.rad() < abs(even[0]).max(abs(even[1])) / 10**8
        ):
            return sp.S.Zero
        return first


def _values(question: Question, path: Path, point: Point, places: list[sp.Expr]) -> list[acb]:
    found = []
    for u in places:
        place = point | {question.variable: path.at(u).xreplace(point)}
        for bits in (80, 160) if question.is_costly else (160, 1000, 8000):
            spend(bits)
            try:
                value = evaluate(question.body, place, bits).ball
            except NoValue as error:
                raise Unsupported(f"the function cannot be followed: {error}") from None
            if value.is_finite() and (value.is_zero() or value.rel_accuracy_bits() > _GOOD_BITS):
                found.append(value)
                break
        else:
            break
    if len(found) < _FEWEST_VALUES:
        raise Unsupported("the function cannot be evaluated close to the limit")
    return found


def _trend(values: list[acb]) -> acb | sp.Expr:
    steps = [after - before for before, after in pairwise(values)][-4:]
    if steps[-1].contains(0) and steps[-2].contains(0):
        return values[-1].union(values[-2])
    ratios = [after / before for before, after in pairwise(steps)]
    if all(abs(ratio) < 0.9 for ratio in ratios):
        last, earlier = _epsilon(values), _epsilon(values[:-1])
        spread = arb(0, (abs(last - earlier) + values[-1].rad()).upper())
        # Steps that shrink like a power of a logarithm pass the test above, but do not extrapolate.
        if not abs(last - earlier) < abs(values[0]).max(abs(last)) / 10**6:
            raise Unsupported("the function settles too slowly")
        return last + (acb(spread) if is_real(values[-1]) else acb(spread, spread))
    # Steps that keep their size, or grow at a rate that does not slacken, add up to infinity.
    steady = all(is_real(ratio) and ratio.real > 0.99 for ratio in ratios)
    grown = abs(values[-1] - values[0]) > abs(values[0]) / 2
    if steady and grown and is_real(steps[-1]) and ratios[-1].real > 0.998 * ratios[-2].real.max(1):
        return sp.oo if steps[-1].real > 0 else -sp.oo
    raise Unsupported("the function follows no clear trend")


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
