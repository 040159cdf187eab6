"""The examples in the README and the manual run as they are written."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

from derivata.verify.report.api_reference import api_page

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
USERS_PAGES = [page for page in PAGES if page.parent.name != "internals" and page.name != "development.md"]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def pages_with(language):
    return pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, language)], ids=lambda p: p.name)


@pages_with("pycon")
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, page.name, None, 0)
    assert doctest.DocTestRunner(optionflags=FLAGS).run(examples).failed == 0


@pages_with("console")
def test_commands_print_what_is_shown(page, derivata):
    for block in blocks(page, "console"):
        for command, shown in re.findall(r"^\$ derivata (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            run = derivata(*shlex.split(command), cwd=ROOT)
            assert doctest.OutputChecker().check_output(shown, run.stdout + run.stderr, FLAGS), run.stdout


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(
        r"^```.*?^```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE
    )
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@pytest.mark.parametrize("page", USERS_PAGES, ids=lambda page: page.name)
def test_a_users_page_names_nothing_internal(page):
    internal = r"derivata\.(?:verify|derivations)\b|from derivata\.numerics\."
    assert re.findall(internal, page.read_text(encoding="utf-8")) == []


def test_the_api_reference_is_current():
    assert (ROOT / "docs" / "api.md").read_text(encoding="utf-8") == api_page(), "run `make api`"
