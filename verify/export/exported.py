"""A checked formula as an object that can be called, printed and compiled."""

import inspect
import textwrap
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any

import mpmath
import numpy as np
import sympy as sp

from derivata.derivations.formula import Formula
from derivata.verify.export import c_code, python_code, runtime

AS_PRINTED = "This is the paper's own form, evaluated as it is printed, with any error that it has."
_USAGE = (
    "Arguments broadcast, and one outside its domain raises ValueError. See also .expr and .latex; .mp, in "
    "high precision; and .printed, the paper's own form."
)
_HELP_WIDTH = 76


class _Signature:
    """An instance's signature. A property would be taken for the class's too, which breaks tab completion."""

    def __get__(self, formula: Any, owner: type) -> Any:
        return None if formula is None else inspect.signature(formula._function)


class ExportedFormula:
    """A formula as a function of NumPy arrays.

    Attributes: `expr` and `latex`; `source`, the paper and equation; `mp`, in high precision; `jit`, for
    use inside numba; and `printed`, the paper's own form, with all of these too.
    """

    __signature__ = _Signature()

    def __init__(
        self,
        name: str,
        summary: str,
        source: str,
        formula: Formula,
        arguments: Mapping[str, str],
        defaults: Mapping[str, int] | None = None,
        printed: Formula | None = None,
        caveat: str = "",
    ) -> None:
        """`arguments` maps each argument's name to the name of its symbol in `formula`."""
        symbols = {symbol.name: symbol for symbol in formula.domains}
        self.name = self.__name__ = name
        self.doc = f"{summary} From {source}."
        self.source = source
        self.formula = formula
        self.expr = formula.expr
        self.arguments = {argument: symbols[symbol] for argument, symbol in arguments.items()}
        self.defaults = defaults or {}
        self.caveat = caveat
        self.printed = self
        if printed is not None:
            self.printed = type(self)(
                name, summary, f"{source}, as printed", printed, arguments, defaults, caveat=AS_PRINTED
            )
        self.__doc__ = self._help()

    def __getstate__(self) -> dict[str, Any]:
        """Generated functions do not pickle, and are made again when they are needed."""
        return {name: value for name, value in vars(self).items() if name not in ("_function", "jit")}

    def _help(self) -> str:
        domains = "\n".join(["Domain:", *(f"    {line}" for line in self._domain_lines())])
        caveat = textwrap.fill(f"Caveat: {self.caveat}", _HELP_WIDTH) if self.caveat else ""
        return "\n\n".join(filter(None, [self.doc, domains, caveat, textwrap.fill(_USAGE, _HELP_WIDTH)]))

    def _domain_lines(self) -> list[str]:
        return [
            f"{name}: {self.formula.domains[symbol]}"
            + f", by default {self.defaults.get(name)}" * (name in self.defaults)
            for name, symbol in self.arguments.items()
        ]

    def __repr__(self) -> str:
        return f"<formula {self.name}{self.__signature__}: {self.source}>"

    def __call__(self, *positional: Any, **named: Any) -> Any:
        return self._function(*positional, **named)

    @property
    def latex(self) -> str:
        return self.formula.latex()

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex}$"

    def python_source(self) -> str:
        """The definition that is run here, by numba and in an exported module."""
        return python_code.definition(self.name, self.doc, self.formula, self.arguments, self.defaults)

    def c_source(self) -> str:
        """The definition in C99."""
        return c_code.definition(self.name, self.doc, self.formula, self.arguments)

    @cached_property
    def _function(self) -> Callable[..., Any]:
        return python_code.define(self.python_source(), self.name, vars(runtime))

    @cached_property
    def jit(self) -> Callable[..., Any]:
        """The formula for scalar arguments, callable inside numba."""
        from derivata.verify.export.jit import jitted  # numba is slow to import.

        return jitted(self.python_source(), self.name)

    def mp(self, *positional: Any, digits: int = 50, **named: Any) -> Any:
        """The value at scalar arguments, to `digits` digits. A string such as "0.9" is read exactly."""
        given = self.__signature__.bind(*positional, **named)
        given.apply_defaults()
        point = {}
        for name, symbol in self.arguments.items():
            point[symbol] = exact(name, given.arguments[name])
            if point[symbol] not in self.formula.domains[symbol]:
                raise ValueError(f"{name} must be in {self.formula.domains[symbol]}, not {point[symbol]}")
        value = in_digits(self.expr.xreplace(point), digits)
        return tuple(value) if isinstance(value, mpmath.matrix) and value.cols == 1 else value


def exact(name: str, value: Any) -> sp.Rational:
    """The rational number that a float, an mpf, a Fraction or a string stands for."""
    try:
        if isinstance(value, mpmath.mpf) and mpmath.isfinite(value):
            return sp.Rational(*mpmath.libmp.to_rational(value._mpf_))
        return sp.Rational(Fraction(value.item() if isinstance(value, np.generic) else value))
    except (TypeError, ValueError, OverflowError, ZeroDivisionError):
        raise ValueError(f"{name} must be a finite real number, not {value!r}") from None


def in_digits(value: sp.Basic, digits: int) -> Any:
    """An exact SymPy number or matrix as an mpmath one."""
    if not isinstance(digits, int) or digits < 1:
        raise ValueError(f"digits must be a positive integer, not {digits!r}")
    # Guard digits enough for the cancellation that the smallest double can cause.
    number = sp.sympify(value).evalf(digits + 5, maxn=digits + 2000)
    with mpmath.workdps(digits):
        if isinstance(number, sp.MatrixBase):
            return mpmath.matrix([[mpmath.mpf(entry) for entry in row] for row in number.tolist()])
        return mpmath.mpf(number)
