"""The `derivata` command's entry point. It imports next to nothing, so that a worker can start at once."""

import gc
import os
import signal
import sys

from derivata.verify.document.suffixes import DOCUMENT_SUFFIXES
from derivata.verify.errors import InputError
from derivata.verify.report.streams import warn
from derivata.verify.run.worker import start_early

_FOR_CLAIMS = ("derivata.verify.judge.dispatch", "derivata.verify.user.judging")
_FOR_DOCUMENTS = ("derivata.verify.document.examination",)
_FOR_PAPERS = ("derivata.verify.run.papers",)
_OBJECTS_BETWEEN_COLLECTIONS = 500_000  # Imports make about as many, and no garbage.


def main() -> None:
    """Run the command line."""
    # Work is spread over cores by claim and by chunk. Threads inside BLAS would only compete,
    # and would make its rounding depend on the number of cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Stop the workers too.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        if sys.argv[1:2] == ["check"]:
            has_document = any(word.lower().endswith(DOCUMENT_SUFFIXES) for word in sys.argv[2:])
            start_early(_FOR_DOCUMENTS if has_document else _FOR_CLAIMS)
        elif sys.argv[1:2] in (["verify"], ["show"]):
            start_early(_FOR_PAPERS)
        from derivata.verify.cli.commands import run

        status = run()
    except (InputError, OSError) as error:
        warn(f"derivata: {error}")
        status = 2
    except KeyboardInterrupt:
        status = 130
    gc.freeze()  # Spares the interpreter a walk over all of SymPy as it exits.
    sys.exit(status)
