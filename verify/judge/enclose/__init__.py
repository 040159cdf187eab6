"""SymPy expression trees evaluated in ball arithmetic, with every error bounded.

    value = enclose(expr, {x: sp.Rational(1, 3)}, bits=256)
    value.ball      # a flint.acb; not finite if this precision was too low to say anything
    value.exact     # a flint.fmpq where the value is known to be rational, otherwise None

`enclose` raises `Undefined` at a pole, `Divergent` for a sum or integral without a finite value, and
`Unsupported` where it knows no bound. All three are kinds of `NoValue`.
For many evaluations, `compile_tree(expr)` is a function of `{symbol: fmpq or acb}` at flint's precision.
"""

from derivata.verify.judge.enclose.enclosure import Enclosure, enclose
from derivata.verify.judge.enclose.tree import compile_tree
from derivata.verify.judge.enclose.values import Divergent, NoValue, Undefined, Unsupported, Value, show

__all__ = [
    "Divergent",
    "Enclosure",
    "NoValue",
    "Undefined",
    "Unsupported",
    "Value",
    "compile_tree",
    "enclose",
    "show",
]
