"""Assertions for pytest. Each takes the arguments of `check`, or a result of it, and returns the result."""

from typing import Any

from derivata.verify.user.api import Checked, check


def assert_holds(*claim: Any, **options: Any) -> Checked:
    """Fail unless the claim is proved or supported. The failure shows the witness, or why there is none."""
    __tracebackhide__ = True
    result = _checked(claim, options)
    if not result:
        raise AssertionError(repr(result))
    return result


def assert_refuted(*claim: Any, **options: Any) -> Checked:
    """Fail unless there is a witness against the claim. An undecided claim fails both assertions."""
    __tracebackhide__ = True
    result = _checked(claim, options)
    if result.verdict != "refuted":
        raise AssertionError(f"expected a refutation, but the claim is {result!r}")
    return result


def _checked(claim: tuple[Any, ...], options: dict[str, Any]) -> Checked:
    if len(claim) == 1 and isinstance(claim[0], Checked) and not options:
        return claim[0]
    return check(*claim, **options)
