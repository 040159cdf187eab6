"""The product rule: p(x | y) as a quotient of joint densities, whose arguments come in any order."""

import re

from derivata.verify.document.notation.terms import OPAQUE, arguments_of, indices_of, is_atom, name_of, term
from derivata.verify.language.tree import Node, operation

_DENSITY = re.compile(r"(p|q|P|P_bb|Pr)(_[a-z]+)*/\d/,*\|?,*")


def is_density(atom: Node) -> bool:
    arguments = arguments_of(atom)
    return bool(_DENSITY.fullmatch(atom.value) and arguments) and all(map(is_atom, arguments))


def is_probability(atom: Node) -> bool:
    """Whether the order of its first two arguments may mean nothing, as in p(x, y) and P(A \\cap B)."""
    return OPAQUE in atom.value or (is_density(atom) and "|" not in atom.value)


def by_joint_densities(atom: Node) -> Node:
    form, arguments = atom.value.split("/")[2], arguments_of(atom)
    joint = _joint(atom, arguments)
    return operation("div", joint, _joint(atom, arguments[form.index("|") + 1 :])) if "|" in form else joint


def _joint(atom: Node, variables: tuple[Node, ...]) -> Node:
    """One function for each set of variables, since p(x) and p(y) are not one function at two places."""
    ordered = sorted(variables, key=lambda variable: [node.value for node in variable.walk()])
    name = "_".join(["joint", name_of(atom), *map(name_of, ordered)])
    return term(name, indices_of(atom), ordered)
