"""Behaviour that only a real kernel shows."""

import time

import pytest
from jupyter_client.manager import start_new_kernel


@pytest.fixture
def kernel():
    manager, client = start_new_kernel()
    yield manager, client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def run(client, code):
    reply = client.execute_interactive(code, timeout=120, output_hook=lambda _: None)["content"]
    assert reply["status"] == "ok", reply


def test_running_a_cell_again_closes_its_last_explorer(kernel):
    _, client = kernel
    run(client, "from combat import explore")
    run(client, "from ipywidgets.widgets.widget import _instances as open_widgets")
    run(client, "other = explore.coin_flip()")
    run(client, "explore.siege()")
    run(client, "count = len(open_widgets)")
    for _ in range(3):
        run(client, "explore.siege()")
    run(client, "assert len(open_widgets) == count and other.comm is not None")


def test_an_interrupt_leaves_the_kernel_usable(kernel):
    manager, client = kernel
    run(client, "from combat import axis_allies")
    client.execute("print(flush=True); axis_allies.simulate('IIITT', 'IIII', trials=10**9)")
    while client.get_iopub_msg(timeout=60)["msg_type"] != "stream":
        pass
    time.sleep(0.3)
    manager.interrupt_kernel()
    assert client.get_shell_msg(timeout=60)["content"]["ename"] == "KeyboardInterrupt"
    time.sleep(0.3)  # the kernel drops requests that were waiting when a cell failed
    run(client, "assert round(axis_allies.battle('IT', 'I').win * 52, 9) == 47")
