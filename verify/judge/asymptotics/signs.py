"""Signs of coefficients at one point of the parameters, with a record of those that were relied on."""

import math
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import sympy as sp
from flint import arb, ctx

from derivata.verify.judge.enclose import Enclosure, NoValue, Undefined, Unsupported
from derivata.verify.judge.evaluation import evaluate
from derivata.verify.judge.exact_zero import vanishes
from derivata.verify.judge.prove.rebuilding import is_modest
from derivata.verify.judge.search.points import Point
from derivata.verify.judge.work import SECOND, guarded, spend

Relation: TypeAlias = Literal["<", "==", ">", "!="]

_RELATIONS: dict[int, Relation] = {-1: "<", 0: "==", 1: ">"}
_SIGNS = {relation: sign for sign, relation in _RELATIONS.items()}
_REAL_ON_REALS: tuple[type, ...] = (sp.exp, sp.sin, sp.cos, sp.tan, sp.sinh, sp.cosh, sp.tanh)
_REAL_ON_REALS += (sp.atan, sp.atan2, sp.asinh)
_REAL_ON_REALS += (sp.gamma, sp.factorial, sp.polygamma, sp.erf, sp.erfc, sp.binomial, sp.rf, sp.airyai)
_REAL_IF_POSITIVE = (
    sp.log,
    sp.loggamma,
    sp.LambertW,
    sp.besselj,
    sp.bessely,
    sp.besseli,
    sp.besselk,
    sp.zeta,
)
_OPERATORS = (sp.Sum, sp.Product, sp.Integral)


class TooShort(Unsupported):
    """The terms that were kept do not settle a question. More of them may."""


class DependsOnParameters(Exception):
    """A sign is not the same all over the domain, as far as is known."""


class Unknown(sp.Dummy):
    """A factor of which nothing is known but that it stays between two positive constants."""


def unknown() -> Unknown:
    return Unknown("theta", positive=True)


def symbolic(function: Callable[..., Any], *args: Any) -> Any:
    """A step in SymPy that an expansion cannot do without."""
    found = guarded(SECOND // 2, function, *args)
    if found is None:
        raise Unsupported("a coefficient of the expansion is too hard to work out")
    return found


class Signs:
    """`conditions` say where else the same answers hold. They are exact as long as `certain` is true."""

    def __init__(self, point: Point) -> None:
        self.point = point
        self.conditions: dict[sp.Expr, Relation] = {}
        self.guessed = False  # A coefficient was taken for zero on its digits alone.
        self._estimated = False
        self._known: dict[sp.Expr, int] = {}

    @property
    def certain(self) -> bool:
        return not (self.guessed or self._estimated)

    def forget_guesses(self) -> None:
        self.guessed = False
        self._known.clear()

    def known_sign(self, real: sp.Expr) -> int:
        """A sign that costs no new condition."""
        if real.is_Rational:
            return (real.p > 0) - (real.p < 0)
        if real not in self._known:
            spend(50)
            if real.is_positive or real.is_negative:
                self._known[real] = 1 if real.is_positive else -1
            elif real.free_symbols:
                raise DependsOnParameters
            else:
                self._known[real] = _SIGNS[self._relation(real, ordered=True)]
        return self._known[real]

    def sign(self, real: sp.Expr) -> int:
        try:
            return self.known_sign(real)
        except DependsOnParameters:
            flip, core = self._core(real)
        found = _SIGNS[self._relation(real, ordered=True)] if core is real else flip * self.sign(core)
        self._known[real] = found
        return found

    def is_zero(self, value: sp.Expr) -> bool:
        if value.is_Rational:
            return value is sp.S.Zero
        if value in self._known:
            return not self._known[value]
        if value.is_Mul:
            return any(map(self.is_zero, value.args))
        if value.is_Pow and value.exp.is_Rational:
            return value.exp > 0 and self.is_zero(value.base)
        if isinstance(value, sp.exp | sp.gamma | sp.factorial) or value.is_zero is False:
            return False
        core = self._core(value)[1]
        return self.is_zero(core) if core is not value else self._relation(value, ordered=False) == "=="

    def agrees(self, conditions: dict[sp.Expr, Relation]) -> bool:
        """Whether conditions that were recorded at another point certainly hold at this one."""
        try:
            same = all(self._at_point(each, own != "!=") == own for each, own in conditions.items())
        except NoValue:
            return False
        return same and self.certain

    def _core(self, value: sp.Expr) -> tuple[int, sp.Expr]:
        """A simpler expression with the same zeros, and the sign that it is to be multiplied by."""
        if value.is_Mul:
            sure = [factor for factor in value.args if factor.is_positive or factor.is_negative]
            if sure:
                flip = math.prod(1 if factor.is_positive else -1 for factor in sure)
                return flip, sp.Mul(*(factor for factor in value.args if factor not in sure))
        terms = [term.as_coeff_Mul() for term in sp.Add.make_args(value)]
        if all(isinstance(rest, sp.log) and self.is_real(rest) for _, rest in terms):
            unit = math.lcm(*(weight.q for weight, _ in terms))
            if all(abs(weight * unit) <= 8 for weight, _ in terms):
                powers = [(rest.args[0], weight * unit) for weight, rest in terms]
                above, below = (sp.Mul(*(x ** abs(n) for x, n in powers if n * way > 0)) for way in (1, -1))
                return 1, above - below
        if value.is_Add and value.could_extract_minus_sign():
            return -1, -value
        return 1, value

    def _relation(self, value: sp.Expr, ordered: bool) -> Relation:
        if value.has(Unknown):
            raise TooShort("the function is known only up to a bounded factor")
        if not value.free_symbols <= self.point.keys():
            if _is_identically_zero(value):
                return "=="
            raise Unsupported("a limit depends on the sign of a bound variable")
        found = self._at_point(value, ordered)
        if value.free_symbols and not (found == "==" and _is_identically_zero(value)):
            self.conditions[value] = found
        return found

    def _at_point(self, value: sp.Expr, ordered: bool) -> Relation:
        for bits in (80,) if value.has(*_OPERATORS) else (80, 400, 4000):
            found = self.value(value, bits)
            part = found.ball.real if ordered else found.ball
            if part.is_finite() and (part.is_zero() or not part.contains(0)):
                self._estimated |= not found.rigorous
                return "==" if part.is_zero() else "!=" if not ordered else ">" if part > 0 else "<"
            if bits == 400 and part.is_finite() and self._vanishes(value):
                return "=="
        if not part.is_finite() or part.rad() > 2.0**-30 or self._saturates(value):
            raise Unsupported("the sign of a coefficient of the expansion is unknown")
        # Digits cannot tell it from zero and algebra does not show that it is, so the result is an estimate.
        self.guessed = True
        return "=="

    def _saturates(self, value: sp.Expr) -> bool:
        """Whether a part is so close to an integer, as erf(100) is, that digits say nothing of the whole."""
        parts = () if value.has(*_OPERATORS) else value.atoms(sp.Function, sp.Pow)
        balls = (self.value(part, 400).ball.real for part in parts)
        with ctx.workprec(400):
            return any(not x.is_exact() and (x + arb(0, 2.0**-300)).contains_integer() for x in balls)

    def _vanishes(self, value: sp.Expr) -> bool:
        return _is_identically_zero(value) or vanishes(value, self.point)

    def value(self, constant: sp.Expr, bits: int = 80) -> Enclosure:
        spend(100 + bits)
        return evaluate(constant, self.point, bits)

    def require_value(self, constant: sp.Expr) -> None:
        """Raise `Undefined` for a constant of the function that certainly has no value at this point."""
        if constant.has(sp.nan, sp.zoo):
            raise Undefined("there is a division by zero")
        if constant.has(sp.oo, -sp.oo) and not constant.has(*_OPERATORS):
            raise Unsupported("the function holds an infinity")
        if constant.args and constant.free_symbols <= self.point.keys() and not constant.has(*_OPERATORS):
            self.value(constant)

    def is_real(self, value: sp.Expr) -> bool:
        """False means only that it was not shown."""
        if value.is_real or value is sp.I:
            return value is not sp.I
        if value.is_Add or value.is_Mul or isinstance(value, _REAL_ON_REALS):
            return all(map(self.is_real, value.args))
        if value.is_Pow or isinstance(value, _REAL_IF_POSITIVE):
            if not all(map(self.is_real, value.args)):
                return False
            if value.is_Pow:
                return bool(value.exp.is_integer) or self.sign(value.base) > 0
            return not (isinstance(value, sp.LambertW) and value.args[1:]) and self.sign(value.args[-1]) > 0
        if isinstance(value, _OPERATORS) and value.function.is_real:
            return True
        try:
            return not value.free_symbols and self.value(value).ball.imag.is_zero()
        except Unsupported:
            return False

    def parts(self, value: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
        """The real and the imaginary part."""
        if self.is_real(value):
            return value, sp.S.Zero
        re = im = sp.S.Zero
        for term in sp.Add.make_args(symbolic(sp.expand_mul, value)):
            if self.is_real(term):
                re += term
            elif self.is_real(turned := -sp.I * term):
                im += turned
            else:
                re, im = re + symbolic(sp.re, term), im + symbolic(sp.im, term)
        return re, im

    def logarithm(self, positive: sp.Expr) -> sp.Expr:
        """The logarithm of a positive number, taken apart so that equal logarithms look alike."""
        if positive.is_Rational and max(positive.p, positive.q) < 10**9:
            return sp.Add(*(count * sp.log(prime) for prime, count in sp.factorrat(positive).items()))
        if positive.is_Mul and all(factor.is_positive for factor in positive.args):
            return sp.Add(*map(self.logarithm, positive.args))
        if isinstance(positive, sp.exp) and self.is_real(positive.exp):
            return positive.exp
        if positive.is_Pow and positive.base.is_positive and self.is_real(positive.exp):
            return symbolic(sp.expand_mul, positive.exp * self.logarithm(positive.base))
        return symbolic(sp.log, positive)


def _is_identically_zero(value: sp.Expr) -> bool:
    def reduces() -> bool:
        plain = sp.expand(sp.expand_func(value), trig=True)
        return plain == 0 or sp.expand(sp.powsimp(sp.expand(plain.as_numer_denom()[0]))) == 0

    return is_modest(value) and not value.has(*_OPERATORS) and bool(guarded(SECOND // 3, reduces))
