"""Which rows are one review, and which are two."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from itertools import permutations

import pytest

from reviewbot import Inbox
from reviewbot.database import Database
from reviewbot.database.merging import Outcome, fingerprint, store_id
from reviewbot.database.migrations import MIGRATION_1
from reviewbot.reviews import DAY, Reply, Review, Store
from support.product import Cli, write_csv

UUID = "0a1b2c3d-0000-4000-8000-000000000001"
NOON = 20_089 * DAY + DAY // 2 + 61_000
FIRST = Review("The widget goes blank every morning", 2, "a", "review_0001")
ANA = replace(FIRST, author="Ana Roy")
GREAT = Review("Great app", 5, "a", at=NOON // DAY * DAY)
ANONYMOUS = replace(FIRST, id="", author="A Google user", at=NOON)
APPLE = replace(ANA, id="12345678901", at=NOON, store=Store.APP_STORE)


def edited(review, **more):
    return replace(review, text="It works now", rating=5, **more)


ONE = {
    "same author": (ANA, edited(ANA)),
    "same author and a short id": (replace(ANA, id="7"), edited(ANA, id="7")),
    "same second": (replace(FIRST, at=NOON), edited(FIRST, at=NOON)),
    "same reply at the same second": (
        replace(FIRST, reply=Reply("Sorry", NOON)),
        edited(FIRST, reply=Reply("Sorry", NOON)),
    ),
    "words added": (FIRST, replace(FIRST, text=f"{FIRST.text}. Update: fixed", rating=5)),
    "Apple's public number": (replace(APPLE, author=""), edited(APPLE, author="", at=NOON + DAY)),
    "renumbered": (ANA, replace(ANA, id="review_0002")),
    "scraped and synced": (APPLE, replace(APPLE, id=UUID)),
}
TWO = {
    "no evidence": (FIRST, edited(FIRST)),
    "same day": (replace(FIRST, at=GREAT.at), edited(FIRST, at=GREAT.at)),
    "same template": (replace(FIRST, reply=Reply("Thanks")), edited(FIRST, reply=Reply("Thanks"))),
    "other author": (ANA, replace(ANA, author="Ben Castillo")),
    "nobody's name": (replace(ANONYMOUS, id="1"), edited(ANONYMOUS, id="1", at=NOON + 1000)),
    "other number": (replace(GREAT, id="12345678901"), replace(GREAT, id="12345678902")),
    "other store": (replace(GREAT, id="gp:1"), replace(GREAT, store=Store.APP_STORE)),
    "years apart": (ANONYMOUS, replace(ANONYMOUS, id=UUID, at=NOON - 2200 * DAY)),
    "years apart under one id": (
        replace(ANONYMOUS, id="review_0001"),
        replace(ANONYMOUS, id="review_0001", at=NOON - 2200 * DAY),
    ),
    "nobody's name and no date": (replace(ANONYMOUS, at=None), replace(ANONYMOUS, id=UUID)),
}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("case", [*ONE, *TWO])
def test_two_files_share_a_review_only_on_evidence(database, case, order):
    rows = (ONE | TWO)[case][::order]
    for row in rows:
        database.add([row])
    assert database.counts()[0].reviews == (1 if case in ONE else 2)
    assert [database.add([row]) for row in rows] == [{Outcome.UNCHANGED: 1}] * 2


def test_a_copy_with_no_date_does_not_link_reviews_that_are_years_apart(database):
    old = replace(ANONYMOUS, author="", at=NOON - 2200 * DAY)
    for row in (replace(old, at=None), old):
        database.add([row])
    assert database.add([replace(ANONYMOUS, id=UUID)]) == {Outcome.ADDED: 1}


def test_sheets_that_start_at_the_same_id_keep_their_reviews_and_edits(cli, tmp_path):
    def imported(author, text):
        rows = [["id", "author", "review", "rating"], ["review_0001", author, text, 3]]
        return cli("import", write_csv(tmp_path / "a.csv", rows)).stderr

    assert "1 added" in imported("Ana Roy", "Slow")
    assert "1 added" in imported("Ben Castillo", "Too many ads")
    assert "0 added, 1 updated" in imported("Ben Castillo", "Fewer ads now")
    cli("export", tmp_path / "all.csv")
    assert "0 added, 0 updated, 2 unchanged" in cli("import", tmp_path / "all.csv").stderr
    other = Cli(tmp_path / "other")
    assert "2 added" in other("import", tmp_path / "all.csv").stderr


@pytest.mark.parametrize(
    ("review_id", "store", "known"),
    [
        ("gp:AOqpTOH", Store.PLAY, True),
        (UUID, Store.PLAY, True),
        (UUID, Store.APP_STORE, True),
        ("gp:AOqpTOH", Store.APP_STORE, False),
        ("12345678901", Store.APP_STORE, False),
        ("review_0001", Store.PLAY, False),
        ("0" * 32 + "-1", Store.PLAY, False),
    ],
)
def test_only_an_id_that_the_api_could_know_is_a_store_id(review_id, store, known):
    assert store_id(replace(FIRST, id=review_id, store=store)) == (review_id if known else "")


@pytest.mark.parametrize(("store", "api_id"), [(Store.APP_STORE, UUID), (Store.PLAY, "gp:1")])
def test_scraped_reviews_of_the_same_words_take_their_api_ids(database, store, api_id):
    ana = replace(GREAT, author="Ana Roy", id="12345678901", store=store)
    ben = replace(ana, author="Ben Castillo", id="12345678902")
    database.add([ana, ben])
    database.add([replace(ben, id=f"{api_id[:-1]}2"), replace(ana, id=api_id)])
    found = {review.author: store_id(review) for review in Inbox(database).waiting("a")}
    assert found == {"Ana Roy": api_id, "Ben Castillo": f"{api_id[:-1]}2"}


def test_reviews_that_an_earlier_version_merged_by_id_import_unchanged(tmp_path):
    ben = edited(ANA, author="Ben Castillo")
    with closing(sqlite3.connect(tmp_path / "store.sqlite")) as connection:
        connection.executescript(
            f"""{MIGRATION_1}; PRAGMA user_version = 1;
            INSERT INTO apps VALUES ('a', '', '', 1);
            INSERT INTO reviews VALUES (1, 'a', 'play', 'Ana Roy');
            INSERT INTO review_ids VALUES ('a', 'review_0001', 'other', 1);
            INSERT INTO versions VALUES
                (1, 1, NULL, 2, '{ANA.text}', '', '', '{fingerprint(ANA)}'),
                (2, 1, NULL, 5, '{ben.text}', '', '', '{fingerprint(ben)}');"""
        )
    with Database(tmp_path) as database:
        assert [database.add([row]) for row in (ANA, ben)] == [{Outcome.UNCHANGED: 1}] * 2
        database.add([replace(ANA, id="gp:1")])
        assert [review.id for review in Inbox(database).waiting("a")] == ["gp:1"]


def latest_reply(database):
    return next(database.pairs("a")).reply.text


@pytest.mark.parametrize("days", list(permutations([1, 2, 3])))
def test_a_reply_that_is_published_again_is_the_latest(database, days):
    for day in days:
        database.add([replace(ANA, reply=Reply("Second" if day == 2 else "First", day * DAY))])
    assert latest_reply(database) == "First"


def test_on_equal_dates_a_store_sets_the_latest_reply_and_an_old_file_does_not(database):
    first, second = (replace(ANA, reply=Reply(text, NOON)) for text in ("First", "Second"))
    for row in (first, second):
        database.add([row])
    assert database.add([first], import_number=1) == {Outcome.UNCHANGED: 1}
    assert database.add([first]) == {Outcome.UPDATED: 1}
    assert latest_reply(database) == "First"
    assert database.add([first]) == {Outcome.UNCHANGED: 1}


def test_a_reply_with_no_date_is_the_latest_if_it_comes_with_a_later_edit(database):
    for day, text in enumerate(("First", "Second", "First"), start=1):
        database.add([replace(ANA, at=day * DAY, reply=Reply(text))], import_number=day)
    assert latest_reply(database) == "First"
