"""A formula as the source of a Python function that calls NumPy and `runtime` alone."""

from collections.abc import Callable, Mapping
from typing import Any

import sympy as sp
from sympy.printing.numpy import NumPyPrinter

from derivata.derivations.formula import Formula
from derivata.verify.export.function import bounds


class _Printer(NumPyPrinter):
    def _print_LambertW(self, call: sp.LambertW) -> str:
        return f"lambert_w({self._print(call.args[0])})"


def expression(expr: sp.Expr) -> str:
    """One expression in NumPy's spelling."""
    return _Printer().doprint(expr)


def shared_parts(formula: Formula) -> tuple[list[tuple[sp.Symbol, sp.Expr]], list[sp.Expr]]:
    """The repeated parts of a formula, each named, and its entries in terms of them."""
    entries = list(formula.expr) if isinstance(formula.expr, sp.MatrixBase) else [formula.expr]
    return sp.cse(entries, sp.numbered_symbols("part"))


def definition(
    name: str, doc: str, formula: Formula, arguments: Mapping[str, sp.Symbol], defaults: Mapping[str, int]
) -> str:
    """A function that checks its arguments and evaluates the formula."""
    parameters = ", ".join(f"{each}={defaults[each]}" if each in defaults else each for each in arguments)
    lines = [f'"""{doc}"""']
    for argument, symbol in arguments.items():
        limits = ", ".join(map(repr, bounds(formula.domains[symbol]))).replace("inf", "numpy.inf")
        lines.append(f'{symbol} = checked("{argument}", {argument}, {limits})')
    parts, entries = shared_parts(formula)
    lines += [f"{part} = {expression(value)}" for part, value in parts]
    result = ", ".join(map(expression, entries))
    packer = {1: "", 2: "as_tuple", 4: "as_matrix"}[len(entries)]
    lines.append(f"return {packer}({result})" if packer else f"return {result}")
    return f"def {name}({parameters}):\n" + "".join(f"    {line}\n" for line in lines)


def define(source: str, name: str, helpers: Mapping[str, Any]) -> Callable[..., Any]:
    """The function that generated source defines, as `sympy.lambdify` makes one."""
    namespace = dict(helpers)
    exec(compile(source, f"<formula {name}>", "exec"), namespace)
    return namespace[name]
