"""Every rewriting rule and derivative against the evaluator, on and beside cuts, poles and integers."""

import itertools
import random
from contextlib import suppress

import pytest
import sympy as sp
from flint import acb, ctx

from derivata.derivations.domain import COMPLEX, Domain
from derivata.verify.judge.enclose import NoValue, Undefined
from derivata.verify.judge.evaluation import evaluate
from derivata.verify.judge.prove.preparation import Setting
from derivata.verify.judge.prove.rules.rewriting import expanded
from derivata.verify.judge.prove.terms.calls import OutOfScope, head
from derivata.verify.judge.prove.terms.derivatives import derivative
from derivata.verify.judge.prove.terms.translation import original, term_of
from derivata.verify.judge.prove.zero.logarithms import AS_LOGARITHMS, logarithm
from derivata.verify.judge.work import SECOND, Budget
from derivata.verify.reading.build import inert
from derivata.verify.reading.claims import read_statements

POINTS = 5  # For each expression.
INTEGERS = [sp.Integer(k) for k in range(-3, 5)]
REALS = [
    *INTEGERS[1:6],
    *(sp.Rational(p, q) for p, q in [(-5, 2), (-1, 2), (-1, 3), (1, 4), (1, 2), (2, 3), (3, 2)]),
]
COMPLEXES = [*REALS, sp.I / 2, -2 * sp.I, 3 * sp.I, 1 + sp.I, -2 + sp.I / 3, -1 - sp.I]
VALUES = {"m": INTEGERS, "n": INTEGERS, "a": REALS, "b": REALS, "c": REALS, "z": COMPLEXES}

UNARY = """\
    exp log sin cos sinh cosh tanh sinc asin acos atan acot asinh acosh atanh acoth asec acsch sqrt erf
    erfc erfi fresnels fresnelc Si Ci Shi Chi Ei li gamma loggamma digamma airyai airybi airyaiprime
    airybiprime elliptic_k elliptic_e LambertW"""
DIFFERENTIABLE = [
    *(f"{name}(z)" for name in UNARY.split()),
    *(
        f"{name}(a, z)"
        for name in ["besselj", "bessely", "besseli", "besselk", "expint", "uppergamma", "lowergamma"]
    ),
    *(
        f"{name}(n, z)"
        for name in ["legendre", "chebyshevt", "chebyshevu", "hermite", "laguerre", "bernoulli"]
    ),
    *"""z**a; a**z; polylog(n, z); polygamma(n, z); zeta(a, z); 1/gamma(z); beta(a, z); LambertW(z, n)
    gegenbauer(n, a, z); assoc_laguerre(n, a, z); jacobi(n, a, b, z); betainc(a, b, 0, z); hyper([], [b], z)
    hyper([a], [b], z); hyper([a, b], [c], z); hyper([a, b], [b + 1], z); elliptic_f(asin(z), a)
    elliptic_e(asin(z), a); elliptic_f(z, a)""".replace("\n", ";").split(";"),
]
OTHERS = """\
    hyper([1, 1], [2, 2], z); uppergamma(0, a); elliptic_k(a); elliptic_f(a, 1); exp(loggamma(z))
    Abs(a*z**2); sign(z); arg(a*z); re(z**a); im(atan(z)); conjugate(log(z)); conjugate(zeta(z))
    atan2(a, b); floor(n/2 + a); (a**2)**b; exp(z)**a; (z**a)**b; (-z)**n; log(exp(z)); log(1 - exp(I*a))
    sin(z + n*pi/2); (cos(z) + I*sin(z))**a; acos(cos(a)); atan(tan(a)); acosh(cosh(a)); cos(atan(z))
    LambertW(a*exp(a), -1); binomial(a, b); binomial(n, m); rf(a, b); rf(n, m); ff(z, n); catalan(n)
    factorial2(n); harmonic(a, n); dirichlet_eta(a); lerchphi(a, n, b); lerchphi(a/3, n, 3/4)
    polylog(a, I); zeta(n, a); bernoulli(2*n); jn(n, z); fibonacci(a); lucas(n); gcd(n + 2*m, m)
    lcm(n, m); totient(6*n); chebyshevu(n, cos(a)); legendre(n, 0); hermite(n, 0); gegenbauer(n, a, 1)
    cos(n*acos(z)); cosh(n*acosh(z)); chebyshevt(n, z); conjugate(polygamma(n, z))
    jacobi(n, a, a, z); elliptic_f(a + n*pi, b); elliptic_e(n*pi/2, a); elliptic_pi(a, 0)
    elliptic_pi(a, a); hyper([a, b], [c], 1); hyper([a, b], [1 + a - b], -1); hyper([a, 1 - a], [c], 1/2)
    hyper([a, b], [(1 + a + b)/2], 1/2); hyper([n, a], [b], z); hyper([n], [b], z)
    hyper([n, -n], [1/2], z); hyper([n, 2 - n], [3/2], z); hyper([n, 1 - n], [1], z)
    hyper([1, 1], [3/2], z); hyper([1/2, 1/2], [3/2], z); hyper([1/2, 1], [3/2], z); hyper([1, 1], [n], z)
    hyper([n/2, 1/2], [m/2], z); hyper([a, a + 1/2], [2*a + n], z); hyper([a], [2*a], z)
    hyper([a], [a + n], z); hyper([1], [b], z); hyper([n, a, b], [c, 1 + n + a + b - c], 1)
    hyper([1, a, a], [a + 1, a + 1], b); hyper([1, 1, 1], [3/2, 2], z); hyper([1/2], [3/2, 3/2], z)
    hyper([a, b], [c], z) + 2*hyper([a + 1, b], [c], z) + 5*hyper([a, b], [c + 1], z)
    hyper([a, b], [c], z) + 2*hyper([a, c - b], [c], z/(z - 1)); gamma(z) + 2*gamma(3*z) + 5*gamma(2 - z)
    gamma(a + 2)/gamma(a) + 1/gamma(a - 1); gamma(n/12) + gamma(1/8); loggamma(z + 2) + 2*loggamma(z)
    digamma(n/8); digamma(2*z) + 2*digamma(-z); zeta(a, 2*z + 1) + 2*zeta(a, z); zeta(3, n/12)
    zeta(2, z) + 2*zeta(2, -z); zeta(a) + 2*zeta(1 - a); bernoulli(n, 2*z) + 2*bernoulli(n, 2 - z)
    polylog(n, exp(I*a)) + 2*polylog(n, exp(-I*a)); polylog(a, z) + 2*polylog(a, -z)
    uppergamma(a + 2, z) + 2*uppergamma(a, z); besselj(a, z) + 2*besselj(a + 3, z)
    bessely(n, z) + 2*bessely(n + 2, z); besselk(n, z) + 2*besselk(n + 2, z)
    legendre(n + 2, z) + 2*legendre(n, z); hermite(n + 3, z) + hermite(n, z)
    jacobi(n + 2, a, b, z) + jacobi(n, a, b, z); gegenbauer(n, a + 1, z) + gegenbauer(n, a, z)
    assoc_laguerre(n, a + 1, z) + assoc_laguerre(n - 1, a, z)"""


def cases(text):
    """The expression, at some points, each in a region that starts or ends at that point."""
    (statement,) = read_statements(f"{text} == 0", {", ".join(VALUES): "complex"})
    symbols = sorted(statement.left.free_symbols, key=str)
    draw = random.Random(text)
    points = list(itertools.product(*(VALUES[x.name] for x in symbols)))
    for values in draw.sample(points, min(POINTS, len(points))):
        point = dict(zip(symbols, values, strict=True))
        yield statement.left, point, {x: beside(x, value, draw) for x, value in point.items()}


def beside(x, value, draw):
    if not value.is_real:
        return COMPLEX
    kind, width = ("integer", 9) if x.name in "mn" else ("real", sp.Rational(1, 7))
    low = value - width * draw.randrange(2)
    return Domain(kind, low, low + width, False, False)


def value(expr, point, bits=80):
    with Budget(SECOND // 4), suppress(NoValue):
        found = evaluate(expr, point, bits).ball
        return found if found.is_finite() and found.rad() < 1e-6 else None
    return None


def as_written(term):
    """The term in SymPy's classes, with nothing evaluated."""
    args = [as_written(arg) for arg in term.args]
    if head(term) == "regularised_0f1":
        k = sp.Dummy()
        terms = sp.Pow(args[1], k, evaluate=False) / sp.factorial(k) / sp.gamma(args[0] + k, evaluate=False)
        return sp.Sum(terms, (k, 0, 60))
    if head(term) == "hyper":
        return inert(sp.hyper, *(sp.Tuple(*group.args) for group in args[:2]), args[2])
    if head(term) == "If":
        return inert(sp.Piecewise, inert(sp.Tuple, args[1], args[0]), inert(sp.Tuple, args[2], sp.true))
    special = {"List": sp.Tuple, "power": sp.Pow, "": term.func}
    if head(term) == "rgamma":
        return inert(sp.Pow, inert(sp.gamma, *args), -sp.S.One)
    if head(term) in TESTS:
        return inert(TESTS[head(term)], *args, sp.S.Zero)
    return inert(special.get(head(term)) or original(head(term)), *args) if args else term


TESTS = {"Zero": sp.Eq, "Nonzero": sp.Ne, "Positive": sp.Gt, "Nonnegative": sp.Ge}


def agrees(term, point, expected):
    """A result that the evaluator cannot reach passes. One that certainly has no value does not."""
    try:
        with Budget(SECOND):
            found = evaluate(as_written(term), point, 80).ball
            return not found.is_finite() or not abs(found - expected) > 1e-5 * (1 + abs(expected))
    except Undefined:
        return False
    except NoValue:
        pass
    return True


@pytest.mark.parametrize(
    "text", [each.strip() for each in DIFFERENTIABLE + OTHERS.replace("\n", ";").split(";")]
)
def test_a_rule_keeps_the_value(text):
    compared = 0
    for expr, point, domains in cases(text):
        if (expected := value(expr, point)) is None:
            continue
        setting = Setting(domains, ())
        for names in (setting.names, {x: term_of(number, {}) for x, number in point.items()}):
            with suppress(OutOfScope):
                result = expanded(term_of(expr, names), setting.region)
                assert agrees(result, point, expected), (point, domains, result)
                compared += 1
    assert compared


@pytest.mark.parametrize("text", [each.strip() for each in DIFFERENTIABLE])
def test_a_derivative_is_right_along_the_cuts_too(text):
    z, step, compared = sp.Symbol("z"), sp.Rational(1, 2**40), 0
    for expr, point, domains in cases(text):
        point[z] += sp.Rational(1, 19) * (1 if point[z].is_real or sp.re(point[z]) else sp.I)
        way = sp.I if sp.re(point[z]) == 0 else sp.S.One
        ends = [value(expr, point | {z: point[z] + k * way * step}, 160) for k in (1, -1)]
        if None in ends or not all(end.rad() < 1e-25 for end in ends):
            continue
        with ctx.workprec(160):
            expected = (ends[0] - ends[1]) * 2**39 / (1 if way == 1 else acb(0, 1))
        slope = derivative(term_of(expr, Setting(domains, ()).names), z)
        with suppress(NoValue):
            found = evaluate(as_written(slope), point, 80).ball
            assert not abs(found - expected) > 1e-5 * (1 + abs(expected)), point
            compared += 1
    assert compared


@pytest.mark.parametrize(
    "text", ["a*b", "a*z", "a**2*b/c", "-a/z", "z*(z + a)", "z**(1/3)*a", "exp(I*a)*b", "z**2", "I*a*b"]
)
def test_a_logarithm_is_split_only_where_it_may_be(text):
    for expr, point, domains in cases(text):
        setting = Setting(domains, ())
        if (expected := value(sp.log(expr, evaluate=False), point)) is not None:
            assert agrees(logarithm(term_of(expr, setting.names), setting.region), point, expected), point


@pytest.mark.parametrize("name", AS_LOGARITHMS)
def test_an_inverse_function_is_its_logarithm_on_the_cuts_too(name):
    z = sp.Symbol("z")
    for number in COMPLEXES:
        if (expected := value(getattr(sp, name)(z), {z: number})) is not None:
            assert agrees(AS_LOGARITHMS[name](z), {z: number}, expected), number
