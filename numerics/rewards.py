"""Recognise a law of rewards that is given as a scipy.stats distribution."""

from typing import Any

import numpy as np


def is_law(rewards: Any) -> bool:
    """Whether `rewards` is meant as a distribution, and not as an array of values."""
    return hasattr(rewards, "ppf") or hasattr(rewards, "pdf")


def frozen_law(rewards: Any) -> Any:
    """One frozen law with valid parameters. A law that takes none, such as `stats.norm`, is frozen here."""
    if not hasattr(rewards, "dist"):
        if not hasattr(rewards, "numargs"):
            raise ValueError(
                f"rewards must be a frozen law such as scipy.stats.norm(0, 1), not {rewards!r:.60}"
            )
        if rewards.numargs:
            raise ValueError(f"rewards must be a frozen law: give {rewards.name} its parameters")
        rewards = rewards.freeze()
    with np.errstate(all="ignore"):
        low, high = rewards.support()
    if np.ndim(low) or not low <= high:
        raise ValueError("rewards must be one law with valid parameters")
    return rewards
