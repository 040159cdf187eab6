"""The examples of the manual of commit 20ea5b4, in the files beside this one, still run.

What they print may differ, as reasons are reworded and wrong results corrected. What they raise may not.
"""

import doctest
from contextlib import nullcontext
from pathlib import Path

import pytest


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("page", sorted(Path(__file__).parent.glob("*.txt")), ids=lambda page: page.stem)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in doctest.DocTestParser().get_examples(page.read_text(encoding="utf-8")):
        with pytest.raises((ValueError, AssertionError, RuntimeError)) if example.exc_msg else nullcontext():
            exec(example.source, names)
