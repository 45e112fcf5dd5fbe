"""The inbox page in Chromium, against the real server."""

import os
import socket

import httpx
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from reviewbot import Database, Inbox
from support.consoles import NADIA, browser, console, violations
from support.fake_chat import FakeChat
from support.fake_stores import PACKAGE, FakePlay
from support.inbox_pages import approved, click, editor, go, inbox_page, open_review, options, rows
from support.product import SAMPLE, Server, free_port, write_csv

APP = "example.fernly"
MARKUP = "<img src=x onerror=alert(1)> <b>bold</b>"
# Holds back what the page sends, as a busy server would.
SLOW = """() => {
    const send = WebSocket.prototype.send, held = [];
    WebSocket.prototype.send = function (data) { held.push(() => send.call(this, data)) };
    window.release = () => { WebSocket.prototype.send = send; held.forEach(each => each()) };
}"""


@pytest.fixture
def waiting(own):
    own("import", SAMPLE / "inbox.csv")
    return own


def add(cli, folder, *reviews):
    table = [["author", "rating", "text"], *reviews]
    cli("import", write_csv(folder / "more.csv", table), "--app", APP)


def test_only_the_pages_own_origin_is_admitted_and_a_code_works_once(server):
    address = f"http://127.0.0.1:{server.port}"
    get = httpx.Client(base_url=address, trust_env=False).get
    assert "default-src 'none'" in get("/inbox/").headers["content-security-policy"]
    assert get("/inbox/", headers={"Origin": "https://example.com"}).status_code == 403
    assert get("/inbox/", headers={"Host": "rebound.example"}).status_code == 403
    assert get("/inbox/%2e%2e/browser/manifest.json").status_code == 404
    with pytest.raises(InvalidStatus, match="403"):
        connect(server.url, origin=f"http://127.0.0.1:{server.port + 1}", proxy=None)
    with inbox_page(server.cli, server.port) as page:
        expect(page.get_by_text("Nothing is waiting")).to_be_visible()
        assert (page.url, server.token in page.link) == (f"{address}/inbox/", False)
        second = page.context.browser.new_page()
        second.goto(page.link)
        expect(second.get_by_text("That code is wrong, used or too old")).to_be_visible()
        assert violations(second) == []
    with browser(server.cli, server.port) as context:
        tab = console(context, NADIA)
        with context.expect_page() as opened:
            tab.get_by_role("button", name="Open the inbox").click()
        expect(opened.value.get_by_text("Nothing is waiting")).to_be_visible()


def test_deciding_by_keyboard_never_loses_or_misplaces_a_text(waiting):
    port, press = free_port(), lambda key: page.keyboard.press(key)
    with Server(waiting, port) as server, inbox_page(waiting, port) as page:
        expect(rows(page).first).to_contain_text("billing")
        rows(page).nth(1).click()
        page.keyboard.type("Half a thought")
        press("Alt+Shift+P")
        expect(options(page).first).to_contain_text("billing@")
        press("Alt+Shift+1")
        first = editor(page).input_value()
        press("Control+Enter")
        expect(editor(page)).to_have_value("Half a thought")
        press("Control+Enter")
        expect(page.get_by_text("This text is from earlier")).to_be_visible()
        assert list(approved(waiting).values()) == [first]
        press("Alt+Shift+U")
        expect(editor(page)).to_have_value(first)
        assert approved(waiting) == {}

        page.evaluate(SLOW)
        press("Control+Enter")
        page.keyboard.type(" More.")
        page.evaluate("release()")
        expect(page.get_by_role("button", name="Approve the change")).to_be_visible()
        expect(editor(page)).to_have_value(f"{first} More.")
        assert list(approved(waiting).values()) == [first]
        press("Control+Enter")
        expect(page.get_by_role("button", name="Skip")).to_be_visible()
        assert list(approved(waiting).values()) == [f"{first} More."]

        open_review(page, "watering notifications")
        editor(page).fill("")
        page.keyboard.type("Hi Nadia, sorry about the mi")
        expect(page.locator("reviewbot-ghost .rest")).to_contain_text("ssed reminders")
        press("Tab")
        page.evaluate(SLOW)
        with Database(waiting.home) as database:
            (review,) = (r for r in Inbox(database).waiting(APP) if "Nadia" in r.author)
            Inbox(database).approve(review, "From the terminal.")
        press("Control+Enter")
        page.evaluate("release()")
        expect(page.get_by_text("already decided in the inbox")).to_be_visible()
        assert approved(waiting)[review.author] == "From the terminal."
        expect(editor(page)).to_have_value("Hi Nadia, sorry about the missed reminders.")

        open_review(page, "humidity")
        editor(page).fill("From the first tab")
        other = page.context.new_page()
        other.goto(page.url)
        editor(other).fill("From the second tab")
        click(other, "Approve")
        expect(rows(other)).to_have_count(3)
        other.close()
        expect(page.get_by_text("decided elsewhere")).to_be_visible()
        expect(editor(page)).to_have_value("From the first tab")
        click(page, "Take back")

        go(page, "Waiting")
        expect(rows(page)).to_have_count(4)
        rows(page).first.click()
        press("Alt+Shift+R")
        expect(rows(page)).to_have_count(3)
        waiting("serve", "--stop", "--port", port)
        assert server.process.wait(30) == 0
        expect(page.get_by_text("The server is not running")).to_be_visible()
        editor(page).fill("Typed while it was down")
        with Server(waiting, port):
            page.reload()
            expect(editor(page)).to_have_value("Typed while it was down")
            page.wait_for_function("() => localStorage.unsaved === '{}'")
            page.reload()
            expect(editor(page)).to_have_value("Typed while it was down")
    assert "Typed while" in waiting("inbox", typed="s\ns\ns\n").stdout
    waiting("erase", "--text", "Typed while it was down", "--yes")
    assert not [p for p in waiting.home.glob("store*") if b"Typed while" in p.read_bytes()]


def test_searching_groups_translating_and_teaching(waiting, tmp_path):
    praise = [[name, 5, "Great app"] for name in ("Laura Lind", "Omar Haddad", "x_99")]
    german = ["Jonas Weber", 1, "Die App stürzt beim Start immer sofort ab."]
    add(waiting, tmp_path, *praise, german, [MARKUP, 2, MARKUP])
    with FakeChat() as chat, Server(waiting) as server, inbox_page(waiting, server.port) as page:
        open_review(page, MARKUP)
        expect(page.locator("main img, main .prose b")).to_have_count(0)
        expect(page.get_by_text("11 reviews", exact=True)).to_be_visible(timeout=90_000)
        page.get_by_label("Search").fill("crashes when opening")
        expect(rows(page).filter(has_text="stürzt")).to_contain_text("Similar")
        expect(rows(page).filter(has_text="Great app")).to_have_count(0)
        page.get_by_label("Language").select_option("de")
        expect(rows(page)).to_have_count(1)
        click(page, "Translate")
        expect(page.get_by_text("no translator")).to_be_visible()
        page.get_by_text("More", exact=True).last.click()
        click(page, "Read in my language")
        expect(page.locator(".answer .translation")).to_contain_text("the starter's own original")
        expect(editor(page)).to_have_value("")
        page.evaluate("""() => { window.Translator = {
            create: async pair => ({ translate: async () => `From ${pair.sourceLanguage}` }) } }""")
        click(page, "Translate")
        expect(page.get_by_text("From de")).to_be_visible()
        waiting("settings", "--llm-url", chat.url)
        chat.text = "The app crashes."
        page.reload()
        click(page, "Translate")
        expect(page.locator(".translation")).to_contain_text("larger modelThe app crashes.")

        go(page, "Groups")
        click(page, "Answer together: short, 4 or 5 stars")
        for text, shown in (
            ("Hi Laura, thanks!", "The text greets Laura"),
            ("Thanks, {name}!", "Omar!"),
        ):
            page.get_by_label("One text for all").fill(text)
            click(page, "Show it for each")
            expect(page.get_by_text(shown).first).to_be_visible()
        page.get_by_label("Approve row 1").uncheck()
        click(page, "Show it for each")
        expect(page.get_by_role("button", name="Approve 2 replies")).to_be_enabled()
        page.get_by_label("Approve row 1").check()
        assert violations(page) == []
        click(page, "Approve 3 replies")
        expect(page.get_by_text("Approved 3.")).to_be_visible()
        thanks = {"Laura Lind": "Thanks, Laura!", "Omar Haddad": "Thanks, Omar!", "x_99": "Thanks!"}
        assert approved(waiting) == thanks

        go(page, "Known issues")
        click(page, "Declare a known issue")
        page.get_by_label("Name").fill("reminders")
        page.get_by_label("Reviews like").fill("I never get the watering notifications")
        page.locator("[name=say]").fill("We know about this, and are working on it.")
        click(page, "Preview")
        expect(page.get_by_role("table")).to_contain_text("Nadia")
        assert (violations(page), "reminders" in waiting("issues", "list").stdout) == ([], False)
        click(page, "Save")
        click(page, "Approve 1 reply")
        expect(page.get_by_role("button", name="Mark as fixed")).to_be_visible()
        assert "working on it" in approved(waiting)["Nadia Okafor"]

        go(page, "Answers")
        click(page, "Save an answer")
        page.get_by_label("For reviews like").fill("Is there a dark mode?")
        page.get_by_label("Say").fill("Dark mode is under Settings.")
        click(page, "Save")
        (article := tmp_path / "help.md").write_text("# Repotting\n\nPress Move to change a pot.")
        page.get_by_label("Add Markdown").set_input_files(article)
        expect(page.get_by_role("cell", name="Repotting")).to_be_visible()
        assert "Dark mode is under" in waiting("answers", "list").stdout

        go(page, "Settings")
        page.get_by_label("Contacts").fill("billing = money@fernly.example")
        page.get_by_role("button", name="Save").first.click()
        expect(page.get_by_text("Saved.")).to_be_visible()
        go(page, "Waiting")
        open_review(page, "charged my card")
        expect(options(page).first).to_contain_text("money@fernly.example")


def test_sync_publish_and_correct(cli, monkeypatch, tmp_path):
    with FakePlay() as store:
        store.connect(cli, monkeypatch, tmp_path)
        cli("app", "--new", "--app", PACKAGE)
        first, second = store.add("It crashes", 1), store.add("Too many ads", 2, "Ben Roy")
        with Server(cli) as server, inbox_page(cli, server.port) as page:
            click(page, "Sync")
            expect(page.get_by_text("2 added")).to_be_visible()
            go(page, "Waiting")
            for words in ("It crashes", "Too many ads"):
                open_review(page, words)
                editor(page).fill(f"About: {words}")
                click(page, "Approve")
                expect(rows(page).filter(has_text=words)).to_have_count(0)
            click(page, "Publish")
            expect(page.get_by_role("dialog")).to_contain_text("About: Too many ads")
            assert violations(page) == []
            page.keyboard.press("Escape")
            expect(page.get_by_text("Nothing was published")).to_be_visible()
            click(page, "Publish")
            expect(page.get_by_role("dialog")).to_be_visible()
            store.reviews[second].edit("No ads now")
            assert store.posts == []
            click(page, "Publish 2 replies")
            expect(page.get_by_text("Publishing needs a look")).to_be_visible()
            assert store.posts == [(first, "About: It crashes")]
            expect(page.get_by_role("article")).to_contain_text("Before the edit")
            expect(page.get_by_role("article")).to_contain_text("held back")

            go(page, "Sent")
            expect(editor(page)).to_have_value("About: It crashes")
            editor(page).fill("Corrected.")
            click(page, "Approve the correction")
            click(page, "Publish")
            click(page, "Publish 1 reply")
            expect(page.get_by_text("1 sent.")).to_be_visible()
            assert store.reviews[first].reply == "Corrected."

            cli("settings", "--play-key", "")
            go(page, "Waiting")
            click(page, "Approve")
            expect(page.get_by_text("Nothing is waiting")).to_be_visible()
            page.reload()
            go(page, "Approved")
            click(page, "Copy the reply")
            assert page.evaluate("navigator.clipboard.readText()") == "About: Too many ads"
            assert second in page.get_by_role("link", name="Open Google").get_attribute("href")
            click(page, "I have posted it")
            go(page, "Sent")
            expect(rows(page)).to_have_count(2)


def test_a_new_user_opens_the_page_drops_an_export_and_sees_every_screen(cli, tmp_path):
    port = free_port()
    try:
        with inbox_page(cli, port, viewport={"width": 900, "height": 700}) as page:
            (bad := tmp_path / "bad.csv").write_text("a,b\n1,2\n")
            page.get_by_label("Drop the files").set_input_files(bad)
            expect(page.get_by_text("no column for the review's text")).to_be_visible()
            files = {name: (SAMPLE / name).read_text() for name in ("history.csv", "inbox.csv")}
            page.evaluate(
                """files => {
                    const dataTransfer = new DataTransfer();
                    for (const name in files) dataTransfer.items.add(new File([files[name]], name));
                    dispatchEvent(new DragEvent("drop", { dataTransfer }));
                }""",
                files,
            )
            expect(page.get_by_role("progressbar")).to_be_visible()
            page.reload()
            expect(page.get_by_text("is now active")).to_be_visible(timeout=180_000)
            go(page, "Waiting")
            open_review(page, "watering notifications")
            expect(options(page).first).to_contain_text("missed reminders")
            if path := os.environ.get("REVIEWBOT_SCREENSHOT"):
                page.set_viewport_size({"width": 1200, "height": 720})
                expect(page.get_by_text("6 reviews", exact=True)).to_be_visible()
                open_review(page, "charged my card")
                options(page).first.click()
                page.screenshot(path=path)
            screens = (
                "Waiting",
                "Groups",
                "Sent",
                "Known",
                "Answers",
                "Import",
                "Settings",
                "Report",
            )
            for screen in screens:
                go(page, screen)
                expect(page.locator(".empty.waiting")).to_have_count(0)
                for scheme in ("light", "dark"):
                    page.emulate_media(color_scheme=scheme)
                    assert violations(page) == []
                assert page.locator("main").evaluate("e => e.scrollWidth <= e.clientWidth")
            topic = page.get_by_role("table").first.get_by_role("row").nth(1)
            count = int(topic.get_by_role("cell").nth(1).inner_text())
            topic.get_by_role("button").first.click()
            expect(rows(page)).to_have_count(count)
    finally:
        cli("serve", "--stop", "--port", port)


def test_open_gives_the_reason_when_the_server_cannot_start(cli):
    cli.home.mkdir()
    (cli.home / "settings.toml").write_text("device = 3")
    assert "`device` is wrong" in cli.fails("open", "--no-browser", "--port", free_port())
    with socket.create_server(("127.0.0.1", 0)) as other:
        assert "another program" in cli.fails("open", "--port", other.getsockname()[1])
