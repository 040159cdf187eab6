"""The law of a fixed policy's Q-value at infinite N, from raw moments of a stick-breaking equation."""

import mpmath as mp

from derivata.numerics.evidence.dmfp.dirichlet import beta_moments


def variance_and_kurtosis(beta: mp.mpf, nu_rho: mp.mpf) -> tuple[mp.mpf, mp.mpf]:
    """Iterate Q = rho + beta S and S = W Q + (1 - W) S in law, with W uniform and rho centred normal.

    Odd moments vanish by symmetry. Each iteration contracts, so the moments settle.
    """
    _, _, piece_2, piece_3, piece_4 = beta_moments(1, 1)  # 1 - W has the same moments as W.
    mixed = piece_2 - 2 * piece_3 + piece_4
    q_2 = q_4 = s_2 = s_4 = mp.mpf(0)
    for _ in range(2 * mp.mp.prec):  # The slowest factor is 2/3, and its square is below 1/2.
        s_2, s_4 = piece_2 * (q_2 + s_2), piece_4 * (q_4 + s_4) + 6 * mixed * q_2 * s_2
        q_2 = nu_rho + beta**2 * s_2
        q_4 = 3 * nu_rho**2 + 6 * nu_rho * beta**2 * s_2 + beta**4 * s_4
    return q_2, q_4 / q_2**2 - 3
