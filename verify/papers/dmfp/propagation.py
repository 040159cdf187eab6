"""Claims on how one update carries a mean and a variance forward (4.1, 4.2, A.7 to A.10)."""

from fractions import Fraction
from functools import cache
from typing import Any

from derivata.derivations.dmfp import propagation
from derivata.numerics.evidence.dmfp import backup
from derivata.verify.checks import Equals, Exact, Point, Simulation, Stated
from derivata.verify.claim import Claim
from derivata.verify.judge.context import Context
from derivata.verify.judge.statistics import Estimate
from derivata.verify.papers.common.sampling import sample_scalars

TITLE = "Propagating the mean and variance"


def _example(states: int) -> tuple[list[Fraction], list[Fraction], list[Fraction]]:
    """Unequal weights, and the means and standard deviations of the states' values."""
    numbers = [Fraction(state) for state in range(1, states + 1)]
    return [s**2 / 4 for s in numbers], [2 - 3 / s for s in numbers], [(s + 1) / 2 for s in numbers]


def _point(states: int, beta: str, mu_rho: str, nu_rho: str) -> Point:
    weights, means, deviations = _example(states)
    total = sum(weights)
    terms = [(weight / total, m, sd**2) for weight, m, sd in zip(weights, means, deviations, strict=True)]
    return {
        "N": states,
        "beta": beta,
        "mu_rho": mu_rho,
        "nu_rho": nu_rho,
        "alpha_0": total,
        "M_1": sum(p * m for p, m, _ in terms),
        "M_2": sum(p * m**2 for p, m, _ in terms),
        "W_1": sum(p * v for p, _, v in terms),
        "W_2": sum(p**2 * v for p, _, v in terms),
    }


_POINTS = (_point(3, "9/10", "1/4", "3/2"), _point(2, "1/3", "-2", "0"), _point(5, "99/100", "0", "1"))


@cache
def _enumerated(states: int) -> tuple[Fraction, Fraction]:
    return backup.exact_moments(*_example(states))


def _exact_mean(N: int, beta: Fraction, mu_rho: Fraction, **_: Fraction) -> Fraction:
    return mu_rho + beta * _enumerated(N)[0]


def _exact_variance(N: int, beta: Fraction, nu_rho: Fraction, **_: Fraction) -> Fraction:
    return nu_rho + beta**2 * _enumerated(N)[1]


def _sampled(
    context: Context, N: int, beta: float, mu_rho: float, nu_rho: float, **_: float
) -> tuple[Estimate, Estimate]:
    weights, means, deviations = (tuple(map(float, column)) for column in _example(N))
    return sample_scalars(
        context,
        backup.update_moments,
        weights=weights,
        means=means,
        deviations=deviations,
        discount=beta,
        reward_mean=mu_rho,
        reward_var=nu_rho,
    ).mean_and_variance()


def _sampled_mean(context: Context, **point: Any) -> Estimate:
    return _sampled(context, **point)[0]


def _sampled_variance(context: Context, **point: Any) -> Estimate:
    return _sampled(context, **point)[1]


def _after_visits(N: int, n: int) -> list[Fraction]:
    return [Fraction(1, N) + (n if state == 0 else 0) for state in range(N)]


def _exact_shared(N: int, n: int) -> Fraction:
    return backup.exact_shared_variance(_after_visits(N, n))


def _sampled_shared(context: Context, N: int, n: int) -> Estimate:
    weights = tuple(map(float, _after_visits(N, n)))
    return sample_scalars(context, backup.shared_variance, weights=weights).estimate()


_URN = "every outcome of two-point values and of Polya's urn"
_UPDATES = "sampled Bellman updates with normal values"
_ANY_POSTERIOR = {
    "N": "integer [1, oo)",
    "alpha": "positive vector(N)",
    "m": "vector(N)",
    "v": "nonnegative vector(N)",
    "beta": "[0, 1)",
}
_SUMS = (
    "alpha_0 = Sum(alpha[i], (i, 1, N))",
    "p = alpha/alpha_0",
    "M_1 = Sum(p[i]*m[i], (i, 1, N))",
    "M_2 = Sum(p[i]*m[i]**2, (i, 1, N))",
    "W_1 = Sum(p[i]*v[i], (i, 1, N))",
    "W_2 = Sum(p[i]**2*v[i], (i, 1, N))",
)
_MEAN_IN_GENERAL = Stated(
    "mu_rho + beta*Sum(EP(i)*m[i], (i, 1, N)) == {0}",
    {**_ANY_POSTERIOR, "mu_rho": "real"},
    define=(*_SUMS, "EP(i) = gamma(alpha[i] + 1)*gamma(alpha_0)/(gamma(alpha[i])*gamma(alpha_0 + 1))"),
)
_VARIANCE_IN_GENERAL = Stated(
    "nu_rho + beta**2*(Sum(Sum(EPP(i, j)*EVV(i, j), (j, 1, N)), (i, 1, N)) - dot(p, m)**2) == {0}",
    {**_ANY_POSTERIOR, "nu_rho": "nonnegative"},
    define=(
        *_SUMS,
        "EPP(i, j) = alpha[i]*(alpha[j] + KroneckerDelta(i, j))/(alpha_0*(alpha_0 + 1))",
        "EVV(i, j) = m[i]*m[j] + KroneckerDelta(i, j)*v[i]",
    ),
)
# The paper is about many states, so the witness has many, and a transition that has been seen.
_VARIANCE_AFTER_VISITS = Stated(
    "beta**2*((n + 1/N)*(n + 1/N + 1) + (N - 1)*(1/N + 1)/N)/((n + 1)*(n + 2)) == {0}",
    {"N": "integer [1000, oo)", "n": "integer [1, oo)"},
    "after visits",
    define=(
        *("beta = 9/10", "nu_rho = 0", "alpha_0 = n + 1", "M_1 = 0", "M_2 = 0", "W_1 = 1"),
        "W_2 = ((n + 1/N)**2 + (N - 1)/N**2)/(n + 1)**2",
    ),
)
_VARIANCE_CHECKS = (
    _VARIANCE_IN_GENERAL,
    Exact(_URN, _exact_variance, _POINTS),
    Simulation(_UPDATES, _sampled_variance, _POINTS[:1]),
)

_VISITS = ({"N": 3, "n": 2}, {"N": 7, "n": 0}, {"N": 1, "n": 4}, {"N": 6, "n": 100})

CLAIMS = (
    Claim(
        "dmfp.mean-update.printed",
        "Mean of the next iterate, for any posterior",
        "dmfp",
        ("4.1", "A.7"),
        "printed",
        (
            _MEAN_IN_GENERAL,
            Exact(_URN, _exact_mean, _POINTS),
            Simulation(_UPDATES, _sampled_mean, _POINTS[:1]),
        ),
        propagation.NEXT_MEAN,
        note="This section grants the independence assumptions A.3 to A.6; a later one tests them. The "
        "numerical checks give state s the weight $s^2/4$ and a value of mean $2 - 3/s$ and standard "
        "deviation $(s + 1)/2$.",
    ),
    Claim(
        "dmfp.covariance-sum.printed",
        "Variance of the next iterate as a sum of covariances",
        "dmfp",
        ("A.8", "A.9"),
        "printed",
        _VARIANCE_CHECKS,
        propagation.COVARIANCE_SUM,
    ),
    Claim(
        "dmfp.variance-update.printed",
        "Variance of the next iterate",
        "dmfp",
        ("4.2", "A.10"),
        "printed",
        (_VARIANCE_AFTER_VISITS, *_VARIANCE_CHECKS),
        propagation.NEXT_VARIANCE_PRINTED,
    ),
    Claim(
        "dmfp.variance-update.corrected",
        "Variance of the next iterate, for any posterior",
        "dmfp",
        ("4.2", "A.10"),
        "corrected",
        (_VARIANCE_AFTER_VISITS, *_VARIANCE_CHECKS),
        propagation.NEXT_VARIANCE,
    ),
    Claim(
        "dmfp.dropped-term.size",
        "Size of the dropped term after n observed transitions",
        "dmfp",
        ("4.2", "A.10"),
        "extension",
        (
            Equals(propagation.dropped_share_by_expansion),
            Exact(_URN, _exact_shared, _VISITS),
            Simulation("two independent rows averaging the same values", _sampled_shared, _VISITS[:1]),
        ),
        propagation.DROPPED_SHARE,
        note="This is the share of a value's variance that 4.2 leaves out: 1/N before any data, and at "
        "least a quarter after one observation, however large N is. It is also the covariance between two "
        "rows with this posterior, which is how the numerical checks measure it.",
    ),
)
