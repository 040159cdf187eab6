"""Sources are read as TeX reads them, and a fault in one costs only what it touches."""

import json
from pathlib import Path

import pytest

from derivata import check_document
from derivata.verify.document import cache
from derivata.verify.document.source.loading import load
from derivata.verify.document.source.passages import Formula

EXAMPLE = Path(__file__).parents[3] / "examples" / "paper" / "ridge.tex"
SLIP = r"(a+b)^2 - (a-b)^2 = 3ab"


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(cache.platformdirs, "user_cache_path", lambda *_, **__: tmp_path)


def formulas(path):
    return ["".join(each.text.split()) for each in load(path).passages if isinstance(each, Formula)]


def check(path, **options):
    return check_document(path, workers=1, timeout=600, **options)


EXPANDED = r"""
\newcommand{\p}[2][1]{#1+#2} $\p{x} \p[y]z$                     :: 1+xy+z
\def\f#1/#2.{\frac{#1}{#2}} $\f a/bc.$                          :: \frac{a}{bc}
\DeclareMathOperator*{\tr}{tr} $\tr A$                          :: \operatorname{tr}A
\DeclarePairedDelimiter\abs{|}{|} $\abs*{x}\abs[\big]{y}$       :: \left|x\right|\left|y\right|
\NewDocumentCommand\g{om}{\IfNoValueTF{#1}{#2}{#1#2}} $\g a \g[b]c$ :: abc
\let\old\sin \def\sin{2\old} $\sin x$                           :: 2\sinx
\def\be{\begin{equation}}\def\ee{\end{equation}} \be a \ee      :: a
\newcommand\eq[1]{\[#1\]} \eq{a = b}                            :: a=b
\newenvironment{eq}{\begin{align}}{\end{align}} \begin{eq} a \end{eq} :: a
\newcommand\x{\ensuremath{y}} $\x$                              :: y
\newif\iflong \longtrue \iflong $a$ \else $b$ \fi \iffalse $c$ \fi :: a
\usepackage{physics} $\dv[2]{y}{x}$                             :: \frac{\mathrm{d}^{2}y}{\mathrm{d}x^{2}}
\verb|$a$| \begin{verbatim} $b$ \end{verbatim} 5\$ $c$ % $d$    :: c
$x \text{ if $y$}$                                              :: x\text{if$y$}
"""


@pytest.mark.parametrize("row", EXPANDED.strip().splitlines())
def test_macros_are_expanded(row, write):
    source, expected = row.split("::")
    assert formulas(write("paper.tex", source)) == [expected.strip()]


def test_a_slip_is_placed_in_the_included_file(write):
    write("style.sty", r"\newcommand{\sq}[1]{(#1)^2}")
    write("parts/one.tex", "Thus\n\\[\n  \\sq{a+b} - \\sq{a-b} = 3ab\n\\]\n")
    document = check(
        write("paper.tex", "\\usepackage{style}\\begin{document}\n\\input{parts/one}\n\\end{document}")
    )
    (slip,) = document.slips
    assert str(slip.place) == "parts/one.tex:3:23"
    assert slip.repairs[0].statement == r"\sq{a+b} - \sq{a-b} = 4ab"


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (r"\input{absent}", "absent is missing"),
        (r"\input{paper}", "includes itself"),
        (r"\def\again{x\again\again} \[ \again = 1 \]", "expands past the limit"),
        (r"\def\again{\again} \again", "expands past the limit"),
        ("% derivata: let x: vectr(n)", "this comment is ignored"),
        ("% derivata: asume x > 0", "did you mean assume"),
    ],
)
def test_a_fault_is_named_and_the_rest_is_checked(fault, message, write):
    document = check(write("paper.tex", f"First.\n{fault}\n\nThus \\[ {SLIP} \\]"))
    (notice,) = document.notices
    assert message in notice.message
    assert notice.place.line == 2
    assert len(document.slips) == 1


@pytest.mark.parametrize("broken", [r"\mystery{x}", r"\frac{1}", r"(x + 1"])
def test_a_broken_side_hides_no_other_step(broken, write):
    rows = rf"y &= {broken} \\ &= (a+b)^2 - (a-b)^2 \\ &= 3ab"
    document = check(write("paper.tex", rf"\begin{{align}} {rows} \end{{align}}"))
    assert [step.status for step in document.steps] == ["unchecked", "unchecked", "slip"]
    assert "paper.tex:1:" in document.steps[0].reason


def test_a_display_that_is_never_closed_costs_its_paragraph(write):
    document = check(write("paper.tex", f"\\[ a = b\n\nThus \\[ {SLIP} \\]"))
    assert [step.status for step in document.steps] == ["unchecked", "slip"]


MARKDOWN = f"# Costs\n\nIt is $5 or $6, not `$a = 2a$`.\n\n```\n$$1 + 1 = 3$$\n```\n\nThus\n$$\n{SLIP}\n$$\n"


@pytest.mark.parametrize("name", ["notes.md", "notes.qmd"])
def test_markdown(name, write):
    assert [(step.status, step.place.line) for step in check(write(name, MARKDOWN)).steps] == [("slip", 11)]


def test_quarto_includes_are_followed(write):
    write("_part.qmd", "Thus\n$$ c^2 - a^2 = 2a^2 $$\n")
    main = "Let $c = 2a$.\n\n{{< include _part.qmd >}}\n{{< include _absent.qmd >}}\n"
    document = check(write("notes.qmd", main))
    assert [str(step.place) for step in document.slips] == ["_part.qmd:2:14"]
    assert [notice.place.line for notice in document.notices] == [4]


def test_an_open_brace_does_not_hide_a_display(write):
    (step,) = check(write("paper.tex", r"So \[ \frac{a}{b = c \]")).steps
    assert (step.status, step.reason) == ("unchecked", "a brace in it is never closed")


def test_a_notebook_is_placed_by_the_lines_of_its_json(write):
    cells = [
        {"cell_type": "code", "source": ["'$$1 + 1 = 3$$'"], "outputs": []},
        {"cell_type": "markdown", "source": MARKDOWN.splitlines(keepends=True)},
    ]
    text = json.dumps({"cells": cells}, indent=1)
    (step,) = check(write("notes.ipynb", text)).steps
    assert step.status == "slip"
    assert text.splitlines()[step.place.line - 1][step.place.column - 1 :].startswith("= 3ab")


def test_a_rerun_judges_only_what_an_edit_bears_on(write):
    source = "Let $c = 2a$. Thus \\[ c^2 + a = 4a^2 + a \\] So \\[ (u+v)^2 = u^2 + 2uv + v^2 \\]"
    counts = []
    first = check(write("paper.tex", source), on_start=counts.append)
    assert check(write("paper.tex", source), on_start=counts.append) == first
    edited = check(write("paper.tex", "\n" + source.replace("c = 2a", "c = 3a")), on_start=counts.append)
    assert counts == [2, 0, 1]
    assert [(step.status, step.place.line) for step in edited.steps] == [("slip", 2), ("holds", 2)]


def test_a_damaged_cache_is_made_anew(write, tmp_path):
    write("steps.sqlite", "no database" * 100)
    path, counts = write("paper.tex", f"Thus \\[ {SLIP} \\]"), []
    assert check(path, on_start=counts.append) == check(path, on_start=counts.append)
    assert counts == [1, 0]


def test_the_example_has_two_slips():
    document = check(EXAMPLE)
    assert document.counts == {"holds": 3, "slip": 2, "given": 2, "unchecked": 0}
    gradient, series = (slip.repairs[0].statement for slip in document.slips)
    assert gradient.endswith(r"\w - 2 X\T \y")
    assert series.endswith(r"(1 - \eta h)^{m}}{\eta h}")


def test_a_kept_reading_does_not_outlive_an_edit_that_changes_it(write):
    statuses = []
    for noun in ("numbers", "vectors"):
        path = write("paper.tex", rf"Take {noun} $a$ and $b$. So \[ z = a \cdot b + 1 = b^T a + 1 \]")
        statuses.append(check(path).steps[-1].status)
        assert check(path) == check(path, cache=False)
    assert statuses[1] == "holds"
