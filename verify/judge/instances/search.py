"""The search over instances: small ones first, then special, wild and large ones, then a climb."""

from collections.abc import Iterable, Iterator
from itertools import combinations, cycle, islice

import numpy as np
import sympy as sp
from flint import ctx

from derivata.verify.judge.enclose import NoValue
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.instances.generation import Generator, Sizes
from derivata.verify.judge.instances.instance import Choice, Instance
from derivata.verify.judge.instances.matrices import Spread
from derivata.verify.judge.instances.moves import free_slots, neighbour, simplifications
from derivata.verify.judge.instances.numbers import BITS, entries, is_zero
from derivata.verify.judge.instances.problem import Problem
from derivata.verify.judge.instances.solving import Solver
from derivata.verify.judge.instances.trial import Trial, sides, try_instance
from derivata.verify.judge.instances.witness import described, with_entry
from derivata.verify.judge.work import Budget, spend

Draw = tuple  # The arguments of `Generator.draw`.

_FEWEST = 3  # Instances that must hold, none with a matrix or a sequence that is all zeros.
_LARGE = (8, 17, 40)
_LONG = (100, 400)  # For sequences and vectors. A bound by a constant may hold for many terms.
_EVEN = ("constant", "multiple of the identity")  # The styles at which a bound by a size is tight.
_LARGE_KINDS = (("small", False), ("small", True), ("wild", False), *[("small", True)] * 3)
_CLIMB_STEPS = 120


class Search:
    """Tries instances until one fails, and sums up what they show."""

    def __init__(self, problem: Problem, seed: int) -> None:
        self.problem = problem
        self.generator = Generator(problem, seed)
        self.sizes = self.generator.sizes(most=3)
        self.failure: Trial | None = None
        self.held: list[Trial] = []
        self.others: list[Trial] = []

    def glance(self, units: float) -> None:
        """A few instances at each size."""
        spreads: tuple[Spread, ...] = ("small", "generic", "generic")
        repeats = max(1, 4 // max(len(self.sizes), 1))
        self._sweep(((sizes, spread, False) for sizes in self.sizes for spread in spreads * repeats), units)

    def widen(self, count: int, units: float) -> None:
        """Special, extreme and large instances, and for an inequality a climb towards its failure."""
        kinds: list[tuple[Spread, bool]] = [
            ("small", True),
            ("wild", False),
            ("generic", True),
            ("small", False),
        ]
        choose = self.generator.random.choice
        draws = ((choose(self.sizes), *kind) for kind in islice(cycle(kinds), count if self.sizes else 0))
        self._sweep(draws, units / 3)
        marks = self.generator.landmarks(self.sizes[len(self.sizes) > 1]) if self.sizes else ()
        self._sweep(((sizes, "generic", False, given) for sizes, given in marks), units / 6)
        with Budget(units / 6):
            for size in _LARGE if self.problem.integers else ():
                large = self.generator.large_sizes(size)
                self._sweep(((sizes, *kind) for kind in _LARGE_KINDS for sizes in large), units / 12)
        if self.problem.statement.relation != "==":
            self._sweep(self._even_draws(), units / 2)
            with ctx.workprec(BITS), Budget(units / 2):
                for start in self._starts():
                    self._climb(start)

    def _even_draws(self) -> Iterator[Draw]:
        """Large instances whose entries or terms are all alike."""
        ladder, styles = (_LARGE[1:], _EVEN) if self.problem.has_matrices else (_LONG, _EVEN[:1] * 2)
        for size in ladder if self.problem.integers else ():
            yield from ((sizes, "small", x) for sizes in self.generator.large_sizes(size) for x in styles)

    def _sweep(self, draws: Iterable[Draw], units: float) -> None:
        with ctx.workprec(BITS), Budget(units):
            for draw in draws:
                if self.failure:
                    break
                spend(60)
                if instance := self.generator.draw(*draw):
                    self._record(try_instance(instance))

    def _record(self, trial: Trial) -> None:
        if trial.status == "tied":
            # Exact constants may settle what their enclosures cannot.
            trial = try_instance(
                Instance(self.problem, trial.instance.choice, trial.instance.rules, symbolic=True)
            )
        if trial.status == "fails":
            self.failure = trial
        else:
            (self.held if trial.status == "holds" else self.others).append(trial)

    def _sizes_of(self, instance: Instance) -> Sizes:
        return tuple(int(instance.choice.values[name, ()]) for name in self.problem.integers)

    def _solver(self, instance: Instance) -> Solver:
        solver = self.generator.solver(self._sizes_of(instance))
        assert solver is not None
        return solver

    def _try(self, choice: Choice | None, like: Instance) -> Trial | None:
        try:
            instance = choice and self._solver(like).settle(choice)
        except NoValue:
            return None
        return try_instance(instance) if instance else None

    def _starts(self) -> Iterator[Trial]:
        """The instances that come closest to failing, at each of the small sizes in turn."""
        by_size: dict[Sizes, list[Trial]] = {}
        for trial in sorted(self.held, key=lambda trial: trial.slack):
            if trial.slack > 0 and self._sizes_of(trial.instance) in self.sizes:
                by_size.setdefault(self._sizes_of(trial.instance), []).append(trial)
        for rank in range(6):
            yield from (by_size[sizes][rank] for sizes in self.sizes if rank < len(by_size.get(sizes, ())))

    def _climb(self, best: Trial) -> None:
        generator, since = self.generator.random, 0
        for _ in range(4 * _CLIMB_STEPS):
            if self.failure or since > _CLIMB_STEPS // 3 or best.slack < 2.0**-30:
                return
            spend(80)
            try:
                choice = neighbour(best.instance, generator, generator.choice((0, 0, 1, 1, 2, 3, 5)))
            except NoValue:
                choice = None
            trial, since = self._try(choice, best.instance), since + 1
            if trial and trial.status == "fails":
                self.failure = trial
            elif trial and trial.status == "holds" and 0 < trial.slack < best.slack:
                best, since = trial, 0 if trial.slack < 0.98 * best.slack else since

    def shrink(self, units: float) -> None:
        """Look for a failure at smaller sizes, and then for shorter values."""
        found = self.failure
        assert found is not None
        total = sum(map(abs, self._sizes_of(found.instance)))
        smaller = [sizes for sizes in self.sizes if sum(map(abs, sizes)) < total]
        if self._sizes_of(found.instance) not in self.sizes:
            smaller += [
                each for size in range(5, min(total, _LARGE[-1])) for each in self.generator.large_sizes(size)
            ]
        self.failure = None
        if total > _LARGE[0]:
            self._sweep(((sizes, "small", style) for sizes in smaller for style in _EVEN * 2), units / 2)
        self._sweep(((sizes, "small", k > 7) for sizes in smaller for k in range(12)), units / 3)
        self.failure = self.failure or found
        if max(map(abs, self._sizes_of(self.failure.instance)), default=0) > 2 * _LARGE[-1]:
            return  # So many terms are plainest while they are all alike.
        with ctx.workprec(BITS), Budget(2 * units / 3):
            while sum(map(self._shorten, free_slots(self.failure.instance))):
                pass

    def _shorten(self, slot: tuple) -> bool:
        assert self.failure is not None
        best = self.failure
        if slot not in best.instance.choice.values:
            return False
        for choice in simplifications(best.instance, slot, self.generator.random):
            spend(60)
            trial = self._try(choice, best.instance)
            # An equation may have been solved by changing the value back.
            kept = trial and np.all(trial.instance.choice.values[slot] == choice.values[slot])
            if trial and kept and trial.status == "fails" and _merits(trial) >= _merits(best):
                self.failure = trial
                return True
        return False

    def refutation(self) -> Evidence:
        trial = self.failure
        assert trial is not None
        assert trial.finding is not None
        with ctx.workprec(BITS):
            witness = with_entry(trial.finding.witness(), *sides(trial.instance), trial.place)
            witness = described(trial.instance, witness)
        if self.problem.leaves_the_point:
            detail = f"a hypothesis on a function is taken at one point only, and then it fails {witness}"
            return Evidence("precision", "inconclusive", detail)
        if trial.finding.rigorous:
            detail = "exact values or rigorous enclosures at an instance contradict the claim"
            return Evidence("ball", "disagrees", detail, witness=witness)
        detail = "at an instance the sides contradict the claim by far more than their estimated errors"
        return Evidence("precision", "disagrees", detail, witness=witness)

    def obstacle(self) -> str:
        """Why the instances tried fall short of support, or "" if they do not."""
        unknown = [trial for trial in self.others if trial.status != "undefined"]
        if any(
            trial.status == "tied" and trial.instance.choice.sampler.spread == "small" for trial in unknown
        ):
            return "the sides of a strict inequality cannot be told apart at an instance"
        if any(trial.status == "disputed" for trial in unknown):
            return "it seems to fail at an instance, but that could not be confirmed"
        if typical := self._unresolved_typical():
            return f"the sides could be compared only at special instances; at others, {typical.note}"
        telling = [trial for trial in self.held if not _is_degenerate(trial.instance)]
        if len(telling) >= _FEWEST or (telling and not self.others):
            above = [self._sizes_of(trial.instance) != self.sizes[0] for trial in telling]
            if any(above) or not unknown or len(self.sizes) == 1:
                return ""
        if unknown or (self.others and not self.held):
            return f"the sides could not be compared at enough instances: {(unknown or self.others)[0].note}"
        if self.held:
            return "the only instances found that satisfy the hypotheses are zero, or so after a first term"
        if self.generator.trouble:
            return f"no instance could be made: {self.generator.trouble}"
        return (
            "no instance was found that satisfies the hypotheses"
            if self.problem.hypotheses
            else "no instance could be evaluated within the work allowed"
        )

    def _unresolved_typical(self) -> Trial | None:
        """An instance without a value that is more typical than any that held, as of a larger size."""
        held, unresolved = (
            [trial for trial in trials if _is_typical(trial.instance)] for trials in (self.held, self.others)
        )
        if not held:
            return unresolved[0] if unresolved and self.held else None
        shared = set.intersection(*(_coincidences(trial.instance) for trial in held))
        return next((trial for trial in unresolved if not shared <= _coincidences(trial.instance)), None)

    def summary(self) -> Evidence:
        """The evidence of a search that found no failure."""
        if reason := self.obstacle():
            return Evidence("precision", "inconclusive", reason)
        count = len(self.held)
        if self.problem.statement.relation != "==":
            detail = "the inequality holds"
        else:
            detail = (
                "the sides are exactly equal" if all(t.is_exact for t in self.held) else "the sides agree"
            )
        detail += (
            f" at {count} instance{'s' * (count > 1)}{reach(self.problem, [t.instance for t in self.held])}"
        )
        if not all(trial.is_bounded for trial in self.held):
            detail += ", with errors estimated and not bounded"
        if undefined := sum(trial.status == "undefined" for trial in self.others):
            detail += f"; a side is undefined at {undefined} more, which are left out"
        if unknown := len(self.others) - undefined:
            detail += f"; {unknown} more could not be resolved"
        return Evidence("precision", "agrees", detail, strength={"points": count})


def reach(problem: Problem, instances: list[Instance]) -> str:
    """How far the integers went, and what confined the functions, as the end of a sentence."""
    largest = [f"{x} up to {max(each.choice.values[x, ()] for each in instances)}" for x in problem.integers]
    largest += ["functions that decay at infinity, where their class allows"] * problem.needs_decay
    return f", with {', '.join(largest)}" if largest else ""


def _merits(failure: Trial) -> tuple[bool, bool]:
    """Whether it is certified, and whether both sides are finite."""
    return failure.is_bounded, failure.finding is not None and failure.finding.gap is not None


def _is_typical(instance: Instance) -> bool:
    """Whether its values were drawn to have no structure beyond that of their sorts."""
    return instance.choice.sampler.spread == "generic" and not any(instance.choice.styles.values())


def _coincidences(instance: Instance) -> set[tuple]:
    """Which of the sizes of matrices are 1, whether any is, and which are equal."""
    sizes = {x: instance.choice.values[x, ()] for x in sorted(instance.problem.dimensions, key=str)}
    ones = [(x,) for x, size in sizes.items() if size == 1]
    equal = [(x, y) for x, y in combinations(sizes, 2) if sizes[x] == sizes[y]]
    return {*ones, *[()] * bool(ones), *equal}


def _is_degenerate(instance: Instance) -> bool:
    """Whether the hypotheses left matrices and sequences nothing but zeros, or zeros after a first term."""
    problem = instance.problem
    terms: dict[sp.Symbol, dict[tuple, list]] = {}
    for (name, indices), value in instance.known.items():
        if name in problem.sorts and name not in problem.functions:
            terms.setdefault(name, {})[indices] = entries(value)
    for known in terms.values():
        if len(known) > 1:
            del known[min(known)]
    numbers = [number for known in terms.values() for each in known.values() for number in each]
    return bool(problem.hypotheses and numbers) and all(map(is_zero, numbers))
