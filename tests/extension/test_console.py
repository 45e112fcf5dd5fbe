"""The real extension in Chromium, against the real server, on a stand-in Console page."""

import json
import threading

import pytest
from playwright.sync_api import expect
from websockets.sync.server import serve

from support.consoles import BEN, NADIA, SIGNE, browser, console, drafts, show, worker_of
from support.product import Cli, Server, free_port, write_csv


@pytest.fixture
def context(server):
    with browser(server.cli, server.port) as context:
        yield context


def test_a_click_inserts_a_draft_and_can_be_undone(context):
    page = console(context, NADIA, BEN, SIGNE, NADIA | {"hidden": True})
    expect(drafts(page, 0).first).to_contain_text("Hi Nadia, sorry about the missed reminders")
    expect(drafts(page, 1).first).to_contain_text("billing@fernly.example")
    expect(page.locator("reviewbot-drafts")).to_have_count(2)
    expect(page.get_by_label("App to draft as")).to_have_value("example.fernly")

    box = page.locator("textarea").first
    box.press_sequentially("My own words")
    text = drafts(page).first.locator(".text").inner_text()
    drafts(page).first.click()
    page.get_by_role("button", name="Replace").click()
    assert page.evaluate("typed") == {"Nadia Okafor": text}
    page.keyboard.press("ControlOrMeta+z")
    expect(box).to_have_value("My own words")
    drafts(page).first.click()
    page.get_by_role("button", name="Replace").click()
    page.get_by_role("button", name="Undo").click()
    assert page.evaluate("typed") == {"Nadia Okafor": "My own words"}

    page.get_by_role("button", name="Copy").first.click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == text
    assert page.evaluate("published") == []


def test_a_reused_card_gets_new_drafts_and_another_route_gets_none(context):
    page = console(context, NADIA)
    expect(drafts(page).first).to_contain_text("Nadia")
    show(page, BEN)
    expect(drafts(page).first).to_contain_text("Ben")
    expect(drafts(page).filter(has_text="Nadia")).to_have_count(0)
    page.evaluate("history.pushState({}, '', '../statistics'); document.body.append('Statistics')")
    expect(page.locator("reviewbot-drafts, reviewbot-bar")).to_have_count(0)


def test_the_page_cannot_read_the_token(context):
    page = console(context)
    base = worker_of(context).url.removesuffix("background.js")
    fetches = "url => fetch(url).then(() => true, () => false)"
    assert page.evaluate(fetches, base + "page/shared/panel.css")
    assert not page.evaluate(fetches, base + "pairing.json")


def test_a_changed_console_gives_an_outline_and_accepts_new_selectors(context):
    page = console(context)
    page.evaluate(
        """review => {
            showReviews([review]);
            document.querySelector('[debug-id="review-body"]').setAttribute("debug-id", "renamed");
        }""",
        NADIA,
    )
    page.get_by_role("button", name="Copy page outline").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    outline = page.evaluate("navigator.clipboard.readText()")
    assert 'div[debug-id="renamed"] (text)' in outline
    assert not [word for word in ("Nadia", "watering", "Sternen") if word in outline]

    with context.expect_page() as opened:
        page.get_by_role("button", name="Set selectors").click()
    options = opened.value
    for selector, outcome in (
        ("]]", "Not saved"),
        ('[debug-id="renamed"', "Not saved"),
        ('[debug-id="renamed"]', "Saved."),
    ):
        options.get_by_label("Review text").fill(selector)
        options.get_by_role("button", name="Save").click()
        expect(options.get_by_role("status")).to_contain_text(outcome)
    expect(drafts(page).first).to_contain_text("Nadia")
    expect(page.get_by_text("No review was found")).to_have_count(0)


def test_selected_text_is_drafted_from_the_context_menu(context):
    console(context)
    with context.expect_page() as opened:
        # A test cannot open the native menu, so it fires the menu's event.
        worker_of(context).evaluate(
            "selectionText => chrome.contextMenus.onClicked.dispatch({ selectionText })",
            BEN["text"],
        )
    expect(opened.value.get_by_role("listbox")).to_contain_text("billing@fernly.example")


def test_it_waits_for_the_server_then_asks_which_app_and_remembers(own, tmp_path):
    rows = [
        ["review", "rating", "reply"],
        ["No notifications", 2, "All hands are sorry <3"],
    ]
    own("import", write_csv(tmp_path / "a.csv", rows), "--app", "<b>pirate</b>")
    port = free_port()
    with browser(own, port) as context:
        page = console(context, NADIA, name="Plant care")
        expect(page.get_by_text("The server is not running")).to_be_visible()
        with Server(own, port):
            expect(page.get_by_text("Which app is this?")).to_be_visible()
            expect(page.locator("reviewbot-drafts")).to_have_count(0)
            page.get_by_label("App to draft as").select_option(label="Fernly")
            expect(drafts(page).first).to_contain_text("Hi Nadia")

            other = console(context, NADIA, app=2, name="Pirates")
            other.get_by_label("App to draft as").select_option(label="<b>pirate</b>")
            expect(other.get_by_role("listbox")).to_contain_text("All hands are sorry <3")
            expect(drafts(console(context, NADIA)).first).to_contain_text("Hi Nadia")
        expect(page.get_by_text("The server is not running")).to_be_visible()
        show(page, BEN)
        expect(page.locator("reviewbot-drafts")).to_contain_text("No drafts until")


def test_it_says_when_it_is_not_paired(server, tmp_path):
    with browser(Cli(tmp_path), server.port) as context:
        expect(console(context).get_by_text("not paired")).to_be_visible()


def test_it_says_when_the_server_runs_another_version(cli):
    def newer(socket):
        if json.loads(socket.recv())["protocol"] != 2:
            socket.close(4426)

    port = free_port()
    with serve(newer, "127.0.0.1", port) as mock, browser(cli, port) as context:
        threading.Thread(target=mock.serve_forever, daemon=True).start()
        expect(console(context).get_by_text("another version")).to_be_visible()
