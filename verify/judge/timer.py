"""Limits on CPU time, so that how far a method gets does not depend on what else the machine is doing.

    simpler = attempt(0.5, sp.simplify, expr)   # None if it took more than half a CPU-second

Limits nest, and each stops only its own block. Never `yield` inside one. A timer signal interrupts
Python code in the main thread; elsewhere a limit takes effect only where the code calls `check`.
A single call into FLINT is never interrupted.
"""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType, TracebackType
from typing import Any, TypeVar

import flint
import mpmath

from derivata.verify.judge.work import SECOND, spend

Result = TypeVar("Result")

_TICK = 0.01


class OutOfTime(BaseException):
    """Unwinds to the limit that ran out. It is no `Exception`, since SymPy swallows those."""


class _Active(threading.local):
    def __init__(self) -> None:
        self.limits: list[TimeLimit] = []
        self.shielded = False
        self.patience = 1.0
        self.checked = 0.0


_active = _Active()


class TimeLimit:
    """A `with` block that is abandoned after `cpu` CPU-seconds or `wall` seconds; see `expired`."""

    def __init__(self, cpu: float, wall: float = math.inf) -> None:
        self._cpu_end = time.thread_time() + _active.patience * cpu
        self._wall_end = time.monotonic() + wall
        self.expired = False

    def __enter__(self) -> "TimeLimit":
        self._precisions = (mpmath.mp.prec, flint.ctx.prec)
        self._depth = len(_active.limits)
        self._owns_timer = not self._depth and threading.current_thread() is threading.main_thread()
        if self._owns_timer:
            # The handler stays installed: a last tick would otherwise meet the default, which kills.
            signal.signal(signal.SIGVTALRM, _on_tick)
            signal.setitimer(signal.ITIMER_VIRTUAL, _TICK, _TICK)
        _active.limits.append(self)
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> bool:
        del _active.limits[self._depth :]
        if self._owns_timer:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        self.expired = isinstance(error, OutOfTime) and error.args[0] is self
        if self.expired:
            mpmath.mp.prec, flint.ctx.prec = self._precisions
        return self.expired

    def remaining(self) -> float:
        return min(self._cpu_end - time.thread_time(), self._wall_end - time.monotonic())


def remaining() -> float:
    """The seconds left under the tightest limit now in force."""
    return min((limit.remaining() for limit in _active.limits), default=math.inf)


def check() -> None:
    """Abandon the outermost block whose time has run out, if there is one."""
    now, before = time.thread_time(), _active.checked
    _active.checked = now
    spend(SECOND * min(now - before, 0.01))
    for limit in _active.limits:
        if limit.remaining() <= 0:
            raise OutOfTime(limit)


@contextmanager
def patience(factor: float) -> Iterator[None]:
    """Stretch every limit on CPU time in this block, so that counts end the searches and not the clock."""
    before, _active.patience = _active.patience, factor
    try:
        yield
    finally:
        _active.patience = before


@contextmanager
def shielded() -> Iterator[None]:
    """Only `check` stops this block. It is for callbacks from C, which a stray exception would corrupt."""
    before, _active.shielded = _active.shielded, True
    try:
        yield
    finally:
        _active.shielded = before


def attempt(cpu: float, function: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Result | None:
    """`function(*args, **kwargs)`, or None if it needs more than `cpu` CPU-seconds or raises.

    This is for SymPy's heuristics, which give up by raising almost any kind of exception.
    """
    with TimeLimit(cpu):
        try:
            return function(*args, **kwargs)
        except MemoryError:
            raise
        except Exception:
            return None
    return None


def _on_tick(number: int, frame: FrameType | None) -> None:
    if _active.shielded or remaining() > 0 or frame is None or frame.f_code.co_filename == __file__:
        return
    # An import or a finaliser is left to finish; the next tick comes soon.
    while frame is not None and frame.f_code is not attempt.__code__:
        if frame.f_code.co_name in ("_find_and_load", "__del__") and _began_inside_limit(frame):
            return
        frame = frame.f_back
    check()


def _began_inside_limit(frame: FrameType | None) -> bool:
    """Whether the judge called this frame, as against a script that calls the judge while it is imported."""
    while frame is not None:
        if frame.f_globals.get("__name__", "").startswith(__package__):
            return True
        frame = frame.f_back
    return False
