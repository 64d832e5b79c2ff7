"""Freeciv battles: from two bare units to a real ruleset's cities."""

from combat.freeciv.fight import Attack, Unit, bombard, duel, win_chance

__all__ = ["Attack", "Unit", "bombard", "duel", "win_chance"]
