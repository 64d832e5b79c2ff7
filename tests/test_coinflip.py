from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from combat import coinflip
from tests import walk


@given(st.integers(0, 25), st.integers(1, 25), st.booleans())
def test_matches_the_flips_played_out(attack, defence, swap):
    if swap:
        attack, defence = defence, attack
    truth = walk.fight(attack, defence, Fraction(1, 2))
    win = sum(chance for (a, _), chance in truth.items() if a)
    assert coinflip.win_chance(attack, defence, exact=True) == win
    assert coinflip.win_chance(attack, defence) == pytest.approx(win, rel=1e-12, abs=0)
    table = coinflip.battle(attack, defence).table().set_index(["attacker_points", "defender_points"])
    assert table.probability.to_dict() == pytest.approx(truth, rel=1e-12, abs=0)


def test_broadcasts_floats_and_fractions():
    assert coinflip.win_chance([[1], [2]], [0, 1, 2]).tolist() == [[1, 0.5, 0.25], [1, 0.75, 0.5]]
    assert coinflip.win_chance(np.array([40, 1]), 70, exact=True)[1] == Fraction(1, 2**70)
    assert coinflip.win_chance([], 3).shape == (0,)


def test_large_battles_keep_their_digits():
    for attack, defence in [(10_000, 10_100), (1, 1000), (3000, 5000)]:
        exact = float(coinflip.win_chance(attack, defence, exact=True))
        assert coinflip.win_chance(attack, defence) == pytest.approx(exact, rel=1e-11, abs=0)
        assert coinflip.battle(attack, defence).win == pytest.approx(exact, rel=1e-11, abs=0)


@pytest.mark.parametrize("three", [3.0, np.int8(3), np.array(3), pd.Series([3], dtype="Int64")[0]])
def test_any_kind_of_three_is_three(three):
    assert coinflip.win_chance(three, 2) == coinflip.battle(three, 2).win == 0.6875


@pytest.mark.parametrize("function", [coinflip.win_chance, coinflip.battle])
def test_nobody_against_nobody_is_refused(function):
    with pytest.raises(ValueError, match="both 0"):
        function(0, 0)
