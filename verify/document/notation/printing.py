"""Atoms of a paper in LaTeX, near enough to how the author wrote them to be read back as the same."""

import re

from derivata.verify.document.notation.terms import arguments_of, indices_of, is_atom, name_of
from derivata.verify.language.names import name_latex
from derivata.verify.language.show_latex import show_latex
from derivata.verify.language.tree import Node

_FONTS = {"bold": r"\boldsymbol", "cal": r"\mathcal", "bb": r"\mathbb"}


def atom_latex(node: Node) -> str:
    if node.is_call("prime"):
        return atom_latex(node.args[0]) + "'"
    if node.kind == "add":
        return "".join(
            ("" if each.kind == "neg" or not place else "+") + atom_latex(each)
            for place, each in enumerate(node.args)
        )
    if node.kind in ("neg", "mul"):
        return "-" * (node.kind == "neg") + " ".join(map(atom_latex, node.args))
    if not is_atom(node):
        return show_latex(node) if node.kind in ("number", "constant") else r"\cdot"
    letter, *marks = filter(None, name_of(node).split("_"))
    font = _FONTS.get(marks[0], "") if marks else ""
    raised = "up" in marks
    text = name_latex("_".join([letter, *[mark for mark in marks[bool(font) :] if mark not in ("up", "to")]]))
    if font:
        text = text.replace(name_latex(letter), f"{font}{{{name_latex(letter)}}}", 1)
    indices = [atom_latex(index) for index in indices_of(node)]
    above = f"^{{({indices.pop()})}}" if raised and indices else ""
    separators = node.value.split("/")[2].replace("|", r" \mid ") if node.kind == "index" else ""
    marks = [*re.findall(r" \\mid |==|[<>]=?|[,;]", separators), *[","] * len(node.args)]
    arguments = [
        atom_latex(each) + marks[place].replace("==", "=") * (place + 1 < len(arguments_of(node)))
        for place, each in enumerate(arguments_of(node))
    ]
    return (
        text
        + f"_{{{','.join(indices)}}}" * bool(indices)
        + above
        + f"({''.join(arguments)})" * bool(arguments)
    )
