"""The methods of judging, in order. The first that gives any evidence on a statement takes it."""

from derivata.verify.judge.conventions.bound_variables import judge_unheeded_hypothesis
from derivata.verify.judge.conventions.distributions import judge_distributions
from derivata.verify.judge.forms.method import judge_form
from derivata.verify.judge.instances.method import judge_instances
from derivata.verify.judge.probability.judging import judge_random
from derivata.verify.judge.protocol import JudgingMethod
from derivata.verify.judge.scalar import judge_scalar

METHODS: tuple[JudgingMethod, ...] = (
    # Statements that the rest would judge otherwise than they are meant.
    judge_unheeded_hypothesis,
    judge_distributions,
    # Forms of statement that reduce to plain relations.
    judge_form,
    # Random variables.
    judge_random,
    # Sizes, matrices, sequences and functions.
    judge_instances,
    # Relations between numbers.
    judge_scalar,
)
