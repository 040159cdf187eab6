"""Claims on the optimal policy and its return: equations 20 and 47."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product

import sympy as sp

from derivata.derivations.saul_singh import optimum as derived
from derivata.derivations.saul_singh.entropy import BOX_FRACTION
from derivata.derivations.saul_singh.symbols import phi, v
from derivata.numerics.evidence.saul_singh import box
from derivata.numerics.evidence.saul_singh.small_mdps import REWARDS, best_policy
from derivata.verify.checks import Case, Equals, Reference, Simulation, evaluator
from derivata.verify.claim import Claim
from derivata.verify.papers.saul_singh import estimates

TITLE = "The optimal policy"

_PAPERS_DISCOUNTS = ({"gamma": "3/4"}, {"gamma": "19/20"})
_DISCOUNTS = (*_PAPERS_DISCOUNTS, {"gamma": "1e-20"}, {"gamma": "0.999999999999"})
_SOLVED = "random rewards in MDPs solved by policy iteration, extrapolated from 256 and 1,024 states"

_OPTIMUM_CHECKS = (
    Equals(derived.rationalised_return),
    Reference("root of the stationarity condition, by quadrature", box.optimal_return, _DISCOUNTS),
    Simulation(_SOLVED, estimates.optimal_return, _PAPERS_DISCOUNTS),
)


def _threshold_policies(expr: sp.Expr) -> Iterator[Case]:
    for first, discount in product((0, 3), (Fraction(1, 10), Fraction(3, 4), Fraction(19, 20))):
        rewards = REWARDS[first : first + 5]
        policy, best = best_policy(rewards, discount)
        threshold = evaluator(expr, "math")(gamma=discount, v_star=best)
        for reward, mines in zip(rewards, policy, strict=True):
            yield Case({"gamma": discount, "policy": policy}, reward, ">" if mines else "<", threshold)


def _approach_to_step(expr: sp.Expr) -> Iterator[Case]:
    """Over the box, (46) differs from its limit by at most the logistic's tail past the nearer end."""
    for discount, sharpness in product((0.75, 0.95), (10, 30, 50)):
        point = {"gamma": sp.Float(discount, 30), "phi": sharpness}
        best = evaluator(derived.OPTIMAL_RETURN.expr)(**point)
        tail = sp.exp(-sharpness * (1 - discount * best)) / (2 * sharpness)
        yield Case(
            point, abs(evaluator(BOX_FRACTION.expr)(v=best, **point) - evaluator(expr)(**point)), "<=", tail
        )


CLAIMS = (
    Claim(
        "saul-singh.optimal-return",
        r"The optimal return for the box, given that it solves (43) at infinite $\phi$",
        "saul-singh",
        ("20",),
        "printed",
        _OPTIMUM_CHECKS,
        derived.OPTIMAL_RETURN_PRINTED,
        note="Right, but in floating point it loses its digits at small discounts, and at zero it is 0/0.",
    ),
    Claim(
        "saul-singh.optimal-return.stable",
        "That root, free of cancellation, given the same equation",
        "saul-singh",
        ("20",),
        "extension",
        _OPTIMUM_CHECKS,
        derived.OPTIMAL_RETURN,
        note="The same function as (20), and the form that is exported.",
    ),
    Claim(
        "saul-singh.optimal-fraction",
        "The mined fraction (46) tends to (47), for the box and given the optimal return (20)",
        "saul-singh",
        ("47",),
        "printed",
        (
            Equals(lambda: sp.Limit(BOX_FRACTION.expr.subs(v, derived.OPTIMAL_RETURN.expr), phi, sp.oo)),
            Reference("quadrature above the numerical threshold", box.optimal_fraction, _DISCOUNTS[:3]),
            Reference("(46) approaches it exponentially in phi", _approach_to_step),
            Simulation(_SOLVED, estimates.optimal_fraction, _PAPERS_DISCOUNTS),
        ),
        derived.OPTIMAL_FRACTION,
    ),
    Claim(
        "saul-singh.threshold-policy",
        "The optimal policy is a threshold on the reward",
        "saul-singh",
        (),
        "printed",
        (
            Reference(
                "the best of all policies of 5-state MDPs", _threshold_policies, given=derived.THRESHOLD
            ),
        ),
        prose=r"The optimal policy mines exactly the states whose reward exceeds $\gamma v^*$.",
        section="appendix",
        steps=derived.THRESHOLD.steps,
        note="The paper infers this for infinitely many states. It holds at every size.",
    ),
)
