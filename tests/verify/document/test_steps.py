# ruff: noqa: E501
"""Short passages, each with what its last step must be. The labels are model-labelled."""

from fractions import Fraction
from inspect import signature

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
Thus \[ \frac{d}{dx}e^{-a|x|} = @ a e^{ax} \] for all $x \le 0$. :: {} :: 2
Let $x<0$. Then we have \[ \sqrt{x^2+x^4} = @x\sqrt{1+x^2} \] :: - :: {}
Let $x \in \mathbb{R}_{-}$. Then we have \[ \sqrt{x^2+x^4} = @x\sqrt{1+x^2} \] :: - :: {}
Let $x > 0$. Then we have \[ \sqrt{x^2+x^4} = @x\sqrt{1+x^2} \] :: {} :: -
Let $x, y<0$. Then \[ |x| y + |y| x + xy = @ x y \] :: - :: {}
Suppose that $\theta \in (\pi/2, \pi)$. Then \[ r\sqrt{1-\sin^2\theta} = @r\cos\theta \] :: - :: {}
For $x > 5$ we get \[ |x - 5| + 2x = 3x @ 5 \] :: - :: +
For $a < b$ we get \[ |a - b| + a + b + c = @b + c \] :: 2 :: 3
Let $y\in\{0,1\}$. Then \[ (y-p)^2 = y @ 2yp+p^2 \] :: - :: +
Let $y\in\{-1,+1\}$. Then \[ (y-f)^2 = 1 @ 2yf+f^2 \] :: - :: +
Let $s_i\in\{\pm 1\}$. Then \[ \sum_{i=1}^n (s_i-p)^2 = \sum_{i=1}^n (1 @ 2s_ip+p^2) \] :: - :: +
Let $\mathbf{y}\in\{0,1\}^n$. Then \[ \sum_{i=1}^n (y_i-p)^2 = \sum_{i=1}^n (y_i @ 2y_ip+p^2) \] :: - :: +
Let $X\in\{0,1\}$. Then \[ \operatorname{Var}(X) = \E[X] @ \E[X]^2 \] :: - :: +
For $n \ge 10$ we get \[ \sum_{k=1}^n k = \frac{n (n @ 1)}{2} \] :: + :: -
Let $A$ be a skew-symmetric matrix. Hence \[ u^\top A v = @v^\top A u \] :: - :: {}
Let $S\in\mathbb{R}^{n\times n}$ be skew-symmetric. Then \[ (I+S)^\top(I+S) = I @ S^2 \] :: - :: +
For an antisymmetric matrix $W$ we get \[ (A + W)^\top B = A^\top B - @W B \] :: {} :: 2
Let $A^\top = -A$. Then \[ u^\top A v + u^\top v = u^\top v @ v^\top A u \] :: - :: +
Let $R\in\mathbb{R}^{n\times n}$ be an involution. Then \[ (I+R)(I - R) + R^3 = @R \] :: {} :: -
Let $H\in\mathbb{R}^{n\times n}$ be idempotent. Hence \[ (I-2H)(I + H) = I @ 3H \] :: - :: +
Let $D$ and $F$ be diagonal matrices. Then \[ (D+F)^2 = D^2 @ 2DF + F^2 \] :: + :: -
Let $T$ be a stochastic matrix. Hence \[ (I-\gamma T)\mathbf{1} = (1@\gamma)\mathbf{1} \] :: - :: +
Since $X$ is an indicator, we have \[ \operatorname{Var}(X) = \E[X] @ \E[X]^2 \] :: - :: +
For fermions we get \[ 1 - \frac{1}{e^{x} + 1} = \frac{1}{e^{-x} @ 1} \] :: + :: -
Since $E$ is negative, we get \[ \sqrt{2m\lvert E\rvert}/\hbar = \sqrt{@2mE}/\hbar \] :: - :: {}
The first-order condition gives \[ z = r(1+u)(1-(1+u)) = @ru(1+u) \] :: - :: {}
The energy is \[ E = \frac{m v^2}{2} + \frac{k x^2}{2} \] The energy is therefore \[ E = \frac{m v^2}{2} @ \frac{k x^2}{2} \] :: + :: -
One root is \[ x = \frac{-b+\sqrt{b^2-4c}}{2} \] The other one is \[ x = \frac{-b-\sqrt{b^2-4c}}{2} = -\frac{b}{2} @ \frac{\sqrt{b^2-4c}}{2} \] :: - :: +
Thus \[ \int_0^\infty x^2e^{-ax}dx = \frac{@}{a^3} \] :: 2 :: 1
Thus \[ \frac{d}{dx}e^{-a|x|} = @ a e^{ax} \quad\text{if $x<0$} \] :: {} :: 2
Let $x<0$. Then we are done. Now let $x>0$. Then \[ \sqrt{x^2+x^4} = @x\sqrt{1+x^2} \] :: {} :: -
For $x \in [-1, 0]$ we get \[ (1-|x|)^2 = 1 @ 2x + x^2 \] :: + :: -
Let $m \in \{-\frac12, \frac12\}$. Then \[ (m + a)^2 = \frac14 @ 2ma + a^2 \] :: + :: -
Let $n$ be a negative integer. Then \[ |n| + n^2 + a = n^2 @ n + a \] :: - :: +
\section{A} Let $y\in\{0,1\}$. \section{B} Thus \[ (y-p)^2 = y@ - 2yp+p^2 \] :: ^2 :: {}
Let $u<0$ and $u = a - b$. Then \[ |u| + 2a + c = a @ b + c \] :: + :: -
For $i \in \{1, \dots, n\}$ we get \[ (a_i - b)^2 = a_i^2 @ 2 a_i b + b^2 \] :: - :: +
Let $A$ be a matrix with $A^2 = I$. Then \[ (I + A)^2 A = 2 I @ 2 A \] :: + :: -
So \[ z = \frac{n(n+1)(2n+1)}{6} + (n+1)^2 = \frac{(n+1)(n+2)(2n+@)}{6} \] Suppose for a contradiction that it is odd. :: 3 :: 1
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
Since $R$ is a projection, \[ s = z^T R^T R z = z^T R z \]                      :: holds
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
The case $x<0$ is trivial. Otherwise we have \[ \sqrt{x^2+x^4} = x\sqrt{1+x^2} \] :: holds
Since the density vanishes for $x<0$, we have \[ \sqrt{x^2+x^4} = x\sqrt{1+x^2} \] :: holds
So \[ u = -1 \] for $x<0$, and hence \[ \sqrt{x^2+x^4} = x\sqrt{1+x^2} \] otherwise. :: holds
So \begin{align} \sqrt{x^2+x^4} &= -x\sqrt{1+x^2}, & x<0, \\ \sqrt{x^2+x^4} &= x\sqrt{1+x^2}, & x>0 \end{align} :: given
For $x_i<0$ we get \[ |x_i| + |x_j| + c = -x_i + x_j + c \] :: unchecked
For $u \ll 1$ this gives \[ r(1+u)(1-(1+u)) = -ru \] :: unchecked
To the left of the barrier we thus have \[ \frac{d}{dx}e^{-a|x|} = a e^{ax} \] :: unchecked
Let $M$ be a nilpotent matrix. Then \[ (I+M)(I - M) = I + M^2 \] :: unchecked
The structure constants are antisymmetric, so \[ z = F_{ij} u + F_{ji} v = F_{ij} u - F_{ij} v \] :: unchecked
Let $A$ be a traceless matrix. Then \[ \operatorname{tr}(A + B^\top B) = \operatorname{tr}(B^\top B - A) \] :: unchecked
Since the labels are binary, we have \[ (y-p)^2 = y - 2yp + p^2 \] :: unchecked
The entries are zero or one, and hence \[ \sum_j A_{ij}^2 = \sum_j A_{ij} \] :: unchecked
For fermionic operators in quantum theory we obtain \[ (\hat c^\dagger\hat c)^2 = \hat c^\dagger\hat c \] :: unchecked
The energy is negative. Hence \[ \sqrt{2m\lvert E\rvert}/\hbar = \sqrt{-2mE}/\hbar \] :: unchecked
Both charges are negative, so \[ |p| + |q| + c = c - (p + q) \] :: unchecked
Linearising gives \[ r(1+u)(1-(1+u)) = -ru \] :: unchecked
We linearize about the origin. This gives \[ r(1+u)(1-(1+u)) = -ru \] :: unchecked
Thus \[ r(1+u)(1-(1+u)) = -ru \] to first order in $u$. :: unchecked
Since the coin is fair, we get \[ p (1 - p) + p a = p^2 + p a \] :: unchecked
One root is \[ x = \frac{-b+\sqrt{b^2-4ac}}{2a} \] The other choice of sign gives \[ x = \frac{-b-\sqrt{b^2-4ac}}{2a} \] :: unchecked
One root is \[ x = \frac{-b+\sqrt{b^2-4ac}}{2a} \] The other choice of sign gives \[ x = -\frac{b}{2a} - \frac{\sqrt{b^2-4ac}}{2a} \] :: unchecked
One root is \[ x = \frac{-b+\sqrt{b^2-4ac}}{2a} \] The smaller one is then \[ x = -\frac{b}{2a} - \frac{\sqrt{b^2-4ac}}{2a} \] :: unchecked
Descent is \[ \theta_{t+1} = \theta_t - \eta\nabla J(\theta_t) \] Maximising instead gives \[ \theta_{t+1} = \theta_t + \eta\nabla J(\theta_t) \] :: unchecked
Descent is \[ \theta_{t+1} = \theta_t - \eta\nabla J(\theta_t) \] Ascent gives \[ \theta_{t+1} = \theta_t + \eta\nabla J(\theta_t) \] :: unchecked
Descent is \[ \theta_{t+1} = \theta_t - \eta\nabla J(\theta_t) \] Maximising instead gives \[ \theta_{t+1} - \theta_t = \eta\nabla J(\theta_t) \] :: unchecked
Bosons have \[ n = \frac{g}{e^{\beta(\epsilon - \mu)}-1} \] For fermions we get \[ n = \frac{g}{e^{\beta(\epsilon-\mu)}+1} \] :: unchecked
If $x<0$ then $y=0$. Thus \[ \sqrt{x^2+x^4} = x\sqrt{1+x^2} \] :: holds
Unless $x<0$, we have \[ \sqrt{x^2+x^4} = x\sqrt{1+x^2} \] :: holds
Let $x>0$. Then \[ u = x \] In the remaining case we get \[ \sqrt{x^2+x^4} = -x\sqrt{1+x^2} \] :: unchecked
Thus \[ \sqrt{x^2+x^4} = x\sqrt{1+x^2}. \] For $x<0$ the sign changes. :: holds
For $x < -L$ we get \[ \frac{d}{dx}e^{-a|x|} = a e^{ax} \] :: unchecked
For $a+b<0$ we get \[ |a+b| + c^2 = c^2 - (a + b) \] :: unchecked
Let $X \sim \mathrm{Bernoulli}(p)$. Then \[ \operatorname{Var}(X) = \E[X] - \E[X]^2 \] :: unchecked
Let $y : S \to \{0,1\}$. Then \[ (y(s)-p)^2 = y(s) - 2y(s)p+p^2 \] :: unchecked
Let $A \in \{0,1\}^{n \times n}$. Then \[ \sum_j A_{ij}^2 = \sum_j A_{ij} \] :: holds
Let $x < \infty$ and $y > -\infty$ and $z > \infty$ and $w \in \{\}$, $v \in (i, 2i)$, $q \in \{1/0\}$, $t<\sqrt{-1}$, $s \in (3, 2)$. So \[ (x + y)^2 + z + w + v + q + t = x^2 + 2xy + y^2 + z + w + v + q + t \] :: holds
Define $G = \int_0^\infty e^{-st}\sin\omega t\,dt$. So \[ G = \frac{\omega}{s^2+\omega^2} \] With a cosine we get \[ G = \frac{s}{s^2+\omega^2} \] :: unchecked
For $x_i<0$ and $y \in \{0, 1\}$ we get \[ x_i y = 0, \quad x_i < -1 \] :: given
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
let x: real                  :: For $x<0$ we get \[ |x| + x^2 = x^2 - x \]                 :: holds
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


def checked(passage, folder):
    path = folder / "paper.tex"
    path.write_text(PREAMBLE + passage + "\n\\end{document}\n")
    return check_document(path, workers=1, cache=False, timeout=600)


@pytest.mark.parametrize(("passage", "status"), PASSAGES)
def test_the_last_step(passage, status, tmp_path):
    document = checked(passage, tmp_path)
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


@pytest.mark.parametrize(("sign", "status"), [("", "holds"), ("-", "slip")])
@pytest.mark.parametrize("condition", [r", \quad x<0.", r"\quad \text{for } x \in [-2, -1]"])
def test_a_condition_beside_a_step_is_given_and_binds_it(condition, sign, status, tmp_path):
    passage = rf"Thus \[ \frac{{d}}{{dx}} e^{{-a|x|}} = {sign}a e^{{ax}} {condition} \]"
    assert [step.status for step in checked(passage, tmp_path).steps] == [status, "given"]


@pytest.mark.parametrize(
    ("words", "allows"),
    [
        (r"Let $x<0$. Then", lambda x: x < 0),
        (r"The depth $x \le -3$ is measured from the surface. Expanding gives", lambda x: x <= -3),
        (r"Take a label $x \in \{-1, 1\}$. We need \[ u = 1 \] Expanding gives", lambda x: abs(x) == 1),
        (r"Nothing happens while $x<5$. Later $x > 7$, and so", lambda x: x > 7),
        (r"Once $x > 2 p$, the walk stops. Expanding gives", lambda x, p: x > 2 * p),
    ],
)
def test_a_witness_meets_the_conditions_of_the_text(words, allows, tmp_path):
    (found,) = checked(words + r" \[ (x - p)^2 = x^2 + 2xp + p^2 \]", tmp_path).slips
    assert allows(*[Fraction(found.witness.point[name]) for name in signature(allows).parameters])


@pytest.mark.parametrize(
    ("passage", "reason"),
    [
        (r"On the left we get \[ \sqrt{x^2 + x^4} = -x \sqrt{1 + x^2} \]", "if x is negative"),
        (r"For $u \ll 1$ we get \[ r (1 + u) (1 - (1 + u)) = -ru \]", "the text restricts u"),
        (r"Linearising gives \[ r (1 + u) (1 - (1 + u)) = -ru \]", '"Linearising"'),
    ],
)
def test_the_reason_says_why_a_slip_is_withheld(passage, reason, tmp_path):
    (step,) = checked(passage, tmp_path).steps
    assert step.status == "unchecked"
    assert reason in step.reason
