"""Every explorer behind one list, for the app."""

import ipywidgets as widgets

from combat import explore
from combat.explore.controls import choice


def menu() -> widgets.VBox:
    """A list of the explorers above the chosen one, which keeps its settings when you look away."""
    names = [(name.replace("_", " ").capitalize(), name) for name in explore.__all__ if name.islower()]
    chooser, opened = choice("Explorer", names, "duel"), {}
    chooser.layout.width = "360px"
    page = widgets.VBox()

    def show(_: object = None) -> None:
        if chooser.value not in opened:
            opened[chooser.value] = getattr(explore, chooser.value)()
        page.children = (chooser, opened[chooser.value])

    chooser.observe(show, "value")
    show()
    return page
