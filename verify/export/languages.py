"""All the exported formulas as one file of LaTeX, Python or C."""

import inspect

from derivata import formulas
from derivata.derivations.notation import latex
from derivata.verify.export import c_code, runtime
from derivata.verify.export.exported import ExportedFormula
from derivata.verify.report.repeated_parts import name_repeated_parts

_HEADING = "Formulas checked by derivata, in their corrected form."


def source_code(language: str) -> str:
    """The text of the file; `language` is "latex", "python" or "c"."""
    exported = [getattr(formulas, name) for name in formulas.__all__]
    return {"latex": _latex, "python": _python, "c": _c}[language](exported)


def _python(exported: list[ExportedFormula]) -> str:
    helpers = inspect.getsource(runtime).replace(runtime.__doc__ or "", f"{_HEADING} Needs NumPy alone.", 1)
    return "\n\n".join([helpers, *(formula.python_source() for formula in exported)])


def _c(exported: list[ExportedFormula]) -> str:
    usage = "C99; link with -lm. Matrices go row by row. Outside its domain a formula gives NAN."
    heading = f"/* {_HEADING}\n   {usage} */"
    return "\n".join([heading, c_code.PRELUDE, *(formula.c_source() for formula in exported)])


def _latex(exported: list[ExportedFormula]) -> str:
    blocks = [f"% {_HEADING} Needs amsmath and amssymb.\n"]
    for each in exported:
        expr, parts = name_repeated_parts(each.expr)
        rows = [f"{each.formula.name} = {latex(expr)}", *map(latex, parts)]
        body = " \\\\\n".join(rows)
        blocks.append(f"% {each.name}: {each.doc}\n\\begin{{gather*}}\n{body}\n\\end{{gather*}}\n")
    return "\n".join(blocks)
