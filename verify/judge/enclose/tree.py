"""The certified evaluator, with the operators of calculus."""

from derivata.verify.judge.enclose.evaluator import Evaluator
from derivata.verify.judge.enclose.fallback import exactly
from derivata.verify.judge.enclose.operators import OPERATORS

CERTIFIED = Evaluator(OPERATORS, exactly, certified=True)
compile_tree = CERTIFIED.compile
