"""Read a formula as the statements that it makes: chains of relations, and the other forms of claim."""

from collections.abc import Mapping
from contextlib import suppress

from derivata.derivations.domain import Domain
from derivata.verify.language.tree import Node, ReadingError, call, chain, number, operation
from derivata.verify.reading import plain
from derivata.verify.reading.latex import rows
from derivata.verify.reading.latex.conventions import with_second_readings
from derivata.verify.reading.latex.cursor import free_names
from derivata.verify.reading.latex.expressions import Reader
from derivata.verify.reading.latex.items import Item, Items, parse_items, split
from derivata.verify.reading.latex.letters import is_name, read_variable
from derivata.verify.reading.latex.operators import lone_variable
from derivata.verify.reading.scope import Scope

_CONSTANTS = ("C", "c", "const", "constant")


def parse(text: str, scope: Scope, domains: Mapping[str, Domain]) -> list[Node]:
    """The statements of a formula. There is one, unless rows have left sides of their own."""
    reader = Reader(text, scope, domains)
    trees = [_statement(reader.over(items, 0)) for items in rows.chains(parse_items(text)) or [()]]
    return [with_second_readings(reader, tree) for tree in trees]


def parse_entry(text: str, scope: Scope, domains: Mapping[str, Domain]) -> Node:
    """A hypothesis, or the definition of a name that is not declared, as in f(x) = ... or S_n = ..."""
    items = tuple(item for row in rows.chains(parse_items(text)) for item in row)
    reader = Reader(text, scope, domains).over(items, 0)
    runs, signs = split(items, lambda item: item.kind == "relation")
    head = None
    with suppress(ReadingError):
        head = _head(reader, runs[0]) if [sign.text for sign in signs] == ["=="] and runs[0] else None
    if head is None:
        return reader.condition()
    reader.scope = scope.with_parameters(*[parameter.value for parameter in head.args])
    return chain([head, reader.over(runs[1], signs[0].end).whole()], ["=="], signs[0].at)


def _head(reader: Reader, items: Items) -> Node | None:
    """A new name with its parameters. An undeclared subscript i, j, k, n or t is one."""
    *name, last = items
    script = last.parts[0] if last.kind == "subscript" else ()
    indexed = bool(script) and all(item.text in "ijknt," for item in script)
    if not (indexed or (last.kind == "bracket" and name)):
        name, last = list(items), Item("end", "", 0, 0, ((),))
    inner = reader.over(name, 0)
    if (
        not is_name(inner.peek())
        or (written := read_variable(inner)) in reader.scope
        or inner.peek().kind != "end"
    ):
        return None
    runs = (
        [[item] for item in script if not item.is_a(",")]
        if indexed
        else split(last.parts[0], lambda item: item.is_a(","))[0]
    )
    parameters = tuple(
        Node("symbol", read_variable(reader.over(run, last.at)), at=run[0].at) for run in runs if run
    )
    return Node("index" if indexed else "call" if parameters else "symbol", written, parameters, items[0].at)


def _statement(reader: Reader) -> Node:
    items = reader.items
    runs, arrows = split(items, lambda item: item.is_a(r"\implies", r"\iff"))
    if len(arrows) > 1:
        raise ReadingError("a claim has one implication; give each a claim of its own", arrows[1].at)
    if arrows:
        sides = [reader.over(run, arrows[0].at).condition() for run in runs]
        return call("Implies" if arrows[0].text == r"\implies" else "Equivalent", *sides, at=arrows[0].at)
    runs, signs = split(items, lambda item: item.kind == "relation")
    if [sign.text for sign in signs] == [r"\propto"]:
        return _proportional(reader, runs[0], runs[1], signs[0].at)
    for form in (_rounded, _congruence) if len(signs) == 1 else ():
        if found := form(reader, runs[0], runs[1], signs[0]):
            return found
    for sign in signs:
        if sign.text in (r"\approx", r"\propto"):
            cause = "state an approximation as a number with its digits, as a bound, or with a term O(...)"
            raise ReadingError(cause if sign.text == r"\approx" else r"a claim has one \propto", sign.at)
    return _up_to_a_constant(reader) or _with_implied_limits(reader, reader.relation())


def _rounded(reader: Reader, left: Items, right: Items, sign: Item) -> Node | None:
    """a \\approx 3.14, a \\approx 63\\% or a = 3.14..."""
    is_cut = len(right) > 2 and right[-1].is_a(r"\dots") and right[-2].kind == "digit"
    if sign.text != r"\approx" and not (is_cut and sign.text == "=="):
        return None
    is_percentage = bool(right) and right[-1].is_a(r"\%")
    digits = reader.over(right[:-1] if is_cut or is_percentage else right, sign.at).whole()
    if any(node.kind in ("symbol", "call") for node in digits.walk()):
        return None
    if is_percentage:
        digits = operation("mul", digits, operation("pow", number(10), operation("neg", number(2))))
    return call("Approx", reader.over(left, sign.at).whole(), digits, at=sign.at)


def _congruence(reader: Reader, left: Items, right: Items, sign: Item) -> Node | None:
    """a \\equiv b \\pmod{m}"""
    if sign.text != "==" or len(right) < 3 or not right[-2].is_a(r"\pmod"):
        return None
    modulus = reader.over(right[-1:], sign.at).whole()
    sides = [reader.over(run, sign.at).whole() for run in (left, right[:-2])]
    return chain([call("Mod", side, modulus, at=side.at) for side in sides], ["=="], sign.at)


def _with_implied_limits(reader: Reader, relation: Node) -> Node:
    """An integral with no limits that equals something free of its variable is over the whole domain."""

    def bare(tree: Node) -> set[str]:
        found = [node for node in tree.walk() if node.is_call("Integral") and node.args[1].kind != "tuple"]
        return {node.args[1].value for node in found}

    def is_constant(side: Node) -> bool:
        hidden = any(node.value in reader.scope.definitions for node in side.walk())
        return not (hidden or bare(side) or variables & free_names(side))

    def limited(node: Node) -> Node:
        args = list(map(limited, node.args))
        if node.is_call("Integral") and args[1].kind != "tuple":
            domain = reader.domains.get(args[1].value)
            ends = (domain.low, domain.high) if domain else ("-oo", "oo")
            args[1] = operation("tuple", args[1], *[_implicit(plain.parse(str(end))) for end in ends])
        return node.with_args(*args)

    variables = bare(relation)
    domains = [reader.domains[name] for name in variables if name in reader.domains]
    are_real = variables.isdisjoint(reader.scope.sorts) and all(each.kind == "real" for each in domains)
    if not (variables and are_real and relation.kind == "chain" and any(map(is_constant, relation.args))):
        return relation
    reader.scope.notes.warnings.append("an integral with no limits is read as over the whole of its domain")
    return limited(relation)


def _implicit(node: Node) -> Node:
    """A tree that points at no part of the formula's text, and whose calls no symbol can shadow."""
    return Node(node.kind, node.value, tuple(map(_implicit, node.args)), spelt_out=True)


def _proportional(reader: Reader, left: Items, right: Items, at: int) -> Node:
    """The variable is named as in \\propto_x, unless the sides share only one."""
    named = right[0].parts[0] if right and right[0].kind == "subscript" else ()
    sides = [reader.over(run, at).whole() for run in (left, right[bool(named) :])]
    if named:
        runs = split(named, lambda item: item.is_a(","))[0]
        return call("Proportional", *sides, *[lone_variable(reader, run, at) for run in runs], at=at)
    return call(
        "Proportional", *sides, _shared_variable(sides, r"name the variable, as in \propto_x", at), at=at
    )


def _shared_variable(sides: list[Node], remedy: str, at: int) -> Node:
    names = free_names(sides[0]) & free_names(sides[1])
    if len(names) != 1:
        raise ReadingError(f"ambiguous: {remedy}", at)
    return Node("symbol", names.pop(), at=at)


def _up_to_a_constant(reader: Reader) -> Node | None:
    """An equation that ends in + C or + const, where that is no declared symbol."""
    items = reader.items
    name = items[-1].text.rstrip(".") if len(items) > 2 and items[-2].is_a("+") else ""
    if name not in _CONSTANTS or name in reader.scope:
        return None
    relation = reader.over(items[:-2], 0).relation()
    if any(node.is_call("Integral") and node.args[1].kind != "tuple" for node in relation.walk()):
        return relation
    if len(name) == 1 or relation.value != "==":
        return None
    remedy = "the constant may depend on some of these symbols; write SameUpToConstant(a, b, x)"
    variable = _shared_variable(list(relation.args), remedy, items[-1].at)
    return call("SameUpToConstant", *relation.args, variable, at=relation.at)
