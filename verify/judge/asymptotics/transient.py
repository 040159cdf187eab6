"""Whether the form of a function shows that its trend on the ladders may not last."""

from collections.abc import Mapping

import sympy as sp
from flint import acb, arb, ctx

from derivata.verify.judge.asymptotics.ladder import OPERATORS, Path
from derivata.verify.judge.asymptotics.trend import Trend
from derivata.verify.judge.enclose import Value, compile_tree
from derivata.verify.judge.enclose.enclosure import scope_of
from derivata.verify.judge.estimate.approach import Approach
from derivata.verify.judge.estimate.races import fades, is_unsettled
from derivata.verify.judge.timer import attempt

_CPU = 3.0
_SHARES = (sp.S.One, sp.S.Half)  # Of its range, at which a sum's typical term is taken.


def may_pass(expr: sp.Expr, path: Path, point: Mapping[sp.Symbol, sp.Expr], trend: Trend) -> bool:
    """Whether a part is yet to overtake another, or an oscillation has a factor that is yet to damp it."""
    if len(trend.rungs) < 4:
        return False
    with ctx.workprec(4096):
        scope = scope_of(point)

    def place(u: acb) -> Value:
        if path.point.is_infinite:
            return u if path.point is sp.oo else -u
        return compile_tree(path.point)(scope) + compile_tree(path.direction)(scope) / u

    def look() -> bool:
        approach, reached = Approach(path.symbol, scope, place), trend.rungs[-4].exponent
        if trend.bounded is False and any(
            _barely_converges(each, approach) for each in expr.atoms(*OPERATORS)
        ):
            return True
        forms = dict.fromkeys(_in_closed_form(expr, approach, share) for share in _SHARES)
        return any(
            is_unsettled(form, approach, reached)
            or (trend.kind == "no limit" and fades(form, approach, reached))
            for form in forms
        )

    return attempt(_CPU, look) is not False


def _in_closed_form(expr: sp.Expr, approach: Approach, share: sp.Expr) -> sp.Expr:
    """Each sum, product or integral with a moving end, replaced by an expression that grows like it."""
    if not expr.has(*OPERATORS):
        return expr
    if not isinstance(expr, OPERATORS):
        return expr.func(*(_in_closed_form(part, approach, share) for part in expr.args))
    body = _in_closed_form(expr.function, approach, share)
    for index, *ends in expr.limits:
        moving = [end for end in ends if end.has(approach.variable)]
        if not moving:
            return expr
        end, fixed = moving[-1], len(moving) == 1 and not body.has(approach.variable)
        # Octaves that are all alike add up to as many times one of them as there are.
        alike = fixed and abs(_slope(body, index, end, approach)) < 0.05
        term = body.xreplace({index: end if fixed else share * end})
        count = end * sp.log(end) if alike else end
        body = term**end if isinstance(expr, sp.Product) else term * count
    return body


def _barely_converges(operator: sp.Expr, approach: Approach) -> bool:
    """Whether its octaves shrink so slowly that, as far as it can be followed, it seems to run away."""
    index, *ends = operator.limits[-1]
    body = (
        sp.log(operator.function, evaluate=False) if isinstance(operator, sp.Product) else operator.function
    )
    return any(
        -0.3 < _slope(body, index, end, approach) < -1e-9 for end in ends if end.has(approach.variable)
    )


def _slope(body: sp.Expr, index: sp.Symbol, end: sp.Expr, approach: Approach) -> arb:
    """The logarithm of the ratio of two far octaves' shares of a sum or an integral."""
    octave = body.xreplace({index: end}) * end
    with ctx.workprec(512):
        return approach.height(octave, 129) - approach.height(octave, 128)
