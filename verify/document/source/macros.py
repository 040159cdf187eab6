"""Macros, and the commands with which authors define them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from derivata.verify.document.source.files import Source
from derivata.verify.document.source.stream import Stream
from derivata.verify.document.source.tokens import AT, Token, spelt, tokenize

NO_VALUE = "-NoValue-"
Tokens = Sequence[Token]
Macro = Callable[[Stream], tuple[Tokens, Sequence[Tokens]]]  # Takes its arguments; gives a body and them.

# A body with one of these sets type by hand. What it means is then best told by the macro's name.
_TYPESETTING = re.compile(
    rf"\\[A-Za-z]*{AT}|\\(mathpalette|mathchoice|o?o?align|halign|setbox|sbox|futurelet|expandafter|csname)\b"
)


@cache
def snippet(text: str) -> Tokens:
    """Tokens that come from no file."""
    return tokenize(Source(Path(), "", text))


@dataclass(frozen=True)
class Parameter:
    """As in xparse: m is mandatory, o optional, g an optional group, s a star, and u runs to a delimiter."""

    kind: str
    default: Tokens = ()
    delimiter: str = ""

    def read(self, stream: Stream) -> Tokens:
        match self.kind:
            case "m":
                return stream.argument()
            case "s":
                return snippet(r"\BooleanTrue" if stream.take("*") else r"\BooleanFalse")
            case "u":
                return stream.until(self.delimiter)
        found = stream.enclosed("[" if self.kind == "o" else "{")
        return self.default if found is None else found


@dataclass(frozen=True)
class Template:
    """A macro that puts its arguments into a body."""

    parameters: Sequence[Parameter]
    body: Tokens

    def __call__(self, stream: Stream) -> tuple[Tokens, Sequence[Tokens]]:
        return self.body, [parameter.read(stream) for parameter in self.parameters]


def template(kinds: str, body: str) -> Template:
    return Template([Parameter(kind) for kind in kinds], snippet(body))


def filled(body: Tokens, arguments: Sequence[Tokens], call: Token) -> list[Token]:
    """A body with the arguments for #1, #2 and so on. Its own tokens take the place of the call."""
    made: list[Token] = []
    marked = False
    for token in body:
        text = token.text
        if marked and text[0].isdigit() and 0 < int(text[0]) <= len(arguments):
            made.pop()
            made += [
                _placed(each, call) if not each.source.name else each for each in arguments[int(text[0]) - 1]
            ]
            token = token.split(1)[1]
        elif marked and text == "#":
            marked = False
            continue
        marked = text == "#"
        if token.text:
            made.append(_placed(token, call))
    return made


def _placed(token: Token, call: Token) -> Token:
    return Token(token.text, call.source, call.at, call.end, False, token.primitive)


def is_readable(macro: Template) -> bool:
    return not any(_TYPESETTING.match(token.text) for token in macro.body)


def _signature(stream: Stream) -> list[Parameter]:
    """The [2][default] of \\newcommand."""
    count = spelt(stream.enclosed("[") or ()).strip()
    parameters = [Parameter("m")] * (int(count) if re.fullmatch("[0-9]", count) else 0)
    if parameters and (default := stream.enclosed("[")) is not None:
        parameters[0] = Parameter("o", default)
    return parameters


def _name(stream: Stream) -> str:
    stream.take("*")
    return stream.word()


def _command(stream: Stream) -> dict[str, Template]:
    return {_name(stream): Template(_signature(stream), stream.argument())}


def _def(stream: Stream) -> dict[str, Template]:
    name, pattern = stream.word(), []
    while stream.pending and stream.pending[-1].text not in ("{", "}"):
        pattern.append(stream.pop())
    lead, *delimiters = [each.strip() for each in re.split("#[1-9]", spelt(pattern))]
    parameters = [Parameter("u", delimiter=each) if each else Parameter("m") for each in delimiters]
    body = stream.argument()
    return {} if lead else {name: Template(parameters, body)}


def _document_command(stream: Stream) -> dict[str, Template]:
    name, specification, body = stream.word(), Stream(), None
    specification.push(stream.argument())
    body, parameters = stream.argument(), []
    while token := specification.single():
        if token.text in "msog":
            parameters.append(Parameter(token.text, snippet(NO_VALUE)))
        elif token.text == "O":
            parameters.append(Parameter("o", specification.argument()))
        elif token.text not in "+!":
            return {}
    return {name: Template(parameters, body)}


def _operator(stream: Stream) -> dict[str, Template]:
    return {_name(stream): Template((), [*snippet(r"\operatorname{"), *stream.argument(), *snippet("}")])}


def _paired_delimiter(stream: Stream, general: bool = False) -> dict[str, Template]:
    name = stream.word()
    parameters = _signature(stream) if general else [Parameter("m")]
    left, right = stream.argument(), stream.argument()
    inside = stream.argument() if general else snippet("#1")
    body = [*snippet(r"\left"), *left, *inside, *snippet(r"\right"), *right]
    return {name: _Sized(parameters, body)}


class _Sized(Template):
    """A paired delimiter, which may take a star or a size before its arguments."""

    def __call__(self, stream: Stream) -> tuple[Tokens, Sequence[Tokens]]:
        if not stream.take("*"):
            stream.enclosed("[")
        return super().__call__(stream)


def _environment(stream: Stream) -> dict[str, Template]:
    """Only an environment that wraps mathematics matters here; any other is just a scope."""
    name, parameters, opening, closing = (
        _name(stream),
        _signature(stream),
        stream.argument(),
        stream.argument(),
    )
    if not re.search(
        r"\\\[|\$\$|\\begin\{(equation|align|eqnarray|gather|multline|.?matrix|array)", spelt(opening)
    ):
        return {}
    return {rf"\begin{{{name}}}": Template(parameters, opening), rf"\end{{{name}}}": Template((), closing)}


DEFINERS: dict[str, Callable[[Stream], dict[str, Template]]] = {
    **dict.fromkeys(
        (r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand"), _command
    ),
    **dict.fromkeys((r"\def", r"\gdef", r"\edef", r"\xdef"), _def),
    **{rf"\{verb}DocumentCommand": _document_command for verb in ("New", "Renew", "Declare", "Provide")},
    **dict.fromkeys((r"\newenvironment", r"\renewenvironment"), _environment),
    r"\DeclareMathOperator": _operator,
    r"\DeclarePairedDelimiter": _paired_delimiter,
    r"\DeclarePairedDelimiterX": lambda stream: _paired_delimiter(stream, general=True),
}
