import sqlite3
from contextlib import closing
from dataclasses import replace
from itertools import permutations

import pytest

from reviewbot import Inbox
from reviewbot.database import AppCounts, Database
from reviewbot.database.merging import Outcome
from reviewbot.database.migrations import MIGRATION_1
from reviewbot.errors import ReviewbotError
from reviewbot.profile import Profile
from reviewbot.reviews import Earlier, Reply, Review

DAY = 86_400_000
JUNE = Review("Crashes", 1, "a", "gp:1", at=1 * DAY + 1, reply=Reply("Sorry", 2 * DAY + 1))
JULY = replace(JUNE, text="Crashes less", rating=3, at=30 * DAY)
AUGUST = replace(JUNE, text="Works", rating=5, at=60 * DAY, reply=None)


def pairs(database, app="a"):
    return [(pair.review.text, pair.reply.text) for pair in database.history(app).pairs]


@pytest.mark.parametrize("months", list(permutations([JUNE, JULY, AUGUST])))
def test_a_reply_stays_with_the_words_it_answered_in_any_order(database, months):
    for month in months:
        database.add([month])
    assert database.counts() == [AppCounts("a", 1, 1)]
    assert pairs(database) == [("Crashes", "Sorry")]
    revision = database.revision("a")
    assert database.add(months) == {Outcome.UNCHANGED: 3}
    assert database.revision("a") == revision


@pytest.mark.parametrize("months", list(permutations([JULY, AUGUST])))
def test_the_latest_update_wins(database, months):
    for month in months:
        database.add([replace(month, reply=None)])
    assert [review.text for review in Inbox(database).waiting("a")] == ["Works"]


def test_every_version_of_a_reply_is_kept_and_the_latest_is_learned(database):
    database.add([replace(JULY, reply=Reply("Better?", 31 * DAY)), JUNE])
    assert pairs(database) == [("Crashes less", "Better?")]
    assert database.connection.execute("SELECT count(*) FROM replies").fetchone() == (2,)


def test_a_reply_older_than_the_review_is_stale(database):
    database.add([JULY])
    assert database.history("a").pairs[0].stale


def test_lookalike_rows_with_no_id_are_separate_reviews_and_import_once(database):
    rows = [Review("Great", 5, "a", reply=reply) for reply in (Reply("Thanks"),) * 2 + (None,)]
    assert database.add(rows) == {Outcome.ADDED: 3}
    assert database.add(rows[::-1]) == {Outcome.UNCHANGED: 3}
    assert database.counts() == [AppCounts("a", 3, 2)]


def test_a_row_with_no_id_joins_its_review_only_if_that_is_unique(database):
    database.add(
        [Review("Slow", 2, "a", "gp:1"), *(Review("Ok", 3, "a", f"gp:{n}") for n in (2, 3))]
    )
    assert database.add([Review(" SLOW", 2, "a", reply=Reply("Sorry"))]) == {Outcome.UPDATED: 1}
    assert database.add([Review("Ok", 3, "a", reply=Reply("Thanks"))]) == {Outcome.ADDED: 1}


def test_row_numbers_in_two_sheets_do_not_merge_reviews(database):
    database.add([Review("Slow", 2, "a", "1", reply=Reply("Sorry"))])
    database.add([Review("Great", 5, "a", "1", reply=Reply("Thanks"))])
    assert pairs(database) == [("Slow", "Sorry"), ("Great", "Thanks")]


def test_apps_are_kept_apart(database):
    assert database.choose_app(None) == "default"
    database.add([JUNE])
    assert database.choose_app(None) == "a"
    database.add([replace(JUNE, app="b", reply=Reply("Other voice"))])
    assert pairs(database, "b") == [("Crashes", "Other voice")]
    with pytest.raises(ReviewbotError, match="--app"):
        database.choose_app(None)


def test_a_database_of_the_first_release_opens_whole(tmp_path):
    with closing(sqlite3.connect(tmp_path / "store.sqlite")) as connection:
        connection.executescript(
            f"""{MIGRATION_1}; PRAGMA user_version = 1;
            INSERT INTO apps VALUES ('a', 'Acme', 'FINANCE', 1);
            INSERT INTO reviews VALUES (1, 'a', 'play', 'Ana'), (2, 'a', 'play', '');
            INSERT INTO review_ids VALUES ('a', 'gp:1', 'gp', 1), ('a', 'gp:2', 'gp', 2);
            INSERT INTO versions VALUES (1, 1, 5, 1, 'Crashes', 'en', '1.0', 'x'),
                                        (2, 2, 6, 5, 'Great', 'en', '1.0', 'y');
            INSERT INTO replies VALUES (1, 1, 7, 'Sorry', 1);"""
        )
    with Database(tmp_path) as database:
        assert pairs(database) == [("Crashes", "Sorry")]
        assert [review.id for review in Inbox(database).waiting("a")] == ["gp:2"]
        assert database.profiles.get("a") == Profile(name="Acme", category="FINANCE")
    (snapshot,) = tmp_path.glob("snapshots/*")
    with closing(sqlite3.connect(snapshot)) as connection:
        assert connection.execute("SELECT name FROM apps").fetchall() == [("Acme",)]


def test_a_decision_lasts_until_the_review_changes_or_gets_a_reply(database):
    database.add([replace(JUNE, reply=None)])
    Inbox(database).approve(*Inbox(database).waiting("a"), "Sorry")
    assert Inbox(database).waiting("a") == []
    database.add([JUNE])
    assert Inbox(database).decisions("a") == Inbox(database).waiting("a") == []
    database.add([AUGUST])
    (edited,) = Inbox(database).waiting("a")
    assert (edited.text, edited.earlier) == ("Works", Earlier("Sorry", 1))
    Inbox(database).needs_no_reply(edited)
    assert Inbox(database).waiting("a") == []
    database.add([replace(AUGUST, text="Broken again", at=90 * DAY)])
    assert [review.text for review in Inbox(database).waiting("a")] == ["Broken again"]
