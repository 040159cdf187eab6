"""Turn a document into steps, each with the earlier equations that it may rest on."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from derivata.verify.document.context import prose
from derivata.verify.document.context.conventions import restricted, usages
from derivata.verify.document.context.directives import read_relations, with_declared
from derivata.verify.document.context.outline import Entry, Outline, ignored
from derivata.verify.document.context.provisos import Provisos
from derivata.verify.document.context.readings import Readings
from derivata.verify.document.context.standard import standard_premises
from derivata.verify.document.notation.reader import Expression
from derivata.verify.document.notation.splitting import Chain, Side, Sign, chains
from derivata.verify.document.notation.terms import arguments_of, free_atoms, is_atom, name_of
from derivata.verify.document.results import Place
from derivata.verify.document.source.passages import Formula
from derivata.verify.document.task import Finding, Premise, Task
from derivata.verify.errors import InputError
from derivata.verify.language.tree import MAX_CHARACTERS, Node, ReadingError

_MOST_PREMISES = 20
_REACH = 60  # How many equations back a premise may stand, unless it is cited or declared.
_CONSTANTS = {"const", "constant", "cst"}
_EQUALITIES = ("==", ":=", "!")
_CONDITION = re.compile(r"\b(for|if|when|where|with|since|because|as|s\.t|subject|such)\b|forall")


@dataclass(frozen=True)
class Located:
    """A step in its formula. It has a task to work on, or else its finding already."""

    formula: Formula
    sides: tuple[Side, Side]
    sign: Sign
    work: Task | Finding
    sources: tuple[Place, ...] = ()  # Of those of the task's premises that stand in the document.


@dataclass(frozen=True, eq=False)
class _Equation:
    left: Node
    right: Node
    place: Place
    entry: int = -1  # None of the document's, for a comment.
    chain: int = 0
    step: int = 0
    label: str = ""
    is_condition: bool = False
    is_remark: bool = False

    @cached_property
    def atoms(self) -> list[Node]:
        return _atoms(self.left, self.right)

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(map(name_of, self.atoms))


def _atoms(*trees: Node) -> list[Node]:
    """One of each."""
    return list(dict.fromkeys(atom for tree in trees for atom in free_atoms(tree)))


class Context:
    """The formulas of a document, read."""

    def __init__(self, outline: Outline, readings: Readings) -> None:
        self.entries, self.notices = outline.entries, list(outline.notices)
        self._chains = [
            chains(each.formula.text) if not _fault(each.formula) else [] for each in self.entries
        ]
        self._join_continued()
        by_section = usages(outline, self._chains, readings)
        self._usages = [
            with_declared(by_section[each.section], each.comments.declared) for each in self.entries
        ]
        self._sides = [
            [
                [readings.read(side.text, usage) for side in chain.sides] if chain.signs else []
                for chain in found
            ]
            for found, usage in zip(self._chains, self._usages, strict=True)
        ]
        self._provisos = Provisos(outline, self._chains, self._usages, readings)
        self._equations = [list(self._equations_of(number)) for number in range(len(self.entries))]
        self._labelled: dict[str, list[_Equation]] = {}
        for equation in (each for found in self._equations for each in found if each.label):
            self._labelled.setdefault(equation.label, []).append(equation)

    def _join_continued(self) -> None:
        """A display that opens with a relation sign goes on from the last side of the one before."""
        displays = [number for number, entry in enumerate(self.entries) if entry.formula.display]
        for earlier, number in pairwise(displays):
            above, own = self._chains[earlier], self._chains[number]
            if (
                above
                and own
                and own[0].signs
                and not own[0].sides[0].text
                and self.entries[earlier].topic == self.entries[number].topic
            ):
                entry, side = self.entries[number], max(above, key=lambda chain: len(chain.signs)).sides[-1]
                entry.formula, entry.before = (
                    entry.formula.after(self.entries[earlier].formula, side.start, side.end),
                    "so",
                )
                self._chains[number] = chains(entry.formula.text)

    def _equations_of(self, number: int) -> Iterator[_Equation]:
        """Adjacent sides, a name with each later side of its chain, and what braces remark."""
        formula = self.entries[number].formula
        for order, (chain, sides) in enumerate(zip(self._chains[number], self._sides[number], strict=True)):
            head: Node | None = None
            for step, sign in enumerate(chain.signs):
                left, right = (
                    each.tree if isinstance(each, Expression) else None for each in sides[step : step + 2]
                )
                pairs = [
                    pair
                    for each in sides[step + bool(step) : step + 2]
                    if isinstance(each, Expression)
                    for pair in each.remarks
                ]
                made = [(*pair, True) for pair in pairs]
                if sign.meaning not in _EQUALITIES:
                    head = None
                elif right:
                    made += [(each, right, False) for each in (left, head) if each]
                head = head or (left if sign.meaning in _EQUALITIES else None)
                place, label = formula.place_of(sign.start), formula.label_at(sign.start)
                condition = bool(_CONDITION.search(chain.link))
                yield from (
                    _Equation(a, b, place, number, order, step, label, condition, remark)
                    for a, b, remark in made
                )

    def steps(self) -> Iterator[Located]:
        earlier: list[_Equation] = []
        stance: prose.Stance = "unstated"
        for number, entry in enumerate(self.entries):
            formula = entry.formula
            if not (formula.display or any(chain.signs for chain in self._chains[number])):
                continue
            own = prose.stance_of(entry.before, stance)
            if formula.display:
                stance = own
            if formula.display and (fault := _fault(formula) or _hidden(formula, self._chains[number])):
                yield _whole(formula, Finding("unchecked", fault))
            elif entry.mark == "skip":
                yield _whole(formula, Finding("unchecked", "skipped, as a comment asks"))
                continue
            for order, chain in enumerate(self._chains[number]):
                own = prose.stance_of(chain.link.replace(r"\text", " "), own) if order else own
                for step in range(len(chain.signs)):
                    located = self._step(number, order, step, own, earlier)
                    if formula.display or isinstance(located.work, Task):
                        yield located
            earlier += self._equations[number]

    def _step(
        self, number: int, order: int, step: int, stance: prose.Stance, earlier: list[_Equation]
    ) -> Located:
        entry, chain = self.entries[number], self._chains[number][order]
        formula, sign, (first, second) = entry.formula, chain.signs[step], chain.sides[step : step + 2]
        left, right = self._sides[number][order][step : step + 2]

        def settled(finding: Finding) -> Located:
            return Located(formula, (first, second), sign, finding)

        if reason := _given(entry, chain, step):
            return settled(Finding("given", reason))
        if self._provisos.is_side_condition(number, order):
            return settled(Finding("given", "it is a condition"))
        for side, read in ((first, left), (second, right)):
            if isinstance(read, ReadingError):
                where = formula.place_of(min(side.start + read.at, len(formula.text) - 1))
                return settled(Finding("unchecked", f"not read at {where}: {read.cause.split(';')[0]}"))
        assert isinstance(left, Expression)
        assert isinstance(right, Expression)
        inline = formula.display is None
        if inline and (sign.meaning != "==" or is_atom(left.tree) or is_atom(right.tree)):
            return settled(Finding("given", ""))
        stated, conditions = self._commented(number)
        atoms = _atoms(left.tree, right.tree)
        names = frozenset(map(name_of, atoms))
        used = _relevant(
            names, stated if inline else [*stated, *self._candidates(number, order, step, earlier)]
        )
        cited = set(prose.references(entry.paragraph + entry.after + formula.text))
        premises = tuple(
            Premise(
                each.left,
                each.right,
                self._is_near(each, entry) or each.label in cited,
                each.entry < 0,
                each.entry == number,
                (each.entry, each.chain) == (number, order) and not each.is_remark,
                self._is_reworded(each, entry),
            )
            for each in used
        )
        known = names.union(*[each.names for each in used])
        premised = [atom for each in used for atom in each.atoms]
        task = Task(
            first.text,
            sign.meaning,
            second.text,
            restricted(
                self._usages[number], " ".join([first.text, second.text, *sorted(known)]).replace("_", " ")
            ),
            stance,
            continues=step > 0,
            subject=_subject(self._sides[number][order][0])
            if sign.meaning == "∝" or names & _CONSTANTS
            else (),
            inline=inline,
            caveat=prose.caveat(entry.paragraph, formula.text, entry.after)
            or ("" if step else prose.worded_reason(entry.before)),
            is_variant=prose.is_variant(f"{entry.before} {chain.link}"),
            premises=(*premises, *standard_premises((left.tree, right.tree), premises, known)),
            declared=replace(entry.comments.declared, conditions=conditions).restricted(known),
            conditions=tuple(self._provisos.of(number, order, atoms, premised)),
        )
        return Located(formula, (first, second), sign, task, tuple(each.place for each in used))

    def _is_near(self, equation: _Equation, entry: Entry) -> bool:
        return equation.entry < 0 or self.entries[equation.entry].topic == entry.topic

    def _is_reworded(self, equation: _Equation, entry: Entry) -> bool:
        earlier = self.entries[equation.entry].before if equation.entry >= 0 else ""
        return not prose.content(entry.before) <= prose.content(earlier)

    def _commented(self, number: int) -> tuple[list[_Equation], tuple[Node, ...]]:
        """The equations and the other conditions that comments state here."""
        equations, conditions = [], []
        for directive in reversed(self.entries[number].comments.relations):
            try:
                relations = read_relations(directive.text, self._usages[number])
            except InputError as error:
                if (notice := ignored(directive, error)) not in self.notices:
                    self.notices.append(notice)
                continue
            equations += [
                _Equation(each.args[0], each.args[1], directive.place)
                for each in relations
                if each.value == "=="
            ]
            conditions += [each for each in relations if each.value in ("<", "<=", ">", ">=", "!=")]
        return equations, tuple(conditions)

    def _candidates(
        self, number: int, order: int, step: int, earlier: Sequence[_Equation]
    ) -> Iterator[_Equation]:
        """Nearest first: the formula's own, those that the next words explain it by, cited ones, the rest."""
        entry = self.entries[number]
        for each in reversed(self._equations[number]):
            # An earlier link of the same chain helps only if the name that opened it comes back.
            own = (
                each.chain == order
                and each.step < step + each.is_remark
                and (each.is_remark or is_atom(each.left))
            )
            if own or each.chain < order or (each.chain > order and each.is_condition):
                yield each
        if prose.explains(entry.after):
            later = prose.formulas(entry.after)
            following = number + 1 + len(later)
            if following < len(self.entries) and self.entries[following].ends(entry.after):
                later.append(following)
            yield from (each for other in later for each in self._equations[other])
        for label in prose.references(entry.paragraph + entry.after + entry.formula.text):
            yield from (each for each in reversed(self._labelled.get(label, ())) if each.entry < number)
        yield from reversed(earlier[-_REACH:])


def _subject(head: Expression | ReadingError) -> tuple[Node, ...]:
    """The x of p(x | y), if that opens the chain."""
    tree = head.tree if isinstance(head, Expression) else None
    while tree and (tree.kind == "neg" or tree.is_call("log")):
        tree = tree.args[0]
    if tree is None or tree.kind != "index":
        return ()
    count = re.split("[|;]", tree.value.split("/")[2] + " ")[0].rstrip(", ").count(",") + 1
    return tuple(arg for arg in arguments_of(tree)[:count] if is_atom(arg))


def _fault(formula: Formula) -> str:
    too_long = len(formula.text) > MAX_CHARACTERS
    return formula.fault or f"it is longer than the limit of {MAX_CHARACTERS:,} characters" * too_long


def _hidden(formula: Formula, found: Sequence[Chain]) -> str:
    """An open brace may swallow the only relation of a display, which must not pass in silence."""
    opened, closed = (len(re.findall(rf"(?<!\\)[{brace}]", formula.text)) for brace in "{}")
    return "a brace in it is never closed" * (opened > closed and not any(chain.signs for chain in found))


def _whole(formula: Formula, finding: Finding) -> Located:
    text = formula.text[:200]
    return Located(formula, (Side(text, 0), Side("", len(text))), Sign("", 0, 0), finding)


def _given(entry: Entry, chain: Chain, step: int) -> str:
    """Why a step is no consequence, whatever its sides are."""
    meaning = chain.signs[step].meaning
    if entry.mark == "given":
        return "a comment says that it is given"
    if meaning in (":=", "!"):
        return "it is marked as a definition" if meaning == ":=" else "it is an equation to be solved"
    if meaning in ("∈", "?", "!="):
        return "it is a condition, or no relation between values"
    return "it is a condition" if not step and _CONDITION.search(chain.link) else ""


def _relevant(names: frozenset[str], candidates: Sequence[_Equation]) -> list[_Equation]:
    """The nearest equations that share a name with a step, and then those that share one with these."""
    distinct = list(dict.fromkeys(candidates))
    direct = [each for each in distinct if each.names & names][: _MOST_PREMISES * 3 // 4]
    wider = names.union(*[each.names for each in direct[:5]])
    indirect = [each for each in distinct if each.names & wider and each not in direct]
    chosen = {
        *direct,
        *indirect[: _MOST_PREMISES - len(direct)],
        *[each for each in indirect if each.entry < 0],
    }
    return [each for each in distinct if each in chosen]
