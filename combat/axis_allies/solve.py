"""The exact solver: probability flows through the pairs of states, one attacker state at a time.

Losses are never undone, so each attacker state is finished once. Rounds in which the attacker loses
nothing are summed by one triangular solve, and all the others by one matrix product.
"""

from itertools import count
from typing import NamedTuple

import numpy as np

from combat.axis_allies.rounds import FIGHTS, OVER, SHIFTS, Fight
from combat.axis_allies.side import TooLarge
from combat.axis_allies.transitions import Transitions, transitions
from combat.progress import progress

MOST_PAIRS = 12_000_000  # of states, held at once
MOST_DEFENDER_STATES = 6000


class Ends(NamedTuple):
    """Pairs of states in which a fight ends, and their weights; a pair may appear more than once."""

    a: np.ndarray
    d: np.ndarray
    weight: np.ndarray
    rounds: float  # summed over the same weights
    discarded: float = 0.0


def check_size(fight: Fight) -> None:
    """Refuse a fight whose tables would not fit."""
    rows, columns = fight.attacker.size, fight.defender.size
    if rows * columns > MOST_PAIRS or columns > MOST_DEFENDER_STATES:
        raise TooLarge(
            f"the attacker has {rows:,} states and the defender {columns:,}; an exact answer allows "
            f"{MOST_PAIRS:,} pairs, and {MOST_DEFENDER_STATES:,} for the defender. Use simulate()"
        )


def solve(fight: Fight, a: np.ndarray, d: np.ndarray, chance: np.ndarray, tolerance: float) -> Ends:
    """How a fight ends that starts in these states, leaving out at most `tolerance` of probability."""
    check_size(fight)
    steps, limit = transitions(fight), fight.terms.retreat.after_round
    mass = np.zeros((fight.attacker.size, fight.defender.size))
    np.add.at(mass, (a, d), chance)
    share = tolerance / (mass.size * len(fight.steps))
    parts = []
    if limit is not None:  # the round's number matters, so rounds are played one by one
        for number in count(1):
            after = np.zeros_like(mass)
            parts.append(_sweep(fight, steps, mass, after, share / (2 * number * (number + 1))))
            a, d = after.nonzero()
            mass = after
            if number == limit or not len(a):
                break
        chance, mass, share = after[a, d], np.zeros_like(after), share / 2
        np.add.at(mass, fight.settle(a, d, out_of_time=True), chance)
    parts.append(_sweep(fight, steps, mass, mass, share))
    a, d, chance, rounds, discarded = zip(*parts, strict=True)
    return Ends(np.concatenate(a), np.concatenate(d), np.concatenate(chance), sum(rounds), sum(discarded))


def _sweep(fight: Fight, steps: Transitions, mass: np.ndarray, after: np.ndarray, negligible: float) -> Ends:
    """Play one round from `mass` into `after`; or every round, if they are the same table."""
    from scipy.linalg.blas import dtrsv

    negligible = max(negligible, 1e-200)
    fights = fight.statuses == FIGHTS
    shifting = (fight.statuses == SHIFTS).any(axis=1).tolist()
    strikes = len(fight.steps) == 2
    struck = np.zeros_like(mass) if strikes else mass[:0]  # between a first strike and the other dice
    rounds = np.zeros(mass.shape[1])
    for a in progress(range(len(mass)), "Solving the battle"):
        row, may_fight = mass[a], fights[a]
        while True:  # again only if probability has spilled onto defender states that had none
            if shifting[a]:
                _shift(fight, mass, a)
            waiting = (row > negligible) & may_fight
            if strikes:
                waiting |= struck[a] > negligible
            (states,) = waiting.nonzero()
            if not len(states):
                break
            live = steps.select(states)
            gate, visits, fire = may_fight[live], row[live].copy(), steps.step("fire", a, live)
            if strikes:
                strike = steps.step("first strike", a, live)
                opening = strike.staying(live, gate)
            if after is mass and fire.unharmed is not None:
                if strikes:
                    closing = fire.staying(live)
                    visits += struck[a, live] @ closing
                    system = opening @ -closing
                else:
                    system = fire.staying(live, -1.0 * gate)
                system.ravel()[:: len(system) + 1] += 1
                visits = dtrsv(system.T, visits, lower=1)
            firing = starting = visits * gate
            if strikes:
                strike.spread(starting, struck)
                firing = struck[a, live]
                struck[a, live] = 0
            fire.spread(firing, after)
            row[live] = visits - starting
            rounds[live] += starting
    over = fight.statuses == OVER
    a_, d_ = (over & (mass > 0)).nonzero()
    return Ends(*fight.settle(a_, d_), mass[a_, d_], rounds.sum(), mass.sum(where=~over) + struck.sum())


def _shift(fight: Fight, mass: np.ndarray, a: int) -> None:
    """Move probability to the states in which the battle goes on without the units that leave."""
    (d,) = ((fight.statuses[a] == SHIFTS) & (mass[a] > 0)).nonzero()
    if len(d):
        moving, mass[a, d] = mass[a, d], 0
        np.add.at(mass, fight.settle(np.full(len(d), a), d), moving)
