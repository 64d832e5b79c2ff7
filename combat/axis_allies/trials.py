"""The simulator: many battles at once, each with its own dice."""

from functools import cached_property
from itertools import count

import numpy as np

from combat.axis_allies.rounds import FIGHTS, OVER, Fight, Volley
from combat.axis_allies.side import Side
from combat.axis_allies.solve import Ends
from combat.progress import progress

BATCH = 1 << 15  # battles in memory at once
BUCKETS = 256


class Sampler:
    """Draws from a table of laws. A random byte settles most draws; the rest need a search."""

    def __init__(self, laws: np.ndarray) -> None:
        cumulative = laws.cumsum(axis=1)
        self.width = laws.shape[1]
        self.edges = ((cumulative / cumulative[:, -1:] + np.arange(len(laws))[:, None]) * BUCKETS).ravel()
        buckets = np.arange(len(laws) * BUCKETS)
        low, high = self.edges.searchsorted(buckets, "right"), self.edges.searchsorted(buckets + 1, "left")
        self.guide = np.where(low == high, low % self.width, -1).astype(np.int16)

    def draw(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        buckets = rows * BUCKETS + np.frombuffer(rng.bytes(len(rows)), np.uint8)
        hits = self.guide.take(buckets)
        (unsure,) = (hits < 0).nonzero()
        low = buckets[unsure]
        points = np.minimum(low + rng.random(len(low)), np.nextafter(low + 1.0, 0))
        hits[unsure] = self.edges.searchsorted(points, "right") % self.width
        return hits


class Table:
    """Plays a fight with one stream of random numbers."""

    def __init__(self, fight: Fight, rng: np.random.Generator) -> None:
        self.fight, self.rng = fight, rng
        self.samplers: dict[int, Sampler] = {}

    def play(self, a: np.ndarray, d: np.ndarray, trials: np.ndarray) -> Ends:
        """How many battles end in each pair of states, of the `trials` that start in each."""
        width, bounds = self.fight.defender.size, trials.cumsum()
        tally: np.ndarray = np.zeros(0)
        pairs, rounds = np.zeros(0, int), 0
        for done in progress(range(0, bounds[-1], BATCH), "Rolling dice"):
            shares = np.diff(bounds.clip(done, done + BATCH), prepend=done)
            ends, fought = self._batch(a.repeat(shares), d.repeat(shares))
            ends, counts = np.unique(ends, return_counts=True)
            pairs, index = np.unique(np.concatenate([pairs, ends]), return_inverse=True)
            tally, rounds = np.bincount(index, np.concatenate([tally, counts])), rounds + fought
        return Ends(*self.fight.settle(*np.divmod(pairs, width), 0), tally, rounds)

    @cached_property
    def _statuses(self) -> np.ndarray:
        """The status of every pair of states, if the round's number does not matter."""
        rows, columns = np.arange(self.fight.attacker.size), np.arange(self.fight.defender.size)
        return self.fight.status(rows[:, None], columns, 0)

    def _batch(self, a: np.ndarray, d: np.ndarray) -> tuple[np.ndarray, int]:
        fight, ends, rounds = self.fight, [], 0
        attacker, defender = fight.attacker, fight.defender
        limit, small = fight.terms.retreat.after_round, attacker.size * defender.size <= 1_000_000
        for played in count():
            timed = limit is not None and (played == limit or bool(fight.plans))
            if timed:
                a, d = fight.settle(a, d, played)
            pairs = a * defender.size + d
            status = self._statuses.take(pairs) if small and not timed else fight.status(a, d, played)
            ends.append(pairs.compress(status == OVER))
            (going,) = (status != OVER).nonzero()
            if not len(going):
                break
            a, d, rounds = a.take(going), d.take(going), rounds + len(going)
            if np.count_nonzero(status == FIGHTS) < len(going):
                a, d = fight.settle(a, d, played)
            for step in fight.steps:
                a, d = self._fire(step, defender, d, attacker, a), self._fire(step, attacker, a, defender, d)
        return np.concatenate(ends), rounds

    def _fire(self, step: str, firer: Side, f: np.ndarray, target: Side, t: np.ndarray) -> np.ndarray:
        if not firer.profile.any() and not target.profile.any():
            return self._roll(self.fight.volley(step, firer), f, t)
        after, profiles = np.empty_like(t), firer.profile.take(f) * 4 + target.profile.take(t)
        for both in np.bincount(profiles).nonzero()[0].tolist():
            (rows,) = (profiles == both).nonzero()
            after[rows] = self._roll(self.fight.volley(step, firer, *divmod(both, 4)), f[rows], t[rows])
        return after

    def _roll(self, volley: Volley, f: np.ndarray, t: np.ndarray) -> np.ndarray:
        for law in volley.laws:
            if id(law) not in self.samplers:
                self.samplers[id(law)] = Sampler(law)
        *special, hits = (self.samplers[id(law)].draw(f, self.rng) for law in volley.laws)
        return volley.losses.take(volley.placed[(t, *special)] * volley.losses.shape[1] + hits)
