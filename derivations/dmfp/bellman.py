"""The discounted sum 2.1 and the Bellman equation 3.1, written out for a two-state chain."""

import sympy as sp

from derivata.derivations.dmfp.symbols import DISCOUNT, beta
from derivata.derivations.domain import REAL, interval
from derivata.derivations.formula import Formula, Step

p, q, r_1, r_2, t = sp.symbols("p q r_1 r_2 t")

TRANSITIONS = sp.ImmutableMatrix([[1 - p, p], [q, 1 - q]])
REWARDS = sp.ImmutableMatrix([r_1, r_2])
_DOMAINS = {beta: DISCOUNT, p: interval(0, 1, "(]"), q: interval(0, 1, "[]"), r_1: REAL, r_2: REAL}

_memory = TRANSITIONS.trace() - 1
_long_run = (q * r_1 + p * r_2) / (p + q)
_transient = sp.factor(r_1 - _long_run)


def _discounted_sum(start: int) -> sp.Expr:
    """The sum from t = start of beta^t times the expected reward: two geometric series."""
    series = ((_long_run, beta), (_transient, beta * _memory))
    return sp.Add(*(size * ratio**start / (1 - ratio) for size, ratio in series))


_EXPECTED_REWARD = Step(
    "Let the policy leave state 1 with probability p and state 2 with probability q. "
    "From state 1, the expected reward at time t is",
    _long_run + _transient * _memory**t,
)
Q_VALUE = Formula(
    "Q_1",
    _discounted_sum(0),
    _DOMAINS,
    (_EXPECTED_REWARD, Step("Discount it and sum the two geometric series from t = 0.", _discounted_sum(0))),
)
Q_VALUE_PRINTED = Formula(
    "Q_1", _discounted_sum(1), _DOMAINS, (_EXPECTED_REWARD, Step("2.1 sums from t = 1.", _discounted_sum(1)))
)


def solved_value() -> sp.Expr:
    """The first state's value, from the two Bellman equations by Cramer's rule."""
    system = sp.eye(2) - beta * TRANSITIONS
    return (system.adjugate() * REWARDS)[0] / system.det()
