"""The witnesses of the papers' claims, as prose in which `$...$` marks mathematics."""

import re
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

import sympy as sp

from derivata.derivations.notation import latex
from derivata.verify.claim import Erratum
from derivata.verify.judge.evidence import Witness
from derivata.verify.judge.verdict import Decision

_HARD_TO_COMPARE = re.compile(r"-?\d+\.\d{6,}|-?\d{3,}/\d+")  # Long decimals and long fractions.
_NUMBER = re.compile(r"-?[\d.]+(/\d+)?")
_DIGITS = 5  # That an erratum shows, unless the sides need more to differ.


def witness_in_full(witness: Witness) -> str:
    """With all its digits, and its symbols as the checked formula shows them."""
    place = ", ".join(_coordinate(name, value, {}) for name, value in witness.point.items())
    sides = str(replace(witness, point={}, left=_typeset(witness.left), right=_typeset(witness.right)))
    return f"at {place}: {sides}" if place else sides


def counterexample(erratum: Erratum, decision: Decision) -> str:
    """The erratum's sentence on the witness, filled in with the one that the run found."""
    witness = decision.witness
    if witness is None:
        return ""
    if not erratum.witness:
        return f"It fails {witness_in_full(witness)}."
    coordinates = [
        _coordinate(name, value, erratum.symbols)
        for name, value in witness.point.items()
        if value != decision.part and erratum.symbols.get(name) != ""
    ]
    left, right = _rounded_apart(witness.left, witness.right)
    blanks = {"point": _listed(coordinates), "left": left, "right": right, "part": decision.part}
    return re.sub(r"<(point|left|right|part)>", lambda blank: blanks[blank[1]], erratum.witness)


def _coordinate(name: str, value: str, symbols: Mapping[str, str]) -> str:
    if not name.isidentifier():  # A phrase, which its value completes or equals.
        return f"{name} = {value}" if _is_number(value) else f"{name} {value}"
    symbol = symbols.get(name) or latex(sp.Symbol(name))
    if value.startswith("Matrix("):
        return f"${symbol} = {_matrix(value)}$"
    if value == "oo":
        return rf"${symbol} = \infty$"
    return f"${symbol} = {value}$" if _is_number(value) else f"${symbol}$ = {value}"


def _matrix(value: str) -> str:
    """From SymPy's text of a matrix of numbers. One with a single entry is shown as that."""
    rows = [row.split(", ") for row in re.findall(r"\[([^][]*)\]", value)]
    body = r" \\ ".join(" & ".join(row) for row in rows)
    return (
        body
        if len(rows) == len(rows[0]) == 1
        else rf"\left(\begin{{smallmatrix}} {body} \end{{smallmatrix}}\right)"
    )


def _is_number(value: str) -> bool:
    return bool(_NUMBER.fullmatch(value))


def _rounded_apart(*sides: str) -> list[str]:
    for digits in range(_DIGITS, 17):
        rounded = [
            f"{float(Fraction(side)):.{digits}g}" if _HARD_TO_COMPARE.fullmatch(side) else side
            for side in sides
        ]
        if len(set(rounded)) == len(sides):
            break
    else:
        rounded = list(sides)
    return list(map(_typeset, rounded))


def _typeset(value: str) -> str:
    """With a minus sign in place of a hyphen."""
    return f"${value}$" if _is_number(value) else re.sub(r"^-(?=\d)", "−", value)


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
