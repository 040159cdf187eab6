"""A relation between sums over one range holds if it holds term by term."""

from dataclasses import replace

import sympy as sp

from derivata.derivations.domain import integers
from derivata.verify.judge.algebra.goal import Goal
from derivata.verify.judge.algebra.reduction import Reduction, holds
from derivata.verify.judge.algebra.scalars import terms, tidy
from derivata.verify.judge.algebra.sum_facts import Family, families
from derivata.verify.judge.algebra.words import Polynomial
from derivata.verify.judge.trees import make, parts
from derivata.verify.language.statement import Relation


def by_terms(goal: Goal) -> bool:
    """What stands outside the sums is shared out among the terms, equally or by weights that sum to 1."""
    if not sp.Tuple(goal.left, goal.right).has(sp.Sum):
        return False
    reduction = Reduction(goal)
    ring, gap = reduction.ring, reduction.gap
    if isinstance(gap, Polynomial):
        return False
    written = [part.args[-1][1:] for part in parts(goal.left, goal.right) if isinstance(part, sp.Sum)]
    for family in families(ring, reduction.atoms(gap)):
        summand = sp.Add(*(_opened(term, family) for term in terms(gap)))
        spans = [(ring.size(low), ring.size(high)) for low, high in written if high is not sp.oo]
        near = [
            span for span in spans if (span[0] - family.low).is_Integer and (span[1] - family.high).is_Integer
        ]
        for low, high in dict.fromkeys(near or [(family.low, family.high)]):
            over, count = replace(family, low=low, high=high), high - low + 1
            if not (count.is_positive or (count.is_nonnegative and reduction.relation != ">")):
                continue
            rest = tidy(gap - over.total(summand))
            weights = [w for w in family.weights() if over.total(w) == 1] + [1 / count] * bool(
                count.is_positive
            )
            for share in dict.fromkeys([rest * weight for weight in weights] if rest != 0 else [rest]):
                if holds(_at_an_index(goal, over, reduction.relation, ring.product_source(summand + share))):
                    return True
    return False


def _opened(term: sp.Expr, family: Family) -> sp.Expr:
    """A product with one of its sums replaced by the summand, or 0 if it has none."""
    for factor in sp.Mul.make_args(term):
        base, power = factor.as_base_exp()
        if base in family.summands and power.is_Integer and power > 0:
            return term / base * family.summands[base]
    return sp.S.Zero


def _at_an_index(goal: Goal, family: Family, relation: Relation, gap: sp.Expr) -> Goal:
    k = sp.Dummy("k", integer=True, **({"positive": True} if family.low.is_positive else {}))
    bounds = (make(sp.Le, k, family.high), make(sp.Ge, k, family.low))
    domains = {**goal.domains, k: integers(family.low if family.low.is_Integer else -sp.oo)}
    found = replace(goal, left=gap, relation=relation, right=sp.S.Zero, domains=domains)
    return replace(found, hypotheses=(*goal.hypotheses, *bounds)).where({family.k: k})
