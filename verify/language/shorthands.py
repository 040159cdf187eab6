"""Functions and operators that are read as formulas in others, and shown that way."""

from collections.abc import Mapping
from dataclasses import replace

from derivata.verify.language.tree import Node, call, number, operation

# A formula in the plain notation, in which a, b, c and d are the arguments and j is a bound index.
SHORTHANDS = {
    "Id": "a",
    "E1": "expint(1, a)",
    "Eijk": "LeviCivita(a, b, c)",
    "Ynm_c": "conjugate(Ynm(a, b, c, d))",
    "jacobi_normalized": "jacobi(a, b, c, d)/sqrt(2**(b + c + 1)*gamma(a + b + 1)*gamma(a + c + 1)"
    "/((2*a + b + c + 1)*factorial(a)*gamma(a + b + c + 1)))",
    "stirling": "Sum((-1)**(b - j)*binomial(b, j)*j**a, (j, 0, b))/factorial(b)",
    "primorial": "Product(prime(j), (j, 1, a))",
    "hyp0f1": "hyper([], [a], b)",
    "hyp1f1": "hyper([a], [b], c)",
    "hyp2f1": "hyper([a, b], [c], d)",
    "hypot": "sqrt(a**2 + b**2)",
    "exp2": "2**a",
    "expit": "1/(1 + exp(-a))",
    "logit": "log(a/(1 - a))",
    "logaddexp": "log(exp(a) + exp(b))",
    "cosm1": "cos(a) - 1",
    "powm1": "a**b - 1",
    "sinpi": "sin(pi*a)",
    "cospi": "cos(pi*a)",
    "rgamma": "1/gamma(a)",
    "erfcx": "exp(a**2)*erfc(a)",
    "ndtr": "erfc(-a/sqrt(2))/2",
    "ndtri": "-sqrt(2)*erfcinv(2*a)",
    "softplus": "log(1 + exp(a))",
    "relu": "Max(a, 0)",
    "adjugate": "det(a)*inv(a)",
    "commutator": "a*b - b*a",
    "cross": "Matrix([Entry(a, 2)*Entry(b, 3) - Entry(a, 3)*Entry(b, 2), Entry(a, 3)*Entry(b, 1)"
    " - Entry(a, 1)*Entry(b, 3), Entry(a, 1)*Entry(b, 2) - Entry(a, 2)*Entry(b, 1)])",
}
PARAMETERS = "abcd"


def filled(formula: Node, args: tuple[Node, ...], at: int) -> Node:
    """A shorthand's resolved formula with the arguments in place, and an index that none of them holds."""
    taken = {node.value for arg in args for node in arg.walk()}
    index = next(name for place in range(len(taken) + 1) if (name := f"j{place or ''}") not in taken)
    return _substituted(
        formula, {**dict(zip(PARAMETERS, args, strict=False)), "j": Node("symbol", index)}, at
    )


def _substituted(node: Node, values: Mapping[str, Node], at: int) -> Node:
    if node.kind == "symbol":
        return values[node.value]
    return replace(node, args=tuple([_substituted(arg, values, at) for arg in node.args]), at=at)


def indicator(event: Node, size: Node) -> Node:
    """`size` where the event holds, and otherwise 0."""
    otherwise = operation("tuple", number(0), Node("constant", "True"))
    return call("Piecewise", operation("tuple", size, event), otherwise, at=event.at)


def conditional(name: str, subject: Node, given: Node, at: int) -> Node:
    """E, P or Var given an event, as a quotient."""
    if name == "Var":
        square = conditional("E", operation("pow", subject, number(2)), given, at)
        mean = conditional("E", subject, given, at)
        return operation("add", square, operation("neg", operation("pow", mean, number(2))))
    joint = call("And", subject, given, at=at) if name == "P" else indicator(given, subject)
    return operation("div", call(name, joint, at=at), call("P", given, at=at))
