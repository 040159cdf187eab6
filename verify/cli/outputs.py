"""The files that a run writes. They are made aside, and never take the place of somebody else's."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from derivata.verify.cli import authorship
from derivata.verify.cli.scratch import publish, remove_drafts, scratch_folder
from derivata.verify.errors import InputError
from derivata.verify.report.pdflatex import INSTALL_HINT, CompileError
from derivata.verify.report.streams import printable, say, warn


@dataclass(frozen=True)
class Outputs:
    """Where the JSON file and the report go, and the scratch folder in which the report is made."""

    json_file: Path | None
    report: Path | None
    figure_names: Sequence[str]
    scratch: Path | None
    announce: Callable[[str], None]

    @property
    def figures(self) -> Path | None:
        return self.scratch / "figures" if self.scratch else None

    def write_json(self, make: Callable[[], str]) -> None:
        if self.json_file:
            _require_free_json(self.json_file)  # A long run leaves time for a file to appear.
            publish(make().encode(), self.json_file)
            self.announce(printable(f"Results: {self.json_file}"))

    def write_report(self, make: Callable[[Path], bool]) -> None:
        """`make` writes report.tex in a folder, and says whether it could make report.pdf too."""
        if not (self.report and self.scratch):
            return
        scratch, folder = self.scratch, self.report
        try:
            compiled = make(scratch)
        except CompileError as error:
            log = _keep_failure(scratch, folder)
            raise InputError(f"pdflatex rejected the report ({error}); see {log}") from error
        _require_free_report(folder, self.figure_names)
        for name in self.figure_names:
            if not (scratch / "figures" / f"{name}.pdf").exists():  # An older one would show older verdicts.
                (folder / "figures" / f"{name}.pdf").unlink(missing_ok=True)
        for figure in (scratch / "figures").iterdir():
            (folder / "figures").mkdir(exist_ok=True)
            publish(figure.read_bytes(), folder / "figures" / figure.name)
        publish(authorship.with_checksum((scratch / "report.tex").read_bytes()), folder / "report.tex")
        if compiled:
            publish((scratch / "report.pdf").read_bytes(), folder / "report.pdf")
        else:
            (folder / "report.pdf").unlink(missing_ok=True)  # An older PDF would show older verdicts.
            warn(INSTALL_HINT)
        self.announce(printable(f"Report: {folder / ('report.pdf' if compiled else 'report.tex')}"))


@contextmanager
def prepared(
    json_file: Path | None,
    report: Path | None,
    figure_names: Sequence[str] = (),
    announce: Callable[[str], None] = say,
) -> Iterator[Outputs]:
    """Find out before any work is done whether the outputs can be written."""
    if json_file and json_file.exists() and not json_file.is_file():
        raise InputError(f"--json needs a regular file, and {json_file} is not one")
    if json_file:
        _require_free_json(json_file)
    if report:
        _require_free_report(report, figure_names, json_file)
    if json_file:
        _require_writable(json_file.resolve().parent)
    if report:
        _require_writable(report)
        if figure_names and (report / "figures").exists():
            _require_writable(report / "figures")
    with scratch_folder() if report else nullcontext() as scratch:
        if scratch:
            (scratch / "figures").mkdir()
        yield Outputs(json_file, report, figure_names, scratch, announce)


def _require_free_json(json_file: Path) -> None:
    authorship.require_free(json_file, authorship.is_results, "--json")


def _require_free_report(report: Path, figure_names: Sequence[str], json_file: Path | None = None) -> None:
    files = {
        report / "report.tex": authorship.is_report_source,
        report / "report.pdf": authorship.is_report_pdf,
    }
    files |= {report / "figures" / f"{name}.pdf": authorship.is_figure for name in figure_names}
    for path, is_ours in files.items():
        authorship.require_free(path, is_ours, "--report")
        if json_file and path.resolve().is_relative_to(json_file.resolve()):
            raise InputError(f"--json and --report would both write {json_file}")
    if figure_names and (report / "figures").is_file():
        raise InputError(f"--report needs a folder {report / 'figures'}, and that is a file")


def _require_writable(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"cannot write in the folder {folder}: {error.strerror}") from error
    remove_drafts(folder)


def _keep_failure(scratch: Path, folder: Path) -> Path:
    """Keep the source and the log under the first names that are free. Returns the log."""
    kinds = {"tex": authorship.is_report_source, "log": authorship.is_report_log}
    stems = ("failed" + f"-{number}" * (number > 1) for number in count(1))
    stem = next(
        stem
        for stem in stems
        if all(authorship.is_free(folder / f"{stem}.{kind}", is_ours) for kind, is_ours in kinds.items())
    )
    publish(authorship.with_checksum((scratch / "report.tex").read_bytes()), folder / f"{stem}.tex")
    publish((scratch / "report.log").read_bytes(), folder / f"{stem}.log")
    return folder / f"{stem}.log"
