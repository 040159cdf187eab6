"""Slips for code review: as commands of GitHub Actions, and as SARIF 2.1.0."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from derivata.verify.document.results import CheckedDocument, Place
from derivata.verify.report.document.wording import message, one_line, path_of, tally
from derivata.verify.report.streams import printable
from derivata.verify.report.versions import versions

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})
_SLIP_RULE = {
    "id": "slip",
    "name": "DerivationSlip",
    "shortDescription": {"text": "A step of a derivation does not hold"},
    "fullDescription": {"text": "The step is presented as derived, and fails under every reading tried."},
    "help": {"text": "Mend the step. If it is no consequence, write '% derivata: given' before its display."},
    "defaultConfiguration": {"level": "error"},
}


def github_annotations(documents: Sequence[CheckedDocument]) -> str:
    """An error for each slip and a warning for each notice, then the counts."""
    lines = []
    for document in documents:
        lines += [_command("error", document, step.place, "slip", message(step)) for step in document.slips]
        lines += [
            _command("warning", document, notice.place, "not read", notice.message)
            for notice in document.notices
        ]
    return "\n".join([*lines, tally(documents)])


def sarif(documents: Sequence[CheckedDocument]) -> str:
    """A log of one run, with a result for each slip and a notification for each notice."""
    notifications = [
        {
            "level": "warning",
            "message": _text(notice.message),
            "locations": [_location(document, notice.place)],
        }
        for document in documents
        for notice in document.notices
    ]
    run = {
        "tool": {"driver": {"name": "derivata", "version": versions()["derivata"], "rules": [_SLIP_RULE]}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": [result for document in documents for result in _results(document)],
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=1)


def _repository_path(document: CheckedDocument, place: Place) -> Path:
    """GitHub looks for a file from the root of the checkout, wherever the step that names it ran."""
    return path_of(document, place, Path(os.environ.get("GITHUB_WORKSPACE", ".")))


def _command(level: str, document: CheckedDocument, place: Place, title: str, text: str) -> str:
    file = _repository_path(document, place).as_posix().translate(_IN_PROPERTY)
    properties = f"file={file},line={place.line},col={place.column},title=derivata%3A {title}"
    return printable(f"::{level} {properties}::{text.translate(_IN_MESSAGE)}")


def _results(document: CheckedDocument) -> Iterator[dict[str, Any]]:
    seen: Counter[str] = Counter()
    for step in document.slips:
        # A slip stays the same alert when lines are added above it.
        digest = hashlib.sha256(f"{step.place.file} {one_line(step.latex)}".encode()).hexdigest()[:32]
        seen[digest] += 1
        yield {
            "ruleId": "slip",
            "ruleIndex": 0,
            "level": "error",
            "message": _text(message(step)),
            "locations": [_location(document, step.place)],
            "relatedLocations": [
                {
                    "id": number,
                    "message": _text("An equation that the step rests on"),
                    **_location(document, place),
                }
                for number, place in enumerate(step.uses, start=1)
            ],
            "partialFingerprints": {"step/v1": f"{digest}:{seen[digest]}"},
        }


def _location(document: CheckedDocument, place: Place) -> dict[str, Any]:
    path = _repository_path(document, place)
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix())
    region = {"startLine": place.line, "startColumn": place.column}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


def _text(text: str) -> dict[str, str]:
    """In a SARIF message, braces mark placeholders unless they are doubled."""
    return {"text": text.replace("{", "{{").replace("}", "}}")}
