"""`make test-vscode`. It needs code-server, so `make test` leaves it out."""

import os

import pytest
from playwright.sync_api import expect

from reviewbot import Inbox
from reviewbot.database import Database
from support.editors import editor, review_view
from support.product import SAMPLE, free_port

pytestmark = pytest.mark.vscode


def test_start_the_server_then_choose_complete_and_approve(own, tmp_path):
    own("import", SAMPLE / "inbox.csv")
    with editor(own, free_port(), tmp_path / "code") as page:
        page.get_by_role("button", name="Start the server").click()
        reviews, view = page.get_by_role("treeitem"), review_view(page)
        expect(reviews).to_have_count(6, timeout=90_000)
        expect(reviews.first).to_contain_text("charged my card twice")
        expect(reviews.first).to_contain_text("Google Play")
        for store, listed in (("App Store", 0), ("Both stores", 6)):
            page.get_by_role("button", name="Filter by Store").click()
            page.get_by_role("option", name=store).click()
            expect(reviews).to_have_count(listed)
        reviews.first.click()
        expect(view.get_by_text("Needs a person: billing")).to_be_visible()
        chosen = view.get_by_role("option").first.locator(".text").inner_text()
        view.get_by_role("option").first.click()
        expect(page.get_by_text(f"Approve {len(chosen)}/350")).to_be_visible()
        page.keyboard.press("Control+Enter")
        expect(reviews).to_have_count(5)

        reviews.filter(has_text="watering notifications").click()
        expect(view.get_by_role("option").first).to_contain_text("Hi Nadia")
        page.keyboard.type("Hi Nadia, sorry about the mi", delay=30)
        expect(page.locator(".ghost-text-decoration, .ghost-text").first).to_contain_text("ssed")
        if path := os.environ.get("REVIEWBOT_SCREENSHOT"):
            page.screenshot(path=path)
        page.keyboard.press("Tab")
        page.keyboard.insert_text("x" * 350)
        page.keyboard.press("Control+Enter")
        expect(page.get_by_text("the store allows 350").first).to_be_attached()
        for _ in range(350):
            page.keyboard.press("Backspace")
        page.keyboard.press("Control+Enter")
        expect(reviews).to_have_count(4)
    with Database(own.home) as database:
        approved = {decision.text for decision in Inbox(database).decisions("example.fernly")}
    assert approved == {chosen, "Hi Nadia, sorry about the missed reminders."}
    assert own.apps()[0]["drafts"]["as_is"] == 1
