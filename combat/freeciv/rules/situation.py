"""The pieces of a game situation. A Ruleset makes and checks the units and tiles."""

from collections.abc import Collection, Set
from dataclasses import dataclass, field

from combat import checks
from combat.freeciv.rules.facts import Extra, Names, Rank, Terrain, UnitClass, UnitType


@dataclass(frozen=True)
class Player:
    """A human player. `wonders` stand on the continent of the fight, `distant_wonders` on another.

    >>> Player(techs=["Gunpowder"], wonders=["Great Wall"]).wonders
    ('Great Wall',)
    """

    government: str | None = None
    techs: Collection[str] = ()
    wonders: Collection[str] = ()
    distant_wonders: Collection[str] = ()

    def __post_init__(self) -> None:
        if self.government is not None:
            checks.instance("government", self.government, str)
        for key in ("techs", "wonders", "distant_wonders"):
            object.__setattr__(self, key, names(key, getattr(self, key)))


@dataclass(frozen=True)
class GameUnit:
    """A unit on the map. `move_fragments` is None for a unit that has not moved this turn."""

    name: str
    veteran: int
    hp: int
    move_fragments: int | None
    fortified: bool
    type: UnitType = field(repr=False, hash=False)
    unit_class: UnitClass = field(repr=False, hash=False)
    ranks: tuple[Rank, ...] = field(repr=False, hash=False)

    def __str__(self) -> str:
        words = ["fortified"] * self.fortified + [self.rank.name] * (self.veteran > 0) + [self.name]
        return " ".join(words + [f"({self.hp} hp)"] * (self.hp < self.type.hp))

    @property
    def rank(self) -> Rank:
        return self.ranks[self.veteran]

    def bonus(self, kind: str, enemy: "GameUnit") -> int:
        """The sum of this unit's bonuses of one kind against an enemy."""
        return sum(b.value for b in self.type.bonuses if b.kind == kind and b.enemy_flag in enemy.type.flags)

    def full_moves(self, whole_move: int, bonus: int = 0) -> int:
        """The fragments it starts a turn with, given the fragments in a move and any extra moves."""
        healthy = self.type.moves * whole_move + self.rank.move_bonus
        slowed = healthy * self.hp // self.type.hp if "damageslows" in self.unit_class.flags else healthy
        least = self.unit_class.least_moves * whole_move
        return slowed + bonus * whole_move if slowed + bonus * whole_move >= least else min(least, healthy)


@dataclass(frozen=True, repr=False)
class Tile:
    """A tile; `city_size` is 0 where there is no city."""

    terrain: Terrain
    extras: tuple[Extra, ...]
    city_size: int
    buildings: Names

    def __str__(self) -> str:
        place = f"a size {self.city_size} city on " * (self.city_size > 0) + self.terrain.name
        extras = [extra.name for extra in self.extras if not (self.city_size and in_every_city(extra))]
        features = ", ".join([*extras, *self.buildings])
        return f"{place} with {features}" if features else place

    def __repr__(self) -> str:
        return f"<Tile: {self}>"

    @property
    def place(self) -> str:
        """The tile as a phrase: "on Hills", or "in" a city."""
        return f"{'in' if self.city_size else 'on'} {self}"

    def is_native(self, unit: GameUnit) -> bool:
        name = unit.type.unit_class
        return name in self.terrain.native_to or any(
            "nativetile" in extra.flags and name in extra.native_to for extra in self.extras
        )

    def can_hold(self, unit: GameUnit) -> bool:
        """Whether the unit can be here without being carried. Every city counts as a port."""
        return self.city_size > 0 or self.is_native(unit)

    def is_base_for(self, unit: GameUnit) -> bool:
        """Whether this is a city, or has a base that is native to the unit."""
        return self.city_size > 0 or any(
            e.is_base and unit.type.unit_class in e.native_to for e in self.extras
        )


def names(argument: str, given: Collection[str]) -> Names:
    """Check a list or a set of names."""
    listed = sorted(given, key=str) if isinstance(given, Set) else checks.sequence(argument, given)
    return tuple(checks.instance(f"each of {argument}", name, str) for name in listed)


def in_every_city(extra: Extra) -> bool:
    return "alwaysoncitycenter" in extra.flags
