"""Give each argument of each public function every kind of bad value.

The call must give an answer with no NaN in it, or stop with an error that the package itself worded.
"""

import itertools
import linecache
import math
import traceback
from functools import partial

import numpy as np
import pandas as pd
import pytest

from combat import Outcome, charts, coinflip, design, freeciv
from combat import axis_allies as aa
from combat.freeciv import Unit, estimates, formulas, siege_estimates

A, D, RULES = Unit(3, 4), Unit(2, 5), freeciv.ruleset("classic")
X, DUEL, TABLE = (
    freeciv.Combatant(3, 2, 4, rounds=3),
    freeciv.duel(A, D),
    pd.DataFrame([[0.2, 0.4], [0.5, 0.9]]),
)
PAIR, RACE = {"attacker": A, "defender": D}, {"k": 3, "l": 3, "p": 0.4}
SIEGE = {"attackers": [A, A], "defender": D, "veterancy": freeciv.CLASSIC_RANKS, "rank": 1}
ARMIES, GAME = {"attacker": "IT", "defender": "II"}, {"defenders": ["Phalanx"], "tile": "Hills"}
BAD = [math.nan, math.inf, -math.inf, -1, 0, 2.5, 1e-320, 10**30, 1e308, "", "nonsense", [], {}, None, True]
BAD += [pd.NA, 1j, [math.nan], [[1, 2], [3]], range(10**12), np.array([]), b"I"]


def call(function, **arguments):
    return pytest.param(function, arguments, id=getattr(function, "func", function).__qualname__)


CALLS = [
    call(coinflip.win_chance, attack=3, defence=2, exact=False),
    call(coinflip.battle, attack=3, defence=2),
    call(Unit, strength=3, hp=2, firepower=1),
    call(freeciv.win_chance, **PAIR, rounds=6),
    call(freeciv.duel, **PAIR, rounds=6),
    call(freeciv.bombard, **PAIR, rate=6),
    call(freeciv.Attack, unit=A, rounds=2, bombard_rate=None),
    call(freeciv.equivalent_hp, **PAIR, strength=1, firepower=1),
    call(freeciv.stat_needed, stat="hp", **PAIR, chance=0.5, rounds=30),
    call(partial(freeciv.stat_needed, "strength"), **PAIR, chance=0.5, rounds=30),
    call(DUEL.mean, column="attacker_hp", given="win"),
    call(DUEL.at_most, column="attacker_hp", value=2),
    call(formulas.by_length, **RACE),
    call(formulas.alive_within, **RACE, losses=1, rounds=4),
    call(formulas.lost_if_alive, **RACE, rounds=4),
    call(formulas.bombardment_damage, hp=4, firepower=1, shots=3, p=0.4),
    call(estimates.combined, k=2, m=5, p=0.4),
    call(estimates.errors, m=5, p=0.4),
    call(estimates.losses_for_score, x=1, **PAIR),
    call(estimates.by_ratings, **PAIR),
    call(freeciv.Veterancy, power=(1, 2), promotion=(0.5,)),
    call(freeciv.CLASSIC_RANKS.rank_chances, fights=3),
    call(freeciv.siege, **SIEGE),
    call(freeciv.kill_chance, **SIEGE),
    call(freeciv.best_order, **SIEGE),
    call(freeciv.units_needed, **PAIR, chance=0.9, veterancy=freeciv.CLASSIC_RANKS, rank=1),
    call(siege_estimates.poisson, attackers=[A], defender=D),
    call(siege_estimates.pairwise, attackers=[A, A], defender=D, veterancy=None),
    call(freeciv.Combatant, **vars(X)),
    call(freeciv.standoff, x=X, y=X, discount=0.5, horizon=3, initiative=1),
    call(freeciv.standoff(X, X).value, x_hp=2, y_fortified=True),
    call(freeciv.ruleset, source="classic"),
    call(freeciv.Player, government="Despotism", techs=[], wonders=[], distant_wonders=[]),
    call(RULES.unit, name="Archers", veteran=1, hp=3, move_fragments=2, fortified=False),
    call(RULES.tile, terrain="Hills", extras=["River"], city_size=4, buildings=["City Walls"]),
    call(RULES.matchup, attacker="Archers", **GAME, from_tile="Plains", attacker_player=None, killstack=True),
    call(RULES.assault, attackers=["Archers"], **GAME, trials=10, seed=1),
    call(RULES.units_needed, attacker="Archers", **GAME, chance=0.9),
    call(RULES.healing, unit="Archers", tile="Hills", player=None, moved=False),
    call(RULES.balance_table, tile="Hills", units=["Archers"], measure="win"),
    call(RULES.edit, units={"Archers": {"hp": 3}}, rounds=4, promotion=(1, 1, 1)),
    call(RULES.with_units, table=RULES.unit_table()),
    call(aa.Army, units="IT", order_of_loss=["tank"], submerge=False),
    call(aa.Retreat, after_round=1, at_hit_points=1, below_profit=0, below_win_chance=0.5, territory_value=1),
    call(aa.Wave, army="T", reinforcements="I", must_take=1),
    call(aa.edition("1942").with_unit, name="tank", cost=5, attack=3, hits=1),
    call(
        aa.battle,
        **ARMIES,
        edition="1942",
        bombard=None,
        must_take=1,
        low_luck=False,
        retreat=None,
        tolerance=0,
    ),
    call(aa.simulate, **ARMIES, trials=10, seed=1),
    call(aa.waves, attackers=["T", "T"], defender="I"),
    call(aa.retreat_map, **ARMIES),
    call(aa.raid, attacker="1 bomber", defender="", territory_value=3, most_damage=4),
    call(aa.cheapest_force, enemy="I", chance=0.5, units=["tank"], having="I", side="attacker", effort=5),
    call(aa.best_purchase, budget=6, enemy="I", units=["tank"], goal="chance"),
    call(aa.best_order_of_loss, **ARMIES, side="attacker"),
    call(design.stat_worth, **PAIR, rounds=6),
    call(design.chance_grid, **PAIR, strength=[1, 2], hp=[1, 2]),
    call(design.rule_curves, defence=8, own=None, best_of=3, softening=0.5, hp=3),
    call(design.setting_for, rule="ratio", attack=5, defence=8, chance=0.2, choices=None),
    call(design.outclassed, rules=RULES, units=["Archers"]),
    call(design.equal_cost, budget=6, units=["tank"], edition="1942"),
    call(design.changes, before=RULES, after=RULES, units=["Archers"], attackers=1),
    call(design.read_units, source="name,attack,defence,hp,firepower,cost\na,1,1,1,1,1"),
    call(design.luck, result=DUEL, column="attacker_hp", observed=2),
    call(design.streak, chances=0.5, results="WL"),
    call(charts.axes, size="blog"),
    call(charts.outcomes, result=DUEL, ax=None),
    call(charts.lines, table=TABLE, ylim=(0, 1), mark=(0, 0)),
    call(charts.bars, table=TABLE, mark=0),
    call(charts.heatmap, table=TABLE, levels=[0.5]),
    call(charts.contours, table=TABLE, levels=[0.5]),
    call(charts.regions, table=TABLE, colours=None),
]


def numbers(answer):
    if isinstance(answer, Outcome):
        return answer.probability
    if isinstance(answer, pd.DataFrame | pd.Series):
        columns = [column for _, column in pd.DataFrame(answer).items() if column.dtype.kind == "f"]
        return np.array([0 if cell is pd.NA else cell for column in columns for cell in column])
    return np.asarray(answer, float) if isinstance(answer, float | np.ndarray) else np.zeros(0)


@pytest.mark.parametrize(("function", "good"), CALLS)
def test_an_answer_or_a_clear_error(function, good):
    function(**good)
    faults = []
    for name, bad in itertools.product(good, BAD):
        try:
            answer = function(**good | {name: bad})
        except Exception as error:
            last = traceback.extract_tb(error.__traceback__)[-1]
            ours = "combat" in last.filename and "site-packages" not in last.filename
            worded = ours and linecache.getline(last.filename, last.lineno).strip().startswith("raise")
            if not (worded and isinstance(error, ValueError | TypeError)):
                faults.append(f"{name}={bad!r}: {error!r}")
        else:
            meaningless = isinstance(bad, complex) or (isinstance(bad, float) and not math.isfinite(bad))
            if meaningless or not np.isfinite(numbers(answer)).all():
                faults.append(f"{name}={bad!r} was accepted")
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(("function", "good"), CALLS)
def test_numpy_scalars_act_as_plain_ones(function, good):
    kinds = {bool: np.bool_, int: np.uint8, float: np.float64, str: np.str_}
    scalars = {name: kinds.get(type(value), lambda same: same)(value) for name, value in good.items()}
    assert np.array_equal(numbers(function(**scalars)), numbers(function(**good)))
