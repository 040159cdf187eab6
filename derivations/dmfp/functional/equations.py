"""The numbered equations of the generating functional, and what each is got from."""

from derivata.derivations.formula import Equation

MAIN_TEXT = (
    Equation("5.1", "Q-value iteration with added noise", uses=("3.1", "B.2")),
    Equation("5.2", "Density of a trajectory of iterates", uses=("5.1",)),
    Equation("5.3", "That density with response fields", uses=("5.2",)),
    Equation("5.4", "Generating function of the iterates", "definition"),
    Equation("5.5", "Generating function as a path integral", uses=("5.3", "5.4")),
    Equation("5.6", "Average over the transition probabilities", uses=("5.5",)),
    Equation("5.7", "Averaged generating function", uses=("5.5", "5.6")),
    Equation("5.8", "Mean of the coupling term, 1/N prior", uses=("A.2",)),
    Equation("5.9", "Variance of the coupling term, 1/N prior", uses=("A.2",)),
    Equation("5.10", "Auxiliary field for the covariance of values", "definition"),
    Equation("5.11", "Auxiliary fields for the mean of values", "definition"),
)

APPENDIX = (
    Equation("B.1", "Q-value iteration with added noise", uses=("3.1", "B.2")),
    Equation("B.2", "The nonlinearity is the maximum over actions", "definition"),
    Equation("B.3", "Generating function as a path integral", uses=("B.1", "5.4")),
    Equation("B.4", "The factor that holds the transition probabilities", uses=("B.3",)),
    Equation("B.5", "That factor as a product over state-action pairs", uses=("B.4",)),
    Equation("B.6", "Gaussian law for the coupling term", uses=("B.5",)),
    Equation("B.7", "The Gaussian integral", uses=("B.6",)),
    Equation("B.8", "Mean of the coupling term", uses=("B.4",)),
    Equation("B.9", "Variance of the coupling term", uses=("B.4",)),
    Equation("B.10", "Mean of the coupling term, 1/N prior", uses=("B.8", "A.2")),
    Equation("B.11", "Variance of the coupling term, 1/N prior", uses=("B.9", "A.2")),
    Equation("B.12", "Averaged generating function", uses=("B.3", "B.7")),
    Equation("B.13", "The variance summed over state-action pairs", uses=("B.11",)),
    Equation("B.14", "Auxiliary field for the covariance of values", "definition"),
    Equation("B.15", "One term of the variance, with that field inserted", uses=("B.13", "B.14", "5.10")),
    Equation("B.16", "Auxiliary fields for the mean of values", "definition"),
    Equation("B.17", "Action of the auxiliary fields", uses=("B.15", "B.16", "5.11", "B.18")),
    Equation("B.18", "Generating function at fixed auxiliary fields", uses=("B.10", "B.12")),
    Equation("B.19", "Saddle-point condition", uses=("B.17",)),
    Equation("B.20", "Saddle point: the second field vanishes", uses=("B.19",)),
    Equation("B.21", "Saddle point: the covariance of values", uses=("B.19",), is_result=True),
    Equation("B.22", "Saddle point: the fourth field vanishes", uses=("B.19", "B.20")),
    Equation("B.23", "Saddle point: the mean of values", uses=("B.19",), is_result=True),
    Equation("B.24", "Mean of the coupling term, any posterior", uses=("B.8",)),
    Equation("B.25", "Variance of the coupling term, any posterior", uses=("B.9",)),
)
