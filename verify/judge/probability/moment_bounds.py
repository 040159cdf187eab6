"""What the moments of every law satisfy, and the proofs that follow from it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations, product

import sympy as sp

from derivata.verify.judge.probability.model import Guards, Model, Sign
from derivata.verify.judge.probability.moments import Given, Moments
from derivata.verify.judge.probability.terms import Term, collected, kinks_in, powers_of, split
from derivata.verify.language.operators import Apply
from derivata.verify.language.sorts import FunctionSort, Sorts
from derivata.verify.language.statement import Statement

Mean = Callable[[sp.Expr], sp.Expr | None]  # Of a kernel; None if it has no symbol.
_MOST_SWITCHES = 3


def pointwise(statement: Statement, moments: Moments) -> Statement | None:
    """A claim that is linear in the moments holds if it does for every constant variable."""
    kernels = {symbol: kernel for kernel, symbol in moments.symbols.items()}
    gap = statement.left - statement.right
    if statement.relation in ("<", ">") or not kernels or sp.Tuple(*kernels.values()).has(*kernels, Given):
        return None
    if not collected(gap, list(kernels), moments.model).keys() <= {sp.S.One, *kernels}:
        return None
    hypotheses = tuple(each for each in statement.hypotheses if not each.has(*kernels))
    left, right = statement.left.xreplace(kernels), statement.right.xreplace(kernels)
    return replace(statement, left=left, right=right, hypotheses=hypotheses)


def constraints(moments: Moments, sorts: Sorts) -> list[sp.Basic]:
    """Relations among the moments in use, some through new symbols for the moments on events."""
    model = moments.model
    real = {
        kernel: symbol
        for kernel, symbol in moments.symbols.items()
        if kernel.is_real or _is_kinked(kernel, model)
    }
    symbols = sorted({x for kernel in real for x in kernel.free_symbols & model.random}, key=str)
    facts = list(_jensen(moments, sorts))
    if any(_is_kinked(kernel, model) for kernel in real):
        return facts + list(_by_cells(real, symbols, moments))
    bounds = [sign.expr for x in symbols for sign in model.bounds(x)]
    return facts + list(_positive(moments.known, list(real), bounds, symbols, model))


def _is_kinked(kernel: sp.Expr, model: Model) -> bool:
    return any(kinks_in(kernel, sorted(kernel.free_symbols & model.random, key=str)))


def _mean(expr: sp.Expr, mean: Mean, symbols: list[sp.Symbol], model: Model) -> sp.Expr | None:
    parts = [(mean(kernel), coefficient) for kernel, coefficient in collected(expr, symbols, model).items()]
    return None if any(value is None for value, _ in parts) else sp.Add(*(value * c for value, c in parts))


def _jensen(moments: Moments, sorts: Sorts) -> Iterator[sp.Basic]:
    """E g(U) >= g(E U) for convex g."""
    model = moments.model
    for kernel, symbol in moments.symbols.items():
        symbols = sorted(kernel.free_symbols & model.random, key=str)
        if isinstance(kernel, Apply) and isinstance(sort := sorts.get(kernel.args[0]), FunctionSort):
            inner = [_mean(each, moments.known, symbols, model) for each in kernel.args[1:]]
            signs = [sign for sign, name in ((1, "convex"), (-1, "concave")) if name in sort.properties]
            centre = None if None in inner else Apply(kernel.args[0], *inner)
        elif len(symbols) == 1 and not kernel.has(Apply, Given) and not _is_kinked(kernel, model):
            (x,) = symbols
            if (
                x.is_integer
                or kernel in (x, x**2)
                or (mean := moments.known(x)) is None
                or not kernel.is_real
            ):
                continue
            # On an interval, a function that is real throughout and twice differentiable.
            signs = [sign for sign in (1, -1) if model.shows(Sign(sign * kernel.diff(x, 2), ">="))]
            centre = kernel.xreplace({x: mean}) if _is_smooth(kernel, model) else None
        else:
            continue
        if centre is not None:
            yield from (Sign(sign * (symbol - centre), ">=").condition() for sign in signs)


def _is_smooth(kernel: sp.Expr, model: Model) -> bool:
    """Whether it holds only exponentials, and powers and logarithms that meet no singularity."""
    singular = [each.args[0] for each in kernel.atoms(sp.log)]
    singular += [
        each.base for each in kernel.atoms(sp.Pow) if not (each.exp.is_integer and each.exp.is_nonnegative)
    ]
    plain = all(isinstance(each, sp.exp | sp.log | sp.cosh | sp.sinh) for each in kernel.atoms(sp.Function))
    return plain and all(
        model.shows(Sign(each)) or kernel == sp.sqrt(each) == sp.sqrt(sp.Abs(each)) for each in singular
    )


def _positive(
    mean: Mean, kernels: list[sp.Expr], weights: list[sp.Expr], symbols: list[sp.Symbol], model: Model
) -> Iterator[sp.Basic]:
    """For w >= 0 the matrix of E(w a b) has principal minors that are not negative."""
    roots = [sp.Mul(*(b ** (p / 2) for b, p in powers_of(kernel).items())) for kernel in kernels]
    basis = list(dict.fromkeys(each for each in (sp.S.One, *kernels, *roots) if each.is_real))
    for weight in (sp.S.One, *weights, *(a * b for a, b in combinations(weights, 2))):
        entries = {(a, a): _mean(weight * a**2, mean, symbols, model) for a in basis}
        usable = [a for a in basis if entries[a, a] is not None]
        for a, b in combinations(usable, 2):
            entries[a, b] = entries[b, a] = _mean(weight * a * b, mean, symbols, model)
        for size in (1, 2, 3) if weight == 1 else (1, 2):
            for chosen in combinations(usable, size):
                block = [entries[a, b] for a in chosen for b in chosen]
                if None not in block:
                    minor = sp.expand(sp.Matrix(size, size, block).det(method="berkowitz"))
                    yield from [] if minor.is_number else [Sign(minor, ">=").condition()]


def _by_cells(
    real: dict[sp.Expr, sp.Symbol], symbols: list[sp.Symbol], moments: Moments
) -> Iterator[sp.Basic]:
    """The kinks cut the space into cells, on each of which the law has moments of its own."""
    model = moments.model
    inside = sp.Tuple(*real)
    # Where an event is measured from the mean, moments about the mean keep the constraints short.
    centred = {x: model.fresh(x.name) for x in symbols if x in real and inside.has(real[x])}
    shift = {x: u + real[x] for x, u in centred.items()}
    bounds = [sign.expr.xreplace(shift) for x in symbols for sign in model.bounds(x)]
    symbols = [centred.get(x, x) for x in symbols]
    terms = {
        symbol: split(Term((), _squared(kernel, model).xreplace(shift)), symbols, model)
        for kernel, symbol in real.items()
    }
    switches: list[Sign] = []
    for sign in (sign for own in terms.values() for term in own for sign in term.guards):
        switches += [] if sign in switches or sign.negated() in switches else [sign]
    if len(switches) > _MOST_SWITCHES:
        return
    cells = [
        cell
        for cell in product(*((sign, sign.negated()) for sign in switches))
        if model.restricted((), cell) is not None
    ]
    smooth = [
        kernel for own in terms.values() for term in own for kernel in collected(term.value, symbols, model)
    ]
    if not all(kernel.is_real for kernel in smooth):
        return
    fixed = {sp.S.One: sp.S.One} | dict.fromkeys(centred.values(), sp.S.Zero)
    means: dict[Guards, dict[sp.Expr, sp.Expr]] = {cell: {} for cell in cells}
    for kernel in dict.fromkeys([*fixed, *smooth]):
        whole = fixed.get(kernel, None if shift else real.get(kernel))
        for cell in cells if whole is None else cells[:-1]:
            means[cell][kernel] = model.fresh("moment")
        if whole is not None:
            means[cells[-1]][kernel] = whole - sp.Add(*(means[cell][kernel] for cell in cells[:-1]))
    for symbol, own in terms.items():
        parts = [
            _mean(term.value, means[cell].get, symbols, model)
            for term in own
            for cell in cells
            if set(term.guards) <= set(cell)
        ]
        if (gap := sp.expand(symbol - sp.Add(*parts))) != 0:
            yield Sign(gap, "==").condition()
    for cell in cells:
        weights = [sign.expr for sign in cell if sign.relation != "!="]
        weights += [-sign.expr for sign in cell if sign.relation == "=="]
        yield from _positive(means[cell].get, list(means[cell]), weights + bounds, symbols, model)


def _squared(kernel: sp.Expr, model: Model) -> sp.Expr:
    """|u| > c as u^2 > c^2, which is one cell and not two."""

    def squared(relation: sp.Rel) -> sp.Basic:
        if relation.has(sp.Abs) and all(model.shows(Sign(side, ">=")) for side in relation.args):
            return relation.func(relation.lhs**2, relation.rhs**2)
        return relation

    return kernel.replace(lambda part: isinstance(part, sp.Rel), squared)
