"""Each expansion is held to its own error term, against the function's values far along the path."""

import pytest
import sympy as sp

from derivata.verify.judge.asymptotics.expander import Expander
from derivata.verify.judge.asymptotics.series import Ring
from derivata.verify.judge.asymptotics.signs import Signs
from derivata.verify.judge.evaluation import evaluate
from derivata.verify.judge.prove.rebuilding import rebuild
from derivata.verify.reading.claims import read_statements

FUNCTIONS = """
tan(1 + 1/u); cot(1/u); sec(pi/2 - 1/u); sinc(2/u); sin(u + 1/u); cos(sqrt(u**2 + 1)); cosh(log(u) + 1/u)
tanh(1/3 + 1/u); coth(-log(u)); atan(-u); acot(u); atan2(1, -u); atan2(-u, 2); asin(1 - 1/u); acos(-1 + 1/u)
asin(1 + 1/u); asinh(-u); acosh(u); acosh(1 + 1/u); atanh(1 - 1/u); acoth(u); asec(u); sqrt(-u - 1)
log(-1 - 1/u); log(I*u + 1); (u + I)**I; (-2 - 1/u)**3; (1 + 1/u)**u; Abs(u + I); re(1/(u + I)); im(exp(I/u))
gamma(u + 1/3); gamma(-2 + 1/u); gamma(1/2 - u); loggamma(u + I); loggamma(1/u); gamma(3/2 + 1/u)
digamma(u); digamma(-1 - 1/u); polygamma(2, u); polygamma(1, 1/u); harmonic(u); harmonic(u, 3/2); zeta(3, u)
zeta(1 + 1/u); zeta(sqrt(u)); binomial(2*u, u); binomial(1/2, u); beta(u, 1/3); rf(u, 1/2); catalan(u)
erfc(sqrt(u)); erf(-sqrt(u)); erfi(sqrt(u)); erf(1 + 1/u); Ei(u); Ei(-u); Ei(-1/u); Ei(2 + 1/u); li(2**u)
expint(3/2, u); expint(1, 1/u); uppergamma(1/3, u); lowergamma(1/3, 1/u); Si(u); Si(-u)
Si(1/u); Ci(u); Ci(1/u); log(-2 - I/u); log(-2 + I/u); (-3 - I/u)**(1/3); gamma(-5/2 + 1/u)
besselj(1/3, u); bessely(2, u); besseli(1, u); besselk(1/3, u); besselj(2, 1/u); besseli(1/2, 1/u); jn(2, u)
bessely(0, 1/u); bessely(2, 1/u); bessely(1/3, 1/u); besselk(1, 1/u); besselk(2, 1/u); besselk(1/3, 1/u)
airyai(u); airyai(-u); airybi(u); airybi(-u); LambertW(exp(u)); LambertW(-exp(-u), -1); LambertW(1/u)
hyper([1/2, 2], [3], 1/u); polylog(2, 1/u); elliptic_k(1 - 1/u); elliptic_k(1/u); fibonacci(u); lucas(u)
floor(sqrt(u**2 + u)); ceiling(2 + 1/u); floor(2 - 1/u); Max(1/u, sin(1/u))
Piecewise((1/u, u < 9), (u, True))
Sum(1/(k**2 + 1), (k, 1, u)); Sum((-1)**k/k, (k, 1, u)); Sum(2**k/k, (k, 1, u)); Sum(1/k**3, (k, u, oo))
Sum(1/(k**2 + 1), (k, -u, u)); Sum(sqrt(k), (k, u, 3*u)); Sum(k*(u - k), (k, 0, u))
Integral(1/(1 + t**2), (t, -u, u)); Integral(exp(-t)/t, (t, u, oo)); Integral(cos(t)/sqrt(t), (t, 0, 1/u))
Integral(1/(t + t**2), (t, 1/u, 2/u))
"""


@pytest.mark.parametrize("text", FUNCTIONS.strip().replace("\n", "; ").split("; "))
def test_the_remainder_keeps_to_its_order(text):
    (statement,) = read_statements(f"{text} == 0", {"u": "integer [1, oo)"})
    u = sp.Dummy("u", positive=True, integer=True)
    function = rebuild(statement.left, dict.fromkeys(statement.domains, u))
    series = Expander(Ring(Signs({}), 3, integer=True), u).expand(function)
    remainder = function - sp.Add(*(term.at(u) for term in series.terms))
    bound = sp.Add(*(size.at(u) for size in series.errors))
    bits = 128 if function.has(sp.Sum, sp.Integral) else 400

    def ratio(place):
        left, right = (evaluate(each, {u: sp.Integer(place)}, bits).ball for each in (remainder, bound))
        return abs(left / right).abs_lower() if series.errors else left.abs_lower()

    # A wrong term would make the ratio grow by a power of u.
    assert series.terms
    assert ratio(1000) <= 3 * max(ratio(place) for place in (7, 8, 9, 10, 11, 100, 101, 102))
