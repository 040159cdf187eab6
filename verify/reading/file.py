"""Read a claims file."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from derivata.verify.errors import InputError
from derivata.verify.language.names import described, quoted
from derivata.verify.reading.claims import Reading, parse_entry, read_latex, read_plain, read_steps
from derivata.verify.reading.schema import WrittenClaim, WrittenFile, validated
from derivata.verify.reading.setting import Declared, Setting, Shared, read_symbols
from derivata.verify.reading.sources import excerpt, read_text, within

_SINGLE_QUOTES = "put LaTeX in single quotes, since a backslash in double quotes begins an escape"
# What is left of \beta, \frac, \rho, \theta, \nu and their like once TOML has taken \b, \f, \r, \t or \n.
_ESCAPED = re.compile(
    r"[\b\f\r]|\t(heta|au|anh?|imes|o|frac|binom|ext[a-z]*|ilde|ag)(?![A-Za-z])"
    r"|\n(u|eq?|onumber|otag|olimits)(?![A-Za-z])"
)


@dataclass(frozen=True)
class UserClaim:
    id: str
    reading: Reading
    expects_refutation: bool
    note: str


@dataclass(frozen=True)
class ClaimsFile:
    path: Path
    title: str
    claims: tuple[UserClaim, ...]


def read_file(path: Path) -> ClaimsFile:
    """Every claim of a file. An InputError names the file, the claim and the cause."""
    with within(str(path)):
        source = read_text(path)
        written = validated(_toml(source))
        if not written.claim:
            raise InputError("it holds no claims; begin each with a [[claim]] line")
        shared = read_symbols(written.symbols)
        claims: dict[str, UserClaim] = {}
        for place, claim in enumerate(written.claim, start=1):
            if not (name := claim.id.strip()):
                raise InputError(f"claim {place}: its id is empty")
            with within(f"claim {quoted(name)}"):
                if name in claims:
                    raise InputError("duplicate id; an earlier claim has it")
                reading = _read_claim(claim, written, shared, source)
            claims[name] = UserClaim(name, reading, claim.expect == "refuted", claim.note)
        return ClaimsFile(path, written.title, tuple(claims.values()))


def _toml(source: str) -> dict[str, Any]:
    try:
        return tomllib.loads(source, parse_float=str)
    except tomllib.TOMLDecodeError as error:
        raise InputError(_explained(str(error), source)) from None
    except (RecursionError, ValueError):
        raise InputError("not valid TOML: it nests too deeply or holds too long a number") from None


def _explained(message: str, source: str) -> str:
    place = re.search(r" \(at line (\d+), column (\d+)\)$", message)
    if place is None:
        return f"not valid TOML: {message}"
    lines = source.split("\n")[: int(place[1])]
    line, at = lines[-1], int(place[2]) - 1
    cause, culprit = message[: place.start()], line[at : at + 1]
    if "Unescaped" in cause or "hex value" in cause:
        cause = _SINGLE_QUOTES
    elif re.search("[“”„‘’«»]", line[: at + 1] if culprit.strip() else line):
        cause = "curly quotes do not enclose text; type straight ones"
    elif culprit.isalpha() and not culprit.isascii():
        cause = 'put text, and any key with a letter outside ASCII, in quotes, as in "γ" = "real"'
    elif culprit and not " " <= culprit <= "~":
        cause = f"remove the character {described(culprit)}"
    elif cause == "Invalid value" or cause.startswith(("Expected newline", "Unclosed array")):
        cause += "; formulas and domains go in quotes, and LaTeX with a prime in triple single quotes"
    claim = next((each for each in reversed(lines) if re.match(r"\s*(id\s*=|\[\[)", each)), "")
    name = re.match(r"""\s*id\s*=\s*["'](.+?)["']""", claim)
    where = f"claim {quoted(name[1])}: " if name else ""
    return f"{where}line {len(lines)} is not valid TOML: {cause}\n{excerpt(line, at)}"


def _read_claim(claim: WrittenClaim, file: WrittenFile, symbols: dict[str, Declared], source: str) -> Reading:
    if [claim.statement, claim.steps, claim.latex].count(None) != 2:
        raise InputError("give exactly one of statement, steps and latex")
    for entry in (*file.define, *file.assume, *claim.define, *claim.assume):
        _check_escapes("define or assume", entry, source)
    shared = Shared(symbols, file.define, file.assume)
    own = read_symbols(claim.symbols)
    setting = Setting.read(own, claim.random, claim.limit, claim.define, claim.assume, shared, parse_entry)
    if claim.steps is not None:
        return read_steps(claim.steps, setting)
    if claim.statement is not None:
        return read_plain(claim.statement, setting)
    _check_escapes("latex", claim.latex or "", source)
    return read_latex(claim.latex or "", setting)


def _check_escapes(key: str, latex: str, source: str) -> None:
    for found in _ESCAPED.finditer(latex):
        # A row may begin with e or u, in single quotes or where the other backslashes were doubled.
        is_row = found[0] in ("\ne", "\nu") and "\\\\" in latex
        if not is_row and latex not in source:
            command = ascii(found[0])[1:-1].replace("x08", "b").replace("x0c", "f")
            raise InputError(
                f"{key}: TOML read the start of {command}... as a control character; {_SINGLE_QUOTES}"
            )
