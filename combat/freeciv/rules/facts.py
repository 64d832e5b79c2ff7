"""The facts of a ruleset that bear on combat, in one form for every Freeciv version.

Things keep their rule names. The engine's own words (flags, effects, actions, ranges) are in lower case.
"""

import json
from typing import Any, NamedTuple, get_args

Names = tuple[str, ...]
BOMBARDMENTS = ("bombard", "bombard 2", "bombard 3")
FIGHTS = ("attack", "suicide attack", *BOMBARDMENTS)
SWEEPS = ("capture units", "wipe units")  # these empty a tile without a fight
ACTIONS = (*FIGHTS, *SWEEPS, "explode nuclear", "nuke city", "nuke units", "bombard lethal")  # by preference


class Requirement(NamedTuple):
    kind: str
    name: str
    range: str = "local"
    present: bool = True


class Effect(NamedTuple):
    kind: str
    value: int
    needs: tuple[Requirement, ...]
    section: str


class Enabler(NamedTuple):
    """One way in which an action becomes possible."""

    action: str
    actor: tuple[Requirement, ...]
    target: tuple[Requirement, ...]
    blocked_by: Names
    section: str


class Rank(NamedTuple):
    name: str
    power: int  # percent
    promotion: int  # percent
    move_bonus: int  # fragments


class Bonus(NamedTuple):
    kind: str
    enemy_flag: str
    value: int  # percent, for multipliers and dividers


class UnitClass(NamedTuple):
    name: str
    flags: Names
    non_native_defence: int  # percent
    hp_loss: int  # percent a turn
    least_moves: int


class UnitType(NamedTuple):
    name: str
    unit_class: str
    attack: int
    defence: int
    hp: int
    firepower: int
    cost: int
    moves: int = 1
    bombard_rate: int = 0
    flags: Names = ()
    targets: Names = ()
    bonuses: tuple[Bonus, ...] = ()
    ranks: tuple[Rank, ...] = ()  # empty where the ruleset's common ranks apply


class Terrain(NamedTuple):
    name: str
    defence_bonus: int
    native_to: Names
    flags: Names
    oceanic: bool


class Extra(NamedTuple):
    name: str
    defence_bonus: int
    native_to: Names
    flags: Names
    is_base: bool
    built_on: Names


class Building(NamedTuple):
    name: str
    is_wonder: bool
    flags: Names
    obsolete_by: tuple[Requirement, ...]


class Settings(NamedTuple):
    move_fragments: int
    tired_attack: bool
    killstack: bool
    killcitizen: bool
    unreachable_protects: bool
    only_killing_promotes: bool
    only_real_fight_promotes: bool
    odds_scale_promotion: bool
    damage_reduces_bombard_rate: bool
    healing_rounds_up: bool
    firepower_against_walls: int
    firepower_in_port: int
    firepower_against_bonus: int
    firepower_from_sea: int


class Facts(NamedTuple):
    settings: Settings
    ranks: tuple[Rank, ...]
    classes: tuple[UnitClass, ...]
    units: tuple[UnitType, ...]
    terrains: tuple[Terrain, ...]
    extras: tuple[Extra, ...]
    buildings: tuple[Building, ...]
    effects: tuple[Effect, ...]
    enablers: tuple[Enabler, ...]
    techs: Names
    governments: Names


def to_json(facts: Facts) -> str:
    """The facts as JSON, a record on each line so that a refresh shows as a short diff."""
    tables = []
    for name, table in facts._asdict().items():
        rows = [json.dumps(row, separators=(",", ":")) for row in table]
        gap = "\n" if table and isinstance(table[0], tuple) else ""
        tables.append(f'"{name}":[{gap}{f",{gap}".join(rows)}]')
    return "{" + ",\n".join(tables) + "}\n"


def from_json(text: str) -> Facts:
    """The inverse of `to_json`."""
    return _rebuild(Facts, json.loads(text).values())


def _rebuild(kind: Any, value: Any) -> Any:
    if hasattr(kind, "_fields"):
        return kind(*map(_rebuild, kind.__annotations__.values(), value))
    return tuple(_rebuild(get_args(kind)[0], item) for item in value) if isinstance(value, list) else value
