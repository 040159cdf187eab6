"""The value of an interpreted tree at one sample, in floating point. No verdict rests on it."""

import cmath
import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from derivata.verify.document.context.declarations import Declarations
from derivata.verify.document.notation.shapes import shape_of
from derivata.verify.document.notation.terms import indices_of, is_atom, variable_of
from derivata.verify.document.screen import calculus
from derivata.verify.document.screen.calculus import NoValue, Value
from derivata.verify.document.screen.functions import (
    FUNCTIONS,
    ShapeError,
    is_array,
    multiplied,
    power,
    quotient,
    total,
    whole,
)
from derivata.verify.document.screen.interpretation import SHORT, SIZE, Interpretation
from derivata.verify.document.screen.sampling import Sampling, drawn_from, draws, smooth_value, structured
from derivata.verify.language.tree import Node
from derivata.verify.reading.latex.shapes import MATRIX, NUMBER

_CONSTANTS = {"pi": math.pi, "E": math.e, "I": 1j, "oo": math.inf, "True": True}
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_TESTS = ORDERS | {"==": operator.eq, "!=": operator.ne}
_LONGEST_SUM = 300
_DEAREST_VALUE = 12_000  # Nodes evaluated for one side at one sample.


class OutOfWork(Exception):
    """The screen has done all that one step may cost."""


@dataclass
class Allowance:
    """How many more nodes may be evaluated."""

    left: int


class Bound(dict[object, Value]):
    """Values of bound variables by name, and shifts of terms by family and arguments.

    The same bindings give the same object, which keeps what was evaluated under them for edits to share.
    """

    def __init__(self, values: dict[object, Value]) -> None:
        super().__init__(values)
        self.known: dict[int, tuple[Node, Value]] = {}  # The node is kept so that its id is.
        self._inner: dict[object, Bound] = {}

    def binding(self, name: object, value: Value) -> "Bound":
        key = (name, value.tobytes() if is_array(value) else value)
        if key not in self._inner:
            self._inner[key] = Bound({**self, name: value})
        return self._inner[key]


class Sample:
    """One assignment of values."""

    def __init__(
        self,
        meaning: Interpretation,
        declared: Declarations,
        sampling: Sampling,
        seed: int,
        allowance: Allowance,
    ) -> None:
        self._meaning, self._declared, self._sampling, self._seed = meaning, declared, sampling, seed
        self._allowance = allowance
        self._outermost = Bound({})
        self._floor = 0
        self._atoms: dict[object, Value] = {}
        self._decays = any(
            node.is_call("Sum") and Node("constant", "oo") in node.args[1].args
            for side in meaning.sides
            for node in side.walk()
        )

    def __call__(self, tree: Node) -> Value:
        """Raises NoValue."""
        self._floor = max(0, self._allowance.left - _DEAREST_VALUE)
        try:
            with np.errstate(all="raise", under="ignore"):
                value = self._value(tree, self._outermost)
        except NoValue:
            raise
        except (ArithmeticError, ValueError, TypeError, IndexError, RecursionError) as error:
            raise NoValue(str(error)) from None
        if not math.isfinite(calculus.magnitude(value)):
            raise NoValue("it is not finite")
        return value

    def _value(self, node: Node, bound: Bound) -> Value:
        if known := bound.known.get(id(node)):
            return known[1]
        self._allowance.left -= 1
        if self._allowance.left < self._floor:
            raise NoValue("it is too dear") if self._floor else OutOfWork
        value = self._computed(node, bound)
        bound.known[id(node)] = node, value
        return value

    def _computed(self, node: Node, bound: Bound) -> Value:
        kind = node.kind
        if kind == "symbol":
            return bound[node.value] if node.value in bound else self._atom(node, ())
        if kind == "number":
            return float(node.value)
        if (
            kind == "call"
            and node.value in _OPERATORS
            and (node.value[0] != "M" or node.args[-1].kind == "tuple")
        ):
            return _OPERATORS[node.value](self, node, bound)
        values = [self._value(arg, bound) for arg in node.args]
        match kind:
            case "mul":
                return multiplied(values)
            case "add":
                return total(values)
            case "neg":
                return -values[0]
            case "div":
                return quotient(*values)
            case "pow":
                return power(*values)
            case "index":
                flat = tuple(
                    each
                    for value in values
                    for each in (value.ravel().tolist() if is_array(value) else [value])
                )
                return self._atom(node, flat) + bound.get((node.value, flat), 0)
            case "chain":
                pairs = zip(node.value.split(), values, values[1:], strict=False)
                return all(
                    sign in _TESTS and _TESTS[sign](one.real, other.real) for sign, one, other in pairs
                )
            case "string":
                return node.value
            case "constant" if node.value in _CONSTANTS:
                return _CONSTANTS[node.value]
            case "call" if node.value in FUNCTIONS:
                return FUNCTIONS[node.value](*values)
            case "call" if node.value in ("And", "Or"):
                return all(values) if node.value == "And" else any(values)
        raise NoValue(f"{node.value or kind} is not evaluated here")

    def _atom(self, atom: Node, arguments: tuple[complex, ...]) -> Value:
        key = (atom.value, arguments)
        if key not in self._atoms:
            self._allowance.left -= 4
            self._atoms[key] = self._drawn(atom, arguments)
        return self._atoms[key]

    def _drawn(self, atom: Node, arguments: tuple[complex, ...]) -> Value:
        name, meaning, seed = atom.value, self._meaning, self._seed
        shape, values = shape_of(atom, meaning.shapes), meaning.values(atom)
        # Terms of a sequence die away, so that a series in them converges.
        decay = cmath.exp(-((arguments[0] / 6) ** 4)) if self._decays and indices_of(atom) else 1
        if shape == NUMBER:
            share = smooth_value(name, seed, arguments)
            if name == SHORT.value:
                return 2.0
            first = 3 if name == SIZE.value else 4 if name in meaning.lengths else 1
            if values:
                is_whole = name in meaning.integers or values.domain.kind == "integer"
                usual = (first, first + 2) if is_whole else self._sampling.interval
                return drawn_from(values, share, usual, is_whole) * decay
            if name in meaning.integers or self._declared.is_integer(atom):
                return float(first + int(share.real * (3 if first == 1 else 1.999)))
            usual = Sampling().interval if name in meaning.weights else self._sampling.interval
            low, high = self._declared.interval(atom, *usual)
            return (low + (high - low) * share) * decay * self._phase(atom, 1)[0]
        sizes = self._declared.sizes(atom) or [
            size if several else None for size, several in zip(meaning.sizes(atom), shape, strict=True)
        ]
        rows, columns = (whole(self._value(size, self._outermost)) if size else 1 for size in sizes)
        self._allowance.left -= rows * columns
        if arguments:
            shares = [smooth_value(f"{name} {place}", seed, arguments) for place in range(rows * columns)]
        else:
            shares = list(draws(name, seed, rows * columns))
        entries = np.array(shares, dtype=complex).reshape(rows, columns)
        if values:
            drawn = [drawn_from(values, share, self._sampling.interval, False) for share in shares]
            return np.array(drawn, dtype=complex).reshape(rows, columns)
        if shape == MATRIX:
            structure = meaning.structure(atom) or self._declared.structure(atom) or self._sampling.structure
            return structured(entries, structure) * decay
        low, high = self._sampling.interval
        return (
            (low + (high - low) * entries)
            * decay
            * np.reshape(self._phase(atom, entries.size), entries.shape)
        )

    def _phase(self, atom: Node, count: int) -> list[complex]:
        if atom.value not in self._meaning.complex:
            return [1] * count
        return [cmath.exp(1j * share) for share in draws(atom.value + " phase", self._seed, count)]

    def _body(self, node: Node, bound: Bound) -> Callable[[Value], Value]:
        name, body = variable_of(node).value, node.args[0]
        return lambda value: self._value(body, bound.binding(name, value))

    def _ranged(self, node: Node, bound: Bound) -> Value:
        body = self._body(node, bound)
        low, high = (self._value(end, bound) for end in node.args[1].args[1:])
        if node.value == "Integral":
            return calculus.integral(body, low, high)
        if node.value == "Sum" and high == math.inf:
            if low == -math.inf:
                return calculus.series(body, 0) + calculus.series(lambda index: body(-index), 1)
            return calculus.series(body, whole(low))
        if not -1 <= whole(high) - whole(low) < _LONGEST_SUM:
            raise NoValue("the range is reversed or long")
        terms = [body(float(index)) for index in range(whole(low), whole(high) + 1)]
        return (
            total(terms)
            if node.value == "Sum"
            else multiplied(terms)
            if node.value == "Product"
            else FUNCTIONS[node.value](*terms)
        )

    def _limit(self, node: Node, bound: Bound) -> Value:
        body, point = self._body(node, bound), self._value(node.args[2], bound)
        if node.value == "Subs" and (is_array(point) or not cmath.isinf(point)):
            return body(point)
        return calculus.limit(body, point, node.args[-1].value)

    def _derivative(self, node: Node, bound: Bound) -> Value:
        *inner, (variable, order) = [pair.args for pair in node.args[1:]]
        body = node.with_args(*node.args[:-1]) if inner else node.args[0]
        direction = None
        if variable.is_call("Entry"):
            place = tuple(whole(self._value(index, bound)) - 1 for index in variable.args[1:])
            direction, variable = (*place, 0)[:2], variable.args[0]
        if not is_atom(variable):
            raise NoValue("the variable of the derivative is not a name")
        point = self._value(variable, bound)

        def shifted(unit: Value, amount: float) -> Value:
            if variable.kind == "symbol":
                return self._value(body, bound.binding(variable.value, point + amount * unit))
            key = (variable.value, tuple(self._value(arg, bound) for arg in variable.args))
            return self._value(body, bound.binding(key, bound.get(key, 0) + amount * unit))

        def along(place: tuple[int, ...] | None) -> Value:
            unit = np.zeros(point.shape) if place else 1
            if place:
                unit[place] = 1  # type: ignore[index]
            return calculus.derivative(partial(shifted, unit), whole(self._value(order, bound)))

        if direction or not is_array(point):
            return along(direction)
        slopes = [along(place) for place in np.ndindex(point.shape)]
        if order.integer() != 1 or (is_array(slopes[0]) and (point.shape[1], slopes[0].shape[1]) != (1, 1)):
            raise ShapeError("this derivative has more than two indices")
        return np.hstack(slopes) if is_array(slopes[0]) else np.array(slopes).reshape(point.shape)

    def _piecewise(self, node: Node, bound: Bound) -> Value:
        for piece in node.args:
            if self._value(piece.args[1], bound):
                return self._value(piece.args[0], bound)
        raise NoValue("no case applies")

    def _matrix(self, node: Node, bound: Bound) -> Value:
        rows = [[self._value(entry, bound) for entry in row.args] for row in node.args[0].args]
        if any(is_array(entry) for row in rows for entry in row):
            return np.block([[np.atleast_2d(entry) for entry in row] for row in rows])
        return np.array(rows, dtype=complex)


_OPERATORS: dict[str, Callable[[Sample, Node, Bound], Value]] = {
    **dict.fromkeys(("Sum", "Product", "Integral", "Max", "Min"), Sample._ranged),
    **dict.fromkeys(("Limit", "Subs"), Sample._limit),
    "Derivative": Sample._derivative,
    "Piecewise": Sample._piecewise,
    "Matrix": Sample._matrix,
}
