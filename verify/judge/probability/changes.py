"""Changes of variable that leave a mean as it is: to standard laws, and to fewer coupled variables."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import sympy as sp

from derivata.verify.judge.probability.model import Model, Sign, Variable
from derivata.verify.judge.probability.terms import BINDERS, Term, collected
from derivata.verify.judge.prove.rebuilding import is_modest
from derivata.verify.language.laws import FAMILIES, Law

_NORMAL = Law("Normal", (sp.S.Zero, sp.S.One))


def standardised(
    expr: sp.Expr, variables: Sequence[Variable], model: Model
) -> tuple[sp.Expr, list[Variable]]:
    """The same quantity in standard variables, children first. No peak is then narrow or far away."""
    values: dict[sp.Basic, sp.Expr] = {}
    found: list[Variable] = []
    used = sp.Tuple(expr, *(each for variable in variables for each in variable.law.parameters)).free_symbols
    for variable in reversed(variables):
        law = replace(
            variable.law, parameters=tuple(each.xreplace(values) for each in variable.law.parameters)
        )
        names = [symbol.name for symbol in variable.symbols]
        standard = None if variable.kind == "unspecified" else FAMILIES[law.name].standard
        if law.name == "Dirichlet":
            weights = dict(zip(variable.symbols, law.parameters, strict=True))
            found += _sticks(weights, used, values, model)
            continue
        if standard and standard(sp.S.One, *law.parameters)[1] != law:
            new = model.draw(names, standard(sp.S.One, *law.parameters)[1])
            values[variable.symbol] = standard(new.symbol, *law.parameters)[0]
        elif law != variable.law:
            new = model.draw(names, law)
            values |= dict(zip(variable.symbols, new.symbols, strict=True))
        else:
            new = variable
        found.append(new)
    return expr.xreplace(values), found[::-1]


def _sticks(
    weights: dict[sp.Symbol, sp.Expr], used: set[sp.Basic], values: dict[sp.Basic, sp.Expr], model: Model
) -> Iterator[Variable]:
    """A Dirichlet vector as products of independent Betas. The unused components break off first, as one."""
    kept = [symbol for symbol in weights if symbol in used]
    left = sp.S.One
    if unused := [weight for symbol, weight in weights.items() if symbol not in used]:
        share = model.draw([kept[0].name], Law("Beta", (sp.Add(*map(weights.get, kept)), sp.Add(*unused))))
        left = share.symbol
        yield share
    for place, symbol in enumerate(kept[:-1], start=1):
        share = model.draw(
            [symbol.name], Law("Beta", (weights[symbol], sp.Add(*map(weights.get, kept[place:]))))
        )
        values[symbol], left = left * share.symbol, left * (1 - share.symbol)
        yield share
    values[kept[-1]] = left


def uncoupled(term: Term, free: Sequence[Variable], model: Model) -> tuple[list[Term], list[Variable]] | None:
    """The term in new variables, fewer of which meet inside a function or a guard, and those variables."""
    normals = [each.symbol for each in free if each.law == _NORMAL]
    squared = [each for each in free if each.law == _NORMAL and _is_even(term, each.symbol)]
    gammas = [each for each in free if each.law.name == "Gamma"] + squared
    found = _rotated(term, normals, model) if len(normals) > 1 else None
    for pair in combinations(gammas, 2):
        found = found or _sum_and_share(term, *pair, model)
    return found


def _is_even(term: Term, z: sp.Symbol) -> bool:
    return all(part.xreplace({z: -z}) == part for part in (term.value, *(sign.expr for sign in term.guards)))


def _places(term: Term, symbols: Sequence[sp.Symbol]) -> list[sp.Expr]:
    """The guards and arguments over which multiplying out does not separate the symbols."""

    def inside(expr: sp.Basic) -> Iterator[sp.Expr]:
        if not expr.has(*symbols):
            return
        if isinstance(expr, sp.Add | sp.Mul | sp.exp) or (
            expr.is_Pow and expr.exp.is_Integer and expr.exp > 0
        ):
            for part in expr.args:
                yield from inside(part)
        elif isinstance(expr, BINDERS):
            yield expr
        else:
            yield from (part for part in expr.args if isinstance(part, sp.Expr))

    places = [*(sign.expr for sign in term.guards), *inside(term.value)]
    return [place for place in dict.fromkeys(places) if place.has(*symbols)]


def _rotated(term: Term, normals: list[sp.Symbol], model: Model) -> tuple[list[Term], list[Variable]] | None:
    """Where normals z meet only in a.z, write z = a w/|a| + the part of z that is orthogonal to a."""
    places = _places(term, normals)
    forms = {}
    for place in places:
        parts = collected(place, normals, model)
        if not parts.keys() <= {sp.S.One, *normals}:
            inner = sorted((each for each in place.atoms(sp.Add) if each.has(*normals)), key=sp.count_ops)
            if not inner or not (parts := collected(inner[0], normals, model)).keys() <= {sp.S.One, *normals}:
                return None
            if place.xreplace({inner[0]: sp.Symbol("#s")}).has(*normals):
                return None
            place = inner[0]
        forms[place] = parts.get(sp.S.One, sp.S.Zero), sp.Matrix([parts.get(z, 0) for z in normals])
    a = next(iter(forms.values()))[1] if forms else sp.Matrix([])
    if sum(entry != 0 for entry in a) < 2:
        return None
    square = sp.factor_terms(sp.expand(a.dot(a)))
    if any(not (b * a.T - a * b.T).expand().is_zero_matrix for _, b in forms.values()):
        return None
    new = model.draw([normals[0].name], _NORMAL)
    w, length, along = new.symbol, sp.sqrt(square), a.dot(sp.Matrix(normals))
    parts = {place: shift + sp.cancel(b.dot(a) / square) * length * w for place, (shift, b) in forms.items()}
    parts |= {z: c * w / length + z - c * along / square for z, c in zip(normals, a, strict=True) if c != 0}
    terms = Term((Sign(square), *term.guards), term.value).replaced(parts, model)
    if not model.shows(Sign(square)):
        if len(forms) > 1:
            return None
        flat = {place: shift for place, (shift, _) in forms.items()}
        terms += Term((Sign(square, "=="), *term.guards), term.value).replaced(flat, model)
    return terms, [new]


def _sum_and_share(
    term: Term, one: Variable, other: Variable, model: Model
) -> tuple[list[Term], list[Variable]] | None:
    """Two standard Gammas are their sum times an independent Beta and its complement. z^2/2 is a Gamma."""
    x, y = one.symbol, other.symbol
    places = [place for place in _places(term, [x, y]) if place.has(x) and place.has(y)]
    if not places or not all(place.is_rational_function(x, y) and is_modest(place) for place in places):
        return None
    shapes = tuple(sp.S.Half if each.law == _NORMAL else each.law.parameters[0] for each in (one, other))
    size = model.draw([x.name], Law("Gamma", (sp.Add(*shapes), sp.S.One)))
    share = model.draw([y.name], Law("Beta", shapes))
    s, b = size.symbol, share.symbol
    parts: dict[sp.Basic, sp.Expr] = {
        each.symbol: sp.sqrt(2 * value) if each.law == _NORMAL else value
        for each, value in ((one, s * b), (other, s * (1 - b)))
    }
    factored = {place: sp.factor(place.xreplace(parts)) for place in places}
    if any(part.has(s) and part.has(b) for each in factored.values() for part in sp.Mul.make_args(each)):
        return None
    return term.replaced(parts | factored, model), [size, share]
