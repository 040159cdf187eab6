"""Read sequences of items as sums, products and powers."""

from derivata.verify.language.names import LETTER_COMMANDS, quoted, suggestion
from derivata.verify.language.shorthands import indicator
from derivata.verify.language.tree import Node, ReadingError, call, chain, number, operation
from derivata.verify.reading.latex import (
    calculus,
    declared,
    extrema,
    functions,
    letters,
    matrices,
    operators,
)
from derivata.verify.reading.latex.cursor import Cursor
from derivata.verify.reading.latex.environments import read_environment
from derivata.verify.reading.latex.items import INFIXED, Item, is_bare_sum, split
from derivata.verify.reading.latex.numerals import read_numeral
from derivata.verify.reading.latex.shapes import NUMBER, Shape

_OPERANDS: tuple[str, ...] = ("digit", "letter", "word", "group", "bracket", "fraction", "binomial")
_OPERANDS += ("root", "accent", "environment", "brace", "stack")
_INFIXES: tuple[str, ...] = (r"\cdot", r"\bmod", r"\mid", r"\land", r"\lor", r"\to", r"\implies", r"\iff")
_INFIXES += (r"\in", r"\otimes", r"\odot")
_RELATIONS = {r"\prec": "≺", r"\preceq": "⪯", r"\succ": "≻", r"\succeq": "⪰"}
_PRODUCTS = {r"\otimes": "kron", r"\odot": "hadamard_product"}
_ENCLOSING = {"|": "Abs", "‖": "norm", r"\lfloor": "floor", r"\lceil": "ceiling"}
_COMMANDS = "frac sqrt binom int sum prod lim infty cdot left right sin cos tan log ln exp max min partial"
_REFUSED = {
    "\\" + command: cause
    for commands, cause in {
        "simeq asymp ll gg": "state an approximation as a bound, or with a term O(...)",
        "pm mp": "state each sign as a claim of its own",
        "forall in": "the range of a symbol goes under symbols",
        "iint iiint oint": r"write one \int with its limits for each variable",
        "lg": r"its base varies by field; write \log_2 or \log_{10}",
    }.items()
    for command in commands.split()
}


class Reader(Cursor):
    """Reads under declarations, and refuses what they leave ambiguous."""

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

    def whole(self) -> Node:
        runs, commands = split(self.items, lambda item: item.is_a(*INFIXED))
        if len(commands) > 1:
            raise ReadingError(f"ambiguous: a second {commands[1].text}; add braces", commands[1].at)
        if commands:
            pair, at = [self.over(run, commands[0].at).whole() for run in runs], commands[0].at
            self.place = len(self.items)
            over = commands[0].is_a(r"\over")
            return self.stamped(operation("div", *pair) if over else call("binomial", *pair, at=at), 0)
        terms = [self.term()]
        while sign := self.take("+", "-"):
            first, term = self.place - 1, self.term()
            terms.append(
                self.stamped(operation("neg", term, at=sign.at), first) if sign.text == "-" else term
            )
        if self.peek().kind != "end":
            raise self.unexpected()
        if len(terms) > 1 and (remainders := [item for item in self.items if item.is_a(r"\bmod")]):
            raise ReadingError(r"ambiguous: show with brackets how much \bmod takes", remainders[0].at)
        return self.stamped(operation("add", *operators.extend_operators(terms, self)), 0)

    def relation(self) -> Node:
        runs, signs = split(self.items, lambda item: item.kind == "relation")
        places = [sign.at for sign in signs] + [self.end]
        sides = [self.over(run, at).whole() for run, at in zip(runs, places, strict=True)]
        self.place = len(self.items)
        relations = [_RELATIONS.get(sign.text, sign.text) for sign in signs]
        return self.stamped(chain(sides, relations, signs[0].at), 0) if signs else sides[0]

    def condition(self) -> Node:
        for name, marks, word in (("Or", (r"\lor",), "or"), ("And", (r"\land", ","), "and")):
            runs, _ = split(self.items, lambda item: item.is_a(*marks) or item.text == word)  # noqa: B023
            if len(runs) > 1:
                return call(name, *[self.over(run, self.end).condition() for run in runs], at=self.peek().at)
        if len(self.items) == 1 and self.peek().kind == "bracket" and self.peek().text not in _ENCLOSING:
            return self.over(self.peek().parts[0], self.end).condition()
        return self.relation()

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

    def term(self) -> Node:
        if (evaluated := self.evaluated_term()) is not None:
            return evaluated
        first, factors, divided = self.place, [self.signed()], False
        while True:
            if sign := self.take("/", r"\bmod"):
                pair = operation("mul", *factors), self.signed()
                quotient = operation("div", *pair) if sign.text == "/" else call("Mod", *pair, at=sign.at)
                factors, divided = [self.stamped(quotient, first)], True
            elif sign := self.take(*_PRODUCTS):
                pair = operation("mul", *factors), self.term()
                factors = [self.stamped(call(_PRODUCTS[sign.text], *pair, at=sign.at), first)]
            elif sign := self.take(r"\cdot", "*"):
                factors, divided = matrices.dotted(self, factors, sign), False
            elif self.at_factor():
                cause = r"ambiguous: a/bc could be a/(bc) or (a/b)c; use \frac or brackets"
                if divided and not self.doubt(cause, self.peek().at):
                    top, bottom = factors[0].args
                    factors = [
                        self.stamped(operation("div", top, operation("mul", bottom, self.factor())), first)
                    ]
                    continue
                mixed, divided = self.is_mixed_number(factors[-1]), False
                factors.append(operation("add", factors.pop(), self.factor()) if mixed else self.factor())
            else:
                calculus.check_after_integral(factors, self)
                return self.stamped(operation("mul", *factors), first)

    def evaluated_term(self) -> Node | None:
        """A term that ends in an evaluation bar with no partner, as in x^2 \\Big|_{x=0}^{1}."""
        ahead = 0
        while (self.peek(ahead).kind not in ("end", "sign") or (self.items and not ahead)) and not self.peek(
            ahead
        ).is_a("|"):
            ahead += 1
        bar = self.peek(ahead)
        if not bar.is_a("|"):
            return None
        body = self.items[self.place : self.place + ahead]
        first = self.place
        if first > 0:
            self.doubt(r"ambiguous: mark where the evaluation begins with \left.", bar.at)
        self.place += ahead + 1
        node = self.stamped(operators.read_evaluated(self, body, bar.at), first)
        if self.peek().kind not in ("end", "sign"):
            raise self.unexpected()
        return node

    def is_mixed_number(self, before: Node) -> bool:
        item = self.peek()
        while before.kind == "neg":
            before = before.args[0]
        numeric = item.kind == "fraction" and all(
            each.kind == "digit" for part in item.parts for each in part
        )
        after_number = numeric and before.kind == "number" and self.peek(-1).kind == "digit"
        return after_number and self.doubt(
            r"ambiguous: a mixed number or a product; write + or \cdot", item.at
        )

    def signed(self) -> Node:
        first = self.place
        if self.take("+"):
            return self.signed()
        if sign := self.take("-"):
            return self.stamped(operation("neg", self.signed(), at=sign.at), first)
        return self.factor()

    def factor(self) -> Node:
        first, node, powered = self.place, self.operand(), False
        while True:
            item, node = self.peek(), self.stamped(node, first)
            if self.take("!"):
                node = call("factorial2" if self.take("!") else "factorial", node, at=node.at)
                if self.peek().is_a("!"):
                    raise self.unexpected()
                powered = False
            elif self.take(r"\%"):
                node = operation("div", node, number(100))
            elif (
                item.kind == "group"
                and not item.parts[0]
                and self.peek(1).kind == "superscript"
                and not powered
            ):
                self.advance()
            elif item.kind == "superscript":
                if powered:
                    raise ReadingError("a double superscript is ambiguous; add braces", item.at)
                node, powered = self.raised(node, self.advance()), True
            elif item.is_a("'") and (primed := self.primed(node)):
                node = primed
            elif item.kind == "subscript" and not (self.peek(1).text == "F" and self.is_spaced()):
                node = self.subscripted(node, self.advance())
            else:
                return node

    def primed(self, node: Node) -> Node | None:
        """What a prime after a bracket or a power makes of it, if anything."""
        return None if self.shape(node) == "number" else call("transpose", node, at=self.advance().at)

    def subscripted(self, node: Node, script: Item) -> Node:
        if self.shape(node) != NUMBER:
            return call("Entry", node, *declared.read_indices(self, script), at=node.at)
        if self.peek(-2).kind != "bracket" or self.peek(-2).text != "(":
            raise ReadingError("only a letter takes a subscript, or the bracket of (a)_n", script.at)
        return call("RisingFactorial", node, self.read(script), at=node.at)

    def raised(self, base: Node, script: Item) -> Node:
        items = script.parts[0]
        if transposed := matrices.transposed(self, base, items):
            return transposed
        if len(items) == 1 and items[0].is_a(r"\circ"):
            return operation("div", operation("mul", base, Node("constant", "pi")), number(180))
        if len(items) == 1 and items[0].kind == "sign":
            raise ReadingError("put the whole exponent in braces, as in x^{-1}", script.at)
        if base.kind == "symbol" and len(items) == 1 and items[0].text == "(" and len(items[0].parts[0]) == 1:
            raise ReadingError("ambiguous: a label, a derivative or a power; drop the brackets", script.at)
        return operation("pow", base, self.read(script))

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
        if not (marked and event.kind in ("subscript", "bracket") and _has_relation(event)):
            return None
        self.place += 2
        return indicator(self.over(event.parts[0], event.at).condition(), number(1))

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
        if item.text in _ENCLOSING:
            return call(_ENCLOSING[item.text], inside, at=item.at)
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
    r"\sum": operators.read_series,
    r"\prod": operators.read_series,
    r"\lim": operators.read_limit,
}
