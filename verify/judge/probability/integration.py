"""Take a mean by removing one variable at a time: in closed form, or as a sum or an integral."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

import sympy as sp

from derivata.derivations.domain import POSITIVE
from derivata.verify.judge.probability import kernels
from derivata.verify.judge.probability.changes import uncoupled
from derivata.verify.judge.probability.existence import Need
from derivata.verify.judge.probability.kernels import Closed
from derivata.verify.judge.probability.model import Model, Sign, Variable
from derivata.verify.judge.probability.moments import Moments
from derivata.verify.judge.probability.regions import Piece, pieces
from derivata.verify.judge.probability.terms import Term, collected, kinks_in, merged, powers_of, split, times
from derivata.verify.judge.substitution import replaced
from derivata.verify.language.laws import FAMILIES

_MOST_ENUMERATED = 12  # Values of a law on the integers.
_WAVES = (sp.sin, sp.cos, sp.sinh, sp.cosh)


@dataclass
class Partial:
    """What is left after removing variables, and what must hold for that to be their mean."""

    terms: list[Term] = field(default_factory=list)
    needs: list[Need] = field(default_factory=list)
    closed: bool = True  # No sum or integral was left standing.

    def __iadd__(self, other: "Partial") -> "Partial":
        self.terms, self.needs = self.terms + other.terms, self.needs + other.needs
        self.closed &= other.closed
        return self


@dataclass
class Integration:
    """Without `tables`, every variable is left as a sum or an integral, to check the closed forms by."""

    model: Model
    moments: Moments
    tables: bool = True
    given: Sequence[sp.Symbol] = ()  # Of an unspecified joint law, the variables that stay.

    def mean(self, term: Term, variables: Sequence[Variable], alone: bool = True) -> Partial:
        """Remove standard variables, listed children first. `alone` says that no other term is added."""
        variables = _in_use(term, variables)
        free = [each for each in variables if not any(other.depends_on(each) for other in variables)]
        if not variables:
            return Partial([term])
        if all(each.kind == "unspecified" for each in variables):
            return Partial([self.moments.mean(term, variables, self.given)])
        spread = [each.symbol for each in variables if each.kind != "unspecified" and atoms_of(each) is None]
        if len(spread) > 1 and (parts := self._uncrossed(term, spread)) != [term]:
            return self._rest(Partial(parts), variables, alone)
        if changed := uncoupled(term, free, self.model):
            return self._rest(Partial(changed[0]), [*changed[1], *variables], alone)
        steps = []
        for variable in sorted((each for each in free if each.kind != "unspecified"), key=_ease(term)):
            steps.append((self._remove(term, variable, alone), variable))
            if steps[-1][0].closed or not self.tables:
                break
        step, variable = steps[-1] if steps[-1][0].closed else steps[0]
        return self._rest(step, [each for each in variables if each != variable], alone)

    def _rest(self, step: Partial, variables: Sequence[Variable], alone: bool) -> Partial:
        terms, found = merged(step.terms), Partial([], step.needs, step.closed)
        for term in terms:
            found += self.mean(term, variables, alone and len(terms) == 1)
        found.terms = merged(found.terms)
        return found

    def _uncrossed(self, term: Term, symbols: list[sp.Symbol]) -> list[Term]:
        """Split at the first kink in which variables meet, since that decides the order to take them in."""
        for part in (*(sign.expr for sign in term.guards), term.value):
            for kink in kinks_in(part, symbols):
                if len(meeting := [x for x in symbols if kink.has(x)]) > 1:
                    return self._smooth(term, meeting)
        return [term]

    def _smooth(self, term: Term, symbols: list[sp.Symbol]) -> list[Term]:
        """Split each group of summands at its own kinks only."""
        if not any(kinks_in(term.value, symbols)):
            return split(term, symbols, self.model)
        groups = defaultdict(list)
        for kernel, coefficient in collected(term.value, symbols, self.model).items():
            groups[frozenset(kinks_in(kernel, symbols))].append(kernel * coefficient)
        return [
            each
            for group in groups.values()
            for each in split(Term(term.guards, sp.Add(*group)), symbols, self.model)
        ]

    def _remove(self, term: Term, variable: Variable, alone: bool) -> Partial:
        if (atoms := atoms_of(variable)) is not None:
            return Partial(list(self._enumerated(term, variable, atoms)))
        x, found = variable.symbol, Partial()
        if variable.kind == "continuous":
            term = Term(term.guards, term.value * variable.density(x))
        parts = [
            piece
            for smooth in merged(self._smooth(term, [x]))
            for piece in pieces(smooth, variable, self.model)
        ]
        # Pieces that came of different summands may overlap, and so their divergences may cancel.
        disjoint = not any(
            isinstance(each, sp.Add) and any(kinks_in(each, [x]))
            for each in sp.preorder_traversal(term.value)
        )
        for piece in parts:
            origin = _Origin(x, term if disjoint else piece, piece, alone and (disjoint or len(parts) == 1))
            found += (self._integral if variable.kind == "continuous" else self._sum)(piece, variable, origin)
        return found

    def _enumerated(
        self, term: Term, variable: Variable, atoms: list[tuple[sp.Tuple, sp.Expr]]
    ) -> Iterator[Term]:
        points = [(dict(zip(variable.symbols, values, strict=True)), weight) for values, weight in atoms]
        if any(sign.expr.has(*variable.symbols) for sign in term.guards):
            for point, weight in points:
                yield from Term(term.guards, weight * term.value).replaced(point, self.model)
            return
        # Sums are collected only where other variables remain, to keep powers of long sums short.
        crowded = len(self.model.behind(term.value)) > 2
        parts = collected(term.value, variable.symbols, self.model) if crowded else {term.value: sp.S.One}
        for kernel, coefficient in parts.items():
            mean = sp.Add(*(weight * kernel.xreplace(point) for point, weight in points if weight != 0))
            yield Term(term.guards, coefficient * (mean if kernel != 1 else 1))

    def _integral(self, piece: Piece, variable: Variable, origin: "_Origin") -> Partial:
        x, (guards, low, high, value) = variable.symbol, piece
        if self.tables:
            u = x if x.is_positive else self.model.fresh(x.name, POSITIVE)
            halves = [
                Piece(guards, -high, -low, value.xreplace({x: -u})),
                Piece(guards, low, high, value.xreplace({x: u})),
            ]
            if x.is_positive or self.model.shows(Sign(low, ">="), guards):
                routes = [(u, halves[1:])]
            elif self.model.shows(Sign(-high, ">="), guards):
                routes = [(u, halves[:1])]
            else:
                routes = [(x, [piece])]
                if self.model.shows(Sign(-low), guards) and self.model.shows(Sign(high), guards):
                    routes.append((u, [half._replace(low=sp.S.Zero) for half in halves]))
            for symbol, route in routes:
                steps = [self._tabulated_integral(each, symbol, origin) for each in route]
                if None not in steps:
                    found = Partial()
                    for step in filter(None, steps):
                        found += step
                    return found
        return self._standing(sp.Integral, piece, x)

    def _tabulated_integral(self, piece: Piece, x: sp.Symbol, origin: "_Origin") -> Partial | None:
        guards, low, high, value = piece
        waves = value.replace(lambda f: isinstance(f, _WAVES) and f.has(x), lambda f: f.rewrite(sp.exp))
        origin = _Origin(x, origin.term, (origin.piece, value), origin.alone)
        found = self._tabulated(
            piece._replace(value=waves),
            origin,
            lambda kernel: kernels.integral(kernel, x, low, high, self.model, guards),
        )
        if found and waves.has(sp.I) and not value.has(sp.I):
            found.terms = [Term(each.guards, _real_part(each.value)) for each in merged(found.terms)]
        return found

    def _sum(self, piece: Piece, variable: Variable, origin: "_Origin") -> Partial:
        k, (guards, low, high, value) = variable.symbol, piece
        weighted = piece._replace(value=value * variable.density(k))
        if low == high:
            return Partial([Term(guards, weighted.value.xreplace({k: low}))])
        generating = FAMILIES[variable.law.name].generating
        found = None
        if self.tables and generating is None:
            found = self._tabulated(weighted, origin, lambda f: kernels.series(f, k, low, high, self.model))
        elif self.tables and generating and high == variable.support[1]:
            function = lambda z: generating(z, *variable.law.parameters)  # noqa: E731
            found = self._tabulated(piece, origin, lambda f: kernels.generated(f, k, function, self.model))
            if found and low != (first := variable.support[0]):
                if high is not sp.oo and not low.is_Integer:
                    return self._standing(sp.Sum, weighted, k)
                found += self._standing(sp.Sum, Piece(guards, first, low - 1, -weighted.value), k)
        return found or self._standing(sp.Sum, weighted, k)

    def _standing(self, operator: type, piece: Piece, x: sp.Symbol) -> Partial:
        """The sum or the integral itself. It binds a new symbol, as x may yet be met outside it."""
        guards, low, high, value = piece
        coefficient, body = value.as_independent(x, as_Add=False)
        if operator is sp.Sum and (high - low).is_Integer and high - low < _MOST_ENUMERATED:
            values = (body.xreplace({x: low + step}) for step in range(high - low + 1))
            return Partial([Term(guards, coefficient * sp.Add(*values))])
        # Mirror images, and copies of one integral, are written alike so that they are collected.
        name = next(
            name
            for name in (f"x#{'+' * depth}" for depth in count(1))
            if name not in map(str, body.atoms(sp.Symbol))
        )
        bound = sp.Symbol(name, **self.model.domains[x].assumptions())
        if low is -sp.oo and high is not sp.oo:
            body, low, high = body.xreplace({x: -x}), -high, sp.oo
        made = sp.Basic.__new__(operator, replaced(body, {x: bound}), sp.Tuple(bound, low, high))
        made.is_commutative = True
        return Partial([Term(guards, coefficient * made)], closed=False)

    def _tabulated(
        self, piece: Piece, origin: "_Origin", table: Callable[[sp.Expr], list[Closed] | None]
    ) -> Partial | None:
        model, found = self.model, Partial()
        parts = collected(piece.value, [origin.symbol], model)
        for kernel, coefficient in parts.items():
            if (forms := table(kernel)) is None:
                return None
            for form in forms:
                if (guards := model.restricted(piece.guards, form.guards)) is None:
                    continue
                for condition in (each for each in form.needs if not model.shows(Sign(each), guards)):
                    if model.is_random(condition):
                        return None
                    source = (origin.term, origin.piece, _family(kernel, origin.symbol))
                    alone = origin.alone and len(parts) == 1
                    found.needs.append(
                        Need.of(condition, guards, coefficient, source, form.sharp, alone, model)
                    )
                found.terms.append(
                    Term(guards, times(kernels.shifted_gammas(coefficient * form.value), sp.S.One))
                )
        failing = [need for need in found.needs if need.condition.is_nonpositive]
        if failing and not any(need.is_decisive(failing) for need in failing):
            return None  # The divergences may cancel, as in (1 - exp(-x))/x.
        return found


@dataclass(frozen=True)
class _Origin:
    """Where a kernel came from. Different pieces of one term are disjoint."""

    symbol: sp.Symbol
    term: object
    piece: object
    alone: bool


def _in_use(term: Term, variables: Sequence[Variable]) -> list[Variable]:
    found: list[Variable] = []
    for variable in variables:
        if term.has(*variable.symbols) or any(child.depends_on(variable) for child in found):
            found.append(variable)
    return found


def _ease(term: Term) -> Callable[[Variable], tuple[bool, int]]:
    """Variables in few guards go first, and those with finitely many values last."""
    return lambda each: (atoms_of(each) is not None, sum(sign.expr.has(each.symbol) for sign in term.guards))


def atoms_of(variable: Variable) -> list[tuple[sp.Tuple, sp.Expr]] | None:
    """The values and their probabilities, if they are few."""
    if variable.kind == "finite":
        return list(variable.law.parameters)
    if variable.kind != "integer":
        return None
    low, high = variable.support
    if not (high - low).is_Integer or high - low >= _MOST_ENUMERATED:
        return None
    return [(sp.Tuple(low + step), variable.density(low + step)) for step in range(high - low + 1)]


def _family(kernel: sp.Expr, x: sp.Symbol) -> sp.Expr:
    """Kernels that differ by a constant power of x cannot cancel at 0 or at infinity."""
    return kernel / x ** powers_of(kernel).get(x, sp.S.Zero).as_coeff_Add()[0]


def _real_part(value: sp.Expr) -> sp.Expr:
    """The value without I, if SymPy finds that its imaginary part vanishes."""
    real, imaginary = sp.expand_complex(value).as_real_imag()
    return real if sp.expand(imaginary) == 0 and not real.has(sp.re, sp.im, sp.arg) else value
