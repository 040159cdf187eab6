"""The provers on their own, with no search and no sample points to catch their mistakes.

Each row is a truth that must be proved, and an edit that makes it false, often on a thin part of the domain.
A row reads `statement | symbols | hypotheses`, and an edit `old => new`.
"""

import pytest

from derivata.verify.judge.context import Context
from derivata.verify.judge.prove.provers import prove
from derivata.verify.judge.prove.regions.region import Region
from derivata.verify.judge.work import fresh_start
from derivata.verify.reading.claims import read_statements

N0, N1 = "n: integer [0, oo)", "n: integer [1, oo)"

ROWS = [
    # Powers, logarithms and branches.
    ("sqrt(x*y) == sqrt(x)*sqrt(y) | x, y: positive", "positive => real"),
    ("log(x**2) == 2*log(x) | x: (0, oo)", "(0, oo) => (-oo, 0)"),
    ("sqrt(x**2 - 2*x + 1) == 1 - x | x: (0, 1)", "(0, 1) => (0, 1.001)"),
    ("sqrt(exp(x)) == exp(x/2) | x: real", "real => complex"),
    ("sqrt(x**2 - 1) == sqrt(x - 1)*sqrt(x + 1) | x: (-1, oo)", "(-1, => (-1.001,"),
    ("sqrt(1/z) == 1/sqrt(z) | z: complex | re(z) > 0", "re(z) > 0 => im(z) >= 0"),
    ("log(exp(z)) == z | z: complex | im(z) > -pi; im(z) <= pi", "> -pi => >= -pi"),
    ("atan(x) + atan(y) == atan((x + y)/(1 - x*y)) | x, y: real | x*y < 1", "< 1 => < 1.001"),
    ("atan(x) + atan(1/x) == pi/2 | x: positive", "positive => real"),
    ("asin(sin(x)) == x | x: [-1.57, 1.57]", "1.57] => 1.58]"),
    ("atan(1) + atan(2) + atan(3) == pi", "== pi => == 0"),
    ("sqrt(3 - 2*sqrt(2)) == sqrt(2) - 1", "sqrt(2) - 1 => 1 - sqrt(2)"),
    ("cos(pi/5) == GoldenRatio/2", "/2 => /2 + 10**-300"),
    ("LambertW(x*exp(x)) == x | x: [-1, oo)", "[-1, => [-1.001,"),
    ("sinc(x)*x**2 == x*sin(x) + Piecewise((0, Eq(x, 0)), (0, True)) | x: real", "((0, => ((1,"),
    (f"0**n == 0 | {N1}", "[1, => [0,"),
    ("floor(n/2) + ceiling(n/2) == n | n: integer", "integer => real"),
    ("Max(x, y) == (x + y + Abs(x - y))/2 | x, y: real", "+ Abs => - Abs"),
    ("log(1 + exp(x)) == Max(x, 0) + log(1 + exp(-Abs(x))) | x: real", "Max => Min"),
    # Special functions.
    ("pi**2/12 + polylog(2, -exp(-x)) >= pi**2/12*x/(x + 4) | x: positive", "x + 4 => x + 1"),
    ("binomial(n, n) == 1 | n: integer [0, oo)", "[0, => [-1,"),
    ("binomial(n, k) == binomial(n, n - k) | n: integer [0, oo); k: integer", "[0, => [-1,"),
    ("gamma(x)*gamma(1 - x) == pi/sin(pi*x) | x: complex", "1 - x => 2 - x"),
    ("gamma(1/6) == 2**(-1/3)*sqrt(3/pi)*gamma(1/3)**2", "-1/3 => 1/3"),
    (f"legendre(n, -x) == (-1)**n*legendre(n, x) | {N0}; x: complex", "[0, => [-1,"),
    ("besselj(n, -x) == (-1)**n*besselj(n, x) | n: integer; x: real", "integer => positive"),
    (f"bernoulli(2*n + 1) == 0 | {N1}", "[1, => [0,"),
    ("hyper([a, b], [b], z) == (1 - z)**-a | a, b: positive; z: complex", "b: positive => b: integer"),
    ("gcd(a, b)*lcm(a, b) == a*b | a, b: integer [0, oo)", "[0, => [-1,"),
    ("totient(a*b) == totient(a)*totient(b) | a, b: integer [1, oo) | gcd(a, b) == 1", "== 1 => <= 2"),
    ("totient(n) < n | n: integer [2, oo)", "[2, => [1,"),
    ("2*gcd(a, 2) == 3 + (-1)**a | a: integer", "a, 2 => a, 4"),
    ("lcm(2*a + 1, 2) == Abs(4*a + 2) | a: integer", "1, 2) => 1, 4)"),
    ("lcm(a, b) <= Abs(a*b) | a, b: integer", "<= => <"),
    ("gcd(a, b) <= Max(Abs(a), Abs(b)) | a, b: integer", "Max => Min"),
    ("chebyshevt(n, x) == cos(n*acos(x)) | n: integer; x: complex", "acos => asin"),
    ("polygamma(2, conjugate(z)) == conjugate(polygamma(2, z)) | z: complex", "(2, z => (3, z"),
    ("gamma(z)*gamma(1 - z) == pi/sin(pi*z) | z: complex | Or(Ne(im(z), 0), re(z) >= 5)", "1 - z => 2 - z"),
    ("chebyshevt(2*n, z) == chebyshevt(n, 2*z**2 - 1) | n: integer; z: complex", "- 1 => + 1"),
    ("(z + sqrt(z**2 - 1))**n*(z - sqrt(z**2 - 1))**n == 1 | n: integer; z: complex", "== 1 => == (-1)**n"),
    # Generating functions.
    (
        "Sum(legendre(n, x)*z**n, (n, 0, oo)) == (1 - 2*x*z + z**2)**(-1/2) | x, z: (-1, 1)",
        "1, 1) => 1, 1.01)",
    ),
    ("Sum(chebyshevt(n, 1/3)*z**n, (n, 0, oo)) == (3 - z)/(3 - 2*z + 3*z**2) | z: (0, 1)", "0, 1) => 0, 1]"),
    ("Sum(laguerre(n, x)/2**n, (n, 0, oo)) == 2*exp(-x) | x: real", "n, 0, => n, 1,"),
    ("Sum(hermite(n, x)/n!, (n, 2, oo)) == exp(2*x - 1) - 1 - 2*x | x: real", "n, 2, => n, 1,"),
    ("Sum(harmonic(n)*z**n, (n, 1, oo)) == log(1 - z)/(z - 1) | z: (0, 1)", "(0, 1) => [-1, 0)"),
    ("Sum(bernoulli(n, 0)*z**n/n!, (n, 0, oo)) == z/(exp(z) - 1) | z: (0, 6.28)", "6.28 => 6.29"),
    ("Sum(bell(n)*z**n/n!, (n, 0, oo)) == exp(exp(z) - 1) | z: complex", "/n! => /(n + 1)!"),
    ("Sum(stieltjes(n)/n!, (n, 0, oo)) == 1/2", "1/2 => -1/2"),
    ("Sum(mobius(n)/n**s, (n, 1, oo)) == 1/zeta(s) | s: (1, oo)", "(1, oo) => (0, oo)"),
    ("Sum(totient(n)/n**s, (n, 1, oo)) == zeta(s - 1)/zeta(s) | s: (2, oo)", "(2, oo) => (1.99, oo)"),
    ("Sum(divisor_sigma(n)/n**s, (n, 1, oo)) == zeta(s)*zeta(s - 1) | s: (2, oo)", "(2, oo) => (1.99, oo)"),
    # Integral representations.
    ("elliptic_e(m) == Integral(sqrt(1 - m*sin(x)**2), (x, 0, pi/2)) | m: complex", "pi/2 => pi"),
    (
        "elliptic_f(a, 1/2) == Integral(1/sqrt((1 - x**2)*(1 - x**2/2)), (x, 0, sin(a))) | a: (0, 1.57)",
        "1.57 => 1.58",
    ),
    (
        "pi*besselj(n, z) == Integral(cos(n*t - z*sin(t)), (t, 0, pi)) | n: integer; z: real",
        "integer => real",
    ),
    ("besselk(a, z) == Integral(exp(-z*cosh(t))*cosh(a*t), (t, 0, oo)) | a, z: (0, 1)", "(0, 1) => (-1, 1)"),
    ("digamma(z) == Integral((exp(-t) - (1 + t)**-z)/t, (t, 0, oo)) | z: (0, 1)", "(0, 1) => (-0.1, 1)"),
    ("Integral(sinc(x), (x, z, oo)) == pi/2 - Si(z) | z: complex", "- Si => + Si"),
    # Inequalities.
    ("x**2 > 0 | x: (0, 1)", "(0, => [0,"),
    ("x**3 - 2*x >= 0 | x: [1.415, oo)", "1.415 => 1.414"),
    ("1/x > 0 | x: (0, oo)", "(0, => (-1,"),
    ("x*y < 1 | x, y: (0, 1)", "1) => 1]"),
    ("a**3 + b**3 + c**3 >= 3*a*b*c | a, b, c: positive", "3*a => 3.001*a"),
    ("p*q + q*r + r*p <= 1/3 | p, q, r: real | p + q + r == 1", "<= => <"),
    ("sqrt(x + y) <= sqrt(x) + sqrt(y) | x, y: [0, oo)", "<= => <"),
    ("log(x) < x - 1 | x: (1, oo)", "(1, => [1,"),
    ("exp(x) > 1 + x + x**2/2 | x: (0, oo)", "(0, => (-0.001,"),
    ("log(x) + 1 > log(x) | x: positive", "positive => real"),
    ("sin(x) >= 0 | x: [0, 3.14]", "3.14 => 3.15"),
    ("tan(x) >= x | x: [0, 1.5]", "1.5 => 2"),
    ("sin(x) >= 2*x/pi | x: [0, pi/2]", "pi/2] => 1.571]"),
    ("cosh(x) <= exp(x**2/2) | x: real", "/2) => /2.001)"),
    ("erfc(x) < exp(-x**2)/(x*sqrt(pi)) | x: positive", "sqrt(pi) => 1.7725"),
    ("(1 + x)**r >= 1 + r*x | x: (-1, oo); r: [1, oo)", "[1, => [0.999,"),
    ("2**n >= n**2 | n: integer [4, oo)", "[4, => [3,"),
    ("factorial(n) > 2**n | n: integer [4, oo)", "[4, => [3,"),
    (f"Sum(1/k**2, (k, 1, n)) <= 2 - 1/n | {N1}", "<= => <"),
    ("exp(pi) > pi**E", "> => <"),
    ("sqrt(a**2 + b**2) <= a + b | a, b: [0, oo)", "[0, => [-0.001,"),
    ("x*exp(-x) <= 1/E | x: real", "<= => <"),
    ("(b - a)/(log(b) - log(a)) > sqrt(a*b) | a, b: positive | a < b", "a*b => 1.001*a*b"),
    ("floor(x) + floor(x + 1/2) == floor(2*x) | x: real", "1/2 => 0.501"),
    (f"Sum(1/k**2, (k, 1, n)) < 1.645 | {N1}", "1.645 => 1.6449"),
    ("digamma(x) < log(x) - 1/(2*x) | x: positive", "2*x => 1.999*x"),
    # Sums and products.
    (f"Sum((-1)**(k + 1)/k, (k, 1, 2*n)) == Sum(1/(n + k), (k, 1, n)) | {N1}", "2*n => 2*n + 1"),
    ("Sum(sin(k*x)/k, (k, 1, oo)) == (pi - x)/2 | x: (0, 2*pi)", "x: (0, => x: [0,"),
    ("Sum(zeta(k)*x**k, (k, 2, oo)) == -x*(digamma(1 - x) + EulerGamma) | x: (-1, 1)", "(-1, => [-1,"),
    (f"Sum((-1)**k*binomial(n, k), (k, 0, n)) == 0 | {N1}", "[1, => [0,"),
    (f"Sum(1/((k + 40)*(k + 39)), (k, 1, n)) == n/(40*(40 + n)) | {N1}", "+ 40)*(k + 39 => - 40)*(k - 39"),
    (
        f"Sum(1/(k*(k + 1)), (k, m, n)) == 1/m - 1/(n + 1) | {N1}; m: integer [1, 9] | m <= n",
        "[1, 9] => [-9, -2]",
    ),
    (
        f"Sum(binomial(n, k)**3, (k, 0, n)) == Sum(binomial(n, n - k)**3, (k, 0, n)) | {N0}",
        "n - k => n - k - 1",
    ),
    (f"Sum((-1)**k*binomial(2*n, k)**2, (k, 0, 2*n)) == (-1)**n*binomial(2*n, n) | {N0}", "(-1)**n* => "),
    (f"Product(1 + 1/k, (k, 1, n)) == n + 1 | {N0}", "[0, => [-2,"),
    ("Sum(x**k, (k, 0, oo)) == 1/(1 - x) | x: (-1, 1)", "(-1, => [-1,"),
    ("Sum(x**k/k, (k, 1, oo)) == -log(1 - x) | x: [-1, 1)", "[-1, => [-1.001,"),
    ("Sum(1/k**s, (k, 1, oo)) == zeta(s) | s: (1, oo)", "(1, => (0.999,"),
    ("Sum(binomial(2*k, k)*x**k, (k, 0, oo)) == 1/sqrt(1 - 4*x) | x: (0, 0.25)", "0.25 => 0.2501"),
    ("Product(1 - x**2/k**2, (k, 1, oo)) == sinc(pi*x) | x: complex", "k, 1, => k, 2,"),
    (
        f"Sum(digamma(x + k/n), (k, 0, n - 1)) == n*digamma(n*x) - n*log(n) | {N1}; x: positive",
        "k, 0, => k, 1,",
    ),
    (f"Sum(zeta(3, x + k/n), (k, 0, n - 1)) == n**3*zeta(3, n*x) | {N1}; x: positive", "n**3 => n**2"),
    # Integrals and derivatives.
    (
        "Integral(t**(a - 1)*exp(x*t), (t, 0, 1)) == hyp1f1(a, a + 1, x)/a | a, x: (0, 1)",
        "(0, 1) => (-0.001, 1)",
    ),
    ("Integral(1/x**2, (x, a, 2)) == 1/a - 1/2 | a: (0, 1)", "(0, 1) => (-1, 0)"),
    ("Integral(x**a, (x, 0, 1)) == 1/(a + 1) | a: (-1, oo)", "(-1, => (-1.001,"),
    ("Integral(x**(s - 1)/(1 + x), (x, 0, oo)) == pi/sin(pi*s) | s: (0, 1)", "(0, 1) => (0, 1.001)"),
    ("Integral(exp(-a*x)*cos(x), (x, 0, oo)) == a/(a**2 + 1) | a: (0, oo)", "a: (0, => a: [0,"),
    ("Integral(sin(a*x)/x, (x, 0, oo)) == pi/2 | a: (0, oo)", "a: (0, => a: [0,"),
    ("Integral(cos(m*x)*cos(n*x), (x, 0, pi)) == 0 | m, n: integer [1, oo) | m < n", "< n => <= n"),
    ("Integral(1/(a + cos(x)), (x, 0, 2*pi)) == 2*pi/sqrt(a**2 - 1) | a: (1, oo)", "(1, oo) => (-oo, -1)"),
    ("Integral(1/cos(x)**2, (x, 0, b)) == tan(b) | b: (0, 1.57)", "1.57 => 1.58"),
    ("Integral(Abs(x - a), (x, 0, 1)) == a**2 - a + 1/2 | a: [0, 1]", "1] => 1.001]"),
    (
        "Derivative(x*Abs(x), x) == Piecewise((2*Abs(x), Ne(x, 0)), (0, True)) | x: real",
        "(0, True => (7, True",
    ),
    (f"Derivative(x*exp(x), (x, n)) == (x + n)*exp(x) | {N0}; x: real", "x + n => x + n**2"),
]


def proofs(row):
    text, symbols, hypotheses, *_ = (*row.split("|"), "", "")
    declared = {names.strip(): sort.strip() for names, sort in (each.split(":") for each in parts(symbols))}
    with fresh_start():
        return [prove(each, Context()) for each in read_statements(text, declared, assume=parts(hypotheses))]


def parts(text):
    return [part for part in text.split(";") if part.strip()]


@pytest.mark.parametrize("row", [row for row, _ in ROWS])
def test_the_truth_is_proved(row):
    assert all(proofs(row))


@pytest.mark.parametrize(("row", "edit"), ROWS)
def test_the_near_miss_is_not(row, edit, monkeypatch):
    old, new = edit.split(" => ")
    assert old in row
    monkeypatch.setattr(Region, "fails_at_a_sample", lambda region, condition: False)
    monkeypatch.setattr("derivata.verify.judge.prove.zero.relations._looks_nonzero", lambda term, at: False)
    monkeypatch.setattr("derivata.verify.judge.prove.provers._WORK", 250_000)
    assert not all(proofs(row.replace(old, new)))
