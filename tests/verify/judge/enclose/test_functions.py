"""The values, derivatives and branch cuts of functions, against mpmath."""

import mpmath
import pytest
import sympy as sp
from flint import acb, arb, ctx, fmpq

from derivata.verify.judge.enclose import NoValue, compile_tree, enclose
from derivata.verify.judge.enclose.functions import FUNCTIONS
from derivata.verify.judge.enclose.values import disc
from derivata.verify.reading.claims import read_statements

z = sp.Symbol("z")
ON_THE_AXES = [sp.S(2), sp.S(-3), sp.S(1) / 4, -sp.S(1) / 4, 2 * sp.I, -2 * sp.I, sp.I / 2, -sp.I / 2]
BRANCHED = (
    "log asin acos atan acot asec acsc asinh acosh atanh acoth asech acsch LambertW Ei Ci Chi li elliptic_k"
)


def read(text):
    return read_statements(f"{text} == z", {"z": "complex"})[0].left


@pytest.mark.parametrize("name", BRANCHED.split())
def test_branches_are_sympys(name):
    function = getattr(sp, name)
    for value in ON_THE_AXES:
        ours = complex(enclose(function(z), {z: value}).ball)
        assert ours == pytest.approx(complex(function(value).evalf(20)), rel=1e-14)


OF_Z = [f"{name}(z)" for name in BRANCHED.split()]
OF_Z += [
    f"{name}(z)"
    for name in [
        "sin",
        "cos",
        "tan",
        "cot",
        "sec",
        "csc",
        "sinh",
        "cosh",
        "tanh",
        "coth",
        "sech",
        "csch",
        "sinc",
    ]
]
OF_Z += [
    f"{name}(z)"
    for name in ["erf", "erfc", "erfi", "fresnels", "fresnelc", "Si", "Shi", "airyai", "airybi", "elliptic_e"]
]
OF_Z += [
    f"{name}(2/3, z)" for name in ["besselj", "bessely", "besseli", "besselk", "hankel1", "expint", "polylog"]
]
OF_Z += [
    f"{name}(2/3, z)" for name in ["uppergamma", "lowergamma", "legendre", "chebyshevt", "hermite", "jn"]
]
OF_Z += [
    f"{name}(z + 1/3)"
    for name in ["gamma", "loggamma", "digamma", "zeta", "harmonic", "fibonacci", "barnesg"]
]
OF_Z += [
    "z**z",
    "z**(1/3)",
    "1/gamma(z)",
    "Abs(z)",
    "arg(z)",
    "zeta(3/2, z + 1/3)",
    "binomial(z, 3)",
    "besselj(z, 2)",
]
OF_Z += [
    "hyper([1/3, 1/2], [5/4], z)",
    "betainc(1/2, 1/3, 0, z)",
    "elliptic_f(z, 1/3)",
    "hyperu(1/3, 1/2, z)",
]
OF_Z += ["LambertW(z, -1)", "elliptic_e(1/2, z)", "elliprf(z, 1, 2)", "agm(1, z)", "coulombf(1, 2, z)"]
OF_Z += [f"{name}(4, z)" for name in ("legendre", "chebyshevt", "chebyshevu", "hermite", "laguerre")]
OF_Z += ["assoc_laguerre(4, 1/3, z)", "gegenbauer(4, 1/3, z)", "jacobi(4, 1/3, 2, z)"]


@pytest.mark.parametrize("text", OF_Z)
def test_derivatives_match_central_differences_on_and_off_the_cuts(text):
    expr, step, checked = read(text), sp.Rational(1, 10**20), 0
    for place in [*ON_THE_AXES[:5], sp.Rational(3, 4) + sp.I / 3]:
        try:
            found = enclose(sp.Derivative(expr, (z, 2)), {z: place}, 128).ball
        except NoValue:
            continue
        with ctx.workprec(300):
            a, b, c = (enclose(expr, {z: place + k * step}, 300).ball for k in (-1, 0, 1))
            assert found.rad() < 1e-12 * (1 + abs(found)), place
            assert found.overlaps((a - 2 * b + c) * 10**40 + disc(1e-30 * (1 + abs(found)))), place
        checked += 1
    assert checked >= 2


@pytest.mark.parametrize("text", [text for text in OF_Z if type(read(text)).__name__ in FUNCTIONS])
def test_a_function_has_the_mean_value_property_wherever_no_cut_is_declared(text):
    expr = read(text)
    function = FUNCTIONS[type(expr).__name__]
    turns = [acb(fmpq(2 * k + 1, 8)).exp_pi_i() / 200 for k in range(8)]
    for centre in (acb(x, y) for x in (-3.4, -0.6, 0, 0.4, 2.2) for y in ((0,) if x else (-2.1, 0.6))):
        node = [compile_tree(part) for part in expr.args]
        box = [part({z: centre + disc(arb(0.006))}) for part in node]
        if function.cut is not None and not function.cut(*box):
            mean = sum(function(*(part({z: centre + turn}) for part in node)) for turn in turns) / 8
            value = function(*(part({z: centre}) for part in node))
            assert not abs(mean - value) > 1e-7 * (1 + abs(value)), centre


mp, TAU = mpmath, 0.25 + 1.25j
Q = mp.expjpi(TAU)


def lattice_p(u):
    """DLMF 23.6.2 and 23.6.5, for periods 1 and tau."""
    t2, t3, t4 = (mp.jtheta(n, 0, Q) for n in (2, 3, 4))
    first = mp.pi**2 / 3 * (t2**4 + 2 * t4**4)
    return first + (mp.pi * t3 * t4 * mp.jtheta(2, mp.pi * u, Q) / mp.jtheta(1, mp.pi * u, Q)) ** 2


def lattice_sigma(u):
    """DLMF 23.6.8 and 23.6.9."""
    slope, third = (mp.jtheta(1, 0, Q, k) for k in (1, 3))
    return mp.exp(-(mp.pi**2) * third / slope / 6 * u * u) * mp.jtheta(1, mp.pi * u, Q) / (mp.pi * slope)


def eisenstein(k):
    return 1 - 2 * k / mp.bernoulli(k) * sum(
        n ** (k - 1) * Q ** (2 * n) / (1 - Q ** (2 * n)) for n in range(1, 30)
    )


VALUES = {
    "gammaln(-1/2)": lambda: mp.log(2 * mp.sqrt(mp.pi)),
    "hn1(0, -1)": lambda: 1j * mp.exp(-1j),
    "hn2(1, -2)": lambda: -mp.exp(2j) * (-2 - 1j) / 4,
    "barnesg(5/2)": lambda: mp.barnesg(2.5),
    "log_barnesg(5/2)": lambda: mp.log(mp.barnesg(2.5)),
    "agm(2, 3)": lambda: mp.agm(2, 3),
    "agm(1 + I)": lambda: mp.agm(1 + 1j),
    "elliprf(0, 1, 2)": lambda: mp.elliprf(0, 1, 2),
    "elliprc(1, -2)": lambda: mp.elliprc(1, -2),
    "elliprd(1, 2, 3)": lambda: mp.elliprd(1, 2, 3),
    "elliprg(1, 2, 3)": lambda: mp.elliprg(1, 2, 3),
    "elliprj(1, 2, 3, 4)": lambda: mp.elliprj(1, 2, 3, 4),
    "hyperu(1/2, 1/4, -2)": lambda: mp.hyperu(0.5, 0.25, -2),
    "hyp0f1_regularized(5/2, 2)": lambda: mp.hyp0f1(2.5, 2) / mp.gamma(2.5),
    "hyp1f1_regularized(1, -1, 2)": lambda: 4 * mp.exp(2),
    "hyp2f1_regularized(1, 1/2, 9/4, -3)": lambda: mp.hyp2f1(1, 0.5, 2.25, -3) / mp.gamma(2.25),
    "whitm(1, 1/4, 2)": lambda: mp.whitm(1, 0.25, 2),
    "whitw(1, 1/4, 2)": lambda: mp.whitw(1, 0.25, 2),
    "coulombf(1, 1/2, 3)": lambda: mp.coulombf(1, 0.5, 3),
    "coulombg(1, 1/2, 3)": lambda: mp.coulombg(1, 0.5, 3),
    "jtheta(1, 1/2, -1/4)": lambda: mp.jtheta(1, 0.5, -0.25),
    "jtheta(4, I, 1/4)": lambda: mp.jtheta(4, 1j, 0.25),
    "jacobi_theta(2, 1/4, TAU)": lambda: mp.jtheta(2, mp.pi / 4, Q),
    "dedekind_eta(TAU)": lambda: mp.eta(TAU),
    "modular_delta(TAU)": lambda: mp.eta(TAU) ** 24,
    "kleinj(TAU)": lambda: mp.kleinj(TAU),
    "modular_j(2*I)": lambda: 66**3,
    "modular_lambda(TAU)": lambda: mp.mfrom(q=Q),
    "eisenstein_e(2, TAU)": lambda: eisenstein(2),
    "eisenstein_e(12, TAU)": lambda: eisenstein(12),
    "eisenstein_g(4, TAU)": lambda: 2 * mp.zeta(4) * eisenstein(4),
    "weierstrass_p(1/4, TAU)": lambda: lattice_p(0.25),
    "weierstrass_sigma(1/4, TAU)": lambda: lattice_sigma(0.25),
    "weierstrass_zeta(1/4, TAU)": lambda: mp.diff(lattice_sigma, 0.25) / lattice_sigma(0.25),
    "stieltjes(1, 1)": lambda: -0.07281584548367672,
}


@pytest.mark.parametrize("text", VALUES)
def test_values_follow_the_documented_conventions(text):
    found = enclose(read(text.replace("TAU", "1/4 + 5*I/4")), {}, 128).ball
    assert complex(found) == pytest.approx(complex(VALUES[text]()), rel=1e-11)
