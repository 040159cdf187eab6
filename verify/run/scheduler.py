"""Make sure of a Dask scheduler before a run depends on it."""

import importlib.util

from derivata.verify.errors import InputError
from derivata.verify.run.pool import Stopped, run_jobs


def require_scheduler(address: str) -> None:
    """Raise an InputError that names the cause unless the cluster at `address` can run chunks."""
    if importlib.util.find_spec("distributed") is None:
        raise InputError("--scheduler needs Dask: install derivata[cluster]")

    def probe() -> None:
        from derivata.numerics.chunks import cluster

        cluster.probe(address)

    # In a process of its own, so that an address which never answers is given up.
    (outcome,) = run_jobs([probe], workers=1, seconds=90)
    if isinstance(outcome, Stopped):
        raise InputError(f"cannot use the Dask scheduler at {address}: {outcome.reason.splitlines()[0]}")
