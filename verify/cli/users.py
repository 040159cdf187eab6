"""The command on users' claims."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from derivata.verify.cli.outputs import prepared
from derivata.verify.report import terminal
from derivata.verify.report.json_file import results_json
from derivata.verify.report.latex import write_report
from derivata.verify.report.progress import progress
from derivata.verify.user.files import check_files


def check(
    files: Sequence[Path],
    seconds: float,
    seed: int,
    workers: int,
    json_file: Path | None,
    report: Path | None,
    strict: bool = False,
) -> int:
    """`derivata check` on claims files."""
    with prepared(json_file, report) as outputs:
        with progress() as (on_start, on_done):
            results = check_files(
                files,
                seconds=seconds,
                seed=seed,
                workers=workers,
                on_start=on_start,
                on_done=on_done,
                strict=strict,
            )
        terminal.print_user_results(results)
        outputs.write_json(partial(results_json, results))
        outputs.write_report(partial(write_report, results))
    return results.exit_status
