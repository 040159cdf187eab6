import time
from concurrent.futures import ThreadPoolExecutor

import sympy as sp

from derivata.verify.judge.work import SECOND, Budget, Deadline, fresh_start, guarded, remaining, spend, spent

x = sp.Symbol("x")


def test_a_budget_stops_only_its_own_block():
    with Budget(1000) as outer:
        with Budget(100) as inner:
            while True:
                spend(30)
        assert remaining() == 880
    assert inner.exhausted
    assert not outer.exhausted


def test_an_outer_budget_stops_an_inner_block():
    with Budget(100) as outer, Budget(1000) as inner:
        spend(500)
    assert outer.exhausted
    assert not inner.exhausted


def test_sympy_is_stopped_in_any_thread():
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(guarded, 20_000, sp.expand, (x + sp.sin(x) + 1) ** 500).result() is None
    assert guarded(SECOND, sp.expand, (x + 1) ** 2) == x**2 + 2 * x + 1


def test_endless_arithmetic_is_refused_before_it_starts():
    with Budget(SECOND) as outer:
        assert guarded(1000, sp.Pow, 9, 9**9) is None
        assert guarded(1000, sp.factorial, 10**9) is None
    assert not outer.exhausted


def test_an_exception_in_sympy_is_no_answer():
    assert guarded(SECOND, sp.Poly, sp.sin(x) + x, x) is None


def test_earlier_claims_do_not_change_the_count():
    def cost():
        with fresh_start():
            before = spent()
            guarded(SECOND, sp.factor, x**4 - 1)
            return spent() - before

    cost()
    assert cost() == cost() > 0


def test_the_clock_ends_a_block_but_is_not_seen_from_inside():
    with Deadline(0.01) as deadline:
        assert remaining() == float("inf")
        time.sleep(0.02)
        spend(SECOND)
    assert deadline.exhausted
