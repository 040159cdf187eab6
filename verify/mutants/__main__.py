"""`make mutants`: exit with status 1 if a mutant that differs in value is not refuted."""

import os
import sys
from collections import Counter
from functools import partial

from derivata.numerics.chunks.engine import Engine
from derivata.verify.cli.scratch import scratch_folder
from derivata.verify.judge.context import Context
from derivata.verify.mutants.hunt import fate
from derivata.verify.mutants.mutate import mutants
from derivata.verify.papers.catalog import all_claims
from derivata.verify.papers.selection import select
from derivata.verify.report.progress import progress
from derivata.verify.run.catalogued import by_reference
from derivata.verify.run.pool import Stopped, run_jobs


def main(patterns: list[str]) -> int:
    """Mutate the formulas that hold; a printed error is refuted already."""
    claims = [claim for claim in select(patterns) if not claim.erratum]
    cases = [(claim, mutant) for claim in claims if claim.formula for mutant in mutants(claim.formula.expr)]
    with scratch_folder() as store, progress() as (on_start, on_done):
        context = Context(seconds=60, engine=Engine(store=store)).share(len(all_claims()))
        on_start(len(cases))
        jobs = [partial(fate, by_reference(claim), mutant, context) for claim, mutant in cases]
        outcomes = run_jobs(jobs, workers=os.cpu_count() or 1, seconds=600, on_done=on_done)
    fates = ["survived" if isinstance(outcome, Stopped) else outcome for outcome in outcomes]
    for (claim, mutant), outcome, ending in zip(cases, outcomes, fates, strict=True):
        if ending != "refuted":
            cause = f" ({outcome.reason})" if isinstance(outcome, Stopped) else ""
            print(f"{ending}: {claim.id}: {mutant.change}{cause}")
    counts = Counter(fates)
    formulas = len({claim.id for claim, _ in cases})
    print(
        f"{len(cases)} mutants of {formulas} formulas: {counts['refuted']} refuted, "
        f"{counts['equivalent']} equal in value, {counts['survived']} survived."
    )
    return 1 if counts["survived"] else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
