"""Tell the files that derivata wrote, in this version or an earlier one, from everybody else's.

A file is known by what it holds, so that one which is copied or checked in is still known.
"""

import hashlib
import json
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from derivata.verify.errors import InputError

Recogniser = Callable[[bytes], bool]

_LONGEST = 200_000_000  # Bytes; no output comes near it.
_CHECKSUM_COMMENT = b" % Once edited, this file is not replaced by derivata. "
_PDFTEX_HEADER = re.compile(rb"%PDF-\d\.\d\n%\xd0\xd4\xc5\xd8")
_CREATOR = (
    rb"/Creator ?\((derivata|\\376\\377" + b"".join(rb"\\000%c" % byte for byte in b"derivata") + rb")\)"
)
_FIGURE_PAGE = b"/MediaBox [ 0 0 453.6 "  # As wide as the report's text.
# The first version left no marks, so its reports are known by these.
_FIRST_COLOUR, _FIRST_HEADING = rb"\definecolor{proved}{HTML}{00704F}", b"How this report was made"
_LATER_MARK = b"pdfcreator=derivata"


def is_free(path: Path, is_ours: Recogniser) -> bool:
    """Whether writing `path` would lose nothing of anybody else's."""
    try:
        size = path.stat().st_size  # Unlike `exists`, this reports a link that leads round in a circle.
    except (FileNotFoundError, NotADirectoryError):
        return True
    if not path.is_file() or size > _LONGEST:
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


def with_checksum(source: bytes) -> bytes:
    """A report's source with its own digest in a comment on the first line."""
    first, _, rest = source.replace(b"\r\n", b"\n").partition(b"\n")
    return first + _CHECKSUM_COMMENT + hashlib.sha256(first + rest).hexdigest()[:16].encode() + b"\n" + rest


def is_report_source(content: bytes) -> bool:
    if _CHECKSUM_COMMENT not in content:
        # A later report that lacks its checksum has been edited.
        return _FIRST_COLOUR in content and _FIRST_HEADING in content and _LATER_MARK not in content
    content = content.replace(b"\r\n", b"\n")  # Git may have changed the line ends.
    return content == with_checksum(re.sub(re.escape(_CHECKSUM_COMMENT) + rb"\w*", b"", content))


def is_report_log(content: bytes) -> bool:
    return content.startswith(b"This is pdfTeX") and b"report.tex" in content and b"\\measured=" in content


def is_report_pdf(content: bytes) -> bool:
    information = _information(content)
    if not (information and _PDFTEX_HEADER.match(content)):
        return False
    if re.search(_CREATOR, information):
        return True
    # Only a page of its own counts: the stream of an included one has more keys. TeX sets kerns, not spaces.
    heading = b"[(%s)]TJ" % _FIRST_HEADING.replace(b" ", b"")
    for stream in re.finditer(rb"obj\s*<<\s*/Length \d+\s*/Filter /FlateDecode\s*>>\s*stream\r?\n", content):
        with suppress(zlib.error):
            page = zlib.decompressobj().decompress(memoryview(content)[stream.end() :], 1_000_000)
            if heading in re.sub(rb"\)-?\d+\(", b"", page):
                return True
    return False


def is_figure(content: bytes) -> bool:
    information = _information(content)
    if re.search(rb"/Derivata ?\(marked paper\)", information):
        return bool(_PDFTEX_HEADER.match(content))
    if b"Matplotlib" in information and re.search(_CREATOR, information):
        return True
    # The first version's were of one width, and lacked the date that Matplotlib adds by default.
    undated = b"Matplotlib pdf backend" in information and b"/CreationDate" not in information
    return undated and _FIGURE_PAGE in content


def _information(pdf: bytes) -> bytes:
    """A PDF's own information dictionary, or nothing if it was saved again, as with a reader's notes."""
    numbers = re.findall(rb"/Info (\d+) 0 R", pdf)
    if not numbers or len(re.findall(rb"startxref\s+\d+\s+%%EOF", pdf)) != 1:
        return b""
    found = re.search(rb"(?s)\n%s 0 obj\s*<<(.*?)>>\s*endobj" % numbers[-1], pdf)
    return found[1] if found else b""
