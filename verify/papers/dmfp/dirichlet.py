"""Claims on the moments of a Dirichlet vector (A.1, A.2, B.26 to B.28)."""

import mpmath as mp

from derivata.derivations.dmfp import dirichlet
from derivata.derivations.dmfp.dirichlet import alpha_0, alpha_i, alpha_j
from derivata.derivations.domain import integers, interval
from derivata.numerics.evidence.dmfp import dirichlet as evidence
from derivata.verify.checks import Equals, Reference, Simulation
from derivata.verify.claim import Claim
from derivata.verify.judge.context import Context
from derivata.verify.judge.statistics import Estimate
from derivata.verify.papers.common.sampling import sample_scalars

TITLE = "Moments of the Dirichlet distribution"

# Pairs of weights out of a total: singular at an end, smooth, nearly all on the corners, and sharply peaked.
_WEIGHTS = (("1/2", "2", "11/2"), ("3", "2", "11/2"), ("1/1000", "1/500", "1/100"), ("300", "150", "500"))
_PAIRS = [dict(zip(("alpha_i", "alpha_j", "alpha_0"), weights, strict=True)) for weights in _WEIGHTS]
_SHARES = [{"alpha_i": pair["alpha_i"], "alpha_0": pair["alpha_0"]} for pair in _PAIRS]
_SPLITS = [
    {"alpha_i": own, "alpha_r": rest}
    for own, rest in (("1/2", "5"), ("3", "5/2"), ("1/1000", "9/1000"), ("300", "200"))
]
_DIAGONAL = {**_PAIRS[0], "alpha_j": _PAIRS[0]["alpha_i"], "delta": 1}
_ENTRIES = [{**_PAIRS[0], "delta": 0}, _DIAGONAL, *({**pair, "delta": 0} for pair in _PAIRS[1:])]
_SYMMETRIC = [{"N": 3, "alpha": "1/3"}, {"N": 7, "alpha": "5/2"}, {"N": 500, "alpha": "1/500"}]
_SYMMETRIC_ENTRIES = [{**point, "delta": delta} for point in _SYMMETRIC for delta in (0, 1)]
_CONSISTENT = {alpha_i: interval(0, 1), alpha_j: interval(0, 1), alpha_0: interval(2, 10)}
_CONSISTENT_ENTRY = {**_CONSISTENT, dirichlet.delta: integers(0, 0)}

_QUADRATURE = "quadrature of the Beta marginals"
_SAMPLED = "sampled Dirichlet vectors"


def _sampled(context: Context, *weights: float) -> tuple[Estimate, Estimate, Estimate]:
    """The first component's mean, its variance, and its covariance with the second."""
    sample = sample_scalars(context, evidence.pair_moments, weights=weights)
    return (
        sample.estimate(lambda row: row[0]),
        sample.estimate(lambda row: row[2] - row[0] ** 2),
        sample.estimate(lambda row: row[3] - row[0] * row[1]),
    )


def _sampled_mean(context: Context, alpha_i: float, alpha_0: float) -> Estimate:
    return _sampled(context, alpha_i, alpha_0 - alpha_i)[0]


def _sampled_variance(context: Context, alpha_i: float, alpha_r: float) -> Estimate:
    return _sampled(context, alpha_i, alpha_r)[1]


def _sampled_entry(
    context: Context, alpha_i: float, alpha_j: float, alpha_0: float, delta: int = 0
) -> Estimate:
    if delta:
        return _sampled_variance(context, alpha_i, alpha_0 - alpha_i)
    return _sampled(context, alpha_i, alpha_j, alpha_0 - alpha_i - alpha_j)[2]


def _sampled_symmetric(context: Context, N: int, alpha: float) -> tuple[Estimate, ...]:
    return _sampled(context, *[alpha] * N)


def _sampled_symmetric_entry(context: Context, N: int, alpha: float, delta: int) -> Estimate:
    return _sampled_symmetric(context, N, alpha)[1 if delta else 2]


def _symmetric_entry(N: int, alpha: mp.mpf, delta: int) -> mp.mpf:
    return evidence.covariance(alpha, alpha, N * alpha, delta)


def _symmetric(N: int, alpha: mp.mpf) -> tuple[mp.mpf, ...]:
    return evidence.mean(alpha, N * alpha), _symmetric_entry(N, alpha, 1), _symmetric_entry(N, alpha, 0)


_VARIANCE_CHECKS = (
    Equals(dirichlet.variance_from_gammas),
    Reference(_QUADRATURE, evidence.variance, _SPLITS),
    Simulation(_SAMPLED, _sampled_variance, _SPLITS[:1]),
)
_COVARIANCE_CHECKS = (
    Reference(_QUADRATURE, evidence.covariance, _PAIRS),
    Simulation(_SAMPLED, _sampled_entry, _PAIRS[:1]),
)
_MATRIX_CHECKS = (
    Reference(_QUADRATURE, evidence.covariance, _ENTRIES),
    Simulation(_SAMPLED, _sampled_entry, _ENTRIES[:2]),
)

CLAIMS = (
    Claim(
        "dmfp.dirichlet-mean.printed",
        "Mean of a Dirichlet component",
        "dmfp",
        ("A.1", "B.26"),
        "printed",
        (
            Equals(lambda: dirichlet.ratio_of_constants((alpha_i, 1))),
            Reference(_QUADRATURE, evidence.mean, _SHARES),
            Simulation(_SAMPLED, _sampled_mean, _SHARES[:1]),
        ),
        dirichlet.MEAN,
        note="The proofs that follow take a second road: the components are independent gamma "
        "variables over their sum, and are independent of that sum.",
    ),
    Claim(
        "dmfp.dirichlet-variance.printed",
        "Variance of a Dirichlet component",
        "dmfp",
        ("A.1",),
        "printed",
        _VARIANCE_CHECKS,
        dirichlet.VARIANCE_PRINTED,
        note=r"Here $\alpha_r$ is the sum of the other weights.",
    ),
    Claim(
        "dmfp.dirichlet-variance.corrected",
        "Variance of a Dirichlet component",
        "dmfp",
        ("A.1",),
        "corrected",
        _VARIANCE_CHECKS,
        dirichlet.VARIANCE,
    ),
    Claim(
        "dmfp.dirichlet-covariance.printed",
        "Covariance of two Dirichlet components",
        "dmfp",
        ("A.1",),
        "printed",
        (Equals(dirichlet.covariance_from_gammas, domains=_CONSISTENT), *_COVARIANCE_CHECKS),
        dirichlet.COVARIANCE_PRINTED,
    ),
    Claim(
        "dmfp.dirichlet-covariance.corrected",
        "Covariance of two Dirichlet components",
        "dmfp",
        ("A.1",),
        "corrected",
        (Equals(dirichlet.covariance_from_gammas), *_COVARIANCE_CHECKS),
        dirichlet.COVARIANCE,
    ),
    Claim(
        "dmfp.dirichlet-symmetric.printed",
        "Dirichlet moments for N equal weights",
        "dmfp",
        ("A.2", "B.27"),
        "printed",
        (
            Equals(dirichlet.symmetric_moments),
            Reference(_QUADRATURE, _symmetric, _SYMMETRIC),
            Simulation(_SAMPLED, _sampled_symmetric, _SYMMETRIC[:1]),
        ),
        dirichlet.SYMMETRIC_MOMENTS,
    ),
    Claim(
        "dmfp.dirichlet-matrix.printed",
        "Dirichlet covariance matrix",
        "dmfp",
        ("B.26",),
        "printed",
        (Equals(dirichlet.covariance_matrix_from_gammas, domains=_CONSISTENT_ENTRY), *_MATRIX_CHECKS),
        dirichlet.COVARIANCE_MATRIX_PRINTED,
    ),
    Claim(
        "dmfp.dirichlet-matrix.corrected",
        "Dirichlet covariance matrix",
        "dmfp",
        ("B.26",),
        "corrected",
        (Equals(dirichlet.covariance_matrix_from_gammas), *_MATRIX_CHECKS),
        dirichlet.COVARIANCE_MATRIX,
    ),
    Claim(
        "dmfp.dirichlet-symmetric-matrix.printed",
        "Dirichlet covariance matrix for N equal weights",
        "dmfp",
        ("B.28",),
        "printed",
        (
            Equals(lambda: dirichlet.COVARIANCE_MATRIX.expr.subs(dirichlet.EQUAL_WEIGHTS)),
            Reference(_QUADRATURE, _symmetric_entry, _SYMMETRIC_ENTRIES),
            Simulation(_SAMPLED, _sampled_symmetric_entry, _SYMMETRIC_ENTRIES[:2]),
        ),
        dirichlet.SYMMETRIC_MATRIX,
        note="The paper states it for weights of 1/N. It holds for any common weight.",
    ),
)
