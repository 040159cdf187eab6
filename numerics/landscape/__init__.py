"""The landscape of returns over the policies of the stay-or-jump MDP."""

from derivata.numerics.landscape.counting import PolicyTable, count_policies, policy_table
from derivata.numerics.landscape.entropies import entropy, shell_entropy, undiscounted_entropy
from derivata.numerics.landscape.enumeration import all_returns, return_histogram
from derivata.numerics.landscape.learning import (
    Jump,
    entropy_prefactor,
    learning_curve,
    learning_jumps,
    learning_prefactor,
)
from derivata.numerics.landscape.metropolis import MetropolisRun, MixingWarning, metropolis
from derivata.numerics.landscape.model import Landscape
from derivata.numerics.landscape.returns import (
    best_return,
    mined_fraction,
    shell_best_return,
    shell_worst_return,
    typical_return,
    undiscounted_best_return,
    worst_return,
)
from derivata.numerics.landscape.shells import sample_shell, shell_extremes

__all__ = [
    "Jump",
    "Landscape",
    "MetropolisRun",
    "MixingWarning",
    "PolicyTable",
    "all_returns",
    "best_return",
    "count_policies",
    "entropy",
    "entropy_prefactor",
    "learning_curve",
    "learning_jumps",
    "learning_prefactor",
    "metropolis",
    "mined_fraction",
    "policy_table",
    "return_histogram",
    "sample_shell",
    "shell_best_return",
    "shell_entropy",
    "shell_extremes",
    "shell_worst_return",
    "typical_return",
    "undiscounted_best_return",
    "undiscounted_entropy",
    "worst_return",
]
