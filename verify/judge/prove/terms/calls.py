"""Terms: sums, products and whole powers of numbers, symbols and calls.

A call is inert. SymPy knows nothing of it, and symbols carry no assumptions, so SymPy's automatic
evaluation can apply only the laws of a field. Every other step is a rule of this package.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, ClassVar, TypeAlias

import sympy as sp

from derivata.verify.judge.work import spend

Term: TypeAlias = sp.Expr
ZERO, ONE, HALF = sp.S.Zero, sp.S.One, sp.S.Half

# The first two arguments of these are a body and the variable that is bound in it.
BINDERS = ("Sum", "Product", "Integral", "Derivative")
_LONGEST_NUMBER = 200_000  # In bits.


class OutOfScope(ArithmeticError):
    """A step does not apply: a term is too large, has no value, or is of a kind that no rule covers."""


class Call(sp.Expr):
    """A named function of terms."""

    __slots__ = ()
    is_commutative = True
    is_number = False
    head: ClassVar[str]

    def __new__(cls, *args: Term) -> "Call":
        return sp.Expr.__new__(cls, *(sp.Integer(arg) if isinstance(arg, int) else arg for arg in args))


@cache
def function(name: str) -> type[Call]:
    return type(name, (Call,), {"head": name, "__slots__": ()})


class _Functions:
    """`F.sin(x)` is the call of `sin` on x."""

    def __getattr__(self, name: str) -> Callable[..., Term]:
        return function(name)


F = _Functions()


def head(term: Term) -> str:
    """The name of a call's function, and "" for any other term."""
    return term.head if isinstance(term, Call) else ""


def power(base: Term, exponent: Term) -> Term:
    """The principal value, with 0**0 = 1."""
    base, exponent = sp.S(base), sp.S(exponent)
    if not exponent.is_Integer:
        return ONE if base == 1 else F.power(base, exponent)
    if base == 0 and exponent < 0:
        raise OutOfScope("a division by zero")
    coefficient = base.as_coeff_Mul()[0]
    if (max(abs(coefficient.p), coefficient.q).bit_length() - 1) * abs(exponent.p) > _LONGEST_NUMBER:
        raise OutOfScope("a number is too long")
    return base**exponent


def sqrt(term: Term) -> Term:
    return power(term, HALF)


def quotient(top: Term, bottom: Term) -> Term:
    """top / bottom. SymPy's own division by zero gives `zoo`, which a later division would hide."""
    return top * power(bottom, -1)


def rebuilt(term: Term, args: Sequence[Term]) -> Term:
    """The same operation on other arguments."""
    if all(new is old for new, old in zip(args, term.args, strict=True)):
        return term
    spend(50 + 25 * len(args))
    return power(*args) if term.is_Pow or head(term) == "power" else term.func(*args)


@lru_cache(maxsize=50_000)
def symbols_of(term: Term) -> frozenset[sp.Symbol]:
    if term.is_Symbol:
        return frozenset([term])
    if head(term) in BINDERS:
        body, variable, *rest = term.args
        return (symbols_of(body) - {variable}).union(*map(symbols_of, rest))
    return frozenset().union(*map(symbols_of, term.args))


def ordered_symbols(term: Term) -> list[sp.Symbol]:
    return sorted(symbols_of(term), key=lambda symbol: symbol.name)


def depends(term: Term, symbol: sp.Symbol) -> bool:
    return symbol in symbols_of(term)


def replaced(term: Term, values: Mapping[Term, Term]) -> Term:
    """The term with symbols or whole subterms replaced. A bound variable is left alone."""
    done: dict[Term, Term] = {old: sp.S(new) for old, new in values.items()}

    def walk(part: Term) -> Term:
        if part not in done:
            spend(3)
            if head(part) in BINDERS:
                body, variable, *rest = part.args
                free = {old: new for old, new in values.items() if not depends(old, variable)}
                done[part] = rebuilt(part, [replaced(body, free), variable, *map(walk, rest)])
            elif head(part) == "If":
                done[part] = rebuilt(part, [walk(part.args[0]), *map(branch, part.args[1:])])
            else:
                done[part] = rebuilt(part, [walk(arg) for arg in part.args])
        return done[part]

    def branch(part: Term) -> Term:
        try:
            return walk(part)
        except OutOfScope:
            return F.undefined()

    return walk(term)


def bound(name: str, body: Term, variable: sp.Symbol, *rest: Term) -> Term:
    """A binder whose variable is named by its depth, so that equal sums are equal terms."""
    inner = [part.args[1].name for part in subterms(body) if head(part) in BINDERS]
    index = sp.Symbol(f"bound {1 + max((int(label.split()[1]) for label in inner), default=0)}")
    return function(name)(replaced(body, {variable: index}), index, *rest)


def body_at(binder: Term, value: Term) -> Term:
    return replaced(binder.args[0], {binder.args[1]: value})


def subterms(term: Term, closed: Sequence[str] = ()) -> Iterator[Term]:
    """Each distinct subterm, inner ones first, but nothing inside the calls that `closed` names."""
    seen: set[Term] = set()

    def walk(part: Term) -> Iterator[Term]:
        if part not in seen:
            seen.add(part)
            for arg in () if head(part) in closed else part.args:
                yield from walk(arg)
            yield part

    return walk(term)


def calls(term: Term, *names: str) -> list[Any]:
    """The calls of these functions, or of any, that have a value wherever the term has."""
    found = subterms(term, closed=(*BINDERS, "If"))
    return [part for part in found if isinstance(part, Call) and (not names or part.head in names)]


@lru_cache(maxsize=50_000)
def heads(term: Term) -> frozenset[str]:
    """The names of all functions in the term."""
    return frozenset([term.head] if isinstance(term, Call) else []).union(*map(heads, term.args))


@lru_cache(maxsize=50_000)
def size(term: Term) -> int:
    return 1 + sum(map(size, term.args))


def split_by(term: Term, symbol: sp.Symbol) -> tuple[Term, Term]:
    """The product of the factors that are free of the symbol, and that of the rest."""
    parts = sp.Mul.make_args(term)
    return (
        sp.Mul(*(part for part in parts if not depends(part, symbol))),
        sp.Mul(*(part for part in parts if depends(part, symbol))),
    )


def whole_powers(term: Term) -> list[tuple[Term, int]]:
    """A product as its bases and their whole exponents."""
    return [(part.base, int(part.exp)) if part.is_Pow else (part, 1) for part in sp.Mul.make_args(term)]
