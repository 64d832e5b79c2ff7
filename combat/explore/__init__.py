"""Explorers: one function for each, returning an `Explorer` to show in a notebook."""

from combat.explore.documents import (
    approximations,
    bombardment,
    coin_flip,
    duel,
    equivalent_killer,
    win_chance,
)
from combat.explore.explorer import Explorer

__all__ = [
    "Explorer",
    "approximations",
    "bombardment",
    "coin_flip",
    "duel",
    "equivalent_killer",
    "win_chance",
]
