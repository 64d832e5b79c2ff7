"""Several attackers, one after another, against a stack that keeps its wounds and promotions.

A defender's condition is one number: rank × (its hp at the start + 1) + hp, or 0 once it is dead.
The exact solver holds an array of chances with an axis for each living defender. An attack
multiplies, for each defender, the part of that array where it is the one chosen by its own matrix.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache, reduce
from typing import NamedTuple

import numpy as np

from combat.freeciv.rules.facts import BOMBARDMENTS, FIGHTS, SWEEPS
from combat.freeciv.rules.front import Fight, ForbiddenAttack, Front
from combat.freeciv.rules.matchup import roll_call, where
from combat.freeciv.rules.situation import GameUnit
from combat.outcome import LOSS, STALEMATE, WIN, Outcome
from combat.progress import progress

MOST_ATTACKERS, MOST_DEFENDERS, MOST_DEFENDER_HP = 1_000, 50, 1_000
MOST_STATES = 20_000_000
MOST_WORK = 400_000_000  # states × attackers
NEGLIGIBLE = 1e-30
Alive = tuple[int, ...]  # places in the stack
Tally = dict[tuple[int, int], float]  # the chance of each (attackers lost, defenders lost)


class Row(NamedTuple):
    """The ways one fight can end."""

    condition: np.ndarray
    attacker_lost: np.ndarray
    chance: np.ndarray


class Strike:
    """What one attacker does to each defender in each condition, at one size of the city."""

    def __init__(self, front: Front, stack: Sequence[GameUnit], tracks_size: bool) -> None:
        self.front, self.stack = front, stack
        size = front.theirs.tile.city_size
        self.size_after = size - (tracks_size and front.costs_a_citizen)
        self.action, self._row = cache(self._find_action), cache(self._find_row)
        self._ranked = cache(self._find_ranked)

        preferences = {unit: self._preferences(unit) for unit in set(stack)}
        ladder = sorted((p, -i, c) for i, unit in enumerate(stack) for c, p in preferences[unit].items())
        # The living defender with the highest priority fights; -1 never does.
        self.priority = np.full((len(stack), max(len(u.ranks) * (u.hp + 1) for u in stack)), -1, np.int32)
        for height, (_, place, condition) in enumerate(ladder):
            self.priority[-place, condition] = height

    def row(self, place: int, condition: int, shelled: bool) -> Row:
        return self._row(self.stack[place], condition, shelled)

    def survivors(self, alive: Alive, killed: int) -> Alive:
        """Who is left after one defender is killed. Cargo sinks with the last ship."""
        front, others = self.front, [place for place in alive if place != killed]
        if front.stack_dies:
            for unit in (self.stack[place] for place in others):
                if "canescape" in unit.type.flags:
                    raise ValueError(f"{unit.name} may escape a dying stack, which is not supported")
            others = [place for place in others if not front.reaches(self.stack[place])]
        return tuple(others) if any(front.theirs.tile.can_hold(self.stack[i]) for i in others) else ()

    def targets(self, alive: Sequence[int]) -> list[int]:
        return [place for place in alive if self.front.reaches(self.stack[place])]

    def _find_action(self, alive: Alive) -> str:
        """Empty if this attacker can do nothing against those who are left."""
        stack = [self.stack[place] for place in alive]
        try:
            action = self.front.action(stack)
        except ForbiddenAttack:
            return ""
        return action if action in SWEEPS else self.front.fighting_action(stack)

    def _find_ranked(self, unit: GameUnit, rank: int, shelled: bool) -> tuple[GameUnit, Fight]:
        promoted = replace(unit, veteran=rank)
        return promoted, self.front.fight(promoted, "bombard" if shelled else "attack")

    def _fight(self, unit: GameUnit, condition: int, shelled: bool = False) -> tuple[GameUnit, Fight]:
        rank, hp = divmod(condition, unit.hp + 1)
        promoted, fight = self._ranked(unit, rank, shelled)
        return promoted, fight._replace(defender_hp=hp)

    def _preferences(self, unit: GameUnit) -> dict[int, tuple]:
        span = unit.hp + 1
        conditions = range(unit.veteran * span, len(unit.ranks) * span) if self.front.may_defend(unit) else ()
        return {c: self.front.preference(*self._fight(unit, c)) for c in conditions if c % span}

    def _find_row(self, unit: GameUnit, condition: int, shelled: bool) -> Row:
        promoted, fight = self._fight(unit, condition, shelled)
        attack, target = fight.step()
        attacker_hp, hp, chance = attack.against(target)
        on_a_kill, otherwise = (self.front.promotions(promoted, fight, death)[1] for death in (True, False))
        rising = np.where(attacker_hp == 0, on_a_kill, otherwise) * (hp > 0)
        after = np.where(hp > 0, promoted.veteran * (unit.hp + 1) + hp, 0)
        lost = (attacker_hp == 0) | (self.front.uses_up_attacker and not shelled)
        shares = np.concatenate([1 - rising, rising])
        ends = np.concatenate([after, after + unit.hp + 1]), np.tile(lost, 2), np.tile(chance, 2) * shares
        return Row(*(column[shares > 0] for column in ends))


class Assault:
    """Attacks on one stack. `front_of` puts an attacker before the tile."""

    def __init__(self, front_of: Callable[[GameUnit], Front], stack: list[GameUnit], first: GameUnit) -> None:
        self.front_of, self.stack, self.front = front_of, stack, front_of(first)
        if len(stack) > MOST_DEFENDERS or max(unit.hp for unit in stack) > MOST_DEFENDER_HP:
            limits = f"{MOST_DEFENDERS} defenders of at most {MOST_DEFENDER_HP:,} hp"
            raise ValueError(f"an assault takes at most {limits}")
        self.first_action = self.front.fighting_action(stack)
        self.everyone, self.size = tuple(range(len(stack))), self.front.theirs.tile.city_size
        self.start = [unit.veteran * (unit.hp + 1) + unit.hp for unit in stack]
        self.strike = lru_cache(64)(self._strike)
        self.discarded = 0.0
        rules = self.front.rules
        needs = [
            e.needs for kind, group in rules.effects.items() if kind != "unit_no_lose_pop" for e in group
        ]
        needs += [way.actor + way.target for way in rules.enablers]
        needs += [building.obsolete_by for building in rules.buildings.values()]
        sizes = [
            float(n.name) for group in needs for n in group if n.kind == "minsize" and n.name.isdecimal()
        ]
        self.tracks_size = any(size <= self.size for size in sizes)

    def outcome(self, attackers: list[GameUnit], trials: int, seed: int, ruleset_name: str) -> Outcome:
        for attacker in dict.fromkeys(attackers):  # a later one may have to wait for a shield to fall
            if not any(map(self.strike(attacker, self.size).action, [self.everyone, *zip(self.everyone)])):
                self.front_of(attacker).fighting_action(self.stack)
        exact, tallies = self.run(attackers, trials, seed, count_losses=True)
        *_, tally = tallies
        ends = sorted(tally, key=lambda end: (end[1], -end[0]))
        lost, killed = np.array(ends).T
        ours, theirs = len(attackers) - lost, len(self.stack) - killed
        sides = f"{roll_call(attackers)} against {roll_call(self.stack)}"
        return Outcome(
            probability=np.array([tally[end] for end in ends]),
            ending=np.where(theirs == 0, WIN, np.where(ours == 0, LOSS, STALEMATE)),
            columns={
                "attackers_lost": lost,
                "defenders_lost": killed,
                "attackers_left": ours,
                "defenders_left": theirs,
            },
            description=f"{sides} {where(self.front)}; {ruleset_name} rules",
            left=("attackers_left", "defenders_left"),
            left_label="Units left",
            trials=None if exact else trials,
            seed=None if exact else seed,
            discarded=self.discarded,
        )

    def units_needed(self, chance: float, trials: int, seed: int) -> int:
        attacker = self.front.attacker
        if self.first_action in BOMBARDMENTS:
            raise ValueError(f"no number of {attacker.name} suffices: bombardment never kills")
        for unit in self.stack:
            if self.front.theirs.tile.can_hold(unit) and not self.front.reaches(unit):
                raise ValueError(f"no number of {attacker.name} suffices: they cannot reach {unit.name}")
        for most in (3, 40, 200, MOST_ATTACKERS):  # a short assault has fewer states, so it may be exact
            exact, tallies = self.run([attacker] * most, trials, seed, count_losses=False)
            for count, tally in enumerate(tallies, 1):
                held = sum(share for (_, killed), share in tally.items() if killed < len(self.stack))
                won = tally.get((0, len(self.stack)), 0)
                if won >= chance * (1 - 1e-12) if chance < 1 else exact and not held + self.discarded:
                    return count if exact else SimulatedCount(count)
        raise ValueError(f"even {MOST_ATTACKERS:,} {attacker.name} do not reach a chance of {chance:g}")

    def run(
        self, attackers: list[GameUnit], trials: int, seed: int, count_losses: bool
    ) -> tuple[bool, Iterator[Tally]]:
        """Whether the answer is exact, and the tally after each attack."""
        if axes := self._plan(attackers, count_losses):
            return True, self._solve(attackers, axes, count_losses)
        return False, self._simulate(attackers, trials, seed, count_losses)

    def _strike(self, attacker: GameUnit, size: int) -> Strike:
        front = self.front_of(attacker)
        theirs = front.theirs._replace(tile=replace(front.theirs.tile, city_size=size))
        return Strike(replace(front, theirs=theirs), self.stack, self.tracks_size)

    def _plan(self, attackers: list[GameUnit], count_losses: bool) -> list[np.ndarray] | None:
        """The conditions that each defender might reach; None as soon as they make too many states."""
        reach, sizes = [{condition} for condition in self.start], {self.size}
        tallies, settled, doubtful = 1, None, False
        for attacker in attackers:
            if attacker != settled:
                before, doubtful = ([*map(set, reach)], set(sizes)), False
                for strike in [self.strike(attacker, size) for size in sizes]:
                    doubtful |= self._spread(strike, before[0], reach)
                    sizes.add(strike.size_after)
                settled = attacker if (reach, sizes) == before else None
            tallies += doubtful and count_losses
            # A defender with very few conditions still doubles the number of arrays, so it counts as 8.
            states = math.prod(max(len(seen), 8) for seen in reach if len(seen) > 1) * tallies
            if states > MOST_STATES or states * len(attackers) > MOST_WORK:
                return None
        return [np.array(sorted(seen - {0})) for seen in reach]

    def _spread(self, strike: Strike, before: list[set[int]], reach: list[set[int]]) -> bool:
        """Add to `reach` what this strike may lead to. True if losses need a tally of their own."""
        actions = {strike.action(alive) for alive in [self.everyone, *zip(self.everyone)]}
        floor = max(strike.priority[place, list(seen)].min() for place, seen in enumerate(before))
        doubtful = False
        for place in strike.targets(self.everyone):
            for condition in before[place] - {0}:
                if actions.intersection(BOMBARDMENTS):
                    reach[place].update(strike.row(place, condition, True).condition.tolist())
                if actions.intersection(FIGHTS[:2]) and strike.priority[place, condition] >= max(floor, 0):
                    row = strike.row(place, condition, False)
                    reach[place].update(row.condition.tolist())
                    fates = row.attacker_lost[row.condition > 0]
                    doubtful |= bool(fates.any() and not fates.all())
                    for other in self.everyone if strike.front.stack_dies and 0 in reach[place] else ():
                        if strike.survivors(self.everyone, place) and other in strike.targets(self.everyone):
                            reach[other].add(0)
        return doubtful

    def _solve(
        self, attackers: list[GameUnit], axes: list[np.ndarray], count_losses: bool
    ) -> Iterator[Tally]:
        @lru_cache(4 * len(self.stack))
        def matrices(strike: Strike, place: int, shelled: bool) -> np.ndarray:
            """By the attacker's fate and the condition before and after; the last column is death."""
            axis = axes[place]
            column = {condition: i for i, condition in enumerate([*axis.tolist(), 0])}
            moves = np.zeros((2, len(axis), len(axis) + 1))
            for i, condition in enumerate(axis.tolist()):
                row = strike.row(place, condition, shelled)
                for after, lost, chance in zip(*(part.tolist() for part in row), strict=True):
                    if after in column:  # the plan has shown that any other move is never made
                        moves[int(lost and count_losses), i, column[after]] += chance
            return moves

        @lru_cache(16)
        def chosen(strike: Strike, alive: Alive) -> list[np.ndarray]:
            priorities = np.ix_(*(strike.priority[place, axes[place]] for place in alive))
            best = np.maximum(reduce(np.maximum, priorities), 0)
            return [priority == best for priority in priorities]

        def attack(strike: Strike, alive: Alive, size: int, chances: np.ndarray) -> Iterator[tuple]:
            """Each result: attackers lost, who is alive, the city's size and the chances."""
            action = strike.action(alive) if alive else ""
            if action in BOMBARDMENTS:
                for place in strike.targets(alive):
                    chances = _along(alive.index(place), chances, matrices(strike, place, True)[0, :, :-1])
                yield 0, alive, strike.size_after, chances
            elif action in FIGHTS:
                for axis, (place, mask) in enumerate(zip(alive, chosen(strike, alive), strict=True)):
                    part = chances * mask
                    if not part.any():
                        continue
                    left = strike.survivors(alive, place)
                    gone = tuple(i for i, other in enumerate(alive) if other not in left)
                    for lost, moves in enumerate(matrices(strike, place, False)):
                        if moves[:, :-1].any():
                            yield lost, alive, size, _along(axis, part, moves[:, :-1])
                        if moves[:, -1].any():
                            yield lost, left, strike.size_after, _along(axis, part, moves[:, -1:]).sum(gone)
            else:
                yield (0, (), size, chances.sum()) if action else (0, alive, size, chances)

        first = reduce(np.multiply.outer, [1.0 * (a == c) for a, c in zip(axes, self.start, strict=True)])
        states = {(0, self.everyone, self.size): first}
        self.discarded = 0.0
        for attacker in progress(attackers, "assault"):
            states, previous = {}, states
            while previous:
                (lost, alive, size), chances = previous.popitem()
                for more, left, smaller, part in attack(self.strike(attacker, size), alive, size, chances):
                    key = lost + more, left, smaller if left else self.size
                    if key in states:
                        states[key] += part
                    else:
                        states[key] = part
            tally: Tally = defaultdict(float)
            for key, chances in list(states.items()):
                total = float(chances.sum())
                if total > (NEGLIGIBLE if chances.size > 1_000 else 0):
                    tally[key[0], len(self.stack) - len(key[1])] += total
                else:
                    self.discarded += total
                    del states[key]
            yield tally

    def _simulate(
        self, attackers: list[GameUnit], trials: int, seed: int, count_losses: bool
    ) -> Iterator[Tally]:
        rng, places = np.random.default_rng(seed), np.arange(len(self.stack))
        conditions = np.tile(np.array(self.start, np.int32), (trials, 1))
        lost, sizes = np.zeros(trials, int), np.full(trials, self.size)
        living = np.full(trials, _bits(self.everyone))

        def fight(strike: Strike, games: np.ndarray, place: int, shelled: bool) -> None:
            for condition, group in _groups(conditions[games, place], games):
                row = strike.row(place, condition, shelled)
                ends = np.cumsum(row.chance)[:-1].searchsorted(rng.random(len(group)), side="right")
                conditions[group, place] = row.condition[ends]
                lost[group] += row.attacker_lost[ends] * count_losses

        for attacker in progress(attackers, "assault"):
            going = np.flatnonzero(living)
            for size, same_size in _groups(sizes[going], going):
                strike = self.strike(attacker, size)
                for bits, games in _groups(living[same_size], same_size):
                    alive = tuple(place for place in self.everyone if bits >> place & 1)
                    action = strike.action(alive)
                    if action in BOMBARDMENTS:
                        for place in strike.targets(alive):
                            fight(strike, games, place, True)
                        sizes[games] = strike.size_after
                    elif action in FIGHTS:
                        here = places[list(alive)]
                        best = here[strike.priority[here, conditions[games[:, None], here]].argmax(axis=1)]
                        for place, group in _groups(best, games):
                            fight(strike, group, place, False)
                            killed = group[conditions[group, place] == 0]
                            living[killed] = _bits(strike.survivors(alive, place))
                            sizes[killed] = strike.size_after
                    elif action:
                        living[games] = 0
            span = len(self.stack) + 1
            counts = np.bincount(lost * span + len(self.stack) - np.bitwise_count(living))
            yield {divmod(end, span): counts[end] / trials for end in np.flatnonzero(counts).tolist()}


class SimulatedCount(int):
    """A number of units that was found by simulation, and says so when shown."""

    def __repr__(self) -> str:
        return f"{int(self)} (simulated)"

    __str__ = int.__repr__


def _along(axis: int, array: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Apply a matrix to one axis of an array."""
    before, length, after = array.shape[:axis], array.shape[axis], array.shape[axis + 1 :]
    if math.prod(after) == 1:
        result = array.reshape(-1, length) @ matrix
    else:
        result = matrix.T @ array.reshape(math.prod(before), length, -1)
    return result.reshape(*before, -1, *after)


def _groups(keys: np.ndarray, items: np.ndarray) -> list[tuple[int, np.ndarray]]:
    """The items that share each key."""
    order = keys.argsort(kind="stable")
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    return list(zip(keys[order[starts]].tolist(), np.split(items[order], starts[1:]), strict=False))


def _bits(places: Alive) -> int:
    return sum(1 << place for place in places)
