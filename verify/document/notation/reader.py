"""Read one side of a step, in each of the ways that it may be meant."""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache

from derivata.verify.document.notation import operators
from derivata.verify.document.notation.atoms import read_atom
from derivata.verify.document.notation.choices import Choices
from derivata.verify.document.notation.cursor import PaperCursor
from derivata.verify.document.notation.shapes import shape_of
from derivata.verify.document.notation.terms import (
    BINDERS,
    free_atoms,
    is_atom,
    name_of,
    rebuilt,
    replaced,
    symbol,
    term,
    variable_of,
)
from derivata.verify.document.notation.usage import Usage
from derivata.verify.language.names import LETTER_COMMANDS
from derivata.verify.language.tree import Node, ReadingError, call, number, operation
from derivata.verify.reading.dots import has_dots, without_dots
from derivata.verify.reading.latex import declared, functions, letters, rows
from derivata.verify.reading.latex.items import Item, Items, parse_items, split
from derivata.verify.reading.latex.shapes import MATRIX, NUMBER, Shape
from derivata.verify.reading.scope import Scope

USUAL_VARIABLES = ("x", "t", "z", "r", "s", "u", "y", "theta", "tau")
POWER = "T is a power"  # The choice between that and a transpose.
_EMPTY_GROUP = re.compile(
    r"(\\math\w+\{\w\}|\\(?!.?frac)[A-Za-z]+)\{\}(?!_\{?\w\}?F)"
)  # It only ends a macro's name.
_FACED_BAR = re.compile(r"(?<!\\left)(?<!\\right)\\[lr][vV]ert|\\[bB]igg?[lr]\s*(\\[lr]?vert|\|)")
_ORDER = re.compile(r"(\\(math\w+|(wide)?tilde)\s*\{?\s*)*[Oo][\s}]*(\\left|\\[bB]igg?l?)?\s*\(")
_UNSLASHED = re.compile(r"(sinh?|cosh?|tanh?|log|ln|exp|max|min|det|Var|Cov|KL)(?![A-Za-z])")
# Names of laws and of operators with no fixed meaning, which the table of functions would take for its own.
_NOT_STANDARD = (
    "Beta",
    "Gamma",
    "E",
    "P",
    "Var",
    "Cov",
    "Std",
    "O",
    "o",
    "S",
    "Mod",
    "Sum",
    "Product",
    "Limit",
)


@dataclass(frozen=True)
class Expression:
    """A side as a tree, with what its braces remark: pairs of trees that are said to be equal."""

    tree: Node
    remarks: tuple[tuple[Node, Node], ...] = ()


def read_side(text: str, usage: Usage, choices: Choices, expands_dots: bool = True) -> Expression:
    """Raises ReadingError."""
    if r"\pm" in text or r"\mp" in text:
        lower = choices.is_unusual("the lower signs")
        text = re.sub(
            r"\\(pm|mp)(?![A-Za-z])", lambda sign: "+  " if (sign[1] == "pm") != lower else "-  ", text
        )
    reader = _PaperReader(text, Scope(), {}, choices=choices, usage=usage)
    try:
        tree = reader.over(_items(text), 0).whole()
    except RecursionError:
        raise ReadingError("the formula nests too deeply", 0) from None
    return Expression(
        _finished(tree, choices, expands_dots),
        tuple((_finished(a, choices), _finished(b, choices)) for a, b in reader.remarks),
    )


@lru_cache(maxsize=50_000)
def _items(text: str) -> Items:
    # Each of these keeps the offsets.
    text = _EMPTY_GROUP.sub(lambda found: found[1] + "  ", text)
    text = (
        text.replace(r"\left <", r"\langle").replace(r"\right >", r"\rangle ").replace(r"\not\in", r"\notin ")
    )
    try:
        items = parse_items(text)
    except ReadingError:
        # Bars that face the wrong way print just the same.
        items = parse_items(
            _FACED_BAR.sub(lambda bar: ("\\|" if "V" in bar[0] else "|").ljust(len(bar[0])), text)
        )
    return tuple(rows.without_layout(items, strict=False))


@lru_cache(maxsize=1000)
def _without_dots(node: Node) -> Node:
    """What is made of dots has no text of its own, so no edit is tried within it."""

    def without_spans(part: Node) -> Node:
        return Node(part.kind, part.value, tuple(map(without_spans, part.args)), part.at, part.spelt_out)

    return without_spans(without_dots(node, ()))


def _finished(node: Node, choices: Choices, expands_dots: bool = True) -> Node:
    """With e^x as exp(x), and a plain symbol for each bound variable such as x_1."""
    if node.is_call("Either"):
        chosen = node.args[choices.is_unusual(node.args[0].value)]
        return _finished(replace(chosen, start=node.start, end=node.end), choices)
    if has_dots(node) and expands_dots:
        return _finished(_without_dots(node), choices)
    node = rebuilt(node, lambda arg: _finished(arg, choices, expands_dots))
    if node.kind == "pow" and node.args[0] in (symbol("e"), Node("constant", "E")):
        return replace(node, kind="call", value="exp", args=node.args[1:], spelt_out=True)
    if node.is_call(*BINDERS) and (variable := variable_of(node)).kind != "symbol":
        name = "_".join(name_of(each) if is_atom(each) else each.value for each in variable.walk())
        plain, span = symbol(re.sub(r"\W", "", name) + "_"), node.args[1]
        span = replace(span, args=(plain, *span.args[1:])) if span.kind == "tuple" else plain
        return replace(node, args=(replaced(node.args[0], variable, plain), span, *node.args[2:]))
    return node


@dataclass
class _PaperReader(PaperCursor):
    remarks: list[tuple[Node, Node]] = field(default_factory=list)

    def shape(self, node: Node) -> Shape:
        return shape_of(node, self.usage.shapes)

    def function_at(self, ahead: int = 0) -> str | None:
        head, following = self.peek(ahead), self.peek(ahead + 1)
        if head.kind == "letter":
            single = following.kind == "bracket" and not any(item.is_a(",") for item in following.parts[0])
            return "gamma" if head.text == "Gamma" and single else None
        if head.kind == "word" and (
            len(head.text) < 2 or head.text in _NOT_STANDARD or head.text in LETTER_COMMANDS
        ):
            return None
        name = functions.standard_name(head.text.lstrip("\\")) if head.kind in ("word", "command") else None
        return None if name in _NOT_STANDARD or head.text in functions.OPERATORS else name

    def variable(self) -> Node:
        if not letters.is_name(self.peek()):
            raise ReadingError("expected a variable", self.peek().at)
        return read_atom(self, applicable=False)

    def evaluated_variable(self, body: Node) -> str:
        names = {atom.value for atom in free_atoms(body)}
        usual = [name for name in USUAL_VARIABLES if name in names]
        if len(usual) > 1 and self.choices.is_unusual("evaluated variable"):
            return usual[1]
        if usual:
            return usual[0]
        single = [name for name in names if len(name) == 1]
        return single[0] if len(single) == 1 else super().evaluated_variable(body)

    def differentiated(self, body: Node, variables: list[Node]) -> Node:
        return body

    def is_identity(self) -> bool:
        following = self.peek(1 + (self.peek(1).kind == "subscript"))
        shapes = self.usage.shapes.values()
        has_matrices = MATRIX in shapes or self.peek().font == "mathbf" or "matrix}" in self.text
        return has_matrices and not (following.kind == "bracket" and len(following.parts[0]) < 4)

    def extremum(self, name: str, head: Item, below: Item | None, above: Item | None) -> Node:
        return operators.read_extremum(self, name, head, below)

    def operand(self) -> Node:
        if self._at_ones():
            return call("ones", at=self.advance().at)
        return operators.read_operator(self) or super().operand()

    def signed(self) -> Node:
        star, before, following = self.peek(-1), self.peek(-2), self.peek()
        if star.is_a("*") and before.kind != "digit" and {before.text, following.text} & {"f", "g", "h"}:
            raise ReadingError("a convolution is not checked; write a product with \\cdot", star.at)
        return super().signed()

    def _at_ones(self) -> bool:
        """Whether a bold 1 comes next that is no indicator."""
        head = self.peek()
        is_arrowed = head.text == r"\vec" and [item.text for item in head.parts[0]] == ["1"]
        is_bold = (head.font, head.text) == ("mathbf", "1")
        return (is_arrowed or is_bold) and self.peek(1).kind not in ("subscript", "bracket")

    def named(self) -> Node | None:
        item = self.peek()
        if item.kind == "letter" and (word := _UNSLASHED.match(self.text, item.at)):
            joined = Item("word", word[0], item.at, word.end(), font="mathrm")
            self.items = (*self.items[: self.place], joined, *self.items[self.place + len(word[0]) :])
        if name := self.function_at():
            return functions.read_function(self, name)
        item, following = self.peek(), self.peek(1)
        if item.is_a(r"\Pr", r"\dim", r"\deg"):
            self.items = (
                *self.items[: self.place],
                replace(item, kind="word"),
                *self.items[self.place + 1 :],
            )
        elif not letters.is_name(item):
            return None
        elif (
            item.text == "d" and item.font != "mathbf" and (item.kind == "word" or letters.is_name(following))
        ):
            raise ReadingError("a differential stands outside an integral or a derivative", item.at)
        elif item.text == "Delta" and following.kind == "letter":
            self.items = (
                *self.items[: self.place],
                replace(following, text="Delta" + following.text, at=item.at),
                *self.items[self.place + 2 :],
            )
        if _ORDER.match(self.text, item.at):
            raise ReadingError("an order of magnitude is not checked without its limit", item.at)
        atom = read_atom(self)
        if atom.value == "delta/2/":
            return call("KroneckerDelta", *atom.args, at=atom.at)
        return Node("constant", "pi", at=atom.at) if atom == symbol("pi") else atom

    def raised(self, base: Node, script: Item) -> Node:
        items = script.parts[0]
        if (
            items
            and items[-1].kind == "letter"
            and items[-1].text == "T"
            and len(items) == 1 + items[0].is_a("-")
        ):
            latin = is_atom(base) and len(name_of(base).split("_")[0]) == 1 and base != symbol("e")
            usual = self.shape(base) != NUMBER or (self.at_factor() and (latin or base.kind == "add"))
            usual = usual or (latin and base.value[0].isupper())
            if usual != self.choices.is_unusual(POWER):
                script = replace(script, parts=((*items[:-1], replace(items[-1], kind="word")),))
            else:
                return operation("pow", base, self.read(script))
        if len(items) == 1 and items[0].is_a("'"):
            return call("prime", base, at=script.at)
        if len(items) == 1 and items[0].is_a("*", "+", "-") and self.shape(base) == NUMBER:
            return term("mark" + {"*": "star", "+": "plus", "-": "minus"}[items[0].text], (), [base])
        return super().raised(base, script)

    def primed(self, node: Node) -> Node | None:
        return call("transpose" if self.usage.primes_transpose else "prime", node, at=self.advance().at)

    def subscripted(self, node: Node, script: Item) -> Node:
        if [item.text for item in script.parts[0]] == ["+"]:
            return call("Max", node, number(0), at=node.at)
        return call("Entry", node, *declared.read_indices(self, script), at=node.at)

    def remark(self, body: Node, script: Item) -> None:
        items = script.parts[0]
        gives_size = r"\times" in self.text[script.at : script.end]
        if gives_size or any(item.kind == "word" and item.font.startswith("text") for item in items):
            return
        runs, signs = split(items, lambda item: item.kind == "relation")
        if all(sign.text == "==" for sign in signs):
            for run in filter(None, runs):
                try:
                    self.remarks.append((self.over(run, script.at).whole(), body))
                except ReadingError:
                    continue

    def enclosed(self, item: Item) -> Node:
        inside = item.parts[0] if item.parts else ()
        listed = item.kind == "bracket" and item.text in "([" and any(each.is_a(",") for each in inside)
        if listed:
            entries = functions.read_list(self, inside, item.at)
            if item.text == "[" and [*map(self.shape, entries)] == [MATRIX, MATRIX] and self.usage.quantum:
                forth, back = operation("mul", *entries), operation("mul", *entries[::-1])
                return operation("add", forth, operation("neg", back), at=item.at)
            if item.text == "[" or any(
                self.shape(entry) != NUMBER or entry.kind == "dots" for entry in entries
            ):
                raise ReadingError("this list is not read as a vector", item.at)
            return call(
                "Matrix", operation("tuple", *[operation("tuple", each) for each in entries]), at=item.at
            )
        if item.kind == "accent" and item.text in (
            r"\bar",
            r"\overline",
            r"\hat",
            r"\widehat",
            r"\tilde",
            r"\widetilde",
        ):
            return term(item.text[1:], (), [self.read(item)], at=item.at)
        if item.text == r"\langle" and not any(each.is_a(",", r"\mid") for each in inside):
            label = self.advance().parts[0] if self.peek().kind == "subscript" else ()
            return call("mean", self.read(item), operators.law(self, label, (), item.at), at=item.at)
        return super().enclosed(item)
