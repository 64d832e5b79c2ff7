"""Axis & Allies battles, on land and at sea, in six editions."""

from combat.axis_allies.army import Army, Retreat, Wave
from combat.axis_allies.battles import battle, simulate
from combat.axis_allies.campaign import waves
from combat.axis_allies.editions import EDITIONS, Edition, UnitType, edition
from combat.axis_allies.result import BattleOutcome

__all__ = [
    "EDITIONS",
    "Army",
    "BattleOutcome",
    "Edition",
    "Retreat",
    "UnitType",
    "Wave",
    "battle",
    "edition",
    "simulate",
    "waves",
]
