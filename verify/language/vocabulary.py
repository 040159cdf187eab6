"""The functions and constants that a formula may name."""

import math
import re
from collections.abc import Collection

import sympy as sp

from derivata.verify.language.shorthands import PARAMETERS, SHORTHANDS
from derivata.verify.language.special_functions import SPECIAL_ALIASES, SPECIAL_CLASSES
from derivata.verify.language.statement import BigO, Cov, Expectation, LittleO, Probability, Var


class gcd(sp.Function):
    """The greatest common divisor of integers. SymPy's own would treat gcd(n, 2) as polynomials, giving 1."""

    @classmethod
    def eval(cls, *args: sp.Expr) -> sp.Expr | None:
        return sp.Integer(math.gcd(*map(int, args))) if all(arg.is_Integer for arg in args) else None


class lcm(sp.Function):
    """The least common multiple of integers."""

    @classmethod
    def eval(cls, *args: sp.Expr) -> sp.Expr | None:
        return sp.Integer(math.lcm(*map(int, args))) if all(arg.is_Integer for arg in args) else None


class prime(sp.Function):
    """The nth prime. SymPy's own takes no symbol."""

    @classmethod
    def eval(cls, n: sp.Expr) -> sp.Expr | None:
        return sp.Integer(sp.prime(n)) if n.is_Integer and n > 0 else None


CONSTANTS: dict[str, sp.Expr] = {
    name: getattr(sp, name)
    for name in ("pi", "E", "I", "oo", "zoo", "EulerGamma", "Catalan", "GoldenRatio", "TribonacciConstant")
}
CONSTANT_ALIASES = {"inf": "oo", "infinity": "oo", "Infinity": "oo", "Pi": "pi", "true": "True"}
CONSTANT_ALIASES |= {"false": "False", "Exp1": "E", "ImaginaryUnit": "I", "ComplexInfinity": "zoo"}
TRUTHS = {"True": sp.true, "False": sp.false}

_NOT_VALUES = {"exp_polar", "polar_lift", "periodic_argument", "principal_branch", "transpose", "adjoint"}
_NOT_VALUES |= {"carmichael"}
CLASSES: dict[str, type] = {
    name: value
    for name in sp.functions.__all__
    if isinstance(value := getattr(sp.functions, name), sp.FunctionClass) and name not in _NOT_VALUES
}
CLASSES |= {"Mod": sp.Mod, "gcd": gcd, "lcm": lcm, "prime": prime, "O": BigO, "o": LittleO}
CLASSES |= SPECIAL_CLASSES
CLASSES |= {"E": Expectation, "P": Probability, "Var": Var, "Cov": Cov}
CLASSES |= {name: getattr(sp, name) for name in ("Integral", "Sum", "Product", "And", "Or", "Not")}

# Those that can jump as a real argument varies, apart from logarithms and roots that cross their cuts.
STEP_FUNCTIONS: tuple[type, ...] = (sp.sign, sp.Heaviside, sp.Piecewise, sp.KroneckerDelta, sp.arg, sp.atan2)
STEP_FUNCTIONS += (sp.floor, sp.ceiling, sp.frac, sp.Mod)

AVERAGES = ("E", "P", "Var", "Cov")
CONNECTIVES = ("And", "Or", "Not", "Implies", "Equivalent")
EXTREMA = ("Minimum", "Maximum", "ArgMin", "ArgMax")
# Operators that take a body and ranges (variable, low, high). Max and Min over an index resolve to the last.
RANGED = ("Integral", "Sum", "Product", *EXTREMA, "IndexedMax", "IndexedMin")
FORMS = {"Proportional": "proportional", "SameUpToConstant": "up to a constant", "Approx": "approx"}
LOEWNER = {"⪯": "<=", "≺": "<", "⪰": ">=", "≻": ">"}
RELATIONS = {"Eq": "==", "Ne": "!=", "Lt": "<", "Le": "<=", "Gt": ">", "Ge": ">="}

_MANY = range(1, 10_000)
# How many arguments each function takes. Those without a class are written in terms of others.
ARITY: dict[str, Collection[int]] = {
    name: sorted(map(int, nargs)) if isinstance(nargs := getattr(cls, "nargs", 0), sp.FiniteSet) else _MANY
    for name, cls in CLASSES.items()
}
ARITY |= dict.fromkeys(
    ("sqrt", "cbrt", "log2", "log10", "log1p", "expm1", "S", "Not", "Std", "divisor_count"), (1,)
)
ARITY |= dict.fromkeys(("Corr", "real_root", "pow", "jn", "yn", "hn1", "hn2", *RELATIONS), (2,))
ARITY |= dict.fromkeys(("besselj", "bessely", "besseli", "besselk", "hankel1", "hankel2"), (2,))
ARITY |= dict.fromkeys(("Integral", "Sum", "Product"), _MANY[1:])
ARITY |= dict.fromkeys(("Rational", "O", "P", "Heaviside"), (1, 2))
ARITY |= dict.fromkeys(("Add", "Mul", "Derivative"), _MANY)
ARITY |= {
    name: (len(set(re.findall(rf"\b[{PARAMETERS}]\b", formula))),) for name, formula in SHORTHANDS.items()
}
MATRIX_FUNCTIONS: dict[str, Collection[int]] = {
    **dict.fromkeys(("transpose", "adjoint", "inv", "det", "trace", "rank", "expm", "Matrix"), (1,)),
    **dict.fromkeys(("lambda_min", "lambda_max"), (1,)),
    **dict.fromkeys(("dot", "inner", "outer", "kron", "hadamard_product"), (2,)),
    **dict.fromkeys(("norm", "zeros"), (1, 2)),
    "ones": (0, 1, 2),
    "eye": (0, 1),
    "diag": _MANY,
    "Entry": (2, 3),
}
ARITY |= MATRIX_FUNCTIONS
ARITY |= dict.fromkeys(("grad", "hessian", "Implies", "Equivalent", "Approx", *EXTREMA), (2,))
ARITY |= {"E": _MANY, "Var": _MANY, "Cov": _MANY[1:], "Either": _MANY, "Primed": (3,)}
ARITY |= dict.fromkeys(("Proportional", "SameUpToConstant"), _MANY[2:])
ARITY |= {"root": (2, 3), "Limit": (3, 4), "Subs": (2, 3), "lerchphi": (3,), "hyper": (3,), "meijerg": (3, 5)}

ALIASES = {
    alias: name
    for name, aliases in {
        "log": "ln Log",
        "Abs": "abs",
        "Max": "max",
        "Min": "min",
        "sign": "sgn",
        "arg": "Arg",
        "ceiling": "ceil",
        "re": "Re",
        "im": "Im",
        "conjugate": "conj",
        "gamma": "Gamma",
        "beta": "Beta",
        "gammaln": "lgamma",
        "binomial": "comb binom",
        "LambertW": "lambertw",
        "RisingFactorial": "rf poch",
        "FallingFactorial": "ff",
        "Mod": "mod",
        "gcd": "igcd",
        "lcm": "ilcm",
        "pow": "Pow",
        "partition": "npartitions",
        "S": "Integer Float sympify UnevaluatedExpr",
        "elliptic_k": "ellipk",
        "elliptic_e": "ellipe",
        "dirichlet_eta": "altzeta",
        "atan2": "arctan2",
        "Integral": "integrate integral",
        "Sum": "summation sum",
        "Product": "product prod",
        "Limit": "limit lim",
        "Derivative": "diff derivative",
        "O": "Order",
        "E": "Expectation",
        "P": "Probability Pr",
        "Var": "Variance variance var",
        "Cov": "Covariance covariance cov",
        "Std": "std",
        "Corr": "corr correlation",
        "expit": "sigmoid",
        "adjugate": "adj",
        "transpose": "Transpose",
        "adjoint": "Adjoint Dagger",
        "inv": "Inverse inverse",
        "det": "Determinant",
        "trace": "Trace tr Tr",
        "eye": "Identity",
        "zeros": "ZeroMatrix",
        "ones": "OneMatrix",
        "kron": "kronecker_product KroneckerProduct",
        "hadamard_product": "HadamardProduct hadamard matrix_multiply_elementwise",
        "Matrix": "BlockMatrix",
        "Entry": "entry",
        "lambda_min": "eigmin",
        "lambda_max": "eigmax",
        "grad": "gradient jacobian",
        "Minimum": "Infimum",
        "Maximum": "Supremum",
        "ArgMin": "argmin",
        "ArgMax": "argmax",
    }.items()
    for alias in aliases.split()
}
ALIASES |= SPECIAL_ALIASES
for _name in ("sin", "cos", "tan", "cot", "sec", "csc"):
    ALIASES |= {f"arc{_name}": f"a{_name}", f"arc{_name}h": f"a{_name}h", f"ar{_name}h": f"a{_name}h"}


def function_named(name: str) -> str | None:
    """SymPy's spelling of a function, if `name` is one."""
    name = ALIASES.get(name, name)
    return name if name in ARITY else None
