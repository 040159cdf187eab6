"""How hard a check may work, and the seed and false-alarm level it must use."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from derivata.numerics.chunks.engine import Engine

if TYPE_CHECKING:
    import numpy as np

Profile = Literal["quick", "standard", "deep"]
Size = TypeVar("Size")

RUN_FALSE_ALARM_RATE = 1e-4


@dataclass(frozen=True)
class Context:
    """The settings of one check."""

    profile: Profile = "standard"
    seed: int = 0
    level: float = RUN_FALSE_ALARM_RATE  # This check's share of the run's false-alarm rate.
    seconds: float = 30.0  # The time in which to answer. Past it the process may be stopped.
    engine: Engine = field(default_factory=Engine)
    strict: bool = False  # Whether a refutation that rests on an estimate ends undecided.

    def size(self, quick: Size, standard: Size, deep: Size) -> Size:
        """Whichever of three sizes belongs to the profile."""
        return {"quick": quick, "standard": standard, "deep": deep}[self.profile]

    def share(self, tests: int) -> "Context":
        """The context for one of several statistical tests, by the union bound."""
        return replace(self, level=self.level / max(tests, 1))

    def simulate(self, chunk: Callable[..., Any], chunks: int = 64, /, **parameters: Any) -> "np.ndarray":
        """Stack `chunk(seed, **parameters)` over independent seeds, one row for each chunk.

        `chunk` is a top-level function. Its seeds follow from the run's seed, its name and its
        parameters, so two claims that ask for the same simulation share it.
        """
        return self.engine.run(chunk, chunks, self.seed, parameters)
