"""Say why a step is unchecked, and which comment would settle it."""

from derivata.verify.document.notation.printing import atom_latex
from derivata.verify.document.screen.attempts import Attempt
from derivata.verify.document.screen.evaluation import ORDERS

_MOST_NAMES = 3
_ASSUME = "state its hypothesis with `% derivata: assume ...`, or mark it `% derivata: given`"


def advice(attempt: Attempt) -> str:
    """`attempt` is the likeliest reading of a step that neither holds nor is a slip."""
    task, atoms = attempt.task, [atom for atom in attempt.free_atoms() if not atom.value.startswith("law")]
    if task.relation == "≈":
        return "it is an approximation, with no bound to check"
    if attempt.misshapen:
        comment = f"% derivata: let {atom_latex(atoms[0]) if atoms else 'x'}: vector(n)"
        return f"the shapes that were guessed for its terms do not fit; declare them, as in `{comment}`"
    lone = list(dict.fromkeys(atom_latex(atom) for atom in atoms if atom.value in attempt.unmatched))
    if task.relation in ORDERS:
        return f"it is not true of all values; {_ASSUME}"
    if not lone:
        return f"it follows from no equations nearby; {_ASSUME}"
    names = ", ".join(lone[:_MOST_NAMES]) + (" stands" if len(lone) == 1 else " stand")
    remedy = f"add `% derivata: define {lone[0]} = ...`, or mark it `% derivata: given`"
    return f"{names} on one side only, and no equation nearby accounts for that; {remedy}"
