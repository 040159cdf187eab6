"""One relation as its author wrote it, and the ways of rewriting it that no single edit of a part makes."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from itertools import combinations
from typing import cast

from derivata.verify.language.binding import replaced
from derivata.verify.language.show_latex import RELATION_LATEX, show_latex
from derivata.verify.language.show_text import show_text
from derivata.verify.language.tree import Node, chain, number, operation
from derivata.verify.reading import plain
from derivata.verify.reading.claims import Source, latex_trees
from derivata.verify.reading.setting import Setting
from derivata.verify.repair.edits import Edit, Kind, node_at, with_node
from derivata.verify.repair.fitting import Ratio
from derivata.verify.repair.places import Path
from derivata.verify.repair.splicing import Splice

_SIGN = re.compile(r"\\[a-z]*(?:le|ge|prec|succ)[a-z]*|\\[lg]t|<<|>>|[<>]=?|[≤≥⩽⩾⪯⪰≺≻]")
_OPPOSITES = {"<": ">", "<=": ">=", "⪯": "⪰", "≺": "≻"}
_OPPOSITES |= {other: one for one, other in _OPPOSITES.items()}
_MOST_NAMES = 6


@dataclass(frozen=True)
class Variant:
    """A changed tree, the change in words, and texts of which the first that reads back alike is offered."""

    tree: Node
    change: str
    texts: Callable[[], Iterable[str]]
    cost: int = 1  # How large the change is, in parts added or removed.


@dataclass(frozen=True)
class Draft:
    """A single relation, or a form such as Proportional."""

    text: str
    is_latex: bool
    tree: Node

    @classmethod
    def of(cls, source: Source, setting: Setting) -> "Draft":
        """A link of a chain is taken out of it, since a slip is often carried into the later ones."""
        tree, text = source.tree, source.text
        if tree.kind == "chain" and (len(tree.args) > 2 or not text):
            sides, sign = tree.args[source.place : source.place + 2], tree.value.split()[source.place]
            shown = show_latex if source.is_latex else show_text
            left, right = (text[x.start : x.end] if text and x.end else shown(x) for x in sides)
            text = f"{left} {RELATION_LATEX[sign] if source.is_latex else sign} {right}"
            return cls(text, source.is_latex, _parsed(text, source.is_latex, setting))
        if not text:
            return cls(show_text(tree), False, plain.parse(show_text(tree)))
        return cls(text, source.is_latex, tree)

    def parse(self, text: str, setting: Setting) -> Node:
        return _parsed(text, self.is_latex, setting)

    def shown(self, node: Node) -> str:
        if node.end:
            return " ".join(self.text[node.start : node.end].split())
        return show_latex(node) if self.is_latex else show_text(node)

    def variant(self, edit: Edit, doubt: int = 0) -> Variant:
        """`doubt` adds to the cost of a change that could be made to fit almost anything."""
        old = self.shown(edit.old)
        place = f", at {old}" if edit.old.size < 12 and edit.old.kind != "number" else ""
        change = f"{self.shown(edit.new)} for {old}" if edit.kind == "symbol" else edit.change + place
        if edit.change in ("a missing factor", "a missing divisor"):
            change = f"{edit.change} of {self.shown(edit.new.args[edit.new.kind == 'div'])}{place}"
        cost = abs(edit.new.size - edit.old.size) + doubt
        return Variant(edit.tree, change, lambda: edit.texts(self.text, self.is_latex), cost)

    def replacing(self, path: Path, new: Node, change: str = "") -> Variant:
        old = node_at(self.tree, path)
        splice, kind = Splice(old, "#0", "#0", [new]), cast(Kind, "factor" if change else "symbol")
        return self.variant(Edit(self.tree, kind, change, path, old, new, splice))

    def relations(self) -> Iterator[Variant]:
        """An inequality the other way round, or with equality allowed."""
        path = (1,) if self.tree.is_call("Implies", "Equivalent") else ()
        relation = node_at(self.tree, path)
        if relation.kind != "chain" or relation.value not in _OPPOSITES:
            return
        (left, right), sign = relation.args, relation.value
        found = _SIGN.search(self.text, left.end, right.start or len(self.text))
        others = {sign + "=": "equality can occur"} if sign in "<>" else {}
        for other, change in (others | {_OPPOSITES[sign]: "the direction of the inequality"}).items():
            if found:
                word = f"{RELATION_LATEX[other]} " if self.is_latex else other
                rest = self.text[found.end() :]
                text = self.text[: found.start()] + word + (rest.lstrip() if self.is_latex else rest)
                yield Variant(
                    with_node(self.tree, path, chain([left, right], [other], 0)),
                    change,
                    [text].copy,
                )

    def renamings(self, place: int, declared: Iterable[str]) -> Iterator[Variant]:
        """Throughout one side: two names exchanged, one for another, or each one squared."""
        side = self.tree.args[place]
        own = [name for name in declared if any(_is_named(node, name) for node in side.walk())][:_MOST_NAMES]
        words = {name: self._word(name) for name in declared}
        for one, other in combinations(own, 2):
            yield self._renamed(
                place,
                {one: (other, words[other]), other: (one, words[one])},
                f"{words[one]} and {words[other]} exchanged",
            )
        for old, new in ((old, new) for old in own for new in list(words)[:_MOST_NAMES] if new != old):
            yield self._renamed(place, {old: (new, words[new])}, f"{words[new]} for {words[old]} throughout")
        for names in dict.fromkeys([*[(name,) for name in own], tuple(own)]):
            squared = {
                name: ("", words[name] + ("^2" if self.is_latex or "^" in self.text else "**2"))
                for name in names
            }
            yield self._renamed(
                place, squared, f"the square of {' and '.join(words[x] for x in names)} throughout"
            )

    def _word(self, name: str) -> str:
        plainly = (node for node in self.tree.walk() if _is_named(node, name) and not node.args)
        return self.shown(next(plainly, Node("symbol", name)))

    def _renamed(self, place: int, names: Mapping[str, tuple[str, str]], change: str) -> Variant:
        """Each name has its new name, or none if it is squared, and its new text."""

        def renamed(node: Node) -> Node:
            args = tuple(map(renamed, node.args))
            if node.kind not in ("name", "symbol", "index") or node.value not in names:
                return node.with_args(*args)
            new = Node(node.kind, names[node.value][0] or node.value, args, node.at)
            return new if names[node.value][0] else operation("pow", new, number(2))

        def texts() -> Iterator[str]:
            text = self.text
            for node in sorted(side.walk(), key=lambda node: -node.start):
                if node.kind in ("name", "symbol", "index") and node.value in names and node.end:
                    end = node.start + len(self._word(node.value)) if node.args else node.end
                    gap = " " * (self.is_latex and text[end : end + 1].isalpha())
                    text = text[: node.start] + names[node.value][1] + gap + text[end:]
            yield text

        side = self.tree.args[place]
        args = [renamed(side) if k == place else arg for k, arg in enumerate(self.tree.args)]
        is_squared = not all(new for new, _ in names.values())
        return Variant(self.tree.with_args(*args), change, texts, 3 if is_squared else 1)

    def digits(self, value: Decimal) -> Iterator[Variant]:
        """Of Approx: the value, rounded to as many places as were written."""
        old = self.tree.args[1]
        written = old.args[0] if old.kind == "neg" else old
        if written.kind == "number":
            rounded = value.quantize(Decimal(written.value), ROUND_HALF_UP)
            text = format(rounded, "e" if "e" in written.value else "f").replace("e+", "e")
            new = plain.parse(text)
            yield Variant(
                replaced(self.tree, old, new),
                "the digits",
                lambda: Splice(old, text, text).texts(self.text, self.is_latex),
            )

    def under(self, condition: Node) -> Variant:
        """The relation as the conclusion of a missing hypothesis."""
        shown = self.shown(condition)
        text = (
            rf"{shown} \implies {self.text.strip()}"
            if self.is_latex
            else f"Implies({shown}, {self.text.strip()})"
        )
        tree = Node("call", "Implies", (condition, self.tree))
        return Variant(tree, f"a missing hypothesis, {shown}", lambda: [text])


def _parsed(text: str, is_latex: bool, setting: Setting) -> Node:
    return latex_trees(text, setting)[0] if is_latex else plain.parse(text)


def _is_named(node: Node, name: str) -> bool:
    return node.kind in ("name", "symbol", "index") and node.value == name


def scaled(node: Node, ratio: Ratio) -> tuple[Node, str, Splice]:
    """A part times a ratio, the change in words, and how to write it."""
    above, below, is_negative = ratio
    top, bottom = (operation("mul", *each) if each else None for each in (above, below))
    new, templates, parts = node, ("#0", "#0"), [node]
    if top:
        new, templates, parts = operation("mul", top, new), ("#1*#0", "#1 #0"), [node, top]
    if bottom:
        slot = f"#{len(parts)}"
        new, parts = operation("div", new, bottom), [*parts, bottom]
        templates = (f"{templates[0]}/{slot}", rf"\frac{{{templates[1]}}}{{{slot}}}")
    if is_negative:
        new, templates = operation("neg", new), (f"- {templates[0]}", f"- {templates[1]}")
    return new, f"a missing factor of {show_text(ratio_tree(ratio))}", Splice(node, *templates, parts)


def shifted(node: Node, ratio: Ratio) -> tuple[Node, str, Splice]:
    """Likewise, a part plus a ratio."""
    term, sign = ratio_tree((ratio[0], ratio[1], False)), "-" if ratio[2] else "+"
    new = operation("add", node, operation("neg", term) if ratio[2] else term)
    template = f"#0 {sign} #1"
    return (
        new,
        f"a missing term {show_text(ratio_tree(ratio))}",
        Splice(node, template, template, [node, term]),
    )


def ratio_tree(ratio: Ratio) -> Node:
    above, below, is_negative = ratio
    tree = operation("mul", *above or [number(1)])
    tree = operation("div", tree, operation("mul", *below)) if below else tree
    return operation("neg", tree) if is_negative else tree
