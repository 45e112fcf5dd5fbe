"""Backups and restores on damaged, full and read-only disks, and when they are killed."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

import pytest

from reviewbot.database import Database
from reviewbot.reviews import Review
from reviewbot.userdata import backup
from support.product import Cli

PAGE = 4096
NOBODY = 65534
SECRET = "My landlord Xylophonist reads this"


def make_home(home, name):
    """Make a small home whose database, model and profile all say `name`."""
    home.mkdir()
    with Database(home) as database:
        database.add([Review(f"{SECRET} {n} " * 3, 2, name, f"gp:{n}") for n in range(100)])
    for path in ("models/app/1/manifest.json", "profiles/app.toml"):
        (home / path).parent.mkdir(parents=True)
        (home / path).write_text(name)
    return Cli(home)


def state(home):
    with Database(home) as database:
        files = ("models/app/1/manifest.json", "profiles/app.toml")
        return {*database.apps(), *((home / path).read_text() for path in files)}


def killed_at(step, action):
    """Run `action` in a process that dies at that change to a file. Tell whether it did."""
    if child := os.fork():
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert code in (0, -signal.SIGKILL)
        return code != 0
    steps = count()

    def watch(event, arguments):
        # Deleting a scratch folder's contents, by its descriptor, would only add time.
        deletes = event in ("os.remove", "os.rmdir") and arguments[1] == -1
        if (deletes or event in ("os.rename", "sqlite3.connect/handle")) and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    try:
        sys.addaudithook(watch)
        action()
        os._exit(0)
    finally:
        os._exit(1)


@pytest.fixture
def old(tmp_path):
    return make_home(tmp_path / "old", "old")


@pytest.fixture
def new_zip(tmp_path):
    make_home(tmp_path / "new", "new")("backup", tmp_path / "new.zip")
    return tmp_path / "new.zip"


def test_no_damaged_page_replaces_the_last_good_backup(old, tmp_path):
    with Database(old.home) as database:
        database.add([Review("A long review. " * 600, 2, "old")])
    old("backup", path := tmp_path / "all.zip")
    good, file = path.read_bytes(), old.home / "store.sqlite"
    with closing(sqlite3.connect(file)) as connection:
        connection.execute("VACUUM")  # so that every page is in use
    whole = file.read_bytes()
    for start in range(0, len(whole), PAGE):
        file.write_bytes(whole[: start + 4] + b"\xff" * (PAGE - 4) + whole[start + PAGE :])
        with pytest.raises(sqlite3.DatabaseError):
            backup.back_up(old.home, path)
    assert "damaged" in old.fails("backup", path, "--yes")
    assert path.read_bytes() == good
    old("backup", "--restore", path, "--yes")
    assert state(old.home) == {"old"}


@pytest.mark.parametrize("left", [b"", b"S"])
def test_an_emptied_database_is_refused_until_it_is_restored(cli, new_zip, tmp_path, left):
    cli("status")
    (file := cli.home / "store.sqlite").write_bytes(left)
    for command in (["status"], ["backup", new_zip, "--yes"]):
        assert "backup --restore" in cli.fails(*command)
    cli("backup", "--restore", new_zip, "--yes")
    assert state(cli.home) == {"new"}
    with Database(cli.home) as database:
        assert database.connection.execute("PRAGMA journal_mode").fetchone() == ("wal",)
    file.unlink()
    assert cli.apps() == []


def test_a_first_run_can_be_killed_or_run_twice_at_once(tmp_path):
    def apps(home):
        home.mkdir(exist_ok=True)
        with Database(home) as database:
            return database.apps()

    (tmp_path / "store.sqlite").touch()
    assert apps(tmp_path) == []
    for step in count():
        home = tmp_path / str(step)
        killed = killed_at(step, lambda home=home: apps(home))
        assert apps(home) == []
        if not killed:
            break
    with ThreadPoolExecutor(4) as pool:
        homes = [tmp_path / f"together-{n // 4}" for n in range(40)]
        assert list(pool.map(apps, homes)) == [[]] * 40


@pytest.mark.parametrize("damaged", [False, True])
def test_a_restore_killed_at_any_step_is_all_or_nothing(old, new_zip, tmp_path, damaged):
    if damaged:
        (old.home / "store.sqlite").write_bytes(b"junk" * 999)
    outcomes = set()
    for step in count():
        home = shutil.copytree(old.home, tmp_path / f"try-{step}")
        killed = killed_at(step, lambda home=home: backup.restore(home, new_zip))
        try:
            (outcome,) = state(home)
        except sqlite3.DatabaseError:
            outcome = "damaged"
        outcomes.add(outcome)
        if not killed:
            break
    assert (outcome, outcomes) == ("new", {"damaged" if damaged else "old", "new"})


def test_a_restore_reaches_an_open_database_and_can_be_undone(old, new_zip):
    old("settings", "--llm-model", "small")
    with Database(old.home) as running:
        kept = old("backup", "--restore", new_zip, "--yes").stderr.split()[-1]
        assert running.apps() == ["new"]
    assert "small" not in old("settings").stdout
    old("backup", "--restore", kept, "--yes")
    assert (state(old.home), "small" in old("settings").stdout) == ({"old"}, True)


def test_a_killed_backup_leaves_no_text_in_the_home(old, tmp_path):
    for step in count():
        if not killed_at(step, lambda: backup.back_up(old.home, tmp_path / "all.zip")):
            break
    files = (path for path in old.home.rglob("*") if path.is_file())
    assert [path.name for path in files if SECRET.encode() in path.read_bytes()] == ["store.sqlite"]
    assert not list(old.home.rglob("*.zip"))


def add_without_closing(home):
    """Leave a review that is only in the write-ahead log, as a killed server does."""

    def add():
        database = Database(home)
        database.add([Review("The newest", 5, "old", "gp:newest")])
        os.kill(os.getpid(), signal.SIGKILL)

    assert killed_at(-1, add)
    (home / "store.sqlite-shm").unlink()


@contextmanager
def without_root():
    """Give up root's right to write anywhere, if the tests have it."""
    user = os.geteuid()
    os.seteuid(user or NOBODY)
    try:
        yield
    finally:
        os.seteuid(user)


@pytest.mark.parametrize("in_log", [False, True])
def test_a_read_only_home_is_backed_up(cli, in_log):
    with tempfile.TemporaryDirectory() as name:  # others cannot enter pytest's own folders
        (disk := Path(name)).chmod(0o777)
        locked = make_home(disk / "home", "old")
        locked("backup", disk / "warm-up.zip")  # imports, while the code is surely readable
        if in_log:
            add_without_closing(locked.home)
        for path in (*locked.home.rglob("*"), locked.home):
            path.chmod(0o555)
        with without_root():
            with pytest.raises(PermissionError):
                (locked.home / "new").touch()
            locked("backup", disk / "all.zip")
        cli("backup", "--restore", disk / "all.zip")
    assert (state(cli.home), cli.apps()[0]["reviews"]) == ({"old"}, 100 + in_log)


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    command = ["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", disk]
    if not shutil.which("mount") or subprocess.run(command, capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(disk):
    with suppress(OSError):
        (disk / "filler").write_bytes(bytes(3_000_000))


def test_a_full_home_is_backed_up_over_its_last_backup(cli, small_disk, tmp_path):
    full = make_home(small_disk / "home", "old")
    full("backup", path := tmp_path / "all.zip")
    fill(small_disk)
    assert "disk" in full.fails("status")
    full("backup", path)
    cli("backup", "--restore", path)
    assert state(cli.home) == {"old"}


def test_a_full_target_keeps_its_last_backup(old, small_disk):
    old("backup", path := small_disk / "all.zip")
    good = path.read_bytes()
    fill(small_disk)
    assert "space" in old.fails("backup", path)
    assert path.read_bytes() == good
