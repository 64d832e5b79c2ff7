"""The chances of 0, 1, 2, ... hits from a handful of dice."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from combat import checks, race

FAINTEST = 1e-100  # what is possible stays above 0, and products stay clear of slow subnormal floats


@lru_cache(maxsize=4096)
def alike(count: int, value: int) -> np.ndarray:
    """The law of hits from `count` dice that each hit on `value` or less."""
    law = race.binomial(count, value / 6, (6 - value) / 6, count + 1) if count else np.ones(1)
    return checks.frozen(np.maximum(law, FAINTEST) if value < 6 else law)


def pooled(total: int) -> np.ndarray:
    """Low luck: every full 6 of the total is a hit, and one die is rolled against the remainder."""
    sure, remainder = divmod(total, 6)
    return np.array([0.0] * sure + ([1 - remainder / 6, remainder / 6] if remainder else [1.0]))


def law(count: int, value: int, low_luck: bool) -> np.ndarray:
    """The law of hits from like dice, rolled or pooled.

    >>> law(2, 3, False), law(3, 3, True)
    (array([0.25, 0.5 , 0.25]), array([0. , 0.5, 0.5]))
    """
    return pooled(count * value) if low_luck else alike(count, value)


def laws(dice: np.ndarray, low_luck: bool) -> tuple[np.ndarray, np.ndarray]:
    """A law for each row of `dice`, which counts the dice that hit on 1, ..., 6; and each law's length."""
    if low_luck:
        rows = [pooled(total) for total in (dice @ np.arange(1, 7)).tolist()]
    else:
        values = (np.flatnonzero(dice.any(axis=0)) + 1).tolist()
        known: dict[tuple, np.ndarray] = {(): np.ones(1)}
        rows = [_mixed(tuple(row), values, known) for row in dice[:, [v - 1 for v in values]].tolist()]
    sizes = np.array([len(row) for row in rows])
    table = np.zeros((len(rows), sizes.max()))
    table[np.arange(sizes.max()) < sizes[:, None]] = np.concatenate(rows)
    if not low_luck and not dice[:, 5].any():
        np.maximum(table, FAINTEST, out=table, where=np.arange(sizes.max()) < sizes[:, None])
    return table, sizes


def _mixed(counts: tuple, values: Sequence[int], known: dict[tuple, np.ndarray]) -> np.ndarray:
    """Rows mostly differ in their weakest dice, so the law of the stronger ones is remembered."""
    if counts not in known:
        rest = _mixed(counts[1:], values[1:], known)
        known[counts] = np.convolve(alike(counts[0], values[0]), rest) if counts[0] else rest
    return known[counts]
