"""Claims on the auxiliary fields, the action and its saddle point."""

from functools import partial
from typing import Any

import sympy as sp

from derivata.derivations.dmfp import gumbel, recursion
from derivata.derivations.dmfp.functional import saddle
from derivata.numerics.evidence.dmfp.functional import references
from derivata.verify.checks import Equals, Holds, Reference
from derivata.verify.claim import Claim
from derivata.verify.language.statement import Statement
from derivata.verify.papers.common.sampling import mean
from derivata.verify.papers.dmfp.functional import statements
from derivata.verify.papers.dmfp.functional.instances import covariance, flat_prior_checks

TITLE = "The generating functional: the saddle point"


def _site_average(H_1: Any, H_2: Any, beta: Any, **reward: Any) -> Any:
    """The average over a reward and over a normal field, whose sum has the mean H_1 and the variance H_2."""
    return references.log_disorder_average(**reward, Sbar=beta * H_1, nu_S=beta**2 * H_2)


def _vanish_without_source(fields: sp.Expr) -> list[Statement]:
    domains = {x: domain for x, domain in saddle.CONJUGATE_FIELDS.domains.items() if x != saddle.j}
    return [Statement(sp.Limit(field, saddle.j, 0), "==", sp.S.Zero, domains) for field in fields]


def _is_corrected_step(step: sp.Expr) -> list[Statement]:
    pairs = zip(recursion.step_from_general_update(), gumbel.in_actions(step), strict=True)
    return [Statement(direct, "==", at_saddle, recursion.STEP.domains) for direct, at_saddle in pairs]


_SITE_POINT = {"X_1": "0.75", "H_1": "0.875", "H_2": "0.15", "beta": "0.9", "mu_rho": "0.2", "nu_rho": "0.7"}
_SITE_CHECKS = (
    statements.SITE,
    Reference("quadrature over the reward and a normal field", _site_average, (_SITE_POINT,)),
)
_FROM_CONSTRAINTS = Equals(saddle.action_from_constraints, domains=saddle.CONSTRAINT_DOMAINS)
_COVARIANCE_CHECKS = (Equals(saddle.covariance_field), *flat_prior_checks(covariance, crossed=True))
_STATIONARY = (
    "The judge differentiates the action, with Z a sum over any number of weighted histories. That the "
    "saddle point dominates the integral is the method's assumption, and is not shown."
)

_claim = partial(Claim, paper="dmfp")

CLAIMS = (
    _claim(
        id="dmfp.field-insertion.printed",
        title="The inserted delta function ties the first field to its definition",
        equations=("B.15",),
        form="printed",
        formula=saddle.PINNED_PRINTED,
        checks=_COVARIANCE_CHECKS,
    ),
    _claim(
        id="dmfp.action",
        title="The action of the auxiliary fields, for one pair of iterations",
        equations=("B.17",),
        form="printed",
        formula=saddle.ACTION,
        checks=(_FROM_CONSTRAINTS,),
        note="The exponent is right. The measure and the list of Z's arguments leave out the last two "
        "fields.",
    ),
    _claim(
        id="dmfp.single-site.printed",
        title="One pair's exponent at fixed fields",
        equations=("B.18",),
        form="printed",
        formula=saddle.SITE_PRINTED,
        checks=_SITE_CHECKS,
        note="Shown with the discount restored. The reward terms have no index of iteration, and are read "
        "as those of a reward that is drawn once.",
    ),
    _claim(
        id="dmfp.single-site.corrected",
        title="That exponent is the cumulant function of a reward and a normal field",
        equations=("B.18",),
        form="corrected",
        formula=saddle.SITE,
        checks=_SITE_CHECKS,
    ),
    _claim(
        id="dmfp.varied-action.printed",
        title="The action that is varied is the action B.17",
        equations=("B.19",),
        form="printed",
        formula=saddle.ACTION_VARIED_PRINTED,
        note="B.19 abbreviates the action. The terms that it leaves out are put back here.",
        checks=(_FROM_CONSTRAINTS,),
    ),
    _claim(
        id="dmfp.conjugate-fields",
        title="The second and fourth fields vanish with the source",
        equations=("B.20", "B.22"),
        form="printed",
        formula=saddle.CONJUGATE_FIELDS,
        checks=(
            Reference(
                "numerical derivatives of a quadrature of Z",
                references.conjugate_fields,
                ({"j": "0.4", "beta": "0.9", "A": 3, "Theta_5": "1.5"},),
            ),
            Holds(_vanish_without_source, "at j = 0"),
        ),
        note="B.20 omits a constant factor before the response fields' average, which is 0 without a source.",
    ),
    _claim(
        id="dmfp.covariance-field.printed",
        title="The first field at the saddle point",
        equations=("B.21",),
        form="printed",
        formula=saddle.COVARIANCE_FIELD_PRINTED,
        checks=_COVARIANCE_CHECKS,
    ),
    _claim(
        id="dmfp.covariance-field.corrected",
        title="The action is stationary where the first field is half the covariance of the values",
        equations=("B.19", "B.21"),
        form="corrected",
        formula=saddle.COVARIANCE_FIELD,
        checks=(statements.COVARIANCE_FIELD, *flat_prior_checks(covariance, crossed=True)),
        note=_STATIONARY,
    ),
    _claim(
        id="dmfp.mean-field",
        title="The action is stationary where the third field is the mean of the values",
        equations=("B.23",),
        form="printed",
        formula=saddle.MEAN_FIELD,
        checks=(statements.MEAN_FIELD, *flat_prior_checks(mean, crossed=True)),
        note=f"{_STATIONARY} B.23 gives this field two iterations as arguments, where B.16 rightly has one.",
    ),
    _claim(
        id="dmfp.saddle-gives-recursion",
        title="The corrected saddle point gives back the corrected recursion",
        equations=("B.18", "B.21", "B.23"),
        form="corrected",
        formula=saddle.RECURSION,
        checks=(Holds(_is_corrected_step),),
    ),
)
