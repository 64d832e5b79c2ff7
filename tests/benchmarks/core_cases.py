"""Duels, coin flips, the designer's lab, charts and exports."""

import subprocess
import sys
from fractions import Fraction
from functools import partial

import icepool
import numpy as np
import pandas as pd
from scipy import special, stats

from combat import charts, coinflip, design, freeciv
from combat.charts import export
from combat.freeciv import Unit, estimates, formulas

CLASSIC = freeciv.ruleset("classic")
GRID = Unit(np.linspace(0.5, 20, 1000)[:, None], np.arange(1000) % 40 + 1), Unit(7, 23)


def pair(hp):
    return Unit(7.5, hp, 2), Unit(13, hp + 3)


def icepool_duel(hp=40):
    """The quickest of four forms tried: a fixed number of steps driven by one coin."""

    def step(state, hit):
        ours, theirs = state
        return (ours - 1 + hit, theirs - hit) if ours and theirs else state

    return icepool.map(
        step, icepool.Die([(hp, hp)]), icepool.Die({1: 5, 0: 4}), star=False, repeat=2 * hp - 1
    )


def python(code):
    return partial(subprocess.run, [sys.executable, "-c", code], check=True)


def sheet(count):
    rows = (f"unit {i},{i % 9},{i % 7},{10 + i % 30},{1 + i % 2},{10 + i}" for i in range(count))
    return "\n".join(["name,attack,defence,hp,firepower,cost", *rows])


CASES = {}
for n in (17, 170, 9_000, 90_000):
    CASES[f"freeciv.duel, {n:,} hp"] = partial(freeciv.duel, *pair(n))
for n in (17, 90_000):
    CASES |= {
        f"freeciv.win_chance, {n:,} hp": partial(freeciv.win_chance, *pair(n)),
        f"freeciv.bombard, {n:,} hp": partial(freeciv.bombard, *pair(n), n),
        f"freeciv.stat_needed, {n:,} hp": partial(freeciv.stat_needed, "hp", *pair(n), 0.83),
        f"freeciv.equivalent_hp, {n:,} hp": partial(freeciv.equivalent_hp, *pair(n)),
        f"coinflip.battle, {n:,} points": partial(coinflip.battle, n, n + 7),
        f"coinflip.win_chance, exact, {n:,} points": partial(coinflip.win_chance, n, n + 7, exact=True),
        f"estimates.errors, {n:,} rounds": partial(estimates.errors, n, 0.31),
        f"Outcome.table, {n:,} hp": freeciv.duel(*pair(n)).table,
        f"charts.outcomes, {n:,} hp": partial(charts.outcomes, freeciv.duel(*pair(n))),
        f"design.luck, {n:,} hp": partial(design.luck, freeciv.duel(*pair(n)), "attacker_hp", 1),
        f"export as csv, {n:,} hp": partial(export.table_text, freeciv.duel(*pair(n)), "csv"),
    }
    for kind in ("svg", "pdf", "png"):
        figure = charts.outcomes(freeciv.duel(*pair(n)))
        CASES[f"export as {kind}, {n:,} hp"] = partial(export.figure_bytes, figure, kind)
for n in (27, 270):
    grid = partial(design.chance_grid, *pair(17), strength=np.linspace(1, 20, n), hp=range(1, n + 1))
    CASES |= {
        f"formulas.by_length, {n} hits": partial(formulas.by_length, n, n, Fraction(5, 11)),
        f"formulas.lost_if_alive, {n} hits": partial(formulas.lost_if_alive, n, n, 5 / 11, n * 3 // 2),
        f"design.chance_grid, {n} by {n}": grid,
        f"design.rule_curves, defence {n}": partial(design.rule_curves, n),
        f"design.setting_for, defence {n}": partial(design.setting_for, "coin flip", n * 3 // 4, n, 0.2),
        f"design.equal_cost, {n} IPCs": partial(design.equal_cost, n),
        f"design.streak, {n} fights": partial(design.streak, 0.7, "WWL" * (n // 3)),
        f"design.read_units, {n} units": partial(design.read_units, sheet(n)),
        f"design.outclassed, {n} units": partial(
            design.outclassed, CLASSIC.with_units(design.read_units(sheet(n)))
        ),
        f"charts.heatmap, {n} by {n}": partial(charts.heatmap, grid()),
        f"charts.contours, {n} by {n}": partial(charts.contours, grid()),
        f"charts.regions, {n} by {n}": partial(charts.regions, grid() > 0.5),
        f"charts.lines, {n} points": partial(charts.lines, grid().iloc[:, :4]),
        f"charts.bars, {n} bars": partial(charts.bars, pd.Series(np.linspace(0, 1, n))),
        f"export as md, {n} rows": partial(export.table_text, grid().iloc[:, :6], "md"),
        f"export as tex, {n} rows": partial(export.table_text, grid().iloc[:, :6], "tex"),
    }
CASES |= {
    "design.stat_worth": partial(design.stat_worth, *pair(17)),
    "design.changes, classic to civ2civ3": partial(design.changes, CLASSIC, "civ2civ3"),
    "design.changes, promotion in all classic": partial(
        design.changes, CLASSIC, CLASSIC.edit(promotion=(1, 1, 1))
    ),
}

P = GRID[0].strength / (GRID[0].strength + 7)
RACES = {
    "duel law at 40 v 40 hp, against icepool": (
        lambda: freeciv.duel(Unit(5, 40), Unit(4, 40)),
        icepool_duel,
        100,
    ),
    "one win chance, against scipy.stats.binom": (
        partial(freeciv.win_chance, Unit(5, 40), Unit(4, 40)),
        partial(stats.binom.sf, 39, 79, 5 / 9),
        2,
    ),
    "1,000 by 1,000 win chances, against bare betainc": (
        partial(freeciv.win_chance, *GRID),
        partial(special.betainc, 23, GRID[0].hp, P),
        1 / 1.5,
    ),
    "importing combat.freeciv, against scipy.special": (
        python("from combat import freeciv"),
        python("import scipy.special"),
        1 / 1.3,
    ),
}
