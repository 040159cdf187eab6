"""CPU time for a claim, and the share of right verdicts, beside SymPy alone and beside another checkout.

The claims use only what the first release reads, and this module imports only what it offered. To time
another checkout on them, set BENCH_BASELINE to its Python. `python -m benchmarks.judge` prints raw results.
"""

import json
import signal
import statistics
import subprocess
import sys
import time
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import sympy as sp
from sympy import stats
from sympy.core.cache import clear_cache

from benchmarks.harness import BASELINE, Row, duration
from derivata.verify.judge.context import Context
from derivata.verify.judge.hearing import hear
from derivata.verify.judge.verdict import decide
from derivata.verify.reading.claims import read_statements
from derivata.verify.reading.declarations import read_domain

Claim = dict[str, Any]
Result = tuple[str, float]  # A verdict, and its CPU time.

CLAIMS: list[Claim] = tomllib.loads(Path(__file__).with_name("judge_claims.toml").read_text())["claims"]
_SYMPY_SECONDS = 10


class _Late(BaseException):
    """No `Exception`, since SymPy swallows those."""


def by_the_judge(claim: Claim) -> str:
    (statement,) = read_statements(
        claim["text"], claim.get("symbols"), claim.get("random"), claim.get("limit")
    )
    return decide(list(hear(statement, Context(seconds=120)))).verdict


def by_sympy(claim: Claim) -> str:
    """What a user of SymPy would do: `doit`, `simplify`, and then `equals` or the sign of the difference."""
    names: dict[str, Any] = {"E": stats.E, "P": stats.P, "Var": stats.variance, "O": lambda g: 0}
    for key, domain in claim.get("symbols", {}).items():
        names |= {name: sp.Symbol(name, **read_domain(domain).assumptions()) for name in key.split(", ")}
    for key, law in claim.get("random", {}).items():
        family, _, parameters = law.partition("(")
        names |= {
            name: getattr(stats, family)(name, *sp.sympify(f"[{parameters[:-1]}]", names))
            for name in key.split(", ")
        }
    relation = next(sign for sign in ("==", "<=", ">=") if f" {sign} " in claim["text"])
    left, right = (
        sp.sympify(side, names, rational=True).doit() for side in claim["text"].split(f" {relation} ")
    )
    if "limit" in claim:
        x, point = sp.sympify(claim["limit"].split(" -> "), names)
        order = sp.sympify(claim["text"].rpartition("O")[2], names)
        answer = sp.limit((left - right) / order, x, point).is_finite
    elif relation == "==":
        answer = sp.simplify(left - right).equals(0)
    else:
        answer = sp.simplify(right - left if relation == "<=" else left - right).is_nonnegative
    return {True: "proved", False: "refuted", None: "undecided"}[answer]


def _by_sympy_in_time(claim: Claim) -> str:
    def stop(*_: object) -> None:
        raise _Late

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, _SYMPY_SECONDS)
    try:
        return by_sympy(claim)
    except (_Late, Exception):
        return "undecided"
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def timed(method: Callable[[Claim], str]) -> list[Result]:
    """Each claim once, with SymPy's cache empty. What a claim imports is charged to it."""
    results = []
    for claim in CLAIMS:
        clear_cache()
        started = time.process_time()
        results.append((method(claim), time.process_time() - started))
    return results


def _accuracy(results: list[Result]) -> tuple[int, str]:
    pairs = [(claim["true"], verdict) for claim, (verdict, _) in zip(CLAIMS, results, strict=True)]
    right = sum(verdict in (("proved", "supported") if truth else ("refuted",)) for truth, verdict in pairs)
    wrong = sum(verdict == ("refuted" if truth else "proved") for truth, verdict in pairs)
    proved = sum(truth and verdict == "proved" for truth, verdict in pairs)
    return wrong, f"{right} right, {wrong} wrong, {proved} proved"


def _in_new_process(python: str) -> list[Result]:
    ended = subprocess.run(
        [python, "-m", "benchmarks.judge"], cwd=Path(__file__).parents[1], stdout=subprocess.PIPE, check=True
    )
    return [(verdict, seconds) for verdict, seconds in json.loads(ended.stdout)]


def rows() -> Iterator[Row]:
    ours = _in_new_process(sys.executable)
    peers = {"SymPy": timed(_by_sympy_in_time)}
    if BASELINE:
        peers["baseline"] = _in_new_process(BASELINE)
    wrong, accuracy = _accuracy(ours)
    for name, theirs in peers.items():
        for average in (statistics.median, statistics.mean):
            own, other = (average(seconds for _, seconds in results) for results in (ours, theirs))
            target, holds = (
                (">= 1x", own <= other) if (name, average) == ("baseline", statistics.median) else ("", None)
            )
            work = f"{average.__name__} CPU time of {len(CLAIMS)} claims"
            yield Row(
                work,
                f"derivata {duration(own)}",
                f"{name} {duration(other)}",
                f"{other / own:,.2f}x",
                target,
                holds,
            )
        work = f"verdicts on {len(CLAIMS)} claims, {sum(claim['true'] for claim in CLAIMS)} of them true"
        yield Row(work, accuracy, f"{name}: {_accuracy(theirs)[1]}", f"{wrong} wrong", "0 wrong", wrong == 0)


if __name__ == "__main__":
    print(json.dumps(timed(by_the_judge)))
