"""Falsify a claim by a term that a search can easily miss."""

import re
from dataclasses import replace
from random import Random

import sympy as sp

from derivata.verify.reading.declarations import read_domain
from derivata.verify.soundness.cases import Case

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
