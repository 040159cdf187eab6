"""The paper's 62 numbered equations, and what each is got from."""

from derivata.derivations.dmfp.functional.equations import APPENDIX, MAIN_TEXT
from derivata.derivations.formula import Equation

EQUATIONS: tuple[Equation, ...] = (
    Equation("2.1", "Q-value of a policy, as a discounted sum of rewards", "definition"),
    Equation("3.1", "Q-value iteration", uses=("2.1",)),
    Equation("3.2", "Random recurrent network, shown for the analogy", "definition"),
    Equation("4.1", "Update of a Q-value's mean", uses=("A.7",), is_result=True),
    Equation("4.2", "Update of a Q-value's variance", uses=("A.8", "A.10"), is_result=True),
    Equation("4.3", "Closed recursion for the mean", uses=("A.11",), is_result=True),
    Equation("4.4", "Closed recursion for the variance", uses=("A.12",), is_result=True),
    *MAIN_TEXT,
    Equation("A.1", "Mean, variance and covariance of a Dirichlet vector"),
    Equation("A.2", "Those moments for equal weights", uses=("A.1",)),
    Equation("A.3", "Q-values are independent of rewards", "assumption"),
    Equation("A.4", "Rewards are independent of transitions", "assumption"),
    Equation("A.5", "Q-values are independent of transitions", "assumption"),
    Equation("A.6", "Q-values are independent of each other", "assumption"),
    Equation("A.7", "Mean of the next iterate", uses=("3.1", "A.5")),
    Equation("A.8", "Variance of the next iterate", uses=("3.1", "A.3", "A.4")),
    Equation("A.9", "The transition term's variance as a sum of covariances", uses=("A.8",)),
    Equation("A.10", "That sum in terms of the Dirichlet covariance", uses=("A.9", "A.5", "A.6")),
    Equation("A.11", "Closed recursion for the mean", uses=("A.7", "A.2", "A.6", "A.13", "A.14")),
    Equation("A.12", "Closed recursion for the variance", uses=("A.8", "A.10", "A.2", "A.6", "A.14")),
    Equation("A.13", "Location of the Gumbel law"),
    Equation("A.14", "Scale of the Gumbel law", uses=("A.13",)),
    Equation("A.15", "Lemma A.1: limit of a product of normal probabilities", uses=("A.16",)),
    Equation("A.16", "Lemma A.1: limit of the expected number of exceedances"),
    *APPENDIX,
    Equation("B.26", "Mean and covariance matrix of the transition probabilities"),
    Equation("B.27", "That mean for equal weights", uses=("B.26",)),
    Equation("B.28", "That covariance for equal weights", uses=("B.26",)),
)
