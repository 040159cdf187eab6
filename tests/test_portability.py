"""The command with what macOS or Windows lacks taken away, and what it imports on the way."""

import json
import os
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

# Every interpreter of the run, the workers too, begins with this.
WITHOUT_UNIX = """
import os, resource, signal

def refuse(*arguments):
    raise ValueError("not allowed here")

resource.setrlimit = resource.prlimit = refuse
del os.fork, os.forkpty, os.sched_getaffinity
del signal.setitimer, signal.alarm, signal.SIGALRM, signal.SIGVTALRM, signal.SIGPROF
"""
NOTING_IMPORTS = """
import sys

log = open("imports.txt", "a", buffering=1)
sys.addaudithook(lambda event, arguments: event == "import" and log.write(arguments[0] + "\\n"))
"""
SLOW_IMPORTS = {"numpy", "numba", "scipy", "matplotlib", "z3", "jinja2", "distributed", "markdown_it"}
CLAIMS = """
symbols = { x = "real" }

[[claim]]
id = "true"
statement = "(x + 1)^2 == x^2 + 2*x + 1"
"""
FALSE_CLAIM = """
[[claim]]
id = "false"
statement = "Integral(exp(-t^2), (t, 0, 1)) == 3/4"
"""


@pytest.fixture
def check_after(derivata, tmp_path):
    def run(prelude, claims, *options):
        (tmp_path / "site").mkdir()
        (tmp_path / "site" / "sitecustomize.py").write_text(prelude)
        (tmp_path / "claims.toml").write_text(claims)
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        return derivata("check", "claims.toml", *options, cwd=tmp_path, env=environment)

    return run


def test_verdicts_need_no_fork_timer_signal_or_resource_limit(check_after, tmp_path):
    run = check_after(WITHOUT_UNIX, CLAIMS + FALSE_CLAIM, "--json", "results.json")
    claims = json.loads((tmp_path / "results.json").read_text())["claims"]
    assert ([claim["verdict"] for claim in claims], run.stderr) == (["proved", "refuted"], "")


def test_no_source_names_what_another_platform_lacks():
    lacking = re.compile(
        r"longdouble|float128|import (fcntl|resource|pwd)\b|setitimer|SIG\w*ALRM|os\.fork|\"fork\""
    )
    sources = [
        path for package in ("verify", "numerics", "derivations") for path in (ROOT / package).rglob("*.py")
    ]
    assert [path.name for path in sources if lacking.search(path.read_text(encoding="utf-8"))] == []


def test_a_plain_claim_imports_nothing_slow(check_after, tmp_path):
    assert check_after(NOTING_IMPORTS, CLAIMS).returncode == 0
    imported = {name.partition(".")[0] for name in (tmp_path / "imports.txt").read_text().split()}
    assert "flint" in imported
    assert imported & SLOW_IMPORTS == set()
