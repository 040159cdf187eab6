"""The cache of compiled kernels mends itself."""

import runpy

import pytest

from derivata.numerics import compiled

SOURCE = "from derivata.numerics.compiled import kernel\n\n@kernel\ndef twice(x):\n    return 2 * x\n"


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("share", [0, 0.5])
def test_a_file_cut_short_is_made_again(tmp_path, monkeypatch, suffix, share):
    monkeypatch.setattr(compiled, "_cache_folder", lambda package: str(tmp_path / "cache"))
    (tmp_path / "model.py").write_text(SOURCE)

    def loaded_from_cache():
        twice = runpy.run_path(str(tmp_path / "model.py"), run_name="model")["twice"]
        assert twice(2) == 4
        return bool(twice.stats.cache_hits)

    assert not loaded_from_cache()
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    assert [loaded_from_cache(), loaded_from_cache()] == [False, True]
