"""Read a document of any of the known formats."""

from dataclasses import dataclass
from pathlib import Path

from derivata.verify.document.results import Notice
from derivata.verify.document.source.expansion import Expander
from derivata.verify.document.source.files import Source
from derivata.verify.document.source.markdown import markdown_tokens, notebook_source
from derivata.verify.document.source.passages import Passage
from derivata.verify.document.source.scanning import scan
from derivata.verify.document.source.tokens import tokenize
from derivata.verify.document.suffixes import MARKDOWN_SUFFIXES, NOTEBOOK_SUFFIX

_MARKDOWN = (*MARKDOWN_SUFFIXES, NOTEBOOK_SUFFIX)


@dataclass(frozen=True)
class Document:
    passages: tuple[Passage, ...]
    notices: tuple[Notice, ...]
    files: tuple[str, ...]


def load(path: Path) -> Document:
    """An InputError means that the main file cannot be read. Any other fault is a notice."""
    source, suffix = Source.open(path, path.parent), path.suffix.lower()
    if suffix == NOTEBOOK_SUFFIX:
        source = notebook_source(source)
    expander = Expander(source, markdown_tokens(source) if suffix in _MARKDOWN else tokenize(source))
    passages = tuple(scan(expander))
    return Document(
        passages, tuple(expander.notices), tuple(dict.fromkeys(each.name for each in expander.sources))
    )
