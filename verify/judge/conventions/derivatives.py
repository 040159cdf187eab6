"""What a derivative may mean: along equations, by a complex variable, or of a jump."""

import sympy as sp

from derivata.verify.judge.forms.reduction import difference, quotient
from derivata.verify.judge.substitution import replaced
from derivata.verify.judge.trees import (
    make,
    names,
    one_at_a_time,
    parts,
    with_arguments,
)
from derivata.verify.language import operators as op
from derivata.verify.language.binding import fresh_name
from derivata.verify.language.sorts import MatrixSort
from derivata.verify.language.statement import Statement
from derivata.verify.language.vocabulary import STEP_FUNCTIONS

_KINKS = (sp.Abs, sp.Max, sp.Min)
_NOT_HOLOMORPHIC = (sp.conjugate, sp.re, sp.im, sp.Abs, sp.arg, op.Norm)
_HIGHEST_ORDER = 3


def through(expr: sp.Basic, equations: list[sp.Eq]) -> sp.Basic:
    """With each equation that gives a symbol written out under the derivatives, as a definition is."""
    if not expr.has(sp.Derivative):
        return expr
    if not isinstance(expr, sp.Derivative):
        return with_arguments(expr, [through(part, equations) for part in expr.args])
    body, varied = expr.args[0], {step[0] for step in expr.args[1:]}
    values = {x.lhs: x.rhs for x in equations if x.lhs.is_Symbol and x.lhs not in varied | names(x.rhs)}
    if any(isinstance(part, sp.Derivative | sp.Integral | sp.Sum | sp.Subs) for part in parts(body)):
        return expr
    for _ in values:
        body = replaced(body, values)
    return with_arguments(expr, [body, *expr.args[1:]])


def along(expr: sp.Basic, equation: sp.Eq) -> sp.Basic:
    """With total derivatives, in which the equation makes one other symbol a function of the variable."""
    if not expr.has(sp.Derivative):
        return expr
    if not isinstance(expr, sp.Derivative):
        return with_arguments(expr, [along(part, equation) for part in expr.args])
    body, (x, order) = one_at_a_time(expr)
    tied = (names(body) & names(equation)) - {x}
    tied = tied & {equation.lhs} or tied
    if x not in names(equation) or len(tied) != 1 or order not in range(1, _HIGHEST_ORDER + 1):
        return expr

    def by(function: sp.Expr, variable: sp.Symbol) -> sp.Expr:
        return make(sp.Derivative, function, sp.Tuple(variable, 1))

    (y,), gap, body = tied, difference(*equation.args), along(body, equation)
    for _ in range(order):
        body = difference(by(body, x), make(sp.Mul, by(body, y), quotient(by(gap, x), by(gap, y))))
    return body


def integrates_a_jump(statement: Statement) -> bool:
    """Whether an integrand holds the derivative of a jump, or the second derivative of a kink."""
    for integral in (x for x in parts(statement.left, statement.right) if isinstance(x, sp.Integral)):
        variables = {span[0] for span in integral.args[1:]}
        for derivative in (x for x in parts(integral.args[0]) if isinstance(x, sp.Derivative)):
            body, *steps = derivative.args
            orders = [order for x, order in steps if x in variables]
            rough = STEP_FUNCTIONS if orders == [1] else STEP_FUNCTIONS + _KINKS
            if orders and any(isinstance(x, rough) and names(x) & variables for x in parts(body)):
                return True
    return False


def wirtinger(expr: sp.Basic, statement: Statement) -> sp.Basic:
    """With d/dz as (d/dx - i*d/dy)/2, which holds conjugate(z) fixed. Otherwise it is d/dx."""
    if not expr.has(sp.Derivative):
        return expr
    if not isinstance(expr, sp.Derivative):
        return with_arguments(expr, [wirtinger(part, statement) for part in expr.args])
    inner, (z, order) = one_at_a_time(expr)
    body = wirtinger(inner, statement)
    is_complex = z in statement.domains and statement.domains[z].kind == "complex"
    if not (is_complex and _is_not_holomorphic(body, z) and order in range(1, _HIGHEST_ORDER + 1)):
        return expr if body == inner else with_arguments(expr, [body, sp.Tuple(z, order)])
    for _ in range(order):
        # In the variable w = -i*z, a real step is an imaginary one in z.
        w = sp.Symbol(fresh_name("w", {x.name for x in (*names(body), *statement.domains)}))
        turned = make(sp.Derivative, _at(body, z, make(sp.Mul, sp.I, w)), sp.Tuple(w, 1))
        by_y = sp.Subs(turned, w, make(sp.Mul, -sp.I, z))
        both = make(sp.Add, make(sp.Derivative, body, sp.Tuple(z, 1)), make(sp.Mul, -sp.I, by_y))
        body = make(sp.Mul, sp.S.Half, both)
    return body


def _at(body: sp.Expr, z: sp.Symbol, point: sp.Expr) -> sp.Expr:
    return sp.Subs(body, z, point) if body.has(sp.Derivative) else replaced(body, {z: point})


def varies_a_complex_matrix(statement: Statement) -> bool:
    """Whether what is not holomorphic in a complex vector or matrix is differentiated by it."""
    slopes = [x for x in parts(statement.left, statement.right) if isinstance(x, op.Gradient)]
    return any(
        isinstance(sort := statement.sorts.get(z), MatrixSort)
        and sort.entries.kind == "complex"
        and _is_not_holomorphic(body, z)
        for body, z, _ in (slope.args for slope in slopes)
    )


def _is_not_holomorphic(body: sp.Basic, z: sp.Basic) -> bool:
    return any(isinstance(part, _NOT_HOLOMORPHIC) and z in names(part) for part in parts(body))
