"""Results as matplotlib figures. Every chart takes an optional `ax` and returns the Figure."""

from combat.charts.export import save, save_table
from combat.charts.maps import contours, heatmap, regions
from combat.charts.outcome_bars import outcomes
from combat.charts.series import bars, lines
from combat.charts.theme import axes

__all__ = ["axes", "bars", "contours", "heatmap", "lines", "outcomes", "regions", "save", "save_table"]
