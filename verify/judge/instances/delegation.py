"""Hand instances to the whole judge, as their limits and extrema need."""

from dataclasses import replace
from itertools import islice

from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.instances.expansion import expansions
from derivata.verify.judge.instances.search import reach
from derivata.verify.judge.protocol import Judge
from derivata.verify.judge.verdict import decide
from derivata.verify.judge.work import SECOND, Budget
from derivata.verify.language.statement import Statement

_MOST_ENTRIES = 4  # Of a matrix relation, that are judged at one instance.
_FEWEST = 3


def delegate(statement: Statement, context: Context, judge: Judge) -> Evidence:
    count = context.size(6, 12, 36)
    inner = replace(context, profile="quick").share(count * _MOST_ENTRIES)
    held, reasons = [], []
    with Budget(context.size(2, 5, 30) * SECOND) as budget:
        for expansion in islice(expansions(statement, context.seed), count):
            entries = expansion.statements()
            for entry in entries[:: -(len(entries) // -_MOST_ENTRIES)]:
                evidence = list(judge(entry, inner))
                decision = decide(evidence)
                if decision.verdict == "refuted":
                    assert decision.witness is not None
                    against = next(item for item in evidence if item.outcome == "disagrees")
                    return replace(against, witness=expansion.witness(decision.witness, entry))
                if decision.verdict == "undecided":
                    reasons.append(decision.reason)
                    break
            else:
                held.append(expansion.instance)
    if held and len(reasons) <= 2 * len(held) and (len(held) >= _FEWEST or not (reasons or budget.exhausted)):
        detail = f"it holds at {len(held)} instance{'s' * (len(held) > 1)}{reach(held[0].problem, held)}"
        return Evidence("precision", "agrees", detail, strength={"points": len(held)})
    reason = reasons[0] if reasons else "too few could be made and written in scalars"
    return Evidence("precision", "inconclusive", f"the instances could not be judged: {reason}")
