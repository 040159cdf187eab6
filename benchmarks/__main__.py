"""Run the benchmarks and print one table. Exits with 1 if a target is missed."""

import argparse
import importlib
import os
import pkgutil
import sys
import tempfile
import time
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

from benchmarks.harness import Row

NAMES = sorted(
    {module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])}
    - {"__main__", "harness", "coverage"}
)


def tabulate(rows: list[Row]) -> Table:
    """The rows as a Markdown table."""
    table = Table("work", "measured", "peer", "result", "target", "holds", "compile", box=box.MARKDOWN)
    for row in rows:
        holds = {True: "yes", False: "NO", None: ""}[row.holds]
        compiling = f"{row.compile_seconds:.1f} s" if row.compile_seconds >= 1 else ""
        table.add_row(row.work, row.ours, row.peer, row.result, row.target, holds, compiling)
    return table


def main() -> int:
    """Run the benchmarks named on the command line, or all of them."""
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(NAMES)}")
    parser.add_argument(
        "--cached", action="store_true", help="reuse compiled kernels; compile time is not shown"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"no benchmark named {', '.join(sorted(unknown))}; choose from {', '.join(NAMES)}")
    # NumPy is not yet imported, so this holds everyone's linear algebra to one thread.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")
    rows = []
    with tempfile.TemporaryDirectory() as empty_cache:
        if not arguments.cached:
            os.environ["XDG_CACHE_HOME"] = empty_cache
        for name in arguments.names or NAMES:
            started = time.perf_counter()
            for row in importlib.import_module(f"benchmarks.{name}").rows():
                print(f"{row.work}: {row.result}", file=sys.stderr, flush=True)
                rows.append(row)
            print(f"{name} took {time.perf_counter() - started:.0f} s", file=sys.stderr, flush=True)
    Console(width=None if sys.stdout.isatty() else 240, markup=False, highlight=False).print(tabulate(rows))
    return int(any(row.holds is not None and not row.holds for row in rows))


if __name__ == "__main__":
    sys.exit(main())
