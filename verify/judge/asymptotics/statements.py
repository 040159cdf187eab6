"""Rewrite the limits, orders and values at infinity of a statement as operators that the search evaluates."""

from dataclasses import replace

import sympy as sp

from derivata.derivations.domain import POSITIVE, REAL, Domain, Domains, integers, interval
from derivata.verify.judge.asymptotics.answers import expanded_answer
from derivata.verify.judge.asymptotics.orders import ORDERS, must_vanish, remainder_ratio
from derivata.verify.judge.asymptotics.question import Path, Question, Tends
from derivata.verify.judge.enclose import NoValue, Undefined, Unsupported
from derivata.verify.judge.enclose.landmarks import minus
from derivata.verify.judge.evaluation import evaluate
from derivata.verify.judge.prove.rebuilding import informed, rebuild
from derivata.verify.judge.search.points import sample_points
from derivata.verify.judge.substitution import replaced
from derivata.verify.judge.work import SECOND, Budget
from derivata.verify.language.statement import Statement

_INDEX_NAMES = frozenset("ijkmnKMN")
_RAYS = (sp.I, -sp.I, (3 + 4 * sp.I) / 5)
_ENTIRE = (sp.exp, sp.sin, sp.cos, sp.sinh, sp.cosh)


def with_operators(statement: Statement) -> Statement:
    """The statement that the search is given: it has `Tends` for limits, and domains only for free symbols.

    One with O or o terms becomes `Tends(ratio) == 0`. Raises `Unsupported` if it cannot be read so.
    """
    if sp.Tuple(statement.left, statement.right).has(*ORDERS):
        statement = _about_ratio(statement)
    parts = sp.Tuple(statement.left, statement.right, *statement.hypotheses)
    if parts.has(sp.Limit, sp.Subs):
        left, right, *hypotheses = _rewritten(parts, statement.domains, {}).args
        statement = replace(statement, left=left, right=right, hypotheses=tuple(hypotheses))
    free = sp.Tuple(statement.left, statement.right, *statement.hypotheses).free_symbols
    return replace(statement, domains={x: domain for x, domain in statement.domains.items() if x in free})


def _about_ratio(statement: Statement) -> Statement:
    approach, ratio, little = statement.limit, remainder_ratio(statement), must_vanish(statement)
    if approach is None:
        raise Unsupported("O(...) needs a limit")
    if ratio is None or little is None:
        raise Unsupported("O(...) must be a term, times a factor or in an exponent")
    x, target = approach.symbol, rebuild(approach.point, {})
    domain = statement.domains.get(x, REAL)
    if not (paths := _paths(target, approach.side, domain)):
        raise Unsupported(f"{x} cannot approach {target} in its domain")

    def asked(kind: str, body: sp.Expr) -> Tends:
        body = _rewritten(body, statement.domains, {x: _near(paths, domain)})
        return Tends(_question(kind, body, x, paths, domain, statement.domains))

    def in_the_end(relation: sp.Rel) -> sp.Rel:
        sign = asked("limit", sp.sign(minus(*relation.args), evaluate=False))
        return relation.func(sign, 0, evaluate=False)

    moving = {
        own: in_the_end(own) for each in statement.hypotheses for own in each.atoms(sp.Rel) if own.has(x)
    }
    hypotheses = tuple(replaced(each, moving) for each in statement.hypotheses)
    left = asked("limit" if little else "bounded", ratio)
    return Statement(left, "==", sp.S.Zero, statement.domains, hypotheses=hypotheses)


def _rewritten(expr: sp.Basic, domains: Domains, bound: Domains) -> sp.Basic:
    """`bound` holds the variables of the enclosing operators, which have no value at a point."""
    if not expr.has(sp.Limit, sp.Subs):
        return expr
    if isinstance(expr, sp.Limit):
        body, x, target, side = expr.args
        found = _limit("limit", body, x, rebuild(target, {}), str(side), domains, bound)
        return expr if found is None else found
    inner = {**bound, **_binding(expr, domains)}
    expr = replaced(expr, {part: _rewritten(part, domains, inner) for part in expr.args})
    if isinstance(expr, sp.Subs) and len(expr.variables) == 1 and not expr.expr.has(sp.Derivative):
        target = rebuild(expr.point[0], {})
        if target.is_infinite or (target.is_number and _is_nowhere_defined(expr, {**domains, **bound})):
            kind = "limit" if target.is_infinite else "value"
            found = _limit(kind, expr.expr, expr.variables[0], target, "+-", domains, bound)
            if found is None and target.is_infinite:
                raise Unsupported(f"the value at {target} is a limit, which was not found")
            return expr if found is None else found
    return expr


def _binding(expr: sp.Basic, domains: Domains) -> dict[sp.Symbol, Domain]:
    if isinstance(expr, sp.Derivative | sp.Subs):
        return {x: domains.get(x, REAL) if isinstance(expr, sp.Derivative) else REAL for x in expr.variables}
    found = {}
    for x, *ends in expr.limits if isinstance(expr, sp.Sum | sp.Product | sp.Integral) else ():
        low, high = (rebuild(end, {}) for end in ends or (-sp.oo, sp.oo))
        known = low.is_number and high.is_number and low.is_extended_real and high.is_extended_real
        span = sorted((low, high)) if known else (-sp.oo, sp.oo)
        found[x] = interval(*span) if isinstance(expr, sp.Integral) else integers(*span)
    return found


def _is_nowhere_defined(expr: sp.Expr, domains: Domains) -> bool:
    """Whether substitution fails, as for x*log(x) at 0. A bracket then means the limit."""
    for point in sample_points({x: own for x, own in domains.items() if x in expr.free_symbols}, 3):
        try:
            evaluate(expr, point, 64)
        except NoValue as error:
            if isinstance(error, Undefined):
                continue
        return False
    return True


def _limit(
    kind: str, body: sp.Expr, x: sp.Symbol, target: sp.Expr, side: str, domains: Domains, bound: Domains
) -> sp.Expr | None:
    whole = target.is_infinite and (domains[x].kind == "integer" if x in domains else _counts(body, x))
    fallback = integers() if whole else REAL
    domain = domains.get(x, fallback)
    # The variable is bound, so a declaration says what kind it is, and narrows the sides only if it can.
    if not (paths := _paths(target, side, domain)):
        domain, paths = fallback, _paths(target, side, fallback)
    if not paths:
        return None
    body = _rewritten(body, domains, {**bound, x: _near(paths, domain)})
    question = _question(kind, body, x, paths, domain, {**domains, **bound})
    if x not in domains and x.name in _INDEX_NAMES and target.is_infinite and not whole:
        question = replace(question, may_be_integer=True)
    if not bound:
        return Tends(question)
    # Under another operator a limit must have one formula, whatever the values of its symbols.
    with Budget(SECOND):
        try:
            answer = expanded_answer(question, {})
        except NoValue:
            return None
        back = {new: old for old, new in informed(dict(question.domains)).items()}
        return replaced(answer.value, back) if answer.certain and answer.value is not None else None
    return None


def _question(
    kind: str, body: sp.Expr, x: sp.Symbol, paths: tuple[Path, ...], domain: Domain, domains: Domains
) -> Question:
    free = (body.free_symbols - {x}) | paths[0].target.free_symbols
    if missing := free - domains.keys():
        raise Unsupported(f"{min(map(str, missing))} has no domain")
    own = tuple((symbol, each) for symbol, each in domains.items() if symbol in free)
    exhaustive = paths[-1].direction not in _RAYS or _is_meromorphic(body, x)
    return Question(kind, body, x, paths, own, domain.kind == "integer", exhaustive=exhaustive)  # type: ignore[arg-type]


def _is_meromorphic(expr: sp.Expr, x: sp.Symbol) -> bool:
    """Such a function behaves alike along every ray to a finite point."""
    if isinstance(expr, _ENTIRE):
        return bool(expr.args[0].is_polynomial(x))
    rational = expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer)
    return expr == x or not expr.has(x) or (rational and all(_is_meromorphic(part, x) for part in expr.args))


def _counts(body: sp.Expr, x: sp.Symbol) -> bool:
    """Whether an undeclared variable makes sense only as an integer."""
    lengths = any(x in ends.free_symbols for each in body.atoms(sp.Sum, sp.Product) for ends in each.limits)
    alternates = any(each.base.is_negative and each.exp.has(x) for each in body.atoms(sp.Pow))
    discrete = (sp.fibonacci, sp.lucas, sp.totient, sp.divisor_sigma)
    return bool(x.is_integer) or lengths or alternates or body.has(*discrete)


def _paths(target: sp.Expr, side: str, domain: Domain) -> tuple[Path, ...]:
    """The ways to approach a point from the given sides without leaving the domain."""
    if target in (sp.oo, -sp.oo):
        reachable = domain.kind == "complex" or target in (domain.low, domain.high)
        return (Path(target, sp.sign(target)),) if reachable else ()
    if domain.kind == "integer" or target.has(sp.oo, -sp.oo, sp.zoo):
        return ()
    directions = [sp.S.One if sign == "+" else sp.S.NegativeOne for sign in side]
    if domain.kind == "complex" and side == "+-":
        directions += _RAYS
    elif domain.kind == "real" and target.is_number and target.is_real:
        room = {1: domain.low <= target < domain.high, -1: domain.low < target <= domain.high}
        directions = [direction for direction in directions if room[direction]]
    return tuple(Path(target, direction) for direction in directions)


def _near(paths: tuple[Path, ...], domain: Domain) -> Domain:
    """A domain that holds the variable in the end."""
    (target, direction), *others = paths
    if not others and direction == 1 and target.is_extended_nonnegative:
        return integers(1) if domain.kind == "integer" else POSITIVE
    return domain
