"""`derivata check` on a generated paper: its time, its memory, their growth, and a rerun after one edit."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from string import Template

import psutil

from benchmarks.harness import Row, cost_ratio, duration

PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath,amssymb}
\newcommand{\R}{\mathbb{R}}
\newcommand{\norm}[1]{\left\lVert #1 \right\rVert}
\DeclareMathOperator{\tr}{tr}
\begin{document}
"""
# Ten displays, of which the last has a slip. Each section has its own numbers, so no two steps are alike.
SECTION = Template(
    r"""\section{The case @a}
For real $x$ and $y$,
\begin{align}
  (x + @a y)^2 - (x - @a y)^2 &= 2x \cdot @twice y \\
  &= @fourfold x y.
\end{align}
Define the partition function
\[ Z_{@a} = 1 + e^{-@a \beta}. \]
Then
\[ -\frac{\partial}{\partial \beta} \log Z_{@a} = \frac{@a}{e^{@a \beta} + 1}. \]
For $s > 0$,
\[ \int_0^\infty t e^{-@a s t} \, dt = \frac{1}{@square s^2}, \]
and
\[ \sum_{k=1}^{n} (2k + @a) = n (n + @next). \]
The geometric series gives
\[ \sum_{k=0}^{\infty} \frac{1}{@next^k} = \frac{@next}{@a}. \]
By convexity,
\[ e^{@a x} \ge 1 + @a x. \]
Let $A \in \R^{n \times n}$ and $u, v \in \R^n$. Then
\[ \norm{u - @a v}^2 = \norm{u}^2 - @twice u^\top v + @square \norm{v}^2 \]
and
\[ \tr(@a A u v^\top) = @a v^\top A u. \]
Finally,
\begin{align}
  \frac{d}{dx} \left( x \sin(@a x) \right) &= x \frac{d}{dx} \sin(@a x) + \sin(@a x) \\
  &= \sin(@a x) - @a x \cos(@a x).
\end{align}
""".replace("$", "$$").replace("@", "$")
)
SECTION_DISPLAYS = 10


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int  # The resident sizes of all its processes, added up.
    slips: int


def paper(displays: int) -> str:
    sections = [
        SECTION.substitute(a=a, next=a + 1, twice=2 * a, fourfold=4 * a, square=a * a)
        for a in range(2, 2 + displays // SECTION_DISPLAYS)
    ]
    return PREAMBLE + "".join(sections) + "\\end{document}\n"


def checked(source: str, folder: Path) -> Run:
    """One run of the command on two cores, with the cache that `folder` holds."""
    folder.mkdir(exist_ok=True)
    (folder / "paper.tex").write_text(source)
    command = [
        sys.executable,
        "-m",
        "derivata",
        "check",
        "paper.tex",
        "--threads",
        "2",
        "--json",
        "results.json",
    ]
    environment = os.environ | {"XDG_CACHE_HOME": str(folder / "cache")}
    start, peak = time.perf_counter(), 0
    run = psutil.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    while run.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(
                peak, sum(process.memory_info().rss for process in [run, *run.children(recursive=True)])
            )
        time.sleep(0.05)
    seconds = time.perf_counter() - start
    return Run(seconds, peak, json.loads((folder / "results.json").read_text())["counts"]["slip"])


def _run_and_rerun(displays: int, folder: Path) -> tuple[Run, Run]:
    """With an empty cache, and again after one slip is mended. Each is run once, since it takes long."""
    first = checked(paper(displays), folder)
    mended = checked(paper(displays).replace(r"- 6 x \cos", r"+ 6 x \cos"), folder)
    slips = displays // SECTION_DISPLAYS
    if (first.slips, mended.slips) != (slips, slips - 1):
        raise RuntimeError(f"found {first.slips} and {mended.slips} slips, not {slips} and {slips - 1}")
    return first, mended


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        runs = {displays: _run_and_rerun(displays, Path(folder, str(displays))) for displays in (100, 1000)}
    short, long = (first for first, _ in runs.values())
    took = {
        displays: f"{displays:,} displays {duration(first.seconds)}" for displays, (first, _) in runs.items()
    }
    yield Row("a paper, two cores", took[100], "", duration(short.seconds), "<= 60 s", short.seconds <= 60)
    memory = f"{short.peak_bytes / 1e9:.2f} GB"
    yield Row("peak memory, a paper", f"100 displays {memory}", "", memory, "< 1 GB", short.peak_bytes < 1e9)
    ratio = long.seconds / short.seconds
    yield cost_ratio("time at ten times the displays", took[1000], took[100], ratio, at_most=12)
    for displays, (first, mended) in runs.items():
        ratio, rerun = mended.seconds / first.seconds, f"rerun {duration(mended.seconds)}"
        yield cost_ratio("rerun after one edit", rerun, took[displays], ratio, at_most=0.1)
