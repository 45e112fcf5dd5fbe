"""Erasing: what it finds, what it leaves, and what stays out afterwards."""

import os
import random
import signal
import sqlite3
import zipfile
from contextlib import closing, suppress
from dataclasses import replace
from io import BytesIO
from itertools import count
from pathlib import Path

import pytest

from reviewbot import Inbox
from reviewbot.database import Database
from reviewbot.database.merging import Outcome
from reviewbot.errors import ReviewbotError
from reviewbot.models import versions
from reviewbot.reviews import DAY, Review
from reviewbot.userdata.search import mentions
from support.product import write_csv

HEADER = ["id", "author", "review", "rating", "reply", "date"]
TEXT = "My landlord Xylophonist reads this"
PRIVATE = ["gp:private", "Quentin Zabala", TEXT, 2, "Sorry, Quentin.", "2025-01-01"]
OTHER = ["gp:other", "Ana Roy", "The widget goes blank", 2, "Sorry, Ana.", "2025-01-01"]
NOON = 20_089 * DAY + DAY // 2 + 61_000

SEQUENCES = int(os.environ.get("REVIEWBOT_ERASE_SEQUENCES", 12))
STEPS = 25


def traces(home, word):
    def holds(content):
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(BytesIO(content)) as archive:
            return any(holds(archive.read(name)) for name in archive.namelist())
        return word.encode() in content

    return [path for path in home.rglob("*") if path.is_file() and holds(path.read_bytes())]


@pytest.fixture
def imported(cli, tmp_path):
    def run(*rows, app="com.acme"):
        return cli("import", write_csv(tmp_path / "a.csv", [HEADER, *rows]), "--app", app).stderr

    return run


def reviews(cli):
    return {app["app"]: app["reviews"] for app in cli.apps()}


def test_erasing_leaves_no_trace_and_outlasts_a_new_import(own, imported):
    with Database(own.home) as database:
        earlier = database.snapshot("test")
        imported(PRIVATE, app="example.fernly")
        own("answers", "add", "--like", TEXT, "--say", "Sorry about that.")
        database.answers.retire("example.fernly", "Hi Quentin, sorry about the crash.")
        database.snapshot("test")
        said = own.fails("erase", "--author", "quentin zabala")
        assert "1 review of example.fernly for good, with 1 model version and 1 snapshot" in said
        assert len(traces(own.home, "Xylophonist")) >= 2
        own("erase", "--author", "quentin zabala", "--yes")
        assert traces(own.home, "Xylophonist") == traces(own.home, "Quentin") == []
        assert "Retired: Hi ⟨name⟩, sorry about the crash." in own("answers", "list").stdout
    assert (list(own.home.glob("models/*/*")), earlier.exists()) == ([], True)
    assert "1 left out as erased" in imported(PRIVATE, app="example.fernly")
    own("erase", "--all", "--yes")
    assert own.apps() == traces(own.home, "fernly") == []


def test_an_erased_review_stays_out_after_an_older_snapshot_is_restored(cli, imported):
    imported(OTHER)
    with Database(cli.home) as database:
        earlier = database.snapshot("test")
    imported(PRIVATE)
    cli("erase", "--id", "gp:private", "--yes")
    cli("backup", "--restore", earlier, "--yes")
    assert "1 left out as erased" in imported(PRIVATE)


@pytest.mark.parametrize(
    "how",
    [
        ("--id", "gp:private"),
        ("--author", "Quentin Zabala", "--app", "acme"),
        ("--text", "xylophonist"),
        ("--all", "--app", "com.acme"),
    ],
)
def test_a_review_is_erased_from_a_snapshot_after_its_app_is_gone(cli, imported, how):
    imported(OTHER, app="org.other")
    imported(PRIVATE)
    cli("import", "--undo", "--yes")
    assert traces(cli.home, "Xylophonist")
    cli("erase", *how, "--yes")
    assert traces(cli.home, "Xylophonist") == []
    assert reviews(cli) == {"org.other": 1}
    assert ("1 left out as erased" in imported(PRIVATE)) == ("--all" not in how)


def test_a_saved_answer_loses_the_words_that_a_review_had_before_an_edit(cli, imported):
    imported(PRIVATE)
    cli("answers", "add", "--like", TEXT, "--like", "Who can see it?", "--say", "Only you.")
    imported(["gp:private", "", "All good now", 5, "", "2025-02-01"])
    assert "Saved answer 1 loses the review" in cli("erase", "--id", "gp:private", "--yes").stderr
    assert traces(cli.home, "Xylophonist") == []
    assert "Who can see it?" in cli("answers", "list").stdout


def test_an_example_that_was_never_imported_is_erased_by_its_words(cli):
    cli("answers", "add", "--like", TEXT, "--say", "Only you can see it.")
    assert "Saved answer 1 is removed" in cli("erase", "--text", "xylophonist", "--yes").stderr
    assert traces(cli.home, "Xylophonist") == []


def test_a_reviewer_is_found_by_the_name_in_the_reply(cli, imported):
    imported(["gp:private", "", TEXT, 2, "Hi Quentin, sorry about that. – Ana", ""], OTHER)
    assert "No review matches." in cli.fails("erase", "--author", "Ana", "--yes")
    assert "give --author Quentin" in cli.fails("erase", "--author", "Quentin Zabala", "--yes")
    cli("erase", "--author", "quentin", "--yes")
    assert (traces(cli.home, "Quentin"), reviews(cli)) == ([], {"com.acme": 1})


@pytest.mark.parametrize(
    ("name", "reply", "named"),
    [
        ("will", "Hi Will, sorry.", True),
        ("Will", "hi will, sorry.", True),
        ("Will", "Sorry about that, Will.", True),
        ("Will", "We have refunded Will's order.", True),
        ("Ana Roy", "Dear ana roy we are sorry.", True),
        ("田中", "田中様、申し訳ありません。", True),
        ("Will", "We will fix it. Will you write to us?", False),
        ("Will", "Hi William, sorry.", False),
        ("Sam", "Sorry about that.\nBest regards, Sam", False),
        ("Sam", "Sorry about that. – Sam, Acme support", False),
    ],
)
def test_a_name_in_a_reply_is_no_plain_word_and_no_signature(name, reply, named):
    assert any(mentions(name, reply)) == named


def test_a_backup_in_the_folder_goes_and_a_sheet_there_is_only_named(cli, imported):
    imported(OTHER)
    cli("backup", cli.home / "clean.zip")
    imported(PRIVATE)
    cli("backup", cli.home / "all.zip")
    cli("export", cli.home / "mine.csv")
    said = cli("erase", "--id", "gp:private", "--yes").stderr
    assert f"deletes {cli.home / 'all.zip'}" in said
    assert f"{cli.home / 'mine.csv'} has a copy too" in said
    assert traces(cli.home, "Xylophonist") == [cli.home / "mine.csv"]
    assert (cli.home / "clean.zip").exists()


def test_a_review_is_found_in_a_bundle_when_nothing_else_has_it(cli, imported, tmp_path):
    imported(OTHER)
    cli("backup", tmp_path / "before.zip")
    imported(PRIVATE)
    with versions.new_version(cli.home, "com.acme") as folder:
        (folder / "manifest.json").write_text("{}")
    cli("models", "export", cli.home / "voice.zip")
    Path(cli("backup", "--restore", tmp_path / "before.zip", "--yes").stderr.split()[-1]).unlink()
    assert traces(cli.home, "Xylophonist") == [cli.home / "voice.zip"]
    assert "(only in a copy)" in cli("erase", "--id", "gp:private", "--yes").stderr
    assert traces(cli.home, "Xylophonist") == []


def test_a_part_of_a_name_does_not_erase_an_app_unasked(cli, imported):
    imported(OTHER, app="com.acme.pro")
    assert "whole name" in cli.fails("erase", "--all", "--app", "com.acme", "--yes")
    assert "all of com.acme.pro" in cli("erase", "--all", "--app", "pro", typed="y\n").stderr
    assert "nothing to erase" in cli.fails("erase", "--all", "--yes")


TABLE = Review("Great app", 5, "com.acme", author="Ana Roy", at=NOON)
SYNCED = replace(TABLE, id="gp:1")
LONG = Review(TEXT, 2, "com.acme")


@pytest.mark.parametrize(
    ("erased", "later", "stays_out"),
    [
        (TABLE, SYNCED, True),
        (SYNCED, TABLE, True),
        (replace(TABLE, at=None), SYNCED, True),
        (replace(TABLE, author="", at=NOON - 3_600_000), SYNCED, True),
        (replace(SYNCED, author=""), replace(TABLE, at=NOON // DAY * DAY), True),
        (LONG, replace(LONG, id="gp:1", author="Ana Roy", at=NOON), True),
        (replace(LONG, id="gp:1", text=f"A title\n{TEXT}"), LONG, True),
        (replace(TABLE, id="review_0001"), replace(TABLE, id="review_0001", text="Bad"), True),
        (TABLE, replace(SYNCED, author="Ben Castillo"), False),
        (TABLE, replace(SYNCED, author="", at=NOON + 120_000), False),
        (replace(TABLE, author="", at=None), SYNCED, False),
        (replace(SYNCED, author=""), replace(SYNCED, id="gp:2"), False),
        (
            replace(LONG, author="A Google user", at=NOON - 2000 * DAY),
            replace(LONG, author="A Google user", at=NOON, id="gp:1"),
            False,
        ),
        (replace(LONG, id="review_0001"), Review("Slow", 1, "com.acme", "review_0001"), False),
    ],
)
def test_an_erased_review_stays_out_and_a_strangers_comes_in(cli, erased, later, stays_out):
    cli.home.mkdir()
    with Database(cli.home) as database:
        database.add([erased])
        cli("erase", "--text", erased.text, "--yes")
        assert database.add([erased]) == {Outcome.ERASED: 1}
        assert database.add([later]) == {Outcome.ERASED if stays_out else Outcome.ADDED: 1}


class Sequence:
    """Random commands around one private review. Some are killed at a random point."""

    def __init__(self, cli, folder, seed):
        self.cli, self.folder, self.random = cli, folder, random.Random(seed)
        self.id = self.random.choice(["gp:private", "review_0001", "7"])
        self.edits, self.backups = 0, []

    def step(self):
        commands = (self.add_private, self.edit, self.add_other, self.undo, self.save_answer)
        commands += (self.approve, self.retire, self.back_up, self.restore, self.snapshot)
        self.random.choice((*commands, self.train, self.export_bundle))()

    def command(self, *arguments):
        if self.random.random() < 0.3:
            self.killed(*arguments)
        else:
            self.cli.attempt(*arguments)

    def killed(self, *arguments):
        """Run it in a child that gets SIGKILL just before some statement or change to a file."""
        statements, changes = self.random.randrange(1, 80), self.random.randrange(1, 6)
        if not (child := os.fork()):
            try:
                die_before(statements, changes)
                self.cli.attempt(*arguments)
            finally:
                os._exit(0)
        os.waitpid(child, 0)

    def add(self, row):
        self.command("import", write_csv(self.folder / "a.csv", [HEADER, row]), "--app", "com.acme")

    def add_private(self):
        # Some are longer than a page of the database.
        text = f'Xylophonist, my "landlord", reads\nversion {self.edits}. ' * (1 + self.edits * 60)
        reply = self.random.choice(["", "Hi Quentin, we have hidden it for you."])
        self.add([self.id, "Quentin Zabala", text[:9000], 2, reply, f"2025-01-{self.edits + 1:02}"])

    def edit(self):
        self.edits += 1
        self.add_private()

    def add_other(self):
        number = self.random.randrange(9)
        self.add([f"gp:{number}", "Ana Roy", f"The widget {number} is blank", 2, "Sorry.", ""])

    def undo(self):
        self.command("import", "--undo", "--yes")

    def with_private_review(self, action):
        with Database(self.cli.home) as database, suppress(ReviewbotError):
            for review in Inbox(database).waiting("com.acme"):
                if "Xylophonist" in review.text:
                    action(Inbox(database), review, "Hi Quentin, only you can see it.")

    def save_answer(self):
        self.with_private_review(lambda inbox, *given: inbox.answers.save_reply(*given))

    def approve(self):
        self.with_private_review(Inbox.approve)

    def retire(self):
        self.cli.attempt("answers", "retire", "Hi Quentin, we have hidden it for you.")

    def back_up(self):
        folder = self.random.choice([self.folder, self.cli.home])
        self.backups.append(folder / f"backup-{len(self.backups)}.zip")
        self.command("backup", self.backups[-1])

    def restore(self):
        if found := [*self.backups, *sorted(self.cli.home.glob("snapshots/[0-9]*"))]:
            self.command("backup", "--restore", self.random.choice(found), "--yes")

    def snapshot(self):
        with Database(self.cli.home) as database:
            database.snapshot("test")

    def train(self):
        """Write a stand-in for a model that has learned each answered review by heart."""
        with Database(self.cli.home) as database:
            learned = [
                f"{pair.review.text} {pair.reply.text}" for pair in database.pairs("com.acme")
            ]
        with versions.new_version(self.cli.home, "com.acme") as folder:
            (folder / "vocabulary.model").write_text("\n".join(learned))

    def export_bundle(self):
        self.command("models", "export", self.cli.home / f"voice-{self.random.randrange(9)}.zip")


def die_before(statements, changes):
    def countdown(limit):
        calls = count(1)
        return lambda *_: next(calls) == limit and os.kill(os.getpid(), signal.SIGKILL)

    def connect(*arguments, real=sqlite3.connect, **more):
        connection = real(*arguments, **more)
        connection.set_trace_callback(on_statement)
        return connection

    def changing(real):
        def change(*arguments, **more):
            on_change()
            return real(*arguments, **more)

        return change

    on_statement, on_change = countdown(statements), countdown(changes)
    sqlite3.connect = connect
    for name in ("rename", "replace", "unlink", "fsync"):
        setattr(os, name, changing(getattr(os, name)))


def strangers(home: Path):
    with closing(sqlite3.connect(home / "store.sqlite")) as connection:
        return connection.execute("SELECT key FROM reviews WHERE author = 'Ana Roy'").fetchall()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it kills forked commands")
@pytest.mark.parametrize("seed", range(SEQUENCES))
def test_after_any_commands_and_kills_and_an_erase_no_file_has_the_text(cli, tmp_path, seed):
    sequence = Sequence(cli, tmp_path, seed)
    cli("app", "--app", "com.acme", "--name", "Acme")
    for _ in range(STEPS):
        sequence.step()
    while not traces(cli.home, "Xylophonist"):
        sequence.add_private()
    ways = [("--id", sequence.id), ("--author", "Quentin Zabala"), ("--text", "Xylophonist")]
    how = sequence.random.choice(ways)
    cli("status")  # which ends what a killed restore began
    before = strangers(cli.home)
    if seed % 2:
        sequence.killed("erase", *how, "--yes")
    cli.attempt("erase", *how, "--yes")
    assert traces(cli.home, "Xylophonist") == traces(cli.home, "Quentin") == []
    assert strangers(cli.home) == before


def test_erasing_reaches_known_issues_former_replies_and_kept_sentences(cli, imported):
    imported([*PRIVATE[:4], "Sorry, Quentin. Your landlord cannot see it.", PRIVATE[5]], OTHER)
    add = ("issues", "add", "privacy", "--like", TEXT, "--like", "Others can read my notes")
    cli(*add, "--say", f'You wrote "{TEXT}", which we will look at.', "--yes")
    cli("issues", "edit", "privacy", "--say", "Notes are private.")
    cli("issues", "attach", "privacy", "--id", "gp:private")
    cli("answers", "keep", "Your landlord cannot see it.")
    said = cli("erase", "--author", "Quentin Zabala", "--yes").stderr
    assert 'known issue "privacy" loses' in said
    assert traces(cli.home, "landlord") == traces(cli.home, "Quentin") == []
    assert "Others can read my notes" in cli("issues", "list").stdout
