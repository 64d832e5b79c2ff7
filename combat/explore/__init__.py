"""Explorers: one function for each, returning an `Explorer` to show in a notebook."""

from combat.explore.documents import coin_flip, duel
from combat.explore.explorer import Explorer

__all__ = ["Explorer", "coin_flip", "duel"]
