"""The files that a run writes. They are made aside and moved into place once whole."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from derivata.verify.errors import InputError
from derivata.verify.report.json_file import results_json
from derivata.verify.report.latex import INSTALL_HINT, CompileError, write_report
from derivata.verify.results import Results


@dataclass(frozen=True)
class Outputs:
    """Where the JSON file and the report go, and the scratch folders beside them."""

    json_file: Path | None
    json_scratch: Path | None
    report: Path | None
    report_scratch: Path | None

    @property
    def figures(self) -> Path | None:
        return self.report_scratch / "figures" if self.report_scratch else None

    def write(self, results: Results) -> None:
        if self.json_file and self.json_scratch:
            draft = self.json_scratch / "results.json"
            draft.write_text(results_json(results), encoding="utf-8")
            draft.replace(self.json_file.resolve())
            print(f"Results: {self.json_file}")
        if self.report and self.report_scratch:
            _publish_report(results, self.report_scratch, self.report)


@contextmanager
def prepared(json_file: Path | None, report: Path | None) -> Iterator[Outputs]:
    """Find out before any work is done whether the outputs can be written."""
    if json_file and json_file.exists() and not json_file.is_file():
        raise InputError(f"--json needs a regular file, and {json_file} is not one")
    with ExitStack() as stack:
        json_scratch = _scratch(stack, json_file.resolve().parent) if json_file else None
        report_scratch = _scratch(stack, report) if report else None
        if report_scratch:
            (report_scratch / "figures").mkdir()
        yield Outputs(json_file, json_scratch, report, report_scratch)


def _scratch(stack: ExitStack, folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return Path(stack.enter_context(tempfile.TemporaryDirectory(prefix=".derivata-", dir=folder)))
    except OSError as error:
        raise InputError(f"cannot write in the folder {folder}: {error.strerror}") from error


def _publish_report(results: Results, scratch: Path, folder: Path) -> None:
    try:
        compiled = write_report(results, scratch)
    except CompileError as error:
        for suffix in ("tex", "log"):
            (scratch / f"report.{suffix}").replace(folder / f"failed.{suffix}")
        raise InputError(f"pdflatex rejected the report ({error}); see {folder / 'failed.log'}") from error
    for figure in (scratch / "figures").iterdir():
        (folder / "figures").mkdir(exist_ok=True)
        figure.replace(folder / "figures" / figure.name)
    (scratch / "report.tex").replace(folder / "report.tex")
    if compiled:
        (scratch / "report.pdf").replace(folder / "report.pdf")
    else:
        (folder / "report.pdf").unlink(missing_ok=True)  # An older PDF would show older verdicts.
        print(INSTALL_HINT, file=sys.stderr)
    print(f"Report: {folder / ('report.pdf' if compiled else 'report.tex')}")
