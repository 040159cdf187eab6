"""What a run found in each paper: its errors, each counted once, and the remarks on it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from derivata.verify.claim import Erratum, Remark
from derivata.verify.papers.catalog import all_claims
from derivata.verify.papers.errata import ERRATA
from derivata.verify.papers.errata.remarks import REMARKS
from derivata.verify.papers.sources import SOURCES, Source
from derivata.verify.report.summary import SEVERITIES
from derivata.verify.results import ClaimResult


class Refuted(NamedTuple):
    """A claim that was refuted, with its erratum."""

    claim: ClaimResult
    erratum: Erratum


@dataclass(frozen=True)
class Error:
    """One error, and the refuted claims that repeat it or follow from it."""

    number: int
    claim: ClaimResult
    erratum: Erratum
    consequences: tuple[Refuted, ...]


@dataclass(frozen=True)
class Review:
    """The part of a run that is about one paper."""

    paper: str
    source: Source
    claims: tuple[ClaimResult, ...]
    errors: tuple[Error, ...]
    remarks: tuple[Remark, ...]

    @property
    def is_borne_out(self) -> bool:
        """Whether the run bears out the paper's assessment: it took every claim, and met no surprise."""
        catalogued = {claim.id for claim in all_claims() if claim.paper == self.paper}
        return {claim.id for claim in self.claims if claim.as_expected} == catalogued

    @property
    def count(self) -> str:
        """Such as "4 errors, none of which changes a result"."""
        serious = Counter(error.erratum.severity for error in self.errors)["result"]
        if len(self.errors) < 2:
            ending = "changes a result" if serious else "changes no result"
            return f"1 error, which {ending}" if self.errors else "no error"
        return f"{len(self.errors)} errors, {serious or 'none'} of which change{'s' * (serious < 2)} a result"


def reviews(claims: Sequence[ClaimResult]) -> list[Review]:
    """One for each paper among `claims`. An erratum appears only if the run refuted its claim."""
    numbers = count(1)
    holding = {claim.id for claim in claims if claim.as_expected and not claim.erratum}
    found = []
    for paper, source in SOURCES.items():
        own = tuple(claim for claim in claims if claim.paper == paper)
        refuted = _refuted(own)
        ids = {each.claim.id for each in refuted}
        errors = tuple(
            Error(
                next(numbers),
                claim,
                erratum,
                tuple(each for each in refuted if each.erratum.follows == claim.id),
            )
            for claim, erratum in refuted
            if erratum.follows not in ids
        )
        remarks = tuple(each for each in REMARKS if each.paper == paper and holding.issuperset(each.claims))
        if own:
            found.append(Review(paper, source, own, errors, remarks))
    return found


def _refuted(claims: Sequence[ClaimResult]) -> list[Refuted]:
    """The gravest first, and then in the order in which the errata are written."""
    written = {claim_id: place for place, claim_id in enumerate(ERRATA)}
    refuted = [Refuted(claim, claim.erratum) for claim in claims if claim.erratum and claim.as_expected]
    return sorted(
        refuted,
        key=lambda each: (
            list(SEVERITIES).index(each.erratum.severity),
            written.get(each.claim.id, len(written)),
        ),
    )
