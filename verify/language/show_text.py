"""A tree in the plain notation, which reads back as the same formula."""

from derivata.verify.language.tree import Node

_CHAIN, _SUM, _SIGN, _PRODUCT, _POWER, _TIGHTEST = range(6)
_BINDING = {"chain": _CHAIN, "add": _SUM, "neg": _SIGN, "mul": _PRODUCT, "div": _PRODUCT, "pow": _POWER}
_SUFFIXES = {"transpose": ".T", "adjoint": ".H"}
_SPELLINGS = {"Antiderivative": "Integral", "IndexedMax": "Max", "IndexedMin": "Min"}


def show_text(node: Node) -> str:
    args = node.args
    match node.kind:
        case "string":
            return f"'{node.value}'"
        case "tuple":
            return f"({_listed(args)}{',' * (len(args) == 1)})"
        case "index":
            return f"{node.value}[{_listed(args)}]"
        case "dots":
            return "..."
        case "call" if node.value in _SUFFIXES:
            return _operand(args[0], _TIGHTEST) + _SUFFIXES[node.value]
        case "call" if node.value == "Entry":
            whole = show_text(args[0])
            return f"{whole if args[0].kind == 'index' else f'({whole})'}[{_listed(args[1:])}]"
        case "call" if node.value == "Primed":
            primes = "'" * int(args[1].value)
            return f"{args[0].value}{primes}({show_text(args[2])})"
        case "call" if node.value == "Matrix":
            return f"Matrix({_in_square_brackets(args[0])})"
        case "call" if node.value == "Derivative":
            short = [each.args[0] if _is_first_order(each) else each for each in args[1:]]
            return f"Derivative({_listed((args[0], *short))})"
        case "call" if node.value == "Limit" and node.approaches_infinity():
            return f"Limit({_listed(args[:3])})"
        case "call" | "apply":
            return f"{_SPELLINGS.get(node.value, node.value)}({_listed(args)})"
        case "chain":
            links = [
                f" {sign} {show_text(side)}" for sign, side in zip(node.value.split(), args[1:], strict=True)
            ]
            return show_text(args[0]) + "".join(links)
        case "add":
            rest = [
                f" - {_operand(term.args[0], _PRODUCT)}"
                if term.kind == "neg"
                else f" + {_operand(term, _SIGN)}"
                for term in args[1:]
            ]
            return _operand(args[0], _SIGN) + "".join(rest)
        case "neg":
            return "-" + _operand(args[0], _PRODUCT)
        case "mul":
            first = f"({show_text(args[0])})" if args[0].kind == "div" else _operand(args[0], _SIGN)
            return "*".join([first, *[_operand(factor, _POWER) for factor in args[1:]]])
        case "div":
            return f"{_operand(args[0], _SIGN)}/{_operand(args[1], _POWER)}"
        case "pow":
            return f"{_operand(args[0], _TIGHTEST)}**{_operand(args[1], _TIGHTEST)}"
    return node.value


def _is_first_order(pair: Node) -> bool:
    return pair.kind == "tuple" and len(pair.args) == 2 and pair.args[1].integer() == 1


def _in_square_brackets(node: Node) -> str:
    return f"[{', '.join(map(_in_square_brackets, node.args))}]" if node.kind == "tuple" else show_text(node)


def _operand(node: Node, binding: int) -> str:
    """Its text, in brackets unless it binds at least so tightly."""
    text = show_text(node)
    return text if _BINDING.get(node.kind, _TIGHTEST) >= binding else f"({text})"


def _listed(nodes: tuple[Node, ...]) -> str:
    return ", ".join([show_text(node) for node in nodes])
