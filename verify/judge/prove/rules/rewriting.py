"""Apply the rules to a term until none changes it."""

import sympy as sp

from derivata.verify.judge.prove.regions.region import Region
from derivata.verify.judge.prove.rules import (
    bessel,
    elementary,
    gamma,
    hypergeometric,
    integers,
    integrals,
    piecewise,
    polynomials,
    zeta,
)
from derivata.verify.judge.prove.rules.tables import JointRule, Rule
from derivata.verify.judge.prove.terms.calls import (
    BINDERS,
    F,
    OutOfScope,
    Term,
    head,
    heads,
    ordered_symbols,
    power,
    rebuilt,
    replaced,
)
from derivata.verify.judge.prove.terms.conditions import RELATIONS
from derivata.verify.judge.prove.terms.rational import cancelled
from derivata.verify.judge.prove.zero.relations import is_zero
from derivata.verify.judge.work import spend

# Rules that make any term simpler, and those that write functions in a few basic ones.
RULES: dict[str, Rule] = elementary.RULES | piecewise.RULES | gamma.RULES | integrals.RULES | integers.RULES
EXPANSIONS: dict[str, Rule] = {
    name: rule
    for module in (piecewise, gamma, zeta, polynomials, bessel, integrals, hypergeometric, integers)
    for name, rule in module.EXPANSIONS.items()
}
JOINT: tuple[JointRule, ...] = tuple(
    rule for module in (hypergeometric, polynomials, bessel, integrals, zeta, gamma) for rule in module.JOINT
)

_ROUNDS = 24
_DEEPEST = 70
_SEPARATING = {"re", "im", "conjugate", "Abs", "arg", "sign"}


def simplified(term: Term, at: Region) -> Term:
    """The same value in simpler calls of the same functions."""
    return _rewritten(term, at, False, 0)


def expanded(term: Term, at: Region) -> Term:
    """The same value in as few basic calls as the rules can reach."""
    if heads(term) & _SEPARATING:
        planes = [z for z in ordered_symbols(term) if at.kinds.get(z) == "complex"]
        term = replaced(term, {z: F.re(z) + sp.I * F.im(z) for z in planes})
    term = _rewritten(replaced(term, zeta.CONSTANTS), at, True, 0)
    for _ in range(_ROUNDS):
        if not (changes := next(filter(None, (rule(term, at) for rule in JOINT)), None)):
            break
        term = _rewritten(replaced(term, changes), at, True, 0)
    return term


def vanishes(term: Term, at: Region) -> bool:
    """Whether the rules and exact algebra show the term to be zero wherever it has a value."""
    try:
        return is_zero(expanded(term, at), at)
    except OutOfScope:
        return False


def _rewritten(term: Term, at: Region, expanding: bool, depth: int) -> Term:
    if term.is_Atom:
        return term
    if depth > _DEEPEST:
        raise OutOfScope("the rules do not come to an end")
    key = ("rewritten", expanding, term)
    if key not in at.memory:
        spend(25)
        result = _step(term, at, expanding, depth)
        at.memory[key] = result
    return at.memory[key]


def _step(term: Term, at: Region, expanding: bool, depth: int) -> Term:
    def again(part: Term) -> Term:
        return _rewritten(part, at, expanding, depth + 1)

    name = head(term)
    if name == "undefined":
        raise OutOfScope("no piece applies")
    if name == "If":
        test = at.decide(simplified(term.args[0], at))
        return term if test is None else again(term.args[1 if test else 2])
    if name in BINDERS:
        return rebuilt(
            term, [*term.args[:2], *(end if end.is_Atom else cancelled(again(end)) for end in term.args[2:])]
        )
    if name in ("All", "Any"):  # A later part need have no value where an earlier one decides.
        return rebuilt(term, [_where_possible(part, at) for part in term.args])
    args = [_rewritten(arg, at, expanding, depth) for arg in term.args]
    if not name or name in RELATIONS:
        result = rebuilt(term, args)
        if result.is_Pow and head(result.base) == "power" and result.base.args[1].is_Rational:
            return again(power(result.base.args[0], result.base.args[1] * result.exp))
        return result if result == term or name else again(result)
    result = rebuilt(
        term, [arg if (name, place) == ("power", 0) else cancelled(arg) for place, arg in enumerate(args)]
    )
    if result != term:
        return again(result)
    for rule in (RULES.get(name), EXPANSIONS.get(name) if expanding else None):
        if rule is not None:
            spend(150)
            if (found := rule(at, *term.args)) is not None and found != term:
                return again(found)
    return term


def _where_possible(condition: Term, at: Region) -> Term:
    try:
        return simplified(condition, at)
    except OutOfScope:
        return condition
