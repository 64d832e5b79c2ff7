"""Outcome: the chances of every way a fight can end."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from html import escape
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np

from combat import checks

if TYPE_CHECKING:  # pandas is slow to import, so it waits until a table is asked for
    import pandas as pd

ENDINGS = ("loss", "draw", "stalemate", "win")  # worst to best for the attacker
LOSS, DRAW, STALEMATE, WIN = range(4)
Table = TypeVar("Table", "pd.DataFrame", "pd.Series")
Given = str | Iterable[str] | None


def endings(attacker_lives: Any, defender_lives: Any) -> np.ndarray:
    """The ending of each state, from who is left in it."""
    return np.where(
        attacker_lives, np.where(defender_lives, STALEMATE, WIN), np.where(defender_lives, LOSS, DRAW)
    )


def percent(chance: float, sure: bool = True) -> str:
    """A chance as text. Only a `sure` 0 or 1, one that is not rounding, reads as 0% or 100%.

    >>> percent(0.1861), percent(4e-5), percent(1e-30), percent(1 - 1e-9), percent(0)
    ('18.6%', '0.004%', '<0.0001%', '>99.9%', '0%')
    """
    if sure and chance in (0, 1):
        return f"{chance:.0%}"
    if chance < 0.001:
        return "<0.0001%" if chance < 1e-6 else f"{100 * chance:.1g}%"
    return ">99.9%" if chance > 0.999 else f"{chance:.1%}"


def estimate(share: float, trials: int) -> str:
    """A share of simulated trials as text, with its 95% margin.

    >>> estimate(0.5, 100), estimate(0, 1000)
    ('50.0% ± 9.8%', '<0.3%')
    """
    if min(share, 1 - share) * trials < 0.5:  # the rule of three bounds an event that no trial showed
        bound = min(3 / trials, 0.95)
        digits = max(1, -math.floor(math.log10(100 * bound)))
        return f">{1 - bound:.{digits}%}" if share > 0.5 else f"<{bound:.{digits}%}"
    return f"{percent(share)} ± {percent(1.96 * math.sqrt(share * (1 - share) / trials))}"


def described(table: Table, inputs: str) -> Table:
    """The pandas table, now carrying its inputs in words, which a chart of it takes as its subtitle."""
    table.attrs["description"] = inputs
    return table


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Outcome:
    """An immutable law over a fight's end states: one row of `columns` for each `probability`.

    A row is a state that can happen, even where its chance is too small for a float.

    >>> from combat import coinflip
    >>> result = coinflip.battle(2, 2)
    >>> result.win, result.mean("attacker_points", given="win"), result.at_most("attacker_points", 1)
    (0.5, 1.5, 0.75)
    """

    probability: np.ndarray
    ending: np.ndarray  # indexes ENDINGS
    columns: Mapping[str, np.ndarray]
    description: str  # the inputs, in words
    left: tuple[str, str]  # the columns that say how much is left of the attacker and of the defender
    left_label: str  # their name on a chart's axis
    trials: int | None = None  # None unless simulated
    seed: int | None = None
    discarded: float = 0.0  # chance of the states that a solver skipped as negligible
    notes: tuple[str, ...] = ()

    LABELS: ClassVar[Mapping[str, str]] = {
        "loss": "Attacker loses",
        "draw": "Both destroyed",
        "stalemate": "Both survive",
        "win": "Attacker wins",
    }

    def __post_init__(self) -> None:
        columns = {name: checks.frozen(values) for name, values in self.columns.items()}
        object.__setattr__(self, "columns", MappingProxyType(columns))
        object.__setattr__(self, "probability", checks.frozen(self.probability))
        object.__setattr__(self, "ending", checks.frozen(self.ending))

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "columns": dict(self.columns)}  # a mapping proxy does not pickle

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        Outcome.__post_init__(self)

    @property
    def win(self) -> float:
        """The chance that only the attacker is left."""
        return self._total(self.ending == WIN)

    @property
    def loss(self) -> float:
        """The chance that only the defender is left."""
        return self._total(self.ending == LOSS)

    @property
    def draw(self) -> float:
        """The chance that nobody is left."""
        return self._total(self.ending == DRAW)

    @property
    def stalemate(self) -> float:
        """The chance that both sides are left."""
        return self._total(self.ending == STALEMATE)

    @property
    def method(self) -> str:
        """How the figures were found."""
        if self.trials:
            return f"simulated, {self.trials:,} trials, seed {self.seed}"
        return "exact" if self.discarded <= 1e-12 else f"approximate, {self.discarded:.1g} discarded"

    def mean(self, column: str, given: Given = None) -> float:
        """A column's average, over all fights or `given` an ending such as "win", or a list of endings."""
        values, weights = self._conditional(column, given)
        return float(values @ weights)

    def variance(self, column: str, given: Given = None) -> float:
        """A column's variance; `given` is as for `mean`."""
        values, weights = self._conditional(column, given)
        return float((values - values @ weights) ** 2 @ weights)

    def at_most(self, column: str, value: float) -> float:
        """The chance that a column ends at `value` or below."""
        return self._total(self._numbers(column) <= checks.real("value", value, -math.inf))

    def at_least(self, column: str, value: float) -> float:
        """The chance that a column ends at `value` or above."""
        return self._total(self._numbers(column) >= checks.real("value", value, -math.inf))

    def law(self, column: str, given: Given = None) -> pd.Series:
        """The chance of each value of a column; `given` is as for `mean`."""
        import pandas as pd

        values, weights = self._conditional(column, given)
        law = pd.Series(weights, pd.Index(values, name=column), name="probability").groupby(level=0).sum()
        return described(law, f"{self.description}{f'; given {given}' if given else ''}; {self.method}")

    def standard_error(self, of: str = "win") -> float:
        """The standard error of an ending's chance or of a column's mean; 0 unless simulated."""
        of = checks.lookup("ending or column", of, [*ENDINGS, *self.columns])
        spread = getattr(self, of) * (1 - getattr(self, of)) if of in ENDINGS else self.variance(of)
        return math.sqrt(spread / self.trials) if self.trials else 0.0

    def table(self) -> pd.DataFrame:
        """A row for each end state: its `outcome`, the game's columns and its `probability`."""
        import pandas as pd

        names = np.array(ENDINGS)[self.ending]
        return pd.DataFrame({"outcome": names, **self.columns, "probability": self.probability})

    def percent(self, ending: str) -> str:
        """An ending's chance as text, with a 95% margin if simulated."""
        ending = checks.lookup("ending", ending, ENDINGS)
        return self._percent(self.ending == ENDINGS.index(ending))

    def sentence(self) -> str:
        """The finding, in a line."""
        if self.stalemate > 0.5:
            return f"Both sides survive {self.percent('stalemate')} of the time"
        return f"The attacker wins {self.percent('win')} of the time"

    def __repr__(self) -> str:
        rows = self._summary()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]
        return "\n".join([f"{self.sentence()} ({self.method}).", self.description, *lines, *self.notes])

    def _repr_html_(self) -> str:
        head, *body = self._summary()
        rows = ["".join(f"<th>{escape(cell)}</th>" for cell in head)]
        rows += ["".join(f"<td>{escape(cell)}</td>" for cell in row) for row in body]
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(self.sentence())}</b> ({self.method}).'
            f"<br>{escape(self.description)}</p><table><tr>{'</tr><tr>'.join(rows)}</tr></table>"
            f"{''.join(f'<p>{escape(note)}</p>' for note in self.notes)}</div>"
        )

    def _summary(self) -> list[list[str]]:
        rows = [["", "chance", *(f"mean {name} if so" for name in self.left)]]
        for code in np.unique(self.ending)[::-1]:
            name = ENDINGS[code]
            means = [f"{self.mean(side, name):,.2f}" if getattr(self, name) else "–" for side in self.left]
            rows.append([self.LABELS[name], self.percent(name), *means])
        return rows

    def _percent(self, rows: np.ndarray) -> str:
        if self.trials:
            return estimate(self._total(rows), self.trials)
        return percent(self._total(rows), sure=bool(rows.all() or not rows.any()) and not self.discarded)

    def _total(self, rows: np.ndarray) -> float:
        return 1.0 if rows.all() and not self.discarded else min(1.0, float(self.probability[rows].sum()))

    def _numbers(self, column: str) -> np.ndarray:
        numeric = [name for name, values in self.columns.items() if values.dtype.kind in "biuf"]
        return self.columns[checks.lookup("numeric column", column, numeric)]

    def _conditional(self, column: str, given: Given) -> tuple[np.ndarray, np.ndarray]:
        wanted = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        names = ENDINGS if given is None else [checks.lookup("`given`", name, ENDINGS) for name in wanted]
        rows = np.isin(self.ending, [ENDINGS.index(name) for name in names])
        values, weights = self._numbers(column)[rows], self.probability[rows]
        if not weights.sum():
            why = "is too unlikely for floating point" if rows.any() else "does not happen in this result"
            raise ValueError(f"given={given!r} {why}, so there is nothing to average")
        return values, weights / weights.sum()
