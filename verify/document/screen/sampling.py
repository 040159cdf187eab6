"""Values for the atoms of a step. Each follows from its name and a seed alone."""

import cmath
import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from derivata.verify.document.context.conditions import Values

Region = Literal["real", "positive", "small", "large"]
Structure = Literal["general", "positive definite", "orthogonal", "diagonal", "projection"]

# Where numbers are drawn. `small` keeps 1 - p - q positive, and lets power series converge quickly.
_INTERVALS: dict[Region, tuple[float, float]] = {
    "real": (-2.0, 2.0),
    "positive": (0.1, 3.0),
    "small": (0.12, 0.48),
    "large": (1.3, 3.0),
}
_WAVES = 3


@dataclass(frozen=True)
class Sampling:
    """What kind of values the atoms get."""

    region: Region = "small"
    structure: Structure = "general"

    @property
    def interval(self) -> tuple[float, float]:
        return _INTERVALS[self.region]


@lru_cache(maxsize=20_000)
def draws(name: str, seed: int, count: int) -> Sequence[float]:
    """Numbers that are uniform on (0, 1)."""
    generator = random.Random(f"{name} {seed}")
    return [generator.random() for _ in range(count)]


def smooth_value(name: str, seed: int, arguments: Sequence[complex]) -> complex:
    """A value of a function with no special property, between 0 and 1 where its arguments are real."""
    if not arguments:
        return draws(name, seed, 1)[0]
    numbers = iter(draws(name, seed, _WAVES * (len(arguments) + 1)))
    total = 0j
    for _ in range(_WAVES):
        phase: complex = 6.283 * next(numbers)
        for argument in arguments:
            phase += (0.5 + 2 * next(numbers)) * argument
        total += cmath.sin(phase)
    return 0.5 + total / (2 * _WAVES)


def drawn_from(values: Values, share: complex, usual: tuple[float, float], whole: bool) -> complex:
    """One of some values, by a share between 0 and 1. If it can, it is of the usual size."""
    if values.members:
        return float(values.members[int(share.real * 1000) % len(values.members)])
    low, high = float(values.domain.low), float(values.domain.high)
    if whole:
        first = max(low + values.domain.low_open, min(usual[0], high - values.domain.high_open - 2))
        return min(
            math.ceil(first) + int(share.real * 3), math.floor(min(high - values.domain.high_open, 1e9))
        )
    for start, end in (usual, (-usual[1], -usual[0])):
        if low <= start and end <= high:
            return start + (end - start) * share
    start = low if low > -math.inf else high - 3
    return start + min(high - start, 3) * (0.1 + 0.8 * share)


def structured(entries: np.ndarray, structure: str) -> np.ndarray:
    """A well-conditioned matrix of a structure, made from entries between 0 and 1."""
    centred = entries - 0.5
    if entries.shape[0] != entries.shape[1]:
        return 2 * centred
    match structure:
        case "orthogonal":
            return np.linalg.qr(centred)[0]
        case "projection":
            basis = np.linalg.qr(centred)[0][:, 1:]
            return basis @ basis.T
        case "involution":
            return 2 * structured(entries, "projection") - np.eye(len(entries))
        case "skew-symmetric":
            return centred - centred.T
        case "nilpotent":
            basis = np.linalg.qr(centred)[0]
            return entries[0, 0] * np.outer(basis[:, 0], basis[:, -1])
        case "diagonal":
            return np.diag(np.diag(entries) + 0.5)
        case "stochastic":
            return entries / entries.sum(axis=1, keepdims=True)
        case "general":
            return centred + 1.2 * np.eye(len(entries))
    return centred @ centred.T + 0.8 * np.eye(len(entries))
