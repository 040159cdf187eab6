"""The mathematics of Markdown, Quarto and Jupyter files, as the tokens that LaTeX would give."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace

from derivata.verify.document.source.files import Source
from derivata.verify.document.source.tokens import Token, tokenize
from derivata.verify.errors import InputError

# Pandoc's rule tells mathematics from prices: no space inside either dollar, and no digit after the last.
_INLINE = re.compile(
    r"""<!--\s*(?P<directive>derivata\s*:.*?)\s*--> | <!--.*?-->
    | (?P<ticks>`+)(?:[^\n]|\n(?!\n))+?(?P=ticks) | \\\$
    | (?P<tex>\$\$.+?\$\$ | \$(?=\S)(?:[^$\n\\]|\\.|\n(?!\n))+?(?<=\S)\$(?!\d) | \\\[.+?\\\] | \\\(.+?\\\)
      | \\begin\{(?P<name>[a-z]+\*?)\}.+?\\end\{(?P=name)\}
      | \\(?:(?:re)?newcommand|def|DeclareMathOperator)[^\n]+)
      (?:\s*\{\#(?P<label>[\w:-]+)\})?
    | \{\{<\s*include\s+(?P<included>[^\n>]+?)\s*>\}\}
    | @(?P<reference>eq[-:][\w-]+)""",
    re.VERBOSE | re.DOTALL,
)
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_JSON_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u....|\\u....|\\.|.", re.DOTALL)


def markdown_tokens(source: Source) -> list[Token]:
    from markdown_it import MarkdownIt  # A run on LaTeX does not wait for it.

    starts = [0, *[found.end() for found in re.finditer("\n", source.text)], len(source.text)]
    displays = [found.span() for found in re.finditer(r"\$\$[^$`]+\$\$", source.text)]
    tokens: list[Token] = []
    done = 0
    # A line of = or an indented one inside a display is neither a heading nor code.
    for block in MarkdownIt().disable("lheading").parse(source.text):
        if block.type not in ("fence", "code_block", "heading_open") or not block.map:
            continue
        start, end = starts[block.map[0]], starts[block.map[1]]
        if any(low < start < high for low, high in displays):
            continue
        tokens += _running_text(source, done, start)
        if block.type == "heading_open":
            command = (
                r"\section"
                if block.tag == "h1"
                else r"\subsection"
                if block.tag == "h2"
                else r"\subsubsection"
            )
            tokens += _made(source, start, end, command, "{", "}")
        elif block.info.strip() in ("math", "{math}"):
            inside = tokenize(source, starts[block.map[0] + 1], starts[block.map[1] - 1])
            tokens += [*_made(source, start, end, r"\["), *inside, *_made(source, start, end, r"\]")]
        done = end
    return [*tokens, *_running_text(source, done, len(source.text))]


def _made(source: Source, at: int, end: int, *texts: str) -> list[Token]:
    return [Token(text, source, at, end, written=False) for text in texts]


def _running_text(source: Source, start: int, end: int) -> Iterator[Token]:
    for found in _INLINE.finditer(source.text, start, end):
        yield Token(" " + source.text[start : found.start()], source, start, found.start(), written=False)
        start = found.end()
        if found["directive"]:
            yield from _made(source, *found.span(), "% " + found["directive"])
        elif found["included"]:
            yield from _made(source, *found.span(), r"\input", "{", found["included"], "}")
        elif found["reference"]:
            yield from _made(source, *found.span(), r"\ref", "{", found["reference"], "}")
        elif found["tex"]:
            tokens = [_on_one_line(token) for token in tokenize(source, *found.span("tex"))]
            if found["label"] and found["tex"].startswith("$$"):
                tokens[2:2] = _made(source, *found.span("label"), r"\label", "{", found["label"], "}")
            yield from _without_outer_dollars(tokens)
    yield Token(" " + source.text[start:end], source, start, end, written=False)


def _on_one_line(token: Token) -> Token:
    """Markdown allows blank lines in a display, and the marks of a quotation at the start of each."""
    return token._replace(text=re.sub(r"\n(> ?)*", lambda found: " " * len(found[0]), token.text))


def _without_outer_dollars(tokens: list[Token]) -> list[Token]:
    """MathJax takes an align inside $$, which LaTeX does not."""
    inner = [token for token in tokens[2:-2] if token.text.strip()]
    opening = "".join(token.text for token in inner[:3])
    return (
        tokens[2:-2]
        if re.match(r"\\begin\{(equation|align|eqnarray|gather|multline)\*?$", opening)
        else tokens
    )


def notebook_source(source: Source) -> Source:
    """The Markdown cells of a notebook as one text, each character with its place in the JSON."""
    try:
        cells = [(cell["cell_type"], cell["source"]) for cell in json.loads(source.text)["cells"]]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{source.path}: it is not a Jupyter notebook of format 4") from None
    literals = _JSON_STRING.finditer(source.text)
    text, positions = "", [0]
    for kind, lines in cells:
        next((found for found in literals if found[0] == '"source"'), None)
        for line in lines if isinstance(lines, list) else [lines]:
            literal = next((found for found in literals if json.loads(found[0]) == line), None)
            if kind == "markdown" and literal:
                text += line
                characters = _JSON_CHARACTER.finditer(source.text, literal.start() + 1, literal.end() - 1)
                positions += [character.start() for character in characters]
        text += "\n\n"
        positions += positions[-1:] * 2
    return replace(source, text=text, stored=source.text, positions=positions[1:] or [0])
