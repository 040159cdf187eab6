"""Claims on the auxiliary fields, the action and its saddle point."""

from functools import partial
from typing import Any

import sympy as sp

from derivata.derivations.dmfp import gumbel, recursion
from derivata.derivations.dmfp.functional import saddle
from derivata.numerics.functional import references
from derivata.verify.checks import Equals, Holds, Reference
from derivata.verify.claim import Claim, Erratum
from derivata.verify.language.statement import Statement
from derivata.verify.papers.common.sampling import mean
from derivata.verify.papers.dmfp.functional import statements
from derivata.verify.papers.dmfp.functional.instances import covariance, flat_prior_checks

TITLE = "The generating functional: the saddle point"


def _site_average(
    x_1: Any, x_2: Any, m_1: Any, m_2: Any, C_11: Any, C_12: Any, C_22: Any, beta: Any, **reward: Any
) -> Any:
    """The average over a reward and over a normal field with these means and covariances."""
    variance = beta**2 * (C_11 * x_1**2 + 2 * C_12 * x_1 * x_2 + C_22 * x_2**2)
    return references.log_disorder_average(
        x_1, x_2, **reward, Sbar=beta * (m_1 * x_1 + m_2 * x_2), nu_S=variance
    )


def _vanishes_without_source(row: int, fields: sp.Expr) -> Statement:
    return Statement(fields[row].subs(saddle.j, 0), "==", sp.S.Zero, saddle.CONJUGATE_FIELDS.domains)


def _is_corrected_step(row: int, step: sp.Expr) -> Statement:
    return Statement(gumbel.in_actions(step[row]), "==", recursion.STEP.expr[row], recursion.STEP.domains)


_SITE_POINT = {
    "x_1": "0.5",
    "x_2": "0.25",
    "m_1": 1,
    "m_2": "1.5",
    "C_11": "0.3",
    "C_12": "0.2",
    "C_22": "0.4",
}
_SITE_CHECKS = (
    Reference(
        "quadrature over the reward and a normal field",
        _site_average,
        ({**_SITE_POINT, "beta": "0.9", "mu_rho": "0.2", "nu_rho": "0.7"},),
    ),
)
_COVARIANCE_CHECKS = (Equals(saddle.covariance_field), *flat_prior_checks(covariance, crossed=True))

_claim = partial(Claim, paper="dmfp")

CLAIMS = (
    _claim(
        id="dmfp.field-insertion.printed",
        title="The inserted delta function ties the first field to its definition",
        equations=("B.15",),
        form="printed",
        formula=saddle.PINNED_PRINTED,
        checks=_COVARIANCE_CHECKS,
        erratum=Erratum(
            "slip",
            "It has N for 2N and omits equal states, so it ties the field to about twice B.14. The next "
            "display and B.17 have the right form.",
            "dmfp.action",
            stops_at=("B.17",),
        ),
    ),
    _claim(
        id="dmfp.action",
        title="The action of the auxiliary fields, for one pair of iterations",
        equations=("B.17",),
        form="printed",
        formula=saddle.ACTION,
        checks=(Equals(saddle.action_from_constraints),),
        note="The exponent is right. The measure and the list of Z's arguments leave out the last two "
        "fields.",
    ),
    _claim(
        id="dmfp.single-site.printed",
        title="One pair's exponent at fixed fields, shown over two iterations",
        equations=("B.18",),
        form="printed",
        formula=saddle.SITE_PRINTED,
        checks=(statements.SITE_PRINTED, *_SITE_CHECKS),
        note="Shown with the discount restored.",
        erratum=Erratum(
            "result",
            "The first field enters without its half, and the reward's variance still misses the terms "
            "between different iterations. Both change the process that the saddle point describes, but not "
            "Section 4.",
            "dmfp.single-site.corrected",
            stops_at=("B.17",),
        ),
    ),
    _claim(
        id="dmfp.single-site.corrected",
        title="That exponent is the cumulant function of a reward and a normal field",
        equations=("B.18",),
        form="corrected",
        formula=saddle.SITE,
        checks=(statements.SITE, *_SITE_CHECKS),
    ),
    _claim(
        id="dmfp.varied-action.printed",
        title="The action that is varied is the action B.17",
        equations=("B.19",),
        form="printed",
        formula=saddle.ACTION_VARIED_PRINTED,
        checks=(Equals(saddle.action_from_constraints),),
        erratum=Erratum(
            "result",
            "It drops the factor 2 of B.17, which is how B.21 loses its half. It also drops the cubic term "
            "and the last two fields, though B.21 and B.22 use them.",
            "dmfp.action",
            stops_at=("B.22", "B.23"),
        ),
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
            Holds(partial(_vanishes_without_source, 0), "the second field at j = 0"),
            Holds(partial(_vanishes_without_source, 1), "the fourth field at j = 0"),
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
        erratum=Erratum(
            "result",
            "It lacks the half of B.14. With B.18 as printed, the variance that the transitions add comes "
            "out four times too large. Section 4 has the right factor.",
            "dmfp.covariance-field.corrected",
        ),
    ),
    _claim(
        id="dmfp.covariance-field.corrected",
        title="The first field is half the covariance of the values",
        equations=("B.19", "B.21"),
        form="corrected",
        formula=saddle.COVARIANCE_FIELD,
        checks=_COVARIANCE_CHECKS,
    ),
    _claim(
        id="dmfp.mean-field",
        title="The third field is the mean of the values",
        equations=("B.23",),
        form="printed",
        formula=saddle.MEAN_FIELD,
        checks=(Equals(saddle.mean_field), *flat_prior_checks(mean, crossed=True)),
        note="B.23 gives this field two iterations as arguments, where B.16 rightly has one.",
    ),
    _claim(
        id="dmfp.saddle-gives-recursion",
        title="The corrected saddle point gives back the corrected recursion",
        equations=("B.18", "B.21", "B.23"),
        form="corrected",
        formula=saddle.RECURSION,
        checks=(
            Holds(partial(_is_corrected_step, 0), "mean"),
            Holds(partial(_is_corrected_step, 1), "variance"),
        ),
    ),
)
