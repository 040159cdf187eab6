"""Skip ahead along a fixed-point iteration that has become slow."""

import numpy as np

from derivata.numerics.validation import Floats

_PLAIN_STEPS = 100  # Plain steps before the first extrapolation. Most posteriors need fewer in all.
_CYCLE = 16  # Iterates that make one extrapolation.


class Extrapolation:
    """Reduced-rank extrapolation of the states' means and variances, stacked in an array (2, N).

    It goes to the affine combination of the last iterates whose steps most nearly cancel. It is undone
    if the steps have grown a cycle later. It changes where the iteration starts from, and not its limit.
    """

    def __init__(self) -> None:
        self._count, self._stride = -_PLAIN_STEPS, 1
        self._history: list[Floats] = []
        self._before: Floats | None = None  # The point that the last extrapolation left.
        self._damping, self._speed = 1.0, 0.0

    def after(self, values: Floats) -> Floats | None:
        """Where to go on from instead of this iterate, if anywhere."""
        self._count += 1
        if self._count > 0 and self._count % self._stride == 0:
            self._history.append(values)
        if len(self._history) < _CYCLE:
            return None
        history, before = np.array(self._history), self._before
        self._history, self._before = [], None
        # Dividing by a standard deviation gives the variances the unit of the means.
        unit = np.array([[1.0], [np.sqrt(history[-1, 1].max()) or 1.0]])
        steps = (np.diff(history, axis=0) / unit).reshape(_CYCLE - 1, -1)
        stride, self._stride = self._stride, 1 + self._count // 64  # Long strides tell slow modes apart.
        speed, last_speed = float(np.linalg.norm(steps[-1])) / stride, self._speed
        self._speed = speed
        if before is not None:
            if speed > 2 * last_speed:
                self._damping /= 4
                return before
            self._damping = min(2 * self._damping, 1.0)
        weights = np.linalg.lstsq((steps[:-1] - steps[-1]).T, -steps[-1], rcond=1e-12)[0]
        correction = np.tensordot(weights, history[1:-1] - history[-1], 1)
        if (correction / unit).ravel() @ steps[
            -1
        ] < 0:  # Backwards, to a point that the iteration is leaving.
            return None
        self._before = history[-1]
        target = history[-1] + self._damping * correction
        target[1] = np.maximum(target[1], 0)
        return np.asarray(target)
