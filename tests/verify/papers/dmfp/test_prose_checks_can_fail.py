"""Claims without a formula have no mutants, so each is shown to fail when its evidence is tampered with."""

from fractions import Fraction

import numpy as np
import pytest

from derivata.derivations.dmfp.equations import APPENDIX, EQUATIONS, MAIN_TEXT
from derivata.numerics.dmfp_evidence import bellman, ensembles, extremes, maxima
from derivata.numerics.dmfp_evidence.ensembles import PairStatistics
from derivata.verify.judge.context import Context
from derivata.verify.judge.verdict import decide
from derivata.verify.papers.catalog import all_claims
from derivata.verify.trial import gather

CLAIMS = {claim.id: claim for claim in all_claims() if claim.paper == "dmfp"}


def add_to(field, amount):
    return lambda row: row + amount * (np.array(PairStatistics._fields) == field)


def lose_memory(rows):
    return rows * (0.5 + 0.5 * np.eye(rows.shape[-1]))


def swap_laws(laws):
    return laws._replace(gumbel=laws.weibull, weibull=laws.gumbel)


TAMPERING = [
    ("value-iteration.printed", bellman, "best_return", lambda value: value + Fraction(1, 10**9)),
    ("gumbel-accuracy.printed", extremes, "compare", swap_laws),
    ("weibull.printed", extremes, "compare", swap_laws),
    ("maximum-law.printed", maxima, "exact_cdf", lambda chance: chance**1.1),
    ("poisson-lemma.printed", maxima, "at_exceedances", lambda chances: chances * 1.01),
    ("poisson-error.range", maxima, "exceedance_chances", lambda chances: chances / 2),
    ("independence.flat-prior", ensembles, "pair_statistics", add_to("mean_square", 0.02)),
    ("independence.flat-prior", ensembles, "pair_statistics", add_to("sibling_squares", 0.1)),
    ("independence.corrected", ensembles, "pair_statistics", add_to("sibling", -0.1)),
    ("iterate-correlation.printed", ensembles, "iterate_covariances", lose_memory),
    ("finite-horizon.printed", ensembles, "iterate_covariances", lambda rows: rows * [[[1]], [[2]], [[1]]]),
    ("vanishing-variance.corrected", ensembles, "pair_statistics", add_to("mean_square", 0.2)),
    ("figure-setting.gap", ensembles, "pair_statistics", add_to("second", 1.0)),
]


@pytest.mark.parametrize(
    ("name", "module", "function", "tamper"), TAMPERING, ids=[case[0] for case in TAMPERING]
)
def test_tampered_evidence_refutes_the_claim(monkeypatch, name, module, function, tamper):
    honest = getattr(module, function)

    def tampered(*args, **kwargs):
        return tamper(honest(*args, **kwargs))

    monkeypatch.setattr(module, function, tampered)
    evidence = list(gather(CLAIMS[f"dmfp.{name}"], Context(profile="quick", level=1e-7)))
    assert decide(evidence).verdict == "refuted"


def test_every_derived_equation_outside_the_functional_has_a_claim():
    derived = {each.label for each in set(EQUATIONS) - {*MAIN_TEXT, *APPENDIX} if each.role == "derived"}
    assert derived <= {label for claim in CLAIMS.values() for label in claim.equations}
