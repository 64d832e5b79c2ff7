"""The Freeciv page's section "N attack 1". fc-103 and fc-121 are tested as this package reads them."""

import random
from collections import Counter
from fractions import Fraction as F
from itertools import permutations, product
from math import comb, exp, factorial, log, prod

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from combat import freeciv
from combat.freeciv import CLASSIC_RANKS, Attack, Unit, Veterancy, siege_estimates
from tests.freeciv.siege_reference import CLASSIC, Plain, defender_law, exact_kill, exact_siege, fight


def armies(count=25):
    rng = random.Random(0)
    for _ in range(count):
        army = [
            Plain(rng.randint(1, 5), rng.randint(1, 3), rng.randint(1, 2)) for _ in range(rng.randint(2, 3))
        ]
        yield army, Plain(rng.randint(1, 5), rng.randint(2, 7))


def units(army):
    return [Unit(*plain[:3]) for plain in army]


def odds(attacker, defender):
    return F(attacker.strength) / (attacker.strength + defender.strength)


def pmf(n, p, wins):
    return comb(n, wins) * p**wins * (1 - p) ** (n - wins) if wins <= n else 0


def cdf(n, p, most):
    return sum(pmf(n, p, wins) for wins in range(most + 1))


def splits(firepowers, damage):
    """Every tuple of hits that adds up to this damage."""
    return [w for w in product(range(damage + 1), repeat=len(firepowers)) if np.dot(w, firepowers) == damage]


def test_fc_98_best_killer_first_is_not_always_best():
    killer, other, defender = Unit(1, 1, 2), Unit(1, 2), Unit(2, 2)
    assert freeciv.win_chance(killer, defender) > freeciv.win_chance(other, defender)
    chances = [freeciv.kill_chance(order, defender, CLASSIC_RANKS) for order in permutations([killer, other])]
    assert chances == approx([0.4718, 0.4753], abs=5e-5)
    assert freeciv.best_order([killer, other], defender, CLASSIC_RANKS) == [other, killer]


def recurrence(army, defender, first_attacker_always=False):
    """The page's law of a living defender's (hp, rank)."""
    power, rise = CLASSIC[0], (*CLASSIC[1], 0)
    law = Counter({(defender.hp, 0): 1})
    for attacker in [army[0]] * len(army) if first_attacker_always else army:

        def falls(before, after, rank, attacker=attacker):
            ends = fight(attacker, Plain(defender.strength * power[rank], before))
            return sum(chance for (_, hp), chance in ends.items() if hp == after)

        law = +Counter(
            {
                (h, v): sum(
                    (law[g, v - 1] * rise[v - 1] * falls(g, h, v - 1) if v else 0)
                    + law[g, v] * (1 - rise[v]) * falls(g, h, v)
                    for g in range(h, defender.hp + 1)
                )
                for h, v in product(range(1, defender.hp + 1), range(4))
            }
        )
    return law


def living(army, defender):
    return {state: chance for state, chance in defender_law(army, defender, *CLASSIC).items() if state[0]}


def test_fc_99_recurrence():
    for army, defender in armies(8):
        army[1] = army[1]._replace(rounds=3)
        assert recurrence(army, defender) == living(army, defender)


def test_fc_100_the_attackers_index_must_advance():
    army, defender = [Plain(1, 2), Plain(4, 1)], Plain(2, 3)
    assert recurrence(army, defender, first_attacker_always=True) != living(army, defender)
    assert recurrence(army, defender) == living(army, defender)


def test_fc_101_damage_short_of_a_kill_ignores_the_defenders_hp():
    for army, defender in armies():
        small, large = defender_law(army, defender), defender_law(army, defender._replace(hp=defender.hp + 3))
        assert all(small[hp, 0] == large[hp + 3, 0] for hp in range(1, defender.hp + 1))


def test_fc_102_with_fixed_strengths_order_changes_only_the_attackers_losses():
    for army, defender in armies():
        assert defender_law(army, defender) == defender_law(army[::-1], defender)
    army, defender = [Plain(1, 1), Plain(5, 3)], Plain(2, 2)
    assert exact_siege(army, defender) != exact_siege(army[::-1], defender)


def test_fc_103_a_bombardment_promotes_nobody():
    result = freeciv.siege([Attack(Unit(3, 10), bombard_rate=3)] * 4, Unit(3, 10), CLASSIC_RANKS)
    assert result.at_most("defender_rank", 0) == 1


def test_fc_104_series_of_bombardments():
    for army, defender in armies():
        damage = Counter()
        for hits in product(range(4), repeat=len(army)):
            chance = prod(pmf(3, odds(a, defender), w) for a, w in zip(army, hits, strict=True))
            damage[
                max(defender.hp - sum(a.firepower * w for a, w in zip(army, hits, strict=True)), 1), 0
            ] += chance
        assert damage == defender_law([a._replace(shots=3) for a in army], defender)


def test_fc_105_like_attackers_merge():
    for army, defender in armies():
        alike = [army[0]._replace(hp=a.hp) for a in army]
        merged = army[0]._replace(hp=sum(a.hp for a in army))
        assert defender_law(alike, defender) == defender_law([merged], defender)


def geometric_pair():
    law = freeciv.siege([Unit(1, 1), Unit(3, 1)], Unit(1, 300)).law("defender_hp")
    return 300 - law.index.to_numpy(), law.to_numpy()


def test_fc_106_unequal_negative_binomials_add_only_in_mean_and_variance():
    damage, chance = geometric_pair()
    assert (damage @ chance, (damage - 4) ** 2 @ chance) == approx((1 + 3, 2 + 12))
    assert (chance[damage == 0].item(), stats.nbinom.pmf(0, 1.6, 4 / 14)) == approx((0.125, 0.1347), abs=5e-5)


def test_fc_107_normal_estimate():
    army, defender = [Unit(1, 1), Unit(3, 1)], Unit(1, 3)
    assert 1 - freeciv.kill_chance(army, defender) == approx(0.430, abs=5e-4)
    assert 1 - siege_estimates.normal(army, defender) == approx(0.296, abs=1e-3)


def regrouped(ls, ws):
    above = prod(v ** sum(l <= v < l + w for l, w in zip(ls, ws, strict=True)) for v in range(1, 20))
    return F(above, prod(u ** sum(u <= w for w in ws) for u in range(1, 20)))


@pytest.mark.parametrize(
    "ways",
    [lambda ls, ws: prod(comb(l + w - 1, l - 1) for l, w in zip(ls, ws, strict=True)), regrouped],
    ids=["fc_108", "fc_109"],
)
def test_fc_108_fc_109_closed_forms(ways):
    for army, defender in armies():
        ps, ls, law = [odds(a, defender) for a in army], [a.hp for a in army], defender_law(army, defender)
        all_lose = prod((1 - p) ** l for p, l in zip(ps, ls, strict=True))
        for damage in range(defender.hp):
            terms = [
                ways(ls, ws) * prod(map(pow, ps, ws)) for ws in splits([a.firepower for a in army], damage)
            ]
            assert all_lose * sum(terms) == law[defender.hp - damage, 0]


def survival(k, ls, slip=None, p=F(1, 2), p_after=F(1, 3), rise=F(1, 2)):
    total = (1 - rise) ** (len(ls) - 1) * cdf(sum(ls) + k - 1, p, k - 1)
    for i, w in product(range(1, len(ls)), range(k)):
        done = sum(ls[:i])
        ways = (comb(done + w - 1, w - 1) if w else 0) if slip == 110 else comb(done + w - 1, w)
        rest = cdf((done if slip == 111 else sum(ls) - done) + k - 1 - w, p_after, k - 1 - w)
        total += rise * (1 - rise) ** (i - 1) * ways * p**w * (1 - p) ** done * rest
    return total


def one_promotion_holds():
    for k, ls in product(range(1, 5), [(2,), (1, 1), (1, 2), (3, 1, 2)]):
        army, defender = [Plain(1, l) for l in ls], Plain(1, k)
        kill = exact_kill(army, defender, (1, 2), (F(1, 2),))
        assert survival(k, ls) == 1 - kill
        assert siege_estimates.one_promotion(units(army), Unit(1, k), Veterancy((1, 2), (0.5,))) == approx(
            kill
        )


def test_fc_110_one_promotion_coefficient():
    assert (survival(1, (1, 1), slip=110), survival(1, (1, 1))) == (F(1, 8), F(7, 24))
    one_promotion_holds()


def test_fc_111_one_promotion_last_factor():
    assert (survival(1, (1, 2), slip=111), survival(1, (1, 2))) == (F(11, 48), F(25, 144))
    one_promotion_holds()


def test_fc_112_mean_rank():
    means = [CLASSIC_RANKS.rank_chances(n) @ range(4) for n in range(1, 9)]
    assert means == approx([0.50, 0.92, 1.27, 1.56, 1.82, 2.03, 2.21, 2.35], abs=0.0051)


def test_fc_113_elite_from_the_ninth_match():
    assert [CLASSIC_RANKS.rank_chances(n)[3] for n in (8, 9)] == approx([0.469, 0.553], abs=5e-4)


def test_fc_114_elite_after_24_matches():
    elite = [CLASSIC_RANKS.rank_chances(n)[3] for n in range(29)]
    assert elite[24] == approx(0.9803, abs=5e-5)
    assert elite[27] < 0.99 < elite[28]


@pytest.mark.parametrize(
    ("attacker", "defender", "estimate", "exact"),
    [((1, 1), (1, 1), 0.632, 0.5), ((10, 10, 2), (8, 20), 0.799, 0.689), ((1, 177), (8, 20), 0.703, 0.690)],
)
def test_fc_115_poisson_estimate(attacker, defender, estimate, exact):
    siege = [Unit(*attacker)], Unit(*defender)
    assert (siege_estimates.poisson(*siege), freeciv.kill_chance(*siege)) == approx(
        (estimate, exact), abs=5e-4
    )


def test_fc_116_poisson_mean_under_a_round_limit():
    for m in (1, 2, 5):
        mean = sum(
            (9 - hp) * chance for (_, hp), chance in fight(Plain(1, 9, rounds=m), Plain(10, 9)).items()
        )
        assert mean == m * F(1, 11) != m * F(10, 11)
        assert siege_estimates.poisson([Attack(Unit(1, 9), m)], Unit(10, 1)) == approx(1 - exp(-mean))


def test_fc_117_when_a_round_limit_does_not_matter():
    def chance(l, m, b):
        return defender_law([Plain(1, l, rounds=m)], Plain(1, 6))[6 - b, 0]

    assert (chance(2, 1, 0), chance(2, None, 0)) == (F(1, 2), F(1, 4))  # though m > b, as the page asks
    for l, b, spare in product(range(1, 4), range(5), range(3)):
        assert chance(l, l + b + spare, b) == chance(l, None, b)


def test_fc_118_poisson_attackers_group_by_firepower():
    for army, defender in armies():
        means, firepowers = [a.hp * a.strength / defender.strength for a in army], [a.firepower for a in army]
        groups = {f: sum(e for e, g in zip(means, firepowers, strict=True) if g == f) for f in firepowers}
        apart = grouped = 0
        for damage in range(defender.hp):
            apart += sum(stats.poisson.pmf(hits, means).prod() for hits in splits(firepowers, damage))
            for hits in splits(list(groups), damage):
                exponent = sum(w * log(e) for w, e in zip(hits, groups.values(), strict=True)) - sum(means)
                grouped += exp(exponent) / prod(map(factorial, hits))
        assert (grouped, 1 - siege_estimates.poisson(units(army), Unit(*defender[:3]))) == approx(
            (apart, apart)
        )


def test_fc_119_poisson_fits_one_hit_attackers_worst():
    def distance(l):
        law = freeciv.siege([Unit(1, l)], Unit(l, 80)).law("defender_hp")
        return abs(law - stats.poisson.pmf(80 - law.index, 1)).sum() / 2

    assert [distance(l) for l in (1, 2, 5, 10)] == approx([0.177, 0.107, 0.049, 0.026], abs=5e-4)


def test_fc_120_recursion_for_one_shot_attackers():
    def sums(ps, size):
        printed, corrected = [1, sum(ps)], [1, sum(ps)]
        for w in range(1, size - 1):
            powers = [sum(p**j for p in ps) for j in range(w + 2)]
            printed.append((printed[w] * printed[1] + w * powers[w + 1]) / (w + 1))
            corrected.append(sum(corrected[w + 1 - j] * powers[j] for j in range(1, w + 2)) / (w + 1))
        return printed, corrected

    assert [form[3] for form in sums([F(1, 2)] * 2, 4)] == [F(5, 12), F(1, 2)]
    for army, defender in armies():
        ps = [odds(a, defender) for a in army]
        assert sums(ps, 5)[1] == [
            sum(prod(map(pow, ps, ws)) for ws in splits([1] * len(ps), w)) for w in range(5)
        ]
        frail = [a._replace(hp=1) for a in army]
        assert siege_estimates.one_shot(units(frail), Unit(*defender[:3])) == approx(
            exact_kill(frail, defender)
        )


def test_fc_121_pairwise_merging_is_rough():
    army = [Unit(3, 20), Unit(4, 10), Unit(5, 20), Unit(6, 10, 2), Unit(6, 20)]
    sieges = [(order, Unit(12, 30), CLASSIC_RANKS) for order in permutations(army)]
    errors = [abs(siege_estimates.pairwise(*siege) - freeciv.kill_chance(*siege)) for siege in sieges]
    assert 0.03 < max(errors) < 0.3
