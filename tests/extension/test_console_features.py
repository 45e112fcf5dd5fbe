"""The extension in the Console: completion, shortcuts, learning, accessibility and pairing."""

import json
import re
import zipfile

import pytest
from playwright.sync_api import expect

from reviewbot import Database
from reviewbot.reviews import Reply, Review
from support.consoles import (
    BEN,
    CONSOLE,
    NADIA,
    SIGNE,
    browser,
    console,
    drafts,
    show,
    violations,
    worker_of,
)
from support.fake_chat import FakeChat
from support.product import Server

BEEPS = {"author": "Teo Marchetti", "rating": 2, "text": "The barcode scanner beeps far too loudly"}


@pytest.fixture
def context(server):
    with browser(server.cli, server.port) as context:
        yield context


def ghost(page):
    return page.locator("reviewbot-ghost .rest")


def test_grey_text_continues_and_tab_undo_and_input_methods_work(context):
    page = console(context, NADIA, BEN)
    expect(drafts(page).first).to_be_visible()  # so the page has connected
    box = page.locator("textarea").first
    box.press_sequentially("Hi Nadia, sorry about the mi")
    expect(ghost(page)).to_contain_text("ssed reminders")
    page.keyboard.press("Tab")
    expect(box).to_have_value("Hi Nadia, sorry about the missed reminders.")
    page.keyboard.press("ControlOrMeta+z")
    assert "reminders" not in box.input_value()

    box.fill("Hi Nadia, sorry about the")
    box.press("Space")
    expect(ghost(page)).not_to_be_empty()
    devtools = context.new_cdp_session(page)
    devtools.send("Input.imeSetComposition", {"text": "に", "selectionStart": 1, "selectionEnd": 1})
    expect(ghost(page)).to_be_empty()
    devtools.send("Input.insertText", {"text": "日本"})
    page.keyboard.press("Tab")
    expect(box).not_to_be_focused()
    expect(box).to_have_value("Hi Nadia, sorry about the 日本")


def test_shortcuts_work_across_two_pages(context):
    page = console(context, NADIA, SIGNE, BEN)
    page.evaluate("review => pages.push([review])", BEEPS)
    expect(drafts(page, 2).nth(1)).to_be_visible()
    first, second = drafts(page).locator(".text").all_inner_texts()[:2]
    for key, text in (("N", ""), ("1", first), ("2", second)):
        page.keyboard.press(f"Alt+Shift+{key}")
        expect(page.locator("textarea:focus")).to_have_value(text)
    page.keyboard.press("Alt+Shift+O")
    expect(drafts(page).locator(".text").first).not_to_have_text(first)
    assert not {first, second} & {*drafts(page).locator(".text").all_inner_texts()}
    page.keyboard.press("Alt+Shift+X")
    expect(drafts(page)).to_have_count(0)

    page.keyboard.press("Alt+Shift+N")
    page.keyboard.type("My own words")
    page.keyboard.press("Alt+Shift+1")
    expect(page.get_by_text("The box has your own words")).to_be_visible()
    assert page.evaluate("typed")["Ben Castillo"] == "My own words"
    page.keyboard.press("Alt+Shift+1")
    assert "billing@" in page.evaluate("typed")["Ben Castillo"]
    page.keyboard.press("Alt+Shift+N")
    expect(page.get_by_text("Not published on this page: 2")).to_be_visible()
    page.keyboard.press("Alt+Shift+N")
    expect(page.locator("reviewbot-drafts")).to_have_count(1)
    expect(drafts(page)).to_have_count(3)
    page.keyboard.press("Alt+Shift+N")
    page.keyboard.press("Alt+Shift+1")
    assert page.evaluate("typed")["Teo Marchetti"]


def test_cards_in_view_go_first_and_none_is_drafted_in_another_apps_voice(context):
    page = console(context)
    page.evaluate(
        """reviews => {
            showReviews(reviews);
            scrollTo(0, 1e6);
            window.order = [];
            const panels = () => [...document.querySelectorAll("reviewbot-drafts")];
            setInterval(() => panels().forEach((panel, n) => {
                const drafted = panel.shadowRoot.querySelector("[role=option]");
                if (drafted && !order.includes(n)) order.push(n);
            }), 5);
        }""",
        [NADIA | {"text": f"It crashes at step {n}"} for n in range(30)],
    )
    page.wait_for_function("order.length === 30")
    assert page.evaluate("order[0]") > 20
    page.evaluate(
        "url => { history.pushState({}, '', url); document.body.append(' ') }", CONSOLE.format(2)
    )
    expect(page.get_by_text("Which app is this?")).to_be_visible()
    expect(page.locator("reviewbot-drafts")).to_have_count(0)


def test_a_translated_review_gets_a_draft_in_the_language_that_the_banner_names(context):
    page = console(context)
    page.evaluate("document.documentElement.lang = 'de'")
    show(page, NADIA | {"banner": "Übersetzt aus dem Portugiesischen -"})
    expect(drafts(page).last).to_contain_text(re.compile("Sentimos|Agradecemos"))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_panel_explains_the_priority_and_passes_axe(context, scheme):
    page = console(context, BEN, NADIA, SIGNE)
    page.emulate_media(color_scheme=scheme)
    expect(page.get_by_text("Needs a person: billing")).to_be_visible()
    page.get_by_text("Why").first.click()
    expect(page.locator(".why.sentiment").first).to_contain_text(BEN["text"])
    page.get_by_text("More").first.click()
    drafts(page, 1).first.click()
    assert violations(page, "reviewbot-drafts, reviewbot-bar") == []


def test_it_learns_saves_retires_tailors_and_recovers(own):
    reply = "You can mute the scanner in the menu."
    with FakeChat() as chat, Server(own) as server, browser(own, server.port) as context:
        own("settings", "--llm-url", chat.url)
        again = BEEPS | {
            "author": "Ana Roy",
            "text": "Why does the barcode scanner beep so loudly?",
        }
        page = console(context, BEEPS, again, BEN | {"fails": "yes"}, SIGNE)
        expect(drafts(page, 2).nth(1)).to_be_visible()
        for index, text in ((2, "This never goes out."), (0, reply)):
            page.locator("textarea").nth(index).fill(text)
            page.locator("review").nth(index).get_by_role("button", name="Publish").click()
        expect(drafts(page, 1).first).to_contain_text(reply)
        page.get_by_role("button", name="Learn the reply on this page").click()
        page.get_by_role("button", name="Learn these").click()
        expect(page.get_by_role("button", name="Learn the")).to_have_count(0)

        def more(action):
            card = page.locator("review").nth(2)
            card.get_by_text("More", exact=True).first.click()
            card.get_by_role("button", name=action).click()
            return card.get_by_role("status")

        chat.text = "Sorry about the double charge."
        chat.speak.clear()
        more("Shorten")
        page.locator("review").nth(1).get_by_role("button", name="Other drafts").click()
        expect(drafts(page, 1).first).not_to_contain_text(reply)  # the larger model is still busy
        chat.speak.set()
        expect(drafts(page, 2).last).to_contain_text("Tailored by")
        expect(more("Save as an answer")).to_contain_text("Saved")
        expect(more("Retire")).to_contain_text("Retired")
        listed = own("answers", "list").stdout
        assert ("{name}" in listed, "Retired: " in listed) == (True, True)
        (app,) = own.apps()
        assert (app["replies"], app["drafts"]) == (146, {"as_is": 0, "edited": 0, "ignored": 1})
        assert not [p for p in own.home.glob("store*") if b"never goes out" in p.read_bytes()]

        devtools = context.new_cdp_session(page)
        devtools.send("ServiceWorker.enable")
        devtools.send("ServiceWorker.stopAllWorkers")
        show(page, NADIA)
        expect(drafts(page).first).to_contain_text("Hi Nadia")


def test_the_zip_has_no_token_and_pairs_by_a_code(server, tmp_path):
    server.cli("extension", "--zip", tmp_path / "extension.zip")
    with zipfile.ZipFile(tmp_path / "extension.zip") as archive:
        assert not [
            name for name in archive.namelist() if server.token.encode() in archive.read(name)
        ]
        assert json.loads(archive.read("manifest.json"))["icons"]["128"] in archive.namelist()
        archive.extractall(folder := tmp_path / "unpacked")
    (folder / "pairing.json").write_text(json.dumps({"port": server.port}))  # not the usual port
    with browser(server.cli, server.port, folder) as context:
        popup = context.new_page()
        popup.goto(worker_of(context).url.replace("background.js", "popup.html"))
        expect(popup.get_by_role("status")).to_contain_text("not paired")
        popup.get_by_label("Code").fill("0000-0000")
        popup.get_by_role("button", name="Pair").click()
        expect(popup.get_by_role("status")).to_contain_text("That code is wrong")
        popup.get_by_label("Code").fill(server.cli("pair").stdout.strip())
        popup.get_by_role("button", name="Pair").click()
        expect(popup.get_by_role("listitem")).to_have_text(
            "Fernly: 144 replies, model trained today"
        )
        popup.close()
        expect(drafts(console(context, NADIA)).first).to_contain_text("Hi Nadia")


def test_a_sentence_is_retired_after_a_preview_and_brought_back(own):
    guide = "There is a full guide at https://fernly.example/reminders"
    with Database(own.home) as database:
        database.add([Review("No alerts", 2, "example.fernly", reply=Reply(f"Sorry. {guide}"))])
    own("issues", "add", "billing", "--like", BEN["text"], "--say", "We are on it.", "--yes")
    with Server(own) as server, browser(own, server.port) as context:
        page = console(context, NADIA, BEN)
        expect(drafts(page, 1).first).to_contain_text("Your known issue “billing”")
        card, sentence = page.locator("review").first, "The full guide is at"
        card.get_by_text("More", exact=True).first.click()
        card.get_by_role("button", name="Drop one sentence").click()
        card.get_by_role("button", name="The full guide").click()
        expect(card.get_by_role("status")).to_contain_text("much the same")
        assert "Retired" not in own("answers", "list").stdout
        card.get_by_role("button", name="Only the one I chose").click()
        expect(card.get_by_role("status")).to_contain_text("Retired")
        expect(card.get_by_role("listbox")).not_to_contain_text(sentence)
        card.get_by_role("button", name="Undo").click()
        expect(drafts(page).first).to_contain_text(f"choose Unrestricted. {sentence}")
