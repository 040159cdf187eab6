"""The two papers: which texts are checked, what we assume, and how each paper fares."""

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
    assessment: str = ""  # A report shows it only if every claim of the paper ended as expected.
    assumptions: tuple[str, ...] = ()  # Ours, where the paper leaves something open.


SOURCES = {
    "dmfp": Source(
        "Stamatescu",
        "Dynamic mean field programming",
        "We check an early version of arXiv 2206.05200, with 62 numbered equations. The abstract of version "
        "2 no longer claims Gaussianity or the closed forms, and the author has since published a paper in "
        "JMLR, \u201cStatistical field theory for Markov decision processes under uncertainty\u201d. Of "
        "both we had only the abstract, so either may already mend what is reported here.",
        dmfp.EQUATIONS,
        "The paper derives the law of the Q-values under a Bayesian posterior over MDPs with many states. "
        "Its update of the mean and its stability result hold, and so does the independence of Q-values "
        "before any data. Its central claim does not: Q-values stay slightly skewed however many states "
        "there are, and become dependent once transitions have been observed. The update of the variance "
        "drops a term, its closed form lacks a square, and the field-theoretic derivation loses two factors "
        "of 2 and the discount. With all that mended the two derivations agree, but at the paper's own "
        "setting they still miss sampled MDPs: the Gumbel law is rough at 20 actions, and with 50 states the "
        "Q-values move together. Its Section 6 acknowledges both approximations.",
        (
            "The paper gives no reward variance for its simulations. We take standard normal rewards unless "
            "we say otherwise, so the numbers that we get from its recursion are not numbers that it prints.",
            "Figure 6.1 has 20 actions and Gaussian rewards in its caption, but 30 actions and uniform "
            "priors in the text. We follow the caption.",
            "By the $1/N$ prior we mean a Dirichlet weight of exactly $1/N$ on each of the $N$ states. The "
            "paper's constants need that, though it often asks only for weights of order $1/N$. Its "
            "\u201cflat Dirichlet\u201d assumption is wider: independent rows, with any weights.",
            "Where a claim about infinitely many states is tested on sampled MDPs, we extrapolate in $1/N$.",
            r"The paper integrates the fields $\tilde Q$ and $\tilde\Theta$ along the imaginary axis, and "
            "our witnesses give them real values. Each identity is analytic in those fields, so if it held "
            "on that axis it would hold at real values too.",
        ),
    ),
    "saul-singh": Source(
        "Saul and Singh",
        "Markov decision processes in large state spaces",
        "We check the text with 48 numbered equations, its appendix included.",
        saul_singh.EQUATIONS,
        "The paper counts the policies of a simple MDP by their return, in the limit of many states. All its "
        "results hold: the return of a policy, both entropies, the best and the typical return, and the "
        "power laws of the entropy and of learning. Exact counts of the policies of finite MDPs bear them "
        "out. A sign, a power, a factor of $1/N$ and a maximum are wrong on the way, and none reaches a "
        "result.",
        ("Where the paper spaces rewards evenly between $-1$ and 1, we include both ends.",),
    ),
}

RESULT_RULE = (
    "An error changes a result if it makes false a conclusion that the paper prints, in words or as a final "
    "formula."
)

EXTRACTION_CAVEAT = (
    "Both texts were extracted from PDFs, and of their figures we had only the captions. A slip of notation "
    "may therefore be the extraction's and not the authors'."
)

# The figure on the report's first page.
OVERVIEW = "dmfp-four-theories"
OVERVIEW_CAPTION = (
    "Four theories of one Q-value, against sampled MDPs with two standard errors. The setting is that of "
    "Stamatescu's Figure 6.1, which has 50 states: 20 actions and a discount of 0.9, with standard normal "
    "rewards (our assumption). The first two theories are the paper's recursion, as printed and mended. The "
    "others are ours: the third replaces the Gumbel law by the exact maximum of normals, and the fourth also "
    "keeps the skewness and the fluctuation that all Q-values of one MDP share."
)
