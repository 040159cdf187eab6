"""The reference of the public names, from their docstrings: `make api`."""

import dataclasses
import inspect
import re
import sys
import textwrap
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from derivata.verify.document.results import Notice, Place, Step, StepRepair
from derivata.verify.judge.evidence import Evidence, Witness
from derivata.verify.results import Repair

_MODULES = {
    "derivata": "Checking claims and documents. [Python and pytest](python.md) has examples.",
    "derivata.testing": "Assertions for pytest.",
    "derivata.formulas": "The two papers' formulas, corrected. [Formulas](formulas.md) has examples.",
    "derivata.numerics": "Samplers and solvers for MDPs. Start with the [guide](guide.md).",
}
_PARTS_OF_RESULTS = (Evidence, Notice, Place, Repair, Step, StepRepair, Witness)
_WIDTH = 100  # Of a signature on one line.


def api_page() -> str:
    """The text of docs/api.md."""
    contents = "\n".join(
        f"- [`{name}`](#{name.replace('.', '')}): {about}" for name, about in _MODULES.items()
    )
    contents += "\n- [Parts of results](#parts-of-results): What `Checked` and `CheckedDocument` hold."
    blocks = ["# API reference", "<!-- `make api` writes this page, from the docstrings. -->", contents]
    public = {name: _public(name) for name in _MODULES}
    described = [entry for entries in public.values() for entry in entries.values()]
    for module, entries in public.items():
        sections = {
            name: "\n\n".join(_describe(name, entry, described)).split("\n\n")
            for name, entry in entries.items()
        }
        first, *others = sections.values()
        # A paragraph that ends in a colon stays with the block that it introduces.
        shared = [each for each in first if not each.endswith(":") and all(each in other for other in others)]
        blocks += [f"## {module}", *shared]
        for name, paragraphs in sections.items():
            blocks += [f"### {name}", *(paragraph for paragraph in paragraphs if paragraph not in shared)]
    blocks.append("## Parts of results")
    for part in _PARTS_OF_RESULTS:
        blocks += [f"### {part.__name__}", _prose(part), *_members(part)]
    return "\n\n".join(blocks) + "\n"


def _public(module_name: str) -> dict[str, Any]:
    module = import_module(module_name)
    entries = {name: getattr(module, name) for name in sorted(module.__all__, key=str.lower)}
    return {name: entry for name, entry in entries.items() if not inspect.ismodule(entry)}


def _describe(name: str, entry: Any, described: list[Any]) -> Iterator[str]:
    if not inspect.isclass(entry):
        yield from (_signature(name, entry), _prose(entry))
        result = inspect.signature(entry).return_annotation
        if _attributes(result) and result not in described:
            yield f"The result has {_listed(_attributes(result))}."
    elif issubclass(entry, BaseException):
        yield f"A `{entry.__mro__[1].__name__}`. {_prose(entry)}"
    else:
        results = [
            inspect.signature(each).return_annotation for each in filter(inspect.isfunction, described)
        ]
        if entry not in results:  # Those are not made by their user.
            yield _signature(name, entry)
        yield _prose(entry)
        yield from _members(entry)


def _members(owner: type) -> Iterator[str]:
    members = {name: member for name, member in vars(owner).items() if not name.startswith("_")}
    notes = {
        name: _prose(member) for name, member in members.items() if _is_property(member) and member.__doc__
    }
    if plain := [name for name in _attributes(owner) if name not in notes]:
        yield f"It has {_listed(plain)}.{' Also:' * bool(notes)}"
    if notes:
        yield "\n".join(f"- `{name}`: {' '.join(note.split())}" for name, note in notes.items())
    for name, member in members.items():
        if isinstance(member, classmethod) or (inspect.isfunction(member) and member.__doc__):
            method = getattr(owner, name)
            yield from (f"#### {owner.__name__}.{name}", _signature(name, method), _prose(method))


def _attributes(owner: Any) -> list[str]:
    """The fields and properties of one of the project's classes."""
    if not getattr(owner, "__module__", "").startswith("derivata") or not inspect.isclass(owner):
        return []
    fields = [each.name for each in dataclasses.fields(owner)] if dataclasses.is_dataclass(owner) else []
    properties = [name for name, member in vars(owner).items() if _is_property(member)]
    names = [*fields, *getattr(owner, "_fields", ()), *properties]
    return [name for name in names if not name.startswith("_")]


def _is_property(member: Any) -> bool:
    return isinstance(member, property | cached_property)


def _signature(name: str, entry: Any) -> str:
    """Without annotations, whose spelling changes with the versions of Python and NumPy."""
    parameters = [
        each.replace(annotation=each.empty, default=... if inspect.isfunction(each.default) else each.default)
        for each in inspect.signature(entry).parameters.values()
        if each.name != "self"
    ]
    call = name + str(inspect.Signature(parameters)).replace("Ellipsis", "...")
    lines = textwrap.wrap(call, _WIDTH, subsequent_indent=" " * (len(name) + 1))
    return "```text\n" + "\n".join(lines) + "\n```"


def _prose(entry: Any) -> str:
    """A docstring as Markdown. Its indented lines stay as they are, and elsewhere no sign is markup."""
    text = re.sub(r"(?m)^(\S.*)\n(?=    )", r"\1\n\n", inspect.getdoc(entry) or "")
    return re.sub(r"(?m)(^    .*|`[^`]*`)|([*<\[])", lambda found: found[1] or f"\\{found[2]}", text)


def _listed(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(api_page(), encoding="utf-8")
