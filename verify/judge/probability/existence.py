"""When a mean exists, when it certainly does not, and what stands for it then."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import sympy as sp

from derivata.verify.judge.probability.model import Guards, Model, Sign, Variable
from derivata.verify.judge.probability.placeholders import UnknownMean
from derivata.verify.judge.probability.terms import BINDERS, is_real, piecewise

_BOUNDED = (
    sp.sin,
    sp.cos,
    sp.sinc,
    sp.tanh,
    sp.sech,
    sp.erf,
    sp.erfc,
    sp.atan,
    sp.atan2,
    sp.sign,
    sp.Heaviside,
    sp.frac,
    sp.KroneckerDelta,
)
_AT_MOST_LINEAR = (sp.Add, sp.Abs, sp.Max, sp.Min, sp.floor, sp.ceiling, sp.asinh)
_LIGHT_TAILED = (
    "Normal",
    "Uniform",
    "Beta",
    "Bernoulli",
    "Binomial",
    "Poisson",
    "DiscreteUniform",
    "Discrete",
)


@dataclass(frozen=True)
class Need:
    """Where the guards hold, one kernel's sum or integral converges if `condition` is positive."""

    condition: sp.Expr
    guards: Guards
    source: tuple[object, object, object]  # The term, its piece, and the kernel's family.
    sharp: bool  # The kernel diverges otherwise, and has a part in the mean.
    alone: bool  # Nothing is added to it.

    @classmethod
    def of(
        cls,
        condition: sp.Expr,
        guards: Guards,
        coefficient: sp.Expr,
        source: tuple[object, object, object],
        sharp: bool,
        alone: bool,
        model: Model,
    ) -> "Need":
        if any(model.is_random(sign.expr) for sign in guards):
            return cls(condition, (), source, False, False)
        for factor in sp.Mul.make_args(coefficient):
            base = factor.as_base_exp()[0]
            if model.is_random(factor):
                continuous = base in model.variables and model.variables[base].kind == "continuous"
                sharp &= bool(continuous or factor.is_nonzero or base is sp.E)
            elif (
                not factor.is_nonzero
                and not isinstance(factor, sp.gamma)
                and not model.shows(Sign(base, "!="))
            ):
                sharp &= factor.is_Pow or not factor.has(*BINDERS)
                guards = (*guards, Sign(base, "!=")) if factor == base else guards
        return cls(condition, guards, source, sharp, alone)

    @property
    def always_fails(self) -> bool:
        return not self.guards and bool(self.condition.is_nonpositive)

    def rivals(self, needs: Sequence["Need"]) -> list["Need"]:
        """Those whose divergence could cancel this one's."""
        term, piece, family = self.source
        return [
            other
            for other in ([] if self.alone else needs)
            if other.source[0] != term or (other.source[1] == piece and other.source[2] != family)
        ]

    def is_decisive(self, failing: Sequence["Need"]) -> bool:
        return self.sharp and not self.rivals(failing)


def where_it_exists(value: sp.Expr, needs: Sequence[Need], otherwise: sp.Expr) -> sp.Expr:
    """The value where every need is met, and `otherwise` where the mean certainly diverges."""

    def met(some: Sequence[Need], then: sp.Expr, unmet: Callable[[Need], sp.Expr]) -> sp.Expr:
        for need in reversed(dict.fromkeys(some)):
            failure = [*need.guards, Sign(need.condition).negated()]
            then = piecewise((unmet(need), _all_of(failure)), (then, sp.true))
        return then

    def unmet(need: Need) -> sp.Expr:
        return met(need.rivals(needs), otherwise, lambda _: UnknownMean()) if need.sharp else UnknownMean()

    return met(sorted(needs, key=lambda need: (not need.sharp, not need.alone)), value, unmet)


def _all_of(signs: list[Sign]) -> sp.Basic:
    return (
        sp.And(*(sign.condition() for sign in signs), evaluate=False) if signs[1:] else signs[0].condition()
    )


def has_all_moments(expr: sp.Expr, model: Model) -> bool:
    """Whether the form of an expression in standard variables shows so, whatever the parameters."""
    if not model.is_random(expr) or (isinstance(expr, _BOUNDED) and is_real(expr, model)):
        return True
    if expr.is_Symbol:
        variable = model.variables.get(expr)
        if variable is None or variable.kind == "unspecified":
            return True
        heavy = variable.law.name in ("StudentT", "Pareto") or (
            variable.law.name == "Geometric" and _has_parents(variable, model)
        )
        bounded = variable.law.name in ("Beta", "Bernoulli")
        numbers = [part for each in variable.law.parameters for part in sp.flatten([each])]
        return bounded or (not heavy and all(has_all_moments(each, model) for each in numbers))
    if isinstance(expr, sp.Piecewise):
        return all(has_all_moments(value, model) for value, _ in expr.args)
    if isinstance(expr, (sp.Mul, *_AT_MOST_LINEAR)):
        return all(has_all_moments(part, model) for part in expr.args)
    if isinstance(expr, sp.sinh | sp.cosh):
        return _is_light(expr.args[0], model)
    if isinstance(expr, sp.log):
        (u,) = expr.args
        variable = model.variables.get(u)
        plain = variable is not None and variable.kind == "continuous" and not _has_parents(variable, model)
        return plain or (_stays_off_zero(u, model) and has_all_moments(u, model))
    if not isinstance(expr, sp.Pow | sp.exp):
        return False
    base, power = expr.as_base_exp()
    if model.is_random(power):
        return not model.is_random(base) and (
            _is_light(power, model) or bool(base is sp.E and power.is_nonpositive)
        )
    return bool(
        (power.is_nonnegative and has_all_moments(base, model))
        or (power.is_nonpositive and _stays_off_zero(base, model))
    )


def _has_parents(variable: Variable, model: Model) -> bool:
    return any(map(model.is_random, variable.law.parameters))


def _stays_off_zero(expr: sp.Expr, model: Model) -> bool:
    parts = sp.Add.make_args(expr)
    floor = any(part.is_positive and not model.is_random(part) for part in parts)
    return floor and all(part.is_nonnegative for part in parts)


def _is_light(expr: sp.Expr, model: Model) -> bool:
    """Whether exp(t*expr) has a mean for every t."""
    if not model.is_random(expr) or (isinstance(expr, _BOUNDED) and is_real(expr, model)):
        return True
    if expr.is_Symbol:
        variable = model.variables.get(expr)
        return (
            variable is not None and variable.law.name in _LIGHT_TAILED and not _has_parents(variable, model)
        )
    if expr.is_Mul and sum(map(model.is_random, expr.args)) > 1:
        return False
    return isinstance(expr, (sp.Mul, *_AT_MOST_LINEAR)) and all(_is_light(part, model) for part in expr.args)
