"""Claims on the power laws near the optimal return, equations 19 and 35, with their prefactors."""

from collections.abc import Callable, Iterator
from functools import partial

import mpmath as mp
import sympy as sp

from derivata.derivations.domain import POSITIVE, REAL, interval
from derivata.derivations.formula import Formula
from derivata.derivations.saul_singh import edge as derived
from derivata.derivations.saul_singh.edge import alpha, d, y
from derivata.derivations.saul_singh.entropy import BOX_BRACKET
from derivata.derivations.saul_singh.symbols import gamma, phi, u, v
from derivata.numerics.evidence.saul_singh import box
from derivata.verify.checks import Holds, Reference, Simulation, evaluator
from derivata.verify.claim import Check, Claim
from derivata.verify.judge.context import Context
from derivata.verify.judge.statistics import Estimate, extrapolate
from derivata.verify.language.statement import Relation, Statement
from derivata.verify.papers.common.comparisons import of_order
from derivata.verify.papers.common.sampling import scaled
from derivata.verify.papers.saul_singh import estimates

TITLE = "Power laws near the optimum"

# The laws' relative error is of the order of the loss d, so at this one it is below 50 digits.
_POINTS = [{"gamma": gamma, "d": "1e-55"} for gamma in ("3/4", "19/20", "1/100")]
# In the square roots of u and d the bounds are rational functions.
_U, _D = sp.symbols("U D", positive=True)
_DOMAINS = {
    _U: interval(0, 1, "(]"),
    _D: interval(0, sp.Rational(3, 2), "(]"),
    phi: POSITIVE,
    alpha: POSITIVE,
}


def _multiplier(d: mp.mpf, gamma: mp.mpf) -> mp.mpf:
    return box.below_optimum(d, gamma).phi * mp.sqrt(d)


def _entropy(d: mp.mpf, gamma: mp.mpf) -> mp.mpf:
    return box.below_optimum(d, gamma).entropy / mp.sqrt(d)


def _learning(d: mp.mpf, gamma: mp.mpf) -> mp.mpf:
    return box.learning_rate(d, gamma) ** 2 * d


def _error(ratio: Callable[..., mp.mpf], limit: sp.Expr, d: float) -> mp.mpf:
    gamma = mp.mpf(0.75)
    return ratio(mp.mpf(d), gamma) - evaluator(limit)(gamma=gamma)


def _counted_prefactor(context: Context, gamma: float) -> Estimate:
    best = float(box.optimal_return(mp.mpf(gamma)))

    def at(inverse_loss: int) -> Estimate:
        found = estimates.entropy(
            context, best - 1 / inverse_loss, gamma, states=context.size(768, 1536, 3072)
        )
        return scaled(found, inverse_loss**0.5)

    inverse_losses = (200, 400)
    return extrapolate(inverse_losses, [at(each) for each in inverse_losses])


def _lemmas() -> Iterator[Holds]:
    """What puts the bracket of (17) between its two bounds, with no term left out."""
    top = phi * (1 - gamma * v)
    bracket = BOX_BRACKET.expr.xreplace({derived.dilogarithm(top): derived.inverted(top)})
    smearing, whole = derived.smearing(y), derived.FERMI_CONSTANT
    statements = {
        "convexity": Statement(sp.log(1 + sp.exp(y)), ">=", sp.log(2) + y / 2, {y: REAL}),
        "inversion": Statement(derived.dilogarithm(y), "==", derived.inverted(y), {y: REAL}),
        "the split": Statement(bracket, "==", derived.SPLIT_BRACKET, BOX_BRACKET.domains),
        "the upper bound": Statement(smearing, "<=", whole, {y: POSITIVE}),
        "the lower bound": Statement(smearing, ">=", whole * y / (y + 4), {y: POSITIVE}),
    }
    for part, statement in statements.items():
        yield Holds(partial(_whatever_the_law, statement), part=part)


def _whatever_the_law(statement: Statement, law: sp.Expr) -> Statement:
    return statement


def _in_root(law: sp.Expr) -> sp.Expr:
    return law.subs(gamma, 1 - u**2)


def _holds(left: sp.Expr, relation: Relation, right: sp.Expr) -> Statement:
    left, right = (side.subs({u: _U**2, d: _D**2}) for side in (left, right))
    used = left.free_symbols | right.free_symbols
    return Statement(left, relation, right, {x: domain for x, domain in _DOMAINS.items() if x in used})


def _upper_bound_at(multiplier: sp.Expr) -> sp.Expr:
    return derived.UPPER_BOUND.subs(phi, _in_root(multiplier) / sp.sqrt(d))


def _multiplier_is_forced(law: sp.Expr) -> list[Statement]:
    limit = _in_root(law)
    w = (phi + derived.SHIFT) * sp.sqrt(d) / limit
    excess = u * limit * sp.sqrt(d) * (w - 1) ** 2 / w
    gained, lost = phi * derived.CURVATURE * d**2, derived.SHIFT * u + derived.CURVATURE * limit * sp.sqrt(d)
    return [
        _holds(derived.LOWER_BOUND - _upper_bound_at(law), "==", excess + gained - lost * d),
        _holds(limit, ">", sp.S.Zero),
        _holds(gained, ">=", sp.S.Zero),
        _holds(lost, "<=", derived.REMAINDER),
    ]


def _entropy_is_squeezed(law: sp.Expr) -> list[Statement]:
    leading, rest = _in_root(law) * sp.sqrt(d), derived.REMAINDER * d
    shifted, constant = phi + derived.SHIFT, derived.FERMI_CONSTANT
    # With the square written out, what is left is a polynomial with no negative term.
    square = (shifted * leading / 2 - constant) ** 2 / (constant * shifted)
    return [
        _holds(derived.LOWER_BOUND, ">=", leading - rest + square),
        _holds(_upper_bound_at(derived.MULTIPLIER_LAW.expr), "<=", leading + rest),
    ]


def _loss_is_forced(law: sp.Expr) -> list[Statement]:
    limit, entropy = _in_root(law), derived.ENTROPY_LAW.expr
    exponent, rival = _in_root(entropy) * sp.sqrt(d) - alpha * d, limit / alpha**2
    rest = derived.REMAINDER * (d + rival)
    lead = alpha * (exponent - exponent.subs(d, rival) + rest)
    square = (alpha * sp.sqrt(d) - sp.sqrt(limit)) ** 2
    return [_holds(lead, "==", alpha * rest - square), *_entropy_is_squeezed(entropy)]


def _law(
    stem: str,
    title: str,
    equations: tuple[str, ...],
    formula: Formula,
    squeeze: Callable[[sp.Expr], list[Statement]],
    ratio: Callable[..., mp.mpf],
    simulations: tuple[Check, ...],
    note: str,
) -> Claim:
    rate = Reference("the ratio less its limit", of_order(partial(_error, ratio), "d", (1e-5, 1e-6, 1e-7), 1))
    reference = Reference("the saddle point by quadrature at a loss of 1e-55", ratio, _POINTS)
    checks: tuple[Check, ...] = (Holds(squeeze), reference, *simulations, rate, *_lemmas())
    return Claim(
        f"saul-singh.{stem}",
        title,
        "saul-singh",
        equations,
        "printed",
        checks,
        formula,
        section="" if equations else "appendix",
        note=note,
    )


CLAIMS = (
    _law(
        "multiplier-law",
        "The multiplier diverges like the inverse square root of the loss, given (17)",
        (),
        derived.MULTIPLIER_LAW,
        _multiplier_is_forced,
        _multiplier,
        (),
        "The paper gives the exponent, which needs the corrected (44); the prefactor is derived here.",
    ),
    _law(
        "entropy-law",
        "The square-root law of the entropy, given (17)",
        ("19",),
        derived.ENTROPY_LAW,
        _entropy_is_squeezed,
        _entropy,
        (
            Simulation(
                "policies counted by importance sampling, extrapolated in N and in the loss",
                _counted_prefactor,
                [{"gamma": "3/4"}],
            ),
        ),
        "The paper gives the exponent; the prefactor is derived here. Quadrature finds a relative error of "
        "order d.",
    ),
    _law(
        "learning-law",
        "The inverse-square law of learning, given (17) and (33)",
        ("35",),
        derived.LEARNING_LAW,
        _loss_is_forced,
        _learning,
        (
            Simulation(
                "Metropolis steps, extrapolated in N and in the inverse temperature",
                estimates.learning_prefactor,
                [{"gamma": "3/4"}],
            ),
        ),
        "The paper gives the exponent; the prefactor is derived here. Quadrature finds a relative error of "
        "the order of the loss. The number of states must tend to infinity first: a finite MDP ends up "
        "exponentially close to its optimum.",
    ),
)
