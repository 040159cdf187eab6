"""How many policies have each return, as N -> infinity: the entropies of equations 17 and 25."""

import math
from collections.abc import Callable
from functools import cache

from numpy.typing import ArrayLike

from derivata.numerics.landscape.extremes import Extreme, optimum, shell_optimum, typical
from derivata.numerics.landscape.flank import Flank, label_states, solve_saddle
from derivata.numerics.landscape.grids import Values, tabulate
from derivata.numerics.landscape.laws import Rewards, read_law


def entropy(v: ArrayLike, discount: ArrayLike, rewards: Rewards = None) -> Values:
    """s(v) = min over phi of -phi (1 - gamma) v + E log(1 + exp(phi (r - gamma v))), equation 17.

    About exp(N s) policies return v. It is -inf outside [worst_return, best_return].
    `rewards` is None for the box on [-1, 1], a frozen scipy.stats law with a finite mean, or an array.
    """
    law = read_law(rewards)

    def curve(discount: float) -> Callable[[float], float]:
        peak = typical(law, discount, 0.5)
        return _two_flanks(lambda side: optimum(law if side > 0 else law.mirrored, discount), peak)

    return tabulate(curve, "v", v=v, discount=discount)


def shell_entropy(v: ArrayLike, radius: ArrayLike, discount: ArrayLike, rewards: Rewards = None) -> Values:
    """s_f(v) of equation 25: the entropy of the policies at Hamming radius f from the optimal one.

    It is -inf outside [shell_worst_return, shell_best_return].
    """
    law = read_law(rewards)

    def curve(discount: float, radius: float) -> Callable[[float], float]:
        peak = typical(law, discount, radius)
        if min(radius, 1 - radius) > 1e-14:
            return _two_flanks(lambda side: shell_optimum(law, discount, radius, side), peak)
        # Too few flips for floats to place, and an entropy below 4e-13. At radius 0 or 1 there is one
        # policy, whose return is seldom a float and comes out of different formulas a few floats apart.
        ends = [side * shell_optimum(law, discount, radius, side).value for side in (1, -1)]
        slack = 4 * math.ulp(peak)
        return lambda v: 0.0 if min(*ends, peak) - slack <= v <= max(*ends, peak) + slack else -math.inf

    return tabulate(curve, "v", v=v, radius=radius, discount=discount)


def undiscounted_entropy(v: ArrayLike, rewards: Rewards = None) -> Values:
    """The limit of s(v) as gamma -> 1: the infimum over phi of E log(1 + exp(phi (r - v))).

    It is finite on the smallest closed interval that holds the rewards and 0; at that interval's ends
    it is the limit from within.
    """
    law = read_law(rewards)

    def at(v: float) -> float:
        own, level = (law, v) if v >= law.cells.moment else (law.mirrored, -v)
        if level > max(own.high, 0.0) or level == math.inf:
            return -math.inf
        mined, skipped = own.cells.split_at(level)
        slack = max(mined.moment - level * mined.mass, 0.0)
        guess = 1 / (level * skipped.mass - skipped.moment + slack or 1.0)
        return solve_saddle(
            label_states((mined,), (skipped,)), mined.series, level, 0.0, slack, abs(guess), False
        )[0]

    return tabulate(lambda: at, "v", v=v)


def _two_flanks(end: Callable[[int], Extreme], peak: float) -> Callable[[float], float]:
    @cache
    def flank(side: int) -> Flank:
        return Flank(end(side), side * peak)

    return lambda v: flank(1).solve(v).entropy if v >= peak else flank(-1).solve(-v).entropy
