"""`report`: every figure against a calculation of its own, and the page in a browser."""

import csv
import json
import math
import random
import statistics
from collections import Counter
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest
from playwright.sync_api import sync_playwright

from reviewbot import Database, Inbox
from reviewbot.reporting.report import Days
from support.consoles import CHROMIUM
from support.product import Cli, write_csv

HEADER = ["id", "author", "review", "rating", "date", "version", "reply", "reply_date"]
TEXTS = {
    "crash": ["The app crashes on start", "It crashes when I open it", "Keeps crashing at launch"],
    "ads": ["Far too many ads", "Too many ads, they are everywhere", "There are too many ads now"],
    "praise": ["Lovely app, thank you", "Great app", "Me encanta esta aplicación, muchas gracias"],
}
MAY = ("--since", "2025-05-01", "--until", "2025-05-31")


def report(cli, *arguments):
    return json.loads(cli("report", "--format", "json", *arguments).stdout)


def imported(cli, tmp_path, rows):
    cli("import", write_csv(tmp_path / "a.csv", [HEADER, *rows]), "--app", "com.acme")


@pytest.fixture(scope="module")
def two_months(tmp_path_factory):
    rng, rows, folder = random.Random(1), [], tmp_path_factory.mktemp("report")
    for number in range(260):
        at = datetime(2025, 4, 1, tzinfo=UTC) + timedelta(minutes=rng.randrange(61 * 24 * 60))
        kind = rng.choices(["crash", "ads", "praise", ""], [8 if at.month == 5 else 1, 3, 5, 2])[0]
        hours = rng.choice([None, None, 2, 30, 100]) if kind else None
        rows.append(
            {
                "id": f"r{number}",
                "kind": kind,
                "text": rng.choice(TEXTS[kind]) if kind else "",
                "rating": rng.choice([4, 5] if kind in ("praise", "") else [1, 2]),
                "at": at,
                "version": rng.choice(["4.9", "4.10"]),
                "hours": hours,
            }
        )
    table = [
        [r["id"], f"Person {r['id']}", r["text"], r["rating"], r["at"].isoformat(), r["version"]]
        + (
            ["Thanks.", (r["at"] + timedelta(hours=r["hours"])).isoformat()]
            if r["hours"]
            else [""] * 2
        )
        for r in rows
    ]
    imported(cli := Cli(folder / "home"), folder, table)
    return cli, rows


def check_ratings(found, rows):
    stars = [row["rating"] for row in rows]
    assert (found["reviews"], found["ratings"]) == (sum(bool(r["text"]) for r in rows), len(rows))
    assert found["mean_rating"] == (
        pytest.approx(statistics.mean(stars), abs=1e-3) if rows else None
    )


def test_every_figure_agrees_with_the_rows(two_months):
    cli, rows = two_months
    found = report(cli, *MAY)
    april, may = ([row for row in rows if row["at"].month == month] for month in (4, 5))
    for period, own in ((found, may), (found["previous"], april)):
        check_ratings(period, own)
        hours = [row["hours"] for row in own if row["hours"]]
        count, rate, z = period["reviews"], len(hours) / period["reviews"], 1.96
        assert period["reply_rate"] == pytest.approx(rate, abs=1e-4)
        assert period["median_reply_hours"] == statistics.median(hours)
        half = z * math.sqrt(rate * (1 - rate) / count + z**2 / 4 / count**2)
        wilson = [(rate + z**2 / 2 / count + sign * half) / (1 + z**2 / count) for sign in (-1, 1)]
        assert period["reply_rate_interval"] == pytest.approx(wilson, abs=1e-3)
        low, high = period["mean_rating_interval"]
        error = statistics.stdev(row["rating"] for row in own) / math.sqrt(len(own))
        assert (high - low) / 2 == pytest.approx(1.98 * error, rel=0.01)

    assert [each["version"] for each in found["versions"]] == ["4.10", "4.9"]
    for each in found["versions"]:
        check_ratings(each, [row for row in may if row["version"] == each["version"]])
    check_ratings(found["stores"][0], may)
    spanish = next(each for each in found["languages"] if each["language"] == "es")
    check_ratings(spanish, [row for row in may if row["text"] == TEXTS["praise"][2]])
    assert len(found["timeline"]) == 61
    for step in found["timeline"]:
        check_ratings(step, [row for row in rows if str(row["at"].date()) == step["since"]])

    mean = statistics.mean(row["rating"] for row in may)
    for topic, kind in zip(found["topics"], ("crash", "ads"), strict=True):
        assert kind in topic["name"]
        assert sorted(topic["ids"]) == sorted(row["id"] for row in may if row["kind"] == kind)
        assert topic["previous"] == sum(row["kind"] == kind for row in april)
        rest = statistics.mean(row["rating"] for row in may if row["kind"] != kind)
        assert topic["star_cost"] == pytest.approx(rest - mean, abs=1e-3)
    assert found["topics"][0]["trend"] == "rising"
    assert found["stores"][0]["topics"] == {t["name"]: t["reviews"] for t in found["topics"]}
    waiting = {row["id"] for row in may if row["text"] and not row["hours"]}
    assert len({each["id"] for each in found["unanswered"]} & waiting) == 10
    assert found["after_reply"] is None
    assert "One export has no earlier ratings" in found["notes"][-1]
    assert report(cli, *MAY) == found


@pytest.mark.parametrize(
    ("since", "until", "before"),
    [
        ("2024-03-01", "2024-03-31", ("2024-02-01", "2024-02-29")),
        ("2025-01-01", "2025-03-31", ("2024-10-01", "2024-12-31")),
        ("2025-03-01", "2025-03-30", ("2025-01-30", "2025-02-28")),
        ("2025-03-05", "2025-03-05", ("2025-03-04", "2025-03-04")),
    ],
)
def test_the_period_before_is_as_long(since, until, before):
    previous = Days(date.fromisoformat(since), date.fromisoformat(until)).previous
    assert (str(previous.since), str(previous.until)) == before


def test_both_days_are_included_in_utc_whatever_the_machines_zone(cli, tmp_path):
    times = {
        "2025-04-30T23:59:59Z": 1,
        "2025-05-01T01:00:00+02:00": 1,  # still April
        "2025-04-30T20:00:00-04:00": 2,  # May has begun
        "2025-05-31T23:59:59Z": 4,
        "2025-05-31T20:00:00-04:00": 5,  # June has begun
    }
    rows = [[at, "", f"Review of {at}", stars, at, "", "", ""] for at, stars in times.items()]
    imported(cli, tmp_path, [*rows, ["x", "", "No date", 3, "", "", "", ""]])
    found = json.loads(cli("report", "--format", "json", *MAY, TZ="Pacific/Auckland").stdout)
    assert (found["reviews"], found["mean_rating"], found["previous"]["reviews"]) == (2, 3, 2)
    assert "Reviews with no date are left out: 1." in found["notes"]
    assert report(cli)["until"] == "2025-06-01"
    empty = report(cli, "--since", "2030-01-01")
    assert (empty["reviews"], empty["mean_rating"], empty["reply_rate"]) == (0, None, None)
    assert "before it begins" in cli.fails(
        "report", "--since", "2025-06-01", "--until", "2025-05-01"
    )


def test_an_edited_review_counts_once_and_its_change_is_set_beside_those_with_no_reply(
    cli, tmp_path
):
    def row(number, stars, day, replied=None):
        reply = ["Sorry.", f"2025-05-{replied:02}T12:00:00Z"] if replied else ["", ""]
        at = f"2025-05-{day:02}T06:00:00Z" if day < 32 else "2025-06-02T06:00:00Z"
        return [f"gp:{number}", "", f"Review {number} with {stars} stars", stars, at, "", *reply]

    first = [row(1, 1, 2, 2), row(2, 2, 3, 4), row(3, 3, 4, 4), row(4, 1, 5), row(5, 2, 6)]
    imported(cli, tmp_path, [*first, row(6, 1, 7), row(7, 5, 8, 8)])
    # Raised and lowered after a reply; raised with none; raised before its reply; moved to June.
    later = [row(1, 5, 10, 2), row(3, 2, 11, 4), row(4, 3, 12), row(6, 2, 13, 14), row(7, 4, 32, 8)]
    imported(cli, tmp_path, [*later, row(8, 3, 20, 9)])  # and one whose first version was not seen
    found = report(cli, *MAY)
    assert (found["reviews"], found["mean_rating"]) == (7, pytest.approx(19 / 7, abs=1e-3))
    assert (found["replied"], found["timed_replies"], found["median_reply_hours"]) == (5, 4, 18)
    replied, others = found["after_reply"].values()
    assert [replied[n] for n in ("reviews", "raised", "lowered", "mean_change")] == [3, 1, 1, 1]
    assert [others[n] for n in ("reviews", "raised", "lowered", "mean_change")] == [3, 2, 0, 1]
    assert "This shows no cause" in cli("report", *MAY).stdout

    with Database(cli.home) as database:
        inbox = Inbox(database)
        for review, text in zip(
            inbox.waiting("com.acme"), ("Thanks a lot.", "Thanks a bit."), strict=False
        ):
            inbox.record_reply(replace(review, key=None), text, ["Thanks a lot."])
    assert Counter(report(cli, "--since", "2025-05-01")["drafts"]) == Counter(as_is=1, edited=1)

    cli("export", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {(each["id"], each["rating"]): each for each in csv.DictReader(file)}
    assert (rows["gp:4", "3"]["earlier_rating"], rows["gp:5", "2"]["earlier_rating"]) == ("1", "")


def test_export_has_each_reviews_topic_and_is_read_back_unchanged(two_months, tmp_path):
    cli, _ = two_months
    cli("export", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        row = next(each for each in csv.DictReader(file) if each["text"] == TEXTS["crash"][0])
    assert (row["subject"], "crash" in row["topic"]) == ("crash", True)
    assert "0 added, 0 updated" in cli("import", tmp_path / "out.csv").stderr


def test_the_page_loads_nothing_names_nobody_and_shows_text_as_text(cli, tmp_path):
    text = "Crashes on start <img src=x onerror=alert(1)> $x^$ Quentin Zabala, q@mail.example"
    rows = [
        [n, author, f"{text} {n}", 1, f"2025-05-0{n}", "<b>4</b>", "", ""]
        for n, author in enumerate(("Quentin Zabala", "Ana Roy", "Ben Ray", "Ada Lind"), 1)
    ]
    imported(cli, tmp_path, rows)
    cli("topics", "list")
    cli("topics", "rename", 1, "</svg><script>alert(2)</script> $\\frac$ 落ちる")
    cli("report", "--output", path := tmp_path / "report.html")
    assert not [word for word in ("Quentin", "Zabala", "mail.example") if word in path.read_text()]
    with sync_playwright() as playwright:
        page, requests = playwright.chromium.launch(executable_path=CHROMIUM).new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        assert requests == [path.as_uri()]
        assert [page.locator(tag).count() for tag in ("img, script, b", "svg")] == [0, 2]
        assert all(
            words in page.inner_text("body") for words in ("<img src=x", "落ちる", "<b>4</b>")
        )
