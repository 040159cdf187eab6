"""The symbols that several derivations share, and the domain of the discount."""

import sympy as sp

from derivata.derivations.domain import Domains, interval
from derivata.derivations.formula import Formula

# States, actions, one Dirichlet weight, and the discount.
N, A, alpha, beta = sp.symbols("N A alpha beta")

# The mean and variance of a reward.
mu_rho, nu_rho = sp.symbols("mu_rho nu_rho")

DISCOUNT = interval(0, 1, "[)")


def discounted(formula: Formula) -> Domains:
    """Its domains without the discount 0, at which there is no future and a witness would convince no one."""
    return {**formula.domains, beta: interval(0, 1)}
