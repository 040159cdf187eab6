"""Claims on the saddle point of the density of returns: equations 36 to 42."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any

import mpmath as mp
import numpy as np
import sympy as sp
from scipy import special

from derivata.derivations.domain import Domains, integers
from derivata.derivations.formula import Formula, Step
from derivata.derivations.saul_singh import saddle as derived
from derivata.derivations.saul_singh.returns import RETURN
from derivata.derivations.saul_singh.symbols import N, a
from derivata.numerics.evidence.saul_singh import policy_sums
from derivata.numerics.evidence.saul_singh.small_mdps import REWARDS, jump_or_mine, mined_mean, policies
from derivata.verify.checks import Case, Equals, Holds, Reference, evaluator
from derivata.verify.claim import Claim
from derivata.verify.language.statement import Statement
from derivata.verify.papers.common.comparisons import of_order

TITLE = "The saddle point"

_POINTS = (
    {"muhat": "1/3", "vhat": "-2", "mu": "2/5", "v": "3/10", "gamma": "3/4"},
    {"muhat": "-3", "vhat": "1/7", "mu": "9/10", "v": "-1/2", "gamma": "19/20"},
)
_EQUAL_REWARDS = [{**_POINTS[0], "r": "1/2", "N": states, "mu": f"1/{states}"} for states in (3, 2)]

# The instance on which the integrals of (36) to (38) are done, each delta being a Gaussian of this width.
_STATES, _GAMMA, _V, _WIDTH = 3, Fraction(1, 4), 0.2, 1 / 8


def unequal_rewards() -> list[mp.mpf]:
    return [mp.mpf(reward.numerator) / reward.denominator for reward in REWARDS[:4]]


def averaged(expr: sp.Expr, **point: mp.mpf) -> mp.mpf:
    """The average of one state's term over four states with unequal rewards."""
    return mp.fsum(evaluator(expr)(r=reward, **point) for reward in unequal_rewards()) / 4


def _exponent(r: mp.mpf | None = None, N: int = 0, **point: mp.mpf) -> mp.mpf:
    """The exponent by summing over policies: for N states of reward r, or for the four unequal ones."""
    return policy_sums.fourier_exponent([r] * N or unequal_rewards(), **point)


def _sums_both_actions(exponent: sp.Expr) -> Statement:
    weights = sp.Sum(sp.exp(derived.FOURIER_EXPONENT), (a, 0, 1)).doit()
    return Statement(weights, "==", sp.exp(exponent, evaluate=False), derived.EXPONENT.domains)


def _derivative(name: str, **point: Any) -> mp.mpf:
    return mp.diff(lambda x: _exponent(**{**point, name: x}), point[name])


def _gaussian(x: Any, width: float = _WIDTH) -> Any:
    return np.exp(-((x / width) ** 2) / 2) / (width * np.sqrt(2 * np.pi))


def _constraint_error(expr: sp.Expr, width: float) -> float:
    """(36) less (15), when the delta in mu has this width; (15) takes its returns from matrix inversion."""
    nodes, weights = special.roots_hermitenorm(12)
    error = 0.0
    for policy in policies(_STATES):
        mu, paid = np.mean(policy) + width * nodes, float(mined_mean(REWARDS, policy))
        returns = evaluator(expr, "numpy")(w=paid, mu=mu, gamma=float(_GAMMA))
        error += np.average(_gaussian(_V - returns), weights=weights)
        error -= _gaussian(_V - float(jump_or_mine(REWARDS, policy, _GAMMA).normalised_return))
    return error


def _fourier_integrals(summed: Callable[..., np.ndarray], expr: sp.Expr) -> Iterator[Case]:
    """At each mu, the integrals along both imaginary axes against the two deltas of (36)."""
    # Cutting at 8 widths leaves exp(-32); the trapezoid rule's images lie 16 widths away or more.
    step = np.pi / 2
    k = step * np.arange(-41, 42)
    damping = np.exp(-((_WIDTH * k) ** 2) / 2) * step / (2 * np.pi)
    for mu in (0.1, 1 / 3, 0.6, 0.9):
        point = {"mu": mu, "v": _V, "gamma": float(_GAMMA)}
        term = partial(
            evaluator(expr, "numpy"), muhat=1j * k[:, None] / _STATES, vhat=1j * k / _STATES, **point
        )
        deltas = sum(
            _gaussian(mu - np.mean(p))
            * _gaussian(_V - float(mined_mean(REWARDS, p) / (1 - _GAMMA + _GAMMA * mu)))
            for p in policies(_STATES)
        )
        yield Case(point, deltas, "==", (damping @ summed(term) @ damping).real, 1e-11)


def _policy_by_policy(term: Callable[..., np.ndarray]) -> Any:
    return sum(
        np.exp(sum(term(r=float(REWARDS[i]), a=a) for i, a in enumerate(p))) for p in policies(_STATES)
    )


def _state_by_state(term: Callable[..., np.ndarray]) -> Any:
    return np.exp(sum(term(r=float(reward)) for reward in REWARDS[:_STATES]))


def _few_states(formula: Formula) -> Domains:
    return {**formula.domains, N: integers(1, 10)} if N in formula.domains else formula.domains


def _saddle_claims(label: str, stem: str, title: str) -> tuple[Claim, Claim]:
    variable = derived.VARIABLES[label]
    what, reference = "numerical derivative of the sum over all policies", partial(_derivative, variable.name)
    derivative = partial(sp.diff, derived.TRACED_EXPONENT, variable)
    restored = ", and divided by N" if label == "42" else ""
    printed = Claim(
        f"saul-singh.{stem}.printed",
        title,
        "saul-singh",
        (label,),
        "printed",
        (
            Equals(derivative, domains=_few_states(derived.SADDLE_PRINTED[label])),
            Reference(what, reference, _EQUAL_REWARDS),
        ),
        derived.SADDLE_PRINTED[label],
        note=f"The printed sum is written out for N states that all have the reward r{restored}.",
    )
    corrected = Claim(
        f"saul-singh.{stem}.corrected",
        title,
        "saul-singh",
        (label,),
        "corrected",
        (
            Equals(derivative),
            Reference(what, reference, _POINTS, implied=averaged),
        ),
        derived.SADDLE[label],
        note="This is one state's term. At the saddle point its average over the states is zero.",
    )
    return printed, corrected


CLAIMS = (
    Claim(
        "saul-singh.mined-fraction-constraint",
        "The density of returns with the mined fraction held fixed",
        "saul-singh",
        ("36",),
        "printed",
        (
            Reference(
                "(36) less (15) in a 3-state MDP",
                of_order(_constraint_error, "width", (0.04, 0.02, 0.01), 2),
                given=RETURN,
            ),
        ),
        prose="Fixing the mined fraction with a delta function, and integrating over it, leaves the density "
        "(15) unchanged. With a Gaussian for that delta the error is of second order in its width.",
    ),
    Claim(
        "saul-singh.fourier-integrals",
        "The two constraints as Fourier integrals",
        "saul-singh",
        ("37", "38"),
        "printed",
        (
            Reference(
                "(37) by quadrature",
                partial(_fourier_integrals, _policy_by_policy),
                part="equation 37",
                given=Formula("", derived.FOURIER_EXPONENT),
            ),
            Reference(
                "(38) by quadrature",
                partial(_fourier_integrals, _state_by_state),
                part="equation 38",
                given=derived.EXPONENT,
            ),
        ),
        prose="The integrals (37) and (38) over the two multipliers, prefactors included, give back the "
        "integrand of (36).",
        steps=(
            Step(
                "To make the integrals converge, each delta is given a width, which damps its transform. "
                "They are then done for a 3-state MDP.",
                r"\frac{e^{-x^2 / 2 \epsilon^2}}{\epsilon \sqrt{2 \pi}} = \int_{-i\infty}^{i\infty} "
                r"e^{N \hat x x + (N \epsilon \hat x)^2 / 2} \, \frac{N \, d\hat x}{2 \pi i}",
            ),
        ),
        note=r"In (38) the second multiplier is written $\hat\nu$; it is read here as $\hat v$.",
    ),
    Claim(
        "saul-singh.saddle-exponent",
        "The exponent after the sum over policies",
        "saul-singh",
        ("39",),
        "printed",
        (
            Holds(_sums_both_actions),
            Reference("the sum over all policies of 4 states", _exponent, _POINTS, implied=averaged),
        ),
        derived.EXPONENT,
    ),
    *_saddle_claims("40", "saddle-fraction", "The saddle-point equation for the mined fraction"),
    *_saddle_claims("41", "saddle-return", "The saddle-point equation for the return"),
    *_saddle_claims("42", "saddle-multiplier", "The saddle-point equation for the multiplier"),
)
