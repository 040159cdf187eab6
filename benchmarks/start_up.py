"""What one small claim costs: as a command, and as a further call in a running program."""

import compileall
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import derivata
from benchmarks.harness import Entrant, Row, race
from derivata.verify.judge.context import Context
from derivata.verify.judge.hearing import hear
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
    list(hear(read_statements(STATEMENT, SYMBOLS)[0], Context()))


def rows() -> Iterator[Row]:
    # An install compiles to bytecode, as it did for SymPy. A checkout may not have been.
    for part in Path(derivata.__file__).parent.iterdir():
        compileall.compile_dir(part.resolve(), quiet=2) if part.is_dir() else compileall.compile_file(
            part, quiet=2
        )
    with tempfile.TemporaryDirectory() as folder:
        claims = Path(folder, "one.toml")
        claims.write_text(
            f'[[claim]]\nid = "square"\nstatement = "{STATEMENT}"\nsymbols = {{ x = "real" }}\n'
        )
        command = _python("derivata check", "-m", "derivata", "check", str(claims))
        ours, peer = race(command, _python("import sympy", "-c", "import sympy"), rounds=9, wall=True)
    ratio = ours.seconds / peer.seconds
    yield Row("start-up, one claim", str(ours), str(peer), f"{ratio:.2f}x", "<= 2x", ratio <= 2)

    ours, peer = race(
        Entrant("derivata.check", _checked), Entrant("the judge alone", _judged_here), rounds=15, wall=True
    )
    yield Row(
        "a further call, one claim", str(ours), str(peer), f"{ours.seconds / peer.seconds:.2f}x", "", None
    )
