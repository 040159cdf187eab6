"""Read a product as a power of x, a power of its logarithm, one exponential and other factors, for x > 0."""

from dataclasses import dataclass, field

import sympy as sp

from derivata.verify.judge.prove.regions.region import Region
from derivata.verify.judge.prove.terms.calls import ONE, ZERO, F, Term, depends, head, power, whole_powers
from derivata.verify.judge.prove.terms.rational import cancelled, factored, summands


@dataclass
class Product:
    """constant * x**degree * log(x)**logs * exp(exponent) * prod(base**e for base, e in others.items())."""

    constant: Term = ONE
    degree: Term = ZERO
    logs: int = 0
    exponent: Term = ZERO
    others: dict[Term, Term] = field(default_factory=dict)

    def is_monomial(self) -> bool:
        return not (self.logs or self.others) and self.exponent == 0


def read_product(term: Term, x: sp.Symbol, at: Region) -> Product:
    found = Product()

    def include(factor: Term, count: Term) -> None:
        name, args = head(factor), factor.args
        if not depends(factor, x):
            found.constant *= power(factor, count)
        elif factor == x:
            found.degree += count
        elif factor == F.log(x) and count.is_Integer and count > 0:
            found.logs += int(count)
        elif name == "exp" and (count.is_Integer or at.real(args[0])):
            found.exponent += count * args[0]
        elif name == "power" and not depends(args[0], x) and at.positive(args[0]) and count.is_Integer:
            found.exponent += count * args[1] * F.log(args[0])
        elif (
            name == "power"
            and not depends(args[1], x)
            and (count.is_Integer or (args[0] == x and at.real(args[1])))
        ):
            for base, n in whole_powers(args[0]) if _is_positive_monomial(args[0], x, at) else [(args[0], 1)]:
                include(base, n * args[1] * count)
        else:
            found.others[factor] = found.others.get(factor, ZERO) + count

    for factor, count in whole_powers(term):
        include(factor, sp.Integer(count))
    logs = sp.Add(*(part for part in summands(found.exponent) if not depends(part / F.log(x), x)))
    found.exponent, found.degree = found.exponent - logs, found.degree + logs / F.log(x)
    steady = sp.Add(*(part for part in summands(found.exponent) if not depends(part, x)))
    found.constant *= F.exp(steady) if steady != 0 else 1
    found.exponent, found.degree = cancelled(found.exponent - steady), cancelled(found.degree)
    found.others = {base: cancelled(count) for base, count in found.others.items() if cancelled(count) != 0}
    return found


def _is_positive_monomial(term: Term, x: sp.Symbol, at: Region) -> bool:
    return all(
        base == x
        or (head(base) == "power" and base.args[0] == x and at.real(base.args[1]))
        or at.positive(base)
        for base, _ in whole_powers(term)
    )


def monomial(term: Term, x: sp.Symbol, at: Region) -> tuple[Term, Term] | None:
    """a and c, if the term is a * x**c."""
    found = read_product(factored(term), x, at)
    return (found.constant, found.degree) if found.is_monomial() else None


def binomial(term: Term, x: sp.Symbol, at: Region) -> tuple[Term, Term, Term] | None:
    """a, b and c, if the term is a + b * x**c."""
    steady = sp.Add(*(part for part in summands(term) if not depends(part, x)))
    found = monomial(term - steady, x, at)
    return None if found is None else (cancelled(steady), *found)
