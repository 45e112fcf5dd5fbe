"""In the Console, no reply is lost, and none reaches another review or another app."""

import time

import pytest
from playwright.sync_api import expect

from reviewbot import Database, Inbox
from support.consoles import BEN, CONSOLE, NADIA, SIGNE, browser, console, drafts, show, worker_of
from support.product import SAMPLE, Server, free_port

APP = "example.fernly"
OLGA = {"author": "Olga Brandt", "rating": 3, "text": "Please add a widget for the home screen."}


@pytest.fixture
def context(server):
    with browser(server.cli, server.port) as context:
        yield context


def replies_to(cli, review):
    with Database(cli.home) as database:
        query = """SELECT a.text FROM replies a JOIN reviews r ON r.key = a.review
                   WHERE author = ? AND a.key NOT IN deleted_replies ORDER BY a.key"""
        return [text for (text,) in database.connection.execute(query, (review["author"],))]


def becomes(read, expected):
    for _ in range(300):
        if read() == expected:
            break
        time.sleep(0.1)
    assert read() == expected


def publish(page, index, text):
    card = page.locator("review").nth(index)
    card.locator("textarea").fill(text)
    card.get_by_role("button", name="Publish").click()


def test_the_only_app_is_not_used_for_a_page_that_names_another(context):
    other = console(context, NADIA, app=2, name="Fernly Kids")
    expect(other.get_by_text("Which app is this?")).to_be_visible()
    expect(drafts(console(context, NADIA)).first).to_contain_text("Hi Nadia")
    expect(other.locator("reviewbot-drafts")).to_have_count(0)
    for app, outcome in ((2, "Which app is this?"), (1, "billing@fernly.example")):
        with context.expect_page() as opened:
            worker_of(context).evaluate(
                "info => chrome.contextMenus.onClicked.dispatch(info)",
                {"selectionText": BEN["text"], "pageUrl": CONSOLE.format(app)},
            )
        expect(opened.value.get_by_text(outcome).first).to_be_visible()


def test_typed_text_comes_back_with_its_review_and_no_other(context):
    page = console(context, NADIA, BEN)
    expect(drafts(page, 1).first).to_be_visible()
    boxes = page.locator("textarea")
    boxes.nth(1).press_sequentially("Only for Ben")
    show(page, BEN, OLGA)
    expect(boxes.first).to_have_value("Only for Ben")
    expect(boxes.nth(1)).to_have_value("")
    expect(boxes.nth(1)).not_to_be_focused()
    page.reload()
    show(page, OLGA, BEN)
    expect(boxes.nth(1)).to_have_value("Only for Ben")
    assert page.evaluate("typed") == {"Ben Castillo": "Only for Ben"}


def test_the_next_key_turns_an_answered_page_and_the_bar_covers_nothing(context):
    page = console(context, SIGNE)
    expect(page.get_by_text("Drafting as")).to_be_visible()
    page.evaluate("review => pages.push([review], [])", NADIA)
    page.evaluate("addEventListener('keydown', event => window.taken = event.defaultPrevented)")
    page.keyboard.press("Alt+Shift+N")
    expect(drafts(page).first).to_contain_text("Nadia")
    assert page.evaluate("taken")
    page.get_by_text("Next", exact=True).click(timeout=3000)
    expect(page.locator("reviewbot-drafts")).to_have_count(0)


def test_a_review_that_two_apps_share_gets_drafts_and_a_missing_part_is_named(context):
    page = console(context, NADIA, BEN)
    expect(drafts(page).first).to_be_visible()
    page.evaluate(
        "url => { history.pushState({}, '', url); document.body.append(' ') }", CONSOLE.format(2)
    )
    page.get_by_label("App to draft as").filter(has_text="Choose").select_option(APP)
    expect(page.get_by_text("Drafting as")).to_be_visible()
    expect(page.locator("reviewbot-drafts")).to_have_count(0)
    show(page, NADIA, OLGA)
    expect(drafts(page).first).to_contain_text("Nadia")
    page.evaluate("document.querySelectorAll('[debug-id=star-icons]').forEach(e => e.remove())")
    expect(page.get_by_text("Not found in the reviews: the stars.")).to_be_visible()


@pytest.mark.parametrize(
    "reply",
    [
        "Thanks!",
        "Thanks for the 5 stars :)",
        "It is fixed in 4.2, which came out on the 3rd. Enjoy",
    ],
)
def test_only_the_reply_is_read_of_what_stands_around_it(context, reply):
    page = console(context, SIGNE)
    for markup in (
        "<div>Replied yesterday</div><div>{}</div><div>Edit</div>",
        "<div>Replied a month ago</div><div>{}</div>",
        "<div>Your reply</div><div class='updated'>{}</div><span>2 Jan, 3:04 p.m.</span>",
        "<p>Am 2. Jan. 2026 geantwortet.</p><p>{}</p>",
        "<b>You</b><br>{} <a href='javascript:void(0)'>Edit reply</a>",
    ):
        page.locator(".conversation-content").evaluate(
            "(node, markup) => node.innerHTML = markup", markup.format(reply)
        )
        page.wait_for_timeout(250)
        page.get_by_role("button", name="Learn the reply").click()
        expect(page.get_by_label("To Signe Holm")).to_have_value(reply)


def test_a_published_reply_is_learned_whatever_becomes_of_its_card(own):
    port = free_port()
    with browser(own, port) as context:
        with Server(own, port):
            page = console(context, NADIA | {"leaves": True}, BEN)
            expect(drafts(page, 1).first).to_be_visible()
            publish(page, 0, "The card leaves.")
            becomes(lambda: replies_to(own, NADIA), ["The card leaves."])
            publish(page, 0, "The page\nturns.")
            show(page, OLGA)
            becomes(lambda: replies_to(own, BEN), ["The page\nturns."])

            show(page, BEN | {"reply": "The page\nturns."}, SIGNE)
            other = console(context, BEN | {"reply": "The page\nturns."}, SIGNE)
            other.get_by_role("button", name="Learn the 2 replies").click()
            expect(other.get_by_label("To Signe Holm")).to_have_value(SIGNE["reply"])
            assert replies_to(own, SIGNE) == []
            other.get_by_role("button", name="Learn these").click()
            becomes(lambda: replies_to(own, SIGNE), [SIGNE["reply"]])
            other.get_by_role("button", name="Undo").click()
            becomes(lambda: replies_to(own, SIGNE), [])
            other.close()

            page.get_by_role("button", name="Edit reply").first.click()
            publish(page, 0, "It is corrected.")
            becomes(lambda: replies_to(own, BEN), ["The page\nturns.", "It is corrected."])
            show(page, OLGA | {"fails": "yes"})
            publish(page, 0, "It fails.")
            show(page, NADIA | {"text": "Another page"})
            becomes(lambda: replies_to(own, OLGA), ["It fails."])
            show(page, OLGA)
            expect(page.locator("textarea").first).to_have_value("It fails.")
            becomes(lambda: replies_to(own, OLGA), [])
        expect(page.get_by_text("The server is not running")).to_be_visible()
        publish(page, 0, "The server is down.")
        page.reload()
        with Server(own, port):
            becomes(lambda: replies_to(own, OLGA), ["The server is down."])


def test_it_saves_the_corrected_text_retires_everywhere_and_leads_with_an_approval(own):
    own("import", SAMPLE / "inbox.csv")
    with Database(own.home) as database:
        inbox = Inbox(database)
        (waiting,) = (each for each in inbox.waiting(APP) if "charged" in each.text)
        inbox.approve(waiting, "Approved in the inbox.")
    approved = {"author": waiting.author, "rating": waiting.rating, "text": waiting.text}
    with Server(own) as server, browser(own, server.port) as context:
        other = console(
            context, NADIA | {"author": "Ana Roy"}, approved, approved | {"author": "Laura Lind"}
        )
        expect(drafts(other, 1).first).to_contain_text("Approved in the inbox.")
        expect(drafts(other, 2).first).to_contain_text("Hi Laura")
        drafts(other).first.click()
        page = console(context, NADIA)
        card = page.locator("review").first

        def more(action):
            card.get_by_text("More", exact=True).first.click()
            card.get_by_role("button", name=action).first.click()

        drafts(page).first.click()
        card.locator("textarea").fill("Hi Nadia, switch on Precise reminders.")
        more("Save as an answer")
        expect(drafts(page).first).to_contain_text("Your saved answer")
        assert "Hi {name}, switch on Precise reminders." in own("answers", "list").stdout
        card.get_by_role("button", name="Undo").click()
        expect(drafts(page).first).to_contain_text("Unrestricted")
        assert "Precise" not in own("answers", "list").stdout

        more("Drop one sentence")
        card.get_by_role("button", name="Unrestricted").click()
        card.get_by_role("button", name="Retire all").or_(card.get_by_text("Retired.")).click()
        other.bring_to_front()
        expect(drafts(other).first).not_to_contain_text("Unrestricted")


def test_an_export_that_comes_after_a_start_with_none_is_used(cli):
    with Server(cli) as server, browser(cli, server.port) as context:
        page = console(context, BEN, NADIA)
        expect(drafts(page).first).to_be_visible()
        publish(page, 0, "We are sorry.")
        expect(page.get_by_text("Learned.")).to_be_visible()
        cli("import", SAMPLE / "history.csv", "--app", APP)
        expect(drafts(page, 1).first).to_contain_text("missed reminders")
