"""Claims on the size of the Dirichlet weights: when the variance vanishes, and what a perturbation does."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np
import sympy as sp

from derivata.derivations.dmfp import scaling
from derivata.derivations.dmfp.symbols import N, alpha
from derivata.numerics.evidence.dmfp import backup, ensembles
from derivata.verify.checks import Equals, Exact, Holds, Point, Simulation
from derivata.verify.claim import Claim
from derivata.verify.judge.context import Context
from derivata.verify.judge.statistics import Estimate, Trial, extrapolate
from derivata.verify.language.statement import Approach, BigO, Relation, Statement
from derivata.verify.papers.common.sampling import Sample, sample_scalars, variance
from derivata.verify.papers.dmfp.ensembles import estimate_pairs, sample_mdps

TITLE = "The size of the Dirichlet weights"

_URN = "every outcome of two-point values and of Polya's urn"


def _exact_share(N: int, alpha: Fraction) -> Fraction:
    return backup.exact_moments([alpha] * N, [Fraction(3)] * N, [Fraction(1)] * N)[1]


def _sampled_share(context: Context, N: int, alpha: float) -> Estimate:
    values = {"means": (3.0,) * N, "deviations": (1.0,) * N}
    return sample_scalars(context, backup.update_moments, weights=(alpha,) * N, **values).estimate(variance)


def _variance_at(context: Context, root: int, mdps: int, with_reward: bool) -> Estimate:
    """The variance of the transition term, or of the whole Q-value, at N = root^2."""
    setting = {"states": root**2, "actions": 2, "discount": 0.5, "concentration": root}
    sample = sample_mdps(context, ensembles.pair_statistics, mdps, **setting)
    if not with_reward:
        return estimate_pairs(sample, lambda pairs: pairs.term_variance)
    # The noise in the sampled rewards' variance is taken out: that of 2 N normals about their mean is known.
    expected = 1 - 1 / (2 * root**2)
    return estimate_pairs(sample, lambda pairs: pairs.variance - (pairs.reward_second - expected))


def _share_against(relation: Relation, excess: sp.Expr) -> Callable[[sp.Expr], Statement]:
    bound = 1 / (N * alpha + 1) + excess
    return lambda share: Statement(
        sp.factor(share - bound), relation, sp.S.Zero, scaling.VARIANCE_SHARE.domains
    )


def _variance_at_root_scaling(what: str, with_reward: bool) -> Simulation:
    def trials(context: Context) -> Iterator[Trial]:
        ladder = context.size({4: 8, 8: 4, 16: 2}, {4: 48, 8: 24, 16: 8}, {8: 16, 16: 8, 32: 4})
        found = [_variance_at(context, *rung, with_reward) for rung in ladder.items()]
        point = {"N": "oo", "A": 2, "beta": 0.5, "reward variance": 1}
        yield Trial(point, float(with_reward), extrapolate(list(ladder), found))

    return Simulation(f"the variance of {what} in solved MDPs, extrapolated in 1/sqrt(N)", trials)


def _pattern(states: int) -> tuple[list[Fraction], list[Fraction]]:
    """Values, and the perturbations of their weights in units of 1/N^2."""
    return [Fraction(state % 3) ** 2 for state in range(states)], [
        Fraction(4 - 5 * state % 7) for state in range(states)
    ]


def _perturbation_point(states: int) -> Point:
    pairs = list(zip(*_pattern(states), strict=True))
    plain = {f"M_{k}": sum(value**k for value, _ in pairs) / states for k in (1, 2)}
    return {
        "N": states,
        **plain,
        **{f"D_{k}": sum(d * value**k for value, d in pairs) / states for k in (0, 1, 2)},
    }


def _flat_and_perturbed(states: int) -> Iterator[tuple[list[Fraction], list[Fraction]]]:
    """The weights, and the values, before and after the perturbation."""
    values, shifts = _pattern(states)
    return (([Fraction(1, states) + on * d / states**2 for d in shifts], values) for on in (0, 1))


def _exact_perturbation(N: int, **_: Fraction) -> list[Fraction]:
    flat, perturbed = (backup.exact_moments(*each, [Fraction(0)] * N) for each in _flat_and_perturbed(N))
    return [after - before for before, after in zip(flat, perturbed, strict=True)]


def _sampled_perturbation(context: Context, N: int, **_: Any) -> tuple[Estimate, Estimate]:
    flat, perturbed = (
        sample_scalars(
            context,
            backup.update_moments,
            weights=tuple(map(float, weights)),
            means=tuple(map(float, values)),
            deviations=(0.0,) * N,
        )
        for weights, values in _flat_and_perturbed(N)
    )
    both = Sample(np.stack([flat.rows, perturbed.rows], axis=2), flat.size + perturbed.size)
    return both.estimate(lambda row: np.diff(row[0])[0]), both.estimate(
        lambda row: np.diff(row[1] - row[0] ** 2)[0]
    )


def _is_of_first_order(changes: sp.Expr) -> list[Statement]:
    domains, limit = scaling.PERTURBATION.domains, Approach(N, sp.oo)
    return [Statement(change, "==", BigO(1 / N), domains, limit=limit) for change in changes]


_SHARES = ({"N": 3, "alpha": "1/3"}, {"N": 2, "alpha": "7/2"}, {"N": 5, "alpha": "1/1000"})
_PERTURBATIONS = [_perturbation_point(states) for states in (3, 5, 12)]

CLAIMS = (
    Claim(
        "dmfp.variance-share.threshold",
        "The transition term's variance vanishes exactly when the total weight grows",
        "dmfp",
        ("4.2", "A.2"),
        "extension",
        (
            Equals(scaling.share_from_squares),
            Exact(_URN, _exact_share, _SHARES),
            Simulation("sampled Dirichlet averages of normal values", _sampled_share, _SHARES[:1]),
            Holds(_share_against(">=", sp.S.Zero), "lower bound"),
            Holds(_share_against("<=", 1 / N), "upper bound"),
        ),
        scaling.VARIANCE_SHARE,
        note=r"This lies between $1/(N\alpha + 1)$ and that plus 1/N. So as N grows it tends to 0 if and "
        r"only if $N\alpha$ tends to infinity, which agrees with the opening remark of Appendix B.2.",
    ),
    Claim(
        "dmfp.variance-share.printed",
        "Weights of at least 1/sqrt(N) make the transition term's variance vanish",
        "dmfp",
        (),
        "printed",
        (
            Equals(lambda: scaling.share_from_squares().subs(alpha, 1 / sp.sqrt(N))),
            Exact(_URN, lambda N: _exact_share(N, Fraction(1, math.isqrt(N))), ({"N": 4}, {"N": 1})),
            Simulation(
                "sampled Dirichlet averages of normal values",
                lambda context, N: _sampled_share(context, N, N**-0.5),
                ({"N": 2},),
            ),
            Holds(
                lambda _: Statement(
                    sp.factor(scaling.VARIANCE_SHARE.expr.diff(alpha)),
                    "<=",
                    sp.S.Zero,
                    scaling.VARIANCE_SHARE.domains,
                ),
                "larger weights leave less",
            ),
            Holds(lambda share: Statement(sp.Limit(share, N, sp.oo), "==", sp.S.Zero), "it vanishes"),
        ),
        scaling.SHARE_AT_ROOT_SCALING,
        section="7",
        note="The formula is ours; the paper says only that it vanishes. Its condition is sufficient, but it "
        "is not the threshold.",
    ),
    Claim(
        "dmfp.vanishing-variance.printed",
        "At that scaling the transition term's variance vanishes in solved MDPs too",
        "dmfp",
        (),
        "printed",
        (_variance_at_root_scaling("the transition term", with_reward=False),),
        prose=r"With weights of $1/\sqrt{N}$, the process that the transitions add to the rewards has no "
        "variance in the limit.",
        section="B.2.1",
        note="The paper's Gaussian process is read as the transition term, of which Section 7 says the same. "
        "A Q-value keeps the variance of its reward, as the next claim shows.",
    ),
    Claim(
        "dmfp.vanishing-variance.corrected",
        "At that scaling a Q-value's variance tends to its reward's",
        "dmfp",
        (),
        "corrected",
        (_variance_at_root_scaling("a Q-value", with_reward=True),),
        prose=r"With weights of $1/\sqrt{N}$, a Q-value's variance tends to $\sigma_\rho^2$.",
        section="B.2.1",
    ),
    Claim(
        "dmfp.small-perturbation.printed",
        "A perturbation of second order in the weights moves the transition term's moments by O(1/N)",
        "dmfp",
        (),
        "printed",
        (
            Equals(scaling.perturbation_from_mean_square),
            Exact("every pair of draws from Polya's urn", _exact_perturbation, _PERTURBATIONS),
            Simulation(
                "sampled Dirichlet averages, before and after", _sampled_perturbation, _PERTURBATIONS[:1]
            ),
            Holds(_is_of_first_order, "order of the changes"),
        ),
        scaling.PERTURBATION,
        section="B.2.1",
        note="The formula is ours. Both changes are of order 1/N, so such perturbations can be ignored, as "
        "the paper says. An observed transition is not one: it adds a whole unit to a weight.",
    ),
)
