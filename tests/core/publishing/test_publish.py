"""`sync` and `publish`, over real HTTP against stand-ins for both stores."""

import csv
import json
import threading
from dataclasses import replace
from datetime import date

import pytest
from openpyxl import load_workbook

from reviewbot import Inbox
from reviewbot.database import Database
from reviewbot.errors import ReviewbotError
from reviewbot.profile import Answer
from reviewbot.publishing.play import Play
from reviewbot.reviews import Review, Store
from reviewbot_cli.commands import publish
from support.fake_stores import (
    ANSWERS,
    APPLE_ID,
    CASES,
    PACKAGE,
    TOKEN,
    FakeAppStore,
    apple_only,
    approve,
    let_time_pass,
    play_only,
)
from support.product import free_port, write_csv


def sheet(cli, tmp_path):
    cli("draft", "--output", tmp_path / "drafts.csv")
    with (tmp_path / "drafts.csv").open(encoding="utf-8-sig", newline="") as file:
        return sorted(
            (row | {"approved": "yes"} for row in csv.DictReader(file)), key=lambda row: row["id"]
        )


def saved(tmp_path, rows, **dialect):
    return write_csv(tmp_path / "drafts.csv", [rows[0], *(row.values() for row in rows)], **dialect)


def test_sync_draft_edit_publish_and_the_replies_join_the_history(cli, store, tmp_path):
    assert "0 added, 0 updated, 3 unchanged" in cli("sync", "--full").stderr
    cli("draft", "--output", path := tmp_path / "drafts.xlsx")
    book = load_workbook(path)
    header, *rows = book.active.rows
    cells = {row[0].value: {h.value: c for h, c in zip(header, row, strict=True)} for row in rows}
    first, second, _ = (cells[review_id] for review_id in store.ids)
    first["approved"].value, first["draft_1"].value = "Yes", "Sorry! Which phone is it? 🙏"
    second["approved"].value = 2
    book.save(path)

    shown = cli("publish", path, "--dry-run").stdout
    assert all(text in shown for text in ("It crashes on start", "Which phone is it? 🙏"))
    assert "not confirmed" in cli.fails("publish", path, typed="n\n")
    assert store.posts == []
    assert "2 sent" in cli("publish", path, typed="y\n").stderr
    assert "2 already published" in cli("publish", path, "--yes").stderr
    expected = [(store.ids[0], first["draft_1"].value), (store.ids[1], second["draft_2"].value)]
    assert sorted(store.posts) == expected
    assert cli.apps()[0]["replies"] == 2
    assert "kept as drafts (1).xlsx" in cli("draft", "--output", path).stderr


def test_it_reads_the_store_first(cli, store):
    approve(cli, "One.", "Two.", "Three.")
    answered, changed, _ = map(store.reviews.get, store.ids)
    answered.reply, changed.rating = "A colleague was here.", 1
    del store.reviews[store.ids[2]]
    result = cli.attempt("publish", "--yes")
    assert (result.returncode, store.posts) == (1, [])
    assert "3 held back" in result.stderr
    assert "A colleague was here." in result.stdout
    assert "No reply is approved" in cli("publish", "--yes").stderr
    assert cli("inbox", "--decided").stdout.count("Held back: ") == 3
    assert "1 sent" in cli("publish", "--yes", "--overwrite").stderr
    assert store.posts == [(store.ids[0], "One.")]


def test_each_store_has_its_own_limit(cli, store, tmp_path):
    a, b, _ = sheet(cli, tmp_path)
    path = saved(tmp_path, [a | {"draft_1": "😀" * 176}, b | {"draft_1": " "}])
    result = cli.attempt("publish", path, "--yes")
    assert len(store.posts) == isinstance(store, FakeAppStore)
    assert "the reply is empty" in result.stdout


def test_killed_after_a_reply_was_taken_a_rerun_finishes(cli, store):
    approve(cli, "One.", "Two.", "Three.")
    started = threading.Event()
    store.troubles = [None, lambda: started.wait(60) and process.kill()]
    process = cli.start("publish", "--yes", until="sent")
    started.set()
    assert process.wait(60) < 0
    assert "1 sent" in cli("publish", "--yes").stderr
    assert [text for _, text in store.posts] == ["One.", "Two.", "Three."]
    assert cli.apps()[0]["replies"] == 3


@play_only
def test_an_export_the_api_and_a_table_with_no_ids_are_one_review(cli, store, tmp_path):
    export = [["Package Name", "Star Rating", "Review Text", "Review Link"]]
    export.append([PACKAGE, 5, "Lovely app, thank you", f"?reviewId={store.ids[2]}"])
    table = [["author", "rating", "text"], ["Signe Holm", 5, "Lovely app,  thank you"]]
    cli(
        "import",
        write_csv(tmp_path / "a.csv", export, "utf-16"),
        write_csv(tmp_path / "b.csv", table),
    )
    assert cli.apps()[0]["reviews"] == 3
    cli("draft", tmp_path / "b.csv", "--output", tmp_path / "c.csv")
    rows = list(csv.DictReader((tmp_path / "c.csv").read_text("utf-8-sig").splitlines()))
    cli("publish", saved(tmp_path, [rows[0] | {"approved": "x"}]), "--yes")
    assert store.posts == [(store.ids[2], rows[0]["draft_1"])]


@play_only
def test_the_damage_that_spreadsheets_do_is_caught(cli, store, tmp_path):
    rows = sheet(cli, tmp_path)
    a, b, c = rows

    def refused(*rows):
        result = cli.attempt("publish", saved(tmp_path, rows), "--dry-run")
        assert result.returncode == 1
        return result.stderr + result.stdout

    assert (
        refused(a | {"id": b["id"]}, b | {"id": "1.2E+31"}).count("no longer matches its id") == 2
    )
    texts = (b["draft_1"], "Edited, and meant for the third row.", a["draft_1"])
    shuffled = (row | {"draft_1": text} for row, text in zip(rows, texts, strict=True))
    assert refused(*shuffled).count("written for another row") == 3
    assert "greets Ben" in refused(a | {"draft_1": "Hi Ben, thanks."}, b)
    assert "turned into ?" in refused(a | {"draft_1": "Thanks! ??"})
    assert "turned into ?" in refused(
        a | {"text": "It crashes on start ?"}, b | {"draft_1": "Thanks ?"}
    )
    assert "unfilled slot" in refused(a | {"draft_1": "Hi {name}"})
    assert "write yes" in refused(a | {"approved": "maybe"})
    assert "several approved" in refused(a, a | {"approved": "2"})
    # Whole rows sorted, and another delimiter, are no damage.
    cli("publish", saved(tmp_path, [c, b, a], delimiter=";"), "--yes")
    assert sorted(store.posts) == [(row["id"], row["draft_1"]) for row in rows]


@play_only
def test_a_key_reaches_no_output_and_no_file(cli, store, tmp_path):
    key = json.loads((tmp_path / "key.json").read_text())
    secret = key["private_key"][40:80]
    cli("backup", tmp_path / "backup.zip")
    kept = b"".join(path.read_bytes() for path in cli.home.rglob("*") if path.is_file())
    assert not [part for part in (secret, TOKEN) if part.encode() in kept]
    assert secret not in cli.fails("settings", "--play-key", key["private_key"])
    (tmp_path / "key.json").chmod(0o600)
    assert f"accepts the key for {PACKAGE}" in cli.attempt("doctor", "--port", free_port()).stdout


@play_only
def test_a_table_that_named_no_app_is_published_under_its_package(cli, store, tmp_path):
    rows = [["id", "rating", "text"], [store.ids[2], 5, "Lovely app, thank you"]]
    cli("import", write_csv(tmp_path / "a.csv", rows), "--app", "ours")
    cli("inbox", "--app", "ours", typed="w\nThanks!\n")
    assert "--package" in cli.fails("publish", "--app", "ours", "--yes")
    cli("app", "--app", "ours", "--package", PACKAGE)
    cli("publish", "--app", "ours", "--yes")
    assert store.posts == [(store.ids[2], "Thanks!")]


def texts(store):
    return [text for _, text in store.posts]


def undo(cli, text):
    with Database(cli.home) as database:
        inbox = Inbox(database)
        (decision,) = (each for each in inbox.decisions(PACKAGE) if each.text == text)
        inbox.reopen(decision.review, text)


@pytest.mark.parametrize("when", ["while it asks", "during the run"])
@pytest.mark.parametrize("change", ["colleague", "edit", "undo"])
def test_each_review_is_checked_just_before_its_send(cli, store, monkeypatch, when, change):
    approve(cli, "One.", "Two.")
    second = store.reviews[store.ids[1]]
    happen = {
        "colleague": lambda *_: second.answer("Mine."),
        "edit": lambda *_: second.edit("Never mind"),
        "undo": lambda *_: undo(cli, "Two."),
    }[change]
    if when == "while it asks":
        monkeypatch.setattr(publish, "confirm", happen)
    else:
        store.before_accepting = happen
    assert "1 sent, 1 held back" in cli.fails("publish", "--yes", "--overwrite")
    assert texts(store) == ["One."]


@play_only
def test_an_approval_taken_out_of_the_sheet_while_it_asks_is_not_sent(
    cli, store, tmp_path, monkeypatch
):
    a, b, _ = sheet(cli, tmp_path)
    monkeypatch.setattr(publish, "confirm", lambda *_: saved(tmp_path, [a, b | {"approved": ""}]))
    assert "no longer approves" in cli.fails("publish", saved(tmp_path, [a, b]))
    assert texts(store) == [a["draft_1"]]


def test_refusals_are_tried_again_and_an_unclear_answer_is_not(cli, store):
    approve(cli, "One.", "Two.", "Three.")
    store.lagging = True
    store.troubles = [403, 429, tuple(ANSWERS["apple passing 401"]), None, lambda: 503, 503]
    assert "1 sent, 2 not confirmed" in cli.fails("publish", "--yes")
    assert "2 not confirmed" in cli.fails("publish", "--yes")
    with pytest.raises(ReviewbotError, match="may have been sent"):
        undo(cli, "Two.")
    assert texts(store) == ["One.", "Two."]
    store.catch_up()
    assert "1 already published, 1 not confirmed" in cli.fails("publish", "--yes")
    let_time_pass(cli)
    assert "1 sent" in cli("publish", "--yes").stderr
    assert texts(store) == ["One.", "Two.", "Three."]
    log = cli("publish", "--log").stdout
    assert (log.count("failed"), log.count("inbox"), log.count("not confirmed")) == (3, 7, 1)


@play_only
def test_a_sheet_is_sent_once_and_again_only_after_a_correction_or_deletion(cli, store, tmp_path):
    row, review = sheet(cli, tmp_path)[0], store.reviews[store.ids[0]]
    path, store.lagging = saved(tmp_path, [row | {"draft_1": "go to [Settings]."}]), True
    cli("publish", path, "--yes")
    assert "does not show it yet" in cli("publish", path, "--yes", "--overwrite").stdout
    store.catch_up()
    store.lagging = False
    saved(tmp_path, [row | {"draft_1": "Go to [Settings]."}])
    assert "1 sent" in cli("publish", path, "--yes", "--overwrite").stderr
    review.answer("")
    assert "1 sent" in cli("publish", path, "--yes", "--resend").stderr
    review.answer("")
    let_time_pass(cli)
    assert "sent before" in cli("publish", path, "--yes").stdout
    assert texts(store) == ["go to [Settings].", *["Go to [Settings]."] * 3]
    assert "drafts.csv" in cli("publish", "--log").stdout


def test_a_review_whose_reply_was_deleted_waits_again_and_needs_a_new_approval(cli, store):
    approve(cli, "One.")
    cli("publish", "--yes")
    store.reviews[store.ids[0]].answer("")
    let_time_pass(cli)
    cli("sync")
    assert "No reply is approved" in cli("publish", "--yes").stderr
    approve(cli, "One.")
    assert "1 sent" in cli("publish", "--yes").stderr
    assert (texts(store), cli.apps()[0]["replies"]) == (["One."] * 2, 1)


@play_only
@pytest.mark.parametrize("author", ["A Google user", "Ana Roy"])
def test_an_old_review_with_no_id_is_not_answered_on_a_new_one(cli, store, tmp_path, author):
    words = "The app keeps crashing when I open it, please fix this"
    store.add(words, 1, author)
    rows = [["author", "rating", "text", "date"], [author, 1, words, "2019-05-01"]]
    cli("import", write_csv(tmp_path / "a.csv", rows))
    with Database(cli.home) as database:
        Inbox(database).approve(Inbox(database).waiting(PACKAGE)[-1], "Sorry.")
    assert "1 held back" in cli.fails("publish", "--yes")
    assert store.posts == []


@play_only
def test_what_was_withdrawn_since_the_approval_is_held(cli, store, tmp_path):
    for number in range(3):
        store.add(f"More {number}", 3)
    cli("sync")
    cli("app", "--contact", "old@acme.example")
    with Database(cli.home) as database:
        inbox = Inbox(database)
        said = ("Hi {name}, sync is down today. Thanks!", "Maps are free.", "Try the blue button.")
        inbox.answers.save(PACKAGE, [Answer(("x",), text) for text in said])
        approve(
            cli,
            "Hi Ana, sync is down today. Bye.",
            "Maps are free.",
            "Sorry. Try the blue button.",
            "Write to old@acme.example.",
            "Thanks! We will add it in the next update.",
        )
        database.answers.save(PACKAGE, Answer(("x",), said[0], until=date(2020, 1, 1), number=1))
    cli("answers", "remove", 2)
    cli("answers", "retire", "Try the blue button.")
    cli("app", "--contact", "new@acme.example")
    shown = cli.attempt("publish", "--yes").stdout
    for reason in ("expired on 2020-01-01", "you retired", "no longer has", "makes a promise"):
        assert reason in shown
    assert texts(store) == ["Thanks! We will add it in the next update."]
    approve(cli, "Try the blue button.")  # their own words, typed in full knowledge
    assert "1 sent" in cli("publish", "--yes").stderr


@play_only
def test_a_dry_run_leaves_the_quota_to_the_real_one(cli, store):
    store.PAGE = 100
    for number in range(247):
        store.add(f"Review {number}", 3)
    cli("sync")
    for review in store.reviews.values():
        review.old = True
    approve(cli, *(f"Reply {number}." for number in range(120)))
    for _ in range(2):
        assert "120 to send" in cli("publish", "--dry-run").stderr
    assert "120 sent." in cli("publish", "--yes").stderr
    let_time_pass(cli, 61)
    approve(cli, *(f"Reply {number}!" for number in range(130)))
    with Database(cli.home) as database:
        for _ in range(150):
            database.record_call(PACKAGE, "Google Play reads", 0)
    assert "50 of 130 replies fit" in cli.fails("publish", "--dry-run")
    assert "80 left for later, 50 sent" in cli.fails("publish", "--yes")
    assert "0 of 80 replies fit" in cli.fails("publish", "--yes")
    let_time_pass(cli, 61)
    assert "80 sent." in cli("publish", "--yes").stderr


@play_only
def test_the_daily_limit_on_replies_holds_across_runs(cli, store, monkeypatch):
    monkeypatch.setattr(Play, "writes", replace(Play.writes, most=2))
    approve(cli, "One.", "Two.", "Three.")
    for _ in range(2):
        assert "again in 24 h" in cli.fails("publish", "--yes")
    assert len(store.posts) == 2


@play_only
def test_several_apps_are_synced_together_and_published_with_all(cli, store):
    with Database(cli.home) as database:
        database.add([Review("Slow", 2, "other", store=Store.APP_STORE)])
    assert "3 unchanged" in cli("sync").stderr
    assert "1 of 4" in cli("inbox", typed="q\n").stdout
    assert "1 of 1 · other" in cli("inbox", "--store", "app_store", typed="q\n").stdout
    approve(cli, "One.")
    assert "--app or --all" in cli.fails("publish", "--yes")
    assert "1 sent" in cli("publish", "--all", "--yes").stderr


@apple_only
def test_a_sheet_drafted_before_two_apps_were_joined_is_published(cli, store, tmp_path):
    review_id = store.add("The widget goes blank", 2)
    cli("app", "--app", PACKAGE, "--app-store-id", "")
    cli("import", CASES / "files/appfollow-apple-id.csv")
    cli("draft", "--app", APPLE_ID, "--output", path := tmp_path / "drafts.csv")
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = [row | {"approved": "yes"} for row in csv.DictReader(file)]
    assert "are one app" in cli("app", "--app", PACKAGE, "--app-store-id", APPLE_ID).stderr
    assert "1 sent" in cli("publish", saved(tmp_path, rows), "--yes", "--app", PACKAGE).stderr
    assert store.posts == [(review_id, rows[0]["draft_1"])]


@play_only
def test_a_spreadsheets_error_is_no_reply(cli, store, tmp_path):
    a, b, _ = sheet(cli, tmp_path)
    path = saved(tmp_path, [a | {"draft_1": "#NAME?"}, b | {"draft_1": "#N/A"}])
    assert cli.attempt("publish", path, "--yes").stderr.count("a spreadsheet put there") == 2
    assert store.posts == []
