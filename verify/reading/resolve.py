"""Look up every name of a tree, and check that each function has the arguments it needs."""

from collections.abc import Collection
from dataclasses import replace

from derivata.verify.language.names import LETTER_COMMANDS, suggestion
from derivata.verify.language.shorthands import PARAMETERS, SHORTHANDS, conditional, filled, indicator
from derivata.verify.language.show_text import show_text
from derivata.verify.language.tree import Node, ReadingError, call, chain, number, operation
from derivata.verify.language.vocabulary import (
    ALIASES,
    ARITY,
    AVERAGES,
    CONNECTIVES,
    CONSTANT_ALIASES,
    CONSTANTS,
    FORMS,
    RELATIONS,
    TRUTHS,
    function_named,
)
from derivata.verify.reading import plain
from derivata.verify.reading.dots import has_dots, without_dots
from derivata.verify.reading.operands import OPERANDS, Operands
from derivata.verify.reading.scope import Scope as Scope

_NAME_HINTS = {
    "e": "; Euler's number is E",
    "i": "; the imaginary unit is I",
    "j": "; the imaginary unit is I",
}
_LATEX_HINTS = {"gamma": r"; Euler's constant is \gamma_E", "d": "; a differential needs an integral sign"}
_LATEX_HINTS |= dict.fromkeys(("Theta", "Omega"), "; an order is stated with O(...), either way round")
_LATEX_HINTS |= dict.fromkeys("fg", "; if it is a function, declare it as one or define it")
# A constant that a declared symbol shadows is shown in a way that tells the two apart.
_SPELT_OUT = {
    "E": call("exp", number(1), at=0),
    "I": call("sqrt", operation("neg", number(1)), at=0),
}


def value(node: Node, scope: Scope) -> Node:
    """The tree of a number or a matrix, with its names looked up and its functions in one spelling."""
    if has_dots(node):
        return value(without_dots(node, scope), scope)
    match node.kind:
        case "dots":
            raise ReadingError("dots stand among terms, among factors, or in Max or Min", node.at)
        case "number" | "constant":
            shadowed = node.value in _SPELT_OUT and node.value in scope
            return _SPELT_OUT[node.value] if shadowed else node
        case "name" | "symbol":
            return _name(node, scope)
        case "call" | "apply":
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
    if node.kind == "pow" and node.args[1].value == "T" and not node.args[1].args and "T" not in scope:
        return call("transpose", value(node.args[0], scope), at=node.at)
    return node.with_args(*[value(arg, scope) for arg in node.args])


def condition(node: Node, scope: Scope) -> Node:
    """Likewise, a tree that is true or false."""
    if node.is_call("Either"):
        return condition(_chosen(node, scope), scope)
    if node.is_call(*RELATIONS):
        _check_arity(node, node.value)
        node = chain(list(node.args), [RELATIONS[node.value]], node.at)
    if node.kind == "chain":
        if "~" in node.value:
            raise ReadingError(
                "a ~ b is a claim of its own, not a condition; a law goes under random", node.at
            )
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
        if name not in scope.bound and scope.random.get(name):
            raise ReadingError(f"{name} is a vector; pick an entry, as in {name}[0]", node.at)
        if scope.arity(name):
            raise ReadingError(f"{name} is a function; give its argument, as in {name}(x)", node.at)
        return Node("symbol", name, at=node.at)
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


def _index(node: Node, scope: Scope) -> Node:
    name, length = node.value, scope.random.get(node.value)
    if name not in scope and function_named(name):
        return _call(replace(node, kind="call"), scope)
    if name not in scope:
        raise ReadingError(
            f"undeclared symbol {name} (declare it as a sequence, a vector or a matrix)", node.at
        )
    definition = None if name in scope.bound else scope.definitions.get(name)
    if not (
        scope.takes_index(name) or name in scope.parameters or (definition and not definition.parameters)
    ):
        raise ReadingError(f"{name} takes no index; only a sequence, a vector or a matrix does", node.at)
    if not node.args:
        raise ReadingError(f"the index of {name} is missing", node.at)
    if definition and definition.parameters and len(node.args) != len(definition.parameters):
        raise ReadingError(f"{name} is defined as {name}[{', '.join(definition.parameters)}]", node.at)
    if not length or name in scope.bound:
        return node.with_args(*[value(arg, scope) for arg in node.args])
    written = node.args[0].integer() if len(node.args) == 1 else -1
    if len(node.args) == 1 and written is not None and -length <= written < 0:
        return replace(node, args=(number(length + written, node.at),))
    if written is not None and not 0 <= written < length:
        raise ReadingError(f"{name} takes one index, from 0 to {length - 1}", node.at)
    return replace(node, args=(value(node.args[0], scope),))


def _call(node: Node, scope: Scope) -> Node:
    name = function_named(node.value)
    if not node.spelt_out and (arity := scope.arity(node.value)):
        _check_arity(node, node.value, (arity,))
        return Node("apply", node.value, tuple([value(arg, scope) for arg in node.args]), node.at)
    if not node.spelt_out and scope.takes_index(node.value) and node.value not in scope.random:
        cause = f"write {node.value}[...] for an entry or a term, or {node.value}*(...) for a product"
        raise ReadingError(cause, node.at)
    if node.value in scope and not node.spelt_out:
        others = [each for each in (name, *ALIASES) if each and function_named(each) == name]
        free = [each for each in others if name and each not in scope]
        hint = f", or {free[0]}(...) for the function" if free else ""
        cause = f"{node.value} is a declared symbol here; write {node.value}*(...) for a product{hint}"
        raise ReadingError(cause, node.at)
    if name is None:
        if node.value in CONSTANTS and len(node.args) == 1:
            raise ReadingError(f"{node.value} is a constant; write {node.value}*(...)", node.at)
        hint = suggestion(node.value, [*ARITY, *ALIASES]) if len(node.value) > 1 else ""
        hint = hint or "; declare it under symbols as function(real), or define it"
        raise ReadingError(f"unknown function {node.value}{hint}", node.at)
    _check_arity(node, name)
    if name == "Either":
        return value(_chosen(node, scope), scope)
    if name in RELATIONS or name in CONNECTIVES or name in FORMS:
        raise ReadingError("a condition stands where a value belongs", node.at)
    node = replace(node, value=name)
    if name in (*AVERAGES, "Std", "Corr"):
        return _average(node, scope)
    if name in OPERANDS:
        return OPERANDS[name](Operands(value, condition), node, scope)
    args = tuple([value(arg, scope) for arg in node.args])
    if name in SHORTHANDS:
        return filled(value(plain.parse(SHORTHANDS[name]), Scope(frozenset(PARAMETERS))), args, node.at)
    if name in ("Add", "Mul"):
        return operation("add" if name == "Add" else "mul", *args)
    if name in ("S", "Rational", "pow"):
        return args[0] if len(args) == 1 else operation("pow" if name == "pow" else "div", *args)
    return replace(node, args=args)


def _chosen(node: Node, scope: Scope) -> Node:
    """One of the readings of ambiguous notation."""
    usual, *others = node.args
    taken = [
        each for each in others if each != usual and scope.notes.takes(show_text(each), show_text(usual))
    ]
    return taken[0] if taken else usual


def _check_arity(node: Node, name: str, counts: Collection[int] = ()) -> None:
    counts = counts or ARITY[name]
    if len(node.args) not in counts:
        wanted = f"at least {min(counts)}" if len(counts) > 9 else " or ".join(map(str, counts))
        noun = "argument" if wanted in ("1", "at least 1") else "arguments"
        raise ReadingError(f"{node.value} takes {wanted} {noun}, not {len(node.args)}", node.at)


def _average(node: Node, scope: Scope) -> Node:
    """E, P, Var, Cov, Std or Corr, which may be given an event or random variables."""
    name, count = node.value, 1 + (node.value == "Cov")
    if not scope.random:
        raise ReadingError(f"{name}(...) needs a random variable; declare one under random", node.at)
    if name == "Corr":
        spreads = operation("mul", *[call("Std", each, at=node.at) for each in node.args])
        return value(operation("div", call("Cov", *node.args, at=node.at), spreads), scope)
    subjects, given = node.args[:count], node.args[count:]
    if name != "Cov" and len(given) == 1 and _is_condition(given[0]):
        if name == "P" and not node.spelt_out:
            warning = "P(A, B) is read as the probability of A given B, as in SymPy; for both, write P(A & B)"
            scope.notes.warnings.append(warning)
        return value(conditional(name, subjects[0], given[0], node.at), scope)
    if name == "P" and given:
        return value(call("E", indicator(subjects[0], number(1)), *given, at=node.at), scope)
    read = condition if name == "P" else value
    args = [read(arg, scope) for arg in node.args]
    if name == "Std":
        return call("sqrt", call("Var", *args, at=node.at), at=node.at)
    return node.with_args(*args)


def _is_condition(node: Node) -> bool:
    return node.kind == "chain" or node.is_call(*RELATIONS, *CONNECTIVES) or node.value in ("True", "true")
