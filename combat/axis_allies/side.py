"""One side of a battle: who is lost next, which dice it rolls, and every state that it can come to.

A state is a tuple: a count for each slot, in order of loss, and then four marks.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from combat.axis_allies import notation
from combat.axis_allies.army import Army
from combat.axis_allies.editions import KINDS, Edition, UnitType

State = tuple[int, ...]
Move = Callable[[State], State]
RETREATED, SUBMERGED, JUST_SUNK, COMMITTED = range(-4, 0)  # committed: it must fight the coming round
MARKS = 4


class TooLarge(ValueError):
    """A battle has more states than fit in memory."""


class Slot(NamedTuple):
    """A place in the order of loss."""

    name: str
    unit: UnitType
    prefix: str = ""  # or "seaborne ", or "damaged " if the order of loss names such units apart
    spare: bool = False  # counts the first hits that two-hit units can still absorb

    @property
    def label(self) -> str:
        return self.prefix + self.name

    @property
    def seaborne(self) -> bool:
        return self.prefix == "seaborne "

    @property
    def is_shielded(self) -> bool:
        """A defenceless transport is lost last, whatever the order says."""
        return self.unit.defenceless and self.unit.kind == "ship"


def changed(state: State, index: int, value: int) -> State:
    """The state with one entry replaced."""
    entries = list(state)
    entries[index] = value
    return tuple(entries)


class Roster:
    """The rules for one side: its order of loss, and the moves that lead from state to state."""

    def __init__(
        self, army: Army, present: Iterable[str], edition: Edition, attacking: bool, must_take: int = 0
    ) -> None:
        self.army, self.edition, self.attacking, self.must_take = army, edition, attacking, must_take
        self.slots = self._in_order_of_loss(present)
        self.guns = self.where(lambda slot: slot.unit.anti_air and not slot.spare)
        self.bystanders = [] if edition.aa_casualties else self.guns
        self.fighting = [i for i in range(len(self.slots)) if i not in self.bystanders]
        self.land = self.where(lambda slot: slot.unit.kind == "land" and not slot.spare)
        landing = any(slot.seaborne for slot in self.slots)
        leavers = edition.leave_a_landing if landing else KINDS
        self.stayers = self.where(lambda slot: slot.seaborne or slot.unit.kind not in leavers)
        self.moves: dict[str, Move] = {"hit": self.hit_in_round, "next round": self.next_round}
        self.defenceless = [i for i in self.fighting if self.slots[i].unit.defenceless]
        # Whatever can hit a defenceless unit can hit these too.
        self.escorts = [
            i
            for i in self.fighting
            if i not in self.defenceless and (self.land or self.slots[i].unit.kind == "ship")
        ]
        if self.defenceless and not attacking:
            self.moves["overrun"] = self.overrun

    def where(self, test: Callable[[Slot], object]) -> list[int]:
        """The slots that pass a test."""
        return [i for i, slot in enumerate(self.slots) if test(slot)]

    def state(self, counts: Mapping[str, int]) -> State:
        """The state in which these units start a battle."""
        entries = [counts.get(slot.label, 0) for slot in self.slots]
        for i in self.where(lambda slot: not slot.spare and not slot.prefix):
            if self.slots[i]._replace(prefix="damaged ") not in self.slots:
                entries[i] += counts.get(f"damaged {self.slots[i].name}", 0)
        return (*entries, 0, 0, 0, int(self.attacking))

    def hit(self, state: State, among: list[int] | None = None) -> State:
        """The state after one hit, which may be limited to some slots."""
        if among is None:
            among = self.stayers if state[RETREATED] else self.fighting
        if self.must_take and sum(state[i] for i in self.land) <= self.must_take:
            among = sorted(among, key=lambda i: i in self.land)
        if self.army.aa_guns_second_last:
            others = sum(state[i] for i in self.fighting if i not in self.guns)
            among = sorted(among, key=lambda i: (i in self.guns) == (others > 1))
        for i in among:
            if state[i]:
                return changed(state, i, state[i] - 1)
        return state

    def hit_in_round(self, state: State) -> State:
        """A round's hits land after its marks are dropped, so a marked state needs no such move."""
        return state if state[COMMITTED] else self.hit(state)

    def next_round(self, state: State) -> State:
        """Drop the marks that last for one round."""
        return (*state[:JUST_SUNK], 0, 0) if state[JUST_SUNK] or state[COMMITTED] else state

    def retreat(self, state: State) -> State:
        """Everything that is able to leave does so."""
        able = any(state[i] for i in self.fighting if i not in self.stayers)
        return changed(state, RETREATED, 1) if able and self.next_round(state) is state else state

    def overrun(self, state: State) -> State:
        """The defenceless units are destroyed, unless they are escorted."""
        if any(state[i] for i in self.escorts):
            return state
        return tuple(0 if i in self.defenceless else count for i, count in enumerate(state))

    def in_battle(self, states: np.ndarray) -> np.ndarray:
        """Each state's counts, without the units that have left or stand aside."""
        counts = states[:, :-MARKS].copy()
        if self.bystanders:
            counts[:, self.bystanders] = 0
        if "retreat" in self.moves:
            counts[:, [i for i in self.fighting if i not in self.stayers]] *= 1 - states[:, [RETREATED]]
        return counts

    def survivors(self, states: np.ndarray) -> np.ndarray:
        """Each state's counts, if the battle ends there."""
        return states[:, :-MARKS]

    def dice(self, counts: np.ndarray, kinds: Iterable[str] = KINDS) -> np.ndarray:
        """For each row of counts, how many dice the units of these kinds roll that hit on 1, ..., 6."""
        dice = np.zeros((len(counts), 8), int)
        unpaired: dict[tuple[str, ...], np.ndarray] = {}
        for i, slot in enumerate(self.slots):
            if slot.spare:
                continue
            value, helpers, paired = self._value(slot), slot.unit.supported_by, 0
            if self.attacking and helpers and value < 6:
                if helpers not in unpaired:
                    columns = [j for j, s in enumerate(self.slots) if s.name in helpers and not s.spare]
                    unpaired[helpers] = counts[:, columns].sum(axis=1)
                paired = np.minimum(counts[:, i], unpaired[helpers])
                unpaired[helpers] -= paired
            if slot.unit.kind in kinds:
                dice[:, value] += counts[:, i] - paired
                dice[:, value + 1] += paired
        return dice[:, 1:7]

    def census(self, counts: np.ndarray) -> dict[str, np.ndarray]:
        """Rows of counts as a column for each name, with damaged units apart."""
        columns = {slot.label: counts[:, i] for i, slot in enumerate(self.slots) if not slot.spare}
        for i, slot in enumerate(self.slots):
            if slot.spare:
                damaged = columns[slot.label] - counts[:, i]
                columns[slot.label] = counts[:, i]
                columns[f"damaged {slot.name}"] = columns.pop(f"damaged {slot.name}", 0) + damaged
        return columns

    @cached_property
    def costs(self) -> np.ndarray:
        """The IPCs that a loss in each slot costs."""
        return np.array([slot.unit.cost * (not slot.spare) for slot in self.slots] or np.zeros(0, int))

    def _value(self, slot: Slot) -> int:
        return slot.unit.attack if self.attacking else slot.unit.defence

    def _in_order_of_loss(self, present: Iterable[str]) -> list[Slot]:
        units = self.edition.units
        named = [notation.identify(text, units) for text in self.army.order_of_loss or ()]

        def place(slot: Slot) -> tuple:
            own = (slot.prefix, slot.name)
            names = [name for name in (own, ("", slot.name), ("damaged ", slot.name)) if name in named]
            listed = named.index(names[0]) if names else len(named)
            return slot.is_shielded, listed, slot.unit.cost, self._value(slot), slot.name, not slot.prefix

        found = {notation.identify(text, units) for text in present}
        # Repairs and later hits move ships between the two, so a damaged ship's twin always has a place.
        plain = {("", name) for prefix, name in found if prefix == "damaged "}
        found = {unit for unit in found if unit[0] != "damaged " or unit in named} | plain
        slots = sorted((Slot(name, units[name], prefix) for prefix, name in found), key=place)
        spares = [s._replace(spare=True) for s in slots if s.unit.hits == 2 and s.prefix != "damaged "]
        return sorted(spares, key=lambda slot: slot.unit.deck_space) + slots  # a damaged deck is useless


class Side:
    """Every state that a roster can reach from `starts`, numbered so that no move leads backwards."""

    def __init__(self, roster: Roster, starts: Iterable[State], most: int) -> None:
        moves = list(roster.moves.values())
        found: dict[State, list[State]] = {}
        waiting = list(starts)
        while waiting:
            state = waiting.pop()
            if state not in found:
                found[state] = [move(state) for move in moves]
                waiting += found[state]
                if len(found) > most:
                    raise TooLarge(
                        f"one side can come to more than {most:,} different states, which is the limit"
                    )
        order = _in_order(roster, list(found))
        self.roster, self.size = roster, len(order)
        self.number = {state: i for i, state in enumerate(order)}
        self.states = np.array(order)
        edges = np.array([self.number[after] for state in order for after in found[state]])
        self.after = dict(zip(roster.moves, edges.reshape(self.size, -1).T.copy(), strict=True))
        self.counts = roster.in_battle(self.states)
        self.hit_points = self.counts.sum(axis=1)
        self.committed = self.states[:, COMMITTED] > 0
        self.survivors = roster.survivors(self.states)
        self.units = self.survivors[:, [i for i in roster.fighting if not roster.slots[i].spare]].sum(axis=1)
        self.worth = self.survivors @ roster.costs
        self.profile = np.zeros(self.size, int)  # states of one profile follow the same firing rules
        self._repeats: dict[str, np.ndarray] = {}

    def has(self, test: Callable[[Slot], object]) -> Any:
        """For each state, whether such a unit is in the battle."""
        return self.counts[:, self.roster.where(test)].any(axis=1)

    def repeated(self, move: str, width: int) -> np.ndarray:
        """A table, at least `width` wide, of the state after making a move 0, 1, 2, ... times."""
        if move not in self._repeats or self._repeats[move].shape[1] < width:
            done, leap, table = 1, self.after[move], np.empty((self.size, width), int)
            table[:, 0] = np.arange(self.size)
            while done < width:
                table[:, done : 2 * done] = leap[table[:, : min(done, width - done)]]
                done, leap = 2 * done, leap[leap]
            self._repeats[move] = table
        return self._repeats[move]


def _in_order(roster: Roster, states: list[State]) -> list[State]:
    """Earliest first. States with the same units away stand together, since only they lead to one another."""
    table = np.array(states)
    counts = table[:, :-MARKS]
    away = counts - roster.in_battle(table)
    keys = -table[:, COMMITTED], -table[:, JUST_SUNK], -counts.sum(axis=1), *away.T
    return [states[i] for i in np.lexsort((*keys, table[:, SUBMERGED], table[:, RETREATED])).tolist()]
