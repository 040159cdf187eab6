"""Fixtures that several folders of tests share."""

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
