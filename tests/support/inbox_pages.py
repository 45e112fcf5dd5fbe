"""The inbox page in Chromium, and the steps that its tests share with those of VS Code."""

from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from reviewbot import Database, Inbox
from support.consoles import CHROMIUM, LOOPBACK_ONLY


@contextmanager
def inbox_page(cli, port, **options):
    """Fails if the page throws, breaks its content security policy or loads from elsewhere."""
    link = cli("open", "--no-browser", "--port", port).stdout.strip()
    faults = []
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=CHROMIUM, args=[LOOPBACK_ONLY])
        permissions = ["clipboard-read", "clipboard-write"]
        page = chromium.new_context(permissions=permissions, **options).new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda r: f"127.0.0.1:{port}/" in r.url or faults.append(r.url))
        page.goto(link)
        page.link = link
        yield page
    assert faults == []


def go(page, screen):
    page.get_by_role("navigation").get_by_role("button", name=screen).click()


def click(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def rows(page):
    return page.get_by_role("list", name="Reviews").get_by_role("button")


def options(page):
    return page.get_by_role("listbox").get_by_role("option")


def editor(page):
    return page.get_by_label("Your reply")


def open_review(page, words):
    rows(page).filter(has_text=words).click()
    expect(page.get_by_role("article")).to_contain_text(words)


def approved(cli):
    with Database(cli.home) as database:
        found = (each for app in database.apps() for each in Inbox(database).decisions(app))
        return {each.review.author: each.text for each in found}
