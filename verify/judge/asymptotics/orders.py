"""A statement with O or o terms is one about the ratio of its remainder to the bound claimed for that."""

from dataclasses import replace

import sympy as sp

from derivata.verify.judge.enclose.landmarks import minus
from derivata.verify.judge.evidence import Evidence
from derivata.verify.language.statement import BigO, LittleO, Statement

ORDERS = (BigO, LittleO)


def must_vanish(statement: Statement) -> bool | None:
    """Whether the ratio must tend to zero, as against stay bounded. None if the terms claim neither alone."""
    left, right = statement.left, statement.right
    bounds = right if right.has(*ORDERS) else left
    if bounds.has(LittleO) and (bounds.has(BigO) or (bounds is right and left.has(LittleO))):
        return None
    return bounds.has(LittleO)


def remainder_ratio(statement: Statement) -> sp.Expr | None:
    """The remainder over the bound claimed for it. With O on both sides, the left one is remainder."""
    first, second = _split(statement.left), _split(statement.right)
    if second is None and statement.relation == "==" and not statement.left.has(*ORDERS):
        return _logarithmic_ratio(statement.left, statement.right)
    if first is None or second is None:
        return None
    (left, own), (right, bounds) = first, second
    if not bounds:
        own, bounds = [], own
    gap = minus(left, right)
    if statement.relation != "==":
        excess = gap if "<" in statement.relation else minus(sp.S.Zero, gap)
        gap = sp.Max(excess, 0, evaluate=False)
    if own:
        gap = sp.Add(*map(sp.Abs, (gap, *own)))
    bound = bounds[0] if len(bounds) == 1 else sp.Add(*map(sp.Abs, bounds))
    return sp.Mul(gap, sp.Pow(bound, -1, evaluate=False), evaluate=False)


def _logarithmic_ratio(left: sp.Expr, right: sp.Expr) -> sp.Expr | None:
    """f = a b^(g + O(h)) says that log(f/(a b^g)) = O(h log b)."""
    powers = [each for each in right.atoms(sp.exp, sp.Pow) if each.exp.has(*ORDERS)]
    if len(powers) != 1 or not _is_factor(powers[0], right):
        return None
    base, parts = powers[0].base, _split(powers[0].exp)
    if parts is None or (main := right.xreplace({powers[0]: base ** parts[0]})).has(*ORDERS):
        return None
    return sp.log(left / main, evaluate=False) / (sp.Add(*map(sp.Abs, parts[1])) * sp.log(base))


def _is_factor(part: sp.Expr, whole: sp.Expr) -> bool:
    holders = [each for each in whole.args if each.has(*ORDERS)]
    return part == whole or (whole.is_Mul and len(holders) == 1 and _is_factor(part, holders[0]))


def _split(expr: sp.Expr) -> tuple[sp.Expr, list[sp.Expr]] | None:
    """`expr` as g + O(h1) + O(h2) + ..., if it is linear in its O terms."""
    if not expr.has(*ORDERS):
        return expr, []
    if isinstance(expr, ORDERS):
        return None if expr.args[0].has(*ORDERS) else (sp.S.Zero, [expr.args[0]])
    parts = [part for part in map(_split, expr.args) if part is not None]
    if len(parts) < len(expr.args) or not (expr.is_Add or expr.is_Mul):
        return None
    rest = expr.func(*(value for value, _ in parts), evaluate=False)
    if expr.is_Add:
        return rest, [bound for _, bounds in parts for bound in bounds]
    ordered = [bounds for _, bounds in parts if bounds]
    factors = [value for value, bounds in parts if not bounds]
    return (
        (rest, [sp.Mul(*factors, bound, evaluate=False) for bound in ordered[0]])
        if len(ordered) == 1
        else None
    )


def as_order(evidence: Evidence, statement: Statement) -> Evidence:
    """Word the evidence on the ratio as evidence on the statement."""
    assert statement.limit is not None
    little = must_vanish(statement)
    if witness := evidence.witness:
        heading = f"{statement.limit.symbol} -> {statement.limit.point}"
        ratio = f"remainder/({'o' if little else 'O'} term) -> {witness.left}" if little else "unbounded"
        cause = witness.diagnosis.removeprefix("on the left, ").replace(
            "the ratio", "the remainder over its bound"
        )
        cause = "" if "the right side" in cause else f"as {heading}, {cause}" if cause else f"as {heading}"
        worded = replace(witness, left=ratio, right="0" if little else "bounded", diagnosis=cause)
        return replace(evidence, witness=worded)
    conclusion = "the remainder over its bound " + ("tends to 0" if little else "stays bounded")
    return replace(evidence, detail=evidence.detail.replace("the sides are exactly equal", conclusion))
