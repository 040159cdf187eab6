"""A progress bar."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress() -> Iterator[tuple[Callable[[int], None], Callable[[int], None]]]:
    """A bar on the standard error, if that is a screen. Yields callbacks for the total and for each job."""
    if not sys.stderr.isatty():
        yield (lambda total: None), (lambda index: None)
        return
    from rich.console import Console  # Slow to import, and a pipe needs none of it.
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = ("checking", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield (lambda total: bar.reset(task, total=total)), (lambda index: bar.advance(task))
