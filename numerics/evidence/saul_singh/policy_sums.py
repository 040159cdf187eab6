"""Sums over every policy of a small MDP, in mpmath at its current precision."""

from collections.abc import Callable, Sequence

import mpmath as mp

from derivata.numerics.evidence.saul_singh.small_mdps import Policy, hamming_distance, policies


def _log_sum(rewards: Sequence[mp.mpf], exponent: Callable[[Policy, mp.mpf, mp.mpf], mp.mpf]) -> mp.mpf:
    """ln(sum of exp(N exponent)) / N; the exponent sees a policy and its means of a and of r a."""
    states = len(rewards)
    exponents = (exponent(p, mp.mpf(sum(p)) / states, mp.fdot(p, rewards) / states) for p in policies(states))
    return mp.log(mp.fsum(mp.exp(states * each) for each in exponents)) / states


def fourier_exponent(
    rewards: Sequence[mp.mpf], muhat: mp.mpf, vhat: mp.mpf, mu: mp.mpf, v: mp.mpf, gamma: mp.mpf
) -> mp.mpf:
    """ln(integrand of equation 37, summed over policies) / N."""
    scale = 1 - gamma + gamma * mu
    return _log_sum(rewards, lambda _, mined, paid: muhat * (mu - mined) + vhat * (v - paid / scale))


def tilted_exponent(
    rewards: Sequence[mp.mpf],
    phi: mp.mpf,
    v: mp.mpf,
    gamma: mp.mpf,
    centre: Policy | None = None,
    omega: mp.mpf = 0,
    f: mp.mpf = 0,
) -> mp.mpf:
    """ln(sum over policies of exp(N (phi D (return - v) + omega (f - radius about `centre`)))) / N."""

    def exponent(policy: Policy, mined: mp.mpf, paid: mp.mpf) -> mp.mpf:
        radius = mp.mpf(hamming_distance(policy, centre or policy)) / len(policy)
        return phi * (paid - v * (1 - gamma + gamma * mined)) + omega * (f - radius)

    return _log_sum(rewards, exponent)


def entropy(rewards: Sequence[mp.mpf], v: mp.mpf, gamma: mp.mpf) -> mp.mpf:
    """The entropy per state of the most random policy, with independent actions, whose return is v."""

    def chances(phi: mp.mpf) -> list[mp.mpf]:
        return [1 / (1 + mp.exp(-phi * (reward - gamma * v))) for reward in rewards]

    def returned(mined: list[mp.mpf]) -> mp.mpf:
        return mp.fdot(mined, rewards) / (len(rewards) * (1 - gamma) + gamma * mp.fsum(mined))

    mined = chances(mp.findroot(lambda phi: returned(chances(phi)) - v, (0, 1)))
    return -mp.fsum(p * mp.log(p) + (1 - p) * mp.log(1 - p) for p in mined) / len(rewards)


def stationary_law(energies: Sequence[mp.mpf], beta: mp.mpf) -> list[mp.mpf]:
    """Solve for the law that single Metropolis flips leave unchanged. Policies are numbered by their bits."""
    size = len(energies)
    bits = size.bit_length() - 1
    flows = mp.zeros(size)
    for policy in range(size):
        for neighbour in (policy ^ (1 << bit) for bit in range(bits)):
            rate = min(1, mp.exp(-beta * (energies[neighbour] - energies[policy]))) / mp.mpf(bits)
            flows[neighbour, policy] += rate
            flows[policy, policy] -= rate
    flows[0, :] = mp.ones(1, size)  # One balance is redundant; the probabilities add up to 1.
    return list(mp.lu_solve(flows, mp.unitvector(size, 1)))
