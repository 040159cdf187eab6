"""What one state of unusually high value does to a whole MDP, beyond linear response.

A state that nearly always returns to itself, at a good reward, collects it for many steps, and the others
steer towards it. An MDP holds a number of such loops that does not grow with N, so their effect is formally
of order 1/N^2. But the response to one is so strong that at discounts near 1 they make most of the variance.
"""

from typing import NamedTuple

import numpy as np
from scipy import interpolate, special

from derivata.numerics.errors import ConvergenceError
from derivata.numerics.meanfield.dirichlet_mean import stick_rule
from derivata.numerics.meanfield.fixed_point import FixedPoint, settle
from derivata.numerics.meanfield.rewards import reward_law

_SPACING = 1 / 8
_HIGHEST_VALUE = 3000.0


class Response(NamedTuple):
    """Variances that follow from D(u), the shift of every Q-value when one state is held at the value u."""

    ordinary: float  # N Var D(V), shared by all Q-values. It tends to the linear term as N grows.
    loops: float  # The integral of D^2 over the loops of an MDP, also shared.
    own: float  # What the loops add to the variance within an MDP.


def respond(states: int, actions: int, discount: float, concentration: float, resolve: int) -> Response:
    """Solve the mean field with one state in N held at each of a range of values, and integrate over them.

    Loops raise a Poisson number of states past u, of mean L(u), so they add the integral of D^2 against -dL.
    `ordinary` is accurate only for N up to `resolve`, since D is a difference of order 1/N.
    """
    law, tol = reward_law(None), min(0.05 * (1 - discount), 1 / min(states, resolve))

    def solve(start: FixedPoint | None, value: float, held: float) -> FixedPoint:
        low, high = -8 - round(max(value, 0) / 2), 8 + round(max(value, 0))
        while True:
            points = np.arange(low, high, _SPACING)
            start = settle(actions, discount, concentration, law, points, start, tol, pinned=(value, held))
            if start.spill <= tol / 100:
                return start
            low, high = low - 4 + low // 4, high + 4 + high // 4

    fixed = free = solve(None, 0.0, 0.0)
    centre, masses = free.value_mean, free.value_masses
    sd = np.sqrt(masses @ (free.points - centre) ** 2)
    value, rows, peak = centre - 4 * sd, [], 0.0
    while True:
        fixed = solve(fixed, value, 1 / states)
        shift = discount * (fixed.value_mean - centre) / (1 - discount)
        loops = _loops_above(value, fixed, actions, discount, concentration)
        rows.append((value, loops, fixed.var - free.var, shift))
        peak = max(peak, loops * shift**2)
        if value > centre + 7 * sd and (loops < 1e-13 or loops * shift**2 <= 1e-3 * peak):
            break
        value += sd + 0.2 * abs(value - centre)
        if value > _HIGHEST_VALUE:
            raise ConvergenceError(f"at discount {discount:g}, self-loops reach values too high to resolve")

    values, counts, spreads, shifts = np.array(rows).T
    shift_at, spread_at = (interpolate.CubicSpline(values, column) for column in (shifts, spreads))
    ordinary = shift_at(np.clip(free.points, values[0], values[-1]))
    fine = np.linspace(centre, values[-1], 2000)
    # L falls by orders of magnitude, but is negative low down. On this scale it is smooth throughout.
    unit = max(1e-4 * counts.max(), 1e-300) / max(1.0, shifts[-1] ** 2)
    count = unit * np.sinh(interpolate.PchipInterpolator(values, np.arcsinh(counts / unit))(fine))
    return Response(
        float(states * masses @ (ordinary - masses @ ordinary) ** 2),
        float(np.trapezoid(count, shift_at(fine) ** 2)),
        float(np.trapezoid(count, spread_at(fine))),
    )


def _loops_above(
    value: float, fixed: FixedPoint, actions: int, discount: float, concentration: float
) -> float:
    """L(u) = A F(u)^(A-1) int_0^1 [P(r + b (B u + (1 - B) M - E V) > u) - P(X > u)] c (1 - B)^(c-1) dB / B.

    The weight B of a row on its own state has the density c (1 - B)^(c-1) / (B N), and there are N A rows.
    """
    weights, chances = stick_rule(concentration)
    loop = np.append(weights, 0.0)[:, None]
    future = discount * (loop * value + (1 - loop) * fixed.points - fixed.value_mean)
    above = special.ndtr(future - value) @ fixed.mean_masses
    return float(actions * (1 - above[-1]) ** (actions - 1) * chances @ ((above[:-1] - above[-1]) / weights))
