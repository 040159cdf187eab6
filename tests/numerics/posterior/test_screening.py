import numpy as np
import pytest

from derivata.numerics import Posterior, sample_mdp, sample_q
from derivata.numerics.posterior.batches import Ensemble
from derivata.numerics.posterior.screening import screen

POSTERIOR = Posterior.symmetric(21, 3, 0.8)


def test_the_screen_sees_the_mdp_that_is_solved():
    pays, gains = screen(Ensemble(POSTERIOR, 5), 200)
    pairs = np.arange(63)
    for index, (pay, gain) in enumerate(zip(pays, gains, strict=True)):
        transitions, rewards = sample_mdp(POSTERIOR, 5, index)
        assert pay == pytest.approx(rewards.max(axis=1).mean())
        stays = 0.8 * (transitions[pairs, pairs // 3] + np.array([[-1], [1]]) * 2.0**-7).clip(0, 1)
        low, high = (np.maximum(rewards.ravel() - pay, 0) * stays / (1 - stays)).max(axis=1)
        assert low <= gain <= high
    assert gains.max() > 2


def test_chosen_samples_are_those_of_the_whole_run():
    chosen = np.array([7, 0, 31])
    assert (Ensemble(POSTERIOR, 5).solve(chosen)[:, 0] == sample_q(POSTERIOR, 32, 5)[chosen]).all()
