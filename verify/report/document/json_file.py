"""A document's results as JSON, in the format of docs/json.md."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from derivata.verify.document.results import STATUSES, CheckedDocument, Step
from derivata.verify.report.json_file import results_json
from derivata.verify.results import Results


def documents_json(documents: Sequence[CheckedDocument]) -> str:
    """A results file with no claims, and with `steps`, `notices` and `counts`."""
    steps, notices = [], []
    for document in documents:
        origin = {"document": document.path.as_posix()} if len(documents) > 1 else {}
        steps += [origin | _step(step) for step in document.steps]
        notices += [
            origin | asdict(notice.place) | {"message": notice.message} for notice in document.notices
        ]
    counts = {status: sum(document.counts[status] for document in documents) for status in STATUSES}
    run = Results("; ".join(document.path.name for document in documents), (), documents[0].seed)
    return results_json(run, steps=steps, notices=notices, counts=counts)


def _step(step: Step) -> dict[str, Any]:
    where_they_apply = {
        "label": step.label,
        "verdict": step.verdict,
        "grade": step.grade,
        "witness": step.witness and asdict(step.witness),
        "assumes": step.assumes,
        "uses": [f"{place.file}:{place.line}" for place in step.uses],
        "repairs": [
            {"statement": repair.statement, "change": repair.change, "verdict": repair.verdict}
            for repair in step.repairs
        ],
    }
    entry = asdict(step.place) | {"status": step.status, "latex": step.latex, "reason": step.reason}
    return entry | {name: value for name, value in where_they_apply.items() if value}
