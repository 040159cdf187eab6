"""Expand macros and follow includes, as TeX would. Nothing is run, and nothing is written."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from derivata.verify.document.results import Notice
from derivata.verify.document.source.files import Source
from derivata.verify.document.source.macros import DEFINERS, Macro, Template, filled, is_readable, snippet
from derivata.verify.document.source.markdown import markdown_tokens
from derivata.verify.document.source.packages import PACKAGES, STANDARD
from derivata.verify.document.source.stream import Stream
from derivata.verify.document.source.tokens import AT, Token, spelt, tokenize
from derivata.verify.document.suffixes import MARKDOWN_SUFFIXES
from derivata.verify.errors import InputError

MAX_EXPANSION = 200_000  # Tokens that macros may produce while no more of the source is read.
MAX_CHARACTERS = 30_000_000  # Of all sources, counted each time they are included.
MAX_INCLUDES = 2_000
RUNAWAY = (
    r"\RunawayMacro"  # Stands where an expansion was stopped, so that the formula around it is not read.
)

SECTIONS = (r"\part", r"\chapter", r"\section", r"\subsection", r"\subsubsection", r"\paragraph")
# Redefinitions of these change how a paper looks, and not what it says.
_KEPT = {*SECTIONS, r"\begin", r"\end", r"\item", r"\label", r"\ref", r"\frac", r"\sqrt"}
_KEPT |= {r"\left", r"\right", r"\[", r"\]", r"\(", r"\)"}
_END_OF_FILE = "\\end of file"
_NOT_CONDITIONALS = re.compile(r"\\(iff|ifthenelse|if(def|undef|bool|toggle|str|blank|cs(?!name)|num.).*)$")


class Expander(Stream):
    """The tokens of a document with its macros expanded, one at a time."""

    def __init__(self, main: Source, tokens: Sequence[Token]) -> None:
        super().__init__()
        self.sources = [main]
        self.notices: list[Notice] = []
        self._macros: dict[str, Macro] = dict(STANDARD)
        self._switches = {r"\iftrue": True, r"\iffalse": False, r"\ifmmode": True}
        self._branches: list[bool] = []  # Of each open conditional: whether its \else is to be skipped.
        self._open = [main]
        self._characters = len(main.text)
        self._floor = len(tokens)  # The fewest tokens that have been pending.
        self._produced = 0
        self._commands: dict[str, Callable[[Token], None]] = {
            **dict.fromkeys((r"\input", r"\include", r"\subfile", r"\subfileinclude"), self._include),
            **dict.fromkeys((r"\import", r"\subimport", r"\inputfrom"), self._import),
            **dict.fromkeys((r"\usepackage", r"\RequirePackage", r"\documentclass"), self._use_package),
            **dict.fromkeys(DEFINERS, self._define),
            rf"\{AT}ifundefined": self._if_undefined,
            r"\let": self._let,
            r"\newif": self._new_switch,
            r"\else": self._else,
            r"\fi": self._fi,
            r"\endinput": self._end_input,
            _END_OF_FILE: self._close_file,
        }
        self.push(tokens)

    @property
    def is_in_main_file(self) -> bool:
        return len(self._open) == 1

    def notice(self, token: Token, message: str) -> None:
        if (found := Notice(token.source.place(token.at), message)) not in self.notices:
            self.notices.append(found)

    def next(self) -> Token | None:
        """The next token that is not expanded any further."""
        while self.pending:
            token = self.pop()
            if len(self.pending) < self._floor:
                self._floor, self._produced = len(self.pending), 0
            if not token.is_command or token.primitive:
                return token
            name = token.text
            if name in (r"\begin", r"\end"):
                name += f"{{{self.word()}}}"
                token = token._replace(text=name, end=self._end_of_call(token))
            if name in self._macros:
                self._expand(token)
            elif name in self._commands:
                self._commands[name](token)
            elif _is_conditional(name):
                self._if(token)
            else:
                return token
        return None

    def expanded(self, text: str) -> str:
        """The text of a comment under the macros now in force. It can define and include nothing."""
        inner = Expander(self.sources[0], snippet(text))
        inner._macros, inner._commands = dict(self._macros), {}
        tokens = iter(inner.next, None)
        return "".join(token.text + " " * (token.is_command and token.text[1:].isalpha()) for token in tokens)

    def _end_of_call(self, call: Token) -> int:
        last = self.last
        return max(call.end, last.end) if last and last.source is call.source else call.end

    def _expand(self, call: Token) -> None:
        body, arguments = self._macros[call.text](self)
        made = filled(body, arguments, call._replace(end=self._end_of_call(call)))
        self._floor = min(self._floor, len(self.pending))
        self._produced += len(made) + 1
        if self._produced > MAX_EXPANSION:
            self.notice(
                call, f"{call.text} expands past the limit of {MAX_EXPANSION:,} tokens, and is not read"
            )
            del self.pending[self._floor :]
            self._macros[call.text], self._produced = Template((), snippet(RUNAWAY)), 0
            made = [call._replace(text=RUNAWAY, written=False)]
        self.push(made)

    def _define(self, token: Token) -> None:
        for name, macro in DEFINERS[token.text](self).items():
            taken = token.text == r"\providecommand" and name in self._macros
            if name[:1] == "\\" and not taken and name not in _KEPT and is_readable(macro):
                self._macros[name] = macro

    def _let(self, token: Token) -> None:
        name = self.word()
        self.take("=")
        if (meaning := self.single()) is None or name in _KEPT or AT in meaning.text:
            return
        if meaning.text in self._switches:
            self._switches[name] = self._switches[meaning.text]
        elif meaning.text in (r"\relax", r"\undefined"):
            self._macros.pop(name, None)
        else:
            self._macros[name] = self._macros.get(
                meaning.text, Template((), [meaning._replace(primitive=True)])
            )

    def _if_undefined(self, token: Token) -> None:
        name, undefined, defined = self.word(), self.argument(), self.argument()
        self.push(defined if "\\" + name in self._macros else undefined)

    def _new_switch(self, token: Token) -> None:
        name = self.word()
        self._switches[name] = False
        for value in (True, False):
            setter = f"\\{name[3:]}{str(value).lower()}"
            self._commands[setter] = lambda _, value=value: self._switches.update({name: value})  # type: ignore[misc]

    def _if(self, token: Token) -> None:
        """Of a test that only TeX could decide, both branches are read."""
        value = self._switches.get(token.text)
        if value is not False or self._skip_branch():
            self._branches.append(value is True)

    def _else(self, token: Token) -> None:
        if self._branches and self._branches[-1]:
            self._branches.pop()
            self._skip_branch()

    def _fi(self, token: Token) -> None:
        del self._branches[-1:]

    def _skip_branch(self) -> bool:
        """Skip to the matching \\else or \\fi, and say whether it was an \\else."""
        depth = 0
        while self.pending and self.pending[-1].text != _END_OF_FILE:
            text = self.pop().text
            if not depth and text in (r"\else", r"\fi"):
                return text == r"\else"
            depth += (_is_conditional(text) and text not in self._macros) - (text == r"\fi")
        return False

    def _use_package(self, token: Token) -> None:
        options = spelt(self.enclosed("[") or ())
        names = [name.strip() for name in self.word().split(",")]
        if names == ["subfiles"] and options and self.is_in_main_file:
            self._read_preamble(token, options)
        for name in reversed(names):
            self._macros |= PACKAGES.get(name, {})
            path = self._found(name + (".cls" if token.text == r"\documentclass" else ".sty"), token)
            if path and all(source.path != path for source in self.sources):
                self._read(path, token)

    def _read_preamble(self, token: Token, name: str) -> None:
        """A subfile that is checked alone takes its macros from the paper that it is part of."""
        if path := self._found(name, token) or self._found(name + ".tex", token):
            self._read(path, token, stop=r"\begin{document}")

    def _import(self, token: Token) -> None:
        self.take("*")
        self._include(token, self._file_name())

    def _include(self, token: Token, folder: str = "") -> None:
        if self.upcoming() == "{" or not self.pending:
            name = self._file_name()
        else:
            name = next(iter(self.pop().text.split()), "")
        name = str(Path(folder, name))
        if path := self._found(name + ".tex", token) or self._found(name, token):
            self._read(path, token)
        else:
            self.notice(token, f"the included file {name} is missing; what it holds is not checked")

    def _file_name(self) -> str:
        """An argument, with the macros in it expanded."""
        tokens = self.argument()
        self.push([*tokens, *snippet("$")])
        name = ""
        while (token := self.next()) and token.text not in ("$", RUNAWAY):
            name += token.text * (token.text not in "{}")
        return name.strip().strip('"')

    def _found(self, name: str, token: Token) -> Path | None:
        """TeX looks beside the main file, and the import and subfiles packages beside the including one."""
        for source in (self.sources[0], self._open[-1]):
            path = source.path.parent / name
            try:
                if path.is_file():
                    return path
            except (OSError, ValueError):
                continue
        return None

    def _read(self, path: Path, token: Token, stop: str = "") -> None:
        if any(source.path.samefile(path) for source in self._open):
            self.notice(token, f"{path.name} includes itself; it is read once")
            return
        if len(self.sources) > MAX_INCLUDES or self._characters > MAX_CHARACTERS:
            limits = f"{MAX_INCLUDES:,} includes and {MAX_CHARACTERS:,} characters"
            self.notice(token, f"{path.name} is not read: a document is limited to {limits}")
            return
        try:
            source = Source.open(path, self.sources[0].path.parent)
        except InputError as error:
            self.notice(token, str(error))
            return
        self.sources.append(source)
        self._open.append(source)
        self._characters += len(source.text)
        end = source.text.find(stop) if stop and stop in source.text else None
        is_markdown = path.suffix.lower() in MARKDOWN_SUFFIXES
        tokens = markdown_tokens(source) if is_markdown else tokenize(source, end=end)
        self.push([*tokens, token._replace(text=_END_OF_FILE, primitive=False)])
        self._floor = len(self.pending)

    def _end_input(self, token: Token) -> None:
        while not self._branches and self.pending and self.pending[-1].text != _END_OF_FILE:
            self.pop()

    def _close_file(self, token: Token) -> None:
        self._open.pop()


def _is_conditional(name: str) -> bool:
    return name.startswith(r"\if") and not _NOT_CONDITIONALS.match(name)
