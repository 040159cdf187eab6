"""`derivata.check` in the settings from which users call it."""

import subprocess
import sys
import threading
import time

from derivata.verify.user.api import Simulator, check_mean

IN_A_POOL = """
import multiprocessing
import derivata

def verdict(total):
    return derivata.check(f"1 + 1 == {total}").verdict

if __name__ == "__main__":
    first = verdict(2)
    with multiprocessing.Pool(1) as pool:
        print(first, *pool.map(verdict, [2, 3]), verdict(3))
"""
# It has no __main__ guard, and has started numba's threads before the check.
WITH_NUMBA = """
import numba, numpy, derivata, settings

@numba.njit(parallel=True)
def doubled(x):
    for i in numba.prange(len(x)):
        x[i] *= 2
    return x

doubled(numpy.ones(9))
settings.SHIFT = 5
simulator = derivata.Simulator(lambda rng, size: doubled(rng.random(size)) + settings.SHIFT, samples=100_000)
print(derivata.check_mean("6", simulator, timeout=300).verdict)
"""


def output_of(script, folder):
    (folder / "script.py").write_text(script)
    run = subprocess.run(
        [sys.executable, "script.py"], cwd=folder, capture_output=True, text=True, check=False
    )
    return (run.stdout + run.stderr).split()


def test_inside_a_multiprocessing_pool(tmp_path):
    assert output_of(IN_A_POOL, tmp_path) == ["proved", "proved", "refuted", "refuted"]


def test_a_simulator_may_use_parallel_numba_and_sees_what_was_assigned(tmp_path):
    (tmp_path / "settings.py").write_text("SHIFT = 0")
    assert output_of(WITH_NUMBA, tmp_path) == ["supported"]


def test_a_simulator_that_cannot_be_pickled_still_runs_under_the_time_limit():
    lock = threading.Lock()

    def draw(rng, size):
        with lock:
            return rng.random(size)

    assert check_mean("1/2", Simulator(draw, samples=100_000)).verdict == "supported"
    with lock:
        assert "time limit" in check_mean("1/2", draw, timeout=0.2).reason


def test_a_simulator_that_hangs_is_stopped():
    assert "time limit" in check_mean("1/2", lambda rng, size: time.sleep(600), timeout=0.2).reason
