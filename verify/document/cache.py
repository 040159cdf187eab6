"""Findings and readings kept between runs, under a digest of everything that they follow from.

The key holds the task, the settings, this program's source and the versions of its libraries. Nothing else
enters a finding, so none can go stale.
"""

import hashlib
import json
import os
import pickle
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import platformdirs

import derivata
from derivata.verify.document.context.conventions import restricted
from derivata.verify.document.context.readings import Kept
from derivata.verify.document.spelling import spelt_out
from derivata.verify.document.task import Finding, Mending, Task
from derivata.verify.judge.evidence import Witness
from derivata.verify.judge.verdict import Decision

_LIBRARIES = ("sympy", "mpmath", "python-flint", "z3-solver", "numpy", "scipy", "lark")
_MOST_FINDINGS = 200_000
_MOST_DOCUMENTS = 100


class Cache:
    """The findings on some tasks. One that holds with no premise is kept whatever becomes of the premises."""

    def __init__(self, tasks: Sequence[Task], settings: object) -> None:
        program = _program() + repr(settings).encode()
        alone = [
            replace(task, premises=(), usage=restricted(task.usage, f"{task.left} {task.right}"))
            for task in tasks
        ]
        texts: dict[int, str] = {}
        self.keys, others = (
            [hashlib.sha256(program + mark + spelt_out(task, texts).encode()).hexdigest() for task in each]
            for mark, each in ((b"", tasks), (b"alone", alone))
        )
        self._alone = dict(zip(self.keys, others, strict=True))

    def load(self) -> dict[str, Finding]:
        """A cache that cannot be read is an empty one."""
        query = "SELECT finding FROM findings WHERE key IN (?, ?)"
        with suppress(OSError, sqlite3.Error), _opened() as connection:
            rows = {
                key: connection.execute(query, [key, alone]).fetchone() for key, alone in self._alone.items()
            }
            return {key: _finding(json.loads(row[0])) for key, row in rows.items() if row}
        return {}

    def store(self, findings: Mapping[str, Finding]) -> None:
        rows = [
            (self._alone[key] if each.status == "holds" and not each.uses else key, json.dumps(asdict(each)))
            for key, each in findings.items()
            if each.is_repeatable
        ]
        with suppress(OSError, sqlite3.Error), _opened() as connection:
            connection.executemany("INSERT OR REPLACE INTO findings VALUES (?, ?)", rows)
            oldest = "DELETE FROM findings WHERE rowid <= (SELECT max(rowid) FROM findings) - ?"
            connection.execute(oldest, [_MOST_FINDINGS])


def load_readings(document: Path) -> Kept:
    """Those of the last run on this file, if it was by this very program."""
    query = "SELECT readings FROM readings WHERE document = ? AND program = ?"
    with suppress(OSError, sqlite3.Error, pickle.UnpicklingError, EOFError), _opened() as connection:
        if row := connection.execute(query, [os.fsencode(document.resolve()), _program()]).fetchone():
            return pickle.loads(row[0])
    return {}


def store_readings(document: Path, readings: Kept) -> None:
    row = [os.fsencode(document.resolve()), _program(), pickle.dumps(readings)]
    with suppress(OSError, sqlite3.Error), _opened() as connection:
        connection.execute("INSERT OR REPLACE INTO readings VALUES (?, ?, ?)", row)
        oldest = "DELETE FROM readings WHERE rowid <= (SELECT max(rowid) FROM readings) - ?"
        connection.execute(oldest, [_MOST_DOCUMENTS])


@cache
def _program() -> bytes:
    digest = hashlib.sha256(repr([version(name) for name in _LIBRARIES]).encode())
    for package in ("verify", "numerics", "derivations"):
        paths = (Path(derivata.__file__).parent / package).rglob("*")
        for path in sorted(path for path in paths if path.suffix in (".py", ".lark")):
            digest.update(path.read_bytes())
    return digest.digest()


@contextmanager
def _opened() -> Iterator[sqlite3.Connection]:
    path = platformdirs.user_cache_path("derivata", ensure_exists=True) / "steps.sqlite"
    try:
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.execute("CREATE TABLE IF NOT EXISTS findings (key TEXT PRIMARY KEY, finding TEXT)")
            connection.execute(
                "CREATE TABLE IF NOT EXISTS readings (document PRIMARY KEY, program, readings)"
            )
            yield connection
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError:
        path.unlink()  # It is damaged, and the next use makes it anew.
        raise


def _finding(data: dict[str, Any]) -> Finding:
    mendings = tuple(Mending(**each | {"decision": _decision(each["decision"])}) for each in data["mendings"])
    decision = data["decision"] and _decision(data["decision"])
    return Finding(
        data["status"], data["reason"], decision, tuple(data["assumes"]), tuple(data["uses"]), mendings
    )


def _decision(data: dict[str, Any]) -> Decision:
    witness = Witness(**data["witness"]) if data["witness"] else None
    return replace(Decision(**data), witness=witness)
