"""The coin-flip answer's claims. Notebook 01 asserts coin-07 and coin-13, its two printed tables."""

import itertools
from fractions import Fraction
from math import comb, factorial, perm

import pytest

from combat import coinflip
from tests import walk

HALF = Fraction(1, 2)
PAIRS = list(itertools.product(range(1, 13), repeat=2))


def chance(attack, defence):
    return coinflip.win_chance(attack, defence, exact=True)


def wrap(number, bits):
    return (number + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def java_comb(n, k):
    return int(Fraction(wrap(perm(n, k), 64), factorial(k)))


def java_chance(attack, defence):
    n = attack + defence - 1
    return sum(java_comb(n, i) for i in range(attack)) / wrap(1 << n % 32, 32)


def test_coin_01_02_16_more_points_help():
    for a, d in PAIRS:
        assert chance(a + 1, d) > chance(a, d) > chance(a, d + 1)
        assert (chance(a, d) > HALF, chance(a, d) == HALF, chance(a, 0)) == (a > d, a == d, 1)


def test_coin_04_05_09_the_loop_and_its_formula():
    for a, d in PAIRS:
        ends = walk.race(d, a, HALF)
        assert (d, a) not in ends and max(map(sum, ends)) == a + d - 1
        formula = Fraction(sum(comb(a + d - 1, x) for x in range(a)), 2 ** (a + d - 1))
        assert walk.win(d, a, HALF) == formula == chance(a, d)


def test_coin_06_08_counting_sequences():
    for n in range(3, 10):
        runs = list(itertools.product("LW", repeat=n))
        assert len(runs) == 2**n != 2 * n
        for x in range(n + 1):
            assert sum(run.count("L") == x for run in runs) == factorial(n) // factorial(x) // factorial(
                n - x
            )


def test_coin_10_11_12_java_overflows():
    assert all(java_comb(n, k) == comb(n, k) for n in range(21) for k in range(n + 1))
    assert (java_comb(21, 19), comb(21, 19)) == (58, 210)
    assert all(java_chance(a, d) == chance(a, d) for a in range(1, 22) for d in range(22 - a))
    assert (round(java_chance(20, 2), 6), round(float(chance(20, 2)), 6)) == (0.999917, 0.99999)
    assert (java_chance(1, 31), java_chance(1, 32)) == (-chance(1, 31), 1)
    assert (round(java_chance(16, 16), 2), chance(16, 16)) == (-0.26, HALF)


def test_coin_15_zero_attack_needs_a_defender():
    assert all(chance(0, d) == 0 for d in range(1, 9))
    with pytest.raises(ValueError, match="both 0"):
        chance(0, 0)


def test_coin_17_18_19_softening():
    assert (round(float(chance(50, 80)), 4), round(float(chance(65, 80)), 4)) == (0.004, 0.1056)
    assert all(abs(chance((a + d) // 2, d) - HALF) <= abs(chance(a, d) - HALF) for a, d in PAIRS)
