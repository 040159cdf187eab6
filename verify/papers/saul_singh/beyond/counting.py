"""Claims that rest on exact counts of policies, for evenly spaced rewards."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import sympy as sp

from derivata.derivations.saul_singh.beyond import counting as derived
from derivata.numerics import landscape
from derivata.numerics.evidence.saul_singh.beyond.exact_sums import counted_entropy, enumerated_count
from derivata.verify.checks import Case, Equals, Reference, Simulation
from derivata.verify.claim import Claim, Plot
from derivata.verify.judge.context import Context
from derivata.verify.judge.statistics import Trial
from derivata.verify.papers.common.comparisons import of_order, tends_to
from derivata.verify.papers.saul_singh.beyond import figures
from derivata.verify.papers.saul_singh.beyond.estimates import (
    GIBBS_ALPHAS,
    count_residual,
    paper_gibbs_return,
)

TITLE = "Past the paper: exact counts"

_DISCOUNTS = (Fraction(3, 4), Fraction(19, 20))
_SIZES = (64, 128, 256)


def _enumerations(_: sp.Expr) -> Iterator[Case]:
    """Many of these levels are returns of some policy, where only exact arithmetic decides the inequality."""
    for states in (2, 3, 5, 8, 11):
        for gamma in (Fraction(0), Fraction(1, 2), *_DISCOUNTS):
            for level in (Fraction(tenths, 10) for tenths in range(-6, 7)):
                counted, point = (
                    landscape.count_policies(states, gamma, level),
                    {"N": states, "gamma": gamma, "v": level},
                )
                yield Case(point, enumerated_count(states, gamma, level), "==", counted)


def _large_enumeration(_: sp.Expr) -> Iterator[Case]:
    """In floats, at levels that no return comes within rounding of."""
    states, levels = 28, (-0.2718281828, 0.1414213562, 0.5772156649)
    bins = landscape.return_histogram(landscape.Landscape.evenly_spaced(states, 0.95), [*levels, 1.0], 1)
    for place, level in enumerate(levels):
        yield Case(
            {"N": states, "v": level},
            int(bins[place:].sum()),
            "==",
            landscape.count_policies(states, 0.95, level),
        )


def _entropies(_: sp.Expr) -> Iterator[Case]:
    for gamma in _DISCOUNTS:
        for v in (Fraction(1, 5), Fraction(3, 10), Fraction(2, 5)):
            counts = [counted_entropy(states, gamma, v) for states in _SIZES]
            yield tends_to(
                {"gamma": gamma, "v": v}, landscape.entropy(float(v), float(gamma)), _SIZES, counts
            )


def _gibbs_returns(context: Context) -> Iterator[Trial]:
    table = landscape.policy_table(128)
    for alpha in context.size(GIBBS_ALPHAS[1::3], GIBBS_ALPHAS, GIBBS_ALPHAS):
        yield Trial({"alpha": alpha}, table.gibbs(0.95, alpha)[0], paper_gibbs_return(context, alpha))


def _residual_rate(gamma: str, v: str) -> Reference:
    error = partial(count_residual, gamma=Fraction(gamma), v=Fraction(v))
    what = f"the exact count less the formula, at discount {gamma} and return {v}"
    return Reference(what, of_order(error, "N", _SIZES, -1, or_faster=True))


CLAIMS = (
    Claim(
        "saul-singh.exact-counts",
        "Counting all policies exactly",
        "saul-singh",
        ("11", "15"),
        "extension",
        (
            Reference("every policy of up to 11 states, in integers", _enumerations),
            Reference("every policy of 28 states", _large_enumeration),
        ),
        prose="For evenly spaced rewards, count_policies gives the exact number of policies whose return "
        "exceeds a level, without visiting them.",
        steps=derived.TABLE_STEPS,
    ),
    Claim(
        "saul-singh.exact-counts.entropy",
        "The entropy against exact counts",
        "saul-singh",
        ("17",),
        "extension",
        (Reference("exact counts of 64, 128 and 256 states, extrapolated", _entropies),),
        prose="The exact number of policies that return more than a positive v grows at the rate s(v) of "
        "(17).",
    ),
    Claim(
        "saul-singh.exact-counts.correction",
        "The finite-size correction to the entropy",
        "saul-singh",
        ("17",),
        "extension",
        (
            Equals(derived.count_constant, part="algebra"),
            _residual_rate("3/4", "3/10"),
            _residual_rate("19/20", "3/10"),
            _residual_rate("19/20", "1/2"),
        ),
        derived.COUNT_CONSTANT,
        note="What is left is of order 1/N, with a ripple because the returns lie on a lattice. No constant "
        "is fitted.",
    ),
    Claim(
        "saul-singh.exact-counts.metropolis",
        "Metropolis chains against exact Gibbs averages",
        "saul-singh",
        ("28", "29"),
        "extension",
        (Simulation("Metropolis steps", _gibbs_returns),),
        prose="At the paper's 128 states and discount 0.95, the mean return of chains that follow (28) is "
        "the average over all policies under the Gibbs law. No limit is taken on either side.",
        steps=derived.GIBBS_STEPS,
    ),
)

PLOTS = (
    Plot(
        "saul-singh-exact-counts",
        "saul-singh.exact-counts.correction",
        "The box at discount 0.95. Left: the entropy and exact counts of the policies past each return. "
        "Right: the error in the logarithm of the count at return 0.3, as each term of the correction is "
        "added.",
        figures.exact_counts,
    ),
    Plot(
        "saul-singh-exact-gibbs",
        "saul-singh.exact-counts.metropolis",
        "128 states at discount 0.95. Left: the loss under the Gibbs law, exactly and at infinite N. Right: "
        "Metropolis less the exact value, as a share of the loss, with bars of two standard errors.",
        figures.exact_gibbs,
    ),
)
