"""Put a claim that has been read before the judge, link by link and within limits."""

import math
import re
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from derivata.verify.errors import InputError
from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.verdict import decide
from derivata.verify.language.statement import Statement
from derivata.verify.results import Repair
from derivata.verify.run.pickling import Deferred
from derivata.verify.run.pool import Stopped, run_jobs, run_on_thread
from derivata.verify.run.serving import OUT_OF_MEMORY

if TYPE_CHECKING:  # A worker needs no reader.
    from derivata.verify.reading.claims import Reading

MEMORY = 1 << 30  # Bytes that one claim may use.
_JUDGES_SHARE = 0.8  # Of the time limit; the rest lets the judge finish and report.

Findings = tuple[Evidence, ...]

_judge = Deferred("derivata.verify.judge.dispatch:judge")
_find_repairs = Deferred("derivata.verify.repair.search:find_repairs")


def judge_all(
    readings: Sequence["Reading"],
    context: Context,
    workers: int = 1,
    on_done: Callable[[int], None] = lambda index: None,
) -> list[Findings]:
    """The evidence on each claim. They share the context's false-alarm level; each gets its seconds."""
    each = _for_each(context, len(readings))
    jobs = [partial(_judge_links, _links(reading), each, _judge) for reading in readings]
    outcomes = run_jobs(jobs, workers=workers, seconds=_limit(context), memory=MEMORY, on_done=on_done)
    return list(map(_findings, outcomes))


def repair_all(
    readings: Sequence["Reading"], findings: Sequence[Findings], context: Context, workers: int = 1
) -> list[tuple[Repair, ...]]:
    """The repairs of each refuted claim. Their search is a job apart, so stopping it loses no verdict."""
    each = _for_each(context, len(readings))
    jobs = {
        place: partial(_find_repairs, reading, failed_step(evidence), each, witness)
        for place, (reading, evidence) in enumerate(zip(readings, findings, strict=True))
        if (witness := decide(evidence).witness)
    }
    outcomes = run_jobs(list(jobs.values()), workers=workers, seconds=_limit(context), memory=MEMORY)
    found = {
        place: outcome
        for place, outcome in zip(jobs, outcomes, strict=True)
        if not isinstance(outcome, Stopped)
    }
    return [tuple(found.get(place, ())) for place in range(len(readings))]


def run_simulation(job: Callable[[], Findings], context: Context) -> Findings:
    """Run a job that calls the user's code, in a worker that never judges, so that it disturbs no verdict.

    One that cannot be pickled runs on a thread of this process, which is abandoned at the time limit.
    """
    (outcome,) = run_jobs([job], workers=1, seconds=_limit(context), memory=MEMORY, purpose="simulator")
    if isinstance(outcome, Stopped) and not outcome.began:
        outcome = run_on_thread(job, context.seconds)
    return _findings(outcome)


def part_of(reading: "Reading", step: int) -> str:
    """What evidence on a step is labelled with."""
    return f"step {step}" if reading.is_chain else ""


def failed_step(evidence: Findings) -> int | None:
    """The first link of a chain that is refuted, counted from 1."""
    decision = decide(evidence)
    step = re.match(r"step (\d+)", decision.part)
    return int(step[1]) if step and decision.verdict == "refuted" else None


def _for_each(context: Context, claims: int) -> Context:
    return replace(context.share(claims), seconds=_JUDGES_SHARE * context.seconds)


def _limit(context: Context) -> float:
    if not 0 < context.seconds < math.inf:
        raise InputError(f"the time limit must be a positive number of seconds, not {context.seconds}")
    return context.seconds


def _findings(outcome: Findings | Stopped) -> Findings:
    """A job that was stopped leaves a failure as its evidence."""
    return (Evidence("precision", "failed", outcome.reason),) if isinstance(outcome, Stopped) else outcome


def _links(reading: "Reading") -> list[tuple[str, Statement]]:
    return [(part_of(reading, step), link) for step, link in enumerate(reading.statements, start=1)]


def _judge_links(
    links: Sequence[tuple[str, Statement]],
    context: Context,
    judge: Callable[[Statement, Context], Iterable[Evidence]],
) -> Findings:
    deadline = time.monotonic() + context.seconds
    evidence: list[Evidence] = []
    for done, (part, statement) in enumerate(links):
        # Most links are quick, so one may take more than an even share of the time that is left.
        seconds = (deadline - time.monotonic()) / min(len(links) - done, 3)
        found = []
        try:
            for item in judge(statement, replace(context.share(len(links)), seconds=max(seconds, 0.01))):
                found.append(item)
        except MemoryError:
            found.append(Evidence("precision", "failed", OUT_OF_MEMORY))
        except Exception as error:
            found.append(Evidence("precision", "failed", f"a check raised {type(error).__name__}: {error}"))
        found = found or [Evidence("symbolic", "inconclusive", "no method applies")]
        # The judge may itself split a statement into parts, which must stay apart.
        evidence += [replace(item, part=", ".join(filter(None, (part, item.part)))) for item in found]
        if decide(found).verdict == "refuted":
            break
    return tuple(evidence)
