"""Read sequences of items as sums, products and powers."""

import re

from derivata.verify.language.names import LETTER_COMMANDS, quoted, suggestion
from derivata.verify.language.shorthands import indicator
from derivata.verify.language.tree import Node, ReadingError, call, chain, number, operation
from derivata.verify.reading.latex import calculus, functions, letters, operators, rows
from derivata.verify.reading.latex.cursor import Cursor
from derivata.verify.reading.latex.items import INFIXED, Item, check_braces, parse_items, split
from derivata.verify.reading.setting import Setting

_OPERANDS = ("digit", "letter", "word", "group", "bracket", "fraction", "binomial", "root", "accent", "cases")
_INFIXES = (r"\cdot", r"\bmod", r"\mid", r"\land", r"\lor", r"\to")
_ENCLOSING = {"|": "Abs", r"\lfloor": "floor", r"\lceil": "ceiling"}
_COMMANDS = "frac sqrt binom int sum prod lim infty cdot left right sin cos tan log ln exp max min partial"
_REFUSED = {
    "\\" + command: cause
    for commands, cause in {
        "dots ldots cdots dotsb dotsc": "dots leave terms to be guessed; write a sum or a product",
        "approx sim simeq propto asymp ll gg": "state an approximation as a bound, or with a term O(...)",
        "stackrel overset underset underbrace overbrace": "remarks go under note",
        "pm mp": "state each sign as a claim of its own",
        "implies Rightarrow iff Leftrightarrow": "a claim is a relation, not an implication",
        "forall in": "the range of a symbol goes under symbols",
        "iint iiint oint": r"write one \int with its limits for each variable",
        "lg": r"its base varies by field; write \log_2 or \log_{10}",
    }.items()
    for command in commands.split()
}


def parse(text: str, setting: Setting) -> list[Node]:
    """The chains of relations in a formula. There is one, unless rows have left sides of their own."""
    reader = _Reader(text, setting.scope(), setting.domains)
    found = rows.chains(parse_items(text))
    return [reader.over(items, 0).relation() for items in found or [()]]


class _Reader(Cursor):
    def whole(self) -> Node:
        runs, commands = split(self.items, lambda item: item.is_a(*INFIXED))
        if len(commands) > 1:
            raise ReadingError(f"ambiguous: a second {commands[1].text}; add braces", commands[1].at)
        if commands:
            pair, at = [self.over(run, commands[0].at).whole() for run in runs], commands[0].at
            return operation("div", *pair) if commands[0].is_a(r"\over") else call("binomial", *pair, at=at)
        terms = [self.term()]
        while sign := self.take("+", "-"):
            term = self.term()
            terms.append(operation("neg", term, at=sign.at) if sign.text == "-" else term)
        if self.peek().kind != "end":
            raise self.unexpected()
        if len(terms) > 1 and (remainders := [item for item in self.items if item.is_a(r"\bmod")]):
            raise ReadingError(r"ambiguous: show with brackets how much \bmod takes", remainders[0].at)
        return operation("add", *operators.extend_operators(terms, self))

    def relation(self) -> Node:
        runs, signs = split(self.items, lambda item: item.kind == "relation")
        places = [sign.at for sign in signs] + [self.end]
        sides = [self.over(run, at).whole() for run, at in zip(runs, places, strict=True)]
        return chain(sides, [sign.text for sign in signs], signs[0].at) if signs else sides[0]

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
        factors, divided = [self.signed()], False
        while True:
            if sign := self.take("/", r"\bmod"):
                pair = operation("mul", *factors), self.signed()
                factors = [operation("div", *pair) if sign.text == "/" else call("Mod", *pair, at=sign.at)]
                divided = True
            elif self.take(r"\cdot", "*"):
                factors.append(self.signed())
                divided = False
            elif self.at_factor():
                if divided:
                    cause = r"ambiguous: a/bc could be a/(bc) or (a/b)c; use \frac or brackets"
                    raise ReadingError(cause, self.peek().at)
                self.check_juxtaposed(factors[-1])
                factors.append(self.factor())
            else:
                calculus.check_after_integral(factors, self)
                return operation("mul", *factors)

    def evaluated_term(self) -> Node | None:
        """A term that ends in an evaluation bar with no partner, as in x^2 \\Big|_{x=0}^{1}."""
        ahead = 0
        while self.peek(ahead).kind not in ("end", "sign") and not self.peek(ahead).is_a("|"):
            ahead += 1
        bar = self.peek(ahead)
        if not bar.is_a("|"):
            return None
        body = self.items[self.place : self.place + ahead]
        if self.place > 0:
            raise ReadingError(r"ambiguous: mark where the evaluation begins with \left.", bar.at)
        self.place += ahead + 1
        node = operators.read_evaluated(self, body, bar.at)
        if self.peek().kind not in ("end", "sign"):
            raise self.unexpected()
        return node

    def check_juxtaposed(self, before: Node) -> None:
        item = self.peek()
        while before.kind == "neg":
            before = before.args[0]
        numeric = item.kind == "fraction" and all(
            each.kind == "digit" for part in item.parts for each in part
        )
        if numeric and before.kind == "number" and self.peek(-1).kind == "digit":
            raise ReadingError(r"ambiguous: a mixed number or a product; write + or \cdot", item.at)

    def signed(self) -> Node:
        if sign := self.take("+", "-"):
            return operation("neg", self.signed(), at=sign.at) if sign.text == "-" else self.signed()
        return self.factor()

    def factor(self) -> Node:
        node = self.operand()
        powered = False
        while True:
            item = self.peek()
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
            elif item.kind == "subscript":
                if self.peek(1).text == "F" and self.is_spaced():
                    return node
                if self.peek(-1).kind != "bracket" or self.peek(-1).text != "(":
                    raise ReadingError("only a letter takes a subscript, or the bracket of (a)_n", item.at)
                node = call("RisingFactorial", node, self.read(self.advance()), at=node.at)
            else:
                return node

    def raised(self, base: Node, script: Item) -> Node:
        items = script.parts[0]
        if len(items) == 1 and items[0].is_a(r"\circ"):
            return operation("div", operation("mul", base, Node("constant", "pi")), number(180))
        if len(items) == 1 and items[0].kind == "sign":
            raise ReadingError("put the whole exponent in braces, as in x^{-1}", script.at)
        if base.kind == "symbol" and len(items) == 1 and items[0].text == "(" and len(items[0].parts[0]) == 1:
            raise ReadingError("ambiguous: a label, a derivative or a power; drop the brackets", script.at)
        return operation("pow", base, self.read(script))

    def operand(self) -> Node:
        letters.read_word(self)
        item = self.peek()
        if item.kind == "word" and item.font in ("mathbb", "mathbf") and item.text == "1":
            return self.indicator()
        if item.kind == "digit" or (item.is_a(".") and self.peek(1).kind == "digit"):
            return self.numeral()
        if name := functions.function_at(self):
            return functions.read_function(self, name)
        if letters.is_name(item):
            return letters.read_name(self)
        if item.is_a(r"\partial") or (item.kind == "fraction" and calculus.is_derivative(item)):
            return calculus.read_derivative(self)
        if item.kind == "command" and item.text in _OPERATORS:
            return _OPERATORS[item.text](self)
        if functions.at_hypergeometric(self):
            return functions.read_hypergeometric(self)
        if self.take(r"\infty"):
            return Node("constant", "oo", at=item.at)
        if item.kind not in _OPERANDS:
            raise self.unexpected()
        return self.enclosed(self.advance())

    def indicator(self) -> Node:
        head, event = self.advance(), self.advance()
        if event.kind not in ("subscript", "bracket"):
            raise ReadingError(r"an indicator is written \mathbf{1}_{x > 0}", head.at)
        return indicator(self.over(event.parts[0], event.at).condition(), number(1))

    def enclosed(self, item: Item) -> Node:
        match item.kind:
            case "fraction":
                return operation("div", self.read(item), self.read(item, 1), at=item.at)
            case "binomial":
                return call("binomial", self.read(item), self.read(item, 1), at=item.at)
            case "root":
                return self.root(item)
            case "cases":
                return self.cases(item)
            case "accent" if item.text in (r"\bar", r"\overline"):
                inside = self.read(item)
                if inside.kind == "number" or (inside.kind == "symbol" and not self.is_complex(inside.value)):
                    raise ReadingError("ambiguous: this bar is not a complex conjugate", item.at)
                return call("conjugate", inside, at=item.at)
            case "accent":
                raise ReadingError(f"{item.text} goes on one letter", item.at)
        if item.text == "." or (item.text == "[" and self.has_subscript()):
            return operators.read_evaluated(self, item.parts[0], item.at)
        inside = self.read(item)
        if item.text in _ENCLOSING:
            return call(_ENCLOSING[item.text], inside, at=item.at)
        if item.text == r"\langle":
            return call("E", inside, at=item.at)
        if item.text == r"\{" and inside.kind not in ("add", "neg") and len(item.parts[0]) <= 3:
            raise ReadingError(r"ambiguous: write a fractional part as \operatorname{frac}(x)", item.at)
        alone = self.peek(-2).text in ("", "+") and self.peek().kind in ("end", "sign")
        if item.kind == "group" and not alone:
            check_braces(item)
        return inside

    def has_subscript(self) -> bool:
        kinds = self.peek().kind, self.peek(1).kind
        return kinds[0] == "subscript" or kinds == ("superscript", "subscript")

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

    def cases(self, item: Item) -> Node:
        pieces = []
        for row in filter(rows.trimmed, split(item.parts[0], lambda each: each.kind == "row")[0]):
            columns = [rows.trimmed(run) for run in split(row, lambda each: each.kind == "align")[0]]
            if len(columns) != 2:
                raise ReadingError("each row of cases is a value, & and a condition", row[0].at)
            value, test = columns
            if len(test) == 1 and test[0].kind == "word" and "$" in test[0].text:
                test = self.spoken(test[0])
            words = test[0].text.rstrip(".,") if test and test[0].kind == "word" else ""
            if words in ("otherwise", "else") and len(test) == 1:
                condition = Node("constant", "True", at=test[0].at)
            else:
                test = rows.trimmed(test[words in ("if", "for", "when") :])
                condition = self.over(tuple(rows.without_layout(test)), row[-1].end).condition()
            piece = self.over(tuple(rows.without_layout(value)), row[0].at).whole()
            pieces.append(operation("tuple", piece, condition))
        return call("Piecewise", *pieces, at=item.at)

    def spoken(self, word: Item) -> list[Item]:
        """The condition in a text such as "if $x > 0$"."""
        found = re.fullmatch(
            r"(.*?\{\s*(?:if|for|when)?\s*\$)([^$]+)\$[.,\s]*\}", self.text[word.at : word.end]
        )
        return list(parse_items(" " * (word.at + len(found[1])) + found[2])) if found else [word]

    def numeral(self) -> Node:
        first, before = self.peek(), self.peek(-1)
        base = before.kind == "subscript" and self.peek(-2).is_a(r"\log")
        if self.is_touching() and self.text[first.at - 1].isdigit() and not (base and first.text != "0"):
            raise ReadingError("ambiguous: x^23 prints as x squared, times 3; add braces", first.at)
        if before.kind == "letter" and self.is_touching() and self.peek(1).kind != "superscript":
            raise ReadingError(r"ambiguous: write x_2, x^2 or x \cdot 2", first.at)
        literal = self.advance().text
        while self.peek().kind == "digit" or (self.peek().is_a(".") and self.peek(1).kind == "digit"):
            comma = self.text[self.peek(-1).end : self.peek().at] in ("{,}", r",\!")
            if comma and (literal[0] == "0" or "." in literal):
                raise ReadingError("decimals take a point, not a comma", self.peek(-1).end)
            thousands = (comma or self.is_spaced()) and re.match(
                "[0-9]{3}(?![0-9])", self.text[self.peek().at : self.peek().at + 4]
            )
            if not (self.is_touching() or thousands) or (self.peek().text == "." and "." in literal):
                raise ReadingError(r"two numbers stand side by side; join them with \cdot", self.peek().at)
            literal += self.advance().text
        if self.peek().is_a(".") and self.peek(1).text == r"\overline" and "." not in literal:
            literal += self.advance().text
        if "." in literal and self.peek().text == r"\overline" and (period := _digits(self.peek())):
            self.advance()
            nines = "9" * len(period) + "0" * len(literal.partition(".")[2])
            tail = operation("div", number(period, first.at), number(nines, first.at))
            return operation("add", number(literal.rstrip("."), first.at), tail)
        if (literal == "1" or "." in literal) and re.match(
            "[eE][-+]?[0-9]", self.text[self.peek(-1).end :][:3]
        ):
            raise ReadingError(r"in LaTeX, write a power of ten as 1 \cdot 10^{-3}", first.at)
        return number(literal, first.at)


def _digits(item: Item) -> str:
    """What an accent covers, if that is only digits."""
    return "".join(each.text for each in item.parts[0]) * all(each.kind == "digit" for each in item.parts[0])


_OPERATORS = {
    r"\int": calculus.read_integral,
    r"\sum": operators.read_series,
    r"\prod": operators.read_series,
    r"\lim": operators.read_limit,
}
