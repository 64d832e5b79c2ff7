"""The Freeciv page's claims about what is left after a fight or a bombardment."""

import itertools
from fractions import Fraction as F
from math import ceil, comb
from statistics import mean

import numpy as np
from pytest import approx
from scipy import stats

from combat import freeciv
from combat.freeciv import Unit, formulas
from tests import walk

HALF = F(1, 2)
RACES = list(itertools.product(range(1, 6), range(1, 6), [F(1, 5), HALF, F(5, 9)]))
LIMITED = [(k, l, p, m) for k, l, p in RACES for m in range(1, k + l)]
SHELLINGS = list(itertools.product(range(1, 9), range(1, 4), range(1, 6), [F(1, 3), HALF]))
ARTILLERY, PARTISAN = Unit(10, 10, 2), Unit(8, 20)


def pmf(n, p, i):
    return comb(n, i) * p**i * (1 - p) ** (n - i) if 0 <= i <= n else 0


def cdf(n, p, top):
    return sum(pmf(n, p, i) for i in range(top + 1))


def nb(k, p, d):
    return comb(k - 1 + d, d) * p**k * (1 - p) ** d


def lost(k, l, p, m=None):
    """{rounds lost: chance} among wins, and among fights that both survive."""
    ends = walk.race(k, l, p, m).items()
    return {d: c for (w, d), c in ends if w == k}, {d: c for (w, d), c in ends if w < k and d < l}


def test_fc_62_75_the_captions_samples():
    assert (round(10 - mean([5, 4, 4, 7, 3, 3]), 2), 20 - mean([8, 4, 6, 10])) == (5.67, 13)
    assert (round(mean([7, 5, 2, 6, 2, 1, 5, 8, 8]), 2), mean([6, 6, 8, 10])) == (4.89, 7.5)


def test_fc_63_64_72_73_mean_damage():
    fight = freeciv.duel(ARTILLERY, PARTISAN)
    left = fight.mean("defender_hp", "loss")
    assert [10 - fight.mean("attacker_hp", "win"), 20 - left] == approx([5.97, 13.75], abs=0.005)
    hordes = np.array(
        [freeciv.duel(Unit(1, hp), PARTISAN).mean("defender_hp", "loss") for hp in (171, 177, 180)]
    )
    assert 20 - hordes == approx([16.4, 16.56, 16.64], abs=0.005) and hordes / left == approx(0.55, abs=0.03)


def test_fc_65_67_70_71_74_the_unlimited_law():
    for k, l, p in RACES:
        wins, q, win = lost(k, l, p)[0], 1 - p, walk.win(k, l, p)
        assert wins == {d: nb(k, p, d) for d in range(l)}
        assert all(sum(wins[d] for d in range(top + 1)) == 1 - cdf(k + top, p, k - 1) for top in range(l))
        assert walk.moments(wins.items())[0] == k * q / p - l * nb(k, p, l) / (p * win)
        dealt = [(w, c) for (w, d), c in walk.race(k, l, p).items() if d == l]
        assert walk.moments(dealt)[0] == l * p / q - k * nb(l, q, k) / (q * (1 - win))


def test_fc_66_the_sum_stops_at_m_minus_k():
    assert (nb(1, HALF, 0) + nb(1, HALF, 1)) / walk.win(1, 1, HALF) == F(3, 2)
    for k, l, p, m in LIMITED:
        assert sum(nb(k, p, d) for d in range(m - k + 1)) == walk.win(k, l, p, m)


def test_fc_68_69_the_negative_binomial():
    assert walk.moments((d, nb(3, 0.4, d)) for d in range(300)) == approx((3 * 0.6 / 0.4, 3 * 0.6 / 0.16))
    assert nb(1, HALF, 5) == HALF**6
    d, errors = np.arange(80), []
    for law in (stats.nbinom(10, 0.95), stats.nbinom(10, 0.5)):
        for guess in (stats.poisson.cdf(d, law.mean()), stats.norm.cdf(d + 0.5, law.mean(), law.std())):
            errors.append(abs(law.cdf(d) - guess).max())
    assert errors == approx([0.008, 0.113, 0.097, 0.045], abs=1e-3)


def test_fc_76_77_78_fifteen_rounds():
    fight = freeciv.duel(ARTILLERY, PARTISAN, rounds=15)
    left = fight.mean("attacker_hp", ["win", "stalemate"]), fight.mean("defender_hp", ["loss", "stalemate"])
    assert left == approx((3.78, 5.22), abs=0.005) and (fight.loss, fight.win) == approx(
        (0.071, 0.275), abs=5e-4
    )


def test_fc_79_to_88_the_corrected_limited_law():
    for k, l, p, m in LIMITED:
        (wins, draws), q = lost(k, l, p, m), 1 - p
        assert set(wins) == set(range(m - k + 1))
        assert draws == {d: pmf(m, q, d) for d in range(max(0, m - k + 1), min(m + 1, l))}
        for top in range(l):
            alive = sum(c for d, c in (wins | draws).items() if d <= top)
            assert formulas.alive_within(k, l, p, top, m) == alive
        assert formulas.lost_if_alive(k, l, p, m) == walk.moments((wins | draws).items())
        if draws:
            assert formulas.lost_if_both_survive(k, l, p, m) == walk.moments(draws.items())
        if wins:
            μ, variance = walk.moments(wins.items())
            assert formulas.lost_if_won(k, l, p, m) == (μ, variance)
            assert μ - (m - k) * (k * q / p - μ) + μ * (k + 1) * q / p - μ**2 == variance


def test_fc_82_85_86_87_88_the_printed_forms_fail():
    k, l, m, p, q = 10, 10, 15, F(5, 9), F(4, 9)
    wins, draws = lost(k, l, p, m)
    (μ1, variance1), (μ2, variance2) = walk.moments(wins.items()), walk.moments(draws.items())
    assert 1 - cdf(k + 9, p, k - 1) + cdf(m, q, 9) - cdf(m, q, m - k) == approx(1.343, abs=5e-4)
    C = k * q / p - μ1
    assert k * (q / p) ** 2 - C * (C + m - (k - 1) * (1 - q / p)) == approx(-67.563, abs=5e-4) != variance1
    A, B = (edge * p * pmf(m, q, edge) / sum(draws.values()) for edge in (m - k + 1, l))
    assert m * q + μ2 * (m - 1) * p + (m - k + 1) * A - l * B == approx(64.956, abs=5e-4) != variance2
    μ, variance = walk.moments(lost(1, 2, HALF, 2)[0].items())
    assert (μ - (2 - 1) * (1 - μ) + μ * (2 + 1) - μ**2, variance) == (F(5, 9), F(2, 9))
    assert set(lost(1, 3, HALF, 2)[0]) == {0, 1} != set(range(2 - 3 + 1))


def test_fc_89_to_93_and_95_the_corrected_bombardment():
    for hp, firepower, n, p in SHELLINGS:
        law, c = walk.shelling(hp, firepower, n, p), ceil((hp - 1) / firepower)
        for b in range(hp - 1):
            assert law.get(hp - b, 0) == (0 if b % firepower else pmf(n, p, b // firepower))
            assert sum(chance for left, chance in law.items() if hp - left <= b) == cdf(n, p, b // firepower)
        assert formulas.bombarded_to_one_hp(hp, firepower, n, p) == law.get(1, 0)
        assert formulas.bombardment_damage(hp, firepower, n, p) == hp - walk.moments(law.items())[0]
        assert len(law) == min(c, n) + 1


def test_fc_91_93_95_the_printed_bombardment_fails():
    p, law = F(5, 9), walk.shelling(20, 2, 15, F(5, 9))
    assert (cdf(15, p, 19 // 2), law[1]) == approx((0.725, 0.275), abs=5e-4)
    printed = law[1] * 19 + 2 * ((1 - law[1]) * p * 15 - (1 - p) * 9 * pmf(15, p, 9))
    assert (printed, 20 - walk.moments(law.items())[0]) == approx((15.753, 16.012), abs=5e-4)
    assert (min(ceil(20 / 2), 15 + 1), len(law)) == (10, 11)


def test_fc_94_96_97_extended_wins():
    for k, l, p, m in LIMITED:
        ends = {(w if w < k else m - d): (w, d) for w, d in walk.race(k, l, p, m)}
        assert sorted(ends) == list(range(m + 1))
        assert all((w < k, d < l) == (x < k, x > m - l) for x, (w, d) in ends.items())
    bars = freeciv.duel(ARTILLERY, PARTISAN, rounds=15).table().outcome.tolist()
    assert bars == ["loss"] * 6 + ["stalemate"] * 4 + ["win"] * 6
