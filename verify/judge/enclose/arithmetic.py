"""Functions of number theory at positive integers, where FLINT and a sieve are far quicker than SymPy."""

import math
from collections.abc import Callable

import sympy as sp
from flint import fmpq, fmpz

from derivata.verify.judge.enclose.elementary import floor
from derivata.verify.judge.enclose.values import Unsupported, Value, integer
from derivata.verify.judge.work import spend


def _on_integers(function: Callable[..., int | fmpz], largest: int) -> Callable[..., Value]:
    """Raises NotImplementedError, which leaves it to SymPy, unless all arguments are from 1 to `largest`."""

    def wrapped(*values: Value) -> Value:
        numbers = [integer(value) for value in values]
        if not all(n is not None and 1 <= n <= largest for n in numbers):
            raise NotImplementedError
        return fmpq(function(*numbers))

    return wrapped


def _divisor_sigma(n: int, power: int = 1) -> fmpz:
    if power > 1000:
        raise NotImplementedError
    return fmpz(n).divisor_sigma(power)


def _prime_count(x: Value) -> Value:
    n = integer(floor(x))
    if n is None or n > 10**10:
        raise Unsupported("primes are not counted this far")
    spend(10 + max(n, 0) ** 0.75 / 2)
    return fmpq(int(sp.primepi(max(n, 0))))


def _partitions(n: int) -> fmpz:
    spend(20 * math.isqrt(n))
    return fmpz(n).partitions_p()


ARITHMETIC: dict[str, Callable[..., Value]] = {
    "mobius": _on_integers(lambda n: fmpz(n).moebius_mu(), 2**62),
    "totient": _on_integers(lambda n: fmpz(n).euler_phi(), 2**62),
    "divisor_sigma": _on_integers(_divisor_sigma, 2**62),
    "partition": _on_integers(_partitions, 10**6),
    "prime": _on_integers(lambda n: int(sp.sieve[n]), 10**5),
    "primepi": _prime_count,
    "gcd": _on_integers(math.gcd, 2**10_000),
    "lcm": _on_integers(math.lcm, 2**10_000),
}
