"""The table of functions that have bounds, by name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from derivata.verify.judge.enclose.arithmetic import ARITHMETIC
from derivata.verify.judge.enclose.costs import spend_on_elementary, spend_on_quadrature, spend_on_special
from derivata.verify.judge.enclose.cuts import CUTS, Cut, beyond_one, nowhere
from derivata.verify.judge.enclose.elementary import ELEMENTARY, NOT_HOLOMORPHIC
from derivata.verify.judge.enclose.extended import leader
from derivata.verify.judge.enclose.gamma import is_pole, modest
from derivata.verify.judge.enclose.special import POINTWISE, SPECIAL, hypergeometric
from derivata.verify.judge.enclose.values import UNKNOWN, Number, Undefined, Unsupported, Value, ball
from derivata.verify.language.special_functions import SPECIAL_FUNCTIONS, SpecialFunction

_ELEMENTARY_COST, _SPECIAL_COST = 5, 60


@dataclass(frozen=True, eq=False)
class Function:
    """`value` bounds the function on balls, or raises NotImplementedError where Arb has no method.

    It is meromorphic on any balls for which `cut` is false. If `cut` is None, that is known nowhere.
    """

    name: str
    value: Callable[..., Value]
    cut: Cut | None
    cost: int = _SPECIAL_COST  # In units of work, at a low precision.

    def __call__(self, *arguments: Number) -> Number:
        (spend_on_special if self.cost >= _SPECIAL_COST else spend_on_elementary)(self.cost)
        if (first := leader(arguments)) is not None:
            return first.apply(self, arguments)
        try:
            return self.value(*arguments)
        except NotImplementedError as error:
            raise Unsupported(f"no bound on {self.name} is known here") from error


def call(name: str, *arguments: Number) -> Number:
    return FUNCTIONS[name](*arguments)


@cache
def pfq(p: int, q: int) -> Function:
    """The hypergeometric function, of p upper parameters, q lower ones and its argument, in a row."""

    def cut(*values: Value) -> bool:
        return p > q and beyond_one(values[-1]) and not any(map(is_pole, values[:p]))

    return Function(
        f"hyper {p} {q}", lambda *values: hypergeometric(values[:p], values[p:-1], values[-1]), cut
    )


def _adopted(name: str, entry: SpecialFunction) -> Function:
    def value(*values: Value) -> Value:
        modest(*values)
        balls = [ball(x) for x in values]
        if entry.by_quadrature and entry.by_quadrature(*balls):
            spend_on_quadrature()
        try:
            return entry.value(*balls) if all(z.is_finite() for z in balls) else UNKNOWN
        except ValueError as error:
            raise Undefined(str(error)) from None

    test = entry.meromorphic
    return Function(name, value, None if test is None else lambda *values: not test(*map(ball, values)), 100)


FUNCTIONS: dict[str, Function] = {
    **{name: Function(name, f, CUTS.get(name, nowhere), _ELEMENTARY_COST) for name, f in ELEMENTARY.items()},
    **{name: Function(name, f, None, _ELEMENTARY_COST) for name, f in (NOT_HOLOMORPHIC | ARITHMETIC).items()},
    **{name: Function(name, f, CUTS.get(name, nowhere)) for name, f in SPECIAL.items()},
    **{name: Function(name, f, None) for name, f in POINTWISE.items()},
    **{name: _adopted(name, entry) for name, entry in SPECIAL_FUNCTIONS.items()},
}
