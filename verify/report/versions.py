"""The versions on which a run's numbers depend."""

import platform
from importlib.metadata import version

_PACKAGES = ("derivata", "sympy", "mpmath", "python-flint", "numpy", "scipy", "numba")


def versions() -> dict[str, str]:
    """Each one's name and version."""
    return {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES}
