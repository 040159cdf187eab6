"""A tree in the plain notation, which reads back as the same formula."""

from derivata.verify.language.tree import Node

_BINDING = {"chain": 0, "add": 1, "neg": 2, "mul": 3, "div": 3, "pow": 4}
_TIGHTEST = 5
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
            return _within(args[0], _TIGHTEST) + _SUFFIXES[node.value]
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
                f" - {_within(term.args[0], 3)}" if term.kind == "neg" else f" + {_within(term, 2)}"
                for term in args[1:]
            ]
            return _within(args[0], 2) + "".join(rest)
        case "neg":
            return "-" + _within(args[0], 3)
        case "mul":
            first = f"({show_text(args[0])})" if args[0].kind == "div" else _within(args[0], 2)
            return "*".join([first, *[_within(factor, 4) for factor in args[1:]]])
        case "div":
            return f"{_within(args[0], 2)}/{_within(args[1], 4)}"
        case "pow":
            return f"{_within(args[0], _TIGHTEST)}**{_within(args[1], _TIGHTEST)}"
    return node.value


def _is_first_order(pair: Node) -> bool:
    return pair.kind == "tuple" and len(pair.args) == 2 and pair.args[1].integer() == 1


def _in_square_brackets(node: Node) -> str:
    return f"[{', '.join(map(_in_square_brackets, node.args))}]" if node.kind == "tuple" else show_text(node)


def _within(node: Node, binding: int) -> str:
    text = show_text(node)
    return text if _BINDING.get(node.kind, _TIGHTEST) >= binding else f"({text})"


def _listed(nodes: tuple[Node, ...]) -> str:
    return ", ".join([show_text(node) for node in nodes])
