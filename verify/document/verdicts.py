"""Ask the judge about what the screen has let through."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from derivata.verify.document.screen.attempts import Attempt, Sides
from derivata.verify.document.screen.rounding import rounded_sides
from derivata.verify.document.screen.sampling import Region, Sampling
from derivata.verify.document.stating import Kinds, Stated, state
from derivata.verify.errors import InputError
from derivata.verify.judge.context import Context
from derivata.verify.judge.dispatch import judge
from derivata.verify.judge.verdict import Decision, decide
from derivata.verify.language.statement import Statement
from derivata.verify.language.tree import ReadingError, call, chain
from derivata.verify.reading.claims import read_tree
from derivata.verify.reading.setting import Setting

HOLDS = ("proved", "supported")
_DOMAINS: dict[Region, tuple[str, ...]] = {
    "real": ("real",),
    "positive": ("positive",),
    "small": ("(0, 1)", "(0, 1/2)"),
    "large": ("(1, oo)",),
}
_MOST_KINDS = 3
_NEEDS_SIGN = ("log", "sqrt", "root", "real_root", "gamma", "factorial", "oo")


def decided(stated: Stated, relation: str, context: Context) -> Decision:
    """A claim that the language cannot take is undecided, with the reason."""
    try:
        statements = _statements(stated, relation)
    except (ReadingError, InputError) as error:
        return Decision("undecided", str(error).splitlines()[0])
    return decide([evidence for statement in statements for evidence in judge(statement, context)])


def is_ill_formed(stated: Stated, relation: str) -> bool:
    """Whether the claim language refuses it, as it does where shapes do not fit."""
    try:
        _statements(stated, relation)
    except (ReadingError, InputError):
        return True
    return False


def _statements(stated: Stated, relation: str) -> Sequence[Statement]:
    sides = [stated.left, stated.right]
    tree = call("Approx", *sides, at=0) if relation == "≈" else chain(sides, [relation], 0)
    return read_tree(tree, Setting.declare(stated.symbols, assume=stated.assume)).statements


def widest(
    attempt: Attempt, sampling: Sampling, context: Context, written: Sides | None = None
) -> tuple[Decision, Kinds]:
    """The verdict under the widest kinds under which the step holds, or else under the last tried."""
    if rounded := rounded_sides(attempt, written or attempt.written):
        return decided(state(attempt, Kinds(), rounded), "≈", context), Kinds()
    tried: dict[str, Decision] = {}
    for kinds in _narrowing(attempt, sampling, written):
        stated = state(attempt, kinds, written)
        if (key := repr(stated.symbols)) not in tried:
            tried[key] = decided(stated, attempt.relation, context)
        decision = tried[key]
        undecided = decision.verdict == "undecided" and kinds.numbers != "real"
        if decision.verdict in HOLDS or undecided or len(tried) == _MOST_KINDS:
            break
    return decision, kinds


def _narrowing(attempt: Attempt, sampling: Sampling, written: Sides | None) -> Iterator[Kinds]:
    """A logarithm or a root suggests positive numbers, and of a matrix a positive definite one."""
    nodes = [node for side in attempt.sides for node in side.walk()]
    signed = any(
        node.value in _NEEDS_SIGN or (node.kind == "pow" and node.args[1].integer() is None) for node in nodes
    )
    structures = [sampling.structure, *["positive definite"] * signed]
    regions: list[Region] = ["positive"] if signed else ["real", "positive"]
    for region in dict.fromkeys([*regions, sampling.region]):
        if region == sampling.region or attempt.agrees(replace(sampling, region=region), written):
            for domain, structure in product(_DOMAINS[region], structures):
                yield Kinds(domain, "matrix" if structure == "general" else f"{structure} matrix")
