"""Part of a reward law as a list of cells, richest first. A cell is an atom, or a polynomial density."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from derivata.numerics.compiled import kernel

# The columns of a cell. Its density at r is SCALE times the Chebyshev series SERIES at
# 2 (r - START) / WIDTH - 1. MOMENT is the integral of r over it, and an atom has LOW == HIGH.
COLUMNS = 8
LOW, HIGH, MASS, MOMENT, START, WIDTH, SERIES, SCALE = range(COLUMNS)

_nodes, _weights = np.polynomial.legendre.leggauss(16)
NODES, WEIGHTS = (_nodes + 1) / 2, _weights / 2  # Gauss-Legendre on [0, 1].


@dataclass(frozen=True, eq=False)
class Cells:
    """A measure on the line. All parts of one law share one array of `series`."""

    table: NDArray[np.float64]
    series: NDArray[np.float64]

    @classmethod
    def build(cls, low: np.ndarray, high: np.ndarray, series: np.ndarray) -> "Cells":
        """Disjoint cells in any order. An atom's series is its mass, followed by zeros."""
        order = np.argsort(-low - high)
        low, high, series = low[order], high[order], series[order]
        table = np.ones((len(low), COLUMNS))
        table[:, LOW], table[:, HIGH], table[:, SERIES] = low, high, np.arange(len(low))
        table[:, START], table[:, WIDTH] = low, high - low
        _weigh(table, series)
        return cls(table, series)

    @cached_property
    def mass(self) -> float:
        return float(self.table[:, MASS].sum())

    @cached_property
    def moment(self) -> float:
        return float(self.table[:, MOMENT].sum())

    @property
    def lowest(self) -> float:
        return float(self.table[-1, LOW]) if len(self.table) else np.inf

    @property
    def highest(self) -> float:
        return float(self.table[0, HIGH]) if len(self.table) else -np.inf

    @cached_property
    def mirrored(self) -> "Cells":
        """The measure of -r."""
        table = self.table[::-1].copy()
        table[:, [LOW, HIGH, MOMENT, START, WIDTH]] = -table[:, [HIGH, LOW, MOMENT, START, WIDTH]]
        return Cells(table, self.series)

    @cached_property
    def running(self) -> NDArray[np.float64]:
        """The mass (row 0) and the moment (row 1) of the first 0, 1, 2, ... cells."""
        return _running_sums(self.table)

    def split_at(self, threshold: float) -> tuple["Cells", "Cells"]:
        """The part strictly above `threshold`, and the rest."""
        count = int(np.count_nonzero(self.table[:, HIGH] > threshold))
        if not count or self.table[count - 1, LOW] >= threshold:
            return Cells(self.table[:count], self.series), Cells(self.table[count:], self.series)
        return self._cut(count - 1, threshold)

    def split_off(self, mass: float) -> tuple["Cells", "Cells"]:
        """The richest `mass`, and the rest. They may share an atom."""
        if not 0 < mass < self.mass:
            return self.split_at(np.inf if mass <= 0 else -np.inf)
        index, threshold, _ = richest(self.table, self.series, self.running, mass)
        whole = self.table[index, MASS]
        wanted = min(mass - self.running[0, index], whole)
        return self._cut(index, threshold, (wanted, whole - wanted))

    def density_at(self, reward: float) -> float:
        """The mean of the density's limits from both sides."""
        low, high = self.table[:, LOW], self.table[:, HIGH]
        sides = [
            *self.table[(low <= reward) & (reward < high)],
            *self.table[(low < reward) & (reward <= high)],
        ]
        return sum(density(cell, self.series, reward - cell[START]) for cell in sides) / 2

    def _cut(self, index: int, threshold: float, masses: tuple[float, ...] = ()) -> tuple["Cells", "Cells"]:
        """Cut one cell in two. Scale the pieces to any given `masses`, which a rounded cut would miss."""
        upper, lower = self.table[: index + 1].copy(), self.table[index:].copy()
        upper[-1, LOW] = lower[0, HIGH] = threshold
        for piece, cell in enumerate((upper[-1], lower[0])):
            mass, moment = (
                _integrate(cell, self.series, cell[LOW], cell[HIGH]) if cell[LOW] < cell[HIGH] else (0, 0)
            )
            cell[MASS] = masses[piece] if masses else mass
            if mass:
                cell[MOMENT], cell[SCALE] = moment * (cell[MASS] / mass), cell[SCALE] * (cell[MASS] / mass)
            else:
                cell[LOW], cell[HIGH], cell[MOMENT] = threshold, threshold, cell[MASS] * threshold
        return Cells(upper[upper[:, MASS] > 0], self.series), Cells(lower[lower[:, MASS] > 0], self.series)


@kernel(forceinline=True)
def density(cell: np.ndarray, series: np.ndarray, offset: float) -> float:
    """The density at `offset` from the cell's START, by Clenshaw's recurrence."""
    row, x = int(cell[SERIES]), 2 * offset / cell[WIDTH] - 1
    last, before = 0.0, 0.0
    for degree in range(series.shape[1] - 1, 0, -1):
        last, before = series[row, degree] - before + 2 * x * last, last
    return cell[SCALE] * max(series[row, 0] - before + x * last, 0.0)


@kernel
def _integrate(cell: np.ndarray, series: np.ndarray, low: float, high: float) -> tuple[float, float]:
    mass, lever = 0.0, 0.0
    for node in range(len(NODES)):
        step = (high - low) * NODES[node]
        weight = (high - low) * WEIGHTS[node] * density(cell, series, low - cell[START] + step)
        mass += weight
        lever += weight * step
    return mass, mass * low + lever


@kernel
def _weigh(table: np.ndarray, series: np.ndarray) -> None:
    for index, cell in enumerate(table):
        if cell[LOW] == cell[HIGH]:
            cell[MASS], cell[MOMENT] = series[index, 0], series[index, 0] * cell[LOW]
        else:
            cell[MASS], cell[MOMENT] = _integrate(cell, series, cell[LOW], cell[HIGH])


@kernel
def _running_sums(table: np.ndarray) -> np.ndarray:
    """By Kahan's summation: the rounding of a million equal masses would otherwise all fall one way."""
    sums = np.zeros((2, len(table) + 1))
    for row in range(2):
        lost = 0.0
        for index in range(len(table)):
            term = table[index, MASS + row] - lost
            sums[row, index + 1] = sums[row, index] + term
            lost = (sums[row, index + 1] - sums[row, index]) - term
    return sums


@kernel
def richest(
    table: np.ndarray, series: np.ndarray, running: np.ndarray, mass: float
) -> tuple[int, float, float]:
    """The cell and the reward at which the richest `mass` ends, and that part's moment."""
    if not len(table):
        return 0, 0.0, 0.0
    index = min(max(int(np.searchsorted(running[0], mass)) - 1, 0), len(table) - 1)
    cell, wanted = table[index], mass - running[0, index]
    low, high = cell[LOW], cell[HIGH]
    if low == high:
        return index, low, running[1, index] + wanted * low
    cut = high - (high - low) * min(wanted / cell[MASS], 1.0)
    while True:  # Newton's method, in a bracket that shrinks at every turn.
        found, moment = _integrate(cell, series, cut, cell[HIGH])
        if abs(found - wanted) <= 1e-15 * wanted:
            break
        low, high = (cut, high) if found > wanted else (low, cut)
        following = cut + (found - wanted) / density(cell, series, cut - cell[START])
        if following != cut and not low < following < high:
            following = (low + high) / 2
        if not low < following < high:
            break
        cut = following
    return index, cut, running[1, index] + moment + (wanted - found) * cut
