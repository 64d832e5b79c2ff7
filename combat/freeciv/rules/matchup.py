"""Matchup: one attack on one tile, reduced to two plain Units."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from combat.freeciv.fight import Attack, Unit
from combat.freeciv.rules.front import Front
from combat.freeciv.rules.situation import GameUnit
from combat.outcome import Outcome

if TYPE_CHECKING:
    import pandas as pd


class Matchup:
    """What the engine makes of an attack: `attacker` and `defender` carry every bonus.

    >>> from combat import freeciv
    >>> rules = freeciv.ruleset("classic")
    >>> matchup = rules.matchup("Knights", ["Phalanx", "Pikemen"], "Hills")
    >>> matchup.defender_index, matchup.defender
    (1, Unit(strength=8.0, hp=10, firepower=1))
    """

    def __init__(self, front: Front, stack: Sequence[GameUnit], ruleset_name: str) -> None:
        action = front.fighting_action(stack)
        fights = {i: front.fight(unit, action) for i, unit in enumerate(stack) if front.may_defend(unit)}
        self._index = max(fights, key=lambda i: front.preference(stack[i], fights[i]))
        self._front, self._stack, self._fight, self._name = front, stack, fights[self._index], ruleset_name

    @property
    def attacker(self) -> Unit:
        """The attacker as the fight sees it; its strength is the engine's power / 10."""
        return self._fight.units()[0]

    @property
    def defender(self) -> Unit:
        """The chosen defender, likewise."""
        return self._fight.units()[1]

    @property
    def defender_index(self) -> int:
        """The chosen defender's place in the stack."""
        return self._index

    @property
    def attack(self) -> Attack:
        """The attacker with its round limit or bombard rate."""
        return Attack(self.attacker, self._fight.rounds or None, self._fight.bombard_rate or None)

    @property
    def promotion(self) -> tuple[float, float]:
        """The attacker's and the defender's chance of promotion on winning."""
        defender, chance = self._stack[self._index], self._front.promotion
        return chance(defender, self._fight, of_attacker=True), chance(defender, self._fight)

    def outcome(self) -> Outcome:
        """The fight that the game would run: to the death, limited, or a bombardment."""
        front, defender = self._front, self._stack[self._index]
        attack, target = self._fight.step()
        notes = []
        if len(self._stack) > 1:
            notes.append(f"Of the {len(self._stack)} units, number {self._index + 1} defends: {defender}.")
            if attack.bombard_rate:
                notes.append("Every other unit in reach is shelled too.")
            elif front.stack_dies:
                notes.append("If it dies, so does every other unit in reach.")
        if front.uses_up_attacker:
            notes.append(f"The {front.attacker.name} is used up afterwards, even if it wins.")
        description = (
            f"{front.attacker} against {defender} {front.theirs.tile.place}, {attack.manner}; "
            f"{self._name} rules"
        )
        return replace(attack.outcome(target), description=description, notes=tuple(notes))

    def explain(self) -> pd.DataFrame:
        """Each modifier in the engine's order, with the running power (in tenths) and firepower."""
        import pandas as pd

        defender, rows = self._stack[self._index], []
        powers = self._front.attack, self._front.defence(defender)
        for side, power, (base, *changes) in zip(
            ("attacker", "defender"), powers, self._front.firepowers(defender), strict=True
        ):
            rows += [(side, *step, base[2]) for step in power]
            rows += [(side, why, f"firepower {how}", power[-1][2], value) for why, how, value in changes]
        return pd.DataFrame(rows, columns=["side", "modifier", "change", "power", "firepower"])

    def __repr__(self) -> str:
        sides = (
            f"{self._front.attacker} ({self.attacker}) against {self._stack[self._index]} ({self.defender})"
        )
        return f"<Matchup: {sides}, {self.attack.manner}>"
