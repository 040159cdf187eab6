"""Results as JSON, in the format of docs/json.md."""

import json
import math
from dataclasses import asdict
from typing import Any

from derivata.verify.judge.evidence import Evidence
from derivata.verify.report.versions import versions
from derivata.verify.results import ClaimResult, Results

SCHEMA = 1
_ERRATUM_KEYS = (
    "severity",
    "text",
    "corrected_by",
    "stops_at",
    "title",
    "printed",
    "should_read",
    "changes",
    "follows",
)


def results_json(results: Results, **further_keys: Any) -> str:
    """The text of the results file. It holds no times, so equal runs give equal files."""
    document = {
        "schema": SCHEMA,
        "title": results.title,
        "profile": results.profile,
        "seed": results.seed,
        "versions": versions(),
        "claims": [_claim(claim) for claim in results.claims],
        "coverage": [asdict(row) for row in results.coverage],
    }
    return json.dumps(document | further_keys, indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def _claim(claim: ClaimResult) -> dict[str, Any]:
    witness = claim.decision.witness
    entry: dict[str, Any] = {
        "id": claim.id,
        "verdict": claim.decision.verdict,
        "expected": claim.expected,
        "reason": claim.decision.reason,
        "statement": [line.text for line in claim.statement],
        "domain": [line.text for line in claim.domain],
        "evidence": [_evidence(item) for item in claim.evidence],
        "witness": asdict(witness) if witness else {},
    }
    if claim.paper:
        entry |= {"paper": claim.paper, "equations": claim.equations, "form": claim.form}
    if claim.erratum:
        entry["erratum"] = {name: getattr(claim.erratum, name) for name in _ERRATUM_KEYS}
        entry["erratum"]["reaches"] = claim.reaches
    if claim.decision.verdict == "refuted":
        entry |= {"grade": claim.decision.grade, "repairs": [asdict(repair) for repair in claim.repairs]}
    optional = ("title", "prose", "section", "note", "file", "failed_step", "warnings")
    return entry | {name: getattr(claim, name) for name in optional if getattr(claim, name)}


def _evidence(item: Evidence) -> dict[str, Any]:
    entry = {name: value for name, value in asdict(item).items() if value}
    if item.strength:
        entry["strength"] = {name: _number(value) for name, value in item.strength.items()}
    return entry


def _number(value: float) -> float | None:
    if not math.isfinite(value):
        return None
    return value if isinstance(value, int) else float(value)
