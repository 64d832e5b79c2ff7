"""Stopwatches, and the chart redraw that other costs are measured in."""

import io
import time
import tracemalloc
from functools import cache

from combat import charts, freeciv


def seconds(job, budget=0.4):
    """The best wall time of as many runs as fit the budget; two at least, unless one takes seconds."""
    times, start = [], time.perf_counter()
    while time.perf_counter() - start < (budget if len(times) > 1 else 2):
        before = time.perf_counter()
        job()
        times.append(time.perf_counter() - before)
    return min(times)


def peak_bytes(job):
    """The most memory that Python and numpy hold for one run."""
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def redraw():
    """One full draw of a kept duel chart, encoded as PNG."""
    _duel_chart().canvas.print_png(io.BytesIO())


@cache
def _duel_chart():
    return charts.outcomes(freeciv.duel(freeciv.Unit(10, 10, 2), freeciv.Unit(8, 20)))
