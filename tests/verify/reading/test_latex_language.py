"""Each form of the claim language has its usual notation in LaTeX."""

import pytest

import derivata
from derivata.verify.reading.claims import parse_entry, read_latex, read_plain
from derivata.verify.reading.setting import Setting, read_symbols

SYMBOLS = {
    "n": "integer [1, oo)",
    "a, b, t": "real",
    "A, B": "matrix(n, n)",
    "x, y": "vector(n)",
    "s": "sequence real",
    "f": "function(vector(n))",
    "g": "function(real)",
    "u": "function(real, real)",
}
SETTING = Setting.declare(SYMBOLS, {"X, Y": "joint"})

TWINS = r"""
x^\top A y = y^T A^{\mathsf{T}} x               :: x.T*A*y == y.T*A.T*x
\mathbf{x}' \boldsymbol{y} = \vec{x} \cdot y    :: x.T*y == dot(x, y)
(AB)^{-1} = A^{-\top}                           :: (A*B)**-1 == (A.T)**-1
\det A + |B| = \operatorname{tr}(A + I_n)       :: det(A) + det(B) == trace(A + eye(n))
\|x\|_2^2 + \lVert y \rVert_\infty = \|A\|_F    :: norm(x, 2)**2 + norm(y, oo) == norm(A, 'fro')
\langle x, y \rangle = \sum_{i=1}^n x_i y_i     :: dot(x, y) == Sum(x[i]*y[i], (i, 1, n))
\sum_i A_{ii} = (AB)_{1,1}                      :: Sum(A[i, i], (i, 1, n)) == Entry(A*B, 1, 1)
\sum_{i,j} A_{ij} = 0                           :: Sum(Sum(A[i, j], (j, 1, n)), (i, 1, n)) == 0
A \otimes B = B \otimes A                       :: kron(A, B) == kron(B, A)
A \odot B = e^{A}                               :: hadamard_product(A, B) == exp(A)
\lambda_{\max}(A) \ge 0                         :: lambda_max(A) >= 0
A \preceq B                                     :: A ⪯ B
\begin{vmatrix} a & b \\ 0 & t \end{vmatrix} = 1 :: det(Matrix([[a, b], [0, t]])) == 1
s_{n+1}^2 = s_1 + \cdots + s_n                  :: s[n + 1]**2 == s[1] + ... + s[n]
\max_{1 \le i \le n} s_i \ge s_1                :: Max(s[i], (i, 1, n)) >= s[1]
\nabla f(x) = \nabla^2 f(y) x                   :: grad(f, x) == hessian(f, y)*x
\nabla_x (x^\top x) = 2x                        :: Derivative(x.T*x, x) == 2*x
\frac{\partial}{\partial A} \det A = A          :: Derivative(det(A), A) == A
\frac{dg}{dt} = \partial_t u(a, t)              :: Derivative(g(t), t) == Derivative(u(a, t), t)
\int t \, dt = t^2/2 + C                        :: Integral(t, t) == t**2/2
a > 0 \implies a^2 > 0                          :: Implies(a > 0, a**2 > 0)
a = b \iff b = a                                :: Equivalent(Eq(a, b), Eq(b, a))
a \neq b                                        :: a != b
e^{a + t} \propto_t e^t                         :: Proportional(exp(a + t), exp(t), t)
\pi \approx 3.14                                :: Approx(pi, 3.14)
\min_{t \in [0, 1]} t^2 = \arg\max_t -t^2       :: Minimum(t**2, (t, 0, 1)) == ArgMax(-t**2, (t, -oo, oo))
(\sin t)' = (e^{a t})^{\prime}                  :: Derivative(sin(t), t) == Derivative(exp(a*t), t)
(x' y)' = A^T_{12}                              :: (x.T*y).T == Entry(A.T, 1, 2)
(a - b)_+ = [t]^+                               :: Max(a - b, 0) == Max(t, 0)
\sum_i \delta_{i,1} x_i = \delta(t)             :: Sum(KroneckerDelta(i, 1)*x[i], (i, 1, n)) == DiracDelta(t)
\sum_{k \in [n]} k = \sum_{k \in \{0, \dots, n\}} k :: Sum(k, (k, 1, n)) == Sum(k, (k, 0, n))
\sum_{k = \pm 1} k = \prod_{k \in \{a, 2\}} k :: Subs(k, k, 1) + Subs(k, k, -1) == Subs(k, k, a)*Subs(k, k, 2)
\sigma_{\max}(A) = \|x\|_B                      :: norm(A, 2) == sqrt(dot(x, B*x))
n^3 \equiv n \pmod{6}                           :: Mod(n**3, 6) == Mod(n, 6)
\sqrt{2} = 1.414\ldots                          :: Approx(sqrt(2), 1.414)
e^{-1} \approx 37\%                             :: Approx(exp(-1), 37*10**-2)
\int e^{-t^2} dt = \sqrt{\pi}                   :: Integral(exp(-t**2), (t, -oo, oo)) == sqrt(pi)
\frac{d^n}{dt^n} g(t) = 0                       :: Derivative(g(t), t, n) == 0
\sum_{k=0}^n \partial_t^{k+1} g(t) = 0          :: Sum(Derivative(g(t), t, k + 1), (k, 0, n)) == 0
\operatorname{Var} X = \operatorname{Cov}(Y)    :: Var(X) == Var(Y)
\frac{dg}{dt}(0) = 1                            :: Subs(Derivative(g(t), t), t, 0) == 1
\mathbf{1}_{a \in (0, 1)} = 1                   :: Piecewise((1, 0 < a < 1), (0, True)) == 1
\min_{r} r^2 - a r + b = 0                      :: Minimum(r**2 - a*r, (r, -oo, oo)) + b == 0
\max_k x_k - \min_k x_k = 0                     :: Max(x[k], (k, 1, n)) - Min(x[k], (k, 1, n)) == 0
P(X \in [a, b]) = 1                             :: P(a <= X <= b) == 1
\mathbb{E}[\mathbb{E}[X \mid Y]] = \mathbb{E} X :: E(E(X, Y)) == E(X)
"""


@pytest.mark.parametrize("row", TWINS.strip().splitlines())
def test_reads_as_the_plain_twin(row):
    latex, plain = (cell.strip() for cell in row.split("::"))
    assert read_latex(latex, SETTING).statements == read_plain(plain, SETTING).statements


@pytest.mark.parametrize(
    ("latex", "plain", "statement"),
    [
        (r"Z = 1 + e^{-a}", "Z = 1 + exp(-a)", "Z == 1"),
        (r"h(v) = \frac{v}{a}", "h(v) = v/a", "h(b) == 1"),
        (r"S_k = \sum_{i=1}^k s_i", "S[k] = Sum(s[i], (i, 1, k))", "S[n] == 1"),
    ],
)
def test_definitions_and_hypotheses(latex, plain, statement):
    settings = [
        Setting.read(read_symbols(SYMBOLS), {}, define=[define], assume=[assume], parse=parse_entry)
        for define, assume in ((latex, r"s_{j+1} = 2 s_j"), (plain, "s[j+1] == 2*s[j]"))
    ]
    assert read_plain(statement, settings[0]).statements == read_plain(statement, settings[1]).statements


def test_a_power_of_a_logarithm_is_read_both_ways():
    checked = derivata.check(latex=r"\ln(1 + x)^2 = 2 \ln(1 + x)", symbols={"x": "positive"})
    assert checked
    assert checked.reason.count("log((1 + x)**2)") == 1


def test_a_bold_letter_read_as_a_number_is_warned_of():
    (warning,) = read_latex(r"\mathbf{a} b = b \mathbf{a}", SETTING).warnings
    assert "printed as a vector" in warning


@pytest.mark.parametrize(
    ("latex", "plain"),
    [
        (r"\|x\|_\infty = \max_i |x_i|", "norm(x, oo) == Max(Abs(x[i]), (i, 1, n))"),
        (r"x^T y = 0", "x.T*y == 0"),
        (r"\max_{0 \le i < n} i = n", "Max(i, (i, 0, n - 1)) == n"),
        (r"\max_{k \in [n]} k = n", "Max(k, (k, 1, n)) == n"),
    ],
)
def test_a_declared_letter_keeps_its_usual_role(latex, plain):
    setting = Setting.declare(SYMBOLS | {"i, T": "integer [1, oo)"})
    assert read_latex(latex, setting).statements == read_plain(plain, setting).statements


@pytest.mark.parametrize(
    ("latex", "readings"),
    [
        (r"A^T = B", ["A.T == B", "A**T == B"]),
        (r"A^{-1}_{12} = 1", ["Entry(A**-1, 1, 2) == 1", "A[1, 2]**-1 == 1"]),
        (r"A^2_{12} = 1", ["A[1, 2]**2 == 1", "Entry(A**2, 1, 2) == 1"]),
        (
            r"\max_t -t^2 + t = 1",
            ["Maximum(-t**2, (t, -oo, oo)) + t == 1", "Maximum(-t**2 + t, (t, -oo, oo)) == 1"],
        ),
        (r"(\max_t -t^2) + t = 1", ["Maximum(-t**2, (t, -oo, oo)) + t == 1"]),
        (r"\partial_t g(t) t = 1", ["Derivative(g(t)*t, t) == 1", "Derivative(g(t), t)*t == 1"]),
        (r"(\sin t)^{(4)} = 1", ["sin(t)**4 == 1", "Derivative(sin(t), t, 4) == 1"]),
        (r"(tA)' = B", ["(t*A).T == B", "Derivative(t*A, t) == B"]),
        (r"g^2(t) = 1", ["g(t)**2 == 1", "g(g(t)) == 1"]),
        (r"t^{2/3} = 1", ["t**(2/3) == 1", "real_root(t, 3)**2 == 1"]),
        (r"n^{2/3} = 1", ["n**(2/3) == 1"]),
        (r"\operatorname{sinc}(t) = 1", ["sinc(t) == 1", "sinc(pi*t) == 1"]),
        (r"\cot^{-1} t = 1", ["acot(t) == 1", "pi/2 - atan(t) == 1"]),
        (r"(t)_n = 1", ["RisingFactorial(t, n) == 1", "FallingFactorial(t, n) == 1"]),
        (r"\nabla_x (Ax) = B", ["Derivative(A*x, x) == B", "Derivative(A*x, x).T == B"]),
        (r"\mathbb{E}[X - a]^2 = 1", ["E(X - a)**2 == 1", "E((X - a)**2) == 1"]),
        (r"\max_k -k^2 = 0", ["Maximum(-k**2, (k, -oo, oo)) == 0", "Max(-k**2, (k, -oo, oo)) == 0"]),
        (r"\nabla^2 f(x) = 0", ["hessian(f, x) == 0", "trace(hessian(f, x)) == 0"]),
        (r"\nabla^2 f(x) = A", ["hessian(f, x) == A"]),
        (r"\ln(a)^2 = b", ["log(a)**2 == b"]),
        (r"\prod_{k=1}^n a (1 - a) = 1", ["Product(a*(1 - a), (k, 1, n)) == 1"]),
        (
            r"\prod_{k=1}^n (1 - a) b = 1",
            ["Product((1 - a)*b, (k, 1, n)) == 1", "Product(1 - a, (k, 1, n))*b == 1"],
        ),
        (r"\max_{0 \le k \le n} k = n", ["Maximum(k, (k, 0, n)) == n", "Max(k, (k, 0, n)) == n"]),
    ],
)
def test_both_readings_are_kept(latex, readings):
    setting = Setting.declare(SYMBOLS | {"T": "integer [1, oo)"}, {"X": "any"})
    (statement,) = read_latex(latex, setting).statements
    expected = [read_plain(text, setting).statements[0].left for text in readings]
    assert [each.left for each in (statement, *statement.alternatives)] == expected


@pytest.mark.parametrize(
    ("latex", "domain", "verdict"),
    [
        (r"\min_p (p^2 + 2p) = -1", "positive", "refuted"),
        (r"\min_p (p^2 + 2p) = 0", "positive", "proved"),
        (r"\max_p p (1 - p)^2 = 4/27", "(0, 1)", "proved"),
        (r"\max_p p (5 - p) = 25/4", "integer [0, 5]", "refuted"),
        (r"\max_p p = 1/e", "[0, 1/E]", "proved"),
        (r"\sup_{p < 1} (-p) = 0", "positive", "proved"),
        (r"\max_{p \in \mathbb{R}} (4p - p^2) = 4", "(0, 1)", "proved"),
    ],
)
def test_an_extremum_takes_its_unwritten_ends_from_the_declared_domain(latex, domain, verdict):
    assert derivata.check(latex=latex, symbols={"p": domain}).verdict == verdict


def test_an_extremum_over_complex_numbers_is_refused():
    with pytest.raises(derivata.InputError, match="complex numbers"):
        derivata.check(latex=r"\min_z |z^2 + 1| = 1", symbols={"z": "complex"})


def test_a_vector_of_ones_takes_its_length_from_its_neighbours():
    (found,) = read_latex(r"\mathbf{1}^\top (x - a \mathbf{1}) = 0", SETTING).statements
    assert [found] == list(read_plain("ones(n, 1).T*(x - a*ones(n, 1)) == 0", SETTING).statements)


@pytest.mark.parametrize(
    ("latex", "holds"),
    [
        (r"\langle x, x \rangle = \|x\|^2", True),
        (r"\langle x, y \rangle = x^\dagger y", True),
        (r"\langle x, y \rangle = y^\dagger x", True),
        (r"\langle x, y \rangle = \langle y, x \rangle", False),
    ],
)
def test_a_complex_inner_product_conjugates_either_argument(latex, holds):
    checked = derivata.check(latex=latex, symbols={"x, y": "complex vector(2)"})
    assert checked.verdict in (("proved", "supported") if holds else ("refuted",))


@pytest.mark.parametrize(
    ("latex", "holds"),
    [
        (r"(\sum_i x_i)^2 = \|x\|^2 + \sum_{i \ne j} x_i x_j", True),
        (r"(\sum_i x_i)^2 = \|x\|^2 + \sum_{i < j} x_i x_j", False),
        (r"\sum_i \sum_{j \le i} A_{ij} = \sum_j \sum_{j \le i} A_{ij}", True),
    ],
)
def test_a_sum_over_pairs(latex, holds):
    checked = derivata.check(latex=latex, symbols={"x": "vector(3)", "A": "matrix(3, 3)"})
    assert checked.verdict in (("proved", "supported") if holds else ("refuted",))


def test_a_prime_with_no_clear_variable_is_refused():
    with pytest.raises(derivata.InputError, match="name the variable"):
        read_latex("(a b)' = b", SETTING)
