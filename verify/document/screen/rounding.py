"""Steps that end in a decimal, which is taken to be rounded."""

from contextlib import suppress
from decimal import Decimal

from derivata.verify.document.screen.attempts import Attempt, Sides
from derivata.verify.document.screen.calculus import NoValue
from derivata.verify.document.screen.functions import is_array
from derivata.verify.document.screen.sampling import Sampling
from derivata.verify.language.tree import Node


def last_digit(side: Node) -> float | None:
    """What the last digit is worth, if the side is just a number."""
    side = side.args[0] if side.kind == "neg" else side
    return 10.0 ** int(Decimal(side.value).as_tuple().exponent) if side.kind == "number" else None


def rounded_order(attempt: Attempt, written: Sides) -> Sides | None:
    """The sides with a rounded number last, if one is that and the other is a constant."""
    if attempt.task.relation not in ("==", "≈") or any(attempt.atoms):
        return None
    for sides in (written, written[::-1]):
        unit = last_digit(sides[1])
        if unit is not None and (unit < 1 or attempt.task.relation == "≈"):
            return sides
    return None


def rounded_sides(attempt: Attempt, written: Sides) -> Sides | None:
    """Likewise, if the constant is not that number but rounds or truncates to it."""
    if sides := rounded_order(attempt, written):
        with suppress(NoValue, StopIteration):
            value, decimal = next(attempt.values(Sampling(), sides))
            if not is_array(value) and 1e-12 * abs(decimal) < abs(value - decimal) < (
                last_digit(sides[1]) or 0
            ):
                return sides
    return None
