"""The released name of the entry point, `derivata.verify.judge.dispatch.judge`."""

from derivata.verify.judge.dispatch import judge as hear

__all__ = ["hear"]
