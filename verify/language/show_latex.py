"""A resolved tree in LaTeX, bracketed wherever the reach of an operator could be doubted."""

from derivata.verify.language.names import name_latex
from derivata.verify.language.tree import Node

RELATION_LATEX = {"==": "=", "!=": r"\ne", "<": "<", "<=": r"\le", ">": ">", ">=": r"\ge"}
RELATION_LATEX |= {"~": r"\sim", "⪯": r"\preceq", "≺": r"\prec", "⪰": r"\succeq", "≻": r"\succ"}

_CONSTANTS = {"pi": r"\pi", "E": r"\mathrm{e}", "I": r"\mathrm{i}", "oo": r"\infty"}
_CALCULUS = ("Sum", "Product", "Integral", "Limit", "Derivative", "Antiderivative")
_EXTREMA = {"Minimum": r"\inf", "Maximum": r"\sup", "IndexedMin": r"\min", "IndexedMax": r"\max"}
_EXTREMA |= {"ArgMin": r"\operatorname*{arg\,min}", "ArgMax": r"\operatorname*{arg\,max}"}
_OPEN_ENDED = (*_CALCULUS, *_EXTREMA)
_RAISED = {"transpose": r"\top", "adjoint": r"\dagger", "inv": "-1"}
_INFIXES = {"kron": r"\otimes", "hadamard_product": r"\odot"}
_JOINTS = {"And": r"\land", "Or": r"\lor", "Implies": r"\implies", "Equivalent": r"\iff"}
_HEADS = {name: "\\" + name for name in ("sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh")}
_HEADS |= {"coth": r"\coth", "exp": r"\exp", "log": r"\ln", "arg": r"\arg", "gcd": r"\gcd"}
_HEADS |= {"asin": r"\arcsin", "acos": r"\arccos", "atan": r"\arctan", "Max": r"\max", "Min": r"\min"}
_HEADS |= {"gamma": r"\Gamma", "zeta": r"\zeta", "E": r"\mathbb{E}", "P": r"\mathbb{P}", "O": r"\mathcal{O}"}
_HEADS |= {"det": r"\det", "trace": r"\operatorname{tr}", "expm": r"\exp", "o": "o"}
_HEADS |= {"lambda_min": r"\lambda_{\min}", "lambda_max": r"\lambda_{\max}"}
_TEMPLATES = {
    "dot": r"\left\langle {0}, {1}\right\rangle",
    "grad": r"\nabla {0}\left({1}\right)",
    "hessian": r"\nabla^{{2}} {0}\left({1}\right)",
    "Approx": r"{0} \approx {1}",
    "sqrt": r"\sqrt{{{0}}}",
    "Abs": r"\left|{0}\right|",
    "floor": r"\left\lfloor {0}\right\rfloor",
    "ceiling": r"\left\lceil {0}\right\rceil",
    "binomial": r"\binom{{{0}}}{{{1}}}",
    "real_root": r"\sqrt[{{{1}}}]{{{0}}}",
    "Subs": r"\left.{0}\right|_{{{1} = {2}}}",
    "Not": r"\lnot\left({0}\right)",
}


def show_latex(node: Node) -> str:
    args = node.args
    match node.kind:
        case "number":
            digits, _, exponent = node.value.partition("e")
            digits = digits.rstrip(".")
            return rf"{digits} \cdot 10^{{{int(exponent)}}}" if exponent else digits
        case "symbol" | "name":
            return name_latex(node.value)
        case "dots":
            return r"\cdots"
        case "apply":
            return rf"{name_latex(node.value)}\left({_listed(args)}\right)"
        case "constant":
            return _CONSTANTS.get(node.value, rf"\mathrm{{{node.value}}}")
        case "tuple":
            return rf"\left[{_listed(args)}\right]"
        case "index":
            return _subscripted(Node("symbol", node.value), args)
        case "chain":
            signs = [RELATION_LATEX[sign] for sign in node.value.split()]
            links = [f" {sign} {show_latex(side)}" for sign, side in zip(signs, args[1:], strict=True)]
            return show_latex(args[0]) + "".join(links)
        case "add":
            return " ".join([_term(term, place == 0) for place, term in enumerate(args)])
        case "neg":
            return "-" + _bracketed_if(args[0], args[0].kind == "add" or _is_signed(args[0]))
        case "mul":
            return _product(args)
        case "div":
            return rf"\frac{{{show_latex(args[0])}}}{{{show_latex(args[1])}}}"
        case "pow":
            return f"{_base(args[0])}^{{{show_latex(args[1])}}}"
    return _call(node)


def _term(node: Node, first: bool) -> str:
    sign, body = ("- ", node.args[0]) if node.kind == "neg" else ("" if first else "+ ", node)
    return sign + _bracketed_if(body, body.kind == "add" or (bool(sign) and _is_signed(body)))


def _is_signed(node: Node) -> bool:
    return node.kind == "neg" or (node.kind == "mul" and node.args[0].kind == "neg")


def _product(factors: tuple[Node, ...]) -> str:
    text = ""
    for place, factor in enumerate(factors):
        reaches_on = any(
            each.is_call(*_OPEN_ENDED) for each in (factor, *factor.args[: factor.kind == "neg"])
        )
        shown = _bracketed_if(
            factor,
            factor.kind in ("add", "mul")
            or factor.is_call(*_INFIXES)
            or (factor.kind == "neg" and place > 0)
            or (reaches_on and place < len(factors) - 1),
        )
        # Without a dot, 2 3 and 2 1/2 would look like other numbers.
        numeric = shown[0] in ".0123456789" or (shown.startswith(r"\frac") and text[-1:].isdigit())
        text += shown if place == 0 else (r" \cdot " if numeric else r" \, ") + shown
    return text


def _base(node: Node) -> str:
    text = show_latex(node)
    if node.kind in ("symbol", "name", "constant", "number", "index") and "^" not in text:
        return text
    return (
        text
        if node.is_call("Abs", "floor", "ceiling", "binomial", "norm", "Matrix")
        else rf"\left({text}\right)"
    )


def _subscripted(base: Node, indices: tuple[Node, ...]) -> str:
    text = _base(base)
    return (rf"\left({text}\right)" if "_" in text and text[-1] == "}" else text) + f"_{{{_listed(indices)}}}"


def _bracketed_if(node: Node, needed: bool) -> str:
    return rf"\left({show_latex(node)}\right)" if needed else show_latex(node)


def _listed(nodes: tuple[Node, ...]) -> str:
    return ", ".join([show_latex(node) for node in nodes])


def _call(node: Node) -> str:
    name, args = node.value, node.args
    if name in _OPEN_ENDED:
        return _operator(node)
    if name in _TEMPLATES:
        return _TEMPLATES[name].format(*[show_latex(arg) for arg in args])
    if name in ("factorial", "factorial2"):
        return _base(args[0]) + ("!" if name == "factorial" else "!!")
    if name in _JOINTS:
        return f" {_JOINTS[name]} ".join([_bracketed_if(arg, arg.is_call(*_JOINTS)) for arg in args])
    if special := _linear_algebra(name, args) or _form(name, args):
        return special
    if name == "Piecewise":
        rows = [rf"{show_latex(piece.args[0])} & {_case(piece.args[1])}" for piece in args]
        return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"
    if name == "log" and len(args) == 2:
        return rf"\log_{{{show_latex(args[1])}}}\left({show_latex(args[0])}\right)"
    head = _HEADS.get(name) or r"\operatorname{" + name.replace("_", r"\_") + "}"
    return rf"{head}\left({_listed(args)}\right)"


def _linear_algebra(name: str, args: tuple[Node, ...]) -> str:
    if name in _RAISED:
        return f"{_base(args[0])}^{{{_RAISED[name]}}}"
    if name in _INFIXES:
        return f" {_INFIXES[name]} ".join(map(_base, args))
    if name == "Entry":
        return _subscripted(args[0], args[1:])
    if name == "ones" and not args:
        return r"\mathbf{1}"
    if name == "eye":
        return rf"\mathbf{{I}}_{{{_listed(args)}}}" if args else r"\mathbf{I}"
    if name == "norm":
        orders = ["F" if each.kind == "string" else show_latex(each) for each in args[1:]]
        return rf"\left\|{show_latex(args[0])}\right\|" + "".join(f"_{{{order}}}" for order in orders)
    if name == "Matrix":
        rows = [" & ".join(map(show_latex, row.args)) for row in args[0].args]
        return r"\begin{pmatrix} " + r" \\ ".join(rows) + r" \end{pmatrix}"
    return ""


def _form(name: str, args: tuple[Node, ...]) -> str:
    if name == "Primed":
        primes = "'" * int(args[1].value)
        return rf"{_base(args[0])}{primes}\left({show_latex(args[2])}\right)"
    if name in ("Proportional", "SameUpToConstant"):
        left, right = map(show_latex, args[:2])
        claim = (
            rf"{left} \propto {right}" if name == "Proportional" else rf"{left} = {right} + \text{{const}}"
        )
        return rf"{claim} \quad \text{{in }} {_listed(args[2:])}"
    if name in ("E", "Var", "Cov") and len(args) > (count := 1 + (name == "Cov")):
        head = _HEADS.get(name, rf"\operatorname{{{name}}}")
        return rf"{head}\left({_listed(args[:count])} \mid {_listed(args[count:])}\right)"
    return ""


def _case(condition: Node) -> str:
    return r"\text{otherwise}" if condition == Node("constant", "True") else show_latex(condition)


def _operator(node: Node) -> str:
    body, *rest = node.args
    loose = body.kind == "add" or _is_signed(body)
    text = _bracketed_if(body, loose or node.value == "Derivative")
    if node.value == "Limit":
        variable, point, side = rest
        infinite = node.approaches_infinity()
        place = show_latex(point) if infinite or side.value == "+-" else f"{_base(point)}^{{{side.value}}}"
        return rf"\lim_{{{show_latex(variable)} \to {place}}} {text}"
    if node.value == "Antiderivative":
        return rf"\int {text} \, \mathrm{{d}}{show_latex(rest[0])}"
    for span in rest:
        name, *ends = [show_latex(each) for each in span.args]
        if node.value == "Derivative":
            order = "" if ends[0] == "1" else f"^{{{ends[0]}}}"
            name = _base(span.args[0]) if order else name
            text = rf"\frac{{\partial{order}}}{{\partial {name}{order}}} {text}"
        elif node.value == "Integral":
            text = rf"\int_{{{ends[0]}}}^{{{ends[1]}}} {text} \, \mathrm{{d}}{name}"
        elif node.value in _EXTREMA:
            low, high = ("<" if end.endswith(r"\infty") else r"\le" for end in ends)
            text = rf"{_EXTREMA[node.value]}_{{{ends[0]} {low} {name} {high} {ends[1]}}} {text}"
        else:
            sign = r"\sum" if node.value == "Sum" else r"\prod"
            text = rf"{sign}_{{{name} = {ends[0]}}}^{{{ends[1]}}} {text}"
    return text
