"""Find what a refuted claim probably meant. Only what the judge finds to hold is offered."""

from collections.abc import Iterator
from itertools import islice

from flint import ctx

from derivata.verify.errors import InputError
from derivata.verify.judge.context import Context
from derivata.verify.judge.dispatch import judge
from derivata.verify.judge.evidence import Witness
from derivata.verify.judge.verdict import Verdict, decide
from derivata.verify.judge.work import SECOND, Budget, fresh_start, spent
from derivata.verify.language.statement import Statement
from derivata.verify.language.tree import ReadingError
from derivata.verify.reading.claims import Reading
from derivata.verify.repair.drafts import Draft, Variant
from derivata.verify.repair.probes import BITS
from derivata.verify.repair.proposals import Proposer
from derivata.verify.repair.screening import Passed, Screen
from derivata.verify.results import Repair

MOST_REPAIRS = 3
_FOR_MORE = SECOND // 2  # Past this much work, one repair is enough.
_FOR_ANY = 5 * SECOND  # Past this, no further variant is judged.
_PER_JUDGEMENT = 8 * SECOND
_LOOSE, _LARGE = 0.5, 3  # The slack and the cost past which a further repair is only noise.
_LARGEST = 400  # Parts of a relation.
_MOST_TEXTS = 12


def find_repairs(
    reading: Reading, failed_step: int | None, context: Context, witness: Witness | None = None
) -> list[Repair]:
    """Up to three repairs of a claim, or of the step of a chain that is refuted, the likeliest first."""
    place = (failed_step or 1) - 1
    if reading.setting is None or place >= len(reading.sources):
        return []
    try:
        draft = Draft.of(reading.sources[place], reading.setting)
    except (ReadingError, InputError):
        return []  # A name from SymPy may be one that cannot be typed.
    if draft.tree.size > _LARGEST:
        return []
    claim = reading.statements[place]
    point = {x: value for x, value in getattr(witness, "values", {}).items() if x in claim.domains}
    with fresh_start(), ctx.workprec(BITS):
        proposer = Proposer(draft, claim, reading.setting, Screen(claim, point, context.seed))
        started = spent()
        found = list(islice(_confirmed(proposer.rounds(), proposer, context, started), MOST_REPAIRS))
        return found or list(islice(_confirmed(proposer.last_resort(), proposer, context, started), 1))


def _confirmed(
    rounds: Iterator[list[tuple[Variant, Passed | None]]],
    proposer: Proposer,
    context: Context,
    started: float,
) -> Iterator[Repair]:
    seen: set[object] = set()
    deadline, found = started + _FOR_ANY, False
    while spent() < deadline and (variants := next(rounds, None)) is not None:
        for variant, passed in variants:
            if spent() > deadline or (passed and passed.fingerprint in seen):
                continue
            if found and passed and (passed.slack > _LOOSE or variant.cost > _LARGE):
                continue
            if written := _written(variant, passed, proposer):
                seen.add(passed and passed.fingerprint)
                verdict: Verdict = "undecided"
                with Budget(_PER_JUDGEMENT):
                    verdict = decide(list(judge(written[1], context))).verdict
                if verdict in ("proved", "supported"):
                    deadline, found = started + _FOR_MORE, True
                    yield Repair(written[0], variant.change, verdict)


def _written(variant: Variant, passed: Passed | None, proposer: Proposer) -> tuple[str, Statement] | None:
    """The text to offer, and the statement that it reads as, which is the one that the judge is asked."""
    for text in islice(variant.texts(), _MOST_TEXTS):
        try:
            tree = proposer.draft.parse(text, proposer.setting)
        except (ReadingError, InputError):
            continue
        statement = proposer.read(tree)
        again = statement and passed and proposer.screen.passed(statement)
        if statement and (passed is None or (again and again.fingerprint == passed.fingerprint)):
            return text, statement
    return None
