"""Fingerprints of source code, by which caches know that it has changed."""

import hashlib
from pathlib import Path


def source_digest(files: list[Path]) -> str:
    """A short fingerprint of the contents of source files."""
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in sorted(files))).hexdigest()[:20]
