"""Skip ahead along a fixed-point iteration that has become slow."""

import numpy as np

from derivata.numerics.validation import Floats

_PATIENCE = 100  # Plain steps before the first leap. Most posteriors need fewer in all.
_CYCLE = 16  # Iterates that make one leap.


class Extrapolation:
    """Reduced-rank extrapolation of the states' means and variances, stacked in an array (2, N).

    A leap goes to the affine combination of the last iterates whose steps most nearly cancel. It is undone
    if the steps have grown a cycle later. It changes where the iteration starts from, and not its limit.
    """

    def __init__(self) -> None:
        self._count, self._stride = -_PATIENCE, 1
        self._trail: list[Floats] = []
        self._before: Floats | None = None  # The point that the last leap left.
        self._reach, self._speed = 1.0, 0.0

    def after(self, values: Floats) -> Floats | None:
        """Where to go on from instead of this iterate, if anywhere."""
        self._count += 1
        if self._count > 0 and self._count % self._stride == 0:
            self._trail.append(values)
        if len(self._trail) < _CYCLE:
            return None
        trail, before = np.array(self._trail), self._before
        self._trail, self._before = [], None
        # Dividing by a standard deviation gives the variances the unit of the means.
        unit = np.array([[1.0], [np.sqrt(trail[-1, 1].max()) or 1.0]])
        steps = (np.diff(trail, axis=0) / unit).reshape(_CYCLE - 1, -1)
        stride, self._stride = self._stride, 1 + self._count // 64  # Long strides tell slow modes apart.
        speed, last_speed = float(np.linalg.norm(steps[-1])) / stride, self._speed
        self._speed = speed
        if before is not None:
            if speed > 2 * last_speed:
                self._reach /= 4
                return before
            self._reach = min(2 * self._reach, 1.0)
        weights = np.linalg.lstsq((steps[:-1] - steps[-1]).T, -steps[-1], rcond=1e-12)[0]
        leap = np.tensordot(weights, trail[1:-1] - trail[-1], 1)
        if (leap / unit).ravel() @ steps[-1] < 0:  # Backwards, to a point that the iteration is leaving.
            return None
        self._before = trail[-1]
        target = trail[-1] + self._reach * leap
        target[1] = np.maximum(target[1], 0)
        return np.asarray(target)
