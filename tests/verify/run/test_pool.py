"""A job that misbehaves is stopped, and the others go on."""

import os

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
