"""Axis & Allies: every public function, small and large, and races against icepool and a plain loop."""

import random
from functools import cache

import icepool

from combat import axis_allies
from combat.axis_allies import Retreat, Wave, battle, simulate
from tests.benchmarks.timing import redraw


def scaled(size, shares):
    counts = {name: round(size * share / sum(shares.values())) for name, share in shares.items()}
    counts[next(iter(shares))] += size - sum(counts.values())
    return counts


def land(size, guns=0):
    attacker = scaled(size, {"infantry": 9, "artillery": 4, "tank": 3, "fighter": 3, "bomber": 1})
    return attacker, {**scaled(size - guns, {"infantry": 15, "tank": 3, "fighter": 2}), "aa gun": guns}


def sea(size):
    attacker = scaled(size, {"submarine": 4, "destroyer": 2, "fighter": 4, "bomber": 1, "battleship": 1})
    return attacker, scaled(size, {"destroyer": 3, "submarine": 2, "carrier": 2, "fighter": 4, "cruiser": 1})


ATTACK, DEFENCE = [3] * 8 + [1] * 12, [3] * 3 + [2] * 17  # the last is lost first
TWENTY = "12 infantry, 8 tanks", "17 infantry, 3 tanks"


def icepool_battle():
    """Memoised recursion, which is many times faster than `map(repeat="inf")`."""

    def volleys(values):
        hits = [icepool.Die([0])]
        for value in values:
            hits.append(hits[-1] + icepool.Die({1: value, 0: 6 - value}).simplify())
        return hits

    ours, theirs = volleys(ATTACK), volleys(DEFENCE)

    @cache
    def ends(a, d):
        if not a or not d:
            return icepool.Die([(a, d)])

        def after(dealt, suffered):
            return ends(max(a - suffered, 0), max(d - dealt, 0)) if dealt or suffered else icepool.Reroll

        return icepool.map(after, ours[a], theirs[d]).simplify()

    return ends(len(ATTACK), len(DEFENCE))


def plain_loop(attack, defence, trials):
    roll, wins = random.Random(1).random, 0
    for _ in range(trials):
        a, d = len(attack), len(defence)
        while a > 0 and d > 0:
            dealt = sum(6 * roll() < value for value in attack[:a])
            a, d = a - sum(6 * roll() < value for value in defence[:d]), d - dealt
        wins += a > 0
    return wins / trials


BEST = Retreat(below_profit=0)
CASES = {
    **{
        f"axis_allies.battle, {n} a side on land": lambda n=n: battle(*land(n))
        for n in (5, 20, 100, 400, 1000)
    },
    **{f"axis_allies.battle, {n} a side with AA": lambda n=n: battle(*land(n, 3)) for n in (20, 200)},
    **{f"axis_allies.battle, {n} a side at sea": lambda n=n: battle(*sea(n)) for n in (8, 30, 60)},
    "axis_allies.battle, 100 a side, 3 rounds": lambda: battle(*land(100), retreat=Retreat(after_round=3)),
    "axis_allies.battle, 100 a side, best retreat": lambda: battle(*land(100), retreat=BEST),
    "axis_allies.battle, 15 at sea, best retreat": lambda: battle(*sea(15), retreat=BEST),
    "axis_allies.simulate, 10 million trials": lambda: simulate("IIITT", "IIII", 10**7, seed=1),
    "axis_allies.simulate, 30 a side at sea": lambda: simulate(*sea(30), seed=1),
    "axis_allies.waves, 3 of 20 against 50": lambda: axis_allies.waves(
        [Wave(land(20)[0], retreat=Retreat(after_round=2)), land(20)[0], land(20)[0]], land(50, 1)[1]
    ),
    "axis_allies.retreat_map, 50 a side": lambda: axis_allies.retreat_map(*land(50)),
    "axis_allies.raid, 20 bombers": lambda: axis_allies.raid("20 bombers, 5 fighters", "8 fighters"),
    "axis_allies.cheapest_force, against 8": lambda: axis_allies.cheapest_force(land(8)[1]),
    "axis_allies.best_purchase, 40 IPCs": lambda: axis_allies.best_purchase(40, land(10)[1]),
    "axis_allies.best_order_of_loss, 20 a side": lambda: axis_allies.best_order_of_loss(*land(20)),
}
RACES = {
    "Axis & Allies 20 v 20, against icepool": (lambda: battle(*TWENTY), icepool_battle, 500),
    "Axis & Allies simulate 5 v 4, against a plain loop": (
        lambda: simulate("IIITT", "IIII", 100_000, seed=1),
        lambda: plain_loop([3, 3, 1, 1, 1], [2] * 4, 100_000),
        30,
    ),
    "Axis & Allies simulate 20 v 20, against a plain loop": (
        lambda: simulate(*TWENTY, 100_000, seed=1),
        lambda: plain_loop(ATTACK, DEFENCE, 100_000),
        30,
    ),
    "Axis & Allies 40 a side with AA, against a redraw": (lambda: battle(*land(40, 2)), redraw, 1),
    "Axis & Allies 15 a side at sea, against a redraw": (lambda: battle(*sea(15)), redraw, 1),
}
