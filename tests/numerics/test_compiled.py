"""The cache of compiled kernels mends itself, and is shared."""

import runpy
import subprocess
import sys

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


def test_processes_that_start_together_compile_a_kernel_once(tmp_path):
    (tmp_path / "model.py").write_text(SOURCE)
    program = (
        "from derivata.numerics import compiled; compiled._cache_folder = lambda package: 'cache'\n"
        "from model import twice; print(flush=True); input(); twice(2); print(len(twice.stats.cache_misses))"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    started = [subprocess.Popen([sys.executable, "-c", program], cwd=tmp_path, **pipes) for _ in range(2)]
    for process in started:
        process.stdout.readline()
    for process in started:
        print(file=process.stdin, flush=True)
    assert sorted(process.communicate()[0].strip() for process in started) == ["0", "1"]
