"""A claim without a formula has no mutants, so each is shown to be refuted once something is made wrong."""

from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
import sympy as sp

from derivata.derivations.formula import Formula
from derivata.derivations.saul_singh.symbols import mu, v
from derivata.numerics import landscape
from derivata.numerics.evidence.dmfp import bellman, ensembles, extremes, maxima
from derivata.numerics.evidence.dmfp.ensembles import PairStatistics
from derivata.numerics.evidence.saul_singh import branches
from derivata.numerics.evidence.saul_singh.beyond import simulations
from derivata.verify.checks import Holds
from derivata.verify.judge.context import Context
from derivata.verify.judge.verdict import decide
from derivata.verify.papers.catalog import all_claims
from derivata.verify.papers.dmfp.beyond import any_posterior, convergence, correlated, true_law
from derivata.verify.papers.saul_singh import estimates, learning, shells
from derivata.verify.trial import gather

CLAIMS = {claim.id: claim for claim in all_claims() if claim.formula is None and not claim.erratum}
NO_FORMULA = Formula("", sp.nan)


def altered(change):
    """A fault that changes what a function returns."""
    return lambda function: lambda *args, **options: change(function(*args, **options))


def shifted(amount):
    return altered(lambda value: value + amount)


def with_fields(**values):
    return altered(lambda result: replace(result, **values))


def in_pairs(field, amount):
    return ensembles, "pair_statistics", shifted(amount * (np.array(PairStatistics._fields) == field))


def too_cold(metropolis):
    return lambda mdp, alpha, *args, **options: metropolis(mdp, 1.1 * alpha, *args, **options)


SWAPPED_LAWS = altered(lambda laws: laws._replace(gumbel=laws.weibull, weibull=laws.gumbel))
LESS_MEMORY = altered(lambda rows: rows * (0.5 + 0.5 * np.eye(rows.shape[-1])))
DOUBLE_VALUES = altered(lambda rows: rows * [[[1]], [[2]], [[1]]])
SLOW_DECAY = altered(lambda found: {n: replace(each, value=each.value * n**0.5) for n, each in found.items()})
WITHOUT_BEST_ROOT = altered(lambda roots: sorted(roots, key=lambda x: x.entropy + x.alpha * x.v)[:-1])

# A claim, and a function of a module that it depends on, with the fault to put into that.
FAULTS = [
    ("dmfp.value-iteration.printed", bellman, "best_return", shifted(Fraction(1, 10**9))),
    ("dmfp.gumbel-accuracy.printed", extremes, "compare", SWAPPED_LAWS),
    ("dmfp.weibull.printed", extremes, "compare", SWAPPED_LAWS),
    ("dmfp.maximum-law.printed", maxima, "exact_cdf", altered(lambda chance: chance**1.1)),
    ("dmfp.poisson-lemma.printed", maxima, "at_exceedances", altered(lambda chances: chances * 1.01)),
    ("dmfp.poisson-error.range", maxima, "exceedance_chances", altered(lambda chances: chances / 2)),
    ("dmfp.local-chaos.printed", *in_pairs("with_sibling_reward", 0.1)),
    ("dmfp.local-chaos.rewards", *in_pairs("mean_product", 0.01)),
    ("dmfp.independence.flat-prior", *in_pairs("mean_square", 0.02)),
    ("dmfp.independence.flat-prior", *in_pairs("sibling_squares", 0.1)),
    ("dmfp.independence.corrected", *in_pairs("sibling", -0.1)),
    ("dmfp.iterate-correlation.printed", ensembles, "iterate_covariances", LESS_MEMORY),
    ("dmfp.finite-horizon.printed", ensembles, "iterate_covariances", DOUBLE_VALUES),
    ("dmfp.vanishing-variance.printed", *in_pairs("term_second", 0.05)),
    ("dmfp.vanishing-variance.corrected", *in_pairs("mean_square", 0.2)),
    ("dmfp.figure-setting.gap", convergence, "sampled_sums", shifted(np.array([0, 0, 3.0, 0, 0, 0]))),
    (
        "dmfp.any-posterior.self-consistent",
        any_posterior,
        "solve_dmfp",
        altered(lambda solution: replace(solution, var=1.5 * solution.var)),
    ),
    (
        "dmfp.any-posterior.self-consistent",
        any_posterior,
        "dmfp_iterates",
        altered(lambda iterates: replace(iterates, mean=iterates.mean + 0.15)),
    ),
    ("dmfp.any-posterior.diagnostic", any_posterior, "solve_dmfp", with_fields(missing_variance=0)),
    (
        "dmfp.correlated.accuracy",
        correlated,
        "_closure",
        altered(lambda solution: replace(solution, var=solution.var / 4)),
    ),
    ("dmfp.limit-law.fixed-point", true_law, "limit_law", with_fields(mean=17.832)),
    ("dmfp.finite-size.first-order", convergence, "influence_moments", altered(lambda _: (0, 0, 0))),
    ("dmfp.finite-size.variance", convergence, "finite_size_terms", with_fields(first_order=0)),
    ("dmfp.finite-size.mean", convergence, "limit_law", with_fields(mean=19.165)),
    ("saul-singh.shell-range", shells, "shell_extremes", altered(lambda ends: (ends[0], ends[1] + 1e-3))),
    ("saul-singh.shell-concentration", estimates, "on_shells", SLOW_DECAY),
    (
        "saul-singh.learning-root.printed",
        branches,
        "most_probable",
        altered(lambda best: replace(best, v=best.v + 1e-4)),
    ),
    ("saul-singh.learning-root.corrected", branches, "roots", WITHOUT_BEST_ROOT),
    ("saul-singh.any-law.best-return", landscape, "best_return", shifted(0.1)),
    ("saul-singh.any-law.entropy", landscape, "entropy", shifted(0.004)),
    ("saul-singh.any-law.shell-entropy", landscape, "shell_entropy", shifted(0.008)),
    ("saul-singh.any-law.typical-return", landscape, "typical_return", shifted(0.008)),
    ("saul-singh.any-law.learning-curve", landscape, "learning_curve", shifted(0.05)),
    ("saul-singh.learning-jump", landscape, "learning_curve", shifted(0.02)),
    ("saul-singh.exact-counts", landscape, "count_policies", shifted(1)),
    ("saul-singh.exact-counts.entropy", landscape, "entropy", shifted(0.005)),
    ("saul-singh.exact-counts.metropolis", simulations, "metropolis", too_cold),
]

# How to spoil the formula that a claim rests on, where adding a little to it would leave the claim true.
SPOILERS = {
    "dmfp.limit-law.fixed-point": lambda expr: expr * sp.Rational(199, 200),
    "saul-singh.value-inverse": lambda expr: expr / 100,
    "saul-singh.threshold-policy": lambda expr: expr / 10,
    "saul-singh.sommerfeld.remainder": lambda expr: -expr,
    "saul-singh.shell-single-peak": lambda expr: expr + sp.cos(40 * v),
    "saul-singh.shell-unique-extremes": lambda expr: mu,
    "saul-singh.typical-return.falls": lambda expr: -expr,
    "saul-singh.learning-curve": lambda expr: expr + v / 2,
    "saul-singh.entropy-roots": lambda expr: expr + sp.Rational(1, 500),
    "saul-singh.shell-roots": lambda expr: expr + sp.Rational(1, 500),
}


def checks_that(condition):
    return [
        pytest.param(claim, check, id=f"{claim.id}-{number}")
        for claim in CLAIMS.values()
        for number, check in enumerate(claim.checks)
        if condition(check)
    ]


ON_A_FORMULA = checks_that(lambda check: check.given)
STATEMENTS = checks_that(lambda check: isinstance(check, Holds) and not check.given)


def verdict(claim):
    return decide(list(gather(claim, Context("quick", level=1e-7)))).verdict


def test_no_claim_without_a_formula_is_left_out():
    shown = {name for name, *_ in FAULTS} | {case.values[0].id for case in ON_A_FORMULA + STATEMENTS}
    assert shown == set(CLAIMS)


@pytest.mark.parametrize(("name", "module", "function", "fault"), FAULTS, ids=[case[0] for case in FAULTS])
def test_a_fault_is_refuted(monkeypatch, name, module, function, fault):
    monkeypatch.setattr(module, function, fault(getattr(module, function)))
    assert verdict(CLAIMS[name]) == "refuted"


@pytest.mark.parametrize(("claim", "check"), ON_A_FORMULA)
def test_a_spoiled_formula_is_refuted(claim, check):
    spoil = SPOILERS.get(claim.id, lambda expr: expr + sp.Rational(1, 20))
    spoiled = replace(check, given=replace(check.given, expr=spoil(check.given.expr)))
    assert verdict(replace(claim, checks=(spoiled,))) == "refuted"


@pytest.mark.parametrize(("claim", "check"), STATEMENTS)
def test_a_statement_with_one_side_moved_is_refuted(claim, check):
    moved = [
        replace(each, right=each.right + sp.Rational(1 if ">" in each.relation else -1, 20))
        for each in check.statements(NO_FORMULA)
    ]
    assert verdict(replace(claim, checks=(Holds(lambda _: moved),))) == "refuted"


def test_the_test_for_one_root_fails_for_normal_rewards():
    claim = CLAIMS["saul-singh.learning-curve"]
    check = replace(claim.checks[-1], compute=partial(learning._slope_rises, branches.normal, (0.99,)))
    assert verdict(replace(claim, checks=(check,))) == "refuted"
