"""Run chunks on a dask.distributed cluster."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any

from distributed import Client, as_completed

from derivata.numerics.chunks.store import numerics_version

CONNECT_SECONDS = 3


def probe(address: str) -> None:
    """Raise unless a scheduler answers at `address` and its workers run this very code."""
    with Client(address, timeout=CONNECT_SECONDS, set_as_default=False) as client:
        client.wait_for_workers(1, timeout=5 * CONNECT_SECONDS)
        client.run(_run_if_same_code, int, numerics_version())


def compute_on_cluster(address: str, tasks: Mapping[int, Callable[[], Any]]) -> Iterator[tuple[int, Any]]:
    """Each task's index and value, as they finish. The scheduler reruns the tasks of a worker that dies."""
    client = _client(address)
    futures = {
        client.submit(_run_if_same_code, task, numerics_version(), pure=False): index
        for index, task in tasks.items()
    }
    for future in as_completed(futures, loop=client.loop):
        yield futures[future], future.result()


@cache
def _client(address: str) -> Client:
    return Client(address, set_as_default=False)


def _run_if_same_code(task: Callable[[], Any], version: str) -> Any:
    # Checked for every task, since workers may join at any time.
    if numerics_version() != version:
        raise RuntimeError(f"a worker runs other code ({numerics_version()}) than this machine ({version})")
    return task()
