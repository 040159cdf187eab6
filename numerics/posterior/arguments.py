"""Checks of the arguments that describe an MDP or a log of one."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from derivata.numerics.validation import Floats, check_array, check_memory, check_positive

Booleans = NDArray[np.bool_]
Transitions: TypeAlias = sparse.sparray | sparse.spmatrix | ArrayLike

MOST_STATES = 2**31 - 1  # States are stored in 32 bits.
LARGEST = 1e150  # Sums and squares of numbers up to this size do not overflow.
_TOLERANCE = 1e-8


def check_size(name: str, array: Floats) -> Floats:
    """`array`, if no entry is beyond LARGEST."""
    if array.size and max(array.max(), -array.min()) > LARGEST:
        raise ValueError(f"{name} must be at most {LARGEST:g} in size")
    return array


def check_per_pair(name: str, value: ArrayLike, shape: tuple[int, int], **bounds: Any) -> Floats:
    """A private copy: of shape (N, A), or of one entry if `value` is one number."""
    array = check_array(name, value, shape, **bounds)
    return check_size(name, array.copy() if any(array.strides) else np.array(array[0, 0]))


def check_tolerance(tol: float | None, reward_size: float, discount: float) -> float:
    """The error allowed in a Q-value. By default it shrinks with returns below 1, or it would swamp them."""
    return _TOLERANCE * min(reward_size / (1 - discount), 1) if tol is None else check_positive("tol", tol)


def check_concentration(value: float, states: int) -> float:
    """The total weight of a flat prior over `states`."""
    concentration = check_positive("concentration", value)
    if not 0 < concentration / states <= LARGEST:
        raise ValueError(f"concentration / states must lie in (0, {LARGEST:g}]")
    return concentration


def check_dense_transitions(name: str, value: ArrayLike) -> Floats:
    """Non-negative numbers of shape (N, A, N)."""
    if isinstance(value, np.ndarray):  # A broadcast view can stand for more than memory holds.
        check_memory(name, 8 * value.size)
    array = check_array(name, value, None, at_least=0)
    if array.ndim != 3 or array.shape[0] != array.shape[2] or not array.size:
        raise ValueError(f"{name} must have shape (states, actions, states), none 0, not {array.shape}")
    return check_size(name, array)


def check_transitions(
    name: str, value: Transitions, shape: tuple[int, int] | None = None
) -> sparse.csr_array:
    """A private matrix (N A, N), from a dense array (N, A, N), or from a sparse one of either shape."""
    if sparse.issparse(value):
        given = sparse.coo_array(value)
        if given.ndim == 3 and given.shape[0] == given.shape[2]:
            given = given.reshape((given.shape[0] * given.shape[1], given.shape[2]))
        if given.ndim != 2 or 0 in given.shape or given.shape[0] % given.shape[1]:
            raise ValueError(
                f"{name} must have shape (states * actions, states) if sparse, not {given.shape}"
            )
        entries = check_size(name, check_array(name, given.data, at_least=0))
        matrix = sparse.csr_array((entries, given.coords), given.shape)
        matrix.eliminate_zeros()
    else:
        array = check_dense_transitions(name, value)
        matrix = sparse.csr_array(array.reshape(-1, len(array)))
    found = matrix.shape[1], matrix.shape[0] // matrix.shape[1]
    if shape is not None and found != shape:
        raise ValueError(f"{name} must have {shape[0]} states and {shape[1]} actions, not {found}")
    return matrix


def check_booleans(name: str, value: ArrayLike, shape: tuple[int, ...]) -> Booleans:
    """A private array of this shape, from booleans or from 0 and 1."""
    array = check_array(name, value)
    if array.shape != shape:
        raise ValueError(f"{name} must be booleans of shape {shape}, not of shape {array.shape}")
    if ((array != 0) & (array != 1)).any():
        raise ValueError(f"{name} must be booleans, or 0 and 1")
    return array.astype(np.bool_)


def check_indices(name: str, array: Floats, count: int) -> NDArray[np.int64]:
    """Whole numbers from 0 to count - 1."""
    wrong = np.flatnonzero((array < 0) | (array >= count) | (array % 1 != 0))
    if len(wrong):
        found = f"entry {wrong[0]} is {array[wrong[0]]:g}"
        raise ValueError(f"{name} must hold whole numbers from 0 to {count - 1}, but {found}")
    return array.astype(np.int64)


def check_policy(policy: ArrayLike, available: Booleans, terminal: Booleans | None = None) -> Floats:
    """Probabilities of actions, shape (N, A), from those or from one action for each state, shape (N,).

    What a policy says of terminal states is ignored, but for being finite.
    """
    states, actions = available.shape
    given = check_array("policy", policy, at_least=0)
    if given.shape == (states,):
        given = (check_indices("policy", given, actions)[:, None] == np.arange(actions)).astype(np.float64)
    if given.shape != (states, actions):
        raise ValueError(f"policy must have shape {(states,)} or {(states, actions)}, not {given.shape}")
    if terminal is not None:
        given, available = (
            np.where(terminal[:, None], np.arange(actions) == 0, given),
            available | terminal[:, None],
        )
    totals = given.sum(axis=1, keepdims=True)
    if np.abs(totals - 1).max() > 1e-6:
        raise ValueError("policy must have rows that sum to 1")
    if len(wrong := np.argwhere((given > 0) & ~available)):
        raise ValueError(f"policy takes action {wrong[0, 1]} in state {wrong[0, 0]}, where it is unavailable")
    return np.ascontiguousarray(given / totals)
