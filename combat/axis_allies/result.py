"""BattleOutcome: an Outcome that also knows about territory, retreats, survivors and IPCs."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from combat import checks
from combat.axis_allies import notation
from combat.outcome import STALEMATE, Given, Outcome

if TYPE_CHECKING:
    from collections.abc import Mapping

    import pandas as pd

SIDES = ("attacker", "defender")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BattleOutcome(Outcome):
    """Every way a battle can end. Units that retreated or submerged count as left.

    >>> from combat import axis_allies
    >>> result = axis_allies.battle("1 tank", "1 infantry")
    >>> round(result.capture, 9), round(result.expected_rounds, 9), round(result.mean("ipc_swing"), 9)
    (0.5, 1.5, -0.75)
    """

    expected_rounds: float
    for_territory: bool  # whether the attacker brought land units
    kinds: tuple[tuple[str, str], ...]  # a side and a unit's name, for each column of `alive`
    alive: np.ndarray

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "alive", checks.frozen(self.alive))

    @property
    def LABELS(self) -> Mapping[str, str]:  # type: ignore[override]
        retreated = self.columns["retreated"][self.ending == STALEMATE]
        if not retreated.any():
            return Outcome.LABELS
        return {
            **Outcome.LABELS,
            "stalemate": "Attacker retreats" if retreated.all() else "Retreat or stand-off",
        }

    @property
    def capture(self) -> float:
        """The chance that no defender is left and an attacking land unit holds the territory."""
        return self._total(self.columns["captured"])

    @property
    def retreat(self) -> float:
        """The chance that the attacker retreats, even if seaborne units then fight on."""
        return self._total(self.columns["retreated"])

    @property
    def success(self) -> float:
        """The chance of what the attacker came for: `capture` if it has land units, and otherwise `win`."""
        return self.capture if self.for_territory else self.win

    def sentence(self) -> str:
        retreats = f" and retreats {self._percent(self.columns['retreated'])}" * bool(self.retreat)
        if self.for_territory:
            captures = self._percent(self.columns["captured"])
            return f"The attacker captures the territory {captures} of the time{retreats}"
        if retreats:
            return f"The attacker wins {self.percent('win')} of the time{retreats}"
        return super().sentence()

    def standard_error(self, of: str = "win") -> float:
        """The standard error of an ending's chance, of `capture` or `retreat`, or of a column's mean."""
        return super().standard_error({"capture": "captured", "retreat": "retreated"}.get(str(of), of))

    def survivors(self, given: Given = None) -> pd.DataFrame:
        """For each side and type of unit: the mean number left, and the chance that any are."""
        import pandas as pd

        numbered = replace(self, columns={"row": np.arange(len(self.probability))})
        rows, weights = numbered._conditional("row", given)
        alive = self.alive[rows]
        index = pd.MultiIndex.from_tuples(self.kinds, names=["side", "unit"])
        return pd.DataFrame({"mean_left": weights @ alive, "chance_any_left": weights @ (alive > 0)}, index)

    def table(self) -> pd.DataFrame:
        """A row for each end state, with its `survivors` in words: the attacker's, "v", the defender's."""
        words = []
        for side in SIDES:
            columns = [i for i, (owner, _) in enumerate(self.kinds) if owner == side]
            names = [self.kinds[i][1] for i in columns]
            forces = list(map(tuple, self.alive[:, columns].tolist()))
            text = {force: notation.write(dict(zip(names, force, strict=True))) for force in set(forces)}
            words.append([text[force] for force in forces])
        table = super().table()
        table.insert(len(table.columns) - 1, "survivors", [f"{a} v {d}" for a, d in zip(*words, strict=True)])
        return table
