"""The symbols that the paper's sections share, and its box law of rewards (18)."""

import sympy as sp
from sympy.printing.latex import LatexPrinter

from derivata.derivations.domain import integers, interval


class Starred(sp.Symbol):
    """A quantity of the optimal policy: `mu_star` in Python, and with the paper's asterisk in LaTeX."""

    def _latex(self, printer: LatexPrinter) -> str:
        return printer._print(sp.Symbol(self.name.replace("_star", "^*")))


gamma, v, r, a, w, mu, phi, f, N = sp.symbols("gamma v r a w mu phi f N")
v_star, mu_star, a_star = sp.symbols("v_star mu_star a_star", cls=Starred)

DISCOUNT = interval(0, 1, "[)")
FRACTION = interval(0, 1, "[]")
ACTION = integers(0, 1)
BOX_DENSITY = sp.Rational(1, 2)
DENOMINATOR = 1 - gamma + gamma * mu  # Of the return (11).

# The box's results are rational in u = sqrt(1 - gamma), and factor into forms free of cancellation.
u = sp.Symbol("u", positive=True)
ROOT = sp.sqrt(1 - gamma)


def box_integral(polynomial: sp.Expr, low: sp.Expr | int, high: sp.Expr | int) -> sp.Expr:
    """The integral of a polynomial in r against the box density, between limits inside the box."""
    primitive = sp.Poly(polynomial, r).integrate().as_expr()
    return BOX_DENSITY * (primitive.subs(r, high) - primitive.subs(r, low))


def in_root(expr: sp.Expr) -> sp.Expr:
    """An expression in gamma and sqrt(1 - gamma), factored as a rational function of u."""
    return sp.factor(expr.subs(gamma, 1 - u**2))


def trace(exponent: sp.Expr) -> sp.Expr:
    """The logarithm of the sum of exp(exponent) over both actions, with the jump's term factored out."""
    jump, mine = (exponent.subs(a, action) for action in (0, 1))
    return jump + sp.log(1 + sp.exp(sp.expand(mine - jump)))


def logistic(x: sp.Expr) -> sp.Expr:
    return 1 / (1 + sp.exp(-x))
