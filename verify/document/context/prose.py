"""What the words around a formula say: whether it is derived or posed, and what its letters are."""

import re
from collections.abc import Iterator
from typing import Literal

from derivata.verify.reading.latex.shapes import COLUMN, MATRIX, NUMBER, Shape

Stance = Literal["derived", "posed", "unstated"]
FORMULA = "\ue000"  # Stands in the prose for a formula in running text, and is followed by its number.

_DERIVED = (
    r"so|thus|hence|therefore|then|gets?|obtain\w*|giv(?:es|ing)|yield\w*|becomes?|we have|we find|follows?"
    r"|impl(?:y|ies|ying)|comput\w+|calculat\w+|i\.e|that is|in other words|rewrit\w+|simplif\w+|equals|reads"
    r"|(?:see|note|notice|observe|show\w*|prove|verify|check|means?|found|know|tells us) that|substitut\w+"
    r"|plug\w*|reduces?|leads?|result\w*|equivalent\w*|(?:written|expressed) as|since|because|consequently"
    r"|expand\w*|arrive|conclude|deduce|identity|finally|differentiat\w+|integrat(?:e|ing)|using|recall"
    r"|whence|rearrang\w+|(?:add|subtract|multiply|divid|squar|combin|iterat|collect|insert|evaluat)ing"
)
_POSED = (
    r"let|defin\w+|denot\w+|suppos\w+|assum\w+|consider\w*|solve|say|called|set|put|take|choose|try|pick|guess"
    r"|requir\w+|want|wish|need|must|if|whether|unless|form|model\w*|similar\w*|likewise|analogous\w*|instead"
    r"|for example|such that|satisf\w+|subject to|condition|introduc\w+|replac\w+|approximat\w+|neglect\w*"
    r"|ignor\w+|drop\w*|up to|absorb\w*|renam\w+|new|another|other hand|while|whereas|exercise"
)
_CUE = re.compile(rf"\b(?:(?P<derived>{_DERIVED})|(?P<posed>{_POSED}))\b", re.IGNORECASE)
_DENIED = re.compile(
    r"\b(wrong\w*|incorrect\w*|false\w*|mistake\w*|erroneous\w*|absurd|contradict\w+|naive\w*|tempt\w+|fallac\w+"
    r"|impossible|nonsense|not (?:true|hold|equal|the case|correct|valid))\b",
    re.IGNORECASE,
)
_SPECIAL_CASE = re.compile(
    rf"\b(odd|even {FORMULA}|(is|are|for|{FORMULA}\d+) even|(for|with|of) (two )?(equal|identical)"
    r"|(special|symmetric|degenerate) case|modulo|(natural|in) units)(?![a-z])",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<!\bi\.e)(?<!\be\.g)(?<!\b[Ee]q)[.?!]\s|\n\s*\n")
_EXPLAINS = re.compile(r"\W*(where|with|since|because|as|here|using|in which|for|when)\b", re.IGNORECASE)

_NOUNS = {"matri": MATRIX, "operator": MATRIX, "vector": COLUMN, "scalar": NUMBER, "number": NUMBER}
_NOUN = r"(?P<noun>matri(?:x|ces)|operators?|(?:eigen)?vectors?|scalars?|numbers?)"
_LIST = rf"(?P<list>{FORMULA}\d+(?:(?:,|,? and) {FORMULA}\d+)*)"
_NAMED = (
    re.compile(rf"\b{_NOUN},? {_LIST}"),
    re.compile(
        rf"(?<!of )(?<!by ){_LIST} (?:is|be|are|denotes?)"
        rf"(?: (?!of|in|to|by|with|for)(?:[\w-]+|{FORMULA}\d+),?){{0,5}}? {_NOUN}\b"
    ),
)


def last_sentence(text: str) -> str:
    """A formula that opens a sentence or a paragraph has the sentence before it to introduce it."""
    return next((part for part in reversed(_SENTENCE_END.split(text)) if re.search(r"\w", part)), "")


def first_sentence(text: str) -> str:
    return _SENTENCE_END.split(text.lstrip(" .,\n"), maxsplit=1)[0]


def stance_of(words: str, earlier: Stance = "unstated") -> Stance:
    """The last cue decides, as in "Let x be small, so that". A bare "and" goes on from the last formula."""
    cues = [found.lastgroup for found in _CUE.finditer(words)]
    if cues:
        return "derived" if cues[-1] == "derived" else "posed"
    if re.fullmatch(
        r"\W*(or|\\(implies|iff|therefore|\w+arrow))\W*",
        words,
    ):
        return "derived"
    return earlier if re.fullmatch(r"\W*(and)?\W*", words) else "unstated"


def is_denied(words: str) -> bool:
    """Whether the author shows a formula in order to say that it is wrong."""
    return bool(_DENIED.search(words))


def is_special_case(words: str) -> bool:
    """Whether a formula is said to hold under a condition that is given in words alone."""
    return bool(_SPECIAL_CASE.search(words))


def explains(words: str) -> bool:
    """Whether the words after a formula give what it rests on."""
    return bool(_EXPLAINS.match(words))


def references(words: str) -> list[str]:
    return re.findall(r"\\ref\{([^{}]*)\}", words)


def named_shapes(text: str, operators: bool) -> Iterator[tuple[int, Shape]]:
    """The numbers of the formulas that are called a matrix, a vector, a number or, if asked, an operator."""
    text = " ".join(text.split())
    for pattern in _NAMED:
        for found in pattern.finditer(text):
            shape = next(shape for noun, shape in _NOUNS.items() if noun in found["noun"])
            if operators or "operator" not in found["noun"]:
                yield from ((int(number), shape) for number in re.findall(r"\d+", found["list"]))
