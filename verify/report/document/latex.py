"""The report on a document: the marked paper, where it compiles, and then the explanations."""

import shutil
from functools import partial
from pathlib import Path

from derivata.verify.document.results import CheckedDocument
from derivata.verify.document.suffixes import LATEX_SUFFIXES
from derivata.verify.errors import InputError
from derivata.verify.report import pdflatex
from derivata.verify.report.document import wording
from derivata.verify.report.document.formulas import formula
from derivata.verify.report.document.marked_paper import compile_marked
from derivata.verify.report.document.marks import MARKED_PAPER, marks_of
from derivata.verify.report.latex import compile_report
from derivata.verify.report.pdflatex import CompileError
from derivata.verify.report.streams import warn
from derivata.verify.report.templating import render


def write_document_report(document: CheckedDocument, folder: Path) -> bool:
    """Write report.tex in `folder`. True if there is a pdflatex to make report.pdf."""
    slip_pages, why_plain = _mark_paper(document, folder)
    if why_plain and pdflatex.is_installed():
        warn(f"The report has no marked copy of {document.path.name}: {why_plain}")
    source = partial(
        render, "document", document=document, wording=wording, pages=slip_pages, why_plain=why_plain
    )
    try:
        return compile_report(source(formula=partial(formula, typeset=True)), folder)
    except CompileError:  # A formula needs a package of the author's.
        return compile_report(source(formula=partial(formula, typeset=False)), folder)


def _mark_paper(document: CheckedDocument, folder: Path) -> tuple[dict[int, int], str]:
    """The page of each slip, by its index, or else why there is no marked copy."""
    if document.path.suffix.lower() not in LATEX_SUFFIXES:
        return {}, "only LaTeX sources are marked."
    if not pdflatex.is_installed():
        return {}, "pdflatex is missing."
    try:
        paper = compile_marked(document, marks_of(document), folder / "paper")
    except (CompileError, InputError, OSError) as error:
        return {}, f"it does not compile here with pdflatex ({str(error).removeprefix('! ').rstrip('.')})."
    (folder / "figures").mkdir(exist_ok=True)
    shutil.copyfile(paper.pdf, folder / "figures" / f"{MARKED_PAPER}.pdf")
    return paper.pages, ""
