"""What an explorer needs from the Jupyter kernel, if there is one."""

import asyncio
from collections.abc import Callable
from typing import Any

from IPython.core.getipython import get_ipython

_made_by_cell: dict[str, tuple[str, list]] = {}


def later(seconds: float, action: Callable[[], None]) -> asyncio.TimerHandle | None:
    """Put an action off if the browser asked for it. Code expects its changes to take effect at once."""
    if _request().get("msg_type") == "comm_msg":
        return asyncio.get_running_loop().call_later(seconds, action)
    action()
    return None


def close_when_cell_reruns(widget: Any) -> None:
    """Close what this cell's last run left, which ipywidgets would keep for ever, and note this widget."""
    request = _request()
    cell = request.get("metadata", {}).get("cellId") or request.get("content", {}).get("code")
    if not cell:  # outside a notebook, or in another widget's callback
        return
    run, widgets = _made_by_cell.get(cell, ("", []))
    if run != request["header"]["msg_id"]:
        while widgets:
            widgets.pop().close()
    _made_by_cell[cell] = request["header"]["msg_id"], [*widgets, widget]


def _request() -> dict[str, Any]:
    """The message that the kernel is answering."""
    kernel = getattr(get_ipython(), "kernel", None)
    return kernel.get_parent() if kernel else {}
