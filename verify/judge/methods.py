"""The methods of judging, in order. The first that gives any evidence on a statement takes it."""

from derivata.verify.judge.forms.method import judge_form
from derivata.verify.judge.instances.method import judge_instances
from derivata.verify.judge.probability.hearing import hear_random
from derivata.verify.judge.protocol import JudgingMethod
from derivata.verify.judge.scalar import judge_scalar

METHODS: tuple[JudgingMethod, ...] = (
    # Forms of statement that reduce to plain relations.
    judge_form,
    # Sizes, matrices, sequences and functions.
    judge_instances,
    # Random variables.
    lambda statement, context, judge: hear_random(statement, context, judge) if statement.random else (),
    # Relations between numbers.
    judge_scalar,
)
