"""The engine's combat rules: whether a unit may attack, who defends, and with what power.

Powers are whole tenths of strength, and every division rounds down where it stands.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from combat.freeciv.fight import Attack, Unit, hits_needed
from combat.freeciv.rules.effects import Lookup, Scene, Side
from combat.freeciv.rules.facts import ACTIONS, BOMBARDMENTS, FIGHTS, Effect, Enabler
from combat.freeciv.rules.secfile import RulesetError
from combat.freeciv.rules.situation import GameUnit

Step = tuple[str, str, int]  # a modifier, what it does, and the value after it
STRONGEST = 2**31 - 1  # beyond this the engine's own arithmetic overflows


class ForbiddenAttack(ValueError):
    """The game would not run this fight. The message says why."""


class Fight(NamedTuple):
    """One fight in the engine's numbers. A `rounds` or `bombard_rate` of 0 means none."""

    attack: int
    attacker_hp: int
    attacker_firepower: int
    defence: int
    defender_hp: int
    defender_firepower: int
    rounds: int
    bombard_rate: int

    def playable(self) -> "Fight":
        """The same fight with the engine's shortcuts: a side with no power loses at once, limit or not."""
        if self.attack and self.defence:
            return self
        attacker_hits = not self.defence if self.bombard_rate else self.attack > 0
        return self._replace(attack=int(attacker_hits), defence=int(not attacker_hits), rounds=0)

    def units(self) -> tuple[Unit, Unit]:
        return (
            Unit(self.attack / 10, self.attacker_hp, self.attacker_firepower),
            Unit(self.defence / 10, self.defender_hp, self.defender_firepower),
        )

    def step(self) -> tuple[Attack, Unit]:
        """The attack and its target, ready for `Attack.against`."""
        fight = self.playable()
        attacker, defender = fight.units()
        return Attack(attacker, fight.rounds or None, fight.bombard_rate or None), defender

    def engine_chance(self) -> float:
        """The chance of winning to the death, rounded at every step as in the engine: ties depend on it."""
        q = self.defence / (self.attack + self.defence) if self.attack or self.defence else 0.5
        p, wins = 1 - q, hits_needed(self.defender_hp, self.attacker_firepower)
        total = term = p ** (wins - 1)
        for losses in range(1, hits_needed(self.attacker_hp, self.defender_firepower)):
            term = term * (losses + wins - 1) / losses * q
            total += term
        return total * p


@dataclass(frozen=True)
class Front:
    """One attacker facing one tile. What does not depend on the defender is worked out once."""

    rules: Lookup
    attacker: GameUnit
    ours: Side
    theirs: Side
    killstack: bool
    killcitizen: bool

    # Whether there is a fight

    def action(self, stack: Sequence[GameUnit]) -> str:
        """What the game does when the attacker is sent against these units."""
        obstacles = []
        for action, ways in self._ways.items():
            obstacle = self._obstacle(action, stack)
            if not obstacle and not any(self._is_possible(other, stack) for other in ways[0].blocked_by):
                if self._is_enabled(action, stack):
                    return action
                obstacle = f"the ruleset does not allow {action} against {stack[0].name} there"
            if obstacle and action in FIGHTS:
                obstacles.append(obstacle)
        if not self.ours.tile.is_native(self.attacker):
            obstacles.append(f"it cannot attack from {self.ours.tile}, which is not native to it")
        obstacles.append("none of the ruleset's action enablers allows it")
        raise self._forbidden(self._unfit or obstacles[0])

    def fighting_action(self, stack: Sequence[GameUnit]) -> str:
        """Like `action`, but anything other than a fight is refused."""
        if (action := self.action(stack)) not in FIGHTS:
            raise self._forbidden(f"the game uses the action {action.title()!r}, which is not modelled")
        return action

    def _forbidden(self, reason: str) -> ForbiddenAttack:
        return ForbiddenAttack(f"{self.attacker.name} cannot attack here: {reason}")

    def reaches(self, unit: GameUnit) -> bool:
        return (
            "unreachable" not in unit.unit_class.flags
            or unit.unit_class.name in self.attacker.type.targets
            or self.theirs.tile.is_base_for(unit)
        )

    def may_defend(self, unit: GameUnit) -> bool:
        return self.reaches(unit) and self.theirs.tile.can_hold(unit)

    @cached_property
    def _ways(self) -> dict[str, list[Enabler]]:
        """By action, the enablers that the attacker itself may satisfy."""
        ways: dict[str, list[Enabler]] = {action: [] for action in ACTIONS}
        for way in self.rules.enablers:
            if self._actor.may_meet(way.actor):
                ways[way.action].append(way)
        return {action: found for action, found in ways.items() if found}

    def _is_possible(self, action: str, stack: Sequence[GameUnit]) -> bool:
        return action in self._ways and not self._obstacle(action, stack) and self._is_enabled(action, stack)

    def _is_enabled(self, action: str, stack: Sequence[GameUnit]) -> bool:
        """An enabler that cannot be decided is an error only if no other settles the question."""
        doubt = None
        for way in self._ways[action]:
            tests = [(self._actor, way.actor)]
            tests += [
                (self._scene_of(unit)._replace(acting=True), way.target) for unit in stack if way.target
            ]
            try:
                if all(scene.may_meet(needs) for scene, needs in tests[1:]):
                    return all(scene.meets(needs, way) for scene, needs in tests)
            except RulesetError as error:
                doubt = error
        if doubt:
            raise doubt
        return False

    def _obstacle(self, action: str, stack: Sequence[GameUnit]) -> str:
        """Why the engine itself, whatever the enablers say, refuses this action; empty if it does not."""
        tile, attacker = self.theirs.tile, self.attacker
        standing = [unit for unit in stack if tile.can_hold(unit)]
        if not standing:
            return f"{stack[0].name} cannot stand on {tile.terrain.name}"
        if action == "nuke city" and not tile.city_size:
            return "there is no city"
        if action not in (*FIGHTS, "wipe units"):
            return ""
        if self._unfit:
            return self._unfit
        hidden = [unit for unit in standing if not self.reaches(unit)]
        if len(hidden) == len(standing):
            return f"it cannot reach {hidden[0].name}"
        if action in BOMBARDMENTS:
            return "" if attacker.type.bombard_rate else "its bombard rate is 0"
        roams = "attacknonnative" in attacker.unit_class.flags
        if not tile.is_native(attacker) and (not roams or "only_native_attack" in attacker.type.flags):
            return f"{tile} is not native to it"
        if action == "wipe units":
            return "they can defend" if hidden or any(self.defence(unit)[-1][2] for unit in stack) else ""
        shields = [unit for unit in hidden if "neverprotects" not in unit.type.flags]
        if shields and self.rules.settings.unreachable_protects:
            return f"it cannot reach {shields[0].name}, which shields the whole tile"
        return ""

    @cached_property
    def _unfit(self) -> str:
        if "nonmil" in self.attacker.type.flags or not self.attacker.type.attack:
            return "it is not a fighting unit"
        return "" if self.attacker_scene.moves_left() else "it has no moves left"

    # The fight

    def fight(self, defender: GameUnit, action: str) -> Fight:
        attacker, rate = self.attacker, 0
        if action in BOMBARDMENTS:
            rate = attacker.type.bombard_rate
            if self.rules.settings.damage_reduces_bombard_rate:
                rate = max(1, rate * attacker.hp // attacker.type.hp)
        ours, theirs = self.firepowers(defender)
        attack, defence = self.attack[-1][2], self.defence(defender)[-1][2]
        if max(attack, defence) > STRONGEST:
            raise RulesetError(f"the power of {attacker.name} or {defender.name} overflows the engine")
        rounds = 0 if rate else self._rounds
        return Fight(attack, attacker.hp, ours[-1][2], defence, defender.hp, theirs[-1][2], rounds, rate)

    @cached_property
    def attack(self) -> list[Step]:
        steps = _base_power(self.attacker, "attack", self.attacker.type.attack)
        left, whole = self.attacker_scene.moves_left(), self.rules.settings.move_fragments
        if self.rules.settings.tired_attack and left < whole:
            steps.append(("tired", f"× {left}/{whole}", steps[-1][2] * left // whole))
        scene = Scene(self.rules, self.ours, self.theirs, self.theirs.tile, self.attacker)
        _scale(steps, *_summed(scene.active("attack_bonus")))
        return steps

    def defence(self, defender: GameUnit) -> list[Step]:
        tile, unit_class, attacker = self.theirs.tile, defender.unit_class, self.attacker
        steps = _base_power(defender, "defence", defender.type.defence)
        if "terraindefense" in unit_class.flags:
            _scale(steps, tile.terrain.name, 100 + tile.terrain.defence_bonus)
        if not tile.is_native(defender):
            _scale(steps, "not on native ground", unit_class.non_native_defence)
        multiplier = 100 + defender.bonus("multiplier", attacker)
        if tile.city_size and (scramble := defender.bonus("city", attacker)):
            _scale(steps, f"defending a city from {attacker.name}", multiplier * (100 + scramble), 10_000)
        else:
            _scale(steps, f"against {attacker.name}", multiplier)
            _scale(steps, *self._defend_bonus)
        divider = 100 + attacker.bonus("divider", defender)
        if divider <= 0:
            raise RulesetError(f"the defence dividers of {attacker.name} must add up to more than -100%")
        _scale(steps, f"attacked by {attacker.name}", 100, divider)
        extras = [
            extra for extra in tile.extras if extra.defence_bonus and unit_class.name in extra.native_to
        ]
        if extras:  # the engine adds this bonus, so a negative one is rounded towards zero
            power, bonus = steps[-1][2], sum(extra.defence_bonus for extra in extras)
            label = " + ".join(extra.name for extra in extras)
            steps.append((label, f"× {1 + bonus / 100:g}", max(0, power + int(power * bonus / 100))))
        scene = self._scene_of(defender)
        if defender.fortified and not scene.fortified:
            steps.append(("cannot fortify", "", steps[-1][2]))
        posture = "fortified" if scene.fortified else "in a city" if tile.city_size else "position"
        _scale(steps, posture, 100 + scene.total("fortify_defense_bonus"))
        return steps

    def firepowers(self, defender: GameUnit) -> tuple[list[Step], list[Step]]:
        attacker, tile, home, caps = self.attacker, self.theirs.tile, self.ours.tile, self.rules.settings
        ours, theirs = [("", "", attacker.type.firepower)], [("", "", defender.type.firepower)]
        if tile.city_size and "citybuster" in attacker.type.flags:
            _scale(ours, "city buster", 200)
        if "badwallattacker" in attacker.type.flags and self._defend_bonus[1] > 100:
            _cap(ours, "poor against walls", caps.firepower_against_walls)
        if tile.city_size and "badcitydefender" in defender.type.flags:
            _scale(ours, "enemy caught in a city", 200)
            _cap(theirs, "caught in a city", caps.firepower_in_port)
        if attacker.bonus("low firepower", defender):
            _cap(theirs, f"attacked by {attacker.name}", caps.firepower_against_bonus)
        shelling = "nonnatbombardtgt" in defender.unit_class.flags and not tile.is_native(attacker)
        if shelling and not (home.can_hold(defender) and home.is_native(attacker)):
            for steps in (ours, theirs):
                _cap(steps, "shore bombardment", caps.firepower_from_sea)
        return ours, theirs

    def preference(self, defender: GameUnit, fight: Fight) -> tuple[int, int, int]:
        """The highest defends; among equals, the first on the tile."""
        spared = "gameloss" in defender.type.flags and not self.stack_dies
        score = -1 if spared else int(100_000 * (1 - fight.engine_chance()))
        lasts = hits_needed(fight.defender_hp, fight.attacker_firepower)
        return score, -defender.type.cost, fight.defence * lasts * fight.defender_firepower

    # What follows it

    @cached_property
    def stack_dies(self) -> bool:
        tile = self.theirs.tile
        return (
            self.killstack and not tile.city_size and not any("nostackdeath" in e.flags for e in tile.extras)
        )

    @property
    def uses_up_attacker(self) -> bool:
        return "suicide attack" in self._ways and "attack" not in self._ways

    @cached_property
    def costs_a_citizen(self) -> bool:
        """Whether a kill or a bombardment shrinks the city."""
        city = self._target_scene
        deadly = self.killcitizen and "killcitizen" in self.attacker.unit_class.flags
        return deadly and city.tile.city_size > 1 and city.total("unit_no_lose_pop") <= 0

    def promotion(self, defender: GameUnit, fight: Fight, of_attacker: bool = False) -> float:
        """The chance that the defender, or the attacker, is promoted on winning this fight."""
        rules = self.rules.settings
        ours = fight.attack * fight.attacker_hp * fight.attacker_firepower
        theirs = fight.defence * fight.defender_hp * fight.defender_firepower
        if fight.bombard_rate or (rules.only_real_fight_promotes and not (ours and theirs)):
            return 0
        scene, enemy = (self.attacker_scene, theirs) if of_attacker else (self._scene_of(defender), ours)
        scaled = rules.odds_scale_promotion and ours + theirs
        return promotion_chance(scene, 200 * enemy // (ours + theirs) if scaled else 100)

    @cached_property
    def attacker_scene(self) -> Scene:
        return Scene(self.rules, self.ours, self.theirs, self.ours.tile, self.attacker, fortified=False)

    @cached_property
    def _actor(self) -> Scene:
        return self.attacker_scene._replace(acting=True)

    @cached_property
    def _target_scene(self) -> Scene:
        """The defender's player and tile, but the attacker's type."""
        return Scene(self.rules, self.theirs, self.ours, self.theirs.tile, self.attacker)

    def _scene_of(self, defender: GameUnit) -> Scene:
        return self._target_scene._replace(unit=defender).standing()

    @cached_property
    def _defend_bonus(self) -> tuple[str, int]:
        return _summed(self._target_scene.active("defend_bonus"))

    @cached_property
    def _rounds(self) -> int:
        return max(0, self.attacker_scene.total("combat_rounds"))


def promotion_chance(scene: Scene, odds: int = 100) -> float:
    """The chance that the scene's unit rises a rank; `odds` is 100 after an even fight."""
    unit = scene.unit
    if unit.veteran + 1 == len(unit.ranks) or "noveteran" in unit.type.flags:
        return 0
    return min(max(unit.rank.promotion * (odds + scene.total("veteran_combat")) // 100, 0), 100) / 100


def _base_power(unit: GameUnit, stat: str, value: int) -> list[Step]:
    steps = [(unit.name, f"{stat} {value}", 10 * value)]
    _scale(steps, unit.rank.name, unit.rank.power)
    return steps


def _scale(steps: list[Step], label: str, times: int, over: int = 100) -> None:
    if times != over:
        steps.append((label, f"× {times / over:.4g}", max(0, steps[-1][2] * times // over)))


def _cap(steps: list[Step], label: str, most: int) -> None:
    if steps[-1][2] > most:
        steps.append((label, f"at most {most}", most))


def _summed(effects: list[Effect]) -> tuple[str, int]:
    """Effects of one kind add up: their causes in words, and the percentage that results."""
    words = {"citytile": "city", "minsize": "size {}"}
    words |= dict.fromkeys(("building", "buildingflag", "extra", "terrain", "tech", "gov"), "{}")
    labels = []
    for effect in effects:
        causes = [words[n.kind].format(n.name) for n in effect.needs if n.present and n.kind in words]
        labels.append(f"{', '.join(causes) or effect.section} {effect.value:+}%")
    return ", ".join(labels), 100 + sum(effect.value for effect in effects)
