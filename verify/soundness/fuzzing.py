"""Damaged claims, as slips of typing leave them. A reader may only read one or raise an `InputError`."""

import re
import traceback
from contextlib import suppress
from dataclasses import replace
from random import Random

from derivata.verify.errors import InputError
from derivata.verify.reading.claims import Reading, read_latex, read_plain
from derivata.verify.reading.setting import Setting
from derivata.verify.soundness.cases import Case
from derivata.verify.soundness.generation import generate

_TOKEN = re.compile(r"\\[A-Za-z]+|[A-Za-z]+|\d+|\*\*|[<>=!]=|\s+|.")
_STRAY = [*"()[]{},.;:^_|'!~=<>+-*/\\&%$#", "0", "oo", "...", "1e9", "é", "−", "≤", "²", " ", "\n"]
_STRAY += [
    "Sum",
    "E",
    "inv",
    "any",
    "iid",
    r"\frac",
    r"\left(",
    r"\right)",
    r"\sum",
    r"\int",
    r"\\",
    r"\dots",
]


def _damaged(text: str, rng: Random) -> str:
    """With a few tokens dropped, doubled, moved or put in, or cut short."""
    tokens = _TOKEN.findall(text)
    for _ in range(rng.choice((1, 1, 2, 3))):
        place, other = rng.randrange(len(tokens)), rng.choice(tokens)
        own = tokens[place]
        options = [
            [""],
            [own, own],
            [other],
            [other],
            [own, other],
            [rng.choice(_STRAY)],
            [rng.choice(_STRAY), own],
        ]
        tokens[place : None if rng.random() < 0.05 else place + 1] = rng.choice(options)
    return "".join(tokens)


def _read(case: Case, is_latex: bool) -> Reading:
    setting = Setting.declare(case.symbols, case.random, case.limit, case.define, case.assume)
    return (read_latex if is_latex else read_plain)(case.statement, setting)


def damaged_case(seed: int, number: int) -> tuple[Case, bool]:
    """A case with its statement or one declaration damaged, and whether the statement is in LaTeX."""
    rng = Random(f"text {seed} {number}")
    case, is_latex = generate(seed, number), False
    if rng.random() < 0.5:
        with suppress(InputError):
            case, is_latex = replace(case, statement=_read(case, False).shown[0].latex), True
    key = rng.choice(
        ["statement"] * 4
        + [key for key in ("symbols", "random", "assume", "define", "limit") if getattr(case, key)]
    )
    value = getattr(case, key)
    if isinstance(value, str):
        value = _damaged(value, rng)
    elif isinstance(value, tuple):
        value = (_damaged(value[0], rng), *value[1:])
    else:
        name = rng.choice(list(value))
        value = {**value, name: _damaged(value[name], rng)}
    return replace(case, **{key: value}), is_latex


def reader_fault(seed: int, number: int) -> str:
    """The text and the traceback, if a reader raises anything but an `InputError` with a message."""
    case: object = f"case {number}"
    try:
        case, is_latex = damaged_case(seed, number)
        _read(case, is_latex)
    except InputError as error:
        return "" if str(error).strip() else f"{case}: an error without a message"
    except Exception:
        return f"{case}\n{traceback.format_exc(limit=-3)}"
    return ""
