"""LaTeX as tokens that remember where they were written."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream

from derivata.verify.document.source.files import Source

AT = "ª"  # Stands for @ in the names of commands, since the tokenizer takes only letters there.

_PLAIN = re.compile(r"[${}\[\]()*#|]|[^\\%${}\[\]()*#|]+")
_VERBATIM = re.compile(
    r"\\begin\s*\{(?P<name>[vV]erbatim\*?|lstlisting|minted|comment|alltt|filecontents\*?|pycode|sageblock)\}"
    r".*?(?:\\end\s*\{(?P=name)\}|\Z)"
    r"|\\(?:url|href|path|lstinline(?:\[[^\]]*\])?|mintinline\{\w+\})\{[^{}]*\}"
    r"|\\(?:verb\*?|lstinline(?:\[[^\]]*\])?|mintinline\{\w+\})(?P<mark>[^A-Za-z\s])[^\n]*?(?P=mark)",
    re.DOTALL,
)
_DIRECTIVE = re.compile(r"%+\s*derivata\s*:", re.IGNORECASE)


class Token(NamedTuple):
    """A command, a delimiter, a `% derivata:` comment or a run of other characters.

    One that a macro produced is not `written`, and has the place of the macro's whole call.
    """

    text: str
    source: Source
    at: int
    end: int
    written: bool = True
    primitive: bool = False  # A command as \let found it, which no later definition changes.

    @property
    def is_command(self) -> bool:
        return self.text[0] == "\\"

    @property
    def is_directive(self) -> bool:
        return self.text[0] == "%"

    def split(self, count: int) -> tuple["Token", "Token"]:
        """A run of characters, cut after so many."""
        middle = self.at + count
        return (
            self._replace(text=self.text[:count], end=middle if self.written else self.end),
            self._replace(text=self.text[count:], at=middle if self.written else self.at),
        )


def tokenize(source: Source, start: int = 0, end: int | None = None) -> list[Token]:
    """The tokens of a stretch of a source, without verbatim text and other comments."""
    text = source.text[start:end]
    walker = LatexWalker(text.replace("@", AT), tolerant_parsing=True)
    state = walker.make_parsing_state()
    tokens, at = [], 0
    while at < len(text):
        if plain := _PLAIN.match(text, at):
            word, after = plain[0], plain.end()
        elif verbatim := _VERBATIM.match(text, at):
            word, after = " ", verbatim.end()
        else:
            try:
                found = walker.get_token(at, environments=False, parsing_state=state)
            except LatexWalkerEndOfStream:
                break
            word, after = "\\" + found.arg.removeprefix("\\") if found.arg != "\\" else "\\\\", at + found.len
            if found.tok == "comment":
                word = text[at : at + 1 + len(found.arg)] if _DIRECTIVE.match(text, at) else ""
        if word:
            stop = at + len(word) if word[0] in "\\%" else after
            tokens.append(Token(word, source, start + at, start + stop))
        at = after
    return tokens


def spelt(tokens: Iterable[Token]) -> str:
    return "".join(token.text for token in tokens)
