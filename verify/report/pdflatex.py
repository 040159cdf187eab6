"""Run pdflatex, without shell escape."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

INSTALL_HINT = (
    "pdflatex is missing, so there is no PDF: TeX Live, MacTeX and MiKTeX provide it, "
    "as does `apt install texlive-latex-recommended`"
)
PASS_SECONDS = 180


class CompileError(RuntimeError):
    """pdflatex rejected the report."""


def is_installed() -> bool:
    return shutil.which("pdflatex") is not None


def run_pass(source: Path, variables: Mapping[str, str] | None = None, draft: bool = False) -> None:
    """One pass over `source`, in its folder. It may write only there. A `draft` pass makes no PDF."""
    command = ["pdflatex", "-no-shell-escape", "-interaction=batchmode", "-halt-on-error", f"./{source.name}"]
    command[-1:-1] = ["-draftmode"] * draft
    environment = {**os.environ, **(variables or {}), "openout_any": "p", "max_print_line": "1000"}
    try:
        run = subprocess.run(
            command,
            cwd=source.parent,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=PASS_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise CompileError(f"it had not finished after {PASS_SECONDS} s") from None
    if run.returncode:
        log = source.with_suffix(".log")
        log.touch()
        text = log.read_text(encoding="utf-8", errors="replace") or run.stderr.decode(errors="replace")
        raise CompileError(next((line for line in text.splitlines() if line.startswith("!")), text[-200:]))
