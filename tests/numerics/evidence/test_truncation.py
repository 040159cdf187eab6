"""Cutting sticks short moves no moment by as much as the papers' simulations could see."""

import math

import numpy as np
import pytest

from derivata.numerics.evidence.dmfp import truncation
from derivata.numerics.evidence.dmfp.beyond.learning import LAKE, setting_posterior
from derivata.numerics.posterior.ensemble import sample_iterates, sample_mdp, sample_q
from derivata.numerics.posterior.model import Posterior

CUT = truncation.RELATIVE_CUT
NEVER_STOP = np.zeros(1, np.bool_)


def test_a_row_gains_about_the_square_of_the_cut():
    posterior = Posterior.symmetric(4000, 10, 0.9)
    short, whole = truncation.truncated(posterior, 3, 1e-8).mdp(0, NEVER_STOP)[0], sample_mdp(posterior, 3)[0]
    np.testing.assert_allclose(short.sum(axis=1), 1)
    assert short.nnz < whole.nnz / 4
    gain = (short * short - whole * whole).sum(axis=1)
    assert 0 < gain.mean() < 2 * CUT**2 * math.log(1 / CUT)


def test_the_shortened_mdp_is_solved_to_the_tolerance():
    posterior, tol = Posterior.symmetric(30, 3, 0.9), 1e-9
    transitions, rewards = truncation.truncated(posterior, 5, tol).mdp(0, NEVER_STOP)
    q = truncation.solved(posterior, 1, 5, tol)[0]
    assert np.abs(rewards + 0.9 * (transitions @ q.max(axis=1)).reshape(q.shape) - q).max() < 2 * tol


@pytest.mark.parametrize(
    "posterior",
    [
        lambda: Posterior.symmetric(50, 20, 0.9),
        lambda: Posterior.symmetric(50, 4, 0.8, 0.5),
        lambda: Posterior.symmetric(256, 2, 0.5, 16),
        lambda: setting_posterior(LAKE, 300),
    ],
    ids=["figure 6.1", "sparse", "diffuse", "learned"],
)
def test_paired_samples_have_the_same_mean_and_variance(posterior):
    """The bias of each is below a quarter of the standard error of a million MDPs."""
    short = truncation.solved(posterior(), 2000, 1, 1e-7)
    whole = sample_q(posterior(), 2000, 1, 1e-7, warn=False)
    live = whole.std(axis=0) > 0
    short, whole = ((q - whole.mean(axis=0))[:, live] / whole.std(axis=0)[live] for q in (short, whole))
    assert (short != whole).any()
    for power in (1, 2):
        assert abs((short**power - whole**power).mean()) < 0.25e-3


def test_iterates_are_those_of_the_whole_mdp_to_within_the_cut():
    posterior = Posterior.symmetric(20, 3, 0.5)
    short, whole = truncation.iterated(posterior, 3, 6, 2, 1e-9), sample_iterates(posterior, 3, 6, 2)
    assert 0 < np.abs(short - whole).max() <= CUT * np.ptp(whole) / (1 - 0.5)
