"""Explorers for the three documents' own battles."""

from typing import Any

import combat.coinflip
import combat.freeciv
from combat import charts
from combat.explore.controls import slider
from combat.explore.explorer import Explorer
from combat.explore.trace import Traced, View, traced

coinflip, freeciv = traced(combat.coinflip), traced(combat.freeciv)


def unit_controls(side: str, strength: float, hp: int, firepower: int = 1) -> dict[str, Any]:
    """Sliders for a Freeciv unit; `unit` reads them back."""
    return {
        f"{side}_strength": slider("Attack" if side == "attacker" else "Defence", strength, 0, 30, 0.5),
        f"{side}_hp": slider("Hit points", hp, 1, 40),
        f"{side}_firepower": slider("Firepower", firepower, 1, 4),
    }


def unit(values: Any, side: str) -> Traced:
    """The unit that `unit_controls` describe."""
    fields = {field: getattr(values, f"{side}_{field}") for field in ("strength", "hp", "firepower")}
    return freeciv.Unit(**fields).named(side)


def artillery_and_partisan() -> dict[str, dict[str, Any]]:
    """Both sides' sliders, set to the Freeciv page's running example."""
    return {"Attacker": unit_controls("attacker", 10, 10, 2), "Defender": unit_controls("defender", 8, 20)}


def duel() -> Explorer:
    """A Freeciv duel between any two units, to the death or under a round limit.

    >>> round(duel().result.win, 3)
    0.689
    """

    def view(v: Any) -> View:
        result = freeciv.duel(unit(v, "attacker"), unit(v, "defender"), rounds=v.rounds or None)
        return View(charts.outcomes, result)

    rules = {"rounds": slider("Rounds", 0, 0, 40)}
    return Explorer("duel", view, {**artillery_and_partisan(), "Round limit (0 for none)": rules})


def coin_flip() -> Explorer:
    """The coin-flip battle.

    >>> round(coin_flip().result.win, 3)
    0.194
    """
    return Explorer(
        "coin flip",
        lambda v: View(charts.outcomes, coinflip.battle(v.attack, v.defence)),
        {
            "Attacker": {"attack": slider("Attack points", 5, 0, 100)},
            "Defender": {"defence": slider("Defence points", 8, 0, 100)},
        },
    )
