# ruff: noqa: E501
"""Short passages, each with what its last step must be. The labels are model-labelled."""

import pytest

from derivata import check_document

PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath,physics}
\newcommand{\bx}{\mathbf{x}}
\newcommand{\E}{\mathbb{E}}
\begin{document}
"""

# The passage, with @ for the place of a slip; what was meant there; and the slip.
SLIPS = r"""
Thus \[ (a+b)^2 - (a-b)^2 = @ab. \]                                             :: 4 :: 3
So \[ \sum_{i=1}^n (x_i - m)^2 = \sum_{i=1}^n x_i^2 - 2m \sum_{i=1}^n x_i + @m^2 \] :: n :: {}
Let $Z = 1 + e^{-\beta h}$. Then \[ -\pdv{\beta} \ln Z = \frac{h}{e^{\beta h} @ 1} \] :: + :: -
Hence \[ (\bx - \mathbf{b})^T A (\bx + \mathbf{b}) = \bx^T A \bx - \mathbf{b}^T A \bx + \bx^T A@ \mathbf{b} - \mathbf{b}^T A \mathbf{b} \] :: {} :: ^{-1}
So \[ \E[(X - \E[X])^2] = \E[X^2] @ \E[X]^2 \]                                  :: - :: +
Then \[ \int_0^\infty x e^{-\lambda x} \, dx = \frac{1}{\lambda^@} \]           :: 2 :: 3
We get \[ \int x \cos x \, dx = x \sin x @ \cos x + C \]                        :: + :: -
Try $y = e^{2x} \sin x$. Then \[ y' = e^{2x} (@\sin x + \cos x) \]              :: 2 :: {}
\begin{align} 3x + 2 &= a x + b \\ \implies x &= \frac{b @ 2}{3 - a} \end{align} :: - :: +
So \[ \begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix} \begin{pmatrix} 1 \\ 1 \end{pmatrix} = \begin{pmatrix} 3 \\ @ \end{pmatrix} \] :: 7 :: 6
Let $x_{t+1} = x_t - \eta g_t$, for a vector $u$. Then \[ \|x_{t+1} - u\|^2 = \|x_t - u\|^2 - 2\eta \langle g_t, x_t - u \rangle + \eta@ \|g_t\|^2 \] :: ^2 :: {}
This gives \[ p = \frac{12}{7} \times 0.5 = @ \]                                :: 0.857 :: 0.587
We have \[ \log \prod_{i=1}^n \frac{p(x_i)}{q(x_i)} = \sum_{i=1}^n \log p(x_i) @ \sum_{i=1}^n \log q(x_i) \] :: - :: +
So \[ s = (u + v)(u - v) \] and, multiplying out, \[ = u^2 @ v^2 \]             :: - :: +
Hence \[ p(a \mid b) = \frac{p(b \mid a) p(a)}{p(b)@} \]                       :: {} :: ^2
So \[ p(m \mid x) \propto e^{-(x - m)^2} e^{-m^2} \propto e^{-@m^2 + 2mx} \]    :: 2 :: {}
So \[ \log q(z) = -(z - m)^2 + \text{const} = -z^2 @ 2mz + \text{const} \]      :: + :: -
So \[ \frac{d}{dt} \left( f(t) g(t)^2 \right) = f'(t) g(t)^2 + @ f(t) g(t) g'(t) \] :: 2 :: {}
So \[ \sup_{\|\mathbf{w}\| \le B} \langle \mathbf{w}, 2\bx \rangle = @ \sup_{\|\mathbf{w}\| \le B} \langle \bx, \mathbf{w} \rangle \] :: 2 :: 4
So \[ \log \mathcal{N}(x \mid m, s^2) = -\frac{(x - m)^2}{@s^2} - \frac12 \log(2 \pi s^2) \] :: 2 :: 4
So \[ z = -2m \sum_{i=1}^n x_i + n m^2 = -2 @ m \bar{x} + n m^2 \]              :: n :: {}
So \[ \sum_{i=1}^n (a_i + b_i)^2 = \sum_{i=1}^n (a_i^2 + 2 a_i b_@ + b_i^2) \]  :: i :: j
Assume \[ (a + b + c)^2 - (a - b - c)^2 + a^2 = 4ab + 4ac @ a^2 \]              :: + :: -
Let \[ E = \frac{m v^2}{2} + \frac{k x^2}{2} \] Therefore \[ E = \frac{m v^2}{2} @ \frac{k x^2}{2} \] :: + :: -
So \[ \frac{\partial}{\partial \sigma^2} \left( \log \sigma^2 + \frac{a}{\sigma^2} \right) = \frac{1}{\sigma^2} @ \frac{a}{\sigma^4} \] :: - :: +
So \[ \mathbf{a} \times (\mathbf{b} + \bx) = \mathbf{a} \times \mathbf{b} @ \bx \times \mathbf{a} \] :: - :: +
With $B = LU$ we get \[ B^{-1} = @ \]                                           :: U^{-1} L^{-1} :: L^{-1} U^{-1}
For the matrices $V$ and $W$ we get \[ V(W h + b) = @ h + V b \]                :: V W :: W V
So \[ (J_x + i J_y)(J_x - i J_y) = J_x^2 + J_y^2 @ i (J_x J_y - J_y J_x) \]     :: - :: +
Quantum operators $A$, $B$, $C$ obey \[ [A, BC] = [A, B] C + @ \]               :: B [A, C] :: [A, C] B
So \[ |1 - a e^{-j\omega}|^2 = 1 - @a \cos\omega + a^2 \]                       :: 2 :: {}
Let $x = r \cos\phi$ and $y = r \sin\phi$, so \[ \dot x = \dot r \cos\phi - r \dot\phi \sin\phi \] and \[ \dot x^2 + \dot y^2 = \dot r^2 + r@ \dot\phi^2 \] :: ^2 :: {}
Let $b = (X^T X)^{-1} X^T y$ and $r = y - X b$. Then \[ r^T r = y^T y @ b^T X^T y \] :: - :: +
Let $f(x) = x^T A x - 2 b^T x$ with $A$ a symmetric matrix. Its gradient is \[ \nabla f(x) = 2 A x @ 2 b \] :: - :: +
Take \[ s k^\alpha = (n + \delta) k \] whence \[ k = \left( \frac{s}{n + \delta} \right)^{1/(1 @ \alpha)} \] :: - :: +
Take \[ (n + 2)(n + 1) c_{n+2} + c_n = 0 \] Hence \[ c_{n+2} = @\frac{c_n}{(n + 1)(n + 2)} \] :: - :: {}
So \[ z = \sum_{k=1}^\infty k p (1 - p)^{k-1} = \frac{1}{p@} \]                 :: {} :: ^2
So \[ z = \frac2L \int_0^L x \sin^2 \frac{n \pi x}{L} \, dx = \frac{L}{@} \]   :: 2 :: 4
So \[ z = \int_0^\pi \sin(n t) \, dt = \frac{1 @ (-1)^n}{n} \]                  :: - :: +
So \[ \frac{d}{dx} \left( x \sin(90 x) \right) = \sin(90 x) @ 90 x \cos(90 x) \] :: + :: -
"""

NO_SLIPS = r"""
Define \[ f(x) = (x + 1)^2 - x^2 \]                                             :: given
Solve \[ (x + 1)^2 = x^2 - 2x + 1 \]                                            :: given
It is tempting, but wrong, to conclude that \[ (a + b)^2 = a^2 + b^2 - 2ab \]   :: unchecked
Let $y = C e^{2x}$. For another equation, take \[ y = C e^{3x} \]               :: given
So \[ \left[ -e^{-u} \right]_0^\infty = 1 \]                                    :: holds
So \[ \sin(n \pi) + \cos(n \pi) = (-1)^n \]                                     :: holds
So \[ \sum_{k=0}^\infty r^k = \frac{1}{1 - r} \]                                :: holds
So \[ f(x + y) (x + y) = f x (x + y) + f y (x + y) \] for the function $f(x)$   :: unchecked
For matrices $A$ and $B$, then \[ (A + B)^2 = A^2 + 2AB + B^2 \]                :: unchecked
So \[ x^T A y + y^T A x = 2 x^T A y \]                                          :: unchecked
Hence \[ 2 (x^2 + x + C) = 2x^2 + 2x + C \]                                     :: unchecked
We get \[ \frac{1}{3} + \frac{1}{7} = 0.476 \]                                  :: holds
So \[ \lim_{n \to \infty} \ln \left( 1 + \frac1n \right)^n = 1 \]               :: holds
So \[ \prod_{j=1}^m e^{a_j} e^{b} = e^b \prod_{j=1}^m e^{a_j} \]                :: holds
For $i = 1$ it is plain. Then \[ i = 2 \]                                       :: unchecked
So \[ \frac{1 - (-1)^n}{n} = \begin{cases} 2/n & \text{if } n \text{ odd} \\ 0 & \text{otherwise} \end{cases} \] :: unchecked
So \[ z = a u_{xy} + b u_{yx} + c = (a + b) u_{xy} + c \]                        :: unchecked
So \[ \sup_{f \in F} (f(a) + f(b)) = \sup_{f \in F} f(a) + \sup_{f \in F} f(b) \] :: unchecked
So \[ z = \sup_{x \in A} (g(x) + c) = c + \sup_{x \in B} g(x) \]                :: unchecked
So \[ z = f(u) - \min_{x \in S} f(x) = f(u) - f(y) \]                           :: unchecked
So \[ z = \mathbf{z}^T A A \mathbf{z} = \mathbf{z}^T A \mathbf{z} \]            :: unchecked
So \[ z = X (X^T X)^{-1} X^T \mathbf{y} = P \mathbf{y} \]                       :: unchecked
So \[ z = A \E[X X^T] A^T = A I A^T \]                                          :: unchecked
So \[ z = \sum_{k=1}^n a_k \E[z^{X_1}]^k = \sum_{k=1}^n a_k \E[z^X]^k \]        :: unchecked
So \[ s = \frac{67968}{24 - 2} = 3089 \]                                        :: unchecked
So \[ z = (a + b)^2 + 2 O \left( h^2 \right) = a^2 + 2ab + b^2 + O \left( h^2 \right) \] :: unchecked
Thus \[ x = \frac{-b + \sqrt{b^2 - 4c}}{2} \] or else, for the other root, let \[ x = \frac{-b - \sqrt{b^2 - 4c}}{2} \] :: given
So \[ z = [a - b]_+ - [b - a]_+ = a - b \]                                      :: holds
So \[ z = \mathbf{1}^T (\bx + \mathbf{b}) = \mathbf{1}^T \bx + \mathbf{b}^T \mathbf{1} \] :: holds
So \[ z = \lVert \bx + \mathbf{b} \lVert^2 = \|\bx\|^2 + 2 \bx^T \mathbf{b} + \|\mathbf{b}\|^2 \] :: holds
\section{One} Let $g = 0$. \section{Two} So \[ z = (r + g v)^2 = r^2 + 5 g v \]    :: unchecked
Let $a = \frac{1}{\pi} \int_{-\pi}^\pi f(t) \, dt$. So \[ z = \frac{1}{\pi} \int_{-\pi}^\pi f(t) \, dt = \frac{1}{\pi} \int_0^\pi \pi \, dt \] :: unchecked
Let \[ a_{k+2} = \frac{a_k}{(k+2)(k+1)} \] Then \[ a_2 = \frac{a_0}{2} \]     :: holds
\section{One} Let $y = e^{3x} + x e^{3x}$. \section{Two} Hence the equation is \[ y'' + 9y = 4y' \] :: unchecked
In one case $u_2 = 0$. So \[ v = \alpha a + \beta b = \alpha a + \beta (u_2 - b) \] :: unchecked
So \[ \sigma(-a) = 1 - \sigma(a) \]                                             :: holds
So \[ a^2 + b^2 \ge 2ab \]                                                      :: holds
We get \[ \frac{dy}{y} = x \, dx \]                                             :: unchecked
So \[ \sqrt{1 + x} \approx 1 + \frac{x}{2} \]                                   :: unchecked
So \[ z = X^T X \mathbf{y} = X X^T \mathbf{y} \]                                :: unchecked
Let $\hat a = \sqrt{\hbar} (\hat x + \hat p)$ and $\hat x = (\hat a + \hat b)/\sqrt{\hbar}$. So \[ (\hat a + \hat b)^2 = \hat a^2 + \hat b^2 + 2 \hat b \hat a \] :: unchecked
For odd $n$ this gives \[ \frac{2}{n} (1 - (-1)^n) = \frac{4}{n} \]             :: unchecked
For equal masses this gives \[ \frac{m_1 m_2}{m_1 + m_2} = \frac{m_1}{2} \]     :: unchecked
Since $R$ is a projection, \[ s = z^T R^T R z = z^T R z \]                      :: unchecked
So \[ q (E + v \times B) = q E - q B \times v \]                                :: unchecked
So \[ q (E + v \times B) = q E + q B \times v \]                                :: unchecked
So \[ \mathbf{a} \cdot \mathbf{b} \times \bx = \mathbf{b} \cdot \bx \times \mathbf{a} \] :: holds
So \[ f * (g h) = (f * g) h \]                                                  :: unchecked
So \[ \hbar (\hat A + \hat B)(\hat A - \hat B) = \hbar (\hat A^2 - \hat B^2) \] :: unchecked
So \[ z = X (X^T X)^{-1} X^T \mathbf{y} = \mathbf{y} \]                         :: unchecked
Let $\mathbf{p} = \bx - (\bx \cdot \hat{\mathbf{n}}) \hat{\mathbf{n}}$. Then \[ \mathbf{p} \cdot \mathbf{p} = \bx \cdot \bx - (\bx \cdot \hat{\mathbf{n}})^2 \] :: unchecked
A disc has \[ I = \frac12 M a^2 \] and so a ring has \[ I = M a^2 \]            :: unchecked
Let $H = 1/(1 - a)$. \section{Gain} For a matrix $H$, so \[ z = (H + K)^2 = H^2 + 2 H K + K^2 \] :: unchecked
Thus \[ A \sin(kL) + B \cos(kL) = A \sin(kL) \] and \[ e^{ik(x + L)} = e^{ikx} \] so \[ A e^{\kappa L} + B e^{-\kappa L} = A e^{\kappa L} - D e^{-\kappa L} \] :: unchecked
"""

COMMENTED = r"""
let f: convex function(real) :: So \[ f(\tfrac{a + b}{2}) \le \tfrac12 (f(a) + f(b)) \]  :: holds
define g = 2*a + b           :: So \[ g^2 - b^2 = 4a (a + b) \]                          :: holds
define g = 2a + \frac{b}{1}  :: So \[ g^2 - b^2 = 4a (a - b) \]                          :: slip
assume p + q == 1            :: So \[ p^2 - q^2 = p - q \]                               :: holds
let A, B: matrix(n, n)       :: So \[ (A + B)^2 = A^2 + 2AB + B^2 \]                     :: slip
define y = \bx^T \bx          :: So \[ 2y = 3 \|\bx\|^2 \]                                 :: slip
assume v(s) = r(s) + g v(n(s)) :: So \[ v(s) - g v(n(s)) = r(s) \]                        :: holds
let v, B: vector(3)          :: So \[ v \times (B + v) = -B \times v \]                  :: holds
given                        :: So \[ (a + b)^2 = a^2 + ab + b^2 \]                      :: given
skip                         :: So \[ (a + b)^2 = a^2 + ab + b^2 \]                      :: unchecked
"""


def table(text):
    return [tuple(cell.strip() for cell in line.split("::")) for line in text.strip().splitlines()]


PASSAGES = [
    *[(text.replace("@", meant.replace("{}", "")), "holds") for text, meant, _ in table(SLIPS)],
    *[(text.replace("@", slip.replace("{}", "")), "slip") for text, _, slip in table(SLIPS)],
    *table(NO_SLIPS),
    *[(f"% derivata: {comment}\n{text}", status) for comment, text, status in table(COMMENTED)],
]


@pytest.mark.parametrize(("passage", "status"), PASSAGES)
def test_the_last_step(passage, status, tmp_path):
    path = tmp_path / "paper.tex"
    path.write_text(PREAMBLE + passage + "\n\\end{document}\n")
    document = check_document(path, workers=1, cache=False, timeout=600)
    assert (document.steps[-1].status, len(document.slips)) == (status, status == "slip"), document.steps[-1]
    assert not document.notices


@pytest.mark.parametrize(("text", "meant", "slip"), table(SLIPS))
def test_a_repair_holds_when_it_is_pasted_back(text, meant, slip, tmp_path):
    path = tmp_path / "paper.tex"
    source = PREAMBLE + text.replace("@", slip.replace("{}", "")) + "\n\\end{document}\n"
    path.write_text(source)
    (found,) = check_document(path, workers=1, cache=False, timeout=600).slips
    assert (found.verdict, found.grade) == ("refuted", "certified")
    if found.latex in source:
        path.write_text(source.replace(found.latex, found.repairs[0].statement))
        assert check_document(path, workers=1, cache=False, timeout=600).steps[-1].status == "holds"
    else:
        assert found.repairs[0].statement != found.latex


def test_a_missing_transpose_is_a_slip_with_no_witness(tmp_path):
    path = tmp_path / "paper.tex"
    passage = r"So \[ (\bx + \mathbf{b})^T \mathbf{c} = \bx^T \mathbf{c} + \mathbf{b} \mathbf{c} \]"
    path.write_text(PREAMBLE + passage + "\n\\end{document}\n")
    (found,) = check_document(path, workers=1, cache=False, timeout=600).slips
    assert (found.witness, found.repairs[0].change) == (None, "a missing transpose")


def test_a_usual_definition_is_listed_as_assumed(tmp_path):
    path = tmp_path / "paper.tex"
    path.write_text(PREAMBLE + r"So \[ a B(a, 1) + 1 = 2 B(1, 1) \]" + "\n\\end{document}\n")
    (step,) = check_document(path, workers=1, cache=False, timeout=600).steps
    assert (step.status, step.uses) == ("holds", ())
    assert any(each.startswith("B(a, b) = ") for each in step.assumes)
