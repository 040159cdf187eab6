"""`make soundness`: exit with 1 on a false proof, a certified refutation of a truth, or a traceback."""

import argparse
import os
import sys
from functools import partial
from itertools import count, islice

from rich import box
from rich.console import Console
from rich.table import Table

from derivata.verify.judge.context import Context
from derivata.verify.judge.work import SECOND
from derivata.verify.report.progress import progress
from derivata.verify.run.pool import Stopped, run_jobs
from derivata.verify.soundness.cases import Case
from derivata.verify.soundness.fuzzing import reader_fault
from derivata.verify.soundness.generation import KINDS, Outcome, generate, kind_of, outcome

_SECONDS = 30
_TEXTS_IN_A_JOB = 50


def _faults(seed: int, numbers: list[int]) -> list[str]:
    return list(filter(None, (reader_fault(seed, number) for number in numbers)))


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m derivata.verify.soundness", description=__doc__)
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=f"any of: {', '.join(KINDS)}")
    parser.add_argument("--count", type=int, default=10_000, help="claims, and as many damaged texts")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--profile", choices=("quick", "standard", "deep"), default="quick")
    parser.add_argument("--work", type=float, default=1, help="counted seconds for a claim; inf for no limit")
    parser.add_argument("--workers", type=int, default=os.cpu_count() or 1)
    parser.add_argument(
        "--misses", action="store_true", help="also list the claims that ended without the right verdict"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.kinds) - set(KINDS):
        parser.error(f"no kind named {', '.join(sorted(unknown))}")
    return arguments


def _table(results: list[tuple[Case, Outcome]]) -> Table:
    table = Table(
        "kind",
        "true",
        "held",
        "proved",
        "false",
        "refuted",
        "certified",
        "unsound",
        "CPU s each",
        box=box.MARKDOWN,
    )
    for kind in (*KINDS, "all"):
        own = [(case, found) for case, found in results if kind in (case.kind, "all")]
        true, false = ([found for case, found in own if case.truth == truth] for truth in (True, False))
        counts = [
            len(true),
            *(sum(each.verdict in good for each in true) for good in (("proved", "supported"), ("proved",))),
        ]
        counts += [
            len(false),
            sum(each.verdict == "refuted" for each in false),
            sum(each.grade == "certified" for each in false),
        ]
        counts.append(sum(found.is_unsound(case) for case, found in own))
        if own:
            table.add_row(kind, *map(str, counts), f"{sum(found.seconds for _, found in own) / len(own):.2f}")
    return table


def main() -> int:
    arguments = _arguments()
    seed, kinds = arguments.seed, arguments.kinds or KINDS
    numbers = list(islice((number for number in count() if kind_of(number) in kinds), arguments.count))
    cases = [generate(seed, number) for number in numbers]
    context = Context(arguments.profile, seed, seconds=_SECONDS).share(len(cases))
    batches = [numbers[start : start + _TEXTS_IN_A_JOB] for start in range(0, len(numbers), _TEXTS_IN_A_JOB)]
    with progress() as (on_start, on_done):
        on_start(len(cases) + len(batches))
        run = partial(run_jobs, workers=arguments.workers, seconds=2 * _SECONDS, on_done=on_done)
        read = run([partial(_faults, seed, batch) for batch in batches])
        ended = run([partial(outcome, case, context, arguments.work * SECOND) for case in cases])
    faults = [fault for each in read for fault in ([each.reason] if isinstance(each, Stopped) else each)]
    for fault in faults:
        print(f"READER: {fault}")
    results = [
        (case, Outcome("stopped", None, each.reason) if isinstance(each, Stopped) else each)
        for case, each in zip(cases, ended, strict=True)
    ]
    failures = len(faults)
    for number, (case, found) in zip(numbers, results, strict=True):
        failed = found.is_unsound(case) or found.verdict == "unread"
        failures += failed
        if (
            failed
            or found.verdict == "stopped"
            or (not found.is_right(case) and (arguments.misses or found.verdict == "refuted"))
        ):
            label = "FAILED" if failed else "missed"
            ending = f"is {str(case.truth).lower()}, ended {found.verdict}"
            print(f"{label}: {case.kind} {number} {ending}: {case}\n    {found.reason}")
    Console(width=120, markup=False, highlight=False).print(_table(results))
    print(f"{len(cases):,} claims and {len(numbers):,} damaged texts: {failures} failed.")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
