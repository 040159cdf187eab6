"""A sort as it is declared, and in LaTeX."""

import sympy as sp

from derivata.derivations.domain import REAL, Domain
from derivata.verify.language.names import name_latex
from derivata.verify.language.sorts import FunctionSort, MatrixSort, SequenceSort, Sort


def sort_text(sort: Domain | Sort) -> str:
    """Text that reads back as the same sort."""
    if isinstance(sort, Domain):
        return str(sort)
    if isinstance(sort, SequenceSort):
        return "sequence " * sort.indices + sort_text(sort.terms)
    if isinstance(sort, FunctionSort):
        words = [*sorted(sort.properties), *[f"{name}({_text(size)})" for name, size in _bounds(sort)]]
        values = "" if sort.values == REAL else f" -> {sort_text(sort.values)}"
        return " ".join([*words, f"function({', '.join(map(sort_text, sort.arguments))}){values}"])
    if "simplex" in sort.structure:
        return f"simplex({sort.rows})"
    noun = f"vector({sort.rows})" if _is_vector(sort) else f"matrix({sort.rows}, {sort.columns})"
    return " ".join([*[str(sort.entries)] * (sort.entries != REAL), *sorted(sort.structure), noun])


def declaration_latex(name: str, sort: Domain | Sort) -> str:
    letter = name_latex(name)
    if isinstance(sort, SequenceSort):
        dots = ", ".join([r"\cdot"] * sort.indices)
        return rf"{{{letter}}}_{{{dots}}} \in {_space(sort.terms)}"
    if not isinstance(sort, FunctionSort):
        return rf"{letter} \in {_space(sort)}"
    words = [rf"\text{{{word}}}" for word in sorted(sort.properties)]
    words += [rf"{_latex(size)}\text{{-{kind.replace('_', ' ')}}}" for kind, size in _bounds(sort)]
    domain = r" \times ".join(map(_space, sort.arguments))
    return r"\ ".join([rf"{letter}\colon {domain} \to {_space(sort.values)}", *words])


def _space(sort: Domain | MatrixSort) -> str:
    if isinstance(sort, Domain):
        return sort.latex()
    size = _latex(sort.rows) + ("" if _is_vector(sort) else rf" \times {_latex(sort.columns)}")
    words = [rf"\text{{{word}}}" for word in sorted(sort.structure)]
    return r"\ ".join([f"{{{sort.entries.latex()}}}^{{{size}}}", *words])


def _is_vector(sort: MatrixSort) -> bool:
    return sort.columns == 1 and sort.structure <= {"simplex"}


def _bounds(sort: FunctionSort) -> list[tuple[str, sp.Expr]]:
    bounds = {"lipschitz": sort.lipschitz, "smooth": sort.smooth, "strongly_convex": sort.strongly_convex}
    return [(name, size) for name, size in bounds.items() if size is not None]


def _text(expr: sp.Expr) -> str:
    return sp.sstr(expr, order="none")


def _latex(expr: sp.Expr) -> str:
    names = {symbol: name_latex(symbol.name) for symbol in expr.free_symbols if symbol.is_Symbol}
    return sp.latex(expr, symbol_names=names, order="none")
