"""Claims on the return of a policy: equations 3 to 14 and the footnote."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import product

import mpmath as mp
import sympy as sp

from derivata.derivations.domain import REAL
from derivata.derivations.formula import Formula, Step
from derivata.derivations.saul_singh import returns as derived
from derivata.derivations.saul_singh.symbols import a, gamma
from derivata.numerics.evidence.saul_singh.small_mdps import (
    REWARDS,
    Chain,
    Policy,
    arbitrary,
    jump_or_mine,
    mined_mean,
    policies,
)
from derivata.verify.checks import Case, Equals, Reference, Simulation, Stated, evaluator
from derivata.verify.claim import Claim
from derivata.verify.judge.context import Context
from derivata.verify.judge.statistics import Estimate
from derivata.verify.papers.saul_singh import estimates

TITLE = "The return of a policy"

_DISCOUNTS = (Fraction(0), Fraction(3, 4), Fraction(19, 20))
_SAMPLE_POLICY = (1, 0, 0, 1, 0, 1, 1, 0)
SAMPLE_CHAIN = jump_or_mine(REWARDS, _SAMPLE_POLICY, Fraction(3, 4))
SAMPLE_POINT = {"w": mined_mean(REWARDS, _SAMPLE_POLICY), "mu": "1/2", "gamma": "3/4"}
SAMPLE_SQUARES = mined_mean([reward**2 for reward in REWARDS], _SAMPLE_POLICY)


@cache
def _examples(most_states: int) -> list[tuple[dict, Policy, Chain]]:
    """Every policy of the example at each size, with the quantities that the formulas may need of it."""
    found = []
    for states, discount in product(range(1, most_states + 1), _DISCOUNTS):
        for policy in policies(states):
            point = {
                "policy": "".join(map(str, policy)),
                "N": Fraction(states),
                "gamma": discount,
                "mu": Fraction(sum(policy), states),
                "w": mined_mean(REWARDS, policy),
            }
            found.append((point, policy, jump_or_mine(REWARDS, policy, discount)))
    return found


def _path_sum(chain: Chain, start: int, steps: int) -> Fraction:
    return sum((chance * reward for chance, reward in chain.paths(start, steps)), Fraction(0))


def _recurrence(expr: sp.Expr) -> Iterator[Case]:
    """Sums over paths obey the recurrence from one length to the next, and so do the values."""
    for policy in policies(3):
        chain = arbitrary(policy, Fraction(3, 4))
        shorter, longer = ([_path_sum(chain, start, steps) for start in range(3)] for steps in (3, 4))
        for before, after in ((shorter, longer), (chain.values, chain.values)):
            for state, following in enumerate(chain.transitions @ before):
                backup = evaluator(expr, "math")(R=chain.rewards[state], W=following, gamma=chain.discount)
                yield Case({"policy": policy, "state": state}, after[state], "==", backup)


def _truncated_paths(bound: sp.Expr) -> Iterator[Case]:
    for policy, discount, steps in product(policies(3), (Fraction(1, 100), Fraction(3, 4)), (1, 2, 4)):
        chain = arbitrary(policy, discount)
        allowed = evaluator(bound, "math")(gamma=discount, K=steps, R=max(abs(chain.rewards)))
        for state, value in enumerate(chain.values):
            point = {"policy": policy, "gamma": discount, "K": steps, "state": state}
            yield Case(point, abs(value - _path_sum(chain, state, steps)), "<=", allowed)


_ANY_CHAIN = {"N": "integer [1, oo)", "P": "stochastic matrix(N, N)", "R": "vector(N)", "g": "[0, 1)"}
_VALUES = ("V = Sum(g**t*P**t*R, (t, 0, oo))",)
_WALKED = arbitrary((0, 1, 1), Fraction(1, 4))
_WALKS = Simulation(
    "discounted rewards of walks from a uniform start",
    lambda context, **_: estimates.trials(context, _WALKED),
    [{"V": _WALKED.values.mean(), "gamma": _WALKED.discount}],
    given=Formula("V", sp.Symbol("V"), {sp.Symbol("V"): REAL}),  # Found by inversion, in the point above.
)


def _worst_truncation(bound: sp.Expr) -> Iterator[Case]:
    for discount, steps in product(_DISCOUNTS, (1, 2, 3)):
        chains = [jump_or_mine(REWARDS, policy, discount) for policy in policies(3)]
        worst = max(abs(chain.values[i] - _path_sum(chain, i, steps)) for chain in chains for i in range(3))
        point = {"gamma": discount, "K": steps, "R": max(map(abs, REWARDS[:3]))}
        yield Case(point, worst, "==", evaluator(bound, "math")(**point))


def _entries(expr: sp.Expr) -> Iterator[Case]:
    for point, policy, chain in _examples(3):
        for i, j in product(range(len(policy)), repeat=2):
            at = {**point, "a": policy[i], "delta": int(i == j), "r": REWARDS[i]}
            yield Case(at, chain.transitions[i, j], "==", evaluator(expr[0], "math")(**at))
            yield Case(at, chain.rewards[i], "==", evaluator(expr[1], "math")(**at))


def _visit_equations(expr: sp.Expr) -> Iterator[Case]:
    coefficient = evaluator(expr, "math")
    for point, policy, chain in _examples(4):
        for k in range(len(policy)):
            terms = (
                coefficient(**point, a=policy[j], delta=int(j == k)) * x for j, x in enumerate(chain.visits)
            )
            yield Case({**point, "k": k}, sum(terms), "==", 1)


def _visits(expr: sp.Expr) -> Iterator[Case]:
    for point, policy, chain in _examples(5):
        for action, visits in zip(policy, chain.visits, strict=True):
            yield Case({**point, "a": action}, visits, "==", evaluator(expr, "math")(**point, a=action))


def _returns(expr: sp.Expr) -> Iterator[Case]:
    for point, _, chain in _examples(6):
        yield Case(point, chain.normalised_return, "==", evaluator(expr, "math")(**point))


def _added_weights(gamma: mp.mpf) -> mp.mpf:
    return mp.fsum(gamma**t for t in range(int(mp.log(mp.eps) / mp.log(gamma)) + 1))


def _normalised_trials(context: Context, gamma: float, **_: float) -> Estimate:
    return estimates.trials(context, SAMPLE_CHAIN, 1 - gamma)


CLAIMS = (
    Claim(
        "saul-singh.horizon",
        "The effective horizon",
        "saul-singh",
        ("4",),
        "printed",
        (
            Equals(lambda: derived.HORIZON_SERIES),
            Reference("the weights added one by one", _added_weights, [{"gamma": "1/3"}, {"gamma": "3/4"}]),
        ),
        derived.HORIZON,
    ),
    Claim(
        "saul-singh.value-recurrence",
        "The recurrence for the values",
        "saul-singh",
        ("5",),
        "printed",
        (
            Stated("V == R + g*P*V", _ANY_CHAIN, define=_VALUES),
            Reference(
                "every path and policy of an unstructured 3-state MDP", _recurrence, given=derived.BACKUP
            ),
        ),
        prose="A state's value is its reward plus the discounted mean of the next state's value.",
        steps=derived.BACKUP.steps,
    ),
    Claim(
        "saul-singh.value-inverse",
        "Values by matrix inversion",
        "saul-singh",
        ("6",),
        "printed",
        (
            Stated("V == inv(eye(N) - g*P)*R", _ANY_CHAIN, define=_VALUES),
            Reference(
                "sums over all paths approach the inverse within the footnote's bound",
                _truncated_paths,
                given=derived.TRUNCATION_BOUND,
            ),
            _WALKS,
        ),
        prose=r"The expected discounted rewards (3) are $(I - \gamma P)^{-1} R$.",
        steps=(
            Step("Collect the values in (5). The matrix is diagonally dominant.", r"(I - \gamma P) V = R"),
        ),
    ),
    Claim(
        "saul-singh.example-dynamics",
        "Transitions and rewards of the example",
        "saul-singh",
        ("8", "9"),
        "printed",
        (Reference("MDPs of up to 3 states, built from the paper's description", _entries),),
        derived.DYNAMICS,
        note="These put the example into the definitions (1) and (2), so there is nothing to prove.",
    ),
    Claim(
        "saul-singh.visit-equations",
        "The linear equations for the visits",
        "saul-singh",
        ("13",),
        "printed",
        (
            Equals(lambda: derived.delta - gamma * derived.example_dynamics()[0]),
            Reference("visits by exact inversion, for every policy of up to 4 states", _visit_equations),
        ),
        derived.VISIT_COEFFICIENT,
    ),
    Claim(
        "saul-singh.visits",
        "Discounted visits to a state",
        "saul-singh",
        ("14",),
        "printed",
        (
            Equals(derived.solved_visits),
            Reference("exact inversion, for every policy of up to 5 states", _visits),
        ),
        derived.VISITS,
    ),
    Claim(
        "saul-singh.return",
        "The return of a policy in closed form",
        "saul-singh",
        ("11",),
        "printed",
        (
            Equals(lambda: (1 - gamma) * derived.solved_visits().subs(a, 1) * derived.w),
            Reference("exact inversion, for every policy of up to 6 states", _returns),
            Simulation("normalised trials in an 8-state MDP", _normalised_trials, [SAMPLE_POINT]),
        ),
        derived.RETURN,
    ),
    Claim(
        "saul-singh.truncation-bound",
        "The error of a trial cut after K steps, given that at worst each later step pays the largest reward",
        "saul-singh",
        (),
        "printed",
        (
            Equals(lambda: derived.TAIL_SERIES),
            Reference("the largest error over every policy and start of a 3-state MDP", _worst_truncation),
        ),
        derived.TRUNCATION_BOUND,
        section="footnote 1",
        note="The bound is sharp: mining the reward of largest size attains it.",
    ),
)
