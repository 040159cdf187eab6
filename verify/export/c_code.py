"""A formula as the source of a C99 function."""

from collections.abc import Mapping

import sympy as sp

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

/* The largest weight; NAN unless every weight is positive and finite. */
static double largest_weight(const double *alpha, int n)
{
    double largest = 0;
    for (int i = 0; i < n; i++) {
        if (!(alpha[i] > 0 && isfinite(alpha[i])))
            return NAN;
        largest = fmax(largest, alpha[i]);
    }
    return largest;
}

/* The sum of all weights but the one at `skip`, in multiples of `unit`, by Kahan's summation. */
static double total_weight(const double *alpha, int n, int skip, double unit)
{
    double total = 0, lost = 0;
    for (int i = 0; i < n; i++) {
        const double term = (i == skip ? 0 : alpha[i] / unit) - lost, sum = total + term;
        lost = (sum - total) - term;
        total = sum;
    }
    return total;
}
"""


def expression(expr: sp.Expr) -> str:
    """One expression in doubles. Constants are spelt out, since M_PI is not standard C."""
    constants = {constant: constant.evalf(20) for constant in expr.atoms(sp.NumberSymbol)}
    return sp.ccode(expr.xreplace(constants), user_functions={"LambertW": "lambert_w"}, math_macros={})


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
