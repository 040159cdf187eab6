"""Check every step of a document."""

import math
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from derivata.verify.document.cache import Cache, load_readings, store_readings
from derivata.verify.document.context.outline import outline
from derivata.verify.document.context.readings import Readings
from derivata.verify.document.context.steps import Context as Surroundings
from derivata.verify.document.context.steps import Located
from derivata.verify.document.results import CheckedDocument, Step, StepRepair
from derivata.verify.document.source.loading import load
from derivata.verify.document.task import Finding, Mending, Task
from derivata.verify.errors import InputError
from derivata.verify.judge.context import Context
from derivata.verify.run.pickling import Deferred
from derivata.verify.run.pool import Stopped, run_jobs
from derivata.verify.user.judging import MEMORY

_EXAMINE = Deferred("derivata.verify.document.examination:examine")
_JUDGES_SHARE = 0.25  # Of a step's time limit, for one of the few claims that it may put to the judge.


def check_document(
    path: str | os.PathLike[str],
    *,
    timeout: float = 30.0,
    seed: int = 0,
    strict: bool = False,
    workers: int | None = None,
    cache: bool = True,
    on_start: Callable[[int], None] = lambda total: None,
    on_done: Callable[[int], None] = lambda index: None,
) -> CheckedDocument:
    """Check the steps of a LaTeX, Markdown, Quarto or Jupyter file, with the files that it includes.

    Each step gets `timeout` seconds, on one of `workers` processes. With `strict`, no slip rests on an
    estimate. `on_start` gets the number of steps that are not in the cache, and `on_done` is called as each
    ends. A ValueError means that the main file cannot be read; any other fault is among the `notices`.
    """
    if not 0 < timeout < math.inf:
        raise InputError(f"the time limit must be a positive number of seconds, not {timeout}")
    document = load(Path(path))
    readings = Readings(load_readings(Path(path)) if cache else None)
    surroundings = Surroundings(outline(document.passages), readings)
    if cache:
        store_readings(Path(path), readings.used)
    located = list(surroundings.steps())
    tasks = [each.work for each in located if isinstance(each.work, Task)]
    context = Context("quick", seed, seconds=_JUDGES_SHARE * timeout, strict=strict)
    kept = Cache(tasks, (seed, strict, timeout))
    findings = kept.load() if cache else {}
    waiting = {key: task for key, task in zip(kept.keys, tasks, strict=True) if key not in findings}
    on_start(len(waiting))
    jobs = [partial(_EXAMINE, task, context) for task in waiting.values()]
    workers = workers or os.cpu_count() or 1
    outcomes = run_jobs(jobs, workers=workers, seconds=timeout, memory=MEMORY, on_done=on_done)
    fresh = dict(zip(waiting, map(_finding, outcomes), strict=True))
    if cache:
        kept.store(
            {key: fresh[key] for key, each in zip(waiting, outcomes, strict=True) if each is fresh[key]}
        )
    findings |= fresh
    found = iter(kept.keys)
    each_found = [findings[next(found)] if isinstance(each.work, Task) else each.work for each in located]
    steps = _counted_once(list(map(_step, located, each_found)), located, each_found)
    reported = tuple(step for step in steps if step.display or step.status in ("holds", "slip"))
    return CheckedDocument(
        Path(path), reported, (*document.notices, *surroundings.notices), document.files, seed
    )


def _finding(outcome: Finding | Stopped) -> Finding:
    return Finding("unchecked", outcome.reason) if isinstance(outcome, Stopped) else outcome


def _step(located: Located, finding: Finding) -> Step:
    formula, at, decision = located.formula, located.sign.start, finding.decision
    premises = located.work.premises if isinstance(located.work, Task) else ()
    standard = [premises[place].standard for place in finding.uses]
    return Step(
        formula.place_of(at),
        finding.status,
        _joined(located, [formula.written(side.start, side.text) for side in located.sides]),
        finding.reason,
        _joined(located, [side.text for side in located.sides]),
        formula.source_line(at),
        formula.display,
        formula.label_at(at),
        decision.verdict if decision else None,
        decision.grade if decision else None,
        decision.witness if decision else None,
        (*finding.assumes, *filter(None, standard)),
        tuple(dict.fromkeys(located.sources[at] for at in finding.uses if not premises[at].standard)),
        tuple(_repair(located, mending) for mending in finding.mendings),
    )


def _joined(located: Located, sides: Sequence[str], sign: str = "") -> str:
    sign = sign or located.formula.text[located.sign.start : located.sign.end]
    return " ".join(f"{sides[0]} {sign} {sides[1]}".split())


def _repair(located: Located, mending: Mending) -> StepRepair:
    formula = located.formula
    expanded = [side.text for side in located.sides]
    written = [formula.written(side.start, side.text) for side in located.sides]
    if mending.side is not None:
        side = located.sides[mending.side]
        expanded[mending.side] = mending.text
        written[mending.side] = formula.rewritten(side.start, side.text, mending.text)
    sign = mending.text if mending.side is None else ""
    return StepRepair(
        _joined(located, written, sign),
        mending.change,
        mending.decision.verdict,
        _joined(located, expanded, sign),
    )


def _counted_once(
    steps: Sequence[Step], located: Sequence[Located], findings: Sequence[Finding]
) -> list[Step]:
    """A slip within a chain breaks the steps on both sides of it. It is reported at the first."""
    counted = list(steps)
    for place in range(1, len(steps)):
        before, after = findings[place - 1 : place + 1]
        shares_side = located[place].sides[0] is located[place - 1].sides[1]
        mends_shared = [each.side == 1 for each in before.mendings]
        if shares_side and counted[place - 1].status == "slip" == after.status and any(mends_shared):
            repairs = sorted(
                zip(mends_shared, steps[place - 1].repairs, strict=True), key=lambda pair: not pair[0]
            )
            counted[place - 1] = replace(steps[place - 1], repairs=tuple(repair for _, repair in repairs))
            reason = f"its left side has the slip that is reported at {steps[place - 1].place}"
            counted[place] = replace(
                steps[place],
                status="unchecked",
                reason=reason,
                verdict=None,
                grade=None,
                witness=None,
                repairs=(),
            )
    return counted
