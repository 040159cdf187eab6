"""The command on papers, notes and notebooks."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from derivata.verify.cli.outputs import prepared
from derivata.verify.document.checking import check_document
from derivata.verify.document.results import CheckedDocument
from derivata.verify.document.suffixes import LATEX_SUFFIXES
from derivata.verify.errors import InputError
from derivata.verify.reading.sources import read_text, within
from derivata.verify.report.document.annotations import github_annotations, sarif
from derivata.verify.report.document.json_file import documents_json
from derivata.verify.report.document.marks import MARKED_PAPER
from derivata.verify.report.document.terminal import print_documents
from derivata.verify.report.progress import progress
from derivata.verify.report.streams import say, warn


def check(
    files: Sequence[Path],
    seconds: float,
    seed: int,
    workers: int,
    json_file: Path | None,
    report: Path | None,
    strict: bool,
    *,
    output_format: str,
    everything: bool,
    cache: bool,
) -> int:
    """`derivata check` on documents. One that an earlier one includes is not checked again on its own."""
    files = sorted(dict.fromkeys(files), key=_is_fragment)
    if report and sum(not _is_fragment(file) for file in files) != 1 and len(files) > 1:
        raise InputError("--report marks one document; give only its main file")
    documents: list[CheckedDocument] = []
    # SARIF has the standard output to itself.
    with prepared(json_file, report, [MARKED_PAPER], warn if output_format == "sarif" else say) as outputs:
        with progress() as (on_start, on_done):
            for file in files:
                if not any(_includes(document, file) for document in documents):
                    documents.append(
                        check_document(
                            file,
                            timeout=seconds,
                            seed=seed,
                            strict=strict,
                            workers=workers,
                            cache=cache,
                            on_start=on_start,
                            on_done=on_done,
                        )
                    )
        if output_format == "text":
            print_documents(documents, everything)
        else:
            say({"github": github_annotations, "sarif": sarif}[output_format](documents))
        outputs.write_json(partial(documents_json, documents))
        if report:
            from derivata.verify.report.document.latex import write_document_report  # Slow to import.

            outputs.write_report(partial(write_document_report, documents[0]))
    return max(document.exit_status for document in documents)


def _is_fragment(file: Path) -> bool:
    """Whether it is LaTeX that needs another file's preamble."""
    with within(str(file)):
        text = read_text(file) if file.suffix.lower() in LATEX_SUFFIXES else None
    return text is not None and (r"\documentclass" not in text or "]{subfiles}" in text)


def _includes(document: CheckedDocument, file: Path) -> bool:
    return file.resolve() in [(document.path.parent / name).resolve() for name in document.files]
