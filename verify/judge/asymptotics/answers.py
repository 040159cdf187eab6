"""Answer a question about a limit from expansions, for all parameters that share the signs of one point."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import sympy as sp

from derivata.verify.judge.asymptotics.expander import Expander
from derivata.verify.judge.asymptotics.question import Path, Question
from derivata.verify.judge.asymptotics.series import Oscillates, Ring, Series, Term
from derivata.verify.judge.asymptotics.signs import Relation, Signs, TooShort, Unknown, symbolic
from derivata.verify.judge.enclose import Divergent, NoValue, Undefined, Unsupported
from derivata.verify.judge.prove.rebuilding import informed, rebuild
from derivata.verify.judge.search.points import Point

_LENGTHS = (2, 4, 7, 12)
_INFINITIES = (sp.oo, -sp.oo)
# Pairs of a step and an offset. They freeze floors and remainders, and then sines and cosines.
_WHOLE_SUBSEQUENCES = [(12, offset) for offset in (0, 1, 6)]
_REAL_SUBSEQUENCES = [(12, sp.S.Half), *((4 * sp.pi, sp.pi / part) for part in (1, 2, 4, 6))]


@dataclass(frozen=True)
class Trace:
    """A function of `u`, and the expansion that was found for it, to be checked against each other."""

    u: sp.Symbol
    function: sp.Expr
    series: Series


@dataclass(frozen=True)
class Answer:
    """`value` is a formula in the informed parameters, an infinity, or None where there is no limit."""

    value: sp.Expr | None
    note: str = ""
    certain: bool = True
    undefined: bool = False  # The function itself has no values near the limit.
    conditions: dict[sp.Expr, Relation] = field(default_factory=dict)
    traces: tuple[Trace, ...] = ()


def expanded_answer(question: Question, point: Point, pinned: bool = False) -> Answer:
    """`point` is keyed by the informed parameters. If `pinned`, their values go in before expanding."""
    symbols = informed(dict(question.domains))
    values = {old: point.get(new, new) if pinned else new for old, new in symbols.items()}
    signs = Signs(point)
    try:
        found = [_along(question, path, values, signs) for path in question.paths if question.kind != "value"]
        answer = _joined(found, signs) if found else _only_value(question, values, signs)
    except Divergent as error:
        raise Unsupported(f"in the function, {error}") from None
    except Undefined as error:
        answer = Answer(None, str(error), undefined=True)
    if answer.value is None and question.may_be_integer and not answer.undefined:
        whole = expanded_answer(replace(question, integer=True, may_be_integer=False), point, pinned)
        answer = answer if whole.value is None else whole
    conditions = signs.conditions | answer.conditions
    if pinned:
        conditions = {symbol - value: "==" for symbol, value in point.items()}
    return replace(answer, conditions=conditions, certain=answer.certain and signs.certain)


def _only_value(question: Question, values: Point, signs: Signs) -> Answer:
    found = [_along(question, path, values, signs) for path in question.paths]
    finite = [each for each in found if each.value is not None and each.value not in _INFINITIES]
    if finite and (answer := _joined(finite, signs)).value is None:
        raise Unsupported(f"the function has no value there, and {answer.note}")
    return answer if finite else found[0]


def _joined(answers: list[Answer], signs: Signs) -> Answer:
    """Along several paths at once."""
    first, traces = answers[0], tuple(trace for each in answers for trace in each.traces)
    if failures := [each for each in answers if each.note]:
        return failures[0]
    for other in answers:
        if not _is_same(first.value, other.value, signs):
            return Answer(None, f"the one-sided limits differ: {first.value} and {other.value}")
    return replace(first, traces=traces)


def _is_same(one: sp.Expr | None, other: sp.Expr | None, signs: Signs) -> bool:
    if one is None or other is None or one in _INFINITIES or other in _INFINITIES:
        return one == other
    return signs.is_zero(one - other)


def function_along(question: Question, path: Path, values: Point, u: sp.Expr) -> sp.Expr:
    """The body in SymPy's evaluated form, as a function of u."""
    place = Path(rebuild(path.target, values), path.direction).at(u)
    # Derivatives are taken before the path goes in.
    x = sp.Dummy("x", real=place.is_real or None, integer=place.is_integer or None)
    return rebuild(question.body, values | {question.variable: x}).subs(x, place)


def _along(question: Question, path: Path, values: Point, signs: Signs) -> Answer:
    u = sp.Dummy("u", positive=True, integer=question.integer or None)
    function = symbolic(function_along, question, path, values, u)
    try:
        return _settled(question, path, function, u, signs)
    except Unsupported:
        if answer := _by_subsequences(question, path, values, signs):
            return answer
        raise


def _settled(question: Question, path: Path | None, function: sp.Expr, u: sp.Symbol, signs: Signs) -> Answer:
    """Take more and more terms, until they settle the question."""
    failure, guessed = Unsupported(), signs.guessed
    for form, length in _attempts(function, _LENGTHS if path else _LENGTHS[:2]):
        ring = Ring(signs, length, bool(u.is_integer))
        try:
            series = Expander(ring, u).expand(form)
            answer = _read_off(ring, series, question, path)
        except TooShort as error:
            failure = error
            if not guessed:
                signs.forget_guesses()
        else:
            return replace(answer, traces=(Trace(u, function, series),))
    raise failure


def _attempts(function: sp.Expr, lengths: tuple[int, ...]) -> Iterator[tuple[sp.Expr, int]]:
    yield from ((function, length) for length in lengths[:2])
    # No number of terms of exp(1/u) reaches an exp(-u) beside it, unless it is taken out as a factor.
    if function.has(sp.exp):
        factored = symbolic(lambda: sp.factor_terms(sp.expand_power_exp(function)))
        yield from [(factored, lengths[1])] * (factored != function)
    yield from ((function, length) for length in lengths[2:])


def _read_off(ring: Ring, series: Series, question: Question, path: Path | None) -> Answer:
    large, constant, _ = ring.split(series)
    if question.kind == "bounded":
        growing = Series(
            tuple(term for term in large.terms if ring.order.compare(term.size) > 0),
            tuple(error for error in large.errors if ring.order.compare(error) > 0),
        )
        guessed = ring.signs.guessed
        top, _ = ring.leading(growing)
        if top:
            ring.signs.guessed = guessed  # A larger term that is not zero after all only adds to the growth.
        return Answer(sp.oo, _growth(top, question, path)) if top else Answer(sp.S.Zero)
    top, _ = ring.leading(large)
    if not top:
        if constant.has(Unknown):
            raise TooShort("the function is known only up to a bounded factor")
        return Answer(constant)
    if ring.order.compare(top[0].size) == 0:
        if any(term.at(sp.Dummy()).has(Unknown) for term in top):
            raise TooShort("the function is known only up to a bounded factor")
        return Answer(None, "the function keeps oscillating")
    if not any(ring.is_still(term.phase) for term in top):
        return Answer(None, "the function oscillates ever more widely")
    try:
        return Answer(ring.direction(large) * sp.oo)
    except Oscillates:
        if len(top) > 1:
            raise
    return Answer(None, "the function grows without bound off the real line")


def _growth(top: list[Term], question: Question, path: Path | None) -> str:
    if path is None or top[0].size.at(sp.Dummy()).has(Unknown):
        return "the ratio is unbounded"
    x = sp.Symbol(question.variable.name)
    u = x / path.direction if path.target.is_infinite else path.direction / (x - path.target)
    return f"the ratio grows like {top[0].size.at(u)}"


def _by_subsequences(question: Question, path: Path, values: Point, signs: Signs) -> Answer | None:
    """Subsequences can only show that there is no limit, or no bound."""
    if not question.body.has(sp.sin, sp.cos, sp.tan, sp.floor, sp.ceiling, sp.frac, sp.Mod, sp.Pow):
        return None
    m = sp.Dummy("m", positive=True, integer=True)
    seen: list[sp.Expr] = []
    for step, offset in _WHOLE_SUBSEQUENCES + _REAL_SUBSEQUENCES * (not question.integer):
        try:
            function = symbolic(function_along, question, path, values, step * m + offset)
            answer = _settled(question, None, function, m, signs)
        except Undefined:
            continue
        except NoValue:
            if not question.body.has(sp.sin, sp.cos, sp.tan):
                return None
            continue
        if answer.value is None or (question.kind == "bounded" and answer.value is sp.oo):
            return answer
        if seen and not _is_same(seen[0], answer.value, signs):
            return Answer(
                None, f"the function has no limit: subsequences tend to {seen[0]} and {answer.value}"
            )
        seen.append(answer.value)
    return None
