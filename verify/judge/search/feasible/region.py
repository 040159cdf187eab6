"""The part of a domain that satisfies a statement's hypotheses."""

import random
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations, islice, product

import sympy as sp

from derivata.derivations.domain import REAL, Domains
from derivata.verify.judge.enclose.landmarks import minus
from derivata.verify.judge.prove.rebuilding import rebuild
from derivata.verify.judge.search.feasible.equations import Gaps, choose_unknowns, explicit, solutions
from derivata.verify.judge.search.feasible.sliding import gaps_in, slide
from derivata.verify.judge.search.feasible.solver import solver_point
from derivata.verify.judge.search.hypotheses import gap_of, satisfies
from derivata.verify.judge.search.points import Point, contains
from derivata.verify.judge.search.points.axis import rounded
from derivata.verify.judge.work import SECOND, guarded, spend

_NOT_HOLOMORPHIC = (sp.re, sp.im, sp.Abs, sp.arg, sp.conjugate)
_MOST_BRANCHES = 16
_MOST_SOLUTIONS = 12
_FEW_ANCHORS = 4
_MISSES_BEFORE_SOLVER = 8
_OFFSETS = [sp.Rational(way, 10**power) for power in (3, 9) for way in (1, -1)]


class Region:
    """Turns proposed points into points that certainly satisfy the hypotheses.

    It works in real coordinates for each complex symbol whose parts, size or argument are constrained.
    """

    def __init__(self, domains: Domains, hypotheses: Sequence[sp.Basic], seed: int = 0) -> None:
        self.hypotheses = tuple(hypotheses)
        self._generator = random.Random(seed)
        self._parts = {
            z: (sp.Dummy(f"re {z}", real=True), sp.Dummy(f"im {z}", real=True))
            for z, domain in domains.items()
            if domain.kind == "complex" and any(_needs_parts(each, z) for each in hypotheses)
        }
        self._domains = {x: domain for x, domain in domains.items() if x not in self._parts}
        self._domains |= {part: REAL for parts in self._parts.values() for part in parts}
        conditions = [part for each in hypotheses for part in _conjuncts(self._in_parts(each))]
        self._branches = _branches(sp.And, conditions)
        self._inequalities = [each for each in conditions if () in _equations(each)]
        self._conditions = conditions
        self._anchors: list[Point] = []
        self._misses = 0

    @property
    def has_equations(self) -> bool:
        return () not in self._branches

    def points_near(self, point: Point) -> list[Point]:
        """The point itself if it will do, or else some that share what they can of it."""
        if not self.hypotheses:
            return [point]
        start = self._split(point)
        found = [start] if satisfies(self.hypotheses, point) else self._borrowed(start) or self._mended(start)
        self._misses += not found
        if self._misses == _MISSES_BEFORE_SOLVER and not (found or self._anchors):
            guess = solver_point(self._conditions, self._domains)
            found = self._mended(start | guess) if guess else []
        if not found and self._anchors:
            found = self._towards(self._generator.choice(self._anchors), start)
        self._anchors += found[: 20 - len(self._anchors)]
        return [self._joined(each) for each in found]

    def restored(self, point: Point) -> Point | None:
        """A point just off the equations, moved back onto them. No inequality is mended."""
        if satisfies(self.hypotheses, point):
            return point
        start = self._split(point)
        found = [each for gaps in self._branches if gaps for each in self._solved(gaps, start, easy=True)]
        near = (each for each in found if all(abs(complex(each[x] - start[x])) < 1e-4 for x in start))
        return next(map(self._joined, near), None)

    def boundary_points(self) -> Iterator[Point]:
        """Points on and just inside each face of the region, and where two faces meet."""
        faces = gaps_in(self._inequalities)[:12]
        groups = [*((face,) for face in faces), *islice(combinations(faces, 2), 10)]
        for turn, offset, group in product(range(4), [sp.S.Zero, *_OFFSETS], groups if self._anchors else ()):
            gaps = self._generator.choice(self._branches) + tuple(minus(face, offset) for face in group)
            found = self._solved(gaps, self._anchors[turn % len(self._anchors)], easy=turn == 0)
            yield from map(self._joined, found[:2])

    @cached_property
    def formulas(self) -> list[tuple[sp.Symbol, sp.Expr]] | None:
        """Dependent symbols in terms of the others, for searches that move continuously. None if unknown."""
        if not self.has_equations:
            return []
        return None if self._parts else explicit(self._branches[0], self._domains)

    def _borrowed(self, point: Point) -> list[Point]:
        """More often than not, take the symbols of the broken conditions from a known point."""
        if self.has_equations or len(self._anchors) < _FEW_ANCHORS or self._generator.random() < 0.25:
            return []
        broken = sp.Tuple(*(each for each in self._conditions if not satisfies([each], point))).free_symbols
        if len(broken) == len(point):
            return []
        anchor = self._generator.choice(self._anchors)
        return self._solved((), point | {x: anchor[x] for x in point if x in broken}, easy=True)

    def _mended(self, point: Point) -> list[Point]:
        for attempt in range(3):
            gaps = self._generator.choice(self._branches)
            if attempt or not gaps:
                point = slide(point, self._inequalities, self._domains, self._generator)
            if found := self._solved(gaps, point, easy=self._generator.random() < 0.5):
                return found
        return []

    def _towards(self, anchor: Point, point: Point) -> list[Point]:
        """Step from a known point towards the proposed one, by less and less."""
        for share in (sp.S.Half, sp.Rational(1, 10), sp.Rational(1, 1000), sp.Rational(1, 10**8)):
            between = {x: self._between(x, anchor[x], point[x], share) for x in anchor}
            if found := self._solved(self._generator.choice(self._branches), between, easy=True):
                return found
        return []

    def _between(self, x: sp.Symbol, start: sp.Expr, end: sp.Expr, share: sp.Rational) -> sp.Expr:
        spend(100)
        if not (start.is_Rational and end.is_Rational):
            return start
        step = rounded((end - start) * share, 1)
        value = start + (int(step) if self._domains[x].kind == "integer" else step)
        return value if contains(self._domains[x], value) else start

    def _solved(self, gaps: Gaps, point: Point, easy: bool) -> list[Point]:
        unknowns = choose_unknowns(gaps, self._domains, self._generator, easy)
        found = islice(solutions(gaps, unknowns, point, self._domains), _MOST_SOLUTIONS)
        return [each for each in found if satisfies(self.hypotheses, self._joined(each))]

    def _in_parts(self, condition: sp.Basic) -> sp.Basic:
        if not condition.free_symbols & self._parts.keys():
            return condition
        values = {z: re + sp.I * im for z, (re, im) in self._parts.items()}
        found = guarded(SECOND // 4, _split_condition, condition, values)
        return sp.true if found is None else found

    def _split(self, point: Point) -> Point:
        split = {x: value for x, value in point.items() if x not in self._parts}
        for z, parts in self._parts.items():
            split |= zip(parts, point[z].as_real_imag(), strict=True)
        return split

    def _joined(self, point: Point) -> Point:
        parts = {part for pair in self._parts.values() for part in pair}
        whole = {z: point[re] + sp.I * point[im] for z, (re, im) in self._parts.items()}
        return {x: value for x, value in point.items() if x not in parts} | whole


def _needs_parts(condition: sp.Basic, z: sp.Symbol) -> bool:
    orders = (each for each in condition.atoms(sp.Rel) if each.rel_op not in ("==", "!="))
    return any(part.has(z) for part in (*condition.atoms(*_NOT_HOLOMORPHIC), *orders))


def _split_condition(condition: sp.Basic, values: Point) -> sp.Basic:
    if not isinstance(condition, sp.Rel):
        return condition.func(*(_split_condition(part, values) for part in condition.args))
    re, im = rebuild(gap_of(condition), values).as_real_imag()
    if condition.rel_op == "!=":
        return sp.Or(sp.Ne(re, 0), sp.Ne(im, 0))
    return sp.And(condition.func(re, 0), sp.Eq(im, 0))


def _conjuncts(condition: sp.Basic) -> Iterator[sp.Basic]:
    if isinstance(condition, sp.And):
        yield from (part for each in condition.args for part in _conjuncts(each))
    else:
        yield condition


def _equations(condition: sp.Basic, negated: bool = False) -> list[Gaps]:
    """The equations of each alternative that a condition leaves open."""
    if isinstance(condition, sp.Not):
        return _equations(condition.args[0], not negated)
    if isinstance(condition, sp.And | sp.Or):
        return _branches(
            sp.And if isinstance(condition, sp.And) != negated else sp.Or, condition.args, negated
        )
    return [(gap_of(condition),) if isinstance(condition, sp.Ne if negated else sp.Eq) else ()]


def _branches(kind: type, conditions: Iterable[sp.Basic], negated: bool = False) -> list[Gaps]:
    own = [_equations(each, negated) for each in conditions]
    if kind is sp.Or:
        return list(dict.fromkeys(gaps for options in own for gaps in options))
    chosen = islice(product(*own), _MOST_BRANCHES)
    return [tuple(dict.fromkeys(gap for gaps in choice for gap in gaps)) for choice in chosen]
