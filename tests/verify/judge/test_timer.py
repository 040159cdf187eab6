import math
from contextlib import suppress

from derivata.verify.judge.timer import TimeLimit, attempt


def spin():
    while True:
        with suppress(Exception):
            sum(range(1000))


def test_a_loop_that_swallows_exceptions_is_stopped():
    assert attempt(0.02, spin) is None


def test_an_inner_limit_stops_only_its_own_block():
    with TimeLimit(math.inf) as outer, TimeLimit(0.02) as inner:
        spin()
    assert inner.expired
    assert not outer.expired


def test_an_outer_limit_is_not_swallowed_by_an_inner_one():
    with TimeLimit(0.02) as outer:
        attempt(math.inf, spin)
    assert outer.expired
