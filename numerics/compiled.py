"""The one way kernels are compiled: without the GIL, and cached until their source changes."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
import platformdirs

_ROOT = Path(__file__).resolve().parent


def source_digest(files: list[Path]) -> str:
    """A short fingerprint of the contents of source files."""
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in sorted(files))).hexdigest()[:20]


@cache
def _cache_folder(package: Path) -> str:
    # numba notices a change in a kernel's own file but not in a callee's. A kernel may call kernels
    # of its own package and of this one's top level, so the folder is named after all of those.
    digest = source_digest([*package.glob("*.py"), *_ROOT.glob("*.py")])
    return str(platformdirs.user_cache_path("derivata") / "kernels" / digest)


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile with `numba.njit`. Use bare, or with njit's options: `@kernel(inline="always")`."""
    if function is None:
        return partial(kernel, **options)
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = _cache_folder(Path(inspect.getfile(function)).resolve().parent)
    try:
        return numba.njit(function, **{"cache": True, "nogil": True, "error_model": "numpy", **options})
    finally:
        numba.config.CACHE_DIR = users_folder
