"""The macros of LaTeX and of common packages, in terms of what the reader of formulas knows."""

from collections.abc import Callable, Sequence

from derivata.verify.document.source.macros import NO_VALUE, Macro, Tokens, snippet, template
from derivata.verify.document.source.stream import Stream
from derivata.verify.document.source.tokens import spelt


def _table(rows: str) -> dict[str, Macro]:
    """Each row is names :: kinds of parameters :: body."""
    table: dict[str, Macro] = {}
    for row in rows.strip().splitlines():
        names, kinds, body = (cell.strip() for cell in row.split("::"))
        table |= {"\\" + name: template(kinds, body) for name in names.split()}
    return table


def _test(is_true: Callable[[str], bool], branches: str) -> Macro:
    """One of xparse's tests of an argument, with its true branch, its false one, or both."""

    def macro(stream: Stream) -> tuple[Tokens, Sequence[Tokens]]:
        wanted = "T" if is_true(stream.word()) else "F"
        return snippet("#1"), [{branch: stream.argument() for branch in branches}.get(wanted, ())]

    return macro


def _by_count(*bodies: str) -> Macro:
    """A macro of the physics package with an optional [order] as #1, and a body for each number of groups."""

    def macro(stream: Stream) -> tuple[Tokens, Sequence[Tokens]]:
        stream.take("*")
        order = stream.enclosed("[")
        groups: list[Tokens] = []
        while len(groups) < len(bodies) - 1 and (group := stream.enclosed("{")) is not None:
            groups.append(group)
        power = [*snippet("^{"), *order, *snippet("}")] if order else []
        return snippet(bodies[len(groups)]), [power, *groups]

    return macro


def _by_bracket(bodies: dict[str, str]) -> Macro:
    """A macro of the physics package that takes its argument in any kind of bracket."""

    def macro(stream: Stream) -> tuple[Tokens, Sequence[Tokens]]:
        stream.take("*")
        for opener, body in bodies.items():
            if (inside := stream.enclosed(opener)) is not None:
                return snippet(body), [inside]
        return (), ()

    return macro


def _matrices(environments: dict[str, str]) -> Macro:
    return _by_bracket({mark: rf"\begin{{{name}}}#1\end{{{name}}}" for mark, name in environments.items()})


def _empty_test(stream: Stream) -> tuple[Tokens, Sequence[Tokens]]:
    subject, empty, full = stream.argument(), stream.argument(), stream.argument()
    return snippet("#1"), [full if spelt(subject).strip() else empty]


STANDARD = _table(r"""
    relax protect xspace allowbreak nobreak global long noindent boldmath unboldmath delimsize qedhere :: ::
    tiny scriptsize footnotesize small normalsize large Large hfill hline centering mathstrut :: ::
    scriptscriptstyle :: ::
    hdots dotsi dotso :: :: \dots
    Vec :: m :: \vec{#1}
    iint :: :: \int\int
    iiint :: :: \int\int\int
    displaybreak pagebreak nopagebreak :: o ::
    index vspace marginnote marginpar :: sm ::
    color :: om ::
    textcolor colorbox :: omm :: #3
    tcboxmath tcbhighmath smash boxed fbox Aboxed lefteqn shoveleft shoveright :: om :: #2
    mathclap mathllap mathrlap mathbin mathrel mathord mathinner mathnormal :: m :: #1
    scaleobj scalebox raisebox :: mm :: #2
    cancel bcancel xcancel :: m :: {#1}
    cancelto :: mm :: \underbrace{#2}_{#1}
    texorpdfstring :: mm :: #1
    num :: om :: #2
    SI :: omm :: #2\,\mathrm{#3}
""")
STANDARD |= {r"\ifstrempty": _empty_test, r"\ifblank": _empty_test}
for _branches in ("T", "F", "TF"):
    STANDARD[rf"\IfBoolean{_branches}"] = _test(lambda text: text == r"\BooleanTrue", _branches)
    STANDARD[rf"\IfValue{_branches}"] = _test(lambda text: text != NO_VALUE, _branches)
    STANDARD[rf"\IfNoValue{_branches}"] = _test(lambda text: text == NO_VALUE, _branches)

_PHYSICS = _table(r"""
    pqty :: sm :: \left(#2\right)
    bqty :: sm :: \left[#2\right]
    Bqty :: sm :: \left\{#2\right\}
    abs vqty absolutevalue :: sm :: \left|#2\right|
    norm :: sm :: \left\|#2\right\|
    order :: sm :: O\left(#2\right)
    comm commutator :: smm :: \left[#2, #3\right]
    vb vectorbold :: sm :: \mathbf{#2}
    va vectorarrow :: sm :: \vec{#2}
    vu vectorunit :: sm :: \hat{\mathbf{#2}}
    vdot dotproduct :: :: \cdot
    cross cp crossproduct :: :: \times
    grad gradient :: :: \nabla
    div divergence :: :: \nabla\cdot
    curl :: :: \nabla\times
    laplacian :: :: \nabla^2
    tr Tr trace Trace :: :: \operatorname{tr}
    rank :: :: \operatorname{rank}
    erf :: :: \operatorname{erf}
    flatfrac :: mm :: \frac{#1}{#2}
    expval ev expectationvalue :: sm :: \left\langle #2\right\rangle
    pmqty :: m :: \begin{pmatrix}#1\end{pmatrix}
    bmqty :: m :: \begin{bmatrix}#1\end{bmatrix}
    vmqty mdet :: m :: \begin{vmatrix}#1\end{vmatrix}
    qq qqtext :: sm :: \quad\text{#2}\quad
    qc qcomma :: :: ,\quad
""")
_PHYSICS |= {rf"\q{word}": template("", rf"\quad\text{{{word}}}\quad") for word in ("and", "or", "if", "for")}
_QUANTITY = {
    "(": r"\left(#1\right)",
    "[": r"\left[#1\right]",
    "{": r"\left\{#1\right\}",
    "|": r"\left|#1\right|",
}
_PHYSICS |= dict.fromkeys((r"\qty", r"\quantity"), _by_bracket(_QUANTITY))
_PHYSICS |= dict.fromkeys((r"\eval", r"\evaluated"), _by_bracket({"{": r"\left.#1\right|"}))
_PHYSICS[r"\mqty"] = _matrices({"(": "pmatrix", "[": "bmatrix", "|": "vmatrix", "{": "matrix"})
_PHYSICS |= dict.fromkeys((r"\dd", r"\differential"), _by_count(r"\,\mathrm{d}#1", r"\,\mathrm{d}#1 #2\,"))
_PHYSICS |= dict.fromkeys(
    (r"\dv", r"\derivative"),
    _by_count("", r"\frac{\mathrm{d}#1}{\mathrm{d} #2#1}", r"\frac{\mathrm{d}#1 #2}{\mathrm{d} #3#1}"),
)
_PHYSICS |= dict.fromkeys(
    (r"\pdv", r"\pderivative", r"\partialderivative"),
    _by_count(
        "",
        r"\frac{\partial#1}{\partial #2#1}",
        r"\frac{\partial#1 #2}{\partial #3#1}",
        r"\frac{\partial^2 #2}{\partial #3 \partial #4}",
    ),
)

_COMMATH = _table(r"""
    del :: om :: \left(#2\right)
    sbr :: om :: \left[#2\right]
    cbr :: om :: \left\{#2\right\}
    abs envert :: om :: \left|#2\right|
    norm enVert :: om :: \left\|#2\right\|
    dif :: :: \,\mathrm{d}
""")

PACKAGES: dict[str, dict[str, Macro]] = {"physics": _PHYSICS, "commath": _COMMATH}
