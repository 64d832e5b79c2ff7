"""Advice against trying everything."""

from itertools import permutations, product

import pytest

from combat.axis_allies import Army, battle, best_order_of_loss, best_purchase, cheapest_force

PRICES = {"infantry": 3, "artillery": 4, "tank": 6}
ENEMY = "3 infantry, 1 tank"


def purchases(budget):
    for counts in product(*(range(budget // price + 1) for price in PRICES.values())):
        cost = sum(count * price for count, price in zip(counts, PRICES.values(), strict=True))
        if 0 < cost <= budget:
            yield cost, dict(zip(PRICES, counts, strict=True))


@pytest.mark.parametrize("effort", [0, 5000])
@pytest.mark.parametrize("chance", [0.3, 0.6, 0.9])
def test_cheapest_force(chance, effort):
    advice = cheapest_force(ENEMY, chance, units=list(PRICES), effort=effort)
    assert advice.cost == min(cost for cost, army in purchases(27) if battle(army, ENEMY).capture >= chance)
    assert battle(advice.army, ENEMY).capture == pytest.approx(advice.chance) and advice.chance >= chance
    assert advice.proven == bool(effort) and ("not proven" in repr(advice)) != advice.proven


@pytest.mark.parametrize("effort", [0, 5000])
@pytest.mark.parametrize("budget", [5, 17, 26])
def test_best_purchase(budget, effort):
    attack = best_purchase(budget, ENEMY, units=list(PRICES), effort=effort)
    assert attack.chance == pytest.approx(max(battle(army, ENEMY).capture for _, army in purchases(budget)))
    hold = best_purchase(budget, ENEMY, units=list(PRICES), side="defender", goal="profit", effort=effort)
    assert hold.profit == pytest.approx(
        max(0, *(-battle(ENEMY, army).mean("ipc_swing") for _, army in purchases(budget)))
    )
    assert max(attack.cost, hold.cost) <= budget


@pytest.mark.parametrize("effort", [0, 5000])
def test_best_order_of_loss(effort):
    units, enemy = {"submarine": 2, "destroyer": 1, "fighter": 2, "carrier": 1}, "3 subs, 2 cruisers"
    best = max(battle(Army(units, order), enemy).win for order in permutations(units))
    assert best_order_of_loss(units, enemy, effort=effort).chance == pytest.approx(best)
    assert best > battle(units, enemy).win


def test_the_defender_loses_bombers_first_to_hold():
    advice = best_order_of_loss("TTT", "2 infantry, 1 bomber", side="defender")
    assert advice.army.order_of_loss == ("bomber", "infantry") and len(advice.table()) == 2


def test_units_already_there_count_and_are_free():
    assert cheapest_force("I", 0.5, having="TTT").cost == 0
    assert best_purchase(3, "II", having="T").army.units == {"tank": 1, "infantry": 1}


def test_a_hopeless_search_says_so():
    with pytest.raises(ValueError, match="no force of fighter"):
        cheapest_force("1 submarine", units=["fighter"])
