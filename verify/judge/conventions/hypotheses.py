"""A hypothesis in a declared symbol, which may be meant for every value of that symbol."""

from collections.abc import Iterator
from dataclasses import replace

import sympy as sp

from derivata.verify.judge.forms.reduction import unused_symbol
from derivata.verify.judge.substitution import replaced
from derivata.verify.judge.trees import (
    conjuncts,
    name_of,
    names,
    parts,
)
from derivata.verify.language import operators as op
from derivata.verify.language.sorts import parameters
from derivata.verify.language.statement import Statement


def at_every_index(statement: Statement) -> Iterator[tuple[sp.Symbol, Statement, bool]]:
    """An index, the claim with the hypotheses in it taken for all indices, and whether that is plainly meant.

    It is plainly meant of a recurrence, and of an index that stands nowhere else.
    """
    hypotheses = list(conjuncts(statement.hypotheses))
    sides = sp.Tuple(statement.left, statement.right)
    sizes = set().union(*map(parameters, statement.sorts.values()))
    for j, domain in statement.domains.items():
        own = [x for x in hypotheses if not isinstance(x, op.ForAll) and j in x.free_symbols and _terms(x, j)]
        if domain.kind != "integer" or j in sizes or not own:
            continue
        if j in sides.free_symbols:
            summed = {_sequence(term) for k in names(sides) - sides.free_symbols for term in _terms(sides, k)}
            own = [x for x in own if _is_step(x, j) or summed & set(map(_sequence, _terms(x, j)))]
            is_plain = all(isinstance(x, sp.Eq) and _is_step(x, j) for x in own)
        else:
            is_plain = all(each in own for each in hypotheses if j in each.free_symbols)
        if own:
            k = unused_symbol("k", statement)
            every = [op.ForAll(sp.Tuple(k), replaced(x, {j: k})) if x in own else x for x in hypotheses]
            yield j, replace(statement, hypotheses=tuple(every)), is_plain


def _terms(tree: sp.Basic, j: sp.Symbol) -> list[sp.Basic]:
    """The terms of sequences and the entries whose index holds j."""
    found = [x for x in parts(tree) if isinstance(x, sp.Indexed | op.Entry)]
    return [x for x in found if any(j in names(index) for index in x.args[1:])]


def _sequence(term: sp.Basic) -> sp.Basic:
    return name_of(term) if isinstance(term, sp.Indexed) else term.args[0]


def _is_step(hypothesis: sp.Basic, j: sp.Symbol) -> bool:
    """Whether it ties two terms of one sequence."""
    sequences = [_sequence(term) for term in _terms(hypothesis, j)]
    return len(set(sequences)) < len(sequences)


def at_every_argument(statement: Statement) -> Statement | None:
    """With each hypothesis on f(x) also assumed wherever else the claim calls f, if there is such a place.

    A hypothesis that gives a value, as f(x) == 0 does, or that compares two places, is about those places.
    """
    sides = sp.Tuple(statement.left, statement.right)
    claimed = [x for x in parts(sides) if isinstance(x, op.Apply) and x.free_symbols <= sides.free_symbols]
    more = []
    for hypothesis in conjuncts(statement.hypotheses):
        calls = [x for x in parts(hypothesis) if isinstance(x, op.Apply)]
        places = {x for call in calls for x in call.free_symbols} & statement.domains.keys()
        if hypothesis.has(sp.Derivative, sp.Integral, sp.Sum, op.ForAll) or _gives_a_value(
            hypothesis, places
        ):
            continue
        for call in calls:
            if not places or not places <= set(call.args[1:]):
                continue
            for other in (x for x in claimed if x.args[0] == call.args[0] and x != call):
                moved = {x: u for x, u in zip(call.args, other.args, strict=True) if x in places}
                more.append(replaced(hypothesis, moved))
    return replace(statement, hypotheses=(*statement.hypotheses, *more)) if more else None


def _gives_a_value(hypothesis: sp.Basic, places: set[sp.Symbol]) -> bool:
    moving = [side for side in hypothesis.args if places & names(side)]
    return isinstance(hypothesis, sp.Eq) and len(moving) == 1 and isinstance(moving[0], op.Apply)
