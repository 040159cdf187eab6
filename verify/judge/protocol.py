"""What the dispatcher asks of a method of judging."""

from collections.abc import Callable, Iterable, Iterator

from derivata.verify.judge.context import Context
from derivata.verify.judge.evidence import Evidence
from derivata.verify.language.statement import Statement

Judge = Callable[[Statement, Context], Iterator[Evidence]]

# A method that does not apply gives no evidence. One that reduces a statement to simpler ones
# passes those to the `Judge`.
JudgingMethod = Callable[[Statement, Context, Judge], Iterable[Evidence]]
