"""What a sampled MDP shows before it is solved: how well it pays, and its best self-loop."""

import numpy as np

from derivata.numerics.compiled import kernel
from derivata.numerics.lane_math import extremes, larger
from derivata.numerics.lanes import (
    WIDTH,
    broadcast,
    count_from,
    count_true,
    gather,
    load_some,
    store_chosen,
    where,
)
from derivata.numerics.posterior.batches import Ensemble, Workspace, draw
from derivata.numerics.posterior.bellman import Plan, state_values
from derivata.numerics.posterior.dirichlet import Law
from derivata.numerics.posterior.policy import MDP
from derivata.numerics.posterior.rows import Pairs
from derivata.numerics.posterior.sticks import draw_piece, open_sticks, shorten
from derivata.numerics.validation import Floats

_CUT = 2.0**-7  # The chance of staying is found to within this.


def screen(ensemble: Ensemble, samples: int) -> tuple[Floats, Floats]:
    """For each sample, the mean over states of the best reward, and the greatest gain of a self-loop.

    A pair that pays e more than that mean, and stays with chance p, gains e gamma p / (1 - gamma p) by
    staying. Only a row's stick counts towards p, which is all of the row where every alpha is small.
    """
    law, plan, discount = ensemble.law, ensemble.plan, ensemble.posterior.discount
    return _screen(
        law, plan, ensemble.tables.states, ensemble.seed, discount, ensemble.workspace(plan), samples
    )


@kernel
def _screen(
    law: Law, plan: Plan, states: int, seed: np.uint64, discount: float, workspace: Workspace, samples: int
) -> tuple[Floats, Floats]:
    pay, gain, best = np.empty(samples), np.empty(samples), np.empty(states)
    well_paid, never = np.empty(len(plan.pairs), np.int64), np.zeros(1, np.bool_)
    for i in range(samples):
        mdp = draw(law, states, seed, np.uint64(i), discount, plan.policy, 0.0, workspace, never)
        state_values(mdp.rewards, plan.policy, best)
        pay[i], count = best.mean(), 0
        for at in range(0, len(plan.pairs), WIDTH):
            chosen = (load_some(mdp.rewards, at) > pay[i]) & (count_from(at) < len(plan.pairs))
            store_chosen(well_paid, count, count_from(at), chosen)
            count += count_true(chosen)
        gain[i] = _greatest_gain(mdp, plan, well_paid[:count], pay[i])
    return pay, gain


@kernel(_nrt=False)
def _greatest_gain(mdp: MDP, plan: Plan, pairs: Pairs, usual_pay: float) -> float:
    greatest = broadcast(0.0)
    for at in range(0, len(pairs), WIDTH):
        group = load_some(pairs, at)
        source, owners = open_sticks(mdp.sticks, group), gather(plan.owners, group)
        length, stay = gather(mdp.sticks.length, group), broadcast(0.0)
        while count_true(length > 0.0):
            state, kept, source = draw_piece(mdp.sticks, source)
            left = shorten(length, kept, _CUT)
            stay, length = stay + where(state == owners, mdp.discount * (length - left), 0.0), left
        greatest = larger(greatest, (gather(mdp.rewards, group) - usual_pay) * stay / (1.0 - stay))
    return extremes(greatest, greatest)[1]
