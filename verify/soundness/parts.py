"""The random constants and formulas that fill the theorems."""

from fractions import Fraction
from random import Random


class Parts:
    """One draw of them. Each text is in its own brackets.

    `a`, `b` and `c` are positive fractions, and `k` and `m` small whole numbers. `u` and `v` are real
    functions, of x and of y, and `p` and `q` positive ones.
    """

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.a, self.b, self.c = (f"({self.fraction()})" for _ in range(3))
        self.k, self.m = rng.randint(2, 5), rng.randint(1, 3)
        self.tiny = f"({Fraction(1, 10 ** rng.choice((2, 3, 6, 9)))})"
        self.big = 10 ** rng.choice((2, 3, 6))
        self.u, self.v = self.real("x"), self.real("y")
        self.p, self.q = self.positive("x"), self.positive("y")

    def fraction(self) -> Fraction:
        return Fraction(self.rng.randint(1, 9), self.rng.choice((1, 1, 2, 3, 4)))

    def real(self, x: str) -> str:
        """A smooth real function on the whole line."""
        a, b = self.fraction(), self.fraction()
        forms = [x, f"{x} - {a}", f"{a}*{x} + {b}", f"{x}**2 - {a}", f"{x}**3 - {a}*{x}", f"sin({a}*{x})"]
        forms += [f"atan({x}) + {b}", f"{x}/({a} + {x}**2)", f"tanh({x} - {b})", f"log({a} + {x}**2)"]
        return f"({self.rng.choice(forms)})"

    def positive(self, x: str) -> str:
        """A smooth positive function on the whole line."""
        a, b = self.fraction(), self.fraction()
        forms = [
            f"{a} + {x}**2",
            f"exp({x}/({b}))",
            f"{a + 1} + cos({x})",
            f"sqrt({b} + {x}**2)",
            f"1/({a} + {x}**4)",
        ]
        return f"({self.rng.choice(forms)})"
