"""Say why a step is unchecked, and which comment would settle it."""

from derivata.verify.document.notation.atoms import POINT
from derivata.verify.document.notation.printing import atom_latex
from derivata.verify.document.notation.shapes import shape_of
from derivata.verify.document.notation.terms import SET, free_atoms, name_of, symbol
from derivata.verify.document.screen.attempts import Attempt
from derivata.verify.document.screen.evaluation import ORDERS
from derivata.verify.language.tree import Node
from derivata.verify.reading.latex.shapes import MATRIX, NUMBER

_MOST_NAMES = 3
_ASSUME = "state its hypothesis with `% derivata: assume ...`, or mark it `% derivata: given`"


def restricted(atom: Node) -> str:
    """For a step that would be a slip, if it were not for what the text says of one of its terms."""
    name = atom_latex(atom)
    return f"it is not true in general, but the text restricts {name} in a way that is not checked; {_ASSUME}"


def special(case: str) -> str:
    return f"it is not true in general, but seems to be if {case}; {_ASSUME}"


def advice(attempt: Attempt) -> str:
    """`attempt` is the likeliest reading of a step that neither holds nor is a slip."""
    task = attempt.task
    # A comment can name only what the author wrote.
    written = [atom for side in attempt.written for atom in free_atoms(side)]
    atoms = [atom for atom in written if not atom.value.startswith(("law", SET)) and POINT not in atom.args]
    if task.relation == "≈":
        return "it is an approximation, with no bound to check"
    shaped = [atom for atom in atoms if shape_of(atom, attempt.meaning.shapes) != NUMBER]
    if attempt.misshapen and shaped:
        sort = "matrix(m, n)" if shape_of(shaped[0], attempt.meaning.shapes) == MATRIX else "vector(n)"
        comment = f"% derivata: let {atom_latex(symbol(name_of(shaped[0])))}: {sort}"
        return f"the shapes that were guessed for its terms do not fit; declare them, as in `{comment}`"
    unexplained = attempt.unmatched - attempt.meaning.indices - {attempt.meaning.unit}
    lone = list(dict.fromkeys(atom_latex(atom) for atom in atoms if atom.value in unexplained))
    if task.relation in ORDERS:
        return f"it is not true of all values; {_ASSUME}"
    if not lone:
        caveat = f', and the words "{task.caveat}" may mean that it need not' * bool(task.caveat)
        return f"it follows from no equations nearby{caveat}; {_ASSUME}"
    names = ", ".join(lone[:_MOST_NAMES]) + (" stands" if len(lone) == 1 else " stand")
    remedy = f"add `% derivata: define {lone[0]} = ...`, or mark it `% derivata: given`"
    return f"{names} on one side only, and no equation nearby accounts for that; {remedy}"
