"""Named functions, and how far one reaches when its argument has no brackets."""

from derivata.verify.reading.latex.calculus import is_derivative
from derivata.verify.reading.latex.cursor import Cursor, free_names
from derivata.verify.reading.latex.items import Item, Items, check_braces, split
from derivata.verify.reading.latex.letters import is_name
from derivata.verify.reading.tree import Node, ReadingError, call, number, operation
from derivata.verify.reading.vocabulary import function_named

_CIRCULAR = ("sin", "cos", "tan", "cot", "sec", "csc")
_TRIGONOMETRIC = (*_CIRCULAR, *[name + "h" for name in _CIRCULAR])
_WITHOUT_BRACKETS = (*_TRIGONOMETRIC, *["a" + name for name in _TRIGONOMETRIC])
_WITHOUT_BRACKETS += ("log", "exp", "re", "im", "arg", "sign", "erf", "erfc", "sinc")
_WORDS = {"Ai": "airyai", "Bi": "airybi", "cosec": "csc", "tg": "tan", "B": "beta", "W": "LambertW"}
# Letters that are functions before a bracket, unless they are declared.
_LETTERS = {"Gamma": "gamma", "zeta": "zeta", "psi": "digamma", "B": "beta", "W": "LambertW", "Phi": "Phi"}
_LETTERS |= {"E": "E", "P": "P", "O": "O"}
_WITH_SUBSCRIPT = {"J": "besselj", "Y": "bessely", "I": "besseli", "K": "besselk", "E": "expint"}
_WITH_SUBSCRIPT |= {"P": "legendre", "T": "chebyshevt", "U": "chebyshevu", "psi": "polygamma"}
_WITH_SUBSCRIPT |= {"W": "LambertW", "Li": "polylog"}
# After one of these an argument is complete: \cos\omega t is cos(ωt), but \cos\theta x need not be cos(θx).
_VARIABLES = {"x", "y", "z", "t", "u", "theta", "vartheta", "phi", "varphi", "psi"}
OPERATORS = (r"\int", r"\sum", r"\prod", r"\lim", r"\partial")


def function_at(cursor: Cursor, ahead: int = 0) -> str | None:
    """The function that an item names, in SymPy's spelling."""
    head = cursor.peek(ahead)
    if head.kind == "command":
        name = head.text[1:]
        return None if head.text in OPERATORS or len(name) < 2 else function_named(name)
    if head.kind not in ("letter", "word"):
        return None
    if head.font in ("mathbb", "mathbf", "mathcal", "cal"):
        return {"E": "E", "P": "P", "O": "O", "V": "Var"}.get(head.text)
    if head.font != "operatorname" and head.text in cursor.scope:
        return None
    following, below = ahead + 1, None
    while cursor.peek(following).kind in ("subscript", "superscript") or cursor.peek(following).is_a("'"):
        below = cursor.peek(following) if cursor.peek(following).kind == "subscript" else below
        following += 1
    bracket = _argument_bracket(cursor.peek(following))
    if below and head.text in _WITH_SUBSCRIPT:
        label = "".join(item.text for item in below.parts[0])
        declared = any(name in cursor.scope for name in (f"{head.text}_{label}", head.text + label))
        return _WITH_SUBSCRIPT[head.text] if bracket and not declared else None
    if head.kind == "word" and (head.font == "operatorname" or len(head.text) > 1):
        known = _WORDS.get(head.text) or function_named(head.text)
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
    if below and name != "log" and name not in _WITH_SUBSCRIPT.values():
        raise ReadingError(f"{name} takes no subscript; list its arguments in brackets", below.at)
    order = above.parts[0][0] if above and [item.text for item in above.parts[0]] == ["("] else None
    derivative = cursor.read(order) if order else number(primes) if primes else None
    power = cursor.read(above) if above and not order else None
    labelled = name == "legendre" or (derivative and name not in ("gamma", "zeta", "digamma") and not primes)
    if above and labelled:
        raise ReadingError("ambiguous: this superscript could be a power or an order", above.at)
    if power and power.integer() == -1:
        if name not in _TRIGONOMETRIC:
            raise ReadingError("ambiguous: the power -1 could be an inverse or a reciprocal", power.at)
        name, power = "a" + name, None
    args = _arguments(cursor, name, head)
    if below:
        args.insert(len(args) if name in ("log", "LambertW") else 0, cursor.read(below))
    if derivative is None:
        node = _applied(name, args, head.at)
    elif name == "digamma":
        node = call("polygamma", derivative, *args, at=head.at)
    elif len(args) == 1 and "t" not in free_names(derivative) and not (primes and above and not power):
        t = Node("symbol", "t", at=head.at)
        slope = call(
            "Derivative", _applied(name, [t], head.at), operation("tuple", t, derivative), at=head.at
        )
        node = call("Subs", slope, t, *args, at=head.at)
    else:
        raise ReadingError(r"write this derivative with \frac{d}{dx}", head.at)
    if power and cursor.peek().kind == "superscript":
        raise ReadingError("ambiguous: the function has two powers; add brackets", cursor.peek().at)
    return operation("pow", node, power) if power else node


def _applied(name: str, args: list[Node], at: int) -> Node:
    if name == "Phi" and len(args) == 1:
        scaled = operation("div", operation("neg", *args), call("sqrt", number(2), at=at))
        return operation("div", call("erfc", scaled, at=at), number(2))
    if name in ("E", "P") and args[-1].is_call("given"):
        given = args.pop().args[0]
        if name == "P":
            joint = call("And", *args, given, at=at)
        else:
            otherwise = operation("tuple", number(0), Node("constant", "True"))
            joint = call("Piecewise", operation("tuple", *args, given), otherwise, at=at)
        return operation("div", call(name, joint, at=at), call("P", given, at=at))
    return call(name, *args, at=at)


def read_hypergeometric(cursor: Cursor) -> Node:
    """{}_pF_q(a, b; c; z)."""
    at = cursor.advance().at
    upper, letter, lower, bracket = [cursor.advance() for _ in range(4)]
    shape = (upper.kind, letter.text, lower.kind, bracket.kind) == ("subscript", "F", "subscript", "bracket")
    runs = split(bracket.parts[0], lambda item: item.is_a(";"))[0] if shape else []
    if len(runs) != 3:
        raise ReadingError("a hypergeometric function is written {}_2F_1(a, b; c; z)", at)
    lists = [
        _listed(cursor, run, at) if run and not (len(run) == 1 and run[0].is_a("-")) else [] for run in runs
    ]
    if [len(each) for each in lists] != [cursor.read(upper).integer(), cursor.read(lower).integer(), 1]:
        raise ReadingError("the subscripts of F do not count its parameters", at)
    return call("hyper", *[Node("tuple", "", tuple(each), at) for each in lists[:2]], *lists[2], at=at)


def _argument_bracket(item: Item) -> Item | None:
    if item.kind == "group" and len(item.parts[0]) == 1:
        item = item.parts[0][0]
    return item if item.kind == "bracket" and item.text in ("(", "[", r"\{") else None


def _listed(cursor: Cursor, items: Items, near: int) -> list[Node]:
    return [cursor.over(run, near).whole() for run in split(items, lambda item: item.is_a(","))[0]]


def _arguments(cursor: Cursor, name: str, head: Item) -> list[Node]:
    if bracket := _argument_bracket(cursor.peek()):
        closed = cursor.advance().kind == "group"
        (items, *given), bars = split(bracket.parts[0], lambda item: item.is_a(r"\mid"))
        if len(given) > (name in ("E", "P")):
            raise ReadingError(r"only E and P take a condition, after one \mid", bars[-1].at)
        args = [cursor.over(items, head.at).condition()] if name == "P" else _listed(cursor, items, head.at)
        if name in _TRIGONOMETRIC and args[0].kind == "add" and not closed and _may_extend(cursor):
            raise _unclear(name, cursor)  # Older books write \sin(n+1)x for sin((n+1)x).
        return args + [call("given", cursor.over(run, head.at).condition(), at=head.at) for run in given]
    if name == "E" and cursor.peek().kind == "bracket" and cursor.peek().text == "|":
        return [cursor.factor()]
    if name not in _WITHOUT_BRACKETS:
        raise ReadingError(f"{head.text} needs its argument in brackets", head.at)
    if cursor.peek().kind == "group":
        group = cursor.advance()
        if cursor.peek().kind in ("superscript", "subscript") or cursor.peek().is_a("!"):
            raise _unclear(name, cursor)
        check_braces(group)
        return [cursor.read(group)]
    return [_bare_argument(cursor, name)]


def _may_extend(cursor: Cursor) -> bool:
    letter = cursor.peek().kind == "letter" and cursor.peek().text != "e" and not function_at(cursor)
    return letter and not cursor.is_spaced()


def _bare_argument(cursor: Cursor, name: str) -> Node:
    """A product of numbers and letters, up to the next function, as in \\sin 2\\pi x \\cos x."""
    factors = [cursor.factor()]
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
        if cursor.is_spaced() or closed or not (joined or (angle and not names)):
            raise _unclear(name, cursor)
        factors.append(cursor.factor())
    argument = operation("mul", *factors)
    if cursor.peek().is_a("/") and not _starts_function(cursor, 1):
        # Nobody means sin(x/x), but \sin x/2 is written for both of its readings.
        below = cursor.peek(1)
        if not (argument.kind == "symbol" and below.kind == "letter" and below.text == argument.value):
            raise _unclear(name, cursor)
    return argument


def _starts_function(cursor: Cursor, ahead: int = 0) -> bool:
    item = cursor.peek(ahead)
    exponential = (
        item.text == "e" and "e" not in cursor.scope and cursor.peek(ahead + 1).kind == "superscript"
    )
    derivative = item.kind == "fraction" and is_derivative(item)
    return exponential or derivative or item.is_a(*OPERATORS) or function_at(cursor, ahead) is not None


def _unclear(name: str, cursor: Cursor) -> ReadingError:
    cause = rf"ambiguous: this may or may not be in the argument of {name}; add brackets or \cdot"
    return ReadingError(cause, cursor.peek().at)
