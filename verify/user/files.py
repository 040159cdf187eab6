"""Check the claims in a user's files."""

from collections.abc import Callable, Sequence
from pathlib import Path

from derivata.verify.errors import InputError
from derivata.verify.judge.context import Context
from derivata.verify.judge.verdict import decide
from derivata.verify.language.names import quoted
from derivata.verify.reading.file import ClaimsFile, read_file
from derivata.verify.results import ClaimResult, Results
from derivata.verify.user.judging import failed_step, judge_all, repair_all


def check_files(
    paths: Sequence[Path],
    *,
    seconds: float,
    seed: int,
    workers: int,
    on_start: Callable[[int], None],
    on_done: Callable[[int], None],
    strict: bool = False,
) -> Results:
    """Read every file, and only then judge each claim, for at most `seconds`.

    `on_start` gets the number of claims, and `on_done` the index of each as it ends.
    """
    files = [read_file(path) for path in dict.fromkeys(paths)]
    _check_ids(files)
    claims = [(file, claim) for file in files for claim in file.claims]
    on_start(len(claims))
    readings = [claim.reading for _, claim in claims]
    context = Context(seed=seed, seconds=seconds, strict=strict)
    findings = judge_all(readings, context, workers, on_done)
    repairs = repair_all(readings, findings, context, workers)
    results = [
        ClaimResult(
            id=claim.id,
            decision=decide(evidence),
            expected="refuted" if claim.expects_refutation else "holds",
            evidence=evidence,
            statement=claim.reading.shown,
            domain=claim.reading.domain,
            note=claim.note,
            file=str(file.path),
            failed_step=failed_step(evidence),
            repairs=own_repairs,
            warnings=claim.reading.warnings,
        )
        for (file, claim), evidence, own_repairs in zip(claims, findings, repairs, strict=True)
    ]
    return Results("; ".join(file.title or file.path.name for file in files), tuple(results), seed)


def _check_ids(files: Sequence[ClaimsFile]) -> None:
    """Results are looked up by id, so ids are unique across the files of a run."""
    owners: dict[str, Path] = {}
    for file in files:
        for claim in file.claims:
            if (owner := owners.setdefault(claim.id, file.path)) != file.path:
                raise InputError(f"{file.path}: claim {quoted(claim.id)}: duplicate id; {owner} has it too")
