"""Assertions on mathematical statements, for pytest."""

from derivata.verify.user.testing import assert_holds, assert_refuted

__all__ = ["assert_holds", "assert_refuted"]
