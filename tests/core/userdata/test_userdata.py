"""Backups and undoing, and what a crash or a full disk leaves."""

import resource
import sqlite3
import subprocess
import time
from contextlib import closing, suppress

import pytest

from reviewbot.database import Database
from support.product import COMMAND, SAMPLE, Cli, free_port, write_csv

HEADER = ["id", "author", "review", "rating", "reply"]


def model_files(cli):
    return {path: path.read_bytes() for path in cli.home.glob("models/*/[0-9]*/*")}


def is_whole(cli):
    with closing(sqlite3.connect(cli.home / "store.sqlite")) as connection:
        return connection.execute("PRAGMA integrity_check").fetchone() == ("ok",)


def many(tmp_path, name, count):
    rows = ([f"gp:{name}{n}", "", f"Review {n} of {name} " * 9, 3, ""] for n in range(count))
    return write_csv(tmp_path / f"{name}.csv", [HEADER, *rows])


def test_a_backup_restores_everything_even_over_a_damaged_database(own, tmp_path):
    own(
        "answers",
        "add",
        "--like",
        "Please add humidity tracking",
        "--say",
        "It is in the Care tab.",
    )
    own("app", "--sign-off", "– Sam")
    own("settings", "--llm-model", "small")
    before = own.drafts(SAMPLE / "inbox.csv")
    own("backup", tmp_path / "all.zip")

    other = Cli(tmp_path / "other")
    other("import", many(tmp_path, "a", 3))
    assert "not confirmed" in other.fails("backup", "--restore", tmp_path / "all.zip")
    kept = other("backup", "--restore", tmp_path / "all.zip", "--yes").stderr.split()[-1]
    assert other.drafts(SAMPLE / "inbox.csv") == before
    assert "small" in other("settings").stdout
    (other.home / "store.sqlite").write_bytes(b"junk" * 999)
    assert "backup --restore" in other.attempt("doctor", "--port", free_port()).stdout
    other("backup", "--restore", kept, "--yes")
    assert [(app["app"], app["reviews"]) for app in other.apps()] == [("default", 3)]


def test_an_import_into_the_wrong_app_is_undone_with_what_it_taught(cli, tmp_path):
    cli(
        "import", write_csv(tmp_path / "a.csv", [HEADER, ["gp:1", "", "Slow", 2, ""]]), "--app", "a"
    )
    wrong = [[f"gp:{n}", "", "Slow", 2, "Write to help@other.example."] for n in (1, 2, 3)]
    cli("finetune", write_csv(tmp_path / "b.csv", [HEADER, *wrong]))
    assert "help@other.example" in cli("app").stdout
    assert "b.csv): 3 reviews of a" in cli("import", "--list").stdout
    cli("import", "--undo", "--yes")
    assert [(app["reviews"], app["replies"]) for app in cli.apps()] == [(1, 0)]
    assert "other.example" not in cli("app").stdout
    cli("backup", "--restore", *cli.home.glob("snapshots/*undo*"), "--yes")
    assert cli.apps()[0]["replies"] == 3


@pytest.mark.parametrize("name", ["history.csv", "history.xlsx"])
def test_the_history_exports_and_comes_back(own, tmp_path, name):
    own("import", SAMPLE / "inbox.csv")
    own("export", tmp_path / name)
    assert "0 added, 0 updated, 150 unchanged" in own("import", tmp_path / name).stderr
    other = Cli(tmp_path / "other")
    other("import", tmp_path / name)
    with Database(own.home) as a, Database(other.home) as b:
        assert list(a.everything("example.fernly")) == list(b.everything("example.fernly"))


def test_kill_9_during_an_import_leaves_none_of_it(own, tmp_path):
    process = subprocess.Popen(
        [COMMAND, "import", many(tmp_path, "a", 30_000)], env=own.environment()
    )
    watcher = sqlite3.connect(own.home / "store.sqlite", timeout=0)
    with closing(watcher), suppress(sqlite3.OperationalError):  # until it is writing
        while process.poll() is None:
            watcher.executescript("BEGIN IMMEDIATE; ROLLBACK")
            time.sleep(0.05)
    process.kill()
    assert process.wait() < 0
    assert is_whole(own)
    assert own.apps()[0]["reviews"] == 144


@pytest.mark.parametrize("command", ["import", "finetune"])
def test_a_full_disk_leaves_the_database_and_the_model(own, tmp_path, command):
    before = model_files(own), own.apps()
    result = subprocess.run(
        [COMMAND, command, *[many(tmp_path, "a", 1500)] * (command == "import")],
        env=own.environment(),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000)),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    assert "disk" in result.stderr.split("Error: ")[1]
    assert (model_files(own), own.apps()) == before
    assert is_whole(own)


def test_a_newer_database_is_refused_untouched(own):
    with closing(sqlite3.connect(path := own.home / "store.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = path.read_bytes(), path.stat().st_mtime_ns
    assert "newer reviewbot" in own.fails("import", SAMPLE / "inbox.csv")
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before


def test_doctor_says_how_to_fix_each_fault(own):
    port = free_port()
    assert own("doctor", "--port", port).stdout.count("ok ") == 8
    own("extension", "--port", port)
    (own.home / "token").unlink()
    next(own.home.glob("models/*/1/manifest.json")).write_text("{")
    shown = own.attempt("doctor").stdout
    for advice in ("Train it again", "reviewbot serve", "reviewbot extension --target chrome"):
        assert advice in shown
