"""What is particular to each store: its errors, keys, ids and listing."""

import json

import pytest

from reviewbot import Inbox
from reviewbot.database import Database
from support.fake_stores import (
    ANSWERS,
    APPLE_ID,
    CASES,
    PACKAGE,
    FakeAppStore,
    FakePlay,
    Posted,
    apple_only,
    approve,
    play_only,
)


@play_only
def test_an_old_review_is_found_and_an_empty_week_is_explained(cli, store):
    approve(cli, "One.", "Two.")
    for review in store.reviews.values():
        review.old = True
    assert "The key works" in cli("sync").stderr
    assert "2 sent" in cli("publish", "--yes").stderr


@play_only
def test_one_stores_failure_gives_its_reason_and_does_not_stop_the_other(
    cli, store, monkeypatch, tmp_path
):
    with FakeAppStore() as apple:
        apple.connect(cli, monkeypatch, tmp_path)
        apple.reviews["00000000-0001-e240-0000-000100000000"] = Posted("Slow on my iPhone", 2)
        store.reads, store.read_troubles = 0, [tuple(ANSWERS["play api not enabled"])] * 2
        said = cli.fails("sync")
        assert "The API is switched off for this project" in said
        assert f"App Store, {PACKAGE}: 1 added" in said
        assert store.reads == 1
        approve(cli, "One.", "Two.", "Three.", "Four.")
        assert "switched off" in cli.fails("publish", "--yes")
        assert (len(apple.posts), store.posts) == (1, [])
        assert "iPhone" not in cli("inbox", "--decided", "--store", "play").stdout


@apple_only
def test_apples_refusals_give_its_own_reason_at_once(cli, store):
    approve(cli, "One.", "Two.", "Three.")
    store.troubles = [tuple(ANSWERS[name]) for name in ("apple reply refused", "apple agreement")]
    said = cli.fails("publish", "--yes")
    assert ("The reason for the refusal" in said, said.count("agreement must be")) == (True, 2)
    assert "3 sent" in cli("publish", "--yes").stderr


@pytest.mark.parametrize(
    ("store", "answer", "note"),
    [
        (FakePlay, "play old review", "too old for Play's API"),
        (FakePlay, "play empty body", "no readable review"),
        (FakeAppStore, "apple response not included", "did not say which"),
    ],
    indirect=["store"],
)
def test_an_odd_answer_holds_one_reply_back(cli, store, answer, note):
    approve(cli, "One.")
    given = json.dumps(ANSWERS[answer]).replace(
        "00000000-0001-e240-0000-000100000000", store.ids[0]
    )
    store.read_troubles = [tuple(json.loads(given))]
    result = cli.attempt("publish", "--yes")
    assert (note in result.stdout, "1 held back" in result.stderr, store.posts) == (True, True, [])


@apple_only
def test_an_individual_key_works_and_a_pending_reply_is_not_called_sent(cli, store):
    store.issuer, store.moderating = "", True
    assert "answered 401" in cli.fails("sync")
    cli("settings", "--app-store-issuer", "")
    approve(cli, "One.")
    assert "1 waiting for Apple to publish." in cli("publish", "--yes").stderr
    assert "waiting for Apple" in cli("publish", "--log").stdout
    store.reviews[store.ids[0]].pending = False
    cli("sync")
    assert "published" in cli("publish", "--log").stdout


@apple_only
def test_a_sync_reads_only_back_to_the_last_complete_one(cli, store):
    for day in range(1, 10):
        store.add(f"Day {day}", 3, at=1735689600 + day * 86_400)
        if day == 4:
            cli("sync")
    store.read_troubles = [
        (
            200,
            store.page(list(store.reviews)[:-3:-1])
            | {
                "links": {
                    "next": store.url
                    + f"/v1/apps/{APPLE_ID}/customerReviews?limit=2&include=response"
                }
            },
        ),
        (409, {}),
    ]
    cli.fails("sync")
    assert "3 added" in cli("sync").stderr
    store.reads = 0
    cli("sync")
    assert store.reads == 1
    assert "12 unchanged" in cli("sync", "--full").stderr


@apple_only
def test_a_file_with_apples_number_and_a_sync_give_one_app_and_one_review(cli, store):
    store.add("The widget goes blank", 2)
    assert (
        f"App {PACKAGE}, App Store" in cli("import", CASES / "files/appfollow-apple-id.csv").stderr
    )
    cli("sync", "--full")
    (app,) = cli.apps()
    assert (app["app"], app["reviews_by_store"]) == (PACKAGE, {"app_store": 4})


@apple_only
def test_a_scrapers_number_is_no_id_of_apples(cli, store):
    review_id = store.add("The widget goes blank every morning since the update", 2, at=1735689601)
    cli("import", CASES / "files/apple-numeric-id.csv")
    with Database(cli.home) as database:
        (review,) = (each for each in Inbox(database).waiting(PACKAGE) if each.id == "12345678901")
        Inbox(database).approve(review, "We are looking into the widget.")
    assert "1 sent" in cli("publish", "--yes").stderr
    assert store.posts == [(review_id, "We are looking into the widget.")]
