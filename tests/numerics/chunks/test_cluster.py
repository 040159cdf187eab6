"""Chunks on a real local Dask cluster."""

import json
import os
import signal
from functools import partial

import numpy as np
import pytest
from distributed import LocalCluster

from derivata.numerics.chunks import cluster
from derivata.numerics.chunks.engine import Engine
from derivata.numerics.evidence.dmfp.functional.simulation import coupling_terms

PARAMETERS = {"draws": 100, "weights": (0.5, 2.0), "one": (1.0, 0.0), "other": (2.0, 3.0)}


@pytest.fixture(scope="module")
def address():
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as local:
        yield local.scheduler_address
        cluster._client(local.scheduler_address).close()


def test_the_cluster_gives_the_bits_of_one_thread(address):
    here, there = (engine.run(coupling_terms, 16, 7, PARAMETERS) for engine in (Engine(), Engine(1, address)))
    np.testing.assert_array_equal(here, there)


def test_verify_writes_one_file_on_one_thread_two_threads_and_the_cluster(address, derivata, tmp_path):
    files = []
    for number, flags in enumerate([["--threads", 1], ["--threads", 2], ["--scheduler", address]]):
        path = tmp_path / f"{number}.json"
        run = derivata("verify", "dmfp:4.4", "dmfp:B.21", "--profile", "quick", "--json", path, *flags)
        assert run.returncode == 0, run.stdout + run.stderr
        files.append(json.loads(path.read_text()))
    assert files[0] == files[1] == files[2]
    assert any(item["method"] == "monte-carlo" for item in files[2]["claims"][0]["evidence"])


def test_a_worker_killed_mid_run_changes_nothing(address, tmp_path):
    marker = tmp_path / "killed"

    def deadly(seed):
        if seed == 5 and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return coupling_terms(seed, **PARAMETERS)

    rows = dict(cluster.compute_on_cluster(address, {seed: partial(deadly, seed) for seed in range(12)}))
    assert marker.exists()
    for seed in range(12):
        np.testing.assert_array_equal(rows[seed], coupling_terms(seed, **PARAMETERS))


def test_workers_with_other_code_are_refused(address, monkeypatch):
    monkeypatch.setattr(cluster, "numerics_version", lambda: "another version")
    with pytest.raises(RuntimeError, match="other code"):
        cluster.probe(address)
