"""The judge's entry point."""

import time
from collections.abc import Iterator
from dataclasses import replace

from derivata.verify.judge.context import Context
from derivata.verify.judge.conventions.reconsidering import reconsidered
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.methods import METHODS
from derivata.verify.judge.verdict import without_estimates
from derivata.verify.judge.work import Deadline, fresh_start
from derivata.verify.language.statement import Statement

_CLOCK_SHARE = 0.85  # Of the time allowed; the rest is a margin for a call that cannot be interrupted.


def judge(statement: Statement, context: Context) -> Iterator[Evidence]:
    """The evidence on a statement, from the first method that applies, within `context.seconds`."""
    end = time.monotonic() + context.seconds

    def again(other: Statement) -> list[Evidence]:
        return list(_as_written(other, replace(context, seconds=max(end - time.monotonic(), 0))))

    with fresh_start():
        return iter(reconsidered(statement, list(_as_written(statement, context)), again))


def _as_written(statement: Statement, context: Context) -> Iterator[Evidence]:
    found: list[Evidence] = []
    with Deadline(_CLOCK_SHARE * context.seconds) as deadline:
        for method in METHODS:
            # What a method has handed over stands if the clock then stops it.
            found.extend(method(statement, context, _as_written))
            if found:
                break
    if deadline.exhausted:
        found.append(Evidence("precision", "failed", f"stopped at the time limit of {context.seconds:g} s"))
    return map(without_estimates, found) if context.strict else iter(found)
