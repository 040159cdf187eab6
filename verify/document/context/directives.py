"""Read the `% derivata:` comments, in LaTeX or in the plain notation."""

import re
from dataclasses import replace

from derivata.verify.document.context.declarations import Declarations
from derivata.verify.document.notation.choices import Choices
from derivata.verify.document.notation.reader import read_side
from derivata.verify.document.notation.splitting import chains
from derivata.verify.document.notation.terms import is_atom, name_of, term
from derivata.verify.document.notation.usage import Usage
from derivata.verify.errors import InputError
from derivata.verify.language.names import name_latex, quoted
from derivata.verify.language.sorts import FunctionSort, SequenceSort, value_shape
from derivata.verify.language.tree import Node, ReadingError, chain, number, operation
from derivata.verify.language.vocabulary import CONSTANTS, function_named
from derivata.verify.reading import plain
from derivata.verify.reading.latex.shapes import NUMBER

KEYWORDS = ("let", "assume", "define", "given", "skip")


def declare(text: str, declared: Declarations) -> Declarations:
    """Add `A: matrix(n, n); x, b: vector(n)`. Raises InputError."""
    for entry in filter(str.strip, text.split(";")):
        names, colon, sort = entry.partition(":")
        if not colon or not sort.strip():
            raise InputError(f"{quoted(entry.strip())} needs a colon and a sort, as in let x: vector(n)")
        for name in names.split(","):
            declared = declared.with_sort(_name(name.strip(" $")), sort.strip())
    return declared


def _name(written: str) -> str:
    if re.fullmatch(r"\w+", written):
        return plain.parse(written).value
    try:
        atom = read_side(written, Usage(), Choices()).tree
    except ReadingError:
        atom = number(0)
    if not is_atom(atom):
        raise InputError(f"{quoted(written)} is not a name")
    return name_of(atom)


def with_declared(usage: Usage, declared: Declarations) -> Usage:
    """The usage, overruled by declarations."""
    if not declared.texts:
        return usage
    functions, shapes = set(usage.functions) - declared.texts.keys(), dict(usage.shapes)
    for name, sort in declared.sorts.items():
        sizes = value_shape(sort)
        shape = (sizes[0] != 1, sizes[1] != 1) if sizes else NUMBER
        if isinstance(sort, FunctionSort):
            functions.add(name)
            shapes[f"{name}/0/{',' * len(sort.arguments)}"] = shape
        elif isinstance(sort, SequenceSort):
            shapes |= {f"{name}/{count}/": shape for count in (1, 2)} | {name: shape}
        else:
            shapes |= {name: shape} | {f"{name}/{count}/": NUMBER for count in (1, 2) if "_" not in name}
    return replace(usage, functions=functions, shapes=shapes)


def read_relations(text: str, usage: Usage) -> list[Node]:
    """Each relation of an `assume` or a `define`, as a chain of two sides. Raises InputError."""
    try:
        if re.search(r"[\\{$]", text):
            found = [
                (
                    [read_side(side.text, usage, Choices()).tree for side in each.sides],
                    [s.meaning for s in each.signs],
                )
                for each in chains(text.replace("$", ""))
            ]
        else:
            trees = [plain.parse(entry) for entry in text.split(";") if entry.strip()]
            found = [
                (
                    [_from_plain(side, usage) for side in tree.args],
                    tree.value.split() * (tree.kind == "chain"),
                )
                for tree in trees
            ]
    except ReadingError as error:
        raise InputError(error.cause) from None
    if not found or not all(signs for _, signs in found):
        raise InputError("expected a relation, such as a < b or Z = ...")
    return [
        chain(sides[place : place + 2], ["==" if sign == ":=" else sign], 0)
        for sides, signs in found
        for place, sign in enumerate(signs)
    ]


def _from_plain(node: Node, usage: Usage) -> Node:
    """A tree of the plain notation, with the atoms that the paper's own LaTeX gives for its names."""
    args = [_from_plain(arg, usage) for arg in node.args]
    if node.kind == "name" and node.value in ("pi", "oo") and node.value in CONSTANTS:
        return Node("constant", node.value)
    if node.kind == "name":
        return read_side(name_latex(node.value), usage, Choices()).tree
    if node.kind == "index":
        return term(node.value, args)
    if node.kind != "call":
        return node.with_args(*args)
    name = function_named(node.value)
    if not node.spelt_out and (name is None or len(name) == 1 or node.value in usage.functions):
        return term(node.value, (), args)
    if name == "inv":
        return operation("pow", *args, operation("neg", number(1)))
    if name == "Derivative" and len(args) == 2 and args[1].kind != "tuple":
        args[1] = operation("tuple", args[1], number(1))
    return replace(node.with_args(*args), value=name or node.value, spelt_out=True)
