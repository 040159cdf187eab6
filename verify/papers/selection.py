"""Find claims by id, by pattern or by equation."""

import difflib
from collections.abc import Sequence
from fnmatch import fnmatchcase

from derivata.verify.claim import Claim
from derivata.verify.errors import InputError
from derivata.verify.papers.catalog import all_claims
from derivata.verify.papers.coverage import coverage
from derivata.verify.results import Coverage


def select(patterns: Sequence[str]) -> list[Claim]:
    """The claims that match any pattern, or all of them if there is none.

    A pattern is an id, a part of one, a glob over ids, or an equation such as `dmfp:4.4`.
    """
    wanted = {claim_id for pattern in patterns for claim_id in _matching_ids(pattern)}
    return [claim for claim in all_claims() if claim.id in wanted or not patterns]


def matching_equations(pattern: str) -> list[Coverage]:
    """The equations that a pattern such as `dmfp:4.4` or `saul-singh:4*` names."""
    return [row for row in coverage(all_claims()) if _matches(f"{row.paper}:{row.equation}", pattern)]


def _matching_ids(pattern: str) -> list[str]:
    ids = [claim.id for claim in all_claims()]
    if equations := matching_equations(pattern) if ":" in pattern else []:
        return [claim_id for row in equations for claim_id in row.claims]
    for glob in (pattern, f"*{pattern}*"):
        if pattern and (found := [claim_id for claim_id in ids if _matches(claim_id, glob)]):
            return found
    names = ids + [f"{row.paper}:{row.equation}" for row in coverage(all_claims())]
    nearest = difflib.get_close_matches(pattern, names, n=1)
    hint = f"did you mean {nearest[0]}?" if nearest else "`derivata list` names them all"
    raise InputError(f"no claim or equation matches {pattern!r}; {hint}")


def _matches(name: str, pattern: str) -> bool:
    return fnmatchcase(name.lower(), pattern.lower())
