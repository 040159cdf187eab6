"""Counted work, so that how far a method gets does not depend on the machine or on its load.

    with Budget(SECOND // 2) as budget:
        for piece in pieces:
            spend(40)
    budget.exhausted                                   # whether the block was abandoned
    simpler = guarded(SECOND // 4, sp.simplify, expr)  # None if SymPy needs more, or raises

A unit is about a microsecond of a current core: one operation on balls of a few hundred bits, called
from Python. Budgets nest, each stops only its own block, and work counts against all that are open.
Never `yield` inside one. The clock appears only in `Deadline`, which ends a claim that overruns.
"""

import math
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from inspect import CO_GENERATOR
from types import FrameType, TracebackType
from typing import Any, Self, TypeVar, cast

import flint
import mpmath
import sympy as sp
from sympy.core import random as sympy_random
from sympy.core.cache import clear_cache

Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])

SECOND = 1_000_000
_CALL = 3  # What one function call inside SymPy costs while calls are being counted.
_BETWEEN_CLOCKS = 20_000
_ARITHMETIC = frozenset({"_eval_power", "isprime", "eval"})


class OutOfWork(BaseException):
    """Unwinds to the budget that ran out. It is no `Exception`, since SymPy swallows those."""


class _Meter:
    """One thread's count. Nothing needs attention until `spent` passes `alarm`."""

    __slots__ = ("alarm", "budgets", "judging", "spent")

    def __init__(self) -> None:
        self.spent: float = 0
        self.alarm = math.inf
        self.budgets: list[Budget] = []
        self.judging = False

    def set_alarm(self) -> None:
        self.alarm = min([self.spent + _BETWEEN_CLOCKS, *(budget.end for budget in self.budgets)])

    def check(self) -> None:
        for budget in self.budgets:
            if self.spent > budget.end:
                raise OutOfWork(budget)
        # The innermost deadline goes first, so that its method can still hand over what it has found.
        for budget in reversed(self.budgets):
            if isinstance(budget, Deadline) and time.monotonic() > budget.moment:
                raise OutOfWork(budget)
        self.set_alarm()


class _Local(threading.local):
    def __init__(self) -> None:
        self.meter = _Meter()


_local = _Local()
_memories: list[Callable[[], None]] = [clear_cache]


class Budget:
    """A `with` block that is abandoned once it has spent more than `units`; see `exhausted`."""

    def __init__(self, units: float) -> None:
        self._units, self._meter = units, _local.meter
        self.exhausted = False

    def __enter__(self) -> Self:
        meter = self._meter
        self.end = meter.spent + self._units
        self._precisions = (mpmath.mp.prec, flint.ctx.prec, flint.ctx.cap)
        self._depth = len(meter.budgets)
        meter.budgets.append(self)
        meter.alarm = min(meter.alarm, self.end, meter.spent + _BETWEEN_CLOCKS)
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> bool:
        del self._meter.budgets[self._depth :]
        self.exhausted = isinstance(error, OutOfWork) and error.args[0] is self
        if self.exhausted:
            mpmath.mp.prec, flint.ctx.prec, flint.ctx.cap = self._precisions
        return self.exhausted


class Deadline(Budget):
    """A block that is abandoned after `seconds` on the clock. `remaining` never sees it."""

    def __init__(self, seconds: float) -> None:
        super().__init__(math.inf)
        self.moment = time.monotonic() + seconds


def spend(units: float) -> None:
    """Count work, and abandon the outermost block whose budget that overdraws."""
    meter = _local.meter
    meter.spent += units
    if meter.spent > meter.alarm:
        meter.check()


def charge(units: float) -> None:
    """Count work and never raise, as a callback from C must. The next `spend` notices an overdraft."""
    _local.meter.spent += units


def spent() -> float:
    """The work counted so far in this thread. Only differences mean anything."""
    return _local.meter.spent


def remaining() -> float:
    """The units left under the tightest budget that is open."""
    meter = _local.meter
    return min((budget.end for budget in meter.budgets), default=math.inf) - meter.spent


def guarded(units: float, function: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Result | None:
    """`function(*args, **kwargs)`, or None if it needs more than `units` or raises.

    This is for calls into SymPy and mpmath alone, which count no work and give up by raising almost
    any exception. Their function calls are counted by a tracer, which makes them three times slower.
    """
    tracer = sys.gettrace()
    with Budget(units):
        try:
            sys.settrace(_call_counter(_local.meter))
            return function(*args, **kwargs)
        except MemoryError:
            raise
        except Exception:
            return None
        finally:
            sys.settrace(tracer)
    return None


def _call_counter(meter: _Meter) -> Callable[[FrameType, str, Any], Any]:
    importing = False

    def count(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal importing
        if importing:
            return None
        code = frame.f_code
        name = code.co_name
        if name in _ARITHMETIC:
            # One call can be endless, as for 9**9**9. It is charged first, but to its own budget alone.
            meter.spent += min(_arithmetic_price(frame), max(meter.budgets[-1].end - meter.spent, 0))
        elif name == "_find_and_load":
            # Only the first claim of a process pays for an import, so none is charged for it.
            importing = True
            return resume
        meter.spent += _CALL
        # Python discards an exception that is raised in a finaliser or in a generator being closed.
        if meter.spent > meter.alarm and not code.co_flags & CO_GENERATOR and _may_interrupt(frame):
            meter.check()
        return None

    def resume(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal importing
        importing = event != "return"
        return resume

    return count


def _arithmetic_price(frame: FrameType) -> float:
    """The work of a power, a factorial or a question about primes, from the sizes of the integers."""
    code = frame.f_code
    first, second, *_ = [
        *(frame.f_locals.get(name) for name in code.co_varnames[: code.co_argcount]),
        None,
        None,
    ]
    bits = 0
    if code.co_name == "isprime" and isinstance(first, int):
        return (first.bit_length() / 50) ** 2.7
    if isinstance(second, sp.Rational) and isinstance(first, sp.Rational):
        bits = (max(abs(first.p), first.q) - 1).bit_length() * (abs(second.p) // second.q)
    elif isinstance(second, sp.Rational) and getattr(first, "__name__", "") in ("prime", "primepi"):
        return min(abs(second.p) // second.q, 10**30) ** 0.75
    elif isinstance(second, sp.Rational) and first in (sp.factorial, sp.gamma):
        bits = abs(second.p) // second.q * second.p.bit_length()
    return (min(bits, 10**15) / 1000) ** 1.6


def _may_interrupt(frame: FrameType) -> bool:
    code = frame.f_code
    return code.co_name not in ("__del__", "__exit__") and code.co_filename != __file__


def remembered(function: Function) -> Function:
    """`lru_cache` for a function that counts work: no claim is spared work by an earlier one."""
    cached = lru_cache(maxsize=20_000)(function)
    _memories.append(cached.cache_clear)
    return cast(Function, cached)


@contextmanager
def fresh_start() -> Iterator[None]:
    """Empty the caches and seed SymPy's generators, unless a claim is being judged already."""
    meter = _local.meter
    if meter.judging:
        yield
        return
    for forget in _memories:
        forget()
    state = sympy_random.rng.getstate()
    sympy_random.seed(0)
    meter.judging = True
    try:
        yield
    finally:
        meter.judging = False
        sympy_random.rng.setstate(state)
