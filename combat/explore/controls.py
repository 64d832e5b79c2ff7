"""Labelled controls, all of one width."""

from collections.abc import Iterable
from typing import Any

import ipywidgets as widgets


def slider(label: str, value: float, least: float, most: float, step: float = 1) -> widgets.Widget:
    """Whole numbers if `step` is an int, otherwise real ones."""
    bounds = {"value": value, "min": least, "max": most, "step": step, **_labelled(label)}
    if isinstance(step, int):
        return widgets.IntSlider(**bounds)
    return widgets.FloatSlider(
        readout_format=".1f" if step >= 0.1 else ".2f" if step >= 0.01 else ".3f", **bounds
    )


def choice(label: str, options: Iterable[Any], value: Any = None) -> widgets.Widget:
    """One of a list: plain options, or (label, value) pairs. The first is the default."""
    return widgets.Dropdown(
        options=list(options), **_labelled(label), **({} if value is None else {"value": value})
    )


def several(label: str) -> widgets.Widget:
    """Any number from a list, whose options are set later."""
    return widgets.SelectMultiple(rows=4, **_labelled(label))


def toggle(label: str, value: bool = False) -> widgets.Widget:
    """On or off."""
    return widgets.Checkbox(value=value, indent=False, **_labelled(label))


def text(label: str, value: str = "", rows: int = 1) -> widgets.Widget:
    """Typed text, which takes effect on Enter or when the box is left."""
    if rows > 1:
        return widgets.Textarea(value, rows=rows, continuous_update=False, **_labelled(label))
    return widgets.Text(value, continuous_update=False, **_labelled(label))


def show(control: widgets.Widget, visible: bool) -> None:
    """Show a control, or hide one that has no part in the current setting."""
    control.layout.display = None if visible else "none"


def _labelled(label: str) -> dict[str, Any]:
    return {"description": label, "style": {"description_width": "128px"}, "layout": {"width": "auto"}}
