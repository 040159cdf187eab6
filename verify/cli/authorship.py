"""Tell the files that derivata wrote, in this version or an earlier one, from everybody else's.

A file is known by what it holds, so that one which is copied or checked in is still known.
"""

import json
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from derivata.verify.errors import InputError

Recogniser = Callable[[bytes], bool]

_LONGEST = 200_000_000  # Bytes; no output comes near it.
_LAST_HEADING = "How this report was made"  # Of every report.


def is_free(path: Path, is_ours: Recogniser) -> bool:
    """Whether writing `path` would lose nothing of anybody else's."""
    if not path.exists():
        return True
    if not path.is_file() or path.stat().st_size > _LONGEST:
        return False
    content = path.read_bytes()
    return not content or is_ours(content)


def require_free(path: Path, is_ours: Recogniser, option: str) -> None:
    if not is_free(path, is_ours):
        raise InputError(
            f"{option} would overwrite {path}, which derivata did not write; move it, or choose another name"
        )


def is_results(content: bytes) -> bool:
    try:
        document = json.loads(content)
        return "schema" in document and "claims" in document and "derivata" in document["versions"]
    except (ValueError, TypeError, KeyError, RecursionError):
        return False


def is_report_source(content: bytes) -> bool:
    return b"\\definecolor{proved}{HTML}{00704F}" in content and _LAST_HEADING.encode() in content


def is_report_log(content: bytes) -> bool:
    return content.startswith(b"This is pdfTeX") and b"report.tex" in content and b"\\measured=" in content


def is_report_pdf(content: bytes) -> bool:
    if b"/Creator(derivata)" in content.replace(b"/Creator (", b"/Creator("):
        return True
    # The first version left no mark, so look for its last heading. TeX sets kerns and not spaces.
    heading = _LAST_HEADING.replace(" ", "").encode()
    for stream in re.finditer(rb">>\s*stream\r?\n", content):
        with suppress(zlib.error):
            page = zlib.decompressobj().decompress(memoryview(content)[stream.end() :], 1_000_000)
            if b"[(%s)]TJ" % heading in re.sub(rb"\)-?\d+\(", b"", page):
                return True
    return False


def is_figure(content: bytes) -> bool:
    if re.search(rb"/Derivata ?\(marked paper\)", content):
        return True
    # Matplotlib dates a figure unless it is told not to, as it is here.
    return (
        content.startswith(b"%PDF")
        and b"Matplotlib pdf backend" in content
        and b"/CreationDate" not in content
    )
