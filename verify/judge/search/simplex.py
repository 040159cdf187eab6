"""Nelder and Mead's simplex method. SciPy's takes longer to import than a whole claim takes to judge."""

from collections.abc import Callable

Vector = list[float]


def minimise(function: Callable[[Vector], float], origin: Vector, step: float, calls: int) -> Vector:
    """The lowest point found in about so many calls."""

    def vertex(start: Vector, end: Vector, share: float) -> tuple[float, Vector]:
        nonlocal calls
        calls -= 1
        place = [a + share * (b - a) for a, b in zip(start, end, strict=True)]
        return function(place), place

    size = len(origin)
    moved = ([x + step * (i == j) for j, x in enumerate(origin)] for i in range(-1, size))
    simplex = sorted(vertex(origin, each, 1) for each in moved)
    while calls > 0 and simplex[0][1] != simplex[-1][1]:
        best, worst = simplex[0], simplex[-1]
        centre = [sum(place[i] for _, place in simplex[:-1]) / size for i in range(size)]
        new = vertex(centre, worst[1], -1)
        if new[0] < best[0]:
            new = min(new, vertex(centre, worst[1], -2))
        elif new[0] >= simplex[-2][0]:
            outer, new = new, vertex(centre, worst[1], -0.5 if new[0] < worst[0] else 0.5)
            if new[0] >= min(outer[0], worst[0]):
                simplex = sorted([best, *(vertex(best[1], place, 0.5) for _, place in simplex[1:])])
                continue
        simplex = sorted([*simplex[:-1], new])
    return simplex[0][1]
