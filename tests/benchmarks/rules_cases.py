"""Freeciv rulesets: reading, matchups, assaults and the balance table."""

import subprocess
import sys
from pathlib import Path

from combat import freeciv
from tests.benchmarks.timing import redraw

INSTALLED = Path("/usr/share/games/freeciv/civ2civ3")
classic, civ2civ3 = freeciv.ruleset("classic"), freeciv.ruleset("civ2civ3")
walled = classic.tile("Grassland", city_size=8, buildings=["City Walls"])
hill_town = civ2civ3.tile("Hills", ["River"], city_size=10)
limited = classic.edit(rounds=15)
ten_times = classic.with_units(
    classic.unit_table().sample(170, replace=True, random_state=0).set_axis([f"unit {i}" for i in range(170)])
)


def matchup():
    return classic.matchup("Cannon", classic.unit("Musketeers", veteran=1), walled).outcome()


def in_a_new_process(code):
    """With numpy and scipy loaded on both sides, the difference is the job itself."""
    return lambda: subprocess.run([sys.executable, "-c", f"from combat import freeciv; {code}"], check=True)


CASES = {
    "rules.matchup, one defender": matchup,
    "rules.matchup, stack of 40": lambda: classic.matchup("Armor", ["Riflemen", "Partisan"] * 20, walled),
    "rules.matchup.explain": lambda: classic.matchup("Cannon", "Musketeers", walled).explain(),
    "rules.healing": lambda: classic.healing("Musketeers", walled),
    "rules.assault, 5 v 2": lambda: classic.assault(["Cannon"] * 5, ["Musketeers"] * 2, walled),
    "rules.assault, 9 v 3": lambda: classic.assault(["Cannon"] * 9, ["Musketeers"] * 3, walled),
    "rules.assault, 90 v 3": lambda: classic.assault(["Cannon"] * 90, ["Musketeers"] * 3, walled),
    "rules.assault, 12 mixed v 3, shrinking city": lambda: civ2civ3.assault(
        ["Bomber"] * 2 + ["Cannon"] * 5 + ["Cavalry"] * 5, ["Riflemen"] * 3, hill_town
    ),
    "rules.assault, 12 v 3, round limit": lambda: limited.assault(["Legion"] * 12, ["Musketeers"] * 3),
    "rules.assault, 20 v 6, simulated": lambda: classic.assault(["Cannon"] * 20, ["Musketeers"] * 6, walled),
    "rules.units_needed, 3 defenders": lambda: classic.units_needed("Cannon", ["Musketeers"] * 3, walled),
    "rules.standoff": lambda: limited.standoff("Legion", "Phalanx", y_tile="Hills"),
    "rules.balance_table, civ2civ3": civ2civ3.balance_table,
    "rules.balance_table, 170 units": ten_times.balance_table,
    "rules.edit": lambda: classic.edit({"Archers": {"attack": 4}}, rounds=15),
}
RACES = {
    "a matchup v a chart redraw": (matchup, redraw, 10),
    "a whole balance table v a chart redraw": (civ2civ3.balance_table, redraw, 1 / 10),
}
if INSTALLED.is_dir():
    CASES["freeciv.ruleset, a folder"] = lambda: freeciv.ruleset(INSTALLED)
    RACES["reading a ruleset folder v importing pandas"] = (
        in_a_new_process(f"freeciv.ruleset({str(INSTALLED)!r})"),
        in_a_new_process("import pandas"),
        1,
    )
