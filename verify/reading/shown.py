"""The declarations that a claim rests on, as they are shown beside it."""

from collections.abc import Iterable

from derivata.derivations.domain import Domain
from derivata.verify.language.names import name_latex
from derivata.verify.language.show_latex import show_latex
from derivata.verify.language.show_sorts import declaration_latex, sort_text
from derivata.verify.language.show_text import show_text
from derivata.verify.language.tree import chain
from derivata.verify.reading.definitions import head_of, resolved_body
from derivata.verify.reading.setting import Setting
from derivata.verify.results import Shown


def shown_setting(setting: Setting, used: Iterable[str], defined: Iterable[str] = ()) -> tuple[Shown, ...]:
    """One entry for each symbol, random variable, definition and hypothesis in use, and for the limit."""
    entries, names = [], setting.needed(used, limited=True)
    for name in names:
        if law := setting.laws.get(name):
            entries.append(Shown(f"{name} ~ {law.text()}", rf"{name_latex(name)} \sim {law.latex()}"))
        else:
            sort = setting.sorts.get(name) or setting.domains[name]
            joint = " in " if isinstance(sort, Domain) and str(sort)[-1] in ")]" else " "
            entries.append(Shown(name + joint + sort_text(sort), declaration_latex(name, sort)))
    hypotheses = setting.binding(names)
    defined = set(defined).union(*[each.side.defined for each in hypotheses])
    for name in filter(defined.__contains__, setting.definitions):
        head, body = head_of(name, setting.definitions[name]), resolved_body(name, setting.scope())
        entries.append(
            Shown(f"{show_text(head)} = {show_text(body)}", show_latex(chain([head, body], ["=="], 0)))
        )
    entries += [each.shown for each in hypotheses]
    if setting.limit:
        name, point, side = setting.limit
        mark = "" if side == "+-" else side
        latex = rf"{name_latex(name)} \to {show_latex(point)}" + (f"{{}}^{{{mark}}}" if mark else "")
        entries.append(Shown(f"{name} -> {show_text(point)}{mark}", latex))
    return tuple(entries)
