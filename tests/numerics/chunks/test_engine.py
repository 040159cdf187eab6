"""Chunks give the same numbers wherever they run, and an interrupted run resumes."""

import numpy as np
import pytest

from derivata.numerics.chunks import store
from derivata.numerics.chunks.engine import Engine

calls = []


def draws(seed, scale):
    calls.append(seed)
    return scale * np.random.default_rng(seed).normal(size=3)


def computed(engine, seed=0, scale=1.0):
    """The rows, and how many of them had to be computed."""
    calls.clear()
    return engine.run(draws, 8, seed, {"scale": scale}), len(calls)


def test_rows_depend_on_the_seed_and_not_on_the_threads():
    rows, _ = computed(Engine(1))
    np.testing.assert_array_equal(rows, computed(Engine(3))[0])
    assert len(np.unique([rows, computed(Engine(1), seed=1)[0]])) == 2 * rows.size


def test_only_missing_or_damaged_chunks_are_computed_again(tmp_path):
    engine = Engine(store=tmp_path)
    rows, _ = computed(engine)
    (shelf,) = tmp_path.glob("*/chunks")
    whole = shelf.read_bytes()
    shelf.write_bytes(whole[: len(whole) // len(rows) * (len(rows) - 2) - 4])
    resumed, count = computed(engine)
    assert count == 3
    np.testing.assert_array_equal(resumed, rows)
    assert computed(engine)[1] == 0


def test_chunks_of_other_parameters_seeds_or_code_are_not_reused(tmp_path, monkeypatch):
    engine = Engine(store=tmp_path)
    assert [computed(engine)[1], computed(engine)[1]] == [8, 0]
    assert computed(engine, scale=2.0)[1] == computed(engine, seed=1)[1] == 8
    monkeypatch.setattr(store, "numerics_version", lambda: "other code")
    assert computed(engine)[1] == 8


def test_a_store_outlives_an_interruption_and_no_finished_run(tmp_path):
    def interrupted():
        with store.open_store(tmp_path, "run") as folder:
            computed(Engine(store=folder))
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    with store.open_store(tmp_path, "run") as folder:
        assert store.finished_chunks(folder) == 8
    assert not folder.exists()
