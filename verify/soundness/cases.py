"""A claim of known truth, the random parts that claims are built of, and the defects that falsify one."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from random import Random
from typing import Any

import sympy as sp

from derivata.verify.reading.declarations import read_domain

Table = Mapping[str, str]


@dataclass(frozen=True)
class Case:
    """The keys of a claim, as in a claims file."""

    statement: str
    symbols: Table = field(default_factory=dict)
    random: Table = field(default_factory=dict)
    assume: tuple[str, ...] = ()
    define: tuple[str, ...] = ()
    limit: str | None = None
    truth: bool = True
    kind: str = ""
    has_defect: bool = False  # It is false at points where both sides have values.

    def __str__(self) -> str:
        keys = ("symbols", "random", "assume", "define", "limit")
        return "; ".join(
            [self.statement, *(f"{key} = {getattr(self, key)}" for key in keys if getattr(self, key))]
        )


@dataclass(frozen=True)
class Theorem:
    """A true claim, and slips in it that make it false, most of them on a small part of the domain."""

    case: Case
    slips: tuple[Case, ...] = ()


def theorem(
    statement: str, symbols: Table | None = None, *slips: str | dict[str, Any], **keys: Any
) -> Theorem:
    """A slip is another statement, or other values for some keys. Those of `symbols` are merged in."""
    case = Case(statement, symbols or {}, **keys)
    changes: list[dict[str, Any]] = [{"statement": slip} if isinstance(slip, str) else slip for slip in slips]
    changes = [change | {"symbols": {**case.symbols, **change.get("symbols", {})}} for change in changes]
    return Theorem(case, tuple(replace(case, truth=False, **change) for change in changes))


def over(**domains: str) -> dict[str, Any]:
    """The slip of claiming the same over wider domains."""
    return {"symbols": domains}


class Parts:
    """One draw of the constants and formulas that fill the theorems, each in its own brackets."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.a, self.b, self.c = (f"({self.fraction()})" for _ in range(3))  # Positive.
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


_RELATION = re.compile(r" (==|<=|>=|<|>) ")


def with_defect(case: Case, rng: Random) -> Case | None:
    """The claim made false by a term that is 0, or nearly, on most of the domain. None if it takes none."""
    sides = _sides(case.statement)
    if sides is None or case.limit:
        return None
    left, relation, right = sides
    name, domain = next(iter(case.symbols.items()), ("", "sort"))
    name = name.split(",")[0]
    is_bound = re.search(rf"Limit\(.*, {name},", case.statement)
    if case.assume or is_bound or re.search("sort|vector|matrix|sequence|function|simplex|complex", domain):
        name, domain = "spot", rng.choice(("real", "(0, 1)", "positive", "integer [1, oo)"))
        case = replace(case, symbols={**case.symbols, name: domain})
    defect = _defect(name, domain, rng)
    if relation != "==":
        right = f"{right} - ({right} - ({left}) {'+' if '<' in relation else '-'} 1)*{defect}"
    elif re.search("vector|matrix|Multivariate", str((case.symbols, case.random))) and right != "0":
        right = f"({right})*(1 + {defect})"
    else:
        right = f"{right} + {defect}" + rng.choice(("", "", "/10**9", "/10**30"))
    return replace(case, statement=f"{left} {relation} {right}", truth=False, has_defect=True)


def _sides(statement: str) -> tuple[str, str, str] | None:
    outer = [
        m
        for m in _RELATION.finditer(statement)
        if statement.count("(", 0, m.start()) == statement.count(")", 0, m.start())
    ]
    return (
        (statement[: outer[0].start()], outer[0][1], statement[outer[0].end() :]) if len(outer) == 1 else None
    )


def _defect(x: str, declared: str, rng: Random) -> str:
    domain = read_domain(declared)
    low = domain.low if domain.low.is_finite else sp.Min(domain.high, 10) - 20
    high = domain.high if domain.high.is_finite else low + 40
    centre = low + (high - low) * sp.Rational(rng.randint(1, 996), 997)
    if domain.kind == "integer":
        centre = sp.floor(centre)
        options = [f"Piecewise((1, Eq({x}, {centre})), (0, True))", f"Max(0, 1 - Abs({x} - ({centre})))"]
    else:
        width = 10 ** rng.choice((2, 4, 9))
        options = [
            f"Max(0, 1 - {width}*Abs({x} - ({centre})))",
            f"Piecewise((1, Abs({x} - ({centre})) < 1/{width}), (0, True))",
            f"exp(-{width**2}*({x} - ({centre}))**2)",
            f"(1 - sign({x} - ({centre}))**2)",
        ]
    if domain.high is sp.oo:
        far = 10 ** rng.choice((2, 3, 6))
        options += [f"Heaviside({x} - {far} - 1/2)", f"(Abs({x} - {far}) + {x} - {far})"]
    return rng.choice(options)
