"""Chromium with the real extension, on a stand-in Console page."""

import re
import shutil
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import expect, sync_playwright

STAND_IN = Path(__file__).with_name("console")
AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
CONSOLE = "https://play.google.com/console/u/0/developers/1/app/{}/user-feedback/reviews"
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
NADIA = {"author": "Nadia Okafor", "rating": 2, "text": "I never get the watering notifications."}
BEN = {"author": "Ben Castillo", "rating": 1, "text": "You charged my card twice this month."}
SIGNE = {"author": "Signe Holm", "rating": 5, "text": "Lovely app!", "reply": "Thank you, Signe!"}

expect.set_options(timeout=30_000)


@contextmanager
def browser(cli, port, folder=None):
    folder = folder or cli("extension", "--port", port).stdout.strip()
    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            "",
            executable_path=CHROMIUM,
            headless=False,
            args=["--headless=new", f"--load-extension={folder}", LOOPBACK_ONLY],
            ignore_default_args=["--disable-extensions"],
            permissions=["clipboard-read", "clipboard-write"],
            viewport={"width": 1060, "height": 900},
        )
        context.route(
            re.compile("^https://"), lambda route: route.fulfill(path=stand_in(route.request.url))
        )
        yield context
        context.close()


def stand_in(url):
    return STAND_IN / ("stand-in.js" if url.endswith(".js") else "index.html")


def console(context, *reviews, app=1, name="Fernly: Plant care"):
    page = context.new_page()
    page.goto(f"{CONSOLE.format(app)}#{quote(name)}")
    expect(page.locator("reviewbot-bar")).to_be_attached()
    show(page, *reviews)
    return page


def show(page, *reviews):
    page.evaluate("reviews => showReviews(reviews)", list(reviews))


def drafts(page, card=0):
    return page.locator("review").nth(card).get_by_role("listbox").get_by_role("option")


def violations(page, selector="html"):
    page.evaluate(AXE.read_text())
    found = page.evaluate("selector => axe.run(selector)", selector)
    assert found["passes"]
    return [(each["id"], each["nodes"][0]["failureSummary"]) for each in found["violations"]]


def worker_of(context):
    return (
        context.service_workers[0]
        if context.service_workers
        else context.wait_for_event("serviceworker")
    )
