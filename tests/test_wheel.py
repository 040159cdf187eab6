"""The wheel is whole, and runs away from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_runs_beside_a_users_own_numerics(tmp_path):
    source, site, work = tmp_path / "source", tmp_path / "site", tmp_path / "work"
    litter = shutil.ignore_patterns(".*", "build", "__pycache__", "*.egg-info")
    shutil.copytree(ROOT, source, symlinks=True, ignore=litter)
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site)

    for package in ("derivations", "numerics", "verify"):
        files = [path.relative_to(source) for path in (source / package).rglob("*") if path.is_file()]
        assert [path for path in files if not (site / "derivata" / path).exists()] == []

    work.mkdir()
    for name in ("numerics", "verify", "derivations"):
        (work / f"{name}.py").write_text("raise ImportError")
    script = f"import derivata; assert derivata.__file__.startswith({str(site)!r}); import derivata.__main__"
    command = [sys.executable, "-c", script, "verify", "dmfp:5.1", "--report", "report"]
    subprocess.run(command, cwd=work, env=os.environ | {"PYTHONPATH": str(site)}, check=True)
    assert (work / "report" / "report.tex").exists()
