"""The Axis & Allies article's claims. Notebook 06 asserts aa-16, the constructor that forgets defence."""

import itertools
import math
import random
from collections import Counter
from fractions import Fraction as F
from functools import cache

from pytest import approx

from combat import axis_allies

ATTACK, DEFENCE = {"I": 1, "T": 3}, {"I": 2, "T": 3}
ARMIES = ["I" * i + "T" * t for i in range(3) for t in range(3) if i + t]


def hits(units, values):
    chances = Counter()
    for pattern in itertools.product((0, 1), repeat=len(units)):
        each = (F(values[u] if hit else 6 - values[u], 6) for u, hit in zip(units, pattern, strict=True))
        chances[sum(pattern)] += math.prod(each)
    return chances


@cache
def chance(attackers, defenders, ending="win"):
    """Casualties come off the front of each string."""
    if not (attackers and defenders):
        return int(ending == ("win" if attackers else "loss" if defenders else "draw"))
    dealt, taken = hits(attackers, ATTACK), hits(defenders, DEFENCE)
    moves = [(i, j) for i in dealt for j in taken if i or j]
    total = sum(dealt[i] * taken[j] * chance(attackers[j:], defenders[i:], ending) for i, j in moves)
    return total / (1 - dealt[0] * taken[0])


def chances(attackers, defenders):
    exact = [chance(attackers, defenders, ending) for ending in ("win", "loss", "draw")]
    result = axis_allies.battle(attackers, defenders)
    assert [result.win, result.loss, result.draw] == approx(exact, abs=1e-12) and sum(exact) == 1
    return exact


def test_aa_01_unit_values():
    units = axis_allies.edition("1942").units
    assert [(units[n].cost, units[n].attack, units[n].defence) for n in ("infantry", "tank")] == [
        (3, 1, 2),
        (6, 3, 3),
    ]
    assert units["battleship"].hits == 2


def test_aa_02_to_07_and_09_the_infantry_duel():
    rolls = Counter((a <= 1, d <= 2) for a, d in itertools.product(range(1, 7), repeat=2))
    assert rolls == {(True, False): 4, (False, True): 10, (True, True): 2, (False, False): 20}
    assert chances("I", "I") == [F(4, 16), F(10, 16), F(2, 16)]  # nothing is left over for an endless fight
    limited = axis_allies.battle("I", "I", retreat=axis_allies.Retreat(after_round=3))
    assert limited.stalemate == approx((5 / 9) ** 3) and axis_allies.battle(
        "I", "I"
    ).expected_rounds == approx(9 / 4)
    assert chance("I", "I") == (F(1, 6) + F(2, 6)) / 2 and chance("T", "I") != (F(3, 6) + F(2, 6)) / 2
    assert f"{1 / 6:.2%}" == "16.67%"


def test_aa_08_tank_against_infantry():
    assert chances("T", "I") == [F(1, 2), F(1, 4), F(1, 4)] and round(float(chance("T", "I")), 3) != 0.504


def test_aa_10_11_many_branches_but_few_states():
    assert chances("IT", "I") == [F(47, 52), F(5, 104), F(5, 104)]
    chance.cache_clear()
    chance("IIITT", "IIITT")
    assert chance.cache_info().currsize <= 6 * 6 < 2 ** (5 + 5)
    assert round(axis_allies.battle("IIIIITTTTT", "IIIIITTTTT").win, 4) == 0.3358


def test_aa_12_26_an_early_hit_helps_and_the_cheapest_should_die_first():
    for ours, theirs in itertools.product(ARMIES, repeat=2):
        assert chance(ours, theirs[1:]) > chance(ours, theirs)
        assert chance(ours, theirs) == max(chance("".join(o), theirs) for o in itertools.permutations(ours))
        assert chance(ours, theirs) == min(chance(ours, "".join(o)) for o in itertools.permutations(theirs))


def test_aa_13_margins():
    for trials, margin in ((1000, 0.031), (5000, 0.014)):
        assert 1.96 * axis_allies.simulate("T", "I", trials, seed=1).standard_error() == approx(
            margin, abs=5e-4
        )


def test_aa_18_23_dice():
    assert Counter(math.floor((i + 0.5) / 600 * 6 + 1) for i in range(600)) == dict.fromkeys(range(1, 7), 100)
    assert sum(roll <= ATTACK[unit] for unit, roll in (("I", 2), ("T", 1))) == 1


def test_aa_21_30_31_counting_casualties_plays_the_same_game():
    dice, tally, attackers, defenders = random.Random(1), Counter(), "IT", "I"
    for _ in range(5000):
        lost = killed = 0
        while lost < len(attackers) and killed < len(defenders):
            dealt = sum(dice.randint(1, 6) <= ATTACK[unit] for unit in attackers[lost:])
            taken = sum(dice.randint(1, 6) <= DEFENCE[unit] for unit in defenders[killed:])
            lost, killed = min(lost + taken, len(attackers)), min(killed + dealt, len(defenders))
        tally[lost == len(attackers), killed == len(defenders)] += 1
    shares = [tally[flags] / 5000 for flags in ((False, True), (True, False), (True, True))]
    assert shares == approx(chances(attackers, defenders), abs=0.015)


def test_aa_33_letters_stand_for_units():
    assert dict(axis_allies.Army("IIITT").units) == {"infantry": 3, "tank": 2}
