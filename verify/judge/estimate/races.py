"""Whether a part of an expression that is now the smaller will overtake another farther out.

Until it has, the expression's trend may be a transient: log(x)/x**0.001 grows as far as exp(1000).
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import combinations

import sympy as sp
from flint import arb, ctx

from derivata.verify.judge.estimate.approach import Approach, logarithms
from derivata.verify.judge.estimate.oscillation import phases

# log(one/other) at u = 2**exponent.
Lead = Callable[[int], arb]

# On the first ladder a rung halves 1/log u, and on the second 1/log log u.
_LADDERS = ([2**k for k in range(4, 14)], [2**2**k for k in range(4, 11)])
_MARGIN = 0.02  # Parts that cancel draw level, which is no overtaking.


def is_unsettled(expr: sp.Expr, approach: Approach, reached: int) -> bool:
    """Whether some race is won by another part than the one that leads at u = 2**reached."""
    return any(_turns(lead, reached) for lead in _Races(approach, reached).within(expr))


def fades(expr: sp.Expr, approach: Approach, reached: int) -> bool:
    """Whether some factor tends to zero too slowly for that to show at u = 2**reached."""
    for part in expr.atoms(sp.Pow, sp.exp):
        if part.has(approach.variable) and not _is_wavy(part, approach, reached):
            height = partial(_at, partial(approach.height, part))
            earlier, later = map(height, _LADDERS[1][-2:])
            if height(reached + 1) > height(reached) - 0.15 and later < earlier - 1e-12:
                return True
    return False


def levels_off(expr: sp.Expr, approach: Approach) -> bool:
    """Whether its size has stopped falling on the farthest rungs."""
    earlier, later = (_at(partial(approach.height, expr), rung) for rung in _LADDERS[1][-2:])
    return bool(later > earlier - 1e-12)


class _Races:
    def __init__(self, approach: Approach, reached: int) -> None:
        self._approach, self._reached = approach, reached
        self._height = cache(approach.height)
        self._rise = cache(self._rise_of)

    def within(self, expr: sp.Expr) -> Iterator[Lead]:
        for node in dict.fromkeys(sp.preorder_traversal(expr)):
            if not node.has(self._approach.variable):
                continue
            if node.is_Add:
                terms = self._steady(node.args)
                for place, term in enumerate(terms if len(terms) > 1 else []):
                    yield self._lead(term, sp.Add(*terms[:place], *terms[place + 1 :], evaluate=False))
            elif node.is_Mul:
                yield from self._factors(node)
            elif isinstance(node, sp.Pow | sp.Function | sp.Rel | sp.Max | sp.Min):
                yield from (self._lead(*pair) for pair in combinations(self._rivals(node), 2))
            if node.is_Pow and all(part.has(self._approach.variable) for part in node.args):
                yield from self._factors(sp.Mul(node.exp, sp.log(node.base, evaluate=False), evaluate=False))

    def _rivals(self, node: sp.Basic) -> list[sp.Expr]:
        """A function changes its ways where its arguments pass 1 or one another."""
        if isinstance(node, sp.Pow):
            parts = [node.base] if node.exp.has(self._approach.variable) else []
        else:
            parts = [] if isinstance(node, sp.Abs | sp.sign) else list(node.args)
        return [*self._steady(tuple(parts)), sp.S.One]

    def _steady(self, parts: tuple[sp.Basic, ...]) -> list[sp.Expr]:
        numbers = (part for part in parts if isinstance(part, sp.Expr))
        return [part for part in numbers if not _is_wavy(part, self._approach, self._reached)]

    def _lead(self, one: sp.Expr, other: sp.Expr) -> Lead:
        return lambda exponent: self._height(one, exponent) - self._height(other, exponent)

    def _factors(self, product: sp.Expr) -> Iterator[Lead]:
        """Factors race by how much their logarithms rise or fall in an octave."""
        terms = [term for term in self._steady(logarithms(product)) if term.has(self._approach.variable)]

        def lead(place: int, exponent: int) -> arb:
            rises = [self._rise(term, exponent) for term in terms]
            own = rises.pop(place)
            return (-own / sum(rises, arb(0))).log()

        return (partial(lead, place) for place in range(len(terms)) if len(terms) > 1)

    def _rise_of(self, term: sp.Expr, exponent: int) -> arb:
        return (self._approach.value(term, exponent + 1) - self._approach.value(term, exponent)).real


def _is_wavy(part: sp.Expr, approach: Approach, reached: int) -> bool:
    """An oscillating part takes the lead and loses it for ever, which is no news."""
    calls = (call for call in part.atoms(sp.Function) if not isinstance(call, sp.floor | sp.ceiling))
    angles = {angle for call in calls for angle in phases(call, approach.variable)}
    return any(not _at(partial(approach.height, angle), reached) < 0 for angle in angles)


def _at(lead: Lead, exponent: int) -> arb:
    with ctx.workprec(256 + (exponent if exponent <= 2048 else 4 * exponent.bit_length())):
        return lead(exponent)


def _turns(lead: Lead, reached: int) -> bool:
    """Whether the lead changes hands on a later rung, or is being lost so steadily that it will."""
    now = _at(lead, reached)
    if not (now > 0 or now < 0):
        return False
    way = -1 if now > 0 else 1
    last: list[arb] = []
    for ladder in _LADDERS:
        rungs = [rung for place, rung in enumerate(ladder) if rung > reached or place >= len(ladder) - 3]
        leads = {rung: way * _at(lead, rung) for rung in rungs}
        if any(value > _MARGIN for rung, value in leads.items() if rung > reached):
            return True
        known = [value for value in leads.values() if value.is_finite() and value.rad() < 1e-6]
        last = known[-3:] if len(known) >= 3 else last
    if not last or not last[0] < last[1] < last[2] or not last[2] - last[1] > 1e-9:
        return False
    step = last[2] - last[1]
    pace = step / (last[1] - last[0])
    return bool(pace > 0.8 or last[2] + step * pace / (1 - pace) > _MARGIN)
