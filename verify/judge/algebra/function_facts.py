"""The inequalities that define classes of functions, at the points where a goal looks at them.

They are those for pairs of points, which for smooth convex functions say all that there is to say.
"""

from collections.abc import Iterator
from itertools import combinations, permutations

import sympy as sp

from derivata.derivations.domain import REAL, Domain
from derivata.verify.judge.algebra.invariants import norm, squared_norm
from derivata.verify.judge.algebra.norm_facts import inner, vectors
from derivata.verify.judge.algebra.normal_form import unconditional
from derivata.verify.judge.algebra.ring import Ring
from derivata.verify.judge.algebra.scalars import is_real
from derivata.verify.judge.algebra.smoothness import Jet
from derivata.verify.judge.algebra.words import Polynomial
from derivata.verify.judge.trees import entry_domain, free_names, names, parts
from derivata.verify.language import operators as op
from derivata.verify.language.sorts import FunctionSort, MatrixSort

_MOST_POINTS = 5


class Function:
    """A real function of one real number, or of a matrix that has no structure."""

    def __init__(self, ring: Ring, name: sp.Symbol) -> None:
        self.ring, self.name = ring, name
        self.sort: FunctionSort = ring.goal.sorts[name]
        argument, properties = self.sort.arguments[0], self.sort.properties
        self.size = (argument.rows, argument.columns) if isinstance(argument, MatrixSort) else ()
        self.is_everywhere = argument == (MatrixSort(*self.size) if self.size else REAL)
        self.lipschitz, self.smooth, strong = (
            None if each is None else ring.scalar(each)
            for each in (self.sort.lipschitz, self.sort.smooth, self.sort.strongly_convex)
        )
        # Bounds on the eigenvalues of the Hessian.
        self.lower = [
            each for each in (strong, sp.S.Zero if "convex" in properties else None) if each is not None
        ]
        self.upper = [
            each for each in (self.smooth, sp.S.Zero if "concave" in properties else None) if each is not None
        ]
        self.lower += [-self.smooth] if self.smooth is not None and not self.lower else []

    def value(self, point: Polynomial) -> sp.Expr:
        return self.ring.scalar(op.Apply(self.name, self._argument(point)))

    def gradient(self, point: Polynomial) -> Polynomial:
        return self.ring.matrix(Jet(self.name, sp.Tuple(0), sp.Tuple(*self.size), self._argument(point)))

    def _argument(self, point: Polynomial) -> sp.Expr:
        return self.ring.source(point if self.size else point.number)

    def above_tangent(self, at: Polynomial, point: Polynomial) -> sp.Expr:
        return self.value(point) - self.value(at) - inner(self.ring, self.gradient(at), point - at)


def functions_of(ring: Ring) -> Iterator[Function]:
    for name, sort in ring.goal.sorts.items():
        if isinstance(sort, FunctionSort) and len(sort.arguments) == 1 and isinstance(sort.values, Domain):
            argument = sort.arguments[0]
            plain = not getattr(argument, "structure", None) and entry_domain(argument).kind == "real"
            if plain and sort.values.kind == "real":
                yield Function(ring, name)


def _calls(ring: Ring, function: Function, atoms: list[sp.Symbol]) -> list[sp.Basic]:
    """Its values and derivatives in the atoms, but for those at a bound variable."""
    found = [
        x
        for x in parts(*map(ring.sources.get, atoms))
        if isinstance(x, op.Apply | Jet) and x.args[0] == function.name
    ]
    return [
        call
        for call in found
        if not any(
            x.is_Dummy and x not in ring.goal.domains and x not in ring.goal.sorts for x in free_names(call)
        )
    ]


def points(ring: Ring, function: Function, atoms: list[sp.Symbol]) -> list[Polynomial]:
    """Where the function has a domain, the goal itself must look at the point, which is then inside it."""
    found = dict.fromkeys(call.args[-1] for call in _calls(ring, function, atoms))
    if not function.is_everywhere:
        written = [
            x.args[-1]
            for x in unconditional(*ring.goal.given)
            if isinstance(x, op.Apply) and x.args[0] == function.name
        ]
        inside = {ring.source(ring.form(x)) for x in written if not any(y.is_Dummy for y in names(x))}
        found = dict.fromkeys(x for x in found if x in inside)
    return [point for point in map(ring.matrix, found) if point.is_real][:_MOST_POINTS]


def tangents(ring: Ring, atoms: list[sp.Symbol]) -> Iterator[sp.Expr]:
    """Expressions that are not negative, each linear in the inner products."""
    for f in functions_of(ring):
        places = points(ring, f, atoms)
        yield from (constant for constant in (f.lipschitz, f.smooth) if constant is not None)
        yield from (high - low for high in f.upper for low in f.lower)
        for at, point in permutations(places, 2):
            distance = squared_norm(ring, point - at)
            yield from (f.above_tangent(at, point) - low * distance / 2 for low in f.lower)
            yield from (high * distance / 2 - f.above_tangent(at, point) for high in f.upper)
        ways = [
            way
            for name, way in (("increasing", 1), ("decreasing", -1))
            if name in f.sort.properties and not f.size
        ]
        for one, other in combinations(places, 2):
            rise = f.value(one) - f.value(other)
            yield from (way * rise * (one - other).number for way in ways)
            if f.lipschitz is not None:
                bound = f.lipschitz * norm(ring, one - other, op.Norm, sp.S(2))
                yield from (bound - rise, bound + rise)
            elif ways:
                yield from (way * rise * sp.sign((one - other).number) - sp.Abs(rise) for way in ways)
        for point in places:
            yield from (way * f.gradient(point).number for way in ways)
            if f.lipschitz is not None:
                yield f.lipschitz**2 - squared_norm(ring, f.gradient(point))
        yield from _curvatures(ring, f, atoms)
        yield from _averages(ring, f, atoms)


def _curvatures(ring: Ring, f: Function, atoms: list[sp.Symbol]) -> Iterator[sp.Expr]:
    for call in _calls(ring, f, atoms):
        if isinstance(call, Jet) and len(call.args[1]) == 2:
            hessian = ring.matrix(call)
            directions = (
                [x for x in vectors(ring, atoms) if (x.rows, x.columns) == (hessian.rows, 1)]
                if f.size
                else [Polynomial.identity(sp.S.One)]
            )
            for x in directions:
                yield from (inner(ring, x, x, hessian) - low * squared_norm(ring, x) for low in f.lower)
                yield from (high * squared_norm(ring, x) - inner(ring, x, x, hessian) for high in f.upper)


def _averages(ring: Ring, f: Function, atoms: list[sp.Symbol]) -> Iterator[sp.Expr]:
    """The integrals of the tangent at the midpoint and of the chord: the Hermite-Hadamard inequalities."""
    integrals = {sp.S.Zero: sp.S.Zero}
    for atom in atoms if f.is_everywhere else ():
        source = ring.sources[atom]
        if isinstance(source, sp.Integral) and source.args[0] == op.Apply(f.name, source.args[1][0]):
            _, low, high = source.args[1]
            if low == 0 and not high.is_infinite and is_real(ring.scalar(high)):
                integrals[ring.scalar(high)] = atom
    for a, b in list(combinations(integrals, 2))[::-1][:3]:
        at_a, at_b, middle = (f.value(Polynomial.identity(sp.S.One).times(x)) for x in (a, b, (a + b) / 2))
        area, width = (integrals[b] - integrals[a]) * (b - a), (b - a) ** 2
        for way, bounds in ((1, f.lower), (-1, f.upper)):
            yield from (way * (area - width * middle - bound * width**2 / 24) for bound in bounds)
            yield from (way * (width * (at_a + at_b) / 2 - area - bound * width**2 / 12) for bound in bounds)


def interpolation(ring: Ring, atoms: list[sp.Symbol]) -> Iterator[sp.Expr]:
    """What bounds on the curvature say of the gradients at two points."""
    for f in functions_of(ring):
        for at, point in permutations(points(ring, f, atoms), 2) if f.lower and f.upper else ():
            step, turn = point - at, f.gradient(point) - f.gradient(at)
            if f.smooth is not None:
                yield f.smooth**2 * squared_norm(ring, step) - squared_norm(ring, turn)
            if f.is_everywhere:
                low, high = f.lower[0], f.upper[-1]
                excess = f.above_tangent(at, point) - low * squared_norm(ring, step) / 2
                yield (high - low) * excess - squared_norm(ring, turn - step.times(low)) / 2
