"""Notation that authors use without defining it, as premises of the steps in which it stands."""

from collections.abc import Iterator, Sequence
from functools import cache

from derivata.verify.document.notation.choices import Choices
from derivata.verify.document.notation.printing import atom_latex
from derivata.verify.document.notation.reader import read_side
from derivata.verify.document.notation.terms import families, free_atoms, name_of, symbol, term
from derivata.verify.document.notation.usage import Usage
from derivata.verify.document.task import Premise
from derivata.verify.language.tree import Node, call, number, operation

_QUADRATIC = r"\exp(-\frac{1}{2} (X - M)^\top S^{-1} (X - M)) / \sqrt{\det(2 \pi S)}"
# The last argument of a normal density may be a variance, a standard deviation, a precision or a matrix.
_NORMAL = {
    ("x", "m", "v"): r"\exp(-\frac{(x - m)^2}{2 v}) / \sqrt{2 \pi v}",
    ("x", "m", "s"): r"\exp(-\frac{(x - m)^2}{2 s^2}) / (s \sqrt{2 \pi})",
    ("x", "m", "p"): r"\exp(-\frac{p \cdot (x - m)^2}{2}) \sqrt{\frac{p}{2 \pi}}",
    ("x", "m", "S"): _QUADRATIC.replace("X", "x").replace("M", "m"),
    (r"\mathbf{x}", r"\mathbf{m}", r"\mathbf{S}"): _QUADRATIC.replace("X", r"\mathbf{x}")
    .replace("M", r"\mathbf{m}")
    .replace("S", r"\mathbf{S}"),
}
_DEFINITIONS = (
    *(
        (f"{name}({point} {bar} {mean}, {spread})", density)
        for name in (r"\mathcal{N}", "N")
        for bar in (r"\mid", ";")
        for (point, mean, spread), density in _NORMAL.items()
    ),
    ("B(a, b)", r"\frac{\Gamma(a) \Gamma(b)}{\Gamma(a + b)}"),
    (r"\sigma(x)", r"\frac{1}{1 + e^{-x}}"),
)
_NAMES = ("N_cal", "N", "B", "sigma")
_SAMPLE_SIZES = ("n", "N", "m")


def standard_premises(
    sides: Sequence[Node], stated: Sequence[Premise], names: frozenset[str]
) -> list[Premise]:
    """For each such name in a step, unless an equation of the author's says what it is.

    `names` are those of the step and of its premises.
    """
    if not any(name in _NAMES or name.endswith("_bar") for name in names):
        return []
    trees = [*sides, *[side for each in stated if each.near for side in (each.left, each.right)]]
    present = families(*trees) - {each.left.value for each in stated}
    found = [each for each in _definitions() if each.left.value in present]
    return [*found, *_sample_means(sides, trees, present)]


@cache
def _definitions() -> list[Premise]:
    def read(side: str) -> Node:
        return read_side(side, Usage(), Choices()).tree

    return [Premise(read(name), read(body), standard=f"{name} = {body}") for name, body in _DEFINITIONS]


def _sample_means(sides: Sequence[Node], trees: Sequence[Node], present: frozenset[str]) -> Iterator[Premise]:
    """A bar over a letter that also has an index is the mean over that index."""
    size = symbol(next((name for name in _SAMPLE_SIZES if name in families(*trees)), "n"))
    for atom in dict.fromkeys(atom for side in sides for atom in free_atoms(side)):
        entry = term(name_of(atom).removesuffix("_bar"), [symbol("i")])
        if atom.value.endswith("_bar") and {atom.value, entry.value} <= present:
            total = call("Sum", entry, operation("tuple", symbol("i"), number(1), size), at=0)
            text = rf"{atom_latex(atom)} = \sum_{{i=1}}^{size.value} {atom_latex(entry)} / {size.value}"
            yield Premise(symbol(atom.value), operation("div", total, size), standard=text)
