"""What a reader waits for: imports, a move of each explorer (kernel side), and each notebook."""

import io
import tempfile
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import binom

from combat import explore
from tests.benchmarks.core_cases import python
from tools import refresh


def new_figure():
    """The usual way to put a chart on a slider: a new figure, shown as IPython would show it."""
    figure = Figure(figsize=(8, 4))
    ax = figure.subplots()
    ax.bar(np.arange(30), binom.pmf(np.arange(30), 29, 0.5))
    ax.set(xlabel="Rounds won", ylabel="Probability", title="Attacker wins")
    figure.savefig(io.BytesIO(), format="png", bbox_inches="tight")


def mover(name):
    """A job that nudges an explorer's first slider up or back, or repaints one that has none."""
    explorer = getattr(explore, name)()
    sliders = [
        c for c in vars(explorer.controls).values() if hasattr(c, "step") and c.value + c.step <= c.max
    ]
    if not sliders:
        return explorer._redraw
    values = cycle([sliders[0].value + sliders[0].step, sliders[0].value])
    return lambda: setattr(sliders[0], "value", next(values))


def run(notebook):
    with tempfile.TemporaryDirectory() as folder:
        refresh.execute(notebook, Path(folder))


CASES = {f"import {module}": python(f"import {module}") for module in ("combat", "combat.explore")}
CASES |= {f"notebook {path.stem}": partial(run, path) for path in refresh.NOTEBOOKS}
RACES = {
    f"a move of explore.{name}, against a new figure": (mover(name), new_figure, 2 if name == "duel" else 1)
    for name in explore.__all__
    if name.islower()
}
