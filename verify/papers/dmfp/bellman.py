"""Claims on the definition of a Q-value and on value iteration (2.1, 3.1)."""

from collections.abc import Iterator
from itertools import product

import sympy as sp

from derivata.derivations.dmfp import bellman
from derivata.derivations.dmfp.symbols import discounted
from derivata.derivations.domain import Domains
from derivata.numerics.evidence.dmfp import bellman as evidence
from derivata.verify.checks import Case, Equals, Holds, Reference, Simulation, Stated
from derivata.verify.claim import Claim
from derivata.verify.judge.context import Context
from derivata.verify.judge.statistics import Estimate
from derivata.verify.papers.common.sampling import sample_scalars

TITLE = "Q-values and the Bellman equation"

_CHAINS = (
    {"beta": "0.7", "p": "0.3", "q": "0.6", "r_1": "2", "r_2": "-0.5"},
    {"beta": "0.999", "p": "1", "q": "1", "r_1": "-3", "r_2": "7"},
    {"beta": "0", "p": "0.01", "q": "0", "r_1": "1", "r_2": "5"},
)


def _episodes(context: Context, **chain: float) -> Estimate:
    return sample_scalars(context, evidence.episode_return, **chain).estimate()


def _solves_bellman(start: int, domains: Domains | None = None) -> tuple[Holds, Holds]:
    """On the two states that are shown, and on any chain."""
    in_general = Stated(
        f"inv(eye(N) - beta*T)*r == Sum(beta**t*T**t*r, (t, {start}, oo))",
        {"N": "integer [1, oo)", "T": "stochastic matrix(N, N)", "r": "vector(N)", "beta": "[0, 1)"},
        "at every size",
    )
    return Equals(bellman.solved_value, domains=domains), in_general


_CHECKS = (
    Reference("the limit of the iteration 3.1", evidence.iterated_value, _CHAINS),
    Simulation("returns of episodes that end with chance 1 - beta at each step", _episodes, _CHAINS[:1]),
)


def _against_every_policy(_: sp.Expr) -> Iterator[Case]:
    """Set iterates of 3.1 beside the best discounted sums that any time-dependent policy collects."""
    for seed, (states, actions, horizon) in enumerate(((2, 2, 4), (3, 2, 3), (2, 3, 3))):
        mdp = evidence.random_mdp(seed, states, actions)
        table = evidence.iterate(mdp, horizon)
        for state, action in product(range(states), range(actions)):
            point = {"N": states, "A": actions, "horizon": horizon, "state": state, "action": action}
            yield Case(point, evidence.best_return(mdp, horizon, state, action), "==", table[state][action])


CLAIMS = (
    Claim(
        "dmfp.q-value.printed",
        "The sum from t = 1 solves the Bellman equation of any chain, shown on two states",
        "dmfp",
        ("2.1",),
        "printed",
        (*_solves_bellman(1, discounted(bellman.Q_VALUE_PRINTED)), *_CHECKS),
        bellman.Q_VALUE_PRINTED,
    ),
    Claim(
        "dmfp.q-value.corrected",
        "The sum from t = 0 solves the Bellman equation of any chain, shown on two states",
        "dmfp",
        ("2.1", "3.1"),
        "corrected",
        (*_solves_bellman(0), *_CHECKS),
        bellman.Q_VALUE,
    ),
    Claim(
        "dmfp.value-iteration.printed",
        "Iterates of 3.1 are the optimal Q-values of finite horizons",
        "dmfp",
        ("3.1",),
        "printed",
        (Reference("every time-dependent policy of 3 random MDPs", _against_every_policy),),
        prose="After n updates from zero, 3.1 gives the largest discounted sum of n rewards that any policy "
        "can expect. So a finite horizon needs no theory beyond that of the iterates.",
        section="1.1",
    ),
)
