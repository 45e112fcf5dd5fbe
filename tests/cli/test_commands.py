import csv
import signal
import socket
import subprocess
import sys

import pytest

from support.product import SAMPLE, write_csv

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
    assert list(line["drafts"][0]) == ["text", "source", "confidence", "checks"]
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
