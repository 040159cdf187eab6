"""Questions about the trees of `language.operators`, and changes to them that evaluate nothing."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

import sympy as sp

from derivata.derivations.domain import Domain
from derivata.verify.language import operators as op
from derivata.verify.language.laws import shape_of
from derivata.verify.language.sorts import MatrixSort, Shape, value_shape
from derivata.verify.language.statement import Cov, Statement, Var

_ONE = sp.S.One
_STRUCTURED = (op.MatrixValued, op.IndexedMax, op.IndexedMin)


def is_structured(statement: Statement) -> bool:
    """Whether it holds anything but numbers."""
    trees = trees_of(statement)
    return (
        any(not names(tree).isdisjoint(statement.sorts) for tree in trees)
        or any(isinstance(part, _STRUCTURED) for part in parts(*trees))
        or any(law.size is not None for law in statement.random.values())
    )


def trees_of(statement: Statement) -> list[sp.Basic]:
    laws = [
        tree for law in statement.random.values() for tree in (*law.parameters, law.size) if tree is not None
    ]
    return [statement.left, statement.right, *statement.hypotheses, *laws]


def with_arguments(expr: sp.Basic, args: Iterable[sp.Basic]) -> sp.Basic:
    """The same operation on other arguments."""
    return make(type(expr), *args)


@lru_cache(maxsize=50_000)
def names(expr: sp.Basic) -> frozenset[sp.Symbol]:
    """Every symbol in a tree, bound or free. A sequence counts as the symbol of its name."""
    if isinstance(expr, sp.IndexedBase):
        return frozenset([sp.Symbol(expr.name)])
    return frozenset([expr]) if expr.is_Symbol else frozenset().union(*map(names, expr.args))


def free_names(expr: sp.Basic) -> frozenset[sp.Symbol]:
    """Its `names`, but for those that a sum, a product or an integral in it binds."""
    binders = (
        part for part in parts(expr) if isinstance(part, sp.Sum | sp.Product | sp.Integral | op.Binder)
    )
    return names(expr) - {span[0] for binder in binders for span in binder.args[1:]}


def variables_of(operator: sp.Basic) -> list[sp.Symbol]:
    """Those that it runs over. Any other tree has none."""
    if isinstance(operator, sp.Limit | op.Antiderivative):
        return [operator.args[1]]
    is_ranged = isinstance(operator, sp.Sum | sp.Product | sp.Integral | op.Binder)
    return [span[0] for span in operator.args[1:]] if is_ranged else []


def name_of(term: sp.Indexed) -> sp.Symbol:
    return sp.Symbol(term.base.name)


def parts(*trees: sp.Basic) -> Iterator[sp.Basic]:
    """Each distinct subtree once, outer ones first. Definitions repeat their parts many times over."""
    found = list(dict.fromkeys(trees))
    seen = set(found)
    for part in found:
        yield part
        fresh = [arg for arg in dict.fromkeys(part.args) if arg not in seen]
        seen.update(fresh)
        found += fresh


def substitute(expr: sp.Basic, values: Mapping[sp.Basic, sp.Basic]) -> sp.Basic:
    """Replace symbols wherever they stand, bound or free. A part that is shared is visited once."""
    done, replaced = dict(values), frozenset().union(*map(names, values))

    def visit(part: sp.Basic) -> sp.Basic:
        if part not in done:
            touched = part.args and not isinstance(part, sp.IndexedBase) and names(part) & replaced
            done[part] = with_arguments(part, map(visit, part.args)) if touched else part
        return done[part]

    return visit(expr)


def make(kind: type, *args: sp.Basic) -> sp.Basic:
    """An operation on exactly these arguments."""
    if issubclass(kind, sp.Function) and kind is not sp.Piecewise:
        return sp.Function.__new__(kind, *args, evaluate=False)
    if kind is sp.Subs:
        return sp.Subs(*args)
    made = sp.Basic.__new__(kind, *args)
    if issubclass(kind, sp.And | sp.Or | sp.Max | sp.Min):
        made._argset = frozenset(args)
    if issubclass(kind, sp.Add | sp.Mul | sp.Pow | sp.Integral | sp.Sum | sp.Product):
        made.is_commutative = True
    return made


def conjuncts(conditions: Iterable[sp.Basic]) -> Iterator[sp.Basic]:
    """The conditions, with each `And` taken apart, under `ForAll` too."""
    for condition in conditions:
        if isinstance(condition, sp.And):
            yield from conjuncts(condition.args)
        elif isinstance(condition, op.ForAll):
            indices, body = condition.args
            for part in conjuncts([body]):
                used = [index for index in indices if index in names(part)]
                yield op.ForAll(sp.Tuple(*used), part) if used else part
        else:
            yield condition


def one_at_a_time(operator: sp.Basic) -> tuple[sp.Expr, sp.Tuple]:
    """The body and the outermost variable of a sum, a product, an integral or a derivative."""
    *inner, outer = operator.args
    return inner[0] if len(inner) == 1 else with_arguments(operator, inner), outer


def entry_domain(sort: Domain | MatrixSort) -> Domain:
    return sort.entries if isinstance(sort, MatrixSort) else sort


def dimensions(expr: sp.Basic, statement: Statement) -> tuple[sp.Expr, sp.Expr]:
    """Its `shape`, with a number taken as 1 by 1."""
    return shape(expr, statement) or (_ONE, _ONE)


def shape(expr: sp.Basic, statement: Statement, bound: Mapping[sp.Symbol, Shape] | None = None) -> Shape:
    """The rows and columns of a tree of the statement, or None for a number."""
    bound = bound or {}

    def of(part: sp.Basic) -> Shape:
        return shape(part, statement, bound)

    def sizes(part: sp.Basic) -> tuple[sp.Expr, sp.Expr]:
        return of(part) or (_ONE, _ONE)

    args = expr.args
    if expr.is_Symbol or isinstance(expr, sp.Indexed | op.Apply):
        name = name_of(expr) if isinstance(expr, sp.Indexed) else args[0] if args else expr
        law = statement.random.get(expr.base if isinstance(expr, sp.Indexed) else name)
        if name in bound:
            return bound[name]
        if law is not None:
            return shape_of(law, of)
        return value_shape(statement.sorts[name]) if name in statement.sorts else None
    match expr:
        case op.MatrixProduct():
            return sizes(args[0])[0], sizes(args[-1])[1]
        case op.Transpose():
            return sizes(args[0])[::-1]
        case op.Identity():
            return args[0], args[0]
        case op.Zeros() | op.Ones():
            return args[0], args[1]
        case op.DiagonalMatrix():
            return sizes(args[0])[0], sizes(args[0])[0]
        case op.DiagonalOf():
            return sizes(args[0])[0], _ONE
        case op.Kronecker():
            (a, b), (c, d) = map(sizes, args)
            return a * c, b * d
        case op.Blocks():
            return sum(sizes(row[0])[0] for row in args), sum(sizes(block)[1] for block in args[0])
        case op.Tabulated():
            return args[1][2], args[2][2]
        case op.Gradient():
            body = shape(args[0], statement, {**bound, args[1]: of(args[2])})
            return of(args[2]) if body is None else (body[0], sizes(args[2])[0])
        case sp.Subs():
            return shape(args[0], statement, {**bound, **dict(zip(args[1], map(of, args[2]), strict=True))})
        case Var() | Cov():
            return (sizes(args[0])[0], sizes(args[-1])[0]) if of(args[0]) or of(args[-1]) else None
        case op.Operator() if hasattr(expr, "own_shape"):
            return expr.own_shape
        case op.Operator() if not isinstance(expr, op.MatrixValued):
            return None
        case sp.Add() | sp.Mul():
            return next(filter(None, map(of, args)), None)
        case sp.Piecewise():
            return next(filter(None, (of(piece.args[0]) for piece in args)), None)
    return of(args[0]) if args and isinstance(args[0], sp.Expr) and not expr.is_Pow else None


def flat_factors(expr: sp.Expr) -> list[sp.Expr]:
    """The factors of a product that was built as written, and so may hold products."""
    return [each for part in expr.args for each in flat_factors(part)] if expr.is_Mul else [expr]
