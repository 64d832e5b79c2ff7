"""Axis & Allies battles, on land and at sea, in six editions."""

from combat.axis_allies.advice import Advice, best_order_of_loss, best_purchase, cheapest_force
from combat.axis_allies.army import Army, Retreat, Wave
from combat.axis_allies.battles import battle, retreat_map, simulate
from combat.axis_allies.bombing import RaidOutcome, raid
from combat.axis_allies.campaign import waves
from combat.axis_allies.editions import EDITIONS, Edition, UnitType, edition
from combat.axis_allies.result import BattleOutcome

__all__ = [
    "EDITIONS",
    "Advice",
    "Army",
    "BattleOutcome",
    "Edition",
    "RaidOutcome",
    "Retreat",
    "UnitType",
    "Wave",
    "battle",
    "best_order_of_loss",
    "best_purchase",
    "cheapest_force",
    "edition",
    "raid",
    "retreat_map",
    "simulate",
    "waves",
]
