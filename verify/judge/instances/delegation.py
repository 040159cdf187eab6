"""Hand instances to the whole judge, as their limits, extrema and random variables need."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice

import numpy as np
import sympy as sp
from flint import ctx

from derivata.verify.judge.context import Context
from derivata.verify.judge.enclose import NoValue
from derivata.verify.judge.evidence import Evidence
from derivata.verify.judge.instances.calculus import condition
from derivata.verify.judge.instances.generation import Generator
from derivata.verify.judge.instances.instance import Instance
from derivata.verify.judge.instances.matrices import Spread
from derivata.verify.judge.instances.numbers import BITS, entries, to_sympy
from derivata.verify.judge.instances.problem import Problem
from derivata.verify.judge.instances.search import reach
from derivata.verify.judge.instances.trial import sides
from derivata.verify.judge.instances.witness import described, with_entry
from derivata.verify.judge.protocol import Judge
from derivata.verify.judge.trees import conjuncts, names
from derivata.verify.judge.verdict import decide
from derivata.verify.judge.work import SECOND, Budget
from derivata.verify.language.statement import Statement

_MOST_ENTRIES = 4  # Of a matrix relation, that are judged at one instance.


def scalar_statements(instance: Instance, generator: Generator) -> dict[tuple[int, ...], Statement]:
    """One for each entry of the relation."""
    problem, statement = instance.problem, instance.problem.statement
    left, right = sides(instance)
    solver = generator.solver(tuple(int(instance.read((x, ()))) for x in problem.integers))
    assert solver is not None
    cases = solver.plan.cases_of(problem.passed_on)
    hypotheses = tuple(conjuncts(condition(case.scope(instance), case.condition) for case in cases))
    limit = statement.limit and replace(statement.limit, point=instance.expand(statement.limit.point))
    places = list(np.ndindex(left.shape)) if isinstance(left, np.ndarray) else [()]
    found = {}
    for place, one, other in zip(places, entries(left), entries(right), strict=True):
        one, other = to_sympy(one), to_sympy(other)
        parameters = [tree for law in instance.laws.values() for tree in law.parameters]
        used = names(sp.Tuple(one, other, *hypotheses, *parameters)) | ({limit.symbol} if limit else set())
        domains = {x: domain for x, domain in problem.domains.items() if x in used}
        found[place] = Statement(
            one, statement.relation, other, domains, dict(instance.laws), limit, hypotheses
        )
    return found


def delegate(problem: Problem, context: Context, judge: Judge) -> Iterator[Evidence]:
    generator = Generator(problem, context.seed)
    sizes, count = generator.sizes(most=2), context.size(5, 10, 24)
    spreads: tuple[Spread, ...] = ("small", "generic", "generic", "wild")
    repeats = max(2, count // max(len(sizes), 1))
    draws = [(each, spread) for each in sizes for spread in islice(cycle(spreads), repeats)]
    # Each statement gets the whole share: a failure ends the search, but any of them may raise the alarm.
    inner = replace(context, profile="quick").share(len(draws) * _MOST_ENTRIES)
    held: list[Instance] = []
    reasons: list[str] = []
    failure = None
    with Budget(context.size(2, 5, 30) * SECOND):
        for draw in draws:
            try:
                with ctx.workprec(BITS):
                    instance = generator.draw(*draw)
                    statements = scalar_statements(instance, generator) if instance else {}
            except NoValue as error:
                reasons.append(str(error))
                continue
            places = sorted(generator.random.sample(list(statements), min(_MOST_ENTRIES, len(statements))))
            for place in places:
                assert instance is not None
                evidence = list(judge(statements[place], inner))
                decision = decide(evidence)
                if decision.verdict == "refuted":
                    against = next(item for item in evidence if item.outcome == "disagrees")
                    with ctx.workprec(BITS):
                        witness = described(instance, with_entry(against.witness, *sides(instance), place))
                    failure = replace(against, witness=witness)
                elif decision.verdict == "undecided":
                    reasons.append(decision.reason)
                elif place == places[-1]:
                    held.append(instance)
                if decision.verdict in ("refuted", "undecided"):
                    break
            if failure:
                break
    if failure:
        yield failure
    elif len(held) >= min(3, len(draws)) and held and len(reasons) <= 2 * len(held):
        detail = f"it holds at {len(held)} instances{reach(problem, held)}"
        yield Evidence("precision", "agrees", detail, strength={"points": len(held)})
    else:
        reason = (
            reasons[0]
            if reasons
            else generator.trouble or "too few were found, or judged in the work allowed"
        )
        yield Evidence("precision", "inconclusive", f"the instances could not be judged: {reason}")
