"""`Assistant` and `Inbox`, as a program that imports reviewbot meets them."""

import re
from pathlib import Path

import pytest
import torch

from reviewbot import Inbox, Review
from reviewbot.errors import ReviewbotError
from reviewbot.models.encoder import Encoder
from reviewbot.reviews import Reply
from support.product import SAMPLE, write_csv

ROOT = Path(__file__).parents[2]
CRASH = ("The app crashes on start.", 1)
SYNC = "My plants do not sync between my phone and my tablet"


def test_the_example_in_the_docs(own, monkeypatch, capsys):
    own("import", SAMPLE / "inbox.csv")
    monkeypatch.setenv("REVIEWBOT_HOME", str(own.home))
    answers = iter("ynnnnn")
    monkeypatch.setattr("builtins.input", lambda _: next(answers))
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/design.md").read_text(), re.S)
    exec(code, {})
    assert "Hi Nadia" in capsys.readouterr().out
    assert own.apps()[0]["drafts"]["as_is"] == 1


def test_all_sql_is_in_one_package():
    sources = [
        path for top in ("core", "cli", "server", "training") for path in (ROOT / top).rglob("*.py")
    ]
    with_sql = {path.parent.name for path in sources if ".execute" in path.read_text()}
    assert with_sql == {"database"}


def test_the_inbox_checks_every_approval(database):
    database.add([Review("Slow", 2, "a", "gp:1", at=1)])
    inbox = Inbox(database)
    (review,) = inbox.waiting("a")
    for target, text, message in (
        (review, " ", "empty"),
        (review, "x" * 351, "351 characters"),
        (Review("Slow", 2, "a"), "Sorry.", "from the inbox"),
    ):
        with pytest.raises(ReviewbotError, match=message):
            inbox.approve(target, text)
    database.add([Review("Fast now", 5, "a", "gp:1", at=2)])
    with pytest.raises(ReviewbotError, match="has changed"):
        inbox.approve(review, "Sorry.")
    assert inbox.decisions("a") == []


def test_reading_the_rules_writes_nothing(fresh):
    fresh.cli("app", "--contact", "a@acme.example")
    path = fresh.database.profiles.path("default")
    path.write_text(path.read_text().replace("a@acme", "b@acme"))
    before = fresh.database.connection.total_changes
    assert "b@acme.example" in fresh.database.profiles.rules("default").former_contacts
    assert fresh.database.connection.total_changes == before


def test_erased_replies_are_gone_from_a_running_assistant_after_a_new_import(fresh, tmp_path):
    def load(reply):
        rows = [["review", "rating", "reply"], *([f"It crashes {n}", 1, reply] for n in range(9))]
        fresh.cli("import", write_csv(tmp_path / "a.csv", rows), "--app", "a")

    load("Please restart your phone.")
    assert "Please restart your phone." in fresh.texts(*CRASH)[0]
    fresh.cli("erase", "--all", "--yes")
    load("Which phone is it?")
    assert "Which phone is it?" in fresh.texts(*CRASH)[0]
    assert "restart" not in " ".join(fresh.texts(*CRASH))


def test_erasing_an_app_takes_what_was_set_before_its_first_import(cli, tmp_path):
    cli("app", "--sign-off", "– Wilhelmina", "--contact", "help@acme.example")
    rows = write_csv(tmp_path / "a.csv", [["app", "review", "rating"], ["com.acme", *CRASH]])
    cli("import", rows)
    assert "Wilhelmina" in cli("app").stdout
    cli("erase", "--all", "--yes")
    left = b"".join(path.read_bytes() for path in cli.home.rglob("*") if path.is_file())
    assert not re.search(b"Wilhelmina|help@acme", left)


@pytest.mark.parametrize("first_use", ["draft", "client", "undone import"])
def test_a_second_app_never_takes_the_first_ones_answers(fresh, tmp_path, first_use):
    def table(app):
        return write_csv(tmp_path / f"{app}.csv", [["app", "review", "rating"], [app, SYNC, 2]])

    if first_use == "client":
        Inbox(fresh.database).answers.save_reply(Review(SYNC, 2, "default"), "Sync is off.")
    else:
        fresh.cli("answers", "add", "--like", SYNC, "--say", "Sync is off.")
    if first_use == "draft":
        assert fresh.cli.drafts(table("com.first"))[0]["drafts"][0]["source"] == "saved"
    elif first_use == "undone import":
        fresh.cli("import", table("default"))
        fresh.cli("import", "--undo", "--yes")
    assert fresh.cli.drafts(table("com.second"))[0]["drafts"][0]["source"] == "starter"
    fresh.cli("import", table("com.second"))
    assert [len(fresh.database.answers.of(app)) for app in fresh.database.apps()].count(1) == 1
    assert fresh.database.answers.of("com.second") == []


def test_files_and_the_database_agree_on_what_is_waiting(database):
    rows = [
        Review("Crashes", 1, "a", "gp:1", at=10, reply=Reply("Sorry", 20)),
        Review("Works now", 5, "a", "gp:1", at=30),
        Review("Slow", 2, "a", "gp:2", at=10, reply=Reply("Sorry", 20)),
        Review("Nice", 5, "a", "7", at=5),
    ]
    database.add(rows)
    found = Inbox.waiting_among(rows)
    assert [(r.id, r.text) for r in found] == [("gp:1", "Works now"), ("7", "Nice")]
    assert [r.earlier for r in found] == [r.earlier for r in Inbox(database).waiting("a")]


def test_a_failing_gpu_is_an_error_that_names_the_setting(own, monkeypatch):
    def load(self, folder, device):
        if device.type == "cuda":
            raise torch.OutOfMemoryError("Tried to allocate 2 MiB")
        real(self, folder, device)

    real = Encoder.__init__
    monkeypatch.setattr(Encoder, "__init__", load)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    error = own.fails("draft", SAMPLE / "inbox.csv")
    assert "Tried to allocate" in error
    assert "reviewbot settings --device cpu" in error
    own("settings", "--device", "cpu")
    assert "Hi Nadia" in own("draft", SAMPLE / "inbox.csv").stdout
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    own("settings", "--device", "cuda")
    assert "torch finds none" in own.fails("draft", SAMPLE / "inbox.csv")


def test_the_version_is_shown(cli):
    assert re.fullmatch(r"reviewbot \d+\.\d+\.\d+\n", cli("--version").stdout)
