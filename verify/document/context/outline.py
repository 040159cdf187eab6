"""Place each formula of a document: its section, the words around it and the comments in force."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from derivata.verify.document.context.declarations import Declarations
from derivata.verify.document.context.directives import KEYWORDS, declare
from derivata.verify.document.context.prose import FORMULA, first_sentence, last_sentence
from derivata.verify.document.results import Notice
from derivata.verify.document.source.passages import (
    Closing,
    Directive,
    Formula,
    Heading,
    Opening,
    Passage,
    Prose,
)
from derivata.verify.errors import InputError
from derivata.verify.language.names import quoted, suggestion
from derivata.verify.language.tree import ReadingError

# Each of these starts afresh, so that a letter need not mean in it what it meant in the last.
_SEPARATE = re.compile(
    r"ex(a|ample|mp|ercise)?|eg|problem|question|homework|theorem|thm|lem(ma)?|prop(osition)?|cor(ollary)?"
    r"|def(inition|i|n)?"
)


@dataclass(frozen=True)
class Comments:
    """The directives in force at one place."""

    declared: Declarations = field(default_factory=Declarations)
    relations: tuple[Directive, ...] = ()  # Each `assume` and `define`, without its keyword.


@dataclass
class Entry:
    """A formula in its surroundings."""

    formula: Formula
    section: int
    topic: int  # Counts sections, examples, exercises and theorems.
    comments: Comments
    before: str  # The sentence that leads to it.
    paragraph: str  # All the words since the last display.
    after: str = ""  # The sentence that follows it.
    mark: str = ""  # "given" or "skip", from a comment.

    def ends(self, sentence: str) -> bool:
        """Whether it is a display that ends this sentence."""
        return bool(self.formula.display) and self.before.strip(" .,\n") == sentence.strip(" .,\n")


@dataclass
class Outline:
    entries: list[Entry] = field(default_factory=list)
    sections: list[str] = field(default_factory=lambda: [""])  # The prose of each.
    notices: list[Notice] = field(default_factory=list)


def outline(passages: Iterable[Passage]) -> Outline:
    return _Walk().over(passages)


class _Walk:
    def __init__(self) -> None:
        self.found = Outline()
        self.comments = Comments()
        self.scopes: list[tuple[str | int, Comments]] = []  # Each with the comments to go back to at its end.
        self.topic, self.mark, self.words = 0, "", ""
        self.waiting: list[tuple[Entry, int]] = []  # For the words after them, which start at these offsets.

    def over(self, passages: Iterable[Passage]) -> Outline:
        for passage in passages:
            match passage:
                case Prose(text):
                    self.words += text
                case Formula():
                    self._formula(passage)
                case Directive():
                    self._directive(passage)
                case Heading(level):
                    self._end_paragraph()
                    ended = [isinstance(scope, int) and scope >= level for scope, _ in self.scopes]
                    self._leave(ended.index(True) if True in ended else len(ended))
                    self.scopes.append((level, self.comments))
                    self.found.sections.append("")
                    self.topic += 1
                case Opening(name):
                    self.scopes.append((name, self.comments))
                    if _SEPARATE.fullmatch(name):
                        self._end_paragraph()
                        self.topic += 1
                        self.words = "Let " * name.startswith("def") + "exercise " * name.startswith(
                            ("exer", "prob")
                        )
                case Closing(name):
                    opened = [scope for scope, _ in self.scopes]
                    if name in opened:
                        self._leave(len(opened) - 1 - opened[::-1].index(name))
                    self.topic += name.startswith(("exa", "exmp", "eg"))
        self._end_paragraph()
        return self.found

    def _leave(self, place: int) -> None:
        """End a scope, with those inside it."""
        if place < len(self.scopes):
            self.comments, self.scopes = self.scopes[place][1], self.scopes[:place]

    def _formula(self, formula: Formula) -> None:
        entries, recent = self.found.entries, self.words[-1500:]
        entry = Entry(
            formula, len(self.found.sections) - 1, self.topic, self.comments, last_sentence(recent), recent
        )
        if formula.display:
            self._end_paragraph()
            entry.mark, self.mark = self.mark, ""
        else:
            self.words += f"{FORMULA}{len(entries)}"
        self.waiting.append((entry, len(self.words)))
        entries.append(entry)

    def _end_paragraph(self) -> None:
        for entry, offset in self.waiting:
            entry.after = first_sentence(self.words[offset : offset + 600])
        self.found.sections[-1] += self.words + " . "
        self.waiting, self.words = [], ""

    def _directive(self, directive: Directive) -> None:
        keyword, _, text = re.sub(r"\s", " ", directive.text).partition(" ")
        try:
            if keyword == "let":
                self.comments = replace(self.comments, declared=declare(text, self.comments.declared))
            elif keyword in ("assume", "define"):
                self.comments = replace(
                    self.comments, relations=(*self.comments.relations, replace(directive, text=text))
                )
            elif keyword in KEYWORDS:
                self.mark = keyword
            else:
                hint = suggestion(keyword, KEYWORDS) or f"; the keywords are {', '.join(KEYWORDS)}"
                raise InputError(f"unknown keyword {quoted(keyword)}{hint}")
        except (InputError, ReadingError) as error:
            self.found.notices.append(ignored(directive, error))


def ignored(directive: Directive, error: Exception) -> Notice:
    return Notice(directive.place, f"this comment is ignored: {str(error).splitlines()[0]}")
