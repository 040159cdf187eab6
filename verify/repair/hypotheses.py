"""The hypotheses that an author may have left unsaid."""

from collections.abc import Iterator
from itertools import combinations, permutations

from derivata.derivations.domain import Domain
from derivata.verify.language.sorts import MatrixSort
from derivata.verify.language.statement import Statement
from derivata.verify.language.tree import Node, call, chain, number, operation

_MOST_SYMBOLS = 5
_ZERO, _ONE = number(0), number(1)


def likely_hypotheses(statement: Statement) -> Iterator[Node]:
    """Unresolved conditions, the weaker of two first."""
    square = [
        Node("name", x.name)
        for x, sort in statement.sorts.items()
        if isinstance(sort, MatrixSort) and sort.rows == sort.columns
    ][:_MOST_SYMBOLS]
    for a, b in combinations(square, 2):
        yield _relation(operation("mul", a, b), "==", operation("mul", b, a))
    for a in square:
        yield _relation(a, "==", call("transpose", a, at=0))
    joint = [Node("name", x.name) for x, law in statement.random.items() if law.group and not law.iid]
    for x, y in combinations(joint[:_MOST_SYMBOLS], 2):
        yield _relation(call("Cov", x, y, at=0), "==", _ZERO)
    domains = {Node("name", x.name): domain for x, domain in list(statement.domains.items())[:_MOST_SYMBOLS]}
    reals = [x for x, domain in domains.items() if domain.kind != "complex"]
    for x, domain in domains.items():
        yield from _ranges(x, domain)
    signed = [x for x in reals if domains[x].low < 0]
    if len(signed) > 1:
        yield call("And", *[_relation(x, ">", _ZERO) for x in signed], at=0)
    for x, y in permutations(reals, 2):
        yield _relation(x, "<=", y)
    for x, y in combinations(reals, 2):
        yield _relation(operation("mul", x, y), "<", _ONE)


def _ranges(x: Node, domain: Domain) -> Iterator[Node]:
    if domain.kind == "complex":
        yield _relation(call("re", x, at=0), ">", _ZERO)
        yield _relation(call("re", x, at=0), ">", _ONE)
    elif domain.kind == "integer":
        for least in (least for least in range(6) if domain.low < least):
            yield _relation(x, ">=", number(least))
        return
    else:
        yield from (_relation(x, sign, end) for end in (_ZERO, _ONE) for sign in (">=", ">"))
        yield from (_relation(x, sign, _ONE) for sign in ("<=", "<"))
    yield _relation(call("Abs", x, at=0), "<", _ONE)


def _relation(left: Node, sign: str, right: Node) -> Node:
    return chain([left, right], [sign], 0)
