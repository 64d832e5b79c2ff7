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

MOST_PAIRS = 100_000_000  # of states; only the part of the table that is reached takes up memory
LARGE_FLEET, MOST_PAIRS_FOR_LARGE_FLEETS = 60, 4_000_000  # each of their pairs has far more ways to be hit


class Ends(NamedTuple):
    """Pairs of states in which a fight ends, and their weights; a pair may appear more than once."""

    a: np.ndarray
    d: np.ndarray
    weight: np.ndarray
    rounds: float  # summed over the same weights
    discarded: float = 0.0


def check_size(fight: Fight, most: int) -> None:
    """Refuse a fight with too many pairs of states."""
    rows, columns = fight.attacker.size, fight.defender.size
    if fight.at_sea and max(fight.attacker.units.max(), fight.defender.units.max()) > LARGE_FLEET:
        most = MOST_PAIRS_FOR_LARGE_FLEETS
    if rows * columns > most:
        raise TooLarge(
            f"the attacker has {rows:,} states and the defender {columns:,}; the limit is {most:,} pairs; "
            "try simulate(), or fewer options"
        )


def solve(fight: Fight, a: np.ndarray, d: np.ndarray, chance: np.ndarray, tolerance: float) -> Ends:
    """How a fight ends that starts in these states, leaving out at most `tolerance` of probability."""
    check_size(fight, MOST_PAIRS)
    steps, limit = transitions(fight, tolerance), fight.terms.retreat.after_round
    shape, parts = (fight.attacker.size, fight.defender.size), []
    mass = np.zeros(shape)
    np.add.at(mass, (a, d), chance)
    if limit is not None:  # the round's number matters, so rounds are played one by one
        tolerance /= 2
        for number in count(1):
            after = np.zeros(shape)
            parts.append(_sweep(fight, steps, mass, after, tolerance / (number * (number + 1))))
            mass = after
            if number == limit or not parts[-1].rounds:
                break
        (a, d), mass = after.nonzero(), np.zeros(shape)
        np.add.at(mass, fight.settle(a, d, out_of_time=True), after[a, d])
    parts.append(_sweep(fight, steps, mass, mass, tolerance))
    a, d, chance, rounds, discarded = zip(*parts, strict=True)
    return Ends(np.concatenate(a), np.concatenate(d), np.concatenate(chance), sum(rounds), sum(discarded))


def _sweep(fight: Fight, steps: Transitions, mass: np.ndarray, after: np.ndarray, tolerance: float) -> Ends:
    """Play one round from `mass` into `after`; or every round, if they are the same table."""
    from scipy.linalg.blas import dtrsv

    negligible = max(0.9 * tolerance / len(mass), 1e-200)
    fights = fight.statuses == FIGHTS
    shifting = (fight.statuses == SHIFTS).any(axis=1).tolist()
    two_steps = len(fight.steps) == 2
    struck = np.zeros(mass.shape if two_steps else 0)  # between a first strike and the other dice
    rounds = np.zeros(mass.shape[1])
    for a in progress(range(len(mass)), "Solving the battle"):
        row, may_fight = mass[a], fights[a]
        while True:  # again only if probability has spilled onto defender states that had none
            if shifting[a]:
                _shift(fight, mass, a)
            waiting = row * may_fight + struck[a] if two_steps else row * may_fight
            if np.add.reduce(waiting) <= negligible:
                break
            live = steps.select(waiting, negligible / 2)
            gate, visits, fire = may_fight[live], row[live].copy(), steps.step("fire", a, live)
            strike = steps.step("first strike", a, live) if fight.may_strike_first(a, live) else None
            if after is mass and fire.unharmed is not None:
                staying = fire.staying()
                if two_steps:
                    visits += struck[a, live] @ staying
                if strike:
                    staying = strike.then(staying)
                staying *= (gate * -1.0)[:, None]
                staying.flat[:: len(staying) + 1] += 1
                visits = dtrsv(staying.T, visits, lower=1)
            firing = starting = visits * gate
            if strike:
                strike.spread(starting, struck)
            if two_steps:
                firing = struck[a, live] + (0 if strike else starting)
                struck[a, live] = 0
            fire.spread(firing, after)
            row[live] = visits - starting
            rounds[live] += starting
    rows, columns = (mass > 0).nonzero()
    chance, over = mass[rows, columns], fight.statuses[rows, columns] == OVER
    ends = fight.settle(rows[over], columns[over])
    discarded = chance[~over].sum() + struck.sum() + steps.leak * rounds.sum()
    return Ends(*ends, chance[over], rounds.sum(), discarded)


def _shift(fight: Fight, mass: np.ndarray, a: int) -> None:
    """Move probability to the states in which the battle goes on without the units that leave."""
    (d,) = ((fight.statuses[a] == SHIFTS) & (mass[a] > 0)).nonzero()
    if len(d):
        moving, mass[a, d] = mass[a, d], 0
        np.add.at(mass, fight.settle(np.full(len(d), a), d), moving)
