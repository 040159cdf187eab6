"""The rules that take a tree to its normal form, and what a goal's own parts show to be nonzero."""

from collections.abc import Iterator, Mapping
from functools import reduce
from operator import add

import sympy as sp

from derivata.derivations.domain import COMPLEX, POSITIVE, REAL, Domain
from derivata.verify.judge.algebra.goal import Goal
from derivata.verify.judge.algebra.integrals import integral
from derivata.verify.judge.algebra.invariants import INVARIANT_RULES, squared_norm
from derivata.verify.judge.algebra.matrix_rules import MATRIX_RULES, declared, raised, square_pieces
from derivata.verify.judge.algebra.ring import Form, Ring, Rule
from derivata.verify.judge.algebra.scalars import Stuck, ask, factors, finite, is_real, tidy
from derivata.verify.judge.algebra.smoothness import Jet
from derivata.verify.judge.algebra.sums import SUM_RULES
from derivata.verify.judge.algebra.words import Polynomial, source_of_word
from derivata.verify.judge.trees import make, name_of, names, substitute, with_arguments
from derivata.verify.language import operators as op
from derivata.verify.language.sorts import MatrixSort, SequenceSort, parameters


def _of_sort(ring: Ring, source: sp.Expr, sort: Domain | MatrixSort) -> Form:
    if source in ring.definitions:
        return ring.form(ring.definitions[source])
    return declared(ring, source, sort) if isinstance(sort, MatrixSort) else ring.atom(source, sort)


def _symbol(ring: Ring, symbol: sp.Symbol) -> Form:
    return _of_sort(ring, symbol, ring.goal.sorts[symbol]) if symbol in ring.goal.sorts else symbol


def _term(ring: Ring, expr: sp.Indexed) -> Form:
    sort = ring.goal.sorts.get(name_of(expr))
    if not isinstance(sort, SequenceSort):
        raise Stuck("a term is of no declared sequence")
    source = with_arguments(expr, [expr.base, *(ring.source(ring.size(index)) for index in expr.args[1:])])
    ring.terms.append(source)
    if general := ring.definitions.get(expr.base):
        indices, formula = general
        return ring.form(substitute(formula, dict(zip(indices, source.args[1:], strict=True))))
    return _of_sort(ring, source, sort.terms)


def _value(ring: Ring, expr: op.Apply | Jet) -> Form:
    sort, first = ring.goal.sorts[expr.args[0]], 3 if isinstance(expr, Jet) else 1
    source = with_arguments(
        expr, [*expr.args[:first], *(ring.source(ring.form(x)) for x in expr.args[first:])]
    )
    if isinstance(expr, op.Apply):
        return _of_sort(ring, source, POSITIVE if "positive" in sort.properties else sort.values)
    entries = getattr(sort.values, "entries", sort.values)
    kinds = [getattr(each, "entries", each).kind for each in sort.arguments]
    domain = COMPLEX if "complex" in (entries.kind, *kinds) else REAL
    if (size := ring.shape(expr)) is None:
        return ring.atom(source, domain)
    source = with_arguments(source, [*source.args[:2], sp.Tuple(*size), *source.args[3:]])
    vectors = [place for place in expr.args[1] if isinstance(sort.arguments[place], MatrixSort)]
    structure = frozenset({"symmetric"} if len(vectors) == 2 and vectors[0] == vectors[1] else ())
    return declared(ring, source, MatrixSort(*size, domain, structure))  # type: ignore[arg-type]


def _add(ring: Ring, expr: sp.Add) -> Form:
    forms = [ring.form(part) for part in expr.args]
    matrices = [form for form in forms if isinstance(form, Polynomial)]
    if not matrices:
        return sp.Add(*forms)
    if any(form != 0 for form in forms if not isinstance(form, Polynomial)):
        return sp.Add(*map(ring.scalar, expr.args))
    return reduce(add, matrices)


def _mul(ring: Ring, expr: sp.Mul) -> Form:
    forms = [ring.form(part) for part in expr.args]
    number = sp.Mul(*(form for form in forms if not isinstance(form, Polynomial)))
    matrices = [form for form in forms if isinstance(form, Polynomial)]
    return ring.product(*matrices).times(number) if matrices else number


def _pow(ring: Ring, expr: sp.Pow) -> sp.Expr:
    base, exponent = expr.args[0], ring.scalar(expr.args[1])
    if exponent.is_Integer and exponent.is_even:
        if isinstance(base, op.Norm) and base.args[1] == 2:
            return finite(squared_norm(ring, ring.matrix(base.args[0])) ** (exponent / 2))
        if isinstance(base, sp.Abs) and ring.goal.is_complex:
            return finite(squared_norm(ring, ring.matrix(base.args[0])) ** (exponent / 2))
    return raised(ring, ring.scalar(base), exponent)


def _conjugate(ring: Ring, expr: sp.conjugate) -> Form:
    form = ring.form(expr.args[0])
    if isinstance(form, Polynomial):
        return ring.conjugated(form)
    if is_real(form):
        return form
    images = {}
    for atom in form.free_symbols:
        if isinstance(ring.sources.get(atom), op.Trace) and not atom.is_real and ring.details[atom]:
            for word in ring.mirrored(ring.details[atom], sp.conjugate):
                images[sp.conjugate(atom)] = ring.trace_of(word)
    return sp.conjugate(form).xreplace(images)


def _part(ring: Ring, expr: sp.re | sp.im) -> Form:
    way, factor = (1, sp.S.Half) if isinstance(expr, sp.re) else (-1, -sp.I / 2)
    mirror = make(sp.Mul, sp.S(way), make(sp.conjugate, expr.args[0]))
    return ring.form(make(sp.Mul, factor, make(sp.Add, expr.args[0], mirror)))


def _log(ring: Ring, expr: sp.log) -> sp.Expr:
    argument = tidy(ring.scalar(expr.args[0]))
    found = finite(ask(sp.expand_log, sp.log(ask(sp.factor_terms, argument))))
    sums = {}
    for call in found.atoms(sp.log):
        if isinstance(product := ring.sources.get(call.args[0]), sp.Product) and call.args[0].is_positive:
            sums[call] = ring.scalar(make(sp.Sum, make(sp.log, product.args[0]), *product.args[1:]))
    return found.xreplace(sums)


def _generic(ring: Ring, expr: sp.Basic) -> sp.Basic:
    if not expr.args:
        return sp.Rational(expr) if expr.is_Float else finite(expr)
    known = (sp.Function, sp.Tuple, sp.Rel, sp.And, sp.Or, sp.Not, sp.Max, sp.Min)
    if not isinstance(expr, known) or type(expr).__module__.endswith("language.statement"):
        raise Stuck(f"{type(expr).__name__} has no normal form")
    args = [tidy(x) if isinstance(x := ring.scalar(part), sp.Expr) else x for part in expr.args]
    return finite(ask(expr.func, *args))


RULES: dict[type, Rule] = {
    sp.Basic: _generic,
    sp.Symbol: _symbol,
    sp.Indexed: _term,
    sp.Add: _add,
    sp.Mul: _mul,
    sp.Pow: _pow,
    sp.log: _log,
    sp.conjugate: _conjugate,
    sp.re: _part,
    sp.im: _part,
    op.Apply: _value,
    Jet: _value,
    sp.Integral: integral,
    **MATRIX_RULES,
    **INVARIANT_RULES,
    **SUM_RULES,
}


def ring_of(goal: Goal, definitions: Mapping[sp.Basic, sp.Basic] | None = None) -> Ring:
    """A ring that knows the goal's denominators to be nonzero, and its inverses to exist."""
    ring = Ring(goal, RULES, definitions)
    found = [each for tree in goal.given for each in _divisors(tree)]
    for relation in goal.hypotheses:
        if isinstance(relation, sp.Ne | sp.Lt | sp.Gt) and not any(map(ring.shape, relation.args)):
            left, right = relation.args
            gap = make(sp.Add, left, make(sp.Mul, sp.S.NegativeOne, right))
            found += _factors(left if right == 0 else right if left == 0 else gap)
    ring.ranges.update(list(_ranges(ring)))
    for tree in dict.fromkeys(found):
        try:
            _note(ring, tree)
        except Stuck:
            continue
    ring.forget()
    return ring


def _ranges(ring: Ring) -> Iterator[tuple[sp.Symbol, tuple[sp.Expr, sp.Expr]]]:
    """Of the declared integers that a hypothesis bounds above, or that number an entry."""
    goal = ring.goal
    sizes = set().union(*map(parameters, goal.sorts.values()))
    tops = [
        (x.lts, x.gts - int("=" not in x.rel_op))
        for x in goal.hypotheses
        if isinstance(x, sp.Le | sp.Lt | sp.Ge | sp.Gt) and x.lts.is_Symbol and x.gts.is_integer
    ]
    for entry in unconditional(*goal.given):
        if isinstance(entry, op.Entry) and entry.args[0] in goal.sorts:
            tops += zip(entry.args[1:], ring.dimensions(entry.args[0]), strict=True)
    for index, top in tops:
        if index in goal.domains and index.is_integer and index not in sizes | names(top):
            low = goal.domains[index].low
            yield index, (sp.ceiling(low), ring.size(top))


def unconditional(*trees: sp.Basic) -> list[sp.Basic]:
    """The parts that have values if the trees do, inner ones first: not those under a case or a binder."""
    found: dict[sp.Basic, None] = {}

    def visit(part: sp.Basic) -> None:
        if part not in found and not isinstance(
            part, sp.Piecewise | sp.Sum | sp.Product | sp.Integral | op.Binder
        ):
            for inner in part.args:
                visit(inner)
            found[part] = None

    for tree in trees:
        visit(tree)
    return list(found)


def _divisors(tree: sp.Basic) -> Iterator[sp.Basic]:
    """The numbers and matrices that it divides by."""
    for part in unconditional(tree):
        negative = isinstance(part, sp.Pow | op.MatrixPower) and part.args[1].is_Number and part.args[1] < 0
        if negative or isinstance(part, sp.log | op.Inverse):
            yield from _factors(part.args[0])


def _factors(tree: sp.Basic) -> list[sp.Basic]:
    if isinstance(tree, op.Determinant):
        return [tree.args[0], tree]
    if isinstance(tree, op.Norm) and tree.args[1] == 2:
        return [tree, make(sp.Pow, tree, sp.Integer(2))]
    if isinstance(tree, sp.Abs) or (tree.is_Pow and tree.args[1].is_Number):
        return _factors(tree.args[0])
    inner = [each for part in tree.args for each in _factors(part)] if tree.is_Mul else []
    return [*(each for each in inner if not each.is_Number), tree]


def _note(ring: Ring, tree: sp.Basic) -> None:
    form = ring.form(tree)
    if not isinstance(form, Polynomial):
        ring.nonzero.update(factors(form))
    elif form.rows != form.columns:
        return
    elif single := form.single:
        ring.nonzero.update(factors(single[1]))
        for piece in square_pieces(single[0]):
            turned = ring.transposed(Polynomial.word(*piece))
            ring.invertible |= {source_of_word(piece), ring.source(turned)}
    else:
        ring.invertible |= {ring.source(form), ring.source(ring.transposed(form))}
