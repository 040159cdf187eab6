"""Parse LaTeX with the grammar, into nested sequences of items."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from derivata.verify.language.names import LETTER_COMMANDS, canonical, described, quoted
from derivata.verify.language.tree import ReadingError
from derivata.verify.reading.latex.delimiters import Delimiters

_SPELLINGS = {
    spelling: meaning
    for meaning, spellings in {
        "-": "− –",
        "*": r"∗ \ast \star",
        r"\cdot": r"× · ⋅ \times \cdotp",
        "/": r"÷ \div",
        r"\infty": "∞",
        r"\to": r"→ \rightarrow \longrightarrow",
        "==": r"= \equiv := \doteq \coloneq \coloneqq \triangleq",
        "!=": r"≠ \ne \neq \not=",
        "~": r"∼ \sim",
        r"\approx": "≈",
        r"\propto": "∝",
        r"\prec": "≺",
        r"\succ": "≻",
        r"\preceq": r"⪯ \preccurlyeq",
        r"\succeq": r"⪰ \succcurlyeq",
        r"\implies": r"⇒ \Rightarrow \Longrightarrow",
        r"\iff": r"⇔ \Leftrightarrow \Longleftrightarrow",
        r"\dots": r"… \ldots \cdots \dotsb \dotsc \dotsm",
        r"\nabla": "∇",
        r"\otimes": "⊗",
        r"\odot": "⊙",
        r"\in": "∈",
        r"\top": r"\intercal",
        "<": r"\lt",
        ">": r"\gt",
        "<=": r"≤ \le \leq \leqq \leqslant",
        ">=": r"≥ \ge \geq \geqq \geqslant",
        "'": r"\prime",
        r"\land": r"\wedge \cap",
        r"\lor": r"\vee \cup",
    }.items()
    for spelling in spellings.split()
}
INFIXED = (r"\over", r"\choose")
_HINTS = {"%": "; remove comments, and write a percentage as a fraction"}
_FONTS = {"bf": "mathbf", "textbf": "mathbf", "cal": "mathcal", "mathbbm": "mathbb", "mathds": "mathbb"}
_WORD = re.compile(r"\{?\s*\\([A-Za-z]+)(?:\s*\*)?(.*)", re.DOTALL)


@dataclass(frozen=True)
class Item:
    """A token, or a construct with its sequences. The kinds are the grammar's names, in lower case.

    A letter's text is its name, such as "gamma", however it was typed. A bracket's is its opening delimiter.
    """

    kind: str
    text: str
    at: int
    end: int
    parts: tuple[tuple["Item", ...], ...] = ()
    font: str = ""  # The command that set a word.

    def is_a(self, *texts: str) -> bool:
        """Whether this is one of some signs or commands."""
        return self.text in texts and self.kind not in ("word", "letter") and not self.parts


Items = Sequence[Item]


def parse_items(text: str) -> Items:
    try:
        return _parser().parse(text)  # type: ignore[return-value]
    except UnexpectedCharacters as error:
        at = error.pos_in_stream or 0
        shown = quoted(text[at : at + 2]) if text[at] == "\\" else described(text[at])
        raise ReadingError(f"unexpected {shown}{_HINTS.get(text[at], '')}", at) from None
    except UnexpectedToken as error:
        at = len(text.rstrip()) if error.token.type == "$END" else error.token.start_pos or 0
        raise ReadingError("a command or a script lacks its argument; put it in braces", at) from None


def split(items: Items, is_separator: Callable[[Item], bool]) -> tuple[list[list[Item]], list[Item]]:
    """The runs between separators, and the separators."""
    runs: list[list[Item]] = [[]]
    separators = []
    for item in items:
        if is_separator(item):
            separators.append(item)
            runs.append([])
        else:
            runs[-1].append(item)
    return runs, separators


def is_bare_sum(group: Item) -> bool:
    """Whether only braces hold a sum together, so that its source and its print say different things."""
    items = group.parts[0]
    return any(item.kind == "sign" for item in items[1:]) and not any(item.is_a(*INFIXED) for item in items)


def _item(piece: Token | Item) -> Item:
    if isinstance(piece, Item):
        return piece
    kind, text, font = piece.type.lower(), _SPELLINGS.get(piece.replace(" ", ""), piece.value), ""
    if kind == "letter" or (kind == "command" and text[1:] in LETTER_COMMANDS):
        kind, text = "letter", canonical(text.lstrip("\\"))
    elif kind == "word":
        font, text = _WORD.findall(text)[0]
        font = _FONTS.get(font, font)
        text = re.sub(r"\\[,;:! ]|\\(math|text)[a-z]*|[{}~]", " ", text).replace(r"\_", "_").strip()
        text = text[1:] if text[:1] == "\\" and text[1:] in LETTER_COMMANDS else text
    return Item(kind, text, piece.start_pos or 0, piece.end_pos or 0, font=font)


def _argument(piece: Token | Item) -> tuple[Item, ...]:
    item = _item(piece)
    return item.parts[0] if item.kind == "group" else (item,)


def _emboldened(item: Item) -> Item:
    if item.kind in ("accent", "group"):
        return replace(item, parts=(tuple(map(_emboldened, item.parts[0])),))
    return replace(item, kind="word", font="mathbf") if item.kind == "letter" else item


@v_args(inline=True)
class _ToItems(Transformer):
    def start(self, sequence: tuple[Item, ...]) -> tuple[Item, ...]:
        return sequence

    def sequence(self, *pieces: Token | Item) -> tuple[Item, ...]:
        items = []
        for item in map(_item, pieces):
            if item.kind == "word" and item.font in ("mathrm", "rm") and re.fullmatch("d ?[a-z]", item.text):
                items.append(Item("word", "d", item.at, item.end - 2, font=item.font))
                item = Item("letter", item.text[-1], item.end - 2, item.end)
            elif item.kind == "word" and item.text[:2] == "d\\" and item.text[2:] in LETTER_COMMANDS:
                items.append(Item("word", "d", item.at, item.end - 2, font=item.font))
                item = Item("letter", item.text[2:], item.end - 2, item.end)
            elif item.kind == "stack" and item.text == r"\underset":
                items += item.parts[1]
                item = Item("subscript", "_", item.at, item.end, item.parts[:1])
            elif item.is_a(".") and [each.text for each in items[-2:]] == [".", "."]:
                item = Item("command", r"\dots", items[-2].at, item.end)
                del items[-2:]
            items.append(item)
        return tuple(items)

    def bold(self, head: Token, argument: Token | Item) -> Item:
        """A word in bold, or a group in which the letters on the line are."""
        items, at, end = _argument(argument), head.start_pos or 0, _item(argument).end
        if items and all(item.kind in ("letter", "digit", "word") for item in items):
            return Item("word", "".join(item.text for item in items), at, end, font="mathbf")
        return Item("group", "{", at, end, (tuple(map(_emboldened, items)),))

    def stack(self, head: Token, _open: Token, remark: tuple[Item, ...], _close: Token, base: Any) -> Item:
        """A sign with a remark on it is that sign. An operator keeps what is set under it."""
        items, at, end = _argument(base), head.start_pos or 0, _item(base).end
        if len(items) == 1 and items[0].kind == "relation":
            return replace(items[0], at=at, end=end)
        return Item("stack", head.value, at, end, (remark, items))

    def __default__(self, rule: str, children: list[Any], meta: Any) -> Any:
        if rule.startswith("_"):
            return super().__default__(rule, children, meta)
        head, *rest = children
        if rule in ("group", "bracket", "environment"):
            return Item(str(rule), head.value, head.start_pos, rest[1].end_pos, (rest[0],))
        parts = tuple(map(_argument, rest))
        return Item(str(rule), head.value, head.start_pos, _item(rest[-1]).end, parts)


@cache
def _parser() -> Lark:
    options = {"parser": "lalr", "lexer": "basic", "postlex": Delimiters(), "transformer": _ToItems()}
    return Lark.open("grammar.lark", rel_to=__file__, **options)
