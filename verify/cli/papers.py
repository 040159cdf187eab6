"""The commands on the papers' claims."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import platformdirs

from derivata.numerics.chunks.engine import Engine
from derivata.numerics.chunks.store import finished_chunks, open_store
from derivata.verify.claim import Claim
from derivata.verify.cli.outputs import prepared
from derivata.verify.errors import InputError
from derivata.verify.judge.context import Context, Profile
from derivata.verify.papers.selection import matching_equations, select
from derivata.verify.papers.sources import SOURCES
from derivata.verify.report import papers_terminal
from derivata.verify.report.json_file import results_json
from derivata.verify.report.latex import write_report
from derivata.verify.report.progress import progress
from derivata.verify.report.streams import warn
from derivata.verify.results import Results
from derivata.verify.run.papers import plots_of, verify_claims
from derivata.verify.run.scheduler import require_scheduler


def verify(
    patterns: Sequence[str],
    profile: Profile,
    seed: int,
    threads: int,
    scheduler: str | None,
    json_file: Path | None,
    report: Path | None,
    strict: bool = False,
) -> int:
    """`derivata verify`."""
    claims = select(patterns)
    if not claims:
        raise InputError(f"no claim rests on {', '.join(patterns)}, so there is nothing to check")
    with prepared(json_file, report, [plot.name for plot in plots_of(claims)]) as outputs:
        if scheduler is not None:
            require_scheduler(scheduler)
        results = _run(claims, profile, seed, threads, scheduler, outputs.figures, strict)
        papers_terminal.print_paper_results(results)
        outputs.write_json(partial(results_json, results))
        outputs.write_report(partial(write_report, results))
    undrawn = [picture for picture in results.pictures if picture.failure]
    for picture in undrawn:
        warn(f"The figure {picture.name} was not drawn: {picture.failure}")
    return 1 if undrawn else results.exit_status


def list_claims(patterns: Sequence[str]) -> int:
    """`derivata list`."""
    papers_terminal.print_listing(select(patterns))
    return 0


def show(name: str, profile: Profile, seed: int, threads: int) -> int:
    """`derivata show`."""
    claims = select([name])
    for row in matching_equations(name):
        papers_terminal.print_equation(row)
    results = _run(claims, profile, seed, threads)
    for claim in results.claims:
        papers_terminal.print_claim(claim, SOURCES[claim.paper].authors)
    return results.exit_status


def _run(
    claims: Sequence[Claim],
    profile: Profile,
    seed: int,
    threads: int,
    scheduler: str | None = None,
    figures: Path | None = None,
    strict: bool = False,
) -> Results:
    run = repr((profile, seed, [claim.id for claim in claims]))
    with open_store(_cache_folder() / "chunks", run) as store:
        if finished := finished_chunks(store):
            warn(f"Resuming from {finished} finished chunks.")
        context = Context(profile, seed, engine=Engine(threads, scheduler, store), strict=strict)
        with progress() as (on_start, on_done):
            return verify_claims(claims, context, figures=figures, on_start=on_start, on_done=on_done)


def _cache_folder() -> Path:
    try:
        return platformdirs.user_cache_path("derivata", ensure_exists=True)
    except OSError as error:
        raise InputError(f"cannot make the cache folder ({error}); XDG_CACHE_HOME moves it") from error
