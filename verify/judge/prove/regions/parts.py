"""Real and imaginary parts. Those that have no formula are left as calls of `re` and `im`."""

from functools import reduce

import sympy as sp

from derivata.verify.judge.prove.regions.facts import Facts
from derivata.verify.judge.prove.regions.traits import is_real_call
from derivata.verify.judge.prove.terms.calls import ONE, ZERO, Call, F, Term, head, power, sqrt
from derivata.verify.judge.prove.terms.rational import cancelled
from derivata.verify.judge.work import spend

Parts = tuple[Term, Term]
_HIGHEST_POWER = 12


def is_plainly_real(term: Term, at: Facts) -> bool:
    """Whether every atom of the term is real."""
    if term.is_Symbol:
        return at.kinds.get(term, "complex") != "complex"
    if isinstance(term, Call):
        return at.real(term)
    return term is not sp.I and all(is_plainly_real(arg, at) for arg in term.args)


def parts_of(term: Term, at: Facts) -> Parts:
    if is_real_call(term, at) if isinstance(term, Call) else is_plainly_real(term, at):
        return term, ZERO
    spend(300)
    if term is sp.I:
        return ZERO, ONE
    if term.is_Add:
        res, ims = zip(*map(at.parts, term.args), strict=True)
        return sp.Add(*res), sp.Add(*ims)
    if term.is_Mul:
        return _tidy(reduce(_times, map(at.parts, term.args)))
    if term.is_Pow and abs(term.exp) <= _HIGHEST_POWER:
        x, y = at.parts(term.base)
        if term.exp < 0:
            x, y = (part * power(x**2 + y**2, -1) for part in (x, -y))
        return _tidy(reduce(_times, [(x, y)] * abs(int(term.exp))))
    return _of_call(term, at) or (F.re(term), F.im(term))


def _times(one: Parts, other: Parts) -> Parts:
    return one[0] * other[0] - one[1] * other[1], one[0] * other[1] + one[1] * other[0]


def _tidy(parts: Parts) -> Parts:
    return cancelled(parts[0]), cancelled(parts[1])


def _of_call(call: Term, at: Facts) -> Parts | None:
    name = head(call)
    if name == "power":
        base, exponent = call.args
        if exponent == sp.S.Half and at.nonnegative(-base):
            return ZERO, sqrt(-base)
        if not at.positive(base):
            return None
        x, y = at.parts(exponent)
        return power(base, x) * F.cos(y * F.log(base)), power(base, x) * F.sin(y * F.log(base))
    if name not in ("conjugate", "exp", "sin", "cos", "sinh", "cosh", "log"):
        return None
    (z,) = call.args
    x, y = at.parts(z)
    return {
        "conjugate": lambda: (x, -y),
        "exp": lambda: ((F.exp(x) if x != 0 else 1) * F.cos(y), (F.exp(x) if x != 0 else 1) * F.sin(y)),
        "sin": lambda: (F.sin(x) * F.cosh(y), F.cos(x) * F.sinh(y)),
        "cos": lambda: (F.cos(x) * F.cosh(y), -F.sin(x) * F.sinh(y)),
        "sinh": lambda: (F.sinh(x) * F.cos(y), F.cosh(x) * F.sin(y)),
        "cosh": lambda: (F.cosh(x) * F.cos(y), F.sinh(x) * F.sin(y)),
        "log": lambda: (F.log(x**2 + y**2) / 2, F.arg(z)),
    }[name]()
