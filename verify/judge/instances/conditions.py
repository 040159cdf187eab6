"""Conditions, cases and expectations of an instance, entry by entry."""

import numpy as np
import sympy as sp

from derivata.verify.judge.enclose import Undefined
from derivata.verify.judge.instances.interpreter import Rule, Scope
from derivata.verify.judge.instances.numbers import (
    Dual,
    NeedsSymbols,
    NotLinear,
    Number,
    Quantity,
    Term,
    array,
    each_entry,
    entries,
    is_open,
    outermost,
    sign,
    to_sympy,
)
from derivata.verify.judge.trees import make, with_arguments
from derivata.verify.language import statement as language


def condition(scope: Scope, test: sp.Basic) -> sp.Basic:
    """A condition in scalars."""
    if not isinstance(test, sp.Rel):
        return with_arguments(test, [condition(scope, part) for part in test.args]) if test.args else test
    sides = np.broadcast_arrays(*(array(entries(scope.value(side))) for side in test.args))
    found = [with_arguments(test, map(to_sympy, pair)) for pair in zip(*sides, strict=True)]
    joined = sp.Or if isinstance(test, sp.Ne) else sp.And
    return found[0] if len(found) == 1 else make(joined, *found)


def _piecewise(scope: Scope, expr: sp.Piecewise) -> Quantity:
    pieces = []
    for piece in expr.args:
        value, test = piece.args
        sides = [side for relation in test.atoms(sp.Rel) for side in relation.args]
        numbers = [number for side in sides for number in entries(scope.value(side))]
        if (variation := outermost(numbers)) is not None:
            if variation.linear:
                raise NotLinear
            if any(map(is_open, numbers)):
                raise NeedsSymbols("the cases of a function of a variable are differentiated")
            for left, right in (map(scope.value, relation.args) for relation in test.atoms(sp.Rel)):
                if any(type(gap) is Dual and not sign(gap) for gap in entries(left - right)):
                    raise Undefined("a function is differentiated where its cases meet")
        if any(map(is_open, numbers)):
            pieces.append((piece, scope.value(value), condition(scope, test)))
        elif scope.holds(test):
            if not pieces:
                return scope.value(value)
            pieces.append((piece, scope.value(value), sp.true))
            break
    if not pieces:
        raise Undefined("no case of a Piecewise applies")

    def joined(*values: Number) -> Number:
        pairs = zip(pieces, values, strict=True)
        cases = [with_arguments(piece, [to_sympy(value), test]) for (piece, _, test), value in pairs]
        return Term(with_arguments(expr, cases))

    return np.frompyfunc(joined, len(pieces), 1)(*(value for _, value, _ in pieces))


def _average(scope: Scope, expr: sp.Function) -> Quantity:
    """An expectation or a term of an order, of each entry. Vectors that are given count entry by entry."""
    given = [to_sympy(x) for part in expr.args[1:] for x in entries(scope.value(part))]
    return each_entry(lambda y: Term(with_arguments(expr, [to_sympy(y), *given])), scope.value(expr.args[0]))


def _covariance(scope: Scope, expr: sp.Function) -> Quantity:
    count = 1 if isinstance(expr, language.Var | language.ConditionalVar) else 2
    one, other = scope.value(expr.args[0]), scope.value(expr.args[count - 1])
    given = [to_sympy(x) for part in expr.args[count:] for x in entries(scope.value(part))]
    if not any(isinstance(each, np.ndarray) for each in (one, other)):
        return Term(with_arguments(expr, [*map(to_sympy, (one, other)[:count]), *given]))
    kind = language.ConditionalCov if given else language.Cov
    pair = lambda x, y: Term(kind(to_sympy(x), to_sympy(y), *given, evaluate=False))  # noqa: E731
    return array([[pair(x, y) for y in entries(other)] for x in entries(one)])


CONDITIONAL: dict[type, Rule] = {
    sp.Piecewise: _piecewise,
    language.Probability: lambda s, expr: Term(with_arguments(expr, [condition(s, expr.args[0])])),
    **dict.fromkeys(
        (language.Expectation, language.ConditionalExpectation, language.BigO, language.LittleO), _average
    ),
    **dict.fromkeys(
        (language.Var, language.Cov, language.ConditionalVar, language.ConditionalCov), _covariance
    ),
}
