"""Look up every name of a tree, and check that each function has the arguments it needs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from derivata.verify.language.names import LETTER_COMMANDS, suggestion
from derivata.verify.language.shorthands import PARAMETERS, SHORTHANDS, conditional, filled
from derivata.verify.language.tree import Node, ReadingError, call, chain, number, operation
from derivata.verify.language.vocabulary import (
    ALIASES,
    ARITY,
    AVERAGES,
    CONNECTIVES,
    CONSTANT_ALIASES,
    CONSTANTS,
    RELATIONS,
    TRUTHS,
    function_named,
)
from derivata.verify.reading import plain

_NAME_HINTS = {
    "e": "; Euler's number is E",
    "i": "; the imaginary unit is I",
    "j": "; the imaginary unit is I",
}
_LATEX_HINTS = {"gamma": r"; Euler's constant is \gamma_E", "d": "; a differential needs an integral sign"}
_LATEX_HINTS |= dict.fromkeys("fg", "; if it is a function, write out its formula")
# A constant that a declared symbol shadows is shown in a way that tells the two apart.
_SPELT_OUT = {
    "E": call("exp", number(1), at=0),
    "I": call("sqrt", operation("neg", number(1)), at=0),
}


@dataclass(frozen=True)
class Scope:
    """What names mean at one place in a formula.

    `used` collects the declared names that are met, and `approached` those that a limit binds.
    """

    symbols: frozenset[str] = frozenset()
    random: Mapping[str, int | None] = field(default_factory=dict)  # The length, for a vector.
    limit: tuple[Node, Node] | None = None  # The variable and the point.
    bound: frozenset[str] = frozenset()
    averaged: bool = False
    used: set[str] = field(default_factory=set)
    approached: set[str] = field(default_factory=set)

    def __contains__(self, name: str) -> bool:
        return name in self.bound or name in self.symbols or name in self.random

    def binding(self, *names: str) -> "Scope":
        return replace(self, bound=self.bound | set(names))


def value(node: Node, scope: Scope) -> Node:
    """A tree that stands for a number, with its names looked up and its functions in one spelling."""
    match node.kind:
        case "number" | "constant":
            shadowed = node.value in _SPELT_OUT and node.value in scope
            return _SPELT_OUT[node.value] if shadowed else node
        case "name" | "symbol":
            return _name(node, scope)
        case "call":
            return _call(node, scope)
        case "index":
            return _index(node, scope)
        case "chain":
            cause = "a relation stands where a value belongs; for an indicator, use Piecewise"
            raise ReadingError(cause, node.at)
        case "tuple" | "string":
            raise ReadingError("expected one value here; decimals take a point, not a comma", node.at)
    euler = [Node("constant", "E"), *[Node("name", name) for name in "eE" if name not in scope]]
    if node.kind == "pow" and node.args[0] in euler:
        return call("exp", value(node.args[1], scope), at=node.at)
    return replace(node, args=tuple([value(arg, scope) for arg in node.args]))


def condition(node: Node, scope: Scope) -> Node:
    """Likewise, a tree that is true or false."""
    if node.is_call(*RELATIONS):
        _check_arity(node, node.value)
        node = chain(list(node.args), [RELATIONS[node.value]], node.at)
    if node.kind == "chain":
        return replace(node, args=tuple([value(arg, scope) for arg in node.args]))
    if node.is_call(*CONNECTIVES):
        _check_arity(node, node.value)
        return replace(node, args=tuple([condition(arg, scope) for arg in node.args]))
    if (
        node.kind in ("name", "constant")
        and (truth := CONSTANT_ALIASES.get(node.value, node.value)) in TRUTHS
    ):
        return Node("constant", truth, at=node.at)
    value(node, scope)
    raise ReadingError("expected a relation, with ==, <, <=, > or >=", node.at)


def _name(node: Node, scope: Scope) -> Node:
    name = node.value
    if name in scope:
        if name not in scope.bound:
            _use(node, scope)
            if scope.random.get(name):
                raise ReadingError(f"{name} is a vector; pick an entry, as in {name}[0]", node.at)
        return replace(node, kind="symbol")
    if node.kind == "symbol":
        hint = _LATEX_HINTS.get(name) or suggestion(name, [*scope.symbols, *scope.random, *scope.bound])
        raise ReadingError(f"undeclared symbol {name} (give its domain under symbols){hint}", node.at)
    if (constant := CONSTANT_ALIASES.get(name, name)) in CONSTANTS:
        return Node("constant", constant, at=node.at)
    hint = _NAME_HINTS.get(name) or suggestion(
        name, [*scope.symbols, *scope.random, *scope.bound, *CONSTANTS]
    )
    if function_named(name) and len(name) > 1 and name not in LETTER_COMMANDS:
        hint = f"; the function takes brackets, as in {name}(x)"
    elif len(name) > 1 and all(letter in scope for letter in name):
        hint = f"; did you mean {'*'.join(name[:9])}?"
    raise ReadingError(f"undeclared symbol {name} (give its domain under symbols){hint}", node.at)


def _use(node: Node, scope: Scope) -> None:
    if node.value in scope.random and not scope.averaged:
        raise ReadingError(f"the random variable {node.value} stands outside E, Var, Cov and P", node.at)
    scope.used.add(node.value)


def _index(node: Node, scope: Scope) -> Node:
    name, length = node.value, scope.random.get(node.value)
    if name not in scope and function_named(name):
        return _call(replace(node, kind="call"), scope)
    if not length or name in scope.bound:
        raise ReadingError(f"{name} takes no index; only a Dirichlet vector does", node.at)
    _use(node, scope)
    written = node.args[0].integer() if len(node.args) == 1 else -1
    if len(node.args) == 1 and written is not None and -length <= written < 0:
        return replace(node, args=(number(length + written, node.at),))
    if written is not None and not 0 <= written < length:
        raise ReadingError(f"{name} takes one index, from 0 to {length - 1}", node.at)
    return replace(node, args=(value(node.args[0], scope),))


def _call(node: Node, scope: Scope) -> Node:
    name = function_named(node.value)
    if node.value in scope and not node.spelt_out:
        others = [each for each in (name, *ALIASES) if each and function_named(each) == name]
        free = [each for each in others if name and each not in scope]
        hint = f", or {free[0]}(...) for the function" if free else ""
        cause = f"{node.value} is a declared symbol here; write {node.value}*(...) for a product{hint}"
        raise ReadingError(cause, node.at)
    if name is None:
        if node.value in CONSTANTS and len(node.args) == 1:
            raise ReadingError(f"{node.value} is a constant; write {node.value}*(...)", node.at)
        hint = suggestion(node.value, [*ARITY, *ALIASES])
        raise ReadingError(f"unknown function {node.value}{hint}", node.at)
    _check_arity(node, name)
    if name in RELATIONS or name in CONNECTIVES:
        raise ReadingError("a condition stands where a value belongs", node.at)
    node = replace(node, value=name)
    if name in AVERAGES or name == "Std":
        return _average(node, replace(scope, averaged=True))
    if name in _FORMS:
        return replace(node, args=_FORMS[name](node, scope))
    if name == "Subs":
        return _subs(node, scope)
    args = tuple([value(arg, scope) for arg in node.args])
    if name in SHORTHANDS:
        return filled(value(plain.parse(SHORTHANDS[name]), Scope(frozenset(PARAMETERS))), args, node.at)
    if name in ("Add", "Mul"):
        return operation("add" if name == "Add" else "mul", *args)
    if name in ("S", "Rational", "pow"):
        return args[0] if len(args) == 1 else operation("pow" if name == "pow" else "div", *args)
    return replace(node, args=args)


def _check_arity(node: Node, name: str) -> None:
    counts = ARITY[name]
    if len(node.args) not in counts:
        wanted = f"at least {min(counts)}" if len(counts) > 9 else " or ".join(map(str, counts))
        noun = "argument" if wanted in ("1", "at least 1") else "arguments"
        raise ReadingError(f"{node.value} takes {wanted} {noun}, not {len(node.args)}", node.at)


def _average(node: Node, scope: Scope) -> Node:
    if node.value in ("E", "P") and len(node.args) == 2:
        return value(conditional(node.value, node.args[0], node.args[1], node.at), scope)
    if not scope.random:
        raise ReadingError(f"{node.value}(...) needs a random variable; declare one under random", node.at)
    read = condition if node.value == "P" else value
    args = tuple([read(arg, scope) for arg in node.args])
    if scope.used.isdisjoint(scope.random):
        scope.used.update(scope.random)  # The average of a constant is still a matter of chance.
    if node.value == "Std":
        return call("sqrt", call("Var", *args, at=node.at), at=node.at)
    return replace(node, args=args)


def _variable(node: Node) -> Node:
    if node.kind not in ("name", "symbol"):
        raise ReadingError("expected the name of a variable", node.at)
    return replace(node, kind="symbol")


def _ranged(node: Node, scope: Scope) -> tuple[Node, ...]:
    """Integral, Sum and Product. As in SymPy, the first range is the innermost."""
    ranges: list[Node] = []
    for span in reversed(node.args[1:]):
        if span.kind != "tuple" or len(span.args) != 3:
            cause = f"{node.value} needs a range, as in {node.value}(f, (x, a, b))"
            if node.value == "Integral":
                cause += "; to check an antiderivative, differentiate it"
            raise ReadingError(cause, span.at)
        variable = _variable(span.args[0])
        ends = [value(end, scope) for end in span.args[1:]]
        ranges.insert(0, replace(span, args=(variable, *ends)))
        scope = scope.binding(variable.value)
    return value(node.args[0], scope), *ranges


def _limit(node: Node, scope: Scope) -> tuple[Node, ...]:
    body, variable, point, *rest = node.args
    side = rest[0] if rest else Node("string", "+")  # SymPy's default.
    if side.kind != "string" or side.value not in ("+", "-", "+-"):
        raise ReadingError("the direction of a limit is '+', '-' or '+-'", side.at)
    variable = _variable(variable)
    scope.approached.update({variable.value} & scope.symbols)
    return value(body, scope.binding(variable.value)), variable, value(point, scope), side


def _subs(node: Node, scope: Scope) -> Node:
    """One substitution, or several, as two lists or as a list of pairs."""
    body, *rest = node.args
    if len(rest) == 2:
        lists = [each.args if each.kind == "tuple" else (each,) for each in rest]
        pairs = list(zip(*lists, strict=True)) if len(lists[0]) == len(lists[1]) else []
    else:
        listed = rest[0].args if all(each.kind == "tuple" for each in rest[0].args) else rest
        pairs = [each.args for each in listed if each.kind == "tuple"]
    if not pairs or any(len(pair) != 2 for pair in pairs):
        raise ReadingError("Subs needs a point for each variable, as in Subs(f, x, a)", node.at)
    names = [_variable(variable).value for variable, _ in pairs]
    body = value(body, scope.binding(*names))
    for place, (variable, point) in enumerate(pairs):
        if any(part.kind in ("name", "symbol") and part.value in names[place + 1 :] for part in point.walk()):
            raise ReadingError("this point holds a later variable; nest one Subs in another", point.at)
        body = call("Subs", body, _variable(variable), value(point, scope), at=node.at)
    return body


def _derivative(node: Node, scope: Scope) -> tuple[Node, ...]:
    """Every spelling of the variables, as pairs of a variable and an order."""
    pairs: list[tuple[Node, ...]] = []
    for before, arg in zip(node.args, node.args[1:], strict=False):
        if arg.kind == "tuple" and len(arg.args) == 2:
            pairs.append(arg.args)
        elif arg.integer() is not None and pairs and before.kind != "tuple" and before.integer() is None:
            pairs[-1] = (before, arg)
        else:
            pairs.append((arg, number(1)))
    if not pairs:
        names = {part.value for part in node.args[0].walk() if part.kind == "name" and part.value in scope}
        if len(names) != 1:
            raise ReadingError("name the variable, as in Derivative(f, x)", node.at)
        pairs.append((Node("symbol", names.pop(), at=node.at), number(1)))
    found = []
    for variable, order in pairs:
        if value(_variable(variable), scope).kind != "symbol":
            raise ReadingError(f"{variable.value} is a constant, not a variable", variable.at)
        if (order.integer() or 0) < 0:
            raise ReadingError("the order of a derivative cannot be negative", order.at)
        found.append(operation("tuple", _variable(variable), value(order, scope)))
    return value(node.args[0], scope), *found


def _piecewise(node: Node, scope: Scope) -> tuple[Node, ...]:
    pieces = []
    for piece in node.args:
        if piece.kind != "tuple" or len(piece.args) != 2:
            raise ReadingError("each piece of Piecewise is a pair (value, condition)", piece.at)
        pieces.append(replace(piece, args=(value(piece.args[0], scope), condition(piece.args[1], scope))))
    return tuple(pieces)


def _list(node: Node, scope: Scope) -> Node:
    """A list of parameters. One alone, as in [a], was parsed as a bracket."""
    items = node.args if node.kind == "tuple" else (node,)
    return Node("tuple", "", tuple([value(item, scope) for item in items]), node.at)


def _hypergeometric(node: Node, scope: Scope) -> tuple[Node, ...]:
    """The lists of hyper and the four of meijerg, which may also come as two pairs."""
    *lists, argument = node.args
    if node.value == "meijerg" and len(lists) == 2:
        if any(pair.kind != "tuple" or len(pair.args) != 2 for pair in lists):
            raise ReadingError("meijerg takes two pairs of lists, and then its argument", node.at)
        lists = [each for pair in lists for each in pair.args]
    return *[_list(each, scope) for each in lists], value(argument, scope)


def _bell(node: Node, scope: Scope) -> tuple[Node, ...]:
    return tuple([(_list if place == 2 else value)(arg, scope) for place, arg in enumerate(node.args)])


def _extreme(node: Node, scope: Scope) -> tuple[Node, ...]:
    """Max and Min, of numbers, of a list or of the entries of a Dirichlet vector."""
    args = node.args
    if len(args) == 1 and args[0].kind == "tuple" and args[0].args:
        args = args[0].args
    elif len(args) == 1 and args[0].kind in ("name", "symbol") and (size := scope.random.get(args[0].value)):
        args = tuple(Node("index", args[0].value, (number(k),), args[0].at) for k in range(size))
    return tuple([value(arg, scope) for arg in args])


def _order(node: Node, scope: Scope) -> tuple[Node, ...]:
    """SymPy's second argument, x or (x, a), may only repeat the claim's limit."""
    if len(node.args) == 2:
        place = node.args[1].args if node.args[1].kind == "tuple" else (node.args[1], number(0))
        if tuple([value(each, scope) for each in place]) != scope.limit:
            raise ReadingError(
                'this is not the claim\'s limit; state it as limit = "x -> 0"', node.args[1].at
            )
    return (value(node.args[0], scope),)


_FORMS = {
    **dict.fromkeys(("Integral", "Sum", "Product"), _ranged),
    **dict.fromkeys(("hyper", "meijerg"), _hypergeometric),
    "Limit": _limit,
    **dict.fromkeys(("Max", "Min"), _extreme),
    "Derivative": _derivative,
    "Piecewise": _piecewise,
    "bell": _bell,
    "O": _order,
}
