"""Explorers: one function for each, returning an `Explorer` to show in a notebook."""

from combat.explore.axis_allies_calculator import axis_allies_advice, axis_allies_calculator, retreat_map
from combat.explore.documents import (
    approximations,
    bombardment,
    coin_flip,
    duel,
    equivalent_killer,
    simulation,
    win_chance,
)
from combat.explore.explorer import Explorer
from combat.explore.freeciv_calculator import assault, matchup
from combat.explore.lab import balance, change, equal_cost, luck, own_units, stats, streak, swing
from combat.explore.sieges import siege, standoff

__all__ = [
    "Explorer",
    "approximations",
    "assault",
    "axis_allies_advice",
    "axis_allies_calculator",
    "balance",
    "bombardment",
    "change",
    "coin_flip",
    "duel",
    "equal_cost",
    "equivalent_killer",
    "luck",
    "matchup",
    "own_units",
    "retreat_map",
    "siege",
    "simulation",
    "standoff",
    "stats",
    "streak",
    "swing",
    "win_chance",
]
