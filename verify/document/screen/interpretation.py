"""Give a meaning to what a paper leaves unsaid, so that its trees become those of the claim language.

Each choice is the most general one at hand. A sum without limits runs over 1 to n; an expectation is an
average over n outcomes with unspecified weights; and what is differentiated is a function of its variable.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from derivata.verify.document.context.conditions import Condition, Values, structure_of, values_of
from derivata.verify.document.context.declarations import Declarations
from derivata.verify.document.notation.reader import USUAL_VARIABLES
from derivata.verify.document.notation.shapes import Shapes, known_shape, shape_of
from derivata.verify.document.notation.terms import (
    SET,
    arguments_of,
    families,
    free_atoms,
    indices_of,
    is_atom,
    name_of,
    rebuilt,
    symbol,
    term,
    variable_of,
)
from derivata.verify.document.screen.densities import by_joint_densities, is_density
from derivata.verify.document.screen.dependence import dependence, random_families
from derivata.verify.document.screen.kinds import inferred_shapes
from derivata.verify.document.screen.sizes import Axis, axes_of, short_axes
from derivata.verify.language.tree import Node, call, number, operation
from derivata.verify.reading.latex.shapes import COLUMN, MATRIX, NUMBER

SIZE = symbol("n_")
SHORT = symbol("k_")  # The lesser size of a matrix that is not square.
_SUMS = ("Sum", "Product", "MaxOver", "MinOver")
_COUNTERS = frozenset("nmkjN")
Outcomes = tuple[tuple[str, Node], ...]  # Random families, each with the index of its outcomes.


@dataclass(frozen=True)
class Options:
    """The readings that the notation leaves open."""

    integrals: Literal["region", "antiderivative", "line"] = "region"  # What one without limits means.
    variable: int = 0  # Which of the likely variables a prime differentiates by.
    imaginary: bool = True  # Whether an i that is no index, or an engineer's j, is the imaginary unit.
    densities: bool = False  # Whether p(x | y) is p(x, y)/p(y), and not a function of its own.
    local_shapes: bool = False  # Whether only the step itself says what is a matrix.
    square: bool = False  # Whether even the X of (X^T X)^-1 is square.


class Interpretation:
    """One meaning for all the atoms of a step. Edits of the step keep it, and share its work."""

    def __init__(
        self,
        sides: Sequence[Node],
        written: Sequence[Node],
        shapes: Shapes,
        options: Options,
        declared: Declarations,
        imposed: Sequence[Condition] = (),
    ) -> None:
        """`written` has the sides before any premise was put in."""
        self._written, self._imposed = written, imposed
        self._origins: dict[str, Node] = {}  # The atoms that were given an outcome or a variable.
        self._values: dict[str, Values | None] = {}
        self.sides, self.options, self._declared = sides, options, declared
        self._nodes = [node for side in sides for node in side.walk()]
        self._atoms = [atom for side in sides for atom in free_atoms(side)]
        self._symbols = {atom.value for atom in self._atoms if atom.kind == "symbol"}
        self.shapes = inferred_shapes(sides, shapes)
        self.weights: set[str] = set()  # Families that are positive whatever the region.
        self._lowered: dict[object, tuple[Node, Node]] = {}

    def values(self, atom: Node) -> Values | None:
        """What the imposed conditions leave of an atom that no comment declares. A matrix has no sign."""
        if self._imposed and atom.value not in self._values:
            found = values_of(self._origins.get(atom.value, atom), self._imposed)
            is_loewner = found and not found.members and shape_of(atom, self.shapes) == MATRIX
            self._values[atom.value] = None if is_loewner or self._declared.sort_of(atom) else found
        return self._values.get(atom.value)

    def structure(self, atom: Node) -> str:
        """The class that they give a matrix."""
        return structure_of(self._origins.get(atom.value, atom), self._imposed)

    def _calls(self, *names: str) -> list[Node]:
        return [node for node in self._nodes if node.kind == "call" and node.value in names]

    @cached_property
    def _spans(self) -> list[Node]:
        return [node.args[1] for node in self._calls(*_SUMS) if node.args[1].kind == "tuple"]

    @cached_property
    def lengths(self) -> frozenset[str]:
        """The symbols that say how far sums run."""
        ends = [*[span.args[-1] for span in self._spans], *self._declared_sizes]
        return frozenset(atom.value for end in ends for atom in free_atoms(end))

    @cached_property
    def _declared_sizes(self) -> list[Node]:
        return [
            size for atom in self._atoms for size in self._declared.sizes(atom) if size and size != number(1)
        ]

    @cached_property
    def indices(self) -> frozenset[str]:
        """The symbols that stand in an index or in the limits of a sum."""
        places = [index for node in self._nodes if node.kind == "index" for index in indices_of(node)]
        places += [end for span in self._spans for end in span.args]
        places += [
            arg
            for node in self._calls("KroneckerDelta", "Entry")
            for arg in node.args[node.value == "Entry" :]
        ]
        places += [
            node.args[1]
            for node in self._calls(*_SUMS)
            if node.args[1].kind == "symbol" and not self._is_over_a_set(node)
        ]
        return frozenset(atom.value for place in places for atom in free_atoms(place)) - self._varied

    @cached_property
    def integers(self) -> frozenset[str]:
        """With those, the letters that convention makes whole, as in sin(n pi) or (-1)^n."""
        places = [node.args[1] for node in self._nodes if node.kind == "pow" and node.args[0].kind == "neg"]
        places += [arg for node in self._calls("factorial", "binomial") for arg in node.args]
        waves = self._calls("sin", "cos", "exp") if Node("constant", "pi") in self._nodes else []
        names = {atom.value for place in places for atom in free_atoms(place)}
        names |= {atom.value for wave in waves for atom in free_atoms(wave)} & _COUNTERS
        names |= {
            atom.value
            for node in self._nodes
            if node.kind == "pow" and shape_of(node, self.shapes) == MATRIX
            for atom in free_atoms(node.args[1])
        }
        return self.indices | (names - self._varied) | {SIZE.value, SHORT.value}

    @cached_property
    def complex(self) -> frozenset[str]:
        """What has its real part taken, or its conjugate, with no i in sight."""
        parts = [families(node.args[0]) for node in self._calls("re", "im", "conjugate", "arg", "adjoint")]
        return frozenset(name for names in parts if self.unit not in names for name in names) - self.integers

    @cached_property
    def unit(self) -> str:
        """The letter that may be the imaginary unit. It is j only in an exponential or beside omega."""
        if "i" in self._symbols - self.indices or "j" not in self._symbols - self.indices:
            return "i"
        products = [families(node) for node in self._nodes if node.kind == "mul"]
        phases = [families(node) for node in self._calls("exp")] + [
            each for each in products if "omega" in each
        ]
        return "j" if any("j" in names for names in phases) else "i"

    @cached_property
    def _varied(self) -> frozenset[str]:
        return frozenset(
            pair.args[0].value
            for node in self._calls("Derivative")
            for pair in node.args[1:]
            if pair.args[0].kind == "symbol"
        )

    @cached_property
    def size(self) -> Node:
        """Of every vector and matrix: that of one written out, or the length of a sum over entries."""
        for matrix in self._calls("Matrix"):
            rows = matrix.args[0].args
            return number(len(rows) if len(rows) > 1 else len(rows[0].args))
        if self._calls("cross"):
            return number(3)
        if self._declared_sizes:
            return self._declared_sizes[0]
        if any(self._owner(atom) for atom in self._atoms):
            return next((span.args[-1] for span in self._spans if span.args[-1].kind == "symbol"), SIZE)
        return SIZE

    def sizes(self, node: Node) -> list[Node]:
        """The rows and the columns of an atom or an identity matrix, where it has several."""
        return [SHORT if axis in self._short else self.size for axis in axes_of(node)]

    @cached_property
    def _short(self) -> frozenset[Axis]:
        inverts = any(node.kind == "pow" and node.args[0].kind == "mul" for node in self._nodes)
        is_open = inverts and not self.options.square and self.size == SIZE
        return short_axes(self.sides, self.shapes) if is_open else frozenset()

    @cached_property
    def variables(self) -> list[Node]:
        """What a prime may differentiate by, likeliest first."""
        primed = {name_of(node.args[0]) for node in self._calls("prime", "dotted") if is_atom(node.args[0])}
        written = [arguments_of(atom)[0].value for atom in self._atoms if len(arguments_of(atom)) == 1]
        names = [name for name in USUAL_VARIABLES if name in self._symbols and name not in primed]
        names.sort(key=lambda name: name not in self._varied and name not in written)
        return [symbol(name) for name in names] or [symbol("t" if "t" not in primed else "time")]

    @property
    def alternatives(self) -> list[Options]:
        """The other readings that would make a difference to this step."""
        found = []
        if any(node.args[1].kind != "tuple" for node in self._calls("Integral")):
            found += [Options(integrals="antiderivative"), Options(integrals="line")]
        if self._calls("prime") and len(self.variables) > 1:
            found.append(Options(variable=1))
        if any(is_density(atom) and "|" in atom.value for atom in self._atoms):
            found.append(Options(densities=True))
        if self.unit in self._symbols - self.indices:
            found.append(Options(imaginary=False))
        return found

    def _implied_variable(self, node: Node) -> Node:
        return (
            symbol("t")
            if node.value == "dotted"
            else self.variables[self.options.variable % len(self.variables)]
        )

    @cached_property
    def _dependence(self) -> Mapping[str, tuple[Node, ...]]:
        derivatives = self._calls("Derivative", "prime", "dotted")
        # What the author differentiates still varies when a premise has replaced its derivative.
        written = [node for side in self._written for node in side.walk()]
        derivatives += [
            node
            for node in written
            if node.is_call("Derivative", "prime", "dotted") and is_atom(node.args[0])
        ]
        return dependence(
            (node.args[0], variable)
            for node in derivatives
            for variable in [pair.args[0] for pair in node.args[1:]] or [self._implied_variable(node)]
        )

    @cached_property
    def _random(self) -> frozenset[str]:
        return random_families(self.sides, self.indices)

    def _owner(self, atom: Node) -> Node | None:
        """The vector or matrix of the step of which a term is an entry."""
        count = len(atom.args)
        if atom.kind != "index" or count > 2 or arguments_of(atom) or shape_of(atom, self.shapes) != NUMBER:
            return None
        letter, *marks = name_of(atom).split("_")
        for font in ([], ["bold"], ["vec"]):
            whole = symbol("_".join([letter, *font, *marks]))
            if (
                whole.value in self._symbols
                and known_shape(whole, self.shapes) == (COLUMN, MATRIX)[count - 1]
            ):
                return whole
        return None

    def relation(self, left: Node, right: Node) -> tuple[Node, Node]:
        """Both sides in the claim language. Antiderivatives are compared by their derivatives."""
        sides = [self.lower(left), self.lower(right)]
        if self.options.integrals == "antiderivative":
            by = next(variable_of(node) for node in self._calls("Integral") if node.args[1].kind != "tuple")
            sides = [call("Derivative", side, operation("tuple", by, number(1)), at=0) for side in sides]
        return sides[0], sides[1]

    def lower(self, node: Node, outcomes: Outcomes = ()) -> Node:
        if node.kind == "number":
            return node
        key = (id(node), outcomes) if outcomes else id(node)
        if key not in self._lowered:
            self._lowered[key] = node, self._lower(node, outcomes)  # The node is kept so that its id is.
        return self._lowered[key][1]

    def _lower(self, node: Node, outcomes: Outcomes) -> Node:
        if is_atom(node):
            return self._atom(node, outcomes)
        if node.is_call("mean"):
            return self._mean(node, outcomes)
        if self._is_over_a_set(node):
            return self._extremum(node, outcomes)
        if node.is_call(*_SUMS, "Integral") and node.args[1].kind != "tuple":
            return self._without_limits(node, outcomes)
        if node.is_call(*_SUMS, "Integral", "Limit", "Subs"):
            variable, span = variable_of(node), node.args[1]
            inner = tuple(each for each in outcomes if each[0] != variable.value)
            rest = [
                self.lower(arg, outcomes)
                for arg in (span.args[1:] if span.kind == "tuple" else node.args[2:])
            ]
            rest = [span.with_args(variable, *rest)] if span.kind == "tuple" else [variable, *rest]
            return node.with_args(self.lower(node.args[0], inner), *rest)
        lowered = rebuilt(node, lambda arg: self.lower(arg, outcomes))
        if node.kind != "call":
            return lowered
        if node.is_call("prime", "dotted"):
            pair = operation("tuple", self._implied_variable(node), number(1))
            return call("Derivative", lowered.args[0], pair, at=node.at)
        if node.is_call("transposed_if_vector"):
            scalar = shape_of(node.args[0], self.shapes) == NUMBER
            return lowered.args[0] if scalar else call("transpose", *lowered.args, at=node.at)
        if node.is_call("Abs") and (shape := shape_of(node.args[0], self.shapes)) != NUMBER:
            return call("det" if shape == MATRIX else "norm", *lowered.args, at=node.at)
        if node.is_call("ones") and not node.args:
            return call("ones", self.size, number(1), at=node.at)
        return call("eye", self.sizes(node)[0], at=node.at) if node.is_call("eye") else lowered

    def _atom(self, atom: Node, outcomes: Outcomes) -> Node:
        if atom.value == self.unit and self.options.imaginary and self.unit not in self.indices:
            return Node("constant", "I")
        if self.options.densities and is_density(atom):
            return self.lower(by_joint_densities(atom), outcomes)
        indices = [self.lower(index, outcomes) for index in indices_of(atom)]
        if owner := self._owner(atom):
            return call("Entry", self.lower(owner, outcomes), *indices, at=atom.at)
        arguments = [self.lower(argument, outcomes) for argument in arguments_of(atom)]
        outcome = [index for family, index in outcomes if family == atom.value][-1:]
        implied = list(self._dependence.get(atom.value, ()))
        if not (outcome or implied):
            return atom.with_args(*indices, *arguments) if atom.args else atom
        form = atom.value.split("/")[2] if arguments else ""
        name = name_of(atom) + "".join("_outcome" + index.value.partition("_")[2] for index in outcome)
        lowered = term(name, [*outcome, *indices], [*arguments, *implied], form + "," * len(implied))
        self._origins[lowered.value] = atom
        self.shapes.setdefault(lowered.value, shape_of(atom, self.shapes))
        return lowered

    def _weighted(
        self, body: Node, weight: Node, random: Sequence[str], outcomes: Outcomes
    ) -> tuple[Node, Node]:
        """The sum of a body over outcomes, and the sum of their weights."""
        index = symbol(f"outcome{len({each for _, each in outcomes})}_")
        arguments = [self.lower(argument, outcomes) for argument in arguments_of(weight)]
        weight = term(name_of(weight), [index], arguments, weight.value.split("/")[2] if arguments else "")
        self.weights.add(weight.value)
        self.shapes[weight.value] = NUMBER
        inside = self.lower(body, (*outcomes, *[(family, index) for family in sorted(random)]))
        span = operation("tuple", index, number(1), SIZE)
        return call("Sum", operation("mul", weight, inside), span, at=0), call("Sum", weight, span, at=0)

    def _mean(self, node: Node, outcomes: Outcomes) -> Node:
        body, weight, *variables = node.args
        random = [each.value for each in variables] or list(self._random)
        return operation("div", *self._weighted(body, weight, random, outcomes))

    def _is_over_a_set(self, node: Node) -> bool:
        """Whether it is an extremum over anything but a bare index."""
        if not node.is_call("MaxOver", "MinOver"):
            return False
        _, variable, members = node.args
        return (
            members.value != SET
            or shape_of(variable, self.shapes) != NUMBER
            or len(_bound_families(node)) > 1
        )

    def _extremum(self, node: Node, outcomes: Outcomes) -> Node:
        """Over n members of the set, which are the same wherever the set is."""
        index = symbol(f"outcome{len({each for _, each in outcomes})}_{node.args[2].value.removeprefix(SET)}")
        body = self.lower(node.args[0], (*outcomes, *[(family, index) for family in _bound_families(node)]))
        span = operation("tuple", index, number(1), SIZE)
        return call(node.value.removesuffix("Over"), body, span, at=node.at)

    def _without_limits(self, node: Node, outcomes: Outcomes) -> Node:
        body, variable = node.args[:2]
        is_number = shape_of(variable, self.shapes) == NUMBER
        if node.value == "Integral" and is_number and self.options.integrals != "region":
            infinity = Node("constant", "oo")
            line = self.options.integrals == "line"
            ends = (operation("neg", infinity), infinity) if line else (number("0.3"), variable)
            return self.lower(node.with_args(body, operation("tuple", variable, *ends)), outcomes)
        if node.value == "Integral" or (node.value == "Sum" and not is_number):
            return self._weighted(body, symbol("measure"), [variable.value], outcomes)[0]
        spans = [span for span in self._spans if span.args[0] == variable] or self._spans
        finite = [span.args[1:] for span in spans if span.args[-1].kind == "symbol" and self.size == SIZE]
        span = operation("tuple", variable, *(finite[0] if finite else (number(1), self.size)))
        name = node.value.removesuffix("Over")
        return call(
            name,
            self.lower(body, tuple(each for each in outcomes if each[0] != variable.value)),
            span,
            at=node.at,
        )


def _bound_families(extremum: Node) -> list[str]:
    """Its variable, with that variable's entries and values, as in the maximum over f of f(x)."""
    body, variable, _ = extremum.args
    parts = {atom.value for atom in free_atoms(body) if name_of(atom) == variable.value}
    return sorted({variable.value, *parts})
