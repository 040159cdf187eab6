"""The two papers: which texts are checked, and their numbered equations."""

from dataclasses import dataclass

from derivata.derivations.dmfp import equations as dmfp
from derivata.derivations.formula import Equation
from derivata.derivations.saul_singh import equations as saul_singh


@dataclass(frozen=True)
class Source:
    """A paper."""

    authors: str
    title: str
    edition: str
    equations: tuple[Equation, ...]


SOURCES = {
    "dmfp": Source(
        "Stamatescu",
        "Dynamic mean field programming",
        "An early version of arXiv 2206.05200. The abstract of version 2 no longer claims Gaussianity or "
        "the closed forms; its body is not checked here.",
        dmfp.EQUATIONS,
    ),
    "saul-singh": Source(
        "Saul and Singh",
        "Markov decision processes in large state spaces",
        "The text with 48 numbered equations, its appendix included.",
        saul_singh.EQUATIONS,
    ),
}

EXTRACTION_CAVEAT = "Both texts were extracted from PDFs, so a slip of notation may be the extraction's."
