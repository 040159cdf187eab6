"""Claims on the Gumbel constants and the Gumbel law's moments (A.13, A.14)."""

from dataclasses import replace

import sympy as sp

from derivata.derivations.dmfp import gumbel
from derivata.derivations.dmfp.gumbel import b
from derivata.derivations.dmfp.symbols import A
from derivata.derivations.domain import POSITIVE
from derivata.numerics.evidence.dmfp import gumbel as evidence
from derivata.verify.checks import Equals, Holds, Reference, Simulation
from derivata.verify.claim import Claim
from derivata.verify.judge.context import Context
from derivata.verify.judge.statistics import Estimate
from derivata.verify.language.statement import Statement
from derivata.verify.papers.common.sampling import sample_scalars

TITLE = "The Gumbel constants"

_ACTIONS = [{"A": actions} for actions in (20, 2, 1, 30, 10**6, 10**12)]
_LAWS = ({"b": "7/4", "a": "3/7"}, {"b": "-20", "a": "1000"})
_ANY_LOCATION = {b: POSITIVE}


def _sampled_constant(context: Context, actions: int, which: int) -> Estimate:
    return sample_scalars(context, evidence.tail_sums).estimate(
        lambda sums: evidence.constants_from_tail(sums, actions)[which], actions * evidence.LEVEL_STEP**2
    )


def _sampled_moments(context: Context, b: float, a: float) -> tuple[Estimate, Estimate]:
    return sample_scalars(context, evidence.sample_moments, b=b, a=a).mean_and_variance()


def _solves_location_equation(location: sp.Expr) -> Statement:
    """A.13 at this location, with exp(W(z)) written as z / W(z), which is the definition of W."""
    left = gumbel.ACTIONS_AT_LOCATION.subs(b, location)
    halves = {sp.exp(w / 2): sp.sqrt(w.args[0] / w) for w in left.atoms(sp.LambertW)}
    return Statement(left.xreplace(halves), "==", A, gumbel.LOCATION.domains)


def _is_decay_length(scale: sp.Expr) -> Statement:
    tail = gumbel.TAIL.subs(gumbel.x, b)
    return Statement(-tail / sp.Derivative(tail, b), "==", gumbel.in_location(scale), _ANY_LOCATION)


def _location_is_one(actions: sp.Expr) -> list[Statement]:
    """The closed form of the location is 1 at this number of actions, whose sign that form ignores."""
    argument = gumbel.LAMBERT_ARGUMENT.subs(A, actions)
    return [
        Statement(sp.LambertW(argument, evaluate=False), "==", sp.S.One),
        Statement(actions, ">", sp.S.Zero),
    ]


def _rises(constant: sp.Expr) -> Statement:
    return Statement(constant.subs(A, A + 1), ">", constant, gumbel.SCALE.domains)


CLAIMS = (
    Claim(
        "dmfp.gumbel-location.printed",
        "The Gumbel location in closed form",
        "dmfp",
        ("A.13",),
        "printed",
        (
            Holds(_solves_location_equation),
            Reference("root finding on the normal density", evidence.location, _ACTIONS),
            Simulation(
                "the level that equals the mean sum of those of A normal draws that exceed it",
                lambda context, A: _sampled_constant(context, A, 0),
                _ACTIONS[:2],
            ),
        ),
        gumbel.LOCATION,
        note="The paper leaves b as the root of A.13; W is the Lambert function. The next section measures "
        "how well these constants describe the maximum.",
    ),
    Claim(
        "dmfp.gumbel-scale.printed",
        "The Gumbel scale is the decay length of the normal tail's leading term",
        "dmfp",
        ("A.14",),
        "printed",
        (
            Holds(_is_decay_length),
            Reference("numerical differentiation of that term", evidence.scale, _ACTIONS),
            Simulation(
                "that decay length, from the draws that exceed b",
                lambda context, A: _sampled_constant(context, A, 1),
                _ACTIONS[:2],
            ),
        ),
        gumbel.SCALE,
    ),
    Claim(
        "dmfp.gumbel-moments.printed",
        "Mean and variance of the Gumbel law, given its generating function",
        "dmfp",
        (),
        "extension",
        (
            Equals(gumbel.moments_from_gamma),
            Reference("quadrature of the Gumbel density", evidence.moments, _LAWS),
            Simulation("sampled Gumbel variables", _sampled_moments, _LAWS[:1]),
        ),
        gumbel.MOMENTS,
        section="A.1",
        note="The paper displays neither moment, though 4.3 and 4.4 rest on them.",
    ),
    Claim(
        "dmfp.constants-increase.printed",
        "Both constants rise with the number of actions",
        "dmfp",
        (),
        "printed",
        (Holds(_rises),),
        replace(gumbel.SCALE, steps=()),
        section="A.1",
        note="The check asks whether one more action raises the scale.",
    ),
    Claim(
        "dmfp.constants-increase.corrected",
        "The location always rises; the scale rises up to a turning point, then falls",
        "dmfp",
        (),
        "corrected",
        (
            Holds(_location_is_one),
            Reference("root finding on a numerical second derivative", evidence.turning_point, ({},)),
            Holds(
                lambda _: Statement(gumbel.ACTIONS_AT_LOCATION.diff(b), ">", sp.S.Zero, _ANY_LOCATION),
                "the location rises",
            ),
            Holds(
                lambda _: Statement(sp.cancel(gumbel.SCALE_SLOPE / (1 - b)), ">", sp.S.Zero, _ANY_LOCATION),
                "the scale's slope has the sign of 1 - b",
            ),
        ),
        gumbel.TURNING_POINT,
        section="A.1",
    ),
)
