import os

import pytest

STARTS = {"SVG": b"<?xml", "PDF": b"%PDF", "PNG": b"\x89PNG", "CSV": b"outcome,attacker_hp"}
OFFLINE = ["--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]


def move_a_slider_and_download(page):
    explorer = page.locator(".combat-explorer:visible").first
    explorer.get_by_text("The attacker wins 68.9%").wait_for()
    picture = explorer.locator("img")
    before = picture.screenshot()
    explorer.locator(".noUi-handle").first.focus()
    page.keyboard.press("ArrowRight")
    explorer.get_by_text("strength=10.5").wait_for()
    page.wait_for_function("image => image.complete && image.naturalWidth", arg=picture.element_handle())
    assert picture.screenshot() != before
    still = explorer.locator("xpath=ancestor::*[contains(@class, 'jp-OutputArea ')]").locator(
        ".jp-RenderedImage"
    )
    assert not still.is_visible()
    for kind, start in STARTS.items():
        with page.expect_download() as download:
            explorer.get_by_role("button", name=kind).click()
        assert download.value.suggested_filename == f"duel.{kind.lower()}"
        assert download.value.path().read_bytes().startswith(start)


def test_combat_lab(page, serve):
    as_root = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    address, token = serve("lab", "mine", "--ip=127.0.0.1", "--expose-app-in-browser", *OFFLINE, *as_root)
    page.goto(f"{address}/lab/tree/00-start-here.ipynb?token={token}")
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
    )
    page.locator(".jp-CodeCell .cm-content").first.click()
    page.keyboard.press("Control+Enter")
    page.locator(".combat-explorer").wait_for()
    move_a_slider_and_download(page)


def test_combat_app(page, serve):
    pytest.importorskip("voila")
    address, token = serve("app")
    page.goto(address)
    assert "login" in page.url  # nothing is served without the token
    page.goto(f"{address}/?token={token}")
    move_a_slider_and_download(page)
    assert page.locator(".jp-InputArea-editor:visible").count() == 0
    page.get_by_label("Explorer").select_option(label="Bombardment")
    page.get_by_text("bombardment at rate 15").wait_for()
    page.get_by_label("Explorer").select_option(label="Simulation")  # a slow one, which works in its own time
    page.get_by_text("1,000 trials, seed 1").wait_for()
    page.locator(".noUi-handle:visible").first.press("ArrowRight")
    page.get_by_text("1,000 trials, seed 2").wait_for()
