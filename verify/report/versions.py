"""The versions on which a run's numbers depend."""

import platform

_PACKAGES = ("derivata", "sympy", "mpmath", "python-flint", "numpy", "scipy", "numba")


def versions() -> dict[str, str]:
    """Each one's name and version."""
    from importlib.metadata import version  # Slow to import, and only the output files need it.

    return {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES}
