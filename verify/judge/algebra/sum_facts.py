"""The inequalities of Cauchy and Schwarz and of Jensen, and the bounds of maxima, at a goal's finite sums."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import sympy as sp

from derivata.verify.judge.algebra.function_facts import functions_of, points
from derivata.verify.judge.algebra.ring import Ring
from derivata.verify.judge.algebra.scalars import ask, is_real, terms, tidy
from derivata.verify.judge.trees import make, substitute
from derivata.verify.language import operators as op


@dataclass(frozen=True)
class Family:
    """The sums over one range that is in order, each with its summand at the index `k`."""

    ring: Ring
    k: sp.Symbol
    low: sp.Expr
    high: sp.Expr
    summands: dict[sp.Symbol, sp.Expr]

    def total(self, summand: sp.Expr) -> sp.Expr:
        i = sp.Dummy("i", integer=True)
        body = substitute(self.ring.product_source(summand), {self.k: i})
        return self.ring.scalar(make(sp.Sum, body, sp.Tuple(i, self.low, self.high)))

    def weights(self) -> list[sp.Expr]:
        """The positive factors of the summands that vary with the index, and 1."""
        factors = [
            x.as_base_exp()[0] for summand in self.summands.values() for x in sp.Mul.make_args(summand)
        ]
        return [*dict.fromkeys(x for x in factors if x.is_Symbol and x.is_positive and x != self.k), sp.S.One]


def families(ring: Ring, atoms: list[sp.Symbol]) -> list[Family]:
    found: dict[tuple[sp.Expr, sp.Expr], Family] = {}
    for atom in atoms:
        source = ring.sources[atom]
        if isinstance(source, sp.Sum) and len(source.args) == 2 and atom.is_real:
            index, low, high = source.args[1]
            if high is not sp.oo and (high - low + 1).is_nonnegative:
                if (low, high) not in found:
                    k = sp.Dummy("k", integer=True, **({"positive": True} if low.is_positive else {}))
                    found[low, high] = Family(ring, k, low, high, {})
                    ring.bound.add(k)
                family = found[low, high]
                family.summands[atom] = ring.scalar(substitute(source.args[0], {index: family.k}))
    return list(found.values())


def cauchy_schwarz(family: Family) -> Iterator[sp.Expr]:
    sums = {summand: atom for atom, summand in family.summands.items()}
    sums |= {weight: total for weight in family.weights() if not (total := family.total(weight)).is_Dummy}
    for one, other in combinations(sums, 2):
        if one.is_nonnegative and other.is_nonnegative:
            yield from (sums[one] * sums[other] - sums[root] ** 2 for root in sums if root**2 == one * other)
    for one, summand in family.summands.items():
        for other, size in family.summands.items():
            if one != other and sp.Abs(summand) == size:
                yield from (other - one, other + one)


def jensen(family: Family, gap: sp.Expr, atoms: list[sp.Symbol]) -> Iterator[sp.Expr]:
    """For the logarithm, and by tangents for the functions whose curvature is bounded."""
    ring = family.ring
    slopes = {atom: tidy(gap.diff(atom)) for atom in family.summands}
    linear = {atom: c for atom, c in slopes.items() if c != 0 and not c.has(*family.summands) and is_real(c)}
    logarithmic = [atom for atom in linear if family.summands[atom].has(sp.log)]
    for weight in family.weights() if (family.high - family.low).is_nonnegative else ():
        # For positive weights w of total W, and any real h: sum(w*h) <= W*log(sum(w*exp(h))/W).
        mass = family.total(weight)
        outer = [tidy(gap).coeff(call) for call in gap.atoms(sp.log)] if len(gap.atoms(sp.log)) == 1 else []
        scales = [each for atom in logarithmic for each in (linear[atom], -linear[atom])] + outer
        for scale in dict.fromkeys(each for each in scales if each.is_zero is False):
            for chosen in dict.fromkeys((tuple(logarithmic), tuple(linear))):
                exponent = (
                    sp.Add(*(-linear[atom] * family.summands[atom] for atom in chosen)) / scale / weight
                )
                mean = family.total(weight * sp.Mul(*map(sp.exp, terms(exponent))))
                if (
                    chosen
                    and mean.free_symbols & set(ring.sources) <= set(atoms)
                    and mean.is_positive
                    and mass.is_positive
                ):
                    yield (
                        mass * ask(sp.expand_log, sp.log(mean / mass))
                        + sp.Add(*(linear[a] * a for a in chosen)) / scale
                    )
    for f in functions_of(ring):
        for summand in family.summands.values():
            for value in sp.Mul.make_args(summand):
                call, weight = ring.sources.get(value), summand / value
                if isinstance(call, op.Apply) and call.args[0] == f.name and weight.is_nonnegative:
                    for at in points(ring, f, atoms):
                        excess = family.total(weight * f.above_tangent(at, ring.matrix(call.args[1])))
                        yield from [excess] * any(low.is_nonnegative for low in f.lower)
                        yield from [-excess] * any(high.is_nonpositive for high in f.upper)


def bounds_on_terms(ring: Ring, atoms: list[sp.Symbol]) -> Iterator[sp.Expr]:
    """A maximum, or a sum of terms that are not negative, is at least its term at each declared index."""
    for atom in atoms:
        source = ring.sources[atom]
        is_extreme = isinstance(source, op.IndexedMax | op.IndexedMin)
        if is_extreme or (isinstance(source, sp.Sum) and len(source.args) == 2 and atom.is_nonnegative):
            index, low, high = source.args[1]
            for k in (x for x in list(ring.ranges) if x not in ring.bound and high is not sp.oo):
                if ring.least(k - low).is_nonnegative and ring.least(high - k).is_nonnegative:
                    excess = atom - ring.scalar(substitute(source.args[0], {index: k}))
                    yield -excess if isinstance(source, op.IndexedMin) else excess
