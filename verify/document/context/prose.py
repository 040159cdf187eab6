"""What the words around a formula say: whether it is derived or posed, and what its letters are."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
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
    r"|impossible|nonsense|not (?:true|hold|equal|the case|correct|valid)|claims|misprint\w*|typos?)\b",
    re.IGNORECASE,
)
_SPECIAL_CASE = re.compile(
    rf"\b(odd|even {FORMULA}|(is|are|for|{FORMULA}\d+) even|(for|with|of) (two )?(equal|identical)"
    r"|(special|symmetric|degenerate) case|modulo|(natural|in) units)(?![a-z])",
    re.IGNORECASE,
)
# After these an author writes = for what holds only nearly, or for another constant.
_LOOSELY = re.compile(
    r"\b(lineari[sz]\w+|(to|at|in) (the )?(first|second|third|linear|quadratic)[- ]order"
    r"(?![- ](cond|diff|eq|syst))|(first|second)[- ]order (approx|expan|Taylor)\w*"
    r"|(leading|lowest|higher)[- ](order|terms?)"
    r"|neglect\w*|negligible|discard\w*|(dropp|ignor|keep|retain)ing|small[- ]angle"
    r"|(for|at) (very )?(small|large)|redefin\w+|absorbing)\b",
    re.IGNORECASE,
)
_VARIANT = re.compile(
    r"\b((an)?other(?! (hand|words))|otherwise|instead|alternative\w*|opposite|revers\w+|conversely|likewise"
    r"|similarly|analogous\w*|(second|remaining) (root|solution|branch|case)"
    r"|(swapp|flipp|replac|switch|(ex|inter)chang)ing)\b",
    re.IGNORECASE,
)
_FRESH_START = re.compile(r"\W*(Now,? )?([Ss]uppose|[Aa]ssume|[Ll]et)\b")
_BECAUSE = re.compile(r"\b(?:since|because|as(?= the|\W+\d))\b[^,]*? (?:is|are) [^,]*", re.IGNORECASE)
_ORDINARY = re.compile(
    r"\b(positive|non-?negative|non-?zero|real|constants?|symmetric|invertible|linear|scalars?|fixed|arbitrary)\b"
)
_FILLER = re.compile(
    r"we|one|it|this|that|the|an?|and|is|are|be|have|has|now|also|again|as|in|by|from|above|before|for|forall|all"
    r"|any|every|each|if|when|whenever|where|with|on|of|to|eq|eqs|equations?|ref|text\w*|mbox|matri(x|ces)|case|can"
    r"|let|suppose|assume|find|finds|recall|note|see|seen|saw|found|first|next|here|integers?|numbers?|variables?",
    re.IGNORECASE,
)
# A word takes the first kind that it fits.
_KINDS = {
    "anticommuting": r"fermion\w*|anti-?commut\w*|Grassmann|Clifford|Pauli|Majorana|(gamma|Dirac) matri\w+",
    "skew-symmetric": r"(skew|anti)[- ]?(symmetric|Hermitian|self-adjoint)|skew(?= matri)"
    r"|alternating(?= (bilinear|form|matri))",
    "projection": r"(orthogonal )?project(ion|or)s?|idempotent|hat matrix|annihilator",
    "involution": r"involut\w+|reflections?|Householder|self-inverse|own inverse",
    "nilpotent": r"nilpotent|strictly (upper|lower)[- ]triangular",
    "orthogonal": r"orthogonal|orthonormal|unitary|rotations?|permutation matri\w+",
    "diagonal": r"diagonal(?! (of|entr|elem))|commut(e|es|ing)|normal matri\w+",
    "stochastic": r"stochastic(?! (?!matri|and)\w)|transition matri\w+",
    "restricted": r"negative[- ](semi-?)?definite|traceless|trace-free|symplectic|rank[- ]one",
    "binary": r"binary|indicators?|Bernoulli|Boolean|one-hot|bits?|zero (or|and) one|0 or 1"
    r"|values 0 and 1|0[-/]+1|adjacency|dumm(y|ies)(?! (ind|var))|occupation numbers?|masks?",
    "signs": r"Rademacher|Ising|plus or minus one|random signs?",
    "negative": r"(?<!non-)(?<!non )(?<!not )negative(?! (log|grad|of|sign|bin))|non-?positive",
}
_KIND = re.compile(rf"\b(?:{'|'.join(_KINDS.values())})\b", re.IGNORECASE)
_WRITTEN_KINDS = {
    "skew-symmetric": r"\\mathfrak\{s?[ou]\}",
    "binary": r"\\\{0,1(\\right)?\\\}|Ber(n|\b)|\\math(bb|bbm|ds)\{?[1I]\}?[_(\[\\]",
    "signs": r"\\\{(\\pm1|-1,\+?1|\+?1,-1)(\\right)?\\\}|=\\pm1(?![\d/.])",
}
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
_CALLED = (
    re.compile(
        rf"(?<!of )(?<!by ){_LIST} (?:is|be|are)(?: (?:an?|real|square|strictly|both|also|{FORMULA}\d+),?)*"
        rf" (?:row-|column-|doubly )?(?P<kind>{_KIND.pattern})",
        re.IGNORECASE,
    ),
    re.compile(
        rf"(?P<kind>{_KIND.pattern})"
        rf"(?: (?:random|matri(?:x|ces)|operators?|variables?|labels?|numbers?))* {_LIST}",
        re.IGNORECASE,
    ),
)
_SUPPOSED = re.compile(
    rf"\W*(?:(?:Now|Then|Thus|So|Hence|Next|First),? )?"
    rf"(?:(?P<lasting>[Ll]et|[Ss]uppose|[Aa]ssume)|For|If|When|Since)"
    rf"(?: [a-zA-Z-]+){{0,3}} {_LIST}"
)
_TRAILING = re.compile(
    rf"\W*(?:for|if|when|whenever|where|provided)(?: all| any| every| that)? {_LIST}[ .,]*"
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


def caveat(paragraph: str, formula: str, after: str) -> str:
    """The words by which a formula need not be true in general: it is wrong, a special case or rough."""
    before, sentences = last_sentence(paragraph), " ".join(_sentences(paragraph)[-2:])
    trailing = f"{within(formula)} {after * goes_on(after)}"
    found = (
        _DENIED.search(f"{before} {after * (not _FRESH_START.match(after))}")
        or _SPECIAL_CASE.search(f"{before} {trailing}")
        or _LOOSELY.search(f"{sentences} {trailing}")
    )
    return _quoted(found)


def worded_reason(before: str) -> str:
    """A fact that a step is said to rest on, as in "since the coin is fair", if nothing here models it."""
    found = _BECAUSE.search(" ".join(before.split()))
    return "" if found and (_KIND.search(found[0]) or _ORDINARY.search(found[0])) else _quoted(found)


def _quoted(found: re.Match[str] | None) -> str:
    return " ".join(re.sub(rf"{FORMULA}\d*", "...", found[0]).split()) if found else ""


def is_variant(words: str) -> bool:
    """Whether a formula is said to be another case than the last, as in "the other root is"."""
    return bool(_VARIANT.search(words))


@lru_cache(maxsize=256)
def content(words: str) -> frozenset[str]:
    """The words that say more than that something follows, with the formulas among them."""
    bare = _CUE.sub(lambda cue: " " if cue["derived"] else cue[0], re.sub(r"\\ref\{[^{}]*\}", " ", words))
    found = re.findall(rf"[A-Za-z]+|{FORMULA}\d+", bare)
    return frozenset(word.lower() for word in found if not _FILLER.fullmatch(word))


def has_content(words: str) -> bool:
    """Whether they say anything beside their formulas and the kinds of these."""
    return any(FORMULA not in word for word in content(_ORDINARY.sub(" ", _KIND.sub(" ", words))))


def hypotheses(paragraph: str) -> list[int]:
    """The formulas under which the next is plainly stated: "For x < 0 we have", "Let x < 0. Then"."""
    found: list[int] = []
    for distance, sentence in enumerate(reversed(_sentences(paragraph))):
        if has_content(sentence):
            break
        if (opening := _SUPPOSED.match(sentence)) and (opening["lasting"] or not distance):
            found += formulas(sentence if opening["lasting"] else opening["list"])
    return found


def trailing_hypotheses(after: str) -> list[int]:
    found = _TRAILING.fullmatch(" ".join(after.split()))
    return formulas(found["list"]) if found else []


def within(formula: str) -> str:
    """The words that stand in a formula, without their own formulas."""
    return re.sub(r"\$[^$]*\$", " ", " ".join(re.findall(r"\\(?:text\w*|mbox)\s*\{([^{}]*)", formula)))


def _sentences(text: str) -> list[str]:
    return [" ".join(part.split()) for part in _SENTENCE_END.split(text) if re.search(r"\w", part)]


def formulas(words: str) -> list[int]:
    return [int(found) for found in re.findall(rf"{FORMULA}(\d+)", words)]


def goes_on(after: str) -> bool:
    """Whether the words after a formula still speak of it, and do not lead to the next."""
    return bool(re.match(r"\W*((?!and|but|while|whereas|or\b|so\b)[a-z]|Here\b|This holds)", after))


def spoken_kinds(text: str, texts: Mapping[int, str]) -> frozenset[str]:
    """The special numbers and matrices that some prose speaks of, or the formulas that it has by number."""
    spelt = re.sub(rf"{FORMULA}(\d+)", lambda found: texts.get(int(found[1]), ""), text)
    dense = "$".join(re.sub(r"\s|\\[,;]", "", each) for each in texts.values())
    written = [kind for kind, pattern in _WRITTEN_KINDS.items() if re.search(pattern, dense)]
    return frozenset([*written, *[_kind(found[0]) for found in _KIND.finditer(" ".join(spelt.split()))]])


def named_kinds(text: str) -> Iterator[tuple[int, str]]:
    """The numbers of the formulas that are said to be of such a kind."""
    text = " ".join(text.split())
    for found in (each for pattern in _CALLED for each in pattern.finditer(text)):
        yield from ((number, _kind(found["kind"])) for number in formulas(found["list"]))


def _kind(word: str) -> str:
    # A kind may be told by the noun that follows its word.
    return next(kind for kind, words in _KINDS.items() if re.match(words, f"{word} matrix", re.IGNORECASE))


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
                yield from ((number, shape) for number in formulas(found["list"]))
