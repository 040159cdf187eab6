"""LaTeX is read as its plain twin is, or refused at the right place."""

import pytest
import sympy as sp

from derivata.verify.errors import InputError
from derivata.verify.reading.claims import read_latex, read_plain
from derivata.verify.reading.setting import Setting, read_symbols

REALS = "a, b, c, x, y, t, gamma, theta, omega, epsilon, lambda, g_k, v_star, x0, x_hat, x_prime, x_max, rate"
SYMBOLS = {REALS: "real", "n, m": "integer [1, oo)", "z": "complex", "s": "(0, oo)"}
RANDOM = {"X": "Normal(0, 1)", "Y": "Normal(0, 1)", "p": "Dirichlet(1, 2, 3)"}
SETTING = Setting.read(read_symbols(SYMBOLS), RANDOM)

READ = r"""
\gamma(1-\gamma)                         :: gamma*(1 - gamma)
a {g}_{k} + g_k^2 + g^2_k                :: a*g_k + g_k**2 + g_k**2
v^{*2} + {v^*}^2 + v^{\ast} v^\star      :: v_star**2 + v_star**2 + v_star*v_star
x_0 + \hat x + x' + x_{\max} + \text{rate} :: x0 + x_hat + x_prime + x_max + rate
\varepsilon λ − π                        :: epsilon*lambda - pi
\frac12 x + \tfrac a b + {a+1 \over b}   :: x/2 + a/b + (a + 1)/b
\sqrt2 x + \sqrt[3]{x} + \sqrt[3]{z}     :: sqrt(2)*x + real_root(x, 3) + root(z, 3)
\Bigl[ a \bigl( b+c \bigr) \Bigr]^2      :: (a*(b + c))**2
a\left\{ b+c \right\}                    :: a*(b + c)
|x||y| + ||x|-|y|| + 2|x|                :: Abs(x)*Abs(y) + Abs(Abs(x) - Abs(y)) + 2*Abs(x)
\lvert x\rvert + \lfloor x \rfloor \left\lceil y \right\rceil :: Abs(x) + floor(x)*ceiling(y)
1\,000\,000 + 0.5 + 1.5 \times 10^{-3}   :: 1000000 + 1/2 + 3/2000
2^n 3^m n!\, 2^n (2n-1)!!                :: 2**n*3**m*n!*2**n*factorial2(2*n - 1)
a \cdot -b + a/b \cdot c                 :: -a*b + a*c/b
-x^2 + e^{i\pi x} + \mathrm{e}^x + 2e-1  :: -(x**2) + exp(I*pi*x) + exp(x) + 2*E - 1
\binom{n}{m} + {n \choose 2} + (n \bmod 2) :: binomial(n, m) + binomial(n, 2) + Mod(n, 2)
\sin 2x + \sin x \cos x + \sin^2 x       :: sin(2*x) + sin(x)*cos(x) + sin(x)**2
\cos \omega t + \cos n x + \sin 2\pi x   :: cos(omega*t) + cos(n*x) + sin(2*pi*x)
\sin x^2 + \sin(x)^2 + \sin^{-1} x       :: sin(x**2) + sin(x)**2 + asin(x)
\sin x \, y + \sin x e^{-x} + \ln xy     :: sin(x)*y + sin(x)*exp(-x) + log(x*y)
\sin\theta(1+\cos\theta) + \cos 2(x+y)   :: sin(theta)*(1 + cos(theta)) + cos(2*(x + y))
\sin\frac{x}{2}\cos\frac{x}{2}           :: sin(x/2)*cos(x/2)
\sin x/x + \ln x/\ln 2 + \sin 30^\circ   :: sin(x)/x + log(x)/log(2) + 1/2
\ln\ln x + \log_2 x + \ln|x| + \log n!   :: log(log(x)) + log(x, 2) + log(Abs(x)) + log(n!)
\sin{\left(x \right)} y + \exp\{-x\}     :: sin(x)*y + exp(-x)
\max(a, b) - \min\{a, b, c\}             :: Max(a, b) - Min(a, b, c)
\Gamma(x)\Gamma(a, x) + \zeta(3) + B(a, b) :: Gamma(x)*uppergamma(a, x) + zeta(3) + beta(a, b)
J_{n+1}(x) + K_0^2(x) + W_{-1}(x)        :: besselj(n + 1, x) + besselk(0, x)**2 + LambertW(x, -1)
\operatorname{Li}_2(x) + \mathrm{erf}(x) :: polylog(2, x) + erf(x)
\psi(x) + \psi'(x) + \psi^{(2)}(x)       :: digamma(x) + polygamma(1, x) + polygamma(2, x)
{}_2F_1(a, b; c; z) + \gamma_E           :: hyper([a, b], [c], z) + EulerGamma
H_n + F_{n+1} + B_{2n}                   :: harmonic(n) + fibonacci(n + 1) + bernoulli(2*n)
\operatorname{Re} z + \bar z + \overline{z^2} :: re(z) + conjugate(z) + conjugate(z**2)
\sum_{k=1}^n k(k+1) + 1                  :: Sum(k*(k + 1), (k, 1, n)) + 1
\sum_{i \ge 0} \frac{x^i}{i!}            :: Sum(x**i/i!, (i, 0, oo))
\sum\limits_{0 \le k < n} k              :: Sum(k, (k, 0, n - 1))
\prod_{k=1}^n k \prod_{j=1}^m j          :: Product(k, (k, 1, n))*Product(j, (j, 1, m))
\prod_{k=1}^n k \prod_{j=1}^k j          :: Product(k*Product(j, (j, 1, k)), (k, 1, n))
\int_0^1 x + 1 \, dx + 2                 :: Integral(x + 1, (x, 0, 1)) + 2
\int_0^\infty \frac{{\rm d}u}{1+u^2} u   :: Integral(u/(1 + u**2), (u, 0, oo))
\int_0^1 du \, u^2 + \int_a^b \mathrm{dx} :: Integral(u**2, (u, 0, 1)) + Integral(1, (x, a, b))
\int_0^\pi \sin x dx \int_0^1 y dy       :: Integral(sin(x), (x, 0, pi))*Integral(y, (y, 0, 1))
\int_0^1\!\int_0^x xy \,dy\,dx           :: Integral(x*y, (y, 0, x), (x, 0, 1))
\int_0^1\int_0^2 \frac{dx\,dy}{3-xy}     :: Integral(1/(3 - x*y), (x, 0, 2), (y, 0, 1))
\int_{\mathbb{R}} e^{-x^2} d x           :: Integral(exp(-x**2), (x, -oo, oo))
\lim_{x \to 0} \frac{\sin x}{x}          :: Limit(sin(x)/x, x, 0, dir='+-')
\lim_{x \to 0^-} e^{1/x}                 :: Limit(exp(1/x), x, 0, '-')
\lim_{s \to 0} e^{-1/s}                  :: Limit(exp(-1/s), s, 0, '+')
\lim_{k\to+\infty} \sqrt{k^2+k} - k + 1  :: Limit(sqrt(k**2 + k) - k, k, oo) + 1
\frac{d}{dx} x^2 \sin x + 1              :: Derivative(x**2*sin(x), x) + 1
\frac{\mathrm{d}^2 \sin x}{\mathrm{d}x^2} :: Derivative(sin(x), x, 2)
\frac{\partial^2}{\partial x \partial y} (xy) + \partial_x x^3 :: diff(x*y, x, y) + diff(x**3, x)
\left. \frac{d}{du} u^3 \right|_{u=2}    :: 12
\left[ u^2 \right]_{u=1}^{3}             :: 8
u^2 \Big|_{u=1}^{u=3}                    :: 8
\mathbb{E}[X^2] - E(X)^2 + \mathbb E[p_0] :: E(X**2) - E(X)**2 + E(p[0])
\operatorname{Var}(X) + \mathrm{Cov}(X, Y) :: Var(X) + Cov(X, Y)
\mathbb{E}|X|^3                          :: E(Abs(X)**3)
\sin x \frac{d}{dx} x^2                  :: sin(x)*Derivative(x**2, x)
\Gamma^{|x|}(y) + \zeta'(0)              :: Gamma(y)**Abs(x) + Subs(diff(zeta(t), t), t, 0)
\Pr(X > 1, |Y| < 2)                      :: P((X > 1) & (Abs(Y) < 2))
1{,}000{,}000 + 10,\!000 + 50\%          :: 1010000 + 1/2
0.\overline{3} + 0.1\overline{6}         :: 1/2
\log_28 + \exp{x+1} + \sin -x + \|x\|    :: log(8, 2) + exp(x + 1) + sin(-x) + Abs(x)
\sin(x+y)t + sin(x) + rate               :: sin(x + y)*t + sin(x) + rate
\Phi^{-1}(x) + \mathrm{erf}^{-1}(x)      :: -sqrt(2)*erfcinv(2*x) + erfinv(x)
\Phi(x) + \gamma_{\text{EM}} + z^*       :: erfc(-x/sqrt(2))/2 + EulerGamma + conjugate(z)
v^*{}^2 + v^{*} + (a)_n                  :: v_star**2 + v_star + rf(a, n)
2\,_2F_1(a,b;c;x) + {{}_{1}F_{1}}({a \atop b};x) :: 2*hyp2f1(a, b, c, x) + hyper([a], [b], x)
\sum_{k=1}^n k + k^2 + 1                 :: Sum(k + k**2, (k, 1, n)) + 1
\sum_{j,k=1}^n jk                        :: Sum(j*k, (k, 1, n), (j, 1, n))
\sum_{1 \le j \le k \le n} jk            :: Sum(j*k, (k, j, n), (j, 1, n))
\int_{u=0}^1 {u du} + \int_{[a,b]} u \quad \mathop{du} :: Integral(u, (u, 0, 1)) + Integral(u, (u, a, b))
\left[ a u^2 \right]_1^3                 :: 8*a
\mathbb{E} X^2 - \langle X \rangle^2 + Var(X) :: E(X**2) - E(X)**2 + Var(X)
\mathbb{E}[\mathbf{1}_{X>0}]             :: E(Piecewise((1, X > 0), (0, True)))
P(X > 1 | X > 0)                         :: P(X > 1, X > 0)
\left\{\begin{array}{ll} x & \text{if $x>0$} \end{array}\right. :: Piecewise((x, x > 0))
P(X > 1 \mid X > 0)                      :: P(And(X > 1, X > 0))/P(X > 0)
\begin{cases} x, & \text{if } x>0 \\ 0 & \text{otherwise.} \end{cases} :: Piecewise((x, x > 0), (0, True))
"""

# A section sign marks the place that the error must point at.
REFUSED = r"""
\sin x §y = 1                  :: argument of sin
\cos\theta §x = 1              :: argument of cos
\sin x§/2 = 1                  :: argument of sin
\sin(n+1)§x = 1                :: argument of sin
\ln x§(1-x) = 1                :: argument of log
\ln{x}§^2 = 1                  :: argument of log
n + 1 §\bmod 2 = 1             :: brackets
P_2§^2(x) = 1                  :: power or an order
\log§^{(2)} x = 1              :: power or an order
§H_n^{(2)} = 1                 :: another function
1/2§x = 1                      :: a/bc
x^2§3 = 1                      :: x^23
\frac12§3 = 1                  :: add braces
x§^-1 = 1                      :: braces
x^2§^3 = 1                     :: double superscript
2 §3 = 6                       :: side by side
x§2 = 1                        :: x_2
2§\frac{1}{2} = 1              :: mixed number
§1e-3 = x                      :: power of ten
0§,5 = x                       :: decimals
§{a+b}^2 = 1                   :: braces do not print
\ln 2§\cosh x = 1              :: argument of log
\mathbb{E}(X-a)§^2 = 1         :: ambiguous
\mathbb{E}X§Y = 1              :: argument of E
\sum_{i=1}^n i + §i^2 = 1      :: inside the sum
§abs(x) = 1                    :: operatorname
0§{,}500 = x                   :: decimals
§\mathbf{x} = x                :: another symbol
\int_{§y=0}^1 x\,dx = 1        :: differential is dx
|2|x§|-1| = 1                  :: bars
(a+b§] = 1                     :: does not close
\frac{a}§{b = 1                :: never closed
a = b §\quad x > 0             :: wide gap
a = b §\qquad (3)              :: wide gap
a = b§, x > 0                  :: conditions
a = b §\text{ for all } x      :: words are not read
a = b §% c                     :: comments
a = 1 + §\cdots                :: dots
a §\approx b                   :: approximation
a = §\pm b                     :: each sign
a = §\farc{1}{2}               :: did you mean \frac?
a = §q                         :: undeclared symbol q
a = §E                         :: undeclared symbol E
a = §\operatorname{erff}(x)    :: did you mean erf?
a = §                          :: missing
§\int_0 x \, dx = 1            :: both limits
§\int_0^1 x = 1                :: differential
\int_0^1 x \, dx \, §x = 1     :: integrand
\sum_{k=1}^n g§_k = 1          :: varies with k
\sum_§k k = 1                  :: range
\lim_{x \to 0} x + §x = 1      :: inside the limit
\frac{d}{dx}(x^2) §x = 1       :: differentiated
\frac{d§y}{dx} = 1             :: not a function
§\frac{d^2}{dx} x = 1          :: orders
\ln^{§-1} x = 1                :: inverse or a reciprocal
§\begin{tabular} 1 \end{tabular} = 1 :: environment
a = b \\ §c                    :: needs a relation
a = b \\ §- c = a              :: continue the last
"""


def table(text):
    return [tuple(cell.strip() for cell in line.split("::")) for line in text.strip().splitlines()]


@pytest.mark.parametrize(("latex", "plain"), table(READ))
def test_reads_as_the_plain_twin(latex, plain):
    (statement,) = read_latex(f"{latex} = 0.", SETTING).statements
    (twin,) = read_plain(f"{plain} == 0", SETTING).statements
    n = {sp.Symbol("n"): sp.Symbol("n", integer=True)}
    left, right = [comparable(each.left).xreplace(n) for each in (statement, twin)]
    assert left == right


def comparable(expr):
    """Evaluated from the leaves up, with integrals and sums left undone."""
    if not expr.args or expr.is_Indexed:
        return expr
    rebuilt = expr.func(*map(comparable, expr.args))
    return rebuilt.doit() if isinstance(rebuilt, sp.Subs) else rebuilt


@pytest.mark.parametrize(("marked", "cause"), table(REFUSED))
def test_refuses_at_the_place(marked, cause):
    with pytest.raises(InputError) as caught:
        read_latex(marked.replace("§", ""), SETTING)
    message, _, caret = str(caught.value).splitlines()
    assert cause in message
    assert caret.index("^") - 4 == min(marked.index("§"), len(marked.replace("§", "").rstrip()))


@pytest.mark.parametrize(
    ("latex", "links"),
    [
        (r"\boxed{a = b}.", ["a == b"]),
        ("$a = b < c$.", ["a == b", "b < c"]),
        (r"\[ a \leq b, \]", ["a <= b"]),
        (r"\begin{align*} a &= b \label{one} \\[2pt] &= c. \nonumber \\ \end{align*}", ["a == b", "b == c"]),
        (r"a ={}& b \\ &\quad - c \\ \ge{}& x", ["a == b - c", "b - c >= x"]),
        (r"a &= b, \\ -c &= x", ["a == b", "-c == x"]),
        (r"a &= b = \\ &= c", ["a == b", "b == c"]),
        (r"a &= 2\left( b \right. \\ &\left. + c \right)", ["a == 2*(b + c)"]),
    ],
)
def test_rows_and_relations_make_a_chain(latex, links):
    assert [shown.text for shown in read_latex(latex, SETTING).shown] == links


@pytest.mark.parametrize(
    ("symbols", "latex", "text"),
    [
        ("e, i", r"e^i = \mathrm{e}", "e**i == E"),
        ("Gamma, x", r"\Gamma(x) = 1", "Gamma*x == 1"),
        ("c, d", r"\int_c^d d\, x \,\mathrm{d}x = \frac{d}{c}", "Integral(d*x, (x, c, d)) == d/c"),
        ("phi, varphi", r"\phi = \varphi", "phi == varphi"),
        ("vhat, bar_r, mu_sa", r"\hat v \bar r = \mu_{s,a}", "vhat*bar_r == mu_sa"),
        ("A, b_A", r"b_{|\mathcal{A}|} = \mathcal{A}", "b_A == A"),
        ("v_pi, x, p", r"v^\pi = exp(x)", "v_pi == exp(x)"),
        ("d, x", r"\frac{d+1}{d x} = 1", "(d + 1)/(d*x) == 1"),
        ("J_0, x", r"J_0(x+1) = 1", "J_0*(x + 1) == 1"),
    ],
)
def test_a_declaration_decides_what_a_letter_is(symbols, latex, text):
    assert read_latex(latex, Setting(read_symbols({symbols: "real"}))).shown[0].text == text
