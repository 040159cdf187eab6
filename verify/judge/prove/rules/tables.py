"""The three kinds of rule.

A rule's result has a value wherever the call has, and the same one. The exception is a rule that asks
`may_divide`, `avoids_poles` or `avoids_integers`, which can leave a few points to continuity.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from derivata.verify.judge.prove.regions.facts import Facts
from derivata.verify.judge.prove.terms.calls import Term, calls, function
from derivata.verify.judge.prove.terms.rational import cancelled, whole_gap

Rule = Callable[..., Term | None]  # From the region and a call's arguments to a simpler term, or None.
Changes = dict[Term, Term]
JointRule = Callable[[Term, Facts], Changes]  # From a term to replacements for calls that are related.

LONGEST_SHIFT = 64


@dataclass(frozen=True)
class Recurrence:
    """A joint rule that writes calls whose arguments differ by integers in terms of the first one or two.

    `step(at, *args, *earlier)` gives the call at `args` from the `order` calls before it, nearest first.
    """

    name: str
    place: int
    order: int
    step: Rule
    way: int = 1

    def __call__(self, term: Term, at: Facts) -> Changes:
        changes: Changes = {}
        for group in shifted_groups(calls(term, self.name), self.place):
            steps = {self.way * gap: call for gap, call in group.items()}
            first, last = min(steps), max(steps)
            values = [self._shifted(steps[first], k) for k in range(self.order)]
            for k in range(self.order, min(last - first, LONGEST_SHIFT) + 1):
                value = self.step(at, *self._shifted(steps[first], k).args, *values[: -self.order - 1 : -1])
                if value is None:
                    break
                values.append(value if self.order == 1 else cancelled(value))
                if first + k in steps:
                    changes[steps[first + k]] = values[-1]
        return changes

    def _shifted(self, call: Term, count: int) -> Term:
        args = list(call.args)
        args[self.place] = cancelled(args[self.place] + self.way * count)
        return function(self.name)(*args)


def shifted_groups(found: Iterable[Term], place: int) -> list[dict[int, Term]]:
    """Calls that differ only by an integer in one argument, by that integer."""
    groups: list[dict[int, Term]] = []
    for call in found:
        for group in groups:
            pairs = list(zip(call.args, group[0].args, strict=False))
            alike = all(own == other for i, (own, other) in enumerate(pairs) if i != place)
            if alike and (gap := whole_gap(*pairs[place])) is not None:
                group[gap] = call
                break
        else:
            groups.append({0: call})
    return groups
