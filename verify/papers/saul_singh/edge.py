"""Claims on the power laws near the optimal return, equations 19 and 35, with their prefactors."""

from collections.abc import Callable, Iterator
from functools import partial

import mpmath as mp
import sympy as sp

from derivata.derivations.domain import POSITIVE, REAL
from derivata.derivations.formula import Formula
from derivata.derivations.saul_singh import edge as derived
from derivata.derivations.saul_singh.symbols import DISCOUNT, ROOT, gamma, logistic, u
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


_WHAT_IS_PROVED = (
    "A bound of order d on the relative error is proved for the saddle point without its exponentially "
    "small terms, and so are the bounds on those terms. That they do not move the limit is argued and not "
    "machine-checked, so the law is not called proved; the quadrature, which keeps them, agrees."
)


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


def _relative_error(ratio: sp.Expr, law: sp.Expr) -> Statement:
    error = sp.Abs(ratio.subs(u, ROOT) / law - 1, evaluate=False)
    return Statement(error, "<=", 4 * derived.CURVATURE * derived.d, {gamma: DISCOUNT, derived.d: POSITIVE})


def _dropped_terms() -> Iterator[Holds]:
    """The ratios leave out the tails of the Fermi integral past the ends of the box. These bound them."""
    x, y, phi = sp.symbols("x y phi")
    domains = {x: REAL, y: POSITIVE, phi: POSITIVE}
    statements: dict[str, tuple[sp.Expr, Relation, sp.Expr]] = {
        "the fold": (x * logistic(phi * x) - sp.Max(x, 0), "==", -abs(x) * logistic(-phi * abs(x))),
        "the whole integral": (sp.Integral(x * logistic(-x), (x, 0, sp.oo)), "==", sp.pi**2 / 12),
        "the tail's integrand": (y * logistic(-y), "<", y * sp.exp(-y)),
        "the tail": (sp.Integral(x * sp.exp(-x), (x, y, sp.oo)), "==", (1 + y) * sp.exp(-y)),
    }
    for part, sides in statements.items():
        yield Holds(partial(_whatever_the_law, Statement(*sides, domains)), part=part)


def _whatever_the_law(statement: Statement, law: sp.Expr) -> Statement:
    return statement


def _law(
    stem: str,
    title: str,
    equations: tuple[str, ...],
    formula: Formula,
    ratio: Callable[..., mp.mpf],
    simulations: tuple[Check, ...],
    note: str,
) -> Claim:
    rate = Reference(
        "the ratio less its limit", of_order(partial(_error, ratio), "d", (1e-5, 1e-6, 1e-7), 1), part="rate"
    )
    reference = Reference("the saddle point by quadrature at a loss of 1e-55", ratio, _POINTS)
    bound = Holds(lambda law: _relative_error(derived.ratios()[stem.removesuffix("-law")], law), part="rate")
    checks: tuple[Check, ...] = (reference, *simulations, bound, rate, *_dropped_terms())
    return Claim(
        f"saul-singh.{stem}",
        title,
        "saul-singh",
        equations,
        "printed",
        checks,
        formula,
        section="" if equations else "appendix",
        note=f"{note} {_WHAT_IS_PROVED}",
    )


CLAIMS = (
    _law(
        "multiplier-law",
        "The multiplier diverges like the inverse square root of the loss",
        (),
        derived.MULTIPLIER_LAW,
        _multiplier,
        (),
        "The paper gives the exponent, which needs the corrected (44); the prefactor is derived here.",
    ),
    _law(
        "entropy-law",
        "The square-root law of the entropy",
        ("19",),
        derived.ENTROPY_LAW,
        _entropy,
        (
            Simulation(
                "policies counted by importance sampling, extrapolated in N and in the loss",
                _counted_prefactor,
                [{"gamma": "3/4"}],
            ),
        ),
        "The paper gives the exponent; the prefactor is derived here. The relative error is of order d.",
    ),
    _law(
        "learning-law",
        "The inverse-square law of learning",
        ("35",),
        derived.LEARNING_LAW,
        _learning,
        (
            Simulation(
                "Metropolis steps, extrapolated in N and in the inverse temperature",
                estimates.learning_prefactor,
                [{"gamma": "3/4"}],
            ),
        ),
        "The paper gives the exponent; the prefactor is derived here. The relative error is of the order "
        "of the loss. The number of states must tend to infinity first: a finite MDP ends up exponentially "
        "close to its optimum.",
    ),
)
