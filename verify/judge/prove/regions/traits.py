"""Where each function is real, defined, continuous and smooth."""

from collections.abc import Callable, Collection

import sympy as sp

from derivata.verify.judge.prove.regions.facts import Facts
from derivata.verify.judge.prove.terms.calls import BINDERS, F, Term, body_at, head, symbols_of
from derivata.verify.judge.prove.terms.conditions import Nonnegative, Positive, negation

Test = Callable[..., bool]

_ENTIRE = {"exp", "sin", "cos", "sinh", "cosh", "sinc", "erf", "erfc", "erfi", "Si", "Shi", "rgamma"}
_ENTIRE |= {"fresnels", "fresnelc", "airyai", "airybi", "airyaiprime", "airybiprime", "regularised_0f1"}
_ENTIRE |= {"fibonacci", "lucas"}
_MEROMORPHIC = {"tanh", "gamma", "digamma"}
_POLYNOMIALS = ("legendre", "hermite", "assoc_laguerre", "gegenbauer", "jacobi", "bernoulli")
STEPS = {"sign", "floor", "If", "arg"}
KINKS = {"Abs", "Max"}
_TOTAL = {"Abs", "re", "im", "conjugate", "sign", "floor", "asin", "acos", "asinh", "acosh"}


def _within_unit(at: Facts, z: Term) -> bool:
    return at.off_cut(1 - z) and at.off_cut(1 + z)


def _bessel(at: Facts, order: Term, z: Term) -> bool:
    return at.integer(order) or at.off_cut(z)


def _hypergeometric(at: Facts, upper: Term, lower: Term, z: Term) -> bool:
    if not all(map(at.regular, lower.args)):
        return False
    return len(upper.args) <= len(lower.args) or (
        len(upper.args) == len(lower.args) + 1 and at.off_cut(1 - z)
    )


def _polynomial(at: Facts, degree: Term, *rest: Term) -> bool:
    return at.integer(degree) and at.nonnegative(degree)


# Where a function is holomorphic, and so has a value, and is real if its arguments are.
_HOLOMORPHIC: dict[str, Test] = {
    **dict.fromkeys(_ENTIRE, lambda at, *args: True),
    **dict.fromkeys(("log", "loggamma", "Ei", "Ci", "Chi"), lambda at, z: at.off_cut(z)),
    **dict.fromkeys(("asin", "acos", "atanh", "erfinv"), _within_unit),
    **dict.fromkeys(("atan", "asinh"), lambda at, z: at.real(z) or _within_unit(at, sp.I * z)),
    **dict.fromkeys(("gamma", "digamma"), lambda at, z: at.regular(z)),
    **dict.fromkeys(("besselj", "besseli"), _bessel),
    **dict.fromkeys(("bessely", "besselk", "uppergamma", "expint"), lambda at, order, z: at.off_cut(z)),
    **dict.fromkeys(("elliptic_k", "elliptic_e"), lambda at, m: at.off_cut(1 - m)),
    **dict.fromkeys(("chebyshevt", "chebyshevu"), lambda at, n, x: at.integer(n)),
    **dict.fromkeys(_POLYNOMIALS, _polynomial),
    "power": lambda at, b, e: at.off_cut(b) or (at.integer(e) and (at.nonnegative(e) or at.nonzero(b))),
    **dict.fromkeys(("elliptic_f", "incomplete_e"), lambda at, x, m: at.real(x) and at.off_cut(1 - m)),
    "tanh": lambda at, z: at.real(z),
    "acot": lambda at, z: at.real(z) and at.nonzero(z),
    "acoth": lambda at, z: at.positive(z**2 - 1),
    "acosh": lambda at, z: at.off_cut(z - 1),
    "atan2": lambda at, y, x: at.real(x) and at.real(y) and at.off_cut(x + sp.I * y),
    "li": lambda at, z: at.off_cut(z - 1),
    "LambertW": lambda at, z, k: k == 0 and at.off_cut(z + F.exp(-1)),
    "lowergamma": lambda at, s, z: at.regular(s) and at.off_cut(z),
    "beta": lambda at, a, b: at.regular(a) and at.regular(b),
    "binomial": lambda at, n, k: at.integer(k) or at.regular(n + 1),
    "RisingFactorial": lambda at, x, k: _polynomial(at, k) or (at.regular(x) and at.regular(x + k)),
    "polygamma": lambda at, m, z: _polynomial(at, m) and at.regular(z),
    "harmonic": lambda at, n, m: at.right_half(n + 1) and (m == 1 or at.nonzero(m - 1)),
    "zeta": lambda at, s, a: at.nonzero(s - 1) and at.off_cut(a),
    "dirichlet_eta": lambda at, s: True,
    "polylog": lambda at, s, z: at.off_cut(1 - z),
    "betainc": lambda at, a, b, low, x: low == 0 and at.right_half(a) and at.off_cut(x) and at.off_cut(1 - x),
    "hyper": _hypergeometric,
}

# Ends of real domains, where a function of real arguments is still real and continuous.
_UP_TO_ENDS: dict[str, Test] = {
    "power": lambda at, b, e: at.nonnegative(b) and at.positive(e),
    "asin": lambda at, x: at.nonnegative(1 - x**2),
    "acos": lambda at, x: at.nonnegative(1 - x**2),
    "acosh": lambda at, x: at.nonnegative(x - 1),
    "polylog": lambda at, s, x: at.nonnegative(1 - x) and at.positive(s - 1),
    "elliptic_e": lambda at, m: at.nonnegative(1 - m),
    "lowergamma": lambda at, s, x: at.positive(s) and at.nonnegative(x),
    "uppergamma": lambda at, s, x: at.positive(s) and at.nonnegative(x),
    "betainc": lambda at, a, b, low, x: (
        low == 0 and at.positive(a) and at.positive(b) and at.nonnegative(x - x**2)
    ),
    "Max": lambda at, a, b: True,
}

# Real wherever they have values, if their arguments are real.
_REAL = {*_ENTIRE, *_MEROMORPHIC, "sign", "floor", "Max", "atan2", "acot", "Ei", "binomial", "beta"}
_REAL |= {"RisingFactorial", "gcd", "lcm", "totient", "erfinv", "erfcinv", "factorial2", "catalan"}


def is_holomorphic(call: Term, at: Facts) -> bool:
    test = _HOLOMORPHIC.get(head(call))
    return test is not None and test(at, *call.args)


def _is_up_to_ends(call: Term, at: Facts) -> bool:
    test = _UP_TO_ENDS.get(head(call))
    return test is not None and all(map(at.real, call.args)) and test(at, *call.args)


def is_real_call(call: Term, at: Facts) -> bool:
    name = head(call)
    if name in ("Abs", "re", "im", "arg"):
        return True
    if name == "If":
        test, first, second = call.args
        return at.assuming(test).real(first) and at.assuming(negation(test)).real(second)
    if name in ("Sum", "Product", "Integral"):
        return all(end.is_infinite or at.real(end) for end in call.args[2:]) and _throughout(
            call, at, lambda body, variable, inside: inside.real(body)
        )
    if name in BINDERS or not all(map(at.real, call.args)):
        return name == "undefined"
    if name == "power":
        return at.integer(call.args[1]) or at.nonnegative(call.args[0])
    if name in ("log", "zeta"):
        return at.nonnegative(call.args[-1])
    return name in (*_REAL, "List", "undefined") or is_holomorphic(call, at) or _is_up_to_ends(call, at)


def ranges(binder: Term, at: Facts) -> list[tuple[sp.Symbol, Facts]]:
    """Regions that between them hold every value of the bound variable; none if its range is not real."""
    low, high = binder.args[2:]
    discrete = head(binder) != "Integral"
    if not all(end.is_infinite or (at.integer if discrete else at.real)(end) for end in (low, high)):
        return []
    variable, line = at.with_variable("integer" if discrete else "real")

    def between(start: Term, stop: Term) -> Facts:
        gaps = [variable - start] * (not start.is_infinite) + [stop - variable] * (not stop.is_infinite)
        return line.assuming(*map(Nonnegative, gaps))

    if low == -sp.oo or high == sp.oo:
        return [(variable, between(low, high))]
    if low.is_infinite or high.is_infinite:
        return []
    if at.nonnegative(high - low + int(discrete)):
        return [(variable, between(low, high))]
    return [(variable, between(low, high)), (variable, between(high + int(discrete), low - int(discrete)))]


def _throughout(binder: Term, at: Facts, test: Callable[[Term, sp.Symbol, Facts], bool]) -> bool:
    found = ranges(binder, at)
    return bool(found) and all(test(body_at(binder, x), x, inside) for x, inside in found)


def is_defined(term: Term, at: Facts) -> bool:
    """Whether the term has a value at every point of the region."""
    name, args = head(term), term.args
    if name == "If":
        test, first, second = args
        if not (is_defined(test, at) and is_defined(first, at.assuming(test))):
            return False
        return is_defined(second, at.assuming(negation(test)))
    if name in BINDERS:
        return _is_proper(term, at, lambda body, x, inside: _is_integrable(name, body, x, inside))
    if not all(is_defined(arg, at) for arg in args):
        return False
    if term.is_Pow:
        return term.exp > 0 or at.nonzero(term.base)
    if name in ("Positive", "Nonnegative"):
        return at.real(args[0])
    if name == "power":
        base, exponent = args
        return at.nonzero(base) or at.nonnegative(exponent) or at.right_half(exponent)
    if name in ("log", "arg"):
        return at.nonzero(args[0])
    if name in ("", "List", "All", "Any", "Zero", "Nonzero", *_TOTAL):
        return True
    return is_holomorphic(term, at) or _is_up_to_ends(term, at)


def _is_integrable(name: str, body: Term, x: sp.Symbol, inside: Facts) -> bool:
    return is_continuous(body, {x}, inside) if name == "Integral" else is_defined(body, inside)


def _is_proper(binder: Term, at: Facts, test: Callable[[Term, sp.Symbol, Facts], bool]) -> bool:
    """Whether the range is finite and the body passes the test on all of it."""
    ends = binder.args[2:]
    if head(binder) == "Derivative" or any(end.is_infinite or not is_defined(end, at) for end in ends):
        return False
    if head(binder) == "Product" and not at.nonnegative(ends[1] - ends[0] + 1):
        return False
    if head(binder) == "Integral" and not all(map(at.real, ends)):
        x, plane = at.with_variable("complex")
        return is_smooth(body_at(binder, x), {x}, plane) and test(body_at(binder, x), x, plane)
    return _throughout(binder, at, test)


def is_smooth(term: Term, symbols: Collection[sp.Symbol], at: Facts) -> bool:
    """Whether the term has a value and is analytic in the symbols, at every point of the region."""
    return _is_steady(term, symbols, at, kinks=False)


def is_continuous(term: Term, symbols: Collection[sp.Symbol], at: Facts) -> bool:
    """Whether the term has a value and is continuous in the symbols, on the region."""
    return _is_steady(term, symbols, at, kinks=True)


def _is_steady(term: Term, symbols: Collection[sp.Symbol], at: Facts, kinks: bool) -> bool:
    name = head(term)
    if symbols_of(term).isdisjoint(symbols):
        return is_defined(term, at)
    if name in BINDERS:
        ends = term.args[2:]
        moves = any(not symbols_of(end).isdisjoint(symbols) for end in ends)
        if moves and (name != "Integral" or not all(_is_steady(end, symbols, at, kinks) for end in ends)):
            return False
        return _is_proper(
            term,
            at,
            lambda body, x, inside: _is_steady(body, {*symbols, *[x] * (name == "Integral")}, inside, kinks),
        )
    if not all(_is_steady(arg, symbols, at, kinks) for arg in term.args):
        return False
    if term.is_Pow:
        return term.exp > 0 or at.nonzero(term.base)
    if name in ("", "List") or (kinks and (name == "Abs" or _is_up_to_ends(term, at))):
        return True
    if name == "Abs":
        return at.real(term.args[0]) and at.nonzero(term.args[0])
    return not _varies_in_a_count(term, symbols, at) and is_holomorphic(term, at)


def _varies_in_a_count(call: Term, symbols: Collection[sp.Symbol], at: Facts) -> bool:
    """Whether an argument varies that the tests above may take for an integer."""
    return any(at.integer(arg) and not symbols_of(arg).isdisjoint(symbols) for arg in call.args)


def discontinuities(term: Term, at: Facts) -> set[sp.Symbol]:
    """The symbols outside which the term is continuous, and defined nearby, wherever it has a value."""
    name, args = head(term), term.args
    if name in ("Sum", "Product") and not any(end.is_infinite for end in args[2:]):
        found = ranges(term, at)
        bodies = [discontinuities(body_at(term, x), inside) for x, inside in found]
        return set(symbols_of(F.List(*args[2:]))).union(*bodies) if found else set(symbols_of(term))
    if name in BINDERS or name == "If":
        return set(symbols_of(term))
    inner = set().union(*(discontinuities(arg, at) for arg in args))
    if name in ("", "List", "re", "im", "conjugate", "Abs", "Max", *_ENTIRE, *_MEROMORPHIC):
        return inner
    if all(at.kinds.get(symbol) == "integer" for symbol in symbols_of(term) - inner):
        return inner
    if name == "hyper" and _is_terminating_or_entire(term, at):
        # A lower parameter at a pole makes the value depend on which upper one ends the series.
        return inner if all(map(at.regular, args[1].args)) else inner | symbols_of(F.List(*args[:2]))
    if name == "binomial":
        return inner | (set() if at.regular(args[0] + 1) else symbols_of(args[1]))
    if name == "RisingFactorial":
        return inner | (set() if at.regular(args[0]) else symbols_of(args[1]))
    if name in ("zeta", "polygamma") and (name == "polygamma" or args[1] == 1 or at.off_cut(args[1])):
        return inner | (symbols_of(args[0]) if name == "polygamma" else set())
    if name in ("log", "power") and at.real(args[0]):
        return inner | (set() if name == "log" or at.nonzero(args[0]) else symbols_of(args[1]))
    if name == "power" and at.integer(args[1]):
        return inner
    return inner if is_holomorphic(term, at) else set(symbols_of(term))


def _is_terminating_or_entire(call: Term, at: Facts) -> bool:
    """Whether a hypergeometric function is entire in its argument."""
    upper, lower = call.args[0].args, call.args[1].args
    return len(upper) <= len(lower) or any(at.integer(a) and at.holds(Positive(1 - a)) for a in upper)
