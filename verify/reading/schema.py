"""The keys of a claims file, and what to say when they are wrong."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from derivata.verify.errors import InputError
from derivata.verify.language.names import quoted, suggestion

# TOML's floats arrive as the text that was typed, so that 0.1 stays a tenth; its integers are made text here.
Text = Annotated[str, BeforeValidator(lambda value: str(value) if type(value) is int else value)]
Texts = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class WrittenClaim(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: Text
    statement: str | None = None
    steps: list[Text] | None = None
    latex: str | None = None
    symbols: dict[str, str] = {}
    random: dict[str, str] = {}
    limit: str | None = None
    define: Texts = []
    assume: Texts = []
    expect: Literal["holds", "proved", "supported", "refuted"] = "holds"
    note: Text = ""


class WrittenFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    title: Text = ""
    symbols: dict[str, str] = {}
    define: Texts = []
    assume: Texts = []
    claim: list[WrittenClaim] = []


_SHAPES = {
    "claim": "each claim begins with [[claim]], in double brackets",
    "steps": 'steps is a list of expressions in quotes, as in ["(x + 1)^2", "x^2 + 2*x + 1"]',
    "symbols": 'symbols gives each domain in quotes, as in { x = "[0, 1]" }',
    "random": 'random gives each law in quotes, as in { X = "Normal(0, 1)" }',
    "define": 'define is a list of definitions in quotes, as in ["f(x) = x^2"]',
    "assume": 'assume is a list of conditions in quotes, as in ["a < b"]',
    "expect": 'expect is "holds" or "refuted"',
}


def validated(data: dict[str, Any]) -> WrittenFile:
    try:
        return WrittenFile.model_validate(data)
    except ValidationError as failure:
        # A misspelt key is also a missing one, and the misspelling says more.
        error = min(failure.errors(), key=lambda each: each["type"] != "extra_forbidden")
    place, path = "", error["loc"]
    model: type[BaseModel] = WrittenFile
    if path[0] == "claim" and len(path) > 2:
        name = data["claim"][path[1]].get("id")
        place = f"claim {quoted(name) if isinstance(name, str) else int(path[1]) + 1}: "
        model, path = WrittenClaim, path[2:]
    key = str(path[0])
    if error["type"] == "extra_forbidden":
        hint = suggestion(key, model.model_fields) or f"; the keys here are {', '.join(model.model_fields)}"
        if key in WrittenClaim.model_fields:
            hint = "; it belongs under a [[claim]] line"
        raise InputError(f"{place}unknown key {quoted(key)}{hint}")
    if error["type"] == "missing":
        raise InputError(f"{place}the key {key} is missing")
    if key in ("symbols", "random") and path[1:2] in (("define",), ("assume",)):
        raise InputError(f"{place}TOML takes {path[1]} for an entry of [{key}]; move it above that line")
    culprit = f" (see {quoted(path[1])})" if len(path) > 1 and isinstance(path[1], str) else ""
    raise InputError(place + _SHAPES.get(key, f"{key} is text in quotes") + culprit)
