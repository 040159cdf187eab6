"""Read sequences of items as sums, products and powers."""

from derivata.verify.language.tree import Node, ReadingError, call, chain, number, operation
from derivata.verify.reading.latex import (
    calculus,
    declared,
    functions,
    matrices,
    operators,
)
from derivata.verify.reading.latex.items import INFIXED, Item, split
from derivata.verify.reading.latex.operands import ENCLOSING, OperandReader
from derivata.verify.reading.latex.shapes import NUMBER

_RELATIONS = {r"\prec": "≺", r"\preceq": "⪯", r"\succ": "≻", r"\succeq": "⪰"}
_PRODUCTS = {r"\otimes": "kron", r"\odot": "hadamard_product"}


class Reader(OperandReader):
    """Reads under declarations, and refuses what they leave ambiguous."""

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
        if len(self.items) == 1 and self.peek().kind == "bracket" and self.peek().text not in ENCLOSING:
            return self.over(self.peek().parts[0], self.end).condition()
        if self.is_membership():
            *subject, sign, interval = self.items
            low, high = functions.read_list(self, interval.parts[0], sign.at)
            relation = "<=" if interval.text == "[" else "<"
            return chain([low, self.over(subject, sign.at).whole(), high], [relation] * 2, sign.at)
        return self.relation()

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
        """A prime after a bracket is a derivative. Among matrices it may be a transpose."""
        at = self.advance().at
        slope, turned = calculus.by_its_variable(self, node, number(1), at), call("transpose", node, at=at)
        if all(self.shape(part) == NUMBER for part in node.walk() if part.kind == "symbol" or part is node):
            if slope is None:
                raise calculus.unclear_variable(at)
            return slope
        if slope is None:
            return turned
        has_function = any(part.kind == "call" and self.scope.arity(part.value) for part in node.walk())
        return call("Either", *((slope, turned) if has_function else (turned, slope)), at=at)

    def subscripted(self, node: Node, script: Item) -> Node:
        if self.shape(node) != NUMBER:
            return call("Entry", node, *declared.read_indices(self, script), at=node.at)
        if self.is_positive_part(script):
            return call("Max", node, number(0), at=node.at)
        if self.peek(-2).kind != "bracket" or self.peek(-2).text != "(":
            raise ReadingError("only a letter takes a subscript, or the bracket of (a)_n", script.at)
        return call("RisingFactorial", node, self.read(script), at=node.at)

    def is_positive_part(self, script: Item) -> bool:
        """Whether the script that was just passed is the + of (x)_+ or (x)^+."""
        return self.peek(-2).kind == "bracket" and [item.text for item in script.parts[0]] == ["+"]

    def raised(self, base: Node, script: Item) -> Node:
        items = script.parts[0]
        if transposed := matrices.transposed(self, base, items):
            return transposed
        if len(items) == 1 and items[0].is_a(r"\circ"):
            return operation("div", operation("mul", base, Node("constant", "pi")), number(180))
        if self.is_positive_part(script) and self.shape(base) == NUMBER:
            return call("Max", base, number(0), at=base.at)
        if items and all(item.is_a("'") for item in items):
            if slope := calculus.by_its_variable(self, base, number(len(items)), script.at):
                return slope
            raise calculus.unclear_variable(script.at)
        if len(items) == 1 and items[0].kind == "sign":
            raise ReadingError("put the whole exponent in braces, as in x^{-1}", script.at)
        if base.kind == "symbol" and len(items) == 1 and items[0].text == "(" and len(items[0].parts[0]) == 1:
            raise ReadingError("ambiguous: a label, a derivative or a power; drop the brackets", script.at)
        power = operation("pow", base, self.read(script))
        is_order = len(items) == 1 and items[0].text == "(" and self.peek(-2).kind == "bracket"
        slope = calculus.by_its_variable(self, base, power.args[1], script.at) if is_order else None
        return call("Either", power, slope, at=script.at) if slope else power
