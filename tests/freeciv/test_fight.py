from fractions import Fraction
from math import comb

import icepool
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from combat import freeciv
from combat.freeciv import Unit
from tests import walk

units = st.builds(Unit, st.integers(0, 12), st.integers(1, 14), st.integers(1, 5))
limits = st.none() | st.integers(1, 20)


def law(result):
    return result.table().set_index(["attacker_hp", "defender_hp"]).probability.to_dict()


@given(units, units, limits)
def test_duel_matches_the_rounds_played_out(a, d, rounds):
    assume(a.strength + d.strength)
    p = Fraction(a.strength, a.strength + d.strength)
    truth = walk.fight(a.hp, d.hp, p, a.firepower, d.firepower, rounds)
    result = freeciv.duel(a, d, rounds)
    assert law(result) == pytest.approx(truth, rel=1e-12, abs=0)
    win = sum(chance for (_, left), chance in truth.items() if not left)
    assert [result.win, freeciv.win_chance(a, d, rounds)] == pytest.approx([win, win], rel=1e-12, abs=0)


@given(units, units, st.integers(1, 20))
def test_bombardment_matches_the_shots_played_out(a, d, rate):
    assume(a.strength + d.strength)
    truth = walk.shelling(d.hp, a.firepower, rate, Fraction(a.strength, a.strength + d.strength))
    expected = {(a.hp, left): chance for left, chance in truth.items()}
    assert law(freeciv.bombard(a, d, rate)) == pytest.approx(expected, rel=1e-12, abs=0)


def test_duel_matches_icepool():
    def step(a, d):
        return icepool.Die({(a, max(d - 2, 0)): 10, (max(a - 1, 0), d): 8}) if a and d else (a, d)

    die = icepool.Die([(10, 20)]).map(step, star=True, repeat=15)
    truth = {state: die.probability(state) for state in die.outcomes()}
    assert law(freeciv.duel(Unit(10, 10, 2), Unit(8, 20), rounds=15)) == pytest.approx(truth, rel=1e-12)


def test_ten_thousand_hit_points():
    n, result = 10_000, freeciv.duel(Unit(100, 10_000), Unit(99, 10_000))
    assert result.probability.sum() == pytest.approx(1, abs=1e-12)
    for lost in (9000, 9900, 9999):
        exact = comb(n - 1 + lost, lost) * 100**n * 99**lost / 199 ** (n + lost)
        assert law(result)[n - lost, 0] == pytest.approx(exact, rel=1e-11, abs=0)


def test_tiny_chances_keep_their_digits():
    assert freeciv.win_chance(Unit(1, 1), Unit(9, 200)) == pytest.approx(1e-200, rel=1e-12, abs=0)
    assert freeciv.duel(Unit(1e30, 2), Unit(1, 1)).loss == pytest.approx(1e-60, rel=1e-12, abs=0)


def test_a_huge_rate_or_limit_costs_nothing():
    assert freeciv.bombard(Unit(1, 1), Unit(1, 5), rate=10**12).mean("defender_hp") == 1
    assert freeciv.duel(Unit(1, 5), Unit(1, 5), rounds=10**12).win == pytest.approx(0.5)


def test_every_field_broadcasts():
    strength, hp, rounds = (
        np.array([0, 1, 2.5])[:, None, None],
        np.array([1, 7], np.int8)[:, None],
        [1, 9, 99],
    )
    grid = freeciv.win_chance(Unit(strength, hp), Unit(3, 5, [1, 2, 9]), rounds)
    for (i, j, k), chance in np.ndenumerate(grid):
        alone = freeciv.duel(Unit(strength[i, 0, 0], hp[j, 0]), Unit(3, 5, [1, 2, 9][k]), rounds[k])
        assert chance == pytest.approx(alone.win, abs=1e-14)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: freeciv.duel(Unit(0, 1), Unit(0, 1)), ValueError, "both 0"),
        (lambda: freeciv.duel(Unit(1, 100_001), Unit(1, 1)), ValueError, "100,000"),
        (lambda: freeciv.duel(Unit([1, 2], 1), Unit(1, 1)), TypeError, "single Unit"),
        (lambda: freeciv.win_chance(Unit([1, 2], 1), Unit([1, 2, 3], 1)), ValueError, "broadcast"),
        (lambda: Unit([1, np.nan], 1), ValueError, "strength"),
        (lambda: Unit(1, [1, 2.5]), ValueError, "hp"),
        (lambda: freeciv.Attack(Unit(1, 1), rounds=1, bombard_rate=1), ValueError, "not both"),
    ],
)
def test_refusals(call, error, cause):
    with pytest.raises(error, match=cause):
        call()
