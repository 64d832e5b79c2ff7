"""One step of a round as two matrices, for one attacker state against many defender states.

Given the two states, the sides' losses are independent, so the step is the product of the two.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from combat.axis_allies.rounds import Fight, Volley

ONE_THREAD = 500_000  # multiplications; OpenBLAS shares larger products between threads


def product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """A matrix product in tiles: on a busy machine, waking threads is tens of times slower."""
    if left.size * right.shape[1] <= ONE_THREAD:
        return left @ right
    result = np.empty((len(left), right.shape[1]))
    width = min(right.shape[1], 32)
    height = max(1, ONE_THREAD // (len(right) * width))
    for j in range(0, right.shape[1], width):
        strip = np.ascontiguousarray(right[:, j : j + width])
        for i in range(0, len(left), height):
            np.matmul(left[i : i + height], strip, out=result[i : i + height, j : j + width])
    return result


class Step(NamedTuple):
    """Both matrices have a row for each `live` defender state."""

    attacker: np.ndarray  # the chance that the attacker comes to each of its states in `cells`
    defender: np.ndarray  # and the defender to each of its states, of which the live ones come first
    cells: tuple  # indexes a table of pairs of states
    unharmed: np.ndarray | None  # the chance that the attacker's state stays the same, if it can

    def staying(self) -> np.ndarray:
        """The chances of moving among the live defender states while the attacker's stays the same."""
        size = len(self.defender)
        return (
            np.zeros((size, size))
            if self.unharmed is None
            else self.defender[:, :size] * self.unharmed[:, None]
        )

    def spread(self, mass: np.ndarray, onto: np.ndarray) -> None:
        """Add the chances of where `mass`, one for each live state, goes."""
        onto[self.cells] += product(self.attacker.T * mass, self.defender)

    def expect(self, values: np.ndarray) -> np.ndarray:
        """For each live state, the mean after this step of each table in `values`."""
        return np.sum([product(self.attacker, table[self.cells]) * self.defender for table in values], axis=2)


class Transitions:
    """The steps of any fight. `live` is a sorted array of defender states."""

    def __init__(self, fight: Fight) -> None:
        self.fight = fight

    def select(self, mass: np.ndarray, negligible: float) -> Any:
        """A `live` that leaves out defender states with at most `negligible` mass between them."""
        (states,) = mass.nonzero()
        states = states[mass[states].argsort()]
        return np.sort(states[mass[states].cumsum().searchsorted(negligible, "right") :])

    def step(self, name: str, a: int, live: Any) -> Step:
        fight = self.fight
        attacker, defender = fight.attacker, fight.defender
        own, dealt, suffered = int(attacker.profile[a]), [], []
        for profile, rows in self._groups(live):
            d = live[rows]
            states, chances = _hits(fight.volley(name, attacker, own, profile), slice(a, a + 1), d)
            dealt.append((rows, states, chances.repeat(len(d), axis=0)))
            suffered.append((rows, *_hits(fight.volley(name, defender, profile, own), d, slice(a, a + 1))))
        ours, rows = _tally(suffered, len(live), attacker.size, live[:0])
        theirs, columns = _tally(dealt, len(live), defender.size, live)
        return Step(ours, theirs, (rows[:, None], columns), ours[:, 0] if rows[0] == a else None)

    def _groups(self, live: np.ndarray) -> Iterator[tuple[int, Any]]:
        profiles = self.fight.defender.profile[live]
        present = set(profiles.tolist())
        for profile in present:
            yield profile, (profiles == profile).nonzero()[0] if len(present) > 1 else slice(None)


def _hits(volley: Volley, firers: Any, targets: Any) -> tuple[np.ndarray, np.ndarray]:
    """For every mix of hits, the state that it leaves each target in and its chance for each firer."""
    *special, last = (max(size[firers].tolist()) for size in volley.sizes)
    chances = volley.laws[-1][firers, :last]
    for law, size in zip(volley.laws[-2::-1], special[::-1], strict=True):
        if size > 1:
            chances = (law[firers, :size, None] * chances[:, None]).reshape(len(chances), -1)
    placed = volley.placed[(targets, *map(slice, special))]
    return volley.losses[placed, :last].reshape(len(placed), -1), chances


def _tally(groups: list[tuple], count: int, size: int, first: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's chances summed by state, and which states those are: `first`, then the others reached."""
    reached = np.zeros(size, bool)
    for _, states, _ in groups:
        reached[states] = True
    reached[first] = False
    columns = np.concatenate([first, reached.nonzero()[0]])
    width, place = len(columns), np.empty(size, int)
    place[columns] = np.arange(width)
    table = np.empty((count, width))
    for rows, states, chances in groups:
        cells = place.take(states) + np.arange(0, len(chances) * width, width)[:, None]
        table[rows] = np.bincount(cells.ravel(), chances.ravel(), len(chances) * width).reshape(-1, width)
    return table, columns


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
        self.shifted = np.ndarray((size, size), float, padded, 8 * size, (-8, 8))  # [i, j] is law[j - i]

    @staticmethod
    def suits(fight: Fight) -> bool:
        size = fight.defender.size
        return type(fight) is Fight and (fight.defender.after["hit"][:-1] == np.arange(1, size)).all()

    def select(self, mass: np.ndarray, negligible: float) -> Any:
        (states,) = (mass > negligible / self.size).nonzero()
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
        rows: Any = self.defence.losses[start, : most + 1]
        if rows[most] == start + most:
            rows = slice(start, start + most + 1)
        cells = rows, slice(first, first + dealt.shape[1])
        return Step(suffered, dealt, cells, suffered[:, 0] if start == a else None)


def transitions(fight: Fight) -> Transitions:
    """The fastest form that suits this fight."""
    return Chain(fight) if Chain.suits(fight) else Transitions(fight)
