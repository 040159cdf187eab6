"""Claims on the definition of a Q-value and on value iteration (2.1, 3.1)."""

from collections.abc import Iterator
from itertools import product

from derivata.derivations.dmfp import bellman
from derivata.derivations.formula import Formula
from derivata.numerics.dmfp_evidence import bellman as evidence
from derivata.verify.checks import Reference, Simulation
from derivata.verify.claim import Claim, Erratum
from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence, Witness
from derivata.verify.judge.statistics import Estimate
from derivata.verify.papers.common.sampling import sample_scalars
from derivata.verify.papers.dmfp.general import InGeneral

TITLE = "Q-values and the Bellman equation"

_CHAINS = (
    {"beta": "0.7", "p": "0.3", "q": "0.6", "r_1": "2", "r_2": "-0.5"},
    {"beta": "0.999", "p": "1", "q": "1", "r_1": "-3", "r_2": "7"},
    {"beta": "0", "p": "0.01", "q": "0", "r_1": "1", "r_2": "5"},
)


def _episodes(context: Context, **chain: float) -> Estimate:
    return sample_scalars(context, evidence.episode_return, **chain).estimate()


def _solves_bellman(start: int) -> InGeneral:
    return InGeneral(
        "inv(eye(N) - beta*T)*r",
        f"Sum(beta**t*T**t*r, (t, {start}, oo))",
        {"N": "integer [1, oo)", "T": "stochastic matrix(N, N)", "r": "vector(N)", "beta": "[0, 1)"},
        {"N": 2, "T": bellman.TRANSITIONS, "r": bellman.REWARDS, "beta": bellman.beta},
    )


_CHECKS = (
    Reference("the limit of the iteration 3.1", evidence.iterated_value, _CHAINS),
    Simulation("returns of episodes that end with chance 1 - beta at each step", _episodes, _CHAINS[:1]),
)


def _against_every_policy(formula: Formula, context: Context) -> Iterator[Evidence]:
    """Set iterates of 3.1 beside the best discounted sums that any time-dependent policy collects."""
    shapes = context.size(((2, 2, 3), (3, 2, 2)), ((2, 2, 4), (3, 2, 3), (2, 3, 3)), ((2, 2, 6), (3, 3, 3)))
    detail = f"every time-dependent policy of {len(shapes)} random MDPs, in rational arithmetic"
    compared = 0
    for states, actions, horizon in shapes:
        mdp = evidence.random_mdp(context.seed, states, actions)
        table = evidence.iterate(mdp, horizon)
        for state, action in product(range(states), range(actions)):
            best = evidence.best_return(mdp, horizon, state, action)
            if best != table[state][action]:
                point = {"N": states, "A": actions, "horizon": horizon, "state": state, "action": action}
                labels = {name: str(value) for name, value in point.items()}
                witness = Witness(labels, str(best), str(table[state][action]))
                yield Evidence("exhaustive", "disagrees", detail, witness=witness)
                return
            compared += 1
    yield Evidence("exhaustive", "agrees", detail, strength={"points": compared})


CLAIMS = (
    Claim(
        "dmfp.q-value.printed",
        "The sum from t = 1 solves the Bellman equation of any chain, shown on two states",
        "dmfp",
        ("2.1",),
        "printed",
        (_solves_bellman(1), *_CHECKS),
        bellman.Q_VALUE_PRINTED,
        erratum=Erratum(
            "slip",
            "The sum must start at t = 0, or it leaves out the reward with which 3.1 begins. "
            "The rest of the paper works from 3.1 and is not affected.",
            "dmfp.q-value.corrected",
            stops_at=("3.1",),
        ),
    ),
    Claim(
        "dmfp.q-value.corrected",
        "The sum from t = 0 solves the Bellman equation of any chain, shown on two states",
        "dmfp",
        ("2.1", "3.1"),
        "corrected",
        (_solves_bellman(0), *_CHECKS),
        bellman.Q_VALUE,
    ),
    Claim(
        "dmfp.value-iteration.printed",
        "Iterates of 3.1 are the optimal Q-values of finite horizons",
        "dmfp",
        ("3.1",),
        "printed",
        (_against_every_policy,),
        prose="After n updates from zero, 3.1 gives the largest discounted sum of n rewards that any policy "
        "can expect. So a finite horizon needs no theory beyond that of the iterates.",
        section="1.1",
    ),
)
