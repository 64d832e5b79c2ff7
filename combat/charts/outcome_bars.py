"""The chart of one fight: a bar for each way it can end, from worst to best."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import FixedFormatter, FixedLocator

from combat import checks
from combat.charts import theme
from combat.charts.series import draw_bars
from combat.outcome import ENDINGS, Outcome

CROWDED = 100  # with more bars than this, the invisible ones at each end are left out


def outcomes(
    result: Outcome,
    ax: Axes | None = None,
    *,
    title: str | None = None,
    subtitle: str | None = None,
    numbered: str | None = None,
    pale: Sequence[float] = (),
) -> Figure:
    """Bars for a fight's end states, grouped by ending and labelled with what each side has left.

    `numbered` names an axis that counts the bars from 0 instead; `pale` gives other chances for the
    same places, drawn as faint bars where they differ.

    >>> from combat import coinflip
    >>> outcomes(coinflip.battle(3, 2)).axes[0].get_title()
    'The attacker wins 68.8% of the time'
    """
    ending, chance, ours, theirs = _bars(checks.instance("result", result, Outcome))
    ax, faint = theme.start(ax, grid="y"), np.atleast_1d(checks.reals("pale", pale, 0, 1))
    first, last = 0, max(len(chance), len(faint)) - 1
    if len(chance) > CROWDED:
        first, last = np.flatnonzero(chance > chance.max() / 5000)[[0, -1]]
    x = np.arange(first, min(last + 1, len(chance)))
    ax.set_xlim(first - 0.7, last + 0.7)
    top = theme.stepped(chance.max() * 1.27)
    ax.set_ylim(0, min(top, 1.27))
    theme.number_ticks(ax.yaxis, percent=True)
    if top > 1:
        ax.yaxis.set_major_locator(FixedLocator([0, 0.25, 0.5, 0.75, 1]))
    fills = np.array([theme.FILLS[name] for name in ENDINGS])
    draw_bars(ax, x, chance[x], fills[ending[x]])
    if len(faint):
        differ = np.flatnonzero(~np.isclose(faint, np.append(chance, 0 * faint)[: len(faint)]))
        draw_bars(ax, differ, faint[differ], theme.PALE).set(linestyle="--")
    _label_groups(ax, result, ending)

    if numbered:
        places, xlabel = np.arange(first, last + 1), numbered
        labels = [str(place) for place in places]
    else:
        places, xlabel = x, f"{result.left_label}: attacker over defender"
        labels = [f"{ours[place]:.10g}\n{theirs[place]:.10g}".replace("nan", "1+") for place in x]
    each = theme.width(max(labels, key=len), theme.font_size(ax)) + theme.font_size(ax)
    every = math.ceil(max(each * len(labels) / theme.room(ax), len(labels) / 21))
    ax.xaxis.set_major_locator(FixedLocator(places[::every].tolist()))
    ax.xaxis.set_major_formatter(FixedFormatter(labels[::every]))
    subtitle = f"{subtitle or result.description}; {result.method}"
    return theme.finish(ax, title or result.sentence(), subtitle, xlabel, "Chance")


def _bars(result: Outcome) -> tuple[np.ndarray, ...]:
    """Each bar's ending, chance and what both sides have left.

    Where both survive, states that leave the defender the same share a bar; if they leave the
    attacker different amounts, its figure is NaN.
    """
    ours, theirs = (result.columns[name].astype(float) for name in result.left)
    gain = np.where(theirs > 0, -theirs, ours)
    _, sample, bar = np.unique(
        result.ending * (np.ptp(gain) + 1) + gain, return_index=True, return_inverse=True
    )
    mixed = np.bincount(bar, ours != ours[sample][bar]) > 0
    chance = np.bincount(bar, result.probability)
    return result.ending[sample], chance, np.where(mixed, np.nan, ours[sample]), theirs[sample]


def _label_groups(ax: Axes, result: Outcome, ending: np.ndarray) -> None:
    """Each ending's name and total over its bars, nudged apart where they would collide."""
    (low, high), size = ax.get_xlim(), theme.font_size(ax)
    names = [ENDINGS[code] for code in np.unique(ending)]
    spans = np.array([np.flatnonzero(ending == ENDINGS.index(name))[[0, -1]] for name in names])
    spans = np.clip((spans + np.array([-0.4, 0.4]) - low) / (high - low), 0, 1)
    texts = [f"{result.LABELS[name]}\n{result.percent(name)}" for name in names]
    halves = np.array([theme.width(text, size) + size for text in texts]) / theme.room(ax) / 2
    shrink = min(1, 0.5 / halves.sum())
    halves, centres, edge = halves * shrink, spans.mean(axis=1), 0.0
    for i in range(len(names)):
        centres[i] = max(centres[i], edge + halves[i])
        edge = centres[i] + halves[i]
    edge = 1
    for i in reversed(range(len(names))):
        centres[i] = min(centres[i], edge - halves[i])
        edge = centres[i] - halves[i]
    rules = [[(start, 0.83), (end, 0.83)] for start, end in spans]
    fills = [theme.FILLS[name] for name in names]
    ax.add_collection(LineCollection(rules, colors=fills, linewidths=size / 4, transform=ax.transAxes), False)
    style: dict = {"ha": "center", "va": "bottom", "size": size * shrink, "color": theme.INK}
    for centre, text in zip(centres, texts, strict=True):
        ax.text(centre, 0.85, text, transform=ax.transAxes, **style, **theme.literal(text))
