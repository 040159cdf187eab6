"""Long sums of smooth terms, in blocks on each of which a Taylor polynomial stands for the summand."""

from flint import acb, arb, fmpq, fmpq_poly

from derivata.verify.judge.enclose.curve import Curve, allowance, goal_bits
from derivata.verify.judge.enclose.taylor import Jet
from derivata.verify.judge.enclose.values import NoValue, ball, error_log2, log2
from derivata.verify.judge.work import spend, spent

_ORDER = 16  # Even, so that the remainders of a block's terms have one sign.
_MOST_BITS = 56
_SHORTEST = 256  # A block of fewer terms is cheaper to add up.
_MOST_SHORT_BLOCKS = 16
_SAMPLES = 16


def block_sum(curve: Curve, first: int, last: int) -> acb | None:
    """An enclosure, or None if the summand is not smooth on the scale of a few hundred terms."""
    goal, deadline = min(goal_bits(), _MOST_BITS), spent() + allowance()
    # The sampled size only sets the tolerance, and no bound rests on it.
    size = max(log2(curve(fmpq(first + (last - first) * k // _SAMPLES))) for k in range(_SAMPLES + 1))
    total, length, short_blocks = acb(0), last - first + 1, 0
    while first <= last:
        length = min(length, last - first + 1)
        if spent() > deadline or short_blocks > _MOST_SHORT_BLOCKS:
            return None
        if length <= _SHORTEST:
            length, short_blocks = min(_SHORTEST, last - first + 1), short_blocks + 1
            part = sum((ball(curve(fmpq(n))) for n in range(first, first + length)), acb(0))
        elif (found := _block(curve, first, length, max(size, log2(total)) - goal)) is not None:
            part = found
        else:
            length //= 4
            continue
        total, first, length = total + part, first + length, 2 * length
    return total


def _block(curve: Curve, first: int, length: int, tolerance: float) -> acb | None:
    """With t = n - c: the sum of f_k(c) t^k for k < K, and of f_K(the whole block) t^K."""
    half = fmpq(length - 1, 2)
    centre = first + half

    def coefficients(place: acb) -> list[acb]:
        step = Jet.variable(place, _ORDER, 2)
        return [ball(each) for each in step.terms_of(curve(step))]

    try:
        rest = coefficients(acb(arb(centre) + arb(0, 1) * half))[_ORDER] * _power_sum(half, _ORDER)
        if not rest.is_finite():
            return None
        near = coefficients(acb(centre))
    except NoValue:  # Between the integers the summand need have no value.
        return None
    total = sum((near[k] * _power_sum(half, k) for k in range(0, _ORDER, 2)), rest)
    is_sharp = error_log2(total) <= max(tolerance, log2(total.abs_lower()) - _MOST_BITS)
    return total if total.is_finite() and is_sharp else None


def _power_sum(half: fmpq, power: int) -> fmpq:
    """The sum of t^power for t = -half, -half + 1, ..., half."""
    spend(20)
    bernoulli = fmpq_poly.bernoulli_poly(power + 1)
    return (bernoulli(half + 1) - bernoulli(-half)) / (power + 1)
