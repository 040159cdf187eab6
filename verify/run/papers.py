"""Run the papers' claims, and draw their figures."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from derivata.verify.claim import Claim, Plot
from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence
from derivata.verify.papers.catalog import all_claims, topics
from derivata.verify.papers.coverage import coverage
from derivata.verify.papers.presentation import present
from derivata.verify.plots import save_plot
from derivata.verify.results import ClaimResult, Picture, Results
from derivata.verify.run.catalogued import by_reference
from derivata.verify.run.pool import Stopped, run_jobs
from derivata.verify.trial import gather

TITLE = "A check of two papers on Markov decision processes in large state spaces"


def verify_claims(
    claims: Sequence[Claim],
    context: Context,
    *,
    figures: Path | None = None,
    on_start: Callable[[int], None] = lambda jobs: None,
    on_done: Callable[[int], None] = lambda index: None,
) -> Results:
    """Judge `claims`, and draw their figures into the folder `figures` if there is one."""
    # Shared among all claims, selected or not, so that a verdict does not depend on the selection.
    context = context.share(len(all_claims()))
    # A check gets half of the time after which its claim is stopped.
    seconds = context.size(300, 600, 6 * 3600)
    context = replace(context, seconds=seconds / 2)
    plots = plots_of(claims) if figures else []
    jobs: list[Callable[[], Any]] = [partial(_judged, by_reference(claim), context) for claim in claims]
    if figures:
        jobs += [
            partial(save_plot, by_reference(plot), context, figures / f"{plot.name}.pdf") for plot in plots
        ]
    on_start(len(jobs))
    outcomes = run_jobs(jobs, workers=context.engine.threads, seconds=seconds, on_done=on_done)
    return Results(
        title=TITLE,
        claims=tuple(map(_result, claims, outcomes)),
        seed=context.seed,
        profile=context.profile,
        coverage=tuple(row for row in coverage(claims) if row.claims or len(claims) == len(all_claims())),
        pictures=tuple(map(_picture, plots, outcomes[len(claims) :])),
    )


def plots_of(claims: Sequence[Claim]) -> list[Plot]:
    """The figures that a report on `claims` shows."""
    ids = {claim.id for claim in claims}
    return [plot for topic in topics() for plot in topic.plots if plot.claim in ids]


def _judged(claim: Claim, context: Context) -> ClaimResult:
    return present(claim, list(gather(claim, context)))


def _result(claim: Claim, outcome: ClaimResult | Stopped) -> ClaimResult:
    if isinstance(outcome, Stopped):
        return present(claim, [Evidence("precision", "failed", outcome.reason)])
    return outcome


def _picture(plot: Plot, outcome: Stopped | None) -> Picture:
    return Picture(plot.name, plot.claim, plot.caption, outcome.reason if outcome else "")
