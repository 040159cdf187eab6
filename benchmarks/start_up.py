"""What one small claim costs: as a command, and as a further call in a running program."""

import compileall
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import derivata
from benchmarks.harness import Entrant, Row, cost_ratio, race
from derivata.verify.judge.context import Context
from derivata.verify.judge.dispatch import judge
from derivata.verify.reading.claims import read_statements

STATEMENT, SYMBOLS = "(x + 1)^2 == x^2 + 2*x + 1", {"x": "real"}


def _python(name: str, *arguments: str) -> Entrant:
    return Entrant(
        name, partial(subprocess.run, [sys.executable, *arguments], capture_output=True, check=True)
    )


def _checked() -> None:
    if derivata.check(STATEMENT, symbols=SYMBOLS).verdict != "proved":
        raise RuntimeError("the claim was not proved")


def _judged_here() -> None:
    list(judge(read_statements(STATEMENT, SYMBOLS)[0], Context()))


def rows() -> Iterator[Row]:
    # An install compiles to bytecode, as it did for SymPy. A checkout may not have been.
    for part in Path(derivata.__file__).parent.iterdir():
        if part.is_dir():
            compileall.compile_dir(part.resolve(), quiet=2)
        else:
            compileall.compile_file(part, quiet=2)
    with tempfile.TemporaryDirectory() as folder:
        claims = Path(folder, "one.toml")
        claims.write_text(
            f'[[claim]]\nid = "square"\nstatement = "{STATEMENT}"\nsymbols = {{ x = "real" }}\n'
        )
        command = _python("derivata check", "-m", "derivata", "check", str(claims))
        ours, peer = race(command, _python("import sympy", "-c", "import sympy"), rounds=9, wall=True)
    yield cost_ratio("start-up, one claim", ours, peer, ours.seconds / peer.seconds, at_most=2)

    ours, peer = race(
        Entrant("derivata.check", _checked), Entrant("the judge alone", _judged_here), rounds=15, wall=True
    )
    yield cost_ratio("a further call, one claim", ours, peer, ours.seconds / peer.seconds)
