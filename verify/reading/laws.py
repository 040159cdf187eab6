"""Read the laws that are declared under `random`."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter

import sympy as sp

from derivata.derivations.domain import REAL, Domain
from derivata.verify.errors import InputError
from derivata.verify.language.laws import FAMILIES, UNSPECIFIED, Law, parameter_domains
from derivata.verify.language.names import NAME, canonical, quoted, suggestion
from derivata.verify.language.show_latex import show_latex
from derivata.verify.language.show_text import show_text
from derivata.verify.language.tree import Node, ReadingError
from derivata.verify.reading import plain
from derivata.verify.reading.constants import compare
from derivata.verify.reading.declarations import read_domain, small_constant

Resolve = Callable[[Node], Node]  # Looks up the names of a parameter, random variables among them.

_IID = re.compile(r"\s*(iid|i\.i\.d\.?)(\s+|$)", re.IGNORECASE)
_UNSPECIFIED = re.compile(r"\s*(any|joint)\b", re.IGNORECASE)
_VECTOR = re.compile(r"\bvector\s*\(")


@dataclass(frozen=True)
class DeclaredLaw:
    """One variable's law, with its parameters as resolved trees. The fields are those of `Law`."""

    name: str
    parameters: tuple[Node, ...] = ()
    iid: bool = False
    domain: Domain = REAL
    size: Node | None = None
    group: tuple[str, ...] = ()

    @property
    def trees(self) -> tuple[Node, ...]:
        return self.parameters if self.size is None else (self.size,)

    @property
    def components(self) -> int | None:
        """The length of a Dirichlet vector, whose entries count from 0."""
        return len(self.parameters) if self.name == "Dirichlet" else None

    @property
    def rows_of(self) -> Node | None:
        """A tree with as many rows as the variable has; if that is a scalar, so is the variable."""
        if self.name == "Discrete":
            return self.parameters[0].args[0]
        return self.parameters[1] if self.name == "MultivariateNormal" else None

    def law(self, build: Callable[[Node], sp.Expr]) -> Law:
        size = None if self.size is None else build(self.size)
        return Law(self.name, tuple(map(build, self.parameters)), self.iid, self.domain, size, self.group)

    def text(self) -> str:
        if self.name in UNSPECIFIED:
            words = [self.name, *[str(self.domain)] * (self.domain != REAL)]
            words += [] if self.size is None else [f"vector({show_text(self.size)})"]
        else:
            words = [f"{self.name}({', '.join(map(show_text, self.parameters))})"]
        return " ".join(["iid"] * self.iid + words)

    def latex(self) -> str:
        if self.name in UNSPECIFIED:
            space = self.domain.latex()
            space = space if self.size is None else f"{{{space}}}^{{{show_latex(self.size)}}}"
            law = rf"\text{{any {'joint ' * (self.name == 'joint')}law on }} {space}"
        else:
            parameters = ", ".join(map(show_latex, self.parameters))
            law = rf"\operatorname{{{self.name}}}\left({parameters}\right)"
        return rf"\text{{iid }} {law}" if self.iid else law


def in_order(random: Mapping[str, str]) -> list[tuple[tuple[str, ...], str]]:
    """The names and the text of each entry, after those of the variables that its parameters hold."""
    groups = {key: tuple(canonical(word.strip()) for word in key.split(",")) for key in random}
    entry_of = {name: key for key, names in groups.items() for name in names}
    held = {
        key: [entry_of[name] for name in _names_in(text) if name in entry_of] for key, text in random.items()
    }
    try:
        order = list(TopologicalSorter(held).static_order())
    except CycleError as error:
        circle = " and ".join(dict.fromkeys(error.args[1]))
        raise InputError(f"the law of {circle} depends on itself, directly or in a circle") from None
    return [(groups[key], random[key]) for key in order]


def _names_in(text: str) -> list[str]:
    """The names among a law's parameters, but for those that are called as functions."""
    found = re.finditer(rf"({NAME})(?P<call>\s*\()?", text.partition("(")[2])
    return [canonical(match[1]) for match in found if not match["call"]]


def read_law(text: str, names: tuple[str, ...], resolve: Resolve) -> dict[str, DeclaredLaw]:
    """The law of each variable of one entry, such as `Normal(m, 2)`, `iid any [0, 1]` or `joint`."""
    iid = _IID.match(text)
    text = _blanked(text, iid)
    if not text.strip():
        raise ReadingError("expected a law, as in Normal(0, 1), any or iid any", 0)
    if word := _UNSPECIFIED.match(text):
        law = _unspecified(word[1].lower(), _blanked(text, word), resolve)
        laws = [replace(law, group=names if law.name == "joint" else ())] * len(names)
    else:
        laws = _named(plain.parse(text), names, resolve)
    if iid and laws[0].name == "Dirichlet":
        raise ReadingError("a sequence of Dirichlet vectors cannot be declared; give each its own name", 0)
    return {name: replace(law, iid=bool(iid)) for name, law in zip(names, laws, strict=True)}


def _blanked(text: str, start: re.Match[str] | None) -> str:
    """Spaces stand for words that have been read, so that offsets stay those of the whole text."""
    return " " * start.end() + text[start.end() :] if start else text


def _unspecified(name: str, rest: str, resolve: Resolve) -> DeclaredLaw:
    size = None
    if vector := _VECTOR.search(rest):
        sort = plain.parse(" " * vector.start() + rest[vector.start() :])
        if not sort.is_call("vector") or len(sort.args) != 1:
            raise ReadingError(f"a law of vectors is written {name} vector(n)", sort.at)
        size, rest = resolve(sort.args[0]), rest[: vector.start()]
    domain = read_domain(rest) if rest.strip() else REAL
    if domain.kind == "complex":
        raise ReadingError("random variables are real", len(rest) - len(rest.lstrip()))
    return DeclaredLaw(name, domain=domain, size=size)


def _named(tree: Node, names: tuple[str, ...], resolve: Resolve) -> list[DeclaredLaw]:
    if tree.kind not in ("call", "name") or tree.value not in FAMILIES:
        known = [*FAMILIES, *UNSPECIFIED]
        hint = suggestion(tree.value, known) or f"; the laws are {', '.join(known)}"
        raise ReadingError(f"unknown law {quoted(tree.value or show_text(tree))}{hint}", tree.at)
    if tree.value == "Discrete":
        return _discrete(tree, names, resolve)
    labels, arguments = list(FAMILIES[tree.value].parameters), tree.args
    form = f"{tree.value}({', '.join(labels)})"
    if tree.value == "Dirichlet":
        arguments = arguments[0].args if len(arguments) == 1 and arguments[0].kind == "tuple" else arguments
        labels = [f"a{place + 1}" for place in range(max(2, len(arguments)))]
        form = "Dirichlet(a1, a2, ...)"
    if len(arguments) != len(labels):
        raise ReadingError(f"this law is written {form}", tree.at)
    parameters = tuple(map(resolve, arguments))
    known_values = [small_constant(each) for each in parameters]
    domains = parameter_domains(tree.value, len(labels))
    for label, node, value, domain in zip(labels, parameters, known_values, domains, strict=True):
        if value is not None and domain is not None and not _lies_in(value, domain):
            raise ReadingError(f"in {form}, {label} must be {_described(domain)}", node.at)
    if labels == ["low", "high"] and None not in known_values:
        strict = tree.value == "Uniform"
        if compare(*known_values) >= (0 if strict else 1):
            raise ReadingError(f"in {form}, low must be {'less than' if strict else 'at most'} high", tree.at)
    return [DeclaredLaw(tree.value, parameters)] * len(names)


def _lies_in(value: sp.Expr, domain: Domain) -> bool:
    if value.is_infinite or (domain.kind == "integer" and not value.is_Integer):
        return False
    above, below = compare(value, domain.low), compare(domain.high, value)
    return above >= domain.low_open and below >= domain.high_open


def _described(domain: Domain) -> str:
    words = {"real": "finite", "(0, oo)": "positive and finite", "[0, oo)": "nonnegative and finite"}
    words |= {"integer": "a whole number", "integer [0, oo)": "a whole number, 0 or more"}
    return words.get(str(domain), f"in {domain}")


def _discrete(tree: Node, names: tuple[str, ...], resolve: Resolve) -> list[DeclaredLaw]:
    """Where each value is a list, its places belong to the entry's names, which are drawn together."""
    if not tree.args or any(pair.kind != "tuple" or len(pair.args) != 2 for pair in tree.args):
        raise ReadingError("this law is written Discrete((value, probability), ...)", tree.at)
    values = [pair.args[0] for pair in tree.args]
    weights = [resolve(pair.args[1]) for pair in tree.args]
    known = [small_constant(weight) for weight in weights]
    for weight, size in zip(weights, known, strict=True):
        if size is not None and (size.is_infinite or compare(size, sp.S.Zero) < 0):
            raise ReadingError("a probability lies in [0, 1]", weight.at)
    if None not in known and compare(sp.Add(*known), sp.S.One):
        raise ReadingError(f"the probabilities sum to {sp.Add(*known)}, not to 1", tree.at)
    together = any(each.kind == "tuple" for each in values)
    for each in values if together else ():
        if each.kind != "tuple" or len(each.args) != len(names):
            raise ReadingError(f"each value needs one place for each of {', '.join(names)}", each.at)
    laws = []
    for place in range(len(names)):
        own = [resolve(each.args[place] if together else each) for each in values]
        pairs = tuple(Node("tuple", "", pair, tree.at) for pair in zip(own, weights, strict=True))
        laws.append(DeclaredLaw("Discrete", pairs, group=names if together else ()))
    return laws
