"""One step of a round as two matrices, for one attacker state against many defender states.

Given the two states, the sides' losses are independent, so the step is the product of the two.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from combat.axis_allies.rounds import Fight, Volley


class Step(NamedTuple):
    """Both matrices have a row for each defender state asked about."""

    attacker: np.ndarray  # the chance that the attacker comes to each of `rows`
    rows: Any
    defender: np.ndarray  # the chance that the defender comes to each of `columns`
    columns: slice
    unharmed: np.ndarray | None  # the chance that the attacker's state stays the same, if it can

    def staying(self, live: Any, weights: Any = 1.0) -> np.ndarray:
        """The chances of moving among the `live` defender states while the attacker's stays the same."""
        size = len(self.defender)
        if self.unharmed is None:
            return np.zeros((size, size))
        among = self.defender[:, :size] if type(live) is slice else self.defender.take(live - live[0], axis=1)
        return among * (self.unharmed * weights)[:, None]

    def spread(self, mass: np.ndarray, onto: np.ndarray) -> None:
        """Add the chances of where `mass`, one for each defender state, goes."""
        onto[self.rows, self.columns] += (self.attacker.T * mass) @ self.defender

    def expect(self, values: np.ndarray) -> np.ndarray:
        """For each defender state, the mean after this step of each table in `values`."""
        return ((self.attacker @ values[:, self.rows, self.columns]) * self.defender).sum(axis=2)


class Transitions:
    """The steps of any fight. `live` is a sorted array of defender states."""

    def __init__(self, fight: Fight) -> None:
        self.fight = fight
        self.profiles = np.unique(fight.defender.profile).tolist()

    def select(self, states: np.ndarray) -> Any:
        """The `live` that covers these defender states."""
        return states

    def step(self, name: str, a: int, live: Any) -> Step:
        fight = self.fight
        attacker, defender = fight.attacker, fight.defender
        own, first = int(attacker.profile[a]), int(live[0])
        suffered = np.empty((len(live), attacker.size - a))
        dealt = np.empty((len(live), defender.size - first))
        for profile, rows in self._groups(live):
            d = live[rows]
            suffered[rows] = _spread(fight.volley(name, defender, profile, own), d, [a], a, attacker.size)
            dealt[rows] = _spread(fight.volley(name, attacker, own, profile), [a], d, first, defender.size)
        reached = suffered.any(axis=0).nonzero()[0]
        unharmed = None if reached[0] else suffered[:, 0]
        return Step(suffered.take(reached, axis=1), reached + a, dealt, slice(first, None), unharmed)

    def _groups(self, live: np.ndarray) -> Iterator[tuple[int, Any]]:
        profiles = self.fight.defender.profile[live]
        for profile in self.profiles:
            rows = (profiles == profile).nonzero()[0]
            for start in range(0, len(rows), 256):  # a block's table of hits stays small
                yield profile, rows[start : start + 256]


def _spread(volley: Volley, firers: Any, targets: Any, first: int, end: int) -> np.ndarray:
    """The chance that each target comes to each state from `first` to `end`; one of the two lists is single."""
    sizes = [size[firers].max() for size in volley.sizes]
    chances = volley.laws[-1][firers, : sizes[-1]]
    for law, size in zip(volley.laws[-2::-1], sizes[-2::-1], strict=True):
        if size > 1:
            chances = (law[firers, :size, None] * chances[:, None]).reshape(len(firers), -1)
    placed = volley.placed[(targets, *map(slice, sizes[:-1]))].reshape(len(targets), -1)
    losses = volley.losses.take(np.arange(sizes[-1]), axis=1, mode="clip")
    count, width = max(len(firers), len(targets)), end - first
    cells = (
        losses.take(placed, axis=0).reshape(len(targets), -1) + (np.arange(count) * width - first)[:, None]
    )
    weights = chances if len(chances) == count else chances.repeat(count, axis=0)
    return np.bincount(cells.ravel(), weights.ravel(), count * width).reshape(count, width)


class Chain(Transitions):
    """The same steps, faster, when every hit moves the defender to its next state. `live` is a slice.

    The defender's matrix is then the attacker's law of hits, shifted by one in each row.
    """

    def __init__(self, fight: Fight) -> None:
        self.size = size = fight.defender.size
        self.attack = fight.volley("fire", fight.attacker)
        self.defence = fight.volley("fire", fight.defender)
        self.at_least = self.defence.laws[0][:, ::-1].cumsum(axis=1)[:, ::-1]
        self.most_dealt = (self.attack.sizes[0] - 1).tolist()
        self.most_suffered = (np.maximum.accumulate(self.defence.sizes[0][::-1])[::-1] - 1).tolist()
        self.hit_points = fight.attacker.hit_points.tolist()
        padded = np.zeros(size + max(size, self.attack.laws[0].shape[1]))
        self.law = padded[size:]
        self.shifted = sliding_window_view(padded, size)[size:0:-1]

    @staticmethod
    def suits(fight: Fight) -> bool:
        size = fight.defender.size
        return type(fight) is Fight and (fight.defender.after["hit"][:-1] == np.arange(1, size)).all()

    def select(self, states: np.ndarray) -> Any:
        return slice(int(states[0]), int(states[-1]) + 1)

    def step(self, name: str, a: int, live: Any) -> Step:
        first, count, law = live.start, live.stop - live.start, self.attack.laws[0][a]
        self.law[: len(law)] = law
        left = self.size - first
        dealt = self.shifted[:count, : min(left, count + self.most_dealt[a])].copy()
        if dealt.shape[1] == left:  # surplus hits pile up on the last state
            dealt[:, -1] = np.add.accumulate(self.law[::-1])[len(self.law) - left :][:count]
        most = min(self.hit_points[a], self.most_suffered[first])
        suffered = self.defence.laws[0][live, : most + 1].copy()
        suffered[:, most] = self.at_least[live, most]
        start = int(self.defence.placed[a])
        rows = self.defence.losses[start, : most + 1]
        if rows[most] == start + most:
            rows = slice(start, start + most + 1)
        return Step(
            suffered,
            rows,
            dealt,
            slice(first, first + dealt.shape[1]),
            suffered[:, 0] if start == a else None,
        )


def transitions(fight: Fight) -> Transitions:
    """The fastest form that suits this fight."""
    return Chain(fight) if Chain.suits(fight) else Transitions(fight)
