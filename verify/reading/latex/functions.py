"""Named functions, and how far one reaches when its argument has no brackets."""

from derivata.verify.language.tree import Node, ReadingError, call, number, operation
from derivata.verify.language.vocabulary import function_named
from derivata.verify.reading.latex.calculus import is_derivative
from derivata.verify.reading.latex.cursor import Cursor, free_names
from derivata.verify.reading.latex.items import Item, Items, split
from derivata.verify.reading.latex.letters import is_name

_CIRCULAR = ("sin", "cos", "tan", "cot", "sec", "csc")
_TRIGONOMETRIC = (*_CIRCULAR, *[name + "h" for name in _CIRCULAR])
_WITHOUT_BRACKETS = (*_TRIGONOMETRIC, *["a" + name for name in _TRIGONOMETRIC])
_WITHOUT_BRACKETS += ("log", "exp", "re", "im", "arg", "sign", "erf", "erfc", "sinc", "det", "trace", "rank")
_WORDS = {"Ai": "airyai", "Bi": "airybi", "cosec": "csc", "tg": "tan", "B": "beta", "W": "LambertW"}
_WORDS |= {"ph": "arg", "rk": "rank"}
_INVERSES = {name: "a" + name for name in _TRIGONOMETRIC} | {
    "erf": "erfinv",
    "erfc": "erfcinv",
    "ndtr": "ndtri",
}
_ATOMS = ("name", "symbol", "number")
# Letters that are functions before a bracket, unless they are declared.
_LETTERS = {"Gamma": "gamma", "zeta": "zeta", "psi": "digamma", "B": "beta", "W": "LambertW", "Phi": "ndtr"}
_LETTERS |= {"E": "E", "P": "P", "O": "O", "o": "o", "delta": "DiracDelta"}
_WITH_SUBSCRIPT = {"J": "besselj", "Y": "bessely", "I": "besseli", "K": "besselk", "E": "expint"}
_WITH_SUBSCRIPT |= {"P": "legendre", "T": "chebyshevt", "U": "chebyshevu", "psi": "polygamma"}
_WITH_SUBSCRIPT |= {"W": "LambertW", "Li": "polylog"}
# After one of these an argument is complete: \cos\omega t is cos(ωt), but \cos\theta x need not be cos(θx).
_VARIABLES = {"x", "y", "z", "t", "u", "theta", "vartheta", "phi", "varphi", "psi"}
OPERATORS = (r"\int", r"\sum", r"\prod", r"\lim", r"\partial", r"\nabla")


def standard_name(word: str) -> str | None:
    return _WORDS.get(word) or function_named(word)


def function_at(cursor: Cursor, ahead: int = 0) -> str | None:
    head = cursor.peek(ahead)
    if head.kind == "command":
        return None if head.text in OPERATORS or len(head.text) < 3 else standard_name(head.text[1:])
    if head.kind not in ("letter", "word"):
        return None
    if head.font in ("mathbb", "mathbf", "mathcal", "cal"):
        declared = head.font != "mathbb" and head.text in cursor.scope
        return None if declared else {"E": "E", "P": "P", "O": "O", "V": "Var"}.get(head.text)
    if head.font != "operatorname" and head.text in cursor.scope:
        return None
    following, below = ahead + 1, None
    while cursor.peek(following).kind in ("subscript", "superscript") or cursor.peek(following).is_a("'"):
        below = cursor.peek(following) if cursor.peek(following).kind == "subscript" else below
        following += 1
    bracket = argument_bracket(cursor.peek(following))
    if below and head.text in _WITH_SUBSCRIPT:
        label = "".join(item.text for item in below.parts[0])
        declared = any(name in cursor.scope for name in (f"{head.text}_{label}", head.text + label))
        return _WITH_SUBSCRIPT[head.text] if bracket and not declared else None
    if head.kind == "word" and (head.font == "operatorname" or len(head.text) > 1):
        known = standard_name(head.text)
        return known or (head.text if bracket and head.text.isidentifier() else None)
    if not bracket or below or any(name.startswith(head.text + "_") for name in _marked(cursor, ahead)):
        return None
    if any(item.is_a(",") for item in bracket.parts[0]) and head.text in ("Gamma", "gamma", "beta"):
        return {"Gamma": "uppergamma", "gamma": "lowergamma", "beta": "beta"}[head.text]
    return _LETTERS.get(head.text)


def _marked(cursor: Cursor, ahead: int) -> frozenset[str]:
    """The declared names, if the letter bears a star or a prime and so may be one of them."""
    mark = cursor.peek(ahead + 1)
    marks = mark.parts[0][:1] if mark.kind == "superscript" else (mark,)
    return cursor.scope.symbols if any(item.is_a("'", "*") for item in marks) else frozenset()


def read_function(cursor: Cursor, name: str) -> Node:
    head = cursor.advance()
    primes = 0
    while cursor.take("'"):
        primes += 1
    below, above = cursor.scripts()
    while not above and cursor.take("'"):
        primes += 1
    if below and name != "log" and name not in _WITH_SUBSCRIPT.values():
        raise ReadingError(f"{name} takes no subscript; list its arguments in brackets", below.at)
    order = above.parts[0][0] if above and [item.text for item in above.parts[0]] == ["("] else None
    derivative = cursor.read(order) if order else number(primes) if primes else None
    power = cursor.read(above) if above and not order else None
    labelled = name == "legendre" or (derivative and name not in ("gamma", "zeta", "digamma") and not primes)
    if above and labelled:
        raise ReadingError("ambiguous: this superscript could be a power or an order", above.at)
    if power and power.integer() == -1:
        if name not in _INVERSES:
            raise ReadingError("ambiguous: the power -1 could be an inverse or a reciprocal", power.at)
        name, power = _INVERSES[name], None
    bracketed = cursor.peek().kind == "bracket"
    args = _arguments(cursor, name, head)
    labels = [cursor.read(below)] if below else []
    if derivative is None:
        node = _applied(name, args, labels, head.at)
    elif name == "digamma":
        node = call("polygamma", derivative, *args, at=head.at)
    elif (
        len(args) == 1
        and "t" not in free_names(operation("tuple", derivative, *labels))
        and not (primes and above and not power)
    ):
        t = Node("symbol", "t", at=head.at)
        slope = call(
            "Derivative", _applied(name, [t], labels, head.at), operation("tuple", t, derivative), at=head.at
        )
        node = call("Subs", slope, t, *args, at=head.at)
    else:
        raise ReadingError(r"write this derivative with \frac{d}{dx}", head.at)
    if power and cursor.peek().kind == "superscript":
        raise ReadingError("ambiguous: the function has two powers; add brackets", cursor.peek().at)
    # Statistics writes E[X - a]^2 for the mean of the square. A lone letter needs no bracket for a power.
    is_compound = len(args) == 1 and (args[0].kind in ("add", "mul") or args[0].is_call("Sum"))
    may_enter = (name == "log" and args[0].kind not in _ATOMS) or (name == "E" and is_compound)
    if may_enter and bracketed and not power and cursor.peek().kind == "superscript":
        exponent = cursor.read(cursor.advance())
        inside = _applied(name, [operation("pow", args[0], exponent), *args[1:]], labels, head.at)
        return call("Either", operation("pow", node, exponent), inside, at=head.at)
    return operation("pow", node, power) if power else node


def _applied(name: str, args: list[Node], labels: list[Node], at: int) -> Node:
    """A function of its arguments and of its subscript, if it has one."""
    if name == "Cov" and len(args) == 1 + args[-1].is_call("given"):
        name = "Var"
    if args[-1].is_call("given") and name in ("Var", "Cov"):
        return call(name, *args[:-1], *args[-1].args, at=at)
    if name in ("E", "P") and len(args) > 1:
        if len(args) > 2 or not args[1].is_call("given"):
            raise ReadingError(rf"{name} takes one argument, and a condition after \mid", args[1].at)
        return call(name, args[0], *args[1].args, at=at)
    return call(name, *([*args, *labels] if name in ("log", "LambertW") else [*labels, *args]), at=at)


def read_hypergeometric(cursor: Cursor) -> Node:
    """{}_pF_q(a, b; c; z), with or without the empty group, and with or without braces around the name."""
    at = cursor.peek().at
    name = _unbraced([cursor.advance()])
    while len(name) < 3 and cursor.peek().kind != "end":
        name += _unbraced([cursor.advance()])
    if len(name) != 3:
        raise ReadingError("a hypergeometric function is written {}_2F_1(a, b; c; z)", at)
    upper, letter, lower, bracket = *name, cursor.advance()
    shape = (upper.kind, letter.text, lower.kind, bracket.kind) == ("subscript", "F", "subscript", "bracket")
    runs = split(bracket.parts[0], lambda item: item.is_a(";"))[0] if shape else []
    if len(runs) == 2 and len(runs[0]) == 1 and runs[0][0].kind == "group":
        runs = [*split(runs[0][0].parts[0], lambda item: item.is_a(r"\atop"))[0], runs[1]]
    if len(runs) != 3:
        raise ReadingError("a hypergeometric function is written {}_2F_1(a, b; c; z)", at)
    lists = [
        read_list(cursor, run, at) if run and not (len(run) == 1 and run[0].is_a("-")) else [] for run in runs
    ]
    if [len(each) for each in lists] != [cursor.read(upper).integer(), cursor.read(lower).integer(), 1]:
        raise ReadingError("the subscripts of F do not count its parameters", at)
    return call("hyper", *[Node("tuple", "", tuple(each), at) for each in lists[:2]], *lists[2], at=at)


def at_hypergeometric(cursor: Cursor) -> bool:
    """Whether a name with a subscript before it comes next."""
    item = cursor.peek()
    if item.kind == "subscript":
        return cursor.peek(1).text == "F"
    name = _unbraced([item]) if item.kind == "group" else [item]
    return not name or (len(name) == 3 and name[0].kind == "subscript")


def _unbraced(items: Items) -> list[Item]:
    return [each for item in items for each in (_unbraced(item.parts[0]) if item.kind == "group" else [item])]


def argument_bracket(item: Item) -> Item | None:
    if item.kind == "group" and len(item.parts[0]) == 1:
        item = item.parts[0][0]
    return item if item.kind == "bracket" and item.text in ("(", "[", r"\{") else None


def read_list(cursor: Cursor, items: Items, near: int) -> list[Node]:
    return [cursor.over(run, near).whole() for run in split(items, lambda item: item.is_a(","))[0]]


def _arguments(cursor: Cursor, name: str, head: Item) -> list[Node]:
    if bracket := argument_bracket(cursor.peek()):
        closed = cursor.advance().kind == "group"
        (items, *given), bars = split(bracket.parts[0], lambda item: item.is_a(r"\mid"))
        if len(given) > (name in ("E", "P", "Var", "Cov")):
            raise ReadingError(r"only E, P, Var and Cov take a condition, after one \mid", bars[-1].at)
        args = [cursor.over(items, head.at).condition()] if name == "P" else read_list(cursor, items, head.at)
        # Older books write \sin(n+1)x for sin((n+1)x).
        multiple = name in _TRIGONOMETRIC and _is_multiple(args[0]) and not closed and _may_extend(cursor)
        if multiple and _is_unusual(name, cursor):
            args = [operation("mul", args[0], cursor.factor())]
        if (
            name == "E"
            and bracket.text == "("
            and args[0].kind == "add"
            and cursor.peek().kind == "superscript"
        ):
            cause = r"ambiguous: write \mathbb{E}[(X - a)^2] or \mathbb{E}[X - a]^2"
            raise ReadingError(cause, cursor.peek().at)
        return args + [call("given", *_given(cursor, run, head.at), at=head.at) for run in given]
    if name in ("E", "Var") and cursor.at_factor():
        subject = cursor.factor()
        if cursor.peek().is_a("/") or (cursor.at_factor() and cursor.function_at() not in ("E", "Var")):
            _is_unusual(name, cursor)
        return [subject]
    if name not in _WITHOUT_BRACKETS and not (head.kind == "command" and cursor.peek().kind == "group"):
        raise ReadingError(f"{head.text} needs its argument in brackets", head.at)
    if cursor.peek().kind == "group":
        group = cursor.advance()
        scripted = cursor.peek().kind in ("superscript", "subscript") or cursor.peek().is_a("!")
        if scripted and not _is_unusual(name, cursor):
            cursor.place -= 1
            return [_bare_argument(cursor, name)]
        return read_list(cursor, group.parts[0], group.at)
    if sign := cursor.take("-"):
        return [operation("neg", _bare_argument(cursor, name), at=sign.at)]
    return [_bare_argument(cursor, name)]


def _given(cursor: Cursor, items: Items, near: int) -> list[Node]:
    """An event, or random variables."""
    condition = cursor.over(items, near).condition()
    variables = condition.is_call("And") and all(arg.kind in ("symbol", "index") for arg in condition.args)
    return list(condition.args) if variables else [condition]


def _is_multiple(angle: Node) -> bool:
    """Whether a sum may be only the coefficient of an angle, since it holds no variable."""
    return angle.kind == "add" and not free_names(angle) & _VARIABLES


def _may_extend(cursor: Cursor) -> bool:
    letter = cursor.peek().kind == "letter" and cursor.peek().text != "e" and not cursor.function_at()
    return letter and not cursor.is_spaced()


def _bare_argument(cursor: Cursor, name: str) -> Node:
    """A product of numbers and letters, up to the next function, as in \\sin 2\\pi x \\cos x."""
    first, factors = cursor.place, [cursor.factor()]
    names: set[str] = set()
    while cursor.at_factor() and not _starts_function(cursor):
        following, names = cursor.peek(), names | free_names(factors[-1])
        complete = bool(names & _VARIABLES)
        angle = name in _TRIGONOMETRIC
        if (complete and cursor.is_spaced()) or (complete and angle and following.kind == "bracket"):
            break
        latin = len(following.text) == 1 and len(factors[-1].value) == 1 and factors[-1].kind == "symbol"
        joined = is_name(following) and (not complete or (latin and cursor.is_touching()))
        closed = factors[-1].is_call("Abs") or (factors[-1].kind == "div" and not angle)
        unclear = cursor.is_spaced() or closed or not (joined or (angle and not names))
        if unclear and not _is_unusual(name, cursor):
            break
        factors.append(cursor.factor())
    argument = cursor.stamped(operation("mul", *factors), first)
    # Physics writes \ln 2\cosh x for log(2 cosh x).
    before_function = name == "log" and argument.kind == "number" and cursor.function_at() in _TRIGONOMETRIC
    if before_function and _is_unusual(name, cursor):
        argument = operation("mul", argument, cursor.factor())
    if cursor.peek().is_a("/") and not _starts_function(cursor, 1):
        # Nobody means sin(x/x), but \sin x/2 is written for both of its readings.
        below = cursor.peek(1)
        same = argument.kind == "symbol" and below.kind == "letter" and below.text == argument.value
        if not same and _is_unusual(name, cursor):
            cursor.advance()
            argument = operation("div", argument, cursor.factor())
    return cursor.stamped(argument, first)


def _starts_function(cursor: Cursor, ahead: int = 0) -> bool:
    item = cursor.peek(ahead)
    exponential = (
        item.text == "e" and "e" not in cursor.scope and cursor.peek(ahead + 1).kind == "superscript"
    )
    derivative = item.kind == "fraction" and is_derivative(item)
    return exponential or derivative or item.is_a(*OPERATORS) or cursor.function_at(ahead) is not None


def _is_unusual(name: str, cursor: Cursor) -> bool:
    cause = rf"ambiguous: this may or may not be in the argument of {name}; add brackets or \cdot"
    return cursor.doubt(cause, cursor.peek().at)
