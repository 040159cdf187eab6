"""Expectations over up to three independent variables, by tanh-sinh rules in probability space."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from derivata.numerics.laws.distributions import Law, quantile, tail
from derivata.numerics.laws.program import Program, run

MOST_VARIABLES = 3
_MOST_NODES = 4_000_000
# By the number of variables: the reach of the rule, then its nodes a side when coarse and when fine.
_RULES = {1: (5.5, 175, 301), 2: (4.0, 26, 39), 3: (3.1, 10, 14)}
_NEGLIGIBLE_WEIGHT = 1e-14
_UNDERFLOW = 1e-250


def expectation(
    laws: Sequence[Law], program: Program, breaks: Sequence[Sequence[Program]]
) -> tuple[float, float] | None:
    """E f = the integral of f(Q_1(u_1), ..., Q_d(u_d)) over the unit cube, Q being quantile functions.

    `breaks[i]` gives, in terms of the variables before it, where the integrand may be rough in variable i.
    The result is a value and a generous estimate of its error, or None if two rules with different
    nodes disagree or the tails do not die away.
    """
    reach, *counts = _RULES[len(laws)]
    with np.errstate(all="ignore"):
        coarse, fine = (_integrate(laws, program, breaks, reach, count) for count in counts)
    if coarse is None or fine is None:
        return None
    value, size, lost = fine
    doubt = abs(value - coarse[0]) + lost
    if not (_UNDERFLOW < size < np.inf and doubt <= 1e-5 * size):
        return None
    return value, 100 * doubt + 1e-12 * size


def _integrate(
    laws: Sequence[Law], program: Program, breaks: Sequence[Sequence[Program]], reach: float, count: int
) -> tuple[float, float, float] | None:
    """The integrals of f and |f|, and the size of the terms next to those that were left out."""
    t = np.linspace(-reach, reach, 2 * count + 1)
    share = special.expit(np.pi * np.sinh(t))
    rule = reach / count * np.pi * np.cosh(t) * share * share[::-1]
    variables: list[np.ndarray] = []
    weight, outermost = np.ones(1), np.zeros(1, dtype=bool)
    for law, own_breaks in zip(laws, breaks, strict=True):
        if len(weight) * (len(own_breaks) + 2) * len(t) > _MOST_NODES:
            return None
        places = np.broadcast_arrays(np.zeros(1), *(run(each, variables) for each in own_breaks))
        values, widths = _pieces(law, np.stack(places, axis=1)[:, 1:], share)
        weight = weight[:, None, None] * widths[:, :, None] * rule
        kept = weight > 1e-300
        outer, _, node = np.nonzero(kept)
        variables = [each[outer] for each in variables] + [np.broadcast_to(values, kept.shape)[kept]]
        weight, outermost = weight[kept], outermost[outer] | (node == 0) | (node == len(t) - 1)
    terms = weight * run(program, variables)
    # A node may round onto a singular end. It can be dropped if the terms around it are negligible.
    broken = ~np.isfinite(terms)
    if broken.any():
        if weight[broken].max() > _NEGLIGIBLE_WEIGHT:
            return None
        outermost |= weight < 1e4 * weight[broken].max()
        terms[broken] = 0
    return float(terms.sum()), float(np.abs(terms).sum()), float(np.abs(terms[outermost]).sum())


def _pieces(law: Law, places: np.ndarray, share: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Nodes (row, piece, node) and probabilities (row, piece) between the breaks in each row.

    The two sides of the median are measured from their own ends, so both tails keep their digits.
    """
    values, widths = [], []
    for upper in (False, True):
        masses = np.minimum(np.nan_to_num(tail(law, places, upper)), 0.5)
        ends = np.pad(np.sort(masses, axis=1), ((0, 0), (1, 1)), constant_values=(0, 0.5))
        width = np.diff(ends, axis=1)
        nodes = np.zeros((*width.shape, len(share)))
        used = width > 0
        nodes[used] = quantile(law, ends[:, :-1][used, None] + width[used, None] * share, upper)
        values.append(nodes)
        widths.append(width)
    return np.concatenate(values, axis=1), np.concatenate(widths, axis=1)
