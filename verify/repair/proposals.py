"""The variants of a refuted relation that hold at its probes, the likeliest first."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from itertools import chain, islice
from typing import Any

from derivata.derivations.domain import REAL
from derivata.verify.errors import InputError
from derivata.verify.judge.instances.method import screen_instances
from derivata.verify.judge.search.hypotheses import satisfies
from derivata.verify.judge.trees import is_structured
from derivata.verify.judge.work import SECOND, Budget, spend
from derivata.verify.language.statement import Statement
from derivata.verify.language.tree import Node, ReadingError, operation
from derivata.verify.reading.claims import statement_of_tree
from derivata.verify.reading.setting import Setting
from derivata.verify.reading.sides import Side
from derivata.verify.repair import fitting
from derivata.verify.repair.drafts import Draft, Variant, ratio_tree, scaled, shifted
from derivata.verify.repair.edits import Edit, Kind, with_node, with_number
from derivata.verify.repair.hypotheses import likely_hypotheses
from derivata.verify.repair.parts import COSTLY, Parts, is_costly
from derivata.verify.repair.places import Path
from derivata.verify.repair.screening import Passed, Screen, plain_relations, slack_at
from derivata.verify.repair.triviality import is_trivial

_READING = 25  # Units of work for each node.
_PER_STAGE = SECOND // 4
_LOOSENESS = 6  # The cost of a bound that is nowhere near tight, in parts of a change.
_UNSCREENED = 24  # How many edits the judge is shown where no probe could be made.
_OPERATORS = (*COSTLY, "Derivative", "grad", "hessian")


@dataclass
class _Remembering(Setting):
    """An edit leaves one side as it was, so that side is read once."""

    sides: dict[tuple[int, object], Side] = field(default_factory=dict)

    def side(self, tree: Node, *args: Any, **options: Any) -> Side:
        key = id(tree), (args, *options.items())  # The side holds its tree, so the identity is not reused.
        if key not in self.sides:
            self.sides[key] = super().side(tree, *args, **options)
        return self.sides[key]


class Proposer:
    """Makes the variants of one relation, and reads and screens them."""

    def __init__(self, draft: Draft, claim: Statement, setting: Setting, screen: Screen) -> None:
        self.draft, self.claim, self.screen = draft, claim, screen
        self.setting = _Remembering(**vars(setting))
        self.setting.domains = {**setting.domains, fitting.UNKNOWN.name: REAL}
        self._names = [x.name for x in (*claim.domains, *claim.sorts) if x.name not in setting.laws]
        self.parts = Parts(draft, self.setting, self._names)
        self._formulas: fitting.Formulas | None = None

    def read(self, tree: Node) -> Statement | None:
        spend(200 + _READING * tree.size)
        try:
            return statement_of_tree(tree, self.setting)
        except (ReadingError, InputError):
            return None

    def rounds(self) -> Iterator[list[tuple[Variant, Passed | None]]]:
        """Each round is made only when it is asked for."""
        draft = self.draft
        if self.claim.relation == "approx":
            yield [(each, None) for each in self._digits()]
            return
        if self.screen.is_blind:
            yield [(each, None) for each in draft.relations()]
            side = self._sides()[0]
            renamed = islice(self._renamings(side), _UNSCREENED // 4)
            blind = chain(
                self.parts.miscounted(side),
                self.parts.miscounted(1 - side),
                renamed,
                self.parts.edited(side, "sign"),
                self.parts.rescaled(side),
                self.parts.edited(side, "exponent"),
            )
            yield [(each, None) for each in islice(filter(self._is_sensible, blind), _UNSCREENED)]
            return
        yield self._passing(draft.relations())
        yield self._ranked(self._sides()[0])
        yield [(each, None) for each in self._under_hypotheses()]

    def last_resort(self) -> Iterator[list[tuple[Variant, Passed | None]]]:
        """Changes to the other side, which mostly change the question to fit the answer."""
        if self.claim.relation not in ("implies", "approx") and not self.screen.is_blind:
            yield self._ranked(self._sides()[1])

    def _sides(self) -> tuple[int, int]:
        """A result is likelier to be wrong than the problem that it answers, and is usually on the right."""
        left, right = (
            sum(node.is_call(*_OPERATORS) for node in side.walk()) for side in self.draft.tree.args[:2]
        )
        is_bare = self.draft.tree.args[1].size == 1 and self.draft.tree.args[1].value == "0"
        is_relation = self.draft.tree.kind == "chain"
        return (
            (0, 1)
            if is_relation and (is_bare or (right and not left and self.draft.tree.args[0].size > 2))
            else (1, 0)
        )

    def _ranked(self, side: int) -> list[tuple[Variant, Passed | None]]:
        is_bound = self.claim.relation[0] in "<>"
        stages = [
            chain(self.parts.edited(side, "sign", "exponent"), self.parts.without_factors(side)),
            self.parts.rescaled(side) if is_bound else self._fitted(side),
        ]
        stages += [
            self.parts.edited(side, "index", "function", "bracket", *self._matrix_kinds()),
            self.parts.symmetrised(side),
        ]
        stages += [
            chain(self.parts.edited(side, "symbol"), self.parts.raised(side), self.parts.miscounted(side)),
            self._renamings(side),
            self.parts.edited(side, "factor"),
            chain(self.parts.reflected(side), () if is_bound else self.parts.without_terms(side)),
            chain(self.parts.exchanged(side), self.parts.with_matrices(side)),
        ]
        found: list[tuple[Variant, Passed | None]] = []
        for stage in stages:
            found += self._passing(stage)
            if found and not is_bound and min(variant.cost for variant, _ in found) <= 2:
                break
        return sorted(found, key=lambda each: each[0].cost + _LOOSENESS * (each[1].slack if each[1] else 0))

    def _renamings(self, side: int) -> Iterator[Variant]:
        """Among names of one sort. Without the variable of its limit, a remainder would claim nothing."""
        alike: dict[type, list[str]] = {}
        for name in self._names:
            if not (self.claim.limit and name == self.claim.limit.symbol.name):
                alike.setdefault(type(self.setting.sorts.get(name)), []).append(name)
        return chain.from_iterable(self.draft.renamings(side, names) for names in alike.values())

    def _matrix_kinds(self) -> tuple[Kind, ...]:
        return ("transpose", "order") if is_structured(self.claim) else ()

    def _is_sensible(self, variant: Variant) -> bool:
        return not is_trivial(variant.tree, self.draft.tree, not is_structured(self.claim))

    def _passing(self, variants: Iterable[Variant]) -> list[tuple[Variant, Passed | None]]:
        found: list[tuple[Variant, Passed | None]] = []
        with Budget(_PER_STAGE):
            for variant in variants:
                statement = self.read(variant.tree)
                if statement and (passed := self.screen.passed(statement)) and self._is_sensible(variant):
                    found.append((variant, passed))
        return found

    def _fitted(self, side: int) -> Iterator[Variant]:
        if self.claim.relation not in ("==", "proportional", "up to a constant", "implies", "iff"):
            return
        tree, unknown = self.draft.tree, Node("symbol", fitting.UNKNOWN.name)
        places = sorted(_fittable(tree.args[side], tree, (side,)), key=lambda each: is_costly(tree, each[0]))
        for path, node, is_factor in places:
            template = operation("mul", unknown, node) if is_factor else operation("add", node, unknown)
            statement = self.read(with_node(tree, path, template))
            for ratio in self._ratios(statement, float(is_factor)) if statement else ():
                if (
                    is_factor
                    and node.kind == "number"
                    and all(x.kind == "number" for x in ratio[0] + ratio[1])
                ):
                    top, bottom = (int(each[0].value) if each else 1 for each in ratio[:2])
                    if not ratio[2]:
                        yield self.draft.variant(with_number(tree, path, Fraction(node.value) * top / bottom))
                    continue
                if is_factor and node.kind == "number" and node.value == "1":
                    yield replace(self.draft.replacing(path, new := ratio_tree(ratio)), cost=new.size + 1)
                    continue
                new, change, splice = (scaled if is_factor else shifted)(node, ratio)
                yield self.draft.variant(
                    Edit(tree, "factor", change, path, node, new, splice),
                    1 if is_factor else 2,
                )

    def _ratios(self, statement: Statement, start: float) -> Iterator[fitting.Ratio]:
        found = self.screen.probes_of(statement)
        if found is None or found[0].relation != "==" or found[1].pairs:
            return
        relation, probes = found[0], found[1].generic
        values: list[float] = []
        for probe in probes:
            if not (value := fitting.solved(relation, probe, start)):
                return
            values.append(value)
            is_steady = len(values) == min(3, len(probes)) and max(values) - min(values) < 1e-8 * abs(value)
            if is_steady:
                yield from filter(None, [fitting.constant(value) if abs(value - start) > 1e-8 else None])
                return
        self._formulas = self._formulas or fitting.Formulas(list(self.claim.domains), probes)
        yield from self._formulas.matching(values)

    def _digits(self) -> Iterator[Variant]:
        found = self.screen.probes_of(self.claim)
        value = found[1].generic[0].value(found[0].left) if found and found[1].generic else None
        if value is not None and value.imag.is_zero() and value.rel_accuracy_bits() > 30:
            yield from self.draft.digits(Decimal(value.real.mid().str(20, radius=False)))

    def _under_hypotheses(self) -> list[Variant]:
        """A hypothesis must rule out every probe that fails, and admit one that holds."""
        claim, found = self.claim, self.screen.probes_of(self.claim)
        if self.draft.tree.kind != "chain" or claim.limit or not found or plain_relations(claim) != [claim]:
            return []
        relation, probes = found[0], [*found[1].generic, *found[1].special]
        slacks = [slack_at(relation, probe) for probe in probes]
        passing: list[Variant] = []
        with Budget(_PER_STAGE):
            for variant in map(self.draft.under, likely_hypotheses(claim)):
                statement = self.read(variant.tree)
                if statement is None or len(passing) > 1:
                    continue
                if is_structured(claim) or statement.left.has(*claim.random):
                    under = plain_relations(statement)[0]
                    is_about_sorts = statement.left.has(*claim.sorts, *claim.random)
                    screening = is_about_sorts and screen_instances(under, SECOND // 30)
                    passing += (
                        [variant]
                        if screening
                        and not screening.fails
                        and (screening.held or (claim.random and not claim.sorts))
                        else []
                    )
                    continue
                pairs = zip(probes, slacks, strict=True)
                admitted = [
                    x for probe, x in pairs if x is not None and satisfies([statement.left], probe.point)
                ]
                is_selective = any(x is None or x < 0 for x in slacks) and len(admitted) < len(probes)
                passing += [variant] if is_selective and len(admitted) > 1 and min(admitted) >= 0 else []
        return passing


def _fittable(node: Node, parent: Node, path: Path) -> Iterator[tuple[Path, Node, bool]]:
    """The parts that may lack a factor, and those that may lack a term."""
    if node.kind == "index" or node.kind == "tuple":
        yield from [(path, node, True)] * (node.kind == "index" and parent.kind == "add")
        return
    if node.end and node.kind not in ("chain", "string") and not node.is_call("Eq", "Ne", "And", "Or"):
        is_factor = parent.kind in ("mul", "div") or (parent.kind == "pow" and path[-1] == 0)
        if node.kind == "number" or not (is_factor or node.kind == "neg"):
            yield path, node, True
        if node.kind != "number" and (
            len(path) == 1 or (parent.kind != "add" and node.kind in ("add", "name", "symbol"))
        ):
            yield path, node, False
    for place, arg in enumerate(node.args):
        yield from _fittable(arg, node, (*path, place))
