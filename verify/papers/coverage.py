"""Which claims bear on each numbered equation, and which equations an error reaches."""

from collections.abc import Sequence

from derivata.derivations.formula import Equation
from derivata.verify.claim import Claim
from derivata.verify.papers.sources import SOURCES
from derivata.verify.results import Coverage


def reach(claim: Claim) -> tuple[str, ...]:
    """The later equations that inherit a claim's error through the paper's dependency graph."""
    if claim.erratum is None:
        return ()
    equations = [each for each in SOURCES[claim.paper].equations if each.label not in claim.erratum.stops_at]
    reached = set(claim.equations)
    while fresh := {each.label for each in equations if reached.intersection(each.uses)} - reached:
        reached |= fresh
    return tuple(each.label for each in equations if each.label in reached.difference(claim.equations))


def coverage(claims: Sequence[Claim]) -> tuple[Coverage, ...]:
    """A row for every definition and assumption, and for every derived equation that `claims` check."""
    rows = (_row(paper, equation, claims) for paper in SOURCES for equation in SOURCES[paper].equations)
    return tuple(row for row in rows if row.claims or row.status != "checked")


def _row(paper: str, equation: Equation, claims: Sequence[Claim]) -> Coverage:
    ours = [claim for claim in claims if claim.paper == paper]
    direct = [claim for claim in ours if equation.label in claim.equations]
    if equation.role == "derived" or any(claim.erratum for claim in direct):
        return Coverage(paper, equation.label, equation.summary, "checked", _ids(direct))
    users = direct or _nearest_users(SOURCES[paper].equations, equation.label, ours)
    return Coverage(paper, equation.label, equation.summary, equation.role, _ids(users))


def _nearest_users(equations: Sequence[Equation], label: str, claims: Sequence[Claim]) -> list[Claim]:
    """The claims on the first equations that rest on `label`."""
    frontier, seen = {label}, {label}
    while frontier := {each.label for each in equations if frontier.intersection(each.uses)} - seen:
        if users := [claim for claim in claims if frontier.intersection(claim.equations)]:
            return users
        seen |= frontier
    return []


def _ids(claims: Sequence[Claim]) -> tuple[str, ...]:
    return tuple(claim.id for claim in claims)
