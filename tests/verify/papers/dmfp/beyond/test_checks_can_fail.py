"""Each claim in prose is refuted once the function that it describes is made wrong."""

from dataclasses import replace

import pytest

from derivata.verify.judge.context import Context
from derivata.verify.judge.verdict import decide
from derivata.verify.papers.dmfp.beyond import any_posterior, convergence, correlated, true_law
from derivata.verify.trial import gather

FAULTS = {
    "dmfp.any-posterior.self-consistent": (
        any_posterior,
        "solve_dmfp",
        lambda s: replace(s, var=1.5 * s.var),
    ),
    "dmfp.any-posterior.diagnostic": (any_posterior, "solve_dmfp", lambda s: replace(s, missing_variance=0)),
    "dmfp.correlated.accuracy": (correlated, "solve_correlated", lambda s: replace(s, var=s.var / 4)),
    "dmfp.limit-law.fixed-point": (true_law, "limit_law", lambda law: replace(law, mean=17.832)),
    "dmfp.finite-size.first-order": (convergence, "influence_moments", lambda moments: (0, 0, 0)),
    "dmfp.finite-size.variance": (
        convergence,
        "finite_size_terms",
        lambda terms: replace(terms, first_order=0),
    ),
    "dmfp.finite-size.mean": (convergence, "limit_law", lambda law: replace(law, mean=19.165)),
}


def test_every_claim_in_prose_has_a_fault():
    claims = any_posterior.CLAIMS + correlated.CLAIMS + true_law.CLAIMS + convergence.CLAIMS
    assert {claim.id for claim in claims if claim.formula is None} == set(FAULTS)


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_refuted(name, monkeypatch):
    module, function, spoil = FAULTS[name]
    (claim,) = (each for each in module.CLAIMS if each.id == name)
    context, right = Context("quick", level=1e-7), getattr(module, function)
    assert decide(list(gather(claim, context))).verdict == "supported"
    monkeypatch.setattr(module, function, lambda *args, **options: spoil(right(*args, **options)))
    assert decide(list(gather(claim, context))).verdict == "refuted"


def test_wrong_means_at_a_finite_horizon_are_refuted(monkeypatch):
    right = any_posterior.dmfp_iterates

    def wrong(*args, **options):
        iterates = right(*args, **options)
        return replace(iterates, mean=iterates.mean + 0.15)

    monkeypatch.setattr(any_posterior, "dmfp_iterates", wrong)
    (claim,) = (each for each in any_posterior.CLAIMS if each.id.endswith("self-consistent"))
    decision = decide(list(gather(claim, Context("quick", level=1e-7))))
    assert (decision.verdict, decision.part) == ("refuted", "finite horizon")
