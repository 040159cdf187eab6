"""Text by which equal values are known again in another process."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any


def spelt_out(value: Any, texts: dict[int, str]) -> str:
    """The same text for equal values, in every process. `texts` keeps those of the trees that tasks share."""
    if is_dataclass(value):
        if id(value) not in texts:
            texts[id(value)] = spelt_out(
                [getattr(value, each.name) for each in fields(value) if each.compare], texts
            )
        return texts[id(value)]
    if isinstance(value, list | tuple):
        return f"[{','.join([spelt_out(each, texts) for each in value])}]"
    if isinstance(value, set | frozenset | Mapping):
        return repr(sorted(value.items() if isinstance(value, Mapping) else value))
    return repr(value)
