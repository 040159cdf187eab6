"""A step under some of its premises, compared at a few samples."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, reduce
from itertools import islice

from derivata.verify.document.context.conditions import Condition
from derivata.verify.document.notation.shapes import shape_of
from derivata.verify.document.notation.terms import families, free_atoms, indices_of, is_zero, name_of, term
from derivata.verify.document.screen.calculus import NoValue, Value, magnitude
from derivata.verify.document.screen.evaluation import ORDERS, Allowance, Sample
from derivata.verify.document.screen.functions import ShapeError, is_array
from derivata.verify.document.screen.interpretation import Interpretation, Options
from derivata.verify.document.screen.kinds import inferred_shapes
from derivata.verify.document.screen.rules import Rule
from derivata.verify.document.screen.sampling import Sampling
from derivata.verify.document.task import Task
from derivata.verify.language.tree import Node, operation
from derivata.verify.reading.latex.shapes import MATRIX, NUMBER, Shape

Sides = tuple[Node, Node]

SAMPLES = 4
_MANY_SAMPLES = 25
_TRIES_FOR_A_SAMPLE = 30  # To meet the conditions.
_AGREEMENT = 2e-5  # What the rules of `calculus` reach.
_DEPENDS_ON_REGION = ("log", "sqrt", "Abs", "Limit", "Max", "Min", "Piecewise", "asin", "acos", "sign", "oo")


class Attempt:
    """The sides as written, and the rules that are applied to them in turn."""

    def __init__(
        self,
        task: Task,
        written: Sides,
        allowance: Allowance,
        rules: Sequence[Rule] = (),
        options: Options | None = None,
    ) -> None:
        self.task, self.written, self.allowance = task, written, allowance
        self.rules, self.options = tuple(rules), options or Options()
        self.sides = self.rewritten(written)
        self.relation = task.relation if task.relation in ORDERS else "=="
        self.misshapen = False
        self._samples: dict[tuple[Sampling, int], Sample] = {}
        self._agreed: dict[Sampling, bool | None] = {}

    def rewritten(self, sides: Sides) -> Sides:
        for rule in self.rules:
            sides = rule(sides[0]), rule(sides[1])
        if not self.moves:
            return sides
        moved = list(sides)
        for rule in self.moves:
            moved = [rule(side) for side in moved]
        if self.task.relation == "∝":
            return operation("div", sides[0], moved[0]), operation("div", sides[1], moved[1])
        first, second = (
            operation("add", side, operation("neg", other)) for side, other in zip(sides, moved, strict=True)
        )
        return first, second

    @cached_property
    def moves(self) -> list[Rule]:
        """When their variables take other values, sides that agree up to a constant change alike."""
        present = {node for side in self.written for node in side.walk()} if self.task.subject else set()
        return [
            Rule(0, each, term(name_of(each) + "_other", indices_of(each)))
            for each in self.task.subject
            if each in present
        ]

    def under(self, options: Options) -> "Attempt":
        return Attempt(self.task, self.written, self.allowance, self.rules, options)

    def with_rule(self, rule: Rule) -> "Attempt":
        return Attempt(self.task, self.written, self.allowance, (*self.rules, rule), self.options)

    def imposing(self, conditions: Iterable[Condition]) -> "Attempt":
        """These overrule any imposed ones that they contradict."""
        task = replace(self.task, imposed=(*conditions, *self.task.imposed))
        return Attempt(task, self.written, self.allowance, self.rules, self.options)

    def of(self, written: Sides) -> "Attempt":
        return Attempt(self.task, written, self.allowance, self.rules, self.options)

    @cached_property
    def meaning(self) -> Interpretation:
        self.allowance.left -= 5 * sum(side.size for side in self.sides)
        task = self.task
        return Interpretation(
            self.sides, self.written, self._known_shapes, self.options, task.declared, task.imposed
        )

    @cached_property
    def conditions(self) -> list[Node]:
        """Those of the comments, and those imposed ones that the drawing of each atom does not see to."""
        found, names = list(self.task.declared.conditions), self.atoms[0] | self.atoms[1]
        for each in self.task.imposed:
            is_declared = not each.is_relation and each.values and self.task.declared.sort_of(each.subject)
            for relation in each.relations():
                tree = reduce(lambda tree, rule: rule(tree), self.rules, relation)
                # A bound that stands nowhere in the step, as the n of i <= n may, can be as wide as need be.
                is_free = any(side.kind == "symbol" and side.value not in names for side in tree.args)
                if (each.is_relation or is_declared or tree is not relation) and families(tree) & names:
                    found += [tree] * (not is_free)
        return found

    @property
    def _known_shapes(self) -> dict[str, Shape]:
        usage = self.task.usage
        return dict.fromkeys(usage.matrices, MATRIX) if self.options.local_shapes else usage.shapes

    @property
    def far_rules(self) -> list[Rule]:
        """Those that come from another topic."""
        return [rule for rule in self.rules if not self.task.premises[rule.premise].near]

    @property
    def confuses_letters(self) -> bool:
        """Whether an equation from another topic puts a number in place of a vector or a matrix."""
        far = self.far_rules
        shapes = inferred_shapes(self.written, self._known_shapes) if far else {}
        return any(
            shape_of(rule.pattern, shapes) != NUMBER
            and shape_of(rule.body, {**shapes, **self.meaning.shapes}) == NUMBER
            for rule in far
        )

    @cached_property
    def atoms(self) -> tuple[frozenset[str], frozenset[str]]:
        left, right = map(families, self.sides)
        # The variable of an antiderivative is free.
        integrals = [
            [node for node in side.walk() if node.is_call("Integral") and node.args[1].kind == "symbol"]
            for side in self.sides
        ]
        first, second = ({node.args[1].value for node in found} for found in integrals)
        return left | (first & right), right | (second & left)

    @cached_property
    def occurrences(self) -> Counter[str]:
        return Counter(node.value for side in self.sides for node in side.walk())

    @property
    def unmatched(self) -> frozenset[str]:
        """What stands on one side only, and so must cancel or be explained."""
        return self.atoms[0] ^ self.atoms[1]

    @property
    def has_been_evaluated(self) -> bool:
        return bool(self._samples)

    @property
    def uses(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(rule.premise for rule in self.rules))

    @cached_property
    def samplings(self) -> list[Sampling]:
        """Those in which to look for agreement."""
        if self.task.relation in ORDERS:
            return [Sampling("positive")]
        if self.is_symmetric:
            return [Sampling("small"), Sampling("small", "positive definite")]
        nodes = [node for side in self.sides for node in side.walk()]
        sensitive = any(
            node.value in _DEPENDS_ON_REGION or (node.kind == "pow" and node.args[1].integer() is None)
            for node in nodes
        )
        return (
            [Sampling("small"), Sampling("large")] if sensitive and any(self.atoms) else [Sampling("small")]
        )

    @property
    def is_symmetric(self) -> bool:
        """Whether it has matrices, and the prose around it speaks of symmetric ones."""
        shapes = self.meaning.shapes
        return self.task.usage.symmetric and any(
            shape_of(atom, shapes) == MATRIX for atom in self.free_atoms()
        )

    def samples(self, sampling: Sampling) -> Iterator[Sample]:
        """Those that meet the conditions, from a wider region if the text's leave none in this one."""
        found = self._samples_in(sampling)
        if first := next(found, None):
            yield first
            yield from found
        elif self.task.imposed:
            yield from self._samples_in(replace(sampling, region="positive"))

    def _samples_in(self, sampling: Sampling) -> Iterator[Sample]:
        declared, missed = self.task.declared, 0
        for seed in range(1000):
            if (sampling, seed) not in self._samples:
                self._samples[sampling, seed] = Sample(self.meaning, declared, sampling, seed, self.allowance)
            sample = self._samples[sampling, seed]
            if all(sample(self.meaning.lower(condition)) for condition in self.conditions):
                missed = 0
                yield sample
            elif (missed := missed + 1) > _TRIES_FOR_A_SAMPLE:
                return

    def values(self, sampling: Sampling, written: Sides | None = None) -> Iterator[tuple[Value, Value]]:
        """Of both sides, or of an edit of them, at each sample in turn. Raises NoValue."""
        left, right = self.meaning.relation(*(self.rewritten(written) if written else self.sides))
        for sample in self.samples(sampling):
            yield sample(left), sample(right)

    def agrees(self, sampling: Sampling, written: Sides | None = None, relation: str = "") -> bool | None:
        """Whether the relation holds at every sample. None if the sides have no values to compare."""
        if written or relation:
            return self._compared(sampling, written, relation or self.relation)
        if sampling not in self._agreed:  # A side with no value would cost as much again.
            self._agreed[sampling] = self._compared(sampling, None, self.relation)
        return self._agreed[sampling]

    def _compared(self, sampling: Sampling, written: Sides | None, relation: str) -> bool | None:
        # A few samples may all miss one member of a finite set.
        is_finite = any(each.values and each.values.members for each in self.task.imposed)
        count = _MANY_SAMPLES if relation in ORDERS or is_finite else SAMPLES if any(self.atoms) else 1
        try:
            outcomes = (_related(*pair, relation) for pair in islice(self.values(sampling, written), count))
            return next(outcomes, None) and all(outcomes)
        except NoValue as error:
            self.misshapen |= isinstance(error, ShapeError) and written is None
            return None

    def agreement(self) -> "tuple[Attempt, Sampling] | None":
        """A reading and a sampling under which the step holds."""
        for attempt in self.readings():
            for sampling in attempt.samplings:
                if attempt.agrees(sampling) and not (attempt._vanishes(sampling) or attempt.confuses_letters):
                    return attempt, sampling
        return None

    def _vanishes(self, sampling: Sampling) -> bool:
        """Whether premises have made both sides zero, as those from two contexts will."""
        direct = all(rule.defines and self.task.premises[rule.premise].near for rule in self.rules)
        if direct or any(map(is_zero, self.written)):
            return False
        return magnitude(next(self.values(sampling))[0]) == 0

    def readings(self) -> Iterator["Attempt"]:
        yield self
        yield from self._others
        if self.misshapen and not self.options.local_shapes:
            yield self._local

    @cached_property
    def _others(self) -> list["Attempt"]:
        return [self.under(options) for options in self.meaning.alternatives]

    @cached_property
    def _local(self) -> "Attempt":
        return self.under(replace(self.options, local_shapes=True))

    def fails(self) -> bool:
        """Whether the sides have values that differ."""
        return any(self.agrees(sampling) is False for sampling in self.samplings)

    def free_atoms(self) -> list[Node]:
        return list(dict.fromkeys(atom for side in self.sides for atom in free_atoms(side)))


def _related(left: Value, right: Value, relation: str) -> bool:
    arrays = [each.shape for each in (left, right) if is_array(each)]
    if (len(set(arrays)) > 1) or (
        len(arrays) == 1 and all(is_array(each) or each != 0 for each in (left, right))
    ):
        raise ShapeError("the sides differ in shape")
    close = magnitude(left - right) <= _AGREEMENT * max(magnitude(left), magnitude(right)) + 1e-13
    if relation not in ORDERS:
        return close
    if arrays or abs(left.imag) + abs(right.imag) > 1e-9:
        raise NoValue("the sides are not ordered")
    return (close and "=" in relation) or (not close and ORDERS[relation](left.real, right.real))
