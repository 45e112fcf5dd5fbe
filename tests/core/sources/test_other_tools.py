"""Files that scrapers, review tools and Apple write. All of the samples are model-written."""

import json
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import pytest
from openpyxl import Workbook

from reviewbot.database import Database
from reviewbot.reviews import Reply, Review, Store
from reviewbot.sources.payloads import app_store_cells
from reviewbot.sources.reviews import read_file
from support.product import write_csv

CASES = Path(__file__).parents[2] / "cases/files"
APPLE, PLAY = Store.APP_STORE, Store.PLAY
SLOW = {"text": "Slow", "rating": 2}


def at(text):
    return int(datetime.fromisoformat(f"2025-03-{text}:00Z").timestamp()) * 1000


WIDGET = Review(
    "Blank widget\nThe widget goes blank each morning.",
    2,
    author="ana_r",
    at=at("01T09:00"),
    store=APPLE,
)
FROM_API = replace(WIDGET, id="00000000-0001-e240-0000-000100000000")
ADD_AGAIN = Reply("Sorry about that. Please add it again.", at("02T10:00"))


def reviews_in(path):
    return list(read_file(path).reviews)


def write_json(folder, value):
    (path := folder / "a.json").write_text(json.dumps(value))
    return path


def imported(cli):
    with Database(cli.home) as database:
        return [review for app in database.apps() for review in database.everything(app)]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("unmatched-reply-column.csv", replace(WIDGET, author="", reply=ADD_AGAIN)),
        ("app-store-connect-fields.csv", replace(FROM_API, reply=Reply(ADD_AGAIN.text))),
        ("app-store-connect-page.json", replace(FROM_API, reply=ADD_AGAIN)),
        ("apple-rss.json", replace(WIDGET, id="12345678901", version="3.1", thumbs_up=0)),
        (
            "appbot-columns.csv",
            Review(
                *("Charged twice\nSee title.", 1, "123456", "1234567890", "ana_r"),
                *(at("01T00:00"), "English", "3.1", APPLE),
            ),
        ),
    ],
)
def test_every_field_is_read(name, expected):
    assert reviews_in(CASES / name) == [expected]


@pytest.mark.parametrize("name", ["app-store-scraper.csv", "app-store-scraper.json"])
def test_a_reply_inside_an_object(cli, name):
    assert "New app default, App Store: 4 reviews, 3 replies." in cli("import", CASES / name).stderr
    scraped = json.loads((CASES / "app-store-scraper.json").read_text())
    assert [review.reply for review in imported(cli) if review.reply] == [
        Reply(each["developerResponse"]["body"], at(f"0{day}T10:00"))
        for day, each in enumerate(scraped[:3], 2)
    ]


@pytest.mark.parametrize(
    "cell",
    [
        '{"text": "Sorry", "date": "2025-03-02T10:00:00Z", "by": null}',
        "[{'content': 'Sorry', 'at': datetime.datetime(2025, 3, 2, 10, 0)}]",
        "{'body': 'Sorry', 'id': nan, 'modified': Timestamp('2025-03-02 10:00:00')}",
    ],
)
def test_other_spellings_of_an_object(cli, tmp_path, cell):
    path = write_csv(tmp_path / "a.csv", [[*SLOW, "From us"], [*SLOW.values(), cell]])
    cli("import", path, "--column", "reply=From us")
    assert imported(cli)[0].reply == Reply("Sorry", at("02T10:00"))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("platform-column.csv", {("default", APPLE, 2), ("default", PLAY, 1)}),
        ("two-stores-merged.csv", {("default", APPLE, 2), ("default", PLAY, 1)}),
        ("two-apps-nested.json", {("com.acme.maps", PLAY, 2), ("com.acme.calendar", PLAY, 2)}),
    ],
)
def test_each_row_goes_to_its_own_app_and_store(cli, name, expected):
    cli("import", CASES / name)
    assert {(review.app, review.store, review.rating) for review in imported(cli)} == expected
    assert "0 added, 0 updated, 2 unchanged" in cli("import", CASES / name).stderr


@pytest.mark.parametrize(
    ("value", "app", "store"),
    [
        ({"com.a.b": [SLOW], "com.a.c": []}, "com.a.b", PLAY),
        ({"com.a.b": {"ios": [SLOW]}}, "com.a.b", APPLE),
        ({"app": {"id": 123456789, "title": "Maps"}, "found": [SLOW]}, "123456789", APPLE),
        ({"appId": "a.b", "title": "Maps", "score": 4.5, "reviews": [SLOW]}, "a.b", PLAY),
        ({"app_name": "Maps", "platform": "iOS", "data": {"items": [SLOW]}}, "Maps", APPLE),
        ({"data": [{"type": "user-reviews", "attributes": SLOW | {"isEdited": False}}]}, "", APPLE),
        ({"first": SLOW | {"history": [{"text": "Fast", "rating": 5}]}}, "", PLAY),
        ([{"review": SLOW, "reply": float("nan")}], "", PLAY),
    ],
)
def test_wrappers_give_the_app_and_the_store_and_nothing_else(tmp_path, value, app, store):
    assert reviews_in(write_json(tmp_path, value)) == [Review("Slow", 2, app, store=store)]


def test_an_apps_name_makes_a_new_app_only_where_it_must(cli, tmp_path):
    cli("import", write_json(tmp_path, SLOW | {"app name": "Maps"}), "--app", "a.maps")
    assert "App a.maps," in cli("import", tmp_path / "a.json").stderr
    cli("app", "--name", "Maps")
    cli("import", write_json(tmp_path, [SLOW | {"app name": name} for name in ("Maps", "Clock")]))
    assert [(app["app"], app["reviews"]) for app in cli.apps()] == [("Clock", 1), ("a.maps", 1)]


def test_a_second_column_for_a_part_is_unused_if_it_holds_something_else(tmp_path):
    rows = [["review", "rating", "comment"], ["Slow", 2, "Ask Bo"], ["", 5, "Ignore"]]
    file = read_file(write_csv(tmp_path / "a.csv", rows))
    assert (len(file.reviews), len(file.ratings), file.layout.unused()) == (1, 1, ["comment"])
    assert '"comment" was not read as the text' in next(iter(file.warnings))


def test_the_subject_in_a_sheet_of_drafts_is_no_title(tmp_path):
    path = write_json(tmp_path, SLOW | {"subject": "slow", "helpfulness": 0.2})
    assert reviews_in(path) == [Review("Slow", 2)]


def test_apples_xml_feed(tmp_path):
    (path := tmp_path / "feed.xml").write_text(
        '<feed xmlns:im="http://itunes.apple.com/rss" xmlns="http://www.w3.org/2005/Atom">'
        "<id>https://apple.example/us/rss/customerreviews/id=123456/xml</id>"
        "<entry><im:name>Acme</im:name></entry><entry><title>Blank widget</title>"
        '<content type="text">The widget goes blank each morning.</content>'
        '<content type="html">&lt;p&gt;</content><im:rating>2</im:rating>'
        "<author><name>ana_r</name></author><updated>2025-03-01T09:00:00Z</updated></entry></feed>"
    )
    assert reviews_in(path) == [replace(WIDGET, app="123456")]


def test_a_linked_reply_that_the_page_lacks_is_unknown(cli, tmp_path):
    page = json.loads((CASES / "app-store-connect-page.json").read_text())
    (cells,) = app_store_cells(page)
    assert (cells["reply state"], cells["reply unknown"]) == ("PUBLISHED", False)
    del page["included"]
    (cells,) = app_store_cells(page)
    assert (cells["reply"], cells["reply unknown"]) == (None, True)
    assert "the page does not include" in cli("import", write_json(tmp_path, page)).stderr


def test_a_sheets_name_gives_the_store_and_an_unread_sheet_is_named(cli, tmp_path):
    book = Workbook()
    book.active.append(["Said", "Stars"])
    sheet = book.create_sheet("iOS reviews")
    for row in (SLOW, SLOW.values()):
        sheet.append(list(row))
    book.save(tmp_path / "a.xlsx")
    assert 'the sheet "Sheet" was not read' in cli("import", tmp_path / "a.xlsx").stderr
    assert imported(cli)[0].store is APPLE


def test_import_says_what_it_read_and_where_it_went(cli, tmp_path):
    rows = [["Body", "Stars", "Note", "We said"], ["Slow", 2, "x", "Sorry"], ["", 5, "", ""]]
    path = write_csv(tmp_path / "a.csv", rows)
    assert cli("import", path, "--app", "ours").stderr.splitlines() == [
        "Columns of a.csv",
        "  Used: text=Body, rating=Stars",
        "  Unused: Note, We said",
        "  No replies were found. If a column has them, name it with --column reply=NAME.",
        "a.csv: 1 added, 0 updated, 0 unchanged, 0 skipped. Also 1 rating with no text (1 new).",
        "New app ours, Google Play: 1 review, 0 replies, 1 rating with no text.",
        "Google Play is assumed for a.csv. If that is wrong, run `reviewbot import --undo`, "
        "and import again with --store app_store.",
    ]
    cli("import", "--undo", "--yes")
    again = cli(
        "import", path, "--app", "ours", "--store", "app_store", "--column", "reply=We said"
    ).stderr
    assert "New app ours, App Store: 1 review, 1 reply" in again
    assert [review.store for review in imported(cli)] == [APPLE]


def test_options_never_overrule_the_file(cli, tmp_path):
    path = write_json(tmp_path, SLOW | {"package": "a.b", "platform": "Android"})
    said = cli("import", path, "--app", "ours", "--store", "app_store").stderr
    assert "--app ours was not used" in said
    assert "--store app_store was not used" in said
    assert "New app a.b, Google Play" in said


def test_another_store_and_a_flag_in_place_of_a_reply_are_reported(cli, tmp_path):
    path = write_json(tmp_path, SLOW | {"store": "Amazon Appstore", "response": True})
    said = cli("import", path).stderr
    assert "'Amazon Appstore' is neither" in said
    assert "only a number, a yes or a no" in said
    assert imported(cli)[0].reply is None


def test_sixty_exports_take_a_few_lines(cli, tmp_path):
    (folder := tmp_path / "months").mkdir()
    for month in range(60):
        rows = [["store", "text", "rating", "reply"], ["play", f"Slow {month}", 2, "Sorry"]]
        write_csv(folder / f"{month:02}.csv", rows)
    assert cli("import", folder).stderr.splitlines()[3:] == [
        "00.csv and 59 more files: 60 added, 0 updated, 0 unchanged, 0 skipped.",
        "New app default, Google Play: 60 reviews, 60 replies.",
    ]
