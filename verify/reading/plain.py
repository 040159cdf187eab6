"""The plain notation: SymPy's spelling, and what people type in its place. Nothing is run as Python."""

import re
import unicodedata

from derivata.verify.language.names import canonical, quoted
from derivata.verify.language.tree import (
    MAX_DEPTH,
    Node,
    ReadingError,
    call,
    chain,
    number,
    operation,
    too_deep,
)
from derivata.verify.language.vocabulary import CONNECTIVES, LOEWNER, RELATIONS
from derivata.verify.reading.tokens import Token, tokenize

_RELATIONS = ("==", "!=", "<", "<=", ">", ">=", "~", *LOEWNER)
_CLOSERS = {"(": ")", "[": "]"}
_KEYWORDS = {("Limit", "dir"), ("limit", "dir"), ("LambertW", "k"), ("root", "k"), ("log", "base")}
_KEYWORDS |= {("Heaviside", "H0"), ("E", "condition"), ("P", "given_condition"), ("norm", "ord")}
_SINGLETONS = {"Half": "1/2", "One": "1", "Zero": "0", "NegativeOne": "-1", "NegativeInfinity": "-oo"}
_METHODS = {"diff": "Derivative", "subs": "Subs", "conjugate": "conjugate", "limit": "Limit"}
_METHODS |= {"integrate": "Integral", "jacobian": "Derivative", "multiply_elementwise": "hadamard_product"}
_METHODS |= {name: name for name in ("inv", "det", "trace", "rank", "norm", "dot", "transpose", "adjoint")}
_ATTRIBUTES = {"T": "transpose", "H": "adjoint"}
_EVENTS = {"Piecewise", "P", "Pr", "Probability", "E", "Expectation"}  # Where no equation defines n!.


def parse(text: str) -> Node:
    """The tree of an expression, a relation or a chain of relations."""
    return _Parser(tokenize(text)).whole()


def parse_step(text: str) -> tuple[str, Node]:
    """A step of a chain, and the relation that leads to it: equality, unless it opens with another."""
    tokens = tokenize(text)
    relation = tokens.pop(0).kind if tokens[0].kind in _RELATIONS else "=="
    return relation, _Parser(tokens).whole()


def parsed_at(text: str, at: int) -> Node:
    """The tree of a text that stands for what was written at an offset."""

    def moved(node: Node) -> Node:
        return Node(node.kind, node.value, tuple(map(moved, node.args)), at, node.spelt_out)

    return moved(parse(text))


class _Parser:
    """Recursive descent with Python's precedence, except that & and | bind more loosely than relations."""

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.place = 0
        self.depth = 0
        self.bare = False  # Whether the last relation stood without brackets around it.
        self.inside: list[str] = []  # The functions whose brackets are open; "" for a bare bracket.

    @property
    def next(self) -> Token:
        return self.tokens[self.place]

    @property
    def last(self) -> Token:
        return self.tokens[self.place - 1]

    def take(self, *kinds: str) -> Token | None:
        if self.next.kind not in kinds:
            return None
        self.place += 1
        return self.last

    def placed(self, node: Node, first: int) -> Node:
        """The node just made, told that it was written from the token `first` to the last one taken."""
        if not node.end:
            object.__setattr__(node, "start", self.tokens[first].at)
            object.__setattr__(node, "end", self.last.at + len(self.last.text))
        return node

    def unexpected(self, wanted: str) -> ReadingError:
        found = "the formula ends" if self.next.kind == "end" else f"found {quoted(self.next.text)}"
        return ReadingError(f"expected {wanted}, but {found}", self.next.at)

    def whole(self) -> Node:
        node = self.condition()
        if self.next.kind == ",":
            raise ReadingError("unexpected ','; decimals take a point, and thousands no comma", self.next.at)
        if self.next.kind in _CLOSERS.values():
            raise ReadingError(f"{quoted(self.next.text)} closes no bracket", self.next.at)
        if self.next.kind != "end":
            raise self.unexpected("an operator")
        return node

    def condition(self) -> Node:
        first = self.place
        node = self.placed(self.connected(), first)
        if sign := self.take("=>", "<=>"):
            node = call("Implies" if sign.kind == "=>" else "Equivalent", node, self.connected(), at=sign.at)
        return self.placed(node, first)

    def connected(self) -> Node:
        alternatives = [[self.relation()]]
        bar, bare = None, self.bare
        while sign := self.take("&", "|"):
            if sign.kind == "|":
                alternatives.append([])
            alternatives[-1].append(self.relation())
            bar, bare = sign if sign.text == "|" else bar, bare or self.bare
        if bar and bare:
            cause = "ambiguous: for 'or' write (A) | (B), for 'given' P(A & B)/P(B), for a product 2*|x|"
            raise ReadingError(cause, bar.at)
        joined = [each[0] if len(each) == 1 else call("And", *each, at=each[0].at) for each in alternatives]
        return joined[0] if len(joined) == 1 else call("Or", *joined, at=joined[0].at)

    def relation(self) -> Node:
        negations = []
        while sign := self.take("~"):
            negations.append(sign)
        first = self.place
        sides, signs = [self.sum()], []
        while sign := self.take(*_RELATIONS):
            before = self.tokens[self.place - 2]
            if (
                sign.text == "!="
                and before.at + len(before.text) == sign.at
                and _EVENTS.isdisjoint(self.inside)
            ):
                raise ReadingError("ambiguous: for not equal write n != k, for a factorial n! = k", sign.at)
            signs.append(sign)
            sides.append(self.sum())
        node = chain(sides, [sign.kind for sign in signs], signs[0].at) if signs else sides[0]
        self.placed(node, first)
        self.bare = bool(signs) or not (node.kind == "chain" or node.is_call(*CONNECTIVES, *RELATIONS))
        for sign in negations:
            node = call("Not", node, at=sign.at)
        return node

    def sum(self) -> Node:
        first = self.place
        terms = [self.product()]
        while sign := self.take("+", "-"):
            signed, term = self.place - 1, self.product()
            terms.append(
                self.placed(operation("neg", term, at=sign.at), signed) if sign.kind == "-" else term
            )
        return self.placed(operation("add", *terms), first)

    def product(self) -> Node:
        first = self.place
        factors, divided = [self.power()], False
        while True:
            if self.next.kind in ("/", "//", "%"):
                top, sign = self.placed(operation("mul", *factors), first), self.next
                self.place += 1
                pair = top, self.power()
                quotient = operation("div", *pair, at=sign.at)
                if sign.kind == "//":
                    quotient = call("floor", quotient, at=sign.at)
                quotient = call("Mod", *pair, at=sign.at) if sign.kind == "%" else quotient
                factors, divided = [self.placed(quotient, first)], True
            elif self.take("*"):
                factors.append(self.power())
                divided = False
            elif self.next.kind in ("name", "(", "√"):
                self.check_implied_product(factors[-1], divided)
                factors.append(self.power())
            else:
                return self.placed(operation("mul", *factors), first)

    def check_implied_product(self, before: Node, divided: bool) -> None:
        if divided:
            raise ReadingError("ambiguous: a/b c could be a/(b*c) or (a/b)*c; add brackets", self.next.at)
        while before.kind == "neg":
            before = before.args[0]
        touching = self.last.at + len(self.last.text) == self.next.at
        if before.kind == "pow" and touching and self.last.kind == "number":
            raise ReadingError("ambiguous: a^2b could be a^(2*b) or (a^2)*b; add brackets", self.next.at)

    def power(self) -> Node:
        first = self.place
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise too_deep(self.next.at)
        if sign := self.take("+", "-", "√"):
            node = self.power()
            if sign.kind == "√" and self.last.kind != ")" and self.next.kind in ("name", "("):
                raise ReadingError("ambiguous: put what is under the root in brackets", sign.at)
            if sign.kind != "+":
                node = (
                    call("sqrt", node, at=sign.at) if sign.kind == "√" else Node("neg", "", (node,), sign.at)
                )
        else:
            node = self.suffixes(self.placed(self.atom(), first), first)
            if self.take("**"):
                node = operation("pow", node, self.power())
        self.depth -= 1
        return self.placed(node, first)

    def suffixes(self, node: Node, first: int) -> Node:
        while sign := self.take("!", "!!", "raised", ".", "["):
            if sign.kind == "raised":
                node = operation("pow", node, parsed_at(unicodedata.normalize("NFKC", sign.text), sign.at))
            elif sign.kind == "[":
                node = call("Entry", node, *self.listed("Entry"), at=sign.at)
            elif sign.kind == ".":
                node = self.attribute(node)
            else:
                node = call("factorial" if sign.kind == "!" else "factorial2", node, at=sign.at)
            self.placed(node, first)
        return node

    def attribute(self, node: Node) -> Node:
        """The few attributes that belong to SymPy's spelling of a formula."""
        dot, word = self.last, self.take("name")
        if word and word.text in _ATTRIBUTES:
            return call(_ATTRIBUTES[word.text], node, at=word.at)
        if word and node == Node("name", "S") and self.next.kind != "(":
            spelling = _SINGLETONS.get(word.text)
            return parsed_at(spelling, node.at) if spelling else Node("name", word.text, at=word.at)
        if word and word.text in (*_METHODS, "doit") and self.take("("):
            args = self.listed()
            if word.text != "doit":
                return call(_METHODS[word.text], node, *args, at=word.at)
            if not args:
                return node
        raise ReadingError("unexpected '.'; name functions alone, as in sin(x)", dot.at)

    def atom(self) -> Node:
        token = self.take("number", "name", "string", "dots", "∞", "(", "[", "|")
        if token is None:
            raise self.unexpected("a number, a name or a bracket")
        if token.kind == "number":
            return number(token.text.replace("_", "").lower(), token.at)
        if token.kind == "string" and re.search("[0-9]", token.text):  # As in Rational("1/3").
            return parsed_at(token.text[1:-1], token.at + 1)
        if token.kind == "dots":
            return Node("dots", at=token.at)
        if token.kind == "string":
            return Node("string", token.text[1:-1], at=token.at)
        if token.kind == "∞":
            return Node("constant", "oo", at=token.at)
        if token.kind == "|":
            inside = self.sum()
            if not self.take("|"):
                raise self.unexpected("a closing '|'")
            return call("Abs", inside, at=token.at)
        if token.kind == "name":
            name = canonical(token.text)
            if (primes := self.take("primes")) and self.take("("):
                function, order = Node("name", name, at=token.at), number(len(primes.text), primes.at)
                return call("Primed", function, order, *self.listed(name), at=token.at)
            if opener := self.take("(", "["):
                return Node("call" if opener.kind == "(" else "index", name, self.listed(name), token.at)
            return Node("name", name, at=token.at)
        is_row = token.kind == "[" and self.inside[-1:] in (["Matrix"], ["BlockMatrix"])
        items = self.listed("Matrix" if is_row else "")
        if len(items) == 1 and not is_row and self.tokens[self.place - 2].kind != ",":
            return items[0]
        return Node("tuple", "", items, token.at)

    def listed(self, function: str = "") -> tuple[Node, ...]:
        """The items up to the partner of the bracket just taken."""
        opener = self.last
        items: list[Node] = []
        self.inside.append(function)
        while not self.take(_CLOSERS[opener.kind]):
            if self.next.kind == "end":
                raise ReadingError(f"this {quoted(opener.text)} is never closed", opener.at)
            if (function, self.next.text) in _KEYWORDS and items and self.tokens[self.place + 1].text == "=":
                self.place += 2
            if items and [token.text for token in self.tokens[self.place : self.place + 2]] == [
                "evaluate",
                "=",
            ]:
                self.place += 2
                self.condition()  # Nothing is evaluated, whatever it says.
            elif function in ("Max", "Min", "max", "min") and self.take("*"):
                items.append(self.atom())
            else:
                items.append(self.condition())
            if not self.take(",") and self.next.kind not in (_CLOSERS[opener.kind], "end"):
                raise self.unexpected(f"an operator, ',' or {quoted(_CLOSERS[opener.kind])}")
        self.inside.pop()
        return tuple(items)
