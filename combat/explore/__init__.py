"""Explorers: one function for each, returning an `Explorer` to show in a notebook."""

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
from combat.explore.lab import balance, change, equal_cost, luck, own_units, stats, streak, swing
from combat.explore.sieges import siege, standoff

__all__ = [
    "Explorer",
    "approximations",
    "balance",
    "bombardment",
    "change",
    "coin_flip",
    "duel",
    "equal_cost",
    "equivalent_killer",
    "luck",
    "own_units",
    "siege",
    "simulation",
    "standoff",
    "stats",
    "streak",
    "swing",
    "win_chance",
]
