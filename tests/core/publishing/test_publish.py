"""`sync` and `publish`, over real HTTP against stand-ins for both stores."""

import csv
import json
import threading
from dataclasses import replace

import pytest
from openpyxl import load_workbook

from reviewbot import Inbox
from reviewbot.database import Database
from reviewbot.publishing import client
from reviewbot.publishing import publish as publishing
from reviewbot.publishing.play import Play
from reviewbot_cli.commands import publish
from support.fake_stores import PACKAGE, TOKEN, FakeAppStore, FakePlay
from support.product import free_port, write_csv


@pytest.fixture(params=[FakePlay, FakeAppStore])
def store(request, cli, monkeypatch, tmp_path):
    monkeypatch.setattr(client, "PAUSES", (0, 0, 0))
    with request.param() as fake:
        fake.connect(cli, monkeypatch, tmp_path)
        fake.ids = [
            fake.add("It crashes on start 😡", 1),
            fake.add("=Please add a dark mode", 4, "Ben Castillo"),
            fake.add("Lovely app, thank you", 5, "Signe Holm"),
        ]
        cli("sync", "--app", PACKAGE)
        yield fake


play_only = pytest.mark.parametrize("store", [FakePlay], indirect=True)


def approve(cli, *texts):
    with Database(cli.home) as database:
        for review, text in zip(Inbox(database).waiting(PACKAGE), texts, strict=False):
            Inbox(database).approve(review, text)


def sheet(cli, tmp_path):
    cli("draft", "--output", tmp_path / "drafts.csv")
    with (tmp_path / "drafts.csv").open(encoding="utf-8-sig", newline="") as file:
        return sorted(
            (row | {"approved": "yes"} for row in csv.DictReader(file)), key=lambda row: row["id"]
        )


def saved(tmp_path, rows, **dialect):
    return write_csv(tmp_path / "drafts.csv", [rows[0], *(row.values() for row in rows)], **dialect)


def test_sync_draft_edit_publish_and_the_replies_join_the_history(cli, store, tmp_path):
    assert "0 added, 0 updated, 3 unchanged" in cli("sync").stderr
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


@play_only
def test_a_reply_that_comes_while_it_asks_is_replaced_only_on_request(
    cli, store, tmp_path, monkeypatch
):
    path = saved(tmp_path, sheet(cli, tmp_path)[:1])
    monkeypatch.setattr(publishing, "FRESH_SECONDS", -1)
    monkeypatch.setattr(
        publish, "confirm", lambda *_: setattr(store.reviews[store.ids[0]], "reply", "Mine.")
    )
    assert "1 held back" in cli.fails("publish", path)
    assert store.posts == []
    assert "1 sent" in cli("publish", path, "--overwrite").stderr


def test_each_store_has_its_own_limit(cli, store, tmp_path):
    a, b, _ = sheet(cli, tmp_path)
    path = saved(tmp_path, [a | {"draft_1": "😀" * 176}, b | {"draft_1": " "}])
    result = cli.attempt("publish", path, "--yes")
    assert len(store.posts) == isinstance(store, FakeAppStore)
    assert "the reply is empty" in result.stdout


def test_it_retries_what_is_safe_and_posts_nothing_twice(cli, store):
    approve(cli, "One.", "Two.", "Three.")
    store.troubles = [403, 429, 500, lambda: None, lambda: 500, 404]
    result = cli.attempt("publish", "--yes")
    assert "2 sent, 1 failed" in result.stderr
    cli("publish", "--yes")
    assert [text for _, text in store.posts] == ["One.", "Two.", "Three."]


def test_killed_after_a_reply_was_taken_a_rerun_finishes(cli, store):
    approve(cli, "One.", "Two.", "Three.")
    started = threading.Event()
    store.troubles = [None, lambda: started.wait(60) and process.kill()]
    process = cli.start("publish", "--yes", until="sent")
    started.set()
    assert process.wait(60) < 0
    assert "1 already published, 1 sent" in cli("publish", "--yes").stderr
    assert [text for _, text in store.posts] == ["One.", "Two.", "Three."]
    assert cli.apps()[0]["replies"] == 3


@play_only
def test_the_quota_holds_across_runs(cli, store, monkeypatch):
    monkeypatch.setattr(Play, "writes", replace(Play.writes, most=2))
    approve(cli, "One.", "Two.", "Three.")
    for _ in range(2):
        assert "used up" in cli.fails("publish", "--yes")
    assert len(store.posts) == 2


@play_only
def test_an_old_review_is_found_and_an_empty_week_is_explained(cli, store):
    approve(cli, "One.", "Two.")
    for review in store.reviews.values():
        review.old = True
    assert "The key works" in cli("sync").stderr
    assert "2 sent" in cli("publish", "--yes").stderr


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
