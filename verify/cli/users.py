"""The command on users' claims."""

from collections.abc import Sequence
from pathlib import Path

from derivata.verify.cli.outputs import prepared
from derivata.verify.errors import InputError
from derivata.verify.report import terminal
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
    """`derivata check`."""
    if json_file and json_file.resolve() in [file.resolve() for file in files]:
        raise InputError(f"--json would overwrite the claims file {json_file}")
    with prepared(json_file, report) as outputs:
        with terminal.progress() as (on_start, on_done):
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
        outputs.write(results)
    return results.exit_status
