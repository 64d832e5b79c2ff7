"""Decide a ruleset's requirements, and add up the effects whose requirements hold."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from combat.freeciv.rules.facts import Building, Effect, Enabler, Facts, Requirement
from combat.freeciv.rules.secfile import RulesetError
from combat.freeciv.rules.situation import GameUnit, Player, Tile

OWN_RANGES = ("player", "team", "alliance")  # a player is taken to have no allies
RELATIONS = {"war": True, "foreign": True, "is foreign": True} | dict.fromkeys(
    ("peace", "armistice", "cease-fire", "alliance", "team", "never met"), False
)


class Lookup:
    """A ruleset's facts, indexed."""

    def __init__(self, facts: Facts) -> None:
        self.settings = facts.settings
        self.buildings = {building.name: building for building in facts.buildings}
        self.enablers = [enabler for enabler in facts.enablers if enabler.action != "fortify"]
        self.fortifiers = [enabler for enabler in facts.enablers if enabler.action == "fortify"]
        self.effects: dict[str, list[Effect]] = {}
        for effect in facts.effects:
            self.effects.setdefault(effect.kind, []).append(effect)
        needs = [effect.needs for effect in facts.effects if effect.kind != "unit_no_lose_pop"]
        needs += [way.actor + way.target for way in facts.enablers] + [b.obsolete_by for b in facts.buildings]
        sizes = [
            float(n.name) for group in needs for n in group if n.kind == "minsize" and n.name.isdecimal()
        ]
        self.least_size_that_matters = min(sizes, default=math.inf)  # smaller cities all fight alike


class Side(NamedTuple):
    """A player, and the tile that the player's units are on."""

    player: Player
    tile: Tile

    def buildings(self, distant: bool) -> list[str]:
        return [*self.tile.buildings, *self.player.wonders, *(self.player.distant_wonders if distant else ())]


class Scene(NamedTuple):
    """What requirements are tested against: `owner`'s player, a tile and a unit."""

    rules: Lookup
    owner: Side
    enemy: Side
    tile: Tile
    unit: GameUnit
    fortified: bool | None = None  # None where the engine looks only at the unit's type
    acting: bool = False  # an action's requirements may also ask about moves, transport and war

    def active(self, kind: str) -> list[Effect]:
        return [effect for effect in self.rules.effects.get(kind, ()) if self.meets(effect.needs, effect)]

    def total(self, kind: str) -> int:
        return sum(effect.value for effect in self.active(kind))

    def standing(self) -> Scene:
        """The scene for effects on the unit itself. It counts as fortified only if it could have done so."""
        if not self.unit.fortified:
            return self._replace(fortified=False)
        ready, ways = self._replace(fortified=False), self.rules.fortifiers
        return self._replace(fortified=not ways or any(ready.may_meet(way.actor) for way in ways))

    def may_meet(self, needs: Iterable[Requirement]) -> bool:
        """Whether none is known to fail."""
        return all(self.holds(need) is not False for need in needs)

    def meets(self, needs: Iterable[Requirement], source: Effect | Enabler) -> bool:
        """Whether all hold. One that cannot be decided is an error, unless another already fails."""
        undecided = None
        for need in needs:
            holds = self.holds(need)
            if holds is None:
                undecided = need
            elif not holds:
                return False
        if undecided:
            raise RulesetError(
                f"[{source.section}] could change this result, but its requirement {undecided.kind} "
                f"{undecided.name!r} at range {undecided.range} is not supported"
            )
        return True

    def holds(self, need: Requirement, asking: tuple[str, ...] = ()) -> bool | None:
        """Whether one requirement holds; None if it is not supported."""
        in_a_city = need.kind in ("building", "buildingflag", "minsize") and need.range in (
            "city",
            "continent",
        )
        if in_a_city and not self.tile.city_size:
            return False  # negated or not
        found = self._local(need.kind, need.name) if need.range == "local" else self._wide(need, asking)
        return None if found is None else found == need.present

    def _local(self, kind: str, name: str) -> bool | None:
        unit, tile = self.unit, self.tile
        match kind:
            case "unitflag":
                return name in unit.type.flags
            case "unitclassflag":
                return name in unit.unit_class.flags
            case "unitclass":
                return name == unit.unit_class.name
            case "unittype":
                return name == unit.name
            case "citytile" if name == "center":
                return tile.city_size > 0
            case "extra":
                return any(name == extra.name for extra in tile.extras)
            case "extraflag":
                return any(name in extra.flags for extra in tile.extras)
            case "terrain":
                return name == tile.terrain.name
            case "terrainflag":
                return name in tile.terrain.flags
            case "terrainclass":
                return (name == "oceanic") == tile.terrain.oceanic
            case "activity" if name == "fortified":
                return self.fortified
            case "diplrel" | "diplreltileother" if self.acting:
                return RELATIONS.get(name)
            case "minmovefrags" if self.acting and name.isdecimal():
                return self.moves_left() >= float(name)
            case "unitstate" if self.acting:
                states = {
                    "onnativetile": tile.is_native(unit),
                    "onlivabletile": tile.can_hold(unit),
                    "transported": not tile.can_hold(unit),
                    "transporting": False,
                }
                return states.get(name)
        return None

    def moves_left(self) -> int:
        left = self.unit.move_fragments
        return self.unit.full_moves(self.rules.settings.move_fragments) if left is None else left

    def _wide(self, need: Requirement, asking: tuple[str, ...]) -> bool | None:
        sides = [self.owner, self.enemy] if need.range == "world" else [self.owner]
        by_player = need.range in (*OWN_RANGES, "world")
        match need.kind:
            case "tech" if by_player:
                return any(need.name in side.player.techs for side in sides)
            case "gov" if need.range == "player":
                return need.name == self.owner.player.government
            case "ai":
                return False
            case "minsize" if need.range == "city" and need.name.isdecimal():
                return self.tile.city_size >= float(need.name)
            case "building" | "buildingflag" if by_player or need.range in ("city", "continent"):
                owned = [name for side in sides for name in side.buildings(distant=by_player)]
                names = self.tile.buildings if need.range == "city" else owned
                working = [
                    self._works(building, asking)
                    for building in map(self.rules.buildings.__getitem__, names)
                    if need.name in ([building.name] if need.kind == "building" else building.flags)
                ]
                return _any(working)
        return None

    def _works(self, building: Building, asking: tuple[str, ...]) -> bool | None:
        if building.name in asking:  # it is obsolete only if it is not
            return None
        obsolete = _any([self.holds(need, (*asking, building.name)) for need in building.obsolete_by])
        return None if obsolete is None else not obsolete


def _any(answers: list[bool | None]) -> bool | None:
    return True if True in answers else None if None in answers else False
