"""Evaluate a function ever nearer to a point, on ladders of enormous or tiny arguments.

The distance to the point (or the argument itself, at infinity) is a power 2^e, and each rung doubles e
on the middle ladder. The shallow one adds 1 to e and the deep one squares it. So a rung halves 1/u,
1/log u or 1/log log u, and one set of tests for geometric decay serves all three.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import sympy as sp
from flint import acb, arb, ctx, fmpq

from derivata.verify.judge.enclose import NoValue, Value, compile_tree
from derivata.verify.judge.enclose.enclosure import scope_of
from derivata.verify.judge.enclose.values import ball, mode
from derivata.verify.judge.prove.rebuilding import rebuild

Depth = Literal["shallow", "middle", "deep"]

EXPONENTS: dict[Depth, Sequence[int]] = {
    "shallow": range(1, 25),
    "middle": [2**k for k in range(3, 16)],
    "deep": [2**2**k for k in range(2, 11)],
}
OPERATORS = (sp.Sum, sp.Product, sp.Integral)

# Each rung is probed at several places, (multiple of 2^e, offset), so that no period hides between them.
# The integers cover every residue modulo 2, 3 and 4.
_REAL_PROBES = ((fmpq(1), 0), (fmpq(137, 101), 0), (fmpq(223, 127), 0), (fmpq(421, 179), 0))
_INTEGER_PROBES = ((fmpq(1), 0), (fmpq(3), 5), (fmpq(5), 10), (fmpq(7), 3))
_NEAR_REAL_PROBES = ((fmpq(1), 0), (fmpq(107, 101), 0))
_NEAR_INTEGER_PROBES = ((fmpq(1), 0), (fmpq(1), 1))
_WAVES = (sp.sin, sp.cos, sp.tan, sp.cot, sp.sec, sp.csc)


@dataclass(frozen=True)
class Path:
    """`symbol` runs to `point` from the side of `direction`: it is point + direction * (a small number)."""

    symbol: sp.Symbol
    point: sp.Expr
    direction: sp.Expr
    integer: bool = False

    def place(self, exponent: int) -> str:
        """Roughly where the rung with this exponent stands."""
        power = str(exponent) if exponent < 10**6 else f"(2**{exponent.bit_length() - 1})"
        if self.point.is_infinite:
            return f"{'-' if self.point is -sp.oo else ''}2**{power}"
        sign = {1: "+ ", -1: "- "}.get(self.direction, f"+ {self.direction}*")
        return f"{self.point} {sign}2**-{power}".removeprefix("0 + ").replace("0 - ", "-", self.point == 0)


@dataclass(frozen=True)
class Rung:
    """The values at each probe. They are `sharp` unless the precision left only a bound on some."""

    exponent: int
    values: tuple[acb, ...]
    sharp: bool


def climb(expr: sp.Expr, path: Path, point: Mapping[sp.Symbol, sp.Expr], depth: Depth) -> Iterator[Rung]:
    """The rungs from the first that can be evaluated until the first that cannot."""
    costly = expr.has(*OPERATORS)
    near = depth == "shallow"
    if path.integer:
        places = _NEAR_INTEGER_PROBES if near else _INTEGER_PROBES
    else:
        places = _NEAR_REAL_PROBES if near else _REAL_PROBES
    probes = [(expr, place) for place in places]
    if frozen := frozen_phases(expr, path, point):
        probes = [(each, places[0]) for each in frozen]
    started = False
    for exponent in EXPONENTS[depth]:
        if depth == "deep":
            bits = most = 256 + 2 * exponent.bit_length()
        elif costly:
            bits, most = 128, 512
        else:
            bits, most = 256 + exponent, min(2**18, 2**13 + 48 * exponent)
        values = []
        for formula, (multiple, offset) in probes:
            size = _sizer(multiple, exponent, offset)
            value, bits = _evaluate(formula, path, point, size, bits, most, 50 if costly else 200)
            if not value.is_finite():
                break
            values.append(value)
        if len(values) == len(probes):
            started = True
            yield Rung(exponent, tuple(values), all(value.rel_accuracy_bits() >= 20 for value in values))
        elif started or (costly and exponent > 4):
            return


def frozen_phases(expr: sp.Expr, path: Path, point: Mapping[sp.Symbol, sp.Expr]) -> list[sp.Expr]:
    """`expr` along the subsequences on which its one runaway angle is fixed modulo 2 pi.

    Probes at arbitrary places would miss the zeros of x sin(x)^2 and the poles of tan(x)/x.
    """
    if path.integer or expr.has(*OPERATORS, sp.floor, sp.ceiling, sp.frac, sp.Mod, sp.I, sp.sinc):
        return []
    runaway = []
    for wave in expr.atoms(*_WAVES):
        angles = [
            _evaluate(wave.args[0], path, point, _sizer(fmpq(1), e, 0), 4096, 4096, 0)[0] for e in (32, 1024)
        ]
        if abs(angles[1].real) > 4 * abs(angles[0].real) + 1 and angles[1].imag.is_zero():
            runaway.append(wave)
    others = {type(f) for f in expr.atoms(sp.Function)} - {*_WAVES, sp.exp, sp.log, sp.Abs, sp.atan, sp.sign}
    if len({wave.args[0] for wave in runaway}) != 1 or others:  # Bessel functions carry a phase too.
        return []
    phases = (0, sp.pi / 2, sp.pi, 3 * sp.pi / 2, sp.Rational(7, 10), sp.Rational(23, 10))
    return [expr.xreplace({wave: wave.func(phase) for wave in runaway}) for phase in phases]


def in_tails(expr: sp.Expr, path: Path, point: Mapping[sp.Symbol, sp.Expr]) -> sp.Expr:
    """`expr` with error functions written by their small tail, which cancellation takes from 1 - erf(u)."""
    forms = {}
    for node in expr.atoms(sp.erf, sp.erfc, sp.erfinv, sp.erfcinv):
        (y,) = node.args
        if not y.has(path.symbol) or not y.free_symbols <= {path.symbol, *point} or y.has(*OPERATORS):
            continue
        far = _evaluate(y, path, point, _sizer(fmpq(1), 64, 0), 256, 256, 0)[0].real
        sign = 1 if far > 0 else -1
        if isinstance(node, sp.erf) and abs(far) > 2:
            forms[node] = sign - sign * sp.erfc(sign * y, evaluate=False)
        elif isinstance(node, sp.erfc) and far < -2:
            forms[node] = 2 - sp.erfc(-y, evaluate=False)
        elif isinstance(node, sp.erfinv) and abs(far) > 0.9:
            forms[node] = sign * sp.erfcinv(1 - sign * rebuild(y, {}), evaluate=False)
        elif isinstance(node, sp.erfcinv) and far > 1.9:
            forms[node] = -sp.erfcinv(2 - rebuild(y, {}), evaluate=False)
    # Stand-ins keep SymPy from turning the tails back while it cancels the constants.
    names = {tail: sp.Dummy() for form in forms.values() for tail in form.atoms(sp.erfc, sp.erfcinv)}
    masked = {node: form.xreplace(names) for node, form in forms.items()}
    return rebuild(expr, masked).xreplace({name: tail for tail, name in names.items()}) if forms else expr


def _sizer(multiple: fmpq, exponent: int, offset: int) -> Callable[[], Value]:
    if exponent <= EXPONENTS["middle"][-1]:
        return lambda: multiple * fmpq(2) ** exponent + offset
    return lambda: acb(arb((1, exponent))) * multiple + offset


def _evaluate(
    expr: sp.Expr,
    path: Path,
    point: Mapping[sp.Symbol, sp.Expr],
    size: Callable[[], Value],
    bits: int,
    most: int,
    wanted: int,
) -> tuple[acb, int]:
    """The value, and the precision at which cancellation left `wanted` bits of it or `most` was reached."""
    first = bits
    while True:
        mode.estimated = mode.holomorphic = False
        try:
            with ctx.workprec(bits):
                scope = scope_of(point)
                if path.point.is_infinite:
                    place = size() if path.point is sp.oo else -size()
                else:
                    place = compile_tree(path.point)(scope) + compile_tree(path.direction)(scope) / size()
                value = ball(compile_tree(expr)({**scope, path.symbol: place}))
        except (NoValue, OverflowError, ZeroDivisionError):
            return acb(arb.nan()), first
        if bits >= most or (value.is_finite() and value.rel_accuracy_bits() >= wanted):
            return value, bits
        bits = min(2 * bits, most)
