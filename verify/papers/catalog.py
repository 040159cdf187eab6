"""Every claim and figure, by topic, in the order of the report."""

import importlib
from dataclasses import dataclass, replace
from functools import cache

from derivata.verify.claim import Claim, Plot
from derivata.verify.papers.errata import ERRATA

_MODULES = (
    "dmfp.bellman",
    "dmfp.dirichlet",
    "dmfp.propagation",
    "dmfp.gumbel",
    "dmfp.extremes",
    "dmfp.maxima",
    "dmfp.recursion",
    "dmfp.gaussianity",
    "dmfp.wording",
    "dmfp.independence",
    "dmfp.scaling",
    "dmfp.simulations",
    "dmfp.functional.path",
    "dmfp.functional.disorder",
    "dmfp.functional.saddle",
    "dmfp.beyond.any_posterior",
    "dmfp.beyond.correlated",
    "dmfp.beyond.true_law",
    "dmfp.beyond.convergence",
    "saul_singh.returns",
    "saul_singh.saddle",
    "saul_singh.entropy",
    "saul_singh.optimum",
    "saul_singh.sommerfeld",
    "saul_singh.edge",
    "saul_singh.shells",
    "saul_singh.typical",
    "saul_singh.learning",
    "saul_singh.beyond.any_law",
    "saul_singh.beyond.learning",
    "saul_singh.beyond.undiscounted",
    "saul_singh.beyond.counting",
)


@dataclass(frozen=True)
class Topic:
    """The contents of one module of claims."""

    title: str
    claims: tuple[Claim, ...]
    plots: tuple[Plot, ...]


@cache
def topics() -> tuple[Topic, ...]:
    modules = [importlib.import_module(f"{__package__}.{name}") for name in _MODULES]
    return tuple(
        Topic(module.TITLE, tuple(map(_with_erratum, module.CLAIMS)), getattr(module, "PLOTS", ()))
        for module in modules
    )


def all_claims() -> list[Claim]:
    return [claim for topic in topics() for claim in topic.claims]


def _with_erratum(claim: Claim) -> Claim:
    return replace(claim, erratum=ERRATA[claim.id]) if claim.id in ERRATA else claim
