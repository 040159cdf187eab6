import math
import signal
import subprocess
import sys

import numpy as np
import pytest
from scipy import special, stats

from derivata.numerics.landscape import Landscape, MixingWarning, all_returns, metropolis, policy_table

PAPER = Landscape.evenly_spaced(128, 0.95)


def test_final_policies_follow_the_gibbs_law():
    mdp = Landscape([-0.7, 0.1, 0.4, 0.5, 1.0], 0.8)
    ends = metropolis(mdp, 0.6, 50, chains=20_001).policies @ (1 << np.arange(5))
    expected = 20_001 * special.softmax(5 * 0.6 * all_returns(mdp))
    assert stats.chisquare(np.bincount(ends, minlength=32), expected).pvalue > 1e-5


def test_error_bars_are_calibrated_despite_autocorrelation():
    mean, variance = policy_table(128).gibbs(0.95, 1.0)
    runs = [metropolis(PAPER, 1.0, 200, 32, burn_in=80, seed=seed) for seed in range(60)]
    assert stats.kstest([(run.mean - mean) / run.error for run in runs], stats.t(31).cdf).pvalue > 1e-4
    assert min(run.autocorrelation_time for run in runs) > 128
    variances = [run.variance for run in runs]
    assert abs(np.mean(variances) - variance) < 5 * stats.sem(variances)


def test_autocorrelation_time_of_a_two_state_chain():
    # Mining is left with probability q and always re-entered, so the correlation at lag k is (-q)^k.
    run, q = metropolis(Landscape([1.0], 0.0), 1.0, 2000, chains=4096), math.exp(-1)
    assert run.autocorrelation_time == pytest.approx((1 - q) / (1 + q), rel=5 * math.sqrt(2 / 4096))
    assert run.acceptance == pytest.approx(2 * q / (1 + q), abs=5 / math.sqrt(2000 * 4096))


def test_threads_do_not_change_a_bit():
    one, three = (metropolis(PAPER, 2.0, 600, 70, seed=5, threads=threads) for threads in (1, 3))
    assert np.array_equal(one.chain_means, three.chain_means)
    assert len(set(one.chain_means)) == 70


def test_two_phases_warn_and_a_frozen_chain_does_not():
    with pytest.warns(MixingWarning, match="not mixed"):
        assert not metropolis(
            Landscape(stats.norm.ppf(np.linspace(1e-3, 1 - 1e-3, 1000)), 0.99), 0.45, 20
        ).mixed
    frozen = metropolis(PAPER, 1e9, 50)
    assert frozen.mixed
    assert frozen.mean == pytest.approx(PAPER.best_return, abs=1e-14)


def test_ctrl_c_stops_a_run_that_would_take_days():
    script = (
        "import signal, threading; from derivata.numerics.landscape import Landscape, metropolis\n"
        "mdp = Landscape.evenly_spaced(128, 0.9); metropolis(mdp, 1, 200)\n"
        "threading.Timer(0.2, signal.pthread_kill, (threading.get_ident(), signal.SIGINT)).start()\n"
        "metropolis(mdp, 1, 10**10, threads=2)"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=300, check=False)
    assert run.returncode == -signal.SIGINT


@pytest.mark.parametrize(
    "bad",
    [
        {"alpha": -1},
        {"alpha": 1e308},
        {"sweeps": 0},
        {"chains": 1},
        {"chains": 10**14},
        {"burn_in": -1},
        {"start": [0, 1]},
        {"start": np.zeros((3, 128))},
    ],
)
def test_bad_arguments_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        metropolis(PAPER, **{"alpha": 1, "sweeps": 10, **bad})
