"""A job that misbehaves is stopped, and the others go on."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from itertools import groupby

import psutil

from derivata.verify.run.pool import run_jobs


def test_hanging_dying_and_raising_jobs_lose_no_other():
    hung, after = run_jobs([lambda: 9**9**9, lambda: "after"], workers=1, seconds=3)
    assert "time limit" in hung.reason
    assert after == "after"
    jobs = [lambda: os._exit(3), lambda: 1 / 0, lambda: bytearray(2**33), lambda: "after"]
    died, raised, greedy, after = run_jobs(jobs, workers=2, seconds=60, memory=2**28)
    assert "died" in died.reason
    assert "ZeroDivisionError" in raised.reason
    assert "memory" in greedy.reason
    assert after == "after"


def test_a_death_is_not_blamed_on_memory():
    (died,) = run_jobs([lambda: os._exit(3)], workers=1, seconds=60)
    assert died.reason == "its process died with status 3"


def test_workers_stay_and_hash_alike_whatever_the_callers_seed(monkeypatch):
    monkeypatch.setenv("PYTHONHASHSEED", "7")
    job = [lambda: (os.getpid(), hash("x"))]
    first, again, other = (run_jobs(job, workers=1, seconds=60, purpose=name)[0] for name in "aab")
    assert first == again
    assert (first[0] != other[0], first[1] == other[1]) == (True, True)
    assert os.environ["PYTHONHASHSEED"] == "7"


def test_a_worker_follows_its_caller_into_another_folder(tmp_path, monkeypatch):
    run_jobs([os.getcwd], workers=1, seconds=60)
    monkeypatch.chdir(tmp_path)
    assert run_jobs([os.getcwd], workers=1, seconds=60) == [str(tmp_path)]


def test_a_busy_worker_ends_when_its_caller_is_killed(tmp_path):
    script = (
        "import os, pathlib, time; from derivata.verify.run.pool import run_jobs\n"
        "run_jobs([lambda: [os.mkdir(str(os.getpid())), time.sleep(600)]], workers=1, seconds=600)"
    )
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path) as caller:
        while not (signs := list(tmp_path.iterdir())):
            assert caller.poll() is None
            time.sleep(0.05)
        caller.kill()
    with suppress(psutil.NoSuchProcess):
        while psutil.Process(int(signs[0].name)).status() != psutil.STATUS_ZOMBIE:
            assert time.time() < signs[0].stat().st_mtime + 60
            time.sleep(0.05)


def test_a_last_job_does_not_wait_for_a_new_worker():
    (warm,) = run_jobs([os.getpid], workers=1, seconds=60, purpose="brief")
    assert run_jobs([os.getpid] * 3, workers=3, seconds=60, purpose="brief") == [warm] * 3


def test_a_worker_takes_consecutive_jobs():
    def job():
        time.sleep(0.02)
        return os.getpid()

    run_jobs([lambda: time.sleep(3)] * 2, workers=2, seconds=60, purpose="in turn")
    workers = run_jobs([job] * 64, workers=2, seconds=60, purpose="in turn")
    # Each change of hands halves a run of waiting jobs, and begins and ends one run.
    assert len(list(groupby(workers))) <= 2 * 7
