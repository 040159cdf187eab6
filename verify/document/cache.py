"""Findings kept between runs, under a digest of everything that they follow from.

The key holds the task, the settings, this program's source and the versions of its libraries. Nothing else
enters a finding, so none can go stale.
"""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, fields, is_dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import platformdirs

import derivata
from derivata.verify.document.task import Finding, Mending, Task
from derivata.verify.judge.evidence import Witness
from derivata.verify.judge.verdict import Decision

_LIBRARIES = ("sympy", "mpmath", "python-flint", "z3-solver", "numpy", "scipy", "lark")
_MOST_FINDINGS = 200_000


def keys(tasks: Sequence[Task], settings: object) -> list[str]:
    program = hashlib.sha256(repr((settings, [version(name) for name in _LIBRARIES])).encode())
    for package in ("verify", "numerics", "derivations"):
        for path in sorted((Path(derivata.__file__).parent / package).glob("**/*.[pl][ya]*")):
            if path.suffix in (".py", ".lark"):
                program.update(path.read_bytes())
    texts: dict[int, str] = {}
    return [hashlib.sha256(program.digest() + _spelt(task, texts).encode()).hexdigest() for task in tasks]


def _spelt(value: Any, texts: dict[int, str]) -> str:
    """The same text for equal values, in every process. `texts` keeps those of the trees that tasks share."""
    if is_dataclass(value):
        if id(value) not in texts:
            texts[id(value)] = _spelt(
                [getattr(value, each.name) for each in fields(value) if each.compare], texts
            )
        return texts[id(value)]
    if isinstance(value, list | tuple):
        return f"[{','.join([_spelt(each, texts) for each in value])}]"
    if isinstance(value, set | frozenset | Mapping):
        return repr(sorted(value.items() if isinstance(value, Mapping) else value))
    return repr(value)


@contextmanager
def _opened() -> Iterator[sqlite3.Connection]:
    path = platformdirs.user_cache_path("derivata", ensure_exists=True) / "steps.sqlite"
    try:
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.execute("CREATE TABLE IF NOT EXISTS findings (key TEXT PRIMARY KEY, finding TEXT)")
            yield connection
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError:
        path.unlink()  # It is damaged, and the next use makes it anew.
        raise


def load(wanted: Sequence[str]) -> dict[str, Finding]:
    """A cache that cannot be read is an empty one."""
    with suppress(OSError, sqlite3.Error), _opened() as connection:
        rows = [
            connection.execute("SELECT key, finding FROM findings WHERE key = ?", [key]).fetchone()
            for key in wanted
        ]
        return {key: _finding(json.loads(text)) for key, text in filter(None, rows)}
    return {}


def store(findings: Mapping[str, Finding]) -> None:
    with suppress(OSError, sqlite3.Error), _opened() as connection:
        rows = [(key, json.dumps(asdict(finding))) for key, finding in findings.items()]
        connection.executemany("INSERT OR REPLACE INTO findings VALUES (?, ?)", rows)
        connection.execute(
            "DELETE FROM findings WHERE rowid <= (SELECT max(rowid) FROM findings) - ?", [_MOST_FINDINGS]
        )


def _finding(data: dict[str, Any]) -> Finding:
    mendings = tuple(Mending(**each | {"decision": _decision(each["decision"])}) for each in data["mendings"])
    decision = data["decision"] and _decision(data["decision"])
    return Finding(
        data["status"], data["reason"], decision, tuple(data["assumes"]), tuple(data["uses"]), mendings
    )


def _decision(data: dict[str, Any]) -> Decision:
    return Decision(**data | {"witness": data["witness"] and Witness(**data["witness"])})
