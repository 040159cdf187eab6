"""The laws that a random variable may have. Each family is one entry of `FAMILIES`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import sympy as sp

from derivata.derivations.domain import NONNEGATIVE, POSITIVE, REAL, Domain, integers, interval
from derivata.verify.language.sorts import Shape

UNSPECIFIED = ("any", "joint")


@dataclass(frozen=True)
class Law:
    """A family of `FAMILIES` with its parameters, or one of `UNSPECIFIED`.

    Parameters may hold the statement's symbols and other random variables. Those of `Discrete` are
    pairs of a value and its probability.
    """

    name: str
    parameters: tuple[sp.Expr, ...] = ()
    iid: bool = False  # The variable is a sequence of independent copies.
    domain: Domain = REAL  # Of an unspecified law: where its values, or their entries, lie.
    size: sp.Expr | None = None  # Of an unspecified law of vectors: their length.
    group: tuple[str, ...] = ()  # The names of the variables that are drawn together, this one among them.


@dataclass(frozen=True)
class Family:
    """The functions take the parameters last. `density` is the mass function of a law on the integers.

    A family with a `standard` form is a function of one variable of a simpler law: it gives that
    function's value at u, and the law of u. `generating` is E z^X.
    """

    parameters: dict[str, Domain | None]  # None for a vector, a matrix or a pair.
    kind: Literal["continuous", "integer", "finite", "vector"] = "continuous"
    support: Callable[..., tuple[sp.Expr | int, sp.Expr | int]] = lambda *_: (-sp.oo, sp.oo)
    density: Callable[..., sp.Expr] | None = None
    standard: Callable[..., tuple[sp.Expr, Law]] | None = None
    generating: Callable[..., sp.Expr] | None = None
    requires: Callable[..., sp.Basic] = lambda *_: sp.true  # Besides each parameter's own domain.
    repeated: bool = False  # It takes any number of parameters like the first.


def _law(name: str, *parameters: sp.Expr | int) -> Law:
    return Law(name, tuple(map(sp.S, parameters)))


def _half_line(*_: sp.Expr) -> tuple[int, sp.Expr]:
    return 0, sp.oo


def _normal(x: sp.Expr, mean: sp.Expr, sd: sp.Expr) -> sp.Expr:
    return sp.exp(-((x - mean) ** 2) / (2 * sd**2)) / (sd * sp.sqrt(2 * sp.pi))


def _gamma(x: sp.Expr, shape: sp.Expr, scale: sp.Expr) -> sp.Expr:
    return x ** (shape - 1) * sp.exp(-x / scale) / (sp.gamma(shape) * scale**shape)


def _student(x: sp.Expr, df: sp.Expr) -> sp.Expr:
    constant = sp.gamma((df + 1) / 2) / (sp.sqrt(sp.pi * df) * sp.gamma(df / 2))
    return constant * (1 + x**2 / df) ** (-(df + 1) / 2)


_PROBABILITY = interval(0, 1, "[]")
_NORMAL, _EXPONENTIAL = _law("Normal", 0, 1), _law("Gamma", 1, 1)

FAMILIES: dict[str, Family] = {
    "Normal": Family(
        {"mean": REAL, "sd": POSITIVE}, density=_normal, standard=lambda u, m, s: (m + s * u, _NORMAL)
    ),
    "Uniform": Family(
        {"low": REAL, "high": REAL},
        support=lambda a, b: (a, b),
        density=lambda x, a, b: 1 / (b - a),
        requires=lambda a, b: sp.Lt(a, b, evaluate=False),
    ),
    "Beta": Family(
        {"a": POSITIVE, "b": POSITIVE},
        support=lambda a, b: (0, 1),
        density=lambda x, a, b: (
            x ** (a - 1) * (1 - x) ** (b - 1) * sp.gamma(a + b) / sp.gamma(a) / sp.gamma(b)
        ),
    ),
    "Gamma": Family(
        {"shape": POSITIVE, "scale": POSITIVE},
        support=_half_line,
        density=_gamma,
        standard=lambda u, shape, scale: (scale * u, _law("Gamma", shape, 1)),
    ),
    "Exponential": Family(
        {"rate": POSITIVE},
        support=_half_line,
        density=lambda x, rate: rate * sp.exp(-rate * x),
        standard=lambda u, rate: (u / rate, _EXPONENTIAL),
    ),
    "Gumbel": Family(
        {"location": REAL, "scale": POSITIVE},
        density=lambda x, a, b: sp.exp((a - x) / b - sp.exp((a - x) / b)) / b,
        standard=lambda u, a, b: (a - b * sp.log(u), _EXPONENTIAL),
    ),
    "LogNormal": Family(
        {"mu": REAL, "sigma": POSITIVE},
        support=_half_line,
        density=lambda x, mu, sigma: _normal(sp.log(x), mu, sigma) / x,
        standard=lambda u, mu, sigma: (sp.exp(mu + sigma * u), _NORMAL),
    ),
    "Laplace": Family(
        {"location": REAL, "scale": POSITIVE},
        density=lambda x, a, b: sp.exp(-sp.Abs(x - a) / b) / (2 * b),
        standard=lambda u, a, b: (a + b * u, _law("Laplace", 0, 1)),
    ),
    "StudentT": Family({"df": POSITIVE}, density=_student),
    "ChiSquared": Family(
        {"df": POSITIVE},
        support=_half_line,
        density=lambda x, df: _gamma(x, df / 2, sp.Integer(2)),
        standard=lambda u, df: (2 * u, _law("Gamma", df / 2, 1)),
    ),
    "Cauchy": Family(
        {"location": REAL, "scale": POSITIVE},
        density=lambda x, a, b: b / (sp.pi * (b**2 + (x - a) ** 2)),
        standard=lambda u, a, b: (a + b * u, _law("StudentT", 1)),
    ),
    "Pareto": Family(
        {"minimum": POSITIVE, "shape": POSITIVE},
        support=lambda minimum, shape: (minimum, sp.oo),
        density=lambda x, minimum, shape: shape * minimum**shape * x ** (-shape - 1),
        standard=lambda u, minimum, shape: (minimum * u, _law("Pareto", 1, shape)),
    ),
    "InverseGamma": Family(
        {"shape": POSITIVE, "scale": POSITIVE},
        support=_half_line,
        density=lambda x, shape, scale: (
            scale**shape * x ** (-shape - 1) * sp.exp(-scale / x) / sp.gamma(shape)
        ),
        standard=lambda u, shape, scale: (scale / u, _law("Gamma", shape, 1)),
    ),
    "Bernoulli": Family(
        {"p": _PROBABILITY},
        "integer",
        support=lambda p: (0, 1),
        density=lambda k, p: k * p + (1 - k) * (1 - p),
        generating=lambda z, p: 1 - p + p * z,
    ),
    "Binomial": Family(
        {"n": integers(0), "p": _PROBABILITY},
        "integer",
        support=lambda n, p: (0, n),
        density=lambda k, n, p: sp.binomial(n, k) * p**k * (1 - p) ** (n - k),
        generating=lambda z, n, p: (1 - p + p * z) ** n,
    ),
    "Poisson": Family(
        {"rate": NONNEGATIVE},
        "integer",
        support=_half_line,
        density=lambda k, rate: sp.exp(-rate) * rate**k / sp.factorial(k),
        generating=lambda z, rate: sp.exp(rate * (z - 1)),
    ),
    "Geometric": Family(
        {"p": interval(0, 1, "(]")},
        "integer",
        support=lambda p: (1, sp.oo),
        density=lambda k, p: p * (1 - p) ** (k - 1),
    ),
    "DiscreteUniform": Family(
        {"low": integers(), "high": integers()},
        "integer",
        support=lambda a, b: (a, b),
        density=lambda k, a, b: 1 / (b - a + 1),
        requires=lambda a, b: sp.Le(a, b, evaluate=False),
    ),
    "Discrete": Family({"(value, probability)": None}, "finite", repeated=True),
    "Dirichlet": Family({"a": POSITIVE}, "vector", repeated=True),
    "MultivariateNormal": Family({"mean": None, "covariance": None}, "vector"),
}


def within(value: sp.Expr, domain: Domain) -> list[sp.Basic]:
    """The inequalities that keep a value between a domain's ends."""
    ends = [(domain.low, value, domain.low_open), (value, domain.high, domain.high_open)]
    return [
        (sp.Lt if is_open else sp.Le)(low, high, evaluate=False)
        for low, high, is_open in ends
        if low is not -sp.oo and high is not sp.oo
    ]


def parameter_domains(name: str, count: int) -> list[Domain | None]:
    family = FAMILIES[name]
    return [*family.parameters.values()] * (count if family.repeated else 1)


def requirements(law: Law) -> list[sp.Basic]:
    """What its scalar parameters must satisfy for a law to exist."""
    if law.name in UNSPECIFIED:
        return []
    if law.name == "Discrete":
        weights = [weight for _, weight in law.parameters]
        total = sp.Eq(sp.expand_mul(sp.Add(*weights)), 1, evaluate=False)
        return [*(sp.Ge(weight, 0, evaluate=False) for weight in weights), total]
    found = []
    for value, domain in zip(law.parameters, parameter_domains(law.name, len(law.parameters)), strict=True):
        if domain is not None:
            found += within(value, domain)
            if domain.kind == "integer" and not value.is_integer:
                found.append(sp.Eq(sp.floor(value), value, evaluate=False))
    relation = FAMILIES[law.name].requires(*law.parameters)
    return found if relation is sp.true else [*found, relation]


def shape_of(law: Law, shape: Callable[[sp.Expr], Shape]) -> Shape:
    """The shape of a variable, or of a term of a sequence, given the `shape` of a parameter."""
    if law.name == "Discrete":
        return shape(law.parameters[0][0])
    if law.name == "MultivariateNormal":
        return (square[0], sp.S.One) if (square := shape(law.parameters[1])) else None
    return None if law.size is None else (law.size, sp.S.One)


def components(
    key: sp.Basic, law: Law, rows: int, parameters: Sequence[sp.Basic]
) -> tuple[list[sp.Expr], dict[sp.Basic, Law]]:
    """The entries of a random column of a fixed length, in terms of scalar variables, and their laws.

    `parameters` are the law's, with matrices written out. For a sequence the entries are those of one term.
    """
    names = [f"{key}[{row}]" for row in range(1, rows + 1)]
    entries: list[sp.Expr] = [sp.Symbol(name) for name in names]
    together = law.group or (str(key),)
    if law.name == "MultivariateNormal":
        mean, covariance = (
            sp.Matrix(rows, size, _flat(each)) for each, size in zip(parameters, (1, rows), strict=True)
        )
        entries = list(mean + _cholesky(covariance) * sp.Matrix(entries))
        laws = [replace(_NORMAL, iid=law.iid)] * rows
    elif law.name == "Discrete":
        columns = [
            [sp.Tuple(_flat(value)[row], weight) for value, weight in parameters] for row in range(rows)
        ]
        laws = [Law("Discrete", tuple(pairs), law.iid, group=together) for pairs in columns]
    else:
        laws = [Law("joint", (), law.iid, law.domain, group=together)] * rows
    keys = map(sp.IndexedBase if law.iid else sp.Symbol, names)
    return entries, dict(zip(keys, laws, strict=True))


def _flat(value: sp.Basic) -> list[sp.Expr]:
    return list(value) if isinstance(value, sp.MatrixBase) else [value]


def _cholesky(covariance: sp.Matrix) -> sp.Matrix:
    """The lower triangle L for which L L^T is the covariance, singular or not. NaN if there is none."""
    factor, rest = sp.zeros(covariance.rows), covariance
    for k in range(covariance.rows):
        if rest[k, k] != 0:
            factor[:, k] = rest[:, k] / sp.sqrt(rest[k, k])
            rest = (rest - rest[:, k] * rest[k, :] / rest[k, k]).applyfunc(sp.cancel)
    if rest.is_zero_matrix and not factor.has(sp.I) and covariance == covariance.T:
        return factor
    return sp.ones(covariance.rows) * sp.nan
