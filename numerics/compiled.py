"""The one way kernels are compiled: without the GIL, and cached until their source changes."""

import inspect
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import numba
import platformdirs
from filelock import FileLock
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock

from derivata.numerics.fingerprint import source_digest

_ROOT = Path(__file__).resolve().parent
_LONGEST_WAIT = 60  # Seconds, after which a process compiles a kernel that another is still at.


class _MendingCache(FunctionCache):
    """A cache in which a file cut short, as by a kill or a full disk, only means compiling again."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # Unpickling damaged bytes can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError, EOFError, UnpicklingError):
            super().save_overload(signature, compiled)


@cache
def _cache_folder(package: Path) -> str:
    # numba notices a change in a kernel's own file but not in a callee's. A kernel may call kernels
    # of its own package and of this one's top level, so the folder is named after all of those.
    digest = source_digest([*package.glob("*.py"), *_ROOT.glob("*.py")])
    return str(platformdirs.user_cache_path("derivata") / "kernels" / digest)


def _compile_in_turn(compile_or_load: Callable[[Any], Any], lock: Path, signature: Any) -> Any:
    """Workers that start together need the same kernels. One compiles each, and the others then load it."""
    # numba's lock comes first, as it does when this kernel is a callee, so threads cannot deadlock.
    with global_compiler_lock, ExitStack() as held:
        with suppress(OSError):  # A timeout is one.
            held.enter_context(FileLock(lock, timeout=_LONGEST_WAIT))
        return compile_or_load(signature)


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile with `numba.njit`. Use bare, or with njit's options: `@kernel(inline="always")`."""
    if function is None:
        return partial(kernel, **options)
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = _cache_folder(Path(inspect.getfile(function)).resolve().parent)
    try:
        compiled = numba.njit(function, **{"nogil": True, "error_model": "numpy", **options, "cache": False})
        if options.get("cache", True):
            with suppress(RuntimeError):  # No folder can be written, so each process compiles for itself.
                compiled._cache = _MendingCache(function)
                lock = Path(compiled._cache.cache_path, f"{function.__module__}.{function.__name__}.lock")
                compiled.compile = partial(_compile_in_turn, compiled.compile, lock)
        return compiled
    finally:
        numba.config.CACHE_DIR = users_folder
