"""Split a formula into chains of relations before it is parsed, so that a broken side hides no other."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_SIGNS = {
    spelling: meaning
    for meaning, spellings in {
        "==": r"= \equiv",
        ":=": r":= =: \doteq \coloneq \coloneqq \eqqcolon \triangleq \colon= \coloneqq",
        "<=": r"<= ≤ \le \leq \leqq \leqslant",
        ">=": r">= ≥ \ge \geq \geqq \geqslant",
        "<": r"< \lt",
        ">": r"> \gt",
        "!=": r"≠ \ne \neq \not=",
        "≈": r"≈ \approx \simeq \cong \approxeq",
        "∝": r"∝ \propto",
        "∈": r"∈ \in",
        "?": r"\sim \ll \gg \lesssim \gtrsim \asymp \subset \subseteq \supset \supseteq \notin \perp"
        r" \mapsto \to"
        r" \rightarrow \longrightarrow \leftarrow \gets \prec \preceq \succ \succeq \leftrightarrow",
    }.items()
    for spelling in spellings.split()
}
_ARROWS = r"\\(?:implies|iff|therefore|(?:Right|Longright|Leftright|Longleftright)arrow)(?![A-Za-z])"
_LAYOUTS = r"(?:aligned|split|gathered|multlined|alignedat|subequations|align|equation|gather|eqnarray)\*?"
_TOKEN = re.compile(
    rf"""(?P<blank>\\(?:begin|end)\{{{_LAYOUTS}\}}(?:\[[tbc]\]|\{{[0-9]\}})?
        |\\(?:[hv]?phantom|tag\*?|vdotswithin|mspace|footnote)\s*{_GROUP}|\\[a-z]*penalty\s*=?\s*-?[0-9]+
        |\\(?:nonumber|notag|qed|displaystyle|textstyle|blacksquare|vdots(?=\s*(?:\\\\|&)))(?![A-Za-z]))
    |(?P<row>\\\\\*?(?:\[[^\]]*(?:pt|em|ex|mm|cm|in|skip)\])?|\\newline|\\cr(?![A-Za-z]))
    |(?P<gap>\\q?quad(?![A-Za-z])|\\hspace\*?{_GROUP}|(?:(?:\\[; ]|~|\\enspace)\s*){{2,}}|&\s*&)
    |(?P<stack>\\(?:stackrel|overset|underset)\s*(?P<remark>{_GROUP}|\S)\s*\{{?\s*(?P<under>=|<|>|\\(?:[lg]eq?|approx))\s*\}}?)
    |(?P<text>\\(?:text[a-z]*|mbox)\s*(?P<words>{_GROUP}))
    |(?P<arrow>{_ARROWS}|\\forall(?![A-Za-z]))
    |(?P<open>\\begin\{{[^{{}}]*\}}|\{{)|(?P<close>\\end\{{[^{{}}]*\}}|\}})
    |(?P<left>[(\[]|\\\{{|\\langle|\\left\s<)|(?P<right>[)\]]|\\\}}|\\rangle|\\right\s>)
    |(?P<space>\s+|\\[,;:!\s]|~|\\(?:enspace|thinspace)(?![A-Za-z]))
    |:\s*=|=:|[<>]=|\\(?:not|colon)\s*=|\\(?:left|right)\s*\.|\.\.\.|\\[A-Za-z]+|\\?.""",
    re.VERBOSE | re.DOTALL,
)
_SYSTEM = re.compile(
    rf"\s*(?:\\left\s*\\\{{\s*)?\\begin\{{(?:array\}}\s*{_GROUP}|d?cases\}})(.*=.*)\\end\{{\w+\}}(?:\s*\\right\s*\.)?[\s.,]*",
    re.DOTALL,
)
_CONNECTIVES = re.compile(
    r"(and|or|where|with|if|iff|for|when|so|then|since|as|but|by|thus|hence|i\.e\.|s\.t\.)\b"
)
_OPERATORS = ("+", "-", r"\times", r"\cdot", r"\pm", "/")


@dataclass(frozen=True)
class Sign:
    """A relation sign. `meaning` is ? for one that relates no numbers, and ! for an equation to be solved."""

    meaning: str
    start: int
    end: int
    spelling: str = ""


@dataclass(frozen=True)
class Side:
    """The text of a side without its layout, and its offset in the formula."""

    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass(frozen=True)
class Chain:
    """Sides with a sign between each two. `link` is the words or the arrow that lead to it in the formula."""

    sides: tuple[Side, ...]
    signs: tuple[Sign, ...]
    link: str = ""
    row: int = 0


@dataclass(frozen=True)
class _Piece:
    kind: str
    text: str
    start: int
    end: int


@dataclass
class _Run:
    """Pieces that belong to one chain."""

    link: str
    row: int
    pieces: list[_Piece] = field(default_factory=list)
    aligned: bool = False  # Whether the & of its row stands in it.

    @property
    def has_sign(self) -> bool:
        return any(piece.kind == "sign" for piece in self.pieces)

    @property
    def is_open(self) -> bool:
        return bool(self.pieces) and _is_infix(self.pieces[-1])


def chains(text: str) -> list[Chain]:
    """The chains of a formula, in order. One without a sign is a lone expression."""
    runs: list[_Run] = []
    current: _Run | None = None
    found_main: _Run | None
    for row in _rows(text):
        found = list(_runs(row, runs[-1].row + 1 if runs else 0))
        if found and current and not found[0].link and _continues(current, found[0]):
            pieces = found.pop(0).pieces
            repeated = current.pieces[-1].text == pieces[0].text and pieces[0].text != "-" and current.is_open
            current.pieces += pieces[repeated:]
            found_main = next((run for run in found if re.match(_ARROWS, run.link)), current)
        else:
            found_main = next((run for run in found if run.aligned), found[0] if found else current)
        runs += found
        current = found_main
    return [_chain(run, text) for run in runs]


def _is_infix(piece: _Piece) -> bool:
    return piece.kind == "sign" or piece.text in _OPERATORS


def _continues(above: _Run, row: _Run) -> bool:
    first = row.pieces[0]
    if above.is_open or (_is_infix(first) and first.text != "-"):
        return True
    return not row.has_sign or (first.text == "-" and not above.has_sign)


def _rows(text: str) -> Iterator[list[_Piece]]:
    """What stands outside braces is told apart; what is inside them is `other`."""
    system = _SYSTEM.fullmatch(text)
    row: list[_Piece] = []
    braces = brackets = 0
    for found in _TOKEN.finditer(text, *(system.span(1) if system else (0, len(text)))):
        kind, word = str(found.lastgroup), found[0]
        braces = max(0, braces + (kind == "open") - (kind == "close"))
        if kind == "row" and not braces:
            yield row
            row = []
        elif kind != "blank":
            meaning = _meaning(found)
            if meaning and all(piece.kind in ("space", "gap", "align") for piece in row):
                brackets = 0  # A bracket that the last row left open does not hide this one.
            if braces or kind == "close":
                kind = "other"
            elif kind in ("left", "right"):
                brackets = max(0, brackets + (1 if kind == "left" else -1))
            elif word == "&" or (kind == "gap" and brackets and "&" in word):
                kind = "align"
            elif brackets and kind != "space":
                kind = "other"
            elif meaning:
                kind, word = "sign", meaning
            row.append(_Piece(kind, word, *found.span()))
    yield row


def _meaning(found: re.Match[str]) -> str:
    if not found["stack"]:
        return _SIGNS.get(re.sub(r"\s", "", found[0]), "")
    if re.search(r"def|Delta|triangle", found["remark"]):
        return ":="
    return "!" if re.search(r"[!?]|set", found["remark"]) else _SIGNS[found["under"]]


def _runs(row: list[_Piece], number: int) -> Iterator[_Run]:
    """The parts of a row, which commas, words, arrows and wide gaps divide."""
    row = _without_empty_groups([piece for piece in row if piece.kind != "space" or piece.text.strip()])
    run = _Run("", number)
    for place, piece in enumerate(row):
        following = next(
            (each for each in row[place + 1 :] if each.kind not in ("space", "gap", "align")), None
        )
        parts = run.pieces and not run.is_open and not (following and _is_infix(following))
        if piece.kind == "gap" and following and following.text == "-" and run.has_sign and not run.is_open:
            parts = any(each.kind == "sign" for each in row[place + 1 :])
        if piece.kind == "align" and not (parts and run.aligned and run.has_sign):
            run.aligned = True
        elif piece.kind in ("gap", "align") and not parts:
            continue
        elif piece.kind in ("gap", "align", "arrow") or _is_break(piece, following) or _is_prose(piece, run):
            link = piece.text if piece.kind in ("arrow", "text") else ""
            if run.pieces:
                yield run
                run = _Run("", number)
            run.link += link
        elif piece.kind != "space" or run.pieces:
            run.pieces += [piece] if piece.kind != "space" or not run.is_open else []
    if run.pieces:
        yield run


def _without_empty_groups(row: list[_Piece]) -> list[_Piece]:
    """Authors put {} beside a sign for the sake of its spacing."""
    kept: list[_Piece] = []
    for piece in row:
        if (
            piece.text == "}"
            and len(kept) > 0
            and kept[-1].text == "{"
            and (len(kept) < 2 or kept[-2].kind in ("sign", "align"))
        ):
            kept.pop()
        else:
            kept.append(piece)
    return kept


def _is_break(piece: _Piece, following: _Piece | None) -> bool:
    ends_sentence = piece.text == "." and not (following and following.text.isdigit())
    return piece.kind != "other" and (piece.text in (",", ";", ":", r"\colon") or ends_sentence)


def _is_prose(piece: _Piece, run: _Run) -> bool:
    """Whether a \\text is part of a sentence, and not a name such as \\text{Var}."""
    if piece.kind != "text":
        return False
    words = piece.text[piece.text.index("{") + 1 : -1]
    return bool(_CONNECTIVES.match(words.strip().lower())) or (
        not run.is_open and not words.strip().isalnum()
    )


def _chain(run: _Run, text: str) -> Chain:
    sides, signs, pieces = [], [], []
    for piece in [*run.pieces, _Piece("sign", "", run.pieces[-1].end, 0)]:
        if piece.kind != "sign":
            pieces.append(piece)
            continue
        while pieces and pieces[-1].kind == "space":
            pieces.pop()
        start, kept = pieces[0].start if pieces else piece.start, ""
        for each in pieces:
            kept += " " * (each.start - start - len(kept)) + text[each.start : each.end]
        sides.append(Side(kept, start))
        signs.append(Sign(piece.text, piece.start, piece.end, text[piece.start : piece.end]))
        pieces = []
    return Chain(tuple(sides), tuple(signs[:-1]), run.link, run.row)
