"""The LaTeX report."""

import os
import shutil
import subprocess
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import jinja2
import sympy as sp

from derivata.derivations.notation import latex
from derivata.verify.judge.context import RUN_FALSE_ALARM_RATE
from derivata.verify.judge.evidence import Witness
from derivata.verify.report import escape, summary
from derivata.verify.report.versions import versions
from derivata.verify.results import Results

INSTALL_HINT = "pdflatex is missing, so there is no PDF: `apt install texlive-latex-recommended` provides it"


class CompileError(RuntimeError):
    """pdflatex rejected the report."""


def report_source(results: Results) -> str:
    """The text of report.tex."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
        comment_end_string="#>",
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {"text": escape.text, "prose": escape.prose, "display": escape.display}
    environment.filters["typeset_names"] = _typeset_names
    values = {
        "results": results,
        "summary": summary,
        "numbers": {claim.id: number for number, claim in enumerate(results.claims, start=1)},
        "versions": versions(),
        "false_alarm_rate": RUN_FALSE_ALARM_RATE,
    }
    if not any(claim.paper for claim in results.claims):
        return environment.get_template("user.tex.j2").render(values)
    from derivata.verify.papers import sources  # A user's report needs nothing of the papers.

    topics = [(key, list(group)) for key, group in groupby(results.claims, lambda c: (c.paper, c.topic))]
    return environment.get_template("papers.tex.j2").render(values, sources=sources, topics=topics)


def _typeset_names(witness: Witness) -> str:
    """A witness of one of the papers' claims as prose, with its symbols as the formula shows them."""
    point = {
        f"${latex(sp.Symbol(name))}$" if name.isidentifier() else name: value
        for name, value in witness.point.items()
    }
    return str(replace(witness, point=point)).replace("= oo", r"= $\infty$")


def write_report(results: Results, folder: Path) -> bool:
    """Write report.tex in `folder`, beside its figures. True if there is a pdflatex to make report.pdf."""
    (folder / "report.tex").write_text(report_source(results), encoding="utf-8")
    if shutil.which("pdflatex") is None:
        return False
    command = ["pdflatex", "-no-shell-escape", "-interaction=batchmode", "-halt-on-error", "report.tex"]
    environment = {"SOURCE_DATE_EPOCH": "0", "FORCE_SOURCE_DATE": "1"} | dict(os.environ)
    for _ in range(3):  # The contents move the pages that the references then point to.
        if subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False).returncode:
            log = (folder / "report.log").read_text(errors="replace")
            raise CompileError(next((line for line in log.splitlines() if line.startswith("!")), log[-200:]))
    return True
