"""Times the inbox page and the Console panel in Chromium, until the drafts are in the page."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from reviewbot.reviews import Review
from reviewbot_server import auth
from speed.servers import Server, about, running_server
from speed.timing import Row, timed

sys.path.append(str(Path(__file__).parents[2] / "tests"))
consoles, product = import_module("support.consoles"), import_module("support.product")

READING_SECONDS = 2  # that a person spends on a review, at the least
# Does something, and returns the seconds until a frame has drafts that were not there before.
UNTIL_DRAFTS = """async () => {
    const option = () =>
        document.querySelector("reviewbot-drafts")?.shadowRoot.querySelector("[role=option]");
    const [before, start] = [option(), performance.now()];
    %s;
    do await new Promise(requestAnimationFrame); while (!option() || option() === before);
    return (performance.now() - start) / 1000;
}"""
NEXT = """document.dispatchEvent(
    new KeyboardEvent("keydown", { altKey: true, shiftKey: true, code: "KeyN" }))"""


@contextmanager
def _page() -> Iterator[Page]:
    with sync_playwright() as playwright:
        options = {"executable_path": consoles.CHROMIUM, "args": [consoles.LOOPBACK_ONLY]}
        yield playwright.chromium.launch(**options).new_page()


def _open(page: Page, server: Server) -> None:
    page.goto(f"http://127.0.0.1:{server.port}/inbox/#{auth.new_code(server.home)}")
    page.evaluate(UNTIL_DRAFTS.replace("[option(),", "[null,") % "")


def first_screen(server: Server) -> float:
    with _page() as page:
        return timed(lambda: _open(page, server))


def rows(home: Path, reviews: Sequence[Review]) -> Iterator[Row]:
    with running_server(home) as server:
        client = server.client()
        client.ask(type="reviews")
        server.rest()
        alone = median(timed(partial(client.ask, **about(r))) for r in reviews[:30])
        with _page() as page:
            _open(page, server)
            times = []
            for _ in range(30):
                time.sleep(READING_SECONDS)
                times.append(page.evaluate(UNTIL_DRAFTS % NEXT))
        note = f"the slowest of 30 took {max(times) * 1000:.0f} ms"
        yield Row(
            "The next review in the inbox page, against the socket", median(times), alone, note
        )

        with consoles.browser(product.Cli(home), server.port) as context:
            page, times = consoles.console(context, name=reviews[0].app), []
            for start in range(30, 130, 10):
                cards = [about(each)["review"] for each in reviews[start : start + 10]]
                page.evaluate("cards => window.cards = cards", cards)
                times.append(page.evaluate(UNTIL_DRAFTS % "showReviews(cards)"))
                server.rest()
        memory = f"{server.megabytes:,} MB, with three apps' topics"
        yield Row("A Console page's first drafts, against the socket", median(times), alone, memory)
