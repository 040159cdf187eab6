"""What the readers of a paper's atoms and operators need to know."""

from dataclasses import dataclass, field

from derivata.verify.document.notation.choices import Choices
from derivata.verify.document.notation.usage import Usage
from derivata.verify.reading.latex.expressions import Reader


@dataclass
class PaperCursor(Reader):
    """Takes the usual reading of what is ambiguous, unless `choices` asks for the other."""

    usage: Usage = field(default_factory=Usage)
    choices: Choices = field(default_factory=Choices)

    def doubt(self, cause: str, at: int) -> bool:
        return self.choices.is_unusual((self.text, at), cause)
