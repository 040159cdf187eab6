"""Compile a copy of a paper with marks in its margins. All is done in a scratch folder."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from derivata.verify.document.results import CheckedDocument
from derivata.verify.reading.sources import read_text
from derivata.verify.report import pdflatex
from derivata.verify.report.document.marks import Mark, with_marks
from derivata.verify.report.pdflatex import CompileError
from derivata.verify.report.templating import render

_PASSES = 5
_COPIED_BYTES = 500_000_000
_COPIED_FILES = 20_000
_EXPLICIT_PATH = re.compile(r"(?<![\w./\\])\.\.?/[\w./+-]*")
_POSITION = re.compile(rb"\\derivataplaced ?\{(\d+)\}\{(\d+)\}")


@dataclass(frozen=True)
class MarkedPaper:
    """The PDF, and the page of each mark that was set, by its index."""

    pdf: Path
    pages: dict[int, int]


def compile_marked(document: CheckedDocument, marks: Sequence[Mark], scratch: Path) -> MarkedPaper:
    """Raises a CompileError that says why, if the paper does not compile here."""
    main = Path(os.path.abspath(document.path))  # noqa: PTH100 (TeX does not follow a link to its folder.)
    source = _copy_of(main, scratch)
    for name in dict.fromkeys([main.name, *document.files]):
        original = Path(os.path.normpath(main.parent / name))
        text, encoding = _read(original)
        _copy_explicit_paths(text, main.parent, scratch)
        text = with_marks(text, name, marks)
        if original == main:
            text = render("marks", marks=marks) + text
        copy = _copy_of(original, scratch)
        copy.write_text(text, encoding=encoding)
    # Figures, classes and bibliographies are read where they are.
    search = {
        name: os.pathsep.join([".", str(main.parent), os.environ.get(name, "")])
        for name in ("TEXINPUTS", "BIBINPUTS", "BSTINPUTS")
    }
    aux_files: list[bytes] = []
    for done in range(_PASSES):
        pdflatex.run_pass(source, search)
        before, aux_files = aux_files, [path.read_bytes() for path in sorted(scratch.rglob("*.aux"))]
        if aux_files == before:
            break
        if (
            not done
            and not main.with_suffix(".bbl").exists()
            and any(rb"\bibdata" in aux for aux in aux_files)
        ):
            _run_bibtex(source, search)
    if not source.with_suffix(".pdf").exists():
        raise CompileError("it made no PDF")
    pages = {int(mark): int(page) for mark, page in _POSITION.findall(b"".join(aux_files))}
    return MarkedPaper(source.with_suffix(".pdf"), pages)


def _copy_of(path: Path, scratch: Path) -> Path:
    """Where the copy of a file goes. Its whole path is kept, so that .. leads to the same neighbours."""
    copy = scratch.joinpath(*path.parts[1:])
    copy.parent.mkdir(parents=True, exist_ok=True)
    return copy


def _read(path: Path) -> tuple[str, str]:
    """A source's text, and the encoding that gives TeX back the bytes that its preamble declares."""
    text, stored = read_text(path), path.read_bytes()
    if (
        stored.startswith((b"\xff\xfe", b"\xfe\xff"))
        or text.isascii()
        or "\ufffd" not in stored.decode(errors="replace")
    ):
        return text, "utf-8"
    return path.read_text(encoding="latin-1"), "latin-1"


def _copy_explicit_paths(text: str, folder: Path, scratch: Path) -> None:
    """TeX does not search for a name that begins with ./ or ../, so those files are copied."""
    size = 0
    for count, path in enumerate(_explicit_files(text, folder)):
        with suppress(OSError):  # TeX will say so if it needs the file.
            size += path.stat().st_size
            if size > _COPIED_BYTES or count > _COPIED_FILES:
                return
            if not (copy := _copy_of(path, scratch)).exists():
                shutil.copyfile(path, copy)


def _explicit_files(text: str, folder: Path) -> Iterator[Path]:
    """Those named outright come first, and then what lies in the folders that are named."""
    paths = [Path(os.path.normpath(folder / name)) for name in dict.fromkeys(_EXPLICIT_PATH.findall(text))]
    for path in paths:
        if path.name:
            yield from filter(Path.is_file, [path, *path.parent.glob(f"{path.name}.*")])
    for path in filter(Path.is_dir, paths):
        for parent, folders, files in os.walk(path):
            # Of the paper's own folder and those above it, only the top level.
            folders[:] = [] if folder.is_relative_to(path) else [name for name in folders if name[0] != "."]
            yield from filter(
                Path.is_file, (Path(parent, name) for name in files if not name.endswith(".aux"))
            )


def _run_bibtex(source: Path, search: dict[str, str]) -> None:
    """Without it the citations are question marks, which is no reason to give up the marked copy."""
    with suppress(OSError, subprocess.TimeoutExpired):
        subprocess.run(
            ["bibtex", f"./{source.stem}"],
            cwd=source.parent,
            env=os.environ | search,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=pdflatex.PASS_SECONDS,
            check=False,
        )
