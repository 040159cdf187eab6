"""Fixtures that several folders of tests share."""

import signal
import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def derivata():
    """Run the command as a user would, with its output piped."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "derivata", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    return run


@pytest.fixture(scope="session", autouse=True)
def _interruptible():
    """A shell's background job ignores SIGINT, as would its children, so tests of Ctrl-C would hang."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)
