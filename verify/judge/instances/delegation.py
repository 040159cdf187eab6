"""Hand instances to the whole judge, as their limits and extrema need."""

from dataclasses import replace
from itertools import islice

from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.instances.expansion import Expansion, expansions
from derivata.verify.judge.instances.instance import Instance
from derivata.verify.judge.instances.search import reach
from derivata.verify.judge.protocol import Judge
from derivata.verify.judge.verdict import decide
from derivata.verify.judge.work import SECOND, Budget, spent
from derivata.verify.language.statement import Statement

_MOST_ENTRIES = 4  # Of a matrix relation, that are judged at one instance.
_FEWEST = 3
_OVERTIME = 3


def delegate(statement: Statement, context: Context, judge: Judge) -> Evidence:
    count = context.size(6, 12, 36)
    inner = replace(context, profile="quick").share(count * _MOST_ENTRIES)
    held: list[Instance] = []
    reasons: list[str] = []
    units, started, is_whole = context.size(2, 5, 30) * SECOND, spent(), True
    with Budget(_OVERTIME * units) as budget:
        for expansion in islice(expansions(statement, context.seed), count):
            # One dear instance must not keep the claim from the few that support needs.
            left = units - (spent() - started)
            if left <= 0 and len(held) >= _FEWEST:
                break
            with Budget(left if len(held) >= _FEWEST else max(left, units * 2 / 3)) as own:
                found = _judged(expansion, inner, judge)
                if isinstance(found, Evidence):
                    return found
                reasons += [found] if found else []
                held += [] if found else [expansion.instance]
            is_whole = is_whole and not own.exhausted
    is_whole = is_whole and not (reasons or budget.exhausted)
    if held and len(reasons) <= 2 * len(held) and (len(held) >= _FEWEST or is_whole):
        detail = f"it holds at {len(held)} instance{'s' * (len(held) > 1)}{reach(held[0].problem, held)}"
        return Evidence("precision", "agrees", detail, strength={"points": len(held)})
    reason = reasons[0] if reasons else "too few could be made and written in scalars"
    return Evidence("precision", "inconclusive", f"the instances could not be judged: {reason}")


def _judged(expansion: Expansion, context: Context, judge: Judge) -> Evidence | str | None:
    """The evidence against an instance, or why it is undecided, or None if it holds."""
    entries = expansion.statements()
    for entry in entries[:: -(len(entries) // -_MOST_ENTRIES)]:
        evidence = list(judge(entry, context))
        decision = decide(evidence)
        if decision.verdict == "refuted":
            assert decision.witness is not None
            against = next(item for item in evidence if item.outcome == "disagrees")
            return replace(against, witness=expansion.witness(decision.witness, entry))
        if decision.verdict == "undecided":
            return decision.reason
    return None
