"""How one Bellman update carries a mean and a variance forward (4.1, 4.2, A.7 to A.10)."""

import sympy as sp

from derivata.derivations.dmfp import dirichlet
from derivata.derivations.dmfp.dirichlet import N, alpha

c, m, v = sp.symbols("c m v")

_mean, _variance, _covariance = dirichlet.symmetric_moments()

# The variance of sum(P V), for N independent values of mean m and variance v, in its two parts.
KEPT_TERM = sp.factor(N * _variance * (m**2 + v) + N * (N - 1) * _covariance * m**2)
DROPPED_TERM = N * _mean**2 * v
BACKUP_MEAN = N * _mean * m
BACKUP_VARIANCE = sp.factor(KEPT_TERM + DROPPED_TERM)
BACKUP_VARIANCE_LIMIT = sp.cancel(BACKUP_VARIANCE.subs(N, c / alpha)).subs(alpha, 0)
