"""Explorers for the three documents' own battles."""

import time
from typing import Any

import numpy
import pandas

import combat.axis_allies
import combat.coinflip
import combat.freeciv
from combat import charts
from combat.explore.controls import choice, slider, text
from combat.explore.explorer import Explorer
from combat.explore.trace import Traced, View, traced
from combat.outcome import percent

axis_allies, coinflip, freeciv = map(traced, (combat.axis_allies, combat.coinflip, combat.freeciv))
np, pd = traced(numpy), traced(pandas)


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


def bombardment() -> Explorer:
    """A Freeciv bombardment, which is not answered and never kills.

    >>> round(bombardment().result.mean("defender_hp"), 2)
    3.99
    """

    def view(v: Any) -> View:
        attacker = freeciv.Unit(v.attacker_strength, 10, v.attacker_firepower).named("attacker")
        result = freeciv.bombard(attacker, freeciv.Unit(v.defender_strength, v.defender_hp), rate=v.rate)
        title = f"The defender is left with {result.value.mean('defender_hp'):.1f} hp on average"
        return View(charts.outcomes, result, {"title": title})

    controls = artillery_and_partisan()
    del controls["Attacker"]["attacker_hp"], controls["Defender"]["defender_firepower"]
    controls["Attacker"]["rate"] = slider("Shots", 15, 1, 40)
    return Explorer("bombardment", view, controls)


def win_chance() -> Explorer:
    """The win chance at every attack strength, for one round and for the whole fight.

    >>> win_chance().result.loc[2].round(3).tolist()
    [0.186, 0.4]
    """

    def view(v: Any) -> View:
        strength = pd.Index(np.linspace(0.1, 12, 120).round(1), name="Attack strength").named("strength")
        attacker, defender = freeciv.Unit(strength, v.attacker_hp).named("attacker"), unit(v, "defender")
        one_round = freeciv.win_chance(freeciv.Unit(strength, 1), freeciv.Unit(v.defender_strength, 1))
        curves = {"the fight": freeciv.win_chance(attacker, defender), "one round": one_round}
        chance = combat.freeciv.win_chance(combat.freeciv.Unit(v.attack, v.attacker_hp), defender.value)
        words = {
            "title": f"Attack {v.attack:g} wins {percent(chance, sure=False)} of fights",
            "subtitle": f"Attacker ({v.attacker_hp} hp) against defender ({defender.value}); exact",
        }
        return View(
            charts.lines,
            pd.DataFrame(curves, strength),
            {**words, "ylim": (0, 1), "mark": (v.attack, chance)},
        )

    attacker = {"attack": slider("Attack", 2, 0.5, 12, 0.5), "attacker_hp": slider("Hit points", 10, 1, 40)}
    return Explorer("win chance", view, {"Attacker": attacker, "Defender": unit_controls("defender", 3, 10)})


def approximations() -> Explorer:
    """How far the normal and Poisson estimates of the win chance are from the exact value.

    >>> approximations().result.abs().max().round(3).tolist()
    [0.03, 0.032, 0.015]
    """

    def view(v: Any) -> View:
        errors = freeciv.estimates.errors(m=v.m, p=v.p)
        worst = 100 * errors.value.abs().max()
        words = {
            "title": f"At worst, normal is {worst.normal:.2f} points off and Poisson {worst.Poisson:.2f}",
            "subtitle": f"{v.m} rounds, each won with chance {v.p:g}",
        }
        return View(charts.lines, errors, {**words, "ylabel": "Estimate minus exact"})

    controls = {"p": slider("Chance a round, p", 0.2, 0.01, 0.99, 0.01), "m": slider("Rounds, m", 19, 1, 100)}
    return Explorer("approximations", view, {"The fight": controls})


def equivalent_killer() -> Explorer:
    """How many hit points of strength 1 are as likely to kill the defender as this attacker is.

    >>> "177 hp" in equivalent_killer().heading.value
    True
    """

    def view(v: Any) -> View:
        attacker, defender = unit(v, "attacker"), unit(v, "defender")
        needed = freeciv.equivalent_hp(attacker, defender).value
        reach = int(charts.theme.stepped(max(1.5 * needed, 20)))
        hp = pd.RangeIndex(1, reach + 1, reach // 400 + 1, name="Hit points at strength 1").named("hp")
        target = freeciv.win_chance(attacker, defender)
        curves = {"strength 1": freeciv.win_chance(freeciv.Unit(1, hp), defender), "your attacker": target}
        words = {
            "title": f"This attacker kills as often as {needed:,} hp of strength 1",
            "subtitle": f"Attacker ({attacker.value}) against defender ({defender.value}); exact",
        }
        options = {**words, "ylabel": "Chance of a kill", "ylim": (0, 1), "mark": (needed, target.value)}
        return View(charts.lines, pd.DataFrame(curves, hp), options)

    return Explorer("equivalent killer", view, artillery_and_partisan())


def simulation() -> Explorer:
    """The Axis & Allies article's simulator, with the exact answer beside its estimate.

    >>> simulation().result.trials
    1000
    """

    def view(v: Any) -> View:
        start = time.perf_counter()
        result = axis_allies.simulate(v.attacker, v.defender, trials=v.trials, seed=v.seed)
        took = 1000 * (time.perf_counter() - start)
        exact = combat.axis_allies.battle(v.attacker, v.defender).percent("win")
        return View(
            charts.outcomes, result, details=f"Simulated in {took:.0f} ms. The exact win chance is {exact}."
        )

    trials = choice("Trials", [(f"{10**power:,}", 10**power) for power in range(1, 7)], 1000)
    controls = {
        "Attacker": {"attacker": text("Units", "IIITT")},
        "Defender": {"defender": text("Units", "IIII")},
        "Dice": {"seed": slider("Seed", 1, 1, 100), "trials": trials},
    }
    return Explorer("simulation", view, controls, slow=True)
