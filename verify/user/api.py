"""Check a claim from Python."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from derivata.derivations.domain import Domain
from derivata.verify.errors import InputError
from derivata.verify.judge.context import Context
from derivata.verify.reading.claims import Reading
from derivata.verify.user.arguments import read_arguments, read_formula
from derivata.verify.user.checked import Checked
from derivata.verify.user.judging import Findings, failed_step, judge_all, part_of, run_simulation
from derivata.verify.user.simulation import Simulator

__all__ = ["Checked", "Simulator", "check", "check_mean"]


def check(
    *claim: Any,
    latex: str | None = None,
    symbols: Mapping[Any, str | Domain] | None = None,
    random: Mapping[Any, str] | None = None,
    limit: str | None = None,
    define: Any = (),
    assume: Any = (),
    simulator: Simulator | Callable[..., ArrayLike] | None = None,
    timeout: float = 30.0,
    seed: int = 0,
    strict: bool = False,
) -> Checked:
    """Judge a claim at every point of its domain.

    The claim is a relation, `check(x < 1 + x**2)`; two sides, `check(a, b)`; a chain of steps,
    `check(a, b, "<=", c)`; text, `check("ln(x) <= x - 1")`; or `latex=`. A symbol ranges over its entry in
    `symbols`, or else over what its assumptions allow. `random`, `limit`, `define` and `assume` are as in a
    claims file. With `strict`, a refutation that rests on an estimate is undecided.
    A `simulator` of the quantity adds Monte Carlo evidence on the last side. After `timeout` seconds the
    verdict is undecided. Input that cannot be read raises a ValueError.
    """
    reading = read_arguments(claim, latex, symbols or {}, random or {}, limit, define, assume)
    context = replace(_context(seed, timeout), strict=strict).share(1 + (simulator is not None))
    simulate = _simulation(simulator, reading, context) if simulator is not None else tuple
    (evidence,) = judge_all([reading], context)
    return Checked(reading, evidence + simulate(), failed_step(evidence), context)


def check_mean(
    formula: Any,
    simulator: Simulator | Callable[..., ArrayLike],
    *,
    symbols: Mapping[Any, str | Domain] | None = None,
    timeout: float = 30.0,
    seed: int = 0,
) -> Checked:
    """Judge the claim that a formula is the mean of a simulator, with no other side to compare."""
    reading = read_formula(formula, symbols or {})
    return Checked(reading, _simulation(simulator, reading, _context(seed, timeout))())


def _context(seed: int, timeout: float) -> Context:
    if not isinstance(seed, int) or seed < 0:
        raise InputError(f"seed must be an integer, 0 or more, not {seed!r}")
    return Context(seed=seed, seconds=timeout)


def _simulation(
    simulator: Simulator | Callable[..., ArrayLike], reading: Reading, context: Context
) -> Callable[[], Findings]:
    """The simulation to run. Its arguments are checked now, before any time is spent on judging."""
    simulator = simulator if isinstance(simulator, Simulator) else Simulator(simulator)
    last = reading.sides[-1]
    if not reading.is_identity or not last.used <= set(reading.domains):
        raise InputError("a simulator tests an identity whose last side is free of random variables")
    if any(each.hypotheses for each in reading.statements):
        raise InputError("a simulator is run anywhere in the domains, so the claim can have no hypotheses")
    job = partial(simulator.evidence, last.expr, simulator.points(reading.domains, context.seed), context)
    part = part_of(reading, len(reading.statements))
    return lambda: tuple(replace(item, part=part) for item in run_simulation(job, context))
