"""A real browser, and servers started by the project's own commands."""

import contextlib
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time

import pytest

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-gpu"]
QUIET += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@pytest.fixture
def page():
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        pytest.skip("no browser: put chromium on PATH, or set CHROMIUM")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=QUIET)
        page = browser.new_page(viewport={"width": 1400, "height": 1000})
        page.set_default_timeout(150_000)
        yield page
        browser.close()


@pytest.fixture
def serve(tmp_path):
    """Run `combat ARGUMENTS` on a free port of localhost; returns its address and token."""
    servers = []

    def start(*arguments):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        token = secrets.token_hex(8)
        folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
        env = os.environ | {name: str(tmp_path / name) for name in folders} | {"JUPYTER_TOKEN": token}
        command = [sys.executable, "-c", "from combat.cli import main; main()", *arguments]
        servers.append(subprocess.Popen([*command, f"--port={port}", "--no-browser"], env=env, cwd=tmp_path))
        for _ in range(600):
            assert servers[-1].poll() is None, "the server stopped"
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.1)
        return f"http://127.0.0.1:{port}", token

    yield start
    for server in servers:
        server.terminate()
        server.wait(30)
