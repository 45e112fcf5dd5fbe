import csv
import io
import os
import signal
import socket
import subprocess
import sys

import pytest
from openpyxl import load_workbook

from reviewbot.errors import ReviewbotError
from reviewbot_cli.autostart import LoginItem
from reviewbot_cli.output import OutputFile
from support.product import COMMAND, SAMPLE, write_csv

HEADER = ["review", "rating", "reply"]


def test_demo_drafts_and_leaves_the_home_alone_even_on_a_cp1252_console(cli):
    shown = cli("demo", PYTHONIOENCODING="cp1252").stdout
    assert "Hi Nadia, sorry about the missed reminders" in shown
    assert not cli.home.exists()


def test_import_expands_wildcards_and_repeats_without_change(cli, tmp_path):
    write_csv(tmp_path / "a.csv", [HEADER, ["Slow", 2, "Sorry"], ["", 5, ""]])
    write_csv(tmp_path / "b.csv", [HEADER, ["Fast", 5, ""], ["Odd", "six", ""]])
    first = cli("import", tmp_path / "*.csv").stderr
    assert "a.csv: 1 added" in first
    assert "b.csv, line 3 skipped" in first
    assert cli("import", tmp_path / "*.csv").stderr.count("0 added, 0 updated, 1 unchanged") == 2
    (app,) = cli.apps()
    assert (app["app"], app["reviews"], app["replies"]) == ("default", 2, 1)


def test_one_bad_file_imports_nothing(cli, tmp_path):
    good = write_csv(tmp_path / "a.csv", [HEADER, ["Slow", 2, "Sorry"]])
    assert "nowhere.csv does not exist" in cli.fails("import", good, tmp_path / "nowhere.csv")
    assert cli.apps() == []


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["Date", "Stars", "Answer"]], "no column for the review's text"),
        ([["review", "rating"], ["Slow", 2]], "no column for your reply"),
        ([HEADER, ["Slow", 2, ""]], "no replies to learn from"),
        ([HEADER], "nothing to learn from"),
    ],
)
def test_finetune_names_what_is_missing(cli, tmp_path, rows, message):
    assert message in cli.fails("finetune", write_csv(tmp_path / "a.csv", rows))


def test_a_busy_port_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in cli.fails("serve", "--port", port)


def test_offline_the_message_points_to_a_local_copy(cli, tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    assert "REVIEWBOT_ENCODER" in cli.fails("download", **offline)
    assert "lacks config.json" in cli.fails("download", REVIEWBOT_ENCODER=str(tmp_path))


def test_a_short_history_drafts_from_the_database_without_a_model(cli, tmp_path):
    rows = [HEADER, ["Love it", 5, "Thank you!"], ["Really great", 5, ""]]
    assert "Training needs 20" in cli("finetune", write_csv(tmp_path / "a.csv", rows)).stderr
    (line,) = cli.drafts()
    assert (line["text"], line["drafts"][0]["text"]) == ("Really great", "Thank you!")


def test_jsonl_echoes_ids_and_skips_answered_reviews(trained, tmp_path):
    rows = [
        ["id", "author", *HEADER],
        ["007", "Ana Roy", "Crashes", 1, ""],
        ["8", "", "Old", 5, "Thanks"],
    ]
    (line,) = trained.drafts(write_csv(tmp_path / "a.csv", rows))
    assert {*line} >= {"id", "app", "author", "rating", "text", "helpfulness", "flags", "drafts"}
    assert (line["id"], line["app"], line["rating"]) == ("007", "example.fernly", 1)
    assert list(line["drafts"][0]) == [
        "text",
        "source",
        "confidence",
        "checks",
        "readiness",
        "origin",
    ]
    assert line["drafts"][0]["text"].startswith("Hi Ana, sorry about the crash")


def test_a_review_stays_text_in_a_spreadsheet_and_a_terminal(trained, tmp_path):
    inbox = write_csv(tmp_path / "a.csv", [HEADER[:2], ["=1+1 [/bold] \x1b[2J crash 🙂", 1]])
    trained("draft", inbox, "--output", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert row["text"].startswith("'=1+1")
    assert row["draft_1"]
    table = trained("draft", inbox).stdout
    assert "[/bold]" in table
    assert "\x1b" not in table


def test_draft_does_not_overwrite_its_input(trained, tmp_path):
    inbox = write_csv(tmp_path / "a.csv", [HEADER[:2], ["Crashes", 1]])
    assert "also an input" in trained.fails("draft", inbox, "--output", inbox)
    assert "Crashes" in inbox.read_text()


def test_a_pasted_review_is_drafted_in_every_format(trained, tmp_path):
    pasted = ("--text", "It crashes whenever I open a plant")
    (line,) = trained.drafts(*pasted, "--rating", 1, "--store", "app_store")
    assert (line["text"], line["rating"], line["store"]) == (pasted[1], 1, "app_store")
    assert "which phone" in line["drafts"][0]["text"]
    assert "crash" in trained("draft", *pasted).stdout
    (row,) = csv.DictReader(trained("draft", *pasted, "--format", "csv").stdout.splitlines())
    assert (row["rating"], row["store"], row["subject"]) == ("", "play", "crash")
    trained("draft", *pasted, "--output", tmp_path / "one.xlsx")
    header, cells = load_workbook(tmp_path / "one.xlsx").active.values
    assert cells[header.index("draft_1")] == row["draft_1"]
    assert trained.apps()[0]["reviews"] == 144


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--text", " "], "--text is empty"),
        (["--text", "It", "crashes"], "in quotes"),
        (["--rating", 2], "Add --text"),
    ],
)
def test_a_pasted_review_is_checked(cli, arguments, message):
    assert message in cli.fails("draft", *arguments)


def test_store_filters_the_waiting_reviews(cli, tmp_path):
    rows = [["store", *HEADER[:2]], ["play", "Slow", 2], ["app_store", "Crashes", 1]]
    cli("import", write_csv(tmp_path / "a.csv", rows))
    assert [line["text"] for line in cli.drafts("--store", "app_store")] == ["Crashes"]


@pytest.mark.parametrize(
    ("command", "name"),
    [
        *((["draft", "--output"], f"mine.{end}") for end in ("csv", "xlsx", "jsonl", "txt")),
        (["export"], "mine.csv"),
        (["backup"], "mine.zip"),
        (["models", "export"], "mine.zip"),
        (["extension", "--zip"], "mine.zip"),
    ],
)
def test_a_file_is_replaced_only_if_it_is_unchanged_or_the_user_agrees(
    own, tmp_path, command, name
):
    (path := tmp_path / name).write_text("my replies")
    assert "--yes" in own.fails(*command, path, typed="y\n")  # a pipe is not a person
    assert path.read_text() == "my replies"
    own(*command, path, "--yes")
    own(*command, path)
    assert sorted(found.name for found in tmp_path.iterdir()) == ["home", name]
    path.write_bytes(changed := path.read_bytes() + b"a note")
    own.attempt(*command, path)
    assert changed in [found.read_bytes() for found in tmp_path.glob("mine*")]


def test_one_command_does_not_replace_the_file_of_another(own, tmp_path):
    own("backup", path := tmp_path / "all.zip")
    assert "--yes" in own.fails("models", "export", path)
    assert "database" in own.fails("draft", "--output", own.home / "store.sqlite", "--yes")


@pytest.mark.parametrize("change", ["column", "sheet"])
def test_a_workbook_with_additions_is_renamed_even_with_yes(cli, tmp_path, change):
    cli("draft", "--output", path := tmp_path / "drafts.xlsx")
    book = load_workbook(path)
    (book.active if change == "column" else book.create_sheet("Notes", 0))["AZ1"] = "my notes"
    book.save(path)
    mine = path.read_bytes()
    assert "kept as drafts (1).xlsx" in cli("draft", "--output", path, "--yes").stderr
    assert (tmp_path / "drafts (1).xlsx").read_bytes() == mine


def test_a_file_is_checked_before_drafting_and_again_after(cli, tmp_path, monkeypatch):
    path, runs = tmp_path / "out.csv", []

    def slow_work(*_):
        runs.append(path.write_text("saved meanwhile"))
        return []

    monkeypatch.setattr("reviewbot_cli.drafting.draft_reviews", slow_work)
    for _ in range(2):
        assert "--yes" in cli.fails("draft", "--text", "Slow", "--output", path)
    assert (len(runs), path.read_text()) == (1, "saved meanwhile")


def test_a_yes_on_a_terminal_covers_only_what_the_file_held(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("REVIEWBOT_HOME", str(cli.home))
    monkeypatch.setattr(sys, "stdin", typed := io.StringIO("y\nn\n"))
    typed.isatty = lambda: True
    (path := tmp_path / "mine.txt").write_text("old")
    file = OutputFile(path, "test", yes=False)
    path.write_text("newer")
    with pytest.raises(ReviewbotError, match="not confirmed"), file.writing() as filled:
        filled.write_text("output")
    assert path.read_text() == "newer"


def test_a_link_stays_and_its_file_follows_the_rule(cli, tmp_path):
    (real := tmp_path / "real.csv").write_text("mine")
    real.chmod(0o640)
    (link := tmp_path / "link.csv").symlink_to(real)
    assert "--yes" in cli.fails("export", link)
    cli("export", link, "--yes")
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)
    assert real.read_text("utf-8-sig").startswith("id,app,")


def test_standard_output_and_devices_are_written_to_and_not_replaced(cli, tmp_path):
    (log := tmp_path / "log").write_text("earlier\n")
    with log.open("a") as appended:
        command = [COMMAND, "draft", "--format", "csv", "--output", "/dev/stdout"]
        subprocess.run(command, env=cli.environment(), stdout=appended, check=True)
    assert log.read_text().startswith("earlier\n\ufeffid,app,")
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        cli("draft", "--format", "csv", "--output", pipe)
        assert (b"draft_1" in reader.read(), pipe.is_fifo()) == (True, True)


def test_an_edited_login_item_is_not_replaced(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("REVIEWBOT_HOME", str(cli.home))
    path = tmp_path / "reviewbot.service"
    LoginItem(path, b"port 1", [], []).install()
    LoginItem(path, b"port 2", [], []).install()
    path.write_text("edited")
    with pytest.raises(ReviewbotError, match="--yes"):
        LoginItem(path, b"port 3", [], []).install()
    assert path.read_text() == "edited"


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_finetune_leaves_the_previous_model(own, ending):
    before = {path: path.read_bytes() for path in own.home.glob("models/*/*/*")}
    process = own.start("finetune", until="Training TRRGen")
    process.send_signal(ending)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode != 0
    assert {path: path.read_bytes() for path in own.home.glob("models/*/*/*")} == before
    assert own.apps()[0]["model"] == 1


def test_a_damaged_model_is_named(own):
    next(own.home.glob("models/*/1/trrgen.safetensors")).write_bytes(b"oops")
    assert "damaged" in own.fails("draft", SAMPLE / "inbox.csv")


def test_the_command_line_starts_without_torch():
    code = "import sys, reviewbot_cli.main; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
