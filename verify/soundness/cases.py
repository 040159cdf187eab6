"""A claim of known truth, and a theorem with the slips that falsify it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

Table = Mapping[str, str]


@dataclass(frozen=True)
class Case:
    """The keys of a claim, as in a claims file."""

    statement: str
    symbols: Table = field(default_factory=dict)
    random: Table = field(default_factory=dict)
    assume: tuple[str, ...] = ()
    define: tuple[str, ...] = ()
    limit: str | None = None
    truth: bool = True
    kind: str = ""
    has_defect: bool = False  # It is false at points where both sides have values.

    def __str__(self) -> str:
        keys = ("symbols", "random", "assume", "define", "limit")
        return "; ".join(
            [self.statement, *(f"{key} = {getattr(self, key)}" for key in keys if getattr(self, key))]
        )


@dataclass(frozen=True)
class Theorem:
    """A true claim, and slips in it that make it false, most of them on a small part of the domain."""

    case: Case
    slips: tuple[Case, ...] = ()


def theorem(
    statement: str, symbols: Table | None = None, *slips: str | dict[str, Any], **keys: Any
) -> Theorem:
    """A slip is another statement, or other values for some keys. Those of `symbols` are merged in."""
    case = Case(statement, symbols or {}, **keys)
    changes: list[dict[str, Any]] = [{"statement": slip} if isinstance(slip, str) else slip for slip in slips]
    changes = [change | {"symbols": {**case.symbols, **change.get("symbols", {})}} for change in changes]
    return Theorem(case, tuple(replace(case, truth=False, **change) for change in changes))


def over(**domains: str) -> dict[str, Any]:
    """The slip of claiming the same over wider domains."""
    return {"symbols": domains}
