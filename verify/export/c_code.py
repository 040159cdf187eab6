"""A formula as the source of a C99 function."""

from collections.abc import Mapping

import sympy as sp
from sympy.codegen.ast import float80, real

from derivata.derivations.domain import Domain
from derivata.derivations.formula import Formula
from derivata.verify.export.python_code import shared_parts

PRELUDE = """\
#include <math.h>

/* The w > 0 with w exp(w) = x > 0, by Newton's method on w + log w. */
static double lambert_w(double x)
{
    double w = log1p(x);
    for (int step = 0; step < 6; step++)
        w = w / (1 + w) * (1 + log(x / w));
    return w;
}

/* The sum of all weights but the one at `skip`; NAN unless every weight is positive and finite. */
static long double total_weight(const double *alpha, int n, int skip)
{
    long double total = 0;
    for (int i = 0; i < n; i++)
        total += !(alpha[i] > 0 && isfinite(alpha[i])) ? NAN : i == skip ? 0 : alpha[i];
    return total;
}
"""


def expression(expr: sp.Expr) -> str:
    """One expression in doubles. Constants are spelt out, since M_PI is not standard C."""
    constants = {constant: constant.evalf(20) for constant in expr.atoms(sp.NumberSymbol)}
    return sp.ccode(expr.xreplace(constants), user_functions={"LambertW": "lambert_w"}, math_macros={})


def long_expression(expr: sp.Expr) -> str:
    """One expression in long doubles."""
    return sp.ccode(expr, type_aliases={real: float80})


def definition(name: str, doc: str, formula: Formula, arguments: Mapping[str, sp.Symbol]) -> str:
    """A function that gives the formula's value, or NAN outside its domain."""
    parts, entries = shared_parts(formula)
    parameters = ", ".join(f"double {argument}" for argument in arguments)
    valid = "\n        && ".join(_test(each, formula.domains[symbol]) for each, symbol in arguments.items())
    lines = [f"const int valid = {valid};"]
    lines += [f"const double {symbol} = {each};" for each, symbol in arguments.items() if each != symbol.name]
    lines += [f"const double {part} = {expression(value)};" for part, value in parts]
    values = [f"valid ? {expression(entry)} : NAN" for entry in entries]
    if len(values) == 1:
        head = f"/* {doc} */\ndouble {name}({parameters})"
        lines.append(f"return {values[0]};")
    else:
        head = f"/* {doc} Fills out[{len(values)}]. */\nvoid {name}({parameters}, double *out)"
        lines += [f"out[{index}] = {value};" for index, value in enumerate(values)]
    return head + "\n{\n" + "".join(f"    {line}\n" for line in lines) + "}\n"


def _test(name: str, domain: Domain) -> str:
    tests = [f"isfinite({name})"]
    if domain.low.is_finite:
        tests.append(f"{name} {'>' if domain.low_open else '>='} {expression(domain.low)}")
    if domain.high.is_finite:
        tests.append(f"{name} {'<' if domain.high_open else '<='} {expression(domain.high)}")
    if domain.kind == "integer":
        tests.append(f"{name} == floor({name})")
    return " && ".join(tests)
