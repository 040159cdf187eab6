"""Read one operand: a numeral, a name, an operator with its body, or what brackets enclose."""

from derivata.verify.language.names import LETTER_COMMANDS, quoted, suggestion
from derivata.verify.language.shorthands import indicator
from derivata.verify.language.tree import Node, ReadingError, call, number, operation
from derivata.verify.reading.latex import (
    calculus,
    declared,
    extrema,
    functions,
    index_sets,
    letters,
    matrices,
    operators,
)
from derivata.verify.reading.latex.cursor import Cursor
from derivata.verify.reading.latex.environments import read_environment
from derivata.verify.reading.latex.items import Item, is_bare_sum
from derivata.verify.reading.latex.numerals import read_numeral
from derivata.verify.reading.latex.shapes import Shape

_OPERANDS: tuple[str, ...] = ("digit", "letter", "word", "group", "bracket", "fraction", "binomial")
_OPERANDS += ("root", "accent", "environment", "brace", "stack")
_INFIXES: tuple[str, ...] = (r"\cdot", r"\bmod", r"\mid", r"\land", r"\lor", r"\to", r"\implies", r"\iff")
_INFIXES += (r"\in", r"\otimes", r"\odot")
ENCLOSING = {"|": "Abs", "‖": "norm", r"\lfloor": "floor", r"\lceil": "ceiling"}
_COMMANDS = "frac sqrt binom int sum prod lim infty cdot left right sin cos tan log ln exp max min partial"
_REFUSED = {
    "\\" + command: cause
    for commands, cause in {
        "simeq asymp ll gg": "state an approximation as a bound, or with a term O(...)",
        "pm mp": "state each sign as a claim of its own",
        "forall in": "the range of a symbol goes under symbols",
        "iint iiint oint": r"write one \int with its limits for each variable",
        "limsup liminf": r"state a limit with \lim, or a bound that holds from some point on",
        "lg": r"its base varies by field; write \log_2 or \log_{10}",
    }.items()
    for command in commands.split()
}


class OperandReader(Cursor):
    """The half of the reader that knows nothing of how operands are joined."""

    def shape(self, node: Node) -> Shape:
        return declared.shape(self.scope, node)

    def is_identity(self) -> bool:
        return declared.is_identity(self)

    def extremum(self, name: str, head: Item, below: Item | None, above: Item | None) -> Node:
        return extrema.read_ranged_extremum(self, name, head, below.parts[0] if below else (), above)

    def function_at(self, ahead: int = 0) -> str | None:
        return functions.function_at(self, ahead)

    def variable(self) -> Node:
        return declared.read_variable(self)

    def differentiated(self, body: Node, variables: list[Node]) -> Node:
        return declared.applied(self, body, variables) or super().differentiated(body, variables)

    def unexpected(self) -> ReadingError:
        item = self.peek()
        written = self.text[item.at : item.end]
        if item.kind == "end":
            return ReadingError("an expression is missing here", item.at)
        if item.text in _REFUSED:
            return ReadingError(f"{written} is not read: {_REFUSED[item.text]}", item.at)
        if item.kind == "command" and item.text not in _INFIXES:
            known = ["\\" + name for name in (*_COMMANDS.split(), *LETTER_COMMANDS)]
            return ReadingError(f"unknown command {quoted(written)}{suggestion(written, known)}", item.at)
        hint = "; decimals take a point, and conditions go under symbols" if item.is_a(",") else ""
        return ReadingError(f"unexpected {quoted(written)}{hint}", item.at)

    def at_factor(self) -> bool:
        item = self.peek()
        command = item.kind == "command" and item.text not in _INFIXES and not item.is_a("'")
        command = command or (item.kind == "subscript" and functions.at_hypergeometric(self))
        return item.kind in _OPERANDS or command or (item.is_a(".") and self.peek(1).kind == "digit")

    def operand(self) -> Node:
        item = self.peek()
        if item.kind == "digit" or (item.is_a(".") and self.peek(1).kind == "digit"):
            return read_numeral(self)
        if special := extrema.read_extremum(self) or self.indicator() or matrices.read_special(self):
            return special
        if named := self.named():
            return named
        if item.is_a(r"\partial") or (item.kind == "fraction" and calculus.is_derivative(item)):
            return calculus.read_derivative(self)
        if item.kind == "command" and item.text in _OPERATORS:
            return _OPERATORS[item.text](self)
        if functions.at_hypergeometric(self):
            return functions.read_hypergeometric(self)
        if self.take(r"\infty"):
            return Node("constant", "oo", at=item.at)
        if self.take(r"\dots"):
            return Node("dots", at=item.at)
        if item.kind not in _OPERANDS:
            raise self.unexpected()
        return self.enclosed(self.advance())

    def named(self) -> Node | None:
        """A function with its arguments or a symbol with its scripts, if one comes next."""
        letters.read_word(self)
        if name := self.function_at():
            return functions.read_function(self, name)
        if not letters.is_name(self.peek()):
            return None
        return declared.read_declared(self) or letters.read_name(self)

    def indicator(self) -> Node | None:
        head, event = self.peek(), self.peek(1)
        marked = head.font in ("mathbb", "mathbf") and head.text in ("1", "I")
        if not (marked and event.kind in ("subscript", "bracket")):
            return None
        if not (_has_relation(event) or self.over(event.parts[0], event.at).is_membership()):
            return None
        self.place += 2
        return indicator(self.over(event.parts[0], event.at).condition(), number(1))

    def is_membership(self) -> bool:
        """Whether the whole sequence is x \\in [a, b] or x \\in (a, b)."""
        if len(self.items) < 3 or not self.items[-2].is_a(r"\in") or self.items[-1].text not in ("[", "("):
            return False
        return sum(item.is_a(",") for item in self.items[-1].parts[0]) == 1

    def remark(self, body: Node, script: Item) -> None:
        """What is written under or over a brace is no part of a claim."""

    def enclosed(self, item: Item) -> Node:
        match item.kind:
            case "fraction":
                return operation("div", self.read(item), self.read(item, 1), at=item.at)
            case "binomial":
                return call("binomial", self.read(item), self.read(item, 1), at=item.at)
            case "root":
                return self.root(item)
            case "environment":
                return read_environment(self, item)
            case "brace":
                body = self.read(item)
                for script in filter(None, self.scripts()):
                    self.remark(body, script)
                return body
            case "stack":
                return self.read(item, 1)
            case "accent" if item.text in (r"\bar", r"\overline"):
                inside = self.read(item)
                if inside.kind == "number" or (inside.kind == "symbol" and not self.is_complex(inside.value)):
                    raise ReadingError("ambiguous: this bar is not a complex conjugate", item.at)
                return call("conjugate", inside, at=item.at)
            case "accent":
                raise ReadingError(f"{item.text} goes on one letter", item.at)
        if item.text == "." or (item.text == "[" and self.has_bounds()):
            return operators.read_evaluated(self, item.parts[0], item.at)
        if bracketed := matrices.read_bracketed(self, item):
            return bracketed
        inside = self.read(item)
        if item.text in ENCLOSING:
            return call(ENCLOSING[item.text], inside, at=item.at)
        if item.text == r"\langle":
            return call("E", inside, at=item.at)
        if item.text == r"\{" and inside.kind not in ("add", "neg") and len(item.parts[0]) <= 3:
            self.doubt(r"ambiguous: write a fractional part as \operatorname{frac}(x)", item.at)
        alone = self.peek(-2).text in ("", "+") and self.peek().kind in ("end", "sign")
        if item.kind == "group" and not alone and is_bare_sum(item):
            self.doubt("ambiguous: braces do not print; put this sum in brackets", item.at)
        return inside

    def has_bounds(self) -> bool:
        """Whether the scripts that come next are those of an evaluation, and not an entry's indices."""
        kinds = {self.peek().kind, self.peek(1).kind}
        return kinds == {"subscript", "superscript"} or (
            self.peek().kind == "subscript" and _has_relation(self.peek())
        )

    def is_complex(self, name: str) -> bool:
        return name in self.domains and self.domains[name].kind == "complex"

    def root(self, item: Item) -> Node:
        radicand = self.read(item, -1)
        if len(item.parts) == 1:
            return call("sqrt", radicand, at=item.at)
        bracket = item.parts[0][0]
        if bracket.text != "[":
            raise ReadingError(r"\sqrt takes its argument in braces", bracket.at)
        # In print an odd root of a negative number is real.
        parts = radicand.walk()
        is_complex = Node("constant", "I") in parts or any(self.is_complex(part.value) for part in parts)
        return call("root" if is_complex else "real_root", radicand, self.read(bracket), at=item.at)


def _has_relation(item: Item) -> bool:
    return item.kind == "relation" or any(_has_relation(each) for part in item.parts for each in part)


_OPERATORS = {
    r"\nabla": declared.read_gradient,
    r"\int": calculus.read_integral,
    r"\sum": index_sets.read_series,
    r"\prod": index_sets.read_series,
    r"\lim": operators.read_limit,
}
