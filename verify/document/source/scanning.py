"""Tell the mathematics of a document from its prose."""

import re
from collections.abc import Iterator

from derivata.verify.document.results import Display
from derivata.verify.document.source.expansion import RUNAWAY, SECTIONS, Expander
from derivata.verify.document.source.macros import filled, snippet
from derivata.verify.document.source.passages import (
    Closing,
    Directive,
    Formula,
    Heading,
    Opening,
    Passage,
    Prose,
)
from derivata.verify.document.source.tokens import Token

_DISPLAYS = re.compile(
    r"\\begin\{(equation|displaymath|(?:fl)?align(?:at)?|eqnarray|gather|multline|dmath|IEEEeqnarray|empheq)\*?\}"
)
_TAKES_COLUMNS = ("alignat", "IEEEeqnarray", "empheq")
_CLOSERS = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]", r"\begin{math}": r"\end{math}"}
_INLINE = ("$", r"\(", r"\begin{math}")
_REFERENCES = (r"\ref", r"\eqref", r"\cref", r"\Cref", r"\autoref")
_WITHOUT_PROSE = (r"\label", r"\cite", r"\citep", r"\citet", r"\includegraphics")


def scan(expander: Expander) -> Iterator[Passage]:
    """The passages of a document. Its preamble gives only macros and directives."""
    passages = list(_passages(expander))
    body = passages.index(Opening("document")) + 1 if Opening("document") in passages else 0
    yield from (passage for passage in passages[:body] if isinstance(passage, Directive))
    yield from passages[body:]


def _passages(expander: Expander) -> Iterator[Passage]:
    while token := expander.next():
        text = token.text
        if text == "$" and expander.pending and expander.pending[-1].text == "$":
            token = token._replace(text="$$", end=expander.pop().end)
        if token.text in _CLOSERS or _DISPLAYS.match(text):
            yield from _mathematics(expander, token)
        elif token.is_directive:
            yield _directive(expander, token)
        elif not token.is_command:
            yield Prose(text * (text not in "{}"))
        elif text == r"\end{document}" and expander.is_in_main_file:
            return
        else:
            yield from _command(expander, token)


def _directive(expander: Expander, token: Token) -> Directive:
    return Directive(expander.expanded(token.text.partition(":")[2]).strip(), token.source.place(token.at))


def _command(expander: Expander, token: Token) -> Iterator[Passage]:
    text = token.text
    if text.startswith((r"\begin{", r"\end{")):
        kind = Opening if text.startswith(r"\begin") else Closing
        name = text[text.index("{") + 1 : -1].rstrip("*")
        if name != "document" or expander.is_in_main_file:
            yield kind(name)
    elif text in SECTIONS:
        expander.take("*")
        expander.enclosed("[")
        expander.argument()
        yield Heading(SECTIONS.index(text))
    elif text == r"\ensuremath":
        expander.push(filled(snippet(r"\(#1\)"), [expander.argument()], token))
    elif text in _REFERENCES:
        yield Prose("".join(rf"\ref{{{label.strip()}}} " for label in expander.word().split(",")))
    elif text in _WITHOUT_PROSE:
        expander.enclosed("[")
        expander.argument()
    else:
        yield Prose({r"\item": "\n\n\\item ", r"\par": "\n\n"}.get(text, " "))


def _mathematics(expander: Expander, opener: Token) -> Iterator[Passage]:
    """One formula, or several if \\intertext parts its rows."""
    closer = _CLOSERS.get(opener.text) or opener.text.replace(r"\begin", r"\end")
    if any(name in opener.text for name in _TAKES_COLUMNS):
        expander.enclosed("[")
        expander.argument()
    tokens: list[Token] = []
    labels: list[tuple[int, str]] = []
    depth, fault, last = 0, f"this {opener.text} is never closed", opener
    while token := expander.next():
        text = token.text
        # An unbalanced brace hides a closer only if that could also open a formula inside \text.
        if (text == closer and not (depth > 0 and opener.text in _INLINE)) or (
            closer == "$$" and text == "$" and expander.pending and expander.pending[-1].text == "$"
        ):
            fault, last = "", expander.pop() if closer == "$$" else token
            break
        if _ends_paragraph(token):
            expander.push([token])
            break
        if token.is_directive:
            yield _directive(expander, token)
        elif text == r"\label":
            labels.append((len(tokens), expander.word()))
        elif text in (r"\intertext", r"\shortintertext", r"\noalign"):
            expander.argument()
        elif text == r"\ensuremath":
            expander.push(expander.argument())
        else:
            depth += (text == "{") - (text == "}")
            tokens.append(last := token)
    if any(token.text == RUNAWAY for token in tokens):
        fault = "a macro in it expands without end"
    start = opener.source.place(opener.at)
    end = last.source.place(last.end) if last.source is opener.source else start
    display = None if opener.text in _INLINE else Display(start, end)
    yield Formula(tokens, display, start, tuple(labels), fault)


def _ends_paragraph(token: Token) -> bool:
    """No formula runs over a blank line, so one that is not closed costs no more than its paragraph."""
    blank = token.written and not token.is_command and re.search(r"\n[ \t]*\n", token.text)
    return bool(
        blank or token.text in (*SECTIONS, r"\end{document}", r"\item") or _DISPLAYS.match(token.text)
    )
