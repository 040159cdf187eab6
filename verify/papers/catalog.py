"""Every claim and figure, by topic, in the order of the report."""

import importlib
import pkgutil
from dataclasses import dataclass
from functools import cache

from derivata.verify import papers
from derivata.verify.claim import Claim, Plot


@dataclass(frozen=True)
class Topic:
    """The contents of one module of claims."""

    title: str
    claims: tuple[Claim, ...]
    plots: tuple[Plot, ...]


@cache
def topics() -> tuple[Topic, ...]:
    found = []
    for info in pkgutil.walk_packages(papers.__path__, f"{papers.__name__}."):
        try:
            module = importlib.import_module(info.name)
        except Exception as error:
            print("SKIPPED", info.name, error)
            continue
        if hasattr(module, "CLAIMS"):
            found.append(Topic(module.TITLE, module.CLAIMS, getattr(module, "PLOTS", ())))
    return tuple(found)


def all_claims() -> list[Claim]:
    return [claim for topic in topics() for claim in topic.claims]
