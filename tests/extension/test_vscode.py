"""`make test-vscode`. It needs code-server, so `make test` leaves it out."""

import os

import pytest
from playwright.sync_api import expect

from support.editors import command, inbox_view, vscode
from support.inbox_pages import approved, click, editor, open_review, options, rows
from support.product import SAMPLE, free_port

pytestmark = pytest.mark.vscode


@pytest.fixture
def window(own, tmp_path):
    own("import", SAMPLE / "inbox.csv")
    with vscode(own, port := free_port(), tmp_path / "code") as page:
        yield page
    own("serve", "--stop", "--port", port)


def test_start_the_server_then_choose_complete_and_approve(own, window):
    view, press = inbox_view(window), window.keyboard.press
    (own.home / "settings.toml").write_text("device = 3")
    click(view, "Start the server")
    expect(window.get_by_text("`device` is wrong").first).to_be_attached(timeout=90_000)
    (own.home / "settings.toml").unlink()
    click(view, "Start the server")
    expect(rows(view).first).to_contain_text("billing", timeout=90_000)
    for store, listed in (("App Store", 0), ("Both stores", 6)):
        command(window, "Filter by Store")
        window.get_by_role("option", name=store).click()
        expect(rows(view)).to_have_count(listed)

    rows(view).nth(1).click()
    window.keyboard.type("Half a thought")
    open_review(view, "charged my card twice")
    options(view).first.click()
    chosen = editor(view).input_value()
    press("Control+Enter")
    expect(editor(view)).to_have_value("Half a thought")
    press("Control+Enter")
    expect(view.get_by_text("This text is from earlier")).to_be_visible()
    assert list(approved(own).values()) == [chosen]

    open_review(view, "watering notifications")
    editor(view).fill("")
    window.keyboard.type("Hi Nadia, sorry about the mi", delay=30)
    expect(view.locator("reviewbot-ghost .rest")).to_contain_text("ssed")
    if path := os.environ.get("REVIEWBOT_SCREENSHOT"):
        window.screenshot(path=path)
    press("Tab")
    typed = "Hi Nadia, sorry about the missed reminders."
    expect(rows(view).filter(has_text="watering")).to_contain_text("Unfinished")
    command(window, "Developer: Reload Window")
    window.wait_for_event("load")
    expect(editor(view)).to_have_value(typed, timeout=90_000)
    expect(window.get_by_role("tab", name="Reviews")).to_have_count(1)

    command(window, "View: Close All Editors")
    command(window, "Approve the Reply")
    expect(window.get_by_text("no reply is on screen").first).to_be_attached()
    command(window, "Open the Inbox")
    open_review(view, "watering notifications")
    command(window, "Approve the Reply")
    expect(rows(view)).to_have_count(4)
    assert {*approved(own).values()} == {chosen, typed}
    assert own.apps()[0]["drafts"]["as_is"] == 1
