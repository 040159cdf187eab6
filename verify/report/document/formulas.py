"""An author's formula in the report: typeset if it holds only ordinary mathematics, and else quoted."""

import re
from functools import cache

from pylatexenc.latex2text import get_default_latex_context_db

from derivata.verify.report import escape
from derivata.verify.report.displays import display
from derivata.verify.results import Shown

_STRUCTURE = """
    frac dfrac tfrac binom dbinom tbinom sqrt left right middle big Big bigg Bigg bigl bigr Bigl Bigr biggl
    biggr Biggl Biggr hat bar tilde dot ddot vec check widehat widetilde overline underline mathbf mathrm
    mathit mathsf mathcal mathbb mathfrak mathscr boldsymbol bm text textrm operatorname mathop limits
    displaystyle quad qquad det dim gcd sec csc cot coth lg Pr arg top intercal lVert rVert lvert rvert
    nolimits Vert vert mid le ge ne dots cdots ldots vdots ddots preceq succeq to prime
"""
_ENVIRONMENT = re.compile(r"\\(?:begin|end)\{(?:[pbvVB]?matrix|smallmatrix|cases|array)\}")
_COMMAND = re.compile(r"\\([A-Za-z]+|.)", re.DOTALL)


def formula(written: str, expanded: str, typeset: bool) -> str:
    """`written` is in the author's notation, and `expanded` is the same without the author's macros."""
    latex = " ".join((expanded or written).split())
    if typeset and _is_ordinary(latex):
        return display(Shown(written, latex))
    return rf"\verbal{{{escape.text(written)}}}"


def _is_ordinary(latex: str) -> bool:
    latex = _ENVIRONMENT.sub(" ", latex)
    commands = set(_COMMAND.findall(latex))
    return commands <= _known_commands() and not re.search(r"[%#$]|\^\^", _COMMAND.sub(" ", latex))


@cache
def _known_commands() -> frozenset[str]:
    """The commands that stand for one symbol or function, and those that lay out a formula."""
    macros = get_default_latex_context_db().iter_macro_specs()
    symbols = [
        macro.macroname
        for macro in macros
        if isinstance(macro.simplify_repl, str)
        and macro.simplify_repl.strip()
        and "%" not in macro.simplify_repl
    ]
    return frozenset([*symbols, *_STRUCTURE.split(), *"\\,;:! {}|"])
