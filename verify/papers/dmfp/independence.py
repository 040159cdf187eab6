"""Claims on how Q-values depend on each other, across state-action pairs and across iterations."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations

import numpy as np

from derivata.numerics.evidence.dmfp import ensembles, extremes
from derivata.numerics.evidence.dmfp.ensembles import PairStatistics
from derivata.verify.checks import Between, Simulation
from derivata.verify.claim import Claim
from derivata.verify.judge.context import Context
from derivata.verify.judge.statistics import Estimate, Trial, extrapolate
from derivata.verify.papers.common.sampling import exponent
from derivata.verify.papers.dmfp.ensembles import at_infinite_size, estimate_pairs, sample_mdps

TITLE = "Are the Q-values independent?"

# Few actions and a short memory keep finite-size terms small at the sizes that can be sampled in bulk.
_ACTIONS, _DISCOUNT = 2, 0.5
_SETTING = {"actions": _ACTIONS, "discount": _DISCOUNT}
_LIMIT = {"N": "oo", "A": _ACTIONS, "beta": _DISCOUNT}
_VISITS = 4
_HORIZON = 4


def _flat_ladder(context: Context) -> dict[int, int]:
    """The shared shift is seen once in each MDP, so a chunk needs many for its mean to be near normal."""
    sizes = context.size((10, 40, 160), (20, 80, 320), (50, 200, 800))
    return dict.fromkeys(sizes, context.size(64, 176, 256))


def _flat_limit(context: Context, statistic: Callable[[PairStatistics], float]) -> Estimate:
    return at_infinite_size(context, _flat_ladder(context), statistic, **_SETTING)


def _other_pairs_unrelated(context: Context) -> Iterator[Trial]:
    for other, statistic in (
        ("the other action's reward", lambda pairs: pairs.with_sibling_reward),
        ("the other action's Q-value", lambda pairs: pairs.sibling),
    ):
        yield Trial({**_LIMIT, "covariance with": other}, 0.0, _flat_limit(context, statistic))


def _covariance_with_rewards(context: Context) -> Iterator[Trial]:
    """By Stein's lemma this is the response to raising every reward at once, which is the horizon."""
    for states, mdps in _flat_ladder(context).items():
        sample = sample_mdps(context, ensembles.pair_statistics, mdps, states=states, **_SETTING)
        total = partial(PairStatistics.with_all_rewards, pairs=states * _ACTIONS)
        yield Trial({**_LIMIT, "N": states}, 1 / (1 - _DISCOUNT), estimate_pairs(sample, total))


def _covariance_with_own_reward(context: Context) -> Iterator[Trial]:
    """The noise in the variance of the sampled rewards is divided out."""
    yield Trial(_LIMIT, 1.0, _flat_limit(context, lambda pairs: pairs.with_reward / pairs.reward_second))


def _pair_covariances(context: Context) -> dict[int, Estimate]:
    covariances = {}
    for states, mdps in _flat_ladder(context).items():
        sample = sample_mdps(context, ensembles.pair_statistics, mdps, states=states, **_SETTING)
        covariances[states] = estimate_pairs(
            sample, partial(PairStatistics.covariance, pairs=states * _ACTIONS)
        )
    return covariances


def _covariance_vanishes(context: Context) -> Iterator[Trial]:
    covariances = _pair_covariances(context)
    yield Trial(_LIMIT, 0.0, extrapolate(list(covariances), list(covariances.values())))


def _covariance_exponent(context: Context) -> Iterator[Between]:
    covariances = _pair_covariances(context)
    yield Between({"N": f"{min(covariances)} to {max(covariances)}"}, exponent(covariances), -1.1, -0.9)


def _siblings_unrelated(context: Context) -> Iterator[Trial]:
    yield Trial({**_LIMIT, "of": "values"}, 0.0, _flat_limit(context, lambda pairs: pairs.sibling))
    yield Trial({**_LIMIT, "of": "squares"}, 0.0, _flat_limit(context, lambda pairs: pairs.sibling_squares))


def _after_learning(statistic: Callable[[PairStatistics], float]) -> Callable[[Context], Iterator[Trial]]:
    def trials(context: Context) -> Iterator[Trial]:
        ladder = context.size({20: 8, 160: 16}, {25: 40, 250: 72}, {60: 32, 600: 64})
        estimate = at_infinite_size(context, ladder, statistic, visits=_VISITS, **_SETTING)
        yield Trial({**_LIMIT, "n": _VISITS}, 0.0, estimate)

    return trials


def _unexplained_covariance(pairs: PairStatistics) -> float:
    return pairs.sibling - (_DISCOUNT * _VISITS / (_VISITS + 1)) ** 2 * pairs.value_second


_ITERATED = {"actions": 5, "discount": 0.9}
_ITERATED_LIMIT = {"N": "oo", "A": _ITERATED["actions"], "beta": _ITERATED["discount"]}


def _iterated_limit(context: Context, statistic: Callable[[np.ndarray], float]) -> Estimate:
    """A statistic of `iterate_covariances`, extrapolated in 1/N."""
    ladder = context.size({100: 1, 1_000: 1}, {400: 4, 8_000: 4}, {1_600: 3, 32_000: 3})
    samples = (
        sample_mdps(
            context, ensembles.iterate_covariances, mdps, states=states, horizon=_HORIZON, **_ITERATED
        )
        for states, mdps in ladder.items()
    )
    return extrapolate(list(ladder), [sample.estimate(statistic) for sample in samples])


def _recursion_trial(context: Context, n: int, m: int) -> Trial:
    """Cov(Q^n, Q^m) less the sampled reward variance and beta^2 Cov(V^(n-1), V^(m-1)) / 2."""

    def residual(rows: np.ndarray) -> float:
        q, values, _ = rows
        return q[n, m] - q[1, 1] - _ITERATED["discount"] ** 2 / 2 * values[n - 1, m - 1]

    return Trial({**_ITERATED_LIMIT, "n": n, "m": m}, 0.0, _iterated_limit(context, residual))


def _two_time_recursion(context: Context) -> Iterator[Trial]:
    return (_recursion_trial(context, n, m) for n, m in combinations(range(1, _HORIZON + 1), 2))


def _own_correlation(context: Context) -> Iterator[Between]:
    def correlation(rows: np.ndarray) -> float:
        return rows[0, 2, _HORIZON] / math.sqrt(rows[0, 2, 2] * rows[0, _HORIZON, _HORIZON])

    yield Between({**_ITERATED_LIMIT, "n": 2, "m": _HORIZON}, _iterated_limit(context, correlation), low=0.9)


def _others_uncorrelated(context: Context) -> Iterator[Trial]:
    estimate = _iterated_limit(context, lambda rows: rows[2, 2, _HORIZON])
    yield Trial({**_ITERATED_LIMIT, "n": 2, "m": _HORIZON}, 0.0, estimate)


def _variance_at_each_horizon(context: Context) -> Iterator[Trial]:
    return (_recursion_trial(context, n, n) for n in range(2, _HORIZON + 1))


def _second_horizon(context: Context) -> Iterator[Trial]:
    """With two steps to go, values are maxima of exactly Gaussian rewards."""
    predicted = 1 + _ITERATED["discount"] ** 2 / 2 * float(extremes.compare(_ITERATED["actions"]).exact[1])
    yield Trial({**_ITERATED_LIMIT, "n": 2}, predicted, _iterated_limit(context, lambda rows: rows[0, 2, 2]))


_EXTRAPOLATED = "in solved MDPs, extrapolated in 1/N"

CLAIMS = (
    Claim(
        "dmfp.local-chaos.printed",
        "In the limit a Q-value is uncorrelated with another pair's reward and Q-value",
        "dmfp",
        ("A.3", "A.6"),
        "printed",
        (
            Simulation(
                f"covariances between two actions of one state, {_EXTRAPOLATED}", _other_pairs_unrelated
            ),
        ),
        prose="Under the 1/N prior at infinite N, a Q-value is uncorrelated with the reward and with the "
        "Q-value of another action, even in the same state.",
        note="A.3, A.5 and A.6 are read as being about distinct pairs, since a Q-value contains its own "
        "reward. They assume independence, of which covariances test a part.",
    ),
    Claim(
        "dmfp.local-chaos.rewards",
        "The other pairs' rewards share a fixed covariance, so each has a part of order 1/N",
        "dmfp",
        ("A.3",),
        "extension",
        (
            Simulation(
                "a Q-value's covariance with the sum of all rewards", _covariance_with_rewards, part="sum"
            ),
            Simulation(
                f"its covariance with its own, {_EXTRAPOLATED}", _covariance_with_own_reward, part="own"
            ),
        ),
        prose=r"For normal rewards of variance 1, a Q-value's covariances with all N A rewards add up to "
        r"$1/(1 - \beta)$ at every N. Under the 1/N prior its own reward's share tends to 1.",
        note="No reward lowers a Q-value, so none of these covariances is negative. The other states are "
        "exchangeable, so the covariance with a reward of one of them is of order 1/N.",
    ),
    Claim(
        "dmfp.independence.flat-prior",
        "Under the 1/N prior, different Q-values decouple as the number of states grows",
        "dmfp",
        ("A.6",),
        "printed",
        (
            Simulation(f"the covariance of two Q-values {_EXTRAPOLATED}", _covariance_vanishes),
            Simulation("the exponent of N in that covariance", _covariance_exponent),
            Simulation(f"covariances between two actions of one state, {_EXTRAPOLATED}", _siblings_unrelated),
        ),
        prose="With weights of 1/N and a fixed discount, the covariance of two different Q-values vanishes, "
        "as a power of N between -1.1 and -0.9. Two actions of one state are uncorrelated in the limit, "
        "and so are their squared deviations.",
        section="1.1",
        note="The test uses 2 actions and a discount of 1/2. The limit is slow at discounts near 1: see the "
        "measurements at the setting of Figure 6.1.",
    ),
    Claim(
        "dmfp.independence.printed",
        "Q-values are asymptotically independent during learning too",
        "dmfp",
        (),
        "printed",
        (
            Simulation(
                f"the covariance of a state's two Q-values {_EXTRAPOLATED}",
                _after_learning(lambda p: p.sibling),
            ),
        ),
        prose="The posterior factorises over state-action pairs as N grows, for Dirichlet posteriors in "
        "general.",
        section="1.1, A.2",
        note="In the test the states form a ring, and both actions of each have been seen 4 times to lead "
        "to the next.",
    ),
    Claim(
        "dmfp.independence.corrected",
        "Q-values that lead to the same state stay correlated",
        "dmfp",
        (),
        "corrected",
        (
            Simulation(
                f"that covariance less the prediction, {_EXTRAPOLATED}",
                _after_learning(_unexplained_covariance),
            ),
        ),
        prose="If two pairs have each been seen n times to reach a state of value V, their Q-values have "
        r"the covariance $\beta^2 \operatorname{Var}[V] \, n^2/(n + 1)^2$ at infinite N. This is the term "
        "that 4.2 drops. It is tested on the same ring.",
        section="1.1, B.2",
    ),
    Claim(
        "dmfp.iterate-correlation.printed",
        "Each Q-value is correlated with its own other iterates, and with no other pair's",
        "dmfp",
        (),
        "printed",
        (
            Simulation("the correlation of a Q-value's second and fourth iterates", _own_correlation),
            Simulation("the covariance of those iterates between two actions", _others_uncorrelated),
            Simulation(f"the two-time recursion over four iterates {_EXTRAPOLATED}", _two_time_recursion),
        ),
        prose="Under the 1/N prior at infinite N, "
        r"$\operatorname{Cov}[Q^n, Q^m] = \sigma_\rho^2 + \beta^2 \operatorname{Cov}[V^{n-1}, V^{m-1}]/2$ "
        "for one pair, where V is a state's value. With 5 actions and a discount of 0.9 the second and "
        "fourth iterates correlate above 0.9. Different pairs are uncorrelated.",
        section="1.1",
    ),
    Claim(
        "dmfp.finite-horizon.printed",
        "The variance recursion holds at each finite horizon",
        "dmfp",
        (),
        "printed",
        (
            Simulation(
                "the variance at horizon 2, against quadrature of the Gaussian maximum", _second_horizon
            ),
            Simulation(f"the recursion at horizons 2 to 4 {_EXTRAPOLATED}", _variance_at_each_horizon),
        ),
        prose="Under the 1/N prior at infinite N, a Q-value's variance with n steps to go follows by 4.2 "
        "from that of the values with n - 1 to go.",
        section="1.1",
        note="The Gaussian law, which the paper also claims at finite horizons, is refuted with the rest of "
        "it.",
    ),
)
