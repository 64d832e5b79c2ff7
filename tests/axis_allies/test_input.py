"""Armies as players type them, the order of loss, and bad input."""

import math

import numpy as np
import pandas as pd
import pytest

from combat import axis_allies
from combat.axis_allies import Army, Retreat, Wave, battle, best_purchase, raid, simulate, waves

RULES = axis_allies.edition("1940")


@pytest.mark.parametrize(
    "units",
    [
        *(
            "IIITT",
            "iiitt",
            " T I I T I ",
            "III, TT",
            "3I2T",
            "3i 2t",
            "3 inf + 2 tanks",
            "3x Infantry; 2 armor",
        ),
        *("infantry: 3, tank: 2", "2 tanks and 3 infantry", "3 infantry\r\n\r\n2 tanks\r\n", "3 INF 2 ARM"),
        *(
            "infantry x3, tank x 2",
            "infantry=3 tanks=2",
            "\ufeff3\u00a0infantry, 2 × Tanks.",
            "inf (3), tank (2)",
        ),
        *("infantry,3\ntank,2", '"infantry";3\n"tank";2', "infantry\t3\ntank\t2", "- 3 infantry\n- 2 tanks"),
        *("three infantry, a tank, one tank", "2 inf, tank, inf, tank, 0 cruisers", "3xinf 2xarm"),
        *("IIITT.", "inf*3, tank*2", "3 infantry with 2 tanks", "IIITT + nothing"),
        "infantry,3.0\n,\ntank,2.0",
        {"Infantry": 2, "inf": np.int8(1), "TANKS": 2.0},
        pd.Series({"infantry": 3, "tank": 2}),
    ],
    ids=str,
)
def test_spellings(units):
    assert Army(units).muster(RULES) == {"infantry": 3, "tank": 2}


def test_longer_names():
    army = Army("1,000 Seaborne_Infantry").muster(RULES) | Army(
        "2 AA-guns, damaged battleships, mech"
    ).muster(RULES)
    assert army == {"seaborne infantry": 1000, "aa gun": 2, "damaged battleship": 1, "mechanized infantry": 1}


@pytest.mark.parametrize(
    ("units", "order", "expected"),
    [
        ("bomber, tank, fighter, inf, art", None, "inf, art, tank, fighter, bomber"),
        ("bomber, tank, fighter, inf", ["fighter"], "fighter, inf, tank, bomber"),
        ("tank, inf", ["cruiser", "mech", "Tanks", "artillery", "inf", "tank"], "tank, inf"),
        ("seaborne tank, inf", ["tank", "inf"], "seaborne tank, inf"),
        ("transport, cruiser, destroyer", ["transport", "cruiser"], "cruiser, destroyer"),
        ("damaged battleship, cruiser", ["battleship", "cruiser"], "damaged battleship, cruiser"),
        ("damaged battleship, cruiser", "damaged bb, cruiser, bb", "damaged battleship, cruiser"),
    ],
)
def test_order_of_loss(units, order, expected):
    enemy = "3 destroyers" if "cruiser" in units else "4 infantry"
    found, spelled_out = battle(Army(units, order), enemy), battle(Army(units, expected), enemy)
    assert found.table().equals(spelled_out.table())
    assert found.win != battle(Army(units, expected.split(", ")[::-1]), enemy).win
    assert found.columns["attacker_units"].max() == len(units.split(","))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: battle("3 infantri", "I"), "unknown unit 'infantri'; did you mean 'infantry'"),
        (lambda: battle("IIX", "I"), "unknown unit"),
        (lambda: battle("-3 infantry", "I"), "count of infantry"),
        (lambda: battle("3 infantry - 1 tank", "I"), "count of tank"),
        (lambda: battle("2.5 tanks", "I"), "whole number"),
        (lambda: battle("2,5 tanks", "I"), "cannot read"),
        (lambda: battle("1.000 tanks", "I"), "whole number"),
        (lambda: battle("3 infantry 2", "I"), "cannot read"),
        (lambda: battle("3", "I"), "cannot read"),
        (lambda: battle("infantry,\ntank,2", "I"), "lacks a count"),
        (lambda: battle("tank: 2, infantry:", "I"), "lacks a count"),
        (lambda: battle({"tank": math.nan}, "I"), "count of tank"),
        (lambda: battle("9" * 400 + " tanks", "I"), "count of tanks"),
        (lambda: battle("I", "1001 infantry"), "defender must hold at most 1,000"),
        (lambda: battle("", "I"), "at least one unit"),
        (lambda: battle("artillery", "I", edition="classic"), "classic edition has no artillery"),
        (lambda: battle("damaged battleship", "sub", edition="classic"), "cannot be damaged"),
        (lambda: battle("tank", "cruiser"), "tank cannot fight in a sea battle"),
        (lambda: battle("aa gun, tank", "I"), "AA guns"),
        (lambda: battle("I", "seaborne tank"), "only the attacker"),
        (lambda: battle("seaborne fighter", "I"), "only land units"),
        (lambda: battle("seaborne tank", "I", bombard="carrier"), "bombard takes"),
        (lambda: battle("sub", "sub", must_take=1), "at sea"),
        (lambda: battle(Army("I", ["infantree"]), "I"), "unknown unit"),
        (lambda: battle("I", "I", edition="1943"), "unknown edition"),
        (lambda: battle("I", "I", tolerance=-1), "tolerance"),
        (lambda: battle("300 subs, 300 fighters, 300 cruisers", "300 subs, 300 fighters"), "limit"),
        (lambda: simulate("I", "I", trials=0), "trials"),
        (lambda: Retreat(after_round=0), "after_round"),
        (lambda: Retreat(below_win_chance=50), "below_win_chance"),
        (lambda: Retreat(territory_value=3), "below_profit"),
        (lambda: waves([], "I"), "number of waves"),
        (lambda: waves(["I", Wave("I", reinforcements="sub")], "I"), "sea battle"),
        (lambda: raid("bomber", edition="1941"), "no strategic bombing"),
        (lambda: raid("bomber, tank"), "not tank"),
        (lambda: best_purchase(2, "I"), "budget must be at least 3"),
        (lambda: RULES.with_unit("tank", attack=7), "attack"),
        (lambda: RULES.with_unit("tonk", cost=5), "a new unit needs"),
    ],
)
def test_wrong_values(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda: battle(3, "I"), "attacker"),
        (lambda: battle("I", None), "defender"),
        (lambda: battle("I", {"tank": "2"}), "count of tank"),
        (lambda: battle("I", "I", retreat=2), "retreat"),
        (lambda: battle("I", "I", low_luck="yes"), "low_luck"),
        (lambda: Army("I", submerge=1), "submerge"),
        (lambda: Army("I", {"infantry"}), "order_of_loss"),
        (lambda: best_purchase(9, "I", units=[[1, 2], [3]]), "units"),
        (lambda: waves("IIT", "I"), "attackers"),
    ],
)
def test_wrong_types(call, name):
    with pytest.raises(TypeError, match=name):
        call()
